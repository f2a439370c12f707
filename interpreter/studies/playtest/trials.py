"""Plays games in which one bot differs from the rest: it is stronger, or it is held to something."""

from __future__ import annotations

import time

import numpy as np
from attrs import evolve, frozen

from ...bots.registry import IN_BULK, SLIPS
from ...engines.protocol import Matrix, Policy, Status, row_slots
from ...engines.thinking.playing import BotPlay, EngineWithBots, bot_play_for
from ...runtime.match import stream
from .. import batches
from ..batches import Experiment
from .things import Thing, things_of
from .watching import MOST_OPTIONS


@frozen
class Forbidden:
    """It takes the action only where it has no other option."""

    action: str


@frozen
class Nudged:
    """Once in a game, it takes a thing that it would have left; or it leaves one, for another option at random."""

    thing: Thing
    takes: bool


Handicap = Forbidden | Nudged


@frozen(eq=False)
class Tried:
    games: range
    rows: Matrix
    seconds: float


def play(experiment: Experiment, handicap: Handicap | None, games: range) -> Tried:
    """The handicap is the first bot's. Like it, it has seat n in game n, going round."""
    began, job = time.perf_counter(), experiment.job(games)
    if isinstance(handicap, Forbidden):
        job = evolve(job, policy=evolve(job.policy, restricted=1, forbidden=handicap.action))
    if experiment.in_bulk and not isinstance(handicap, Nudged):
        rows = EngineWithBots(experiment.game).play(job).rows
    elif set(experiment.bots) <= {*IN_BULK, "easy"}:
        rows = _overruled(experiment, handicap if isinstance(handicap, Nudged) else None, games)
    else:
        kept = batches.play(experiment, games, keep_rows=True, paired=False).rows
        assert kept is not None
        rows = kept
    return Tried(games, rows, time.perf_counter() - began)


def _overruled(experiment: Experiment, nudge: Nudged | None, games: range) -> Matrix:
    """Sensible bots, some of whose choices are made for them: an easy bot's slips, and a nudge."""
    game, rows = experiment.game, []
    thinking = sum(1 << seat for seat, kind in enumerate(experiment.bots) if kind != "random")
    bots = bot_play_for(game, evolve(experiment.job(games), policy=Policy(sensible=thinking, rotates=True)))
    for number in games:
        rng, due = stream(experiment.seed, "slips", number), nudge
        status, chosen = bots.begin(number), 0
        while status == Status.PAUSED:
            chosen += 1
            answer, seat = bots.choose(), bots.seat
            if experiment.bot_at(seat, number) == "easy" and rng.random() < SLIPS:
                answer = rng.randrange(len(bots.options()))
            if due and seat == number % game.players and (others := _instead(experiment, bots, due, answer)):
                answer, due = rng.choice(others), None
            status = bots.take(answer)
        rows.append([status, bots.turns, 0, chosen, *bots.slots[row_slots(game)].tolist()])
    return np.array(rows, np.int32)


def _instead(experiment: Experiment, bots: BotPlay, nudge: Nudged, answer: int) -> list[int]:
    """The options that the nudge would put in the answer's place."""
    rows = bots.options().tolist()
    if len(rows) > MOST_OPTIONS:
        return []
    has_it = [nudge.thing in each for each in things_of(experiment.game).in_options(bots.slots, rows)]
    if has_it[answer] == nudge.takes:
        return []
    return [place for place, row in enumerate(rows) if has_it[place] == nudge.takes and row[0] >= 0]
