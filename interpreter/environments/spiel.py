"""A game as one of OpenSpiel's. It runs on the reference interpreter, since information states need the messages."""

from __future__ import annotations

import contextlib
import functools
import random
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyspiel

from gdl import limits
from gdl.diagnostics import UsageError

from ..bots.sampling import has_secrets
from ..core import program as c
from ..game import Game
from ..runtime import views
from ..runtime.compiled import CompiledGame
from ..runtime.events import TESTER
from ..runtime.faults import PlayError
from ..runtime.match import by_chance
from ..runtime.positions import Position
from .batch import described
from .resampling import Resampler
from .rewards import Reward, checked
from .texts import Describer, Past, recollection, written

_SMALL_GAME = 2_000  # the most positions in a tree that is walked whole, for its depth and whether it is zero-sum
_LONGEST_GAME = 10_000_000  # OpenSpiel multiplies this in 32 bits
_TRIAL_ACTIONS = 1_000  # the total actions in the random games that are played to estimate a game's length
_SHORT_GAME = 20  # actions; if no random game is longer, the whole tree may be small enough to measure
_MARGIN = 10  # the estimate is this many times the longest random game, as players with a plan take longer
_LEAST_ESTIMATE = 1_000  # actions
_REMEMBERED = 5_000  # how many steps are cached, since solvers walk the same tree again and again
Kind = pyspiel.GameType


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """A game as a `pyspiel.Game`. Make one with `open_spiel_game`."""

    def __init__(self, game: Game, reward: str | None, zero_sum: bool, max_game_length: int | None = None) -> None:
        if max_game_length is not None and not 1 <= max_game_length <= _LONGEST_GAME:
            raise UsageError(f"`max_game_length` must be from 1 to {_LONGEST_GAME:,}.")
        compiled, rule = checked(game, reward)
        start = Past(Position.start(compiled))
        is_zero_sum = zero_sum or rule is Reward.SHARE or _always_sums_to_zero(start.position, rule)
        low, high = rule.bounds(compiled)
        info = pyspiel.GameInfo(
            num_distinct_actions=game.option_count,
            max_chance_outcomes=_most_outcomes(compiled),
            num_players=game.players,
            min_utility=float(low),
            max_utility=float(high),
            utility_sum=0.0 if is_zero_sum else None,
            max_game_length=max_game_length or _most_actions(start.position),
        )
        super().__init__(_game_type(compiled, is_zero_sum), info, {})
        self.game, self.reward, self.is_zero_sum = game, rule, is_zero_sum
        self.start, self.describer = start, Describer(compiled)
        self.after = functools.lru_cache(_REMEMBERED)(_after)
        self.resampler = functools.cache(lambda seat: Resampler(start, seat, self.describer))

    @functools.cached_property
    def action_names(self) -> dict[int, str]:
        return _unique({number: self.game.option_name(number) for number in range(self.game.option_count)})

    def new_initial_state(self) -> SpielState:
        return SpielState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> _Observer:
        if isinstance(iig_obs_type, dict):  # OpenSpiel gives the parameters alone when there is no type
            iig_obs_type, params = None, iig_obs_type
        wanted = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not wanted.public_info or wanted.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise UsageError("The only observations are all that one seat knows, with or without perfect recall.")
        return _Observer(self.game, self.describer, wanted.perfect_recall)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self.game, str(self.reward), self.is_zero_sum, self.max_game_length())


def _after(history: Past, action: int) -> Past:
    position = history.position
    if action in position.following:
        after = position.after(action)
    elif not position.has_ended and any(each.answer == action for each, _ in position.state.weighted_outcomes()):
        after = position.after_chance(action)
    else:
        name = action if position.seat is None else described(position.state.game, action)
        raise UsageError(f"Action {name} is not one of this state's `legal_actions()`.")
    return Past(after, history, action)


def _unique(names: dict[int, str]) -> dict[int, str]:
    """Return the names with the action's number added to any duplicate, since OpenSpiel finds actions by name."""
    uses = Counter(names.values())
    return {action: name if uses[name] == 1 else f"{name} #{action}" for action, name in names.items()}


def _game_type(game: CompiledGame, is_zero_sum: bool) -> Any:
    information = Kind.Information.IMPERFECT_INFORMATION if game.keeps_secrets else Kind.Information.PERFECT_INFORMATION
    return Kind(
        short_name="gdl_" + re.sub(r"[^a-z0-9]+", "_", game.title.lower()).strip("_"),
        long_name=game.title,
        dynamics=Kind.Dynamics.SEQUENTIAL,
        chance_mode=Kind.ChanceMode.EXPLICIT_STOCHASTIC if _most_outcomes(game) else Kind.ChanceMode.DETERMINISTIC,
        information=information,
        utility=Kind.Utility.ZERO_SUM if is_zero_sum else Kind.Utility.GENERAL_SUM,
        reward_model=Kind.RewardModel.TERMINAL,
        max_num_players=game.players,
        min_num_players=game.players,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
    )


def _most_outcomes(game: CompiledGame) -> int:
    """Return the most actions at any chance node. Such an action is the face of a roll or the kind of a piece."""
    pauses = [pause for pause in game.program.pauses if isinstance(pause, c.Pick | c.Draw)]
    counts = (pause.kinds if isinstance(pause, c.Draw) else game.chance(pause.index).faces for pause in pauses)
    return min(max(counts, default=0), limits.STEPS)


def _returns(position: Position, reward: Reward) -> list[float]:
    state = position.state
    if not state.is_over:
        return [0.0] * state.game.players
    results = np.array([[state.snapshot.slots[state.game.layout.winners], *state.result.scores]], np.int32)
    returns: list[float] = reward.of(results)[0].tolist()
    return returns


