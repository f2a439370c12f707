"""Who holds which seat. It is kept beside the games, so that a restarted server knows everyone again."""

from __future__ import annotations

import contextlib
import hashlib
import json
import secrets
from pathlib import Path

from attrs import Factory, define

from gdl.atomic import replacing

from ..table import saves


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


@define
class SeatTokens:
    """The random tokens by which devices hold seats, and the port at which those devices will look for the table."""

    port: int = 0
    holders: dict[str, int] = Factory(dict)  # seats, by the digest of a token; the token itself is not kept

    def seat_of(self, token: str) -> int | None:
        return self.holders.get(_digest(token))

    def is_taken(self, seat: int) -> bool:
        return seat in self.holders.values()

    def take(self, seat: int) -> str:
        """Gives a new token for the seat."""
        token = secrets.token_urlsafe(24)
        self.holders[_digest(token)] = seat
        return token

    def free(self, seat: int, close_up: bool = False) -> None:
        """With `close_up`, the holders of later seats each move down one."""
        self.holders = {digest: held for digest, held in self.holders.items() if held != seat}
        if close_up:
            self.holders = {digest: held - 1 if held > seat else held for digest, held in self.holders.items()}

    def save(self, record: Path, seed: int) -> None:
        with contextlib.suppress(OSError):  # after a restart, people would only have to take their seats again
            (path := _place(record, seed)).parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, private=True) as file:
                json.dump({"port": self.port, "holders": self.holders}, file)

    @classmethod
    def load(cls, record: Path, seed: int) -> SeatTokens:
        try:
            saved = json.loads(_place(record, seed).read_bytes())
            return cls(int(saved["port"]), {key: int(seat) for key, seat in saved["holders"].items()})
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return cls()


def _place(record: Path, seed: int) -> Path:
    name = _digest(f"{record.resolve()} {seed}")[:24]
    return saves.home() / "seats" / f"{name}.json"
