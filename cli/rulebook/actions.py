"""Words for an action: what is chosen, what that needs, and what it does."""

from __future__ import annotations

import re

from attrs import evolve

from gdl import model as m
from gdl.builtins import lists
from gdl.diagnostics import listed

from ..display.wording import indefinite, sentence, spoken
from . import nouns, selections, steps, terms
from .document import Paragraph, headed
from .scope import Scope, variable_noun

# A reason that states a rule ("you must follow suit"), and not what is wrong with one move ("that square is taken").
_STATES_A_RULE = re.compile(r"^(an?|only|it takes) |\b(must|only|never|cannot)\b|, (take|choose|pick|play|use) ")


def whole(action: m.Action) -> m.Action:
    """Joins the chain of actions that `part by part` makes back into one action."""
    offer = action.routine.main.body[0] if action.is_partial and not action.is_writing else None
    if not isinstance(offer, m.Offer):
        return action
    rest = whole(offer.actions[0])
    return evolve(rest, given=action.given, domains=action.domains + rest.domains, needs=action.needs[:-1] + rest.needs)


def explained(scope: Scope, offered: m.Action) -> list[Paragraph]:
    action, survey = whole(offered), scope.survey
    name = sentence(spoken(action.name))
    needs = []
    for need in action.needs:
        if survey.is_covered(action.name, need.condition.span):
            terms.mention_beneath(scope, need.condition)
        elif scope.truth(need.condition) is None:
            needs.append(_need(scope, need))
    args = tuple(m.local(action.span, var) for var in action.params)
    body = steps.routine(scope, action.routine, args)
    if words := survey.words(action.name):
        terms.mention_beneath(scope, action.domains)
        if body[0].text == words:
            words = words if words.lower().startswith(f"to {name.lower()}") else f"{name}: {words}"
            return [Paragraph(words, (*needs, *body[1:]))]
        return [Paragraph(name, (*needs, *body))]
    comment = survey.comment(action.name)
    choices = [_choice(scope, var, domain) for var, domain in zip(action.chosen, action.domains, strict=True)]
    points = [Paragraph(f"choose {listed(choices)}")] if choices else []
    points += [*needs, *(each for each in body if each.text != comment)]
    opening = f"to {spoken(action.name)}{given(action.params[: len(action.given)])}"
    if comment:
        return [Paragraph(f"{sentence(opening)}: {comment}", tuple(points))]
    return headed(opening, points or [Paragraph("do nothing")])


def given(params: tuple[m.Var, ...]) -> str:
    return f" with {listed(indefinite(variable_noun(var)) for var in params)}" if params else ""


def _choice(scope: Scope, var: m.Var, domain: m.Expr) -> str:
    if isinstance(domain, m.Call) and domain.builtin is lists.SUBSETS:
        return nouns.noun(scope, domain).text
    return selections.any_one(scope, var, domain)


def reason(scope: Scope, need: m.Need) -> str:
    """Returns the reason that the author gave for a need, or "" if there is none."""
    text = need.reason
    if not isinstance(text, m.Text) or not text.span.text.startswith(('"', "“")):
        return ""
    return nouns.text(scope, text).rstrip(".")


def _need(scope: Scope, need: m.Need) -> Paragraph:
    why = reason(scope, need)
    if _STATES_A_RULE.search(why) and not why.startswith("that "):
        return terms.explained(scope, f"{why}: it is allowed", need.condition, "only if")
    condition = terms.explained(scope, "this is allowed", need.condition, "only if")
    return evolve(condition, text=f"{condition.text} (otherwise {why})") if why else condition
