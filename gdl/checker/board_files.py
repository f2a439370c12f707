"""Reads what a file says of a board: the values of its squares, or its arrows."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

from attrs import evolve, frozen

from .. import limits
from .. import model as m
from ..builtins import lists
from ..constants import evaluate
from ..diagnostics import error, nearest, warning
from ..keywords import Operator
from ..loading import boardfile, typed_values
from ..loading.ruleset import Entry
from ..loading.sheets import Cell, PlainSheet, read_sheet
from ..model.types import NONE, NUMBER, TRUTH, List, Square, Word
from ..source import Source, Span
from ..syntax import tree as t
from . import cells, names, settings
from .context import Context, Scope
from .conversions import convert, single

_ENDS = ("tail", "from", "start"), ("head", "to", "end")


@frozen
class WrittenArrow:
    tail: str  # the name of its first square, which the board may not have
    span: Span
    source: Source  # the rule file that has it, or that names the sheet which does
    squares: Callable[[], tuple[int, int]]  # its tail and head; raises RulesError if the board lacks one


def arrows(context: Context, name: str, path: t.Text, board: m.Board) -> list[WrittenArrow]:
    """Reads a sheet of arrows."""

    def squares(tail: Cell, head: Cell) -> tuple[int, int]:
        with cells.opened(context, path):
            return cells.square(board, tail), cells.square(board, head)

    def written(tail: Cell, head: Cell) -> WrittenArrow:
        numbers = typed_values.numbers(tail.plain, None) if board.track else ()
        if not numbers and (board.track or tail.is_blank):
            squares(tail, head)  # raises the error for a tail that is no square on any board
        name = str(numbers[-1]) if numbers else usual_name(board, tail.text)
        return WrittenArrow(name, tail.span, path.span.source, functools.partial(squares, tail, head))

    with cells.opened(context, path) as source:
        sheet = read_sheet(source, name, 2)
        context.warnings += sheet.warnings
        found = list(boardfile.pairs(sheet.rows, _ENDS, functools.partial(_is_square, board)))
    return [written(tail, head) for each in found for tail, head in each]


def usual_name(board: m.Board, text: str) -> str:
    """Returns the board's own spelling of a square's name, or the name in small letters if there is no such square."""
    square = board.topology.named(text)
    return text.casefold() if square is None else board.topology.name(square)


def square_values(scope: Scope, declaration: t.Value, square: m.Var) -> m.Expr:
    """Returns a square's starting value from a sheet, as a formula, so that a variant can build on it with `base`."""
    assert declaration.file and isinstance(square.type, Square)
    context, span, board = scope.context, declaration.file.span, square.type.board
    unfiled = Entry(evolve(declaration, file=None))
    default = names.layered(scope, unfiled, (square.type,)) if declaration.formula else None
    allowed = _allowed(context, declaration, single(scope, default.body) if default else None)
    size = board.topology.size
    context.budget.spend(board.copies * size, span)
    with cells.opened(context, declaration.file) as source:
        is_list = bool(board.track or board.topology.names)
        sheet = read_sheet(source, declaration.name.text, 2 if is_list else board.topology.shape.width)
        context.warnings += sheet.warnings
        found = (_listed if is_list else _laid_out)(sheet, declaration, board, allowed)
        _check_count(context, found, board, span)
        filled = [cell for each in found for cell in each.values() if not cell.is_blank]
        reader = cells.Reader.of(filled, allowed, f"a square's {declaration.name.text}", sheet.thousands)
        blank = default.body.value if default and isinstance(default.body, m.Const) else None
        if is_list and not default:
            blank = NONE
        given = [{at: _value(reader, cell, blank) for at, cell in each.items() if not cell.is_blank} for each in found]
    values = []
    body = convert(scope, default.body, allowed.type) if default else None
    for index in range(board.copies * size):
        value = given[index // size % len(given)].get(index % size)
        if value is None and default and body:
            value = evaluate(body, {default.params[0]: index})
            if value != NONE and value not in allowed.values:
                message = f"`{declaration.name.text}` cannot start at `{body.span.text}`"
                raise error(message, body.span, f"Give {allowed.choices}.")
        if value is None:
            value = 0 if allowed.type is TRUTH else NONE
        values.append(value)
    one = m.Term(span, Operator.PLUS, m.Const(span, NUMBER, 1))
    place = m.Arithmetic(span, NUMBER, m.local(span, square), (one,))
    return m.call(span, lists.AT, m.Const(span, List(allowed.type), tuple(values)), place)


def _value(reader: cells.Reader, cell: Cell, blank: int | None) -> int | None:
    """Reads a square's cell. Returns None if the cell stands for a blank."""
    if reader.is_nothing(cell, blank):
        return None
    is_nothing = typed_values.is_nothing(cell.text)
    return reader.value(cell, "If it means no value, write `= none` before `from`." if is_nothing else "")


def _allowed(context: Context, declaration: t.Value, default: m.Expr | None) -> settings.Domain:
    name, written = declaration.name, declaration.domain
    if not written:
        if default and default.type is NUMBER:
            return settings.Domain(NUMBER, range(-limits.NUMBER, limits.NUMBER + 1), context.vocabulary)
        if default and default.type is TRUTH:
            return settings.Domain(TRUTH, (0, 1), context.vocabulary)
        hint = f"Write `value {name.text} in 0 to 9 from ...`, or `in SomeKind`."
        raise error(f"nothing says what `{name.text}` can be", name.span, hint)
    if not (isinstance(written, t.Name) and isinstance(context.rules.declaration(written.text), t.Board)):
        allowed = settings.domain(Scope(context), written)
        if allowed.type in (NUMBER, TRUTH) or isinstance(allowed.type, Word):
            return allowed
    hint = "Use `arrows` to join squares, and `setup` to place pieces."
    raise error("a file gives squares numbers, words, or true or false", written.span, hint)


def _laid_out(sheet: PlainSheet, value: t.Value, board: m.Board, allowed: settings.Domain) -> list[dict[int, Cell]]:
    """Returns each board's cells from a sheet that is laid out as a grid.

    A hole's cell may hold a mark, but no value.
    """
    topology, may_be_blank = board.topology, bool(value.formula) or allowed.type is TRUTH
    is_value = _value_test(sheet, allowed)
    found = boardfile.grids(sheet.rows, topology.shape, is_value, may_be_blank or bool(topology.holes))
    for at, cell in (pair for each in found for pair in each.items()):
        name = topology.name(at)
        if at in topology.holes:
            meanings = cells.meanings(cell, allowed)
            if meanings and not (allowed.type is TRUTH and meanings == [0]):
                raise error(f"{cells.quoted(cell)} is on {name}, which is a hole", cell.span, "Leave it blank.")
        elif cell.is_blank and not may_be_blank:
            hint = "Fill it in, or say what a blank means before `from`, like `= none`."
            raise error(f"square {name} has no {value.name.text}{cells.where(cell)}", cell.span, hint)
    return [{at: cell for at, cell in each.items() if at not in topology.holes} for each in found]


def _value_test(sheet: PlainSheet, allowed: settings.Domain) -> boardfile.CellTest:
    """Returns the test that tells a grid's values from its titles.

    A number with a unit is a title, as `2 players` is, unless the sheet has no plain values.
    """
    is_value = functools.partial(cells.is_value, allowed)
    if allowed.type is not NUMBER or any(is_value(cell) for row in sheet.rows for cell in row.cells):
        return is_value
    return lambda cell: bool(typed_values.amount(cell.plain))


def _listed(sheet: PlainSheet, value: t.Value, board: m.Board, allowed: settings.Domain) -> list[dict[int, Cell]]:
    assert value.each and value.each.square
    headings = (value.each.square.text, "square"), (value.name.text, "value")
    found: list[dict[int, Cell]] = []
    for rows in boardfile.pairs(
        sheet.rows, headings, lambda cell: _is_square(board, cell) or cells.is_value(allowed, cell)
    ):
        found.append({})
        for named, cell in rows:
            if (at := cells.square(board, named)) in found[-1]:
                hint = "Keep one."
                if board.per_player:
                    hint += " To start the next player's board, repeat the header."
                raise error(f"square {board.topology.name(at)} is listed twice", named.span, hint)
            found[-1][at] = cell
    return found


def _check_count(context: Context, found: list[dict[int, Cell]], board: m.Board, path: Span) -> None:
    if len(found) > 1 and not board.per_player:
        hint = "Keep one, or declare the board under `each player:`."
        raise error(
            f"a second board starts here, but there is one {board.name}", next(iter(found[1].values())).span, hint
        )
    if 1 < len(found) < board.copies:
        message = f"this file has {len(found)} boards for {board.copies} players, so they repeat from the first"
        context.warnings.append(warning(message, path, "Add boards to it, if each player's should differ."))


def _is_square(board: m.Board, cell: Cell) -> bool:
    """Whether the cell is meant as a square, even if a wrong one, and not as a title or a heading."""
    if board.topology.names:
        return board.topology.named(cell.text) is not None or bool(nearest(cell.text, board.topology.names))
    return bool(typed_values.numbers(cell.text, None) or re.fullmatch(r"[a-zA-Z]{0,2}[\d.,]+", cell.text))
