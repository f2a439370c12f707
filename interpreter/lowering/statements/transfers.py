"""Takes pieces from their places and puts them in others, keeping track of which seats know them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from attrs import evolve, frozen

from gdl import model as m
from gdl.model.types import NONE, PLAYER, Piece, Square

from ...core import program as c
from ..areas import SHUFFLED, told_digits
from ..context import Lowering
from ..expressions import cells
from ..messages import Part
from ..notices import Chance, Reveal
from ..ranges import Num, both, num, select
from ..values import Atom, same, unpacked


@frozen
class Spot:
    """The place where a piece is put down."""

    container: m.Container
    copy: Num
    index: Num | None = None  # the square, if the container is a board
    under: bool = False


@frozen
class Followers:
    """The seats that can tell which piece a statement takes."""

    by_formula: Num  # the seats that know everything read by the formula that names the piece
    by_position: Num  # the seats that see where in a stack the piece lies, as they do for the top one


def named(component: m.Component, copy: Num) -> tuple[Part, ...]:
    """Return the parts of a message that name one copy of a component."""
    name, owner = component.name.replace("_", " "), component.owner
    match owner:
        case m.Shared():
            return (f"the {name}",)
        case m.EachPlayer():
            return (PLAYER, Atom(copy)), f"'s {name}"
        case m.EachSquare():
            return f"the {name} on ", (Square(owner.board), unpacked(Square(owner.board), copy))
        case m.EachKey():
            whose = ((PLAYER, Atom(copy // len(owner.keys))), "'s") if owner.copies_per_seat else ("the",)
            return *whose, f" {name} ", (owner.key_type, Atom(_key(owner, copy)))
        case _:
            assert_never(owner)


def _key(group: m.EachKey, copy: Num) -> Num:
    """Return the key of a copy within its group. This is only for messages, so it spends no slots on a table."""
    place, keys = copy % len(group.keys), group.keys
    if keys == tuple(range(keys[0], keys[0] + len(keys))):
        return place + keys[0]
    return _among(keys, place, 0)


def _among(keys: tuple[int, ...], place: Num, first: int) -> Num:
    half = len(keys) // 2
    if not half:
        return num(keys[0])
    return select(place < first + half, _among(keys[:half], place, first), _among(keys[half:], place, first + half))


def without(lo: Lowering, seats: Num, others: Num) -> Num:
    return seats & (num(lo.everyone) - others)


def put(lo: Lowering, to: Spot, code: Num, knowing: Num) -> Atom:
    """Put a piece down, and return it with its new place. The seats in `knowing` know which piece it is."""
    container = to.container
    lo.require_own(container, to.copy)
    others = lo.b.pin(without(lo, knowing, lo.knowledge.viewers(container, to.copy)))
    match container:
        case m.Pile():
            _put_in_pile(lo, container, to.copy, code, others)
            return cells.located(lo, container, to.copy, code)
        case m.Stack():
            index = _make_cell(lo, container, to.copy, to.under)
        case m.Board():
            assert to.index is not None
            index, square = to.index, (Square(container), Atom(to.index, to.copy))
            hint = "A square holds one piece. Remove or move that one first, or test `is empty`."
            lo.require(cells.cell(lo, container, to.copy, index).equals(NONE), square, " is not empty", hint=hint)
        case _:
            assert_never(container)
    set_cell(lo, container, to.copy, index, code, others)
    return cells.located(lo, container, to.copy, code, index)


def _put_in_pile(lo: Lowering, pile: m.Pile, copy: Num, code: Num, others: Num) -> None:
    b = lo.b
    _require_room(lo, pile, copy)
    b.increase(cells.count(lo, pile, copy, code))
    b.increase(cells.counted(lo, pile, copy))
    if not pile.is_open and others.fixed != 0:
        with b.count(lo.model.players) as seat:
            b.increase(cells.known_count(lo, pile, copy, seat, code), others.has(seat))
        with b.when(is_public(lo, pile, copy, others)):
            b.increase(cells.public_count(lo, pile, copy, code))


def is_public(lo: Lowering, pile: m.Pile, copy: Num, seats: Num) -> Num:
    """Return whether these seats and the pile's viewers are the whole table, and the pile keeps public counts.

    Public counts cannot be worked out as the least that any seat knows, since that could tell one seat what another has
    been dealt.
    """
    return (seats | lo.knowledge.viewers(pile, copy)).equals(lo.everyone) if lo.areas[pile].public.size else num(0)


def _make_cell(lo: Lowering, stack: m.Stack, copy: Num, under: bool) -> Num:
    """Make a stack one cell higher, and return the index of the new cell."""
    b = lo.b
    _require_room(lo, stack, copy)
    height = b.pin(cells.size(lo, stack, copy).within(0, lo.areas[stack].room - 1))
    if under:
        with b.count(height) as step:
            _shift(lo, stack, copy, b.pin(height - step - 1), 1)
    b.increase(cells.size(lo, stack, copy))
    return num(0) if under else height


def _require_room(lo: Lowering, heap: m.Heap, copy: Num) -> None:
    """Write a check that a heap is not full. It has room for all the starting pieces, so only `add` can fill it."""
    room = lo.areas[heap].room
    if heap.sort in lo.usage.added:
        lo.require(cells.size(lo, heap, copy) < room, *named(heap, copy), f" is full: its limit is {room:,} pieces")


def set_cell(
    lo: Lowering,
    container: m.Stack | m.Board,
    copy: Num,
    index: Num,
    code: Num | int,
    shown: Num | int,
    told: Num | None = None,
) -> None:
    lo.b.set(cells.cell(lo, container, copy, index), code)
    if (slot := cells.told(lo, container, copy, index)) is not None:
        lo.b.set(slot, 0 if told is None else told)
    if not container.is_open:
        lo.b.set(cells.shown(lo, container, copy, index), shown)


def _shift(lo: Lowering, stack: m.Stack, copy: Num, index: Num, by: int) -> None:
    code, shown = cells.cell(lo, stack, copy, index), cells.shown(lo, stack, copy, index)
    set_cell(lo, stack, copy, index + by, code, shown, cells.told(lo, stack, copy, index))


def take(lo: Lowering, piece: Atom, witnesses: Num, followers: Followers, missing: tuple[Part, ...]) -> tuple[Num, Num]:
    """Take a piece from its place. Return its code, and the seats that know which piece it is.

    The `witnesses` are the seats that will see the piece where it goes. A seat that cannot tell which piece was taken
    loses track of what it knew to be in that place. `missing` is the error message if the piece is not there.
    """
    b = lo.b
    homes = cells.homes_of(lo, piece)
    lo.require(piece.area.differs(NONE) if homes else num(0), *missing)
    knowing, code = b.variable(0, 0, lo.everyone), piece.value
    if is_written := any(home.sort and home.sort.written for home in homes):
        code = b.variable(code, 0, max(lo.areas[home].kinds for home in homes) - 1)
    for home in homes:
        with b.when(cells.lies_in(lo, piece, home) if len(homes) > 1 else num(1)):
            copy = piece.copy.within(0, home.copies - 1)
            lo.require_own(home, copy)
            if is_written:
                _find_written_copy(lo, home, copy, code)
            match home:
                case m.Pile():
                    lo.require(cells.count(lo, home, copy, code).differs(0), *missing)
                    b.set(knowing, take_from_pile(lo, home, copy, code, witnesses | followers.by_formula))
                case m.Stack():
                    b.set(knowing, _take_from_stack(lo, home, copy, evolve(piece, value=code), followers, missing))
                case m.Board():
                    index = piece.index.within(0, home.topology.size - 1)
                    lo.require(cells.cell(lo, home, copy, index).equals(code), *missing)
                    b.set(knowing, lo.knowledge.viewers(home, copy) | cells.shown(lo, home, copy, index))
                    set_cell(lo, home, copy, index, NONE, 0)
                case _:
                    assert_never(home)
    return code, num(lo.everyone) if all(home.is_open for home in homes) else knowing


def replace(lo: Lowering, piece: Atom, part: int, code: Num, followers: Followers, missing: tuple[Part, ...]) -> None:
    """Change one part of a piece, which then has this code. A seat that cannot follow that forgets what it may affect."""
    b, homes = lo.b, cells.homes_of(lo, piece)
    lo.require(piece.area.differs(NONE) if homes else num(0), *missing)
    for home in homes:
        with b.when(cells.lies_in(lo, piece, home) if len(homes) > 1 else num(1)):
            copy = piece.copy.within(0, home.copies - 1)
            lo.require_own(home, copy)
            if isinstance(home, m.Pile):
                lo.require(cells.count(lo, home, copy, piece.value).differs(0), *missing)
                put(lo, Spot(home, copy), code, take_from_pile(lo, home, copy, piece.value, followers.by_formula))
                continue
            if isinstance(home, m.Stack) and lo.areas[home].shuffles:
                with b.when(piece.index.equals(NONE)):
                    lo.require(cells.count(lo, home, copy, piece.value).differs(0), *missing)
                    b.increase(cells.count(lo, home, copy, piece.value), -1)
                    b.increase(cells.count(lo, home, copy, code))
            with b.when(piece.index.differs(NONE)):
                index = piece.index.within(0, lo.areas[home].room - 1)
                lo.require(cells.cell(lo, home, copy, index).equals(piece.value), *missing)
                shown, told = cells.shown(lo, home, copy, index), cells.told(lo, home, copy, index)
                set_cell(lo, home, copy, index, code, shown & followers.by_formula, told)
                _forget_told_part(lo, home, copy, index, part)
            if not home.is_open and followers.by_position.fixed != lo.everyone:
                with b.count(lo.areas[home].room) as at:
                    b.set(
                        shown := cells.shown(lo, home, copy, at), shown & (followers.by_formula | followers.by_position)
                    )
            if lo.areas[home].told.size:
                placing = followers.by_position | (followers.by_formula if isinstance(home, m.Board) else 0)
                with b.when(lo.knowledge.in_branch(placing).differs(lo.everyone)), b.count(lo.areas[home].room) as at:
                    _forget_told_part(lo, home, copy, at, part)  # or the one gap would tell which piece has changed


def lose_track(lo: Lowering, home: m.Container, copy: Num, parts: Sequence[int], knowers: Num) -> None:
    """Make all but the `knowers` forget the pieces in a secret place, and un-show these parts of them."""
    b, area = lo.b, lo.areas[home]
    if not isinstance(home, m.Pile):
        with b.count(area.room) as at:
            b.set(shown := cells.shown(lo, home, copy, at), shown & knowers)
            for part in parts:
                _forget_told_part(lo, home, copy, at, part)
    elif area.shown.size:
        with b.count(lo.model.players) as seat, b.when(~knowers.has(seat)):
            b.add(c.Fill(area.shown, ((copy * lo.model.players + seat) * area.kinds).expr, area.kinds, 0))
        if area.public.size:
            b.add(c.Fill(area.public, (copy * area.kinds).expr, area.kinds, 0))


def _forget_told_part(lo: Lowering, container: m.Stack | m.Board, copy: Num, index: Num, part: int) -> None:
    if container.sort and (told := cells.told(lo, container, copy, index)) is not None:
        digits = told_digits(container.sort, lo.usage.shown_parts[container.sort], container.span)
        if part in digits:
            weight, base = digits[part]
            lo.b.set(told, told - told // weight % base * weight)


def _find_written_copy(lo: Lowering, home: m.Container, copy: Num, code: Num) -> None:
    """Set the variable `code` to a copy of the same piece that is here, if that exact piece is not.

    Copies differ in their codes once they have been written on.
    """
    b, found = lo.b, lo.b.variable(code, code.low, code.high)
    assert isinstance(type := home.holds, Piece)

    def consider(there: Num) -> None:
        with (
            b.when(both(there.differs(NONE), there.differs(SHUFFLED))),
            b.when(same(b, type, Atom(there.within(0, code.high)), Atom(code))),
        ):
            b.set(found, there)
            b.leave(search, there.equals(code))

    with b.block() as search:
        if not isinstance(home, m.Pile):
            with b.count(lo.areas[home].room) as at:
                consider(b.pin(cells.cell(lo, home, copy, at)))
        if isinstance(home, m.Heap) and lo.areas[home].counts.size:
            with b.count(lo.areas[home].kinds) as kind, b.when(cells.count(lo, home, copy, kind).differs(0)):
                consider(kind)
    b.set(code, found)


def take_from_pile(lo: Lowering, pile: m.Pile, copy: Num, code: Num, followers: Num) -> Num:
    b, area, viewers = lo.b, lo.areas[pile], lo.knowledge.viewers(pile, copy)
    _uncount(lo, pile, copy, code)
    if not area.shown.size:
        return viewers
    b.emit(Reveal())
    knowing = b.variable(viewers, 0, lo.everyone)
    with b.count(lo.model.players) as seat:
        known = cells.known_count(lo, pile, copy, seat, code)
        with b.when(followers.has(seat)), b.when(known.differs(0)):
            b.increase(known, -1)
            b.set(knowing, knowing | seat.bit())
        if not lo.control.trial:  # nobody loses track of anything by a move that is only imagined
            with b.otherwise():
                b.add(c.Fill(area.shown, ((copy * lo.model.players + seat) * area.kinds).expr, area.kinds, 0))
    if area.public.size and not lo.control.trial:
        with b.when(is_public(lo, pile, copy, followers)):
            b.set(public := cells.public_count(lo, pile, copy, code), (public - 1).maximum(num(0)))
        with b.otherwise():
            b.add(c.Fill(area.public, (copy * area.kinds).expr, area.kinds, 0))
    return knowing


def _take_from_stack(
    lo: Lowering, stack: m.Stack, copy: Num, piece: Atom, followers: Followers, missing: tuple[Part, ...]
) -> Num:
    b, last = lo.b, lo.areas[stack].room - 1
    index, wanted = b.variable(piece.index, 0, last, maybe=True), b.variable(piece.value, SHUFFLED, piece.value.high)
    height = b.pin(cells.size(lo, stack, copy))
    there = both(index.differs(NONE), both(index.sure < height, cells.cell(lo, stack, copy, index.sure).equals(wanted)))
    with b.when(~there):
        b.set(index, NONE)
        if lo.areas[stack].shuffles:
            with b.when(cells.count(lo, stack, copy, piece.value).differs(0)):
                _uncount(lo, stack, copy, piece.value)
                b.set(wanted, SHUFFLED)
        with b.count(height) as at, b.when(cells.cell(lo, stack, copy, at).equals(wanted)):
            b.set(index, at)
        lo.require(index.differs(NONE), *missing)
    if not stack.is_open and followers.by_position.fixed != lo.everyone and not lo.control.trial:
        following = b.variable(followers.by_formula, 0, lo.everyone)
        with b.count(height) as at:  # to follow a piece that is named by what it is, a seat must know them all
            b.set(following, following & cells.shown(lo, stack, copy, at))
        with b.count(height) as at:
            b.set(shown := cells.shown(lo, stack, copy, at), shown & (following | followers.by_position))
            if (told := cells.told(lo, stack, copy, at)) is not None:  # the gap would tell which piece has gone
                b.set(told, select((following | followers.by_position).equals(lo.everyone), told, 0))
    return remove_at(lo, stack, copy, b.pin(index.sure))


def remove_at(lo: Lowering, stack: m.Stack, copy: Num, index: Num | None = None) -> Num:
    """Remove a cell from a stack, by default the top one, and return the seats that knew its piece."""
    b = lo.b
    top = b.pin(cells.size(lo, stack, copy).within(1, lo.areas[stack].room) - 1)
    knowing = b.pin(lo.knowledge.viewers(stack, copy) | cells.shown(lo, stack, copy, top if index is None else index))
    if index is not None:
        with b.count(top - index) as step:
            _shift(lo, stack, copy, b.pin(index + step + 1), -1)
    set_cell(lo, stack, copy, top, NONE, 0)
    b.set(cells.size(lo, stack, copy), top)
    if not stack.is_open:
        b.emit(Reveal())
    return knowing


def _uncount(lo: Lowering, container: m.Heap, copy: Num, code: Num) -> None:
    lo.b.increase(cells.count(lo, container, copy, code), -1)
    lo.b.increase(cells.counted(lo, container, copy), -1)


def by_chance(lo: Lowering, container: m.Heap, copy: Num) -> Num:
    """Write a chance node that draws one of a heap's unordered pieces, each as likely as any other. Return its code."""
    area, var = lo.areas[container], lo.b.var()
    start, total = copy * area.kinds, cells.counted(lo, container, copy)
    about = Chance(container.holds, lo.b.span, container.name)
    lo.chance(c.Draw(var, area.counts, start.expr, area.kinds, total.expr, area.alike), about)
    return Num(var, 0, area.kinds - 1)


