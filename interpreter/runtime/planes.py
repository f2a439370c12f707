"""Turns a view into an array of fixed shape. It reads only the masked slots that `views.py` lets out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, assert_never

import numpy as np
import numpy.typing as npt
from attrs import field, frozen

from gdl import model as m
from gdl.diagnostics import UsageError
from gdl.model.types import NONE, NUMBER, TRUTH, Type

from ..lowering.areas import Area, cell_bounds, may_be_none
from .layout import UNSEEN

if TYPE_CHECKING:
    from .compiled import CompiledGame

Array = npt.NDArray[np.float32]
Axes = list[tuple[str, int]]  # each has a name and a length
_MOST_NUMBERS = 20  # a number that can take more values than this is given as itself, and not one-hot
_LARGEST_ONE_HOT = 100_000  # the most entries in a one-hot plane; a larger component is given as codes instead
_TOP = 4  # how many pieces at the top of a stack are also given one-hot


@frozen
class Plane:
    """A named part of a view's array. No entry in it is below `low` or above `high`."""

    name: str
    start: int
    shape: tuple[int, ...]
    axes: tuple[str, ...]  # the name of each axis
    values: tuple[str, ...] = field(repr=False)  # the names along the axis called "value", if there is one
    low: int
    high: int

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def of(self, array: npt.NDArray[Any]) -> npt.NDArray[Any]:
        """Return this plane's part of an array, or of each array in a batch, in the plane's own shape."""
        return array[..., self.start : self.start + self.size].reshape(array.shape[:-1] + self.shape)


# The sources of a plane's entries. Each source reads the slots from its `slot` on.


@frozen
class OneHot:
    """Gives an entry for each copy, code and cell, which says whether the cell holds that code."""

    slot: int
    copies: int
    cells: int
    codes: range


@frozen
class Amounts:
    """Gives an entry for each slot: its value plus the offset, or 0 if the value is none or unseen."""

    slot: int
    length: int
    offset: int = 0


@frozen
class Tally:
    """Gives an entry for each copy of a stack and each kind of piece: how many the stack is known to hold."""

    slot: int
    copies: int
    room: int
    kinds: int


@frozen
class Top:
    """Gives an entry for each copy of a stack, depth and kind: whether that piece is known to lie at that depth."""

    slot: int
    heights: int  # the slot that holds the height of the first copy
    copies: int
    room: int
    kinds: int
    depth: int


Source = OneHot | Amounts | Tally | Top


