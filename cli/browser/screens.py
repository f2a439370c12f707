"""What one seat, or the shared screen, is sent. All of the game in it comes from that reader's view and story."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import segno
from markupsafe import Markup

from gdl.diagnostics import listed
from gdl.interpreter import PlayError
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.views import View
from gdl.source import printable

from ..display.looks import Looks
from ..display.markup import joined, tag
from ..display.scene import Board, Spread, arrange
from ..rulebook.forms import as_html
from ..rulebook.sections import rulebook
from . import choices, spreads
from .room import Room

_STOPPED = "The game has stopped with an error."
Screen = dict[str, Any]  # a page is sent those entries that have changed


class Screens:
    def __init__(self, room: Room, address: str, is_local: bool) -> None:
        self.room = room
        code = Markup(segno.make(address, error="m").svg_inline(omitsize=True, border=2, light="#fff", title="QR code"))
        aside = "Only this computer can reach it. To let phones in, serve with --lan." if is_local else None
        self._invitation = joined(
            code, tag("p", "To join, scan this or open ", tag("a", address, href=address), ". ", aside)
        )
        self._game: _Game | None = None
        self._lobby_rules = as_html(rulebook(room.setup.model)[1:]) if room.setup else ""

    def of(self, seat: int | None) -> Screen:
        room = self.room
        free = [{"seat": each, "name": room.names[each]} for each in room.people if not room.seats.is_taken(each)]
        screen: Screen = {
            "you": None if seat is None else room.names[seat],
            "free": free,
            "invitation": self._invitation,
        }
        screen |= {"lobby": not room.match, "again": room.is_over and (seat is not None or not room.people)}
        if not room.match:
            assert room.setup
            here = f"Here so far: {listed(room.names)}." if room.names else "Nobody is here yet."
            status = f"{here} Bots will fill any other seats."
            return screen | {"title": printable(room.setup.model.title), "status": status, "rules": self._lobby_rules}
        if not self._game or self._game.match is not room.match:
            self._game = _Game(room.match)
        try:
            return screen | self._game.of(room, seat)
        except PlayError as fault:  # in a label or a prompt
            room.stop(fault)
            return screen | {"status": _STOPPED, "trouble": str(fault), "choice": None}


class _Game:
    """Keeps what stays the same from one move to the next, or from one reader to another."""

    def __init__(self, match: Match) -> None:
        self.match, self.looks = match, Looks(match.game)
        self._rules = as_html(rulebook(match.game.model)[1:])
        self._dice = [
            store.name
            for store in self.looks.model.stores
            if store.form == "die" and store.sight == "open" and store.copies == 1
        ]
        self._rolls: dict[str, str] = {}
        self._stories: dict[int | None, list[str]] = {seat: [] for seat in (None, *range(match.game.players))}
        self._told = 0
        self._public: list[Board] = []
        self._drawn: dict[object, tuple[object, Markup]] = {}

    def of(self, room: Room, seat: int | None) -> Screen:
        match = self.match
        self._catch_up()
        view = match.state.view(None if match.fault else seat)
        middle, seats = arrange(self.looks, view, self._public)
        rolls = self._rolls | {
            each.store.name: each.text for each in middle.readings if each.store and each.store.name in self._dice
        }
        screen: Screen = {
            "title": match.game.title,
            "rules": self._rules,
            "status": _status(room, view),
            "trouble": str(match.fault or room.trouble),
            "order": [(place + (seat or 0)) % len(seats) for place in range(len(seats))],
            "due": [] if room.is_over else list(view.to_move),
            "middle": self._once(None, (middle, rolls), lambda: spreads.middle(middle, rolls)),
            "story": list(self._stories[seat]),
            "choice": None if seat is None else _choice(room, view, seat),
        }
        for place, spread in enumerate(seats):
            screen[f"seat{place}"] = self._seat(spread, _note(room, view, place), is_own=place == seat)
        return screen

    def _seat(self, spread: Spread, note: str, is_own: bool) -> Markup:
        return self._once((spread.seat, is_own), (spread, note), lambda: spreads.seat(self.looks, spread, note))

    def _once(self, place: object, content: object, draw: Callable[[], Markup]) -> Markup:
        if place not in self._drawn or self._drawn[place][0] != content:
            self._drawn[place] = content, draw()
        self._drawn[place] = content, self._drawn[place][1]  # so that the next reader's boards are these very ones
        return self._drawn[place][1]

    def _catch_up(self) -> None:
        entries, game = self.match.entries, self.match.game
        for place in range(self._told, len(entries)):
            for seat, story in self._stories.items():
                story += game.wording.story(entries[place].events, game.everyone if seat is None else 1 << seat)
            move = entries[place].move
            if move and move.seat is None and (name := entries[place - 1].state.chance.name) in self._dice:
                self._rolls[name] = move.label
        if self._told < len(entries):
            middle, seats = arrange(self.looks, self.match.state.view())
            self._told, self._public = len(entries), [board for spread in (middle, *seats) for board in spread.boards]


def _note(room: Room, view: View, seat: int) -> str:
    assert room.match
    if view.is_over:
        return "winner" * (seat in room.match.state.result.winners)
    if seat in room.people and not room.seats.is_taken(seat):
        return "empty seat"
    return "you" if seat == view.seat else "choosing" * (seat in view.to_move and not room.is_over)


def _status(room: Room, view: View) -> str:
    match = room.match
    assert match
    names, state, seat = match.game.names, match.state, view.seat
    if match.fault or room.trouble:
        return _STOPPED
    if state.is_over:
        return (
            f"Winner: {', '.join(names[each] for each in state.result.winners)}"
            if state.result.winners
            else "No winner"
        )
    if match.question:
        return printable(match.question)
    active = view.active
    turn = ("Your turn." if active == seat else f"{names[active]}'s turn.") * bool(match.turns)
    waiting = listed("you" if each == seat else names[each] for each in state.to_move)
    return (
        turn if turn and state.to_move == (active,) and not state.branches else f"{turn} Waiting for {waiting}.".strip()
    )


def _choice(room: Room, view: View, seat: int) -> dict[str, Any] | None:
    match = room.match
    assert match
    if not (moves := room.moves(seat)):
        return None
    if match.question:
        options = [{"label": str(move), "taps": [f"seat:{at}"], "free": False} for at, move in enumerate(moves)]
    else:
        options = choices.described(match.state, view)
    return {
        "ticket": room.ticket(seat),
        "prompt": printable(match.question) or view.prompt or "Your move",
        "options": options,
    }
