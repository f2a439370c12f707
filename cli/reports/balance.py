"""What a simulation found, as labelled estimates. The text, the page and the comparison all show these."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterable, Sequence

from attrs import field, frozen

from gdl.diagnostics import listed
from gdl.interpreter.lowering.phases import RAN_ITS_COURSE
from gdl.interpreter.studies.estimates import FEW, Estimate, Sample
from gdl.interpreter.studies.figures import figures
from gdl.interpreter.studies.pairing import Measure, Series
from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Tally, Unit, unit_for
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import changed_settings, counted, ordinal, ordinals, spoken

_MOST_BARS = 14  # in a histogram

# The titles of topics.
LENGTH = "Length"  # it has the histogram
WINS, WINS_BY_BOT = "Wins by turn order", "Wins by bot"
SCORES, SCORES_BY_BOT = "Scores by turn order", "Scores by bot"
ENDINGS, STOPS = "How games ended", "How games stopped"
FIGURES, CHOICES = "Figures", "Choices in a game"
# The labels of rows that close their topic.
NOBODY = "nobody"
NO_CHOICE = "turns with no choice"
UNFINISHED = "unfinished"

NO_LENGTH = "It has no turns and no choices."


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
    stopped = ["Stopped early: these are the games played so far."] if simulation.interrupted else []
    return [*stopped, *mishaps(simulation)]


def mishaps(simulation: Simulation) -> list[str]:
    tally, limit = simulation.tally, simulation.experiment.game.model.turn_limit
    lines = []
    if endless := tally.games - tally.finished - tally.failed:
        lines.append(
            f"{counted(endless, 'game')} did not end within {limit:,} turns, or never ended a turn, and"
            f" {'is' if endless == 1 else 'are'} left out of the figures. `gdl test` looks for the cause."
        )
    if tally.failed:
        lines.append(f"{counted(tally.failed, 'game')} stopped with an error, left out of the figures.")
    return lines


def advice(simulation: Simulation) -> str:
    """Where to get better figures than those of random play. A game with no choices has none."""
    if not (simulation.experiment.is_random and simulation.experiment.game.lowered.decisions):
        return ""
    return (
        "These figures are of random play, and players who try may get very different ones."
        " For those, add `--bots sensible`, or run `gdl playtest`."
    )


def topics(simulation: Simulation, beside: Sequence[Tally] = ()) -> list[Topic]:
    """Those that have something to say, in the order of the report. Its length can be compared with those `beside`."""
    tally = simulation.tally
    if not tally.finished:
        return [Topic(LENGTH, _unfinished(tally))]
    model = simulation.experiment.game.model
    found = [_wins_by_place(tally)]
    if len(set(simulation.experiment.bots)) > 1:
        found.append(_wins_by_bot(simulation))
    series = tally.groups.series
    found.append(_length(tally, beside))
    if model.score:
        scores = [
            Row(name, tally.column(place).mean(), series(Measure.COLUMN, place))
            for place, name in enumerate(ordinals(tally.players))
        ]
        found.append(Topic(SCORES, scores))
    if model.score and len(set(simulation.experiment.bots)) > 1:
        scores = [
            Row(name, tally.bot_score(bot).mean(), series(Measure.SCORE_BY_BOT, bot))
            for bot, name in enumerate(_bot_names(simulation))
        ]
        found.append(Topic(SCORES_BY_BOT, scores))
    ending_rows = [
        Row(spoken(name), tally.proportion(tally.endings[at]), series(Measure.ENDING, at), is_share=True)
        for name, at in _ending_numbers(simulation).items()
    ]
    found.append(Topic(ENDINGS, ending_rows))
    stop_rows = [
        Row(spoken(name), tally.proportion(tally.stops[at]), series(Measure.STOP, at), is_share=True)
        for name, at in _stop_numbers(simulation).items()
    ]
    found.append(Topic(STOPS, stop_rows))
    found.append(_figures(simulation))
    if tally.choices.idle.count:
        found.append(_choices(simulation))
    return [topic for topic in found if topic.rows or topic.note]


def _unfinished(tally: Tally) -> list[Row]:
    unfinished = tally.games - tally.finished
    if not unfinished:
        return []
    series = tally.groups.series(Measure.UNFINISHED, among=Measure.PLAYED)
    return [Row(UNFINISHED, Sample(tally.games, unfinished, unfinished).share(), series, is_share=True)]


def _wins_by_place(tally: Tally) -> Topic:
    places = ordinals(tally.players)
    draws = Row(NOBODY, tally.proportion(tally.by_place[0]), tally.groups.series(Measure.NO_WINNER), is_share=True)
    rows = [*_shares(tally, tally.by_place, Measure.WIN_BY_PLACE, places), draws]
    return Topic(WINS, rows, _verdict(tally, tally.by_place, places, "seat"))


def _bot_names(simulation: Simulation) -> list[str]:
    return [f"{number}. {kind}" for number, kind in enumerate(simulation.experiment.bots, 1)]


def _wins_by_bot(simulation: Simulation) -> Topic:
    tally, bots = simulation.tally, _bot_names(simulation)
    rows = _shares(tally, tally.by_bot, Measure.WIN_BY_BOT, bots)
    return Topic(WINS_BY_BOT, rows, _verdict(tally, tally.by_bot, bots, "bot"))


def _shares(tally: Tally, winners: Counter[int], measure: Measure, names: list[str]) -> list[Row]:
    return [
        Row(names[place], share, tally.groups.series(measure, place), is_share=True, is_seat_share=True)
        for place, share in enumerate(tally.shares(winners))
    ]


def _verdict(tally: Tally, winners: Counter[int], names: list[str], what: str) -> str:
    if tally.players > 1 and tally.finished < FEW:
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


def _length(tally: Tally, beside: Sequence[Tally]) -> Topic:
    """A game that has turns is also measured in choices, if it is beside one that has none."""
    if not (unit := unit_for([tally, *beside])):
        return Topic(LENGTH, _unfinished(tally), NO_LENGTH)
    measures = {Unit.TURNS: Measure.TURNS, Unit.CHOICES: Measure.CHOICES}
    rows = [
        Row(each.value, tally.length(each).mean(), tally.groups.series(measure))
        for each, measure in measures.items()
        if each in (unit, unit_for([tally]))
    ]
    counts = tally.lengths(unit)
    ends = f"The shortest took {counted(min(counts), unit.singular)} and the longest {max(counts):,}"
    note = f"{ends}; the standard deviation is {tally.length(unit).deviation:,.2f}."
    return Topic(LENGTH, [*rows, *_unfinished(tally)], note)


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


def _figures(simulation: Simulation) -> Topic:
    """A figure that applied to no game has no row."""
    tally, model = simulation.tally, simulation.experiment.game.model
    rows, partial = [], dict[int, list[str]]()
    for at, (name, found) in enumerate(figures(model, tally).items(), tally.players):
        stem, _, key = name.partition(".")
        if (seat := model.figures[name].seat) is not None:
            key = ordinal(seat + 1)
        label = spoken(f"{stem}: {key}" if key else stem)
        if found.games:
            series = tally.groups.series(Measure.COLUMN, at, among=Measure.APPLIES)
            rows.append(Row(label, found.estimate, series, is_share=found.is_share))
        if found.games < tally.finished:
            partial.setdefault(found.games, []).append(f'"{label}"')
    notes = [f"{counted(games, 'game')} counted for {listed(labels)}." for games, labels in partial.items()]
    return Topic(FIGURES, rows, " ".join(notes))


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
    if any(simulation.tally.turn_counts):
        rows.append(Row(NO_CHOICE, choices.idle.mean(), series(Measure.IDLE)))
    note = f"From a separate sample of {counted(choices.idle.count, 'game')}." if simulation.experiment.in_bulk else ""
    return Topic(CHOICES, rows, note if rows else "")


@frozen
class Bar:
    label: str
    games: int


def histogram_title(tallies: Iterable[Tally]) -> str:
    """Return the heading of these tallies' histograms, or nothing if they have no length to draw."""
    unit = unit_for(tallies)
    return f"Games by their number of {unit}" if unit else ""


