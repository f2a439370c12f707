"""The sensible bot, one choice at a time. It sees only the states that a sampler deals it."""

from __future__ import annotations

import random
from collections.abc import Callable

from ..core.reference import padded
from ..engines.arrays import Ints, ints
from ..engines.engine import native_problem
from ..runtime.compiled import CompiledGame
from ..runtime.state import State
from .factory import KernelFactory, Tuning, factory_for
from .kernels.basics import Random
from .kernels.choosing import Chooser


def prepared(game: CompiledGame, brief: bool) -> tuple[KernelFactory, Tuning]:
    """Return the game's kernel factory and its tuning. With `brief`, nothing is compiled and there is no self-play."""
    factory = factory_for(game, native=not (brief or native_problem()))
    if brief:
        return factory, factory.untuned
    from .tuning_cache import tuning_for

    return factory, tuning_for(factory)


def option_rows(state: State, seat: int) -> list[int]:
    """Return the seat's options as one flat list, with each padded to the same width."""
    width = option_width(state, seat)
    return [field for each in state.encodings(seat) for field in padded(each, width)]


def option_width(state: State, seat: int) -> int:
    return max(1, *state.decision(seat).widths)


def weigh(chooser: Chooser, state: State, seat: int) -> Ints:
    """Try the chooser's candidates in one deal, and return the rows of that deal's options.

    In a sealed block, the trials start from the seat's own part, and the other seats' parts follow it.
    """
    rows = ints(option_rows(state, seat))
    chooser.world[:] = ints(state.snapshot_for(seat).slots)
    chooser.weigh(rows, seat)
    return rows


def best_option(deal: Callable[[], State], seat: int, rng: random.Random, brief: bool = False) -> int:
    """Return the index of the option that the sensible bot takes."""
    first = deal()
    factory, tuning = prepared(first.game, brief)
    chooser = factory.backend.bind(factory.chooser(tuning, tuning.rollout, Random(rng.getrandbits(32))))
    chooser.allow_all(len(first.encodings(seat)))
    pause = first.snapshot_for(seat).index
    if not tuning.rollout.tries:
        return chooser.offhand(pause, seat, ints(option_rows(first, seat)))
    tries = chooser.begin()
    rows = weigh(chooser, first, seat)
    for _ in range(tries - 1):
        weigh(chooser, deal(), seat)
    chooser.lean(pause, rows, tries)
    return chooser.best(rows, option_width(first, seat), tries)
