"""Balance reports, as JSON."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from gdl.interpreter.studies.estimates import Estimate
from gdl.interpreter.studies.figures import Measured, figures
from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Tally, Unit, unit_for

from . import balance, comparison


def of_simulation(simulation: Simulation, beside: Sequence[Tally] = ()) -> dict[str, Any]:
    """The `length` is in a unit that also suits the tallies that it is reported `beside`."""
    experiment, tally = simulation.experiment, simulation.tally
    choices, unit = tally.choices, unit_for([tally, *beside])
    draws = tally.proportion(tally.by_place[0])
    scores = [tally.column(place).mean() for place in range(tally.players)]
    lists = {"wins": tally.shares(tally.by_place), "wins_by_bot": tally.shares(tally.by_bot), "scores": scores}
    lists["scores_by_bot"] = [tally.bot_score(bot).mean() for bot in range(tally.players)]
    actions = balance.actions(simulation)
    return {
        "game": experiment.game.title,
        "players": experiment.players,
        "settings": dict(experiment.settings),
        "bots": experiment.bots,
        "seed": experiment.seed,
        "games": tally.games,
        "unfinished": tally.games - tally.finished,
        "failed": tally.failed,
        "interrupted": simulation.interrupted,
        "seconds": simulation.seconds,
        "turns": _length(tally, Unit.TURNS),
        "length": {"unit": unit, **_length(tally, unit or Unit.CHOICES)},
        **{name: [each.value for each in estimates] for name, estimates in lists.items()},
        "draws": draws.value,
        "intervals": {
            "turns": _interval(tally.turns.mean()),
            "length": _interval(tally.length(unit or Unit.CHOICES).mean()),
            **{name: list(map(_interval, estimates)) for name, estimates in lists.items()},
            "draws": _interval(draws),
        },
        "endings": {name: of_estimate(each) for name, each in balance.endings(simulation).items()},
        "stops": {name: of_estimate(each) for name, each in balance.stops(simulation).items()},
        "figures": {name: of_figure(each) for name, each in figures(experiment.game.model, tally).items()},
        "choices": {
            "games": choices.idle.count,
            "offered": {name: of_estimate(choices.per_game(choices.offered, name)) for name in actions},
            "taken": {name: of_estimate(choices.per_game(choices.taken, name)) for name in actions},
            "turns_with_no_choice": of_estimate(choices.idle.mean()),
        },
    }


def _length(tally: Tally, unit: Unit) -> dict[str, Any]:
    length = tally.length(unit)
    return {
        "mean": length.mean().value if length.count else None,
        "sd": length.deviation if length.count else None,
        "histogram": dict(sorted(tally.lengths(unit).items())),
    }


def of_comparison(columns: Mapping[str, Simulation]) -> dict[str, Any]:
    topics = comparison.compared(columns)
    tallies, written = [each.tally for each in columns.values()], []
    for column, (name, simulation) in enumerate(columns.items()):
        differences = {}
        if column > 0:
            differences = {title: _differences(lines, column) for title, lines in topics.items()}
        written.append({"name": name, **of_simulation(simulation, tallies), "differences": differences})
    return {"columns": written, "notes": comparison.notes(columns), "summary": comparison.summary(columns)}


def of_figure(figure: Measured) -> dict[str, Any]:
    if not figure.games:
        return {"value": None, "interval": [None, None], "games": 0}
    return {**of_estimate(figure.estimate), "games": figure.games}


def _differences(lines: comparison.Lines, column: int) -> dict[str, Any]:
    differences = {}
    for label, cells in lines.items():
        cell = cells[column]
        if cell and cell.difference:
            differences[label] = of_estimate(cell.difference)
    return differences


def _interval(estimate: Estimate) -> list[float | None]:
    return [None if math.isinf(end) else end for end in (estimate.low, estimate.high)]


def of_estimate(estimate: Estimate) -> dict[str, Any]:
    return {"value": estimate.value, "interval": _interval(estimate)}
