"""Checks a board's shape, holes and arrows."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from attrs import evolve, frozen

from .. import limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import Diagnostic, Note, RulesError, error, listed, suggest
from ..loading.ruleset import Entry, file_of
from ..model.topology import Grid, Hex, Rims, Shape, Squares, Topology, Track
from ..model.types import NUMBER, TRUTH, List, Square
from ..source import Source, Span, printable
from ..syntax import tree as t
from . import board_files, components, formulas, names
from .context import Context, Scope

_LARGEST_MAP = Grid(100, 100)
_ROW_LENGTH = 10  # of a drawn track, unless it says `in rows of`


@frozen
class _Arrow:
    head: int
    span: Span
    source: Source  # the rule file that has it, or that names the sheet which does
    line: str  # the name of its `arrows` line


def named(context: Context, name: t.Name) -> m.Board:
    if not isinstance(context.rules.declaration(name.text), t.Board):
        raise names.unknown(Scope(context), name, ("board",))
    found = components.component(context, context.rules.entries[name.text], name.span)
    assert isinstance(found, m.Board)
    return found


def board(scope: Scope, declaration: t.Board, header: components.Header, sort: m.Sort | None) -> m.Board:
    row_length, base = _ROW_LENGTH, None
    match written := declaration.shape:
        case t.Map():
            topology = _map(scope, written)
        case t.Hexagon():
            topology = _hexagon(scope, written)
        case t.Rims():
            base = _base(scope, written, header)
            topology = Topology(Rims.of(base.topology, written.is_corners))
        case _:
            shape, row_length = _shape(scope, written)
            topology = Topology(shape)
    result = m.Board(*header.fields, sort, topology, {}, {}, row_length, base)
    if declaration.holes:
        result = evolve(
            result, topology=evolve(topology, holes=topology.holes | _holes(scope, declaration.holes, result))
        )
    if links := _links(scope, result):
        every_path = tuple(path for each in links.values() for path in each)
        result = evolve(result, links=links, topology=evolve(result.topology, paths=every_path))
    return evolve(result, arrows=_arrows(scope, result))


def _hexagon(scope: Scope, written: t.Hexagon) -> Topology:
    """Builds a hexagon of hexagons, by cutting two corners off a lattice."""
    side = int(evaluate(formulas.check(scope, written.side, NUMBER)))
    across = t.Number(written.side.span, max(2 * side - 1, 0))
    shape, _ = _shape(scope, t.Grid(written.span, True, across, across))
    outside = (at for at in range(shape.size) if not side < shape.column(at) + shape.row(at) < 3 * side)
    return Topology(shape, frozenset(outside))


def _base(scope: Scope, written: t.Rims, header: components.Header) -> m.Board:
    """Returns the board whose corners or edges are to be places."""
    base = named(scope.context, written.board)
    if not isinstance(base.topology.shape, Grid | Hex) or base.topology.names:
        raise error("only a grid or a hex board has corners and edges", written.board.span)
    if base.owner != header.owner:
        raise error(f"this must belong to whoever has {base.name}", header.span, "Declare the two side by side.")
    scope.context.budget.spend(10 * base.topology.size, written.span)
    return base


def _map(scope: Scope, written: t.Map) -> Topology:
    """Builds a map: a grid on which only the named cells are squares, and only `links` make them neighbors."""
    cells: dict[tuple[int, int], t.Place] = {}
    taken: set[str] = set()
    for place in written.places:
        cell = place.cell or place.name
        if (at := _LARGEST_MAP.named(cell.plain)) is None:
            hint = f'Say where it lies, by column and row: {place.name.span.text} at "c4".'
            raise error(
                f"{cell.span.text} is not a cell from a1 to {_LARGEST_MAP.name(_LARGEST_MAP.size - 1)}", cell.span, hint
            )
        position = _LARGEST_MAP.column(at), _LARGEST_MAP.row(at)
        if position in cells or place.name.plain.casefold() in taken:
            raise error("this map already has a place here, or by this name", place.span)
        cells[position] = place
        taken.add(place.name.plain.casefold())
    shape = Grid(max(column for column, _ in cells), max(row for _, row in cells))
    scope.context.budget.spend(shape.size, written.span)
    places = [cells.get((shape.column(at), shape.row(at))) for at in range(shape.size)]
    names = tuple(printable(place.name.plain) if place else "" for place in places)
    return Topology(shape, frozenset(at for at, place in enumerate(places) if not place), names, paths=())


def _links(scope: Scope, board: m.Board) -> dict[str, tuple[Squares, ...]]:
    found = {}
    for key, entry in scope.context.rules.entries.items():
        if isinstance(entry.declaration, t.Links) and entry.declaration.board.text == board.name:
            scope.context.entry(key)
            layers = [layer.formula for layer in entry.layers if layer.formula]
            written = [item for formula in layers for item in _paths_in(formula)]
            found[key] = tuple(_path(scope, each, board) for each in written if each.span.text != "base")
    return found


def _paths_in(formula: t.Expr) -> tuple[t.Expr, ...]:
    return formula.items if isinstance(formula, t.Listing) and not formula.square_brackets else (formula,)


def _path(scope: Scope, written: t.Expr, board: m.Board) -> Squares:
    if not isinstance(written, t.Listing) or len(written.items) < 2:
        hint = 'List two or more squares in order, like ["a1", "d1", "g1"].'
        if isinstance(written, t.Call | t.Comprehension | t.Attribute):
            hint = (
                "Links are written out. For a formula, use a `rule` that gives the squares one step on from a square, "
            )
            hint += "and search along it with `connected(start, RULE)` or `distance(start, goal, RULE)`."
        raise error("this is not a path", written.span, hint)
    return tuple(_end(scope, item, board) for item in written.items)


def paths(context: Context, links: t.Links, span: Span) -> m.Expr:
    """Returns the value of a `links` name: its paths, each a list of squares."""
    board = named(context, links.board)
    if board.per_player:
        raise error(
            f"every player has a {board.name}, so `{span.text}` is no one list", span, "Use a square's `neighbors`."
        )
    return m.Const(span, List(List(Square(board))), board.links[links.key])


def _shape(scope: Scope, written: t.Grid | t.Track) -> tuple[Shape, int]:
    def number(formula: t.Expr) -> int:
        return int(evaluate(formulas.check(scope, formula, NUMBER)))

    shape: Shape
    row_length = _ROW_LENGTH
    if isinstance(written, t.Track):
        first, last = number(written.first), number(written.last)
        shape = Track(last - first + 1, 1, first)
        row_length = number(written.row_length) if written.row_length else _ROW_LENGTH
    else:
        shape = (Hex if written.is_hex else Grid)(number(written.columns), number(written.rows))
    if min(shape.width, shape.height, row_length) < 1:
        raise error("this board has no squares", written.span)
    if shape.size > limits.SQUARES:
        raise error(f"this board has {shape.size:,} squares; the limit is {limits.SQUARES:,}", written.span)
    scope.context.budget.spend(shape.size, written.span)
    return shape, row_length


def _holes(scope: Scope, written: t.Selection, whole: m.Board) -> frozenset[int]:
    """Returns the squares that a board lacks. `whole` is the board as it would be with no holes."""
    assert written.condition
    inner, square = scope.define(written.name, Square(whole))
    missing = formulas.check(inner, written.condition, TRUTH)
    holes = frozenset(index for index in whole.topology.squares if evaluate(missing, {square: index}))
    if len(holes) == whole.topology.size:
        raise error("this leaves the board no squares", missing.span)
    return holes


def _arrows(scope: Scope, board: m.Board) -> dict[int, int]:
    arrows: dict[int, _Arrow] = {}
    problems: list[Diagnostic] = []
    for key, entry in scope.context.rules.entries.items():
        if isinstance(entry.declaration, t.Arrows) and entry.declaration.board.text == board.name:
            scope.context.entry(key)
            try:
                line = _line_of_arrows(scope, entry, board)
            except RulesError as failure:  # a shorter board often strands arrows of several lines
                problems += failure.diagnostics
                continue
            for tail, arrow in line.items():
                if tail in arrows:
                    raise _rivals(scope, board, tail, [arrows[tail], arrow])
                arrows[tail] = arrow
    if problems:
        raise RulesError(*problems)
    _refuse_circles(board, arrows)
    return {tail: arrow.head for tail, arrow in arrows.items()}


def _refuse_circles(board: m.Board, arrows: dict[int, _Arrow]) -> None:
    settled: set[int] = set()
    for square in arrows:
        path: dict[int, int] = {}  # each square on the way, and its place
        while square in arrows and square not in settled:
            if square in path:
                circle = list(path)[path[square] :]
                notes = [Note("it goes through here", arrows[tail].span) for tail in circle[1:4]]
                message = (
                    f"these arrows go round for ever: {' -> '.join(map(board.topology.name, [*circle[:12], square]))}"
                )
                raise error(message, arrows[square].span, "Drop or move one of them.", *notes)
            path[square] = len(path)
            square = arrows[square].head
        settled.update(path)


def _rivals(scope: Scope, board: m.Board, tail: int, arrows: list[_Arrow]) -> RulesError:
    """Returns the error for two arrows from one square, placed at the arrow in the later file."""
    files = list(scope.context.rules.ancestors)
    old, new = sorted(arrows, key=lambda arrow: files.index(arrow.source))
    hint = f"Drop the other: `remove {_as_written(board, tail)} from {old.line}`."
    if old.source is new.source:
        hint = "Keep one."
    return _two_arrows(board.topology.name(tail), old.span, new.span, hint)


def _two_arrows(tail: str, old: Span, new: Span, hint: str) -> RulesError:
    return error(f"two arrows start on square {tail}", new, hint, Note("this is the other", old))


def _line_of_arrows(scope: Scope, entry: Entry, board: m.Board) -> dict[int, _Arrow]:
    """Returns the arrows of one `arrows` line, by tail. A variant's arrow replaces its base's from the same square.

    An arrow's squares are looked up only if it is still there after every edit, since a variant may shorten the board.
    """
    arrows: dict[str, board_files.WrittenArrow] = {}
    for layer in entry.layers:
        if isinstance(layer, t.EntryRemoval):
            assert layer.formula
            if not arrows.pop(_tail_name(scope, layer.formula, board), None):
                hint = f"Its arrows start on {listed(list(arrows)[:20])}."
                raise error(f"no arrow of `{layer.target.text}` starts there", layer.formula.span, hint)
            continue
        for arrow in _written_arrows(scope, entry, layer, board):
            old = arrows.get(arrow.tail)
            if old and old.source not in scope.context.rules.ancestors[arrow.source]:
                raise _two_arrows(arrow.tail, old.span, arrow.span, "Keep one.")
            arrows[arrow.tail] = arrow
    found, astray = {}, {}
    for arrow in arrows.values():
        try:
            tail, head = arrow.squares()
            found[tail] = _Arrow(head, arrow.span, arrow.source, entry.declaration.key)
        except RulesError as failure:
            astray[arrow.tail if board.track else f'"{arrow.tail}"'] = failure
    if astray:
        first, *others = next(iter(astray.values())).diagnostics
        if first.span and any(title.span.source is not first.span.source for title in scope.context.rules.variants):
            advice = (
                f"If the board is meant to be smaller, add `remove {', '.join(astray)} from {entry.declaration.key}`."
            )
            first = evolve(first, hint=f"{first.hint} {advice}".strip())
        raise RulesError(first, *others)
    return found


def _written_arrows(
    scope: Scope, entry: Entry, layer: t.Decl | t.Edit, board: m.Board
) -> Iterator[board_files.WrittenArrow]:
    if path := file_of(layer):
        yield from board_files.arrows(scope.context, entry.declaration.name.text, path, board)
        return
    assert layer.formula
    for written in t.items_of(layer.formula):
        if isinstance(written, t.Name) and written.text == "base" and layer in entry.wrappers:
            continue
        if not isinstance(written, t.Arrow):
            raise error("this is not an arrow", written.span, "Write its tail and head, like `4 -> 12`.")
        squares = functools.partial(_ends, scope, written, board)
        yield board_files.WrittenArrow(
            _tail_name(scope, written.tail, board), written.span, written.span.source, squares
        )


def _tail_name(scope: Scope, written: t.Expr, board: m.Board) -> str:
    if board.track:
        return str(evaluate(formulas.check(scope, written, NUMBER)))
    return board_files.usual_name(board, written.plain if isinstance(written, t.Text) else written.span.text)


def _ends(scope: Scope, arrow: t.Arrow, board: m.Board) -> tuple[int, int]:
    return _end(scope, arrow.tail, board), _end(scope, arrow.head, board)


def _end(scope: Scope, written: t.Expr, board: m.Board) -> int:
    """Returns the square at an arrow's tail or head."""
    topology, square = board.topology, None
    if board.track:
        square = board.track.numbered(evaluate(formulas.check(scope, written, NUMBER)))
    elif isinstance(written, t.Text):
        square = topology.named(written.plain)
    if square is None or square in topology.holes:
        hint = f"It runs from {_as_written(board, 0)} to {_as_written(board, topology.size - 1)}."
        if topology.names:
            hint = suggest(written.span.text.strip('"'), map(topology.name, topology.squares))
        raise error(f"{board.name} has no square {written.span.text}", written.span, hint)
    return square


def _as_written(board: m.Board, square: int) -> str:
    name = board.topology.name(square)
    return name if board.track else f'"{name}"'
