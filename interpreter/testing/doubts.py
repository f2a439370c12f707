"""Warnings about what never happened in a run that found no fault."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from attrs import evolve

from gdl import keywords
from gdl import model as m
from gdl.diagnostics import Diagnostic, listed, warning
from gdl.loading.ruleset import RuleSet
from gdl.source import Span
from gdl.syntax import tree as t

from ..lowering.notices import Landmark, LandmarkKind
from . import coverage
from .checked_run import possible
from .exploring import Exploration

_NAMED = 8  # squares or cards in one warning


def doubts(exploration: Exploration) -> list[Diagnostic]:
    """Return the warnings, with a variant's own lines first. Those that a file marks `intended` are left out."""
    games = [each.game for each in exploration.configurations if each in exploration.played]
    if not games:
        return []
    model, seed = games[0].model, exploration.seed
    reached = exploration.reached | coverage.refusing_needs(games, exploration.choices, seed)
    missed = {mark for game in games for mark in possible(game)} - reached
    missed |= set.intersection(*map(coverage.idle_needs, games)) - reached
    found = [*_of_landmarks(model, missed), *_of_components(model, coverage.unused(games, exploration.choices, seed))]
    files = list(reversed(model.rules.ancestors))
    kept = (each for each in found if each.span and not _is_intended(model.rules, each.span))
    return sorted(kept, key=lambda each: (files.index(each.span.source), each.span.start) if each.span else (0, 0))


def _of_landmarks(model: m.Model, missed: set[Landmark]) -> Iterator[Diagnostic]:
    idle_actions = {mark.name for mark in missed if mark.kind is LandmarkKind.ACTION}
    for mark in missed:
        if mark.span.source in model.rules.parts:  # a part is written for many games, each of which uses some of it
            continue
        if mark.kind is LandmarkKind.ACTION:
            yield warning(f"`{mark.name}` never happened", mark.span, "Check its needs, and the lines that offer it.")
        elif mark.kind is LandmarkKind.WIN:
            hint = "Check that it can come true, and that nothing else always ends the game first."
            yield warning(f"no game ended by `{mark.name}`", mark.span, hint)
        elif mark.kind is LandmarkKind.UNDERSTOOD and evolve(mark, kind=LandmarkKind.SPOKEN) not in missed:
            hint = "`show` it first, or `say` it only `to` those who know it."
            yield warning(f"`{mark.span.text}` was always `(hidden)` from somebody who heard this", mark.span, hint)
        elif mark.kind is LandmarkKind.NEED and _declaration_at(model.rules, mark.span) not in idle_actions:
            hint = "Check that it says what you mean. If what comes before it rules those moves out, delete it."
            yield warning("this need never refused a move", mark.span, hint)


def _of_components(model: m.Model, unused: coverage.Unused) -> Iterator[Diagnostic]:
    for component in model.components:
        name, span = component.name, component.span
        if isinstance(component, m.Board) and (squares := unused.squares.get(name)):
            hint = "Check the moves and the end of the game against the size of the board."
            yield warning(f"nothing ever stood on {_squares(component, squares)} of {name}", span, hint)
        if cards := sorted(unused.cards.get(component.key, ())):
            yield warning(f"never drawn from {name}: {_some(cards)}", span, "Check how many are drawn, and when.")
        if component.key in unused.secrets:
            hint = "Check what is put there, and where it is shown."
            yield warning(f"{name} is {component.visibility.value}, but everyone always knew it", span, hint)
    for players, seats in itertools.groupby(dict.fromkeys(unused.seats), key=lambda pair: pair[1]):
        who = listed(f"Player {seat + 1}" for seat, _ in seats)
        span = (model.turn or model.play).span
        yield warning(f"with {players} players, {who} never had a turn or a choice", span, "Check `next player`.")


def _squares(board: m.Board, names: set[str]) -> str:
    """List some squares in the board's order. On a track, a run of squares is written as a range."""
    missed = [square for square in board.topology.squares if board.topology.name(square) in names]
    runs = [[square] for square in missed]
    if board.track:
        runs = [
            [square for _, square in run] for _, run in itertools.groupby(enumerate(missed), lambda at: at[1] - at[0])
        ]
    ends = (dict.fromkeys(map(board.topology.name, (run[0], run[-1]))) for run in runs)
    return f"{'square' if len(missed) == 1 else 'squares'} {_some([' to '.join(each) for each in ends])}"


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= _NAMED else [*names[:_NAMED], f"{len(names) - _NAMED} more"])


def _declaration_at(rules: RuleSet, span: Span) -> str:
    """Return the key of the declaration that contains a span, or of the one that the edit there changes."""
    key = ""
    for item in rules.files[span.source].items:
        if item.span.start <= span.start and isinstance(item, t.Decl | t.Edit):
            key = item.key if isinstance(item, t.Decl) else rules.key_of(item.target.text)
    return key


def _is_intended(rules: RuleSet, span: Span) -> bool:
    needs = (node for item in rules.files[span.source].items for node in t.walk(item) if isinstance(node, t.Needs))
    need = next((each for each in needs if each.span.start <= span.start < each.span.end), None)
    key = _declaration_at(rules, span)
    for doubt in rules.intended():
        if isinstance(doubt, t.Text):
            if need and need.reason and need.reason.plain == doubt.plain:
                return True
        elif rules.key_of(doubt.text) == key or (doubt.text == "turn" and key == keywords.PLAY):
            return True
    return False
