"""Presents a game to learning programs: one seat moves at a time by giving a number, and endless play is cut short."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from ..core.reference import Encoding, Events
from . import views
from .clock import Clock
from .compiled import CompiledGame
from .events import turns_begun
from .faults import Unending
from .state import State, begin, choose, resume

if TYPE_CHECKING:
    from .planes import Array


@frozen(eq=False, slots=False)
class Position:
    state: State
    events: Events  # the events of the last step
    chosen: tuple[int, ...] = ()  # the numbers so far of an option that is chosen part by part
    clock: Clock = Clock()
    is_cut_short: bool = False  # play has passed the limit on turns, or on the moves in one turn

    @classmethod
    def start(cls, game: CompiledGame) -> Position:
        state, events = begin(game)
        return cls(state, events, clock=Clock(turns_begun(events)))

    @property
    def has_ended(self) -> bool:
        return self.is_cut_short or self.state.is_over

    @functools.cached_property
    def seat(self) -> int | None:
        """Return the seat that moves, or None at a chance node and at the end."""
        return None if self.is_cut_short else next(iter(self.state.to_move), None)

    @functools.cached_property
    def following(self) -> dict[int, Encoding | None]:
        """Map each number on offer to the option that it completes, or to None if more numbers must follow."""
        if self.seat is None:
            return {}
        return self.state.game.numbering.following(self.state.snapshot_for(self.seat), self.chosen)

    def after(self, number: int) -> Position:
        """Return the position after the seat gives this number, which must be on offer."""
        option, seat = self.following[number], self.seat
        assert seat is not None
        if option is None:
            return evolve(self, events=Events(), chosen=(*self.chosen, number))
        return self._after_move(lambda: choose(self.state, seat, option))

    def after_chance(self, answer: int) -> Position:
        return self._after_move(lambda: resume(self.state.game, self.state.snapshot.slots, answer))

    def _after_move(self, move: Callable[[], tuple[State, Events]]) -> Position:
        try:
            state, events = move()
        except Unending:
            return Position(self.state, Events(), is_cut_short=True)
        clock = self.clock.after_move(turns_begun(events))
        return Position(state, events, (), clock, clock.has_run_out(state.game.model.turn_limit) and not state.is_over)

    def observation(self, seat: int) -> Array:
        """Return the array of the seat's view, without the cost of wording the options."""
        game = self.state.game
        masked = views.masked(game, self.state.snapshot_for(seat).slots, 1 << seat)
        return game.planes.array(masked, seat, self.chosen if seat == self.seat else ())
