"""Keeps a match's record up to date while it is played."""

from __future__ import annotations

import contextlib
import os
import sys
from pathlib import Path

from gdl.atomic import stamp
from gdl.diagnostics import UsageError
from gdl.interpreter.runtime import journal, locks, records
from gdl.interpreter.runtime.match import Entry, Match
from gdl.interpreter.runtime.restoring import restore
from gdl.source import printable

from .saves import resume_command


class Saver:
    """Entering locks the record and writes it. `save` adds to its journal. Leaving makes it one file again."""

    def __init__(self, match: Match, path: Path) -> None:
        self._match, self._path = match, path
        self._lock = contextlib.ExitStack()
        self._saved: list[Entry] = []  # the entries that are on disk
        self._journal: journal.Journal | None = None  # without one, the next save writes the whole record
        self._stamp: tuple[int, ...] = ()  # of the record that the journal belongs to

    def __enter__(self) -> Saver:
        with contextlib.ExitStack() as stack:
            stack.enter_context(locks.locked(self._path))
            self._check_place()
            self.save()
            self._lock = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._fold()

    def _check_place(self) -> None:
        """The record was read, or its place found free, before the lock was taken."""
        if not os.path.isfile(self._path) or not self._path.stat().st_size:
            records.clear_up(self._path)  # after a record that has been deleted
            return
        there, ours = records.read(self._path), self._match.record
        if there.format != ours.format:
            there = restore(there).record
        if (there.seed, there.moves) != (ours.seed, ours.moves):
            raise UsageError(f"Another gdl has just changed {self._path}, so it is left alone. Try again.")

    def save(self) -> None:
        """Once this returns, no kill can lose a move or an undo. Raises RecordError."""
        entries, kept = self._match.entries, self._kept()
        if self._is_saved():
            return
        # Set aside until the line is whole, so that nothing is ever added after an interrupted one.
        current, self._journal = self._journal, None
        if current and stamp(self._path) == self._stamp:
            with contextlib.suppress(OSError):
                moves = [records.move_content(entry.move) for entry in entries[kept:] if entry.move]
                current.add(kept - 1, moves)  # the first entry has no move
                self._saved[kept:] = entries[kept:]
                self._journal = current
                return
        checksum = self._write_whole()
        with contextlib.suppress(OSError):
            self._journal = journal.Journal(self._path, checksum)

    def _fold(self) -> None:
        """Writes the record whole, and removes the journal. Raises RecordError only if a move would be lost."""
        try:
            self._write_whole()
        except records.RecordError as problem:
            if not os.path.isfile(self._path):
                raise
            if not self._is_saved():
                advice = f"It is kept as it was last saved. To go on:\n  {resume_command(self._path)}"
                raise records.RecordError(f"{problem} {advice}") from None
            kept_in = journal.path_of(self._path)
            print(printable(f"{problem} No move is lost, as long as {kept_in} stays beside it."), file=sys.stderr)
        else:
            records.clear_up(self._path)

    def _write_whole(self) -> str:
        self._journal = None
        checksum = records.write(self._match.record, self._path)
        self._saved, self._stamp = list(self._match.entries), stamp(self._path)
        return checksum

    def _kept(self) -> int:
        """How many of the saved entries have not been taken back."""
        entries = self._match.entries
        count = min(len(entries), len(self._saved))
        while count and entries[count - 1] is not self._saved[count - 1]:
            count -= 1
        return count

    def _is_saved(self) -> bool:
        return self._kept() == len(self._saved) == len(self._match.entries)
