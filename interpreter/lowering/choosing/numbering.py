"""Gives options fixed numbers, for programs that learn to play, and writes the core code that works them out.

Each action has a range of numbers, with one for each combination of its parts. If that would be too many, or a part is
a list, the action is chosen *part by part*: each part has a range of its own, and an option is a sequence of numbers.

A number must tell no more than the option's label does. So a piece that the chooser cannot see is numbered by its
square, or else by its position among the unseen pieces on offer, and never by what it is.
"""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from gdl import model as m
from gdl.model.types import NONE, NUMBER, Piece, Square, Type, Word

from ...core import program as c
from ..areas import Area
from ..builder import Builder, close_gaps
from ..notices import ITEM, Decision, Encoded
from ..ranges import Num, num

MOST = 5_000  # the most numbers for an action that is chosen whole; enough for any pair of squares on a chessboard
BASE = 100  # a number that can take more than MOST values is given digit by digit, in this base
_HUGE = 1 << 30  # more than any count or field
END = -1  # emitted after each option's numbers


@frozen
class Run:
    """Consecutive values that a part can take: codes of a type, or the squares of a piece's `home` board."""

    type: Type
    low: int
    count: int
    copies: int = 1  # how many copies of the board or heap there are to choose among
    home: m.Container | None = None
    scale: int = 1  # the place value, if the run is one digit of a large number

    @property
    def size(self) -> int:
        return self.copies * self.count


@frozen
class Part:
    """The values that one part of an action can take. Its runs are numbered first, then unseen pieces, then marks."""

    name: str
    runs: tuple[Run, ...]
    unseen: int
    marks: tuple[str, ...]  # special values, among "none", "minus", and the "done" that ends a list
    most_numbers: int  # the most numbers that it takes to give one value of this part

    @property
    def placed(self) -> int:
        return sum(run.size for run in self.runs)

    @property
    def size(self) -> int:
        return self.placed + self.unseen + len(self.marks)

    def mark(self, name: str) -> int:
        return self.placed + self.unseen + self.marks.index(name)


@frozen
class Range:
    """The range of numbers that belongs to one action."""

    action: str
    start: int
    parts: tuple[Part, ...]

    @property
    def is_whole(self) -> bool:
        """Return whether one number stands for a whole option."""
        is_simple = all(part.most_numbers == 1 for part in self.parts)
        return is_simple and (len(self.parts) == 1 or math.prod(part.size for part in self.parts) <= MOST)

    @property
    def size(self) -> int:
        sizes = [part.size for part in self.parts]
        return math.prod(sizes) if self.is_whole else sum(sizes)

    @property
    def most_numbers(self) -> int:
        return 1 if self.is_whole else sum(part.most_numbers for part in self.parts)


@frozen(eq=False)
class NumberPlan:
    ranges: tuple[Range, ...]  # in the order of the actions' names, with one for declining last if any choice allows it
    at: dict[c.Choice, tuple[Range, ...]]  # the range of each action of each choice


def lay_out(areas: dict[m.Component, Area], decisions: dict[c.Choice, Decision]) -> NumberPlan:
    """Give each action its range of numbers.

    An action has the same range wherever it is offered. If one choice offers an action twice, it has two ranges.
    """
    uses: dict[object, list[tuple[str, tuple[Encoded, ...]]]] = {}
    keys: dict[c.Choice, list[object]] = {choice: [] for choice in decisions}
    for choice, decision in decisions.items():
        earlier = Counter[object]()
        for action, parts in zip(decision.actions, decision.parts, strict=True):
            signature = action.name, *((part.name, _family(part.type), part.length is None) for part in parts)
            earlier[signature] += 1
            name = f"{action.name}#{earlier[signature]}" if earlier[signature] > 1 else action.name
            keys[choice].append((name, signature))
            uses.setdefault(keys[choice][-1], []).append((name, parts))
    ranges, start = {}, 0
    for key in sorted(uses, key=lambda key: uses[key][0][0]):
        names, encoded = zip(*uses[key], strict=True)
        numbered = tuple(_part(areas, each) for each in zip(*encoded, strict=True))
        ranges[key] = Range(names[0], start, numbered)
        start += ranges[key].size
    declining = [Range("decline", start, ())] if any(choice.optional for choice in decisions) else []
    at = {choice: tuple(ranges[key] for key in keys[choice]) for choice in decisions}
    return NumberPlan((*ranges.values(), *declining), at)


def _family(type: Type) -> object:
    """Return a key by which to compare the types of parts.

    All word types share one key, since a part's type at each choice has only the words that can be offered there.
    """
    return "word" if isinstance(type, Word) else type


def _varies(field: Num) -> bool:
    """Return whether a field is read from the answer, and so can differ between an action's options at one choice."""
    return isinstance(field.expr, c.Load)


