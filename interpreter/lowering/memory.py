"""Where each store lives in the state."""

from __future__ import annotations

from collections import Counter

from attrs import define

from gdl import limits
from gdl import model as m
from gdl.things import NONE, NUMBER, PLAYER, TRUTH, Piece, Sort, Square, Store, Type, Word

from ..core import program as c
from .builder import Builder

SHUFFLED = -1  # in a stack: one of its shuffled pieces, and not yet any one in particular


@define(eq=False)
class Area:
    """The regions of one store. Each has a run for every copy of the store.

    `cells` are a value, a board's squares, or a stack from the bottom up. `counts` say how many of each piece
    are in a pile, or in the shuffled part of a stack; `counted` is their sum. For what is not open, `shown` has
    for each cell the other seats that know it, or for a pile how many of each piece each seat knows of.
    """

    store: Store
    number: int
    room: int  # cells in each copy, or the most pieces that a pile can hold
    alike: int  # the most of one piece that a pile can hold
    cells: c.Region
    height: c.Region
    counts: c.Region
    counted: c.Region
    shown: c.Region

    @property
    def kinds(self) -> int:
        return self.store.sort.count


def bounds(model: m.Model, type: Type) -> tuple[int, int]:
    match type:
        case Word():
            return min(type.codes), max(type.codes)
        case Piece():
            return 0, type.sort.count - 1
        case Square():
            return 0, type.board.copies * type.board.geometry.size - 1
    return {TRUTH: (0, 1), PLAYER: (0, model.players - 1), NUMBER: (-limits.NUMBER, limits.NUMBER)}.get(type, (0, 0))  # type: ignore[arg-type]


def may_be_none(store: Store) -> bool:
    """A number or a truth that starts with a value always has one."""
    return store.holds not in (NUMBER, TRUTH) or NONE in store.initial


def population(model: m.Model, sort: Sort) -> Counter[int]:
    """The pieces that a game starts with."""
    piles = [store for store in model.stores if store.holds == Piece(sort)]
    return Counter(code for pile in piles for contents in pile.contents for code in contents)


def lay_out(b: Builder, model: m.Model, keep_dice: bool) -> dict[Store, Area]:
    populations = {sort: population(model, sort) for sort in model.sorts}
    return {store: _area(b, model, store, number, populations, keep_dice) for number, store in enumerate(model.stores)}


def _area(
    b: Builder, model: m.Model, store: Store, number: int, populations: dict[Sort, Counter[int]], keep_dice: bool
) -> Area:
    b.span = store.span
    pile, stack, board = (store.form == form for form in ("pile", "stack", "board"))
    room = alike = store.geometry.size if board else 1
    if pile or stack:
        pieces = populations[store.sort]
        room = max(1, pieces.total() + limits.ADDED_PIECES * store.sort.made)
        alike = room if store.sort.made else max(pieces.values(), default=1)
    kinds = store.sort.count if pile or store.shuffles else 0
    cells = 0 if pile or board and not isinstance(store.holds, Piece) else room
    known = 0 if store.sight == "open" else model.players * kinds if pile else cells

    def region(part: str, each: int, initial: int = 0) -> c.Region:
        return b.region(f"{store.name} {part}", store.copies * each, initial)

    parts = (
        region("cells", cells, NONE),
        region("height", stack),
        region("counts", kinds),
        region("counted", bool(kinds)),
    )
    area = Area(store, number, room, alike, *parts, region("shown", known))
    if store.form == "die" and store.copies == 1 and store.sight == "open" and not keep_dice:
        area.cells.lifetime = c.Lifetime.LOCAL
    elif store.initial:
        area.cells.initial = store.initial
    if board and cells:
        area.cells.kinds = store.sort.count
    if stack:
        area.height.initial = [len(contents) for contents in store.contents]
        laid = [[SHUFFLED] * len(contents) if store.shuffled else contents for contents in store.contents]
        area.cells.initial = [cell for contents in laid for cell in (*contents, *[NONE] * (room - len(contents)))]
    if pile or store.shuffled:
        area.counted.initial = [len(contents) for contents in store.contents]
        area.counts.initial = [count[kind] for count in map(Counter, store.contents) for kind in range(kinds)]
    return area
