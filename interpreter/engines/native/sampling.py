"""Picks one of a choice's options by rejection sampling, which is all that random play needs.

To move a piece from any square to any other, it is far quicker to draw two squares and test that move, again and again,
than to list every move. A *ticket* is one `Yield`, with one round of each loop around it. A try draws a ticket evenly,
and runs only what leads to it. Every option has exactly one ticket, so the pick is exactly even, as long as the number
of rounds that a loop draws among never depends on an earlier draw.

The code outside all loops is run once, and counts the tickets of each *branch* that it reaches. A branch is an
outermost loop, or an option that is in no loop.
"""

from __future__ import annotations

from attrs import evolve, frozen

from gdl import limits

from ...core import program as c
from .ir import Value
from .options import Options, most_options
from .statements import Statements
from .vectors.extents import Extents, written
from .vectors.masks import Mask, bit_count, each_lane, mask_of, nth_set_bit
from .vectors.nodes import MaskedLoop, flattened, unmasked
from .vectors.symbolic import UNKNOWN, has_unknown, over_approximated, rewritten

_MOST_TICKETS = 1 << 48
_MOST_YIELDS = 64
_CHEAP_TRIES = 64  # the tries that are made before all the options are listed instead
_COSTLY_TRIES = 1_000  # the same, if testing an option takes a loop; never more than there are tickets


def _yields(statement: c.Stmt) -> list[c.Stmt]:
    return [s for s in flattened([statement]) if isinstance(s, c.Yield)]


def _loops(body: c.Body) -> list[c.Stmt]:
    """Return the outermost loops that contain a `Yield`."""
    found: list[c.Stmt] = []
    for s in filter(_yields, body):
        is_loop = isinstance(s, c.For | MaskedLoop)
        found += [s] if is_loop else [loop for inner in c.bodies(s) for loop in _loops(inner)]
    return found


def _loop(statement: c.Stmt) -> c.For:
    assert isinstance(loop := unmasked(statement), c.For)
    return loop


def can_sample(choice: c.Choice, extents: Extents) -> bool:
    """Whether the choice's options can be sampled.

    They must come from bounded loops, with few enough tickets, and each branch must be safe to run many times.
    """
    statements = flattened(choice.options)
    if any(isinstance(s, c.Block) and s.repeats and _yields(s) for s in statements):
        return False
    if most_options(choice.options) > _MOST_TICKETS or sum(isinstance(s, c.Yield) for s in statements) > _MOST_YIELDS:
        return False
    loops = _loops(choice.options)
    return bool(loops) and all(extents.is_self_contained(loop, choice.answer) for loop in loops)


def is_costly(choice: c.Choice) -> bool:
    """Whether testing one candidate takes a loop."""
    inside = flattened(_loops(choice.options))
    return any(isinstance(s, c.For | c.Block) and not _yields(s) for s in inside)


@frozen
class _Rounds:
    """The rounds that a loop draws among: the first `count`, the set bits of `mask`, or those that are `listed`."""

    count: str  # a stack slot, as is the mask
    mask: Mask | None = None
    listed: c.Region | None = None


class _Counter(Options):
    """Compiles the code outside all loops, which leaves each `Yield`'s number of tickets in a stack slot."""

    def __init__(self, outer: Statements, choice: c.Choice) -> None:
        super().__init__(outer, choice)
        self.branches: list[c.Body] = []
        self.rounds: dict[c.Stmt, _Rounds] = {}
        self.tickets = {each: self.f.slot() for s in choice.options for each in _yields(s)}
        for slot in self.tickets.values():
            self.f.put(slot, 0)

    def body(self, body: c.Body) -> None:
        draft: c.Body = []  # the statements so far of an option that is in no loop, from its first field on
        for s in body:
            if isinstance(s, c.Yield):
                self.branches.append([*draft, s])
                self.f.put(self.tickets[s], 1)
                draft = []
            elif draft or (isinstance(s, c.Store | c.Fill) and s.region is self.choice.answer):
                draft.append(s)
            elif isinstance(s, c.For | MaskedLoop) and _yields(s):
                self.branches.append([s])
                self._count([s], 1, set(written(flattened([s]))))
            else:
                self.statement(s)

    def _count(self, body: c.Body, tickets: Value, changing: set[c.Var | c.Region]) -> None:
        for s in filter(_yields, body):
            if isinstance(s, c.Yield):
                self.f.put(self.tickets[s], tickets)
            elif isinstance(s, c.For | MaskedLoop):
                rounds = self.rounds[s] = self._rounds(s, changing)
                self._count(_loop(s).body, self.f.op("mul", tickets, self.f.get(rounds.count)), changing)
            else:
                for inner in c.bodies(s):
                    self._count(inner, tickets, changing)

    def _rounds(self, s: c.For | MaskedLoop, changing: set[c.Var | c.Region]) -> _Rounds:
        """Return the smallest set of the loop's rounds that is known before the branch runs.

        If a drawn round turns out not to exist, that try is rejected.
        """
        f, loop, count = self.f, _loop(s), self.f.slot()
        self.memory.note_line(f, s.span)

        def hidden(e: c.Expr) -> c.Expr | None:
            is_list = isinstance(e, c.Load) and e.region.lifetime is c.Lifetime.LOCAL and e.region in changing
            is_lane = isinstance(s, MaskedLoop) and e is s.test.lane
            return UNKNOWN if is_list or (isinstance(e, c.Var) and e in changing and not is_lane) else None

        if isinstance(s, MaskedLoop) and (test := over_approximated(rewritten(s.test.test, hidden))) != 1:
            if not s.test.is_wide:
                mask = mask_of(self.expressions(), evolve(s.test, test=test))
                kept = Mask(f.slot(mask.type), mask.type)
                f.put(kept.bits, mask.bits, mask.type)
                f.put(count, bit_count(f, mask))
                return _Rounds(count, kept)
            if s.test.has_search:  # otherwise a few rejected tries cost less than a pass over so many lanes
                listed = self.memory.region(loop.most)
                f.put(count, 0)
                with each_lane(self.expressions(), evolve(s.test, test=test)) as lane:
                    self.memory.store(f, listed, f.get(count), lane)
                    f.increment(count)
                return _Rounds(count, listed=listed)
        bounds = (each for each in (loop.stop, loop.ceiling, loop.most) if each is not None)
        bound = next(each for each in bounds if not has_unknown(rewritten(each, hidden)))
        f.put(count, f.intrinsic("smax", "i64", self.expressions().number(bound), 0))
        return _Rounds(count)


