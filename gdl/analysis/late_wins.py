"""Warns of a win or ending that can come true outside any action, and is not looked at before somebody has to choose."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .. import keywords
from .. import model as m
from ..diagnostics import Diagnostic, Note, Severity
from .walking import blocks_of, inner_blocks, statements

_Routines = tuple[str, ...]  # the names of those that are under way, from the outermost


class _Change(NamedTuple):
    """A `set` that may have made the claim true."""

    statement: m.Set
    within: _Routines


_Unseen = frozenset[_Change]


def late_wins(model: m.Model, reads: Mapping[m.Claim, set[m.Component]]) -> Iterator[Diagnostic]:
    """Yields a warning for each such claim. `reads` has what each win or ending that names no moment depends on."""
    for claim, components in reads.items():
        walk = _Walk(model, components)
        walk.routine(model.play, frozenset(), ())
        if walk.found:
            yield _warning(claim, *min(walk.found, key=lambda found: (found[0].statement.span.start, found[0].within)))


def _warning(claim: m.Claim, change: _Change, choice: m.Stmt, underway: _Routines) -> Diagnostic:
    message = f"if this makes `{claim.name}` true, somebody may still have to choose before the game ends"
    finished = next((name for name in change.within if name not in underway), None)
    line = f"`{claim.kind.value} {claim.name}_now after {finished or 'STEP'} when {claim.name}`"
    advice = f"add {line}" if finished else f"move this line into a step of its own, and add {line}"
    meant = f'`intended {keywords.as_written(change.within[-1])} because "..."`'
    hint = f"To end it at once, {advice}. If all is well, write {meant}."
    return Diagnostic(
        message, change.statement.span, hint, (Note("the choice is here", choice.span),), Severity.WARNING
    )


class _Walk:
    """Follows the order of play. It does not enter actions, since wins are looked at after each of those."""

    def __init__(self, model: m.Model, watched: set[m.Component]) -> None:
        self.model, self.watched = model, watched
        self.found: list[tuple[_Change, m.Stmt, _Routines]] = []  # each with the choice that follows it

    def routine(self, routine: m.Routine, unseen: _Unseen, within: _Routines) -> _Unseen:
        for block in blocks_of(routine):
            unseen = self.block(block, unseen, (*within, routine.name))
        return frozenset() if any(not claim.kind.is_property for claim in routine.claims) else unseen

    def block(self, block: m.Block, unseen: _Unseen, within: _Routines) -> _Unseen:
        for statement in block:
            unseen = self.statement(statement, unseen, within)
        return unseen

    def statement(self, statement: m.Stmt, unseen: _Unseen, within: _Routines) -> _Unseen:
        """Returns the changes that no claim has looked at after the statement, given those before it."""
        match statement:
            case m.Set() if statement.target.component in self.watched and not self.model.rules.is_intended(within[-1]):
                return unseen | {_Change(statement, within)}
            case m.Offer():
                self.found += ((change, statement, within) for change in unseen)
                return frozenset()
            case m.Do():
                return self.routine(statement.routine, unseen, within)
            case m.TakeTurns() if self.model.turn:
                self.routine(self.model.turn, frozenset(), within)
                return frozenset()
            case m.End() if statement.name == keywords.PLAY:
                return frozenset()
        blocks = inner_blocks(statement, offers=False)
        if isinstance(statement, m.If) and any(map(_ends_game, statements(blocks, offers=False))):
            return frozenset()  # the author looks for the end here
        after = frozenset().union(*(self.block(block, unseen, within) for block in blocks)) if blocks else unseen
        if isinstance(statement, m.Repeat | m.For | m.As) and after - unseen:  # the next round starts with those
            self.block(statement.body, after, within)
        return after


def _ends_game(statement: m.Stmt) -> bool:
    return isinstance(statement, m.End) and statement.name == keywords.PLAY
