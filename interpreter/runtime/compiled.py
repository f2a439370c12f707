"""Loads a game's rule files, and compiles them for a number of players and some settings."""

from __future__ import annotations

import copy
import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from attrs import frozen

from gdl import model as m
from gdl.diagnostics import Diagnostic, UsageError
from gdl.frontend import load_model
from gdl.loading.files import Copies, Disk
from gdl.source import Source, printable

from ..core.program import Seal
from ..core.reference import Machine
from ..lowering.game import lower
from ..lowering.notices import Chance, Decision, Landmark
from .events import Node, Wording, gather
from .layout import Layout
from .state import Accelerator, Chances, State, begin

if TYPE_CHECKING:
    from .numbering import Numbering
    from .planes import Planes

File = str | os.PathLike[str]
SettingValue = str | int | bool | Iterable[str | int]
_LONGEST_NAME = 30


@frozen(eq=False)
class Files:
    """Copies of a game's files. Each is read once, so the game can be loaded again even if a file has changed."""

    copies: Copies
    roots: tuple[str, ...]  # the name of the game's file, then those of its variants

    @classmethod
    def open(cls, file: File, variants: Iterable[File] = ()) -> Files:
        disk = Disk()
        copies = Copies(disk)
        named = [variants] if isinstance(variants, str | os.PathLike) else variants
        return cls(copies, tuple(copies.keep(disk.open(each)).name for each in (file, *named)))

    def model(self, players: int | None = None, settings: Mapping[str, SettingValue] | None = None) -> m.Model:
        sources = [self.copies.sources[root] for root in self.roots]
        return load_model(
            sources, self.copies, players, {name: _spelled(value) for name, value in (settings or {}).items()}
        )

    def detached(self) -> Files:
        """Return the files without their link to the disk, so that they can be sent to another process.

        The game must have been loaded once already, so that every file it needs has been copied.
        """
        return Files(Copies.of(self.copies.sources.values(), self.copies.links), self.roots)

    def with_text(self, name: str, text: str) -> Files:
        """Return the files with the text of one replaced.

        The result never reads the disk, so the game must have been loaded once already.
        """
        return Files(Copies.of([*self.copies.sources.values(), Source(name, text)], self.copies.links), self.roots)


def _spelled(value: SettingValue) -> str:
    """Return a setting's value as it is spelled on the command line."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


class CompiledGame:
    """A game that is compiled for its players and settings. The runtime, the engines and the commands all use it.

    If `testing` is set, play checks every property that is not named in `unchecked`. If there is an `example`, play
    starts from its position. Each need in `probed` emits its landmark whenever it refuses a move, and
    each `sometimes NAME = [VALUE] is empty` in it emits its landmark and then that value.
    """

    def __init__(
        self,
        files: Files,
        model: m.Model,
        names: Sequence[str] | None = None,
        testing: bool = False,
        example: m.Example | None = None,
        unchecked: frozenset[str] = frozenset(),
        probed: frozenset[Landmark] = frozenset(),
        is_as_in_format_1: bool = False,
    ) -> None:
        self.files, self.model = files, model
        self.title = printable(model.title)
        self.players = model.players
        self.everyone = (1 << model.players) - 1  # the set of all seats
        self.settings = {name: setting.value for name, setting in model.settings.items()}
        self.names = checked_names(names or [f"Player {seat + 1}" for seat in range(model.players)])
        if len(self.names) != model.players:
            raise UsageError(f"There are {len(self.names)} names for {model.players} players.")
        self.lowered = lower(model, testing, example, unchecked, probed, is_as_in_format_1)
        self.program = self.lowered.program
        self.layout = Layout(self.lowered, model.players)
        self.machine = Machine(self.program)
        self.wording = Wording(model, self.names)
        self.original = self  # a copy keeps this, so that what is worked out for a game serves its copies too
        self.chances = Chances(self)
        self.warming: Accelerator | None = None  # only the public `Game` sets this
        self.is_for_testing = testing
        self._is_plain = not (testing or example or probed)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the game as the text of its files, so that it can be unpickled where those files do not exist."""
        if not self._is_plain:
            raise UsageError("A game that was compiled for its tests cannot be pickled. Use one from `Game.load`.")
        copies = self.files.copies
        texts, settings = tuple(copies.texts.items()), tuple(self.settings.items())
        return _unpickled, (texts, tuple(copies.links.items()), self.files.roots, settings, self.names)

    def __copy__(self) -> CompiledGame:
        """Return a copy that shares the program. By default, `copy` would use `__reduce__` and get a cached game."""
        twin = object.__new__(CompiledGame)
        vars(twin).update(vars(self))
        return twin

    def to_write_on(self) -> CompiledGame:
        """Return a copy for one match, so that what its players write on cards reaches no other match."""
        twin = copy.copy(self)
        twin.wording = Wording(self.model, self.names)
        twin.chances = Chances(twin)
        return twin

    def __deepcopy__(self, memo: object) -> CompiledGame:
        return self

    @functools.cached_property
    def numbering(self) -> Numbering:
        from .numbering import Numbering

        return Numbering(self)

    @functools.cached_property
    def planes(self) -> Planes:
        from .planes import Planes

        return Planes(self)

    @functools.cached_property
    def has_seals(self) -> bool:
        """Return whether the game has a sealed block, in which players choose at once."""
        return any(isinstance(pause, Seal) for pause in self.program.pauses)

    @functools.cached_property
    def has_secret_parts(self) -> bool:
        return bool(self.lowered.hidden_locals) or not all(each.is_open for each in self.model.components)

    @property
    def keeps_secrets(self) -> bool:
        """Return whether any state of the game can hold a secret."""
        return self.has_seals or self.has_secret_parts

    @property
    def warnings(self) -> list[Diagnostic]:
        return [*self.model.warnings, *self.lowered.warnings]

    def check_seat(self, seat: int) -> None:
        if seat not in range(self.players):
            raise UsageError(f"There is no seat {seat!r}: seats run from 0 to {self.players - 1}.")

    def start(self) -> State:
        return begin(self)[0]

    def decision(self, pause: int) -> Decision:
        """Return the decision at the pause with this index. A state's first slot holds the index of its pause."""
        return self.lowered.decisions[self.program.pauses[pause]]

    def chance(self, pause: int) -> Chance:
        return self.lowered.chances[self.program.pauses[pause]]

    def gather(self, events: Iterable[tuple[int, int]]) -> list[Node]:
        """Turn the events that the program emitted into a list of message trees and markers."""
        return gather(self.lowered.meanings, events, self.wording)


@functools.lru_cache(maxsize=8)
def _unpickled(
    texts: tuple[tuple[str, str], ...],
    links: tuple[tuple[tuple[str, str], str], ...],
    roots: tuple[str, ...],
    settings: tuple[tuple[str, str], ...],
    names: tuple[str, ...],
) -> CompiledGame:
    """Compile a game from its pickled files. The cache lets states that are unpickled apart share one game."""
    files = Files(Copies.of((Source(*each) for each in texts), dict(links)), roots)
    return CompiledGame(files, files.model(len(names), dict(settings)), names)


def checked_names(names: Sequence[str]) -> tuple[str, ...]:
    tidy = tuple(" ".join(printable(name).split()) for name in names)
    for name in tidy:
        if not name or len(name) > _LONGEST_NAME:
            raise UsageError(f"A player's name has from 1 to {_LONGEST_NAME} characters, so `{name[:40]}` will not do.")
        if [other.casefold() for other in tidy].count(name.casefold()) > 1:
            raise UsageError(f"Two players are called `{name}`. Give each a name of their own.")
    return tidy
