"""The statistics of a simulation, grouped by topic. The reports of simulate, compare and playtest all show these."""

from __future__ import annotations

import enum
import functools
import math
from collections import Counter
from collections.abc import Mapping, Sequence

from attrs import field, frozen

from gdl.diagnostics import listed
from gdl.interpreter.lowering.statements.turns import RAN_ITS_COURSE
from gdl.interpreter.runtime.state import DECLINE
from gdl.interpreter.studies.estimates import FEW, Estimate, Sample
from gdl.interpreter.studies.pairing import Measure, Series
from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Tally, Unit, figures, unit_for
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import changed_settings, counted, ordinal, ordinals, spoken
from .document import BarChart, Block, Section

_MOST_BARS = 14  # in a histogram

NO_LENGTH = "It has no turns and no choices."


class Topic(enum.StrEnum):
    """A group of statistics. Its value is its heading, and also its key in the JSON of a comparison."""

    WINS = "Wins by turn order"
    WINS_BY_BOT = "Wins by bot"
    LENGTH = "Length"
    SCORES = "Scores by turn order"
    SCORES_BY_BOT = "Scores by bot"
    ENDINGS = "How games ended"
    STOPS = "How games stopped"
    FIGURES = "Figures"
    CHOICES = "Choices in a game"


@frozen
class Statistic:
    label: str
    estimate: Estimate
    series: Series  # the sums by which it is paired with the same statistic of another simulation
    is_share: bool = field(default=False, kw_only=True)  # shown as a percentage
    is_seat_share: bool = field(
        default=False, kw_only=True
    )  # one seat's share of the wins, which shrinks as players are added

    def number(self, value: float) -> str:
        """Write a value of this statistic, as a percentage if it is a share."""
        return self.points(value) + ("%" if self.is_share and math.isfinite(value) else "")

    def points(self, value: float, sign: str = "") -> str:
        """Write a difference or a margin of this statistic, in percentage points if it is a share."""
        return "?" if math.isinf(value) else f"{100 * value if self.is_share else value:{sign}z,.2f}"

    @property
    def margin(self) -> str:
        return f"±{self.points(self.estimate.margin)}"

    @property
    def value(self) -> str:
        return self.number(self.estimate.value)

    @property
    def interval(self) -> str:
        return f"{self.number(self.estimate.low)} to {self.number(self.estimate.high)}"


@frozen
class Group:
    """The statistics of one topic."""

    topic: Topic
    statistics: list[Statistic]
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
    """Return advice on getting better figures than those of random play, or "" if there are none to get."""
    if not (simulation.experiment.is_random and simulation.experiment.game.lowered.decisions):
        return ""
    return (
        "These figures are of random play, and players who try may get very different ones."
        " For those, add `--bots sensible`, or run `gdl playtest`."
    )


def groups(simulation: Simulation, beside: Sequence[Tally] = ()) -> list[Group]:
    """Return the groups that have something to say, in the order of the report.

    The length of a game is given in a unit that also suits the tallies that are reported `beside` this one.
    """
    tally = simulation.tally
    if not tally.finished:
        return [Group(Topic.LENGTH, _unfinished(tally))]
    model = simulation.experiment.game.model
    found = [_wins_by_place(tally)]
    if len(set(simulation.experiment.bots)) > 1:
        found.append(_wins_by_bot(simulation))
    series = tally.groups.series
    found.append(_length(tally, beside))
    if model.score:
        scores = [
            Statistic(name, tally.column(place).mean(), series(Measure.COLUMN, place))
            for place, name in enumerate(ordinals(tally.players))
        ]
        found.append(Group(Topic.SCORES, scores))
    if model.score and len(set(simulation.experiment.bots)) > 1:
        scores = [
            Statistic(name, tally.bot_score(bot).mean(), series(Measure.SCORE_BY_BOT, bot))
            for bot, name in enumerate(_bot_names(simulation))
        ]
        found.append(Group(Topic.SCORES_BY_BOT, scores))
    ending_rows = [
        Statistic(spoken(name), tally.proportion(tally.endings[at]), series(Measure.ENDING, at), is_share=True)
        for name, at in _ending_numbers(simulation).items()
    ]
    found.append(Group(Topic.ENDINGS, ending_rows))
    stop_rows = [
        Statistic(spoken(name), tally.proportion(tally.stops[at]), series(Measure.STOP, at), is_share=True)
        for name, at in _stop_numbers(simulation).items()
    ]
    found.append(Group(Topic.STOPS, stop_rows))
    found.append(_figures(simulation))
    if tally.choices.idle.count:
        found.append(_choices(simulation))
    return [group for group in found if group.statistics or group.note]


