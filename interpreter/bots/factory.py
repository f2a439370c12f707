"""Builds the bots' kernels for one game on one engine."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Protocol, TypeVar

from attrs import frozen

from gdl import limits
from gdl.diagnostics import UsageError, suggest
from gdl.model.types import PLAYER

from ..core import program as c
from ..engines.arrays import Ints, blank_floats, blank_ints, flat_ints, floats, ints
from ..engines.engine import runner_for
from ..engines.protocol import Job, Purpose, Runner, Setup, Stop, row_slots
from ..runtime.compiled import CompiledGame
from ..runtime.match import stream
from ..runtime.state import DECLINE
from .dealers import dealer_for, kinds_of_choice, pools_of
from .kernels.basics import Evaluator, Random
from .kernels.choosing import MOST_TRIALS, Chooser
from .kernels.evaluating import Judge
from .kernels.games import Games
from .kernels.leaning import Leanings
from .measures import Role, lower_measures
from .reference_backend import ReferenceBackend, ReferenceEvaluator
from .topics import topics_of

T = TypeVar("T")
_JITTER = 0.03  # noise, as a share of a win, so that games without chance do not all go the same way
USUAL_SCALE = 0.25  # the score's scale, until games show how much the score varies
_LOCK = threading.Lock()


class Backend(Protocol):
    is_native: bool

    def evaluator(self) -> Evaluator: ...

    def bind(self, kernel: T) -> T:
        """Prepare a kernel object to run on this backend, and return the object to use in its place."""

    def call(self, long_call: Callable[[], T]) -> T:
        """Make a long call in such a way that Ctrl-C can stop it, and return its result."""


@frozen
class Rollout:
    """How a bot tries an option: `tries` times, each played on at random up to `stop` or for `horizon` more turns.

    A *glance* is a single try that stops at the next pause.
    """

    tries: int
    stop: int = Stop.PAUSES
    horizon: int = 0


AT_RANDOM, GLANCE = Rollout(0), Rollout(1)


@frozen(kw_only=True)
class Tuning:
    """What self-play has found out about a game. `Judge` and `Chooser` explain the fields that have no comment here."""

    win_weights: tuple[float, ...]
    score_weights: tuple[float, ...]
    score_mean: float = 0.0
    score_scale: float = 0.0
    prize: float = 1.0
    rollout: Rollout = GLANCE
    blind: tuple[int, ...] = ()  # the kinds of choice at which trying the options shows no difference
    pools: tuple[tuple[int, ...], ...] = ()  # the rows of each of the dealer's pools
    odds: tuple[float, ...] = ()  # these two are by topic, as `Leanings` explains
    worths: tuple[float, ...] = ()
    long_game: int = 1_000
    is_decisive: bool = False  # whether most random games have a winner
    glance_cost: int = 0  # the cost of a turn with a glance at each option, in the units of `tuning.py`
    turn_cost: int = 0  # the cost of a turn of random play


class KernelFactory:
    def __init__(self, game: CompiledGame, native: bool) -> None:
        self.game, self.measures = game, lower_measures(game)
        self.width = 1 + self.measures.common + len(self.measures.own)  # how many features a seat has
        self.kinds, self.topics = len(kinds_of_choice(game)), topics_of(game)
        self.backend: Backend = ReferenceBackend(game, self.measures)
        if native:
            from .native.backend import NativeBackend

            self.backend = NativeBackend(game, self.measures)

    @functools.cached_property
    def is_certain(self) -> bool:
        """Whether the game has no secrets, and no chance other than picking a player, such as who starts."""
        return not self.game.keeps_secrets and all(each.type is PLAYER for each in self.game.lowered.chances.values())

    @functools.cached_property
    def untuned(self) -> Tuning:
        """The tuning that the rules alone suggest.

        Promise is good and distance from a win is bad. A high score is good only in a game with no wins, since a win
        might go to the lowest score.
        """
        measures, players = self.measures, self.game.players
        evaluator = ReferenceEvaluator(self.game, measures)
        evaluator.read(ints(self.game.program.start))
        has_wins = self.game.lowered.can_be_won
        wins, scores = [0.0] * self.width, [0.0] * self.width
        for at, role in enumerate(measures.own, 1 + measures.common):
            unit = 1 / (4 + abs(evaluator.readings[at]))
            if role is Role.PROMISE:
                wins[at] = 4.0
            elif role is Role.DISTANCE:
                wins[at] = -unit / measures.own.count(role)
            elif role is Role.BOT_SCORE:
                wins[at] = scores[at] = unit
            elif role is Role.SCORE and not has_wins:
                scores[at] = unit
        return Tuning(
            win_weights=tuple(wins * players),
            score_weights=tuple(scores * players),
            score_scale=0.0 if has_wins else USUAL_SCALE,
        )

    def runner(self, seed: int, purpose: Purpose) -> Runner:
        return runner_for(self.game, Setup(seed, purpose), self.backend.is_native)

    def chooser(self, tuning: Tuning, rollout: Rollout, random: Random, jitters: bool = True) -> Chooser:
        game, backend = self.game, self.backend
        dealer, trial = dealer_for(game), self.runner(0, Purpose.TRIAL)
        for pool, rows in zip(pools_of(dealer), tuning.pools, strict=False):
            pool.rows[: len(rows)], pool.offered = ints(rows), len(rows) // max(pool.width, 1)
        judge = Judge(
            evaluator=backend.evaluator(),
            players=game.players,
            common=self.measures.common,
            own=len(self.measures.own),
            winners=game.layout.winners,
            scores=game.layout.scores.start,
            features=blank_floats(game.players * self.width),
            win_weights=floats(tuning.win_weights),
            score_weights=floats(tuning.score_weights),
            score_mean=tuning.score_mean,
            score_scale=tuning.score_scale,
            prize=tuning.prize,
            chances=blank_floats(game.players),
            values=blank_floats(game.players),
        )
        surplus = blank_floats(game.players * len(tuning.odds))
        return Chooser(
            trial=trial,
            dealer=dealer,
            judge=judge,
            leanings=Leanings(
                ints(self.topics.entries), self.topics.stride, floats(tuning.odds), floats(tuning.worths), surplus
            ),
            random=random,
            tries=rollout.tries,
            stop=rollout.stop,
            horizon=rollout.horizon,
            jitter=_JITTER if jitters and self.is_certain else 0.0,
            is_blind=ints([kind in tuning.blind for kind in range(self.kinds)]),
            candidates=blank_ints(min(len(trial.rows), limits.OPTIONS + 1)),
            totals=blank_floats(MOST_TRIALS),
            world=blank_ints(len(game.program.start)),
            rows=blank_ints(len(trial.rows)),
            looked=blank_ints(self.kinds),
            mattered=blank_ints(self.kinds),
        )

    def games(
        self,
        job: Job,
        chosen: Tuning,
        others: Tuning | None = None,
        exploration: float = 0.0,
        runner: Runner | None = None,
    ) -> Games:
        """Return a `Games` kernel. Sensible seats play by `chosen`, and the rest by `others`, or else at random."""
        game, policy, random = self.game, job.policy, Random()
        games = Games(
            game=runner or self.runner(job.seed, Purpose.GAME),
            chosen=self.chooser(chosen, chosen.rollout, random),
            others=self.chooser(others or self.untuned, others.rollout if others else AT_RANDOM, random),
            random=random,
            start=ints(job.start.snapshot.slots if job.start else game.program.start),
            seed=stream(job.seed, "bots").getrandbits(32),
            turn_limit=job.turn_limit,
            long_game=chosen.long_game,
            exploration=exploration,
            chosen_seats=policy.sensible,
            restricted_seats=policy.restricted,
            rotates=policy.rotates,
            forbidden=self._forbidden(policy.forbidden) if policy.restricted else blank_ints(0),
            columns=ints(row_slots(game)),
            made=blank_ints(game.players),
        )
        return self.backend.bind(games)

    def _forbidden(self, name: str) -> Ints:
        decisions = self.game.lowered.decisions
        names = {pause: [DECLINE, *(action.name for action in each.actions)] for pause, each in decisions.items()}
        known = {DECLINE}.union(*names.values())
        if name not in known:
            raise UsageError(f"{self.game.title} offers no action called `{name}`. {suggest(name, known)}".strip())
        flags = [[False] * max(map(len, names.values()), default=1) for _ in self.game.program.pauses]
        for pause in self.game.program.pauses:
            if isinstance(pause, c.Choice):
                flags[pause.index][: len(names[pause])] = [each == name for each in names[pause]]
        return flat_ints(flags)


def factory_for(game: CompiledGame, native: bool) -> KernelFactory:
    with _LOCK:
        return _factory(game.original, native)


_factory = functools.lru_cache(maxsize=8)(KernelFactory)
