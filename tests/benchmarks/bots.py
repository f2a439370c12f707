"""The strength of the sensible bot and of the search, and the time that they take. Name a part to run only that."""

import os
import random
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from speed import measured

from gdl.interpreter import Game
from gdl.interpreter.bots import registry, tuning_cache
from gdl.interpreter.bots.bulk_play import EngineWithBots
from gdl.interpreter.bots.factory import factory_for
from gdl.interpreter.engines.protocol import SCORES, WINNERS, Job, Policy
from gdl.interpreter.runtime.match import by_chance

HERE = Path(__file__).parent
RULES = HERE.parents[1] / "rules"
GAMES = ["switch_house", "race_to_the_top", *sorted(path.stem for path in (RULES / "classics").glob("*.gdl"))]
SECONDS = 0.5  # for each game, against random play


def timed(game, games, policy):
    """The rows, and the processor's seconds."""
    engine = EngineWithBots(game)
    engine.play(Job(1, range(0), game.model.turn_limit, policy))
    began = time.process_time()
    rows = engine.play(Job(1, games, game.model.turn_limit, policy)).rows
    return rows, time.process_time() - began


def match(bots, games):
    os.environ["PYTHONPATH"] = str(HERE)
    found, *_ = measured("simulate", "switch_house", "--bots", bots, "--games", games, "--seed", 1, "--jobs", 1)
    low, high = found["intervals"]["wins_by_bot"][0]
    print(f"{bots}: the first wins {found['wins_by_bot'][0]:.1%} ({low:.1%} to {high:.1%}) of {games:,}", flush=True)


def sensible():
    match("sensible,random", 20_000)
    match("greedy:Greedy,random", 1_000)


def search():
    match("search,greedy:Greedy", 1_000)


def speed():
    for name, games in (("switch_house", 2_000), ("race_to_the_top", 10_000)):
        for players in (3, 4):
            game = Game.load(name, players).compiled
            policies = (Policy(), 8 * games), (Policy(sensible=game.everyone), games)
            rates = [[many / timed(game, range(many), policy)[1] for policy, many in policies] for _ in range(3)]
            at_random, trying = np.median(rates, axis=0)
            ratio = statistics.median(one / other for one, other in rates)
            print(f"{name}, {players} players: {trying:,.0f} games a second, 1/{ratio:.1f} of {at_random:,.0f} (1/30)")


def outcome(game, policy, games):
    """One seat's share of the win and its score, going round, each with a 95% margin."""
    rows, _ = timed(game, range(games), policy)
    seats = np.arange(games) % game.players
    won = rows[:, WINNERS, None] >> np.arange(game.players) & 1
    shares = won[np.arange(games), seats] / np.maximum(won.sum(axis=1), 1)
    scores = rows[np.arange(games), SCORES + seats]
    margin = 1.96 / games**0.5
    return (
        f"{shares.mean():6.1%} ± {margin * shares.std():.1%}, score {scores.mean():6.1f} ± {margin * scores.std():.1f}"
    )


def everywhere(names=GAMES):
    """With an empty cache, this times the tuning too."""
    for name in names:
        game, policy = Game.load(name).compiled, Policy(sensible=1, rotates=True)
        factory = factory_for(game, native=True)
        began = time.process_time()
        tries = tuning_cache.tuning_for(factory).rollout.tries
        tuned = time.process_time() - began
        games = max(100, min(10_000, int(20 * SECONDS / timed(game, range(20), policy)[1]) // 100 * 100))
        print(
            f"{name:26} {games:6,} games: {outcome(game, policy, games)}; at random {outcome(game, Policy(), max(games, 2_000))};"
            f" tuned in {tuned:.1f} s, to {tries} tries",
            flush=True,
        )


def variants():
    everywhere(sorted(path.stem for path in (RULES / "variants").glob("*.gdl")))


def choices(game, games, **options):
    """Each real choice of a search in the first seat, among random players, with its milliseconds."""
    rng = random.Random(1)
    for _ in range(games):
        state, bot = game.start(), registry.Player("search")
        while not state.is_over:
            if state.is_chance:
                move = by_chance(state, rng)
            elif (seat := state.to_move[0]) or len(state.options(seat)) == 1:
                move = rng.choice(state.options(seat))
            else:
                began, move = time.perf_counter(), bot.decide(state, seat, rng, **options)
                yield move, 1000 * (time.perf_counter() - began)
            state = state.apply(move)


def table():
    for name, players in (
        ("switch_house", 3),
        ("switch_house", 10),
        ("race_to_the_top", 10),
        ("hearts", 4),
        ("chess", 2),
    ):
        game = Game.load(name, players).compiled
        registry.warm_up(game)
        times = [each for _, each in choices(game, 1, seconds=registry.PATIENCE)]
        print(f"{name}, {players} players: {statistics.mean(times):.0f} ms, at most {max(times):.0f} (target 1,000)")


def first_moves():
    """On an empty board any placing is plainly better than none."""
    for players in (3, 10):
        game, rng = Game.load("switch_house", players).compiled, random.Random(1)
        for brief in (True, False):
            taken = []
            while len(taken) < 40:
                state = game.start()
                while state.is_chance:
                    state = state.apply(by_chance(state, rng))
                taken.append(registry.Player("search").decide(state, state.to_move[0], rng, brief=brief).action)
            print(
                f"{players} players, {'brief' if brief else 'full'}: declines {taken.count('decline')} of 40 first moves"
            )


PARTS = {each.__name__: each for each in (sensible, speed, everywhere, variants, first_moves, table, search)}


def main(names=()):
    for name in names or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