def _unfinished(tally: Tally) -> list[Statistic]:
    unfinished = tally.games - tally.finished
    if not unfinished:
        return []
    series = tally.groups.series(Measure.UNFINISHED, among=Measure.PLAYED)
    return [Statistic("unfinished", Sample(tally.games, unfinished, unfinished).share(), series, is_share=True)]


def _wins_by_place(tally: Tally) -> Group:
    places = ordinals(tally.players)
    draws = Statistic(
        "nobody", tally.proportion(tally.by_place[0]), tally.groups.series(Measure.NO_WINNER), is_share=True
    )
    rows = [*_shares(tally, tally.by_place, Measure.WIN_BY_PLACE, places), draws]
    return Group(Topic.WINS, rows, _verdict(tally, tally.by_place, places, "seat"))


def _bot_names(simulation: Simulation) -> list[str]:
    return [f"{number}. {kind}" for number, kind in enumerate(simulation.experiment.bots, 1)]


def _wins_by_bot(simulation: Simulation) -> Group:
    tally, bots = simulation.tally, _bot_names(simulation)
    rows = _shares(tally, tally.by_bot, Measure.WIN_BY_BOT, bots)
    return Group(Topic.WINS_BY_BOT, rows, _verdict(tally, tally.by_bot, bots, "bot"))


def _shares(tally: Tally, winners: Counter[int], measure: Measure, names: list[str]) -> list[Statistic]:
    return [
        Statistic(names[place], share, tally.groups.series(measure, place), is_share=True, is_seat_share=True)
        for place, share in enumerate(tally.shares(winners))
    ]


def _verdict(tally: Tally, winners: Counter[int], names: list[str], what: str) -> str:
    if tally.players > 1 and tally.finished < FEW:
        return f"These are too few games to tell whether any {what} has an edge."
    if tally.players == 1 or not any(winners):
        return ""
    if {seats for seats, games in winners.items() if seats and games} == {everyone := (1 << tally.players) - 1}:
        together = tally.proportion(winners[everyone]).value
        return f"The players always won or lost together, and won {together:.2%} of games. Above, each has an even share of that."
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


def _length(tally: Tally, beside: Sequence[Tally]) -> Group:
    """Return the mean length. A game with turns is also measured in choices if a game `beside` it has no turns."""
    if not (unit := unit_for([tally, *beside])):
        return Group(Topic.LENGTH, _unfinished(tally), NO_LENGTH)
    measures = {Unit.TURNS: Measure.TURNS, Unit.CHOICES: Measure.CHOICES}
    rows = [
        Statistic(each.value, tally.length(each).mean(), tally.groups.series(measure))
        for each, measure in measures.items()
        if each in (unit, unit_for([tally]))
    ]
    counts = tally.lengths(unit)
    ends = f"The shortest took {counted(min(counts), unit.singular)} and the longest {max(counts):,}"
    note = f"{ends}; the standard deviation is {tally.length(unit).deviation:,.2f}."
    return Group(Topic.LENGTH, [*rows, *_unfinished(tally)], note)


def endings(simulation: Simulation) -> dict[str, Estimate]:
    """Return the share of games that ended in each way."""
    tally = simulation.tally
    return {name: tally.proportion(tally.endings[at]) for name, at in _ending_numbers(simulation).items()}


def _ending_numbers(simulation: Simulation) -> dict[str, int]:
    numbers = {claim.name: at for at, claim in enumerate(simulation.experiment.game.lowered.endings, 1)}
    if simulation.tally.endings[0]:
        numbers[RAN_ITS_COURSE] = 0
    return numbers


def stops(simulation: Simulation) -> dict[str, Estimate]:
    """Return the share of games that each cause stopped. A win that is settled after play is in `endings` only."""
    tally = simulation.tally
    return {name: tally.proportion(tally.stops[at]) for name, at in _stop_numbers(simulation).items()}


def _stop_numbers(simulation: Simulation) -> dict[str, int]:
    """Return the index of each cause that stopped at least one game, by its name."""
    names = simulation.experiment.game.lowered.stops
    return {printable(names[at]): at for at in sorted(simulation.tally.stops)}


