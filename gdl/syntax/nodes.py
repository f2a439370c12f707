"""The base class of the syntax tree's nodes, and functions that walk a tree."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from attrs import fields, frozen

from ..source import Located


@frozen(eq=False)
class Node(Located):
    """A node of the syntax tree."""


@functools.cache
def _field_names(node_type: type) -> tuple[str, ...]:
    """Returns the names of a node class's fields that can hold other nodes."""
    return tuple(each.name for each in fields(node_type) if each.name not in ("span", "brackets"))


def children(parent: Node) -> Iterator[Node]:
    node_type: type = type(parent)
    for name in _field_names(node_type):
        value = getattr(parent, name)
        if isinstance(value, Node):
            yield value
        elif value and isinstance(value, tuple):
            yield from (child for child in value if isinstance(child, Node))


def walk(root: Node) -> Iterator[Node]:
    """Yields a node and all the nodes under it, in no particular order."""
    pending = [root]
    while pending:
        current = pending.pop()
        yield current
        pending += children(current)
