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
    holders: dict[str, tuple[int, ...]] = Factory(dict)  # by the digest of a token; the token itself is not kept
    veils: dict[int, int] = Factory(dict)  # by seat, the place of a sealed answer that an earlier device gave

    def held_by(self, token: str) -> tuple[int, ...]:
        """Return a device's seats, in order. There are several if people share the device."""
        return self.holders.get(digest(token), ())

    def seats_of(self, tokens: Iterable[str]) -> set[int]:
        return {seat for token in tokens for seat in self.held_by(token)}

    def is_taken(self, seat: int) -> bool:
        return any(seat in held for held in self.holders.values())

    def take(self, seat: int, token: str | None = None) -> str:
        """Give the seat to the device with this token, or else to a new one, and return the token."""
        token = token or secrets.token_urlsafe(24)
        self.holders = self.holders | {digest(token): tuple(sorted({*self.held_by(token), seat}))}
        return token

    def free(self, seat: int) -> None:
        self._renumber({each: each for held in self.holders.values() for each in held if each != seat})

    def keep_only(self, seats: list[int]) -> None:
        """Renumber these seats as 0, 1 and so on, and free any others."""
        self._renumber({seat: place for place, seat in enumerate(seats)})

    def _renumber(self, numbers: dict[int, int]) -> None:
        self.holders = {
            hashed: kept
            for hashed, held in self.holders.items()
            if (kept := tuple(numbers[seat] for seat in held if seat in numbers))
        }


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
