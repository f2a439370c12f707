"""Lowers `may` and `must`: the pause, the words for each option, and what the chosen one does."""

from __future__ import annotations

import functools
from collections.abc import Container

from gdl import model as m
from gdl.diagnostics import listed
from gdl.model.types import NONE, PLAYER, TEXT, List, Piece, Square, Type, item_type
from gdl.source import Span

from ...core import program as c
from .. import locals, messages, prose
from ..context import Binding, Lowering, Names, acting, as_player, me
from ..expressions import cells
from ..notices import (
    GO_ON,
    ITEM,
    Decision,
    Encoded,
    GroupKind,
    Landmark,
    LandmarkKind,
    Literal,
    Provisional,
    Reveal,
    need_landmark,
)
from ..ranges import Num, both, either, num, select
from ..secrets import doubt
from ..statements import claims, routines, writing
from ..values import Atom, Stream, Value
from . import face_down, options, rehearsals
from .options import Offered

_WAITING = "There is nothing more to choose. You are asked all the same, so that the others cannot tell what you chose."


def offer(lo: Lowering, statement: m.Offer, names: Names) -> None:
    b, knowledge, seat = lo.b, lo.knowledge, me(names)
    answer = b.region(f"answer {b.var().id}", 1, lifetime=c.Lifetime.LOCAL)
    if lo.sealed:
        lo.require(seat.equals(lo.sealed.seat), "while players act at once, each chooses only for themselves")
    givens = [_given(lo, action, names) for action in statement.actions]
    with b.inside([]) as listing, knowledge.watching() as watch:
        offered = [
            options.list_options(lo, index, action, given, answer)
            for index, (action, given) in enumerate(zip(statement.actions, givens, strict=True))
        ]
    from_secrets = watch.tainted or any(parameter.is_from_secrets for each in offered for parameter in each.parameters)
    picked = b.load(answer, 0, c.NO_OPTION, len(offered) - 1)
    knowledge.tainted = False
    texts = _texts(lo, statement, names, offered, picked)
    decision = Decision(
        statement.span,
        statement.actions,
        secret=from_secrets or any(_is_concealed(lo, action) for action in statement.actions),
        reads_secrets=from_secrets or knowledge.tainted,
        in_secret_branch=knowledge.in_secret_branch,
        sealed=lo.sealed is not None,
        widths=tuple(each.width for each in offered),
        parts=tuple(_encoded(lo, each) for each in offered),
    )
    b.span = statement.span
    claims.check_always(lo)
    for each in offered:
        _probe(lo, each)
    always_asks = statement.optional and from_secrets  # not being asked would give the secret away
    choice = c.Choice(seat.expr, answer, listing, statement.optional, always_asks, b.site(statement.span), texts)
    lo.decisions[choice] = decision
    lo.rehearsals[choice] = functools.partial(rehearsals.rehearsal, lo, choice, offered)
    b.add(choice)
    picked = b.pin(picked)
    if from_secrets:
        b.emit(Reveal())
    _keep_secret_which(lo, statement, offered, seat, picked)
    _without_action(lo, statement, seat, picked, always_asks)
    for index, each in enumerate(offered):
        with b.when(picked.equals(index)):
            if any(parameter.may_be_face_down for parameter in each.parameters) and not lo.sealed:
                face_down.pick_again(lo, each.listing, answer, each.width)
            _perform(lo, each)


def _keep_secret_which(lo: Lowering, statement: m.Offer, offered: list[Offered], seat: Num, picked: Num) -> None:
    """Hide which of a choice's secret actions was taken.

    Whichever it was, the other seats forget the same values, and wait for the same number of choices.
    """
    b = lo.b
    secret = {index: each for index, each in enumerate(offered) if _is_concealed(lo, each.action)}
    is_quiet = statement.optional and (lo.sealed is not None or statement in lo.secrecy.quiet_declines)
    with b.when(functools.reduce(either, map(picked.equals, secret), picked < 0 if is_quiet else num(0))):
        for each in secret.values():
            doubt.about_action(lo, each.action, each.given, seat.bit())
        longest = max((len(each.action.links) for each in secret.values()), default=1)
        if longest > 1 and not lo.is_as_in_format_1:
            made = num(1)
            for index, each in secret.items():
                made = select(picked.equals(index), len(each.action.links), made)
            with b.count(num(longest) - made), lo.knowledge.branch(seat.bit()):
                _wait(lo, statement.span, seat)


