"""Plays all the games of a playtest, stage by stage, within a budget."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable

import numpy as np
from attrs import Factory, define, evolve, frozen

from ...bots.bulk_play import EngineWithBots
from ...bots.registry import IN_BULK, warm_up
from ...engines.protocol import STATUS, Matrix, Status
from ..batches import Experiment
from ..simulating import Simulation, Workers, WorkersLost, each_of, in_batches, simulate
from . import trials
from .observations import Observations, watch
from .things import ACTIONS, things_of
from .trials import Forbidden, Handicap, Nudged
from .worths import Worth, alike_cards, cards_to_try, most_in_doubt, worths
from .yardstick import Yardstick

Progress = Callable[[str, int, int], None]

# Each stage's share of the time. What one leaves is shared among those after it.
_SHARES = {"sensible": 6, "random": 2, "watching": 14, "forbidding": 14, "cards": 44, "ladder": 8, "search": 12}
_STEPPED = 4  # games that are followed move by move are slower, so there are so many times fewer
_SEARCHED = 40  # the games of the search bot are so many times fewer
CARD_ROUNDS = 4  # the first tries every card, and each later one those that are still in doubt


@frozen
class Budget:
    games: int  # for the largest stages
    seconds: float = math.inf  # for the whole playtest


@frozen(eq=False)
class Trial:
    """The games of one bot among bots of another kind, and a baseline of those others alone, from the same seed."""

    bot: str
    others: str
    handicap: Handicap | None
    rows: Matrix
    baseline: Matrix


@define
class Playtest:
    """The games of a playtest. If it was `interrupted`, the later stages are missing."""

    sensible: Simulation
    random: Simulation | None = None
    rows: dict[str, Matrix] = Factory(dict)  # of each kind of bot among its like
    yardstick: Yardstick | None = None
    seen: Observations = Factory(Observations)
    seen_at_random: Observations = Factory(Observations)  # only if there are cards to try
    trials: list[Trial] = Factory(list)
    deviation: float = 0.0  # of one player's result
    worths: list[Worth] = Factory(list)
    seconds: float = 0.0
    interrupted: bool = False
    problem: str = ""  # why the workers could not go on


def playtest(experiment: Experiment, budget: Budget, workers: Workers, progress: Progress) -> Playtest:
    """Play every stage. The experiment's bots must all be sensible; its `think` is the effort of the search bot."""
    return _Runner(experiment, budget, workers, progress).run()


def _prepare(experiment: Experiment) -> None:
    warm_up(experiment.game)
    EngineWithBots(experiment.game).play(experiment.job(range(0)))


