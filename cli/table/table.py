"""A match in play, with its people and bots. The terminal and the browser both show one. It does no I/O of its own."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from attrs import frozen

from gdl.diagnostics import UsageError
from gdl.interpreter.bots import registry
from gdl.interpreter.lowering.notices import GroupKind, Reveal
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.events import Group, Node, groups, may_read
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.state import Option, Outcome
from gdl.model.types import NONE

from ..display.looks import Looks
from ..display.scene import BoardView
from .briefing import Briefing, briefing
from .chronicle import Chronicle


@frozen
class Undo:
    """A plan to take back a person's last choice, and all that has come after it."""

    seat: int
    place: int  # of that choice among the match's entries
    passes_chance: bool
    passes_reveal: bool
    must_agree: tuple[int, ...]  # the other people, if it would be unfair to them without their leave

    @property
    def caution(self) -> str:
        """What the players should know that the undo cannot take back, in whole sentences. It may be empty."""
        chance = "That goes back past a roll or a draw, and the same will come again." if self.passes_chance else ""
        secrets = "Secrets have been seen since that choice." if self.passes_reveal else ""
        return f"{chance} {secrets}".strip()

    def told(self, name: str) -> str:
        """Return what the table says once the undo is done."""
        return f"{name}'s last choice is taken back. {self.caution}".strip()


def _plan_undo(match: Match, people: Collection[int], seat: int | None) -> Undo:
    """Plan to undo a seat's last choice, or any person's if the seat is None. Raises UsageError if there is none."""
    passes_chance = passes_reveal = passes_a_person = False
    for place in reversed(range(1, len(match.entries))):
        entry = match.entries[place]
        assert entry.move
        mover = entry.move.seat
        passes_chance |= mover is None
        passes_reveal |= Reveal() in entry.events
        if mover is not None and mover in people and seat in (None, mover):
            is_plain = not (passes_chance or passes_reveal or passes_a_person)
            others = () if is_plain else tuple(each for each in people if each != mover)
            return Undo(mover, place, passes_chance, passes_reveal, others)
        passes_a_person |= mover in people
    raise UsageError("There is no choice to take back.")


class Store(Protocol):
    """Keeps the record of one match, from when it is entered until it is left. `saves.Saver` keeps it on disk."""

    path: Path

    def __enter__(self) -> object: ...

    def __exit__(self, *_: object) -> None: ...

    def save(self) -> None:
        """Bring the record up to date with the match. Raises RecordError."""

    def mark_as_latest(self) -> None:
        """Note that this game is the latest, and whether it is finished, for a bare `--resume`."""

    def mark_as_abandoned(self) -> None:
        """Note that nobody means to finish this game, so that it counts as finished for a bare `--resume`."""


