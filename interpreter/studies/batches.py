"""Plays one batch of a simulation, in whatever thread, process or machine it is sent to."""

from __future__ import annotations

import functools
import json
import math
import time

import numpy as np
from attrs import evolve, field, frozen

from ..bots.bulk_play import EngineWithBots, bot_play_for
from ..bots.registry import IN_BULK, Player
from ..engines.engine import Walker
from ..engines.protocol import FIRST, NO_ANSWER, SCORES, STATUS, Job, Matrix, Policy, Status, Stop, row_slots
from ..engines.traces import play_answer
from ..runtime.compiled import CompiledGame, Files
from ..runtime.faults import Unending
from ..runtime.match import Match, stream
from ..runtime.records import Seat
from ..runtime.state import action_name
from .tallies import ChoiceLog, Tally, grouped

_SAMPLED_GAMES_NATIVE = 1_000
_SAMPLED_GAMES_REFERENCE = 20
_SAMPLED_CHOICES = 30_000
_SAMPLED_SHARE = 4  # games of sensible bots are slow, so only one in so many is played again


@frozen
class Experiment:
    """Everything that decides a simulation's games. It holds the rules' text, so it can be sent to any machine."""

    files: Files = field(eq=False)
    identity: str  # the files' names and text, which are compared in their place
    players: int
    settings: tuple[tuple[str, str], ...]
    bots: tuple[str, ...]  # in game n, the first of them has seat n, going round
    think: int | None
    seed: int

    @classmethod
    def of(cls, game: CompiledGame, bots: tuple[str, ...], think: int | None, seed: int) -> Experiment:
        files = game.files.detached()
        identity = json.dumps([files.roots, list(files.copies.texts.values())])
        return cls(files, identity, game.players, tuple(game.settings.items()), bots, think, seed)

    @property
    def game(self) -> CompiledGame:
        return _load(evolve(self, bots=(), think=None, seed=0))  # so that other bots and seeds share the machine code

    @property
    def is_random(self) -> bool:
        return set(self.bots) == {"random"}

    @property
    def in_bulk(self) -> bool:
        """Whether an engine can play these bots' games by itself, without calling Python for each choice."""
        return set(self.bots) <= IN_BULK

    def job(self, games: range) -> Job:
        sensible = sum(1 << seat for seat, kind in enumerate(self.bots) if kind == "sensible")
        return Job(self.seed, games, self.game.model.turn_limit, Policy(sensible=sensible, rotates=True))

    def bot_at(self, seat: int, number: int) -> str:
        return self.bots[(seat - number) % self.players]


@functools.lru_cache(maxsize=4)
def _load(experiment: Experiment) -> CompiledGame:
    return CompiledGame(experiment.files, experiment.files.model(experiment.players, dict(experiment.settings)))


@frozen(eq=False)
class Played:
    games: range
    tally: Tally
    rows: Matrix | None
    failure: int | None  # the first game that raised an error
    seconds: float


def play(experiment: Experiment, games: range, keep_rows: bool, paired: bool, seconds: float = math.inf) -> Played:
    """Play some games. Where Python makes each choice, those that are not over within `seconds` count as too long."""
    game, tally = experiment.game, Tally(experiment.players)
    engine = EngineWithBots(game) if experiment.in_bulk else None
    if engine and not games.start:
        engine.play(experiment.job(range(0)))  # compiling and self-play say nothing of the pace of the games
    began = time.perf_counter()
    if engine:
        rows = engine.play(experiment.job(games)).rows
    else:
        listed = []
        for number in games:
            log = ChoiceLog()
            match, status = _with_bots(experiment, number, log, began + seconds)
            listed.append(_row(match, status))
            if status is Status.FINISHED:
                tally.add_choices(number, log.summary(match.turns), paired)
        rows = np.array(listed, np.int32)
    _put_figures_in_turn_order(game, rows)
    tally.add(Tally.of(rows, games.start, game.players, bool(game.model.score)))
    if paired:
        tally.groups.add(grouped(rows, games.start, game.players, bool(game.model.score)))
    failure = games[int((rows[:, STATUS] == Status.FAULT).argmax())] if tally.failed else None
    return Played(games, tally, rows if keep_rows else None, failure, time.perf_counter() - began)