def settle(lo: Lowering, stack: m.Stack, copy: Num, index: Num) -> None:
    """Let chance decide which piece is in a cell of a stack, if that cell is still shuffled."""
    if lo.areas[stack].shuffles:
        with lo.b.when(cells.cell(lo, stack, copy, index).equals(SHUFFLED)):
            code = by_chance(lo, stack, copy)
            _uncount(lo, stack, copy, code)
            lo.b.set(cells.cell(lo, stack, copy, index), code)


def shuffle(lo: Lowering, stack: m.Stack, copy: Num) -> None:
    b = lo.b
    lo.require_own(stack, copy)
    with b.count(cells.size(lo, stack, copy)) as at:
        code = b.pin(cells.cell(lo, stack, copy, at).sure)
        with b.when(code.differs(SHUFFLED)):
            b.increase(cells.count(lo, stack, copy, code.within(0, code.high)))
            set_cell(lo, stack, copy, at, SHUFFLED, 0)
    b.set(cells.counted(lo, stack, copy), cells.size(lo, stack, copy))


def reveal(lo: Lowering, component: m.Scalar | m.Stack | m.Board, copy: Num, index: Num | int, audience: Num) -> None:
    """Show the audience a value, or one cell of a stack or board."""
    if not component.is_open:
        shown = cells.shown(lo, component, copy, index)
        empty = num(0) if isinstance(component, m.Scalar) else cells.cell(lo, component, copy, index).equals(NONE)
        lo.b.set(shown, select(empty, 0, shown | without(lo, audience, lo.knowledge.viewers(component, copy))))


def reveal_in_pile(lo: Lowering, pile: m.Pile, copy: Num, code: Num, audience: Num, many: Num) -> None:
    """Show the audience that a pile holds at least `many` of a piece."""
    if not pile.is_open:
        b, many = lo.b, lo.b.pin(many.minimum(cells.count(lo, pile, copy, code)))
        with (
            b.count(lo.model.players) as seat,
            b.when(without(lo, audience, lo.knowledge.viewers(pile, copy)).has(seat)),
        ):
            b.set(known := cells.known_count(lo, pile, copy, seat, code), known.maximum(many))
        with b.when(is_public(lo, pile, copy, audience)):
            b.set(public := cells.public_count(lo, pile, copy, code), public.maximum(many))
