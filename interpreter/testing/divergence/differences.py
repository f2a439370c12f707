"""Compares what players can notice of two games at one moment: what is said, won, offered and seen.

The two have different programs, so everything is compared by its name and never by its code.
"""

from __future__ import annotations

import enum
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from attrs import frozen

from gdl import model as m
from gdl.diagnostics import listed
from gdl.model.types import PLAYER, Piece, Square, Type, Word

from ...core import program as c
from ...core.reference import Answer
from ...lowering.notices import GroupKind
from ...runtime.compiled import CompiledGame
from ...runtime.events import TESTER, Group, Node, TurnBegins
from ...runtime.refusals import refusals
from ...runtime.state import Option, Outcome, State, answer_of
from ...runtime.views import HIDDEN, bare_view, masked

_QUOTED = 3  # options or outcomes in one sentence
MoveName = tuple[str, int]  # a label, and which of the moves with that label it is


class Aspect(enum.StrEnum):
    SAID = "said"
    WON = "won"
    OFFERED = "offered"
    CHANCE = "chance"
    SEEN = "seen"
    ERROR = "error"


@frozen
class Difference:
    """What happens under each set of rules, in words."""

    aspect: Aspect
    first: str
    second: str
    move: Answer | None = None  # one that the first rules have here, and the second do not


@frozen
class Line:
    """A line of the story, or with no `audience` the start of a turn."""

    text: str
    audience: int | None = None
    secrets: tuple[int, ...] = ()  # who can read each pair of braces that not all of the audience can


def lines_of(game: CompiledGame, nodes: Iterable[Node]) -> list[Line]:
    lines = []
    for node in nodes:
        if isinstance(node, TurnBegins):
            lines.append(Line(f"{game.names[node.seat]}'s turn begins"))
        elif isinstance(node, Group) and node.kind is GroupKind.SAY and node.value:
            secrets = tuple(readers & node.value for readers in _holes(node) if readers & node.value != node.value)
            lines.append(Line(game.wording.words(node, TESTER), node.value, secrets))
    return lines


def _holes(group: Group) -> Iterator[int]:
    for part in group.parts:
        if isinstance(part, Group):
            if part.kind is GroupKind.HOLE:
                yield part.value
            yield from _holes(part)


def named_moves(state: State, seat: int | None = None) -> dict[MoveName, Option | Outcome]:
    """Return the outcomes of chance, or the options of a seat, by name. The default seat is the first to choose."""
    moves: Sequence[Option | Outcome]
    if state.is_chance:
        moves = [outcome for outcome, _ in state.weighted_outcomes()]
    else:
        moves = state.options(state.to_move[0] if seat is None else seat)
    alike = Counter[str]()
    named = {}
    for move in moves:
        label = str(move)
        named[label, alike[label]] = move
        alike[label] += 1
    return named


def in_story(first: State, ours: Sequence[Line], second: State, theirs: Sequence[Line]) -> Difference | None:
    """Compare the lines that led to two states. If one side has no more lines, what comes next there is told."""
    if ours == theirs:
        return None
    same = next(at for at, (one, other) in enumerate(itertools.zip_longest(ours, theirs)) if one != other)
    one, other = (
        _told(state.game, lines[same]) if same < len(lines) else _what_comes(state)
        for state, lines in ((first, ours), (second, theirs))
    )
    if same == len(ours) - 1 and ours[same].audience is not None and first.to_move != second.to_move and first.to_move:
        return Difference(Aspect.SAID, f"{one}, and {_what_comes(first)}", other, _any_move(first))
    return Difference(Aspect.SAID, one, other, _any_move(first) if same == len(ours) else None)


def _what_comes(state: State) -> str:
    if not state.to_move:
        return _due(state)
    return f"{state.game.names[state.to_move[0]]} is offered {_some(list(named_moves(state)))}"


def _any_move(state: State) -> Answer | None:
    return None if state.is_over else answer_of(next(iter(named_moves(state).values())))


def _told(game: CompiledGame, line: Line) -> str:
    if line.audience is None:
        return line.text
    text = f'"{line.text}"'
    if line.audience != game.everyone:
        text += f", told only to {_seats(game, line.audience)}"
    if line.secrets:
        text += f", part of which only {_seats(game, line.secrets[0])} can read"
    return text


def _seats(game: CompiledGame, mask: int) -> str:
    return listed(name for seat, name in enumerate(game.names) if mask >> seat & 1) if mask else "a tester"


def in_what_is_due(first: State, second: State) -> Difference | None:
    """Compare what comes next: whether the game is over and how, who must choose, or what is left to chance."""
    if _what_is_due(first) == _what_is_due(second):
        return None
    if first.to_move and second.to_move:
        return Difference(Aspect.OFFERED, _due(first), _due(second))
    aspect = Aspect.WON if first.is_over or second.is_over else Aspect.CHANCE
    return Difference(aspect, _what_comes(first), _what_comes(second), _any_move(first))