def _wait(lo: Lowering, span: Span, seat: Num) -> None:
    """Offer a filler choice, whose one option does nothing."""
    label, prompt = (m.Text(span, TEXT, (words,)) for words in ("Go on", _WAITING))
    action = m.Action(GO_ON, span, (), (), (), (), label, m.Routine(GO_ON, span, (), m.Layer((), ()), (), ()), True)
    offer(lo, m.Offer(span, False, (action,), prompt), as_player(seat))


def _given(lo: Lowering, action: m.Action, names: Names) -> Names:
    if action.is_writing:
        return {**acting(names), action.params[0]: writing.card_to_write_on(lo, action, names)}
    pairs = zip(action.params, action.given, strict=False)
    return {**acting(names), **{var: locals.evaluate(lo, var, arg, names) for var, arg in pairs}}


def _is_concealed(lo: Lowering, action: m.Action) -> bool:
    return lo.sealed is not None or action in lo.secrecy.concealed


def _with_chosen(lo: Lowering, offered: Offered, concealed: bool, public: Container[int] = ()) -> Names:
    """Return the action's names, with the chosen parameters bound to the option that is in the answer.

    `public` has the positions of the parameters that everyone will see.
    """
    action, chooser = offered.action, me(offered.given).bit()
    names = dict(offered.given)
    chosen = zip(offered.parameters, offered.values(), strict=True)
    for place, (parameter, value) in enumerate(chosen, len(action.given)):
        seen: Num | None = None
        with_markers = value
        if parameter.may_be_face_down:
            value = face_down.Spread(lo, action.domains[place - len(action.given)], names).turned_up(value)
        is_unseen = concealed and (lo.sealed is not None or action.params[place] in lo.secrecy.unseen)
        if place not in public and parameter.is_from_secrets:
            seen = who_can_tell(lo, with_markers, chooser)
            if is_unseen and isinstance(value, Atom):  # knowing a piece is not knowing that it was chosen
                seen &= chooser | cells.viewers_of(lo, value)
        elif place not in public and is_unseen:
            seen = chooser
        names[action.params[place]] = locals.bind(lo, action.params[place], value, seen)
    return names


def _encoded(lo: Lowering, offered: Offered) -> tuple[Encoded, ...]:
    chooser, found = me(offered.given), []
    for var, parameter in zip(offered.action.chosen, offered.parameters, strict=True):
        value, length = parameter.single.get(), None
        if isinstance(var.type, List):
            value, length = parameter.items.get(ITEM), value.value
        may_be_face_down = parameter.is_from_secrets and not face_down.is_always_seen(value, chooser)
        known = who_can_tell(lo, value, chooser.bit()).has(chooser) if may_be_face_down else None
        found.append(Encoded(var.name, item_type(var.type), value, length, known))
    return tuple(found)


def who_can_tell(lo: Lowering, chosen: Value, chooser: Num) -> Num:
    """Return the seats that know what was chosen from a secret list. The chooser may not know a face-down piece."""
    if isinstance(chosen, Stream):
        of_all = lo.b.variable(chooser, 0, lo.everyone)
        chosen.walk(lambda item: lo.b.set(of_all, of_all & who_can_tell(lo, item, chooser)))
        return lo.b.pin(of_all)
    if not (isinstance(chosen, Atom) and chosen.homes):
        return chooser
    seen = num(0)
    for home in cells.homes_of(lo, chosen):
        seen = select(cells.lies_in(lo, chosen, home), _who_knows_piece(lo, home, chosen, chooser), seen)
    return seen


