"""People at one keyboard: who is asked next, and when the others must look away. Both terminal tables use it."""

from __future__ import annotations

import contextlib
import math
import signal
import threading
from collections.abc import Iterator, Sequence
from functools import cache

from gdl.diagnostics import listed
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.state import Option
from gdl.model.types import NONE

from ..display import naming
from ..shell.notes import mention_slow_engine
from ..table.narrowing import Candidate, candidate
from ..table.table import Table, Undo
from .menu import Menu

_WARM_UP = 0.2  # seconds, by which the prompt is up


class HotSeat:
    """`is_live` says that a person is typing, and so waiting."""

    def __init__(self, table: Table, is_live: bool) -> None:
        self._table, self._match, self._game, self._is_live = table, table.match, table.game, is_live
        # One person reads their own secrets openly. Several read what is public, and the rest in private.
        self.viewer = table.people[0] if len(table.people) == 1 else None
        self.reader = table.game.everyone if self.viewer is None else 1 << self.viewer
        self.told_privately = dict.fromkeys(table.people, 0)  # how many entries each has had the chance to read
        self._holder: tuple[int, int] | None = None  # who last had the screen to themselves, and in which turn
        self._mention_slow_engine = cache(mention_slow_engine)  # once
        self._warm_up_timer: threading.Timer | None = None

    def next_to_choose(self) -> int:
        """Of those who choose at once, the people go first, round the table, so that nobody waits for a bot."""
        waiting = self._match.state.to_move
        active = self._match.state.view().active if len(waiting) > 1 else 0
        return min(waiting, key=lambda seat: (seat in self._table.bots, (seat - active) % self._game.players))

    def question(self, seat: int) -> str:
        name, prompt = self._game.names[seat], self._match.state.view(seat).prompt
        return f"{name}: {prompt}" if prompt else f"{name} to choose."

    def moves(self, seat: int) -> list[Candidate[Option]]:
        state, wording = self._match.state, self._game.wording
        actions = state.decision(seat).actions
        return [candidate(wording, seat, each.action, actions, each.parts, each) for each in state.options(seat)]

    def story(self, start: int, reader: int, stop: int | None = None) -> list[str]:
        entries = self._match.entries[start:stop]
        return [line for entry in entries for line in naming.story(self._game.wording, entry.events, reader)]

    # Secrets

    def needs_privacy(self, seat: int, is_in_parts: bool) -> bool:
        """Whether the others must look away while this person chooses."""
        if self.viewer is not None:
            return False
        state, start = self._match.state, self.told_privately[seat]
        decision = state.decision(seat)
        own, public = state.view(seat).slots, state.view().slots
        return (
            decision.reads_secrets
            or (decision.secret and is_in_parts)  # each part's list would give away the answer before it
            or self.story(start, 1 << seat) != self.story(start, self._game.everyone)
            or any(mine not in (seen, NONE) for mine, seen in zip(own, public, strict=True))
        )

    def show_to(self, seat: int, privately: bool) -> None:
        """Notes that this person is being asked, and has been shown all that they may know."""
        self._holder = (seat, self._match.turns) if privately else None
        self.told_privately[seat] = len(self._match.entries)

    def holds_keyboard(self, seat: int) -> bool:
        """Whether they had the screen to themselves for the last choice, in this same turn."""
        return self._holder == (seat, self._match.turns)

    def take_keyboard_back(self) -> None:
        self._holder = None

    def undo(self, plan: Undo) -> str:
        told = self._table.undo(plan)
        self.take_keyboard_back()
        self.told_privately = {seat: min(count, plan.place) for seat, count in self.told_privately.items()}
        return told

    # Bots

    def think(self, seat: int) -> Option:
        """With nobody waiting there is no limit on time, so that the seed alone decides."""
        table = self._table
        brief = bool(table.people) and not self._match.has_heard_a_person
        if registry.thinks(table.bots[seat].kind) and not brief:
            self._mention_slow_engine()
        return table.think(seat, registry.PATIENCE if self._is_live and table.people else math.inf, brief)

    def warm_up(self) -> None:
        """Compiles for the bots while the person thinks."""
        has_thinker = any(registry.thinks(bot.kind) for bot in self._table.bots.values())
        if self._is_live and has_thinker and not self._warm_up_timer:
            self._warm_up_timer = threading.Timer(_WARM_UP, registry.warm_up, [self._game])
            self._warm_up_timer.start()


def agreement(plan: Undo, names: Sequence[str]) -> Menu[str]:
    """Asks the other people whether a choice may be taken back."""
    others = listed(names[seat] for seat in plan.must_agree)
    verb = "Does" if len(plan.must_agree) == 1 else "Do"
    caution = plan.caution or "That takes back others' choices too."
    wish = f"{names[plan.seat]}'s last choice would be taken back."
    return Menu.of(f"{wish} {caution} {verb} {others} agree?", ["Yes", "No"])


@contextlib.contextmanager
def terminated_like_ctrl_c() -> Iterator[None]:
    """So that `kill` too wipes a private screen, and turns the echo back on."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