@frozen
class _Over:
    winners: tuple[int, ...]
    scores: tuple[int, ...]  # empty in a game that keeps no score


@frozen
class _Chance:
    name: str


@frozen
class _Choice:
    seats: tuple[int, ...]
    prompt: str


def _what_is_due(state: State) -> _Over | _Chance | _Choice:
    if state.is_over:
        return _Over(tuple(state.result.winners), tuple(state.result.scores) if state.game.model.score else ())
    if state.is_chance:
        return _Chance(state.chance.name)
    prompt = state.game.wording.text(state.text(state.to_move[0], c.ChoiceText.PROMPT), TESTER)
    return _Choice(tuple(state.to_move), prompt)


def _due(state: State) -> str:
    """Say what comes next in a state."""
    names = state.game.names
    match _what_is_due(state):
        case _Over(winners, scores):
            won = f"the game is over, won by {listed(names[seat] for seat in winners) if winners else 'nobody'}"
            return f"{won}, with scores of {listed(map(str, scores))}" if scores else won
        case _Chance(name):
            return f"a roll or draw from `{name}` comes next"
        case _Choice(seats, prompt):
            who = listed(names[seat] for seat in seats)
            return f'{who} must choose: "{prompt}"' if prompt else f"{who} must choose"


def in_moves(
    first: State, second: State, ours: dict[MoveName, Option | Outcome], theirs: dict[MoveName, Option | Outcome]
) -> Difference | None:
    """Compare the moves of two states at which the same choice or chance comes next."""
    if ours.keys() == theirs.keys():
        return _in_odds(first, second, ours, theirs) if first.is_chance else None
    only_ours = [name for name in ours if name not in theirs]
    only_theirs = [name for name in theirs if name not in ours]
    if first.is_chance:
        aspect, subject, neither = Aspect.CHANCE, f"`{first.chance.name}` can bring", "it cannot"
    else:
        chooser = first.game.names[first.to_move[0]]
        aspect, subject, neither = Aspect.OFFERED, f"{chooser} is offered", "that is not offered"
    one, other = (f"{subject} {_some(only)}" if only else neither for only in (only_ours, only_theirs))
    if not only_ours and isinstance(lacking := theirs[only_theirs[0]], Option) and (reason := _reason(first, lacking)):
        one = f'that is refused, because "{reason}"'
    return Difference(aspect, one, other, answer_of(ours[only_ours[0]]) if only_ours else None)


def _reason(state: State, option: Option) -> str:
    """Return why a state refuses an option that the other game has, or "" if no need does."""
    parts = [option.game.wording.words(part, TESTER) for part in option.parts]
    for refusal in refusals(state, option.seat):
        settled = [state.game.wording.words(part, TESTER) for part in refusal.parts]
        if refusal.action == option.action and settled == parts[: len(settled)]:
            return refusal.reason
    return ""


def _some(names: Sequence[MoveName]) -> str:
    quoted = [f'"{label}"' for label, _ in names[:_QUOTED]]
    return listed([*quoted, f"{len(names) - _QUOTED} more"] if len(names) > _QUOTED else quoted)


def _in_odds(first: State, second: State, ours: Iterable[MoveName], theirs: Iterable[MoveName]) -> Difference | None:
    one, other = (
        dict(zip(names, (weight for _, weight in state.weighted_outcomes()), strict=True))
        for state, names in ((first, ours), (second, theirs))
    )
    totals = sum(one.values()), sum(other.values())
    for name, weight in one.items():
        if weight * totals[1] != other[name] * totals[0]:
            odds = Fraction(weight, totals[0]), Fraction(other[name], totals[1])
            here, there = [f'`{first.chance.name}` brings "{name[0]}" with a chance of {each}' for each in odds]
            return Difference(Aspect.CHANCE, here, there)
    return None


class Sight:
    """Compares what the seats see of two games' components.

    One that only one of the games has is compared with how it started, so that it shows when it is first used. Without
    `bookkeeping`, a value that only one of them has is not compared.
    """

    def __init__(self, first: CompiledGame, second: CompiledGame, bookkeeping: bool) -> None:
        ours, theirs = _on_show(first), _on_show(second)
        passing = {each.key for game in (first, second) for each in game.model.components if not is_lasting(game, each)}
        if not bookkeeping:
            passing |= {key for key in ours.keys() ^ theirs.keys() if isinstance({**ours, **theirs}[key], m.Variable)}
        self._pairs = [(ours.get(key), theirs.get(key)) for key in {**ours, **theirs} if key not in passing]
        self._alike = {
            one for one, other in self._pairs if one and other and _is_laid_out_alike(first, one, second, other)
        }

    def compare(self, first: State, second: State) -> Difference | None:
        ours, theirs = first.snapshot.slots, second.snapshot.slots
        for one, other in self._pairs:
            if one and other:
                if one in self._alike and _raw(first.game, one, ours) == _raw(second.game, other, theirs):
                    continue
                if found := _unlike(_looks(first.game, one, ours), _looks(second.game, other, theirs)):
                    return Difference(Aspect.SEEN, *found)
            elif one and (changed := _since_the_start(first, one)):
                return Difference(Aspect.SEEN, changed, "there is no such thing")
            elif other and (changed := _since_the_start(second, other)):
                return Difference(Aspect.SEEN, "there is no such thing", changed)
        return _in_scores(first, second)


