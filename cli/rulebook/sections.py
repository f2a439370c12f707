"""The rulebook, section by section, for the players and settings in force."""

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
from gdl.model.types import NONE
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import changed_settings, settings_overruled, spoken
from . import box, examples, statements, topics
from .document import Paragraph, Section
from .formulas import Reader
from .phrases import Grip, Phrase, authors, listing, noun_of, paragraph, phrase
from .survey import Survey, walk

OBJECTIVE, COURSE, TURN, WINNING = "Objective", "The course of play", "On your turn", "How to win"
_PAGE, _HEADING = 2900, 160  # the room of one page and of a heading, in letters at 80 to a line
_SEE_FULL_RULES = Paragraph("See the full rules.")
_BRIEF = 220  # letters that fit three lines


def rulebook(model: m.Model, files: Files | None = None, dealt: bool = False, is_exact: bool = False) -> list[Section]:
    """Return the rulebook's sections, starting with the title. If `files` are given, it has examples of play.

    See `Survey` for `dealt` and `is_exact`.
    """
    reader = Reader(survey := Survey(model, is_exact, dealt))
    rules, is_changed = model.rules, bool(model.rules.variants or changed_settings(model))
    about = [authors(each.text) for each in rules.about if not rules.is_variant(each.span.source)]
    opens = not is_changed and not survey.words(keywords.GAME)
    of_the_turn = _terms_in(model.turn) - {keywords.TEAM}
    sections = [Section(_changes_title(each), tuple(map(paragraph, _changes(survey, each)))) for each in rules.variants]
    sections += [
        _section(reader, OBJECTIVE, [*(about if opens else []), *_objective(reader, bool(about) and opens)]),
        _section(reader, "What is in the box", box.contents(reader)),
        _section(reader, "Set-up", _set_up(reader), of_the_turn - _terms_in(model.first)),
        _section(reader, COURSE, _course(reader), of_the_turn),
        _section(reader, TURN, topics.steps_of(reader, model.turn) if model.turn else []),
        _section(reader, WINNING, _winning(reader)),
        _section(reader, "The settings used here", _settings(reader)),
    ]
    if files:
        sections.append(Section("Examples of play", tuple(examples.played(model, files))))
    if not opens:
        sections.append(_section(reader, "About the original game" if is_changed else "About this game", about))
    return [Section(model.title, ()), *(each for each in sections if each.paragraphs)]


def _changes_title(variant: t.Title) -> str:
    return f"What {variant.text} changes"


def reading_of(survey: Survey, key: str) -> list[Phrase]:
    """Word one declaration as it now stands, without the terms that it names. Return nothing if it is not in play."""
    reader, model = Reader(survey), survey.model
    if claim := survey.claims.get(key):
        is_test = claim.kind.is_property
        return (
            topics.beside(reader, key, [reader.condition(claim.condition.body)])
            if is_test
            else topics.outcome(reader, claim)
        )
    if isinstance(topic := survey.topics.get(key), m.Routine) and key in keywords.PHASES:
        return [listing(f"in {statements.moment(key)}", topics.steps_of(reader, topic))]
    if topic:
        return topics.explained(reader, topic)
    if component := next((each for each in model.components if each.key == key), None):
        return topics.beside(reader, key, box.of_component(reader, component))
    if key in model.settings:
        return _setting(reader, model.settings[key])
    formulas = {keywords.SCORE: model.score, keywords.NEXT_PLAYER: model.next_player}
    return _formula(reader, key, formula) if (formula := formulas.get(key)) else []


def _terms_in(part: m.Routine | m.First | None) -> set[str]:
    return {node.name for node in walk(part) if isinstance(node, m.Rule)}


