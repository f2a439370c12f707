"""How a game uses its components and local names, which decides how they are kept in the state."""

from __future__ import annotations

from attrs import frozen

from .. import model as m
from ..model.types import Square, Type, container_of
from .walking import reachable


@frozen
class Usage:
    added: frozenset[m.Sort]  # some `add`, or a place that is reset, brings new pieces of these into play
    shuffled: frozenset[m.Stack]  # at the start, or at any time
    reassigned: frozenset[m.Var]  # some `set` changes these
    changed: frozenset[Type]  # pieces of these types can have a part set through a name

    @classmethod
    def of(cls, model: m.Model, example: m.Example | None = None) -> Usage:
        stacks = (each for each in model.components if isinstance(each, m.Stack))
        shuffled = {stack for stack in stacks if stack.starts_shuffled or stack.is_refilled}
        added, reassigned, changed = set[m.Sort](), set[m.Var](), set[Type]()
        restocked = (each for each in model.components if isinstance(each, m.Container) and each.during)
        added.update(each.sort for each in restocked if each.sort)
        for statement in reachable(model, example):
            if isinstance(statement, m.Add) and (sort := container_at(statement.destination.place).sort):
                added.add(sort)
            elif isinstance(statement, m.Shuffle) and isinstance(stack := container_at(statement.stack), m.Stack):
                shuffled.add(stack)
            elif isinstance(statement, m.SetLocal) and statement.is_same_piece:
                changed.add(statement.var.type)
            elif isinstance(statement, m.SetLocal):
                reassigned.add(statement.var)
        return cls(frozenset(added), frozenset(shuffled), frozenset(reassigned), frozenset(changed))


def container_at(place: m.Expr) -> m.Container:
    """The pile or stack that a formula names, or the board of the square that it names."""
    container = place.type.board if isinstance(place.type, Square) else container_of(place.type)
    assert container
    return container
