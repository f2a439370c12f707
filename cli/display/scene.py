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
class Cell:
    index: int
    name: str
    pieces: list[Look]  # from the bottom up
    markings: list[Marking]
    tokens: list[Look]
    arrow: int | None


@frozen
class Board:
    store: Store
    copy: int
    cells: dict[int, Cell]

    @property
    def geometry(self) -> Geometry:
        return self.store.geometry


@frozen
class Heap:
    store: Store
    pieces: list[Look]


@frozen
class Reading:
    """A value, die or token that has something to show."""

    store: Store | None
    name: str
    text: str
    piece: Look | None = None  # if it holds one
    token: Look | None = None  # if it is one


@define
class Spread:
    """The things of one player, or with no seat those in the middle."""

    seat: int | None
    boards: list[Board] = Factory(list)
    heaps: list[Heap] = Factory(list)
    readings: list[Reading] = Factory(list)


def arrange(looks: Looks, view: View, public: Sequence[Board] = ()) -> tuple[Spread, list[Spread]]:
    """`public` are the boards as all see them now. Those with no secret on them need not be arranged again."""
    ready = {(board.store, board.copy): board for board in public if _is_open(looks, board.store)}
    middle, seats = Spread(None), [Spread(seat) for seat in range(looks.game.players)]
    for store in looks.model.stores:
        if store.board:  # what a square has is drawn with its board
            continue
        for copy, spread in enumerate(seats if store.per_player else [middle]):
            codes = view.codes(store, copy)
            if store.form == "board":
                spread.boards.append(ready.get((store, copy)) or _board(looks, view, store, copy))
            elif store.form in ("pile", "stack"):
                spread.heaps.append(Heap(store, [looks.piece(store, code) for code in codes]))
            elif codes[0] not in (NONE, UNSEEN):
                piece = looks.piece(store, codes[0]) if isinstance(store.holds, Piece) else None
                token = looks.token(store, copy) if store.form == "token" else None
                text = looks.name(store.holds, codes[0])
                spread.readings.append(Reading(store, spoken(store.name), text, piece, token))
    for spread, score in zip(seats, view.scores, strict=True):
        if score is not None and all(reading.name != "score" for reading in spread.readings):
            spread.readings.append(Reading(None, "score", str(score)))
    return middle, seats


def _is_open(looks: Looks, board: Store) -> bool:
    on_it = (each for each in looks.model.stores if board in (each, each.board) or each.holds == Square(board))
    return all(each.sight == "open" for each in on_it)


def _board(looks: Looks, view: View, board: Store, copy: int) -> Board:
    geometry, stores = board.geometry, looks.model.stores
    tokens: dict[int, list[Look]] = {}
    for token in (store for store in stores if store.form == "token" and store.holds == Square(board)):
        for each in range(token.copies):
            tokens.setdefault(view.codes(token, each)[0], []).append(looks.token(token, each))
    heaps = [store for store in stores if store.board is board and store.form in ("pile", "stack")]
    values = [store for store in stores if store.board is board and store.form in ("value", "die")]
    cells, codes = {}, view.codes(board, copy)
    for index in geometry.squares:
        square = copy * geometry.size + index
        pieces = [looks.piece(heap, code) for heap in heaps for code in view.codes(heap, square)]
        pieces += [looks.piece(board, codes[index])] if codes[index] != NONE else []
        markings = looks.markings(board, square, tuple((store, view.codes(store, square)[0]) for store in values))
        cells[index] = Cell(
            index, geometry.name(index), pieces, markings, tokens.get(square, []), board.arrows.get(index)
        )
    return Board(board, copy, cells)
