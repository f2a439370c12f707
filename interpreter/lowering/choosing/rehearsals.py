"""Lowers a *rehearsal* of a choice, which tries each candidate and notes what it would take from where and put where.

A table uses this to know what a player would touch to make each move. The code is written only on request, and runs
each action as `afterwards` does. Once the action has read something that its chooser does not know, nothing more is
noted.
"""

from __future__ import annotations

import functools

from attrs import evolve

from gdl import model as m
from gdl.model.types import NONE, PLAYER, List, Piece, Square, item_type

from ...core import liveness
from ...core import program as c
from .. import messages, prose
from ..builder import close_gaps, leave_on_failure
from ..context import Binding, Lowering, Names, me
from ..expressions import afterwards, cells, formulas
from ..notices import Deed, GroupKind, Noted, Scope
from ..ranges import Num, num, select
from ..statements import effects, moves
from ..values import Atom, packed, unpacked
from . import choices, options
from .options import Offered

Where = tuple[Num, Num, Num]  # a component's number, its copy, and a square's index
_NOWHERE: Where = num(NONE), num(0), num(NONE)


def rehearsal(lo: Lowering, choice: c.Choice, offered: list[Offered], scope: Scope) -> c.Body:
    """Return code that emits a group for each candidate, in the order in which the options are listed."""
    with lo.late(), lo.b.inside([]) as body:
        for index, each in enumerate(offered):
            if scope is Scope.REFUSED:
                _refused(lo, index, each)
            else:
                options.walk_candidates(lo, each, functools.partial(_candidate, lo, index, each, scope))
    unset = liveness.finish_procedure(lo.b.program, close_gaps(body))
    return [*(c.Set(var, 0) for var in unset if var not in choice.saved), *body]


def _refused(lo: Lowering, index: int, offered: Offered) -> None:
    """Rehearse each refused candidate. The needs wait until every part is chosen, so that the whole move can be run."""
    action = offered.action
    if any(isinstance(var.type, List) for var in action.chosen) or any(p.may_be_face_down for p in offered.parameters):
        return
    needs = tuple(evolve(need, after=len(action.params)) for need in action.needs)

    def refuse(names: Names, need: m.Need) -> None:
        _candidate(lo, index, offered, Scope.REFUSED, names, needs.index(need))

    with lo.b.block() as whole:
        options.walk_candidates(lo, evolve(offered, action=evolve(action, needs=needs)), lambda _: None, refuse)
    leave_on_failure(whole.body, whole)  # a part's list may make no sense unless the needs before it hold


def _candidate(lo: Lowering, index: int, offered: Offered, scope: Scope, names: Names, need: int | None = None) -> None:
    b, action, chooser = lo.b, offered.action, me(offered.given).bit()
    names = dict(names)
    for var, parameter in zip(action.chosen, offered.parameters, strict=True):
        if parameter.may_be_face_down:
            names[var] = Binding(
                names[var].value, choices.who_can_tell(lo, names[parameter.with_markers].value, chooser)
            )
    with messages.group(b, GroupKind.CANDIDATE, index):
        if need is not None:
            with messages.group(b, GroupKind.LABEL, need):
                prose.text(lo, action.needs[need].reason, names)
        for var in action.chosen:
            _note_part(lo, m.local(action.span, var), names)
        if scope is not Scope.PARTS_ONLY and not (action.is_partial or action.is_writing):
            args = tuple(m.local(action.span, var) for var in action.params)
            afterwards.rehearse(lo, action.routine, args, names)


def _note_part(lo: Lowering, part: m.Local, names: Names) -> None:
    def note_item(item: Atom) -> None:
        match item_type(part.type):
            case Square(board):
                _note(lo, Deed.CHOOSE, source=_square(lo, board, item))
            case Piece():
                _note(lo, Deed.CHOOSE, item.value, _place_of(lo, item))
            case type if type is PLAYER:
                _note(lo, Deed.CHOOSE_PLAYER, item.value)

    with lo.knowledge.watching_throughout():
        formulas.stream(lo, part, names).walk(note_item)


def note(lo: Lowering, statement: m.Effect, names: Names) -> None:
    """Note what a statement is about to do."""
    match statement:
        case m.Move():
            _note_pieces(lo, statement.pieces, statement.source, _destination(lo, statement.destination, names), names)
        case m.Remove():
            _note_pieces(lo, statement.pieces, statement.source, _NOWHERE, names)
        case m.Add():
            _note(lo, Deed.MOVE, destination=_destination(lo, statement.destination, names))
        case m.Draw():
            source = _copy(lo, *cells.heap(lo, statement.source, names))
            _note(lo, Deed.MOVE, source=source, destination=_destination(lo, statement.destination, names))
        case m.MoveToken(token=target, square=value) | m.Set(target=target, value=value):
            new = packed(value.type, formulas.atom(lo, value, names))
            effects.each_copy(lo, target, names, lambda scalar, copy: _note_setting(lo, scalar, copy, new))
        case m.Roll():
            for target in statement.dice:
                effects.each_copy(
                    lo, target, names, lambda die, copy: _note(lo, Deed.ROLL, source=_copy(lo, die, copy))
                )


def _note_pieces(lo: Lowering, pieces: m.Expr, source: m.Expr | None, destination: Where, names: Names) -> None:
    origin = cells.heap(lo, source, names) if source else None

    def note_piece(piece: Atom) -> None:
        piece = cells.located(lo, *origin, piece.value) if origin else piece
        _note(lo, Deed.MOVE, piece.value, _place_of(lo, piece), destination)

    formulas.stream(lo, pieces, names).walk(note_piece)
    if origin:  # whether the pieces are there may be a secret, and the action goes on only if they are
        lo.knowledge.read_component(*origin, num(0))


def _note_setting(lo: Lowering, scalar: m.Scalar, copy: Num, new: Num) -> None:
    if not (isinstance(scalar, m.Token) and isinstance(scalar.holds, Square)):
        return _note(lo, Deed.SET, new, _copy(lo, scalar, copy))
    old, board = cells.contents(lo, scalar, copy), scalar.holds.board
    assert isinstance(old, Atom)
    _note(lo, Deed.MOVE, num(NONE), _square(lo, board, old), _square(lo, board, unpacked(scalar.holds, new)))


def _destination(lo: Lowering, destination: m.Destination, names: Names) -> Where:
    spot = moves.spot_of(lo, destination, names)
    return num(lo.areas[spot.container].number), spot.copy, num(NONE) if spot.index is None else spot.index


def _copy(lo: Lowering, component: m.Component, copy: Num) -> Where:
    return num(lo.areas[component].number), copy, num(NONE)


def _square(lo: Lowering, board: m.Board, square: Atom) -> Where:
    return select(square.value.equals(NONE), NONE, lo.areas[board].number), square.copy, square.value


def _place_of(lo: Lowering, piece: Atom) -> Where:
    return piece.area, piece.copy, cells.board_index(lo, piece)


def _note(
    lo: Lowering, deed: Deed, code: Num | int = NONE, source: Where = _NOWHERE, destination: Where = _NOWHERE
) -> None:
    """Emit one note. It says who knows all that has been read so far, and how deeply the statement is nested."""
    for number in (lo.knowledge.seen_throughout(), int(deed), len(lo.control.sequels), code, *source, *destination):
        lo.b.emit(Noted(), number)