class Planes:
    """The planes of a game's array, and the source of each.

    The first plane says which seat is looking. If some options are chosen part by part, the last plane counts the parts
    that have been chosen so far.
    """

    def __init__(self, game: CompiledGame) -> None:
        self._game = game
        self.described: list[Plane] = []
        self.sources: list[tuple[int, Source]] = []  # each with the start of its plane
        self.size = 0
        seats: Axes = [("value", game.players)]
        self._add("(seat)", None, seats, game.names)
        self._add("(active)", OneHot(game.layout.active, 1, 1, range(game.players)), seats, game.names)
        for component, area in game.lowered.areas.items():
            if isinstance(component, m.Heap):
                self._heap(component, area)
            elif area.cells.size and area.cells.base is not None:
                self._cells(component, area)
        # For each number that stands for a part of an option, the entry that counts it.
        numbering = game.numbering
        self.chosen = {number: self.size + at for at, number in enumerate(numbering.partial)}
        if self.chosen:
            names = [numbering.name(number) for number in self.chosen]
            self._add("(chosen)", None, [("value", len(names))], names, high=numbering.most_numbers)

    def _add(
        self, name: str, source: Source | None, axes: Axes, values: Sequence[str] = (), low: int = 0, high: int = 1
    ) -> None:
        shape, names = tuple(length for _, length in axes), tuple(axis for axis, _ in axes)
        self.described.append(Plane(name, self.size, shape, names, tuple(values), low, high))
        if source:
            self.sources.append((self.size, source))
        self.size += math.prod(shape)

    def _names(self, type: Type, codes: range) -> list[str]:
        return [self._game.wording.name(type, code) for code in codes]

    def _cells(self, component: m.Scalar | m.Board, area: Area) -> None:
        name, type, slot = component.key, component.holds, area.cells.base or 0
        board = component if isinstance(component, m.Board) else component.on_board
        owners, squares = _owner_axes(board or component), _square_axes(board) if board else []
        copies, cells = (board.copies, board.topology.size) if board else (component.copies, 1)
        low, high = cell_bounds(self._game.model, component)
        codes = range(low, high + 1)
        axes = [*owners, *squares]

        def flag(suffix: str, code: int) -> None:
            self._add(name + suffix, OneHot(slot, copies, cells, range(code, code + 1)), axes)

        if type is TRUTH:
            flag("", 1)
        elif type is NUMBER and len(codes) > _MOST_NUMBERS:
            self._add(name, Amounts(slot, copies * cells), axes, low=min(codes[0], 0), high=max(codes[-1], 0))
        elif copies * cells * len(codes) > _LARGEST_ONE_HOT:
            self._add(name, Amounts(slot, copies * cells, 1 - codes[0]), axes, high=len(codes))
        else:
            one_hot = [*owners, ("value", len(codes)), *squares]
            self._add(name, OneHot(slot, copies, cells, codes), one_hot, self._names(type, codes))
        reads_as_zero = type is TRUTH or (type is NUMBER and len(codes) > _MOST_NUMBERS)
        if reads_as_zero and may_be_none(component):
            flag(" (none)", NONE)
        if not component.is_open:
            flag(" (hidden)", UNSEEN)

    def _heap(self, heap: m.Heap, area: Area) -> None:
        name, copies, kinds, room = heap.key, heap.copies, area.kinds, area.room
        owners = _owner_axes(heap)
        by_kind, names = [*owners, ("value", kinds)], self._names(heap.holds, range(kinds))
        counts = Amounts(area.counts.base or 0, copies * kinds)
        if isinstance(heap, m.Pile):
            self._add(name, counts, by_kind, names, high=room)
            self._add(f"{name} (size)", Amounts(area.counted.base or 0, copies), owners, high=room)
            return
        cells, heights, depth = area.cells.base or 0, area.height.base or 0, min(room, _TOP)
        self._add(name, Tally(cells, copies, room, kinds), by_kind, names, high=room)
        self._add(f"{name} (size)", Amounts(heights, copies), owners, high=room)
        top = Top(cells, heights, copies, room, kinds, depth)
        self._add(f"{name} (top)", top, [*owners, ("depth", depth), ("value", kinds)], names)
        self._add(f"{name} (order)", Amounts(cells, copies * room, 1), [*owners, ("height", room)], high=kinds)
        if area.shuffles and (heap.is_open or heap.is_private):
            self._add(f"{name} (shuffled)", counts, by_kind, names, high=room)

    def array(self, masked: Sequence[int], seat: int | None, chosen: Sequence[int] = ()) -> Array:
        slots, array = np.array(masked, np.int64), np.zeros(self.size, np.float32)
        if seat is not None:
            array[seat] = 1
        for start, source in self.sources:
            entries = _entries(source, slots).ravel()
            array[start : start + len(entries)] = entries
        for number in chosen:
            if number not in self.chosen:
                raise UsageError(f"{number!r} is not the number of a part of an option.")
            array[self.chosen[number]] += 1
        return array


def _entries(source: Source, slots: npt.NDArray[np.int64]) -> npt.NDArray[Any]:
    def read(*shape: int) -> npt.NDArray[np.int64]:
        return slots[source.slot : source.slot + math.prod(shape)].reshape(shape)

    match source:
        case OneHot():
            codes = np.arange(source.codes.start, source.codes.stop)[:, None]
            return np.equal(read(source.copies, 1, source.cells), codes)
        case Amounts():
            return np.where(read(source.length) > UNSEEN, read(source.length) + source.offset, 0)
        case Tally():
            stacks = read(source.copies, source.room)
            return np.array([np.bincount(stack[stack >= 0], minlength=source.kinds) for stack in stacks])
        case Top():
            places = slots[source.heights : source.heights + source.copies, None] - 1 - np.arange(source.depth)
            pieces = np.take_along_axis(read(source.copies, source.room), np.maximum(places, 0), axis=1)
            return np.equal(np.where(places >= 0, pieces, NONE)[..., None], np.arange(source.kinds))
        case _:
            assert_never(source)


def _square_axes(board: m.Board) -> Axes:
    shape = board.topology.shape
    return [("square", shape.size)] if board.track else [("row", shape.height), ("column", shape.width)]


def _owner_axes(component: m.Component) -> Axes:
    match owner := component.owner:
        case m.Shared():
            return []
        case m.EachPlayer():
            return [("seat", owner.copies)]
        case m.EachSquare():
            return [*_owner_axes(owner.board), *_square_axes(owner.board)]
        case m.EachKey():
            seats = [("seat", owner.holder.copies)] if owner.copies_per_seat else []
            return [*seats, ("key", len(owner.keys))]
        case _:
            assert_never(owner)
