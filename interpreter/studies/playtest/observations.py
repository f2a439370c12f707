"""Replays games of sensible bots move by move, and counts who had what, and who was ahead."""

from __future__ import annotations

import time
from collections import Counter, defaultdict

import numpy as np
from attrs import Factory, define, frozen

from ...bots.bulk_play import bot_play_for
from ...core.reference import Answer, padded
from ...engines.engine import Walker
from ...engines.protocol import NO_ANSWER, Status, Stop
from ..batches import Experiment
from .leads import Array, Course
from .things import Thing, things_of
from .yardstick import Yardstick

MOST_OPTIONS = 200  # at a choice with more, the parts of the options that were passed over are not read
_MOST_COURSES = 3_000  # games in which the lead is followed
_MOST_NUMBERS = 8_000_000  # in their positions
_MOST_COUNTED = 120  # things whose numbers are among a position's features


@define
class Uses:
    """Sums over games, of the `times` that players came by one thing, and the `points` that they ended with each time."""

    games: int = 0
    times: int = 0
    points: int = 0
    times_squared: int = 0
    points_squared: int = 0
    products: int = 0

    def add_game(self, times: int, points: int) -> None:
        self.games += 1
        self.times += times
        self.points += points
        self.times_squared += times * times
        self.points_squared += points * points
        self.products += times * points

    def add(self, other: Uses) -> None:
        self.games += other.games
        self.times += other.times
        self.points += other.points
        self.times_squared += other.times_squared
        self.points_squared += other.points_squared
        self.products += other.products

    @property
    def mean(self) -> float:
        return self.points / self.times

    @property
    def error(self) -> float:
        """The standard error of the mean. Games are independent, but the uses within one are not."""
        spread = self.points_squared - 2 * self.mean * self.products + self.mean**2 * self.times_squared
        return float(max(spread, 0.0) ** 0.5 / self.times)


@define
class Offers:
    """How often each thing could be either taken or left, and how often it was then taken."""

    offered: Counter[Thing] = Factory(Counter)
    taken: Counter[Thing] = Factory(Counter)

    def add(self, other: Offers) -> None:
        self.offered.update(other.offered)
        self.taken.update(other.taken)

    def note(self, options: list[tuple[Thing, ...]], taken: tuple[Thing, ...]) -> None:
        if len(options) > 1:
            open_to_choice = set().union(*options) - set(options[0]).intersection(*options)
            self.offered.update(open_to_choice)
            self.taken.update(open_to_choice.intersection(taken))

    def rate(self, thing: Thing) -> float | None:
        return self.taken[thing] / self.offered[thing] if self.offered[thing] else None


@define
class Observations:
    games: int = 0  # that finished
    choices: int = 0  # that had more than one option
    uses: dict[Thing, Uses] = Factory(lambda: defaultdict(Uses))
    offers: Offers = Factory(Offers)
    contests: Offers = Factory(Offers)  # only the offers in which the player chose between actions, and did not decline
    courses: list[Course] = Factory(list)

    def add(self, other: Observations) -> None:
        self.games += other.games
        self.choices += other.choices
        for thing, uses in other.uses.items():
            self.uses[thing].add(uses)
        self.offers.add(other.offers)
        self.contests.add(other.contests)
        room = _MOST_NUMBERS - sum(course.features.size for course in self.courses)
        for course in other.courses:
            if room > 0:
                self.courses.append(course)
            room -= course.features.size


@frozen(eq=False)
class Watched:
    games: range
    observations: Observations
    seconds: float


def watch(experiment: Experiment, yardstick: Yardstick, by_turn: bool, games: range) -> Watched:
    """Observe a batch of games. The lead is measured as each turn begins if `by_turn`, and otherwise at each choice."""
    watcher = _Watcher(experiment, yardstick, by_turn)
    began = time.perf_counter()
    for number in games:
        watcher.watch(number)
    return Watched(games, watcher.seen, time.perf_counter() - began)


