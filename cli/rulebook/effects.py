"""Words for a statement that changes or tells something."""

from __future__ import annotations

import itertools
import re
from typing import assert_never

from gdl import model as m
from gdl.builtins import boards
from gdl.diagnostics import listed
from gdl.keywords import Operator
from gdl.model.types import NONE, PLAYER, TRUTH, List, Square, container_of, item_type

from ..display.wording import indefinite, plural
from . import clauses, nouns, selections
from .english import YOU, Phrase, second_person
from .scope import Scope, type_noun, variable_noun

_ARTICLE = re.compile(r"\b(an?|the) $")
# Put to "you", "and sings" would have to change, but not "and coins".
_MAYBE_A_VERB = re.compile(r"((?<!,) and|\b(?:or|but|then|so)) \w+s\b")


def does(scope: Scope, words: str, needs_subject: bool = False) -> str:
    """Words a deed as an order to the reader, or inside `as` as something that those players do."""
    if scope.me == YOU or scope.names:
        return f"you {words}" if needs_subject else words
    return f"they {words}"


def effect(scope: Scope, line: m.Effect) -> str:
    """Words a one-line statement. Returns "" if the statement is only bookkeeping."""

    def noun(formula: m.Expr) -> str:
        return nouns.noun(scope, formula).text

    def part(opening: str, formula: m.Expr | None) -> str:
        return f" {opening} {noun(formula)}" if formula else ""

    match line:
        case m.Let() if noun(line.value) == scope.phrase(line.var).text:
            return ""
        case m.Let():
            return f"{scope.phrase(line.var).text} here {scope.phrase(line.var).be} {noun(line.value)}"
        case m.SetLocal():
            return _change(scope, scope.phrase(line.var), line.var.name, line.value)
        case m.Set():
            return _set(scope, line)
        case m.Roll():
            words = f"roll {listed(_target(scope, each).text for each in line.dice)}"
        case m.Pick() if line.question:
            return f'to settle {scope.phrase(line.var).text}, ask: "{line.question}"'
        case m.Pick():
            words = f"pick {selections.any_one(scope, line.var, line.source)} at random"
        case m.Deal():
            words = f"give out {noun(line.source)} in random order, as {_target(scope, line.target).text}"
        case m.MoveToken():
            words = _move_token(scope, line)
        case m.Move():
            pieces = nouns.noun(scope, line.pieces).closed
            words = f"move {pieces}{part('from', line.source)} {_onto(scope, line.destination, 'to')}"
        case m.Add():
            link = "on" if isinstance(line.destination.place.type, Square) else "with"
            held = line.destination.place
            link = "in" if link == "with" and not nouns.noun(scope, held).is_plural else link
            words = f"put {nouns.noun(scope, line.pieces).closed} {_onto(scope, line.destination, link)}"
        case m.Remove():
            words = f"take {nouns.noun(scope, line.pieces).closed}{part('from', line.source)} out of play"
        case m.Draw():
            words = _draw(scope, line)
        case m.Shuffle():
            words = (
                f"shuffle {noun(line.pieces)} into {noun(line.stack)}" if line.pieces else f"shuffle {noun(line.stack)}"
            )
        case m.Show(audience=m.Call(args=(m.Local(var=m.ME),))):
            words = f"look at {noun(line.subject)}"
        case m.Show():
            words = f"show {noun(line.subject)}{part('to', line.audience) or ' to everyone'}"
        case m.Say():
            return _say(scope, line)
        case _:
            assert_never(line)
    return does(scope, words)


def _say(scope: Scope, line: m.Say) -> str:
    """Words a `say`. What it says of the acting player is put to the reader: "{me} must sing" is "you must sing"."""
    said = nouns.noun(scope, line.text).text
    if line.audience and line.audience.span.text == "me":
        return does(scope, f"are told: {said}", needs_subject=True)
    if line.audience:
        return f"tell {nouns.noun(scope, line.audience).text}: {said}"
    subject, *rest = line.text.parts if isinstance(line.text, m.Text) and len(line.text.parts) > 1 else ("", "")
    if (
        isinstance(subject, str)
        or subject.type is not PLAYER
        or not (isinstance(rest[0], str) and rest[0].startswith(" "))
    ):
        return f"announce: {said}"
    for before, part in itertools.pairwise(rest):
        if not isinstance(part, str) and part.type is not PLAYER and not _ARTICLE.search(str(before)):
            return f"announce: {said}"  # what is filled in would not read as part of a sentence
    is_me = isinstance(subject, m.Local) and subject.var is m.ME
    if is_me and any(_MAYBE_A_VERB.search(part) for part in rest if isinstance(part, str)):
        return f"announce: {said}"
    words = ""
    for part in rest:
        if not isinstance(part, str):
            filled = nouns.noun(scope, part).closed
            words = (_ARTICLE.sub("", words) if filled.startswith(("the ", "your ", "their ")) else words) + filled
        elif is_me:
            verbs = r"(, and )(\w+)" if words else r"(^ |, and )(\w+)"
            part = re.sub(verbs, lambda found: found[1] + second_person(found[2]), part)
            words += re.sub(r"\btheir\b", "your", part) if scope.me == YOU else part
        else:
            words += part
    return does(scope, words.strip(), needs_subject=True) if is_me else nouns.noun(scope, subject).closed + words


