"""Lays out the regions of the state that hold each component, and the progress of the game."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import assert_never

from attrs import frozen

from gdl import limits
from gdl import model as m
from gdl.analysis.walking import Usage
from gdl.diagnostics import error
from gdl.model.types import NONE, NUMBER, PLAYER, TRUTH, Basic, List, Piece, Square, Type, Word
from gdl.source import Span

from ..core import program as c
from .builder import Builder
from .ranges import Num

SHUFFLED = -1  # a stack's cell that holds one of its shuffled pieces, before chance has settled which


@frozen(eq=False)
class Area:
    """The regions of one component. Each region has a run of slots for every copy. Unused regions are empty."""

    component: m.Component
    number: int
    room: int  # cells in each copy, or the most pieces that a pile can hold
    kinds: int  # how many different pieces it can hold
    alike: int  # the most pieces of one kind that it can hold
    shuffles: bool  # it is a stack, and may have shuffled pieces
    cells: c.Region  # a value, a board's squares, or a stack from the bottom up
    height: c.Region  # how many pieces a stack has
    counts: c.Region  # how many of each piece are in a pile, or are shuffled in a stack
    counted: c.Region  # the sum of `counts`
    shown: c.Region  # for a cell, the seats that were shown it; for a pile, how many of each piece each seat knows of
    public: c.Region  # for a pile that several seats cannot see, how many of each piece they saw go in together
    told: c.Region  # for a cell, the parts of its piece that have been shown by themselves; see `secrets/showing.py`

    @property
    def sizes(self) -> c.Region:
        """Return the region that says how many pieces each copy of a pile or stack has."""
        return self.counted if isinstance(self.component, m.Pile) else self.height

    @property
    def regions(self) -> tuple[c.Region, ...]:
        return self.cells, self.height, self.counts, self.counted, self.shown, self.public, self.told


@frozen
class Progress:
    """The slots that say how far the game has got."""

    active: Num
    previous: Num
    turns: Num  # how many turns have begun
    winners: Num  # a set of seats
    ending: Num  # the number of the win or ending that decided the game, from 1; 0 until one has
    stop: Num  # what stopped play, which may have come before the win that decided it; 0 until something has

    @classmethod
    def lay_out(cls, b: Builder, model: m.Model) -> Progress:
        last = model.players - 1
        return cls(
            b.load(b.region("active", 1), 0, 0, last),
            b.load(b.region("previous", 1, NONE, c.Lifetime.LOCAL), 0, 0, last, maybe=True),
            b.load(b.region("turns", 1, 0, c.Lifetime.LOCAL), 0, 0, limits.NUMBER),
            b.load(b.region("winners", 1), 0, 0, b.everyone),
            b.load(b.region("ending", 1), 0, 0, limits.PROGRAM_SIZE),
            b.load(b.region("stop", 1), 0, 0, limits.PROGRAM_SIZE),
        )

    @property
    def regions(self) -> list[c.Region]:
        slots = (self.active, self.previous, self.turns, self.winners, self.ending, self.stop)
        return [slot.expr.region for slot in slots if isinstance(slot.expr, c.Load)]

    def restart(self, b: Builder) -> None:
        for slot in (self.active, self.turns, self.winners, self.ending, self.stop):
            b.set(slot, 0)
        b.set(self.previous, NONE)


def bounds(model: m.Model, type: Type) -> tuple[int, int]:
    """Return the least and the greatest value of a type, not counting `none`."""
    match type:
        case Word():
            return min(type.codes), max(type.codes)
        case Piece():
            return 0, type.sort.codes - 1
        case Square():
            return 0, type.board.copies * type.board.topology.size - 1
        case Basic():
            known = {TRUTH: (0, 1), PLAYER: (0, model.players - 1), NUMBER: (-limits.NUMBER, limits.NUMBER)}
            return known.get(type, (0, 0))
        case List():
            return 0, 0
        case _:
            assert_never(type)


def extremes(values: Sequence[int]) -> tuple[int, int]:
    """Return the least and the greatest value, without going through a range, which may be very long."""
    return (values[0], values[-1]) if isinstance(values, range) else (min(values), max(values))


def cell_bounds(model: m.Model, component: m.Scalar | m.Stack | m.Board) -> tuple[int, int]:
    """Return the least and the greatest value that a cell of the component can hold, not counting `none`."""
    is_writable = isinstance(component.holds, Piece) and component.holds.sort.written
    if isinstance(component, m.Scalar) and component.domain and not is_writable:
        return extremes(component.domain)
    return bounds(model, component.holds)


def may_be_none(component: m.Component) -> bool:
    """Return whether a cell of the component can be `none`. A number or truth that starts with a value never is."""
    return not isinstance(component, m.Scalar) or component.holds not in (NUMBER, TRUTH) or NONE in component.initial


def told_digits(sort: m.Sort, shown_parts: Sequence[int], span: Span) -> dict[int, tuple[int, int]]:
    """Return the weight and the base of each part's digit in a `told` slot, by the part's index."""
    digits, weight = {}, 1
    for index in shown_parts:
        digits[index] = weight, (base := len(sort.parts[index].domain) + 1)
        weight *= base
    if weight > limits.NUMBER:
        raise error(f"too many parts of a {sort.name} are shown by themselves", span)
    return digits


def lay_out(b: Builder, model: m.Model, usage: Usage) -> dict[m.Component, Area]:
    populations = {sort: model.population(sort) for sort in model.sorts}
    areas = {}
    for number, component in enumerate(model.components):
        b.span = component.span
        match component:
            case m.Die() | m.Variable() | m.Token():
                area = _area(b, component, number, cells=1)
                _start_scalar(area, component)
            case m.Board():
                area = _board(b, usage, component, number)
            case m.Pile() | m.Stack():
                area = _heap(b, model, usage, component, number, populations[component.sort])
            case _:
                assert_never(component)
        areas[component] = area
    return areas


def _area(
    b: Builder,
    component: m.Component,
    number: int,
    *,
    room: int = 1,
    kinds: int = 0,
    alike: int = 1,
    cells: int = 0,
    counts: int = 0,
    shown: int | None = None,
    public: int = 0,
    has_told_parts: bool = False,
) -> Area:
    """Make a component's regions.

    `cells`, `counts`, `shown` and `public` say how many slots each copy has in that region. By default, `shown` has a
    slot for each cell.
    """

    def region(part: str, each: int, initial: int = 0) -> c.Region:
        return b.region(f"{component.name} {part}", component.copies * each, initial)

    is_stack, known = isinstance(component, m.Stack), cells if shown is None else shown
    return Area(
        component,
        number,
        room,
        kinds,
        alike,
        shuffles=is_stack and counts > 0,
        cells=region("cells", cells, NONE),
        height=region("height", 1 if is_stack else 0),
        counts=region("counts", counts),
        counted=region("counted", 1 if counts else 0),
        shown=region("shown", 0 if component.is_open else known),
        public=region("public", 0 if component.is_open else public),
        told=region("told", cells if has_told_parts and not component.is_open else 0),
    )


def _start_scalar(area: Area, scalar: m.Scalar) -> None:
    """Give a die, value or token its initial contents.

    A single open die has none. It is part of the state only while the rules may still read its face.
    """
    if isinstance(scalar, m.Die) and scalar.copies == 1 and scalar.is_open:
        area.cells.lifetime = c.Lifetime.LOCAL
    else:
        area.cells.initial = scalar.initial


def _board(b: Builder, usage: Usage, board: m.Board, number: int) -> Area:
    size, kinds = board.topology.size, board.sort.codes if board.sort else 0
    area = _area(
        b,
        board,
        number,
        room=size,
        kinds=kinds,
        alike=size,
        cells=size if board.sort else 0,
        has_told_parts=board.sort in usage.shown_parts,
    )
    area.cells.kinds = kinds
    return area


def _heap(b: Builder, model: m.Model, usage: Usage, heap: m.Heap, number: int, pieces: Counter[int]) -> Area:
    kinds, grows = heap.sort.codes, heap.sort in usage.added
    room = max(1, pieces.total() + (limits.ADDED_PIECES if grows else 0))
    alike = room if grows else max(pieces.values(), default=1)
    if isinstance(heap, m.Pile):
        shown, public = model.players * kinds, kinds if model.players - heap.is_private > 1 else 0
        area = _area(b, heap, number, room=room, kinds=kinds, alike=alike, counts=kinds, shown=shown, public=public)
        _start_unordered(area, heap.contents)
        return area
    counts = kinds if heap in usage.shuffled else 0
    area = _area(
        b,
        heap,
        number,
        room=room,
        kinds=kinds,
        alike=alike,
        cells=room,
        counts=counts,
        has_told_parts=heap.sort in usage.shown_parts,
    )
    area.height.initial = [len(contents) for contents in heap.contents]
    laid: list[int] = []
    for contents in heap.contents:
        laid += [SHUFFLED] * len(contents) if heap.starts_shuffled else contents
        laid += [NONE] * (room - len(contents))
    area.cells.initial = laid
    if heap.starts_shuffled:
        _start_unordered(area, heap.contents)
    return area


def _start_unordered(area: Area, copies: Sequence[tuple[int, ...]]) -> None:
    area.counted.initial = [len(contents) for contents in copies]
    area.counts.initial = [count[kind] for count in map(Counter, copies) for kind in range(area.kinds)]
