"""Tries settings, plays the best few for longer, and confirms the very best on games that had no say in picking it.

Most of a try's time goes on compiling, and on the bots' learning the game. So each goes whole to one worker.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from attrs import Factory, define, evolve, frozen

from gdl.diagnostics import GdlError, RulesError

from ...runtime.match import stream
from .. import batches
from ..batches import Experiment
from ..simulating import Simulation, Workers, WorkersLost, each_of, simulate
from ..tallies import Measured, Tally
from . import wants
from .proposing import Proposer, loss
from .space import PLAYERS, Point, Space
from .wants import Want

Progress = Callable[[str, int, int], None]
_ROUND = 4  # tries at once, or one for each worker if there are more
_FINALISTS = 3
_LONGER = 4  # times as many games, for a finalist and for confirming
_BATCH = 5_000


@frozen
class Request:
    experiment: Experiment  # with the settings as they are
    space: Space
    wants: list[Want]
    trials: int
    games: int  # for each

    def at(self, point: Point, purpose: str) -> Experiment:
        """Return the experiment at a point. All the tries for one purpose share a seed, so only their settings differ."""
        base, settings = self.experiment, self.space.settings(point)
        players = int(settings.pop(PLAYERS, base.players))
        bots = (*base.bots, *[base.bots[-1]] * players)[:players]
        seed = stream(base.seed, "tune", purpose).randrange(10**6)
        return evolve(
            base, players=players, settings=tuple((dict(base.settings) | settings).items()), bots=bots, seed=seed
        )


@frozen
class Try:
    point: Point
    games: int = 0
    figures: dict[str, Measured] = Factory(dict)  # those that are wanted
    unfinished: float = 0.0  # as a share
    misses: list[float] | None = None
    problem: str = ""  # why it has no misses


@define
class Tuned:
    request: Request
    tries: list[Try] = Factory(list)
    best: Try | None = None  # with the figures of the confirming games, if there are any
    confirming: Simulation | None = None
    interrupted: bool = False
    problem: str = ""  # why the workers could not go on

    @property
    def ranked(self) -> list[Try]:
        return sorted(self.tries, key=lambda each: loss(each.misses))

    @property
    def is_met(self) -> bool:
        best = self.best
        return best is not None and all(want.is_met(best.figures.get(want.name)) for want in self.request.wants)


def tune(request: Request, proposer: Proposer, workers: Workers, progress: Progress) -> Tuned:
    result = Tuned(request)
    try:
        _search(result, proposer, workers, progress)
        finalists = [each.point for each in result.ranked[:_FINALISTS] if each.misses]
        if finalists:
            progress("Playing the best few for longer", 0, 0)
            tasks = [functools.partial(_try, request, point, "final", _LONGER * request.games) for point in finalists]
            result.best = min(each_of(workers, tasks), key=lambda each: loss(each.misses))
            _confirm(result, result.best.point, workers, progress)
    except KeyboardInterrupt:
        result.interrupted = True
    except WorkersLost as cause:
        result.interrupted, result.problem = True, str(cause)
    if not result.best and result.tries and result.ranked[0].misses:
        result.best = result.ranked[0]
    return result


def _search(result: Tuned, proposer: Proposer, workers: Workers, progress: Progress) -> None:
    request = result.request
    total = min(request.trials, request.space.size)
    width = total if total == request.space.size else max(_ROUND, min(workers.count, math.ceil(total / 3)))
    while left := total - len(result.tries):
        points = proposer.propose({each.point: each.misses for each in result.tries}, min(width, left))
        if not points:
            return
        for each in each_of(workers, [functools.partial(_try, request, at, "search", request.games) for at in points]):
            result.tries.append(each)
            progress("Trying settings", len(result.tries), total)


def _confirm(result: Tuned, point: Point, workers: Workers, progress: Progress) -> None:
    games = _LONGER * result.request.games
    played = simulate(
        result.request.at(point, "confirm"), games, workers, lambda done: progress("Confirming", done, games)
    )
    result.interrupted, result.problem = played.interrupted, played.problem
    if not played.interrupted:
        result.confirming, result.best = played, _judged(result.request, point, played.experiment, played.tally)


def _try(request: Request, point: Point, purpose: str, games: int) -> Try:
    experiment = request.at(point, purpose)
    tally = Tally(experiment.players)
    try:
        experiment.game.start()
    except GdlError as cause:  # these settings make no game
        problem = cause.diagnostics[0].message if isinstance(cause, RulesError) else str(cause)
        return Try(point, problem=problem)
    for start in range(0, games, _BATCH):
        tally.add(batches.play(experiment, range(start, min(games, start + _BATCH)), False, False).tally)
    return _judged(request, point, experiment, tally)


def _judged(request: Request, point: Point, experiment: Experiment, tally: Tally) -> Try:
    found, unfinished = wants.measured(experiment.game, tally), 1 - tally.finished / tally.games
    figures = {want.name: found[want.name] for want in request.wants if want.name in found and found[want.name].games}
    played = Try(point, tally.games, figures, unfinished)
    if tally.failed:
        return evolve(played, problem=f"{tally.failed:,} of {tally.games:,} games stopped with an error")
    if not tally.finished:
        return evolve(played, problem="no game came to an end")
    if lacking := next((want.name for want in request.wants if want.name not in figures), None):
        return evolve(played, problem=f"`{lacking}` applied to no game")
    return evolve(played, misses=wants.misses(request.wants, figures, unfinished))
