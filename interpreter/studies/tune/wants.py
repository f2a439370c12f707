"""The figures that can be asked for, and how far a simulation is from them."""

from __future__ import annotations

import math

from attrs import frozen

from gdl.diagnostics import UsageError, listed, suggest

from ...runtime.compiled import CompiledGame
from ..estimates import Estimate, Sample
from ..tallies import Measured, Tally, Unit, figures

_ALIASES = {"first": "wins.1"}
_LENGTH_ALIASES = ("length", "turns", "turns.mean")  # each means `choices` in a game that has no turns
_NEAR_SHARE = 0.02  # a share that is so near is as wanted
_NEAR_MEAN = 0.05  # and a mean that is within this part of the wanted one
_NEAR_RATIO = 0.05
_UNFINISHED = 0.01  # so large a share of unfinished games is as bad as just missing a want
FAIRNESS = "fairness"


@frozen
class Want:
    name: str
    value: float

    def miss(self, found: Measured) -> float:
        """Return how far a figure is from this want, with a sign. Anything from -1 to 1 is near enough."""
        if self.name == FAIRNESS:
            near = _NEAR_RATIO
        else:
            near = _NEAR_SHARE if found.is_share else _NEAR_MEAN * (abs(self.value) or 1)
        return (found.estimate.value - self.value) / near

    def is_met(self, found: Measured | None) -> bool:
        return bool(found and found.games and abs(self.miss(found)) <= 1)


def measured(game: CompiledGame, tally: Tally) -> dict[str, Measured]:
    """Return every figure that can be wanted, by name. The file's own figures override built-in ones of that name."""
    games, shares = tally.finished, tally.shares(tally.by_place)
    units = list(Unit) if game.model.turn else [Unit.CHOICES]
    found = {unit.value: Measured(tally.length(unit).mean(), games, False) for unit in units}
    found |= {
        FAIRNESS: Measured(_fairness(shares), games, True),
        "draws": Measured(tally.proportion(tally.by_place[0]), games, True),
    }
    found |= {f"wins.{place}": Measured(share, games, True) for place, share in enumerate(shares, 1)}
    for place in range(tally.players if game.model.score else 0):
        found[f"scores.{place + 1}"] = Measured(tally.column(place).mean(), games, False)
    for name in dict.fromkeys(claim.name for claim in game.lowered.endings):
        many = sum(tally.endings[at] for at, claim in enumerate(game.lowered.endings, 1) if claim.name == name)
        found[f"endings.{name}"] = Measured(Sample(games, many, many).share(), games, True)
    return found | figures(game.model, tally)


def _fairness(shares: list[Estimate]) -> Estimate:
    """Return the worst seat's wins divided by the best seat's, or 0 if nobody ever wins."""
    worst, best = min(shares, key=lambda each: each.value), max(shares, key=lambda each: each.value)
    if not best.value:
        return Estimate(0.0, 0.0, 1.0)
    high = min(1.0, worst.high / best.low) if best.low else 1.0
    return Estimate(worst.value / best.value, worst.low / best.high, high)


def parse(written: list[str], game: CompiledGame) -> list[Want]:
    """Reads the FIGURE=VALUE of each `--want`."""
    known, wants = measured(game, Tally(game.players)), dict[str, Want]()
    length = Unit.TURNS if game.model.turn else Unit.CHOICES
    aliases = _ALIASES | dict.fromkeys(_LENGTH_ALIASES, length.value)
    for each in written:
        name, equals, text = (part.strip() for part in each.partition("="))
        if not (name and equals):
            raise UsageError(f"--want takes FIGURE=VALUE, such as turns=40, not `{each}`.")
        name = name if name in known else aliases.get(name, name)
        if name not in known:
            sentences = f"{game.title} has no figure `{name}`.", suggest(name, known), f"It has {listed(known)}."
            raise UsageError(" ".join(filter(None, sentences)))
        if name in wants:
            raise UsageError(f"`{name}` is wanted twice. Give it one value.")
        wants[name] = Want(name, _value(name, text, known[name].is_share))
    return list(wants.values())


def _value(name: str, text: str, is_share: bool) -> float:
    is_percentage = is_share and text.endswith("%")
    try:
        value = float(text[:-1]) / 100 if is_percentage else float(text)
    except ValueError:
        value = math.nan
    if is_share and not 0 <= value <= 1:
        raise UsageError(f"`{name}` is a share, so want a value like 0.5 or 50%, not `{text}`.")
    if not abs(value) < 1e12:
        raise UsageError(f"Want a number for `{name}`, not `{text}`.")
    return value


def misses(wants: list[Want], found: dict[str, Measured], unfinished: float) -> list[float]:
    """Return the miss of each want, and one for unfinished games. The search minimizes the sum of their squares."""
    return [*(want.miss(found[want.name]) for want in wants), unfinished / _UNFINISHED]
