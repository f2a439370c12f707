"""Words for the flow of play: branches, loops, who acts, and what is offered."""

from __future__ import annotations

from typing import assert_never

from attrs import evolve

from gdl import keywords
from gdl import model as m
from gdl.diagnostics import listed
from gdl.model.types import List
from gdl.syntax import tree as t

from ..display.wording import spoken
from . import clauses, effects, nouns, selections, terms
from .document import Paragraph, headed
from .effects import does
from .english import THAT_PLAYER, YOU, third_person
from .narration import narrates
from .scope import Scope, variable_noun
from .survey import walk, written

_MOMENTS = {keywords.SETUP: "the set-up", keywords.PLAY: "the game", keywords.TURN: "the turn"}


def block(scope: Scope, lines: m.Block, is_loop: bool = False) -> list[Paragraph]:
    """Words a block of statements. A `let` is worded after the other lines, and only if they have used its name."""
    only_tells = not is_loop and all(isinstance(line, m.Say | m.Let) for line in lines)
    worded: list[list[Paragraph]] = []
    for line in lines:
        is_left = isinstance(line, m.Let) or (isinstance(line, m.Say) and not only_tells and narrates(scope, line))
        worded.append([] if is_left else _statement(scope, line))
    for place, line in reversed(list(enumerate(lines))):
        if isinstance(line, m.Let) and line.var in scope.agenda.variables:
            worded[place] = _statement(scope, line)
    found: list[Paragraph] = []
    for line, own in reversed(list(zip(lines, worded, strict=True))):
        found = own + (_despite_ending(line.layer, found) if isinstance(line, m.DoBase) else found)
    return found


def _despite_ending(layer: m.Layer, following: list[Paragraph]) -> list[Paragraph]:
    """Notes that a variant's later steps still happen after an `end`, which skips only the rest of its own layer."""
    lines = walk(layer, lambda node: not isinstance(node, m.Action))
    ended = dict.fromkeys(moment(line.name) for line in lines if isinstance(line, m.End) and not line.cancels)
    return headed(f"then, even if {listed(ended, 'or')} has ended", following) if ended else following


def _statement(scope: Scope, line: m.Stmt) -> list[Paragraph]:
    if _is_printed(scope, line):
        return []
    if isinstance(line, m.Effect):
        words = effects.effect(scope, line)
        return [Paragraph(words)] if words else []
    match line:
        case m.If():
            return _branches(scope, line)
        case m.For():
            return headed(
                f"for each {selections.among(scope, variable_noun(line.var), line.source, line.var)}",
                block(scope, line.body, True),
            )
        case m.As() | m.AtOnce():
            return _acting(scope, line)
        case m.Repeat():
            return _repeat(scope, line)
        case m.Do():
            return _do(scope, line)
        case m.DoBase():
            return _layer(scope, line.layer, line.args)
        case m.Offer():
            return _offer(scope, line)
        case m.Attempt():
            return _attempt(scope, line)
        case m.TakeTurns():
            start = f", starting with {nouns.noun(scope, line.start).text}" if line.start else ""
            until = f", until {clauses.clause(scope, line.until).text}" if line.until else ""
            return [Paragraph(f"take turns{start}{until}")]
        case m.PlayGame():
            return [Paragraph("set up and play one whole game")]
        case m.End() if line.cancels:
            return [Paragraph(f"{moment(line.name)} is cancelled, with all that would follow from it")]
        case m.End():
            return [Paragraph(f"{moment(line.name)} ends")]
        case m.EndRepeat():
            return [Paragraph("stop repeating")]
        case _:
            assert_never(line)


def _is_printed(scope: Scope, line: m.Stmt | m.Layer) -> bool:
    """Returns whether everything that a line does is already printed on the boards of a kit."""
    if not scope.survey.printed or not (changed := written(line)) or not changed <= set(scope.survey.printed):
        return False
    quiet = m.Let | m.SetLocal | m.Pick | m.Set | m.Deal | m.Roll | m.If | m.For | m.As | m.Repeat | m.Do | m.DoBase
    return all(isinstance(node, quiet) for node in walk(line) if isinstance(node, m.Stmt))