def summary(model: m.Model) -> list[Section]:
    """Return a player's aid: the objective, a turn and how to win, in as much detail as fits one page."""
    title, *sections = rulebook(model)
    changes = {_changes_title(each) for each in model.rules.variants}
    wanted = OBJECTIVE, TURN if any(each.title == TURN for each in sections) else COURSE, WINNING
    kept = [each for each in sections if each.title in wanted or each.title in changes]
    room, parts = _PAGE - _HEADING * len(kept), [list(each.paragraphs) for each in kept]

    def fits() -> bool:
        return sum(map(length, parts)) <= room

    if not fits():
        parts = [list(_shortened(each, depth=9)) for each in parts]
    for depth in (2, 1, 0):  # at each depth, the longest paragraphs are cut first
        places = [(part, at) for part in parts for at in range(len(part))]
        for part, at in sorted(places, key=lambda place: -length([place[0][place[1]]])):
            if not fits():
                [part[at]] = _shortened([part[at]], depth)
    aid = [evolve(each, paragraphs=tuple(part)) for each, part in zip(kept, parts, strict=True)]
    return [evolve(title, title=f"{title.title}, in brief"), *aid]


@functools.lru_cache(maxsize=4)
def opening(model: m.Model) -> dict[str, str]:
    """Return what a table opens with: the goal and a turn, each in three lines at most, by their headings."""
    reader, rules = Reader(Survey(model)), model.rules
    if words := reader.survey.words(keywords.GAME):
        goal = [authors(words)]
    elif rules.about and not (rules.variants or changed_settings(model)):
        goal = [authors(each.text) for each in rules.about]
    elif deeds := _deeds(reader):
        lead = "a game is won by" if model.series else "the winner is"
        goal = [Phrase(f"{lead} the player who {listed(deeds, 'or')}")]
    else:
        goal = list(_winning(reader))
    briefs = {"Goal": _brief(goal), "A turn": _brief(topics.steps_of(reader, model.turn) if model.turn else [])}
    return {heading: words for heading, words in briefs.items() if words}


def _deeds(reader: Reader) -> list[str]:
    """Return what each win says that the winner did, such as "filled a row", if all say so in fixed words."""
    survey = reader.survey
    wins = [each for each in _live_outcomes(reader) if each.kind.is_win and survey.moment_of(each) != keywords.SERIES]
    texts = [each.text.parts for each in wins if isinstance(each.text, m.Text)]
    deeds = [parts[0] for parts in texts if len(parts) == 1 and isinstance(parts[0], str)]
    return deeds if len(deeds) == len(wins) else []


def _brief(phrases: Iterable[Phrase]) -> str:
    """Run sentences together, and end at the last full stop that fits."""

    def flattened(whole: Paragraph) -> str:
        return " ".join([whole.text, *map(flattened, whole.under)])

    words = printable(" ".join(flattened(paragraph(each)) for each in phrases))
    end = f"{words} ".rfind(". ", 0, _BRIEF) + 1
    return words[:end] if end and len(words) > _BRIEF else textwrap.shorten(words, _BRIEF, placeholder="...")


def _shortened(paragraphs: Iterable[Paragraph], depth: int) -> Iterator[Paragraph]:
    """Leave out the definitions of terms, and whatever is nested deeper than this."""
    for each in paragraphs:
        if not each.is_term:
            under = _shortened(each.under, depth - 1) if depth else [_SEE_FULL_RULES][: len(each.under)]
            yield evolve(each, under=tuple(under))


def length(paragraphs: Iterable[Paragraph]) -> int:
    """Return the room that paragraphs take, in letters, counting what is left blank of each last line."""
    return sum(len(each.text) + 50 + 80 * len(each.table) + length(each.under) for each in paragraphs)


def _section(reader: Reader, title: str, phrases: Iterable[Phrase], later: Container[str] = ()) -> Section:
    """Build a section from its own sentences, then the actions and steps that they name, and last their terms.

    Names in `later` are left for a later section.
    """
    found, waiting, survey = list(map(paragraph, phrases)), reader.agenda.waiting, reader.survey
    order = {key: place for place, key in enumerate(survey.rules.entries)}
    while due := [each for each in waiting if each.name not in later]:
        topic = min(due, key=lambda each: (isinstance(each, m.Rule), order.get(each.name, 0)))
        waiting.remove(topic)
        if topic.name != keywords.SCORE and not (topic.name in survey.claims and survey.words(topic.name)):
            is_term = not (isinstance(topic, m.Action) or survey.words(topic.name))
            found += (evolve(paragraph(each), is_term=is_term) for each in topics.explained(reader, topic))
    return Section(title, tuple(found))


