"""Lowers what `write on` does to the state: the card becomes one of a kind, and other seats lose track of it.

The typed words are kept beside the state, under the card's code. So a card that has copies first gets a code of its
own.
"""

from attrs import evolve

from gdl import model as m
from gdl.checker.writing import is_written_at_once
from gdl.model.types import NONE, Piece

from .. import locals
from ..context import Binding, Lowering, Names, me
from ..expressions import cells, formulas
from ..ranges import Num, both, num, select
from ..values import Atom, as_printed
from . import transfers


def card_to_write_on(lo: Lowering, action: m.Action, names: Names) -> Binding:
    b, var, formula = lo.b, action.params[0], action.given[0]
    assert isinstance(var.type, Piece)
    with lo.knowledge.watching() as watch:
        card = formulas.atom(lo, formula, names)
        card = evolve(card, value=b.pin(card.value))
    if lo.is_as_in_format_1:
        return locals.bind(lo, var, card, watch.knowers)
    sort = var.type.sort
    code = b.variable(card.value, 0, sort.codes - 1, card.value.maybe)
    with b.when(card.value.differs(NONE)):
        if sort.written:
            with b.when(card.value.sure < sort.count):
                b.set(code, _unused_code(lo, sort, card.value.sure, me(names)))
        _change_in_place(
            lo, sort, evolve(card, value=card.value.sure), code.sure, me(names), isinstance(formula, m.Ref)
        )
        if sort.written:
            _change_name(lo, formula, names, code)
    return locals.bind(lo, var, evolve(card, value=b.pin(code)), watch.knowers)


def _places_for(lo: Lowering, sort: m.Sort) -> list[m.Component]:
    return [each for each in lo.areas if each.holds == Piece(sort)]


def _unused_code(lo: Lowering, sort: m.Sort, printed: Num, writer: Num) -> Num:
    """Return an unused code for a written copy of this piece. A piece that has no copies keeps its own code."""
    b = lo.b
    sets = lo.model.players if is_written_at_once(lo.model, sort) else 1
    each_set = len(sort.written) // sets
    result = b.variable(printed, 0, sort.codes - 1)
    with b.block() as found:
        with b.count(each_set) as at:
            code = b.pin(at + writer % sets * each_set + sort.count)
            with b.when(as_printed(b, Piece(sort), code).equals(printed)), b.block() as in_use:
                for place in _places_for(lo, sort):
                    b.leave(in_use, _has(lo, place, code))
                b.set(result, code)
                b.leave(found)
        has_copies = b.look_up(
            [int(code in sort.written) for code in range(sort.count)], printed.within(0, sort.count - 1)
        )
        lo.require(~has_copies, f"more copies of one {sort.name} have been written on than there is room for")
    return result


def _has(lo: Lowering, place: m.Component, code: Num) -> Num:
    b, area = lo.b, lo.areas[place]
    found = b.variable(0, 0, 1)
    if area.cells.size:
        with b.count(area.cells.size) as at:
            b.set(found, found | b.load(area.cells, at, 0, code.high, maybe=True).equals(code))
    if isinstance(place, m.Heap) and area.counts.size:
        with b.count(place.copies) as copy:
            b.set(found, found | cells.count(lo, place, copy, code).differs(0))
    return found


def _change_in_place(lo: Lowering, sort: m.Sort, card: Atom, code: Num, writer: Num, is_held: bool) -> None:
    """Give a card its new code in the place where it lies.

    `is_held` means that a value holds the card, and so does not say where it lies. Then the card is looked for in the
    heaps that the writer can see.
    """
    b = lo.b
    for home in cells.homes_of(lo, card):
        with b.when(cells.lies_in(lo, card, home)):
            _swap(lo, home, card.copy.within(0, home.copies - 1), card, code, writer)
    if is_held and sort.written:
        with b.block() as found:
            for heap in (each for each in _places_for(lo, sort) if isinstance(each, m.Heap)):
                with b.count(heap.copies) as copy, b.when(lo.knowledge.viewers(heap, copy).has(writer)):
                    b.leave(found, _swap(lo, heap, copy, card, code, writer))


def _swap(lo: Lowering, home: m.Container, copy: Num, card: Atom, code: Num, writer: Num) -> Num:
    """Give a card its new code in one container, and return whether the card was there.

    Only the writer and the container's viewers can know the card afterward.
    """
    b, area = lo.b, lo.areas[home]
    is_there = b.variable(0, 0, 1)
    if lo.sealed and not home.owner.copies_per_seat:
        return is_there
    others = transfers.without(lo, writer.bit(), lo.knowledge.viewers(home, copy))
    if area.cells.size:
        assert not isinstance(home, m.Pile)
        with b.block() as done, b.count(area.room) as step:
            at = b.pin(num(area.room - 1) - step)
            is_meant = select(card.index.equals(NONE), 1, card.index.equals(at))
            with b.when(both(is_meant, cells.cell(lo, home, copy, at).equals(card.value))):
                shown, told = cells.shown(lo, home, copy, at), cells.told(lo, home, copy, at)
                transfers.set_cell(lo, home, copy, at, code, shown & others, told)
                b.set(is_there, 1)
                b.leave(done)
    if isinstance(home, m.Heap) and area.counts.size:
        with b.when(both(~is_there, cells.count(lo, home, copy, card.value).differs(0))):
            b.increase(cells.count(lo, home, copy, card.value), -1)
            b.increase(cells.count(lo, home, copy, code))
            b.set(is_there, 1)
            if isinstance(home, m.Pile) and not home.is_open:
                with b.count(lo.model.players) as seat:
                    known = cells.known_count(lo, home, copy, seat, card.value)
                    knew = b.pin(known.differs(0))
                    b.increase(known, num(0) - knew)
                    b.increase(cells.known_count(lo, home, copy, seat, code), both(knew, others.has(seat)))
                if area.public.size:
                    b.set(public := cells.public_count(lo, home, copy, card.value), (public - 1).maximum(num(0)))
    return is_there


def _change_name(lo: Lowering, formula: m.Expr, names: Names, code: Num) -> None:
    """Store the card's new code in the name or value that named it, so that this still means the same card."""
    if isinstance(formula, m.Local) and (binding := names[formula.var]).cells:
        lo.b.set(binding.cells.value, code)
        if binding.seen is not None:
            lo.b.set(binding.seen, binding.seen & me(names).bit())
    elif isinstance(formula, m.Ref) and isinstance(value := formula.component, m.Scalar):
        copy = lo.b.pin(cells.copy_of(lo, formula, names))
        if not lo.sealed or value.owner.copies_per_seat:
            lo.b.set(cells.cell(lo, value, copy), code)
            if not value.is_open:
                lo.b.set(shown := cells.shown(lo, value, copy), shown & me(names).bit())
