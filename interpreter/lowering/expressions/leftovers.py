"""Lowers `leftovers`, which finds the best way to take groups out of a list with no item in two groups.

A set of items is a mask over their indices in the list. The search minimizes the *loss*: the worth of the items that
are left, plus the negative worth of any that are taken. A loss only grows as more items are settled, so a branch is
given up as soon as it has lost as much as the best way so far.
"""

from collections.abc import Callable

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.model.builtin import Builtin
from gdl.model.types import Type, item_type

from ...core import program as c
from ..context import Lower, Lowering, Names
from ..ranges import Num, both, either, num, select
from ..values import Atom, Stream, Value, Visit, array, same
from . import formulas, lists

_MOST = records.MOST_SPLIT
_ALL = (1 << _MOST) - 1
_NO_COPY = -1


def _leftovers(lo: Lowering, call: m.Call, names: Names) -> Value:
    b, source = lo.b, lists.stored(lo, formulas.stream(lo, call.args[0], names))
    length, item = lists.direct(lo, source)
    worth_count, worth_at = lists.direct(lo, formulas.stream(lo, call.args[2], names))
    lo.require(length <= _MOST, f"`leftovers` can split at most {_MOST} items")
    lo.require(worth_count.equals(length), "`leftovers` needs one worth for each item")
    length = length.within(0, min(length.high, _MOST))

    def worth(at: Num) -> Num:
        found = worth_at(at)
        assert isinstance(found, Atom)
        return lo.known(found.value, call.args[2].span)

    with b.count(length) as at:  # a worth that is `none` is an error, even for an item that is in no group
        worth(at)
    packing = _Packing(lo, item_type(call.type), length, item, worth, has_copies=not source.unique)
    formulas.stream(lo, call.args[1], names).walk(packing.add_group)
    taken = packing.best()

    def walk(visit: Visit) -> None:
        with b.count(length, independent=True) as at, b.when(~taken.has(at)):
            visit(item(at))

    return Stream(walk, length.high)


