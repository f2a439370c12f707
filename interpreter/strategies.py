"""Hypothesis strategies for any rule file.

Hypothesis draws the players, the settings, a short run of moves and a seed, and the seed decides the rest of the game.
If Hypothesis drew every move, long games would shrink for minutes, or be dropped unfinished.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

from hypothesis import strategies as st

from gdl.diagnostics import Diagnostic, UsageError

from .engines.protocol import Policy
from .engines.reference import PolicyPlayer
from .engines.traces import apply_answer
from .game import Game
from .runtime.clock import Clock
from .runtime.compiled import CompiledGame, File, Files, SettingValue
from .runtime.events import turns_begun
from .runtime.faults import PlayError
from .runtime.match import stream
from .runtime.state import State
from .varying import LAST_PLACE, LONGEST_OPENING, setting_values, with_opening

__all__ = ["games", "playthroughs", "states"]

openings = st.lists(st.integers(0, LAST_PLACE), max_size=LONGEST_OPENING)
seeds = st.integers(0, 2**32 - 1)


def games(
    file: File,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
    variants: Iterable[File] = (),
) -> st.SearchStrategy[Game]:
    """Return a strategy that loads the game with any player count and settings, apart from those that are given.

    It shrinks toward the defaults.
    """
    files = Files.open(file, variants)
    model, given = files.model(players, settings), dict(settings or {})

    free = {name: setting_values(each) for name, each in model.settings.items() if name not in given}

    @functools.cache
    def load(count: int, values: tuple[str, ...]) -> Game | None:
        changed = {name: value for name, value in zip(free, values, strict=True) if value != free[name][0]}
        try:
            return Game(CompiledGame(files, files.model(count, {**changed, **given})))
        except UsageError:  # what a setting can be may depend on the player count, and on other settings
            return None

    counts = st.sampled_from([players] if players else model.player_counts)
    loaded = st.builds(load, counts, st.tuples(*map(st.sampled_from, free.values())))
    return cast("st.SearchStrategy[Game]", loaded.filter(bool))


def _play(game: Game, opening: Sequence[int], seed: int) -> Iterator[State]:
    state, clock = game.start(), Clock()
    chooser = with_opening(opening, PolicyPlayer(Policy(), stream(seed)))
    yield state
    while not state.is_over:
        if clock.has_run_out(game.compiled.model.turn_limit):
            message = (
                f"{game.title} has not ended after {clock.turns:,} turns, and {clock.moves_in_turn:,} moves of the last"
            )
            raise PlayError(Diagnostic(message, hint="`gdl test` finds where it goes wrong."))
        state, events = apply_answer(state, chooser(state))
        clock = clock.after_move(turns_begun(events))
        yield state


def playthroughs(game: Game | st.SearchStrategy[Game]) -> st.SearchStrategy[list[State]]:
    """Return a strategy for whole games, each as the list of its states from start to end."""
    source = st.just(game) if isinstance(game, Game) else game
    return st.builds(lambda *drawn: list(_play(*drawn)), source, openings, seeds)


def states(game: Game | st.SearchStrategy[Game]) -> st.SearchStrategy[State]:
    """Return a strategy for reachable states. It shrinks toward the start of the game."""
    return st.builds(
        lambda whole, part: whole[round(part * (len(whole) - 1))],
        playthroughs(game),
        st.integers(0, 100).map(lambda percent: percent / 100),
    )
