"""Counts the turns and moves of a game that is played state by state, for the limits on its length."""

from __future__ import annotations

from attrs import frozen

from gdl import limits


@frozen
class Clock:
    turns: int = 0  # how many turns have begun
    moves_in_turn: int = 0  # choices, rolls and draws since the last turn began

    def after_move(self, turns_begun: int) -> Clock:
        return Clock(self.turns + turns_begun, 0 if turns_begun else self.moves_in_turn + 1)

    @property
    def is_stuck(self) -> bool:
        return self.moves_in_turn > limits.MOVES_IN_TURN

    def has_run_out(self, turn_limit: int) -> bool:
        return self.turns > turn_limit or self.is_stuck
