"""Lowers a choice among pieces that the chooser cannot see, such as a card from a rival's hand.

The options must not tell which piece is which. So an option has a *marker* in place of such a piece's code, alike
pieces are not merged into one option, and pieces that lie in no order come last. A pile has no order to choose by, so
once a piece from a pile is chosen, chance picks again among the options that look the same.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.builtins import lists as records
from gdl.model.types import NONE, NUMBER, List, Piece, item_type

from ...core import program as c
from ...core.reference import Encoding
from ..context import Binding, Lowering, Names, me
from ..expressions import cells, formulas, lists
from ..notices import FACE_DOWN_PICK, Chance
from ..ranges import Num, both, either, num, select, spanning
from ..values import Atom, Stream, Value, Visit, array, indexed, room_for

# A marker is one of these two bases plus the piece's position among the marked pieces. Both ranges lie between NONE and
# the least number that the rules can use.
_IN_ORDER = NONE + 1
_IN_NO_ORDER = _IN_ORDER + 10 * limits.PIECES
_END = _IN_NO_ORDER + 10 * limits.PIECES


def is_marker(code: Num) -> Num:
    return both(code.differs(NONE), code.sure < _END)


def _is_in_no_order(code: Num) -> Num:
    return both(code.differs(NONE), code.sure.between(_IN_NO_ORDER, _END - 1))


def lookalikes(options: Sequence[Encoding], chosen: Encoding) -> list[Encoding]:
    """Return the options among which chance picks again, in the order of its outcomes."""

    def look(option: Encoding) -> list[int]:
        return [_IN_NO_ORDER if _IN_NO_ORDER <= field < _END else field for field in option]

    return [option for option in options if look(option) == look(chosen)]


def is_always_seen(piece: Atom, chooser: Num) -> bool:
    is_own = piece.copy.expr == chooser.expr
    return all(home.is_open or (home.is_private and home.per_player and is_own) for home in piece.homes)


def _listed(domain: m.Expr) -> m.Expr:
    """Return the list that a part's pieces come from. For `2 of my left's hand`, that is the hand."""
    return domain.args[0] if isinstance(domain, m.Call) and domain.builtin is records.SUBSETS else domain


def may_be_in(lo: Lowering, domain: m.Expr, names: Names) -> bool:
    """Return whether a part of an action may be chosen among pieces that the chooser cannot see."""
    if lo.is_as_in_format_1 or not isinstance(item_type(_listed(domain).type), Piece):
        return False
    pieces: list[Atom] = []
    with lo.b.dry_run():
        formulas.stream(lo, _listed(domain), names).walk(pieces.append)
    return not all(is_always_seen(piece, me(names)) for piece in pieces)


class Spread:
    """The pieces of a list as one chooser sees them, with a marker in place of each piece that lies face down."""

    def __init__(self, lo: Lowering, domain: m.Expr, names: Names) -> None:
        self._lo, self._domain, self._names = lo, domain, names
        b, source = lo.b, lists.stored(lo, formulas.stream(lo, _listed(domain), names))
        self._type, self._room = item_type(_listed(domain).type), room_for(source)
        self._codes, self._ranges = array(b, self._room, 0, 0), list[Num]()
        length, item = lists.direct(lo, source)

        def walk(visit: Visit) -> None:
            marked = b.variable(0, 0, self._room - 1)
            with b.count(2) as is_second_round:
                alike_before = b.variable(0, 0, self._room)
                with b.count(length) as at:
                    piece, previous = item(at), item((at - 1).maximum(num(0)))
                    assert isinstance(piece, Atom) and isinstance(previous, Atom)
                    is_repeat = both(at.differs(0), lists.identical(lo, self._type, piece, previous))
                    b.set(alike_before, select(is_repeat, alike_before + 1, 0))
                    marker = b.pin(self._first_marker(piece, alike_before))
                    with b.when(marker.equals(_IN_NO_ORDER).equals(is_second_round)):
                        code = b.pin(select(marker.equals(0), piece.value, marker + marked))
                        with b.when(marker.differs(0)):
                            b.set(self._codes(marked), piece.value)
                            b.increase(marked)
                        self._ranges.append(piece.value)
                        visit(evolve(piece, value=code))

        self._pieces = lists.stored(lo, Stream(walk, source.most, source.unique))

    def _first_marker(self, piece: Atom, alike_before: Num) -> Num:
        """Return the base of the piece's marker, or 0 if the chooser knows the piece."""
        lo, chooser = self._lo, me(self._names)
        marker = lo.b.variable(0, _IN_ORDER, 0)
        for home in cells.homes_of(lo, piece):
            copy = piece.copy.within(0, home.copies - 1)
            is_out_of_sight = ~lo.knowledge.viewers(home, copy).has(chooser)
            with lo.b.when(both(both(piece.value.differs(NONE), cells.lies_in(lo, piece, home)), is_out_of_sight)):
                if isinstance(home, m.Pile) and not home.is_open:
                    known = cells.known_count(lo, home, copy, chooser, piece.value.sure)
                    lo.b.set(marker, select(alike_before < known, 0, _IN_NO_ORDER))
                elif not isinstance(home, m.Pile):
                    shown = cells.shown(lo, home, copy, piece.index.within(0, lo.areas[home].room - 1))
                    lo.b.set(
                        marker, select(piece.index.equals(NONE), _IN_NO_ORDER, select(shown.has(chooser), 0, _IN_ORDER))
                    )
        return marker

    def candidates(self) -> Stream:
        """Return the values that the part can take, with markers. Alike pieces that the chooser knows count as one."""
        lo, pieces = self._lo, self._pieces
        if self._domain is _listed(self._domain):
            return evolve(
                pieces, distinct=lists.distinct(lo, self._type, pieces, lambda piece: ~is_marker(piece.value))
            )
        assert isinstance(call := self._domain, m.Call)
        var = m.Var("", List(self._type))
        with_markers = evolve(call, args=(m.local(call.span, var), *call.args[1:]))
        subsets = formulas.stream(lo, with_markers, {**self._names, var: Binding(pieces)})

        def pruned(can_grow: Callable[[Stream, Num], Num]) -> Stream:
            assert subsets.pruned
            return subsets.pruned(lambda subset, among: can_grow(self._all_turned_up(subset), among))

        return evolve(subsets, pruned=pruned)

    def turned_up(self, candidate: Value) -> Value:
        """Return a candidate with the true pieces in place of its markers, as the rules need it."""
        if isinstance(candidate, Stream):
            return self._all_turned_up(candidate)
        assert isinstance(candidate, Atom)
        code = candidate.value
        place = select(code.sure < _IN_NO_ORDER, code.sure - _IN_ORDER, code.sure - _IN_NO_ORDER)
        true = select(is_marker(code), self._codes(place.within(0, self._room - 1)), code)
        return evolve(candidate, value=self._lo.b.pin(spanning(true.expr, self._ranges or [num(0)], true.size)))

    def _all_turned_up(self, pieces: Stream) -> Stream:
        length, item = lists.direct(self._lo, pieces)
        return indexed(self._lo.b, length, lambda at: self.turned_up(item(at)))


def pick_again(lo: Lowering, listing: c.Body, answer: c.Region, width: int) -> None:
    """Let chance replace the answer with any option that looks the same, if it has a piece that lies in no order.

    The options are listed twice more: once to count those that look the same, and once to stop at the one that chance
    picked.
    """
    b = lo.b
    chosen, is_blind = array(b, width, NONE + 1, limits.NUMBER), b.variable(0, 0, 1)

    def field(at: Num) -> Num:
        return b.load(answer, at, NONE + 1, limits.NUMBER, maybe=True)

    with b.count(width) as at:
        b.set(chosen(at), field(at))
        b.set(is_blind, either(is_blind, _is_in_no_order(field(at))))
    wanted = b.variable(-1, -1, limits.OPTIONS)
    with b.when(is_blind), b.block(repeats=True) as found:
        count = b.variable(0, 0, limits.OPTIONS)

        def at_each_option() -> None:
            with b.block() as differs:
                with b.count(width) as at:
                    old = evolve(chosen(at), maybe=True)
                    b.leave(differs, ~either(field(at).equals(old), both(*map(_is_in_no_order, (field(at), old)))))
                b.leave(found, count.equals(wanted))
                b.increase(count)

        b.body += _copied(lo, listing, at_each_option, {})
        picked, total = Num(var := b.var(), 0, limits.OPTIONS - 1), b.pin(count)
        about = Chance(NUMBER, b.span, FACE_DOWN_PICK, faces=limits.OPTIONS)
        lo.chance(c.Pick(var, total.expr, ((picked + 1).expr,)), about)
        b.set(wanted, picked)


def _copied(
    lo: Lowering, body: c.Body, in_place_of_yield: Callable[[], None], blocks: dict[c.Block, c.Block]
) -> c.Body:
    """Return a copy of the code that lists options, with other code in place of each `Yield`.

    `blocks` maps each enclosing block to its copy.
    """
    with lo.b.inside([]) as copy:
        for s in body:
            lo.b.spend(1)
            match s:
                case c.Yield():
                    in_place_of_yield()
                case c.If():
                    then, otherwise = (_copied(lo, side, in_place_of_yield, blocks) for side in c.bodies(s))
                    copy.append(evolve(s, then=then, otherwise=otherwise))
                case c.Block():
                    copy.append(blocks.setdefault(s, evolve(s)))
                    blocks[s].body = _copied(lo, s.body, in_place_of_yield, blocks)
                case c.For() | c.Fail():
                    copy.append(evolve(s, body=_copied(lo, s.body, in_place_of_yield, blocks)))
                case c.Break():
                    copy.append(evolve(s, block=blocks[s.block]))
                case _:
                    copy.append(evolve(s))
    return copy
