"""Offers any rule file as an environment for programs that learn. `docs/research.md` describes these names."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

from gdl.diagnostics import UsageError

from ..game import Game
from .agents import Agent
from .batch import Batch, Step

if TYPE_CHECKING:
    from .aec import Environment
    from .spiel import SpielGame

__all__ = ["Agent", "Batch", "Step", "open_spiel_game", "pettingzoo_env"]


def pettingzoo_env(game: Game, reward: str | None = None, render_mode: str | None = None) -> Environment:
    """Return the game as a PettingZoo AEC environment, with action masks."""
    _need("pettingzoo", "pettingzoo_env needs PettingZoo", "pettingzoo")
    from .aec import Environment

    return Environment(game, reward, render_mode)


def open_spiel_game(
    game: Game, reward: str | None = None, zero_sum: bool = False, max_game_length: int | None = None
) -> SpielGame:
    """Return the game as a `pyspiel.Game`, whose information states have perfect recall.

    `zero_sum` promises that the rewards always add up to 0. `max_game_length` is the most actions that OpenSpiel is
    told to expect. By default it is found by playing the game.
    """
    _need("pyspiel", "open_spiel_game needs OpenSpiel", "open-spiel")
    from .spiel import SpielGame

    return SpielGame(game, reward, zero_sum, max_game_length)


def _need(module: str, complaint: str, extra: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UsageError(f'{complaint}. In the folder that gdl came from: pip install ".[{extra}]"')
