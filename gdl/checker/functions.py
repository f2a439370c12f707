"""The built-in functions."""

from __future__ import annotations

from .. import limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import error
from ..geometry import DIRECTIONS
from ..source import Span
from ..things import NONE, NUMBER, PLAYER, TRUTH, List, Square, Word
from . import belongings, formulas
from .context import Scope
from .typing import convert, items, keepable, listing, mismatch, single, store_of, unify

NAMES = {
    "count": ("list",),
    "sum": ("list",),
    "min": ("list",),
    "max": ("list",),
    "first": ("list",),
    "last": ("list",),
    "reverse": ("list",),
    "position": ("item", "list"),
    "empty": ("place",),
    "abs": ("number",),
    "remainder": ("number", "divisor"),
    "lines": ("board", "length"),
    "toward": ("square", "direction"),
    "ray": ("square", "direction"),
    "connected": ("squares", "among"),
    "earlier": ("formula",),
}
_DIRECTION = Word(frozenset(range(len(DIRECTIONS))))


def call(scope: Scope, span: Span, name: str, args: tuple[m.Expr, ...]) -> m.Expr:
    if name in ("min", "max", "sum") and len(args) > 1:
        args = (listing(span, *unify(scope, [formulas.ordered(scope, arg) for arg in args])),)
    if len(args) != len(NAMES[name]):
        raise error(f"`{name}` is written `{name}({', '.join(NAMES[name])})`", span)
    subject = args[0]
    match name:
        case "count":
            items(scope, subject)
            return m.Op(span, NUMBER, name, args)
        case "min" | "max" if isinstance(item := items(scope, subject), Word):
            return m.Op(span, item, name, args)
        case "min" | "max" | "sum":
            return m.Op(span, NUMBER, name, (convert(scope, subject, List(NUMBER)),))
        case "first" | "last":
            return m.Op(span, items(scope, subject), name, args)
        case "reverse":
            return m.Op(span, List(items(scope, keepable(subject))), name, args)
        case "position":
            return m.Op(span, NUMBER, name, (convert(scope, single(scope, subject), items(scope, args[1])), args[1]))
        case "abs" | "remainder":
            return m.Op(span, NUMBER, name, tuple(convert(scope, arg, NUMBER) for arg in args))
        case "empty":
            return _empty(scope, span, subject)
        case "lines":
            return _lines(scope, span, *args)
        case "earlier" if scope.earlier:
            return _earlier(scope, span, keepable(subject))
        case "earlier":
            raise error(
                "`earlier` belongs in a property that has a moment", span, "Write `always NAME after turn = ...`."
            )
        case "connected":
            if not isinstance(square := items(scope, args[1]), Square):
                raise mismatch(scope, args[1], "a list of squares")
            start = subject if isinstance(subject.type, List) else listing(span, subject.type, (subject,))
            return m.Op(span, List(square), name, (convert(scope, start, List(square)), args[1]))
    if not isinstance(subject.type, Square):
        raise mismatch(scope, subject, "a square")
    type = subject.type if name == "toward" else List(subject.type)
    return m.Op(span, type, name, (subject, convert(scope, args[1], _DIRECTION)))


def _earlier(scope: Scope, span: Span, subject: m.Expr) -> m.Expr:
    """In `earlier(rival's gold)`, which rival is meant is not known until later, so it is kept for every player."""
    if isinstance(subject.type, List):
        return m.Op(span, List(subject.type.item), "earlier", (subject,))
    named = [
        var for var in scope.names.values() if var.type is PLAYER and var not in scope.outer and m.uses(subject, var)
    ]
    if len(named) != 1:
        return m.Op(span, subject.type, "earlier", (subject,))
    players = m.Const(span, List(PLAYER), tuple(range(scope.context.model.players)))
    for_each = m.Over(span, List(subject.type), "map", named[0], players, subject)
    place = m.Op(span, NUMBER, "position", (m.Local(span, PLAYER, named[0]), players))
    return m.Op(span, subject.type, "at", (m.Op(span, for_each.type, "earlier", (for_each,)), place))


def _empty(scope: Scope, span: Span, subject: m.Expr) -> m.Expr:
    match subject.type:
        case Square():
            piece = belongings.piece_on(span, subject, subject.type.board)
            return m.Op(span, TRUTH, "vacant", piece.args)
        case List(store=store) if store and store.form == "board":
            raise mismatch(scope, subject, "a square, pile or list", f"Write `{subject.span.text}'s pieces is empty`.")
        case List():
            return m.Op(span, TRUTH, "is", (m.Op(span, NUMBER, "count", (subject,)), m.Const(span, NUMBER, 0)))
    raise mismatch(scope, subject, "a square, pile or list", "For a value that is not set, write `is none`.")


def _lines(scope: Scope, span: Span, board: m.Expr, length: m.Expr) -> m.Expr:
    store = store_of(scope, board, ("board",), "a board")
    size = evaluate(convert(scope, length, NUMBER))
    if size == NONE or size < 1 or size * store.geometry.size > limits.STEPS:
        raise error(f"{store.name} has no lines of {size}, or too many", length.span)
    scope.context.budget.spend((size + 8) * store.geometry.size, span)
    return m.Op(span, List(List(Square(store))), "lines", (board,), store.geometry.lines(size))
