"""Lowers the statements that move pieces: `move`, `add`, `remove`, `draw` and `shuffle`, or that change one."""

from __future__ import annotations

from attrs import evolve

from gdl import model as m
from gdl.analysis.announcements import is_announced
from gdl.builtins import boards
from gdl.builtins import lists as list_records
from gdl.model.types import NONE, PLAYER, List, Piece, Square, container_of, item_type

from .. import locals, messages
from ..context import Lowering, Names, as_player
from ..expressions import cells, formulas, lists
from ..expressions.pieces import altered
from ..messages import Part
from ..ranges import Num, both, num
from ..secrets.knowledge import Watch
from ..values import Atom, Stream, Value, pinned
from . import transfers
from .transfers import Followers, Spot

_MOST_GLIMPSED = 12  # a heap with more pieces than this is cleared without a glimpse


def follow_arrows(lo: Lowering, board: m.Board, square: Atom, who: tuple[Part, ...], audience: Num) -> Atom:
    """Follow a board's arrows from a square, announcing each, and return the square at which they end."""
    if not board.arrows:
        return square
    b, size = lo.b, board.topology.size
    here = b.variable(square.value, 0, size - 1)
    with b.block(repeats=True) as resting:
        head = b.pin(b.look_up([board.arrows.get(at, NONE) for at in range(size)], here))
        b.leave(resting, head.equals(NONE))
        b.set(here, head)
        messages.message(b, [*who, " follows the arrow to ", (Square(board), Atom(here, square.copy)), "."], audience)
    return Atom(b.pin(here), square.copy)


def spot_of(lo: Lowering, destination: m.Destination, names: Names) -> Spot:
    place = destination.place
    if isinstance(place.type, Square):
        square = formulas.present(lo, place, names)
        return Spot(place.type.board, square.copy, square.value)
    heap, copy = cells.heap(lo, place, names)
    return Spot(heap, lo.b.pin(copy), under=destination.under)


def _land(lo: Lowering, to: Spot, code: Num, knowing: Num) -> Atom:
    if isinstance(to.container, m.Board) and to.index is not None:
        resting = follow_arrows(lo, to.container, Atom(to.index, to.copy), ("The piece",), num(lo.everyone))
        to = evolve(to, index=resting.value)
    return transfers.put(lo, to, code, knowing)


def _picked_out(lo: Lowering, formula: m.Expr, names: Names) -> tuple[Stream, Watch]:
    """Return the pieces that a formula names before any has moved, and the watch that says who knows which they are."""
    with lo.knowledge.watching() as watch:
        value = formulas.value(lo, formula, names)
        pieces = lists.stored(lo, value) if isinstance(value, Stream) else lists.written_out(lo, [value])
    return pieces, watch


def _is_unseen(lo: Lowering) -> bool:
    """Return whether other seats cannot even tell that this statement runs."""
    return lo.sealed is not None or lo.knowledge.in_secret_branch


def add(lo: Lowering, statement: m.Add, names: Names) -> None:
    to = spot_of(lo, statement.destination, names)
    pieces, watch = _picked_out(lo, statement.pieces, names)
    knowing = num(0) if _is_unseen(lo) else watch.seen

    def add_one(piece: Atom) -> None:
        _land(lo, to, lo.known(piece.value, statement.pieces.span), knowing)

    pieces.walk(add_one)


def move(lo: Lowering, statement: m.Move, names: Names) -> None:
    to = spot_of(lo, statement.destination, names)
    is_whole_stack = not statement.source and isinstance(container_of(statement.pieces.type), m.Stack)
    if is_whole_stack and isinstance(to.container, m.Stack):  # the stack keeps its order, so settle its pieces first
        stack, copy = cells.stack(lo, statement.pieces, names)
        with lo.b.count(cells.size(lo, stack, copy)) as at:
            transfers.settle(lo, stack, copy, at)
    _transfer(lo, statement.pieces, statement.source, to, names)


def pass_on(lo: Lowering, statement: m.Pass, names: Names) -> None:
    """Lower `pass`. Every player's pieces are picked out before any move."""
    var = m.Var("", List(item_type(statement.pieces.type)))
    seats = [{**names, **as_player(num(seat))} for seat in range(lo.model.players)]
    pieces = (
        statement.pieces
        if isinstance(statement.pieces.type, List)
        else m.call(statement.span, list_records.LISTING, statement.pieces)
    )
    picked = [(locals.evaluate(lo, var, pieces, own), spot_of(lo, statement.destination, own)) for own in seats]
    for own, (binding, to) in zip(seats, picked, strict=True):
        _transfer(lo, m.local(statement.pieces.span, var), None, to, {**own, var: binding})


