"""The search against OpenSpiel's `MCTSBot`, with the same processor time for a move. Name games to play only those."""

import math
import os
import random
import statistics
import sys
import time
from pathlib import Path

import pyspiel

from gdl.interpreter import Game
from gdl.interpreter.bots import registry

HERE = Path(__file__).parent
GAMES = int(os.environ.get("GDL_MCTS_GAMES", 100))
SECONDS = float(os.environ.get("GDL_MCTS_SECONDS", 0.02))  # for a move
UCT_C = 2.0  # as in OpenSpiel's own examples
MEGABYTES = 1_000
OTHELLO_PASS = 64


def advance(legal, _, start, target):
    direction = (1 if target > start else 4) + target % 8 - start % 8
    return [action for action in legal if action // 2 == start * 6 + direction]


def clobber(legal, start, target):
    return [4 * start + [-6, 1, 6, -1].index(target - start)]


def slide(legal, start, way):
    def sign(number):
        return (number > 0) - (number < 0)

    step = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)][way]
    targets = {action: action // 2 % 64 for action in legal if action // 128 == start}
    return [action for action, to in targets.items() if (sign(to // 8 - start // 8), sign(to % 8 - start % 8)) == step]


# For each game: our file, OpenSpiel's game, and its actions for the parts of one of our options.
MATCHES = {
    "connect_four": ("connect_four", "connect_four", lambda legal, column: [column - 1]),
    "breakthrough": ("breakthrough", "breakthrough", advance),
    "hex": (HERE / "games/hex.gdl", "hex", lambda legal, cell: [cell]),
    "kalah": ("kalah", "mancala", lambda legal, pit: [min(pit, 30 - pit)]),
    "clobber": (HERE / "games/clobber.gdl", "clobber", clobber),
    "othello": (HERE / "games/othello.gdl", "othello", lambda legal, square: [square]),
    "amazons": (HERE / "games/amazons.gdl", "amazons", lambda legal, *parts: [90 - at + at % 10 * 2 for at in parts]),
    "lines_of_action": (HERE / "games/lines_of_action.gdl", "lines_of_action", slide),
}


class Clock:
    """Says how many simulations fill one side's time for a move, and adds up the time that the side has taken."""

    def __init__(self, seconds):
        self.seconds, self.spent, self.moves = seconds, 0.0, 0
        self.rate = self.opening_rate = None  # simulations a second: in the last search, and in a game's first

    def timed(self, move, parts=1):
        """Call `move` with a number of simulations, and return its result. A move can have several parts."""
        is_opening = not self.rate
        rate = self.rate or self.opening_rate or self._trial(move)
        simulations = min(max(round(rate * self.seconds / parts), 2), registry.MOST_EFFORT)
        began = time.process_time()
        chosen = move(simulations)
        spent = time.process_time() - began
        self.spent, self.moves = self.spent + spent, self.moves + 1 / parts
        is_solved = spent < self.seconds / parts / 3  # then the search ended early, and says little about the rate
        self.rate = rate * 1.2 if is_solved else simulations / spent
        if is_opening:
            self.opening_rate = self.rate
        return chosen

    def _trial(self, move):
        move(2)
        began = time.process_time()
        move(200)
        return 200 / (time.process_time() - began)


def play(name, game, number, ours, theirs):
    """Play one game on both programs at once, and return our score. We move first in every other game."""
    _, their_name, spell = MATCHES[name]
    their_game, rng = pyspiel.load_game(their_name), random.Random(number)
    state, mirror = game.start(), their_game.new_initial_state()
    ours.rate = theirs.rate = None

    def our_move(simulations):
        return registry.Player("search", simulations).decide(state, seat, rng)

    def their_move(simulations):
        evaluator = pyspiel.RandomRolloutEvaluator(1, rng.getrandbits(30))
        bot = pyspiel.MCTSBot(their_game, evaluator, UCT_C, simulations, MEGABYTES, True, rng.getrandbits(30), False)
        return bot.step(mirror)

    while not mirror.is_terminal():
        seat, legal = mirror.current_player(), mirror.legal_actions()
        if name == "othello" and legal == [OTHELLO_PASS]:
            mirror.apply_action(OTHELLO_PASS)
            continue
        options = {tuple(spell(legal, *option.encoding[1:])): option for option in state.options(seat)}
        assert {actions[0] for actions in options} == set(legal)
        if len(options) == 1 or seat == number % 2:
            option = ours.timed(our_move) if len(options) > 1 else state.options(seat)[0]
            for action in spell(legal, *option.encoding[1:]):
                mirror.apply_action(action)
        else:
            parts = len(next(iter(options)))
            for _ in range(parts):
                mirror.apply_action(theirs.timed(their_move, parts))
            option = options[tuple(mirror.history()[-parts:])]
        state = state.apply(option)
    score = (mirror.returns()[number % 2] + 1) / 2
    assert score == 0.5 or (number % 2 in state.result.winners) == (score == 1)
    return score


def match(name, games=GAMES, seconds=SECONDS):
    game = Game.load(MATCHES[name][0]).compiled
    registry.warm_up(game)
    ours, theirs = Clock(seconds), Clock(seconds)
    scores = [play(name, game, number, ours, theirs) for number in range(games)]
    margin = 1.96 * statistics.pstdev(scores) / math.sqrt(games)
    print(
        f"{name}: {statistics.mean(scores):.0%} ± {margin:.0%} (target 70%),"
        f" won {scores.count(1)}, drew {scores.count(0.5)}, lost {scores.count(0)};"
        f" {1000 * ours.spent / ours.moves:.1f} ms a move against {1000 * theirs.spent / theirs.moves:.1f}",
        flush=True,
    )


def main(names=()):
    for name in names or MATCHES:
        match(name)


if __name__ == "__main__":
    main(sys.argv[1:])
