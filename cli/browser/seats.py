"""Which device holds each seat, and which seats have a page open."""

from __future__ import annotations

import hashlib
import secrets
from collections import Counter
from collections.abc import Callable, Iterable

from attrs import Factory, define

from .protocol import Executor

GRACE = 2  # seconds for which a closed page still counts, so that a reload does not show as leaving


def digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@define
class SeatTokens:
    """The random tokens by which devices hold seats, and the port at which those devices will look for the table."""

    port: int = 0
    holders: dict[str, int] = Factory(dict)  # seats, by the digest of a token; the token itself is not kept
    veils: dict[int, int] = Factory(dict)  # by seat, the place of a sealed answer that an earlier device gave

    def seat_of(self, token: str) -> int | None:
        return self.holders.get(digest(token))

    def seats_of(self, tokens: Iterable[str]) -> set[int]:
        return {seat for seat in map(self.seat_of, tokens) if seat is not None}

    def is_taken(self, seat: int) -> bool:
        return seat in self.holders.values()

    def take(self, seat: int) -> str:
        """Return a new token for the seat."""
        token = secrets.token_urlsafe(24)
        self.holders[digest(token)] = seat
        return token

    def free(self, seat: int) -> None:
        self.holders = {hashed: held for hashed, held in self.holders.items() if held != seat}

    def keep_only(self, seats: list[int]) -> None:
        """Renumber these seats as 0, 1 and so on, and free any others."""
        self.holders = {hashed: seats.index(held) for hashed, held in self.holders.items() if held in seats}


class Presence:
    """Counts the open pages of each seat."""

    def __init__(self, tokens: SeatTokens, executor: Executor, on_change: Callable[[], None]) -> None:
        self._tokens, self._executor, self._on_change = tokens, executor, on_change
        self._pages = Counter[str]()  # by the token that they greeted with

    @property
    def seats(self) -> set[int]:
        return self._tokens.seats_of(self._pages)

    def arrive(self, token: str) -> None:
        self._pages[token] += 1
        self._on_change()

    def depart(self, token: str) -> None:
        self._executor.call_later(GRACE, lambda: self._forget(token))

    def expect(self, token: str) -> None:
        """Count a device as present for a moment, since it has just got a token and is about to open its page."""
        self.arrive(token)
        self.depart(token)

    def _forget(self, token: str) -> None:
        self._pages -= Counter([token])
        self._on_change()
