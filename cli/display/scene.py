"""A view, arranged as a table is: what lies in the middle, and what lies before each player."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import Factory, define, frozen

from gdl.geometry import Geometry
from gdl.interpreter.runtime.views import UNSEEN, View
from gdl.things import NONE, Piece, Square, Store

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
    store: Store
    copy: int  # the seat, if each player has such a board
    squares: dict[int, SquareView]

    @property
    def geometry(self) -> Geometry:
        return self.store.geometry


@frozen
class PileView:
    """A pile or a stack."""

    store: Store
    pieces: list[Look]

    @property
    def is_worth_showing(self) -> bool:
        """An empty pile is left out, unless it is one that gets refilled."""
        return bool(self.pieces or self.store.refill)


@frozen
class ValueView:
    """A value, die or token that has something to show."""

    store: Store | None  # None for a score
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
    ready = {(board.store, board.copy): board for board in public if _has_no_secrets(looks, board.store)}
    middle = Zone(None)
    seats = [Zone(seat) for seat in range(looks.game.players)]
    for store in looks.model.stores:
        if store.board:  # what a square has is drawn with its board
            continue
        for copy, zone in enumerate(seats if store.per_player else [middle]):
            codes = view.codes(store, copy)
            if store.form == "board":
                zone.boards.append(ready.get((store, copy)) or _board(looks, view, store, copy))
            elif store.form in ("pile", "stack"):
                zone.piles.append(PileView(store, [looks.piece(store, code) for code in codes]))
            elif codes[0] not in (NONE, UNSEEN):
                piece = looks.piece(store, codes[0]) if isinstance(store.holds, Piece) else None
                token = looks.token(store, copy) if store.form == "token" else None
                text = looks.name(store.holds, codes[0])
                zone.values.append(ValueView(store, spoken(store.name), text, piece, token))
    for zone, score in zip(seats, view.scores, strict=True):
        if score is not None and all(value.name != "score" for value in zone.values):
            zone.values.append(ValueView(None, "score", str(score)))
    return Scene(middle, seats)


def _has_no_secrets(looks: Looks, board: Store) -> bool:
    on_it = (each for each in looks.model.stores if board in (each, each.board) or each.holds == Square(board))
    return all(each.sight == "open" for each in on_it)


def _board(looks: Looks, view: View, board: Store, copy: int) -> BoardView:
    geometry, stores = board.geometry, looks.model.stores
    tokens: dict[int, list[Look]] = {}
    for token in (store for store in stores if store.form == "token" and store.holds == Square(board)):
        for each in range(token.copies):
            tokens.setdefault(view.codes(token, each)[0], []).append(looks.token(token, each))
    piles = [store for store in stores if store.board is board and store.form in ("pile", "stack")]
    values = [store for store in stores if store.board is board and store.form in ("value", "die")]
    codes = view.codes(board, copy)
    squares = {}
    for index in geometry.squares:
        square = copy * geometry.size + index
        pieces = [looks.piece(pile, code) for pile in piles for code in view.codes(pile, square)]
        if codes[index] != NONE:
            pieces.append(looks.piece(board, codes[index]))
        markings = looks.markings(board, square, tuple((store, view.codes(store, square)[0]) for store in values))
        squares[index] = SquareView(
            index, geometry.name(index), pieces, markings, tokens.get(square, []), board.arrows.get(index)
        )
    return BoardView(board, copy, squares)
