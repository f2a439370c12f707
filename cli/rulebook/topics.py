"""Explains one named thing: a rule, a step, an action, or a way for the game to end."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import assert_never

from attrs import evolve

from gdl import keywords
from gdl import model as m
from gdl.builtins import lists
from gdl.keywords import ClaimKind
from gdl.model.types import TRUTH, container_of
from gdl.syntax import tree as t

from ..display.wording import indefinite, sentence
from . import statements, tables
from .formulas import Reader
from .phrases import Phrase, authors, headed, listing, noun_of, phrase, quoted, series, variable_noun
from .survey import Topic, is_personal, walk

_MOMENTS = {
    keywords.PLAY: "when play is over",
    keywords.TURN: "at the end of any turn",
    keywords.SERIES: "when the match is over",
}


def described(reader: Reader, key: str, root: object) -> list[Phrase]:
    """Return the author's words for a name, or nothing if there are none.

    The words stand for all that lies under `root`, except the actions and whatever has words of its own. Those are put
    on the agenda.
    """
    if not (words := reader.survey.words(key)):
        return []
    for topic in topics_beneath(reader, root):
        reader.agenda.add(topic)
    return [authors(words)]


def topics_beneath(reader: Reader, root: object) -> Iterator[Topic]:
    def is_apart(node: object) -> bool:
        is_term = isinstance(node, m.Rule | m.Routine) and reader.survey.is_described(node.name)
        is_effect = isinstance(node, m.Routine) and node.name in reader.survey.model.effects
        return is_term or is_effect or (isinstance(node, m.Action) and not node.is_writing)

    for node in walk(root, lambda node: not is_apart(node) and not isinstance(node, m.Afterwards)):
        if node is not root and isinstance(node, m.Rule | m.Routine | m.Action) and is_apart(node):
            yield node


def beside(reader: Reader, key: str, generated: Sequence[Phrase], heading: bool = False) -> list[Phrase]:
    """Put the author's comment on a name before the generated words. The exact reading adds its `about` line."""
    comment, about = reader.survey.comment(key), reader.survey.about(key) if reader.survey.is_exact else ""
    if comment and heading:  # or it would seem to belong to whatever comes before
        comment = _with_heading(key, comment)
    quotation = [Phrase(f'in the author\'s words: "{about}"')] if about else []
    return [*([authors(comment)] if comment else []), *generated, *quotation]


def _with_heading(key: str, words: str) -> str:
    return f"{sentence(noun_of(key))}: {words}"


def steps_of(reader: Reader, routine: m.Routine) -> list[Phrase]:
    """Word a phase of the game, as steps with no heading."""
    reader.agenda.begin_topic()
    return described(reader, routine.name, routine) or beside(reader, routine.name, statements.routine(reader, routine))


def explained(reader: Reader, topic: Topic) -> list[Phrase]:
    reader.agenda.begin_topic()
    if isinstance(topic, m.Routine) and topic.name in reader.survey.model.effects:
        return [_effect(reader, topic)]
    needs_heading = isinstance(topic, m.Action) or topic.name in reader.agenda.called
    if words := described(reader, topic.name, whole(topic) if isinstance(topic, m.Action) else topic):
        return [authors(_with_heading(topic.name, words[0].text))] if needs_heading else words
    match topic:
        case m.Action():
            return beside(reader, topic.name, [_action(reader, topic)], heading=True)
        case m.Routine():
            opening = f"to carry out {quoted(topic.name)}{_with(topic.main.params)}"
            return beside(reader, topic.name, [headed(opening, statements.routine(reader, topic))])
        case m.Rule():
            return beside(reader, topic.name, [_definition(reader, topic)])
        case _:
            assert_never(topic)


def _effect(reader: Reader, routine: m.Routine) -> Phrase:
    pieces, declaration = reader.survey.model.effects[routine.name], reader.survey.rules.declaration(routine.name)
    assert isinstance(declaration, t.PieceEffect)
    opening = phrase("the effect of ", reader.constant(pieces.type, pieces.value, "or"))
    if trigger := declaration.trigger:
        when = statements.moment(reader.survey.rules.key_of(trigger.moment.text, flow=True))
        opening = phrase(opening, f" {'after' if trigger.is_after else 'before'} {when}, called {quoted(routine.name)}")
    steps = described(reader, routine.name, routine) or beside(
        reader, routine.name, statements.routine(reader, routine)
    )
    return listing(opening, steps or [Phrase("do nothing")])


