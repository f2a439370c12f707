"""A record is the game: its files, its players, and every move by name."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from attrs import field, frozen, validators

from gdl.atomic import replacing
from gdl.diagnostics import GdlError, UsageError
from gdl.loading.files import Copies
from gdl.source import Source

from .compiled import Files

FORMAT = 1
_LARGEST = 200_000_000  # bytes
_TEXT = validators.instance_of(str)
_COUNT = validators.instance_of(int)


class RecordError(GdlError):
    """A record cannot be read or written."""


@frozen
class Seat:
    name: str = field(validator=_TEXT)
    bot: str | None = field(default=None, validator=validators.optional(_TEXT))  # None for a person


@frozen
class Move:
    """A choice by its label, or with no seat a chance outcome. `which` tells apart those that share a label."""

    seat: int | None = field(validator=validators.optional(_COUNT))
    label: str = field(validator=_TEXT)
    which: int = field(default=0, validator=_COUNT)


@frozen
class Record:
    files: Files
    settings: dict[str, str] = field(validator=validators.deep_mapping(_TEXT, _TEXT))
    seats: tuple[Seat, ...]
    seed: int = field(validator=_COUNT)  # only for what is yet to be rolled
    moves: tuple[Move, ...]


def write(record: Record, path: Path) -> None:
    """Whatever interrupts this, the file holds either the old record or the new one."""
    copies = record.files.copies
    content = {
        "format": FORMAT,
        "rules": list(record.files.roots),
        "settings": record.settings,
        "players": [{"name": seat.name, "bot": seat.bot} for seat in record.seats],
        "seed": record.seed,
        "moves": [_move_content(move) for move in record.moves],
        "links": [{"from": origin, "name": name, "to": target} for (origin, name), target in copies.links.items()],
        "files": {name: source.text for name, source in copies.sources.items()},
    }
    try:
        with replacing(path, private=True) as file:
            file.write(_layout(content))
    except OSError as cause:
        raise RecordError(f"The game cannot be saved as {path}: {cause.strerror}.") from None


def _move_content(move: Move) -> dict[str, Any]:
    content: dict[str, Any] = {"chance": move.label} if move.seat is None else {"seat": move.seat, "choice": move.label}
    if move.which:
        content["which"] = move.which
    return content


def _layout(content: dict[str, Any]) -> str:
    """JSON with a line for each move."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = []
    for key, value in {**content, "checksum": _checksum(content)}.items():
        if key == "moves":
            moves = ",".join(f"\n  {encode(move)}" for move in value)
            lines.append(f' "moves": [{moves}\n ]')
        else:
            lines.append(f' "{key}": {encode(value)}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def read(path: Path) -> Record:
    if not os.path.isfile(path):
        raise UsageError(f"There is no record at {path}.")
    try:
        if path.stat().st_size > _LARGEST:
            raise RecordError(f"{path} is too large to be a record.")
        content = json.loads(path.read_bytes())
    except OSError as cause:
        raise RecordError(f"{path} cannot be read: {cause.strerror}.") from None
    except (ValueError, RecursionError):
        if path.suffix == ".gdl":
            raise RecordError(f"{path} is a rule file, not a record.") from None
        raise RecordError(f"{path} is damaged, or is not a record: it is not whole JSON.") from None
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        raise RecordError(f"{path} is not a record of a game: it names no format.")
    if content["format"] > FORMAT:
        raise RecordError(
            f"{path} was saved by a newer gdl (format {content['format']}; this one reads {FORMAT}). Upgrade gdl."
        )
    if content.pop("checksum", None) != _checksum(content):
        raise RecordError(f"{path} has been edited or damaged since it was saved: its checksum does not match.")
    try:
        return _record(content)
    except (KeyError, TypeError, AttributeError, ValueError):
        raise RecordError(f"{path} is damaged: a part of the record is missing or malformed.") from None


def _record(content: dict[str, Any]) -> Record:
    copies = Copies()
    copies.sources = {name: Source(name, _text(text)) for name, text in content["files"].items()}
    copies.links = {(link["from"], link["name"]): _text(link["to"]) for link in content["links"]}
    first, *others = (copies.sources[name].name for name in content["rules"])
    seats = tuple(Seat(player["name"], player["bot"]) for player in content["players"])
    moves = tuple(map(_move, content["moves"]))
    return Record(Files(copies, (first, *others)), content["settings"], seats, content["seed"], moves)


def _move(content: dict[str, Any]) -> Move:
    label = content["choice"] if "seat" in content else content["chance"]
    return Move(content.get("seat"), label, content.get("which", 0))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return value
