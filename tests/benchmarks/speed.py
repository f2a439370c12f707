"""Random whole games a second, beside OpenSpiel's hand-written C++ in the same run; then compiling, memory and cores."""

import json
import statistics
import subprocess
import sys
import time
from functools import partial

import pyspiel

from gdl.interpreter import Game
from gdl.interpreter.engines.selection import engine_for

RUNS = 7
ROWS = [  # our file, players, games in a run, OpenSpiel's game, the target
    ("tic_tac_toe", 2, 8_000_000, "tic_tac_toe", 5),
    ("pig", 2, 1_000_000, "pig", 5),
    ("breakthrough", 2, 300_000, "breakthrough", 4),
    ("connect_four", 2, 2_500_000, "connect_four", 15),
    ("race_to_the_top", 4, 800_000, "connect_four", 5),
    ("switch_house", 4, 100_000, "connect_four", 0.3),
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


def ours(name, players, games, jobs=1):
    found, *_ = measured("simulate", name, "--players", players, "--games", games, "--jobs", jobs)
    return games / found["seconds"]


def theirs(name):
    """One simulation of a search is 1,000 random games, all inside C++."""
    game = pyspiel.load_game(name)
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1000, 1), 2.0, 1, 1000, False, 1, False)
    began, games = time.perf_counter(), 0
    while time.perf_counter() - began < 1.5:
        bot.mcts_search(game.new_initial_state())
        games += 1000
    return games / (time.perf_counter() - began)


def side_by_side(one, other):
    """The two take turns, since a shared machine's speed drifts. Gives each one's median, and the ratios in order."""
    pairs = [(one(), other()) for _ in range(RUNS)]
    return *map(statistics.median, zip(*pairs, strict=True)), sorted(first / second for first, second in pairs)


def spread(ratios):
    return f"{statistics.median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f})"


def main():
    for name, players, games, peer, target in ROWS:
        speed, other, ratios = side_by_side(partial(ours, name, players, games), partial(theirs, peer))
        print(f"{name}: {speed:,.0f} games a second, {spread(ratios)} {peer}'s {other:,.0f} (target {target})")
    engine_for(Game.load("pig").compiled)  # loads LLVM
    for name, games in (("switch_house", 100_000), ("race_to_the_top", 1_000_000)):
        game, began = Game.load(name, 4).compiled, time.perf_counter()
        engine_for(game)
        print(f"{name}: compiled in {time.perf_counter() - began:.2f} s (target 2)")
        *_, ratios = side_by_side(partial(ours, name, 4, 2 * games, jobs=2), partial(ours, name, 4, games))
        print(f"  two cores give {spread(ratios)} one (target 1.8)")
        small, large = (
            measured("simulate", name, "--players", 4, "--games", each)[2] for each in (games // 2, games * 5)
        )
        print(f"  {small:.0f} MB for {games // 2:,} games and {large:.0f} MB for {games * 5:,} (target 300)")
