"""Warns of a win that can come true outside any action, and is not looked at before somebody has to choose."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from .. import keywords
from .. import model as m
from ..diagnostics import Diagnostic, Note, Severity
from .walking import blocks_of, inner_blocks, statements


class _Change(NamedTuple):
    """A `set` that may have made a win true, and the step that it is in."""

    statement: m.Set
    step: str


_Unseen = frozenset[_Change]


def late_wins(model: m.Model, reads: Mapping[m.Claim, set[m.Component]]) -> Iterator[Diagnostic]:
    """Yields a warning for each such win. `reads` has what each win that names no moment depends on."""
    for win, components in reads.items():
        found: list[tuple[_Change, m.Stmt]] = []
        _Walk(model, components, found.append).routine(model.play, frozenset())
        for (statement, step), choice in sorted(found, key=lambda pair: pair[0].statement.span.start)[:1]:
            message = f"this can make `{win.name}` true, but somebody may have to choose before that win is looked at"
            hint = (
                f"To end the game at once, add `win {win.name}_now after {step} when me is {win.name}`."
                f' Otherwise write `intended {win.name} because "..."`.'
            )
            yield Diagnostic(
                message, statement.span, hint, (Note("the choice is here", choice.span),), Severity.WARNING
            )


class _Walk:
    """Follows the order of play. It does not enter actions, since wins are looked at after each of those."""

    def __init__(
        self, model: m.Model, watched: set[m.Component], report: Callable[[tuple[_Change, m.Stmt]], None]
    ) -> None:
        self.model, self.watched, self.report = model, watched, report

    def routine(self, routine: m.Routine, unseen: _Unseen, step: str = "") -> _Unseen:
        for block in blocks_of(routine):
            unseen = self.block(block, unseen, step)
        return frozenset() if any(not claim.kind.is_property for claim in routine.claims) else unseen

    def block(self, block: m.Block, unseen: _Unseen, step: str) -> _Unseen:
        for statement in block:
            unseen = self.statement(statement, unseen, step)
        return unseen

    def statement(self, statement: m.Stmt, unseen: _Unseen, step: str) -> _Unseen:
        """Returns the changes that no win has looked at after the statement, given those before it."""
        match statement:
            case m.Set() if step and statement.target.component in self.watched:
                return unseen | {_Change(statement, step)}
            case m.Offer():
                for change in unseen:
                    self.report((change, statement))
                return frozenset()
            case m.Do():
                return self.routine(statement.routine, unseen, step or statement.routine.name)
            case m.TakeTurns() if self.model.turn:
                self.routine(self.model.turn, frozenset())
                return frozenset()
            case m.End() if statement.name == keywords.PLAY:
                return frozenset()
        blocks = inner_blocks(statement, offers=False)
        if isinstance(statement, m.If) and any(map(_ends_game, statements(blocks, offers=False))):
            return frozenset()  # the author looks for the end here
        after = frozenset().union(*(self.block(block, unseen, step) for block in blocks)) if blocks else unseen
        if isinstance(statement, m.Repeat | m.For | m.As) and after - unseen:  # the next round starts with those
            self.block(statement.body, after, step)
        return after


def _ends_game(statement: m.Stmt) -> bool:
    return isinstance(statement, m.End) and statement.name == keywords.PLAY