def _with(params: Sequence[m.Var]) -> str:
    return f" with {series([_unspecified(var) for var in params]).text}" if params else ""


def _unspecified(var: m.Var) -> Phrase:
    return Phrase(f"a yes or no for {quoted(var.name)}" if var.type is TRUTH else indefinite(variable_noun(var)))


def _definition(reader: Reader, rule: m.Rule) -> Phrase:
    args = [_unspecified(var) for var in rule.params]
    if table := tables.of_rule(reader, rule) or tables.by_player(reader, rule):
        return evolve(reader.test(rule, args) if rule.body.type is TRUTH else reader.term(rule, args), table=table)
    if rule.body.type is TRUTH:
        return phrase(reader.test(rule, args), " when ", reader.condition(rule.body))
    return equated(reader, reader.term(rule, args), rule.body)


def equated(reader: Reader, term: Phrase, formula: m.Expr) -> Phrase:
    return phrase(term, f" {term.be} ", reader.value(formula))


def whole(action: m.Action) -> m.Action:
    """Join the chain of actions that `part by part` makes back into one action."""
    if not action.next_part:
        return action
    rest = whole(action.next_part)
    return evolve(rest, given=action.given, domains=action.domains + rest.domains, needs=action.needs[:-1] + rest.needs)


def _action(reader: Reader, offered: m.Action) -> Phrase:
    action = whole(offered)
    points = [_choice(reader, var, domain) for var, domain in zip(action.chosen, action.domains, strict=True)]
    points += [_need(reader, need) for need in action.needs if reader.truth(need.condition) is not True]
    if reader.survey.is_exact and not action.has_default_label:
        points.append(phrase("the option reads ", reader.value(action.label)))
    if action.routine.before:  # what a variant does first may change what the names stand for
        reader.agenda.lets.clear()
    points += statements.routine(reader, action.routine, action.params)
    manner = ", one part at a time" if offered.next_part and reader.survey.is_exact else ""
    opening = f"to take the action {quoted(action.name)}{_with(action.params[: len(action.given)])}{manner}"
    return listing(opening, points or [Phrase("do nothing")])


def _choice(reader: Reader, var: m.Var, domain: m.Expr) -> Phrase:
    if isinstance(domain, m.Call) and domain.builtin is lists.SUBSETS:
        size = reader.part(domain.args[1]) if domain.args[1:] else "one or more"
        return phrase("as ", reader.local(var), ", choose ", size, " from ", reader.value(domain.args[0]))
    items = reader.value(domain)
    link = " from among " if items.is_plural and not container_of(domain.type) else " from "
    return phrase(f"choose {indefinite(variable_noun(var))}{link}", items)


def _need(reader: Reader, need: m.Need) -> Phrase:
    """Word a need. The exact reading adds its reason, which is a message for a player who breaks it."""
    condition = phrase("this is allowed only if ", reader.condition(need.condition))
    if not (reader.survey.is_exact and need.has_reason):
        return condition
    return evolve(condition, notes=(*condition.notes, phrase("if not, the reason is ", reader.value(need.reason))))


def outcome(reader: Reader, claim: m.Claim) -> list[Phrase]:
    """Word a win or an ending."""
    reader.agenda.begin_topic()
    if words := described(reader, claim.name, (claim.condition.body,)):
        return words
    key = reader.survey.moment_of(claim)
    when = _MOMENTS.get(key) or f"after {statements.moment(key)}" if key else ""
    result = {ClaimKind.WIN: "you win", ClaimKind.SHARED_WIN: "you win, alone or with others,"}.get(claim.kind)
    if not result:
        has_winner = any(each.kind.is_win for each in reader.survey.model.play.claims)
        result = "play stops" if has_winner else "the game ends with no winner"
    anyone = ', for any player as "you",' if not claim.kind.is_win and is_personal(claim.condition) else ""
    opening = f"{when}, {result} if{anyone} " if when else f"{result} as soon as{anyone} "
    found = phrase(opening, reader.condition(claim.condition.body))
    if reader.survey.is_exact:
        told = [phrase("it is told as ", reader.value(claim.text))] if claim.text else []
        found = evolve(phrase(f"{quoted(claim.name)}: ", found), notes=(*found.notes, *told))
    return beside(reader, claim.name, [found])
