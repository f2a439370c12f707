"""What a program emits, gathered into messages, and put into words for one reader.

A reader is a set of seats, as a mask: something is readable if every one of them may know it. So the table as
a whole reads only what is public, and the empty set, for a tester, reads everything.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from attrs import frozen

from gdl import model as m
from gdl.checker.declarations import called
from gdl.diagnostics import listed
from gdl.source import printable
from gdl.things import NONE, PLAYER, TRUTH, List, Piece, Sort, Square, Type, Word

from .core.program import Token

TESTER = 0
MASKED = "(hidden)"


@frozen
class Datum:
    type: Type
    code: int


@frozen
class Group:
    """A `say` or a `hole` for the seats in `value`, a `list`, a `label`, a `part`, a `detail` or a `refusal`."""

    kind: str
    value: int
    parts: tuple[Node, ...]


@frozen
class Mark:
    """A `turn` begins for seat `detail`; a `reveal` of something hidden; a `landmark`; an example's `position`."""

    kind: str
    detail: Any = None


Node = str | Datum | Group | Mark
TURN = -1  # stands where a token's index would, in the events that the engine's caller adds


def gather(tokens: Sequence[Token], events: Iterable[tuple[int, int]]) -> list[Node]:
    open_groups: list[list[Node]] = [[]]
    for index, value in events:
        token = Token("turn", value) if index == TURN else tokens[index]
        kind, detail = token.kind, token.detail
        if kind == "open":
            open_groups.append([])
        elif kind == "close":
            parts = tuple(open_groups.pop())
            open_groups[-1].append(Group(detail, value, parts))
        elif kind == "value":
            open_groups[-1].append(Datum(detail, int(value)))
        elif kind == "trait":
            open_groups[-1].append(detail[0].trait(value, detail[1]))
        else:
            open_groups[-1].append(detail if kind == "text" else Mark(kind, detail))
    return open_groups[0]


def groups(nodes: Iterable[Node], kind: str) -> list[Group]:
    return [node for node in nodes if isinstance(node, Group) and node.kind == kind]


class Wording:
    def __init__(self, model: m.Model, names: Sequence[str]) -> None:
        self._model, self._names = model, names
        self._pieces: dict[tuple[Sort, int], str] = {}

    def name(self, type: Type, code: Any) -> str:
        if code == NONE:
            return "none"
        match type:
            case Word():
                return self._model.words[int(code)].replace("_", " ")
            case Square():
                return type.board.geometry.name(code % type.board.geometry.size)
            case Piece():
                if (type.sort, code) not in self._pieces:
                    self._pieces[type.sort, code] = self.constant(called(type.sort, code))
                return self._pieces[type.sort, code]
            case List():
                return listed(self.name(type.item, item) for item in code)
        return str(self._names[code] if type is PLAYER else ("false", "true")[code] if type is TRUTH else code)

    def constant(self, text: Sequence[Any]) -> str:
        """Text as `gdl.constants.evaluate` gives it."""
        return printable("".join(bit if isinstance(bit, str) else self.name(*bit) for bit in text))

    def words(self, node: Node, reader: int) -> str:
        match node:
            case str():
                return printable(node)
            case Datum():
                return self.name(node.type, node.code)
            case Group(kind="hole") if node.value & reader != reader:
                return MASKED
            case Group(kind="list"):
                return listed(self.words(part, reader) for part in node.parts)
            case Group():
                return self.text(node.parts, reader)
        return ""

    def text(self, nodes: Iterable[Node], reader: int) -> str:
        return "".join([self.words(node, reader) for node in nodes])

    def story(self, nodes: Iterable[Node], reader: int) -> list[str]:
        """What is said to a reader."""
        return [self.words(said, reader) for said in groups(nodes, "say") if said.value & reader == reader]
