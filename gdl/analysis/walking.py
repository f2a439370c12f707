"""Walks the statements of a model, and finds how they use its components and local names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import assert_never

from attrs import frozen

from .. import keywords
from .. import model as m
from ..model.types import Piece, Square, Type, container_of, item_type


def inner_blocks(statement: m.Stmt, offers: bool) -> tuple[m.Block, ...]:
    """Returns the blocks that a statement runs.

    If `offers` is true, those of the actions that it offers are included.
    """
    if isinstance(statement, m.Effect):
        return ()
    match statement:
        case m.If():
            return *(branch.body for branch in statement.branches), statement.otherwise
        case m.For() | m.As() | m.AtOnce() | m.Repeat():
            return (statement.body,)
        case m.Attempt():
            return statement.blocks
        case m.Do():
            return blocks_of(statement.routine)
        case m.DoBase():
            return (statement.layer.body,)
        case m.Offer():
            return tuple(block for action in statement.actions if offers for block in blocks_of(action.routine))
        case m.TakeTurns() | m.PlayGame() | m.End() | m.EndRepeat():
            return ()
        case _:
            assert_never(statement)


def blocks_of(routine: m.Routine) -> tuple[m.Block, ...]:
    return tuple(layer.body for layer in routine.layers)


def statements(blocks: Iterable[m.Block], offers: bool) -> Iterator[m.Stmt]:
    """Yields every statement that the blocks can run, through the steps that they do, each once and in no set order."""
    pending = [statement for block in blocks for statement in block]
    seen = set(pending)
    while pending:
        statement = pending.pop()
        yield statement
        for block in inner_blocks(statement, offers):
            pending += (inner for inner in block if inner not in seen)
            seen.update(block)


def targets_of(statement: m.Stmt) -> tuple[m.Target, ...]:
    """The dice, values and tokens that a statement sets."""
    match statement:
        case m.Set() | m.Deal():
            return (statement.target,)
        case m.MoveToken():
            return (statement.token,)
        case m.Roll():
            return statement.dice
    return ()


def may_skip(statement: m.Stmt) -> bool:
    """Whether the statement can skip those after it, other than by ending the game."""
    inside = list(statements([(statement,)], offers=False))
    own_steps = {each.routine.name for each in inside if isinstance(each, m.Do)}
    own_loops = set(statements((each.body for each in inside if isinstance(each, m.Repeat)), offers=False))
    return any(
        (isinstance(each, m.End) and each.name not in (keywords.PLAY, *own_steps))
        or (isinstance(each, m.EndRepeat) and each not in own_loops)
        for each in inside
    )


def may_cancel(layer: m.Layer, name: str) -> bool:
    """Whether a layer can cancel the routine with this name, by itself or through an action that it offers."""
    inside = statements([layer.body], offers=True)
    return any(isinstance(each, m.End) and each.cancels and each.name == name for each in inside)


def may_pause(block: m.Block) -> bool:
    """Whether play can stop in the block for a choice, a roll, a pick or a new turn."""
    pausing = m.Offer | m.Roll | m.Pick | m.Deal | m.TakeTurns | m.PlayGame
    return any(isinstance(statement, pausing) for statement in statements([block], offers=False))


def reachable(model: m.Model, example: m.Example | None) -> Iterator[m.Stmt]:
    """Yields every statement of the game, and of the example if one is being played."""
    routines = [model.setup, model.play, *filter(None, (model.turn, model.series)), *model.tried]
    blocks = [block for routine in routines for block in blocks_of(routine)]
    if isinstance(model.first, m.FirstByContest):
        blocks.append(model.first.body)
    if example:
        blocks.append(example.position)
    return statements(blocks, offers=True)


# How components and names are used, which decides how the state keeps them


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
            elif isinstance(statement, m.Alter) and isinstance(piece := item_type(statement.pieces.type), Piece):
                added.add(piece.sort)  # there may come to be more of one kind than there were
                changed.add(piece)
            elif isinstance(statement, m.SetLocal):
                reassigned.add(statement.var)
        return cls(frozenset(added), frozenset(shuffled), frozenset(reassigned), frozenset(changed))


def container_at(place: m.Expr) -> m.Container:
    """Returns the pile or stack that a formula names, or the board of the square that it names."""
    container = place.type.board if isinstance(place.type, Square) else container_of(place.type)
    assert container
    return container