def _changes(survey: Survey, variant: t.Title) -> list[Phrase]:
    """Say what a variant changes: in its own words, or else by the names, with the new rules if they are short."""
    rules, source = survey.rules, variant.span.source
    about = [authors(each.text) for each in rules.about if each.span.source is source]
    if settings_overruled(survey.model, source):  # then its own words would be untrue
        about = []
    if about and not survey.is_exact:
        return about
    entries = {key: entry for key, entry in rules.entries.items() if _is_a_rule(entry.declaration)}
    changed = [key for key, entry in entries.items() if any(edit.span.source is source for edit in entry.history)]
    added = [key for key, entry in entries.items() if entry.declaration.span.source is source and key not in changed]
    removed = [
        key for key, edit in rules.removed.items() if edit.span.source is source and _is_a_rule(rules.former[key])
    ]
    touched = {"adds": added, "changes": changed, "takes out": removed}
    parts = [f"it {verb} {listed(map(statements.moment, keys))}" for verb, keys in touched.items() if keys]
    if not parts:
        return []
    readings = [each for key in (*changed, *added) for each in reading_of(survey, key)]
    is_short = survey.is_exact or length(map(paragraph, readings)) <= _PAGE // 3
    return [
        *about,
        Phrase(f"{'; '.join(parts)}. The rules below are as they now stand"),
        *(readings if is_short else []),
    ]


def _is_a_rule(declaration: t.Decl) -> bool:
    return not (t.is_test(declaration) or isinstance(declaration, t.Figure | t.BotScore | t.Look | t.Limit))


def _live_outcomes(reader: Reader) -> list[m.Claim]:
    return [claim for claim in reader.survey.outcomes if reader.truth(claim.condition.body) is not False]


def _objective(reader: Reader, is_told: bool) -> Iterator[Phrase]:
    survey, model = reader.survey, reader.survey.model
    wins = [
        claim for claim in _live_outcomes(reader) if claim.kind.is_win and survey.moment_of(claim) != keywords.SERIES
    ]
    if words := survey.words(keywords.GAME):
        yield authors(words)
    elif wins and not (is_told or survey.is_exact):
        several = [Phrase(f'there are several ways to win, which are under "{WINNING}"')]
        yield from several if wins[1:] else topics.outcome(Reader(survey), wins[0])
    generated = topics.beside(reader, "players", [Phrase(f"for {m.player_range(model.player_counts)}")])
    yield from topics.described(reader, "players", ()) or generated


def _settings(reader: Reader) -> Iterator[Phrase]:
    for setting in reader.survey.model.settings.values():
        yield from _setting(reader, setting)


def _setting(reader: Reader, setting: m.Setting) -> list[Phrase]:
    def worded(value: str) -> str:
        return {"true": "on", "false": "off"}.get(value) or listed(map(spoken, value.split(",")))

    words = f"{noun_of(setting.name)}: {worded(setting.value)}"
    if reader.survey.is_exact:
        choices = setting.choices
        allowed = (
            f"from {choices[0]} to {choices[-1]}" if isinstance(choices, range) else listed(map(worded, choices), "or")
        )
        words += f". It can be {'one or more of ' if setting.several else ''}{allowed}, and is usually {worded(setting.default)}"
    return topics.described(reader, setting.name, ()) or topics.beside(reader, setting.name, [Phrase(words)])


