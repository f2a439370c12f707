"""Answers `why`, `hint` and `example`. Each can take a while, so they are worked out off the event loop."""

from __future__ import annotations

import asyncio
import copy
from collections import defaultdict
from typing import Any

from gdl.diagnostics import GdlError
from gdl.source import printable

from ..display.naming import option_words
from ..table import why
from ..table.narrowing import Candidate
from ..table.table import Table
from .refused import Refused
from .room import Room

_MOST_REASONS = 12
_EXAMPLES = 3  # moves that are named for each reason


def _as_it_stands(room: Room) -> Table:
    """A copy of the table for another thread to read, whose state stays as it is now."""
    table = copy.copy(room.in_play())
    table.match = copy.copy(table.match)
    table.match.entries = list(table.match.entries)
    return table


def _at_a_choice(room: Room, seat: int) -> Table:
    room.choosing(seat)
    if room.in_play().match.question:
        raise Refused("This is for the people at the table to settle.")
    return _as_it_stands(room)


async def hint(room: Room, seat: int) -> dict[str, Any]:
    table, ticket = _at_a_choice(room, seat), room.ticket(seat)
    try:
        option = await asyncio.to_thread(table.hint, seat)
    except GdlError:
        raise Refused("The bot cannot work out a hint here.") from None
    return {"ticket": ticket, "option": table.match.state.options(seat).index(option), "label": option_words(option)}


async def example(room: Room) -> dict[str, Any]:
    table = _as_it_stands(room)
    try:
        return {"example": await asyncio.to_thread(table.as_example)}
    except GdlError as problem:
        raise Refused(str(problem)) from None


async def reasons(room: Room, seat: int, words: str) -> dict[str, Any]:
    """What the rules say of the moves that the words could mean, with a few of the moves for each answer."""
    state = _at_a_choice(room, seat).match.state
    try:
        found = await asyncio.to_thread(why.candidates, state, seat, words)
    except GdlError:
        raise Refused("The rules cannot say why here.") from None
    moves: dict[str, list[Candidate[str]]] = defaultdict(list)
    refused = [each for each in found if each.move.startswith("Not ")]
    for each in found if words.strip() else refused or found:
        moves[each.move].append(each)
    refusals_first = sorted(moves, key=lambda says: not says.startswith("Not "))
    return {
        "reasons": [
            {"says": printable(says), "moves": list(map(_named, moves[says][:_EXAMPLES])), "count": len(moves[says])}
            for says in refusals_first[:_MOST_REASONS]
        ]
    }


def _named(move: Candidate[str]) -> str:
    action, *parts = (part if isinstance(part, str) else " + ".join(part) for part in move.parts)
    return printable(f"{action}: {', '.join(parts)}" if parts else action)
