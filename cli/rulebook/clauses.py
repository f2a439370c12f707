"""Words for a formula that is true or false."""

from __future__ import annotations

import re

from gdl import model as m
from gdl.builtins import boards, lists, numbers, players
from gdl.diagnostics import listed
from gdl.keywords import Connective
from gdl.model.types import NONE, NUMBER, PLAYER, TRUTH, List, Piece, Square, Word, item_type

from ..display.wording import indefinite, spoken
from . import nouns, selections, terms
from .english import Phrase, second_person
from .scope import Scope, variable_noun

# How the left side stands to the right, by whether the comparison is strict and whether the left is the lesser.
_ORDER = {(True, True): "less than", (False, True): "at most", (True, False): "more than", (False, False): "at least"}
_RELATIVE = re.compile(r"\(|\b(what|that|which|whose|who|if)\b")  # a verb after one of these may not be the main one
_QUANTIFIERS = ("some ", "no ", "every ")


def clause(scope: Scope, formula: m.Expr, denied: bool = False) -> Phrase:
    """Words a condition as a clause. If `denied` is true, words its opposite."""
    match formula:
        case m.Call(builtin=numbers.NOT):
            return clause(scope, formula.args[0], not denied)
        case m.Logic() if scope.truth(formula) is None:
            return _logic(scope, formula, denied)
        case _ if (settled := scope.truth(formula)) is not None:
            return Phrase("this is always so" if settled != denied else "this is never so")
        case m.Some():
            return _quantified(scope, formula, denied)
        case m.Apply():
            return terms.condition(scope, formula, denied)
        case m.Conditional():
            return _conditional(scope, formula, denied)
        case m.Afterwards():
            inner = clause(scope, formula.formula, denied)
            return Phrase(f"after the move {inner.text}", is_loose=inner.is_loose)
        case m.Call() if found := _test(scope, formula, denied):
            return found
        case m.Ref() if not formula.component.group:
            subjects = [nouns.noun(scope, formula.owner)] if formula.owner else []
            return predicate(spoken(formula.component.name), subjects, denied)
        case m.Ref():
            return _member(scope, formula, denied)
        case m.TraitOf(piece=piece) if isinstance(piece.type, Piece):
            return predicate(spoken(piece.type.sort.traits[formula.index].name), [nouns.noun(scope, piece)], denied)
        case m.Local():
            return _says(scope.phrase(formula.var), "true", denied)
    return _says(Phrase(f'"{spoken(formula.span.text)}"'), "true", denied)


def _member(scope: Scope, ref: m.Ref, denied: bool) -> Phrase:
    """Words one of a group of true-or-false values: 'the number is kept', 'you may castle for the wing'."""
    group = ref.component.group
    assert group and isinstance(ref.owner, m.Call)
    player, _, place = ref.owner.args
    key = nouns.noun(scope, place.args[0] if isinstance(place, m.Call) else place)
    if not group.copies_per_seat:
        return predicate(spoken(ref.component.name), [key], denied)
    stated = predicate(spoken(ref.component.name), [nouns.noun(scope, player)], denied)
    return Phrase(f"{stated.text} for {key.closed}")


def of_each(scope: Scope, ref: m.Ref, var: m.Var, source: m.Expr, denied: bool) -> Phrase:
    """Words that a value is true, or false, for every item of a list: 'the numbers are kept'."""
    several = nouns.noun(scope, source)
    if item_type(source.type) is NUMBER and not several.text.startswith("the "):
        several = Phrase(f"the numbers {several.text}", is_plural=True)
    return clause(scope.bind(var, several), ref, denied)


def _says(subject: Phrase, quality: str, denied: bool) -> Phrase:
    return Phrase(f"{subject.closed} {subject.be} {'not ' if denied else ''}{quality}")