class _Watcher:
    def __init__(self, experiment: Experiment, yardstick: Yardstick, by_turn: bool) -> None:
        self._game, self._yardstick, self._by_turn = experiment.game, yardstick, by_turn
        self._things = things_of(self._game)
        self._bots = bot_play_for(self._game, experiment.job(range(0)))
        self._walker = Walker(self._game)
        self._start = np.array(self._game.program.start, np.int32)
        self._times = Counter[tuple[int, Thing]]()  # in this game, by seat
        self._counted = {thing: at for at, thing in enumerate(self._things.countable(_MOST_COUNTED))}
        self._counts = np.zeros((self._game.players, len(self._counted)), np.float32)  # the same, of those things
        self.seen = Observations()

    def watch(self, number: int) -> None:
        """Replay and count one game. What the last move brings is not counted as held, since it comes too late."""
        walker, things = self._walker, self._things
        self._times.clear()
        self._counts[:] = 0
        walker.restart(self._start, number)
        status, held = walker.walk(NO_ANSWER, Stop.PAUSES), self._start[things.slots]
        steps, turn, order = list[Array](), 0, None
        follows_lead = self._yardstick.has_rivals and number < _MOST_COURSES
        for answer in self._bots.trace(number):
            if status != Status.PAUSED:
                break
            before, held = held, walker.slots[things.slots]
            for seat, thing, many in things.arrivals(before, held):
                self._count(seat, thing, many)
            is_step = walker.turns != turn if self._by_turn else not isinstance(answer, int)
            if is_step and follows_lead:
                turn, order = walker.turns, self._turn_order() if order is None else order
                steps.append(self._position(order))
            status = walker.walk(self._noted(answer), Stop.PAUSES)
        if status == Status.FINISHED:
            self._settle(steps)

    def _count(self, seat: int, thing: Thing, many: int = 1) -> None:
        self._times[seat, thing] += many
        if thing in self._counted:
            self._counts[seat, self._counted[thing]] += many

    def _turn_order(self) -> Array:
        """Return a row for each seat, with a 1 at its place in turn order, counting from the active player."""
        active = self._walker.slots.item(self._game.layout.active)
        return np.roll(np.eye(self._game.players, dtype=np.float32), active, axis=0)

    def _position(self, order: Array) -> Array:
        """Return each seat's features: the judge's opinion, its place in turn order, the judge's measures, its things."""
        self._bots.slots[:] = self._walker.slots
        opinion = np.log(np.maximum(self._bots.chances(), 1e-6))[:, None]
        return np.concatenate([opinion, order, self._bots.features(), self._counts], axis=1, dtype=np.float32)

    def _noted(self, answer: Answer) -> int:
        """Count what an answer takes and passes over. Return the answer in the form that the walker takes."""
        walker, things = self._walker, self._things
        pause = walker.slots.item(0)
        if isinstance(answer, int):
            if pause in things.draws and walker.turns:
                self._count(walker.slots.item(self._game.layout.active), (things.draws[pause], answer))
            return answer
        rows: list[list[int]] = walker.options().tolist()
        place = rows.index(list(padded(answer, len(rows[0]))))
        if len(rows) <= MOST_OPTIONS:
            options = things.in_options(walker.slots, rows)
            taken = offer_taken = options[place]
        else:
            [taken] = things.in_options(walker.slots, [rows[place]])
            options = [(things.action_of(pause, index),) for index in {row[0] for row in rows}]
            offer_taken = taken[:1]
        self.seen.choices += len(rows) > 1
        self.seen.offers.note(options, offer_taken)
        if answer[0] >= 0:
            decline = (things.action_of(pause, -1),)
            self.seen.contests.note([each for each in options if each != decline], offer_taken)
        is_partial = answer[0] >= 0 and self._game.decision(pause).actions[answer[0]].is_partial
        for thing in taken[1:] if is_partial else taken:
            self._count(walker.seat, thing)
        return place

    def _settle(self, steps: list[Array]) -> None:
        game, slots = self._game, self._walker.slots
        winners = slots.item(game.layout.winners)
        by_seat = self._yardstick.points(winners, slots[game.layout.scores.start :][: game.players].tolist())
        times, points = Counter[Thing](), Counter[Thing]()
        for (seat, thing), many in self._times.items():
            times[thing] += many
            points[thing] += many * by_seat[seat]
        for thing, many in times.items():
            self.seen.uses[thing].add_game(many, points[thing])
        self.seen.games += 1
        if steps and winners not in (0, game.everyone):
            width = steps[0].shape[1]
            widths = sorted({1, 1 + game.players, width - len(self._counted), width})
            self.seen.courses.append(Course.of(steps, winners, widths))