def remove(lo: Lowering, statement: m.Remove, names: Names) -> None:
    _transfer(lo, statement.pieces, statement.source, None, names)


def alter(lo: Lowering, statement: m.Alter, names: Names) -> None:
    """Lower `set PIECE's PART`. A seat still knows the piece if it knew it, and can tell what became of it."""
    b, type, formula = lo.b, item_type(statement.pieces.type), statement.pieces
    assert isinstance(type, Piece)
    with lo.knowledge.watching() as of_value:
        value = b.pin(formulas.atom(lo, statement.value, names).value)
    chosen, watch = _picked_out(lo, formula, names)
    is_on_a_square = isinstance(formula, m.Call) and formula.builtin is boards.PIECE
    by_position = lo.knowledge.in_branch(num(lo.everyone)) if is_on_a_square else _who_sees_position(lo, formula, names)
    followers = Followers(b.pin(_who_follows(lo, watch) & of_value.seen), b.pin(by_position))
    binding = names[formula.var] if isinstance(formula, m.Local) and formula.type == type else None

    def alter_one(piece: Atom) -> None:
        piece = evolve(piece, value=lo.known(piece.value, formula.span))
        code = b.pin(altered(lo, type.sort, piece.value, statement.index, value))
        transfers.replace(
            lo, piece, statement.index, code, followers, ((type, piece), " is no longer where it was found")
        )
        if binding and binding.cells:
            b.set(binding.cells.value, code)
            if binding.seen is not None:
                b.set(binding.seen, binding.seen & of_value.seen)

    chosen.walk(alter_one)


def _transfer(lo: Lowering, formula: m.Expr, source: m.Expr | None, to: Spot | None, names: Names) -> None:
    """Move the pieces that a formula names to a spot, or out of the game if `to` is None."""
    b, type = lo.b, item_type(formula.type)
    witnesses = b.pin(lo.knowledge.viewers(to.container, to.copy) if to else 0)
    is_whole = container_of(formula.type) is not None and not source
    if is_whole:
        _glimpse_before_clearing(lo, formula, names)
    origin = cells.heap(lo, source, names) if source else None
    pieces, watch = _picked_out(lo, formula, names)
    by_position = b.pin(lo.everyone if is_whole else num(0) if source else _who_sees_position(lo, formula, names))
    followers = Followers(b.pin(lo.everyone if is_whole else _who_follows(lo, watch)), by_position)
    binding = names[formula.var] if isinstance(formula, m.Local) else None

    def transfer_one(piece: Atom) -> None:
        piece = evolve(piece, value=lo.known(piece.value, formula.span))
        where: tuple[Part, ...] = (" is no longer where it was found",)
        if origin:
            piece = cells.located(lo, origin[0], b.pin(origin[1]), piece.value)
            where = " is not in ", *transfers.named(*origin)
        if is_whole:  # pieces go from the bottom up, so each is lowest when its turn comes
            piece = evolve(piece, index=num(0))
        code, knowing = transfers.take(lo, piece, witnesses, followers, ((type, piece), *where))
        place = _land(lo, to, code, knowing) if to else None
        if binding:
            locals.relocate(lo, binding, place)

    pieces.walk(transfer_one)
    if binding:
        locals.disclose(lo, binding, witnesses)


def _who_follows(lo: Lowering, watch: Watch) -> Num:
    """Return the seats that know everything that the watch read, and also know that this statement runs."""
    return lo.knowledge.in_branch(watch.seen & lo.sealed.seat.bit() if lo.sealed else watch.seen)


def _who_sees_position(lo: Lowering, formula: m.Expr, names: Names) -> Num:
    """Return the seats that see where in a stack a piece is taken from, as in `my stack's top` or `my stack[place]`."""
    if not (isinstance(formula, m.Call) and formula.args and isinstance(container_of(formula.args[0].type), m.Stack)):
        return num(0)
    if formula.builtin in (list_records.TOP, list_records.BOTTOM):
        return num(lo.everyone)
    if formula.builtin not in (list_records.AT, list_records.FIRST, list_records.LAST):
        return num(0)
    with lo.knowledge.watching() as watch:
        for place in formula.args[1:]:
            formulas.atom(lo, place, names)
    return _who_follows(lo, watch)


