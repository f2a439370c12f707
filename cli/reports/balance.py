"""What a simulation found, as labelled estimates. The text, the page and the comparison all show these."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from attrs import frozen

from gdl.diagnostics import listed
from gdl.interpreter.studies.estimates import Estimate, Sample
from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Tally
from gdl.things import TRUTH

from ..display.wording import counted, ordinal, spoken

_BARS = 12
_FEW = 30  # games; with fewer, no edge is called real


@frozen
class Row:
    label: str
    estimate: Estimate
    is_share: bool

    def number(self, value: float, signed: bool = False) -> str:
        if math.isinf(value):
            return "?"
        return f"{value * 100 if self.is_share else value:{'+' * signed}z,.2f}{'%' * self.is_share}"

    @property
    def value(self) -> str:
        return self.number(self.estimate.value)

    @property
    def interval(self) -> str:
        return f"{self.number(self.estimate.low)} to {self.number(self.estimate.high)}"


@frozen
class Group:
    title: str
    rows: list[Row]
    note: str = ""


def summary(simulation: Simulation) -> str:
    order, tally = simulation.experiment, simulation.tally
    settings = [
        f"{name} = {each.value}" for name, each in order.game.model.settings.items() if each.value != each.default
    ]
    bots = "random play" if order.is_random else f"bots {', '.join(order.bots)}"
    return f"{counted(tally.games, 'game')}, {', '.join([counted(order.players, 'player'), *settings, bots])} (--seed {order.seed})"


def cautions(simulation: Simulation) -> list[str]:
    tally, limit = simulation.tally, simulation.experiment.game.model.turn_limit
    lines = ["Stopped early: these are the games played so far."] * simulation.interrupted
    if endless := tally.games - tally.finished - tally.failed:
        lines.append(
            f"{counted(endless, 'game')} did not end within {limit:,} turns, or never ended a turn, and"
            f" {'is' if endless == 1 else 'are'} left out of the figures. `gdl test` looks for the cause."
        )
    return lines + [f"{counted(tally.failed, 'game')} stopped with an error, left out of the figures."] * bool(
        tally.failed
    )


def groups(simulation: Simulation) -> list[Group]:
    tally, order = simulation.tally, simulation.experiment
    model, unfinished = order.game.model, tally.games - tally.finished
    lost = [Row("unfinished", Sample(tally.games, unfinished, unfinished).share(), True)] * bool(unfinished)
    if not tally.finished:
        return [Group("Length", lost)]
    places = [ordinal(place + 1) for place in range(tally.players)]
    bots = [f"{number}. {kind}" for number, kind in enumerate(order.bots, 1)]
    draws = Row("nobody", tally.proportion(tally.by_place[0]), True)
    found = [
        Group(
            "Wins by turn order",
            [*_shares(tally, tally.by_place, places), draws],
            _verdict(tally, tally.by_place, places, "seat"),
        ),
        Group(
            "Wins by bot",
            _shares(tally, tally.by_bot, bots) * (len(set(order.bots)) > 1),
            _verdict(tally, tally.by_bot, bots, "bot"),
        ),
        Group("Length", [Row("turns", tally.turns.mean(), False), *lost], _spread(tally)),
        Group(
            "Scores by turn order",
            [Row(name, tally.column(at).mean(), False) for at, name in enumerate(places) if model.score],
        ),
        Group("How games ended", [Row(spoken(name), share, True) for name, share in _endings(simulation).items()]),
        Group(
            "Figures",
            [Row(spoken(name), each, model.figures[name].type is TRUTH) for name, each in _figures(simulation).items()],
        ),
        *_choices(simulation),
    ]
    return [group for group in found if group.rows]


def _shares(tally: Tally, winners: Counter[int], names: list[str]) -> list[Row]:
    return [Row(name, share, True) for name, share in zip(names, tally.shares(winners), strict=True)]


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


def _spread(tally: Tally) -> str:
    lengths = f"The shortest took {counted(min(tally.lengths), 'turn')} and the longest {max(tally.lengths):,}"
    return f"{lengths}; the standard deviation is {tally.turns.deviation:,.2f}."


def _endings(simulation: Simulation) -> dict[str, Estimate]:
    tally, claims = simulation.tally, simulation.experiment.game.lowered.endings
    found = {claim.name: tally.proportion(tally.endings[at]) for at, claim in enumerate(claims, 1)}
    return found | ({"play ran its course": tally.proportion(tally.endings[0])} if tally.endings[0] else {})


def _figures(simulation: Simulation) -> dict[str, Estimate]:
    tally, figures = simulation.tally, simulation.experiment.game.model.figures
    samples = {name: tally.column(at) for at, name in enumerate(figures, tally.players)}
    return {name: each.share() if figures[name].type is TRUTH else each.mean() for name, each in samples.items()}


def _actions(simulation: Simulation) -> list[str]:
    entries = simulation.experiment.game.model.book.entries
    declared = [name for name, entry in entries.items() if entry.declaration.keyword == "action"]
    return declared + ["decline"] * ("decline" in simulation.tally.choices.offered)


def _choices(simulation: Simulation) -> list[Group]:
    choices = simulation.tally.choices
    if not choices.idle.count:
        return []
    rows = [
        Row(f"{spoken(name)} {verb}", choices.per_game(counts, name), False)
        for name in _actions(simulation)
        for verb, counts in (("offered", choices.offered), ("taken", choices.taken))
    ]
    note = f"From a separate sample of {counted(choices.idle.count, 'game')}." * simulation.experiment.is_random
    return [Group("Choices in a game", [*rows, Row("turns with no choice", choices.idle.mean(), False)], note)]


def histogram(tally: Tally) -> list[tuple[str, int]]:
    """Bars of one round width. The longest games in a thousand share the last."""
    if not tally.finished:
        return []
    lengths, passed, top = sorted(tally.lengths), 0, 0
    for top in lengths:
        if (passed := passed + tally.lengths[top]) >= tally.finished * 0.999:
            break
    widths = (step * 10**power for power in range(10) for step in (1, 2, 5))
    width = next(width for width in widths if (top - lengths[0]) // width < _BARS + 2)
    bars = Counter[int]()
    for length, many in tally.lengths.items():
        bars[min(length, top) // width] += many

    def label(bar: int) -> str:
        low, high = bar * width, (bar + 1) * width - 1
        return f"{low}+" if bar == max(bars) and lengths[-1] > high else f"{low}-{high}" if width > 1 else str(low)

    return [(label(bar), bars[bar]) for bar in range(min(bars), max(bars) + 1)]


def bounds(estimate: Estimate) -> list[float | None]:
    return [None if math.isinf(end) else end for end in (estimate.low, estimate.high)]


def detailed(estimate: Estimate) -> dict[str, Any]:
    return {"value": estimate.value, "interval": bounds(estimate)}


def as_json(simulation: Simulation) -> dict[str, Any]:
    order, tally = simulation.experiment, simulation.tally
    choices, turns, draws = tally.choices, tally.turns, tally.proportion(tally.by_place[0])
    scores = [tally.column(place).mean() for place in range(tally.players)]
    lists = {"wins": tally.shares(tally.by_place), "wins_by_bot": tally.shares(tally.by_bot), "scores": scores}
    return {
        "game": order.game.title,
        "players": order.players,
        "settings": dict(order.settings),
        "bots": order.bots,
        "seed": order.seed,
        "games": tally.games,
        "unfinished": tally.games - tally.finished,
        "failed": tally.failed,
        "interrupted": simulation.interrupted,
        "seconds": simulation.seconds,
        "turns": {
            "mean": turns.mean().value if turns.count else None,
            "sd": turns.deviation if turns.count else None,
            "histogram": dict(sorted(tally.lengths.items())),
        },
        **{name: [each.value for each in estimates] for name, estimates in lists.items()},
        "draws": draws.value,
        "intervals": {
            "turns": bounds(turns.mean()),
            **{name: list(map(bounds, estimates)) for name, estimates in lists.items()},
            "draws": bounds(draws),
        },
        "endings": {name: detailed(each) for name, each in _endings(simulation).items()},
        "figures": {name: detailed(each) for name, each in _figures(simulation).items()},
        "choices": {
            "games": choices.idle.count,
            "offered": {name: detailed(choices.per_game(choices.offered, name)) for name in _actions(simulation)},
            "taken": {name: detailed(choices.per_game(choices.taken, name)) for name in _actions(simulation)},
            "turns_with_no_choice": detailed(choices.idle.mean()),
        },
    }
