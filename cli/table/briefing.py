"""All that one screen must show: what has happened since my last move, what I rolled or drew, and how things stand.

Both tables draw from this, for any rule file. All of it comes from one reader's view and story.
"""

from __future__ import annotations

import bisect
import enum
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve, frozen

from gdl import model as m
from gdl.interpreter.runtime import views
from gdl.interpreter.runtime.events import data, may_read
from gdl.interpreter.runtime.state import State
from gdl.model.types import NONE, Piece

from ..display.looks import Look, Looks, seat_of
from ..display.scene import BoardView, Scene, arrange
from . import changes, news
from .changes import Changes, Mark
from .chronicle import Chronicle, Glimpsed, Roll
from .news import Item

_WATCHED_TURNS = 2  # at least so many of the latest are news for someone who has no seat


class Standing(enum.Enum):
    IDLE = ""
    CHOOSING = "choosing"
    ANSWERED = "answered"  # while others have yet to
    WINNER = "winner"


@frozen
class Glimpse:
    """What a component held a moment ago and no longer shows, such as a finished trick or an answer that was shown."""

    component: m.Component
    seat: int | None  # whose it is
    text: str
    pieces: list[Look]  # if it held pieces


@frozen
class Briefing:
    view: views.View
    scene: Scene  # with chosen answers in their own words
    news: list[Item]
    changes: Changes
    rolls: list[Roll]  # the latest face of each die in the middle
    glimpses: list[Glimpse]
    standings: list[Standing]  # by seat
    since: int  # the place of the first entry that counts as news


def briefing(
    chronicle: Chronicle, looks: Looks, seat: int | None, private: bool = True, public: Sequence[BoardView] = ()
) -> Briefing:
    """For a seat, or with None for a shared screen. Unless `private`, others can see the screen, so it has no secrets.

    `public` is as for `arrange`.
    """
    chronicle.catch_up()
    match = chronicle.match
    viewer = seat if private and not match.fault else None
    reader = match.game.everyone if viewer is None else 1 << viewer
    view = match.state.view(viewer)
    since, earlier = _baseline(chronicle, seat)
    items, changed = news.news(chronicle, seat, since, reader), Changes()
    if earlier:
        before = earlier.view(viewer)
        items += news.new_pieces(before, view, items)
        changed = changes.between(before, view)
    if match.state.is_over:
        for board, code in views.winning_squares(match.state):
            changed.mark(board, code, Mark.WON)
    on_table = filter(looks.is_on_table, match.game.model.components)
    return Briefing(
        view=view,
        scene=_in_own_words(arrange(looks, view, public, seat), chronicle, view, reader),
        news=items,
        changes=changed,
        rolls=[chronicle.rolls[die] for die in on_table if die in chronicle.rolls],
        glimpses=_by_group(_glimpses(chronicle, looks, view, since, reader)),
        standings=[_standing(match.state, each) for each in range(match.game.players)],
        since=since,
    )


def _baseline(chronicle: Chronicle, seat: int | None) -> tuple[int, State | None]:
    """The first entry that is news, and the state to compare this one with. A set-up is not marked as a change."""
    if seat is None:
        turn, entries = chronicle.match.turns - _WATCHED_TURNS, chronicle.match.entries
        return bisect.bisect_right(entries, turn, key=lambda entry: entry.turns), chronicle.before_last_choice
    if moment := chronicle.last_choices.get(seat):
        return moment.place, moment.before
    return 0, chronicle.first_turn


def _standing(state: State, seat: int) -> Standing:
    if state.is_over:
        return Standing.WINNER if seat in state.result.winners else Standing.IDLE
    if seat in state.to_move:
        return Standing.CHOOSING
    return Standing.ANSWERED if seat in state.branches else Standing.IDLE


def _words(chronicle: Chronicle, component: m.Component | None, seat: int | None, code: int, reader: int) -> str:
    """The label under which the seat chose this value, or nothing."""
    answer = chronicle.answers.get((component, seat))
    return chronicle.match.game.wording.words(answer.label, reader) if answer and answer.code == code else ""


def _in_own_words(scene: Scene, chronicle: Chronicle, view: views.View, reader: int) -> Scene:
    for seat, zone in enumerate(scene.seats):
        for at, value in enumerate(zone.values):
            code = view.codes(value.component, value.copy)[0] if value.component else 0
            if words := _words(chronicle, value.component, seat, code, reader):
                zone.values[at] = evolve(value, text=words)
    return scene


def _by_group(glimpses: Iterable[Glimpse]) -> list[Glimpse]:
    """One for all the members of a group that a player has."""
    joined: dict[tuple[m.Component, int | None], Glimpse] = {}
    for each in glimpses:
        if earlier := joined.get((each.component, each.seat)):
            each = evolve(each, text=f"{earlier.text} {each.text}", pieces=earlier.pieces + each.pieces)
        joined[each.component, each.seat] = each
    return list(joined.values())


def _glimpses(chronicle: Chronicle, looks: Looks, view: views.View, since: int, reader: int) -> Iterator[Glimpse]:
    latest: dict[tuple[int, int], tuple[list[int], Glimpsed]] = {}
    start = bisect.bisect_left(chronicle.glimpses, since, key=lambda each: each.place)
    for each in chronicle.glimpses[start:]:
        if may_read(reader, each.event):
            number, copy, *codes = (datum.code for datum in data([each.event], reader))
            latest[number, copy] = codes, each
    for (number, copy), (codes, each) in latest.items():
        component = looks.model.components[number]
        if component.on_board or not looks.is_on_table(component):
            continue
        if codes and codes != [NONE] and codes != view.codes(component, copy):
            seat = seat_of(component, copy)
            answer = each.answers.get((component, seat))
            words = answer.label if answer and [answer.code] == codes else each.event.parts[-1]
            pieces = [looks.piece(component, code) for code in codes] if isinstance(component.holds, Piece) else []
            yield Glimpse(component, seat, looks.game.wording.words(words, reader), pieces)
