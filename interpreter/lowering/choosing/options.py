"""Lowers the listing of a choice's options, and how each is written into the choice's answer and read back.

An answer is a row of slots. The first says which action it is, and the rest hold that action's chosen parameters.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable

from attrs import Factory, define

from gdl import model as m
from gdl.model.types import NOTHING, List, Type

from ...core import program as c
from ..context import Lowering, Names
from ..expressions import formulas, lists, pruning
from ..ranges import Num
from ..values import Atom, Storage, Stream, Value, indexed, pinned, room_for
from . import face_down


class _Allocator:
    """Hands out the slots of an answer to one action."""

    def __init__(self, lo: Lowering, answer: c.Region) -> None:
        self.lo, self.answer, self.used = lo, answer, 1

    def __call__(self, length: int) -> Callable[[Num], c.Expr]:
        start, self.used = self.used, self.used + length
        self.lo.b.reserve(length)
        self.answer.size = max(self.answer.size, self.used)
        return lambda index: c.Load(self.answer, (index + start).expr)


class Parameter:
    """One chosen parameter of an action, with its slots in the answer. A list is kept as its length and its items."""

    def __init__(self, lo: Lowering, allocate: _Allocator) -> None:
        self.lo = lo
        self.single = Storage(lo.b, 1, allocate)
        self.items = Storage(lo.b, 0, lambda _: allocate(self.room))
        self.room = 0
        self.is_from_secrets = False  # the list that it is chosen from reads a secret
        self.may_be_face_down = False  # the answer may have markers in place of pieces; see `face_down.py`
        self.with_markers = m.Var("", NOTHING)  # a name for the value before its markers are turned up

    def put(self, value: Value) -> None:
        if isinstance(value, Stream):
            self.room = max(self.room, room_for(value))
            length = self.lo.b.variable(0, 0, room_for(value))
            lists.append_all(self.lo, value, self.items, length, room_for(value))
            value = Atom(length)
        assert isinstance(value, Atom)
        self.single.put(value)

    def get(self, type: Type) -> Value:
        b, found = self.lo.b, self.single.get()
        if not isinstance(type, List):
            return found
        self.items.get()  # reserve the items' slots now, even if no item is ever read
        return indexed(b, found.value, lambda at: pinned(b, self.items.get(at)))


@define
class Offered:
    """One action that a choice offers."""

    action: m.Action
    given: Names  # `me`, and the parameters that the offer gives
    parameters: list[Parameter]
    width: int = 1  # how many slots of the answer it uses
    listing: c.Body = Factory(list)  # the code that yields its options

    def values(self) -> list[Value]:
        """Return the values of the chosen parameters, read from the answer."""
        return [each.get(var.type) for each, var in zip(self.parameters, self.action.chosen, strict=True)]


def list_options(lo: Lowering, index: int, action: m.Action, given: Names, answer: c.Region) -> Offered:
    """Write code that puts each option of the action into the answer in turn, and yields it."""
    b, allocate = lo.b, _Allocator(lo, answer)
    offered = Offered(action, given, [Parameter(lo, allocate) for _ in action.domains])
    gaps: list[tuple[c.Body, c.Body]] = []  # a gap before and a gap after each place that writes an option

    def accept(names: Names) -> None:
        before = b.gap()
        b.set(b.load(answer, 0, 0, 0), index)
        for parameter, var in zip(offered.parameters, action.chosen, strict=True):
            parameter.put(names.get(parameter.with_markers, names[var]).value)
        gaps.append((before, b.gap()))

    offered.listing = b.gap()
    with b.inside(offered.listing):
        walk_candidates(lo, offered, accept)
    with b.dry_run():  # reading the values lays out the answer
        offered.values()
    offered.width = allocate.used
    for before, after in gaps:
        if any(parameter.room for parameter in offered.parameters):  # clear the slots beyond the end of a list
            before.append(c.Fill(answer, 0, offered.width, 0))
        after.append(c.Yield(offered.width))
    return offered


def walk_candidates(
    lo: Lowering,
    offered: Offered,
    accept: Callable[[Names], None],
    refuse: Callable[[Names, m.Need], None] | None = None,
) -> None:
    """Write nested loops over the action's parameters, and call `accept` to write the code for each legal option.

    Each need is tested as soon as its parameters are known, but never before an earlier need. If `refuse` is given, it
    writes the code for a candidate that fails a need.
    """
    b, action = lo.b, offered.action

    def narrow(known: int, needs: tuple[m.Need, ...], names: Names) -> None:
        if needs and needs[0].after <= known:
            with b.when(formulas.sure(lo, needs[0].condition, names)):
                narrow(known, needs[1:], names)
            if refuse:
                with b.otherwise():
                    refuse(names, needs[0])
        elif known == len(action.params):
            accept(names)
        else:
            var, place = action.params[known], known - len(action.given)
            domain, parameter = action.domains[place], offered.parameters[place]
            with b.dry_run():
                parameter.is_from_secrets |= who_knows(lo, domain, names) is not None
            parameter.may_be_face_down |= parameter.is_from_secrets and face_down.may_be_in(lo, domain, names)
            spread = face_down.Spread(lo, domain, names) if parameter.may_be_face_down else None
            source = spread.candidates() if spread else formulas.stream(lo, domain, names)
            due = [need.condition for need in itertools.takewhile(lambda need: need.after <= known + 1, needs)]
            source = pruning.cut_short(lo, source, var, due, names, spare_small=refuse is not None)

            def with_item(item: Value) -> None:
                inner = formulas.given(lo, names, parameter.with_markers, item) if spread else names
                narrow(known + 1, needs, formulas.given(lo, inner, var, spread.turned_up(item) if spread else item))

            lists.distinct(lo, var.type, source)(with_item)

    narrow(len(action.given), action.needs, offered.given)


def who_knows(lo: Lowering, formula: m.Expr, names: Names) -> Num | None:
    """Return the seats that know every item of a list, or None if the list reads no secret."""
    with lo.knowledge.watching() as watch:
        formulas.stream(lo, formula, names).walk(lambda _: None)
    return watch.knowers