def _put_figures_in_turn_order(game: CompiledGame, rows: Matrix) -> None:
    """Reorder each per-player figure, which an engine gives by seat, so that it starts from the first player."""
    for column, figure in enumerate(game.model.figures.values(), SCORES + game.players):
        if figure.seat == 0:
            seats = (rows[:, FIRST, None] + np.arange(game.players)) % game.players
            rows[:, column : column + game.players] = np.take_along_axis(rows, column + seats, axis=1)


def replayed(experiment: Experiment, number: int) -> Match:
    """Play one of the experiment's games again, as a match that can be told and saved."""
    if not experiment.in_bulk:
        return _with_bots(experiment, number, ChoiceLog())[0]
    match = Match(experiment.game, [Seat(name) for name in experiment.game.names], experiment.seed)
    for answer in EngineWithBots(experiment.game).trace(experiment.job(range(0)), number):
        if not match.fault:
            play_answer(match, answer)
    return match


def _with_bots(experiment: Experiment, number: int, log: ChoiceLog, deadline: float = math.inf) -> tuple[Match, Status]:
    game = experiment.game
    seats = [Seat(name, experiment.bot_at(seat, number)) for seat, name in enumerate(game.names)]
    match = Match(game, seats, stream(experiment.seed, "game", number).getrandbits(60))
    players = [Player(experiment.bot_at(seat, number), experiment.think) for seat in range(game.players)]
    while not (match.fault or match.state.is_over or match.turns > game.model.turn_limit):
        if match.state.is_chance:
            match.roll()
            continue
        if time.perf_counter() > deadline:
            return match, Status.TOO_LONG
        state, seat = match.state, match.state.to_move[0]
        option = players[seat].move(match, seat)
        log.note(match.turns, [each.action for each in state.options(seat)], option.action)
        match.play(option)
    if match.fault and not isinstance(match.fault, Unending):
        return match, Status.STUCK if match.entries[-1].clock.is_stuck else Status.FAULT
    if match.fault or match.turns > game.model.turn_limit:
        return match, Status.TOO_LONG
    return match, Status.FINISHED


def _row(match: Match, status: Status) -> list[int]:
    slots = match.state.snapshot.slots
    results = [slots[slot] if status is Status.FINISHED else 0 for slot in row_slots(match.game)]
    chosen = sum(entry.move is not None and entry.move.seat is not None for entry in match.entries)
    return [status, match.turns, match.first, chosen, *results]


def sampled_choices(experiment: Experiment, most: int, paired: bool) -> Tally:
    """Return a tally of the actions offered and taken in a separate sample of games.

    They need games of their own because bulk play never lists most options. The tally holds nothing else.
    """
    if not experiment.is_random:
        return _choices_of_bots(experiment, most, paired)
    game, tally, made = experiment.game, Tally(experiment.players), 0
    walker, start = Walker(game, experiment.seed), np.array(game.program.start, np.int32)
    games = _SAMPLED_GAMES_NATIVE if walker.is_native else _SAMPLED_GAMES_REFERENCE
    for number in range(min(most, games)):
        walker.restart(start, number)
        log, rng = ChoiceLog(), stream(experiment.seed, "sampled choices", number)
        status = walker.walk(NO_ANSWER, Stop.CHOICES)
        while status == Status.PAUSED:
            decision = game.decision(walker.slots[0])
            offered = [action_name(decision, index) for index in walker.options()[:, 0].tolist()]
            answer = rng.randrange(len(offered))
            made += 1
            log.note(walker.turns, offered, offered[answer])
            status = walker.walk(answer, Stop.CHOICES)
        if status == Status.FINISHED:
            tally.add_choices(number, log.summary(walker.turns), paired)
        if made > _SAMPLED_CHOICES:
            break
    return tally


def _choices_of_bots(experiment: Experiment, most: int, paired: bool) -> Tally:
    game, tally, made = experiment.game, Tally(experiment.players), 0
    bots = bot_play_for(game, experiment.job(range(0)))
    games = _SAMPLED_GAMES_NATIVE if bots.is_native else _SAMPLED_GAMES_REFERENCE
    for number in range(min(most // _SAMPLED_SHARE + 1, games)):
        log, status = ChoiceLog(), bots.begin(number)
        while status == Status.PAUSED:
            decision = game.decision(bots.slots[0])
            offered = [action_name(decision, index) for index in bots.options()[:, 0].tolist()]
            answer = bots.choose()
            made += 1
            log.note(bots.turns, offered, offered[answer])
            status = bots.take(answer)
        if status == Status.FINISHED:
            tally.add_choices(number, log.summary(bots.turns), paired)
        if made > _SAMPLED_CHOICES:
            break
    return tally
