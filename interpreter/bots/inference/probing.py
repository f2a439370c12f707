"""Runs a move on imagined slots, to learn which of them it reads or writes."""

from __future__ import annotations

import contextlib
import functools
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import Any

from ...core import program as c
from ...core.costs import Meter, meter
from ...core.reference import Answer, Encoding, Failure, Machine, ignore_event

PROBE_WORK = 300_000  # the work allowed for one run, which may be on a state that play could never reach
_COSTLY = 20_000  # a listing of options that takes more work than this is worth remembering
_MOST_READS = 40  # how many different sets of read slots are remembered for one choice


class Recording(Sequence[int]):
    """Slots that note which of them are read, in order."""

    def __init__(self, slots: Sequence[int]) -> None:
        self._slots = list(slots)
        self.read: dict[int, None] = {}

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            self.read.update(dict.fromkeys(range(len(self._slots))[at]))
        else:
            self.read[at] = None
        return self._slots[at]

    def __setitem__(self, at: Any, value: Any) -> None:
        self._slots[at] = value

    def __len__(self) -> int:
        return len(self._slots)

    def contents(self) -> tuple[int, ...]:
        """Return all the slots, without noting them as read."""
        return tuple(self._slots)


class _Storing(list[int]):
    """Slots that note each store to a single slot. Stores to a slice are not noted."""

    def __init__(self, slots: Sequence[int]) -> None:
        super().__init__(slots)
        self.stored: dict[int, int] = {}

    def __setitem__(self, at: Any, value: Any) -> None:
        super().__setitem__(at, value)
        if not isinstance(at, slice):
            self.stored[at] = value


class Remembering(Machine):
    """A machine that caches the seat's options, if they are costly to list and depend on no secret.

    That pays because every world offers the seat the same options.
    """

    def __init__(self, program: c.Program, seat: int, secrets: Container[int]) -> None:
        super().__init__(program)
        self.is_learning = True
        self._seat, self._secrets = seat, secrets
        # By choice; then by the slots that were read; then by what those held.
        self._listed: dict[int, dict[tuple[int, ...], dict[tuple[int, ...], list[Encoding]]]] = defaultdict(dict)

    def options(self, index: int, slots: Sequence[int], work: Meter | None = None) -> list[Encoding]:
        choice, work = self.program.choice(index), work or meter()
        if isinstance(slots, Recording) or self.evaluate(slots, choice.seat) != self._seat:
            return super().options(index, slots, work)
        listed = self._listed[index]
        for read, found in listed.items():
            if (options := found.get(tuple(map(slots.__getitem__, read)))) is not None:
                return options
        before, options = work[0], super().options(index, slots, work)
        if self.is_learning and before - work[0] > _COSTLY:
            super().options(index, recording := Recording(slots))
            if not any(at in self._secrets for at in recording.read):
                read = tuple(sorted(recording.read))
                listed.setdefault(read, {})[tuple(map(slots.__getitem__, read))] = options
            if len(listed) > _MOST_READS:
                del listed[next(iter(listed))]
        return options


class _Unlisting(Machine):
    """A machine that stops at every choice without listing its options, which is most of the work of some moves."""

    def options(self, index: int, slots: Sequence[int], work: Meter | None = None) -> list[Encoding]:
        return [(c.NO_OPTION,)]


@functools.lru_cache(maxsize=4)
def _unlisting(program: c.Program) -> Machine:
    return _Unlisting(program)


def resume_unlisted(program: c.Program, slots: Any, answer: Answer) -> None:
    """Play on in place to the next chance node or choice, past the start of at most one turn. May raise Failure."""
    machine, work = _unlisting(program), [PROBE_WORK]
    machine.resume(slots, answer, ignore_event, work)
    if isinstance(program.pauses[slots[0]], c.Turn):
        machine.resume(slots, 0, ignore_event, work)


def stores(program: c.Program, slots: Sequence[int], answer: Answer) -> dict[int, int]:
    """Return the slots that are stored to after this answer, with their values, even where a value is unchanged."""
    storing = _Storing(slots)
    with contextlib.suppress(Failure):
        resume_unlisted(program, storing, answer)
    return storing.stored