def _part(areas: dict[m.Component, Area], uses: Sequence[Encoded]) -> Part:
    type, atoms = uses[0].type, [each.value for each in uses]
    copy_varies = any(_varies(atom.copy) for atom in atoms)
    marks = ["none"] if any(atom.value.maybe for atom in atoms) else []
    low, high = min(atom.value.low for atom in atoms), max(atom.value.high for atom in atoms)
    unseen, most_numbers = 0, 1
    if isinstance(type, Piece):
        homes = sorted({home for atom in atoms for home in atom.homes}, key=lambda home: areas[home].number)
        runs = [_in_home(type, home, home.copies if copy_varies else 1) for home in homes]
        if not homes or any(atom.area.maybe or isinstance(atom.area.expr, c.Var) for atom in atoms):
            runs.append(Run(type, 0, type.sort.codes))
        if any(each.known is not None for each in uses):
            heaps = [run for run in runs if isinstance(run.home, m.Heap) and not run.home.is_open]
            unseen = max((areas[run.home].room for run in heaps if run.home), default=0)  # room for every piece
    elif isinstance(type, Square):
        runs = [Run(type, 0, type.board.topology.size, type.board.copies if copy_varies else 1)]
    elif type is NUMBER and high - low >= MOST:
        scales = [BASE**place for place in range(5) if BASE**place <= max(high, -low)]
        runs = [Run(type, 0, BASE, scale=scale) for scale in scales]
        marks += ["minus"] if low < 0 else []
        most_numbers = len(runs) + 1
    else:
        runs = [Run(type, low, max(high - low + 1, 1))]
    if lengths := [each.length.high for each in uses if each.length is not None]:
        marks.append("done")
        most_numbers = most_numbers * max(*lengths, 1) + 1
    return Part(uses[0].name, tuple(runs), unseen, tuple(marks), most_numbers)


def _in_home(type: Piece, home: m.Container, copies: int) -> Run:
    return Run(type, 0, home.topology.size if isinstance(home, m.Board) else type.sort.codes, copies, home)