def _who_knows_piece(lo: Lowering, home: m.Container, piece: Atom, chooser: Num) -> Num:
    """Return the seats that know which piece was chosen from a container.

    A seat that only knows what is in a pile or stack cannot tell which piece another seat takes from it.
    """
    copy = piece.copy.within(0, home.copies - 1)
    seats = lo.knowledge.viewers(home, copy)
    if not isinstance(home, m.Pile):
        index = piece.index.within(0, lo.areas[home].room - 1)
        shown = select(piece.index.equals(NONE), 0, cells.shown(lo, home, copy, index))
        return seats | (shown if isinstance(home, m.Board) else shown & chooser)
    if not home.is_open:
        code = piece.value.within(0, lo.areas[home].kinds - 1)
        for seat in range(lo.model.players):
            knows_of_one = cells.known_count(lo, home, copy, num(seat), code).differs(0)
            seats |= (both(~face_down.is_marker(piece.value), knows_of_one) * (1 << seat)) & chooser
    return seats


def describe(lo: Lowering, type: Type, value: Value, seen: Num | None = None) -> None:
    """Emit the words for one part of an option. A piece on a board is named with its square."""
    b = lo.b
    with messages.group(b, GroupKind.PART):
        with messages.group(b, GroupKind.HOLE, lo.everyone if seen is None else seen):
            messages.show(b, type, value)
        if isinstance(type, Piece) and isinstance(value, Atom):
            for board in cells.homes_of(lo, value):
                if isinstance(board, m.Board):
                    with b.when(cells.lies_in(lo, value, board)):
                        b.emit(Literal(" on "))
                        messages.show(b, Square(board), Atom(value.index.sure, value.copy))
    if lo.claims.testing and isinstance(value, Atom) and any(isinstance(home, m.Heap) for home in value.homes):
        with messages.group(b, GroupKind.HEAP, value.copy * (len(lo.areas) + 1) + value.area):
            pass


def _texts(
    lo: Lowering, statement: m.Offer, names: Names, offered: list[Offered], picked: Num
) -> dict[c.ChoiceText, c.Body]:
    b = lo.b
    with b.inside([]) as prompt:
        if statement.prompt:
            prose.text(lo, statement.prompt, names)
    in_state = len(lo.knowledge.hidden_locals)
    with b.inside([]) as label:
        for index, each in enumerate(offered):
            with b.when(picked.equals(index)):
                _label(lo, each)
    del lo.knowledge.hidden_locals[in_state:]  # a label's locals are never part of a state
    with b.inside([]) as refusals:
        for index, each in enumerate(offered):
            _refusals(lo, index, each)
    return {c.ChoiceText.PROMPT: prompt, c.ChoiceText.LABEL: label, c.ChoiceText.REFUSALS: refusals}


def _label(lo: Lowering, offered: Offered) -> None:
    names = _with_chosen(lo, offered, concealed=False)
    with messages.group(lo.b, GroupKind.LABEL):
        prose.text(lo, offered.action.label, names)
    for var in offered.action.chosen:
        describe(lo, var.type, names[var].value, names[var].seen)


def _refusals(lo: Lowering, index: int, offered: Offered) -> None:
    """Emit a refusal for each candidate that fails a need: the reason, and the parts that were settled by then."""
    action = offered.action

    def refuse(names: Names, need: m.Need) -> None:
        if lo.claims.testing and need.condition.span != action.span:  # skip needs that `part by part` adds
            lo.b.emit(need_landmark(need))
        with messages.group(lo.b, GroupKind.REFUSAL, index):
            with messages.group(lo.b, GroupKind.LABEL):
                prose.text(lo, need.reason, names)
            for var, domain, parameter in zip(action.chosen, action.domains, offered.parameters, strict=True):
                if var in names:
                    seen = options.who_knows(lo, domain, names) if parameter.is_from_secrets else None
                    describe(lo, var.type, names[var].value, seen)

    options.walk_candidates(lo, offered, lambda _: None, refuse)


def _probe(lo: Lowering, offered: Offered) -> None:
    def refuse(names: Names, need: m.Need) -> None:
        if need_landmark(need) in lo.claims.probed:
            lo.b.emit(need_landmark(need))

    if lo.claims.probed and lo.claims.probed.intersection(map(need_landmark, offered.action.needs)):
        options.walk_candidates(lo, offered, lambda _: None, refuse)


