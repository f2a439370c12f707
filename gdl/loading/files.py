"""Finds and reads the files of a game, and only those that a rule file may name."""

from __future__ import annotations

import contextlib
import enum
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from .. import limits
from ..diagnostics import UsageError, error, suggest
from ..source import Source
from ..syntax.tree import Name
from . import pictures, sheets
from .decoding import decode


class Purpose(enum.Enum):
    """Why a rule file names another file."""

    BASE = enum.auto()
    PART = enum.auto()
    CARDS = enum.auto()
    PICTURE = enum.auto()


_HERE = Path(__file__).resolve().parent.parent
BUNDLED = _HERE / "rules" if (_HERE / "rules").is_dir() else _HERE.parent / "rules"  # installed, or in a checkout
PARTS, FOR_ANY_GAME = "parts", "any_game"  # folders of bundled files that cannot be played by themselves
INSTALLED = ("site-packages", "dist-packages", "node_modules")  # folders whose files are not the user's own
_BUNDLED_PREFIX = "(bundled)/"
_SUFFIXES = {
    Purpose.BASE: (".gdl",),
    Purpose.PART: (".gdl",),
    Purpose.CARDS: (".csv", ".tsv", ".txt", *sheets.WORKBOOK_SUFFIXES),
    Purpose.PICTURE: pictures.SUFFIXES,
}
_OTHER_FILES = {
    **dict.fromkeys(
        (".csv", ".tsv", *sheets.WORKBOOK_SUFFIXES), "To use or check a card file, give the .gdl file that names it."
    ),
    ".json": "If it is a game's record, see it with `gdl replay`.",
}


def bundled(folder: str = "") -> dict[str, Path]:
    """Returns the bundled games and their variants by stem, or the files of `folder`, which is PARTS or
    FOR_ANY_GAME.
    """
    paths = sorted(BUNDLED.rglob("*.gdl"), key=lambda path: (len(path.parts), path))
    if folder:
        return {path.stem: path for path in paths if path.parent.name == folder}
    return {path.stem: path for path in paths if path.parent.name not in (PARTS, FOR_ANY_GAME)}


def rule_files_under(folder: Path, depth: int = 100) -> Iterator[Path]:
    """Yields the rule files down to `depth` folders below, skipping hidden folders and installed packages."""
    for parent, folders, names in os.walk(folder):
        is_deepest = len(Path(parent).parts) - len(folder.parts) >= depth
        folders[:] = [] if is_deepest else [each for each in folders if each[0] != "." and each not in INSTALLED]
        paths = (Path(parent, name) for name in names if name[0] != "." and name.lower().endswith(".gdl"))
        yield from filter(os.path.isfile, paths)


class Loader(Protocol):
    """Where a game's files come from: the disk, or a record."""

    def follow(self, reference: Name, purpose: Purpose) -> Source:
        """Returns the file that a rule file names."""


