"""The widgets that keep a person's moves and clicks."""

import pytest

from retro_gamer import GameEnvironment, RetroGamerError
from retro_gamer.widgets import Chooser, Recorder

PAIRS = [({"seed": n, "actions": [0, 0]}, {"seed": n, "actions": [2, 1, 1]}) for n in range(3)]


@pytest.fixture
def garden():
    return GameEnvironment.load("garden")


def press(widget, *keys):
    for key in keys:
        widget.handle({"type": "key", "key": key})


def watch(chooser):
    chooser.running = True
    while chooser.running:
        chooser.handle({"type": "tick"})


def test_each_move_is_kept_with_what_was_seen_before_it_and_outlives_its_widget(garden, tmp_path):
    path = tmp_path / "runs/moves.jsonl"
    _, _, seedling_y, _ = garden.reset(3)
    press(Recorder(garden, path, seed=3), "KEY_LEFT", "KEY_LEFT", " ")
    again = Recorder(garden, path)
    assert again.moves == [([2, 2, seedling_y, 0], 0), ([1, 2, seedling_y, 0], 0), ([0, 2, seedling_y, 1], 4)]
    assert again.draw()[-1]["text"] == "Moves recorded: 3"


def test_keys_after_the_game_is_over_are_not_kept(tmp_path):
    recorder = Recorder(GameEnvironment.load("babysnake"), tmp_path / "moves.jsonl", seed=0)
    press(recorder, *["KEY_LEFT"] * 150)
    assert recorder.rollout.over
    assert len(recorder.moves) == recorder.rollout.steps < 150


def test_a_click_puts_the_preferred_clip_first_and_a_rerun_goes_on(garden, tmp_path):
    for key in ["KEY_RIGHT", "KEY_DOWN", "KEY_LEFT", "KEY_LEFT"]:
        chooser = Chooser(garden, PAIRS, tmp_path / "runs/clicks.jsonl")
        watch(chooser)
        assert [rollout.observation[:2] for rollout in chooser.rollouts] == [(0, 2), (3, 4)]
        press(chooser, key)
    assert chooser.clicks == [PAIRS[0][::-1], PAIRS[2]]
    assert chooser.draw()[-1]["text"] == "Clicks recorded: 2. That was the last pair."


def test_a_pair_cannot_be_judged_unseen(garden, tmp_path):
    chooser = Chooser(garden, PAIRS, tmp_path / "clicks.jsonl")
    press(chooser, "KEY_LEFT")
    assert chooser.clicks == []
    watch(chooser)
    press(chooser, "KEY_LEFT", "KEY_LEFT")
    assert chooser.clicks == [PAIRS[0]]


def test_a_static_picture_judges_nothing(garden, tmp_path):
    assert "image/svg+xml" in Chooser(garden, PAIRS, tmp_path / "clicks.jsonl")._repr_mimebundle_()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("pairs", [[], PAIRS[0], [PAIRS[0][:1]], [({"seed": 0, "actions": []},) * 2]])
def test_anything_but_pairs_of_clips_is_refused(garden, tmp_path, pairs):
    with pytest.raises(RetroGamerError, match="needs pairs of clips"):
        Chooser(garden, pairs, tmp_path / "clicks.jsonl")


@pytest.mark.parametrize("record", ['{"retro_gamer_moves": 2, "retro_gamer_clicks": 2}', '{"steps": 5}'])
def test_a_newer_or_a_foreign_file_is_refused_and_left_alone(garden, tmp_path, record):
    path = tmp_path / "kept.jsonl"
    path.write_text(record)
    with pytest.raises(RetroGamerError, match="newer release, or by another program"):
        Recorder(garden, path)
    with pytest.raises(RetroGamerError, match="newer release, or by another program"):
        Chooser(garden, PAIRS, path)
    assert path.read_text() == record
