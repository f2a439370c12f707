"""Ways of playing that many tests share."""

import functools
import os
import random
import subprocess
import sys
from pathlib import Path

from gdl.interpreter import Game
from gdl.interpreter.runtime.match import Match, by_chance
from gdl.interpreter.runtime.records import Seat

ROOT = Path(__file__).resolve().parent.parent
GDL = [sys.executable, "-P", "-m", "gdl.cli"]


def gdl(*arguments, stdin="", cwd=None, env=None):
    """Runs the command as a user would."""
    return subprocess.run(
        [*GDL, *map(str, arguments)],
        input=stdin,
        cwd=cwd,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def load(*arguments, **options):
    """The compiled game behind `Game.load`."""
    return Game.load(*arguments, **options).compiled


@functools.cache
def bundled(name, players=None, *variants):
    return load(name, players, variants=variants)


def moves(state):
    """Every move that can be made next."""
    if state.is_chance:
        return [outcome for outcome, _ in state.outcomes()]
    return [option for seat in state.to_move for option in state.options(seat)]


def follow(state, *labels):
    """Makes the moves with these labels."""
    for label in labels:
        found = [move for move in moves(state) if str(move) == label]
        assert found, f"{label!r} is not among {[str(move) for move in moves(state)]}"
        state = state.apply(found[0])
    return state


def random_move(state, rng):
    return by_chance(state, rng) if state.is_chance else rng.choice(state.options(state.to_move[0]))


def random_states(game, seed):
    """Every state of one random game."""
    rng, state = random.Random(seed), game.start()
    yield state
    while not state.is_over:
        yield (state := state.apply(random_move(state, rng)))


def random_match(game, seed, most_moves=None):
    match, rng = Match(game, [Seat(name, "random") for name in game.names], seed), random.Random(seed)
    while not (match.state.is_over or match.fault or len(match.entries) - 1 == most_moves):
        match.play(random_move(match.state, rng))
    return match
