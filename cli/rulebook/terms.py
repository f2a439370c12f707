"""Words named rules. A small rule is written out in place, and any other is a term of the game that is defined once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import evolve

from gdl import keywords
from gdl import model as m
from gdl.diagnostics import listed
from gdl.keywords import Connective
from gdl.model.types import TRUTH, List, Piece, Word

from ..display.wording import indefinite, is_plural, plural, sentence, spoken
from . import clauses, nouns, tables
from .document import Paragraph
from .english import YOU, Phrase, is_participle, is_quality
from .scope import PREPOSITIONS, Scope, Topic, type_noun, variable_noun
from .survey import walk

_SMALL_CONDITION, _SMALL_VALUE = 16, 6  # in formulas, with the rules that it uses written out
_LONGEST_SENTENCE = 130  # letters, beyond which a condition is set out in points


def _is_put_in_place(scope: Scope, rule: m.Rule) -> bool:
    survey = scope.survey
    is_term = rule.name in survey.terms or rule.name == keywords.SCORE
    if not rule.name or (scope.names and not is_term):  # an example defines nothing
        return True
    if survey.is_described(rule.name) or survey.comment(rule.name) or rule.name in (keywords.SCORE, keywords.TEAM):
        return False
    if _is_printed(rule) or (rule.body.type is not TRUTH and _is_of_a_small_kind(rule) and tables.of_rule(scope, rule)):
        return False
    if tables.by_player(scope, rule):
        return False
    parts = list(m.within(rule.body))
    if rule.body.type is not TRUTH and _name(rule).startswith((*PREPOSITIONS, "how ", "which ")):  # it makes no noun
        return len(parts) <= _SMALL_CONDITION
    if rule.body.type is TRUTH:
        return len(parts) <= _SMALL_CONDITION and not any(isinstance(each, m.Conditional | m.Some) for each in parts)
    return len(parts) <= _SMALL_VALUE and not any(isinstance(each, m.Conditional | m.Filter) for each in parts)


def _is_printed(rule: m.Rule) -> bool:
    """Returns whether a rule belongs to each square of a board."""
    return "'s " in rule.name


def _is_of_a_small_kind(rule: m.Rule) -> bool:
    return len(rule.params) == 1 and isinstance(rule.params[0].type, Word | Piece)


def given(scope: Scope, params: Sequence[m.Var], args: Sequence[m.Expr]) -> Scope:
    """Returns the scope in which the parameters stand for these arguments."""
    inner = scope
    for var, arg in zip(params, args, strict=False):
        inner = inner.bind(var, nouns.noun(scope, arg), scope.value(arg))
    return inner


def _name(rule: m.Rule) -> str:
    return spoken(keywords.as_written(rule.name).rpartition("'s ")[2]).strip()


def _is_personal(rule: m.Rule) -> bool:
    """Returns whether a rule is about `me`, and not only about some player that it names."""

    def keeps_me(node: object) -> bool:
        return not (isinstance(node, m.Rule) and m.ME in node.params)

    return any(isinstance(node, m.Local) and node.var is m.ME for node in walk(rule.body, keeps_me))


def value(scope: Scope, use: m.Apply, last: str) -> Phrase:
    if _is_put_in_place(scope, use.rule):
        return nouns.noun(given(scope, use.rule.params, use.args), use.rule.body, last)
    scope.agenda.add(use.rule)
    return _called(scope, use.rule, [nouns.noun(scope, arg) for arg in use.args])


def _called(scope: Scope, rule: m.Rule, args: list[Phrase]) -> Phrase:
    name, type = _name(rule), rule.body.type
    if " " not in name and (is_participle(name) or is_quality(name)) and not args:
        name = f"{name} {plural(type_noun(type.item)) if isinstance(type, List) else type_noun(type)}"
    if len(args) == 1 and (_is_printed(rule) or _is_of_a_small_kind(rule)):
        if isinstance(type, List) and not is_plural(name) and not isinstance(type.item, Word):
            name += f" {plural(type_noun(type.item))}"
        return args[0].owning(name)
    is_others = _is_personal(rule) and (not args or scope.me != YOU)
    term = scope.me.owning(name) if is_others else Phrase(f"the {name}", is_plural(name))
    link = "" if name.endswith((" for", " of", " on", " from", " in", " at", " to")) else " for"
    return evolve(term, text=f"{term.text}{link} {listed(each.closed for each in args)}") if args else term


def condition(scope: Scope, use: m.Apply, denied: bool) -> Phrase:
    rule = use.rule
    if rule.action:
        able = f"{scope.me.text} {'cannot' if denied else 'can'} {spoken(rule.action)}"
        return Phrase(
            f"{able} with {listed(nouns.noun(scope, each).closed for each in use.args)}" if use.args else able
        )
    if _is_put_in_place(scope, rule):
        return clauses.clause(given(scope, rule.params, use.args), rule.body, denied)
    scope.agenda.add(rule)
    return _stated(scope, rule, [nouns.noun(scope, arg) for arg in use.args], denied)


def _stated(scope: Scope, rule: m.Rule, args: list[Phrase], denied: bool) -> Phrase:
    stated = clauses.predicate(_name(rule), args or ([scope.me] if _is_personal(rule) else []), denied)
    if args and scope.me != YOU and _is_personal(rule):
        return Phrase(f"{stated.text} for {scope.me.text}")
    return stated


def mention_beneath(scope: Scope, root: object) -> None:
    """Queues the actions and described terms under `root`, so that they are explained although the author's words
    replace it.
    """
    for topic in topics_beneath(scope, root):
        scope.agenda.add(topic)


def topics_beneath(scope: Scope, root: object) -> Iterator[Topic]:
    survey = scope.survey

    def is_apart(node: object) -> bool:
        return isinstance(node, m.Action) or (isinstance(node, m.Rule | m.Routine) and survey.is_described(node.name))

    for node in walk(root, lambda node: not is_apart(node) and not isinstance(node, m.Afterwards)):
        if node is not root and isinstance(node, m.Rule | m.Routine | m.Action) and is_apart(node):
            yield node


def definition(scope: Scope, rule: m.Rule) -> Paragraph:
    survey = scope.survey
    if words := survey.words(rule.name):
        mention_beneath(scope, rule)
        return Paragraph(words)
    args = [_unspecified(var) for var in rule.params]
    if rule.body.type is TRUTH:
        body = explained(scope, _stated(scope, rule, args, False).text, rule.body)
    elif table := tables.of_rule(scope, rule) or tables.by_player(scope, rule):
        body = Paragraph(_called(scope, rule, args).text, table=table)
    else:
        body = equated(scope, _called(scope, rule, args), rule.body)
    return commented(scope, rule.name, body)


def _unspecified(var: m.Var) -> Phrase:
    """Words a parameter that has no value yet: 'a card', 'a group of faces', 'a number of times'."""
    name = variable_noun(var)
    if is_plural(name):
        return Phrase(f"a {'group' if isinstance(var.type, List) else 'number'} of {name}")
    return Phrase(indefinite(name))


def commented(scope: Scope, key: str, paragraph: Paragraph) -> Paragraph:
    comment = scope.survey.comment(key)
    return evolve(paragraph, text=f"{comment} {sentence(paragraph.text)}") if comment else paragraph


def annotated(scope: Scope, key: str, paragraph: Paragraph) -> Paragraph:
    """Returns the paragraph with its declaration's comment added at the end."""
    comment = scope.survey.comment(key)
    return evolve(paragraph, text=f"{paragraph.text.removesuffix('.')}. {comment}") if comment else paragraph


