"""Lowers `may` and `must`: the list of options, the words for each, and what the chosen one does."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator

from attrs import define

from gdl import model as m
from gdl.diagnostics import listed
from gdl.things import NONE, PLAYER, List, Piece, Square, Store, Type

from ..core import program as c
from . import claims, flow, formulas, holders, lists, locals, prose, secrecy
from .context import Binding, Lowering, Names, Secret
from .notices import Decision, GroupKind, Landmark, LandmarkKind, Literal, Reveal
from .numbers import Num, num, select
from .values import Atom, Layout, Stream, Value, indexed, pinned, room_for


class _Words:
    """Hands out the words of a choice's answer, after the first, which says which action it is."""

    def __init__(self, lo: Lowering, answer: c.Region) -> None:
        self.lo, self.answer, self.used = lo, answer, 1

    def __call__(self, length: int) -> Callable[[Num], c.Expr]:
        start, self.used = self.used, self.used + length
        self.lo.b.reserve(length)
        self.answer.size = max(self.answer.size, self.used)
        return lambda index: c.Load(self.answer, (index + start).expr)


class _Part:
    """One chosen parameter, as it is written into an answer and read back."""

    def __init__(self, lo: Lowering, words: _Words) -> None:
        self.lo, self.words = lo, words
        self.single = Layout(lo.b, 1, words)
        self.items = Layout(lo.b, 0, lambda _: words(self.room))
        self.room = 0
        self.secrets: set[Secret] = set()
        self.tainted = False

    def put(self, value: Value) -> None:
        b = self.lo.b
        if isinstance(value, Stream):
            self.room = max(self.room, room_for(value))
            length = b.variable(0, 0, room_for(value))
            lists.append_all(self.lo, value, self.items, length, room_for(value))
            value = Atom(length)
        assert isinstance(value, Atom)
        self.single.put(value)

    def get(self, type: Type) -> Value:
        b, found = self.lo.b, self.single.get()
        if not isinstance(type, List):
            return found
        self.items.get()
        return indexed(b, found.value, lambda at: pinned(b, self.items.get(at)))


@define
class _Offered:
    action: m.Action
    given: dict[m.Var, Binding]
    parts: list[_Part]
    width: int = 1

    @property
    def chosen(self) -> tuple[m.Var, ...]:
        return self.action.params[len(self.given) :]

    def values(self) -> list[Value]:
        return [part.get(var.type) for part, var in zip(self.parts, self.chosen, strict=True)]


def offer(lo: Lowering, s: m.Offer, names: Names) -> None:
    b, me = lo.b, names[m.ME]
    assert isinstance(me.value, Atom)
    seat, answer = me.value.value, b.region(f"answer {b.var().id}", 1, lifetime=c.Lifetime.LOCAL)
    if lo.sealed:
        lo.require(seat.equals(lo.sealed.seat), "while players act at once, each chooses only for themselves")
    givens = [
        {var: locals.evaluate(lo, var, arg, names) for var, arg in zip(each.params, each.given, strict=False)}
        for each in s.actions
    ]
    with b.inside([]) as options, lo.watching() as watch:
        offered = [_list(lo, index, action, givens[index], me, answer) for index, action in enumerate(s.actions)]
    tainted = watch.tainted or any(part.tainted for each in offered for part in each.parts)
    picked = b.load(answer, 0, c.NO_OPTION, len(offered) - 1)
    lo.tainted = False
    texts = _texts(lo, s, names, offered, picked)
    words_tainted = lo.tainted
    concealed = [bool(lo.sealed) or secrecy.conceals(each.action.routine) for each in offered]
    secret = tainted or any(concealed), tainted or words_tainted, lo.in_secret_branch, bool(lo.sealed)
    about = Decision(s.span, s.actions, *secret, tuple(each.width for each in offered))
    b.span = s.span
    claims.check_always(lo)
    always = s.optional and tainted
    lo.pause(c.Choice(seat.expr, answer, options, s.optional, always, b.site(s.span), texts), about)
    picked = b.pin(picked)
    if tainted:
        b.emit(Reveal())
    _without_option(lo, s, seat, picked, always)
    for index, each in enumerate(offered):
        with b.when(picked.equals(index)):
            _perform(lo, each, me, concealed[index])


