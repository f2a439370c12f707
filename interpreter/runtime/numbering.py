"""Looks up the fixed numbers of a game's options, and names them. `lowering/choosing/numbering.py` lays them out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import numpy.typing as npt

from gdl import limits
from gdl import model as m
from gdl.diagnostics import UsageError
from gdl.model.types import Square

from ..core import program as c
from ..core.reference import Encoding, padded
from ..lowering.choosing.numbering import END, Part, Run, Writer, lay_out

if TYPE_CHECKING:
    from .compiled import CompiledGame
    from .state import Snapshot

Numbers = tuple[int, ...]


class Numbering:
    def __init__(self, game: CompiledGame) -> None:
        self._game = game
        self.choices = [pause for pause in game.program.pauses if isinstance(pause, c.Choice)]
        self._layout = lay_out(game.lowered.areas, {choice: game.decision(choice.index) for choice in self.choices})
        ranges = self._layout.ranges
        self.count = sum(each.size for each in ranges)
        self.most_numbers = max((each.most_numbers for each in ranges), default=1)  # that any one option takes
        # The numbers that stand for only a part of an option.
        self.partial = [each.start + at for each in ranges if not each.is_whole for at in range(each.size)]
        self._procedures: dict[c.Choice, c.Procedure] = {}
        self._known: WeakKeyDictionary[Snapshot, dict[Encoding, Numbers]] = WeakKeyDictionary()

    def code(self, choice: c.Choice, count: c.Region, rows: c.Region) -> c.Body:
        """Return the core code that emits the numbers of a choice's options. `Writer` explains the two regions."""
        game = self._game
        return Writer(self._layout, game.lowered.areas, choice, game.decision(choice.index), count, rows).code

    def of(self, snapshot: Snapshot) -> dict[Encoding, Numbers]:
        """Return the numbers of each option of the choice at which the snapshot rests."""
        if snapshot not in self._known:
            options = snapshot.options or []
            emitted = (value for _, value in self._run(snapshot.slots, options))
            self._known[snapshot] = {option: tuple(iter(emitted.__next__, END)) for option in options}
        return self._known[snapshot]

    def _run(self, slots: Sequence[int], options: list[Encoding]) -> list[tuple[int, int]]:
        """Run the numbering code and return its events. The options are passed in extra slots after the state's own."""
        choice = self._game.program.choice(slots[0])
        width = choice.answer.size
        if choice not in self._procedures:
            count = c.Region("count", 1, c.Lifetime.GAME, base=len(slots))
            rows = c.Region("rows", (limits.OPTIONS + 1) * width, c.Lifetime.GAME, base=len(slots) + 1)
            self._procedures[choice] = c.Procedure(self.code(choice, count, rows))
        fields = [field for option in options for field in padded(option, width)]
        return self._game.machine.call(self._procedures[choice], [*slots, len(options), *fields])

    def following(self, snapshot: Snapshot, chosen: Sequence[int]) -> dict[int, Encoding | None]:
        """Map each number that can follow the `chosen` ones to the option that it completes, or else to None."""
        chosen, depth = tuple(chosen), len(chosen)
        return {
            numbers[depth]: option if len(numbers) == depth + 1 else None
            for option, numbers in self.of(snapshot).items()
            if numbers[:depth] == chosen and len(numbers) > depth
        }

    def mask(self, numbers: Iterable[int]) -> npt.NDArray[np.bool_]:
        mask = np.zeros(self.count, np.bool_)
        mask[list(numbers)] = True
        return mask

    def name(self, number: int) -> str:
        """Return a name such as "advance start=e2 target=e4". The name of only a part of an option ends in "..."."""
        if not 0 <= number < self.count:
            raise UsageError(f"There is no option number {number}: they run from 0 to {self.count - 1}.")
        numbers = next(each for each in self._layout.ranges if number < each.start + each.size)
        index, words = int(number) - numbers.start, list[str]()
        if numbers.is_whole:
            for part in reversed(numbers.parts):
                index, value = divmod(index, part.size)
                words.insert(0, f"{part.name}={self._value(part, value)}")
            return " ".join([numbers.action, *words])
        for part in numbers.parts:
            if index < part.size:
                break
            index -= part.size
        return f"{numbers.action} {part.name}={self._value(part, index)} ..."

    def _value(self, part: Part, index: int) -> str:
        for run in part.runs:
            if index < run.size:
                return self._in_run(run, index, is_alone=len(part.runs) == 1)
            index -= run.size
        return f"(unseen {index + 1})" if index < part.unseen else f"({part.marks[index - part.unseen]})"

    def _in_run(self, run: Run, index: int, is_alone: bool) -> str:
        copy, code = divmod(index, run.count)
        type = Square(run.home) if isinstance(run.home, m.Board) else run.type
        name = self._game.wording.name(type, (run.low + code) * run.scale)
        place = run.home or (type.board if isinstance(type, Square) else None)
        if place and run.copies > 1:
            return f"{name} in {place.name}[{copy}]"
        return f"{name} in {place.name}" if place and not is_alone else name
