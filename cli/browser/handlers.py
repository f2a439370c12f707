"""The requests that a page can make. A handler takes the room and a JSON object, and returns a JSON object or None."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from gdl.diagnostics import GdlError
from gdl.source import printable

from ..display.naming import option_words
from ..table import why
from ..table.moves import Candidate
from ..table.table import Table
from . import choices
from .protocol import Json, Refused
from .room import Room

T = TypeVar("T")
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}
_MOST_REASONS = 12
_EXAMPLES = 3  # moves that are named for each reason


def handle(room: Room, route: str, body: Json, then: Callable[[Callable[[], Json]], object]) -> None:
    """Call `then` with a function that returns the answer to a request, or raises Refused.

    A slow handler goes to the executor with a snapshot of the room. Any other runs when that function is called.
    """
    handler = HANDLERS[route]
    if handler in _SLOW:
        snapshot = room.snapshot()
        room.executor.submit(lambda: handler(snapshot, body) or {}, then)
    else:
        then(lambda: handler(room, body) or {})


def _field(body: Json, name: str, kind: type[T]) -> T:
    if type(value := body.get(name)) is not kind:
        raise Refused(f"The request needs `{name}`, as {_KINDS[kind]}.", 400)
    return value


def _seat(room: Room, body: Json) -> int | None:
    return room.tokens.seat_of(str(body.get("token")))


def _held_seat(room: Room, body: Json) -> int:
    if (seat := _seat(room, body)) is None:
        raise Refused("This device does not hold a seat.", 403)
    return seat


# Seats and the lobby


def _sit(room: Room, body: Json) -> Json:
    if "name" in body:
        return {"token": room.join(_field(body, "name", str))}
    return {"token": room.take_seat(_field(body, "seat", int))}


def _bot(room: Room, body: Json) -> None:
    is_wanted, asker, seat = _field(body, "on", bool), _held_seat(room, body), _field(body, "seat", int)
    if is_wanted:
        room.hand_to_bot(asker, seat)
    else:
        room.take_back(seat)


def _variant(room: Room, body: Json) -> None:
    with room.changing_lobby() as lobby:
        lobby.pick_variant(_field(body, "variant", int), _field(body, "on", bool))


def _setting(room: Room, body: Json) -> None:
    with room.changing_lobby() as lobby:
        lobby.pick_setting(_field(body, "name", str), _field(body, "value", str))


def _players(room: Room, body: Json) -> None:
    with room.changing_lobby() as lobby:
        lobby.pick_players(_field(body, "players", int) or None)


def _level(room: Room, body: Json) -> None:
    with room.changing_lobby() as lobby:
        lobby.pick_level(_field(body, "level", str))


# Play


def _move(room: Room, body: Json) -> None:
    texts = _field(body, "texts", list) if "texts" in body else []
    if not all(isinstance(text, str) for text in texts):
        raise Refused("`texts` is a list of texts.", 422)
    room.move(_held_seat(room, body), _field(body, "ticket", str), _field(body, "option", int), texts)


def _vote(room: Room, body: Json) -> None:
    room.vote(_held_seat(room, body), _field(body, "proposal", int), _field(body, "agree", bool))


# Advice


def _table_at_choice(room: Room, seat: int) -> Table:
    """Return the table, or refuse if the seat has no choice of its own to ask about."""
    room.choosing(seat)
    if room.in_play().match.question:
        raise Refused("This is for the people at the table to settle.")
    return room.in_play()


def _hint(room: Room, body: Json) -> Json:
    seat = _held_seat(room, body)
    table, ticket = _table_at_choice(room, seat), room.ticket(seat)
    try:
        option = table.hint(seat)
    except GdlError:
        raise Refused("The bot cannot work out a hint here.") from None
    return {"ticket": ticket, "option": table.match.state.options(seat).index(option), "label": option_words(option)}


def _example(room: Room, body: Json) -> Json:
    _held_seat(room, body)
    try:
        return {"example": room.in_play().as_example()}
    except GdlError as problem:
        raise Refused(str(problem)) from None


def _why(room: Room, body: Json) -> Json:
    """Return what the rules say of the moves that the words could mean, with a few of the moves for each verdict."""
    seat, words = _held_seat(room, body), _field(body, "words", str)
    try:
        found = why.candidates(_table_at_choice(room, seat).match.state, seat, words)
    except GdlError:
        raise Refused("The rules cannot say why here.") from None
    refused = [each for each in found if not each.move.is_offered]
    moves: dict[why.Verdict, list[Candidate[why.Verdict]]] = defaultdict(list)
    for each in found if words.strip() else refused or found:
        moves[each.move].append(each)
    refusals_first = sorted(moves, key=lambda verdict: verdict.is_offered)
    return {"reasons": [_reason(verdict, moves[verdict]) for verdict in refusals_first[:_MOST_REASONS]]}


def _objection(room: Room, body: Json) -> Json:
    """Return the rules' reason against the move that some taps mean."""
    seat, taps = _held_seat(room, body), list(map(str, _field(body, "taps", list)))
    table = _table_at_choice(room, seat)
    return {"reason": printable(choices.objection(table.match.state, seat, table.looks, taps))}


def _reason(verdict: why.Verdict, moves: list[Candidate[why.Verdict]]) -> Json:
    examples = list(map(_named, moves[:_EXAMPLES]))
    return {"kind": verdict.kind.value, "says": printable(verdict.sentence), "moves": examples, "count": len(moves)}


def _named(move: Candidate[why.Verdict]) -> str:
    action, *parts = (part if isinstance(part, str) else " + ".join(part) for part in move.parts)
    return printable(f"{action}: {', '.join(parts)}" if parts else action)


HANDLERS: dict[str, Callable[[Room, Json], Json | None]] = {
    "/sit": _sit,
    "/leave": lambda room, body: room.leave(_held_seat(room, body)),
    "/remove": lambda room, body: room.remove(_field(body, "name", str)),
    "/bot": _bot,
    "/free": lambda room, body: room.ask_to_free(_held_seat(room, body), _field(body, "seat", int)),
    "/variant": _variant,
    "/setting": _setting,
    "/players": _players,
    "/level": _level,
    "/start": lambda room, body: room.start(_seat(room, body)),
    "/lobby": lambda room, body: room.open_lobby(_seat(room, body)),
    "/move": _move,
    "/undo": lambda room, body: room.ask_to_undo(_held_seat(room, body)),
    "/vote": _vote,
    "/why": _why,
    "/objection": _objection,
    "/hint": _hint,
    "/example": _example,
}
_SLOW = {_why, _objection, _hint, _example}  # they only read the room
