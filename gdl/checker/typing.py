"""Holds formulas to the types that their places need, converting where a designer would not tell two apart."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from .. import model as m
from ..constants import NotConstant, evaluate
from ..diagnostics import RulesError, error, suggest
from ..source import Span
from ..things import NOTHING, NUMBER, TEXT, TRUTH, List, Piece, Square, Store, Type, Word, common
from .context import Scope


def mismatch(scope: Scope, formula: m.Expr, wanted: str, hint: str = "") -> RulesError:
    found = scope.context.describe(formula.type)
    hint = hint or _usual_mend(scope, formula, wanted)
    return error(f"`{formula.span.text[:60]}` is {found}, but {wanted} is needed here", formula.span, hint)


def _usual_mend(scope: Scope, formula: m.Expr, wanted: str) -> str:
    written = formula.span.text
    if formula.type is TEXT:
        bare = written[1:-1]
        if bare.isdigit() or bare in scope.context.words:
            return f"Leave out the quotes: `{bare}`."
        return 'Text is only for showing. To put a value in it, use braces: "You have {my gold}."'
    if wanted == NUMBER.name and re.fullmatch(r"[0-9]+(,[0-9]{3})+", written):
        return f"Write it without commas: `{written.replace(',', '')}`."
    if wanted == NUMBER.name and isinstance(formula.type, List):
        return "For how many it has, write `count(...)`."
    if (
        isinstance(formula.type, List)
        and formula.type.store
        and "stack" in wanted
        and formula.type.store.form == "pile"
    ):
        return f"A pile has no order. Declare {formula.type.store.name} as a `stack` or a `deck`."
    return ""


def on_track(type: Type) -> bool:
    return isinstance(type, Square) and type.board.geometry.form == "track"


def fixed(formula: m.Expr) -> Any:
    """The formula's value, or None if it depends on play."""
    try:
        return evaluate(formula)
    except NotConstant:
        return None


def convert(scope: Scope, formula: m.Expr, wanted: Type) -> m.Expr:
    """The formula as the wanted type. A track's squares and their numbers stand for each other."""
    found, span = formula.type, formula.span
    if wanted is NUMBER and on_track(found):
        return m.Op(span, NUMBER, "number", (formula,))
    if found is NUMBER and isinstance(wanted, Square) and on_track(wanted) and not wanted.board.per_player:
        return numbered(m.Place(span, wanted.board.type, wanted.board), formula, wanted.board)
    if isinstance(found, List) and isinstance(wanted, List) and not common(found, wanted):
        item = m.Var("item", found.item)
        return m.Over(span, wanted, "map", item, formula, convert(scope, m.Local(span, found.item, item), wanted.item))
    if isinstance(found, Word) and isinstance(wanted, Word) and not found.codes & wanted.codes:
        words = scope.context.model.words
        raise mismatch(
            scope, formula, scope.context.describe(wanted), suggest(span.text, map(words.__getitem__, wanted.codes))
        )
    if not common(found, wanted) or (found is NOTHING and (wanted in (TRUTH, TEXT) or isinstance(wanted, List))):
        hint = ""
        if wanted is TRUTH:
            hint = "Compare it with something, using `is`, `<` or `>`. For alternatives, write `is in [5, 6]`."
        elif wanted is TEXT:
            hint = f'Put it in quotes and braces: "{{{span.text[:60]}}}".'
        raise mismatch(scope, formula, scope.context.describe(wanted), hint)
    return formula


def numbered(board: m.Expr, number: m.Expr, store: Store) -> m.Expr:
    """The square of a track that bears a number."""
    geometry, value = store.geometry, fixed(number)
    if value is not None and value - geometry.first not in geometry.squares:
        last = geometry.first + geometry.size - 1
        raise error(f"{store.name} has no square {value}", number.span, f"It runs from {geometry.first} to {last}.")
    if value is not None and not store.per_player:
        return m.Const(number.span, Square(store), value - geometry.first)
    return m.Op(number.span, Square(store), "numbered", (board, number))


def unify(scope: Scope, formulas: Sequence[m.Expr]) -> tuple[Type, tuple[m.Expr, ...]]:
    """One type for alternatives, or for the items of a list."""
    result: Type = NOTHING
    for formula in formulas:
        if together := common(result, formula.type):
            result = together
        elif on_track(item_type(result)):
            result = formula.type
    return result, tuple(convert(scope, formula, result) for formula in formulas)


def item_type(type: Type) -> Type:
    return type.item if isinstance(type, List) else type


def as_list(formula: m.Expr) -> m.Expr:
    """A list as it is, and anything else as a list of one."""
    return formula if isinstance(formula.type, List) else listing(formula.span, formula.type, (formula,))


def listing(span: Span, item: Type, items: tuple[m.Expr, ...]) -> m.Expr:
    if item is TEXT:
        raise error(
            "a list cannot hold text",
            span,
            'Use the words of a `kind`, or pieces with text on them. A square is written like field["a1"].',
        )
    if all(isinstance(each, m.Const) for each in items):
        return m.Const(span, List(item), tuple(each.value for each in items if isinstance(each, m.Const)))
    return m.Op(span, List(item), "list", items)


def items(scope: Scope, formula: m.Expr) -> Type:
    """The type of a list's items."""
    if not isinstance(formula.type, List):
        raise mismatch(scope, formula, "a list", "Write a range as `1 to 6`, and a list in square brackets.")
    return formula.type.item


def single(scope: Scope, formula: m.Expr) -> m.Expr:
    if isinstance(formula.type, List) or formula.type is TEXT:
        hint = "For lists, use `is in`, `is empty` or `count(...)`." * isinstance(formula.type, List)
        raise mismatch(scope, formula, "a single value", hint)
    return formula


def keepable(formula: m.Expr) -> m.Expr:
    """What outlives its line is copied into the state, which has room for single values and flat lists."""
    type = formula.type
    if type is TEXT or isinstance(item_type(type), List):
        what = "text" if type is TEXT else "a list of lists"
        raise error(f"{what} cannot be kept under a name", formula.span, "Make it a `rule` instead.")
    return formula


def store_of(scope: Scope, formula: m.Expr, forms: tuple[str, ...], wanted: str) -> Store:
    store = formula.type.store if isinstance(formula.type, List) else None
    if not store or store.form not in forms:
        raise mismatch(scope, formula, wanted)
    return store


def piece_type(scope: Scope, formula: m.Expr) -> Piece:
    """The sort of a piece, or of a list of pieces."""
    type = item_type(formula.type)
    if not isinstance(type, Piece):
        hint = "For what is on it, write `'s piece` or `'s pieces`." * isinstance(type, Square)
        if type is NUMBER:
            hint = "To change a number, write it like `set my gold = my gold + 1`."
        raise mismatch(scope, formula, "a piece or a list of pieces", hint)
    return type