class Writer:
    """Writes the code that emits the numbers of each of a choice's options, with END after each option.

    That code reads the state, the number of options from the region `count`, and their padded encodings from the region
    `rows`.
    """

    def __init__(
        self,
        layout: NumberPlan,
        areas: dict[m.Component, Area],
        choice: c.Choice,
        decision: Decision,
        count: c.Region,
        rows: c.Region,
    ) -> None:
        self._areas, self._choice, self._rows = areas, choice, rows
        self._frame = c.Region("frame", 1 + len(choice.saved), c.Lifetime.GAME, base=0)
        self._b = b = Builder(decision.span, 0)
        self._item = b.variable(0, ITEM.low, ITEM.high)
        self._unseen = {part: self._tally(part) for parts in decision.parts for part in parts if part.known is not None}
        with self._loop(b.load(count, 0, 0, _HUGE)) as self._row:
            action = b.pin(self._field(self._row, 0))
            for index, (numbers, parts) in enumerate(zip(layout.at[choice], decision.parts, strict=True)):
                with b.when(action.equals(index)):
                    self._option(numbers, parts)
            if choice.optional:
                with b.when(action < 0):
                    self._emit(num(layout.ranges[-1].start))
            self._emit(num(END))
        self.code = close_gaps(b.body)

    @contextlib.contextmanager
    def _loop(self, stop: Num) -> Iterator[Num]:
        """Write a loop like `Builder.count`, but one that never counts toward the limit on steps."""
        self._b.add(loop := c.For(self._b.var(), stop.expr, stop.high, []))
        with self._b.inside(loop.body):
            yield Num(loop.var, 0, stop.high)

    def _emit(self, number: Num) -> None:
        self._b.add(c.Emit(0, number.expr))

    def _field(self, row: Num, index: Num | int) -> Num:
        return self._b.load(self._rows, row * self._choice.answer.size + index, c.NO_OPTION, _HUGE, maybe=True)

    def _here(self, value: Num, default: int = 0, item: Num | None = None, row: Num | None = None) -> Num:
        """Rewrite an expression of the choice so that it reads the saved locals and a row of the options.

        By default it reads the current row and item. A local that the state does not keep reads as `default`.
        """

        def moved(e: c.Expr) -> c.Expr:
            match e:
                case c.Var() if e is ITEM.expr:
                    return (self._item if item is None else item).expr
                case c.Var():
                    saved = self._choice.saved
                    return c.Load(self._frame, 1 + saved.index(e)) if e in saved else default
                case c.Load() if e.region is self._choice.answer:
                    return self._field(self._row if row is None else row, Num(moved(e.index), 0, e.region.size)).expr
                case c.Load():
                    return c.Load(e.region, moved(e.index))
                case c.Binary():
                    return c.Binary(e.operator, moved(e.left), moved(e.right))
                case c.Select():
                    return c.Select(moved(e.condition), moved(e.then), moved(e.otherwise))
            return e

        return self._b.pin(evolve(value, expr=moved(value.expr)))

    def _option(self, numbers: Range, parts: Sequence[Encoded]) -> None:
        if numbers.is_whole:
            number = num(0)
            for part, encoded in zip(numbers.parts, parts, strict=True):
                number = number * part.size + self._index(part, encoded)
            return self._emit(number + numbers.start)
        start = numbers.start
        for part, encoded in zip(numbers.parts, parts, strict=True):
            if encoded.length is None:
                self._value(part, encoded, start)
            else:
                with self._loop(self._here(encoded.length)) as at:
                    self._b.set(self._item, at)
                    self._value(part, encoded, start)
                self._emit(num(start + part.mark("done")))
            start += part.size

    def _value(self, part: Part, encoded: Encoded, start: int) -> None:
        """Emit the numbers for one value of a part.

        A large number is given digit by digit from the highest, leaving out each 0 except in the lowest place.
        """
        b = self._b
        if part.runs[-1].scale == 1:
            return self._emit(self._index(part, encoded) + start)
        value = self._here(encoded.value.value)
        if "none" in part.marks:
            with b.when(value.equals(NONE)):
                self._emit(num(start + part.mark("none")))
        with b.when(value.differs(NONE)):
            if "minus" in part.marks:
                with b.when(value.sure < 0):
                    self._emit(num(start + part.mark("minus")))
            size = b.pin(value.sure.maximum(num(0) - value.sure).within(0, 1 << 31))
            for place, run in reversed(list(enumerate(part.runs))):
                digit = b.pin(size // run.scale % BASE)
                with b.when(digit if place else num(1)):
                    self._emit(digit + (start + place * BASE))

    def _index(self, part: Part, encoded: Encoded) -> Num:
        """Return the index of the current value among all the values of the part."""
        b, atom = self._b, encoded.value
        value = self._here(atom.value)
        copy = self._here(atom.copy) if _varies(atom.copy) else num(0)
        index = b.variable(0, 0, part.size)
        if isinstance(encoded.type, Piece):
            self._piece(part, encoded, value.sure, copy, index)
        else:
            b.set(index, copy * part.runs[0].count + (value.sure - part.runs[0].low))
        if "none" in part.marks:
            with b.when(value.equals(NONE)):
                b.set(index, part.mark("none"))
        return index

    def _piece(self, part: Part, encoded: Encoded, code: Num, copy: Num, index: Num) -> None:
        b, atom, start = self._b, encoded.value, 0
        area = self._here(evolve(atom.area, maybe=True), NONE) if atom.area.fixed is None else atom.area
        if part.runs[-1].home is None:
            b.set(index, code + (part.placed - part.runs[-1].size))
        for run in part.runs:
            if run.home in atom.homes:
                with b.when(area.equals(self._areas[run.home].number)):
                    place = self._here(atom.index).sure if isinstance(run.home, m.Board) else code
                    b.set(index, copy * run.count + place + start)
                    if encoded.known is not None and isinstance(run.home, m.Heap) and not run.home.is_open:
                        with b.when(~self._here(encoded.known)):
                            b.set(index, self._count_unseen(encoded).minimum(num(part.unseen)) + (part.placed - 1))
            start += run.size

    def _tally(self, encoded: Encoded) -> c.Region:
        """Make the region in which `_count_unseen` keeps its counts.

        It has two slots for each item of a list, or for a single piece: how many unseen pieces there have been, and the
        row of the last one.
        """
        items = 1 if encoded.length is None else max(encoded.length.high, 1)
        region = self._b.region("unseen", 2 * items, lifetime=c.Lifetime.LOCAL)
        self._b.add(c.Fill(region, 0, region.size, 0))
        return region

    def _count_unseen(self, encoded: Encoded) -> Num:
        """Return the position, from 1, of the current unseen piece among those on offer for this part.

        Only options that agree in all their earlier parts are counted together. Such options are listed in a row, so
        the count starts again whenever an earlier part changes.
        """
        b = self._b
        item = num(0) if encoded.length is None else b.pin(self._item)
        counted, last_row = (b.load(self._unseen[encoded], item * 2 + at, 0, _HUGE) for at in range(2))
        fields = [field for field in encoded.value.fields if _varies(field)]
        first = next(iter(fields), None) if encoded.length is None else encoded.length
        if first is None:
            return num(1)
        assert isinstance(first.expr, c.Load) and isinstance(first.expr.index, int)

        def differs(field: Num, at: Num) -> Num:
            return self._here(field, item=at).differs(self._here(field, item=at, row=last_row))

        with (
            self._loop(num(first.expr.index)) as at,
            b.when(self._field(last_row, at).differs(self._field(self._row, at))),
        ):
            b.set(counted, 0)
        is_new = b.variable(0, 0, 1)
        for field in fields:
            with self._loop(item) as earlier, b.when(differs(field, earlier)):
                b.set(counted, 0)
            b.set(is_new, is_new | differs(field, item))
        b.increase(counted, is_new | counted.equals(0))
        b.set(last_row, self._row)
        return counted