def _children(position: Position) -> Iterator[Position]:
    if position.has_ended:
        return iter(())
    if position.state.is_chance:
        return (position.after_chance(outcome.answer) for outcome, _ in position.state.weighted_outcomes())
    return map(position.after, position.following)


def _depth_of_small_tree(start: Position, holds: Callable[[Position], bool] = lambda _: True) -> int | None:
    """Return the most actions in any game, or None if the tree is large, has a fault, or fails `holds` anywhere."""
    pending, depth = [iter([start])], 0
    with contextlib.suppress(PlayError):
        for _ in range(_SMALL_GAME):
            while pending and (position := next(pending[-1], None)) is None:
                pending.pop()
            if not pending or position is None:
                return depth
            if not holds(position):
                return None
            depth = max(depth, len(pending) - 1)
            pending.append(_children(position))
    return None


def _always_sums_to_zero(start: Position, reward: Reward) -> bool:
    """Whether the rewards add up to 0 at every end of the game. False if the game is too large to check."""
    return _depth_of_small_tree(start, lambda position: not sum(_returns(position, reward))) is not None


def _most_actions(start: Position) -> int:
    """Return the length of the longest game, with its chance actions: exact for a small game, and else generous."""
    longest = _longest_random_game(start)
    exact = _depth_of_small_tree(start) if longest <= _SHORT_GAME else None
    return exact or max(_MARGIN * longest, _LEAST_ESTIMATE)


def _longest_random_game(start: Position) -> int:
    """Return the most actions in some random games, which are the same on every run. The last may be unfinished."""
    rng, position, length, longest = random.Random(0), start, 0, 0
    for _ in range(0 if start.has_ended else _TRIAL_ACTIONS):
        length += 1
        longest = max(longest, length)
        try:
            if position.seat is None:
                position = position.after_chance(by_chance(position.state, rng).answer)
            else:
                position = position.after(rng.choice(sorted(position.following)))
        except PlayError:  # the error is raised again if a real game meets it
            position, length = start, 0
        if position.has_ended:
            position, length = start, 0
    return longest


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.past = game.start  # OpenSpiel clones a state by copying its attributes, so there is only this one

    @property
    def position(self) -> Position:
        return self.past.position

    def current_player(self) -> int:
        if self.position.has_ended:
            return int(pyspiel.PlayerId.TERMINAL)
        return int(pyspiel.PlayerId.CHANCE) if self.position.seat is None else self.position.seat

    def is_terminal(self) -> bool:
        return self.position.has_ended

    def _legal_actions(self, player: int) -> list[int]:
        return sorted(self.position.following) if player == self.position.seat else []

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(outcome.answer, float(chance)) for outcome, chance in self.position.state.outcomes()]

    def _apply_action(self, action: int) -> None:
        game = self.get_game()
        self.past = game.after(self.past, action)
        if self.move_number() == game.max_game_length():
            warnings.warn(
                f"This game has passed its `max_game_length` of {game.max_game_length():,} actions. It goes on, but an"
                " algorithm that relies on that length may fail. Give `open_spiel_game` a larger `max_game_length`.",
                RuntimeWarning,
                stacklevel=2,
            )

    def resample_from_infostate(self, player: int, probability_sampler: Callable[[], float]) -> SpielState:
        """Return a state with the same information state for the player to move, and its secrets dealt again."""
        if player != self.position.seat:
            raise UsageError("A state can be resampled only for the player who is to move.")
        if not has_secrets(self.position.state):
            twin: SpielState = self.clone()
            return twin
        game = self.get_game()
        return _replayed(game, [], game.resampler(player).resampled(self.past, probability_sampler()))

    def _action_to_string(self, player: int, action: int) -> str:
        state = self.position.state
        if player != pyspiel.PlayerId.CHANCE:
            return str(self.get_game().action_names[action])
        names = _unique({outcome.answer: str(outcome) for outcome, _ in state.weighted_outcomes()})
        return names.get(action, f"chance {action}")

    def returns(self) -> list[float]:
        game = self.get_game()
        returns = _returns(self.position, game.reward)
        if game.is_zero_sum and abs(sum(returns)) > 1e-9:
            raise UsageError(f"`zero_sum` was promised, but this game has ended with the rewards {returns}.")
        return returns

    def __str__(self) -> str:
        """Return the whole state, secrets included, and the actions so far. Some algorithms use this text as a key."""
        state = self.position.state
        facts = self.get_game().describer.components(views.masked(state.game, state.snapshot.slots, TESTER))
        return written(facts | {"(history)": self.history_str()})

    def __reduce__(self) -> tuple[Any, ...]:
        game, root = self.get_game(), self.past.chain()[0]
        return _replayed, (game, self.history(), None if root is game.start else root)

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()


def _replayed(game: SpielGame, actions: list[int], sampled: Past | None = None) -> SpielState:
    """Return the state after these actions, from the start of the game or from a sampled position."""
    state = game.new_initial_state()
    state.past = sampled or game.start
    for action in actions:
        state.apply_action(action)
    return state


class _Observer:
    """Implements OpenSpiel's `PyObserver`. Perfect recall is only text, since no fixed array holds every history."""

    def __init__(self, game: Game, describer: Describer, recalls: bool) -> None:
        self._describer, self._recalls = describer, recalls
        self.tensor = None if recalls else np.zeros(game.compiled.planes.size, np.float32)
        self.dict = {} if self.tensor is None else {name: plane.of(self.tensor) for name, plane in game.planes.items()}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state.position.observation(player)

    def string_from(self, state: SpielState, player: int) -> str:
        if self._recalls:
            return recollection(state.past, player, self._describer)
        return written({"(seat)": str(player)} | self._describer.facts(state.position, player))
