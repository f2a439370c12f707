"""What follows `my` or `'s`, and what stands in square brackets."""

from __future__ import annotations

from attrs import evolve

from .. import model as m
from ..diagnostics import error, listed, suggest
from ..source import Span
from ..syntax import tree as t
from ..things import NONE, NUMBER, PLAYER, TEXT, TRUTH, List, Piece, Square, Store, Type
from . import declarations, formulas, names
from .context import Scope
from .typing import fixed, items, numbered, on_track


def belonging(scope: Scope, span: Span, owner: m.Expr, name: t.Name) -> m.Expr:
    if found := _find(scope, span, owner, name):
        return found
    if name.text in scope.context.book.removed:
        raise names.unknown(scope, name)
    known = _known(scope, owner.type)
    fallback = f"It has {listed(known[:15])}." if known else ""
    if owner.type is PLAYER:
        fallback = f"A player has {listed(known[:15])}. To add to that, declare it under `each player:`."
    message = f"`{owner.span.text}` is {scope.context.describe(owner.type)}, which has no `{name.text}`"
    if owner.span.text == "my":
        message = f"a player has no `{name.text}`"
    raise error(message, name.span, suggest(name.text, known, fallback))


def _find(scope: Scope, span: Span, owner: m.Expr, name: t.Name) -> m.Expr | None:
    type, found = owner.type, None
    if type is PLAYER:
        found = _of_player(scope, span, owner, name.text)
    elif isinstance(type, Piece):
        found = _of_piece(scope, span, owner, type, name.text)
    elif isinstance(type, Square):
        found = _of_square(scope, span, owner, type.board, name.text)
    elif isinstance(type, List):
        if type.store and name.text in ("rows", "columns", "diagonals"):
            scope.context.budget.spend(type.store.geometry.size, span)
        return type.store and _of_store(span, owner, type.store, name.text) or _of_each(scope, span, owner, name)
    entry = scope.context.book.entries.get(name.text)
    if not found and entry and entry.declaration.keyword == "rule" and len(entry.declaration.params) == 1:
        return names.call(scope, span, name, (owner,))
    return found


def _of_each(scope: Scope, span: Span, owner: m.Expr, name: t.Name) -> m.Expr | None:
    """`players' hand`: what each item has, in one list."""
    item = m.Var("item", items(scope, owner))
    local = m.Local(owner.span, item.type, item)
    each = _find(scope, span, local, name)
    if not each and name.text == "pieces" and isinstance(item.type, Square):
        piece = piece_on(span, local, item.type.board)
        taken = formulas.negate(m.Op(span, TRUTH, "vacant", (local,)))
        squares = m.Over(span, List(item.type), "filter", item, owner, taken)
        return m.Over(span, List(piece.type), "map", item, squares, piece)
    if each and each.type is TEXT:
        raise error("a list cannot hold text", span, "Use `for` to say it for each one.")
    if each and isinstance(each.type, List):
        return m.Over(span, List(each.type.item), "flatten", item, owner, each)
    return each and m.Over(span, List(each.type), "map", item, owner, each)


def _of_player(scope: Scope, span: Span, owner: m.Expr, name: str) -> m.Expr | None:
    context, model = scope.context, scope.context.model
    entry = context.entry(name) or context.entry(f"the {name}")
    if entry and isinstance(entry.declaration, t.Thing):
        store = declarations.store(context, entry, span)
        if not store.per_player:
            raise error(f"there is one `{name}` for the whole table", span, f"Write just `{name}`.")
        return m.Place(span, store.type, store, owner)
    if entry and entry.declaration.keyword in ("rule", "score") and not entry.declaration.params:
        body = names.apply(evolve(scope, has_me=True), span, entry, ())
        return m.Apply(span, body.type, m.Rule((m.ME,), body), (owner,))
    if name in ("left", "right"):
        return m.Op(span, PLAYER, "seat", (owner,), (1 if name == model.going else -1, model.players))
    return m.Op(span, List(PLAYER), "others", (owner,)) if name == "others" else None


def _of_piece(scope: Scope, span: Span, owner: m.Expr, type: Piece, name: str) -> m.Expr | None:
    for index, trait in enumerate(type.sort.traits):
        if trait.name == name:
            return m.Op(span, trait.type, "trait", (owner,), index)
    if name != "square":
        return None
    boards = [
        declarations.store(scope.context, entry, span)
        for entry in scope.context.book.entries.values()
        if isinstance(board := entry.declaration, t.Thing) and board.shape
        if isinstance(board.domain, t.Name) and board.domain.text == type.sort.name
    ]
    if len(boards) != 1:
        hint = "Start from the square instead: `square's piece`."
        raise error(f"{len(boards)} boards hold a {type.sort.name}, so `'s square` has no one meaning", span, hint)
    return m.Op(span, Square(boards[0]), "square", (owner,))


