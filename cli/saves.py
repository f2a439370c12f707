"""Where records are kept."""

from __future__ import annotations

import contextlib
import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import platformdirs

from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter import records


def home() -> Path:
    return Path(os.environ.get("GDL_HOME") or platformdirs.user_data_path("gdl"))


def place_for(game: str, asked: Path | None) -> Path:
    """A path for a new record. A record that is in the way is kept under another name."""
    if not asked:
        try:
            (folder := home() / "games").mkdir(parents=True, exist_ok=True)
            handle, name = tempfile.mkstemp(".json", f"{Path(game).stem}-{time.strftime('%Y%m%d-%H%M')}-", folder)
        except OSError as cause:
            raise UsageError(f"Games cannot be saved in {home()}: {cause.strerror}. Give --save RECORD.") from None
        os.close(handle)
        return Path(name)
    if not asked.resolve().parent.is_dir():
        raise UsageError(f"The game cannot be saved as {asked}: there is no folder {asked.parent}.")
    if asked.exists() and not (asked.is_file() and asked.stat().st_size == 0):
        try:
            records.read(asked)
        except GdlError:
            raise UsageError(
                f"{asked} exists and is not a record, so it is left alone. Give --save another name."
            ) from None
        kept = next(path for n in itertools.count(1) if not (path := asked.with_stem(f"{asked.stem}.{n}")).exists())
        asked.rename(kept)
        print(f"The record that was in {asked} is now in {kept}.", file=sys.stderr)
    return asked


def remember(path: Path) -> None:
    """Makes this the game that a bare `--resume` goes on with."""
    with contextlib.suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        (home() / "latest").write_bytes(os.fsencode(path.resolve()))


def latest() -> Path:
    try:
        return Path(os.fsdecode((home() / "latest").read_bytes()))
    except OSError:
        raise UsageError("There is no saved game to resume. Start one with `gdl play FILE`.") from None
