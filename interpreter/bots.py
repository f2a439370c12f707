"""Players that are programs."""

from __future__ import annotations

import random
from collections.abc import Sequence

from gdl.diagnostics import UsageError, suggest

from .state import Option, State

KINDS = ("random",)


def check_kind(kind: str) -> str:
    if kind not in KINDS:
        raise UsageError(f"There is no bot called `{kind}`. {suggest(kind, KINDS, 'There is: random.')}")
    return kind


def decide(kind: str, state: State, seat: int, rng: random.Random) -> Option:
    options: Sequence[Option] = state.options(seat)
    return rng.choice(options)
