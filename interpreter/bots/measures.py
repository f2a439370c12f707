"""Writes core code for the *measures*: the numbers by which bots judge a position.

They come from the wins, the score and the components. Self-play finds out which of them matter, and whether more is
better. A measure that would raise an error reads as 0.
"""

from __future__ import annotations

import contextlib
import enum
import functools
from collections.abc import Callable, Container, Iterator

from attrs import frozen

from gdl import limits
from gdl import model as m
from gdl.diagnostics import RulesError
from gdl.model.types import NONE, NUMBER, TRUTH

from ..core import liveness
from ..core import program as c
from ..core.reference import Failure
from ..lowering.builder import close_gaps, leave_on_failure
from ..lowering.context import Claims, Lowering, as_player
from ..lowering.expressions import cells, formulas, players
from ..lowering.game import Lowered
from ..lowering.ranges import Num, num, select
from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from .soft_conditions import NEVER, guarded

_MOST_WORK = 20_000  # a seat's measure that may run more statements is left out, unless it is a score
_MOST_COUNTED = 100_000  # the work of all the measures on the first state, as the reference interpreter counts it
_ROUNDS = 10  # the number of rounds that is assumed for a loop with no bound
_MOST_KINDS = 16  # a shared place with more kinds of piece than this gives no measures
_MOST_CELLS = 400  # a component with more cells than this gives no measures
_MOST_MEASURES = 40  # the most measures from components, for the table and for each seat


class Role(enum.Enum):
    """What a measure stands for, which decides its weight before any self-play."""

    PROMISE = enum.auto()  # the promise of all the wins together; see `soft_conditions.py`
    DISTANCE = enum.auto()  # the distance from one win
    SCORE = enum.auto()
    BOT_SCORE = enum.auto()
    OTHER = enum.auto()


@frozen(eq=False)
class Measures:
    """A game's measures, and the code that computes them.

    `code` emits the table's measures. Then for each seat it emits its team as a mask, its own measures, and its
    promise.
    """

    code: c.Procedure
    common: int  # how many measures the table has
    own: tuple[Role, ...]
    work: int  # a rough bound on the number of statements that `code` runs

    def count(self, players: int) -> int:
        return self.common + players * (1 + len(self.own))


Reading = Callable[[], Num]  # writes the code of one measure


def lower_measures(game: CompiledGame) -> Measures:
    """Return the game's measures. Their code reads the game's state, but is in a separate program.

    A bound on a measure's work is often far too high. So the distances from the wins are tried out on the first state,
    and the bound decides only if they prove to be slow.
    """
    measures, meter = _lowered(game.model, game.lowered, (Role.SCORE, Role.BOT_SCORE, Role.DISTANCE)), [_MOST_COUNTED]
    try:
        if measures.work > _MOST_WORK:
            game.machine.call(measures.code, game.start().snapshot.slots, meter)
    except (Failure, PlayError):
        return _lowered(game.model, game.lowered, (Role.SCORE, Role.BOT_SCORE))
    return measures


def _lowered(model: m.Model, lowered: Lowered, may_be_slow: Container[Role]) -> Measures:
    lo = Lowering(model, lowered.analysis, Claims(False, frozenset(), frozenset()))
    lo.areas, lo.progress = lowered.areas, lowered.progress
    b, roles = lo.b, []
    common = [] if model.bot_score else list(_of_the_table(lo))[:_MOST_MEASURES]
    with b.procedure() as code:
        for reading in common:
            _emit(lo, reading)
        with b.count(model.players) as seat:
            names, promise = as_player(seat), b.variable(0, 0, NEVER)
            _emit(lo, lambda: players.mask_of(lo, model.partners, names) if model.partners else num(0))
            for role, reading in _of_a_seat(lo, lowered, seat, promise):
                if _emit(lo, reading, role in may_be_slow):
                    roles.append(role)
            b.add(c.Emit(0, promise.expr))
    liveness.finish_procedure(b.program, close_gaps(code.body))
    return Measures(code, len(common), (*roles, Role.PROMISE), _work(code.body))


def _emit(lo: Lowering, reading: Reading, may_be_slow: bool = True) -> bool:
    """Write the code that emits one measure, and return True. Return False if it is left out as too slow."""
    b = lo.b
    result = b.variable(0, -limits.NUMBER, limits.NUMBER)
    attempt = c.Block([])
    with contextlib.suppress(RulesError), b.inside([]) as code:  # the program is at the limit on its size
        b.set(result, reading())
        attempt.body = code
    leave_on_failure(attempt.body, attempt)
    if not may_be_slow and _work(attempt.body) > _MOST_WORK:
        return False
    b.body += [attempt, c.Emit(0, result.expr)]
    return True


