"""How the squares of a board go with winning, as heat."""

from __future__ import annotations

from attrs import frozen

from gdl.interpreter.studies.playtest.verdicts import Ranking, Standing
from gdl.model import Model
from gdl.model.types import Square

from ...display.geometry import Geometry
from .phrases import NONE_STANDS_OUT, Results, amount, standing_out

_LEAST_RANGE = 3  # margins; so that where squares differ only by luck, the whole board stays pale


@frozen
class Spot:
    standing: Standing
    text: str
    warmth: float  # from -1 to 1, with the usual square at 0


@frozen
class Heat:
    geometry: Geometry
    spots: dict[int, Spot]  # by square; one that came up in too few games has none
    legend: str


def heat(ranking: Ranking, model: Model, words: Results) -> Heat | None:
    usual, type = ranking.usual, ranking.family.type
    if not isinstance(type, Square) or usual is None:
        return None
    results = {each: each.result for each in ranking.standings if each.result}
    margins = sorted(result.margin for result in results.values())
    scale = max(_LEAST_RANGE * margins[len(margins) // 2], *(abs(each.value - usual) for each in results.values()))
    spots = {}
    for each, result in results.items():
        text = amount(result.value) if words.by_score else f"{100 * result.value:.0f}"
        spots[each.thing[1]] = Spot(
            each, text + ("*" if each.stands_out else ""), (result.value - usual) / (scale or 1)
        )
    legend = "The score of the square's player." if words.by_score else "How often in 100 the square's player wins."
    legend += f" The usual is {words.rough(usual).removesuffix('%')}."
    legend += f" {standing_out(ranking) if any(each.stands_out for each in results) else NONE_STANDS_OUT}"
    return Heat(Geometry.of(type.board, model), spots, legend)
