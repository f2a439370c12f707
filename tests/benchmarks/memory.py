"""What remembering is worth to the search bot, and what it costs."""

import math
import os
import time

from gdl.interpreter import Game
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Seat

GAMES = int(os.environ.get("GDL_MEMORY_GAMES", 100))
TABLES = (("battleship", 2), ("hearts", 4), ("gin_rummy", 2), ("liars_dice", 6), ("race_to_the_top", 10))


def against_random(game, kind, seed, seconds=math.inf):
    """Whether the bot won, and the seconds that each of its choices took. It moves round one seat with each seed."""
    match, seat, times = Match(game, [Seat(name) for name in game.names], seed), seed % game.players, []
    players = [registry.Player(kind if each == seat else "random") for each in range(game.players)]
    while not match.state.is_over:
        if match.state.is_chance:
            match.roll()
            continue
        mover, began = match.state.to_move[0], time.perf_counter()
        option = players[mover].move(match, mover, seconds)
        if mover == seat:
            times.append(time.perf_counter() - began)
        match.play(option)
    return seat in match.state.result.winners, times


def main():
    game = Game.load("battleship").compiled
    results = [against_random(game, "search:200", seed) for seed in range(GAMES)]
    shots = [len(times) - 5 for won, times in results if won]
    print(f"battleship, search:200: wins {len(shots)} of {GAMES} (target 95%), in {sum(shots) / len(shots):.0f} shots")
    for name, players in TABLES:
        registry.warm_up(game := Game.load(name, players).compiled)
        _, times = against_random(game, "search", 0, registry.PATIENCE)
        print(f"{name}, {players} players, at the table: at most {1000 * max(times):.0f} ms (target 1,000)")
