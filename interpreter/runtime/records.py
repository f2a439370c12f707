"""Reads and writes records. A record is a saved match: its rule files, its players, and every move by name."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import platformdirs
from attrs import evolve, field, frozen, validators

from gdl.atomic import reason, remove_scratch, replacing
from gdl.diagnostics import GdlError, UsageError
from gdl.loading.files import Copies
from gdl.source import Source, printable

from . import journal, locks
from .compiled import Files

FORMAT = 2
_LARGEST = 200_000_000  # bytes
_TEXT = validators.instance_of(str)
_COUNT = validators.instance_of(int)


class RecordError(GdlError):
    """Raised when a record cannot be read or written."""


@frozen
class Seat:
    name: str = field(validator=_TEXT)
    bot: str | None = field(default=None, validator=validators.optional(_TEXT))  # None for a person


@frozen
class Move:
    """A move as a record names it.

    A choice is named by its seat, action and parts. A chance outcome has no seat, and its one part is the value that it
    brought. The parts are spelled as in a rule file, and `which` tells apart the moves that are spelled alike. The
    label is for people to read.

    A record of format 1 has only the label, and there `which` tells apart the moves that share a label.
    """

    seat: int | None = field(validator=validators.optional(_COUNT))
    label: str = field(validator=_TEXT)
    which: int = field(default=0, validator=_COUNT)
    texts: tuple[str, ...] = field(default=(), validator=validators.deep_iterable(_TEXT))  # typed at a `write on`
    action: str = field(default="", validator=_TEXT)
    parts: tuple[str, ...] = field(default=(), validator=validators.deep_iterable(_TEXT))


@frozen
class Record:
    files: Files
    settings: dict[str, str] = field(validator=validators.deep_mapping(_TEXT, _TEXT))
    seats: tuple[Seat, ...]
    seed: int = field(validator=_COUNT)  # decides only what is yet to be rolled
    moves: tuple[Move, ...]
    format: int = FORMAT


def write(record: Record, path: Path) -> str:
    """Save the record and return its checksum. If this is interrupted, the file holds the old record or the new one."""
    copies = record.files.copies
    content = {
        "format": record.format,
        "rules": list(record.files.roots),
        "settings": record.settings,
        "players": [{"name": seat.name, "bot": seat.bot} for seat in record.seats],
        "seed": record.seed,
        "moves": [move_content(move) for move in record.moves],
        "links": [{"from": origin, "name": name, "to": target} for (origin, name), target in copies.links.items()],
        "files": copies.texts,
    }
    checksum = _checksum(content)
    try:
        with replacing(path, private=True) as file:
            file.write(_layout({**content, "checksum": checksum}))
    except OSError as cause:
        raise RecordError(f"The game cannot be saved as {path}: {reason(cause)}.") from None
    return checksum


def move_content(move: Move) -> dict[str, Any]:
    content: dict[str, Any] = {"chance": move.label} if move.seat is None else {"seat": move.seat, "choice": move.label}
    if move.action:
        content["action"] = move.action
    if move.parts:
        content["parts"] = list(move.parts)
    if move.which:
        content["which"] = move.which
    if move.texts:
        content["texts"] = list(move.texts)
    return content


def _layout(content: dict[str, Any]) -> str:
    """Return the record's content as JSON text, with a line for each move."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = []
    for key, value in content.items():
        if key == "moves":
            moves = ",".join(f"\n  {encode(move)}" for move in value)
            lines.append(f' "moves": [{moves}\n ]')
        else:
            lines.append(f' "{key}": {encode(value)}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def read(path: Path) -> Record:
    """Read a record, with the moves in its journal. If no program is playing it, merge the journal into the file."""
    if not os.path.isfile(path):
        raise UsageError(f"There is no record at {path}.")
    if os.path.lexists(journal.path_of(path)) or os.path.lexists(locks.path_of(path)):
        with contextlib.suppress(locks.InPlay), locks.locked(path, patience=0) as is_held:
            if is_held:
                return _fold(path)
    return _read_with_journal(path)[1]


def clear_up(path: Path) -> None:
    """Remove a record's journal and any half-written copy. The caller must hold the lock.

    A file that cannot be removed now is left for the next time.
    """
    with contextlib.suppress(OSError):
        journal.discard(path)
        remove_scratch(path)


def _fold(path: Path) -> Record:
    written, record = _read_with_journal(path)
    with contextlib.suppress(RecordError):  # on a full disk the record can still be read, and the journal stays
        if record.moves != written.moves:
            write(record, path)
        clear_up(path)
    return record


def _read_with_journal(path: Path) -> tuple[Record, Record]:
    """Return the record as its file has it, and the record with its journal applied."""
    # Read the journal first. If another program merges it meanwhile, the record that is read next has its moves.
    journal_path = journal.path_of(path)
    changes = _bytes_of(journal_path) if os.path.isfile(journal_path) else b""
    content, checksum = _checked_content(path)
    try:
        written = _record(content)
    except (KeyError, TypeError, AttributeError, ValueError):
        raise RecordError(f"{path} is damaged: a part of the record is missing or malformed.") from None
    if not changes:
        return written, written
    try:
        return written, evolve(written, moves=tuple(map(_move, journal.applied(changes, checksum, content["moves"]))))
    except (journal.Damaged, KeyError, TypeError, AttributeError) as damage:
        fault = damage if isinstance(damage, journal.Damaged) else "a move is malformed"
        raise RecordError(
            f"{journal_path}, which holds the latest moves of {path}, is damaged: {fault}."
            " Move it away to open the record without them."
        ) from None


def _bytes_of(path: Path) -> bytes:
    """Return the file's bytes, or no bytes if the file has just been deleted."""
    try:
        if path.stat().st_size > _LARGEST:
            raise RecordError(f"{path} is too large to be a record.")
        return path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as cause:
        raise RecordError(f"{path} cannot be read: {reason(cause)}.") from None


def _checked_content(path: Path) -> tuple[dict[str, Any], str]:
    """Return the file's JSON and its checksum, after checking the format and that the checksum matches."""
    try:
        content = json.loads(_bytes_of(path))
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
    checksum = content.pop("checksum", None)
    if checksum != _checksum(content):
        raise RecordError(f"{path} has been edited or damaged since it was saved: its checksum does not match.")
    return content, checksum


def _record(content: dict[str, Any]) -> Record:
    sources = [Source(name, _text(text)) for name, text in content["files"].items()]
    copies = Copies.of(sources, {(link["from"], link["name"]): _text(link["to"]) for link in content["links"]})
    first, *others = (copies.sources[name].name for name in content["rules"])
    seats = tuple(Seat(player["name"], player["bot"]) for player in content["players"])
    moves = tuple(map(_move, content["moves"]))
    return Record(
        Files(copies, (first, *others)), content["settings"], seats, content["seed"], moves, content["format"]
    )


def _move(content: dict[str, Any]) -> Move:
    label = content["choice"] if "seat" in content else content["chance"]
    texts, parts = (tuple(content.get(key, ())) for key in ("texts", "parts"))
    return Move(content.get("seat"), label, content.get("which", 0), texts, content.get("action", ""), parts)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{value!r} is not text")
    return value


def home() -> Path:
    """Return gdl's own folder, in which records are kept unless a path is given."""
    return Path(os.environ.get("GDL_HOME") or platformdirs.user_data_path("gdl"))


def quoted(path: Path) -> str:
    """Return the path, quoted for this system's shell."""
    return printable(subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path)))
