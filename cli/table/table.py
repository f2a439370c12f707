"""A match at a table, with its people, its bots and its record. The terminal and the browser are its two faces."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

from gdl.diagnostics import UsageError
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.state import Option, Outcome

from ..display.looks import Looks
from ..display.scene import BoardView
from . import saves, undo
from .briefing import Briefing, briefing
from .chronicle import Chronicle
from .saver import Saver
from .undo import Undo


class Table:
    """Entering it locks the record, and leaving it makes the record one file again.

    Between calls, chance has been played up to the next thing that somebody must decide, and all is saved.
    """

    def __init__(self, match: Match, path: Path) -> None:
        self.match, self.game, self.path = match, match.game, path
        self.looks = Looks(match.game)
        self.chronicle = Chronicle(match)
        self.people = [seat for seat, each in enumerate(match.seats) if not each.bot]
        self.bots = registry.seated(match.seats)  # and those that stand in for people
        self._advisers: dict[int, registry.Player] = {}  # by seat; each remembers from one hint to the next
        self._saver = Saver(match, path)
        self._last_person_turn = match.turns if self.people else 0

    def __enter__(self) -> Table:
        self._saver.__enter__()
        try:
            self._play_chance()
            self._saver.save()
        except BaseException:
            self._saver.__exit__()
            raise
        self._remember()
        return self

    def __exit__(self, *_: object) -> None:
        self._saver.__exit__()
        self._remember()

    def _remember(self) -> None:
        saves.remember(self.path, finished=self.is_over)

    @property
    def is_over(self) -> bool:
        """Finished, or stopped by a fault in the rules."""
        return self.match.state.is_over or self.match.fault is not None

    def briefing(self, seat: int | None, private: bool = True, public: Sequence[BoardView] = ()) -> Briefing:
        return briefing(self.chronicle, self.looks, seat, private, public)

    # Moves

    def moves(self, seat: int) -> list[Option] | list[Outcome]:
        """What a person can do now. Anyone can answer a question to the whole table."""
        if self.is_over:
            return []
        state = self.match.state
        return [outcome for outcome, _ in state.outcomes()] if self.match.question else state.options(seat)

    def play(self, move: Option | Outcome, texts: Sequence[str] = ()) -> None:
        """If it cannot be saved, the move is not made, and this raises RecordError."""
        before = len(self.match.entries)
        if not (isinstance(move, Option) and move.seat in self.bots):
            self._last_person_turn = self.match.turns
        self.match.play(move, texts=texts)
        self._play_chance()
        try:
            self._saver.save()
        except records.RecordError:
            self.match.rewind(before)
            raise
        if self.is_over:  # the table may never be left, as when its window is closed
            self._remember()

    def save(self) -> None:
        """After an interrupt, which may have come between a move and its saving."""
        self._saver.save()

    def _play_chance(self) -> None:
        match = self.match
        match.check_length(since=self._last_person_turn)
        while match.state.is_chance and not (match.fault or match.question):
            match.roll()
            match.check_length(since=self._last_person_turn)

    # Bots

    @property
    def bots_due(self) -> list[int]:
        return [] if self.is_over else [seat for seat in self.match.state.to_move if seat in self.bots]

    def think(self, seat: int, seconds: float = math.inf, brief: bool = False) -> Option:
        """A bot's choice. With no limit on time, the seed alone decides it."""
        return self.bots[seat].move(self.match, seat, seconds, brief)

    def hint(self, seat: int) -> Option:
        """What the search bot would do, knowing only what the seat knows."""
        return self._advisers.setdefault(seat, registry.Player("search")).move(self.match, seat, registry.PATIENCE)

    def as_example(self) -> str:
        """The game so far, to paste into a rule file. Raises UsageError while that would tell one person another's secret."""
        from gdl.interpreter.testing.to_example.matches import as_example  # slow to load

        game = self.game
        if game.keeps_secrets and len(self.people) > 1 and not self.is_over:
            raise UsageError("An example tells every secret, so ask again when the game is over.")
        return as_example(self.match)

    def hand_to_bot(self, seat: int) -> None:
        """The record still has the seat as the person's."""
        self.bots.setdefault(seat, registry.Player("search"))

    def take_back(self, seat: int) -> None:
        if seat in self.people:
            self.bots.pop(seat, None)

    # Undo

    def plan_undo(self, seat: int | None) -> Undo:
        """Raises UsageError if there is nothing to take back. Nobody who has handed their seat to a bot must agree."""
        return undo.planned(self.match, [each for each in self.people if each not in self.bots], seat)

    def undo(self, plan: Undo) -> str:
        """Gives what to tell the table. The same chance comes again, since it follows from the seed."""
        was_over = self.is_over
        self.match.rewind(plan.place)
        if was_over:
            self._remember()
        self._last_person_turn = self.match.turns
        self._saver.save()
        return plan.told(self.game.names[plan.seat])
