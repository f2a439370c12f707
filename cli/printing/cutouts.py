"""The things in a kit that are cut out: cards with their backs, and counters. Sizes are in millimeters."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen
from markupsafe import Markup

from gdl import model as m
from gdl.model.looks import BoardStyle
from gdl.model.types import NUMBER, Piece, Square

from ..display.colors import COLORS
from ..display.looks import Look, Looks, PieceShape
from ..display.markup import Content, tag
from ..display.pictures import pieces, rims
from ..display.pictures.layouts import SQUARE, layout
from ..display.scene import BoardView
from ..display.wording import sentence, several, spoken
from . import sheets
from .stock import needed

_CARD = 63, 88  # poker size
_CARDS_ACROSS, _CARDS_DOWN = 2, 4  # on their sides, which is how most fit both A4 and Letter
_COUNTER, _SEED = 20, 8
_PYRAMID = 30.2  # on a square of this size, a large pyramid is as wide as a real one, 25.4
_TICK = 2  # the length of a cut mark
_SEEDS_FOR_A_PIT = 6  # where the pits start empty


@frozen
class Batch:
    """Pieces of one size, under one heading."""

    title: str
    looks: Sequence[Look]
    size: float = _COUNTER  # of the square that a counter is cut on
    is_bars: bool = False  # they lie along edges

    @property
    def is_cards(self) -> bool:
        return self.looks[0].shape is PieceShape.CARD


def batches(looks: Looks, every_board: Sequence[BoardView]) -> list[Batch]:
    """Returns every piece, token and seed that a game needs.

    Cards come last, as they alone are printed on both sides.
    """
    found = [*_pieces(looks, every_board), _tokens(looks, every_board), *_seeds(looks, every_board)]
    return sorted((each for each in found if each.looks), key=lambda each: each.is_cards)


def _pieces(looks: Looks, every_board: Sequence[BoardView]) -> Iterator[Batch]:
    for sort, supply in needed(looks.game).items():
        homes = [each for each in looks.model.components if each.holds == Piece(sort) and isinstance(each, m.Container)]
        if not homes:
            continue
        for heading, counts in (("{}", supply.pieces), ("spare {}", supply.spares)):
            for name, each in _by_name(looks, homes[0], counts).items():
                yield _fitted(looks, sentence(heading.format(name)), each, homes, every_board)


def _fitted(
    looks: Looks, title: str, some: list[Look], homes: Sequence[m.Container], every_board: Sequence[BoardView]
) -> Batch:
    """Returns a batch of pieces at the size of the squares, the corners or the edges that they go on."""

    def is_home(board: BoardView) -> bool:
        return any(board.component in (each, each.on_board) for each in homes)

    for board in every_board:
        unit = sheets.scale(looks.game, board)
        if is_home(board) and some[0].sides:
            return Batch(
                title, some, unit * (2 * rims.edge_length(board.geometry) if board.geometry.is_hex else SQUARE)
            )
        for layer in filter(is_home, board.rims):
            if layer.component.topology.is_edges:
                return Batch(title, some, unit * rims.edge_length(board.geometry), is_bars=True)
            return Batch(title, some, unit * SQUARE * rims.CORNER_SCALE)
    return Batch(title, some, _size(looks, some[0].shape, list(filter(is_home, every_board))))


def _by_name(looks: Looks, home: m.Container, counts: Counter[int]) -> dict[str, list[Look]]:
    """Groups the pieces' looks by the heading that they are printed under.

    That is the family's name, except for a member that is a card when the family is not, or the other way round.
    """
    assert home.sort
    found: dict[str, list[Look]] = {}
    for code in sorted(counts.elements()):
        look, member = looks.piece(home, code), home.sort.member(code)[0]
        is_alike = (look.shape is PieceShape.CARD) == (looks.piece(home, 0).shape is PieceShape.CARD)
        found.setdefault(several((home.sort if is_alike else member).name), []).append(look)
    return found


def _size(looks: Looks, shape: PieceShape, under: Sequence[BoardView]) -> float:
    """Returns the size of a counter, such that it fits the squares that it goes on.

    A pyramid covers its outline there.
    """
    scales = [(sheets.scale(looks.game, board), board) for board in under]
    if shape is PieceShape.PYRAMID:
        return min((100 * pieces.OUTLINE * scale for scale, _ in scales), default=_PYRAMID)
    return min([_COUNTER, *(scale * layout(board.geometry).square[0] for scale, board in scales)])


def _tokens(looks: Looks, every_board: Sequence[BoardView]) -> Batch:
    tokens = [each for each in looks.model.components if isinstance(each, m.Token)]
    under = [board for board in every_board if any(each.holds == Square(board.component) for each in tokens)]
    every = [looks.token(token, copy) for token in tokens for copy in range(token.copies)]
    return Batch("Tokens", every, _size(looks, PieceShape.PAWN, under))


def _seeds(looks: Looks, every_board: Sequence[BoardView]) -> Iterator[Batch]:
    """Yields the seeds that a game needs, where a board's pits hold numbers."""
    for value in looks.changed_in_play:
        pitted = [each for each in every_board if each.component is value.on_board]
        if value.holds is not NUMBER or not pitted or pitted[0].geometry.style is not BoardStyle.PITS:
            continue
        pits = [square for board in pitted for square in board.squares.values()]
        at_first = sum(int(each.text) for pit in pits for each in pit.markings if each.name == value.name)
        seed = Look(spoken(value.name), PieceShape.DISC, "", COLORS["brown"])
        yield Batch(sentence(seed.name), [seed] * (at_first if at_first > 0 else _SEEDS_FOR_A_PIT * len(pits)), _SEED)


