"""Varies a game's settings and its first choices."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from gdl.model import Setting

from ..core.reference import Answer
from ..runtime.state import State

LONGEST_OPENING = 12
LAST_PLACE = 50  # the highest index among the options that an opening can name


def setting_values(setting: Setting) -> list[str]:
    """Return some values of a setting that are worth trying: the default first, and then mostly small ones."""
    choices = setting.choices
    if isinstance(choices, range):
        default = int(setting.default)
        near = [choices[0], choices[0] + 1, (choices[0] + default) // 2, choices[0] + 2, default + 1, default - 1]
        values = [str(value) for value in near if value in choices]
    else:
        values = list(choices[:8])
        if setting.several:
            values += [",".join(choices[::2]), ",".join(choices)]
    return list(dict.fromkeys([setting.default, *values]))


def with_opening(opening: Sequence[int], afterward: Callable[[State], Answer]) -> Callable[[State], Answer]:
    """Return a chooser that takes its first choices from the opening, and leaves the rest to `afterward`.

    Each number in the opening is an index into the options, and wraps around if there are too few.
    """
    left = list(reversed(opening))

    def chooser(state: State) -> Answer:
        if state.is_chance or not left:
            return afterward(state)
        options = state.encodings(state.to_move[0])
        return options[left.pop() % len(options)]

    return chooser
