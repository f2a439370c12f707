"""Which of an action's parameters are laid in the open, and so are known from the moment that they are chosen."""

from __future__ import annotations

from .. import model as m
from ..builtins import boards
from ..model.types import List
from .usage import Usage, container_at
from .walking import statements


class Openness:
    def __init__(self, usage: Usage) -> None:
        self._usage = usage
        self._known: dict[m.Layer, frozenset[int]] = {}

    def lays_open(self, routine: m.Routine) -> frozenset[int]:
        """The places of the parameters that it is sure to put in plain view before anyone has another choice."""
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
    """The names whose values anyone can tell who sees the formula's value, or the place that it names."""
    if isinstance(formula, m.Local):
        return {formula.var}
    is_square = isinstance(formula, m.Call) and formula.builtin in (boards.CELL, boards.NUMBERED)
    if is_square or isinstance(formula, m.MakePiece | m.Ref):
        return {var for part in m.subformulas(formula) for var in _evident_in(part)}
    return set()


def _may_stop(block: m.Block) -> bool:
    return any(isinstance(statement, m.Offer | m.End | m.EndRepeat) for statement in statements([block], offers=False))