def predicate(name: str, subjects: list[Phrase], denied: bool) -> Phrase:
    """Words a true-or-false name as said of its subjects: 'the line is full', 'the pyramid fits the square'."""
    first, _, rest = name.partition(" ")
    words = [each.closed for each in subjects]
    if len(subjects) == 1 and first in ("can", "may", "must"):
        return Phrase(f"{words[0]} {first}{' not' if denied else ''} {rest}".replace(" can not ", " cannot "))
    if len(subjects) == 1 and first == "has":
        verb = ("do not have", "does not have") if denied else ("have", "has")
        return Phrase(f"{words[0]} {verb[not subjects[0].is_plural]} {rest}")
    if " is " in name or " are " in name:
        stated = name.replace(" is ", " is not ").replace(" are ", " are not ") if denied else name
        stated = stated if first in ("a", "an", "the", "all") else f"the {stated}"
        return Phrase(f"{stated} for {listed(words)}" if words else stated)
    if len(subjects) == 1 and rest and first in ("all", "any", "no", "none", "some", "every", "each"):
        verb = ("do not count", "does not count") if denied else ("count", "counts")
        return Phrase(f'{words[0]} {verb[not subjects[0].is_plural]} as "{name}"')
    if len(subjects) == 1:
        return _says(subjects[0], "yours" if name == "mine" else name.removeprefix("is "), denied)
    if len(subjects) > 1 and first == "is":
        return _says(subjects[0], f"{rest} for {listed(words[1:])}", denied)
    if len(subjects) == 2 and first.endswith("s") and not subjects[0].is_plural:
        verb_phrase = f"does not {second_person(first)} {rest}".rstrip() if denied else name
        return Phrase(f"{words[0]} {verb_phrase} {words[1]}")
    applies = f'"{name}" {"does not apply" if denied else "applies"}'
    return Phrase(f"{applies} to {listed(words)}" if words else applies)


def operands(scope: Scope, formula: m.Logic) -> list[m.Expr]:
    """Returns the operands of an `and` or `or` that the settings do not settle."""
    return [each for each in formula.operands if scope.truth(each) is None]


def _logic(scope: Scope, formula: m.Logic, denied: bool) -> Phrase:
    parts = [clause(scope, each, denied) for each in operands(scope, formula)]
    if len(parts) == 1:
        return parts[0]
    link = "and" if (formula.connective is Connective.AND) != denied else "or"
    subject, verb, _ = parts[0].text.partition(" is ")
    is_shared = verb and all(not each.is_loose and each.text.startswith(f"{subject} is ") for each in parts)
    if is_shared and not subject.startswith(_QUANTIFIERS) and not _RELATIVE.search(subject):
        rest = (each.text.removeprefix(f"{subject} ") for each in parts[1:])
        return Phrase(f" {link} ".join([parts[0].text, *rest]), is_loose=True)
    is_long = len(parts) > 2 or any(each.text.count(" ") > 5 for each in parts)
    *most, last = (each.closed for each in parts)
    return Phrase(f"{', '.join(most)}{',' if is_long else ''} {link} {last}", is_loose=True)


def _conditional(scope: Scope, formula: m.Conditional, denied: bool) -> Phrase:
    cases, otherwise = nouns.open_cases(scope, formula)
    if not cases:
        return clause(scope, otherwise, denied)
    each = [f"{clause(scope, case.result, denied).closed} when {clause(scope, case.condition).text}" for case in cases]
    return Phrase(f"{'; '.join(each)}; and otherwise {clause(scope, otherwise, denied).text}", is_loose=True)


