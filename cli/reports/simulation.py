"""The report of `gdl simulate`, as a document and as JSON."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from gdl.interpreter.studies.estimates import Estimate
from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Measured, Tally, Unit, figures, unit_for

from . import balance
from .balance import Group, Topic
from .document import Block, Document, Interval, Intervals, Paragraph, Section, Tone, paragraphs


def report(simulation: Simulation) -> Document:
    opening = f"{balance.summary(simulation)}, in {simulation.seconds:.1f} s. In brackets, 95% intervals."
    blocks = [
        Paragraph(opening),
        *paragraphs(*balance.cautions(simulation), tone=Tone.CAUTION),
        *paragraphs(balance.advice(simulation), tone=Tone.ADVICE),
        *sections(simulation),
    ]
    return Document(simulation.experiment.game.title, blocks)


def sections(simulation: Simulation, beside: Sequence[Tally] = ()) -> list[Block]:
    """Return a section for each topic. The lengths can be compared with those of the tallies `beside` this one."""
    return [_section(group, simulation.tally, beside) for group in balance.groups(simulation, beside)]


def _section(group: Group, tally: Tally, beside: Sequence[Tally]) -> Section:
    is_length = group.topic is Topic.LENGTH
    rows = [Interval(each.label, each.estimate, each.value, each.interval) for each in group.statistics]
    has_one_scale = not is_length and len({each.is_share for each in group.statistics}) == 1
    blocks = [Intervals(rows, has_one_scale), *paragraphs(group.note)]
    if is_length and (chart := balance.histogram({"": tally}, beside)):
        blocks.append(chart)
    return Section(group.topic, blocks)


def as_json(simulation: Simulation, beside: Sequence[Tally] = ()) -> dict[str, Any]:
    """Return the figures, with the `length` in a unit that also suits the tallies reported `beside` this one."""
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
        "endings": {name: estimate_json(each) for name, each in balance.endings(simulation).items()},
        "stops": {name: estimate_json(each) for name, each in balance.stops(simulation).items()},
        "figures": {name: figure_json(each) for name, each in figures(experiment.game.model, tally).items()},
        "choices": {
            "games": choices.idle.count,
            "offered": {name: estimate_json(choices.per_game(choices.offered, name)) for name in actions},
            "taken": {name: estimate_json(choices.per_game(choices.taken, name)) for name in actions},
            "turns_with_no_choice": estimate_json(choices.idle.mean()),
        },
    }


def _length(tally: Tally, unit: Unit) -> dict[str, Any]:
    length = tally.length(unit)
    return {
        "mean": length.mean().value if length.count else None,
        "sd": length.deviation if length.count else None,
        "histogram": dict(sorted(tally.lengths(unit).items())),
    }


def figure_json(figure: Measured) -> dict[str, Any]:
    if not figure.games:
        return {"value": None, "interval": [None, None], "games": 0}
    return {**estimate_json(figure.estimate), "games": figure.games}


def _interval(estimate: Estimate) -> list[float | None]:
    return [None if math.isinf(end) else end for end in (estimate.low, estimate.high)]


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    return {"value": estimate.value, "interval": _interval(estimate)}
