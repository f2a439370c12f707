"""A game: rule files, loaded for some players and settings, and ready to start."""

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
from .state import State, begin

if TYPE_CHECKING:
    from .numbering import Numbering
    from .planes import Planes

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
        sources = [self.copies.sources[root] for root in self.roots]
        return load_model(
            sources, self.copies, players, {name: _spelled(value) for name, value in (settings or {}).items()}
        )

    def detached(self) -> Files:
        """Only the copies, which can be sent to another process. They must have been loaded once."""
        return Files(Copies.of(self.copies.sources.values(), self.copies.links), self.roots)

    def with_text(self, name: str, text: str) -> Files:
        """The same but for one file's text. They never look at the disk, so these must have been loaded once."""
        return Files(Copies.of([*self.copies.sources.values(), Source(name, text)], self.copies.links), self.roots)


def _spelled(value: SettingValue) -> str:
    """As on the command line."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


class CompiledGame:
    """A model, lowered for one table. The runtime, the engines and the commands all work with this.

    With `testing`, every property that is not named in `unchecked` is checked during play. With an `example`, play
    starts from its position. Play emits the landmark of each `probed` need whenever that refuses a move.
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
        self._is_plain = not (testing or example or probed)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the text of the files, so it opens where they are not."""
        if not self._is_plain:
            raise UsageError("A game that was compiled for its tests cannot be pickled. Use one from `Game.load`.")
        copies = self.files.copies
        texts, settings = tuple(copies.texts.items()), tuple(self.settings.items())
        return _unpickled, (texts, tuple(copies.links.items()), self.files.roots, settings, self.names)

    def __copy__(self) -> CompiledGame:
        """It shares the program. Without this, `copy` would go through a pickle and give a cached game."""
        twin = object.__new__(CompiledGame)
        vars(twin).update(vars(self))
        return twin

    def to_write_on(self) -> CompiledGame:
        """Return a copy for one match, so that what its players write on cards reaches no other match."""
        twin = copy.copy(self)
        twin.wording = Wording(self.model, self.names)
        return twin

    def __deepcopy__(self, memo: object) -> CompiledGame:
        return self

    @functools.cached_property
    def numbering(self) -> Numbering:
        from .numbering import Numbering

        return Numbering(self)

    @functools.cached_property
    def planes(self) -> Planes:
        from .planes import Planes  # loads NumPy

        return Planes(self)

    @functools.cached_property
    def has_seals(self) -> bool:
        """Whether players ever choose at once."""
        return any(isinstance(pause, Seal) for pause in self.program.pauses)

    @functools.cached_property
    def has_secret_parts(self) -> bool:
        return bool(self.lowered.hidden_locals) or not all(each.is_open for each in self.model.components)

    @property
    def keeps_secrets(self) -> bool:
        """Whether any of its states can have one."""
        return self.has_seals or self.has_secret_parts

    @property
    def warnings(self) -> list[Diagnostic]:
        return [*self.model.warnings, *self.lowered.warnings]

    def start(self) -> State:
        return begin(self)[0]

    def decision(self, pause: int) -> Decision:
        """What is chosen at the pause with this index, which is a state's first slot."""
        return self.lowered.decisions[self.program.pauses[pause]]

    def chance(self, pause: int) -> Chance:
        return self.lowered.chances[self.program.pauses[pause]]

    def gather(self, events: Iterable[tuple[int, int]]) -> list[Node]:
        """Turns what the program emitted into messages and marks."""
        return gather(self.lowered.meanings, events, self.wording)


@functools.lru_cache(maxsize=8)
def _unpickled(
    texts: tuple[tuple[str, str], ...],
    links: tuple[tuple[tuple[str, str], str], ...],
    roots: tuple[str, ...],
    settings: tuple[tuple[str, str], ...],
    names: tuple[str, ...],
) -> CompiledGame:
    """States that arrive one by one share a game, which is compiled only once."""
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
