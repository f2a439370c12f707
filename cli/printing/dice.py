"""A key that lets ordinary dice stand in for a special one, with just the same chances."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from attrs import frozen
from markupsafe import Markup

from ..display.markup import Content, tag
from ..display.pictures.pieces import die

Roll = tuple[int, ...]


@frozen
class RollRange:
    """The rolls from `first` to `last`, which all stand for one face."""

    first: Roll
    last: Roll
    face: str | None  # None means roll again


def roll_ranges(faces: Sequence[str]) -> list[RollRange]:
    """Shares the rolls of the fewest ordinary dice evenly among the faces. Any left over are rolled again."""
    dice = next(count for count in itertools.count(1) if 6**count >= len(faces))
    rolls = list(itertools.product(range(1, 7), repeat=dice))
    meanings = [face for face in faces for _ in range(len(rolls) // len(faces))]
    ranges: list[RollRange] = []
    for roll, face in itertools.zip_longest(rolls, meanings):
        if ranges and ranges[-1].face == face:
            ranges[-1] = RollRange(ranges[-1].first, roll, face)
        else:
            ranges.append(RollRange(roll, roll, face))
    return ranges


def key(name: str, faces: Sequence[str], how_many: str = "") -> Markup:
    """Explains how to roll a die with ordinary dice.

    If it is a group of dice, `how_many` gives their number in words.
    """
    if sorted(faces) == list("123456"):
        return tag(
            "p",
            f"For the {name}, use {how_many}, of the ordinary sort." if how_many else f"The {name} is an ordinary die.",
        )
    if how_many:
        name = f"{name} ({how_many}), one die at a time"
    ranges = roll_ranges(faces)
    dice = len(ranges[0].first)
    how = "roll an ordinary die" if dice == 1 else f"roll an ordinary die {dice} times, and read the rolls as digits"
    entries = (tag("li", tag("div", _rolls(each)), tag("b", each.face or "roll again")) for each in ranges)
    return tag("div", tag("p", f"For the {name}, {how}:"), tag("ul", entries), class_="key")


def _rolls(rolls: RollRange) -> Content:
    """Shows a range of rolls: as pictures of the faces for one die, or as digits for several."""
    if len(rolls.first) == 1:
        return [die(str(pips)) for pips in range(rolls.first[0], rolls.last[0] + 1)]
    first = "".join(map(str, rolls.first))
    last = "".join(map(str, rolls.last))
    return first if first == last else f"{first} to {last}"