class Table:
    """A context manager, which holds its store open.

    Between calls, chance has been played up to the next thing that somebody must decide, and all is saved.
    """

    def __init__(self, match: Match, store: Store, helper: str = "search") -> None:
        """`helper` is the kind of bot that gives hints, and that stands in for a person."""
        self.match, self.game, self.path = match, match.game, store.path
        self.looks = Looks(match.game)
        self.chronicle = Chronicle(match)
        self.people = [seat for seat, each in enumerate(match.seats) if not each.bot]
        self.bots = registry.seated(match.seats)  # and those that stand in for people
        self._advisers: dict[int, registry.Player] = {}  # by seat; each remembers from one hint to the next
        self._store, self._helper = store, helper
        self._last_person_turn = match.turns if self.people else 0

    def __enter__(self) -> Table:
        self._store.__enter__()
        try:
            self._play_chance()
            self._store.save()
        except BaseException:
            self._store.__exit__()
            raise
        self._store.mark_as_latest()
        return self

    def __exit__(self, *_: object) -> None:
        self._store.__exit__()

    @property
    def is_over(self) -> bool:
        """Whether the game is finished, or has been stopped by a fault in the rules."""
        return self.match.state.is_over or self.match.fault is not None

    def briefing(self, seat: int | None, private: bool = True, public: Sequence[BoardView] = ()) -> Briefing:
        return briefing(self.chronicle, self.looks, seat, private, public)

    # Moves

    def moves(self, seat: int) -> list[Option] | list[Outcome]:
        """Return what a person can do now. Anyone can answer a question to the whole table."""
        if self.is_over:
            return []
        state = self.match.state
        return [outcome for outcome, _ in state.outcomes()] if self.match.question else state.options(seat)

    def play(self, move: Option | Outcome, texts: Sequence[str] = ()) -> None:
        """Make a move and the chance after it. If that cannot be saved, it is taken back and RecordError is raised."""
        before = len(self.match.entries)
        if not (isinstance(move, Option) and move.seat in self.bots):
            self._last_person_turn = self.match.turns
        self.match.play(move, texts=texts)
        self._play_chance()
        try:
            self._store.save()
        except records.RecordError:
            self.match.rewind(before)
            raise
        if self.is_over:  # the table may never be left, as when its window is closed
            self._store.mark_as_latest()

    def save(self) -> None:
        """Save the match. Only an interrupt calls for this, as it may come between a move and its saving."""
        self._store.save()

    def abandon(self) -> None:
        """Give up the game. Its record is kept, and can still be resumed by name."""
        self._store.mark_as_abandoned()

    def _play_chance(self) -> None:
        match = self.match
        match.check_length(since=self._last_person_turn)
        while match.state.is_chance and not (match.fault or match.question):
            match.roll()
            match.check_length(since=self._last_person_turn)

    def last_to_choose(self, seats: Sequence[int]) -> int:
        """Return the one of these seats that made a choice most recently, or the first if none has made any."""
        return max(seats, key=self._place_of_last_choice)

    def _place_of_last_choice(self, seat: int) -> int:
        entries = self.match.entries
        places = reversed(range(len(entries))) if self.match.choices_made(seat) else ()
        return next((place for place in places if (move := entries[place].move) and move.seat == seat), 0)

    # Secrets, where people share a screen

    def has_secret_for(self, seat: int) -> bool:
        """Whether a seat's choice is a secret or comes with one, in what it holds or has been told since its last."""
        state = self.match.state
        events = (event for entry in self.match.entries[self._place_of_last_choice(seat) :] for event in entry.events)
        return state.decision(seat).secret or self.shows_secret(seat, groups(events, GroupKind.SAY))

    def shows_secret(self, seat: int, unread: Iterable[Node]) -> bool:
        """Whether others would learn a secret from a seat's options, its things, or these lines of its story."""
        state = self.match.state
        own, public = state.view(seat).slots, state.view().slots
        return (
            state.decision(seat).reads_secrets
            or any(self.tells_secret(line, seat) for line in unread)
            or any(mine not in (seen, NONE) for mine, seen in zip(own, public, strict=True))
        )

    def tells_secret(self, node: Node, seat: int) -> bool:
        """Whether a line of the story tells this seat anything that it does not tell everyone."""
        if not isinstance(node, Group):
            return False
        if node.kind in (GroupKind.SAY, GroupKind.HOLE) and not may_read(self.game.everyone, node):
            return may_read(1 << seat, node)
        return any(self.tells_secret(part, seat) for part in node.parts)

    # Bots

    @property
    def bots_due(self) -> list[int]:
        return [] if self.is_over else [seat for seat in self.match.state.to_move if seat in self.bots]

    @property
    def has_thinking_bots(self) -> bool:
        """Whether any bot needs the game compiled."""
        return any(registry.thinks(bot.kind) for bot in self.bots.values())

    def think(self, seat: int, seconds: float = math.inf, brief: bool = False) -> Option:
        """Return a bot's choice. With no limit on time, the seed alone decides it."""
        return self.bots[seat].move(self.match, seat, seconds, brief)

    def hint(self, seat: int) -> Option:
        """Return what the helper would do, knowing only what the seat knows."""
        return self._advisers.setdefault(seat, registry.Player(self._helper)).move(self.match, seat, registry.PATIENCE)

    def as_example(self) -> str:
        """Return the game so far, to paste into a rule file. Raises UsageError if that would tell a rival's secret."""
        from gdl.interpreter.testing.to_example.matches import as_example  # slow to load

        game = self.game
        if game.keeps_secrets and len(self.people) > 1 and not self.is_over:
            raise UsageError("An example tells every secret, so ask again when the game is over.")
        return as_example(self.match)

    def hand_to_bot(self, seat: int) -> None:
        """Let a bot play for a person. The record still has the seat as the person's."""
        self.bots.setdefault(seat, registry.Player(self._helper))

    def take_back(self, seat: int) -> None:
        if seat in self.people:
            self.bots.pop(seat, None)

    # Undo

    def plan_undo(self, seat: int | None) -> Undo:
        """Raises UsageError if there is nothing to take back. A person whose seat a bot is playing need not agree."""
        return _plan_undo(self.match, [each for each in self.people if each not in self.bots], seat)

    def undo(self, plan: Undo) -> str:
        """Carry out an undo, and return what to tell the table.

        The same chance comes again, since it follows from the seed.
        """
        was_over = self.is_over
        self.match.rewind(plan.place)
        if was_over:
            self._store.mark_as_latest()
        self._last_person_turn = self.match.turns
        self._store.save()
        return plan.told(self.game.names[plan.seat])