def _target(scope: Scope, target: m.Target) -> Phrase:
    if target.var and target.owners:
        each = m.Map(target.ref.span, List(target.ref.type), target.var, target.owners, target.ref)
        return nouns.noun(scope, each)
    return nouns.reference(scope, target.ref)


def _onto(scope: Scope, destination: m.Destination, link: str) -> str:
    return f"{'under' if destination.under else link} {nouns.noun(scope, destination.place).text}"


def _set(scope: Scope, line: m.Set) -> str:
    ref = line.target.ref
    if scope.survey.is_bookkeeping(ref.component) and not scope.names:
        return ""
    if ref.type is TRUTH and not line.target.owners:
        if (settled := scope.truth(line.value)) is not None:
            return f"from now on, {clauses.clause(scope, ref, denied=not settled).text}"
        if clauses.clause(scope, line.value) == clauses.clause(scope, ref, denied=True):
            return f"reverse whether {clauses.clause(scope, ref).text}"
        condition = clauses.clause(scope, line.value).text
        return f"from now on, {clauses.clause(scope, ref).text} only if at this moment {condition}"
    target = _target(scope, line.target)
    if ref.type is TRUTH and (settled := scope.truth(line.value)) is not None:
        assert line.target.var and line.target.owners
        return f"from now on, {clauses.of_each(scope, ref, line.target.var, line.target.owners, not settled).text}"
    if isinstance(line.value, m.Local) and scope.phrase(line.value.var).text == target.text:
        return ""  # as after `draw ... as question`
    if scope.value(line.value) == NONE:
        return does(scope, f"clear {target.text}")
    if nouns.is_token(ref):
        return does(scope, f"put {target.text} on {nouns.noun(scope, line.value).text}")
    return _change(scope, target, ref.span.text, line.value)


def _change(scope: Scope, target: Phrase, written: str, value: m.Expr) -> str:
    if step := _step(value, written):
        amount = nouns.noun(scope, step.operand).closed
        return does(
            scope,
            f"add {amount} to {target.text}" if step.operator is Operator.PLUS else f"take {amount} from {target.text}",
        )
    verb = "become" if target.is_plural else "becomes"
    return f"{target.text} {target.be if scope.names else verb} {nouns.noun(scope, value).text}"


def _step(value: m.Expr, written: str) -> m.Term | None:
    """Returns the term that is added or taken away, if the value is just `written` plus or minus one term."""
    if isinstance(value, m.Arithmetic) and len(value.terms) == 1 and value.first.span.text == written:
        return value.terms[0] if value.terms[0].operator in (Operator.PLUS, Operator.MINUS) else None
    return None


def _move_token(scope: Scope, line: m.MoveToken) -> str:
    token, square = _target(scope, line.token).text, line.square
    is_numbered = isinstance(square, m.Call) and square.builtin is boards.NUMBERED
    if is_numbered and isinstance(square, m.Call) and (step := _step(square.args[1], line.token.ref.span.text)):
        way = "forward" if step.operator is Operator.PLUS else "back"
        return f"move {token} {way} by {nouns.noun(scope, step.operand).text}"
    place = nouns.noun(scope, square)
    return f"move {token} to {place.owning('square').text if nouns.is_token(square) else place.text}"


def _draw(scope: Scope, line: m.Draw) -> str:
    held = type_noun(item_type(line.source.type))
    amount = f"{nouns.noun(scope, line.count).closed} {plural(held)}" if line.count else indefinite(held)
    if isinstance(container_of(line.source.type), m.Pile):
        amount += " at random"
    words = f"draw {amount} from {nouns.noun(scope, line.source).closed} {_onto(scope, line.destination, 'to')}"
    if line.var and line.var.span and variable_noun(line.var) != held:
        return f"{words}, and call it {scope.phrase(line.var).text}"
    return words
