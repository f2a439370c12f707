"""Which statements the table announces, and whether an action is sure to be told by one."""

from __future__ import annotations

from typing import assert_never

from .. import model as m
from ..model.types import List
from .usage import container_at


def is_announced(statement: m.Roll | m.MoveToken | m.Draw) -> bool:
    """Whether the table tells of it. A draw is told only if it is of one piece, to an open pile or stack."""
    if isinstance(statement, m.Draw):
        destination = container_at(statement.destination.place)
        if statement.count or not (isinstance(destination, m.Heap) and destination.is_open):
            return False
    return not statement.narrated


class Announcements:
    def __init__(self, to_all: bool = False) -> None:
        """With `to_all`, what is said only to some does not count."""
        self._to_all = to_all
        self._known: dict[m.Layer, bool] = {}

    def tells(self, routine: m.Routine) -> bool:
        """Whether it is sure to say something. If an action's routine is not, the action is told by its label."""
        return any(map(self._layer_tells, routine.layers))

    def _layer_tells(self, layer: m.Layer) -> bool:
        if layer not in self._known:
            self._known[layer] = self._block_tells(layer.body)
        return self._known[layer]

    def _block_tells(self, block: m.Block) -> bool:
        return any(map(self._statement_tells, block))

    def _statement_tells(self, statement: m.Stmt) -> bool:
        """A loop may not run at all, and a `show` or a further choice does not say what this one was."""
        match statement:
            case m.Say():
                return not (self._to_all and statement.audience)
            case m.Roll() | m.MoveToken():
                targets = statement.dice if isinstance(statement, m.Roll) else (statement.token,)
                return is_announced(statement) and (not self._to_all or any(each.component.is_open for each in targets))
            case m.Draw():
                return is_announced(statement)
            case m.If():
                blocks = [*(branch.body for branch in statement.branches), statement.otherwise]
                return all(map(self._block_tells, blocks))
            case m.As() | m.AtOnce():
                return not isinstance(statement.players.type, List) and self._block_tells(statement.body)
            case m.Do():
                return self.tells(statement.routine)
            case m.DoBase():
                return self._layer_tells(statement.layer)
            case m.Let() | m.SetLocal() | m.Set() | m.Pick() | m.Deal() | m.Move() | m.Add() | m.Remove() | m.Shuffle():
                return False
            case (
                m.Show()
                | m.For()
                | m.Repeat()
                | m.Offer()
                | m.Attempt()
                | m.TakeTurns()
                | m.PlayGame()
                | m.End()
                | m.EndRepeat()
            ):
                return False
            case _:
                assert_never(statement)