def _without_action(lo: Lowering, statement: m.Offer, seat: Num, picked: Num, always_asks: bool) -> None:
    """Write what happens if the player declined, or had no option."""
    b, who, nothing = lo.b, (PLAYER, Atom(seat)), picked.equals(c.NO_OPTION)
    if not statement.optional:
        _give_up_attempt(lo, nothing)
        lo.knowledge.tainted = False
        words = f" must {listed((action.name for action in statement.actions), 'or')}, but has no option"
        hint = "Write `may`; or give the `must` a line of its own, and say on the next what happens `otherwise:`."
        lo.require(~nothing, who, words, hint=hint)
    elif not lo.sealed:
        with b.when(picked < 0 if always_asks else picked.equals(c.DECLINE)):
            is_quiet = statement in lo.secrecy.quiet_declines
            messages.message(b, [who, " declines."], seat.bit() if is_quiet else None)
            if is_quiet:
                messages.secret_choice(b, seat)
    for attempt in lo.control.attempts:
        b.set(attempt.offered, attempt.offered | ~nothing)


def _give_up_attempt(lo: Lowering, nothing: Num) -> None:
    """Jump to the nearest `otherwise` if a `must` has no option, unless that attempt has already offered a choice."""
    attempts = lo.control.attempts
    if attempts and (block := attempts[-1].block):
        with lo.b.when(select(nothing, ~attempts[-1].offered, 0)):
            for frame in lo.control.frames[attempts[-1].frames :]:
                routines.reset(lo, frame.name)
            lo.b.leave(block)


def _perform(lo: Lowering, offered: Offered) -> None:
    action = offered.action
    if action.name == GO_ON:
        return
    summary, concealed = lo.analysis.summaries[action.routine], _is_concealed(lo, action)
    lo.b.emit(Landmark(LandmarkKind.ACTION, action.name, action.span))
    names = _with_chosen(lo, offered, concealed, () if lo.sealed else summary.lays_open)
    for place in () if lo.sealed else summary.lays_open:
        locals.disclose(lo, names[action.params[place]], num(lo.everyone))  # the argument may have been a secret
    is_announced = not (lo.sealed or action.is_partial)
    is_named = not concealed or action in lo.secrecy.evident
    if is_announced and not (summary.tells_all if concealed and is_named else summary.tells):
        _announce(lo, action, names, concealed=not is_named)
        if summary.tells_if_unopposed and not concealed:
            lo.b.emit(Provisional(action.name, is_withdrawn=False))
    if is_announced and not is_named and not summary.tells_all:
        _announce_secret_choice(lo, action, names, summary.lays_open)
    args: list[Binding] = [names[var] for var in action.params]
    outer = lo.control.already_in_doubt
    lo.control.already_in_doubt = num(lo.everyone) - me(names).bit() if concealed else 0
    with lo.knowledge.branch(me(names).bit() if concealed else None):
        routines.run(lo, action.routine, args, names, lambda: claims.check_endings(lo))
    lo.control.already_in_doubt = outer


def _announce_secret_choice(lo: Lowering, action: m.Action, names: Names, public: Container[int]) -> None:
    """Tell everyone that a secret choice was made, and name the parts of it that are in plain view."""
    messages.secret_choice(lo.b, me(names))
    words: list[messages.Part] = []
    for place, var in enumerate(action.params):
        if place in public and var in action.chosen:
            words += [", " if words else "In plain view: ", (var.type, names[var].value)]
    if words:
        messages.message(lo.b, [*words, "."])


def _announce(lo: Lowering, action: m.Action, names: Names, concealed: bool) -> None:
    """Announce an action by its label. This is for actions that say nothing themselves."""
    b, chooser = lo.b, names[m.ME].value
    with messages.group(b, GroupKind.SAY, me(names).bit() if concealed else lo.everyone):
        messages.show(b, PLAYER, chooser)
        b.emit(Literal(": "))
        prose.text(lo, action.label, names)
