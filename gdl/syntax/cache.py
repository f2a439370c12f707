"""Keeps the syntax trees of long files, so that a game which has been opened before starts without the parser."""

from __future__ import annotations

import contextlib
import functools
import io
import pickle
import sys
from pathlib import Path

import attrs

from .. import caching
from ..source import Source
from . import tree as t
from .layout import LineCache

_SHORTEST, _LONGEST = 2_000, 100_000  # characters of a file that is worth keeping


def parse_cached(source: Source, lines: LineCache | None = None) -> t.File:
    """An editor has its own cache of `lines`, and each key that is pressed would make another file."""
    if lines is not None or not _SHORTEST <= len(source.text) <= _LONGEST:
        return _parse(source, lines)
    path = caching.path_for("trees", _version() + source.text)
    if kept := caching.read(path):
        file: t.File = _Unpickler(kept, source).load()
        return file
    file = _parse(source)
    if not file.errors:
        with contextlib.suppress(RecursionError):  # a very long sum makes a very deep tree
            _Pickler(pickled := io.BytesIO()).dump(file)
            caching.write(path, pickled.getvalue())
    return file


def _parse(source: Source, lines: LineCache | None = None) -> t.File:
    from .parser import parse  # Lark is slow to load

    return parse(source, lines)


@functools.cache
def _version() -> str:
    """Of all the code that makes a tree, or that its classes come from."""
    syntax = Path(__file__).parent
    paths = [*syntax.glob("*.py"), *syntax.glob("*.lark"), *syntax.parent.glob("*.py")]
    return caching.code_version(paths) + sys.version + attrs.__version__


class _Pickler(pickle.Pickler):
    """Leaves the source out: sources are told apart by identity, and another file can have the same text."""

    def persistent_id(self, thing: object) -> str | None:
        return "source" if isinstance(thing, Source) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, source: Source) -> None:
        super().__init__(io.BytesIO(pickled))
        self._source = source

    def persistent_load(self, _: object) -> Source:
        return self._source
