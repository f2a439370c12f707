"""The kinds of bot by name, and the `Player` that runs one of them in a seat.

A bot is given a view, its options and a sampler, and never the true state.
"""

from __future__ import annotations

import functools
import importlib
import math
import os
import random
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from attrs import evolve

from gdl.diagnostics import GdlError, UsageError, suggest

from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from ..runtime.history import History
from ..runtime.match import Match
from ..runtime.records import Seat
from ..runtime.state import Option, State
from ..runtime.views import View
from .sampling import TRIAL_MOVES, NoSample, sample

if TYPE_CHECKING:
    from .inference.particle_filter import Memory

KINDS = ("search", "sensible", "random", "easy", "normal", "hard")
LEVELS = ("easy", "normal", "hard")
IN_BULK = frozenset({"sensible", "random"})  # the kinds that bulk play can run without a `Player`
MOST_EFFORT = 1_000_000
_WITH_EFFORT = re.compile("search:([0-9]+)")
_SEARCHING = ("search", "hard")
SLIPS = 0.4  # how often an easy bot chooses at random
_FEWEST_WORLDS = 4  # the fewest worlds that a bot's memory keeps
_THINK_PER_WORLD = 100  # a search keeps one more world for each this many simulations
_SHARE_FOR_SAMPLES = 0.5  # the share of a time limit that the first sample may take, on top of that limit
PATIENCE = 0.6  # seconds, after which a bot that people are waiting for stops thinking


class Bot:
    """The base class of a user's own bot. Subclass it and write `choose`.

    An instance is made for each seat of each game, with no arguments.
    """

    rng: random.Random  # set before each choice, from the game's seed

    def choose(self, view: View, options: Sequence[Option], sample: Callable[[], State]) -> Option:
        """Return one of `options`. `sample()` gives a playable state that could have led to all of `view.history`."""
        raise NotImplementedError


def is_built_in(kind: str) -> bool:
    """Whether this kind of bot comes with gdl. Any other kind names a user's own class."""
    return kind in KINDS or bool(_WITH_EFFORT.fullmatch(kind))


def thinks(kind: str) -> bool:
    """Whether this kind is a built-in bot that looks ahead, and so needs the game to be compiled."""
    return is_built_in(kind) and kind != "random"


def level_of(kind: str) -> str | None:
    """Return the level in LEVELS that plays just like this kind of bot, or None."""
    return kind if kind in LEVELS else {"sensible": "normal", "search": "hard"}.get(kind)


def check_kind(kind: str) -> str:
    if is_built_in(kind):
        _effort(kind)
    else:
        _own_class(kind)
    return kind


def _effort(kind: str) -> int | None:
    """Return the number in a kind such as `search:400`, or None if the kind has no number."""
    if not (found := _WITH_EFFORT.fullmatch(kind)):
        return None
    if len(found[1]) > len(str(MOST_EFFORT)) or not 1 <= int(found[1]) <= MOST_EFFORT:
        raise UsageError(f"A search's effort is from 1 to {MOST_EFFORT:,} simulations, so `{kind[:40]}` will not do.")
    return int(found[1])


def _own_class(kind: str) -> type[Bot]:
    module, _, name = kind.partition(":")
    if module in KINDS and name.isdigit():
        raise UsageError(f"Only `search` takes an effort, so `{kind}` will not do.")
    if not (module and name):
        known = f"There are {', '.join(KINDS)} and search:400, with any effort; or give your own as module:Class."
        hint = suggest(kind, KINDS, known)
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
    """Return a `Player` for each seat that has a bot.

    In a sealed block the bots share the effort of one decision, so that people wait no longer than usual.
    """
    kinds = {seat: each.bot for seat, each in enumerate(seats) if each.bot}
    return {seat: Player(kind, together=len(kinds)) for seat, kind in kinds.items()}