def histogram(tally: Tally, beside: Sequence[Tally] = ()) -> list[Bar]:
    """Games by their length, in bars 1, 2, 5, 10, 20... units wide. The longest thousandth all go in the last bar.

    The bars also suit the tallies that it is drawn `beside`, so all of those get the same ones.
    """
    unit = unit_for([tally, *beside])
    if not (tally.finished and unit):
        return []
    drawn = [each for each in (tally, *beside) if each.finished]
    shortest, longest = min(min(each.lengths(unit)) for each in drawn), max(max(each.lengths(unit)) for each in drawn)
    cutoff = max(length_at(each, unit, 0.999) for each in drawn)
    widths = (step * 10**power for power in range(10) for step in (1, 2, 5))
    width = next(width for width in widths if (cutoff - shortest) // width < _MOST_BARS)
    games = Counter[int]()
    for length, count in tally.lengths(unit).items():
        games[min(length, cutoff) // width] += count

    def label(bar: int) -> str:
        low, high = bar * width, (bar + 1) * width - 1
        if bar == cutoff // width and longest > high:
            return f"{low}+"
        return f"{low}-{high}" if width > 1 else str(low)

    return [Bar(label(bar), games[bar]) for bar in range(shortest // width, cutoff // width + 1)]


def lengths(tallies: Sequence[Tally]) -> tuple[list[str], list[list[float]]]:
    """The labels of bars that suit all these tallies, and for each tally its share of games in each bar."""
    labels = [bar.label for bar in histogram(tallies[0], tallies)] if tallies else []
    return labels, [[bar.games / tally.finished for bar in histogram(tally, tallies)] for tally in tallies]


def length_at(tally: Tally, unit: Unit, quantile: float) -> int:
    """The fewest turns or choices within which that share of the finished games had ended."""
    ended, counts = 0, tally.lengths(unit)
    for length in sorted(counts):
        ended += counts[length]
        if ended >= tally.finished * quantile:
            return length
    return max(counts)
