"""Lowers a formula to a value, writing whatever loops and checks it takes."""

from __future__ import annotations

from collections.abc import Callable

from gdl import limits
from gdl import model as m
from gdl.diagnostics import error
from gdl.things import NONE, TEXT, List, Piece, Sort

from . import groups, holders, lists, prose, squares
from .context import Binding, Lowering, Names
from .notices import TraitText
from .numbers import Num, both, either, num, select
from .values import Atom, Prose, Stream, Value, Visit, constant, indexed, junction, pinned, same

_LARGEST = 30  # nodes in one expression, before it is given a variable


def value(lo: Lowering, formula: m.Expr, names: Names) -> Value:
    b = lo.b
    b.spend(1)
    if lo.depth > limits.EXPANDED_NESTING:
        raise error(f"rules and steps are nested more than {limits.EXPANDED_NESTING} deep here", formula.span)
    outer, b.span = b.span, formula.span
    lo.depth += 1
    result = _value(lo, formula, names)
    lo.depth -= 1
    b.span = outer
    return pinned(b, result) if isinstance(result, Atom) and result.value.size > _LARGEST else result


def atom(lo: Lowering, formula: m.Expr, names: Names) -> Atom:
    result = value(lo, formula, names)
    assert isinstance(result, Atom)
    return result


def stream(lo: Lowering, formula: m.Expr, names: Names) -> Stream:
    result = value(lo, formula, names)
    return result if isinstance(result, Stream) else lists.written_out(lo, [result])


def sure(lo: Lowering, formula: m.Expr, names: Names) -> Num:
    """A number, truth or player that must not be `none`."""
    return lo.known(atom(lo, formula, names).value, formula.span)


def present(lo: Lowering, formula: m.Expr, names: Names) -> Atom:
    """A piece or square that must not be `none`."""
    found = pinned(lo.b, atom(lo, formula, names))
    return Atom(lo.known(found.value, formula.span), found.copy, found.store, found.index, found.homes)


def given(lo: Lowering, names: Names, var: m.Var, item: Value) -> Names:
    return {**names, var: Binding(pinned(lo.b, item) if isinstance(item, Atom) else item)}


def _value(lo: Lowering, formula: m.Expr, names: Names) -> Value:
    match formula:
        case m.Const():
            return constant(lo.b, formula.type, [formula.value], num(0))
        case m.Local():
            return read(lo, names[formula.var])
        case m.Place():
            return holders.contents(lo, formula.store, holders.copy_of(lo, formula, names))
        case m.Apply():
            inner = names
            for param, arg in zip(formula.rule.params, formula.args, strict=True):
                item = Atom(sure(lo, arg, names)) if param is m.ME else value(lo, arg, names)
                inner = given(lo, inner, param, item)
            return value(lo, formula.rule.body, inner)
        case m.Text():
            return Prose(lambda: prose.text(lo, formula, names))
        case m.Over():
            return lists.over(lo, formula, names)
    assert isinstance(formula, m.Op)
    return (_OPERATIONS.get(formula.name) or lists.OPERATIONS.get(formula.name) or squares.OPERATIONS[formula.name])(
        lo, formula, names
    )


def read(lo: Lowering, binding: Binding) -> Value:
    if binding.seen is not None:
        lo.saw(binding.seen, binding.secrets)
    return binding.value


def limited(lo: Lowering, result: Num) -> Num:
    most = limits.NUMBER
    if result.low < -most or result.high > most:
        result = lo.b.pin(result)
        lo.require(result.between(-most, most), f"`{lo.b.span.text}` is beyond the limit of {most:,}")
    return result.within(-most, most)


