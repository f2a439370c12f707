"""What one seat, or the shared screen, is sent. All of the game in it comes from that reader's view and story."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import segno
from attrs import frozen
from markupsafe import Markup

from gdl import model as m
from gdl.diagnostics import listed
from gdl.interpreter import PlayError
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.views import View
from gdl.source import printable

from ..display.looks import Looks
from ..display.markup import joined, tag
from ..display.scene import BoardView, Zone, arrange
from ..display.wording import winners_line
from ..rulebook.forms import as_html
from ..rulebook.sections import rulebook
from . import choices, zones
from .room import Room

_STOPPED = "The game has stopped with an error."
PageState = dict[str, Any]  # the JSON that a page shows; it is sent those entries that have changed


@frozen(eq=False)
class Story:
    """The first `length` lines of a list that only grows. Two are compared without reading the lines."""

    lines: list[str]
    length: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Story) and self.lines is other.lines and self.length == other.length

    def news(self, sent: Story | None) -> dict[str, Any]:
        """What a page lacks that has been sent `sent`."""
        kept = sent.length if sent and sent.lines is self.lines else 0
        return {"from": kept, "lines": self.lines[kept : self.length]}


class Pages:
    """Works out what each page shows, in the lobby and in play."""

    def __init__(self, room: Room, address: str, is_local: bool) -> None:
        self.room = room
        code = Markup(segno.make(address, error="m").svg_inline(omitsize=True, border=2, light="#fff", title="QR code"))
        aside = "Only this computer can reach it. To let phones in, serve with --lan." if is_local else None
        self._invitation = joined(
            code, tag("p", "To join, scan this or open ", tag("a", address, href=address), ". ", aside)
        )
        self._match_pages: _MatchPages | None = None
        self._lobby_rules = as_html(rulebook(room.setup.model)[1:]) if room.setup else ""

    def for_seat(self, seat: int | None) -> PageState:
        room = self.room
        free = [{"seat": each, "name": room.names[each]} for each in room.people if not room.tokens.is_taken(each)]
        state: PageState = {
            "you": None if seat is None else room.names[seat],
            "free": free,
            "invitation": self._invitation,
            "lobby": not room.match,
            "again": room.is_over and (seat is not None or not room.people),
        }
        if not room.match:
            assert room.setup
            here = f"Here so far: {listed(room.names)}." if room.names else "Nobody is here yet."
            status = f"{here} Bots will fill any other seats."
            return state | {"title": printable(room.setup.model.title), "status": status, "rules": self._lobby_rules}
        if not self._match_pages or self._match_pages.match is not room.match:
            self._match_pages = _MatchPages(room.match)
        try:
            return state | self._match_pages.for_seat(room, seat)
        except PlayError as fault:  # in a label or a prompt
            room.stop(fault)
            return state | {"status": _STOPPED, "trouble": str(fault), "choice": None}


@frozen
class _Drawing:
    content: object  # what it was drawn from
    markup: Markup


class _MatchPages:
    """The pages of one match. It keeps what stays the same from one move to the next, or from one reader to another."""

    def __init__(self, match: Match) -> None:
        self.match, self.looks = match, Looks(match.game)
        self._rules = as_html(rulebook(match.game.model)[1:])
        self._dice = [
            component.name
            for component in self.looks.model.components
            if isinstance(component, m.Die) and component.is_open and component.copies == 1
        ]
        self._rolls: dict[str, str] = {}
        self._stories: dict[int | None, list[str]] = {seat: [] for seat in (None, *range(match.game.players))}
        self._told = 0
        self._public: list[BoardView] = []
        self._drawn: dict[object, _Drawing] = {}

    def for_seat(self, room: Room, seat: int | None) -> PageState:
        match = self.match
        self._catch_up()
        view = match.state.view(None if match.fault else seat)
        scene = arrange(self.looks, view, self._public)
        middle, seats = scene.middle, scene.seats
        rolls = self._rolls | {
            each.component.name: each.text
            for each in middle.values
            if each.component and each.component.name in self._dice
        }
        state: PageState = {
            "title": match.game.title,
            "rules": self._rules,
            "status": _status(room, view),
            "trouble": str(match.fault or room.trouble),
            "order": [(place + (seat or 0)) % len(seats) for place in range(len(seats))],
            "due": [] if room.is_over else list(view.to_move),
            "middle": self._cached(None, (middle, rolls), lambda: zones.middle(middle, rolls)),
            "story": Story(self._stories[seat], len(self._stories[seat])),
            "choice": None if seat is None else _choice(room, view, seat),
        }
        for place, zone in enumerate(seats):
            state[f"seat{place}"] = self._seat(zone, _note(room, view, place), is_own=place == seat)
        return state

    def _seat(self, zone: Zone, note: str, is_own: bool) -> Markup:
        return self._cached((zone.seat, is_own), (zone, note), lambda: zones.seat(self.looks, zone, note))

    def _cached(self, place: object, content: object, draw: Callable[[], Markup]) -> Markup:
        """Draws a part of the page again only if its content has changed."""
        last = self._drawn.get(place)
        markup = last.markup if last and last.content == content else draw()
        # Equal content is stored anew: the next reader's boards are these very objects, so they compare at once.
        self._drawn[place] = _Drawing(content, markup)
        return markup

    def _catch_up(self) -> None:
        """Brings the stories, the dice and the public boards up to the match's latest entry."""
        entries, game = self.match.entries, self.match.game
        for place in range(self._told, len(entries)):
            for seat, story in self._stories.items():
                story += game.wording.story(entries[place].events, game.everyone if seat is None else 1 << seat)
            move = entries[place].move
            if move and move.seat is None and (name := entries[place].source) in self._dice:
                self._rolls[name] = move.label
        if self._told < len(entries):
            self._public = arrange(self.looks, self.match.state.view()).boards
            self._told = len(entries)


def _note(room: Room, view: View, seat: int) -> str:
    assert room.match
    if view.is_over:
        return "winner" if seat in room.match.state.result.winners else ""
    if seat in room.people and not room.tokens.is_taken(seat):
        return "empty seat"
    if seat == view.seat:
        return "you"
    if seat in view.to_move and not room.is_over:
        return "choosing"
    return ""


def _status(room: Room, view: View) -> str:
    match = room.match
    assert match
    names, state = match.game.names, match.state
    if match.fault or room.trouble:
        return _STOPPED
    if state.is_over:
        return winners_line([names[seat] for seat in state.result.winners])
    if match.question:
        return printable(match.question)
    waiting = listed("you" if seat == view.seat else names[seat] for seat in state.to_move)
    if not match.turns:
        return f"Waiting for {waiting}."
    turn = "Your turn." if view.active == view.seat else f"{names[view.active]}'s turn."
    if state.to_move == (view.active,) and not state.branches:
        return turn
    return f"{turn} Waiting for {waiting}."


def _choice(room: Room, view: View, seat: int) -> dict[str, Any] | None:
    match = room.match
    assert match
    if not (moves := room.moves(seat)):
        return None
    if match.question:
        options = [{"label": str(move), "taps": [zones.seat_key(at)], "free": False} for at, move in enumerate(moves)]
    else:
        options = choices.described(match.state, view)
    return {
        "ticket": room.ticket(seat),
        "prompt": printable(match.question) or view.prompt or "Your move",
        "options": options,
    }
