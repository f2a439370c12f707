"""Random games a second through `Game` and `State`, beside the same loop over pyspiel with `child`, in CPU time.

Both loops take any outcome of chance as readily as another, so that neither is timed on adding up probabilities.
"""

import random
from functools import partial

import pyspiel
from speed import HERE, rate, side_by_side, spread

from gdl.interpreter import Game

ROWS = [  # our file, OpenSpiel's game, the target
    ("chess", "chess", 1),
    (HERE / "games/short_go.gdl", "go(board_size=9)", 1),
    ("backgammon", "backgammon", 1),
    ("gin_rummy", "gin_rummy", 1),
    ("connect_four", "connect_four", 0.5),
    ("tic_tac_toe", "tic_tac_toe", 0.5),
]


def our_game(game, _played):
    state = game.start()
    while not state.is_over:
        if state.is_chance:
            state = state.apply(random.choice(state.outcomes())[0])
        else:
            state = state.apply(random.choice(state.options(state.to_move[0])))
    return 1


def their_game(game, _played):
    state = game.new_initial_state()
    while not state.is_terminal():
        if state.is_chance_node():
            state = state.child(random.choice(state.chance_outcomes())[0])
        else:
            state = state.child(random.choice(state.legal_actions()))
    return 1


def main():
    for name, peer, target in ROWS:
        game = Game.load(name)
        game.compiled.warming.compile()
        ours, theirs = partial(our_game, game), partial(their_game, pyspiel.load_game(peer))
        speed, other, ratios = side_by_side(partial(rate, ours), partial(rate, theirs))
        print(
            f"{game.title}: {speed:,.0f} games a second, {spread(ratios)} the {other:,.0f} of pyspiel (target {target})"
        )


if __name__ == "__main__":
    main()
