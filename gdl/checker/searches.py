"""Checks the functions that search a board along a rule: `connected`, `distance` and `longest_path`."""

from __future__ import annotations

from .. import model as m
from ..builtins import paths
from ..diagnostics import error
from ..model.topology import Rims
from ..model.types import List, Square, item_type
from ..syntax import tree as t
from . import attributes, formulas, names
from .context import Scope
from .conversions import as_list, convert, mismatch

_BUILT_IN_RULES = ("neighbors", "sides")
_RULE_HINT = "Name a rule that gives the squares one step on from a square, or `neighbors`, or `sides`."


def is_meant(scope: Scope, call: t.Call) -> bool:
    builtin = paths.SEARCHES.get(call.name.text)
    if not builtin or scope.context.meant(call.name):
        return False
    return builtin is not paths.REACHED or _names_a_rule(scope, call.arguments[-1])


def _names_a_rule(scope: Scope, written: t.Expr) -> bool:
    """Returns whether this is a rule that lacks its first part, the square: `exits`, or `joined(road)`."""
    name, given = (written.name, len(written.arguments)) if isinstance(written, t.Call) else (written, 0)
    if not isinstance(name, t.Name) or name.text in scope.names:
        return False
    declaration = scope.context.rules.declaration(scope.context.rules.key_of(name.text))
    if not declaration:
        return name.text in _BUILT_IN_RULES and not given
    is_of_squares = bool(declaration.each and declaration.each.board)
    return isinstance(declaration, t.Rule) and len(declaration.params) + is_of_squares == given + 1


def call(scope: Scope, formula: t.Call) -> m.Expr:
    builtin, span, (*written, rule) = paths.SEARCHES[formula.name.text], formula.span, formula.arguments
    parts = [param.name for param in builtin.params[:-2]]
    if len(written) != len(parts):
        raise error(f"`{builtin.name}` is written `{builtin.name}({', '.join(parts)}, rule)`", span, _RULE_HINT)
    if not _names_a_rule(scope, rule):
        raise error(f"`{rule.span.text}` is not a rule about a square", rule.span, _RULE_HINT)
    first, *others = (formulas.check(scope, each) for each in written)
    if not isinstance(square := item_type(first.type), Square):
        raise mismatch(scope, first, "a square or a list of squares")
    board, var, wanted = square.board, m.Var("square", square, rule.span), List(square)
    if builtin is paths.LONGEST_PATH and isinstance(shape := board.topology.shape, Rims) and not shape.is_corners:
        hint = "Search the `corners of` the board, with a rule that gives the corners which one road or wall leads to."
        raise error("a path along edges is measured from corner to corner", first.span, hint)
    if isinstance(rule, t.Call):
        args = (m.local(rule.span, var), *(formulas.check(scope, each) for each in rule.arguments))
        onward = names.call(scope, rule.span, rule.name, args)
    else:
        assert isinstance(rule, t.Name)
        onward = attributes.attribute(scope, rule.span, m.local(rule.span, var), rule)
    size = board.topology.size
    squares = m.Const(
        span, wanted, tuple(copy * size + at for copy in range(board.copies) for at in board.topology.squares)
    )
    steps = m.Map(rule.span, List(wanted), var, squares, convert(scope, as_list(onward), wanted))
    return m.call(span, builtin, *(convert(scope, as_list(each), wanted) for each in (first, *others)), squares, steps)
