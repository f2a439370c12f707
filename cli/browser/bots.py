"""Plays the bots' moves, slowly enough for people to follow."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from functools import partial

from gdl.diagnostics import GdlError
from gdl.interpreter import PlayError
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.state import Option

from ..table.table import Table
from .protocol import Refused
from .room import Room

_LINGER = 3  # times the pace, after a finished trick or a reveal


class BotRunner:
    """A context manager that moves for each bot whose turn comes. Bots think one at a time, on the room's executor."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._is_busy = False
        self._warmed: Table | None = None

    def __enter__(self) -> None:
        self._room.listeners.add(self._wake)
        self._wake()

    def __exit__(self, *_: object) -> None:
        self._room.listeners.discard(self._wake)

    def _wake(self) -> None:
        room, table = self._room, self._room.table
        if table and table is not self._warmed and table.has_thinking_bots:
            self._warmed = table  # its game is compiled while the people make their moves
            room.executor.submit(partial(registry.warm_up, table.game), lambda result: result())
        if self._bots_due() and not self._is_busy:
            self._is_busy = True
            room.executor.call_later(0, self._think)

    def _bots_due(self) -> list[int]:
        room = self._room
        return room.table.bots_due if room.table and not room.is_over and self._wake in room.listeners else []

    def _think(self) -> None:
        """Start the next bot thinking about the state as it is now."""
        room = self._room
        self._is_busy = False
        if not (due := self._bots_due()):
            return
        with _stopping_on_failure(room):
            table, seat = room.in_play(), due[0]
            match, bot = table.match, table.bots[seat]
            rng, history = match.bot_stream(seat), bot.history(match, seat)
            move, earliest = partial(self._move, table, seat, room.ticket(seat)), time.monotonic() + _pause(room, table)
            self._is_busy = True
            room.executor.submit(
                partial(bot.decide, match.state, seat, rng, registry.PATIENCE, history=history),
                lambda choice: room.executor.call_later(max(0, earliest - time.monotonic()), partial(move, choice)),
            )

    def _move(self, table: Table, seat: int, ticket: str, choice: Callable[[], Option]) -> None:
        """Play the bot's choice, unless somebody has undone a move or taken the seat back while it thought."""
        room = self._room
        with _stopping_on_failure(room):
            option = choice()
            if table is room.table and seat in self._bots_due() and ticket == room.ticket(seat):
                room.play(option)
        self._is_busy = False
        self._wake()


@contextlib.contextmanager
def _stopping_on_failure(room: Room) -> Iterator[None]:
    try:
        yield
    except PlayError as fault:
        room.stop(fault)
    except (GdlError, Refused) as problem:
        room.trouble = f"A bot could not move. {room.lobby.explain(problem)}"
        room.changed()


def _pause(room: Room, table: Table) -> float:
    """Return the least time that a bot's move takes, in seconds. There is none while all are choosing at once."""
    if table.match.state.branches:
        return 0
    table.chronicle.catch_up()
    latest_choice = max((moment.place for moment in table.chronicle.last_choices.values()), default=0)
    is_just_revealed = any(place >= latest_choice for place in table.chronicle.reveals)
    return room.pace * (_LINGER if is_just_revealed else 1)
