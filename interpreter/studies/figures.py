"""The figures that a rule file declares, as a simulation found them."""

from __future__ import annotations

from attrs import frozen

from gdl.model import Model
from gdl.model.types import TRUTH

from .estimates import Estimate
from .tallies import Tally


@frozen
class Measured:
    estimate: Estimate
    games: int  # that it applied to
    is_share: bool


def figures(model: Model, tally: Tally) -> dict[str, Measured]:
    """The mean of each, or how often it was true. One that is for each player goes by turn order."""
    found = {}
    for at, (name, figure) in enumerate(model.figures.items(), tally.players):
        sample, is_share = tally.column(at), figure.formula.type is TRUTH
        found[name] = Measured(sample.share() if is_share else sample.mean(), sample.count, is_share)
    return found