def _figures(simulation: Simulation) -> Group:
    """Return the figures that the rule file declares, except any that applied to no game."""
    tally, model = simulation.tally, simulation.experiment.game.model
    rows, partial = [], dict[int, list[str]]()
    for at, (name, found) in enumerate(figures(model, tally).items(), tally.players):
        stem, _, key = name.partition(".")
        if (seat := model.figures[name].seat) is not None:
            key = ordinal(seat + 1)
        label = spoken(f"{stem}: {key}" if key else stem)
        if found.games:
            series = tally.groups.series(Measure.COLUMN, at, among=Measure.APPLIES)
            rows.append(Statistic(label, found.estimate, series, is_share=found.is_share))
        if found.games < tally.finished:
            partial.setdefault(found.games, []).append(f'"{label}"')
    notes = [f"{counted(games, 'game')} counted for {listed(labels)}." for games, labels in partial.items()]
    return Group(Topic.FIGURES, rows, " ".join(notes))


def actions(simulation: Simulation) -> list[str]:
    entries = simulation.experiment.game.model.rules.entries
    names = [name for name, entry in entries.items() if isinstance(entry.declaration, t.Action)]
    if DECLINE in simulation.tally.choices.offered:
        names.append(DECLINE)
    return names


def _choices(simulation: Simulation) -> Group:
    choices = simulation.tally.choices
    series = functools.partial(simulation.tally.groups.series, among=Measure.LOGGED)
    rows = []
    for name in actions(simulation):
        rows.append(
            Statistic(f"{spoken(name)} offered", choices.per_game(choices.offered, name), series(Measure.OFFERED, name))
        )
        rows.append(
            Statistic(f"{spoken(name)} taken", choices.per_game(choices.taken, name), series(Measure.TAKEN, name))
        )
    if any(simulation.tally.turn_counts):
        rows.append(Statistic("turns with no choice", choices.idle.mean(), series(Measure.IDLE)))
    note = f"From a separate sample of {counted(choices.idle.count, 'game')}." if simulation.experiment.in_bulk else ""
    return Group(Topic.CHOICES, rows, note if rows else "")


def histogram(tallies: Mapping[str, Tally], beside: Sequence[Tally] = ()) -> BarChart | None:
    """Chart the games of each tally by their length, or return None if there are no lengths to chart.

    The bars are 1, 2, 5, 10, 20... units wide, and the longest thousandth of the games all go in the last bar. They are
    chosen to suit the tallies `beside` these as well, so that the charts of all those can be compared.
    """
    drawn = {name: tally for name, tally in tallies.items() if tally.finished}
    everyone = [tally for tally in (*drawn.values(), *beside) if tally.finished]
    if not (drawn and (unit := unit_for(everyone))):
        return None
    lengths = [length for tally in everyone for length in tally.lengths(unit)]
    shortest, cutoff = min(lengths), max(length_at(tally, unit, 0.999) for tally in everyone)
    widths = (step * 10**power for power in range(10) for step in (1, 2, 5))
    width = next(width for width in widths if (cutoff - shortest) // width < _MOST_BARS)
    bars = range(shortest // width, cutoff // width + 1)

    def label(bar: int) -> str:
        low, high = bar * width, (bar + 1) * width - 1
        if bar == bars[-1] and max(lengths) > high:
            return f"{low}+"
        return f"{low}-{high}" if width > 1 else str(low)

    def shares(tally: Tally) -> list[float]:
        games = Counter[int]()
        for length, count in tally.lengths(unit).items():
            games[min(length, cutoff) // width] += count
        return [games[bar] / tally.finished for bar in bars]

    series = {name: shares(tally) for name, tally in drawn.items()}
    longest = max(share for tally in everyone for share in shares(tally))
    return BarChart(f"Games by their number of {unit}", list(map(label, bars)), series, longest)


def histogram_section(simulations: Mapping[str, Simulation]) -> list[Block]:
    """Return a section with the simulations' histograms side by side, if there are any."""
    chart = histogram({name: each.tally for name, each in simulations.items()})
    return [Section(chart.title, [chart])] if chart else []


def length_at(tally: Tally, unit: Unit, quantile: float) -> int:
    """Return the fewest turns or choices within which the share `quantile` of the finished games had ended."""
    ended, counts = 0, tally.lengths(unit)
    for length in sorted(counts):
        ended += counts[length]
        if ended >= tally.finished * quantile:
            return length
    return max(counts)
