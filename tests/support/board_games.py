"""A tiny board game, and a search whose tree is known."""


class TakeTheCentre:
    """Whoever plays cell 4 wins."""

    start = "........."

    def moves(self, state):
        return [cell for cell in range(9) if state[cell] == "."] if state[4] == "." else []

    def play(self, state, move):
        return state[:move] + "OX"[state.count(".") % 2] + state[move + 1 :]

    def result(self, state):
        return 1


def scripted_search(state, simulations, depth=2):
    """A move has as many visits as its number, and a total of 1."""
    game = TakeTheCentre()
    children = {}
    for move in game.moves(state) if depth else []:
        children[move] = scripted_search(game.play(state, move), move, depth - 1)
    return {"state": state, "visits": simulations, "total": 1, "children": children}
