"""Seats a trained policy at a table."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import numpy.typing as npt

from gdl.diagnostics import UsageError

from ..bots.registry import Bot
from ..runtime.state import Option, State
from ..runtime.views import View


class Agent(Bot):
    """A bot that is given an observation and a mask, as in the environments. Subclass this and write `act`."""

    def act(self, observation: npt.NDArray[np.float32], mask: npt.NDArray[np.bool_]) -> int:
        """Return an option number that the mask allows. An option that is chosen part by part takes a call for each."""
        raise NotImplementedError

    def choose(self, view: View, options: Sequence[Option], sample: Callable[[], State]) -> Option:
        chosen: tuple[int, ...] = ()
        while options[0].numbers != chosen:
            mask = view.game.numbering.mask(option.numbers[len(chosen)] for option in options)
            number = int(self.act(view.array(chosen), mask))
            options = [option for option in options if option.numbers[len(chosen)] == number]
            if not options:
                raise UsageError(f"`act` gave {number}, which its mask does not allow.")
            chosen += (number,)
        return options[0]