def _arithmetic(lo: Lowering, op: m.Op, names: Names) -> Value:
    left, right = (sure(lo, arg, names) for arg in op.args)
    if op.name in ("<", "<="):
        return Atom(left < right if op.name == "<" else left <= right)
    if op.name in ("/", "remainder"):
        right = lo.b.pin(right)
        lo.require(right.differs(0), f"`{op.args[1].span.text}` is 0, and nothing can be divided by 0")
        right = num(1) if right.fixed == 0 else right
        return Atom(left // right if op.name == "/" else left % right)
    return Atom(limited(lo, left + right if op.name == "+" else left - right if op.name == "-" else left * right))


def _absolute(lo: Lowering, op: m.Op, names: Names) -> Value:
    number = lo.b.pin(sure(lo, op.args[0], names))
    return Atom(number.most(num(0) - number).within(0, limits.NUMBER))


def _logic(lo: Lowering, op: m.Op, names: Names) -> Value:
    b, left = lo.b, sure(lo, op.args[0], names)
    if op.name == "not":
        return Atom(~left)
    if left.fixed is not None:
        return Atom(left if bool(left.fixed) == (op.name == "or") else sure(lo, op.args[1], names))
    with b.inside([]) as code:
        right = sure(lo, op.args[1], names)
    if not code:
        return Atom(both(left, right) if op.name == "and" else either(left, right))
    result = b.variable(left, 0, 1)
    with b.when(result if op.name == "and" else ~result):
        b.body += code
        b.set(result, right)
    return Atom(result)


def _conditional(lo: Lowering, op: m.Op, names: Names) -> Value:
    b, condition = lo.b, sure(lo, op.args[0], names)
    if condition.fixed is not None:
        return value(lo, op.args[1 if condition.fixed else 2], names)
    if op.type is TEXT or isinstance(op.type, List):
        return _either_list(lo, op, names, b.pin(condition))
    result, codes, sides = junction(b), [], []
    for side in op.args[1:]:
        with b.inside([]) as code:
            sides.append(atom(lo, side, names))
        codes.append(code)
    if not any(codes) and not any(side.homes for side in sides) and sides[0].copy.expr == sides[1].copy.expr:
        return Atom(select(condition, sides[0].value, sides[1].value), sides[0].copy)
    with b.when(condition):
        b.body += codes[0]
        result.put(sides[0])
    with b.otherwise():
        b.body += codes[1]
        result.put(sides[1])
    return result.get()


def _either_list(lo: Lowering, op: m.Op, names: Names, condition: Num) -> Value:
    """Lists and text are not stored: the branch is taken each time that they are walked."""
    b = lo.b
    if isinstance(op.type, List) and (store := op.type.store):
        copy = b.variable(0, 0, store.copies - 1)
        for test, side in zip((condition, ~condition), op.args[1:], strict=True):
            with b.when(test):
                b.set(copy, holders.holder(lo, side, names)[1])
        return holders.contents(lo, store, b.pin(copy))
    with b.when(condition):
        then = value(lo, op.args[1], names)
    with b.otherwise():
        otherwise = value(lo, op.args[2], names)
    # Each side's locals are set only on its own path, so both are given a start.
    lists.define_all(b, b.body[-1])

    def branch(run: Callable[[Value], None]) -> None:
        with b.when(condition):
            run(then)
        with b.otherwise():
            run(otherwise)

    if isinstance(then, Stream) and isinstance(otherwise, Stream):

        def walk(visit: Visit) -> None:
            branch(lambda side: side.walk(visit) if isinstance(side, Stream) else None)

        return Stream(walk, max(then.most, otherwise.most), then.unique and otherwise.unique)
    return Prose(lambda: branch(lambda side: side.emit() if isinstance(side, Prose) else None))


def _sameness(lo: Lowering, op: m.Op, names: Names) -> Value:
    left, right = (atom(lo, arg, names) for arg in op.args)
    return Atom(same(op.args[0].type, left, right))


def _trait(lo: Lowering, op: m.Op, names: Names) -> Value:
    assert isinstance(piece := op.args[0].type, Piece)
    sort, code = piece.sort, sure(lo, op.args[0], names)
    if op.type is TEXT:
        code = lo.b.pin(code)
        return Prose(lambda: lo.b.emit(TraitText(sort, op.detail), code))
    if sort.rows:
        return Atom(lo.b.look_up([int(row[op.detail]) for row in sort.rows], code))
    domain = sort.traits[op.detail].domain
    return Atom(lo.b.look_up(domain, code // sort.stride(op.detail) % len(domain)))


def place_in(lo: Lowering, domain: range | tuple[int, ...] | list[int], item: Num) -> Num:
    """Where an item stands in a fixed list without repeats, or NONE."""
    low, high = (domain[0], domain[-1]) if isinstance(domain, range) else (min(domain), max(domain))
    if isinstance(domain, range) or list(domain) == list(range(low, low + len(domain))):
        return select(item.between(low, high), item.within(low, high) - low, NONE)
    if high - low <= limits.PIECES:
        places = {each: at for at, each in enumerate(domain)}
        table = [places.get(each, NONE) for each in range(low, high + 1)]
        return select(item.between(low, high), lo.b.look_up(table, item.within(low, high) - low), NONE)
    found = lo.b.variable(NONE, 0, len(domain) - 1, maybe=True)
    with lo.b.count(len(domain)) as at, lo.b.when(lo.b.look_up(domain, at).equals(item)):
        lo.b.set(found, at)
    return found


def _make(lo: Lowering, op: m.Op, names: Names) -> Value:
    b, sort = lo.b, op.detail
    assert isinstance(sort, Sort)
    parts, code = [b.pin(sure(lo, arg, names)) for arg in op.args], num(0)
    if sort.rows:
        code = b.variable(NONE, 0, sort.count - 1, maybe=True)
        with b.count(sort.count) as row:
            match = num(1)
            for at, part in enumerate(parts):
                match = b.pin(both(match, b.look_up([int(each[at]) for each in sort.rows], row).equals(part)))
            with b.when(match):
                b.set(code, row)
        lo.require(code.differs(NONE), f"there is no such {sort.name} as `{op.span.text}`")
        return Atom(code.sure)
    for at, (trait, part) in enumerate(zip(sort.traits, parts, strict=True)):
        place = b.pin(place_in(lo, trait.domain if isinstance(trait.domain, range) else tuple(trait.domain), part))
        lo.require(place.differs(NONE), f"a {sort.name}'s {trait.name} cannot be ", (trait.type, Atom(part)))
        code += place.sure * sort.stride(at)
    return Atom(code)


def following(lo: Lowering, seat: Num, places: Num | int) -> Num:
    """The seat so many places on, from 0 to all the way round."""
    count, further = lo.model.players, lo.b.pin(seat + places)
    return select(further < count, further, further - count).within(0, count - 1)


def _seat(lo: Lowering, op: m.Op, names: Names) -> Value:
    return Atom(following(lo, sure(lo, op.args[0], names), op.detail[0] % lo.model.players))


def _others(lo: Lowering, op: m.Op, names: Names) -> Value:
    seat = lo.b.pin(sure(lo, op.args[0], names))
    return indexed(lo.b, num(lo.model.players - 1), lambda at: Atom(lo.b.pin(following(lo, seat, at + 1))), unique=True)


def seats(lo: Lowering, mask: Num) -> Stream:
    def walk(visit: Visit) -> None:
        with lo.b.count(lo.model.players, independent=True) as seat, lo.b.when(mask.has(seat)):
            visit(Atom(seat))

    return Stream(walk, lo.model.players, unique=True)


def mask_of(lo: Lowering, formula: m.Expr | None, names: Names) -> Num:
    """A player or list of players as a set; everyone if there is none."""
    if not formula:
        return num(lo.everyone)
    players = stream(lo, formula, names)
    if players.items and len(players.items) == 1:
        return lo.b.pin(lo.known(players.items[0].value, formula.span).bit())
    mask = lo.b.variable(0, 0, lo.everyone)
    players.walk(lambda seat: lo.b.set(mask, mask | lo.known(seat.value, formula.span).bit()))
    return mask


_OPERATIONS: dict[str, Callable[[Lowering, m.Op, Names], Value]] = {
    **dict.fromkeys(("+", "-", "*", "/", "remainder", "<", "<="), _arithmetic),
    **dict.fromkeys(("and", "or", "not"), _logic),
    "abs": _absolute,
    "if": _conditional,
    "is": _sameness,
    "trait": _trait,
    "make": _make,
    "seat": _seat,
    "others": _others,
    "groups": lambda lo, op, names: groups.every_group(lo, op, names),
    "active": lambda lo, op, names: Atom(lo.active),
    "previous": lambda lo, op, names: Atom(lo.previous),
    "winners": lambda lo, op, names: seats(lo, lo.winners),
    "earlier": lambda lo, op, names: lo.earlier[op].value,
}
