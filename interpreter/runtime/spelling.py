"""Writes values, places and moves as a rule file would. Examples and records name their moves in this way."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from attrs import frozen

from gdl import model as m
from gdl.model.types import NONE, PLAYER, TRUTH, Piece, Square, Type, Word

from ..lowering.notices import GroupKind
from .compiled import CompiledGame
from .events import TESTER, Datum, Group, Node, may_read
from .state import Option, Outcome, State


@frozen
class Speller:
    """Spells things from the point of view of the seat `me`, counting the other players from that seat.

    In an example, `me` is always the first seat.
    """

    game: CompiledGame
    me: int = 0

    def seat(self, seat: int) -> int:
        return (seat - self.me) % self.game.players

    def player(self, seat: int) -> str:
        place, going = self.seat(seat), self.game.model.going
        if place == 0:
            return "me"
        if place == 1:
            return f"my {going}"
        if place == self.game.players - 1:
            return "my right" if going == "left" else "my left"
        return f"players[{place + 1}]"

    def value(self, type: Type, code: int) -> str:
        if code == NONE:
            return "none"
        match type:
            case Word():
                return self.game.model.words[code]
            case Square(board):
                return self.square(board, code)
            case Piece(sort) if sort.marks and code >= sort.count:
                return f"{sort.name}[{quoted(self.game.wording.name(type, code))}]"
            case Piece(sort):
                return self._piece(*sort.member(code))
        if type is PLAYER:
            return self.player(code)
        if type is TRUTH:
            return "true" if code else "false"
        return str(int(code))  # the reference interpreter can leave a bool where a number is meant

    def _piece(self, sort: m.Sort, code: int) -> str:
        if not sort.traits:
            return sort.name
        if sort.has_text_or_tags:
            assert isinstance(sort.catalog, m.Rows)
            texts = [value for value in sort.catalog.rows[code] if isinstance(value, str)]
            text = texts[0] if texts else self.game.wording.name(Piece(sort), code)
            return f"{sort.name}[{sort.catalog.places.get(code) or quoted(text)}]"
        parts = (self.value(trait.type, sort.single_trait(code, at)) for at, trait in enumerate(sort.traits))
        return f"{sort.name}({', '.join(parts)})"

    def square(self, board: m.Board, code: int) -> str:
        copy, square = divmod(code, board.topology.size)
        name = board.topology.name(square)
        return f"{self.place(board, copy)}[{name if board.track else quoted(name)}]"

    def place(self, component: m.Component, copy: int) -> str:
        """Return the formula that names one copy of a component."""
        if board := component.on_board:
            return f"{self.square(board, copy)}'s {component.name}"
        name = component.name
        if group := component.group:
            copy, at = divmod(copy, len(group.keys))
            name += f"[{self.value(group.key_type, group.keys[at])}]"
        if not component.owner.copies_per_seat:
            return name
        return f"my {name}" if copy == self.me else f"{self.player(copy)}'s {name}"

    def move(self, state: State, move: Option | Outcome) -> str:
        """Return a move as it is written after `chance` or `choose` in an example."""
        if isinstance(move, Outcome):
            return self.outcomes(state)[move.answer]
        parts = ", ".join(self.parts(move.parts))
        return f"{move.action}({parts})" if parts else move.action

    def outcomes(self, state: State) -> dict[int, str]:
        """Return the spelling of each outcome of a chance node, keyed by its answer."""
        found = state.game.machine.outcomes(state.snapshot.slots)
        return {each.answer: self.value(state.chance.type, each.values[0]) for each in found}

    def parts(self, parts: Iterable[Group], reader: int = TESTER) -> tuple[str, ...]:
        """Spell the parts of an option or a refusal. A part that the reader cannot see becomes a question mark."""
        return tuple(self._part(part, reader) for part in parts)

    def _part(self, part: Group, reader: int) -> str:
        """Spell one part. A piece that stands on a board is named by its square."""
        hole, *rest = part.parts
        assert isinstance(hole, Group)
        for square in rest:
            if isinstance(square, Datum):
                return f"{self.value(square.type, square.code)}'s piece"
        return "".join(self._values(hole.parts)) if may_read(reader, hole) else "?"

    def _values(self, nodes: tuple[Node, ...]) -> Iterator[str]:
        for node in nodes:
            if isinstance(node, Datum):
                yield self.value(node.type, node.code)
            elif isinstance(node, Group):
                items = ", ".join(sorted(self._values(node.parts)))
                yield f"[{items}]" if node.kind is GroupKind.LIST else items


def quoted(text: str) -> str:
    return '"' + re.sub(r'["{}\\]', lambda found: "\\" + found[0], text) + '"'


def said(line: str) -> str:
    """Return a `said(...)` formula that looks for this line of the story.

    A rule file cannot match curly quotes, which it reads as straight ones, or unusual spacing. So the formula asks only
    for the longest stretch of the line that has neither.
    """
    stretch: str = max(re.split("[“”„‘’«»]|\\s{2,}|[^\\S ]", line), key=len)
    return f"said({quoted(stretch)})"