def counter_sheets(batch: Batch) -> Iterator[Markup]:
    size = batch.size
    height = size / 3 if batch.is_bars else size
    across, down = int((sheets.WIDTH - 2 * _TICK) // size), int((sheets.HEIGHT - 2 * _TICK) // height)
    for heading, some in _sheetfuls(batch, across * down):
        drawn = [
            pieces.placed((at % across + 0.5) * size, (at // across + 0.5) * height, size / 100, _counter(look, batch))
            for at, look in enumerate(some)
        ]
        grid = _grid(heading, drawn, min(across, len(some)), math.ceil(len(some) / across), size, height)
        yield tag("section", tag("h2", heading), grid, class_="cutouts")


def _counter(look: Look, batch: Batch) -> Markup:
    """Draws a counter.

    A pyramid bears the letter of its size, as its outline does, and then the letter of its color.
    """
    if batch.is_bars:
        return pieces.placed(0, 0, 1.6, pieces.bar(look, 56))
    if look.size_sign and not (look.symbol or look.picture):
        look = evolve(look, sign=look.size_sign + look.sign.lower())
    return pieces.piece(look)


def card_sheets(batch: Batch) -> Iterator[Markup]:
    """Yields each sheet of card faces, and then its backs, mirrored because the paper is turned from left to right."""
    width, height = _CARD
    stretch = f"scale({width / pieces.CARD[0]:.4f} {height / pieces.CARD[1]:.4f})"

    def laid(drawing: Markup, column: int, row: int, angle: int) -> Markup:
        middle = f"translate({(column + 0.5) * height:g} {(row + 0.5) * width:g})"
        return tag("g", drawing, transform=f"{middle} rotate({angle}) {stretch}")

    back = pieces.printed_back(batch.title)
    for heading, some in _sheetfuls(batch, _CARDS_ACROSS * _CARDS_DOWN):
        places = [divmod(at, _CARDS_ACROSS) for at in range(len(some))]
        faces = [laid(pieces.card(look), column, row, 90) for look, (row, column) in zip(some, places, strict=True)]
        backs = [laid(back, _CARDS_ACROSS - 1 - column, row, -90) for row, column in places]
        for title, drawn, side in ((heading, faces, "faces"), (f"{batch.title}: backs", backs, "backs")):
            grid = _grid(title, drawn, _CARDS_ACROSS, places[-1][0] + 1, height, width, has_marks=side == "faces")
            yield tag("section", tag("h2", title), grid, class_=f"cards {side}")


def _sheetfuls(batch: Batch, most: int) -> Iterator[tuple[str, Sequence[Look]]]:
    for first in range(0, len(batch.looks), most):
        some = batch.looks[first : first + most]
        yield f"{batch.title}: {first + 1} to {first + len(some)} of {len(batch.looks)}", some


def _grid(
    title: str, drawn: Content, columns: int, rows: int, width: float, height: float, has_marks: bool = True
) -> Markup:
    whole_width, whole_height = columns * width + 2 * _TICK, rows * height + 2 * _TICK
    return tag(
        "svg",
        drawn,
        _cut_marks(columns, rows, width, height) if has_marks else None,
        viewBox=f"{-_TICK} {-_TICK} {whole_width:g} {whole_height:g}",
        role="img",
        aria_label=title,
        **sheets.sized(whole_width, whole_height),
    )


def _cut_marks(columns: int, rows: int, width: float, height: float) -> Markup:
    """Draws a tick at each end of every cut, and a small cross wherever two meet."""
    xs, ys = [at * width for at in range(columns + 1)], [at * height for at in range(rows + 1)]
    marks = [f"M{x:g} {-_TICK}v{_TICK}M{x:g} {ys[-1]:g}v{_TICK}" for x in xs]
    marks += (f"M{-_TICK} {y:g}h{_TICK}M{xs[-1]:g} {y:g}h{_TICK}" for y in ys)
    marks += (f"M{x - 1:g} {y:g}h2M{x:g} {y - 1:g}v2" for x in xs for y in ys)
    return tag("path", d="".join(marks), stroke="#000", stroke_width=0.2, class_="cut-marks")
