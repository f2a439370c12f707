"""Checks `write on`, and sets aside codes for the copies that can be written on."""

from collections.abc import Iterable

from .. import limits
from .. import model as m
from ..analysis.walking import Usage, reachable, statements
from ..diagnostics import error
from ..model.types import TEXT, Piece
from ..syntax import tree as t
from . import formulas
from .context import Scope
from .conversions import mismatch


def statement(scope: Scope, line: t.Write) -> m.Stmt:
    """Checks `write on`, which becomes a choice with one option. What a person types is kept beside the state."""
    span, piece = line.span, formulas.check(scope, line.piece)
    if not scope.has_me:
        raise error("nobody is acting here, so nobody can write", span, "Put this under `as active:`.")
    if not (isinstance(piece.type, Piece) and any(trait.type is TEXT for trait in piece.type.sort.traits)):
        raise mismatch(scope, piece, "a piece with text on it")
    if piece.type.sort.marks:
        raise error("a piece that has a part with a start cannot also be written on", span)
    var = m.Var("piece", piece.type)
    label = m.Text(span, TEXT, ("Keep the card: ", m.local(piece.span, var)))
    nothing = m.Routine("write on", span, (), m.Layer((var,), ()), (), ())
    action = m.Action("write", span, (var,), (piece,), (), (), label, nothing, is_partial=True, is_writing=True)
    return m.Offer(span, False, (action,), m.Text(span, TEXT, ("Write your own, or keep the card.",)))


def sorts_written_on(lines: Iterable[m.Stmt]) -> set[m.Sort]:
    actions = (action for line in lines if isinstance(line, m.Offer) for action in line.actions)
    return {type.sort for action in actions if action.is_writing and isinstance(type := action.params[0].type, Piece)}


def is_written_at_once(model: m.Model, sort: m.Sort) -> bool:
    sealed = (line.body for line in reachable(model, None) if isinstance(line, m.AtOnce))
    return sort in sorts_written_on(statements(sealed, offers=True))


def set_codes_aside(model: m.Model) -> None:
    """Reserves a code for each copy of a piece that can be written on, since what is written belongs to one card.

    Players who write at once cannot tell which codes the others take, so then each seat has a whole set.
    """
    for sort in sorts_written_on(reachable(model, None)):
        copies = model.population(sort)
        room_to_add = max(limits.ADDED_PIECES // sort.count, model.players) if sort in Usage.of(model).added else 0
        one_set = [code for code in range(sort.count) if (most := copies[code] + room_to_add) > 1 for _ in range(most)]
        sort.written.extend(one_set * (model.players if is_written_at_once(model, sort) else 1))
