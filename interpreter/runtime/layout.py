"""Says where everything is in a state, and which parts each reader may know.

`Sight` is the one description of who sees what. Views apply it in Python, the native engine compiles it for
observations, and the bots' dealer reads it as a table.
"""

from __future__ import annotations

import enum
import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import frozen

from gdl import model as m
from gdl.model.types import NONE

from ..core import program as c
from ..core.reference import Slots, lowest_seat
from ..lowering.areas import SHUFFLED, Area
from ..lowering.game import Lowered
from .events import TESTER

UNSEEN = NONE + 1  # stands in a masked cell for a value or piece that the reader does not know


@frozen(eq=False)
class Place:
    """The slots of one copy of a component. Unused ranges are empty. `Area` in `lowering/areas.py` explains each."""

    component: m.Component
    copy: int
    cells: range
    height: range
    counts: range
    counted: range
    shown: range
    public: range
    told: range

    @classmethod
    def of(cls, area: Area, copy: int) -> Place:
        return cls(area.component, copy, *(_run(region, copy, area.component.copies) for region in area.regions))

    @property
    def sort(self) -> m.Sort | None:
        """Return the sort of the pieces that lie here, or None for a die, a value or a token."""
        return self.component.sort if isinstance(self.component, m.Container) else None

    @property
    def owner(self) -> int | None:
        per_seat = self.component.owner.copies_per_seat
        return self.copy // per_seat if per_seat else None

    def outsiders(self, reader: int) -> int:
        """Return the mask of the reader's seats that cannot always see this place."""
        if self.component.is_open:
            return TESTER
        return reader & ~(1 << self.owner) if self.component.is_private and self.owner is not None else reader

    def size(self, slots: Slots) -> int:
        """Return how many pieces a pile or stack holds."""
        return slots[(self.height or self.counted).start]

    def pieces(self, slots: Slots) -> list[int]:
        """Return the codes of the pieces here. If the slots are masked, these are only the pieces that are known."""
        found = [code for code in slots[self.cells.start : self.cells.stop] if code >= 0]
        for kind, many in enumerate(slots[self.counts.start : self.counts.stop]):
            if many:
                found += [kind] * many
        return found

    def codes(self, slots: Slots) -> list[int]:
        """Return the codes of a value, of a board's squares, of a stack from the bottom up, or of a pile.

        A pile's unknown pieces come last, as UNSEEN.
        """
        if isinstance(self.component, m.Pile):
            known = self.pieces(slots)
            return known + [UNSEEN] * (self.size(slots) - len(known))
        cells = slots[self.cells.start : self.cells.stop]
        if isinstance(self.component, m.Stack):
            return [UNSEEN if code == SHUFFLED else code for code in cells if code != NONE]
        room = self.component.topology.size if isinstance(self.component, m.Board) else 1
        return list(cells) or [NONE] * room  # a die that no rule reads again is not in the state


def _run(region: c.Region, copy: int, copies: int) -> range:
    if region.base is None:
        return range(0)
    length = region.size // copies
    return range(region.base + copy * length, region.base + (copy + 1) * length)


def pieces_in(places: Iterable[Place], slots: Slots) -> Counter[tuple[m.Sort, int]]:
    return Counter((sort, code) for place in places if (sort := place.sort) for code in place.pieces(slots))


class OwnRun(NamedTuple):
    """A run of slots that can change in a sealed block."""

    start: int
    length: int
    is_by_seat: bool  # each seat has a run of that length, one after another