def moment(key: str) -> str:
    return _MOMENTS.get(key, key if key in keywords.PHASES else f'"{spoken(key)}"')


def _branches(scope: Scope, line: m.If) -> list[Paragraph]:
    """Words an `if`, without the branches that the settings rule out or those at the end that do nothing."""
    branches, otherwise = [], line.otherwise
    for branch in line.branches:
        settled = scope.truth(branch.condition)
        if settled:
            otherwise = branch.body
            break
        if settled is None:
            branches.append((branch.condition, block(scope, branch.body)))
    last = block(scope, otherwise)
    while branches and not last and not branches[-1][1]:
        branches.pop()
    if not branches:
        return last
    if len(branches) == 1 and not branches[0][1]:
        return headed(f"if {clauses.clause(scope, branches[0][0], denied=True).text}", last)
    found: list[Paragraph] = []
    for condition, body in branches:
        opening = f"{'otherwise, if' if found else 'if'} {clauses.clause(scope, condition).text}"
        found += headed(opening, body or [Paragraph("nothing happens")])
    return found + headed("otherwise", last)


def _acting(scope: Scope, line: m.As | m.AtOnce) -> list[Paragraph]:
    players = nouns.noun(scope, line.players)
    who, manner = players.text, ""
    if isinstance(line.players.type, List):
        who = "each player" if players is nouns.EVERYONE else f"each of {players.closed}"
        manner = ", secretly and at the same time," if isinstance(line, m.AtOnce) else ", in turn,"
    elif players == scope.me:
        return block(scope, line.body)
    body = block(scope.bind(m.ME, THAT_PLAYER), line.body, is_loop=True)
    if len(body) == 1 and body[0].is_plain and body[0].text.startswith("they "):
        _, verb, rest = [*body[0].text.split(" ", 2), ""][:3]
        return [Paragraph(f"{who}{manner} {third_person(verb)} {rest}".rstrip())]
    return [Paragraph(f"{who}{manner} does this", tuple(body))] if body else []


def _repeat(scope: Scope, line: m.Repeat) -> list[Paragraph]:
    bounds = [f"{nouns.noun(scope, line.times).closed} times"] if line.times else []
    if line.until:
        bounds.append(f"until {clauses.clause(scope, line.until).text}")
    body = block(scope, line.body)
    return headed(f"do this {', or '.join(bounds) or 'again and again'}", body, ": ")


def _do(scope: Scope, line: m.Do) -> list[Paragraph]:
    """Words a `do`. The step is written out in place, unless it is long and done from several places, or something ends
    it by its name.
    """
    step, survey = line.routine, scope.survey
    if not survey.words_fit(line, is_by_others=scope.me != YOU):
        return [paragraph for layer in step.layers for paragraph in _layer(scope, layer, line.args)]
    is_short = sum(len(layer.body) for layer in step.layers) <= 2 and not any(
        isinstance(each, m.Do) for each in walk(step)
    )
    is_named = step.name in survey.ended or any(not claim.kind.is_property for claim in step.claims)
    if (
        survey.words(step.name)
        or not is_named
        and (survey.uses[step.name] <= 1 or (is_short and not survey.comment(step.name)))
    ):
        scope.agenda.named.add(step.name)
        return routine(scope, step, line.args)
    scope.agenda.add(step)
    return [Paragraph(does(scope, f'carry out "{spoken(step.name)}"{_with(scope, line.args)}'))]


def _with(scope: Scope, args: tuple[m.Expr, ...]) -> str:
    return f" with {listed(nouns.noun(scope, each).closed for each in args)}" if args else ""


