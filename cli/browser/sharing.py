"""Works out whom a device speaks for, and what it may show, when it can hold the seats of several people.

A shared device turns to whichever of its people has a choice to make. It shows only what is public until that person
says that they have it in hand, and it asks for that only if the choice comes with a secret.
"""

from __future__ import annotations

from attrs import frozen

from .room import Room


@frozen
class Reader:
    """Who is at a device. A shared screen has no seats."""

    seats: tuple[int, ...] = ()  # all that the device holds
    seat: int | None = None  # the one that it speaks for now
    is_private: bool = False  # whether it may show that seat's secrets
    must_pass: bool = False  # whether that seat's choice is held back until its person has the device

    @property
    def is_shared(self) -> bool:
        return len(self.seats) > 1


def reader_of(room: Room, token: str) -> Reader:
    seats, table = room.tokens.held_by(token), room.table
    if not seats:
        return Reader()
    if len(seats) == 1 or not table:
        return Reader(seats, seats[0], is_private=True)
    for seat in seats:
        if seat in room.in_hand:
            return Reader(seats, seat, is_private=True)
    last = table.last_to_choose(seats)
    if not (due := [seat for seat in seats if room.is_due(seat)]):
        return Reader(seats, last)
    seat = min(due, key=lambda each: (each - last) % table.game.players)  # so that the device goes round the table
    return Reader(seats, seat, must_pass=table.has_secret_for(seat))