def _work(body: c.Body) -> int:
    total = 0
    for s in body:
        rounds = 1
        if isinstance(s, c.For):
            rounds = s.most
        elif isinstance(s, c.Block) and s.repeats:
            rounds = _ROUNDS
        total += 1 + rounds * max(map(_work, c.bodies(s)), default=0)
    return total


def _of_a_seat(lo: Lowering, lowered: Lowered, seat: Num, promise: Num) -> Iterator[tuple[Role, Reading]]:
    """Yield a seat's measures with their roles. The code for each distance from a win also adds to `promise`."""
    model, names = lo.model, as_player(seat)

    def distance(win: m.Claim) -> Num:
        found = guarded(lo, win.condition.body, names)
        lo.b.set(promise, (promise + found.promise).minimum(num(NEVER)))
        return select(found.distance < NEVER, found.distance, 0)

    if model.bot_score:
        yield Role.BOT_SCORE, functools.partial(formulas.sure, lo, model.bot_score, names)
        return
    for win in lowered.endings:
        if win.kind.is_win and not win.condition.params:
            yield Role.DISTANCE, functools.partial(distance, win)
    if model.score:
        yield Role.SCORE, functools.partial(formulas.sure, lo, model.score, names)
    for reading in list(_of_components(lo, seat))[:_MOST_MEASURES]:
        yield Role.OTHER, reading


def _of_components(lo: Lowering, seat: Num) -> Iterator[Reading]:
    """Yield a seat's measures from the components: whether it is active, and how much of each thing it has.

    A number that belongs to the table counts for the active seat.
    """
    yield lambda: lo.progress.active.equals(seat)
    for component in _small_components(lo):
        many = component.owner.copies_per_seat
        total = functools.partial(_sum, lo, seat * many, many)
        if isinstance(component, m.Scalar):
            if many and _is_amount(component):
                yield functools.partial(total, functools.partial(_amount, lo, component))
            if many and NONE in component.initial and not component.on_board:
                yield functools.partial(total, functools.partial(_is_set, lo, component))
            if not many and component.copies == 1 and isinstance(component, m.Variable) and _is_amount(component):
                yield functools.partial(_if_active, lo, component, seat)
        elif many and isinstance(component, m.Heap):
            yield functools.partial(total, functools.partial(cells.size, lo, component))
        elif many and isinstance(component, m.Board) and component.sort:
            squares = many * component.topology.size
            yield functools.partial(_sum, lo, seat * squares, squares, functools.partial(_is_set, lo, component))


def _of_the_table(lo: Lowering) -> Iterator[Reading]:
    """Yield the table's measures: how many of each piece are in each shared place, and how far along they lie."""
    for component in _small_components(lo):
        kinds = lo.areas[component].kinds
        if component.owner.copies_per_seat or not isinstance(component, m.Board | m.Pile) or kinds > _MOST_KINDS:
            continue
        places = component.topology.size if isinstance(component, m.Board) else component.copies
        for kind in range(kinds):
            count = functools.partial(_count, lo, component, kind)
            yield functools.partial(_sum, lo, num(0), places, count)
            if places > 1 and kinds <= lo.model.players:
                yield functools.partial(_sum, lo, num(0), places, functools.partial(_by_place, count))


def _small_components(lo: Lowering) -> Iterator[m.Component]:
    for component, area in lo.areas.items():
        squares = area.room if isinstance(component, m.Board) else 1
        if (component.owner.copies_per_seat or component.copies) * squares <= _MOST_CELLS:
            yield component


def _sum(lo: Lowering, first: Num, many: int, term: Callable[[Num], Num]) -> Num:
    total = lo.b.variable(0, -limits.NUMBER, limits.NUMBER)
    with lo.b.count(many) as at:
        lo.b.increase(total, term(lo.b.pin(first + at)))
    return total


def _is_amount(scalar: m.Scalar) -> bool:
    return scalar.holds in (NUMBER, TRUTH) or m.on_track(scalar.holds)


def _amount(lo: Lowering, scalar: m.Scalar, copy: Num) -> Num:
    value = cells.cell(lo, scalar, copy)
    return select(value.equals(NONE), 0, value.sure)


def _if_active(lo: Lowering, scalar: m.Scalar, seat: Num) -> Num:
    return select(lo.progress.active.equals(seat), _amount(lo, scalar, num(0)), 0)


def _is_set(lo: Lowering, component: m.Scalar | m.Board, at: Num) -> Num:
    return cells.cell(lo, component, num(0), at).differs(NONE)


def _count(lo: Lowering, place: m.Board | m.Pile, kind: int, at: Num) -> Num:
    if isinstance(place, m.Board):
        return cells.cell(lo, place, num(0), at).equals(kind)
    return cells.count(lo, place, at, num(kind))


def _by_place(count: Callable[[Num], Num], at: Num) -> Num:
    return count(at) * at
