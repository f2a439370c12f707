"""The stretches of a match that an example might begin from: its start, or the start of one of its turns."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from attrs import evolve, frozen

from ...lowering.notices import FACE_DOWN_PICK, GO_ON
from ...runtime.compiled import CompiledGame
from ...runtime.events import Node, TurnBegins
from ...runtime.match import Match
from ...runtime.spelling import Speller
from .drafts import Cue, Draft, Stage
from .placements import Placement, placement_of, statements


@frozen
class Opening:
    entry: int  # the place of the entry in which the turn began
    me: int  # whose turn it is


def turn_openings(match: Match) -> list[Opening]:
    """Return the start of each turn, except turns in which nothing was left to choice or chance."""
    found = []
    for place, entry in enumerate(match.entries[: played_entries(match)]):
        if seats := [event.seat for event in entry.events if isinstance(event, TurnBegins)]:
            found.append(Opening(place, seats[-1]))
    return found


def latest_openings(match: Match, before: int) -> Iterator[Opening]:
    """Yield the start of the last turn before an entry, and then of the first seat's last, since seats may differ."""
    earlier = [each for each in turn_openings(match) if each.entry < before]
    first_seats = [each for each in earlier if each.me == 0]
    yield from dict.fromkeys([*earlier[-1:], *first_seats[-1:]])


def played_entries(match: Match) -> int:
    """Return the number of entries that an example can play, which leaves out a move that raised an error."""
    return len(match.entries) - 1 if match.fault and match.entries[-1].answer is None else len(match.entries)


def scene(match: Match, opening: Opening | None) -> Draft:
    """Return a draft with the position at an opening, or from the start, and every move since. Raises GdlError."""
    start, speller = (opening.entry, Speller(match.game, opening.me)) if opening else (0, Speller(match.game))
    draft, cues = Draft.for_table(match.game.model), []
    if opening:
        wanted = placement_of(next(match.states(start)), opening.me)
        draft = evolve(draft, position=tuple(statements(_after_setup(match.game), wanted)))
    entries = match.entries[start + 1 : played_entries(match)]
    for place, (state, entry) in enumerate(zip(match.states(start), entries, strict=False)):
        if isinstance(entry.answer, int) and not state.is_face_down_pick:
            cues.append(Cue(None, speller.outcomes(state)[entry.answer]))
        elif entry.move and (seat := entry.move.seat) is not None and entry.move.action != GO_ON:
            options = {each.encoding: each for each in state.options(seat)}
            assert isinstance(entry.answer, tuple)
            option, following = options[entry.answer], entries[place + 1 : place + 2]
            if following and following[0].source == FACE_DOWN_PICK:  # a script names the piece that was really taken
                assert isinstance(outcome := following[0].answer, int)
                option = options[state.lookalikes(option)[outcome]]
            cues.append(Cue(speller.seat(seat), speller.move(state, option)))
    return evolve(draft, script=tuple(cues))


@functools.lru_cache(maxsize=4)
def _after_setup(game: CompiledGame) -> Placement:
    return placement_of(Stage(game.files, evolve(Draft.for_table(game.model), position=())).after_setup.state)


def events_since(match: Match, opening: Opening) -> list[Node]:
    """Return the events of the moves after an opening."""
    return [event for entry in match.entries[opening.entry + 1 : played_entries(match)] for event in entry.events]