class Disk:
    """Loads files from the disk, each once. `unsaved` holds the text of those that an editor has open."""

    def __init__(self, unsaved: Mapping[Path, str] | None = None) -> None:
        self._unsaved = {path.resolve(): text for path, text in (unsaved or {}).items()}
        self._sources: dict[Path, Source] = {}
        self._paths: dict[Source, Path] = {}

    @property
    def paths(self) -> Mapping[Source, Path]:
        """The path of each file that has been read."""
        return self._paths

    def open(self, file: str | os.PathLike[str]) -> Source:
        """Reads a file that the user names: a path, or the stem of a bundled file."""
        name = os.fspath(file)
        if (suffix := Path(name).suffix.lower()) in _OTHER_FILES and os.path.isfile(name):
            raise UsageError(f"`{name}` is not a rule file. {_OTHER_FILES[suffix]}")
        if os.path.isfile(name) or (self._unsaved and Path(name).resolve() in self._unsaved):
            return self._read(Path(name), None, limits.RULE_FILE_BYTES)
        if name in (known := bundled() | bundled(FOR_ANY_GAME)):
            return self._read(known[name], None, limits.RULE_FILE_BYTES)
        nearby = [str(path) for path in Path(name).parent.glob("*.gdl")] if os.path.isdir(Path(name).parent) else []
        hint = suggest(name, [*known, *nearby], "`gdl list` shows the bundled games.")
        cause = "is not a rule file" if os.path.exists(name) else "is neither a file nor a bundled game"
        raise UsageError(f"`{name}` {cause}. {hint}")

    def follow(self, reference: Name, purpose: Purpose) -> Source:
        name, folder = reference.text, self._paths[reference.span.source].parent
        if purpose in (Purpose.BASE, Purpose.PART) and name.isidentifier():
            return self._read(self._bundled(reference, purpose, folder), reference, limits.RULE_FILE_BYTES)
        try:
            path = (folder / name).resolve()
            if purpose is Purpose.CARDS and not path.exists() and Path(name).name == name and (BUNDLED / name).exists():
                path = BUNDLED / name
        except (OSError, RuntimeError, ValueError):
            raise error(f"`{name}` is not a usable file name", reference.span) from None
        if path.suffix.lower() not in _SUFFIXES[purpose]:
            if purpose is Purpose.CARDS:
                raise error(f"`{name}` is not a card file", reference.span, "Save it as .csv, .xlsx or .ods.")
            if purpose is Purpose.PICTURE:
                raise error(f"`{name}` is not a picture", reference.span, "Save it as .png, .jpg or .svg.")
            raise error(f"`{name}` is not a rule file", reference.span, "Its name must end in .gdl.")
        if purpose is not Purpose.BASE and not (path.is_relative_to(folder) or path.is_relative_to(BUNDLED)):
            hint = "Put the file beside this one, or in a folder below."
            raise error(f"`{name}` is outside this rule file's folder", reference.span, hint)
        if not os.path.isfile(path) and path not in self._unsaved:
            own = self._paths[reference.span.source]
            nearby = (near for near in folder.glob("*") if near.suffix.lower() in _SUFFIXES[purpose])
            hint = suggest(name, (near.name for near in nearby if near != own))
            raise error(f"there is no file `{name}`", reference.span, hint or "The path starts at this file's folder.")
        most = {Purpose.CARDS: limits.CARD_FILE_BYTES, Purpose.PICTURE: limits.PICTURE_BYTES}
        return self._read(path, reference, most.get(purpose, limits.RULE_FILE_BYTES))

    def _bundled(self, reference: Name, purpose: Purpose, folder: Path) -> Path:
        name, known = reference.text, bundled(PARTS) | bundled(FOR_ANY_GAME) if purpose is Purpose.PART else bundled()
        if name in known and purpose is Purpose.BASE and known[name].resolve() not in self._sources:
            # The user's own copy of a bundled game, once it is being played, is the one that variants build on.
            games = (path for path, source in self._sources.items() if re.search(r"(?m)^game\b", source.text))
            return next((path for path in games if path.stem == name), known[name])
        if name in known:
            return known[name]
        own = f'For a file of your own, give its path in quotes: "{name}.gdl".'
        hint = own if os.path.exists(folder / f"{name}.gdl") else suggest(name, known, own)
        raise error(
            f"no bundled {'part' if purpose is Purpose.PART else 'game'} is called `{name}`", reference.span, hint
        )

    def _read(self, path: Path, reference: Name | None, most: int) -> Source:
        path = path.resolve()
        if path not in self._sources:
            name, span = _shown(path), reference.span if reference else None
            try:
                data = self._bytes(path, most + 1)
                if len(data) > most:
                    raise ValueError(f"it is larger than the limit of {most:,} bytes")
                self._sources[path] = _source(name, data)
            except (OSError, ValueError) as cause:
                raise error(f"cannot read {name}: {getattr(cause, 'strerror', cause)}", span) from None
            self._paths[self._sources[path]] = path
        return self._sources[path]

    def _bytes(self, path: Path, most: int) -> bytes:
        if path in self._unsaved:
            return self._unsaved[path].encode("utf-8", "replace")
        with path.open("rb") as file:
            return file.read(most)


def _source(name: str, data: bytes) -> Source:
    if pictures.is_picture(name):
        return Source(name, pictures.as_text(data))
    if not sheets.is_workbook(name):
        return decode(name, data)
    from .workbooks.reading import read_workbook

    return Source(name, sheets.as_text(read_workbook(data)))


def path_named(name: str) -> Path:
    """Returns the path of the file that a source's name stands for."""
    return BUNDLED / name.removeprefix(_BUNDLED_PREFIX) if name.startswith(_BUNDLED_PREFIX) else Path(name)


def current_text(name: str) -> str | None:
    """Returns the present text of the file that a source's name stands for, or None.

    The name may come from any record.
    """
    path = path_named(name)
    with contextlib.suppress(OSError, ValueError):
        is_game_file = any(path.suffix.lower() in suffixes for suffixes in _SUFFIXES.values())
        if is_game_file and path.is_file() and path.stat().st_size <= limits.CARD_FILE_BYTES:
            return _source(name, path.read_bytes()).text
    return None


def _shown(path: Path) -> str:
    if path.is_relative_to(here := Path.cwd().resolve()):
        return path.relative_to(here).as_posix()
    return _BUNDLED_PREFIX + path.relative_to(BUNDLED).as_posix() if path.is_relative_to(BUNDLED) else str(path)


class Copies:
    """The text of every file that a game has read, so that a record needs no other file.

    `links` says which file each reference led to. With no `disk`, those are all the files there are.
    """

    def __init__(self, disk: Loader | None = None) -> None:
        self._disk = disk
        self.sources: dict[str, Source] = {}
        self.links: dict[tuple[str, str], str] = {}

    @classmethod
    def of(cls, sources: Iterable[Source], links: Mapping[tuple[str, str], str]) -> Copies:
        """Returns copies that never read the disk. If two sources have one name, the later is kept."""
        copies = cls()
        copies.sources, copies.links = {source.name: source for source in sources}, dict(links)
        return copies

    @property
    def texts(self) -> dict[str, str]:
        return {name: source.text for name, source in self.sources.items()}

    def keep(self, source: Source) -> Source:
        return self.sources.setdefault(source.name, source)

    def follow(self, reference: Name, purpose: Purpose) -> Source:
        link = (reference.span.source.name, reference.text)
        if self._disk:
            self.links[link] = self.keep(self._disk.follow(reference, purpose)).name
        if self.links.get(link) not in self.sources:
            raise error(f"the record holds no copy of `{reference.text}`", reference.span)
        return self.sources[self.links[link]]
