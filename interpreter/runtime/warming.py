"""Compiles a game in the background once a program has spent some time in stepping its states."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..engines.native.states import NativeMoves
    from .compiled import CompiledGame

WORTH_COMPILING = 0.2  # seconds spent on moves; a program that spends less would only wait for the compiler as it exits
_COMPILING = threading.Lock()

if hasattr(os, "register_at_fork"):  # a child that began in mid-compile would find the compiler's locks held for ever
    os.register_at_fork(
        before=_COMPILING.acquire, after_in_parent=_COMPILING.release, after_in_child=_COMPILING.release
    )


class Warming:
    def __init__(self, game: CompiledGame) -> None:
        self.native: NativeMoves | None = None  # set once the compiled code is ready
        self._game, self._seconds = game, 0.0

    def note(self, seconds: float) -> None:
        """Count the time of a move on the reference interpreter."""
        before, self._seconds = self._seconds, self._seconds + seconds
        if before < WORTH_COMPILING <= self._seconds:
            threading.Thread(target=self.compile, name="gdl compiler").start()

    def compile(self) -> None:
        """Make the compiled code ready, if this machine can run any."""
        with _COMPILING:
            from ..engines.engine import native_problem

            if not native_problem():
                from ..engines.native.states import NativeMoves

                self.native = NativeMoves(self._game)
