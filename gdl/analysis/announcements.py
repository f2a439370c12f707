"""Works out what the other players learn of an action: which statements are announced, and which parts are open."""

from __future__ import annotations

from typing import assert_never

from .. import model as m
from ..builtins import boards
from ..model.types import List
from .walking import Usage, container_at, inner_blocks, statements


def is_announced(statement: m.Roll | m.MoveToken | m.Draw) -> bool:
    """Returns whether the table announces a statement.

    A draw is announced only if it takes one piece to an open heap.
    """
    if isinstance(statement, m.Draw):
        destination = container_at(statement.destination.place)
        if statement.count or not (isinstance(destination, m.Heap) and destination.is_open):
            return False
    return not statement.narrated


def _lines_of(routine: m.Routine) -> m.Block:
    return tuple(statement for layer in routine.layers for statement in layer.body)


class Announcements:
    def __init__(self, to_all: bool = False) -> None:
        """If `to_all` is true, a `say` to only some players does not count as telling."""
        self._to_all = to_all
        self._known: dict[m.Layer, bool] = {}
        self._cutting: dict[tuple[m.Stmt, bool], bool] = {}

    def tells(self, routine: m.Routine) -> bool:
        """Returns whether a routine is sure to say something. If an action's routine is not, its label is announced.

        It must do so before another player is asked to react, and before it can be cancelled.
        """
        return any(map(self._layer_tells, routine.layers)) and not self._is_cut_in_on(_lines_of(routine), False)

    def _is_cut_in_on(self, block: m.Block, by_another: bool) -> bool:
        """Returns whether a reaction or a `cancel` can come before the block has said anything."""
        for statement in block:
            if (statement, by_another) not in self._cutting:
                self._cutting[statement, by_another] = self._cuts_in(statement, by_another)
            if self._cutting[statement, by_another] or self._statement_tells(statement):
                return self._cutting[statement, by_another]
        return False

    def _cuts_in(self, statement: m.Stmt, by_another: bool) -> bool:
        if isinstance(statement, m.Offer | m.End):
            return statement.cancels if isinstance(statement, m.End) else by_another
        blocks = [_lines_of(statement.routine)] if isinstance(statement, m.Do) else inner_blocks(statement, False)
        return any(self._is_cut_in_on(each, by_another or isinstance(statement, m.As | m.AtOnce)) for each in blocks)

    def _layer_tells(self, layer: m.Layer) -> bool:
        if layer not in self._known:
            self._known[layer] = self._block_tells(layer.body)
        return self._known[layer]

    def _block_tells(self, block: m.Block) -> bool:
        return any(map(self._statement_tells, block))

    def _statement_tells(self, statement: m.Stmt) -> bool:
        """Returns whether a statement is sure to say something.

        A loop may not run at all, and neither a `show` nor a further choice says what this choice was.
        """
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
                | m.Alter()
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


# The parts of an action that everyone knows as soon as they are chosen


class Openness:
    def __init__(self, usage: Usage) -> None:
        self._usage = usage
        self._known: dict[m.Layer, frozenset[int]] = {}

    def lays_open(self, routine: m.Routine) -> frozenset[int]:
        """Returns the indexes of the parameters that a routine is sure to put in plain view before the next choice."""
        if any(_may_stop(layer.body) for layer in routine.before):
            return frozenset()
        return self._of_layer(routine.main)

    def _of_layer(self, layer: m.Layer) -> frozenset[int]:
        if layer not in self._known:
            found = self._of_block(layer.body) - self._usage.reassigned
            self._known[layer] = frozenset(place for place, var in enumerate(layer.params) if var in found)
        return self._known[layer]

    def _of_block(self, block: m.Block) -> set[m.Var]:
        found: set[m.Var] = set()
        for statement in block:
            found |= self._of_statement(statement)
            if _may_stop((statement,)):
                break
        return found

    def _of_statement(self, statement: m.Stmt) -> set[m.Var]:
        if isinstance(statement, m.If):
            blocks = [*(branch.body for branch in statement.branches), statement.otherwise]
            return set.intersection(*map(self._of_block, blocks))
        if isinstance(statement, m.As) and not isinstance(statement.players.type, List):
            return self._of_block(statement.body)
        return {var for formula in self._laid_by(statement) for var in _evident_in(formula)}

    def _laid_by(self, statement: m.Stmt) -> list[m.Expr]:
        if isinstance(statement, m.Move | m.Add) and container_at(statement.destination.place).is_open:
            return [statement.pieces, statement.destination.place]
        if isinstance(statement, m.Set) and statement.target.component.is_open:
            return [statement.value] if statement.target.owners else [statement.value, statement.target.ref]
        if isinstance(statement, m.MoveToken) and statement.token.component.is_open:
            return [statement.square, statement.token.ref]
        if isinstance(statement, m.For) and not _may_stop(statement.body):
            return [statement.source] if statement.var in self._of_block(statement.body) else []
        if isinstance(statement, m.Do):
            return [statement.args[place] for place in self.lays_open(statement.routine)]
        if isinstance(statement, m.DoBase):
            return [statement.args[place] for place in self._of_layer(statement.layer)]
        return []


def _evident_in(formula: m.Expr) -> set[m.Var]:
    """Returns the local names whose values anyone can tell from the formula's value, or from the place
    that it names.
    """
    if isinstance(formula, m.Local):
        return {formula.var}
    is_square = isinstance(formula, m.Call) and formula.builtin in (boards.CELL, boards.NUMBERED)
    if is_square or isinstance(formula, m.MakePiece | m.Ref):
        return {var for part in m.subformulas(formula) for var in _evident_in(part)}
    return set()


def _may_stop(block: m.Block) -> bool:
    return any(isinstance(statement, m.Offer | m.End | m.EndRepeat) for statement in statements([block], offers=False))
