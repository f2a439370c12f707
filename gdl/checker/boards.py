"""Checks a board's shape, holes and arrows."""

from __future__ import annotations

from attrs import evolve

from .. import limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import Note, RulesError, error, listed
from ..geometry import Geometry
from ..loading.variants import Entry
from ..syntax import tree as t
from ..things import NUMBER, TRUTH, Square, Store
from . import declarations, formulas, names
from .context import Context, Scope


def is_board(context: Context, name: t.Name) -> bool:
    entry = context.book.entries.get(name.text)
    return bool(entry and entry.declaration.keyword == "board")


def named(context: Context, name: t.Name) -> Store:
    if not is_board(context, name):
        raise names.unknown(Scope(context), name, ("board",))
    return declarations.store(context, context.book.entries[name.text], name.span)


def starting(formula: m.Expr, given: dict[m.Var, int]) -> int:
    """A value's start, which may be a square such as `field["a1"]`."""
    if isinstance(formula, m.Op) and formula.name in ("cell", "numbered") and isinstance(formula.type, Square):
        board, place = formula.type.board, [evaluate(arg, given) for arg in formula.args[1:]]
        index = (
            board.geometry.at(*place)
            if formula.name == "cell"
            else board.geometry.at(place[0] - board.geometry.first + 1, 1)
        )
        if index is None:
            raise error(f"`{formula.span.text}` is off the board", formula.span)
        owner = formula.args[0].owner if isinstance(formula.args[0], m.Place) else formula.args[0]
        return index + (evaluate(owner, given) * board.geometry.size if owner else 0)
    return int(evaluate(formula, given))


def lay_out(scope: Scope, declaration: t.Thing, board: Store) -> None:
    shape = declaration.shape
    assert shape
    a, b, width = (
        evaluate(formulas.check(scope, size, NUMBER)) if size else 10 for size in (shape.a, shape.b, shape.width)
    )
    geometry = Geometry("track", b - a + 1, 1, a, width) if shape.form == "track" else Geometry(shape.form, a, b)
    if min(geometry.width, geometry.height, width) < 1:
        raise error("this board has no squares", shape.span)
    if geometry.size > limits.SQUARES:
        raise error(f"this board has {geometry.size:,} squares; the limit is {limits.SQUARES:,}", shape.span)
    scope.context.budget.spend(geometry.size, shape.span)
    board.geometry = geometry
    if declaration.holes and declaration.holes.condition:
        inner, square = scope.define(declaration.holes.name, Square(board))
        missing = formulas.check(inner, declaration.holes.condition, TRUTH)
        holes = frozenset(index for index in range(geometry.size) if evaluate(missing, {square: index}))
        if len(holes) == geometry.size:
            raise error("this leaves the board no squares", missing.span)
        board.geometry = evolve(geometry, holes=holes)
    _arrows(scope, board)


def _arrows(scope: Scope, board: Store) -> None:
    arrows: dict[int, tuple[int, t.Expr]] = {}
    lines: dict[int, str] = {}  # the `arrows` line that each belongs to
    for key, entry in scope.context.book.entries.items():
        if isinstance(entry.declaration, t.Arrows) and entry.declaration.board.text == board.name:
            scope.context.entry(key)
            for tail, (head, written) in _named_arrows(scope, entry, board).items():
                if tail in arrows:
                    raise _rivals(scope, board.geometry.name(tail), (lines[tail], arrows[tail][1]), (key, written))
                arrows[tail], lines[tail] = (head, written), key
    settled: set[int] = set()
    for square in arrows:
        path: dict[int, None] = {}
        while square in arrows and square not in settled:
            if square in path:
                circle = [*path][[*path].index(square) :]
                notes = [Note("it goes through here", arrows[tail][1].span) for tail in circle[1:4]]
                names = " -> ".join(map(board.geometry.name, [*circle[:12], square]))
                raise error(
                    f"these arrows go round for ever: {names}",
                    arrows[square][1].span,
                    "Drop or move one of them.",
                    *notes,
                )
            path[square], square = None, arrows[square][0]
        settled.update(path)
    board.arrows = {tail: head for tail, (head, _) in arrows.items()}


def _rivals(scope: Scope, square: str, *arrows: tuple[str, t.Expr]) -> RulesError:
    """Two arrows from one square, each with the name of its line. The error is at the one in the later file."""
    files = list(scope.context.book.ancestors)
    (line, old), (_, new) = sorted(arrows, key=lambda pair: files.index(pair[1].span.source))
    tail = square if square.lstrip("-").isdigit() else f'"{square}"'
    hint = "Keep one." if old.span.source is new.span.source else f"Drop the other: `remove {tail} from {line}`."
    return error(f"two arrows start on square {square}", new.span, hint, Note("this is the other", old.span))


def _named_arrows(scope: Scope, entry: Entry, board: Store) -> dict[int, tuple[int, t.Expr]]:
    """One `arrows` line. A variant's arrow takes the place of its base's arrow from the same square."""
    arrows: dict[int, tuple[int, t.Expr]] = {}
    for layer in entry.layers:
        assert layer.formula
        if isinstance(layer, t.Edit) and layer.verb == "remove from":
            if not arrows.pop(_end(scope, layer.formula, board), None):
                hint = f"Its arrows start on {listed(map(board.geometry.name, list(arrows)[:20]))}."
                raise error(f"no arrow of `{layer.target.text}` starts there", layer.formula.span, hint)
            continue
        for arrow in t.items_of(layer.formula):
            if isinstance(arrow, t.Name) and arrow.text == "base" and layer in entry.wrappers:
                continue
            if not (isinstance(arrow, t.Operation) and arrow.operator == "->"):
                raise error("this is not an arrow", arrow.span, "Write its tail and head, like `4 -> 12`.")
            tail, head = (_end(scope, end, board) for end in arrow.operands)
            if tail in arrows and arrows[tail][1].span.source not in scope.context.book.ancestors[arrow.span.source]:
                message = f"two arrows start on square {board.geometry.name(tail)}"
                raise error(message, arrow.span, "Keep one.", Note("this is the other", arrows[tail][1].span))
            arrows[tail] = head, arrow
    return arrows


def _end(scope: Scope, written: t.Expr, board: Store) -> int:
    geometry = board.geometry
    if geometry.form == "track":
        index = geometry.at(evaluate(formulas.check(scope, written, NUMBER)) - geometry.first + 1, 1)
    else:
        index = geometry.named(written.plain) if isinstance(written, t.Text) else None
    if index is None:
        quote = '"' * (geometry.form != "track")
        hint = f"It runs from {quote}{geometry.name(0)}{quote} to {quote}{geometry.name(geometry.size - 1)}{quote}."
        raise error(f"{board.name} has no square {written.span.text}", written.span, hint)
    return index
