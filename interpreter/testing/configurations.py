"""The player counts and settings that a test run covers, each compiled when it is first needed."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Mapping

from gdl.diagnostics import Diagnostic, RulesError, Severity, UsageError, listed
from gdl.model import Model

from ..engines.engine import Engine
from ..runtime.compiled import CompiledGame, Files
from ..runtime.match import stream
from .timing import TimedEngine
from .varying import setting_values

MOST = 8  # configurations in a run, since each takes a compilation
_DRAWS = 100


class Configuration:
    """One player count, with values for some settings. The other settings keep their defaults."""

    def __init__(self, files: Files, players: int, settings: Mapping[str, str], unchecked: frozenset[str]) -> None:
        self.files, self.players, self.settings, self.unchecked = files, players, dict(settings), unchecked

    @functools.cached_property
    def game(self) -> CompiledGame:
        try:
            model = self.files.model(self.players, self.settings)
            return CompiledGame(self.files, model, testing=True, unchecked=self.unchecked)
        except RulesError as problem:
            note = Diagnostic(f"this is with {described(self.players, self.settings)}", severity=Severity.NOTE)
            raise RulesError(*problem.diagnostics, note) from None

    @functools.cached_property
    def engine(self) -> Engine:
        return TimedEngine(self.game)

    @property
    def is_allowed(self) -> bool:
        """Whether the rules allow these settings, whose ranges may depend on the player count and on each other."""
        try:
            return bool(self.game)
        except UsageError:
            return False

    def __repr__(self) -> str:
        return f"Configuration({self.players}, {self.settings})"


def described(players: int, settings: Mapping[str, str]) -> str:
    count = "1 player" if players == 1 else f"{players} players"
    return listed([count, *(f"{name} = {value}" for name, value in settings.items())])


def changed_settings(model: Model) -> dict[str, str]:
    return {name: each.value for name, each in model.settings.items() if each.value != each.default}


def configurations(
    files: Files, players: int | None, fixed: Mapping[str, str], seed: int, unchecked: frozenset[str], most: int
) -> list[Configuration]:
    wanted = dict.fromkeys(_wanted(files.model(players, fixed), players, fixed, seed))
    found = (Configuration(files, count, {**dict(settings), **fixed}, unchecked) for count, settings in wanted)
    allowed = (each for each in found if not each.settings or each.is_allowed)
    return list(itertools.islice(allowed, most))


def _wanted(
    model: Model, players: int | None, fixed: Mapping[str, str], seed: int
) -> Iterator[tuple[int, tuple[tuple[str, str], ...]]]:
    """Yield players and settings: the defaults, the most players, the smallest settings, and then random ones."""
    counts = (players,) if players else model.player_counts
    values = {name: setting_values(each) for name, each in model.settings.items() if name not in fixed}
    yield counts[0], ()
    yield counts[-1], ()
    yield counts[0], tuple((name, each[1]) for name, each in values.items() if len(each) > 1)
    yield counts[min(1, len(counts) - 1)], ()
    rng = stream(seed, "tables")
    for _ in range(_DRAWS):
        drawn = {name: rng.choice(each) for name, each in values.items()}
        changed = tuple((name, value) for name, value in drawn.items() if value != values[name][0])
        yield min(rng.choices(counts, k=2)), changed
