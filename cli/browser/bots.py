"""Plays the bots' moves, slowly enough for people to follow."""

from __future__ import annotations

import asyncio
import sys
import threading

from gdl.diagnostics import GdlError
from gdl.interpreter import PlayError
from gdl.interpreter.bots import registry

from ..table.table import Table
from .refused import Refused
from .room import Room

_LINGER = 3  # times the pace, after a finished trick or a reveal


async def run_bots(room: Room) -> None:
    wake = asyncio.Event()
    room.listeners.add(wake)
    warmed = None
    while True:
        wake.clear()
        if (
            room.table
            and room.table is not warmed
            and any(registry.thinks(bot.kind) for bot in room.table.bots.values())
        ):
            warmed = room.table
            threading.Thread(target=registry.warm_up, args=[warmed.game]).start()  # while people make their moves
        try:
            while (table := room.table) and not room.is_over and table.bots_due:
                await _move(room, table, table.bots_due[0])
        except PlayError as fault:
            room.stop(fault)
        except (GdlError, Refused) as problem:
            print(problem, file=sys.stderr)
            room.trouble = "A bot could not move. The computer that serves the game says why."
            room.changed()
        await wake.wait()


def _pause(room: Room, table: Table) -> float:
    """There is none while all are choosing at once."""
    if table.match.state.branches:
        return 0
    table.chronicle.catch_up()
    latest_choice = max((moment.place for moment in table.chronicle.last_choices.values()), default=0)
    is_just_revealed = any(place >= latest_choice for place in table.chronicle.reveals)
    return room.pace * (_LINGER if is_just_revealed else 1)


async def _move(room: Room, table: Table, seat: int) -> None:
    """People may undo, or take their seat back, while it thinks. So it thinks about the state as it is now."""
    match, ticket = table.match, room.ticket(seat)
    bot, rng = table.bots[seat], match.bot_stream(seat)
    thinking = asyncio.to_thread(
        bot.decide, match.state, seat, rng, registry.PATIENCE, history=bot.history(match, seat)
    )
    option, _ = await asyncio.gather(thinking, asyncio.sleep(_pause(room, table)))
    if table is room.table and not room.is_over and seat in table.bots_due and ticket == room.ticket(seat):
        room.play(option)
