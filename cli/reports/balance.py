"""What a simulation found, as labelled estimates. The text, the page and the comparison all show these."""

from __future__ import annotations

import functools
import math
from collections import Counter

from attrs import field, frozen

from gdl.diagnostics import listed
from gdl.interpreter.lowering.phases import RAN_ITS_COURSE
from gdl.interpreter.studies.estimates import Estimate, Sample
from gdl.interpreter.studies.pairing import Measure, Series
from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Tally
from gdl.model.types import TRUTH
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import changed_settings, counted, ordinals, spoken

_MOST_BARS = 14  # in a histogram
_FEW = 30  # games; with fewer, no edge is called real

LENGTH = "Length"  # the title of the topic that has the histogram
# The labels of rows that close their topic.
NOBODY = "nobody"
NO_CHOICE = "turns with no choice"


@frozen
class Row:
    label: str
    estimate: Estimate
    series: Series  # pairs it with the same row of another simulation
    is_share: bool = field(default=False, kw_only=True)  # shown as a percentage
    is_seat_share: bool = field(default=False, kw_only=True)  # so it shrinks as players are added

    def number(self, value: float, signed: bool = False) -> str:
        if math.isinf(value):
            return "?"
        form = "+z,.2f" if signed else "z,.2f"
        if self.is_share:
            return f"{value * 100:{form}}%"
        return f"{value:{form}}"

    @property
    def value(self) -> str:
        return self.number(self.estimate.value)

    @property
    def interval(self) -> str:
        return f"{self.number(self.estimate.low)} to {self.number(self.estimate.high)}"


@frozen
class Topic:
    """The rows under one heading of a report."""

    title: str
    rows: list[Row]
    note: str = ""


def summary(simulation: Simulation) -> str:
    experiment = simulation.experiment
    bots = "random play" if experiment.is_random else f"bots {', '.join(experiment.bots)}"
    parts = [counted(simulation.tally.games, "game"), counted(experiment.players, "player")]
    parts += [*changed_settings(experiment.game.model), bots]
    return f"{', '.join(parts)} (--seed {experiment.seed})"


def cautions(simulation: Simulation) -> list[str]:
    tally, limit = simulation.tally, simulation.experiment.game.model.turn_limit
    lines = []
    if simulation.interrupted:
        lines.append("Stopped early: these are the games played so far.")
    if endless := tally.games - tally.finished - tally.failed:
        lines.append(
            f"{counted(endless, 'game')} did not end within {limit:,} turns, or never ended a turn, and"
            f" {'is' if endless == 1 else 'are'} left out of the figures. `gdl test` looks for the cause."
        )
    if tally.failed:
        lines.append(f"{counted(tally.failed, 'game')} stopped with an error, left out of the figures.")
    return lines


def topics(simulation: Simulation) -> list[Topic]:
    """Those that have something to say, in the order of the report."""
    tally = simulation.tally
    if not tally.finished:
        return [Topic(LENGTH, _unfinished(tally))]
    model = simulation.experiment.game.model
    found = [_wins_by_place(tally)]
    if len(set(simulation.experiment.bots)) > 1:
        found.append(_wins_by_bot(simulation))
    series = tally.groups.series
    turns = Row("turns", tally.turns.mean(), series(Measure.TURNS))
    found.append(Topic(LENGTH, [turns, *_unfinished(tally)], _length_note(tally)))
    if model.score:
        scores = [
            Row(name, tally.column(place).mean(), series(Measure.COLUMN, place))
            for place, name in enumerate(ordinals(tally.players))
        ]
        found.append(Topic("Scores by turn order", scores))
    ending_rows = [
        Row(spoken(name), tally.proportion(tally.endings[at]), series(Measure.ENDING, at), is_share=True)
        for name, at in _ending_numbers(simulation).items()
    ]
    found.append(Topic("How games ended", ending_rows))
    stop_rows = [
        Row(spoken(name), tally.proportion(tally.stops[at]), series(Measure.STOP, at), is_share=True)
        for name, at in _stop_numbers(simulation).items()
    ]
    found.append(Topic("How games stopped", stop_rows))
    figure_rows = [
        Row(spoken(name), estimate, series(Measure.COLUMN, at), is_share=model.figures[name].type is TRUTH)
        for at, (name, estimate) in enumerate(figures(simulation).items(), tally.players)
    ]
    found.append(Topic("Figures", figure_rows))
    if tally.choices.idle.count:
        found.append(_choices(simulation))
    return [topic for topic in found if topic.rows]


def _unfinished(tally: Tally) -> list[Row]:
    unfinished = tally.games - tally.finished
    if not unfinished:
        return []
    series = tally.groups.series(Measure.UNFINISHED, among=Measure.PLAYED)
    return [Row("unfinished", Sample(tally.games, unfinished, unfinished).share(), series, is_share=True)]


def _wins_by_place(tally: Tally) -> Topic:
    places = ordinals(tally.players)
    draws = Row(NOBODY, tally.proportion(tally.by_place[0]), tally.groups.series(Measure.NO_WINNER), is_share=True)
    rows = [*_shares(tally, tally.by_place, Measure.WIN_BY_PLACE, places), draws]
    return Topic("Wins by turn order", rows, _verdict(tally, tally.by_place, places, "seat"))