def _opened(scope: Scope, formula: m.Expr) -> tuple[Scope, m.Expr]:
    """Unwraps a formula that only applies a rule which is written out in place, or whose settings leave one operand."""
    if isinstance(formula, m.Apply) and not formula.rule.action and _is_put_in_place(scope, formula.rule):
        return _opened(given(scope, formula.rule.params, formula.args), formula.rule.body)
    if isinstance(formula, m.Logic) and len(parts := clauses.operands(scope, formula)) == 1:
        return _opened(scope, parts[0])
    return scope, formula


def equated(scope: Scope, term: Phrase, formula: m.Expr) -> Paragraph:
    """Words 'TERM is FORMULA', with a point for each case if there are several."""
    scope, formula = _opened(scope, formula)
    if isinstance(formula, m.Conditional):
        cases, otherwise = nouns.open_cases(scope, formula)
        if len(cases) > 1:
            points = [
                f"if {clauses.clause(scope, each.condition).text}: {nouns.noun(scope, each.result).text}"
                for each in cases
            ]
            points.append(f"otherwise: {nouns.noun(scope, otherwise).text}")
            return Paragraph(f"{term.text} {term.be} the first of these that applies", tuple(map(Paragraph, points)))
    return Paragraph(f"{term.text} {term.be} {nouns.noun(scope, formula).text}")


def explained(scope: Scope, opening: str, formula: m.Expr, link: str = "if") -> Paragraph:
    """Words 'OPENING if CONDITION', with a point for each part if it is long."""
    scope, formula = _opened(scope, formula)
    words = clauses.clause(scope, formula).text
    if len(words) > _LONGEST_SENTENCE and isinstance(formula, m.Logic):
        how_many = "all of these are" if formula.connective is Connective.AND else "any of these is"
        points = [clauses.clause(scope, each).text for each in clauses.operands(scope, formula)]
        return Paragraph(f"{opening} {link} {how_many} so", tuple(map(Paragraph, points)))
    if len(words) > _LONGEST_SENTENCE and isinstance(formula, m.Conditional):
        cases, otherwise = nouns.open_cases(scope, formula)
        points = [
            f"when {clauses.clause(scope, each.condition).text}: {clauses.clause(scope, each.result).text}"
            for each in cases
        ]
        points.append(f"otherwise: {clauses.clause(scope, otherwise).text}")
        return Paragraph(f"{opening} {link}, in the first case that applies", tuple(map(Paragraph, points)))
    return Paragraph(f"{opening} {link} {words}")
