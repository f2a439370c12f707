"""The player counts and settings that a test run covers, each loaded when it is first needed."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping

from gdl.model import Model

from ..game import Files, Game
from ..match import stream
from ..playouts import Engine, engine_for
from ..strategies import setting_values

_MOST = 8  # each takes a compilation


class Table:
    """One player count, with one value for each setting."""

    def __init__(self, files: Files, players: int, settings: Mapping[str, str], unchecked: frozenset[str]) -> None:
        self.files, self.players, self.settings, self.unchecked = files, players, dict(settings), unchecked

    @functools.cached_property
    def game(self) -> Game:
        return Game(self.files, self.files.model(self.players, self.settings), testing=True, unchecked=self.unchecked)

    @functools.cached_property
    def engine(self) -> Engine:
        return engine_for(self.game, thorough=True)

    def __repr__(self) -> str:
        return f"Table({self.players}, {self.settings})"


def tables(
    files: Files, model: Model, players: int | None, fixed: Mapping[str, str], seed: int, unchecked: frozenset[str]
) -> list[Table]:
    """The defaults first; then the most players, the smallest settings, and some drawn with a lean to the small."""
    counts = (players,) if players else model.player_counts
    values = {name: [fixed[name]] if name in fixed else setting_values(each) for name, each in model.settings.items()}
    default, small = (tuple(each[min(place, len(each) - 1)] for each in values.values()) for place in (0, 1))
    chosen = [
        (counts[0], default),
        (counts[-1], default),
        (counts[0], small),
        (counts[min(1, len(counts) - 1)], default),
    ]
    rng = stream(seed, "tables")
    drawn = (
        (min(rng.choices(counts, k=2)), tuple(rng.choice(each) for each in values.values())) for _ in range(20 * _MOST)
    )
    distinct = itertools.islice(dict.fromkeys([*chosen, *drawn]), _MOST)
    return [Table(files, count, dict(zip(values, each, strict=True)), unchecked) for count, each in distinct]
