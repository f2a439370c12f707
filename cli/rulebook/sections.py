"""The player's rulebook, section by section, for the players and settings in force."""

from __future__ import annotations

import functools
import textwrap
from collections.abc import Container, Iterable, Iterator
from typing import assert_never

from attrs import evolve

from gdl import keywords
from gdl import model as m
from gdl.diagnostics import listed
from gdl.interpreter.runtime.compiled import Files
from gdl.keywords import ClaimKind
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import changed_settings, sentence, settings_overruled, spoken
from . import actions, box, examples, nouns, steps, terms
from .document import Paragraph, Section, finished, headed
from .english import THAT_PLAYER, Phrase
from .exact.sections import variant_reading
from .scope import Scope
from .survey import Survey, walk
from .vocabulary import OUTCOMES

OBJECTIVE, TURN, WINNING = "Objective", "On your turn", "How to win"
_PAGE = 2600  # letters that fit one page with their headings, at 80 to a line
_BRIEF = 220  # letters that fit three lines


def rulebook(model: m.Model, files: Files | None = None, dealt: bool = False) -> list[Section]:
    """Returns the rulebook's sections, starting with the title.

    If `files` are given, the examples are played and shown.

    `dealt` is for a printed kit, whose boards already bear what the set-up gives their squares.
    """
    scope = Scope(Survey(model, dealt))
    rules, is_changed = model.rules, bool(model.rules.variants or changed_settings(model))
    about = [Paragraph(each.text) for each in rules.about if not rules.is_variant(each.span.source)]
    opens = not is_changed and not scope.survey.words(keywords.GAME)
    of_the_turn = _terms_in(model.turn) - {keywords.TEAM}
    sections = [_section(scope, f"What {each.text} changes", _changes(scope, each)) for each in rules.variants]
    sections += [
        _section(scope, OBJECTIVE, [*(about if opens else []), *_objective(scope, bool(about) and opens)]),
        _section(scope, "What is in the box", box.contents(scope)),
        _section(scope, "Set-up", _set_up(scope), of_the_turn - _terms_in(model.first)),
        _section(scope, "The course of play", _course(scope), of_the_turn),
        _section(scope, TURN, _turn(scope)),
        _section(scope, WINNING, _winning(scope)),
    ]
    sections.append(_section(scope, "The settings used here", _settings(scope)))
    if files:
        sections.append(Section("Examples of play", tuple(map(finished, examples.played(scope.survey, files)))))
    if not opens:
        sections.append(Section("About the original game" if is_changed else "About this game", tuple(about)))
    return [Section(model.title, ()), *(each for each in sections if each.paragraphs)]


def _terms_in(part: m.Routine | m.First | None) -> set[str]:
    return {node.name for node in walk(part) if isinstance(node, m.Rule)}


def summary(model: m.Model) -> list[Section]:
    """Returns a player's aid: the objective, a turn and how to win, in as much detail as fits one page."""
    title, *sections = rulebook(model)
    kept = [each for each in sections if each.title in (OBJECTIVE, TURN, WINNING) or each.title.endswith(" changes")]
    if not any(each.title == TURN for each in kept):
        kept[-1:-1] = [each for each in sections if each.title == "The course of play"]
    for has_terms, depth in ((True, 9), (False, 9), (False, 2), (False, 1), (False, 0)):
        aid = [evolve(each, paragraphs=tuple(_shortened(each.paragraphs, has_terms, depth))) for each in kept]
        if sum(_length(each.paragraphs) for each in aid) <= _PAGE:
            break
    return [evolve(title, title=f"{title.title}, in brief"), *aid]


@functools.lru_cache(maxsize=4)
def opening(model: m.Model) -> dict[str, str]:
    """Return what a table opens with: the goal and a turn, each in three lines at most, by their headings."""
    scope, rules = Scope(Survey(model)), model.rules
    about = [Paragraph(each.text) for each in rules.about if not rules.is_variant(each.span.source)]
    if rules.variants or changed_settings(model) or scope.survey.words(keywords.GAME):
        about = []
    *goal, _players = *about, *_objective(scope, bool(about))
    briefs = {"Goal": _brief(goal or _winning(scope)), "A turn": _brief(_turn(scope))}
    return {heading: words for heading, words in briefs.items() if words}


def _brief(paragraphs: Iterable[Paragraph]) -> str:
    """Run paragraphs together, and end at the last full stop that fits."""

    def flattened(paragraph: Paragraph) -> str:
        return " ".join([paragraph.text, *map(flattened, paragraph.under)])

    words = printable(" ".join(flattened(finished(each)) for each in paragraphs))
    end = f"{words} ".rfind(". ", 0, _BRIEF) + 1
    return words[:end] if end and len(words) > _BRIEF else textwrap.shorten(words, _BRIEF, placeholder="...")


def _shortened(paragraphs: Iterable[Paragraph], has_terms: bool, depth: int) -> Iterator[Paragraph]:
    for each in paragraphs:
        if each.is_term and not has_terms:
            continue
        if depth or not each.under:
            yield evolve(each, under=tuple(_shortened(each.under, has_terms, depth - 1)))
        else:
            yield Paragraph(
                f"{each.text.removesuffix(':')} (see the full rules)." if each.text.endswith(":") else each.text
            )


