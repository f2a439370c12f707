"""A game: rule files, loaded for some players and settings, and ready to start."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from attrs import frozen

from gdl import model as m
from gdl.checker.game import check
from gdl.diagnostics import Diagnostic, UsageError
from gdl.files import Copies, Disk
from gdl.source import printable
from gdl.variants import assemble

from .core.reference import Machine
from .events import Wording
from .lowering.game import lower
from .state import State, begin

File = str | os.PathLike[str]
SettingValue = str | int | bool | Iterable[str | int]
_LONGEST_NAME = 30


@frozen(eq=False)
class Files:
    """A game's files, each read once, so that it can be loaded again whatever has happened to them since."""

    copies: Copies
    roots: tuple[str, ...]  # the game, then its variants

    @classmethod
    def open(cls, file: File, variants: Iterable[File] = ()) -> Files:
        disk = Disk()
        copies = Copies(disk)
        named = [variants] if isinstance(variants, str | os.PathLike) else variants
        return cls(copies, tuple(copies.keep(disk.open(each)).name for each in (file, *named)))

    def model(self, players: int | None = None, settings: Mapping[str, SettingValue] | None = None) -> m.Model:
        book = assemble([self.copies.sources[root] for root in self.roots], self.copies)
        return check(book, self.copies, players, {name: _spelled(value) for name, value in (settings or {}).items()})


def _spelled(value: SettingValue) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)


class Game:
    """Make one with `Game.load`. The constructor is private."""

    def __init__(
        self,
        files: Files,
        model: m.Model,
        names: Sequence[str] | None = None,
        testing: bool = False,
        example: m.Example | None = None,
        unchecked: frozenset[str] = frozenset(),
    ) -> None:
        self._files, self._model = files, model
        self._names = checked_names(names or [f"Player {seat + 1}" for seat in range(model.players)])
        if len(self._names) != model.players:
            raise UsageError(f"There are {len(self._names)} names for {model.players} players.")
        self._lowered = lower(model, testing, example, unchecked)
        self._program = self._lowered.program
        self._machine = Machine(self._program)
        self._wording = Wording(model, self._names)
        self._compiled: dict[bool, Any] = {}  # the native engine's code
        self._everyone = (1 << model.players) - 1

    @classmethod
    def load(
        cls,
        file: File,
        players: int | None = None,
        settings: Mapping[str, SettingValue] | None = None,
        variants: Iterable[File] = (),
        names: Sequence[str] | None = None,
    ) -> Game:
        """`file` and each variant are a path or the stem of a bundled file. By default the fewest players play."""
        files = Files.open(file, variants)
        return cls(files, files.model(len(names) if players is None and names else players, settings), names)

    def start(self) -> State:
        return begin(self)[0]

    @property
    def title(self) -> str:
        return printable(self._model.title)

    @property
    def players(self) -> int:
        return self._model.players

    @property
    def names(self) -> tuple[str, ...]:
        return self._names

    @property
    def settings(self) -> dict[str, str]:
        """Every setting's value, spelled as on the command line."""
        return {name: setting.value for name, setting in self._model.settings.items()}

    @property
    def _warnings(self) -> list[Diagnostic]:
        return [*self._model.warnings, *self._lowered.warnings]

    def __repr__(self) -> str:
        return f"<Game {self.title!r} for {self.players}>"


def checked_names(names: Sequence[str]) -> tuple[str, ...]:
    tidy = tuple(" ".join(printable(name).split()) for name in names)
    for name in tidy:
        if not name or len(name) > _LONGEST_NAME:
            raise UsageError(f"A player's name has from 1 to {_LONGEST_NAME} characters, so `{name[:40]}` will not do.")
        if [other.casefold() for other in tidy].count(name.casefold()) > 1:
            raise UsageError(f"Two players are called `{name}`. Give each a name of their own.")
    return tidy