class _Runner:
    def __init__(self, experiment: Experiment, budget: Budget, workers: Workers, progress: Progress) -> None:
        self._experiment, self._budget, self._workers, self._progress = experiment, budget, workers, progress
        self._began, self._shares = time.monotonic(), dict(_SHARES)
        self._rows: dict[str, Matrix] = {}

    def run(self) -> Playtest:
        self._experiment.game.start()  # a game that cannot start fails here, and not in every worker
        self._progress("Letting the bots learn the game", 0, 0)
        _prepare(self._experiment)  # first here, so that this machine's workers find the result in the cache
        list(each_of(self._workers, [functools.partial(_prepare, self._experiment)] * self._workers.count))
        result = Playtest(self._simulate("sensible"), rows=self._rows)
        try:
            _go_on_after(result.sensible)
            result.random = self._simulate("random")
            _go_on_after(result.random)
            if result.sensible.tally.finished:
                self._look_closer(result)
        except KeyboardInterrupt:
            result.interrupted = True
        except WorkersLost as cause:
            result.interrupted, result.problem = True, str(cause)
        result.seconds = time.monotonic() - self._began
        return result

    def _seconds(self, stage: str) -> float:
        """Return the time for a stage. However long the bots took to learn, a third of the budget is left for play."""
        whole, shares = self._budget.seconds, sum(self._shares.values())
        left = max(whole - (time.monotonic() - self._began), whole / 3 * shares / sum(_SHARES.values()))
        return left * self._shares.pop(stage) / shares

    def _games(self, fewer: int = 1) -> int:
        """Return a stage's number of games, rounded up so that each bot has each seat equally often."""
        players = self._experiment.players
        return math.ceil(self._budget.games / fewer / players) * players

    def _table(self, bot: str, others: str) -> Experiment:
        return evolve(self._experiment, bots=(bot, *[others] * (self._experiment.players - 1)))

    def _counter(self, doing: str, games: int) -> Callable[[int], None]:
        """Return a function that shows a stage's progress. It shows no total if the clock may end the stage."""
        return lambda done: self._progress(doing, done, games if math.isinf(self._budget.seconds) else 0)

    def _simulate(self, kind: str) -> Simulation:
        kept: list[Matrix | None] = []
        games = self._budget.games
        counter, seconds = self._counter(f"Games of {kind} bots", games), self._seconds(kind)
        table = self._table(kind, kind)
        result = simulate(table, games, self._workers, counter, lambda each: kept.append(each.rows), seconds=seconds)
        if kept:
            self._rows[kind] = np.concatenate([rows for rows in kept if rows is not None])
        return result

    def _look_closer(self, result: Playtest) -> None:
        players = self._experiment.players
        yardstick = result.yardstick = Yardstick.of(np.concatenate(list(self._rows.values())), players)
        result.deviation = float(np.nanstd(yardstick.outcomes(np.concatenate(list(self._rows.values())))))
        by_turn = result.sensible.tally.turns.mean().value > 2 * players
        self._watch(self._experiment, yardstick, by_turn, self._games(_STEPPED), self._seconds("watching"), result.seen)
        if not (result.seen.choices and yardstick.varies):
            return
        actions = things_of(self._experiment.game).actions
        forbidden = [Forbidden(name) for code, name in enumerate(actions) if result.seen.offers.offered[ACTIONS, code]]
        seconds = self._seconds("forbidding")
        for handicap in forbidden:
            self._try(result, "sensible", "sensible", handicap, self._games(), seconds / len(forbidden))
        self._try_cards(result, yardstick)
        self._ladder(result)

    def _watch(
        self, table: Experiment, yardstick: Yardstick, by_turn: bool, games: int, seconds: float, seen: Observations
    ) -> None:
        task, counter = (
            functools.partial(watch, table, yardstick, by_turn),
            self._counter("Games watched move by move", games),
        )
        in_batches(self._workers, task, games, lambda each: seen.add(each.observations), counter, seconds)

    def _try_cards(self, result: Playtest, yardstick: Yardstick) -> None:
        table, seconds = self._table("sensible", "sensible"), self._seconds("cards")
        cards, rows = cards_to_try(things_of(self._experiment.game), result.seen), dict[Nudged, Matrix]()
        if not cards:
            return
        deadline, games = time.monotonic() + seconds, self._games(_STEPPED * CARD_ROUNDS)
        self._watch(self._table("random", "random"), yardstick, False, games, seconds / 8, result.seen_at_random)
        offered = result.seen_at_random.offers.offered
        for rounds_left in range(CARD_ROUNDS, 0, -1):
            share = 0.5 if rounds_left == CARD_ROUNDS else 1 / rounds_left
            seconds = share * (deadline - time.monotonic()) / max(2 * len(cards), 1)
            for nudge in (Nudged(card, takes, alike_cards(card, offered)) for card in cards for takes in (True, False)):
                if seconds > 0 and time.monotonic() < deadline:
                    before = rows.get(nudge, ())
                    new = self._play(table, nudge, games, seconds, "Games that try one card", len(before))
                    rows[nudge] = np.concatenate([before, new]) if len(before) else new
            result.worths = worths(rows, yardstick, offered, result.deviation)
            measured = {each.thing for each in result.worths}
            cards = [*(each for each in cards if each not in measured), *most_in_doubt(result.worths, result.deviation)]
        result.trials += (Trial("sensible", "sensible", *each, self._rows["sensible"]) for each in rows.items())

    def _ladder(self, result: Playtest) -> None:
        seconds, games = self._seconds("ladder") / 4, self._games(_STEPPED)
        self._try(result, "sensible", "random", None, self._games(), seconds)
        self._try(result, "easy", "random", None, games, seconds)
        self._rows["easy"] = self._play(self._table("easy", "easy"), None, games, seconds, "Games of easy bots")
        self._try(result, "sensible", "easy", None, games, seconds)
        search = f"search:{self._experiment.think}"
        self._try(result, search, "sensible", None, self._games(_SEARCHED), self._seconds("search"))

    def _try(
        self, result: Playtest, bot: str, others: str, handicap: Handicap | None, games: int, seconds: float
    ) -> None:
        doing = f"Games of {bot} against {others}"
        if isinstance(handicap, Forbidden):
            doing = f"Games with one bot forbidden `{handicap.action}`"
        rows = self._play(self._table(bot, others), handicap, games, seconds, doing)
        if bot in IN_BULK or (rows[:, STATUS] == Status.FINISHED).any():
            result.trials.append(Trial(bot, others, handicap, rows, self._rows[others]))

    def _play(
        self, table: Experiment, handicap: Handicap | None, games: int, seconds: float, doing: str, after: int = 0
    ) -> Matrix:
        kept, task = list[Matrix](), functools.partial(trials.play, table, handicap, after, seconds / 2)
        in_batches(
            self._workers, task, games, lambda each: kept.append(each.rows), self._counter(doing, games), seconds
        )
        return np.concatenate(kept)


def _go_on_after(simulation: Simulation) -> None:
    """Raise whatever stopped a simulation early, since the playtest has to stop too."""
    if simulation.problem:
        raise WorkersLost(simulation.problem)
    if simulation.interrupted:
        raise KeyboardInterrupt