def _quantified(scope: Scope, formula: m.Some, denied: bool) -> Phrase:
    """Words a `some` formula. The model writes `every` and `no` as a denied `some`, so those are worded here too."""
    body, word = formula.body, "no" if denied else "some"
    if denied and isinstance(body, m.Call) and body.builtin is numbers.NOT:
        body, word = body.args[0], "every"
    test, subject = clause(scope, body), scope.phrase(formula.var).text
    if (
        word == "every"
        and " not " in test.text
        and not test.is_loose
        and " not " not in (opposite := clause(scope, body, True)).text
    ):
        test, word = opposite, "no"
    if only := _only_item(formula.source):
        return clause(scope.bind(formula.var, nouns.noun(scope, only)), formula.body, denied)
    items = selections.among(scope, variable_noun(formula.var), formula.source)
    if word == "some" and items.startswith("line among "):
        word, items = "one of", items.removeprefix("line among ")
    is_simple = not test.is_loose and test.text.count(subject) == 1 and not (word == "every" and " not " in test.text)
    if is_simple and test.text.startswith((f"{subject} ", f"{subject}'s " if " " not in items else f"{subject} ")):
        return Phrase(f"{word} {items}{test.text.removeprefix(subject)}")
    is_affirmed = word != "no" and " not " not in test.text and not test.text.startswith(_QUANTIFIERS)
    if is_simple and is_affirmed and test.text.endswith(f" {subject}"):
        return Phrase(f"{test.text.removesuffix(subject)}{word} {items}")
    if word == "every":
        return Phrase(f"for every {items}, {test.closed}", is_loose=True)
    link = "for whom" if formula.var.type is PLAYER else "for which"
    return Phrase(f"there is {word} {items} {link} {test.closed}", is_loose=True)


def _only_item(source: m.Expr) -> m.Expr | None:
    """Returns the item of a list that is written with just one item, or else None."""
    while isinstance(source, m.Apply) and not source.args:
        source = source.rule.body
    is_single = isinstance(source, m.Call) and source.builtin is lists.LISTING and len(source.args) == 1
    return m.subformulas(source)[0] if is_single else None


def _test(scope: Scope, call: m.Call, denied: bool) -> Phrase | None:
    builtin, args = call.builtin, call.args
    if builtin is players.OVER:
        return _says(Phrase("the game"), "over", denied)
    if builtin is numbers.IS:
        return _sameness(scope, args[0], args[1], denied)
    if builtin in (numbers.LESS, numbers.AT_MOST):
        return _order(scope, call, denied)
    if builtin is lists.CONTAINS:
        return _membership(scope, args[0], args[1], denied)
    if builtin is lists.EMPTY:
        place = nouns.noun(scope, args[0])
        if place.is_plural and not isinstance(args[0], m.FlatMap):
            amount = "some" if denied else "no"
            if (items := nouns.bare(place)) != place.text:
                return Phrase(f"there are {amount} {items}", is_loose=place.is_loose)
            owner, link, owned = items.partition("'s ")
            if link and not place.is_loose and " of " not in owner:
                return Phrase(f"{owner} has {amount} {owned}")
            if items.startswith("your ") and "'" not in items and not place.is_loose:
                return Phrase(f"you have {amount} {items.removeprefix('your ')}")
        return _says(place, "empty", denied)
    return None


def _placed(formula: m.Expr) -> m.Expr:
    """Returns the square of a track whose number the formula takes. Any other formula is returned as it is."""
    return formula.args[0] if isinstance(formula, m.Call) and formula.builtin is boards.NUMBER_OF else formula


def _is_die(formula: m.Expr) -> bool:
    return isinstance(formula, m.Ref) and isinstance(formula.component, m.Die)


