"""Where records are kept."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import platformdirs

from gdl.atomic import reason, replacing
from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter.runtime import journal, locks, records
from gdl.source import printable

_REMEMBERED = 50  # games


def home() -> Path:
    return Path(os.environ.get("GDL_HOME") or platformdirs.user_data_path("gdl"))


def place_for(game: str, asked: Path | None) -> Path:
    """A path for a new record: the one asked for, or else a new one in gdl's own folder."""
    if not asked:
        return _new_place(game)
    if check_place(asked):
        _move_aside(asked)
    return asked


def following(record: Path) -> Path | None:
    """Where to save the game after this one: evening-2.json after evening.json. None if gdl's own folder will do."""
    if record.resolve().parent == (home() / "games").resolve():
        return None
    stem, _, number = record.stem.rpartition("-")
    first = record.with_stem(stem) if stem and number.isdecimal() and record.with_stem(stem).exists() else record
    numbered = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
    return next(path for path in numbered if not path.exists())


def _new_place(game: str) -> Path:
    folder = home() / "games"
    prefix = f"{Path(game).stem}-{time.strftime('%Y%m%d-%H%M')}-"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(suffix=".json", prefix=prefix, dir=folder)
    except OSError as cause:
        raise UsageError(f"Games cannot be saved in {home()}: {reason(cause)}. Give --save RECORD.") from None
    os.close(handle)
    return Path(name)


def _move_aside(record: Path) -> None:
    """Renames game.json to game.1.json, or to the first such name that is free."""
    with locks.locked(record):
        numbered = (record.with_stem(f"{record.stem}.{number}") for number in itertools.count(1))
        kept = next(path for path in numbered if not path.exists())
        if os.path.isfile(journal.path_of(record)) and not record.is_symlink():  # it could not be folded in
            records.write(records.read(record), record)
            records.clear_up(record)
        try:
            record.rename(kept)
        except OSError as cause:
            raise UsageError(f"{record} cannot be moved aside: {reason(cause)}. Give --save another name.") from None
    print(f"The record that was in {record} is now in {kept}.", file=sys.stderr)


def check_place(asked: Path) -> bool:
    """Whether a record is there already. Raises UsageError if none can be saved there."""
    if not asked.resolve().parent.is_dir():
        raise UsageError(f"The game cannot be saved as {asked}: there is no folder {asked.parent}.")
    if not asked.exists() or (asked.is_file() and asked.stat().st_size == 0):
        return False
    try:
        records.read(asked)
    except GdlError:
        raise UsageError(
            f"{asked} exists and is not a record, so it is left alone. Give --save another name."
        ) from None
    return True


def remember(path: Path, finished: bool = False) -> None:
    """Notes a game as the latest, for a bare `--resume`."""
    this = str(path.resolve())
    others = [(each, is_finished) for each, is_finished in _recent() if each != this]
    others.sort(key=lambda game: game[1])  # so that finished games are forgotten first
    with contextlib.suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        with replacing(home() / "recent.json", private=True) as file:
            json.dump([(this, finished), *others[: _REMEMBERED - 1]], file)


def latest() -> Path:
    """Return the record of the latest unfinished game, or of the latest game if all are finished."""
    for each, _ in sorted(_recent(), key=lambda game: game[1]):
        if os.path.isfile(each):
            return Path(each)
    raise UsageError("There is no saved game to resume. Start one with `gdl play FILE`.")


def last_played() -> float:
    """When a game was last begun, resumed, finished or left, in seconds since the epoch."""
    try:
        return (home() / "recent.json").stat().st_mtime
    except OSError:
        return 0


def _recent() -> list[tuple[str, bool]]:
    """Return each remembered record's path, and whether its game is finished. In each kind, the latest is first."""
    try:
        return [(str(path), bool(finished)) for path, finished in json.loads((home() / "recent.json").read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def quoted(path: Path) -> str:
    """The path, quoted for this system's shell."""
    return printable(subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path)))


def resume_command(path: Path, command: str = "play") -> str:
    return f"gdl {command} --resume {quoted(path)}"
