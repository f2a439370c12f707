"""Keeps records on disk: where they go, saving them as play goes on, and opening them again."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from attrs import evolve

from gdl.atomic import reason, replacing, stamp
from gdl.diagnostics import GdlError, UsageError, listed
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime import journal, locks, records
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.runtime.match import Entry, Match
from gdl.interpreter.runtime.records import Seat
from gdl.interpreter.runtime.restoring import restore
from gdl.loading.files import Disk, bundled, current_text, path_named
from gdl.source import printable

_REMEMBERED = 50  # games


def place_for(game: str, asked: Path | None) -> Path:
    """Return a path for a new record: the one asked for, or else a new one in gdl's own folder."""
    if not asked:
        return _new_place(game)
    if check_place(asked):
        _move_aside(asked)
    return asked


def following(record: Path) -> Path | None:
    """Return where to save the game after this one: evening-2.json after evening.json.

    None if gdl's own folder will do.
    """
    if record.resolve().parent == (records.home() / "games").resolve():
        return None
    stem, _, number = record.stem.rpartition("-")
    first = record.with_stem(stem) if stem and number.isdecimal() and record.with_stem(stem).exists() else record
    numbered = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
    return next(path for path in numbered if not path.exists())


def _new_place(game: str) -> Path:
    folder = records.home() / "games"
    prefix = f"{Path(game).stem}-{time.strftime('%Y%m%d-%H%M')}-"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(suffix=".json", prefix=prefix, dir=folder)
    except OSError as cause:
        raise UsageError(f"Games cannot be saved in {records.home()}: {reason(cause)}. Give --save RECORD.") from None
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
    """Return whether a record is at the path already. Raises UsageError if none can be saved there."""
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


def _remember(path: Path, finished: bool) -> None:
    """Notes a game as the latest, for a bare `--resume`."""
    this = str(path.resolve())
    others = [(each, is_finished) for each, is_finished in _recent() if each != this]
    others.sort(key=lambda game: game[1])  # so that finished games are forgotten first
    with contextlib.suppress(OSError):
        records.home().mkdir(parents=True, exist_ok=True)
        with replacing(records.home() / "recent.json", private=True) as file:
            json.dump([(this, finished), *others[: _REMEMBERED - 1]], file)


def latest(game: str | None = None) -> Path:
    """Return the record of the latest unfinished game, or of the latest if all are finished. `game` is a rule file."""
    rules = rules_path(Disk().open(game).name) if game else None
    for each, _ in sorted(_recent(), key=lambda game: game[1]):
        with contextlib.suppress(GdlError):  # a damaged record is of no game in particular
            if os.path.isfile(each) and (not rules or rules == rules_path(records.read(Path(each)).files.roots[0])):
                return Path(each)
    if game:
        raise UsageError(f"There is no saved game of {printable(game)} to resume. Leave out --resume to start one.")
    raise UsageError("There is no saved game to resume. Start one with `gdl play FILE`.")


def names_a_game(argument: str) -> bool:
    """Whether the argument of a command with --resume is a rule file, and not a record."""
    return Path(argument).suffix == ".gdl" or (argument in bundled() and not os.path.isfile(argument))


def rules_path(name: str) -> Path:
    """Return the full path of a rule file, given its name in a record."""
    return path_named(name).resolve()


def is_unfinished(record: Path) -> bool:
    return (str(record.resolve()), False) in _recent() and os.path.isfile(record)


def last_played() -> float:
    """Return when a game was last begun, resumed, finished or left, in seconds since the epoch."""
    try:
        return (records.home() / "recent.json").stat().st_mtime
    except OSError:
        return 0


def _recent() -> list[tuple[str, bool]]:
    """Return each remembered record's path, and whether its game is finished. In each kind, the latest is first."""
    try:
        return [
            (str(path), bool(finished)) for path, finished in json.loads((records.home() / "recent.json").read_bytes())
        ]
    except (OSError, ValueError, TypeError):
        return []


def resume_command(path: Path, command: str = "play") -> str:
    return f"gdl {command} --resume {records.quoted(path)}"


