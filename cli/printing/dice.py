"""A key that lets ordinary dice stand in for a special one, with just the same chances."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from markupsafe import Markup

from ..display.markup import Content, tag
from ..display.pictures.pieces import die

Roll = tuple[int, ...]


def stand_ins(faces: Sequence[str]) -> list[tuple[Roll, Roll, str | None]]:
    """Runs of rolls, from the first to the last, and the face that each stands for; None is for rolling again."""
    dice = next(count for count in itertools.count(1) if 6**count >= len(faces))
    rolls = list(itertools.product(range(1, 7), repeat=dice))
    meanings = [face for face in faces for _ in range(len(rolls) // len(faces))]
    runs = [
        (face, [roll for roll, _ in run])
        for face, run in itertools.groupby(itertools.zip_longest(rolls, meanings), lambda pair: pair[1])
    ]
    return [(run[0], run[-1], face) for face, run in runs]


def key(name: str, faces: Sequence[str]) -> Markup:
    if sorted(faces) == list("123456"):
        return tag("p", f"The {name} is an ordinary die.")
    runs = stand_ins(faces)
    dice = len(runs[0][0])
    how = "roll an ordinary die" if dice == 1 else f"roll an ordinary die {dice} times, and read the rolls as digits"

    def rolled(first: Roll, last: Roll) -> Content:
        if dice == 1:
            return [die(str(pips)) for pips in range(first[0], last[0] + 1)]
        return " to ".join("".join(map(str, roll)) for roll in dict.fromkeys((first, last)))

    entries = (tag("li", tag("div", rolled(first, last)), tag("b", face or "roll again")) for first, last, face in runs)
    return tag("div", tag("p", f"For the {name}, {how}:"), tag("ul", entries), class_="key")
