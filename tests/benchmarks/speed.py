"""Random whole games a second, beside OpenSpiel's hand-written C++ in the same run; then memory and cores."""

import json
import random
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyspiel

from gdl.interpreter import Game
from gdl.interpreter.engines.engine import Engine
from gdl.interpreter.engines.protocol import STATUS, Job

RUNS = 7
SECONDS = 0.5  # for each side in each run
HERE = Path(__file__).parent
ROWS = [  # our file, players, OpenSpiel's game, the target
    ("tic_tac_toe", 2, "tic_tac_toe", 5),
    ("pig", 2, "pig", 5),
    ("breakthrough", 2, "breakthrough", 4),
    ("connect_four", 2, "connect_four", 15),
    ("race_to_the_top", 4, "connect_four", 5),
    ("switch_house", 4, "connect_four", 0.3),
    ("chess", 2, "chess", 2),
    (HERE / "games/short_go.gdl", 2, "go(board_size=9)", 2),
    (HERE / "games/short_morris.gdl", 2, "nine_mens_morris", 3),
    ("backgammon", 2, "backgammon", 2),
    ("gin_rummy", 2, "gin_rummy", 2),
    ("hearts", 4, "hearts", 3),
    ("kalah", 2, "mancala", 1),
]


# A process inherits its parent's peak memory, so a small one stands between this and what is measured.
METER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), file=sys.stderr)"""


def measured(*arguments):
    """A command's JSON, its seconds from start to end, and its most memory in MB."""
    began, command = time.perf_counter(), [sys.executable, "-P", "-m", "gdl.cli", *map(str, arguments), "--json"]
    done = subprocess.run([sys.executable, "-c", METER, *command], capture_output=True, check=True)
    return json.loads(done.stdout), time.perf_counter() - began, float(done.stderr)


def simulated(name, players, games, jobs=1):
    found, *_ = measured("simulate", name, "--players", players, "--games", games, "--jobs", jobs)
    return games / found["seconds"]


def rate(play):
    """Games for each second of processor time. `play` is told how many have been played, and gives how many more."""
    began, games = time.process_time(), 0
    while (spent := time.process_time() - began) < SECONDS:
        games += play(games)
    return games / spent


def ours(game):
    def play(played):
        rows = engine.play(Job(1, range(played, played + max(16, played // 2)), game.model.turn_limit)).rows
        assert not np.any(rows[:, STATUS])
        return len(rows)

    engine = Engine(game)
    return rate(play)


def our_choices(game, games=100):
    engine, job = Engine(game), Job(1, range(games), game.model.turn_limit)
    return statistics.mean(sum(isinstance(each, tuple) for each in engine.trace(job, number)) for number in job.games)


def first_choice(game, rng):
    """A search cannot start at a chance node, so OpenSpiel is spared the opening deal or roll."""
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(rng.choice(state.legal_actions()))
    return state


def theirs(name):
    """One simulation of a search is many random games, all inside C++."""
    game, rng = pyspiel.load_game(name), random.Random(1)

    def play(played):
        games = max(10, played // 4)
        bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games, played), 2.0, 1, 1000, False, 1, False)
        bot.mcts_search(first_choice(game, rng))
        return games

    return rate(play)


def their_choices(name, games=100):
    game, rng, choices = pyspiel.load_game(name), random.Random(1), 0
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            choices += not state.is_chance_node()
            state.apply_action(rng.choice(state.legal_actions()))
    return choices / games


def side_by_side(one, other):
    """The two take turns, since a shared machine's speed drifts. Gives each one's median, and the ratios in order."""
    pairs = [(one(), other()) for _ in range(RUNS)]
    return *map(statistics.median, zip(*pairs, strict=True)), sorted(first / second for first, second in pairs)


def spread(ratios):
    return f"{statistics.median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"


def compare(name, players, peer, target):
    game = Game.load(name, players).compiled
    speed, other, ratios = side_by_side(partial(ours, game), partial(theirs, peer))
    print(f"{Path(name).stem}: {speed:,.0f} games a second, {spread(ratios)} {peer}'s {other:,.0f} (target {target})")
    print(f"  choices in a game: {our_choices(game):.0f} against {their_choices(peer):.0f}", flush=True)


def main():
    for row in ROWS:
        compare(*row)
    for name, games in (("switch_house", 100_000), ("race_to_the_top", 1_000_000)):
        *_, ratios = side_by_side(partial(simulated, name, 4, 2 * games, jobs=2), partial(simulated, name, 4, games))
        print(f"{name}: two cores give {spread(ratios)} one (target 1.8)")
        small, large = (
            measured("simulate", name, "--players", 4, "--games", each)[2] for each in (games // 2, games * 5)
        )
        print(f"  {small:.0f} MB for {games // 2:,} games and {large:.0f} MB for {games * 5:,} (target 300)")
