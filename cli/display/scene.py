"""A view, arranged as a table is: what lies in the middle, and what lies before each player."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import Factory, define, frozen

from gdl import model as m
from gdl.interpreter.runtime.views import UNSEEN, View
from gdl.model.types import NONE, Piece, Square

from .geometry import Geometry
from .looks import Look, Looks, Marking
from .wording import spoken


@frozen
class SquareView:
    """A square, with what is printed on it and what stands on it."""

    index: int
    name: str
    pieces: list[Look]  # from the bottom up
    markings: list[Marking]
    tokens: list[Look]
    arrow: int | None  # the square that it leads to


@frozen
class BoardView:
    component: m.Board
    copy: int  # the seat, if each player has such a board
    squares: dict[int, SquareView]

    @property
    def geometry(self) -> Geometry:
        return Geometry.of(self.component)


@frozen
class PileView:
    """A pile or a stack."""

    component: m.Heap
    pieces: list[Look]

    @property
    def is_worth_showing(self) -> bool:
        """An empty pile is left out, unless it is one that gets refilled."""
        return bool(self.pieces or self.component.is_refilled)


@frozen
class ValueView:
    """A value, die or token that has something to show."""

    component: m.Scalar | None  # None for a score
    name: str
    text: str
    piece: Look | None = None  # if it holds one
    token: Look | None = None  # if it is one


@define
class Zone:
    """The things of one player, or with no seat those in the middle."""

    seat: int | None
    boards: list[BoardView] = Factory(list)
    piles: list[PileView] = Factory(list)
    values: list[ValueView] = Factory(list)


@frozen
class Scene:
    middle: Zone
    seats: list[Zone]

    @property
    def boards(self) -> list[BoardView]:
        return [board for zone in (self.middle, *self.seats) for board in zone.boards]


def arrange(looks: Looks, view: View, public: Sequence[BoardView] = ()) -> Scene:
    """Sorts everything in a view into zones.

    `public` saves time when there are several viewers: it holds the boards of the same position as everyone sees
    them, and a board with nothing secret on it is taken from there.
    """
    ready = {(board.component, board.copy): board for board in public if _has_no_secrets(looks, board.component)}
    middle = Zone(None)
    seats = [Zone(seat) for seat in range(looks.game.players)]
    for component in looks.model.components:
        if component.on_board:  # what a square has is drawn with its board
            continue
        for copy, zone in enumerate(seats if component.per_player else [middle]):
            codes = view.codes(component, copy)
            if isinstance(component, m.Board):
                zone.boards.append(ready.get((component, copy)) or _board(looks, view, component, copy))
            elif isinstance(component, m.Heap):
                zone.piles.append(PileView(component, [looks.piece(component, code) for code in codes]))
            elif codes[0] not in (NONE, UNSEEN):
                piece = looks.piece(component, codes[0]) if isinstance(component.holds, Piece) else None
                token = looks.token(component, copy) if isinstance(component, m.Token) else None
                text = looks.name(component.holds, codes[0])
                zone.values.append(ValueView(component, spoken(component.name), text, piece, token))
    for zone, score in zip(seats, view.scores, strict=True):
        if score is not None and all(value.name != "score" for value in zone.values):
            zone.values.append(ValueView(None, "score", str(score)))
    return Scene(middle, seats)


def _has_no_secrets(looks: Looks, board: m.Board) -> bool:
    on_it = (each for each in looks.model.components if board in (each, each.on_board) or each.holds == Square(board))
    return all(each.is_open for each in on_it)


def _board(looks: Looks, view: View, board: m.Board, copy: int) -> BoardView:
    topology, components = board.topology, looks.model.components
    tokens: dict[int, list[Look]] = {}
    for token in (
        component for component in components if isinstance(component, m.Token) and component.holds == Square(board)
    ):
        for each in range(token.copies):
            tokens.setdefault(view.codes(token, each)[0], []).append(looks.token(token, each))
    piles = [component for component in components if component.on_board is board and isinstance(component, m.Heap)]
    values = [
        component
        for component in components
        if component.on_board is board and isinstance(component, m.Die | m.Variable)
    ]
    codes = view.codes(board, copy)
    squares = {}
    for index in topology.squares:
        square = copy * topology.size + index
        pieces = [looks.piece(pile, code) for pile in piles for code in view.codes(pile, square)]
        if codes[index] != NONE:
            pieces.append(looks.piece(board, codes[index]))
        markings = looks.markings(
            board, square, tuple((component, view.codes(component, square)[0]) for component in values)
        )
        squares[index] = SquareView(
            index, topology.name(index), pieces, markings, tokens.get(square, []), board.arrows.get(index)
        )
    return BoardView(board, copy, squares)
