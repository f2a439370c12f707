"""Random whole games a second, beside OpenSpiel's hand-written C++ in the same run; then compiling, memory and cores."""

import json
import os
import statistics
import subprocess
import sys
import time

import pyspiel

from gdl.interpreter import Game
from gdl.interpreter.playouts import engine_for

RUNS = 3
ROWS = [  # our file, players, games in a run, OpenSpiel's game, the target
    ("tic_tac_toe", 2, 8_000_000, "tic_tac_toe", 5),
    ("pig", 2, 1_000_000, "pig", 5),
    ("breakthrough", 2, 300_000, "breakthrough", 4),
    ("connect_four", 2, 2_500_000, "connect_four", 15),
    ("race_to_the_top", 4, 800_000, "connect_four", 5),
    ("switch_house", 4, 100_000, "connect_four", 0.3),
]


def measured(*arguments):
    """A command's JSON, its seconds from start to end, and its most memory in MB where the system tells."""
    began = time.perf_counter()
    command = [sys.executable, "-P", "-m", "gdl.cli", *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        found = json.load(process.stdout)
        most = os.wait4(process.pid, 0)[2].ru_maxrss / 1024 if sys.platform == "linux" else float("nan")
    return found, time.perf_counter() - began, most


def ours(name, players, games, jobs=1):
    found, _, memory = measured("simulate", name, "--players", players, "--games", games, "--jobs", jobs)
    return games / found["seconds"], memory


def theirs(name):
    """One simulation of a search is 1,000 random games, all inside C++."""
    game = pyspiel.load_game(name)
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1000, 1), 2.0, 1, 1000, False, 1, False)
    began, games = time.perf_counter(), 0
    while time.perf_counter() - began < 1.5:
        bot.mcts_search(game.new_initial_state())
        games += 1000
    return games / (time.perf_counter() - began)


def main():
    for name, players, games, peer, target in ROWS:
        speeds, peers = zip(*((ours(name, players, games)[0], theirs(peer)) for _ in range(RUNS)), strict=True)
        speed, other = statistics.median(speeds), statistics.median(peers)
        print(f"{name}: {speed:,.0f} games a second, {speed / other:.2f} times {peer}'s {other:,.0f} (target {target})")
    engine_for(Game.load("pig"))  # loads LLVM
    for name, games in (("switch_house", 200_000), ("race_to_the_top", 2_000_000)):
        game, began = Game.load(name, 4), time.perf_counter()
        engine_for(game)
        print(f"{name}: compiled in {time.perf_counter() - began:.2f} s (target 2)")
        (one, memory), (two, _), (_, small) = (
            ours(name, 4, games),
            ours(name, 4, games, jobs=2),
            ours(name, 4, games // 10),
        )
        print(f"  two cores give {two / one:.2f} times one (target 1.8)")
        print(f"  {small:.0f} MB for {games // 10:,} games and {memory:.0f} MB for {games:,} (target 300)")
