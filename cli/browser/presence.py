"""Who has a page open."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable

from .seat_tokens import SeatTokens

GRACE = 2  # seconds for which a closed page still counts, so that a reload does not show as leaving


class Presence:
    def __init__(self, tokens: SeatTokens, on_change: Callable[[], None]) -> None:
        self._tokens, self._on_change = tokens, on_change
        self._pages = Counter[str]()  # by the token that they greeted with

    @property
    def seats(self) -> set[int]:
        return self._tokens.seats_of(self._pages)

    def arrive(self, token: str) -> None:
        self._pages[token] += 1
        self._on_change()

    def depart(self, token: str) -> None:
        asyncio.get_running_loop().call_later(GRACE, self._forget, token)

    def expect(self, token: str) -> None:
        """A device that has just been given a token is about to open its page."""
        self.arrive(token)
        self.depart(token)

    def _forget(self, token: str) -> None:
        self._pages -= Counter([token])
        self._on_change()