class Sampler(Options):
    """Compiles the tries. The code jumps to `accepted` with an option in the answer, or falls through if all fail.

    If the choice is optional, declining has a ticket too. Drawing that ticket sets the slot `declined`, and the tries
    go on, since a player can decline only where there is an option.
    """

    def __init__(self, outer: Statements, choice: c.Choice, accepted: str, declined: str) -> None:
        super().__init__(outer, choice)
        self._accepted, self._declined = accepted, declined
        self._counter = _Counter(outer, choice)
        self._order = list(self._counter.tickets)
        self._drawn: Value = 0  # the index in `_order` of the drawn ticket's `Yield`
        self._wanted: list[tuple[c.Var, str]] = []  # the counter and drawn round of each loop that is run in full

    def compile(self) -> None:
        f, counter = self.f, self._counter
        counter.body(self.choice.options)
        ends: list[Value] = []
        for slot in counter.tickets.values():
            ends.append(f.op("add", ends[-1] if ends else 0, f.get(slot)))
        total = ends[-1]
        tries = f.intrinsic("smin", "i64", total, _COSTLY_TRIES) if is_costly(self.choice) else _CHEAP_TRIES
        with f.when(f.test("ne", total)), f.count(tries):
            f.put(self.fuel, limits.STEPS)
            if len(ends) > 1 or self.choice.optional:
                ticket = self._below(f.op("add", total, int(self.choice.optional)))
                for end in ends:
                    self._drawn = f.op("add", self._drawn, f.select(f.test("sge", ticket, end), 1, 0))
                with f.when(f.test("eq", self._drawn, len(ends))):
                    f.put(self._declined, 1)
            for branch in counter.branches:
                with f.when(self._leads_to_ticket(branch[-1])):
                    self.body(branch)

    def statement(self, s: c.Stmt) -> None:
        if not _yields(s):
            super().statement(s)
        elif isinstance(s, c.Yield):
            with self.f.when(self._leads_to_ticket(s)):
                self.fill(self.choice.answer, s.width, self.choice.answer.size - s.width, 0)
                self.f.jump(self._accepted)
        elif isinstance(s, c.For | MaskedLoop):
            self._round(s)
        else:
            super().statement(s)

    def _below(self, count: Value) -> str:
        return self.f.value(f"call i64 @below(ptr %r, i64 {count})")

    def _leads_to_ticket(self, s: c.Stmt) -> str:
        f, inside = self.f, _yields(s)
        test = f.test("ult", f.op("sub", self._drawn, self._order.index(inside[0])), len(inside))
        for var, wanted in self._wanted:
            test = f.op("and", test, f.test("eq", f.get(self.slot(var)), wanted), "i1")
        return test

    def _draw(self, rounds: _Rounds) -> str:
        f = self.f
        place = self._below(f.get(rounds.count))
        if not rounds.mask:
            return self.memory.load(f, rounds.listed, place) if rounds.listed else place
        return nth_set_bit(f, Mask(f.get(rounds.mask.bits, rounds.mask.type), rounds.mask.type), place)

    def _round(self, s: c.For | MaskedLoop) -> None:
        """Compile one drawn round of a loop. If rounds depend on earlier ones, as along a ray, all of them are run."""
        f, loop, rounds = self.f, _loop(s), self._counter.rounds[s]
        self.memory.note_line(f, s.span)
        if loop.independent and self.outliner.extents.is_self_contained(s, self.choice.answer):
            with f.when(self._leads_to_ticket(s)):
                drawn = self._draw(rounds)
                with f.when(f.test("slt", drawn, self.expressions().number(loop.stop))):
                    f.put(self.slot(loop.var), drawn)
                    self.body(loop.body)
        else:
            self._wanted.append((loop.var, self._draw(rounds)))
            super().statement(s)
            self._wanted.pop()