class Layout:
    def __init__(self, lowered: Lowered, players: int) -> None:
        self._areas, self.players = lowered.areas, players
        progress = lowered.progress
        self.active, self.winners, self.ending, self.stop = (
            _slot(each.expr) for each in (progress.active, progress.winners, progress.ending, progress.stop)
        )
        self.scores = range(lowered.scores.slots.start or 0, lowered.scores.slots.stop)
        self.figures = range(lowered.figures.slots.start or 0, lowered.figures.slots.stop)
        self._places: dict[m.Component, tuple[Place, ...]] = {}
        self._sights: dict[int, Sight] = {}

    def places(self, component: m.Component) -> tuple[Place, ...]:
        """Return a place for each copy of the component."""
        if component not in self._places:
            self._places[component] = tuple(Place.of(self._areas[component], copy) for copy in range(component.copies))
        return self._places[component]

    def all_places(self) -> Iterator[Place]:
        return (place for component in self._areas for place in self.places(component))

    def sight(self, reader: int) -> Sight:
        if reader not in self._sights:
            self._sights[reader] = Sight(self, reader)
        return self._sights[reader]

    @functools.cached_property
    def own_runs(self) -> list[OwnRun]:
        """Return the runs of slots that can change in a sealed block.

        Seats change only their own things there, but a shared die can also drop out of the state.
        """
        runs = []
        for component, area in self._areas.items():
            for region in (each for each in area.regions if each.size and each.base is not None):
                if component.owner.copies_per_seat:
                    runs.append(OwnRun(region.slots.start, region.size // self.players, True))
                elif region.lifetime is c.Lifetime.LOCAL:
                    runs.append(OwnRun(region.slots.start, region.size, False))
        return runs


def _slot(loaded: c.Expr) -> int:
    assert isinstance(loaded, c.Load) and loaded.region.base is not None
    return loaded.region.base


class Hiding(enum.IntEnum):
    """What a reader gets in place of a run of secret slots. Every kind but NOTHING reads the rule's `source` slots."""

    NOTHING = 0  # zeros
    KNOWN_COUNTS = 1  # the source, which says how many of each piece in a pile the reader knows of
    SHOWN_VALUES = 2  # each value that the source says the reader has been shown, and UNSEEN for the rest
    SHOWN_PIECES = 3  # like SHOWN_VALUES, but anyone can see that a cell is empty or shuffled


class Rule(NamedTuple):
    hiding: Hiding
    start: int
    length: int
    source: int = 0
    seats: int = 0  # the seats that must all have been shown a cell for the reader to know it


class Sight:
    """What one reader may know of a state: the `plain` slots as they are, and what the `rules` let out of the rest."""

    def __init__(self, layout: Layout, reader: int) -> None:
        places = list(layout.all_places())
        self.seen = [place for place in places if not place.outsiders(reader)]
        self.unseen = [place for place in places if place.outsiders(reader)]
        progress = [range(at, at + 1) for at in (layout.active, layout.winners, layout.ending)]
        sizes = [run for place in places for run in (place.height, place.counted, place.told)]
        self.seen_runs = joined(run for place in self.seen for run in (place.cells, place.counts))
        self.secret_runs = joined(run for place in self.unseen for run in (place.cells, place.counts))
        self.plain = joined([*progress, *sizes, *(run for place in self.seen for run in (place.cells, place.counts))])
        self.rules = _merged(rule for place in self.unseen for rule in _rules_for(place, place.outsiders(reader)))

    def masked(self, slots: Slots) -> tuple[int, ...]:
        """Return the slots with nothing in them but what the reader knows. Anything not copied here stays out."""
        result = [0] * len(slots)
        for run in self.plain:
            result[run] = slots[run]
        for hiding, start, length, source, seats in self.rules:
            run, given = slice(start, start + length), slots[source : source + length]
            if hiding is Hiding.KNOWN_COUNTS:
                result[run] = given
            elif hiding is not Hiding.NOTHING:
                blanks = (NONE, SHUFFLED) if hiding is Hiding.SHOWN_PIECES else ()
                pairs = zip(slots[run], given, strict=True)
                result[run] = [code if shown & seats == seats or code in blanks else UNSEEN for code, shown in pairs]
        return tuple(result)

    @functools.cached_property
    def place_of(self) -> dict[int, Place]:
        """Return the place that each secret slot belongs to."""
        return {at: place for place in self.unseen for at in (*place.cells, *place.counts)}

    @functools.cached_property
    def count_slots(self) -> frozenset[int]:
        """Return the slots that count pieces in the places that the reader sees."""
        return frozenset(at for place in self.seen for at in place.counts)

    @functools.cached_property
    def piles(self) -> list[Place]:
        """Return the piles that the reader cannot see."""
        return [place for place in self.unseen if isinstance(place.component, m.Pile)]


def _rules_for(place: Place, outsiders: int) -> Iterator[Rule]:
    cells, counts = place.cells, place.counts
    if isinstance(place.component, m.Pile):
        own_row = place.shown.start + lowest_seat(outsiders) * len(counts)
        known = own_row if outsiders.bit_count() == 1 else place.public.start
        yield Rule(Hiding.KNOWN_COUNTS, counts.start, len(counts), known)
        return
    if counts:
        yield Rule(Hiding.NOTHING, counts.start, len(counts))
    if cells:
        hiding = Hiding.SHOWN_PIECES if place.sort else Hiding.SHOWN_VALUES
        yield Rule(hiding, cells.start, len(cells), place.shown.start, outsiders)


def _merged(rules: Iterable[Rule]) -> list[Rule]:
    """Merge the rules for adjacent slots that are hidden in the same way, such as a value on each square of a board."""
    merged: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: rule.start):
        last = merged[-1] if merged else None
        if last and rule == Rule(
            last.hiding, last.start + last.length, rule.length, last.source + last.length, last.seats
        ):
            merged[-1] = Rule(last.hiding, last.start, last.length + rule.length, last.source, last.seats)
        else:
            merged.append(rule)
    return merged


def joined(runs: Iterable[range]) -> list[slice]:
    """Return the same slots as slices, with adjacent runs joined."""
    result: list[slice] = []
    for run in sorted(filter(None, runs), key=lambda run: run.start):
        start = result.pop().start if result and result[-1].stop == run.start else run.start
        result.append(slice(start, run.stop))
    return result


def differences(one: Slots, other: Slots, runs: Sequence[slice]) -> Iterator[int]:
    """Yield the index of each slot in the runs at which two states differ. Both must be lists, or both tuples."""
    for run in runs:
        if (these := one[run]) != (those := other[run]):
            yield from (at for at, (a, b) in enumerate(zip(these, those, strict=True), run.start) if a != b)
