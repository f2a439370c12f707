"""Gathers the events that a program emits into messages, and puts those into words for one reader.

A reader is a set of seats, as a mask. Something is readable if every seat in the set may know it. So the whole table
reads only what is public, and the empty set, `TESTER`, reads everything.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, assert_never

from attrs import frozen

from gdl import model as m
from gdl.constants import piece_name
from gdl.diagnostics import listed
from gdl.model.types import NONE, NUMBER, PLAYER, TRUTH, List, Piece, Square, Type, Word
from gdl.source import printable

from ..lowering.notices import (
    Close,
    GroupKind,
    Landmark,
    Literal,
    Meaning,
    Noted,
    Open,
    PositionSet,
    Provisional,
    Reveal,
    TraitText,
    Typed,
)

TESTER = 0
MASKED = "(hidden)"


@frozen
class Datum:
    """A value in a message."""

    type: Type
    code: int
    words: str | None = None  # if given, these words are used in place of the value's own name


@frozen
class Group:
    kind: GroupKind
    value: int  # its meaning depends on the kind; see `GroupKind`
    parts: tuple[Node, ...]


@frozen
class TurnBegins:
    seat: int


Node = str | Datum | Group | TurnBegins | Reveal | PositionSet | Landmark
TURN = -1  # takes the place of a meaning's index, in the event that the runtime adds when a turn begins


def gather(meanings: Sequence[Meaning], events: Iterable[tuple[int, int]], wording: Wording) -> list[Node]:
    """Build trees from a flat list of events, in which the meanings `Open` and `Close` act as brackets."""
    open_groups: list[list[Node]] = [[]]
    provisional: dict[str, Node] = {}
    for index, value in events:
        if index == TURN:
            open_groups[-1].append(TurnBegins(value))
            continue
        match meaning := meanings[index]:
            case Open():
                open_groups.append([])
            case Close():
                parts = tuple(open_groups.pop())
                open_groups[-1].append(Group(meaning.kind, value, parts))
            case Literal():
                open_groups[-1].append(meaning.text)
            case Typed():
                open_groups[-1].append(Datum(meaning.type, int(value)))
            case Noted():
                open_groups[-1].append(Datum(NUMBER, int(value)))
            case TraitText():
                open_groups[-1].append(wording.trait_text(meaning.sort, value, meaning.index))
            case Provisional(action, is_withdrawn=False):
                provisional[action] = open_groups[-1][-1]
            case Provisional(action):
                withdrawn = provisional.pop(action, None)
                open_groups[-1] = [node for node in open_groups[-1] if node is not withdrawn]
            case Reveal() | PositionSet() | Landmark():
                open_groups[-1].append(meaning)
            case _:
                assert_never(meaning)
    return open_groups[0]


def groups(nodes: Iterable[Node], kind: GroupKind) -> list[Group]:
    return [node for node in nodes if isinstance(node, Group) and node.kind is kind]


def data(nodes: Iterable[Node], reader: int) -> Iterator[Datum]:
    """Yield the values in these messages that the reader may know."""
    for node in nodes:
        if isinstance(node, Datum):
            yield node
        elif isinstance(node, Group) and (node.kind is not GroupKind.HOLE or may_read(reader, node)):
            yield from data(node.parts, reader)


def may_read(reader: int, group: Group) -> bool:
    """Return whether the reader may read a group. The group's value must be the set of seats that may know it."""
    return (group.value & reader) == reader


class Wording:
    """Puts values and messages into words, with the players' names."""

    def __init__(self, model: m.Model, names: Sequence[str]) -> None:
        self._model, self._names = model, names
        self._pieces: dict[tuple[m.Sort, int], str] = {}
        self._written: dict[tuple[m.Sort, int], Mapping[str, str]] = {}

    def write_on(self, sort: m.Sort, code: int, texts: Mapping[str, str]) -> None:
        """Word the piece from now on with these texts, each in place of the printed text of the same name."""
        self._written[sort, code] = texts
        self._pieces.pop((sort, code), None)

    def erase(self) -> None:
        for sort, code in list(self._written):
            self.write_on(sort, code, {})

    def trait_text(self, sort: m.Sort, code: int, index: int) -> str:
        return self._written.get((sort, code), {}).get(sort.traits[index].name) or str(sort.trait(code, index))

    def name(self, type: Type, code: Any) -> str:
        if code == NONE:
            return "none"
        match type:
            case Word():
                return self._model.words[int(code)].replace("_", " ")
            case Square():
                return type.board.topology.name(code % type.board.topology.size)
            case Piece():
                if (type.sort, code) not in self._pieces:
                    self._pieces[type.sort, code] = self.constant(
                        piece_name(type.sort, code, self._written.get((type.sort, code)))
                    )
                return self._pieces[type.sort, code]
            case List():
                return listed(self.name(type.item, item) for item in code)
        if type is PLAYER:
            return str(self._names[code])
        if type is TRUTH:
            return "true" if code else "false"
        return str(int(code))  # a slot may hold False for 0

    def constant(self, text: Sequence[Any]) -> str:
        """Return the words for a text that `gdl.constants.evaluate` has worked out."""
        return printable("".join(bit if isinstance(bit, str) else self.name(*bit) for bit in text))

    def words(self, node: Node, reader: int) -> str:
        match node:
            case str():
                return printable(node)
            case Datum():
                return self.name(node.type, node.code) if node.words is None else printable(node.words)
            case Group(kind=GroupKind.HOLE) if not may_read(reader, node):
                return MASKED
            case Group(kind=GroupKind.LIST):
                return listed(self.words(part, reader) for part in node.parts)
            case Group():
                return self.text(node.parts, reader)
            case TurnBegins() | Reveal() | PositionSet() | Landmark():
                return ""
            case _:
                assert_never(node)

    def text(self, nodes: Iterable[Node], reader: int) -> str:
        return "".join([self.words(node, reader) for node in nodes])

    def story(self, nodes: Iterable[Node], reader: int) -> list[str]:
        """Return the lines of the story that are said to this reader."""
        return [self.words(said, reader) for said in groups(nodes, GroupKind.SAY) if may_read(reader, said)]


def turns_begun(events: Iterable[tuple[int, int]]) -> int:
    return sum(meaning == TURN for meaning, _ in events)
