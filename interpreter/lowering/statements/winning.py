"""Finds the squares that made a win hold, such as the line of four, so that a table can mark them."""

from __future__ import annotations

import contextlib

from gdl import model as m
from gdl.builtins import numbers
from gdl.diagnostics import RulesError
from gdl.keywords import Connective
from gdl.model.types import TRUTH, List, Square, item_type

from ...core import liveness
from ...core import program as c
from .. import messages
from ..builder import close_gaps
from ..context import Lowering, Names, as_player
from ..expressions import formulas
from ..values import Atom


def winning_squares(lo: Lowering, win: m.Claim, seat: int) -> c.Procedure | None:
    """Return a procedure that emits the winning squares of a finished game.

    It is lowered only on request, after the rest of the program. Return None if the win reads a secret, or reads the
    parameters of a step, which are gone by then.
    """
    if win.condition.params:
        return None
    with lo.late(), contextlib.suppress(RulesError):  # the code may pass the limit on size
        lo.begin_statement(win.span)
        with lo.b.procedure() as procedure:
            _if_it_holds(lo, win.condition.body, as_player(lo.b.pin(seat)))
        liveness.finish_procedure(lo.b.program, close_gaps(procedure.body))
        return None if lo.knowledge.tainted else procedure
    return None


def _if_it_holds(lo: Lowering, condition: m.Expr, names: Names) -> None:
    with lo.b.when(formulas.sure(lo, condition, names)):
        _squares(lo, condition, names)


def _squares(lo: Lowering, condition: m.Expr, names: Names) -> None:
    """Emit the squares that a true condition is about."""
    match condition:
        case m.Logic(connective=Connective.AND):
            for operand in condition.operands:
                _squares(lo, operand, names)
        case m.Logic():
            with lo.b.chain(len(condition.operands)) as when:
                for operand in condition.operands:
                    with when(formulas.sure(lo, operand, names)):
                        _squares(lo, operand, names)
        case m.Some():
            _each_that_fits(lo, condition, names)
        case m.Call(builtin=numbers.NOT, args=(m.Some(source=every),)) if _is_squares(every):
            messages.show(lo.b, every.type, formulas.value(lo, every, names))
        case m.Apply() if condition.type is TRUTH:
            for arg in filter(_is_squares, condition.args):
                messages.show(lo.b, arg.type, formulas.value(lo, arg, names))
            if not any(map(_is_squares, condition.args)):
                _squares(lo, condition.rule.body, formulas.with_arguments(lo, condition, names))


def _each_that_fits(lo: Lowering, some: m.Some, names: Names) -> None:
    def visit(item: Atom) -> None:
        inner = formulas.given(lo, names, some.var, item)
        with lo.b.when(formulas.sure(lo, some.body, inner)):
            if isinstance(item_type(some.var.type), Square):
                messages.show(lo.b, some.var.type, inner[some.var].value)
            _squares(lo, some.body, inner)

    formulas.stream(lo, some.source, names).walk(visit)


def _is_squares(formula: m.Expr) -> bool:
    """Return whether a formula is a square or a list of squares, but not a whole board."""
    is_board = isinstance(formula.type, List) and formula.type.container is not None
    return isinstance(item_type(formula.type), Square) and not is_board