def _set_up(reader: Reader) -> Iterator[Phrase]:
    survey, model = reader.survey, reader.survey.model
    yield from box.starting_places(reader)
    if survey.printed:
        names = listed(noun_of(each.name) for each in survey.printed)
        yield Phrase(
            f"the boards in this kit are ready to use: each square's {names} is already printed, so skip any step that sets it"
        )
    yield from topics.steps_of(reader, model.setup)
    if model.player_counts != (1,):
        key = keywords.FIRST_PLAYER
        yield from topics.described(reader, key, (model.first,)) or topics.beside(
            reader, key, _first(reader, model.first)
        )


def _first(reader: Reader, first: m.First | None) -> list[Phrase]:
    match first:
        case None:
            return [
                Phrase("agree on who starts. That player has seat 1, and the seats are numbered in the order of play")
            ]
        case m.FirstNamed():
            return [phrase("the player who starts is ", reader.value(first.player))]
        case m.FirstByChance():
            return [
                Phrase(f'to see who starts, ask: "{first.question}"' if first.question else "pick who starts at random")
            ]
        case m.FirstByContest():
            key = reader.part(first.key, Grip.SERIES)
            best = phrase("the player for whom ", key, f" is {first.extreme.value} starts. Those who tie try again")
            return [
                listing("to see who starts, each player does the following", statements.block(reader, first.body)),
                best,
            ]
        case _:
            assert_never(first)


def _course(reader: Reader) -> Iterator[Phrase]:
    model = reader.survey.model
    if isinstance(team := reader.survey.topics.get(keywords.TEAM), m.Rule) and reader.settled(team.body) not in (
        None,
        NONE,
    ):
        yield from topics.described(reader, keywords.TEAM, ()) or [
            Phrase("all the players are partners, and win together")
        ]
    elif team:
        reader.agenda.add(team)
        yield Phrase("players in the same team are partners, and win together")
    if model.series:
        yield listing("several games make a match", topics.steps_of(reader, model.series))
    play = topics.steps_of(reader, model.play)
    if _runs_out(model.play) and not reader.survey.words(keywords.PLAY):
        play.append(Phrase("play is then over"))
    has_direction = not model.next_player and (max(model.player_counts) > 2 or reader.survey.is_exact)
    if play == [Phrase("take turns")] and has_direction:
        play, has_direction = [Phrase(f"take turns, passing to the {model.going}")], False
    if model.player_counts != (1,) or play != [Phrase("take turns")]:
        yield from [listing("in each game", play)] if model.series else play
    if model.next_player:
        yield from _formula(reader, keywords.NEXT_PLAYER, model.next_player)
    elif has_direction and model.turn:
        yield Phrase(f"turns pass to the {model.going}")
    if reader.survey.is_exact:
        yield Phrase(f"random play that lasts more than {model.turn_limit:,} turns is taken never to end")


def _runs_out(play: m.Routine) -> bool:
    """Return whether the steps of `play` come to an end by themselves."""
    lines = walk(play, lambda node: not isinstance(node, m.Action))
    if any(isinstance(line, m.TakeTurns) and not line.until for line in lines):
        return False
    return not any(isinstance(line, m.Repeat) and not (line.times or line.until) for line in play.main.body)


def _formula(reader: Reader, key: str, formula: m.Expr) -> list[Phrase]:
    reader.agenda.begin_topic()
    term = Phrase("your score" if key == keywords.SCORE else "after your turn, the next player")
    return topics.described(reader, key, (formula,)) or topics.beside(
        reader, key, [topics.equated(reader, term, formula)]
    )


def _winning(reader: Reader) -> Iterator[Phrase]:
    survey, outcomes = reader.survey, _live_outcomes(reader)
    if survey.model.score:
        yield from _formula(reader, keywords.SCORE, survey.model.score)
    for claim in outcomes:
        yield from topics.outcome(reader, claim)
    if any(not (survey.moment_of(claim) or survey.words(claim.name)) for claim in outcomes):
        yield Phrase('"as soon as" means that you check this for every player after each action, and after each turn')
    if not any(claim.kind.is_win for claim in outcomes):
        yield Phrase("the rules name no winner")