def warm_up(game: CompiledGame) -> None:
    """Compile the game and tune the bots now, so that their first move need not wait for that."""
    from .sensible import prepared  # most commands need no bots

    prepared(game, brief=False)


class Player:
    """One seat's bot, for one game."""

    def __init__(self, kind: str, think: int | None = None, together: int = 1) -> None:
        self.kind, self._think, self._together = kind, _effort(kind) or think, together
        self._searches = kind.partition(":")[0] in _SEARCHING
        self._memory: Memory | None = None

    @functools.cached_property
    def _own(self) -> Bot:
        return _own_class(self.kind)()

    def history(self, match: Match, seat: int) -> History | None:
        """Return the seat's history to pass to `decide`, or None if this bot has no use for it."""
        is_wanted = not is_built_in(self.kind) or (thinks(self.kind) and match.game.keeps_secrets)
        return match.history(seat) if is_wanted else None

    def move(self, match: Match, seat: int, seconds: float = math.inf, brief: bool = False) -> Option:
        history = None if brief and is_built_in(self.kind) else self.history(match, seat)
        return self.decide(match.state, seat, match.bot_stream(seat), seconds, brief, history)

    def decide(
        self,
        state: State,
        seat: int,
        rng: random.Random,
        seconds: float = math.inf,
        brief: bool = False,
        history: History | None = None,
    ) -> Option:
        """Return the option that the bot chooses for the seat.

        If a search runs out of `seconds`, its choice no longer follows from the seed. With `brief`, the bot neither
        compiles the game nor tunes itself.
        """
        sharing = self._together if state.branches else 1
        options = state.options(seat)
        if not is_built_in(self.kind):
            deal = self._sampler(state, seat, rng, seconds / sharing, history, TRIAL_MOVES)
            moments = history.moments if history else ()
            view = moments[-1].view if moments and not state.branches else state.view(seat)
            return self._ask(evolve(view, history=moments), options, deal, rng)
        if self.kind == "random" or len(options) == 1 or (self.kind == "easy" and rng.random() < SLIPS):
            return rng.choice(options)
        from . import sensible

        deal = self._sampler(state, seat, rng, seconds / sharing, history, trial=0)
        try:
            if not self._searches:
                return options[sensible.best_option(deal, seat, rng, brief)]
            from . import search  # loads NumPy

            think = max((self._think or search.THINK) // sharing, 1)
            return options[search.best_option(deal, seat, rng, search.Effort(think, seconds / sharing, brief))]
        except NoSample:  # the rules leak a secret; guessing is better than peeking
            return rng.choice(options)

    def _sampler(
        self, state: State, seat: int, rng: random.Random, seconds: float, history: History | None, trial: int
    ) -> Callable[[], State]:
        if not history:
            return functools.partial(sample, state, seat, rng, trial)
        from .inference.particle_filter import WORLDS, Memory

        size = WORLDS
        if is_built_in(self.kind) and not self._searches:
            size = _FEWEST_WORLDS
        elif self._think and is_built_in(self.kind):
            size = min(_FEWEST_WORLDS + self._think // _THINK_PER_WORLD, WORLDS)
        self._memory = self._memory or Memory(state.game, seat, size)
        return self._memory.sampler(history, state, rng, seconds * _SHARE_FOR_SAMPLES, trial)

    def _ask(self, view: View, options: list[Option], deal: Callable[[], State], rng: random.Random) -> Option:
        try:
            self._own.rng = rng
            chosen = self._own.choose(view, list(options), deal)
        except PlayError:
            raise
        except Exception as cause:
            their_frames = cause.__traceback__.tb_next if cause.__traceback__ else None
            lines = "".join(traceback.format_exception(type(cause), cause, their_frames))
            raise GdlError(f"The bot `{self.kind}` failed:\n{lines.rstrip()}") from None
        if chosen not in options:
            raise GdlError(f"The bot `{self.kind}` chose {chosen!r}, but must return an item of `options` itself.")
        return options[options.index(chosen)]
