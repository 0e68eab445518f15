"""GameEnvironment on real retro games, with each of retro's quirks."""

import random
import subprocess
import sys
import warnings

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from retro.game import Game

from retro_gamer import GameEnvironment, GameMetadata, RetroGamerError
from retro_gamer.environments.loading.finding import built_in_games
from retro_gamer.observation import egocentric_board, encode_board, read_board


class Dot:
    character = "@"

    def __init__(self, position=(0, 0), **methods):
        self.position = position
        for name, method in methods.items():
            setattr(self, name, method.__get__(self) if callable(method) else method)


def env_of(agents, state=None, observe_state=(), **table):
    def create_game():
        return Game(agents(), {"score": 0} if state is None else dict(state), board_size=(3, 2))

    metadata = GameMetadata(**{"actions": ["a", "KEY_UP", "KEY_ENTER"], "reward": "score", **table})
    return GameEnvironment(create_game, metadata, observe_state=observe_state)


def trace(env, seed, between=lambda: None):
    keys, seen = random.Random(1), [env.reset(seed=seed)]
    for _ in range(150):
        between()
        observation, _, done = env.step(keys.choice(env.actions))
        seen.append(env.reset() if done else observation)
    return seen


def test_the_first_observation_shows_the_board_then_the_state():
    env = env_of(lambda: [Dot((2, 1))], {"score": 0, "fuel": 7}, observe_state=["fuel"])
    assert env.reset().tolist() == [0, 0, 0, 0, 0, 1, 7]
    assert (env.metadata.board_size, env.metadata.character_set) == ((3, 2), ["@"])


def test_a_seed_fixes_the_games_whatever_the_student_draws():
    env = GameEnvironment.load("babysnake")
    assert trace(env, 3) == trace(env, np.int64(3), random.random) == trace(env, 3, lambda: random.seed(0))
    assert trace(env, 3) != trace(env, 4)


def test_a_seed_does_not_touch_the_students_draws():
    before = random.getstate()
    trace(GameEnvironment.load("babysnake"), 3)
    assert random.getstate() == before


def test_positions_are_never_stale():
    seen = []

    def move(self, key, game):
        game.is_empty((0, 0))
        self.position = (1, 0)
        game.add_agent(Dot((2, 0)))
        seen.append([game.is_empty((x, 0)) for x in range(3)])

    def create_game():
        game = Game([Dot(handle_keystroke=move)], {"score": 0}, board_size=(3, 2))
        game.is_empty((0, 1))
        game.add_agent(Dot((0, 1)))
        assert not game.is_empty((0, 1))
        return game

    env = GameEnvironment(create_game, GameMetadata(["a"], "score", character_set="@"))
    env.reset()
    assert env.step("a")[0].tolist() == [0, 1, 1, 1, 0, 0]
    assert seen == [[True, False, False]]


def test_keys_are_what_a_terminal_gives():
    keys = []
    env = env_of(lambda: [Dot(handle_keystroke=lambda self, key, game: keys.append(key))], character_set="@")
    env.reset()
    for action in ["KEY_UP", "KEY_ENTER", "a", None]:
        env.step(action)
    up, enter, a = keys
    assert up not in "wasd" and up.name == "KEY_UP" and up.is_sequence and up.code == 259
    assert enter == "\n" and enter.name == "KEY_ENTER"
    assert a == "a" and not a.is_sequence


@pytest.mark.parametrize("ends", [True, False])
def test_leaving_the_board_is_a_crash_unless_the_game_ended(ends):
    def fall(self, game):
        self.position = (-1, 0)
        game.state["score"] -= 5
        game.playing = not ends

    env = env_of(lambda: [Dot(play_turn=fall)], character_set="@")
    env.reset()
    if ends:
        observation, reward, done = env.step(None)
        assert (observation.sum(), reward, done) == (0, -5, True)
    else:
        with pytest.raises(RetroGamerError, match="crashed on turn 1"):
            env.step(None)


def test_a_reward_is_zero_until_its_key_appears():
    def score_late(self, game):
        if game.turn_number >= 2:
            game.state["score"] = 3 * game.turn_number

    env = env_of(lambda: [Dot(play_turn=score_late)], {})
    env.reset()
    assert [env.step(None)[1] for _ in range(3)] == [0, 6, 3]


def test_an_unknown_character_is_empty_with_one_warning():
    env = env_of(lambda: [Dot(), Dot((1, 0), character="§")], character_set=["@"])
    with pytest.warns(UserWarning, match="§") as caught:
        observations = [env.reset(), env.step(None)[0]]
    assert len(caught) == 1 and observations[1].tolist() == [1, 0, 0, 0, 0, 0]


def test_the_board_follows_z_size_and_display():
    agents = [Dot(character=["ab"], size=(2, 2)), Dot(z=1), Dot((2, 0), display=False)]
    assert str(read_board(Game(agents, {}, board_size=(3, 2)))) == "@b \n   "


@given(st.lists(st.text("ab ", min_size=4, max_size=4), min_size=1, max_size=5), st.integers(-1, 5), st.integers(0, 3))
def test_cropping_and_encoding_match_a_padded_array(rows, x, radius):
    padded = np.pad(np.array([list(row) for row in rows]), 6, constant_values="#")
    window = padded[6 - radius : 7 + radius, 6 + x - radius : 7 + x + radius]
    encoded = encode_board(egocentric_board(rows, (x, 0), radius, outside="#"), "a #b")
    assert encoded.tolist() == np.concatenate([(window == character).ravel() for character in "a #b"]).tolist()


@pytest.mark.parametrize("game", [*built_in_games(), "retro.examples.beast", "retro.examples.nav"])
def test_gymnasium_accepts_the_adapter(game):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", module="gymnasium")
        check_env(GameEnvironment.load(game).to_gymnasium())


def test_the_adapter_renders_in_colour():
    env = GameEnvironment.load("babysnake")
    text, pixels = env.to_gymnasium("ansi"), env.to_gymnasium("rgb_array")
    text.reset(seed=0), pixels.reset(seed=0)
    assert "0;191;255;48;2;0;0;0m@" in text.render()
    assert pixels.render().shape == (64, 64, 3) and (pixels.render() == (255, 165, 0)).all(axis=2).any()


@pytest.mark.parametrize(("mistake", "says"), [
    (lambda: env_of(lambda: [Dot()], reward="scor"), r"(?s)no reward key 'scor'.*\['score'\].*Did you mean 'score'"),
    (lambda: env_of(lambda: [Dot()], observe_state=["x"], observation_function=len), "Both observation_function and"),
    (lambda: env_of(lambda: [Dot()], board_size=(2, 3)), "3 wide and 2 high"),
    (lambda: env_of(lambda: [Dot()]).step("KEY_UPP"), "Did you mean 'KEY_UP'"),
    (lambda: env_of(lambda: [Dot()]).step("a"), "reset"),
    (lambda: env_of(lambda: [Dot()], {"score": "high"}), "not a number"),
    (lambda: env_of(lambda: [Dot()], observation_function=lambda game: 1 / 0).reset(), "(?s)observation function crashed.*1 / 0"),
    (lambda: GameEnvironment(lambda: None, GameMetadata(["a"], "score")), "did not return a game"),
])  # fmt: skip
def test_errors_name_the_cause(mistake, says):
    with pytest.raises(RetroGamerError, match=says):
        mistake()


def test_the_library_imports_without_sigwinch():
    code = "import signal; del signal.SIGWINCH; import retro_gamer as r; r.GameEnvironment.load('babysnake').reset()"
    subprocess.run([sys.executable, "-c", code + "; assert not hasattr(signal, 'SIGWINCH')"], check=True)