class Saver:
    """A table's store on disk.

    Entering locks the record and writes it. `save` adds to its journal. Leaving makes it one file again.
    """

    def __init__(self, match: Match, path: Path) -> None:
        self._match, self.path = match, path
        self._lock = contextlib.ExitStack()
        self._saved: list[Entry] = []  # the entries that are on disk
        self._journal: journal.Journal | None = None  # without one, the next save writes the whole record
        self._stamp: tuple[int, ...] = ()  # of the record that the journal belongs to
        self._is_abandoned = False

    def __enter__(self) -> Saver:
        with contextlib.ExitStack() as stack:
            stack.enter_context(locks.locked(self.path))
            self._check_place()
            self.save()
            self._lock = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._fold()
        self.mark_as_latest()

    def mark_as_latest(self) -> None:
        _remember(self.path, finished=self._is_abandoned or self._match.state.is_over or self._match.fault is not None)

    def mark_as_abandoned(self) -> None:
        self._is_abandoned = True
        self.mark_as_latest()

    def _check_place(self) -> None:
        """Raise UsageError if another gdl changed the record after it was read, and before the lock was taken."""
        if not os.path.isfile(self.path) or not self.path.stat().st_size:
            records.clear_up(self.path)  # after a record that has been deleted
            return
        there, ours = records.read(self.path), self._match.record
        if there.format != ours.format:
            there = restore(there).record
        if (there.seed, there.moves) != (ours.seed, ours.moves):
            raise UsageError(f"Another gdl has just changed {self.path}, so it is left alone. Try again.")

    def save(self) -> None:
        """Write any new moves and undos, so that no kill can lose them. Raises RecordError."""
        entries, kept = self._match.entries, self._kept()
        if self._is_saved():
            return
        # Set aside until the line is whole, so that nothing is ever added after an interrupted one.
        current, self._journal = self._journal, None
        if current and stamp(self.path) == self._stamp:
            with contextlib.suppress(OSError):
                moves = [records.move_content(entry.move) for entry in entries[kept:] if entry.move]
                current.add(kept - 1, moves)  # the first entry has no move
                self._saved[kept:] = entries[kept:]
                self._journal = current
                return
        checksum = self._write_whole()
        with contextlib.suppress(OSError):
            self._journal = journal.Journal(self.path, checksum)

    def _fold(self) -> None:
        """Writes the record whole, and removes the journal. Raises RecordError only if a move would be lost."""
        try:
            self._write_whole()
        except records.RecordError as problem:
            if not os.path.isfile(self.path):
                raise
            if not self._is_saved():
                advice = f"It is kept as it was last saved. To go on:\n  {resume_command(self.path)}"
                raise records.RecordError(f"{problem} {advice}") from None
            kept_in = journal.path_of(self.path)
            print(printable(f"{problem} No move is lost, as long as {kept_in} stays beside it."), file=sys.stderr)
        else:
            records.clear_up(self.path)

    def _write_whole(self) -> str:
        self._journal = None
        checksum = records.write(self._match.record, self.path)
        self._saved, self._stamp = list(self._match.entries), stamp(self.path)
        return checksum

    def _kept(self) -> int:
        """Return how many of the saved entries have not been taken back."""
        entries = self._match.entries
        count = min(len(entries), len(self._saved))
        while count and entries[count - 1] is not self._saved[count - 1]:
            count -= 1
        return count

    def _is_saved(self) -> bool:
        return self._kept() == len(self._saved) == len(self._match.entries)


def saved_match(record: str | None, save: Path | None, bot: str | None) -> tuple[Match, Path]:
    """Return the match in the named record, or else the latest of the named game or of all, and where to save it."""
    is_named = bool(record and not names_a_game(record))
    path = Path(str(record)) if is_named else latest(record)
    saved = records.read(path)
    if not is_named:
        print(f"Resuming {records.quoted(path)}", file=sys.stderr)
    if notice := changed_rules_notice(saved.files):
        print(notice, file=sys.stderr)
    match = restore(evolve(saved, seats=tuple(_reseated(seat, bot) for seat in saved.seats)))
    if match.fault and match.step_back():
        print(
            "This game stopped with an error. It goes on from the choice before that, as a new record.", file=sys.stderr
        )
        return match, place_for(path.stem, save)
    if save and save.resolve() != path.resolve():
        return match, place_for(path.stem, save)
    return match, path


def changed_rules_notice(files: Files) -> str:
    """Return a notice if any of a record's rule files has changed on disk, or else an empty string."""
    copies = files.copies.sources.values()
    changed = [Path(copy.name).name for copy in copies if current_text(copy.name) not in (None, copy.text)]
    if not changed:
        return ""
    return printable(f"The rules have changed since this game began, in {listed(changed)}. It goes on by the old ones.")


def _reseated(seat: Seat, kind: str | None) -> Seat:
    """Give a bot's seat the bot that --bot names.

    A record may be a stranger's, so only --bot can import a custom one.
    """
    if seat.bot and kind:
        return Seat(seat.name, registry.check_kind(kind))
    if seat.bot and not registry.is_built_in(seat.bot):
        raise UsageError(
            f"{seat.name} is played by `{seat.bot}`. Name that with --bot if you trust it, or give --bot search."
        )
    return seat