def _sameness(scope: Scope, left: m.Expr, right: m.Expr, denied: bool) -> Phrase:
    if left.type is TRUTH:
        if (settled := scope.truth(right)) is not None:
            return clause(scope, left, denied == settled)
        both = f"({clause(scope, left).text}) and ({clause(scope, right).text})"
        return Phrase(f"{'just one of' if denied else 'both or neither of'} {both} hold{'s' if denied else ''}")
    if isinstance(left, m.Call) and left.builtin is players.ACTIVE:
        left, right = right, left
    if (
        isinstance(left, m.Call)
        and left.builtin is numbers.REMAINDER
        and scope.value(left.args[1]) == 2
        and (odd := scope.value(right)) in (0, 1)
    ):
        return _says(nouns.noun(scope, left.args[0]), "odd" if bool(odd) != denied else "even", False)
    subject, other = nouns.noun(scope, _placed(left)), nouns.noun(scope, _placed(right))
    if isinstance(right, m.Call) and right.builtin is players.ACTIVE:
        return Phrase(f"it is {'not ' if denied else ''}{subject.owning('turn').text}")
    if scope.value(right) == NONE:
        if isinstance(left, m.Ref) and not left.owner:
            name = subject.text.removeprefix("the ")
            return Phrase(f"there is {indefinite(name) if denied else f'no {name}'}")
        return _says(subject, "blank" if isinstance(left, m.Ref) else "none", denied)
    if isinstance(left, m.Call) and left.builtin is boards.PIECE:
        square = nouns.noun(scope, left.args[0]).closed
        return Phrase(f"{square} {'does not hold' if denied else 'holds'} {other.closed}")
    if nouns.is_token(_placed(left)):
        where = f"the same square as {other.text}" if nouns.is_token(_placed(right)) else other.closed
        return _says(subject, f"on {where}", denied)
    if isinstance(left, m.Ref) and _is_die(left):
        return Phrase(
            f"{nouns.reference(scope, left).text} {'does not show' if denied else 'shows'} {_face(scope, right)}"
        )
    if isinstance(left, m.TraitOf) and subject.text.endswith(f"'s {(trait := other.text.removeprefix('the '))}"):
        return _says(nouns.noun(scope, left.piece), f"of that {trait}", denied)
    if "'s " in subject.text and subject.text.rpartition(" ")[2] == other.text.rpartition(" ")[2]:
        return _says(subject, f"the same as {other.closed}", denied)
    return _says(subject, other.text if isinstance(right, m.Arithmetic) else other.closed, denied)


def _face(scope: Scope, face: m.Expr) -> str:
    if isinstance(face, m.Call) and face.builtin is lists.LISTING:
        return " or ".join(_face(scope, each) for each in face.args)
    if isinstance(face, m.Ref) and _is_die(face):
        return f"the same as {nouns.reference(scope, face).text}"
    words = nouns.noun(scope, face, "or").closed
    return f'"{words}"' if isinstance(face, m.Const) and isinstance(face.type, Word) else words


def _order(scope: Scope, call: m.Call, denied: bool) -> Phrase:
    """Words a comparison in the order that the author wrote it. The model stores `a > b` as `b < a`."""
    is_strict, is_lesser = call.builtin is numbers.LESS, call.args[0].span.start <= call.args[1].span.start
    left, right = call.args if is_lesser else reversed(call.args)
    if denied:
        is_strict, is_lesser = not is_strict, not is_lesser
    subject = nouns.noun(scope, left)
    return Phrase(f"{subject.text} {subject.be} {_ORDER[is_strict, is_lesser]} {nouns.noun(scope, right).text}")


def _membership(scope: Scope, item: m.Expr, source: m.Expr, denied: bool) -> Phrase:
    assert isinstance(source.type, List)
    subject, whole = nouns.noun(scope, _placed(item)), nouns.noun(scope, source, "or")
    is_listed = isinstance(source, m.Call) and source.builtin is lists.LISTING
    if is_listed or (
        not whole.text.startswith("the ")
        and scope.value(source) is not None
        and not isinstance(source.type.item, Square)
    ):
        if isinstance(item, m.Ref) and _is_die(item):
            return Phrase(
                f"{nouns.reference(scope, item).text} {'does not show' if denied else 'shows'} {_face(scope, source)}"
            )
        link = "on " if nouns.is_token(_placed(item)) else ""
        if source.type.item is NUMBER and " to " in whole.text:
            link += "any of "
        return _says(subject, link + whole.closed, denied)
    if isinstance(source, m.Const) and isinstance(item.type, Piece):
        return _says(subject, f"one of {whole.text}", denied)
    link = "among" if whole.is_plural else "in"
    return _says(subject, f"{link} {whole.closed}", denied)
