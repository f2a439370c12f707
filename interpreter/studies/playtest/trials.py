"""Plays games in which one bot differs from the rest: it is stronger, or it is held to something."""

from __future__ import annotations

import time

import numpy as np
from attrs import evolve, field, frozen

from ...bots.bulk_play import EngineWithBots, bot_play_for
from ...bots.registry import IN_BULK, SLIPS
from ...engines.protocol import Matrix, Policy, Status, row_slots
from ...runtime.match import stream
from .. import batches
from ..batches import Experiment
from .observations import MOST_OPTIONS
from .things import Thing, Things, things_of

_PREFERRED = 2  # times in a game; a bot that took one card at every chance would do badly with any


@frozen
class Forbidden:
    """A handicap: the bot takes this action only when it has no other option."""

    action: str


@frozen
class Nudged:
    """A handicap: the bot takes a card at its first few chances in a game, or else goes without it altogether.

    A bot that takes the card also uses it in other actions, wherever it would otherwise have chosen nothing of that sort.
    A bot that goes without takes one that is `alike` if it can, since it may have favored this card by mere habit.
    """

    thing: Thing
    takes: bool
    alike: frozenset[Thing] = field(default=frozenset(), eq=False)


Handicap = Forbidden | Nudged


@frozen(eq=False)
class Tried:
    games: range
    rows: Matrix
    seconds: float


def play(experiment: Experiment, handicap: Handicap | None, after: int, seconds: float, batch: range) -> Tried:
    """Play a batch in which the first bot has the handicap. That bot has seat n in game n, going round.

    `after` is how many games this trial has had already. A search bot's games are given up after `seconds`.
    """
    games = range(after + batch.start, after + batch.stop)
    began, job = time.perf_counter(), experiment.job(games)
    if isinstance(handicap, Forbidden):
        job = evolve(job, policy=evolve(job.policy, restricted=1, forbidden=handicap.action))
    if experiment.in_bulk and not isinstance(handicap, Nudged):
        rows = EngineWithBots(experiment.game).play(job).rows
    elif set(experiment.bots) <= {*IN_BULK, "easy"}:
        rows = _overruled(experiment, handicap if isinstance(handicap, Nudged) else None, games)
    else:
        kept = batches.play(experiment, games, keep_rows=True, paired=False, seconds=seconds).rows
        assert kept is not None
        rows = kept
    return Tried(batch, rows, time.perf_counter() - began)


def _overruled(experiment: Experiment, nudge: Nudged | None, games: range) -> Matrix:
    """Play games of sensible bots, overruling some choices: an easy bot's random slips, and a nudge."""
    game, things, rows = experiment.game, things_of(experiment.game), []
    thinking = sum(1 << seat for seat, kind in enumerate(experiment.bots) if kind != "random")
    bots = bot_play_for(game, evolve(experiment.job(games), policy=Policy(sensible=thinking, rotates=True)))
    for number in games:
        rng, taken = stream(experiment.seed, "slips", number), 0
        status, chosen = bots.begin(number), 0
        while status == Status.PAUSED:
            chosen += 1
            answer, seat = bots.choose(), bots.seat
            if experiment.bot_at(seat, number) == "easy" and rng.random() < SLIPS:
                answer = rng.randrange(len(bots.options()))
            if nudge and seat == number % game.players and 1 < len(listed := bots.options().tolist()) <= MOST_OPTIONS:
                options = things.in_options(bots.slots, listed)
                if allowed := _instead(things, options, answer, nudge, taken):
                    answer = bots.choose_again(allowed)
                taken += nudge.thing in options[answer]
            status = bots.take(answer)
        rows.append([status, bots.turns, 0, chosen, *bots.slots[row_slots(game)].tolist()])
    return np.array(rows, np.int32)


def _instead(things: Things, options: list[tuple[Thing, ...]], answer: int, nudge: Nudged, taken: int) -> list[int]:
    """Return the options that the nudge would put in place of the bot's answer. It has `taken` the card so many times."""
    family, code = nudge.thing
    if not nudge.takes:
        if nudge.thing not in options[answer]:
            return []
        others = [place for place, each in enumerate(options) if nudge.thing not in each]
        return [place for place in others if not nudge.alike.isdisjoint(options[place])] or others
    if taking := [place for place, each in enumerate(options) if nudge.thing in each]:
        return taking if taken < _PREFERRED and answer not in taking else []
    if not taken or len(options[answer]) > 1:
        return []
    uses = {(place, code) for place, each in enumerate(things.families) if each.type == things.families[family].type}
    return [place for place, each in enumerate(options) if len(each) == 2 and each[1] in uses]
