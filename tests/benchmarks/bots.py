"""The search bot's strength, and the time that it takes."""

import random
import statistics
import time

from speed import measured

from gdl.interpreter import Game
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.match import by_chance

GAMES = 600


def decision_times(name, players, think, seconds, games):
    """Milliseconds, for each real choice of the first seat among random players."""
    game, rng, times = Game.load(name, players).compiled, random.Random(1), []
    registry.warm_up(game)
    for _ in range(games):
        state, bot = game.start(), registry.Player("search", think)
        while not state.is_over:
            if state.is_chance:
                move = by_chance(state, rng)
            elif (seat := state.to_move[0]) or len(state.options(seat)) == 1:
                move = rng.choice(state.options(seat))
            else:
                began, move = time.perf_counter(), bot.decide(state, seat, rng, seconds)
                times.append(1000 * (time.perf_counter() - began))
            state = state.apply(move)
    return times


def main():
    found, *_ = measured(
        "simulate", "switch_house", "--bots", "search,random,random", "--think", 1000, "--games", GAMES, "--seed", 1
    )
    low, high = found["intervals"]["wins_by_bot"][0]
    print(
        f"switch_house, --think 1000: wins {found['wins_by_bot'][0]:.1%} ({low:.1%} to {high:.1%}) of {GAMES} (target 85%)"
    )
    times = decision_times("switch_house", 3, 1000, float("inf"), 10)
    print(f"  a decision takes {statistics.mean(times):.0f} ms on average, and at most {max(times):.0f} (target 50)")
    for name, players in (("switch_house", 10), ("race_to_the_top", 10), ("hearts", 4), ("breakthrough", 2)):
        times = decision_times(name, players, None, registry.PATIENCE, 1)
        print(f"{name}, {players} players, at the table: at most {max(times):.0f} ms (target 1,000)")
