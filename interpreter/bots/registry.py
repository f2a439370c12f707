"""Players that are programs. A bot is given a view, its options and a sampler, and never the true state."""

from __future__ import annotations

import functools
import importlib
import math
import os
import random
import sys
import traceback
from collections.abc import Callable, Sequence

from gdl.diagnostics import GdlError, UsageError, suggest

from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from ..runtime.records import Seat
from ..runtime.state import Option, State
from ..runtime.views import View
from .sampling import NoSample, sample

KINDS = ("search", "random")
PATIENCE = 0.6  # seconds, after which a bot that people are waiting for stops thinking


class Bot:
    """Subclass this and write `choose`. One is made for each seat of each game, with no arguments."""

    rng: random.Random  # set before each choice, from the game's seed

    def choose(self, view: View, options: Sequence[Option], sample: Callable[[], State]) -> Option:
        """One of `options`. `sample()` gives a playable state that fits the view, with every secret dealt anew."""
        raise NotImplementedError


def check_kind(kind: str) -> str:
    if kind not in KINDS:
        _own_class(kind)
    return kind


def _own_class(kind: str) -> type[Bot]:
    module, _, name = kind.partition(":")
    if not (module and name):
        hint = suggest(kind, KINDS, "There are search and random, or give your own as module:Class.")
        raise UsageError(f"There is no bot called `{kind}`. {hint}")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found: type[Bot] = getattr(importlib.import_module(module.removesuffix(".py")), name)
    except Exception as cause:
        raise UsageError(f"The bot `{kind}` cannot be loaded: {type(cause).__name__}: {cause}") from None
    if not callable(getattr(found, "choose", None)):
        raise UsageError(f"`{kind}` is not a bot: it has no `choose(self, view, options, sample)`.")
    return found


def seated(seats: Sequence[Seat]) -> dict[int, Player]:
    """A table's bots. Where all choose at once they share one decision's effort, so that the wait stays the same."""
    kinds = {seat: each.bot for seat, each in enumerate(seats) if each.bot}
    return {seat: Player(kind, together=len(kinds)) for seat, kind in kinds.items()}


def warm_up(game: CompiledGame) -> None:
    """Compiles the game now, so that the search bot's first move need not wait for it."""
    from ..engines.selection import walker_for  # loads NumPy

    walker_for(game)


class Player:
    """One seat's bot, for one game."""

    def __init__(self, kind: str, think: int | None = None, together: int = 1) -> None:
        self.kind, self._think, self._together = kind, think, together

    @functools.cached_property
    def _own(self) -> Bot:
        return _own_class(self.kind)()

    def decide(
        self, state: State, seat: int, rng: random.Random, seconds: float = math.inf, brief: bool = False
    ) -> Option:
        """A search that runs out of `seconds` no longer follows from its seed. A `brief` one loads no compiler."""
        sharing = self._together if state.branches else 1
        options = state.options(seat)
        if self.kind not in KINDS:
            return self._ask(state, seat, options, rng)
        if self.kind == "random" or len(options) == 1:
            return rng.choice(options)
        from .search import THINK, Effort, best_option  # loads NumPy

        deal = functools.partial(sample, state, seat, rng, trial=0)
        effort = Effort(think=(self._think or THINK) // sharing, seconds=seconds / sharing, brief=brief)
        try:
            return options[best_option(deal, seat, rng, effort)]
        except NoSample:  # the rules leak a secret; guessing is better than peeking
            return rng.choice(options)

    def _ask(self, state: State, seat: int, options: list[Option], rng: random.Random) -> Option:
        try:
            self._own.rng = rng
            chosen = self._own.choose(state.view(seat), list(options), lambda: sample(state, seat, rng))
        except PlayError:
            raise
        except Exception as cause:
            their_frames = cause.__traceback__.tb_next if cause.__traceback__ else None
            lines = "".join(traceback.format_exception(type(cause), cause, their_frames))
            raise GdlError(f"The bot `{self.kind}` failed:\n{lines.rstrip()}") from None
        if chosen not in options:
            raise GdlError(f"The bot `{self.kind}` chose {chosen!r}, which is not one of its options.")
        return options[options.index(chosen)]
