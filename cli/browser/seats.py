"""Who sits where: joining, leaving, and what the table can do about somebody who has gone."""

from __future__ import annotations

import asyncio

from ..table.table import Table
from .proposals import Proposal
from .refused import Refused
from .room import Room

_PATIENCE = 15  # seconds in which a person can keep a bot out of their seat


def why_no_seat(room: Room) -> str:
    """What a latecomer is told."""
    if room.is_over:
        return "This game is over. You can join as soon as one of its players opens the lobby."
    if all(map(room.tokens.is_taken, room.people)):
        return "The game has begun, and every seat is taken. You can watch, and join the next one."
    return "Take a free seat. The game has begun, so a new name can only join the next one."


def is_veiled(room: Room, seat: int) -> bool:
    """Whether the seat has an answer that is still sealed, and that its present device did not give."""
    table, place = room.table, room.tokens.veils.get(seat)
    if not table or place is None:
        return False
    first = _first_sealed_choice(table, seat)
    return first is not None and first <= place


def _first_sealed_choice(table: Table, seat: int) -> int | None:
    """The place of the seat's earliest choice that is still sealed."""
    if not table.match.state.branches:
        return None
    table.chronicle.catch_up()
    entries, first = table.match.entries, None
    for place in range(len(entries) - 1, table.chronicle.sealed_since, -1):
        if (move := entries[place].move) and move.seat == seat:
            first = place
    return first


class Seating:
    def __init__(self, room: Room) -> None:
        self._room = room

    def join(self, name: str) -> str:
        """Gives the token that holds the seat."""
        if self._room.table:
            raise Refused(why_no_seat(self._room))
        return self.take(self._room.lobby.join(name))

    def take(self, seat: int) -> str:
        """Gives the token that holds the seat."""
        room = self._room
        if seat not in room.people:
            raise Refused("That is not one of the people's seats.")
        if room.tokens.is_taken(seat):
            raise Refused(f"Somebody has already taken {room.names[seat]}'s seat.")
        token = room.tokens.take(seat)
        if table := room.table:
            table.take_back(seat)
            room.tokens.veils[seat] = len(table.match.entries) - 1
            if table.match.choices_made(seat):
                room.announce(f"A new device has taken {room.names[seat]}'s seat.")
        room.presence.expect(token)
        room.seats_changed()
        return token

    def leave(self, seat: int) -> None:
        room = self._room
        if not room.table:
            return self.remove(room.names[seat])
        room.tokens.free(seat)
        room.seats_changed()

    def remove(self, name: str) -> None:
        with self._room.changing_lobby() as lobby:
            if name not in lobby.names:
                raise Refused("Nobody in the lobby has that name.")
            self._room.tokens.keep_only([seat for seat, each in enumerate(lobby.names) if each != name])
            lobby.names.remove(name)

    def hand_to_bot(self, asker: int, seat: int) -> None:
        """A person whose page is open is asked first. They may have walked off, so silence counts as a yes."""
        room, table = self._room, self._table_with(seat)
        if seat in table.bots:
            return
        name, made = room.names[seat], table.match.choices_made(seat)

        def carry_out() -> None:
            table.hand_to_bot(seat)
            room.announce(f"A bot is playing for {name}.")

        def stop_waiting() -> None:
            proposal.agree(seat)
            room.changed()

        proposal = Proposal(
            asker=asker,
            wish=f"let a bot play for {name}",
            caution=lambda: f"Unless you say no, it will in {_PATIENCE} seconds.",
            voters=lambda: room.presence.seats & {seat},
            carry_out=carry_out,
            stands=lambda: table.match.choices_made(seat) == made,
        )
        room.propose(proposal)
        asyncio.get_running_loop().call_later(_PATIENCE, stop_waiting)

    def take_back(self, _asker: int, seat: int) -> None:
        room, table = self._room, self._table_with(seat)
        if seat in table.bots:
            table.take_back(seat)
            room.announce(f"{room.names[seat]} is playing again.")

    def ask_to_free(self, asker: int, seat: int) -> None:
        """Everyone who is there must agree, since the next device will see what the seat holds."""
        room, table = self._room, self._table_with(seat)
        name = room.names[seat]
        if seat in room.presence.seats:
            raise Refused(f"{name} still has the table open, and can give up the seat from there.")

        def carry_out() -> None:
            room.tokens.free(seat)
            room.announce(f"{room.names[asker]} has freed {name}'s seat for a new device.")
            room.seats_changed()

        if room.tokens.is_taken(seat):
            room.propose(
                Proposal(
                    asker=asker,
                    wish=f"free {name}'s seat for a new device",
                    caution=lambda: f"Whoever takes it will see anything that {name} holds, but no sealed answer.",
                    voters=lambda: room.presence.seats - set(table.bots),
                    carry_out=carry_out,
                    stands=lambda: seat not in room.presence.seats,
                )
            )

    def _table_with(self, seat: int) -> Table:
        table = self._room.in_play()
        if seat not in table.people:
            raise Refused("That is not one of the people's seats.")
        return table