def _candidates(
    lo: Lowering,
    each: _Offered,
    names: Names,
    accept: Callable[[Names], None],
    refuse: Callable[[Names, m.Need], None] | None,
) -> None:
    """Walks the parameters in order. Each need is tested as soon as it can be, and never before an earlier one."""
    b, action = lo.b, each.action

    def narrow(known: int, needs: tuple[m.Need, ...], inner: Names) -> None:
        if needs and needs[0].after <= known:
            with b.when(formulas.sure(lo, needs[0].condition, inner)):
                narrow(known, needs[1:], inner)
            if refuse:
                with b.otherwise():
                    refuse(inner, needs[0])
        elif known == len(action.params):
            accept(inner)
        else:
            var, at = action.params[known], known - len(each.given)
            domain, part = action.domains[at], each.parts[at]
            with b.inside([]), lo.watching() as watch:  # a dry run, to learn whether the list is a secret
                formulas.stream(lo, domain, inner).walk(lambda _: None)
            part.tainted |= watch.tainted
            part.secrets |= watch.secrets
            walk = lists.distinct(lo, var.type, formulas.stream(lo, domain, inner))
            walk(lambda item: narrow(known + 1, needs, formulas.given(lo, inner, var, item)))

    narrow(len(each.given), action.needs, names)


def _list(
    lo: Lowering, index: int, action: m.Action, given: dict[m.Var, Binding], me: Binding, answer: c.Region
) -> _Offered:
    b, words, gaps = lo.b, _Words(lo, answer), []
    each = _Offered(action, given, [_Part(lo, words) for _ in action.domains])

    def accept(names: Names) -> None:
        clearing = b.gap()
        b.set(b.load(answer, 0, 0, 0), index)
        for part, var in zip(each.parts, each.chosen, strict=True):
            part.put(names[var].value)
        gaps.append((clearing, b.gap()))

    _candidates(lo, each, {m.ME: me, **given}, accept, None)
    with b.inside([]):
        each.values()
    each.width = words.used
    for clearing, ending in gaps:
        if any(part.room for part in each.parts):  # so that nothing stands beyond a list's end
            clearing.append(c.Fill(answer, 0, words.used, 0))
        ending.append(c.Yield(words.used))
    return each


def _readers(
    lo: Lowering, each: _Offered, me: Binding, concealed: bool
) -> Iterator[tuple[Num | None, frozenset[Secret]]]:
    """For each chosen parameter, the seats that know it if not all do, and the secrets that it comes from."""
    assert isinstance(me.value, Atom)
    chooser = me.value.value.bit()
    for part, value in zip(each.parts, each.values(), strict=True):
        seen = chooser if concealed or part.tainted else None
        if isinstance(value, Atom) and part.tainted and value.homes:
            seen = num(0)
            for home in sorted(value.homes, key=lambda home: lo.areas[home].number):
                seen = select(value.store.equals(lo.areas[home].number), _knowing(lo, home, value, chooser), seen)
        yield seen, frozenset(part.secrets)


def _knowing(lo: Lowering, home: Store, piece: Atom, chooser: Num) -> Num:
    """Who can tell which piece was chosen. Knowing what is in a pile does not show which one another takes from it."""
    copy = piece.copy.within(0, home.copies - 1)
    seats = lo.viewers(home, copy)
    if home.form != "pile":
        index = piece.index.within(0, lo.areas[home].room - 1)
        return seats | select(piece.index.equals(NONE), 0, holders.shown(lo, home, copy, index))
    for seat in range(lo.model.players) if home.sight != "open" else ():
        seats |= holders.known_count(lo, home, copy, num(seat), piece.value.sure).differs(0) * (1 << seat) & chooser
    return seats


def _bound(
    lo: Lowering, each: _Offered, me: Binding, concealed: bool, public: Container[int] = ()
) -> dict[m.Var, Binding]:
    """`public` are the places of the parameters that all are about to see."""
    secrets = enumerate(_readers(lo, each, me, concealed), len(each.given))
    readers = [(None, frozenset[Secret]()) if at in public else reader for at, reader in secrets]
    pairs = zip(each.chosen, each.values(), readers, strict=True)
    return {**each.given, **{var: locals.bind(lo, var, value, *reader) for var, value, reader in pairs}}