class _Packing:
    """Writes the search over the items and their possible groups. Among alike items, the one worth most goes first."""

    def __init__(
        self,
        lo: Lowering,
        type: Type,
        length: Num,
        item: Callable[[Num], Value],
        worth: Callable[[Num], Num],
        has_copies: bool,
    ) -> None:
        self.lo, self.b = lo, (b := lo.b)
        self.type, self.length, self.item, self.worth, self.has_copies = type, length, item, worth, has_copies
        self.groups, self.count = array(b, limits.LIST_ITEMS, 0, _ALL), b.variable(0, 0, limits.LIST_ITEMS)
        self.usable = b.variable(0, 0, _ALL)  # the items that are in some group, and those like them

    def _is_at(self, at: Num, wanted: Value) -> Num:
        found = self.item(at)
        assert isinstance(found, Atom) and isinstance(wanted, Atom)
        return same(self.b, self.type, found, wanted)

    def _take_copy(self, wanted: Value, used: Num, into: Num, missing: c.Block) -> None:
        """Add to the set `into` the next unused item that is like this one. If there is none, leave `missing`."""
        b = self.b
        best = b.variable(_NO_COPY, _NO_COPY, _MOST - 1)
        with b.block() as found:
            with b.count(self.length) as at, b.when(both(self._is_at(at, wanted), ~(used | into).has(at))):
                if not self.has_copies:
                    b.set(into, into | at.bit())
                    b.leave(found)
                else:
                    with b.when(~best.equals(_NO_COPY)), b.when(self.worth(best.within(0, _MOST - 1)) < self.worth(at)):
                        b.set(best, at)
                    b.set(best, select(best.equals(_NO_COPY), at, best))
            b.leave(missing, best.equals(_NO_COPY) if self.has_copies else True)
            b.set(into, into | best.within(0, _MOST - 1).bit())

    def _copies(self, at: Num) -> Num:
        """Return the set of the items that are like the one at this index."""
        if not self.has_copies:
            return at.bit()
        b, wanted = self.b, self.item(at)
        alike = b.variable(0, 0, _ALL)
        with b.count(self.length) as other, b.when(self._is_at(other, wanted)):
            b.set(alike, alike | other.bit())
        return alike

    def add_group(self, group: Stream) -> None:
        """Add a group to the candidates, if all its members are in the list."""
        b = self.b
        mask = b.variable(0, 0, _ALL)
        with b.block() as absent:
            group.walk(lambda member: self._take_copy(member, num(0), mask, absent))
            b.leave(absent, mask.equals(0))
            message = f"there are more groups than the limit of {limits.LIST_ITEMS:,}"
            self.lo.require(self.count < limits.LIST_ITEMS, message)
            b.set(self.groups(self.count), mask)
            b.increase(self.count)
            b.set(self.usable, self.usable | mask)

    def _fitted(self, group: Num, used: Num) -> Num:
        """Return a set of unused items that makes up the group with this index, or 0 if there is no such set."""
        b, wanted = self.b, self.b.pin(self.groups(group))
        fitted = b.variable(select((wanted & used).equals(0), wanted, 0), 0, _ALL)
        if self.has_copies:
            with b.when(fitted.equals(0)), b.block() as short:
                others = b.variable(0, 0, _ALL)
                with b.count(self.length) as at, b.when(wanted.has(at)):
                    self._take_copy(self.item(at), used, others, short)
                b.set(fitted, others)
        return b.pin(fitted)

    def _loss(self, taken: Num | int, left: Num | int) -> Num:
        b = self.b
        loss = b.variable(0, 0, 2 * limits.NUMBER)
        with b.count(self.length) as at, b.when((num(taken) | left).has(at)):
            worth = b.pin(self.worth(at))
            b.increase(loss, select(num(taken).has(at), num(0) - worth, worth).maximum(num(0)))
            self.lo.require(loss < limits.NUMBER, f"these worths add up to {limits.NUMBER:,} or more")
        return b.pin(loss.within(0, limits.NUMBER))

    def best(self) -> Num:
        """Return the set of items to take out. A tie goes to the way whose groups were listed first.

        The first round finds the least loss. Each later round takes one more group, if that loss can still be reached.
        """
        b = self.b
        if self.has_copies:
            with b.count(self.length) as at, b.when(self.usable.has(at)):
                b.set(self.usable, self.usable | self._copies(at))
        taken, trial = b.variable(0, 0, _ALL), b.variable(0, 0, _ALL)
        group, least = b.variable(0, 0, limits.LIST_ITEMS), b.variable(limits.NUMBER, 0, limits.NUMBER)
        with b.when(self.count.differs(0)), b.block(repeats=True) as rounds:
            is_first = b.pin(trial.equals(0))
            found = self._least_loss(b.pin(taken | trial), least + ~is_first, enough=select(is_first, 0, least))
            with b.when(found <= least):
                b.set(least, found)
                b.set(taken, taken | trial)
                b.leave(rounds, self._loss(taken, self.usable - taken).equals(least))
            with b.otherwise():
                b.increase(group)
            with b.block(repeats=True) as next_group:
                b.leave(rounds, self.count <= group)
                b.set(trial, self._fitted(group.within(0, limits.LIST_ITEMS - 1), taken))
                b.leave(next_group, trial.differs(0))
                b.increase(group)
        return b.pin(taken)

    def _least_loss(self, taken: Num, ceiling: Num, enough: Num) -> Num:
        """Return the least loss that is possible once the items in `taken` are out, or `ceiling` if that is lower.

        The search stops early at a loss as low as `enough`. It is depth first, without recursion. Each level settles
        the first item that is still open: it tries each group that has the item, and lastly leaves the item over with
        all those like it.
        """
        b = self.b
        least, depth = b.variable(ceiling, 0, limits.NUMBER + 1), b.variable(0, 0, _MOST)
        open_at, loss_at = array(b, _MOST + 1, 0, _ALL), array(b, _MOST + 1, 0, limits.NUMBER)
        next_at = array(b, _MOST + 1, 0, limits.LIST_ITEMS + 1)

        def begin_level(still_open: Num, loss: Num) -> None:
            for slot, value in ((open_at, still_open), (loss_at, loss), (next_at, num(0))):
                b.set(slot(depth), value)

        begin_level(self.usable - taken, self._loss(taken, 0))
        with b.block(repeats=True) as search:
            b.tick()
            still_open, loss, start = (b.pin(slot(depth)) for slot in (open_at, loss_at, next_at))
            with b.when(both(still_open.equals(0), loss < least)):
                b.set(least, loss)
                b.leave(search, least <= enough)
            with b.when(either(least <= loss, self.count < start)):
                b.leave(search, depth.equals(0))
                b.increase(depth, -1)
            with b.otherwise():
                group, settled, is_taken = self._next_way(still_open, start)
                b.set(next_at(depth), group + 1)
                more = self._loss(b.pin(select(is_taken, settled, 0)), b.pin(select(is_taken, 0, settled)))
                b.increase(depth)
                begin_level(still_open - settled, (loss + more).minimum(num(limits.NUMBER)))
        return b.pin(least)

    def _next_way(self, still_open: Num, start: Num) -> tuple[Num, Num, Num]:
        """Return the next way to settle the first open item: a group's index, the items, and whether they are taken."""
        b = self.b
        first = b.variable(0, 0, _MOST - 1)
        with b.block() as found, b.count(self.length) as at, b.when(still_open.has(at)):
            b.set(first, at)
            b.leave(found)
        copies, used = b.pin(self._copies(b.pin(first))), b.pin(num(_ALL) - still_open)
        group, settled = b.variable(self.count, 0, limits.LIST_ITEMS), b.variable(copies & still_open, 0, _ALL)
        with b.block() as found, b.count((self.count - start).within(0, limits.LIST_ITEMS)) as skipped:
            candidate = b.pin((start + skipped).within(0, limits.LIST_ITEMS - 1))
            with b.when((self.groups(candidate) & copies).differs(0)):
                fitted = self._fitted(candidate, used)
                with b.when(fitted.differs(0)):
                    b.set(group, candidate)
                    b.set(settled, fitted)
                    b.leave(found)
        return b.pin(group), b.pin(settled), b.pin(group < self.count)


LOWERINGS: dict[Builtin, Lower] = {records.LEFTOVERS: _leftovers}
