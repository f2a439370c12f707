"""Which slots of a state one seat sees, laid out so that a replay can mask thousands of states quickly."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import frozen

from gdl import model as m
from gdl.model.types import NONE

from ..core.program import Region
from ..lowering.memory import SHUFFLED, Area
from ..runtime import views
from ..runtime.compiled import CompiledGame
from ..runtime.views import UNSEEN

Slots = Sequence[int]


@frozen(eq=False)
class Place:
    """One copy of a component."""

    area: Area
    copy: int
    cells: range
    counts: range
    shown: range  # for a pile, only this seat's part

    @property
    def sort(self) -> m.Sort | None:
        """Of its pieces, unless it is a die, a value or a token."""
        component = self.area.component
        return component.sort if isinstance(component, m.Container) else None

    @property
    def owner(self) -> int | None:
        return owner_of(self.area.component, self.copy)

    def size(self, slots: Slots) -> int:
        """Of a pile."""
        return slots[(self.area.counted.base or 0) + self.copy]

    def pieces(self, slots: Slots) -> list[int]:
        """In masked slots, those that the seat knows of."""
        found = [code for code in slots[self.cells.start : self.cells.stop] if code >= 0]
        for kind, many in enumerate(slots[self.counts.start : self.counts.stop]):
            if many:
                found += [kind] * many
        return found


def owner_of(component: m.Component, copy: int) -> int | None:
    per_seat = component.owner.copies_per_seat
    return copy // per_seat if per_seat else None


def pieces_in(places: Sequence[Place], slots: Slots) -> Counter[tuple[m.Sort, int]]:
    return Counter((sort, code) for place in places if (sort := place.sort) for code in place.pieces(slots))


def indexes(region: Region, copy: int, length: int) -> range:
    """Where one copy's part of a region is in the state."""
    if region.base is None or not region.size:
        return range(0)
    return range(region.base + copy * length, region.base + (copy + 1) * length)


def _joined(runs: list[range]) -> list[slice]:
    joined: list[slice] = []
    for run in sorted(filter(None, runs), key=lambda run: run.start):
        start = joined.pop().start if joined and joined[-1].stop == run.start else run.start
        joined.append(slice(start, run.stop))
    return joined


def differences(one: Slots, other: Slots, runs: Sequence[slice]) -> Iterator[int]:
    """The slots in those runs that differ. Both must be lists, or both tuples."""
    for run in runs:
        if (these := one[run]) != (those := other[run]):
            yield from (at for at, (a, b) in enumerate(zip(these, those, strict=True), run.start) if a != b)


class Sight:
    def __init__(self, game: CompiledGame, seat: int) -> None:
        lowered, self._bit = game.lowered, 1 << seat
        self.seen: list[Place] = []  # always
        self.unseen: list[Place] = []
        plain = [range(at, at + 1) for at in (lowered.active, lowered.winners, lowered.ending)]
        contents: list[range] = []
        for component, area in lowered.areas.items():
            plain += [indexes(region, 0, region.size) for region in (area.height, area.counted)]
            for copy in range(component.copies):
                if isinstance(component, m.Pile):
                    shown = indexes(area.shown, copy * game.players + seat, area.kinds)
                else:
                    shown = indexes(area.shown, copy, area.room)
                place = Place(
                    area, copy, indexes(area.cells, copy, area.room), indexes(area.counts, copy, area.kinds), shown
                )
                if views.sees(component, copy, self._bit):
                    self.seen.append(place)
                    contents += [place.cells, place.counts]
                else:
                    self.unseen.append(place)
        self._plain = _joined(plain + contents)
        self.seen_runs = _joined(contents)  # what is in the places that it always sees
        self.secret_runs = _joined([run for place in self.unseen for run in (place.cells, place.counts)])
        self.runs = self._plain + self.secret_runs
        self.place_of = {at: place for place in self.unseen for at in (*place.cells, *place.counts)}
        self.count_slots = frozenset(at for place in self.seen for at in place.counts)
        self.value_slots = frozenset(at for place in self.seen + self.unseen if not place.sort for at in place.cells)
        self.has_unseen_values = any(not place.sort for place in self.unseen)
        self.piles = [place for place in self.unseen if isinstance(place.area.component, m.Pile)]
        self._values = self._cell_runs([place for place in self.unseen if isinstance(place.area.component, m.Scalar)])
        self._cells = self._cell_runs([place for place in self.unseen if place.sort and place.cells])

    @staticmethod
    def _cell_runs(places: list[Place]) -> list[tuple[slice, slice]]:
        """Runs of cells, each with the run that says who has been shown them."""
        by_area: dict[Area, list[Place]] = {}
        for place in places:
            by_area.setdefault(place.area, []).append(place)
        return [
            pair
            for alike in by_area.values()
            for pair in zip(
                _joined([each.cells for each in alike]), _joined([each.shown for each in alike]), strict=True
            )
        ]

    def masked(self, slots: Slots) -> tuple[int, ...]:
        """The same as `views.masked`. It is only for imagined states, and so is no second gate for secrets."""
        result, bit = [0] * len(slots), self._bit
        for run in self._plain:
            result[run] = slots[run]
        for pile in self.piles:
            result[pile.counts.start : pile.counts.stop] = slots[pile.shown.start : pile.shown.stop]
        for cells, shown in self._values:
            result[cells] = [code if to & bit else UNSEEN for code, to in zip(slots[cells], slots[shown], strict=True)]
        for cells, shown in self._cells:
            result[cells] = [
                code if code in (NONE, SHUFFLED) or to & bit else UNSEEN
                for code, to in zip(slots[cells], slots[shown], strict=True)
            ]
        return tuple(result)
