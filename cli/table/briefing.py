"""All that one screen must show: what has happened since my last move, what I rolled or drew, and how things stand.

Both tables draw from this, for any rule file. All of it comes from one reader's view and story.
"""

from __future__ import annotations

import bisect
import enum
import functools
from collections.abc import Iterator, Sequence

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
    is_opening: bool  # the reader has yet to make a choice, and so is told the goal and a turn


def briefing(
    chronicle: Chronicle, looks: Looks, seat: int | None, private: bool = True, public: Sequence[BoardView] = ()
) -> Briefing:
    """Return the briefing for a seat, or for a shared screen if the seat is None.

    Unless `private` is set, others can see the screen, so the briefing has no secrets. `public` are the boards of the
    public view, if they are arranged already.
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
        place = 0 if viewer is None else chronicle.private_changes.get(viewer, 0)
        items = functools.reduce(news.inserted, news.new_pieces(before, view, items, place), items)
        changed = changes.between(before, view)
    if match.state.is_over:
        for board, code in views.winning_squares(match.state):
            changed.mark(board, code, Mark.WON)
    on_table = filter(looks.is_on_table, match.game.model.components)
    return Briefing(
        view=view,
        scene=in_own_words(arrange(looks, view, public, seat), chronicle, reader),
        news=items,
        changes=changed,
        rolls=[chronicle.rolls[die] for die in on_table if die in chronicle.rolls],
        glimpses=list(_glimpses(chronicle, looks, view, since, reader)),
        standings=[_standing(match.state, each) for each in range(match.game.players)],
        since=since,
        is_opening=not match.state.is_over
        and (match.turns <= match.game.players if seat is None else seat not in chronicle.last_choices),
    )


def _baseline(chronicle: Chronicle, seat: int | None) -> tuple[int, State | None]:
    """Return the first entry that is news, and the state to compare this one with.

    A set-up is not marked as a change.
    """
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
    """Return the label under which the seat chose this value, or nothing."""
    answer = chronicle.answers.get((component, seat))
    return chronicle.match.game.wording.words(answer.label, reader) if answer and answer.code == code else ""


def in_own_words(scene: Scene, chronicle: Chronicle, reader: int) -> Scene:
    """Put each chosen answer in the scene into the words under which it was chosen."""
    chronicle.catch_up()
    for seat, zone in enumerate(scene.seats):
        for at, value in enumerate(zone.values):
            if words := _words(chronicle, value.component, seat, value.code, reader):
                zone.values[at] = evolve(value, text=words)
    return scene


@frozen
class _Sighting:
    """What one copy of a component held when it was glimpsed."""

    codes: list[int]
    glimpsed: Glimpsed


def _sightings(
    chronicle: Chronicle, since: int, reader: int
) -> dict[tuple[m.Component, int | None], dict[int, _Sighting]]:
    """Return the latest showing of each component, by its owner's seat and then by copy.

    When a member of a group is glimpsed again in a later move, a new showing of the group begins.
    """
    latest: dict[tuple[m.Component, int | None], dict[int, _Sighting]] = {}
    start = bisect.bisect_left(chronicle.glimpses, since, key=lambda each: each.place)
    for each in chronicle.glimpses[start:]:
        if may_read(reader, each.event):
            number, copy, *codes = (datum.code for datum in data([each.event], reader))
            component = chronicle.match.game.model.components[number]
            owned = component, seat_of(component, copy)
            members = latest.get(owned, {})
            if copy in members:
                members = {at: seen for at, seen in members.items() if seen.glimpsed.place == each.place}
            latest[owned] = members | {copy: _Sighting(codes, each)}
    return latest


def _glimpses(chronicle: Chronicle, looks: Looks, view: views.View, since: int, reader: int) -> Iterator[Glimpse]:
    """Yield what has been shown and is no longer on show. A group, such as a cup of dice, is kept or left out whole."""
    game = looks.game
    public = functools.cache(lambda: chronicle.match.state.view())

    def is_on_show(component: m.Component, copy: int, seen: _Sighting) -> bool:
        """Whether the table still shows what was glimpsed.

        A die that everyone saw is no longer on show once it is hidden again, even if its owner sees the same face.
        """
        audience = public() if may_read(game.everyone, seen.glimpsed.event) else view
        return seen.codes == audience.codes(component, copy)

    for (component, seat), members in _sightings(chronicle, since, reader).items():
        if component.on_board or not looks.is_on_table(component):
            continue
        held = {copy: members[copy] for copy in sorted(members) if members[copy].codes not in ([], [NONE])}
        if all(is_on_show(component, copy, seen) for copy, seen in held.items()):
            continue
        texts, pieces = [], []
        for seen in held.values():
            answer = seen.glimpsed.answers.get((component, seat))
            words = answer.label if answer and [answer.code] == seen.codes else seen.glimpsed.event.parts[-1]
            texts.append(game.wording.words(words, reader))
            if isinstance(component.holds, Piece):
                pieces += [looks.piece(component, code) for code in seen.codes]
        yield Glimpse(component, seat, " ".join(texts), pieces)
