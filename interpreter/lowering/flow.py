"""Lowers the flow: blocks, branches, loops, steps and turns."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.diagnostics import Diagnostic, Note, error
from gdl.things import NONE, PLAYER, List

from ..core import program as c
from . import choices, claims, effects, formulas, holders, locals, moves, prose, showing
from .context import Attempt, Binding, Frame, Lowering, Names, Sealed
from .notices import Landmark, LandmarkKind, Reveal
from .numbers import Num, num
from .values import Atom, Stream

_EFFECTS: dict[str, Callable[[Lowering, m.Effect, Names], Binding | None]] = {
    "set": effects.assign,
    "pick": effects.pick,
    "roll": effects.roll,
    "deal": effects.deal,
    "move token": effects.move_token,
    "say": effects.say,
    "show": showing.show,
    "move": moves.transfer,
    "add": moves.transfer,
    "remove": moves.transfer,
    "draw": moves.draw,
    "shuffle": moves.shuffle,
}


def block(lo: Lowering, statements: m.Block, names: Names) -> Names:
    """Gives the names in scope at its end."""
    lo.depth += 1
    for statement in statements:
        if lo.depth > limits.EXPANDED_NESTING:
            raise error(f"rules and steps are nested more than {limits.EXPANDED_NESTING} deep here", statement.span)
        lo.b.span, lo.tainted = statement.span, False
        lo.b.spend(1)
        if isinstance(statement, m.Effect):
            binding = _effect(lo, statement, names)
            names = {**names, statement.var: binding} if statement.var and binding else names
            if lo.tainted and statement.verb != "take turns":
                lo.b.emit(Reveal())
        else:
            messages = lo.messages
            _statement(lo, statement, names)
            if isinstance(statement, m.Repeat | m.Offer | m.Attempt) or _is_over_a_list(statement):
                lo.messages = messages
    lo.depth -= 1
    return names


def _is_over_a_list(s: m.Stmt) -> bool:
    return isinstance(s, m.For) and isinstance(s.source.type, List)


def _effect(lo: Lowering, effect: m.Effect, names: Names) -> Binding | None:
    if effect.verb == "let":
        assert effect.var and effect.args[0]
        return locals.evaluate(lo, effect.var, effect.args[0], names)
    return (_take_turns if effect.verb == "take turns" else _EFFECTS[effect.verb])(lo, effect, names)


def _statement(lo: Lowering, s: m.Stmt, names: Names) -> None:
    match s:
        case m.If():
            _branch(lo, s, names)
        case m.For():
            (_at_once if s.sealed else _for_each)(lo, s, names)
        case m.Repeat():
            _repeat(lo, s, names)
        case m.Do():
            pairs = zip(s.routine.params, s.args, strict=True)
            run(
                lo,
                s.routine,
                [
                    names[arg.var]
                    if isinstance(arg, m.Local) and not arg.var.mutable
                    else locals.evaluate(lo, evolve(param, mutable=False), arg, names)
                    for param, arg in pairs
                ],
                names,
            )
        case m.Offer():
            choices.offer(lo, s, names)
        case m.Attempt():
            _attempt(lo, s, names)
        case m.Leave():
            _leave(lo, s)


@contextlib.contextmanager
def _depending(lo: Lowering) -> Iterator[None]:
    """For code that runs or not by what the current statement has read, which may be a secret."""
    outer = lo.in_secret_branch
    if lo.tainted:
        lo.b.emit(Reveal())
        lo.in_secret_branch = True
    yield
    lo.in_secret_branch = outer


def _branch(lo: Lowering, s: m.If, names: Names) -> None:
    b, condition, before = lo.b, formulas.sure(lo, s.condition, names), lo.messages

    def side(statements: m.Block) -> int:
        chained = len(statements) == 1 and statements[0].span.text.startswith("else")
        if statements and lo.testing and not chained and condition.fixed is None:
            b.emit(Landmark(LandmarkKind.BRANCH, statements[0].span.text, statements[0].span))
        lo.messages = before
        block(lo, statements, names)
        return lo.messages

    with _depending(lo):
        with b.when(condition):
            told = side(s.then)
        with b.otherwise():
            lo.messages = min(told, side(s.otherwise))


def _for_each(lo: Lowering, s: m.For, names: Names) -> None:
    """The list is taken as it is before the first round."""
    if not isinstance(s.source.type, List):
        seat = Atom(lo.b.pin(formulas.sure(lo, s.source, names)))
        block(lo, s.body, {**names, m.ME: Binding(seat)})
        return
    source = locals.evaluate(lo, m.Var("", List(s.source.type.item)), s.source, names)
    assert isinstance(source.value, Stream)

    def visit(item: Atom) -> None:
        if s.var is m.ME:
            binding = Binding(Atom(lo.b.pin(lo.known(item.value, s.source.span))))
        else:
            binding = locals.bind(lo, s.var, item, source.seen, source.secrets)
        block(lo, s.body, {**names, s.var: binding})

    with _depending(lo):
        source.value.walk(visit)


def _at_once(lo: Lowering, s: m.For, names: Names) -> None:
    """Each seat's part is run alone from the same start while they choose, and then all are run in turn.

    That gives one result in any order because a seat changes only its own things, and reads none that others change.
    """
    b = lo.b
    pending = b.variable(formulas.mask_of(lo, s.source, names), 0, lo.everyone)
    claims.check_always(lo)
    with b.block(repeats=True) as loop:
        seat = Num(var := b.var(), 0, lo.model.players - 1)
        lo.pause(c.Seal(var, pending.expr))
        b.leave(loop, pending.equals(0))
        b.set(pending, pending - seat.bit())
        outer, lo.sealed = (lo.sealed, lo.attempts), (sealed := Sealed(seat, len(lo.frames)))
        lo.attempts = [evolve(attempt, block=None) for attempt in lo.attempts]
        sealed.outside = set(names.values())
        block(lo, s.body, {**names, m.ME: Binding(Atom(seat))})
        lo.sealed, lo.attempts = outer
    for store in sealed.foreign_reads.keys() & sealed.writes.keys():
        message = f"players change `{store.name}` while they act at once, so each can look only at their own"
        note = Note("it is changed here", sealed.writes[store])
        lo.problems.append(Diagnostic(message, sealed.foreign_reads[store], f"Write `my {store.name}`.", (note,)))
    b.emit(Reveal())
    claims.check_endings(lo)


def _repeat(lo: Lowering, s: m.Repeat, names: Names) -> None:
    b = lo.b
    times = formulas.sure(lo, s.times, names) if s.times else None
    with b.block() as done, b.block(repeats=True) if times is None else b.count(times):
        if times is None:
            b.tick()
        if s.until:
            b.leave(done, formulas.sure(lo, s.until, names))
        with _depending(lo):
            block(lo, s.body, names)


def _attempt(lo: Lowering, s: m.Attempt, names: Names) -> None:
    b = lo.b
    offered = b.variable(0, 0, 1)
    with b.block() as first:
        lo.attempts.append(Attempt(offered, first, len(lo.frames)))
        block(lo, s.first, names)
        lo.attempts.pop()
    with b.when(~offered):
        if lo.testing and s.otherwise:
            b.emit(Landmark(LandmarkKind.BRANCH, s.otherwise[0].span.text, s.otherwise[0].span))
        block(lo, s.otherwise, names)


def run(
    lo: Lowering, routine: m.Routine, args: Sequence[Binding], names: Names, then: Callable[[], None] | None = None
) -> None:
    """A step or action. `then` is lowered after its additions and claims, while its values still hold."""
    b, acting = lo.b, {m.ME: names[m.ME]} if m.ME in names else {}
    if not routine.named:
        own = {
            param: locals.bind(lo, param, arg.value, arg.seen, arg.secrets) if param.mutable else arg
            for param, arg in zip(routine.params, args, strict=True)
        }
        with layer(lo):
            block(lo, routine.body, {**acting, **own})
        return
    claims.remember(lo, routine.claims, args, acting)
    lo.frames.append(Frame(routine.name, b.gap()))
    with layer(lo):
        begin(lo, routine, args, acting)
    for addition in routine.after:
        run(lo, addition, args, acting)
    claims.check_moment(lo, routine.claims, args, acting)
    if then:
        then()
    reset(lo, routine.name)
    lo.frames.pop()
    lo.leaving.discard(len(lo.frames))
    _pass_on(lo)


def begin(lo: Lowering, routine: m.Routine, args: Sequence[Binding], acting: Names) -> None:
    """What comes before a routine, then the routine itself unless that has ended it."""
    for addition in routine.before:
        run(lo, addition, args, acting)
        _pass_on(lo)
    block(lo, routine.body, {**acting, **dict(zip(routine.params, args, strict=True))})


@contextlib.contextmanager
def layer(lo: Lowering) -> Iterator[None]:
    outer = lo.layer
    with lo.b.block() as lo.layer:
        yield
    lo.layer = outer


def _leave(lo: Lowering, s: m.Leave) -> None:
    """Leaves the innermost body. Each step on the way out runs its additions, then passes the word on."""
    depth = next((at for at, frame in reversed(list(enumerate(lo.frames))) if frame.name == s.name), None)
    name = s.name.removeprefix("the ")
    if depth is None or lo.sealed and depth < lo.sealed.frames:
        where = "while players act at once" if depth is not None else f"here, where no `{name}` is under way"
        return lo.report(f"`{name}` cannot be ended {where}", s.span)
    frame = lo.frames[depth]
    if frame.left is None:
        with lo.b.inside(frame.start):
            frame.left = lo.b.variable(0, 0, 1)
    lo.leaving.add(depth)
    lo.b.set(frame.left, 1)
    assert lo.layer
    lo.b.leave(lo.layer)


def _pass_on(lo: Lowering) -> None:
    for depth in sorted(lo.leaving):
        left = lo.frames[depth].left
        if left is not None and lo.layer and not (lo.sealed and depth < lo.sealed.frames):
            lo.b.leave(lo.layer, left)


def reset(lo: Lowering, moment: str) -> None:
    """Values that last only `during` a step go back to how they started."""
    b = lo.b
    for store, area in lo.areas.items():
        if moment not in store.during:
            continue
        if lo.sealed and store.copies_per_seat:
            first, copies = lo.sealed.seat * store.copies_per_seat, store.copies_per_seat
        else:
            first, copies = num(0), store.copies
        lo.write(store, first)
        with b.count(copies) as at:
            b.set(holders.cell(lo, store, first + at), b.look_up(store.initial, first + at))
        if area.shown.size:
            b.add(c.Fill(area.shown, first.expr, copies, 0))


def _take_turns(lo: Lowering, effect: m.Effect, names: Names) -> None:
    b, (start, until), turn = lo.b, effect.args, lo.model.turn
    if not turn or any(frame.name == "the turn" for frame in lo.frames):
        cause = "a turn cannot hold other turns" if turn else "nothing says what happens in a turn"
        return lo.report(cause, effect.span, "Use `as players:`." if turn else "Add `turn:` and its steps.")
    if start:
        b.set(lo.active, formulas.sure(lo, start, names))
    claims.check_endings(lo)
    with b.block(repeats=True) as turns:
        if until:
            b.leave(turns, formulas.sure(lo, until, names))
        b.span = effect.span
        lo.pause(c.Turn(lo.active.expr))
        seat = b.pin(lo.active)
        acting = {m.ME: Binding(Atom(seat))}

        def finish() -> None:
            claims.check_endings(lo)
            claims.check_always(lo)
            following = lo.model.next_player
            b.set(lo.active, formulas.sure(lo, following, acting) if following else formulas.following(lo, seat, 1))
            b.set(lo.previous, seat)

        run(lo, turn, (), acting, finish)


def settle_first(lo: Lowering, first: m.First) -> None:
    b, everyone = lo.b, m.Const(first.span, List(PLAYER), tuple(range(lo.model.players)))
    b.span = first.span
    if first.method == "=" and first.formula:
        b.set(lo.active, formulas.sure(lo, first.formula, {}))
    elif first.method in ("lowest", "highest"):
        _contest(lo, first)
    else:
        question = (
            "".join(part for part in first.formula.parts if isinstance(part, str))
            if isinstance(first.formula, m.Text)
            else ""
        )
        b.set(
            lo.active, effects.by_chance(lo, PLAYER, formulas.stream(lo, everyone, {}), "first player", question).value
        )
    prose.message(lo, [(PLAYER, Atom(lo.active)), " goes first."])


def _contest(lo: Lowering, first: m.First) -> None:
    """Everyone tries; those who tie for best try again."""
    assert first.formula
    b, sign = lo.b, 1 if first.method == "highest" else -1
    left = b.variable(lo.everyone, 0, lo.everyone)
    with b.block(repeats=True) as rounds:
        b.tick()
        trying, best = b.pin(left), b.variable(NONE, NONE, limits.NUMBER)
        with b.count(lo.model.players) as seat, b.when(trying.has(seat)):
            names = block(lo, first.body, {m.ME: Binding(Atom(seat))})
            key = b.pin(formulas.sure(lo, first.formula, names) * sign)
            with b.when(best < key):
                b.set(best, key)
                b.set(left, 0)
                b.set(lo.active, seat)
            with b.when(best.equals(key)):
                b.set(left, left | seat.bit())
        b.leave(rounds, left.equals(lo.active.bit()))
        prose.message(lo, [(List(PLAYER), formulas.seats(lo, left)), " are tied, and try again."])