def _wins_by_bot(simulation: Simulation) -> Topic:
    tally = simulation.tally
    bots = [f"{number}. {kind}" for number, kind in enumerate(simulation.experiment.bots, 1)]
    rows = _shares(tally, tally.by_bot, Measure.WIN_BY_BOT, bots)
    return Topic("Wins by bot", rows, _verdict(tally, tally.by_bot, bots, "bot"))


def _shares(tally: Tally, winners: Counter[int], measure: Measure, names: list[str]) -> list[Row]:
    return [
        Row(names[place], share, tally.groups.series(measure, place), is_share=True, is_seat_share=True)
        for place, share in enumerate(tally.shares(winners))
    ]


def _verdict(tally: Tally, winners: Counter[int], names: list[str], what: str) -> str:
    if tally.players > 1 and tally.finished < _FEW:
        return f"These are too few games to tell whether any {what} has an edge."
    if tally.players == 1 or not any(winners):
        return ""
    edges = dict(zip(names, tally.edges(winners), strict=True))
    real = [
        f"{name} wins {abs(edge.value) * 100:.2f} points {'more' if edge.value > 0 else 'less'}"
        for name, edge in edges.items()
        if edge.excludes_zero
    ]
    if real:
        return f"The edge is real, not luck: against an even share, {listed(real)}."
    most = max(abs(edge.value) + edge.margin for edge in edges.values())
    return f"No {what} has an edge that these games can tell from luck. Any edge is under {most * 100:.2f} points."


def _length_note(tally: Tally) -> str:
    lengths = f"The shortest took {counted(min(tally.lengths), 'turn')} and the longest {max(tally.lengths):,}"
    return f"{lengths}; the standard deviation is {tally.turns.deviation:,.2f}."


def endings(simulation: Simulation) -> dict[str, Estimate]:
    """The share of games that ended in each way."""
    tally = simulation.tally
    return {name: tally.proportion(tally.endings[at]) for name, at in _ending_numbers(simulation).items()}


def _ending_numbers(simulation: Simulation) -> dict[str, int]:
    numbers = {claim.name: at for at, claim in enumerate(simulation.experiment.game.lowered.endings, 1)}
    if simulation.tally.endings[0]:
        numbers[RAN_ITS_COURSE] = 0
    return numbers


def stops(simulation: Simulation) -> dict[str, Estimate]:
    """The share of games in which each thing stopped play. A win that is settled afterwards is among `endings`."""
    tally = simulation.tally
    return {name: tally.proportion(tally.stops[at]) for name, at in _stop_numbers(simulation).items()}


def _stop_numbers(simulation: Simulation) -> dict[str, int]:
    """Those that stopped some game. The others include the wins after play, which never can."""
    names = simulation.experiment.game.lowered.stops
    return {printable(names[at]): at for at in sorted(simulation.tally.stops)}


def figures(simulation: Simulation) -> dict[str, Estimate]:
    """For each `figure` of the rule file, its mean, or how often it was true."""
    tally, declared = simulation.tally, simulation.experiment.game.model.figures
    samples = {name: tally.column(at) for at, name in enumerate(declared, tally.players)}
    return {name: each.share() if declared[name].type is TRUTH else each.mean() for name, each in samples.items()}


def actions(simulation: Simulation) -> list[str]:
    entries = simulation.experiment.game.model.rules.entries
    names = [name for name, entry in entries.items() if isinstance(entry.declaration, t.Action)]
    if "decline" in simulation.tally.choices.offered:
        names.append("decline")
    return names


def _choices(simulation: Simulation) -> Topic:
    choices = simulation.tally.choices
    series = functools.partial(simulation.tally.groups.series, among=Measure.LOGGED)
    rows = []
    for name in actions(simulation):
        rows.append(
            Row(f"{spoken(name)} offered", choices.per_game(choices.offered, name), series(Measure.OFFERED, name))
        )
        rows.append(Row(f"{spoken(name)} taken", choices.per_game(choices.taken, name), series(Measure.TAKEN, name)))
    rows.append(Row(NO_CHOICE, choices.idle.mean(), series(Measure.IDLE)))
    note = f"From a separate sample of {counted(choices.idle.count, 'game')}." if simulation.experiment.in_bulk else ""
    return Topic("Choices in a game", rows, note)


@frozen
class Bar:
    label: str
    games: int


def histogram(tally: Tally) -> list[Bar]:
    """Games by their length, in bars 1, 2, 5, 10, 20... turns wide. The longest thousandth all go in the last bar."""
    if not tally.finished:
        return []
    shortest, longest = min(tally.lengths), max(tally.lengths)
    cutoff = _length_at(tally, 0.999)
    widths = (step * 10**power for power in range(10) for step in (1, 2, 5))
    width = next(width for width in widths if (cutoff - shortest) // width < _MOST_BARS)
    games = Counter[int]()
    for length, count in tally.lengths.items():
        games[min(length, cutoff) // width] += count

    def label(bar: int) -> str:
        low, high = bar * width, (bar + 1) * width - 1
        if bar == max(games) and longest > high:
            return f"{low}+"
        return f"{low}-{high}" if width > 1 else str(low)

    return [Bar(label(bar), games[bar]) for bar in range(min(games), max(games) + 1)]


def _length_at(tally: Tally, quantile: float) -> int:
    """The fewest turns within which that share of the finished games had ended."""
    ended = 0
    for length in sorted(tally.lengths):
        ended += tally.lengths[length]
        if ended >= tally.finished * quantile:
            return length
    return max(tally.lengths)
