"""`Game`, the public interface to a compiled game."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from .runtime.compiled import CompiledGame, File, Files, SettingValue
from .runtime.state import State
from .warming import Warming

if TYPE_CHECKING:
    from .runtime.planes import Plane


class Game:
    """A game that is ready to play. Make one with `Game.load`; the constructor and `compiled` are private to gdl."""

    def __init__(self, compiled: CompiledGame) -> None:
        self.compiled = compiled
        compiled.warming = compiled.warming or Warming(compiled)

    def __reduce__(self) -> tuple[type[Game], tuple[CompiledGame]]:
        return Game, (self.compiled,)

    @classmethod
    def load(
        cls,
        file: File,
        players: int | None = None,
        settings: Mapping[str, SettingValue] | None = None,
        variants: Iterable[File] = (),
        names: Sequence[str] | None = None,
    ) -> Game:
        """Load and compile a game, by default for the fewest players that it allows.

        `file` and each variant can be a path, or the stem of a bundled file.
        """
        if players is None and names:
            players = len(names)
        files = Files.open(file, variants)
        return cls(CompiledGame(files, files.model(players, settings), names))

    def start(self) -> State:
        return self._start

    @functools.cached_property
    def _start(self) -> State:
        return self.compiled.start()

    @property
    def title(self) -> str:
        return self.compiled.title

    @property
    def players(self) -> int:
        return self.compiled.players

    @property
    def names(self) -> tuple[str, ...]:
        return self.compiled.names

    @property
    def settings(self) -> dict[str, str]:
        """Return every setting's value, spelled as on the command line."""
        return dict(self.compiled.settings)

    @property
    def option_count(self) -> int:
        """Return how many option numbers the game has. They run from 0 to just below this count."""
        return self.compiled.numbering.count

    def option_name(self, number: int) -> str:
        """Return the name of what an option number stands for, which is the same in every state."""
        return self.compiled.numbering.name(number)

    @property
    def planes(self) -> dict[str, Plane]:
        """Return the planes that make up a view's array, by name and in order."""
        return {plane.name: plane for plane in self.compiled.planes.described}

    def __repr__(self) -> str:
        return f"<Game {self.title!r} for {self.players}>"
