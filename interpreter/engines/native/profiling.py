"""Finds which lines of a rule file random play spends its time on.

The game is compiled to store the number of the line that it is at. One thread plays, while the calling thread samples
that number. The stores slow play down, and they slow the quickest lines most.
"""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from attrs import frozen

from gdl.source import Span

from ...runtime.compiled import CompiledGame
from ..arrays import ints
from ..protocol import WINNERS, Purpose, Setup, row_slots
from .compiler import compiled
from .halting import halted
from .runner import runner_of

_INTERVAL = 0.0005  # seconds between samples
_BATCH = 4096  # games


@frozen
class Profile:
    samples: Counter[Span]  # how often play was found at each line, keyed by a span on that line

    @property
    def total(self) -> int:
        return self.samples.total()


def profile(game: CompiledGame, seed: int, seconds: float) -> Profile:
    code = compiled(game.lowered, row_slots(game), steered=False, notes_lines=True)
    runner, lines = runner_of(code, game, Setup(seed, Purpose.GAME)), list(code.memory.lines.values())
    note, start = runner.memory[code.memory.place(code.memory.line) :], ints(game.program.start)
    rows = np.empty((WINNERS + len(row_slots(game)), _BATCH), np.int32)
    samples, deadline = Counter[Span](), time.monotonic() + seconds
    is_wanted = True

    def play() -> None:
        first = 1
        while is_wanted:
            first += runner.compiled_play(runner.memory, runner.registers, start, rows.data, first, _BATCH)

    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(play)
        try:
            while time.monotonic() < deadline:
                time.sleep(_INTERVAL)
                if number := note[0]:
                    samples[lines[number - 1][1]] += 1
        finally:
            is_wanted = False
            with halted():
                playing.result()
    return Profile(samples)
