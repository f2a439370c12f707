"""Plays games in which one bot differs from the rest: it is stronger, or it is held to something."""

from __future__ import annotations

import time

import numpy as np
from attrs import evolve, frozen

from ...bots.bulk_play import BotPlay, EngineWithBots, bot_play_for
from ...bots.registry import IN_BULK, SLIPS
from ...engines.protocol import Matrix, Policy, Status, row_slots
from ...runtime.match import stream
from .. import batches
from ..batches import Experiment
from .observations import MOST_OPTIONS
from .things import Thing, things_of


@frozen
class Forbidden:
    """A handicap: the bot takes this action only when it has no other option."""

    action: str


@frozen
class Nudged:
    """A handicap: once in a game, the bot takes a thing that it would have left, or leaves one that it would take."""

    thing: Thing
    takes: bool


Handicap = Forbidden | Nudged


@frozen(eq=False)
class Tried:
    games: range
    rows: Matrix
    seconds: float


def play(experiment: Experiment, handicap: Handicap | None, games: range) -> Tried:
    """Play a batch in which the first bot has the handicap. That bot has seat n in game n, going round."""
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
    """Play games of sensible bots, overruling some choices: an easy bot's random slips, and a nudge."""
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
    """Return the options that the nudge would put in place of the bot's answer."""
    rows = bots.options().tolist()
    if len(rows) > MOST_OPTIONS:
        return []
    has_it = [nudge.thing in each for each in things_of(experiment.game).in_options(bots.slots, rows)]
    if has_it[answer] == nudge.takes:
        return []
    return [place for place, row in enumerate(rows) if has_it[place] == nudge.takes and row[0] >= 0]
