"""Finds which lines of a rule file random play spends its time on.

The game is compiled so that it keeps a note of the line that it is at, and this thread looks at the note from time to
time while another plays. That slows play, and most where the lines are quickest.
"""

from __future__ import annotations

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from attrs import frozen

from gdl.source import Span

from ...runtime.compiled import CompiledGame
from ..protocol import WINNERS, row_slots
from .compiler import compiled
from .engine import Workspace
from .halting import halted
from .memory import Register

_INTERVAL = 0.0005  # seconds between samples
_BATCH = 4096  # games


@frozen
class Profile:
    samples: Counter[Span]  # each line is given by some span on it

    @property
    def total(self) -> int:
        return self.samples.total()


def profile(game: CompiledGame, seed: int, seconds: float) -> Profile:
    code = compiled(game.lowered, row_slots(game), steered=False, notes_lines=True)
    space, lines = Workspace(code, seed, game.model.turn_limit), list(code.memory.lines.values())
    space.registers[Register.UNCHECKED] = -1
    note, start = space.region(code.memory.line), np.array(game.program.start, np.int32)
    rows = np.empty((WINNERS + len(row_slots(game)), _BATCH), np.int32)
    samples, deadline = Counter[Span](), time.monotonic() + seconds
    is_wanted = True

    def play() -> None:
        first = 1
        while is_wanted:
            first += code.play(*space.addresses, start.ctypes.data, rows.ctypes.data, first, _BATCH)

    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(play)
        try:
            while time.monotonic() < deadline:
                time.sleep(_INTERVAL)
                if number := note.item(0):
                    samples[lines[number - 1][1]] += 1
        finally:
            is_wanted = False
            with halted():
                playing.result()
    return Profile(samples)