def _length(paragraphs: Iterable[Paragraph]) -> int:
    """Returns the room that paragraphs take, in letters, counting what is left blank of each last line."""
    return sum(len(each.text) + 50 + 80 * len(each.table) + _length(each.under) for each in paragraphs)


def _section(scope: Scope, title: str, paragraphs: Iterable[Paragraph], later: Container[str] = ()) -> Section:
    """Builds a section from its paragraphs, then the actions and steps that they name, and last their terms.

    Names in `later` are left for a later section.
    """
    found, waiting = list(paragraphs), scope.agenda.waiting
    order = {key: place for place, key in enumerate(scope.survey.rules.entries)}
    while due := [each for each in waiting if each.name not in later]:
        topic = min(due, key=lambda each: (isinstance(each, m.Rule), order.get(each.name, 0)))
        waiting.remove(topic)
        match topic:
            case m.Action():
                found += actions.explained(scope, topic)
            case m.Routine():
                body = steps.routine(scope, topic)
                if scope.survey.words(topic.name):
                    found += body
                else:
                    found += headed(
                        f'to carry out "{spoken(topic.name)}"{actions.given(topic.main.params)}',
                        body or [Paragraph("do nothing")],
                    )
            case m.Rule():
                if topic.name != keywords.SCORE:
                    found.append(evolve(terms.definition(scope, topic), is_term=not scope.survey.words(topic.name)))
            case _:
                assert_never(topic)
    return Section(title, tuple(map(finished, found)))


def _changes(scope: Scope, variant: t.Title) -> list[Paragraph]:
    """Says what a variant changes: in its own words, or by reading out its few lines, or else by listing names."""
    rules, source = scope.survey.rules, variant.span.source
    if not settings_overruled(scope.survey.model, source):  # or else its own words and lines would be untrue
        if about := [Paragraph(each.text) for each in rules.about if each.span.source is source]:
            return about
        if (reading := variant_reading(scope.survey.model, variant)) and _length(reading) <= _PAGE // 3:
            return list(reading)
    touched: dict[str, list[str]] = {"adds": [], "changes": [], "takes out": []}
    for key, entry in rules.entries.items():
        if not t.is_test(entry.declaration) and not isinstance(
            entry.declaration, t.Figure | t.BotScore | t.Look | t.Limit
        ):
            if any(edit.span.source is source for edit in entry.history):
                touched["changes"].append(key)
            elif entry.declaration.span.source is source:
                touched["adds"].append(key)
    touched["takes out"] = [
        key for key, edit in rules.removed.items() if edit.span.source is source and not t.is_test(rules.former[key])
    ]
    parts = [f"{verb} {listed(map(steps.moment, keys))}" for verb, keys in touched.items() if keys]
    return [Paragraph(f"It {'; it '.join(parts)}. The rules below are as they now stand.")] if parts else []


def _live_outcomes(scope: Scope) -> list[m.Claim]:
    order = list(scope.survey.rules.entries)
    live = (claim for claim in scope.survey.outcomes if scope.truth(claim.condition.body) is not False)
    return sorted(live, key=lambda claim: order.index(claim.name))


def _objective(scope: Scope, is_told: bool) -> Iterator[Paragraph]:
    model, wins = scope.survey.model, [claim for claim in _live_outcomes(scope) if claim.kind.is_win]
    if model.series:
        wins = [claim for claim in wins if claim not in model.series.claims]
    if words := scope.survey.words(keywords.GAME):
        yield Paragraph(words)
    elif not is_told and wins:
        if all(isinstance(claim.text, m.Text) and not scope.survey.is_changed(claim.name) for claim in wins):
            deeds = [nouns.text(scope, claim.text) for claim in wins if isinstance(claim.text, m.Text)]
            yield Paragraph(
                f"{'a game is won by' if model.series else 'the winner is'} the player who {listed(deeds, 'or')}"
            )
        else:
            yield from (_outcome(Scope(scope.survey), claim) for claim in wins)
    players = Paragraph(f"For {m.player_range(model.player_counts)}")
    yield Paragraph(words) if (words := scope.survey.words("players")) else terms.commented(scope, "players", players)


def _settings(scope: Scope) -> Iterator[Paragraph]:
    """Words the settings whose values have been worked into the rules."""
    for name, setting in scope.survey.model.settings.items():
        value = {"true": "on", "false": "off"}.get(setting.value) or listed(map(spoken, setting.value.split(",")))
        words = scope.survey.words(name)
        yield Paragraph(words) if words else terms.annotated(scope, name, Paragraph(f"{spoken(name)}: {value}"))


def _set_up(scope: Scope) -> Iterator[Paragraph]:
    survey, model = scope.survey, scope.survey.model
    yield from box.starting_places(scope)
    if survey.printed:
        names = listed(spoken(each.name) for each in survey.printed)
        yield Paragraph(f"the boards in this kit are ready to use: each square's {names} is already printed")
    yield from steps.routine(scope, model.setup)
    if model.player_counts != (1,):
        yield from _first(scope, model.first)


