"""The things in a kit that are played or written on. Sizes are in millimeters."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

from attrs import evolve
from markupsafe import Markup

from gdl import model as m
from gdl.builtins.boards import sides_of
from gdl.interpreter.core import program as c
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.model.types import NUMBER, List, Piece, Type, Word

from ..display.looks import Looks, Marking
from ..display.markup import Content, tag
from ..display.pictures import boards
from ..display.pictures.layouts import SQUARE, layout
from ..display.scene import BoardView, SquareView, key_name
from ..display.wording import sentence, spoken

WIDTH, HEIGHT = 186, 236  # what fits below a heading on both A4 and Letter
_LARGEST_SQUARE = 34
_SMALLEST_SQUARE = 17
_SMALLEST_BARE_SQUARE = 12
_SMALLEST_FOR_PYRAMIDS = 28  # the base of a large pyramid is 25.4 across
_SMALLEST_FOR_SIDES = 30  # a tile whose sides must be read, or a hexagon with pieces around it
_ROUNDS = 25  # in each half of an answer sheet


def sheet(title: str, *contents: Content) -> Markup:
    return tag("section", tag("h2", title), contents, class_="sheet")


def sized(width: float, height: float) -> dict[str, str]:
    return {"width": f"{width:.1f}mm", "height": f"{height:.1f}mm"}


# Boards


def board_sheets(game: CompiledGame, board: BoardView) -> Iterator[Markup]:
    """Yields the sheets of an empty board, at a size for real pieces. A board too large for one sheet is split."""
    board = evolve(board, geometry=evolve(board.geometry, crop=None))
    places, component = layout(board.geometry), board.component
    title = (
        f"{game.names[board.copy]}'s {spoken(component.name)}"
        if component.per_player
        else f"The {spoken(component.name)}"
    )
    width, height, unit = places.width + 8, places.height + 8, scale(game, board)
    across, down = math.ceil(width * unit / WIDTH - 1e-6), math.ceil(height * unit / HEIGHT - 1e-6)
    if board.geometry.look.cropped and across * down > 1:  # it stands for the table itself
        return
    empty = _emptied(board)
    for row, column in itertools.product(range(down), range(across)):
        window = boards.Window(column * width / across - 4, row * height / down - 4, width / across, height / down)
        part = f", row {row + 1} and column {column + 1} of its sheets" if across * down > 1 else ""
        yield sheet(
            title + part,
            boards.board(empty, title, window, **sized(window.width * unit, window.height * unit)),
        )


def _emptied(board: BoardView) -> BoardView:
    squares = {
        at: evolve(square, pieces=[], tokens=[], markings=printed(square)) for at, square in board.squares.items()
    }
    return evolve(board, squares=squares, rims=tuple(_emptied(each) for each in board.rims))


def scale(game: CompiledGame, board: BoardView) -> float:
    """Returns the millimeters that one unit of a board's picture takes on paper."""
    places = layout(board.geometry)
    on_it = (each for each in game.model.components if board.component in (each, each.on_board))
    held = [each.holds.sort for each in on_it if isinstance(each.holds, Piece)]
    least = _SMALLEST_FOR_PYRAMIDS if any(sort.shape == "pyramid" for sort in held) else _SMALLEST_SQUARE
    if board.geometry.is_map or not (held or board.geometry.is_track):  # only tokens or pencil marks have to fit
        least = _SMALLEST_BARE_SQUARE
    if board.rims or any(sides_of(Piece(sort)) for sort in held):
        least = _SMALLEST_FOR_SIDES if board.geometry.is_hex or not board.rims else max(least, _SMALLEST_SQUARE)
    return max(least / SQUARE, min(_LARGEST_SQUARE / SQUARE, WIDTH / (places.width + 8), HEIGHT / (places.height + 8)))


def printed(square: SquareView) -> list[Marking]:
    """Returns a square's markings that stay the same all through the game."""
    return [marking for marking in square.markings if not marking.changes]


# Score sheets


def score_sheets(looks: Looks) -> Iterator[Markup]:
    """Yields a sheet to fill in for each group of values: a row for each key, and a column for each player who may see
    it.
    """
    for component in filter(looks.is_on_table, looks.model.components):
        if not (isinstance(component, m.Variable) and component.group) or component.during:
            continue
        names = list(looks.game.names) if component.owner.copies_per_seat else [""]
        keys = [sentence(key_name(looks, component, copy)) for copy in range(len(component.group.keys))]
        if component.holds is NUMBER and component.owner.copies_per_seat:
            keys.append("Total")
        for columns in [names] if component.is_open else [[name] for name in names]:
            heading = tag("tr", tag("th", ""), (tag("th", name) for name in columns))
            rows = (tag("tr", tag("th", key), (tag("td") for _ in columns)) for key in keys)
            yield sheet(sentence(spoken(component.name)), tag("table", heading, rows, class_="scores"))


# Answers


def answer_sheets(game: CompiledGame) -> Iterator[Markup]:
    """Yields a sheet for each player, with a column for each secret choice that is not made by laying down pieces."""
    decisions = [game.decision(pause.index) for pause in game.program.pauses if isinstance(pause, c.Choice)]
    actions = {
        action.name: action
        for decision in decisions
        for action in decision.actions
        if (game.lowered.analysis.summaries[action.routine].conceals and not _is_called_out(action))
        or (decision.sealed and not any(_is_pieces(var.type) for var in action.params))
    }
    if not actions:
        return
    heading = tag("tr", tag("th", ""), (tag("th", sentence(spoken(name))) for name in actions))
    cells = [tag("td", _boxes(game, action)) for action in actions.values()]
    rows = [tag("tr", tag("th", number + 1), cells) for number in range(2 * _ROUNDS)]
    tables = [tag("table", heading, half) for half in (rows[:_ROUNDS], rows[_ROUNDS:])]
    for name in game.names:
        yield sheet(
            f"{name}'s answers",
            tag("p", "Mark each choice unseen, and show it when the rules say so."),
            tag("div", tables, class_="answers"),
        )


def _is_called_out(action: m.Action) -> bool:
    """Returns whether an action has no parts, and its first line tells everyone of it."""
    first = action.routine.main.body[:1]
    return not action.chosen and any(isinstance(line, m.Say) and not line.audience for line in first)


def _is_pieces(type: Type) -> bool:
    """Returns whether a type is a piece or a list of pieces."""
    return isinstance(type.item if isinstance(type, List) else type, Piece)


def _boxes(game: CompiledGame, action: m.Action) -> Content:
    """Returns boxes to tick, if the action has a few fixed answers."""
    if len(action.domains) != 1:
        return None
    domain, item = action.domains[0], action.params[-1].type
    if not isinstance(domain, m.Const) or len(domain.value) > 4 or not isinstance(item, Word):
        return None
    return [tag("span", game.wording.name(item, code), class_="box") for code in domain.value]
