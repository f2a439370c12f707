"""Says what each move would do, as far as its chooser can tell. `lowering/choosing/rehearsals.py` writes the code."""

from __future__ import annotations

from attrs import frozen

from gdl import model as m
from gdl.diagnostics import RulesError
from gdl.model.types import NONE

from ..core.reference import Failure
from ..lowering.notices import Deed, GroupKind, Scope
from .events import Datum, groups
from .state import State

_NOTE_FIELDS = 10


@frozen
class Spot:
    """A square of a board, or one copy of any other component."""

    component: m.Component
    copy: int
    index: int  # NONE unless the component is a board


@frozen
class Note:
    """A note records one thing that a rehearsed move would choose or do, such as moving a piece."""

    deed: Deed
    depth: int  # how many steps, branches and loops lie between the action and the statement
    code: int  # the piece, the player or the new value; NONE if there is none, or chance will settle it
    source: Spot | None
    destination: Spot | None


@frozen
class Rehearsal:
    action: m.Action
    notes: tuple[Note, ...]  # the chosen parts, and then the effects in the order in which they happen
    reason: str = ""  # why the move is refused, if it is
    needs_met: int = 0  # how many needs a refused move met before one failed


def of_options(state: State, seat: int) -> list[Rehearsal]:
    """Return a rehearsal of each of a seat's options but declining, in the same order.

    If running them all would pass a limit, the rehearsals have only the chosen parts.
    """
    return _rehearsed(state, seat, Scope.OPTIONS) or _rehearsed(state, seat, Scope.PARTS_ONLY)


def of_refused(state: State, seat: int) -> list[Rehearsal]:
    """Return a rehearsal of each move that a need refuses, or none if that would pass a limit."""
    return _rehearsed(state, seat, Scope.REFUSED)


def _rehearsed(state: State, seat: int, scope: Scope) -> list[Rehearsal]:
    game, slots = state.game, state.snapshot_for(seat).slots
    choice, actions = game.program.choice(slots[0]), state.decision(seat).actions
    try:
        events = game.machine.emitted(slots, choice, scope, lambda: game.lowered.rehearsals[choice](scope))
    except (Failure, RulesError):
        return []
    found = []
    for each in groups(game.gather(events), GroupKind.CANDIDATE):
        numbers = [part.code for part in each.parts if isinstance(part, Datum)]
        rows = (numbers[at : at + _NOTE_FIELDS] for at in range(0, len(numbers), _NOTE_FIELDS))
        notes = tuple(_note(game.model, *fields) for knowers, *fields in rows if knowers >> seat & 1)
        refusal = [(game.wording.words(label, 1 << seat), label.value) for label in groups(each.parts, GroupKind.LABEL)]
        found.append(Rehearsal(actions[each.value], notes, *(refusal[0] if refusal else ("", 0))))
    return found


def _note(model: m.Model, deed: int, depth: int, code: int, *places: int) -> Note:
    source, destination = (
        None if number == NONE else Spot(model.components[number], copy, index)
        for number, copy, index in (places[:3], places[3:])
    )
    return Note(Deed(deed), depth, code, source, destination)
