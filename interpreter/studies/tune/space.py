"""The settings that are varied, and the values that each may take."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator

from attrs import frozen

from gdl.diagnostics import UsageError, listed, suggest
from gdl.model import Model, Setting

PLAYERS = "players"
_MOST_WORDS = 8  # of a setting with several, for all their combinations to be tried
_RANGE = re.compile(r"(-?[0-9]{1,10})\s*\.\.\s*(-?[0-9]{1,10})")

Point = tuple[int, ...]  # for each axis, the place of a value


@frozen
class Axis:
    name: str
    values: range | tuple[str, ...]

    @property
    def is_ordered(self) -> bool:
        return isinstance(self.values, range) or all(map(_is_number, self.values))


@frozen
class Space:
    axes: tuple[Axis, ...]

    @property
    def size(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    def points(self) -> Iterator[Point]:
        return itertools.product(*(range(len(axis.values)) for axis in self.axes))

    def settings(self, point: Point) -> dict[str, str]:
        """Return the settings at a point, spelled as on the command line."""
        return {axis.name: str(axis.values[at]) for axis, at in zip(self.axes, point, strict=True)}

    def neighbors(self, point: Point) -> Iterator[Point]:
        """Yield the points that are one step away along an ordered axis."""
        for index, axis in enumerate(self.axes):
            for at in (point[index] - 1, point[index] + 1):
                if axis.is_ordered and 0 <= at < len(axis.values):
                    yield (*point[:index], at, *point[index + 1 :])


def parse(written: list[str], model: Model) -> Space:
    """Reads each `--vary`: NAME=LOW..HIGH, NAME=A,B or only NAME."""
    counts = tuple(map(str, model.player_counts))
    known = {**model.settings, PLAYERS: Setting(PLAYERS, counts, False, counts[0], counts[0])}
    axes: dict[str, Axis] = {}
    for each in written:
        name, equals, text = (part.strip() for part in each.partition("="))
        if name not in known:
            usual = f"It has {listed(model.settings)}." if model.settings else "It has no settings."
            sample = name if name.isidentifier() else "goal"
            usual += f" To make one, write a line like `setting {sample} in 1 to 100 = 50`."
            raise UsageError(f"{model.title} has no setting `{name}`. {suggest(name, known, usual)}")
        if name in axes:
            raise UsageError(f"`{name}` is varied twice. Give all its values in one --vary.")
        axes[name] = Axis(name, _values(known[name], text) if equals else _every_value(known[name]))
    return Space(tuple(axes.values()))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch("-?[0-9]{1,10}", text))


def _in_order(values: list[str]) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(values))
    return tuple(sorted(distinct, key=int) if all(map(_is_number, distinct)) else distinct)


def _every_value(setting: Setting) -> range | tuple[str, ...]:
    choices = setting.choices
    if not setting.several:
        return choices if isinstance(choices, range) else _in_order(list(choices))
    if len(choices) > _MOST_WORDS:
        raise UsageError(f"{setting.name} has too many combinations to try. List some, as in {setting.name}=A+B,C.")
    sizes = range(1, len(choices) + 1)
    return tuple(",".join(map(str, some)) for size in sizes for some in itertools.combinations(choices, size))


def _values(setting: Setting, text: str) -> range | tuple[str, ...]:
    name, choices = setting.name, setting.choices
    allowed = f"from {choices[0]} to {choices[-1]}" if isinstance(choices, range) else listed(choices[:20], "or")
    if found := _RANGE.fullmatch(text):
        span = range(int(found[1]), int(found[2]) + 1)
        if not span:
            raise UsageError(f"A range runs upward, so write {name}={found[2]}..{found[1]}.")
        if isinstance(choices, range) and span[0] in choices and span[-1] in choices:
            return span
        listed_choices = () if isinstance(choices, range) else choices
        within = [each for each in listed_choices if _is_number(each) and int(each) in span]
        if not within:
            raise UsageError(f"{name} cannot be {text}. It can be {allowed}.")
        return _in_order(within)
    values = [value.strip() for value in text.split(",")]
    if not all(values) or ".." in text:
        raise UsageError(f"--vary takes NAME=LOW..HIGH with whole numbers, or NAME=A,B; not `{name}={text}`.")
    for value in values:
        for part in value.split("+") if setting.several else [value]:
            is_known = _is_number(part) and int(part) in choices if isinstance(choices, range) else part in choices
            if not is_known and not (setting.several and value == "all"):
                raise UsageError(f"{name} cannot be `{part}`. It can be {allowed}.")
    return _in_order([value.replace("+", ",") for value in values])
