"""What each seat gets when a game ends. Nothing is given before that, nor for a game that is cut short."""

from __future__ import annotations

import enum

import numpy as np
import numpy.typing as npt

from gdl.diagnostics import UsageError, listed

from ..core import program as c
from ..engines.protocol import Matrix
from ..game import Game
from ..runtime.compiled import CompiledGame


class Reward(enum.StrEnum):
    SHARE = "share"  # a lone winner gets 1, and the losers pay equally for it; the sum is always 0
    WIN = "win"  # 1 for each winner
    SCORE = "score"

    def of(self, results: Matrix) -> npt.NDArray[np.float64]:
        """Return the rewards by game and seat. Each row of `results` has the winners as a mask, and then the scores."""
        if self is Reward.SCORE:
            return results[:, 1:].astype(np.float64)
        players = results.shape[1] - 1
        won = (results[:, :1] >> np.arange(players) & 1).astype(np.float64)
        if self is Reward.WIN:
            return won
        winners = won.sum(axis=1, keepdims=True)
        shares: npt.NDArray[np.float64] = (players * won - winners) / (np.maximum(winners, 1) * (players - 1))
        return shares

    def bounds(self, game: CompiledGame) -> tuple[float, float]:
        if self is Reward.SCORE:
            low, high = game.lowered.score_range
            return min(low, 0), max(high, 0)
        return (0, 1) if self is Reward.WIN else (-1 / (game.players - 1), 1)


def checked(game: Game, reward: str | None) -> tuple[CompiledGame, Reward]:
    """Check the arguments that every environment takes, and return the compiled game and the reward to use."""
    if not isinstance(game, Game):
        raise UsageError(f"An environment is made from a Game, and {game!r} is not one. Use `Game.load`.")
    compiled = game.compiled
    if reward is None:
        return compiled, _usual(compiled)
    if reward not in list(Reward):
        raise UsageError(
            f"There is no reward called {reward!r}. Use {listed((repr(str(each)) for each in Reward), 'or')}."
        )
    if reward == Reward.SCORE and not compiled.model.score:
        raise UsageError(f"{game.title} has no `score`, so that cannot be the reward.")
    if reward == Reward.SHARE and game.players == 1:
        raise UsageError("A lone player has nobody to share with. Use the reward 'win' or 'score'.")
    return compiled, Reward(reward)


def _usual(game: CompiledGame) -> Reward:
    can_be_won = game.lowered.can_be_won
    if game.model.score and (game.players == 1 or not can_be_won or _is_payout(game)):
        return Reward.SCORE
    return Reward.WIN if game.players == 1 else Reward.SHARE


def _is_payout(game: CompiledGame) -> bool:
    """Whether the score is worked out from who won, as the chips are in poker."""
    return any(region.base == game.layout.winners for region in c.regions_read(game.lowered.standings.body))
