"""Who holds which seat. It is kept beside the games, so that a restarted server knows everyone again."""

from __future__ import annotations

import contextlib
import hashlib
import json
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from attrs import Factory, asdict, define

from gdl.atomic import replacing

from ..table import saves

UNREADABLE = OSError, ValueError, KeyError, TypeError, AttributeError  # what a missing or damaged file can raise


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@define
class SeatTokens:
    """The random tokens by which devices hold seats, and the port at which those devices will look for the table."""

    port: int = 0
    holders: dict[str, int] = Factory(dict)  # seats, by the digest of a token; the token itself is not kept
    veils: dict[int, int] = Factory(dict)  # by seat, the place of a sealed answer that an earlier device gave

    def seat_of(self, token: str) -> int | None:
        return self.holders.get(_digest(token))

    def seats_of(self, tokens: Iterable[str]) -> set[int]:
        return {seat for seat in map(self.seat_of, tokens) if seat is not None}

    def is_taken(self, seat: int) -> bool:
        return seat in self.holders.values()

    def take(self, seat: int) -> str:
        """Gives a new token for the seat."""
        token = secrets.token_urlsafe(24)
        self.holders[_digest(token)] = seat
        return token

    def free(self, seat: int) -> None:
        self.holders = {digest: held for digest, held in self.holders.items() if held != seat}

    def keep_only(self, seats: list[int]) -> None:
        """These become seats 0, 1 and so on, and any others are freed."""
        self.holders = {digest: seats.index(held) for digest, held in self.holders.items() if held in seats}

    def save(self, record: Path, seed: int) -> None:
        with contextlib.suppress(OSError):  # after a restart, people would only have to take their seats again
            (path := _place(record, seed)).parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, private=True) as file:
                json.dump(asdict(self), file)

    @classmethod
    def load(cls, record: Path, seed: int) -> SeatTokens:
        try:
            return cls.from_json(json.loads(_place(record, seed).read_bytes()))
        except UNREADABLE:
            return cls()

    @classmethod
    def from_json(cls, saved: Any) -> SeatTokens:
        return cls(
            port=int(saved["port"]),
            holders={digest: int(seat) for digest, seat in saved["holders"].items()},
            veils={int(seat): int(place) for seat, place in saved.get("veils", {}).items()},
        )


def _place(record: Path, seed: int) -> Path:
    name = _digest(f"{record.resolve()} {seed}")[:24]
    return saves.home() / "seats" / f"{name}.json"
