"""Draws a grid or a hex board as colored tiles, small or large."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from attrs import frozen
from rich.text import Text

from gdl.model.looks import BoardStyle
from gdl.model.topology import letters

from ..display.colors import COLORS
from ..display.looks import NO_DECOR, Look, Marking
from ..display.scene import BoardView, SquareView
from . import sides
from .palette import DARK, FAINT, LIGHT, PAPER, fill, tints
from .text import cut, in_columns, padded, styled, widest, window

if TYPE_CHECKING:
    from .boards import Renderer

_WOOD = 223, 179  # the light and the dark squares of a checkered board, among a terminal's 256 colors
_LONGEST_WORD = 6  # letters; a large tile spells out a size or a color that is no longer
_UNCOLORED = COLORS["black"], COLORS["white"]


@frozen
class _Tile:
    face: Text
    ink: str
    grounds: tuple[int, int]  # on a light square, and on a dark one
    sided: Look | None = None  # a piece that fills the square with its sides; the face is then in its middle


def tallness(board: BoardView, scale: int) -> int:
    """Return how many lines a square takes. A piece with sides needs at least two."""
    return max(scale, 2 if _has_sides(board) else 1)


def _has_sides(board: BoardView) -> bool:
    tops = (square.pieces[-1] for square in board.squares.values() if square.pieces)
    return any(look and look.sides for look in (board.last_piece, *tops))


def draw(renderer: Renderer, board: BoardView, room: int, height: int | None, scale: int) -> list[Text]:
    """Draw a grid. At scale 0 its tiles are as small as can be, and at any other they are so many lines high.

    A tile has a column before its face and one after, where a mark goes, so a mark never touches the next face.
    """
    geometry, headings = board.geometry, _headings(board)
    headed = {marking.name for heading in headings for marking in heading}
    tiles, blank = {}, _tile(renderer, board, SquareView(0, "", [], [], [], None), [], scale)
    for index in geometry.cells:
        square = board.squares[index]
        is_blank = not (square.pieces or square.tokens or square.markings) and square.decor is NO_DECOR
        if is_blank and square.arrow is None:
            tiles[index] = blank  # as most of a large board is
        else:
            printed = [marking for marking in square.markings if marking.name not in headed]
            tiles[index] = _tile(renderer, board, square, printed, scale)
    titles = [_title(renderer, heading, scale) for heading in headings]
    faces = (*titles, *(tile.face for tile in tiles.values()))
    width, tall = max(_least_width(renderer, board, scale), widest(faces)) + 2, tallness(board, scale)
    if _has_sides(board):
        width = max(sides.LEAST_WIDTH, widest(faces) + 5)
    slant = 0
    if geometry.is_hex:
        width += width % 2
        slant = width // 2
    margin = len(str(geometry.shape.height))
    rows, columns = range(len(geometry.rows)), range(len(geometry.columns))
    if height is not None:
        focus = [geometry.cells[index][::-1] for index in renderer.focus(board) if index in geometry.cells]
        most_rows = min((height - (2 if headed else 1)) // tall, room // (2 * slant) if slant else height)
        rows = window(len(rows), most_rows, [row for row, _ in focus])
        most_columns = (room - margin - 1 - slant * len(rows)) // width
        columns = window(len(columns), most_columns, [column for _, column in focus])

    def centered(face: Text) -> Text:
        return Text(" " * ((width - face.cell_len) // 2))

    def cell(row: int, column: int, at: int) -> Text:
        index = (geometry.rows[row] - 1) * geometry.shape.width + geometry.columns[column] - 1
        if index not in tiles:
            return Text()
        tile, is_lit = tiles[index], (board.component, board.copy, index) in renderer.lit
        if tile.sided:
            return sides.block(renderer, tile.sided, width, tall, renderer.marked(board, index, tile.face))[at]
        has_face = at == (tall - 1) // 2
        is_dark = (geometry.rows[row] + geometry.columns[column]) % 2 == 0
        face = Text(" ") if tile is blank and geometry.style is BoardStyle.CHECKERED and not is_dark else tile.face
        text = padded(centered(face) + renderer.marked(board, index, face) if has_face else Text(), width)
        text.stylize_before(f"{tile.ink} on color({tile.grounds[is_dark]}){' reverse' * is_lit}")
        return text

    def line(label: str, row: int, texts: Iterable[Text]) -> Text:
        return Text.styled(f"{' ' * (row * slant)}{label:>{margin}} ", "dim") + in_columns(texts, width)

    lines = []
    if headed:
        shown = (titles[geometry.columns[column] - 1] for column in columns)
        lines.append(line("", len(rows), (centered(title) + title for title in shown)))
    for row in reversed(rows):
        for at in range(tall):
            label = str(geometry.rows[row]) if at == (tall - 1) // 2 else ""
            lines.append(line(label, row - rows.start, (cell(row, column, at) for column in columns)))
    names = (Text.styled(letters(geometry.columns[column]), "dim") for column in columns)
    footer = line("", 0, (centered(name) + name for name in names))
    return [*lines, cut(footer, slant)]  # on a hex board each letter lies where its slanting column leads


def _tile(renderer: Renderer, board: BoardView, square: SquareView, printed: Sequence[Marking], scale: int) -> _Tile:
    """Return a square's tile. A colored piece fills it with that color, and an empty square has a tint of its own."""
    looks, is_checkered = [*square.pieces, *square.tokens], board.geometry.style is BoardStyle.CHECKERED
    if square.pieces and (top_piece := square.pieces[-1]).sides:
        own = top_piece.symbol if renderer.can_show(top_piece.symbol) else top_piece.sign
        renderer.legend.update((note.sign, note.words) for note in top_piece.notes)
        middle = Text(own + top_piece.note_signs) + Text().join(
            [*map(renderer.marking, printed), *map(renderer.piece, square.tokens)]
        )
        return _Tile(styled(middle, "bold"), DARK, PAPER, top_piece)
    if not looks and scale and len(printed) == 1 and _is_spelled_out(printed[0]):
        words = printed[0].text
    else:
        words = renderer.square(square, printed).plain
    if square.arrow is not None:
        words += f">{board.geometry.shape.name(square.arrow)}"
    top = looks[-1] if looks else None
    if top and top.color and not top.suit and not (top.color in _UNCOLORED and (top.is_stone or top.symbol)):
        ink = DARK if top.color.is_pale else LIGHT
        return _Tile(Text.styled(words, "bold"), ink, (fill(top.color),) * 2)
    ground = next((each.color for each in square.markings if each.color and not each.symbol), square.decor.color)
    grounds = tints(ground) if ground else _WOOD if is_checkered else PAPER
    signs = [look.color for look in looks] + [each.color for each in printed if each.symbol]
    color = next((each for each in signs if each and each not in _UNCOLORED and not each.is_pale), None)
    ink = f"color({fill(color)})" if color else DARK if signs else FAINT
    return _Tile(Text.styled(words, "bold" if signs else ""), ink, grounds)


