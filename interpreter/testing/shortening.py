"""Shortens the failure that a run found, within a limit on time."""

from __future__ import annotations

import enum

from ..engines.engine import native_problem
from . import endless
from .exploring import Exploration
from .shrinking import Shrinker
from .timing import OutOfTime, time_limit


class Outcome(enum.Enum):
    DONE = enum.auto()  # only then does the seed alone fix the story
    OUT_OF_TIME = enum.auto()
    INTERRUPTED = enum.auto()


def shorten(exploration: Exploration, seconds: float) -> Outcome:
    """However it ends, the exploration's failure is then the shortest that was found."""
    assert exploration.failure
    shrinker = Shrinker(exploration.failure, exploration.configurations, exploration.seed)
    try:
        with time_limit(seconds, halt_native_code=not native_problem()):
            if exploration.overlong:
                endless.find_dead_end(shrinker, exploration.overlong, look_further=not exploration.remembered)
            elif not exploration.remembered:
                shrinker.shrink()
    except OutOfTime:
        return Outcome.OUT_OF_TIME
    except KeyboardInterrupt:
        return Outcome.INTERRUPTED
    finally:
        exploration.failure = shrinker.best
    return Outcome.DONE