def _glimpse_before_clearing(lo: Lowering, formula: m.Expr, names: Names) -> None:
    """Emit a glimpse of a small shared heap that is about to be cleared.

    A trick, for example, is swept away as soon as its last card is laid, and nobody would see it otherwise.
    """
    heap = container_of(formula.type)
    if isinstance(heap, m.Heap) and heap.is_open and isinstance(heap.owner, m.Shared) and heap not in lo.usage.shuffled:
        size = cells.size(lo, heap, num(0))
        with lo.b.when(both(size.differs(0), size < _MOST_GLIMPSED + 1)):
            pieces = formulas.value(lo, formula, names)
            messages.glimpse(lo.b, lo.areas[heap].number, num(0), formula.type, pieces, num(lo.everyone))


def shuffle(lo: Lowering, statement: m.Shuffle, names: Names) -> None:
    stack, copy = cells.stack(lo, statement.stack, names)
    copy = lo.b.pin(copy)
    if statement.pieces:
        _transfer(lo, statement.pieces, None, Spot(stack, copy), names)
    transfers.shuffle(lo, stack, copy)


def draw(lo: Lowering, statement: m.Draw, names: Names) -> Names:
    """Lower `draw`, and return the names that are in scope after it."""
    b, (heap, copy) = lo.b, cells.heap(lo, statement.source, names)
    copy, to = b.pin(copy), spot_of(lo, statement.destination, names)
    if statement.count:
        with b.count(formulas.sure(lo, statement.count, names)):
            _draw_one(lo, heap, copy, to)
        return names
    piece, knowing = _draw_one(lo, heap, copy, to)
    seen = b.pin(knowing | lo.knowledge.viewers(to.container, to.copy))
    if is_announced(statement) and m.ME in names:
        _announce_draw(lo, names[m.ME].value, piece, heap, copy)
    if not statement.var:
        return names
    is_public = heap.is_open or to.container.is_open
    return {**names, statement.var: locals.bind(lo, statement.var, piece, None if is_public else seen)}


def _announce_draw(lo: Lowering, player: Value, piece: Atom, heap: m.Heap, copy: Num) -> None:
    """Tell who draws what. Name the heap too if it is another player's, or is a pile such as a hand."""
    assert isinstance(player, Atom)

    def tell(*source: Part) -> None:
        messages.message(lo.b, [(PLAYER, player), " draws ", (heap.holds, piece), *source, "."])

    if not (per_seat := heap.owner.copies_per_seat):
        return tell()
    if isinstance(heap, m.Pile):
        return tell(" from ", *transfers.named(heap, copy))
    with lo.b.when((copy // per_seat).differs(player.value)):
        tell(" from ", *transfers.named(heap, copy))
    with lo.b.otherwise():
        tell()


def _draw_one(lo: Lowering, heap: m.Heap, copy: Num, to: Spot) -> tuple[Atom, Num]:
    """Draw one piece. Return the piece at its new place, and the seats that knew it before it was drawn."""
    b, hint = lo.b, "Test `is empty` first, or declare what it is `refilled from`."
    if heap.is_refilled:
        hint = "What it is refilled from is empty too. Draw only if one of the two `is not empty`."
        with b.when(cells.size(lo, heap, copy).equals(0)):
            _refill(lo, heap, copy)
    words = "there is nothing to draw from ", *transfers.named(heap, copy)
    lo.require(cells.size(lo, heap, copy).differs(0), *words, hint=hint)
    lo.require_own(heap, copy)
    if isinstance(heap, m.Pile):
        code = transfers.by_chance(lo, heap, copy)
        witnesses = lo.knowledge.viewers(to.container, to.copy)
        knowing = transfers.take_from_pile(lo, heap, copy, code, witnesses)
    else:
        top = cells.end_index(lo, heap, copy, top=True)
        transfers.settle(lo, heap, copy, top)
        code = b.pin(cells.cell(lo, heap, copy, top).within(0, heap.sort.codes - 1))
        knowing = transfers.remove_at(lo, heap, copy)
        if lo.control.trial and not heap.is_open:  # nobody sees the piece until the move is really made
            lo.knowledge.read(knowing)
    return pinned(b, _land(lo, to, code, knowing)), knowing


def _refill(lo: Lowering, heap: m.Heap, copy: Num) -> None:
    _transfer(lo, lo.model.refills[heap], None, Spot(heap, copy), as_player(copy) if heap.per_player else {})
    if isinstance(heap, m.Stack):
        transfers.shuffle(lo, heap, copy)
    with lo.b.when(cells.size(lo, heap, copy).differs(0)):
        words = ["Nothing is left in ", *transfers.named(heap, copy), ", so it is refilled and shuffled."]
        messages.message(lo.b, words)
