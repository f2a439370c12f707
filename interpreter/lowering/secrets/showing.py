"""Lowers `show`: who comes to know what, and how they are told."""

from __future__ import annotations

from typing import assert_never

from gdl import model as m
from gdl.builtins import lists as list_records
from gdl.model.types import NONE, NUMBER, Piece, Square, container_of, item_type

from .. import locals, messages
from ..areas import told_digits
from ..context import Lowering, Names
from ..expressions import arithmetic, cells, formulas, lists, players
from ..messages import Part
from ..notices import Reveal
from ..ranges import Num, both, num, select
from ..statements import transfers
from ..values import Atom, Value, pinned


def show(lo: Lowering, statement: m.Show, names: Names) -> None:
    lo.b.emit(Reveal())
    audience = num(0) if lo.control.trial else lo.b.pin(players.mask_of(lo, statement.audience, names))
    _show(lo, statement.subject, names, audience, announced=not statement.narrated)


def _show(lo: Lowering, subject: m.Expr, names: Names, audience: Num, announced: bool) -> None:
    if isinstance(subject, m.Map | m.FlatMap):

        def show_each(owner: Value) -> None:
            _show(lo, subject.body, formulas.given(lo, names, subject.var, owner), audience, announced)

        return lists.stored(lo, formulas.stream(lo, subject.source, names)).walk(show_each)
    if isinstance(subject, m.TraitOf):
        return _show_part(lo, subject, names, announced)
    if isinstance(subject, m.Local):
        locals.disclose(lo, names[subject.var], audience)
    if isinstance(subject, m.Call) and subject.builtin in (list_records.TOP, list_records.BOTTOM):
        stack, copy = cells.stack(lo, subject.args[0], names)
        transfers.settle(lo, stack, copy, cells.end_index(lo, stack, copy, subject.builtin is list_records.TOP))
    whole = container_of(subject.type)
    if whole:
        _show_all(lo, *cells.container(lo, subject, names), audience)
    elif isinstance(subject, m.Ref) and isinstance(subject.component, m.Scalar):
        copy = lo.b.pin(cells.copy_of(lo, subject, names))
        lo.require_own(subject.component, copy)
        transfers.reveal(lo, subject.component, copy, 0, audience)
    elif isinstance(item_type(subject.type), Piece):
        formulas.stream(lo, subject, names).walk(lambda piece: _show_piece(lo, pinned(lo.b, piece), audience))
    if isinstance(subject, m.Ref) and not isinstance(whole, m.Board):
        number, copy = lo.areas[subject.component].number, cells.copy_of(lo, subject, names)
        messages.glimpse(lo.b, number, copy, subject.type, formulas.value(lo, subject, names), audience)
    if announced and not isinstance(whole, m.Board):
        _announce(lo, subject, names, audience)


def _show_part(lo: Lowering, part: m.TraitOf, names: Names, announced: bool) -> None:
    """Show everyone one part of a piece. It stays shown while the piece lies in the same stack, or on the same square.

    The `told` slot of a cell has a digit for each part that any rule shows: 0, or else the place of its value from 1.
    """
    b, piece = lo.b, formulas.present(lo, part.piece, names)
    assert isinstance(part.piece.type, Piece)
    sort = part.piece.type.sort
    trait, value = sort.parts[part.index], b.pin(formulas.atom(lo, part, names).value)
    stride, base = told_digits(sort, lo.usage.shown_parts[sort], part.span)[part.index]
    digit = b.pin(select(value.equals(NONE), 0, arithmetic.place_in(lo, trait.domain, value.sure).sure + 1))
    for home in (each for each in cells.homes_of(lo, piece) if not isinstance(each, m.Pile)):
        with b.when(both(cells.lies_in(lo, piece, home), piece.index.differs(NONE))):
            copy, index = piece.copy.within(0, home.copies - 1), piece.index.within(0, lo.areas[home].room - 1)
            lo.require_own(home, copy)
            if (told := cells.told(lo, home, copy, index)) is not None and not lo.control.trial:
                b.set(told, told + (digit - told // stride % base) * stride)
            where: list[Part] = (
                ["the piece on ", (Square(home), Atom(index, copy))]
                if isinstance(home, m.Board)
                else ["number ", (NUMBER, Atom(index + 1)), " in ", *transfers.named(home, copy)]
            )
            if announced:
                messages.message(
                    b,
                    [f"Shown: the {trait.name.replace('_', ' ')} of ", *where, " is ", (trait.type, Atom(value)), "."],
                )


def _announce(lo: Lowering, subject: m.Expr, names: Names, audience: Num) -> None:
    what: list[Part] = ["Shown: "]
    if isinstance(subject, m.Ref):
        what = ["Shown, from ", *transfers.named(subject.component, cells.copy_of(lo, subject, names)), ": "]
    messages.message(lo.b, [*what, (subject.type, formulas.value(lo, subject, names)), "."], audience, audience)


def _show_all(lo: Lowering, container: m.Container, copy: Num, audience: Num) -> None:
    b = lo.b
    lo.require_own(container, copy)
    match container:
        case m.Pile():
            with b.count(container.sort.codes) as kind:
                transfers.reveal_in_pile(lo, container, copy, kind, audience, cells.count(lo, container, copy, kind))
        case m.Stack():
            with b.count(cells.size(lo, container, copy)) as at:
                transfers.settle(lo, container, copy, at)
                transfers.reveal(lo, container, copy, at, audience)
        case m.Board():
            if container.sort:
                with b.count(container.topology.size) as at:
                    transfers.reveal(lo, container, copy, at, audience)
        case _:
            assert_never(container)


def _show_piece(lo: Lowering, piece: Atom, audience: Num) -> None:
    for home in cells.homes_of(lo, piece):
        with lo.b.when(select(piece.value.equals(NONE), 0, cells.lies_in(lo, piece, home))):
            copy = piece.copy.within(0, home.copies - 1)
            lo.require_own(home, copy)
            if isinstance(home, m.Pile):
                transfers.reveal_in_pile(lo, home, copy, piece.value.sure, audience, num(1))
            else:
                index = piece.index.within(0, lo.areas[home].room - 1)
                there = select(piece.index.equals(NONE), 0, cells.cell(lo, home, copy, index).equals(piece.value))
                with lo.b.when(there):
                    transfers.reveal(lo, home, copy, index, audience)
