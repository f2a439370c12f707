"""The public face of a compiled game."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from .runtime.compiled import CompiledGame, File, Files, SettingValue
from .runtime.state import State


class Game:
    """Make one with `Game.load`. The constructor and `compiled` are private to gdl."""

    def __init__(self, compiled: CompiledGame) -> None:
        self.compiled = compiled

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
        if players is None and names:
            players = len(names)
        files = Files.open(file, variants)
        return cls(CompiledGame(files, files.model(players, settings), names))

    def start(self) -> State:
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
        """Every setting's value, spelled as on the command line."""
        return dict(self.compiled.settings)

    def __repr__(self) -> str:
        return f"<Game {self.title!r} for {self.players}>"