def _is_spelled_out(marking: Marking) -> bool:
    return (
        bool(marking.sizes or marking.color)
        and not marking.symbol
        and 0 < len(marking.text) <= _LONGEST_WORD
        and marking.text.isalpha()
    )


def _title(renderer: Renderer, heading: Sequence[Marking], scale: int) -> Text:
    if scale and len(heading) == 1 and _is_spelled_out(heading[0]) and (color := heading[0].color):
        return Text.styled(heading[0].text, color.terminal)
    return Text().join(renderer.marking(each, heading=True) for each in heading)


def _least_width(renderer: Renderer, board: BoardView, scale: int) -> int:
    """Return the least room for a face. A piece or a word has room, so that the board keeps its size as it fills."""
    if scale and any(each.sizes for square in board.squares.values() for each in square.markings):
        return _LONGEST_WORD
    sample = board.last_piece
    return max(2 * scale - 1, type(renderer)(renderer.has_unicode).piece(sample).cell_len if sample else 1)


def _headings(board: BoardView) -> list[list[Marking]]:
    """Return, for each column, the colors that hold all along it and tell it from other columns."""
    if not any(square.markings for square in board.squares.values()):
        return []
    columns = [
        [set(board.squares[index].markings) for index in column] or [set()]
        for column in board.geometry.topology.columns
    ]
    along = [sorted(set.intersection(*column), key=lambda marking: marking.name) for column in columns]

    def heads(name: str) -> bool:
        colors = {next((each.color for each in markings if each.name == name), None) for markings in along}
        return len(colors) > 1 and None not in colors

    return [[marking for marking in markings if heads(marking.name)] for markings in along]
