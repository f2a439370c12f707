"""Makes seats forget the values that may have changed behind their backs.

Say that a seat has been shown one player's role, and then somebody secretly swaps two roles. If the seat forgot that
role only when it was one of the two, its view would tell which were swapped. So before any code that a secret decides
whether to run, the seats that do not know the secret forget every value that the code could set, whether or not it
will. They also lose track of the pieces of any sort whose parts it could set in secret.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from attrs import frozen

from gdl import model as m
from gdl.analysis.walking import blocks_of, inner_blocks, statements, targets_of
from gdl.model.builtin import BoardRead
from gdl.model.types import List, item_type

from ..builder import leave_on_failure
from ..context import Lowering, Names
from ..expressions import cells, formulas
from ..ranges import Num
from ..statements import transfers
from ..values import Value


@frozen
class _Range:
    """The values that a name may have, which are the items of `formula`. `ranges` covers the names in that formula."""

    formula: m.Expr
    ranges: Ranges


# The ranges of the names that the code in doubt binds itself. None stands for any value at all.
Ranges = Mapping[m.Var, _Range | None]


def about(lo: Lowering, blocks: Sequence[m.Block], names: Names, knowers: Num) -> None:
    """Make every seat but the `knowers` forget whatever the blocks could set."""
    _forget_all(lo, (found for block in blocks for found in _targets(block, {})), names, knowers)
    _lose_track(lo, blocks, knowers)


def about_action(lo: Lowering, action: m.Action, given: Names, knowers: Num) -> None:
    """Make every seat but the `knowers` forget whatever the action could set, whichever parts are chosen for it."""
    _forget_all(lo, _in_action(action, {}), given, knowers)
    while action.next_part:
        action = action.next_part
    _lose_track(lo, blocks_of(action.routine), knowers)


def _lose_track(lo: Lowering, blocks: Sequence[m.Block], knowers: Num) -> None:
    b, secret = lo.b, lo.analysis.secret_alterations
    inside = statements(blocks, offers=False) if secret and not lo.control.trial else ()
    changes = {
        (item_type(each.pieces.type), each.index) for each in inside if isinstance(each, m.Alter) and each in secret
    }
    for home in lo.areas:
        parts = sorted(part for type, part in changes if type == home.holds)
        if parts and isinstance(home, m.Container) and not home.is_open:
            many = home.owner.copies_per_seat if lo.sealed else home.copies
            with b.when(knowers.differs(lo.everyone)), b.count(many) as at:
                copy = b.pin(at + lo.sealed.seat * many if lo.sealed else at)
                transfers.lose_track(lo, home, copy, parts, knowers | lo.knowledge.viewers(home, copy))


def _forget_all(lo: Lowering, targets: Iterable[tuple[m.Target, Ranges]], names: Names, knowers: Num) -> None:
    if lo.control.trial or not lo.can_be_forgotten:
        return
    for target, ranges in targets:
        if target.component in lo.can_be_forgotten:
            _forget(lo, target, ranges, names, knowers)


def _targets(block: m.Block, ranges: Ranges) -> Iterator[tuple[m.Target, Ranges]]:
    for s in block:
        yield from ((target, ranges) for target in targets_of(s))
        match s:
            case m.Let():
                ranges = {**ranges, s.var: _single(s.value, ranges)}
            case m.Pick():
                ranges = {**ranges, s.var: _Range(s.source, ranges)}
            case m.For():
                yield from _targets(s.body, {**ranges, s.var: _Range(s.source, ranges)})
            case m.As() | m.AtOnce():
                yield from _targets(s.body, {**ranges, m.ME: _Range(s.players, ranges)})
            case m.Do():
                yield from _in_layers(s.routine.layers, [_single(arg, ranges) for arg in s.args], ranges)
            case m.DoBase():
                yield from _in_layers([s.layer], [_single(arg, ranges) for arg in s.args], ranges)
            case _:
                for inner in inner_blocks(s, offers=False):
                    yield from _targets(inner, ranges)


def _single(formula: m.Expr, ranges: Ranges) -> _Range | None:
    return None if isinstance(formula.type, List) else _Range(formula, ranges)


def _in_layers(
    layers: Iterable[m.Layer], args: list[_Range | None], ranges: Ranges
) -> Iterator[tuple[m.Target, Ranges]]:
    for layer in layers:
        yield from _targets(layer.body, {**ranges, **dict(zip(layer.params, args, strict=True))})


def _in_action(action: m.Action, ranges: Ranges) -> Iterator[tuple[m.Target, Ranges]]:
    """Yield each target that the action could set, following its later parts if it is chosen part by part."""
    for var, domain in zip(action.chosen, action.domains, strict=True):
        ranges = {**ranges, var: None if isinstance(var.type, List) else _Range(domain, ranges)}
    if action.next_part:
        yield from _in_action(action.next_part, ranges)
    else:
        args = [_single(m.local(action.span, var), ranges) for var in action.params]
        yield from _in_layers(action.routine.layers, args, ranges)


def _forget(lo: Lowering, target: m.Target, ranges: Ranges, names: Names, knowers: Num) -> None:
    """Make the other seats forget the copies that the target could name, or every copy if that is not public.

    In a sealed block, "every copy" means only those of the acting seat.
    """
    b, value, owner = lo.b, target.component, target.ref.owner

    def forget(copy: Num) -> None:
        b.set(shown := cells.shown(lo, value, copy), shown & knowers)

    if target.var and target.owners:
        ranges = {**ranges, target.var: _Range(target.owners, ranges)}
    if owner and _is_public(lo, owner, ranges, names):
        with b.block() as attempt:
            _each_way(lo, _free_names(owner), ranges, names, lambda inner: forget(cells.copy_of(lo, target.ref, inner)))
        leave_on_failure(attempt.body, attempt)
    else:
        many = value.owner.copies_per_seat if lo.sealed else value.copies
        with b.count(many) as copy:
            forget(copy + lo.sealed.seat * many if lo.sealed else copy)


def _free_names(formula: m.Expr) -> list[m.Var]:
    parts = list(m.within(formula))
    bound = {part.var for part in parts if isinstance(part, m.Over)}
    bound |= {var for part in parts if isinstance(part, m.Apply) for var in part.rule.params if var is not m.ME}
    return list(dict.fromkeys(part.var for part in parts if isinstance(part, m.Local) and part.var not in bound))


def _is_public(lo: Lowering, formula: m.Expr, ranges: Ranges, names: Names) -> bool:
    """Return whether everyone can tell which values the formula may have, and the code in doubt cannot change them."""
    if any(isinstance(part, m.Ref) and not isinstance(part.component, m.Board) for part in m.within(formula)):
        return False
    if any(isinstance(part, m.Call) and part.builtin.board_read is not BoardRead.NOTHING for part in m.within(formula)):
        return False
    for var in _free_names(formula):
        if var in lo.usage.reassigned:
            return False
        if var in ranges:
            if not ((known := ranges[var]) and _is_public(lo, _unfiltered(known.formula), known.ranges, names)):
                return False
        elif var not in names or names[var].seen is not None:
            return False
    return True


def _unfiltered(formula: m.Expr) -> m.Expr:
    return _unfiltered(formula.source) if isinstance(formula, m.Filter | m.While | m.Best) else formula


def _each_way(lo: Lowering, free: list[m.Var], ranges: Ranges, names: Names, visit: Callable[[Names], None]) -> None:
    """Write loops that run the code of `visit` for each combination of values that the `free` names may have."""
    if not free:
        return visit(names)
    var, *rest = free
    if not (known := ranges.get(var)):
        return _each_way(lo, rest, ranges, names, visit)
    source = _unfiltered(known.formula)

    def with_value(item: Value) -> None:
        _each_way(lo, rest, ranges, names, lambda others: visit(formulas.given(lo, others, var, item)))

    _each_way(
        lo, _free_names(source), known.ranges, names, lambda inner: formulas.stream(lo, source, inner).walk(with_value)
    )