def _in_scores(first: State, second: State) -> Difference | None:
    if not (first.game.model.score or second.game.model.score):
        return None
    scores = first.view().scores, second.view().scores
    if scores[0] == scores[1]:
        return None
    texts = (listed("not shown" if score is None else str(score) for score in each) for each in scores)
    one, other = (f"the scores are {text}" for text in texts)
    return Difference(Aspect.SEEN, one, other)


def _on_show(game: CompiledGame) -> dict[str, m.Component]:
    return {each.key: each for each in game.model.components if is_lasting(game, each)}


def is_lasting(game: CompiledGame, component: m.Component) -> bool:
    """Return whether a component is always in the state. A shared die is there only while the rules will read it."""
    area = game.lowered.areas.get(component)
    return area is not None and (not isinstance(component, m.Die) or area.cells.lifetime is c.Lifetime.GAME)


def _is_laid_out_alike(first: CompiledGame, one: m.Component, second: CompiledGame, other: m.Component) -> bool:
    """Whether equal slots must look the same."""
    is_same_sort = (type(one), one.visibility, one.copies) == (type(other), other.visibility, other.copies)
    return is_same_sort and is_coded_alike(first, one.holds, second, other.holds)


def is_coded_alike(first: CompiledGame, one: Type, second: CompiledGame, other: Type) -> bool:
    """Whether each code has the same name in both games."""
    match one, other:
        case Piece(ours), Piece(theirs):
            return ours.count == theirs.count and all(
                first.wording.name(one, code) == second.wording.name(other, code) for code in range(ours.count)
            )
        case Square(), Square():
            return one.board.topology == other.board.topology
        case Word(), Word():
            return first.model.words == second.model.words
    return one == other


def _raw(game: CompiledGame, component: m.Component, slots: Sequence[int]) -> list[Sequence[int]]:
    area = game.lowered.areas[component]
    regions = (area.cells, area.height, area.counts, area.shown)
    return [slots[each.slots] for each in regions]


def _since_the_start(state: State, component: m.Component) -> str:
    game, now, start = state.game, state.snapshot.slots, tuple(state.game.program.start)
    if _raw(game, component, now) == _raw(game, component, start):
        return ""
    found = _unlike(_looks(game, component, now), _looks(game, component, start))
    return found[0] if found else ""


Looks = dict[tuple[str, str], str]  # by who is looking and at which place, what they see there unless it is nothing


def _looks(game: CompiledGame, component: m.Component, slots: Sequence[int]) -> Looks:
    looks: Looks = {}
    view = bare_view(game, slots)
    for seat, name in enumerate(game.names):
        if not component.is_open:
            view = bare_view(game, masked(game, slots, 1 << seat))
        if component.is_open and seat:
            looks.update({(name, place): held for (who, place), held in looks.items() if who == game.names[0]})
            continue
        for owner in range(game.players) if component.owner.copies_per_seat else (None,):
            whose = component.key if owner is None else f"{game.names[owner]}'s {component.key}"
            held = view.look(component.key, owner)
            for key, each in held.items() if isinstance(held, dict) else ((None, held),):
                if each is not None and each != []:
                    looks[name, whose if key is None else f"{whose} at {key}"] = _in_words(game, each, component)
    return looks


def _in_words(game: CompiledGame, held: Any, component: m.Component) -> str:
    if isinstance(held, list):
        known = [str(each) for each in held if each is not HIDDEN]
        unseen = [f"{len(held) - len(known)} face down"] if len(known) < len(held) else []
        return ", ".join([*(sorted(known) if isinstance(component, m.Pile) else known), *unseen])
    if held is HIDDEN:
        return "hidden"
    if component.holds is PLAYER:
        return game.names[int(held)]
    return str(held).lower() if isinstance(held, bool) else str(held)


def _unlike(first: Looks, second: Looks) -> tuple[str, str] | None:
    differing = [key for key in {**first, **second} if first.get(key) != second.get(key)]
    if not differing:
        return None
    who, place = differing[0]
    everyone = {looker for looker, _ in (*first, *second)}
    is_common = all(
        looks.get((each, place)) == looks.get((who, place)) for looks in (first, second) for each in everyone
    )
    viewer = "" if is_common else f", as {who} sees it"
    one, other = (f"{place}: {looks.get((who, place), 'nothing')}{viewer}" for looks in (first, second))
    return one, other