def routine(scope: Scope, whole: m.Routine, args: tuple[m.Expr, ...] | None = None) -> list[Paragraph]:
    """Words a routine's layers in order. The author's own words replace the layers that the author knew of."""
    survey = scope.survey
    args = tuple(m.local(whole.span, var) for var in whole.main.params) if args is None else args
    entry = survey.rules.entries.get(whole.name)
    additions = entry.additions if entry else []
    edits = [
        *(each for each in additions if isinstance(each, t.Before)),
        None,
        *(each for each in additions if isinstance(each, t.After)),
    ]
    # An author's words for what others do say who those are, so what is added to it has to follow them.
    is_for_others = scope.me == THAT_PLAYER and bool(survey.words(whole.name))
    found: list[Paragraph] = []
    added: list[Paragraph] = []
    for layer, edit in zip(whole.layers, edits, strict=True):
        if _is_printed(scope, layer):
            continue
        if survey.is_covered(whole.name, edit.span if edit else None):
            found += [] if edit else [Paragraph(survey.words(whole.name))]
            found += _beneath(scope, layer)
            continue
        comment = edit.comment if edit else survey.comment(whole.name)
        told = [*([Paragraph(comment)] if comment else []), *_layer(scope, layer, args)]
        if edit and is_for_others:
            added += headed(f"just {edit.KEYWORD} a player does that", told)
        elif isinstance(edit, t.After) and not survey.words(whole.name):
            found += _despite_ending(whole.main, told)
        else:
            found += told
    return found + added


def _layer(scope: Scope, layer: m.Layer, args: tuple[m.Expr, ...]) -> list[Paragraph]:
    """Words a layer with its arguments in place of its parameters.

    An argument that the steps may change is given a name first, for its value at the start.
    """
    changed = written(layer)
    set_anew = {node.var for node in walk(layer) if isinstance(node, m.SetLocal)}
    inner, lets = scope, []
    for var, arg in zip(layer.params, args, strict=False):
        if var in set_anew or any(isinstance(part, m.Ref) and part.component in changed for part in m.within(arg)):
            lets.append(m.Let(arg.span, var, arg))
        else:
            inner = inner.bind(var, nouns.noun(scope, arg), scope.value(arg))
    return block(inner, (*lets, *layer.body))


def _beneath(scope: Scope, layer: m.Layer) -> list[Paragraph]:
    """Words the steps that a layer does, to go under the author's own words for that layer."""
    found = []
    for_others = set(walk(tuple(line.body for line in walk(layer) if isinstance(line, m.As | m.AtOnce))))
    for topic in terms.topics_beneath(scope, layer):
        if isinstance(topic, m.Routine) and topic.name not in scope.agenda.named:
            scope.agenda.named.add(topic.name)
            found += routine(scope.bind(m.ME, THAT_PLAYER) if topic in for_others else scope, topic)
        scope.agenda.add(topic)
    return found


def _offer(scope: Scope, line: m.Offer) -> list[Paragraph]:
    actions = [each for each in line.actions if all(scope.truth(need.condition) is not False for need in each.needs)]
    if actions and actions[0].is_writing:
        return [
            Paragraph(does(scope, f"may make up new words for {nouns.noun(scope, actions[0].given[0]).text}", True))
        ]
    for action in actions:
        scope.agenda.add(action)
    names = listed((spoken(each.name) + _with(scope, each.given) for each in actions), "or")
    return [Paragraph(does(scope, f"{'may' if line.optional else 'must'} {names}", True))] if actions else []


def _attempt(scope: Scope, line: m.Attempt) -> list[Paragraph]:
    found: list[Paragraph] = []
    who, failure = "you" if scope.me == YOU else "they", ""
    tried: list[str] = []
    for attempt in line.blocks:
        body = block(scope, attempt)
        if found and len(body) == 1:  # not "if you cannot take, you cannot take, and pass"
            body = [evolve(body[0], text=body[0].text.replace(f"{who} {failure}, and ", f"{who} ", 1))]
        found += headed(f"if {who} {failure}", body) if found else body
        match attempt:
            case (m.Offer(actions=actions),) if actions:
                tried += (spoken(each.name) for each in actions)
                failure = f"cannot {listed(tried, 'or')}"
            case _:
                failure = "had no move to make there"
    return found
