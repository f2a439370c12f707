"""What every node of the syntax tree has, and ways to walk one.

Nodes have no generated `repr`, here or in the model: writing one for each class would slow every start of gdl.
"""

from __future__ import annotations

from collections.abc import Iterator

from attrs import fields, frozen

from ..source import Span


@frozen(eq=False, repr=False)
class Node:
    span: Span


def children(parent: Node) -> Iterator[Node]:
    for attribute in fields(type(parent)):
        value = getattr(parent, attribute.name)
        for child in value if isinstance(value, tuple) else (value,):
            if isinstance(child, Node):
                yield child


def walk(root: Node) -> Iterator[Node]:
    """The node and all that it is made of, in no particular order."""
    pending = [root]
    while pending:
        current = pending.pop()
        yield current
        pending += children(current)
