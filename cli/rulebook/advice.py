"""Finds where an author's own words would help the rulebook most."""

from __future__ import annotations

from gdl import keywords
from gdl import model as m

from .phrases import paragraph
from .sections import length, reading_of
from .survey import Survey, walk

_MOST_PLACES = 4
_LONG = 600  # the room, in letters, of generated words that are worth replacing


def places_for_words(model: m.Model) -> list[str]:
    """Return the names that have no `about` line and whose generated words are longest, with the terms that they use.

    An action, a win or a phase is preferred to the rules under it, since its words stand for those too.
    """
    survey = Survey(model)
    roots: dict[str, object] = {**survey.topics, **{claim.name: (claim.condition.body,) for claim in survey.outcomes}}
    roots |= {keywords.SCORE: (model.score,)} if model.score else {}
    own = {key: length(map(paragraph, reading_of(survey, key))) for key in roots if not survey.words(key)}
    covered = {key: {key} | _beneath(survey, key, roots[key]) & own.keys() for key in own}
    needless = {name for key in roots if survey.words(key) for name in _beneath(survey, key, roots[key])}
    left, found = {key for key in own if key not in needless or isinstance(roots[key], m.Action)}, list[str]()
    while len(found) < _MOST_PLACES and left:
        savings = {key: sum(own[name] for name in covered[key] & left) for key in own if key in left}
        if savings[best := max(savings, key=savings.__getitem__)] < _LONG:
            break
        found.append(best)
        left -= covered[best]
    return found


def _beneath(survey: Survey, key: str, root: object) -> set[str]:
    """Return the names of the rules and steps that words for `root` would stand for."""

    def is_covered(node: object) -> bool:
        is_described = isinstance(node, m.Rule | m.Routine) and survey.is_described(node.name) and node.name != key
        return not (is_described or isinstance(node, m.Action | m.Afterwards))

    return {node.name for node in walk(root, is_covered) if isinstance(node, m.Rule | m.Routine) and is_covered(node)}


def about_line(key: str) -> str:
    return f'about {keywords.as_written(key)} "..."'


def lost_words(model: m.Model) -> list[str]:
    """Return the names whose `about` lines no longer hold, because of what the variants in force change."""
    rules, survey = model.rules, Survey(model)
    in_play = {*survey.topics, *(claim.name for claim in survey.outcomes), *model.settings, keywords.GAME}
    in_play |= {component.key for component in model.components} | {
        keywords.SCORE,
        keywords.FIRST_PLAYER,
        keywords.NEXT_PLAYER,
    }
    names = [keywords.GAME, *rules.entries]
    return [key for key in names if key in in_play and survey.is_described(key) and not survey.about(key)]