def _first(scope: Scope, first: m.First | None) -> Iterator[Paragraph]:
    if words := scope.survey.words(keywords.FIRST_PLAYER):
        terms.mention_beneath(scope, first)
        yield Paragraph(words)
        return
    match first:
        case None:
            found = Paragraph("agree on who goes first")
        case m.FirstNamed():
            found = Paragraph(f"the player who starts is {nouns.noun(scope, first.player).text}")
        case m.FirstByChance():
            found = Paragraph(
                f'to see who starts, ask: "{first.question}"' if first.question else "pick who starts at random"
            )
        case m.FirstByContest():
            each = scope.bind(m.ME, THAT_PLAYER)
            body = steps.block(each, first.body)
            key = nouns.noun(each, first.key).closed
            best = f"the player for whom {key} is {first.extreme.value} starts. Those who tie try again"
            found = Paragraph("to see who starts, each player does this", (*body, Paragraph(best)))
        case _:
            assert_never(first)
    yield terms.commented(scope, keywords.FIRST_PLAYER, found)


def _course(scope: Scope) -> Iterator[Paragraph]:
    model = scope.survey.model
    if model.partners:
        team = next(node for node in walk(model.partners) if isinstance(node, m.Rule) and node.name == keywords.TEAM)
        scope.agenda.add(team)
        yield Paragraph(
            "partners win together"
            if scope.survey.words(keywords.TEAM)
            else "those in the same team are partners, and win together"
        )
    if model.series:
        yield from headed("several games make a match", steps.routine(scope, model.series), ": ")
    play = steps.routine(scope, model.play)
    if _runs_out(model.play) and not scope.survey.words(keywords.PLAY):
        play.append(Paragraph("play is then over"))
    is_usual = [each.text for each in play] == ["take turns"]
    if model.turn and max(model.player_counts) > 2 and not model.next_player and play[-1:] == [Paragraph("take turns")]:
        play[-1] = Paragraph(f"take turns, passing to the {model.going}")
        yield from headed("in each game", play) if model.series else play
        return
    if not is_usual:
        yield from headed("in each game", play) if model.series else play
    if model.next_player:
        yield from play if is_usual else ()
        yield _formula(scope, keywords.NEXT_PLAYER, Phrase("after your turn, the next player"), model.next_player)
    elif model.turn and max(model.player_counts) > 2:
        yield Paragraph(f"turns pass to the {model.going}")
    elif model.turn and model.players == 2 and is_usual:
        yield Paragraph("take turns")


def _runs_out(play: m.Routine) -> bool:
    """Returns whether the steps of `play` come to an end by themselves."""
    for line in walk(play, lambda node: not isinstance(node, m.Action)):
        if isinstance(line, m.TakeTurns) and not line.until:
            return False
    return not any(isinstance(line, m.Repeat) and not (line.times or line.until) for line in play.main.body)


def _formula(scope: Scope, key: str, term: Phrase, formula: m.Expr) -> Paragraph:
    if words := scope.survey.words(key):
        terms.mention_beneath(scope, (formula,))
        return Paragraph(words)
    return terms.commented(scope, key, terms.equated(scope, term, formula))


def _turn(scope: Scope) -> list[Paragraph]:
    turn = scope.survey.model.turn
    return steps.routine(scope, turn) if turn else []


def _winning(scope: Scope) -> Iterator[Paragraph]:
    model, outcomes = scope.survey.model, _live_outcomes(scope)
    if model.score:
        yield _formula(scope, keywords.SCORE, Phrase("your score"), model.score)
    yield from (_outcome(scope, claim) for claim in outcomes)
    if not any(claim.kind.is_win for claim in outcomes):
        yield Paragraph("the rules name no winner")


def _outcome(scope: Scope, claim: m.Claim) -> Paragraph:
    survey = scope.survey
    if words := survey.words(claim.name):
        terms.mention_beneath(scope, (claim.condition.body,))
        return Paragraph(words)
    declaration, opening, link = survey.rules.declaration(claim.name), OUTCOMES[claim.kind], "as soon as"
    if isinstance(declaration, t.Claim) and declaration.moment:
        key = survey.rules.key_of(declaration.moment.text, flow=True)
        when = {
            keywords.PLAY: "when play is over",
            keywords.TURN: "at the end of any turn",
            keywords.SERIES: "when the match is over",
        }
        opening, link = f"{when.get(key, f'after {steps.moment(key)}')}, {opening}", "if"
    if claim.kind is ClaimKind.END:
        wins_after = any(each.kind.is_win for each in survey.model.play.claims)
        opening += "" if wins_after else ", with no winner,"
        scope = scope.bind(m.ME, Phrase("a player")) if _mentions_me_once(claim) else scope
    found = terms.explained(scope, opening, claim.condition.body, link)
    return terms.commented(scope, claim.name, evolve(found, text=sentence(found.text)))


def _mentions_me_once(claim: m.Claim) -> bool:
    return sum(isinstance(each, m.Local) and each.var is m.ME for each in m.within(claim.condition.body)) == 1