def _of_square(scope: Scope, span: Span, owner: m.Expr, board: Store, name: str) -> m.Expr | None:
    if entry := scope.context.entry(f"{board.name}'s {name}"):
        if not isinstance(entry.declaration, t.Thing):
            return names.apply(scope, span, entry, (owner,))
        store = declarations.store(scope.context, entry, span)
        return m.Place(span, store.type, store, owner)
    geometry = board.geometry
    if name in ("arrow", "neighbors", "sides"):
        scope.context.budget.spend(geometry.size, span)
    match name:
        case "piece":
            return piece_on(span, owner, board)
        case "column" | "row" if not on_track(owner.type):
            return m.Op(span, NUMBER, name, (owner,))
        case "number" if on_track(owner.type):
            return m.Op(span, NUMBER, name, (owner,))
        case "owner" if board.per_player:
            return m.Op(span, PLAYER, name, (owner,))
        case "arrow":
            return m.Op(
                span, owner.type, name, (owner,), tuple(board.arrows.get(at, NONE) for at in range(geometry.size))
            )
        case "neighbors" | "sides":
            table = geometry.all_neighbors if name == "neighbors" else geometry.all_sides
            return m.Op(span, List(owner.type), "near", (owner,), table)
    return None


def piece_on(span: Span, square: m.Expr, board: Store) -> m.Op:
    if not isinstance(board.holds, Piece):
        raise error(f"{board.name} holds no pieces", span, f"Declare it as `board {board.name} of SomePiece = ...`.")
    return m.Op(span, board.holds, "piece", (square,))


def _of_store(span: Span, owner: m.Expr, store: Store, name: str) -> m.Expr | None:
    if store.form != "board":
        if name in ("top", "bottom") and store.form == "pile":
            raise error(f"a pile has no order, so it has no {name}", span, f"Declare {store.name} as a `stack`.")
        return m.Op(span, store.holds, name, (owner,)) if name in ("top", "bottom") else None
    if name in ("rows", "columns", "diagonals"):
        return m.Op(span, List(List(Square(store))), "lines", (owner,), getattr(store.geometry, name)())
    if name == "corners":
        return m.Op(span, List(Square(store)), "squares", (owner,), store.geometry.corners())
    return m.Op(span, List(piece_on(span, owner, store).type), "pieces", (owner,)) if name == "pieces" else None


def _known(scope: Scope, type: Type) -> list[str]:
    entries = {key: entry.declaration for key, entry in scope.context.book.entries.items()}
    match type:
        case Piece():
            return [*(trait.name for trait in type.sort.traits), "square"]
        case Square():
            own = [key.partition("'s ")[2] for key in entries if key.startswith(f"{type.board.name}'s ")]
            return [
                *own,
                "piece",
                *(["number", "arrow"] if on_track(type) else ["column", "row"]),
                "neighbors",
                "sides",
            ]
        case List(store=store):
            by_form = {"board": ["rows", "columns", "diagonals", "corners", "pieces"], "stack": ["top", "bottom"]}
            return by_form.get(store.form if store else "", []) + _known(scope, type.item)
    personal = [key for key, found in entries.items() if found.each and not found.each.board]
    rules = [key for key, found in entries.items() if found.keyword == "rule" and not found.params and " " not in key]
    return [*personal, "left", "right", "others", *rules] if type is PLAYER else []


def index(scope: Scope, span: Span, owner: m.Expr, keys: tuple[t.Expr, ...]) -> m.Expr:
    """`list[2]`, `track[12]`, `grid[3, 1]` or `grid["c1"]`."""
    item = items(scope, owner)
    board = owner.type.store if isinstance(owner.type, List) and isinstance(item, Square) else None
    if board and not on_track(item):
        return _square(scope, span, owner, board, keys)
    if len(keys) > 1:
        raise error("only a grid has columns and rows", keys[1].span)
    place = formulas.check(scope, keys[0], NUMBER)
    if board:
        return evolve(numbered(owner, place, board), span=span)
    found = m.Op(span, item, "at", (owner, place))
    value = fixed(found)
    return found if value is None else m.Const(span, item, value)


def _square(scope: Scope, span: Span, owner: m.Expr, board: Store, keys: tuple[t.Expr, ...]) -> m.Expr:
    geometry = board.geometry
    extent = f"It runs from a1 to {geometry.name(geometry.size - 1)}."
    if len(keys) == 1:
        if not isinstance(keys[0], t.Text):
            raise error("a square of a grid needs a column and a row", span, 'Write [3, 1], or its name: ["c1"].')
        if (found := geometry.named(keys[0].plain)) is None:
            raise error(f"{board.name} has no square {keys[0].plain}", keys[0].span, extent)
        place: list[m.Expr] = [m.Const(span, NUMBER, at) for at in (geometry.column(found), geometry.row(found))]
    else:
        place = [formulas.check(scope, key, NUMBER) for key in keys]
    column, row = map(fixed, place)
    if (column is not None and not 1 <= column <= geometry.width) or (
        row is not None and not 1 <= row <= geometry.height
    ):
        raise error(
            f"`{span.text}` is off the board", span, f"It has {geometry.width} columns and {geometry.height} rows."
        )
    return m.Op(span, Square(board), "cell", (owner, *place))