def describe(lo: Lowering, type: Type, value: Value, seen: Num | None = None) -> None:
    """One part of an option. A piece on a board is named with its square."""
    with prose.group(lo, GroupKind.PART):
        with prose.group(lo, GroupKind.HOLE, num(lo.everyone) if seen is None else seen):
            prose.show(lo, type, value)
        if isinstance(type, Piece) and isinstance(value, Atom):
            for board in sorted((home for home in value.homes if home.form == "board"), key=lambda home: home.name):
                with lo.b.when(value.store.equals(lo.areas[board].number)):
                    lo.b.emit(Literal(" on "))
                    prose.show(lo, Square(board), Atom(value.index.sure, value.copy))


def _texts(lo: Lowering, s: m.Offer, names: Names, offered: list[_Offered], picked: Num) -> dict[str, c.Body]:
    b, me = lo.b, names[m.ME]
    assert isinstance(me.value, Atom)
    seat, texts = me.value.value, dict[str, c.Body]()
    with b.inside([]) as texts["prompt"]:
        if s.prompt:
            prose.checked_text(lo, s.prompt, names, seat)
    hidden_locals = len(lo.hidden_locals)
    with b.inside([]) as texts["label"]:
        for index, each in enumerate(offered):
            with b.when(picked.equals(index)):
                bound = _bound(lo, each, me, concealed=False)
                with prose.group(lo, GroupKind.LABEL):
                    prose.checked_text(lo, each.action.label, {m.ME: me, **bound}, seat)
                for var in each.chosen:
                    describe(lo, var.type, bound[var].value, bound[var].seen)
    del lo.hidden_locals[hidden_locals:]
    with b.inside([]) as texts["refusals"]:
        for index, each in enumerate(offered):

            def refuse(inner: Names, need: m.Need, index: int = index, each: _Offered = each) -> None:
                with prose.group(lo, GroupKind.REFUSAL, index):
                    with prose.group(lo, GroupKind.LABEL):
                        prose.checked_text(lo, need.reason, inner, seat)
                    for var, part in zip(each.chosen, each.parts, strict=True):
                        if var in inner:
                            own = all(secret.owner == seat.expr for secret in part.secrets)
                            describe(lo, var.type, inner[var].value, None if own else num(0))

            _candidates(lo, each, {m.ME: me, **each.given}, lambda _: None, refuse)
    return texts


def _without_option(lo: Lowering, s: m.Offer, seat: Num, picked: Num, always: bool) -> None:
    b, who = lo.b, (PLAYER, Atom(seat))
    nothing = picked.equals(c.NO_OPTION)
    if s.optional and not lo.sealed:
        with b.when(picked < 0 if always else picked.equals(c.DECLINE)):
            prose.message(lo, [who, " declines."])
    if not s.optional:
        attempt = lo.attempts[-1] if lo.attempts else None
        if attempt and attempt.block:
            with b.when(select(nothing, ~attempt.offered, 0)):
                for frame in lo.frames[attempt.frames :]:
                    flow.reset(lo, frame.name)
                b.leave(attempt.block)
        hint = "Say what happens then, on the next line, with `otherwise:`; or write `may`."
        lo.tainted = False
        lo.require(
            ~nothing, who, f" must {listed((each.name for each in s.actions), 'or')}, but has no option", hint=hint
        )
    for attempt in lo.attempts:
        b.set(attempt.offered, attempt.offered | ~nothing)


def _perform(lo: Lowering, each: _Offered, me: Binding, concealed: bool) -> None:
    b, action = lo.b, each.action
    assert isinstance(me.value, Atom)
    b.emit(Landmark(LandmarkKind.ACTION, action.name, action.span))
    bound = _bound(lo, each, me, concealed, () if lo.sealed else secrecy.laid_open(action.routine))
    with (
        b.inside([]) as announcement,
        prose.group(lo, GroupKind.SAY, me.value.value.bit() if concealed else lo.everyone),
    ):
        prose.show(lo, PLAYER, me.value)
        b.emit(Literal(": "))
        prose.text(lo, action.label, {m.ME: me, **bound})
    with b.inside(announcement), b.when(num(concealed)):
        prose.message(lo, [(PLAYER, me.value), " makes a secret choice."])
    gap, messages = b.gap(), lo.messages

    def finish() -> None:
        if lo.messages == messages and not lo.sealed:  # an action that says nothing is told by its label
            gap.extend(announcement)
        claims.check_endings(lo)

    outer, lo.in_secret_branch = lo.in_secret_branch, lo.in_secret_branch or concealed
    flow.run(lo, action.routine, [bound[var] for var in action.params], {m.ME: me}, finish)
    lo.in_secret_branch = outer
