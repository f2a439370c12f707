"""Handles `write on`, at which a person types over the texts of a piece.

The rules can say the new words, but can never test them. So the words are not part of a state: they are kept in the
move, and in the game's `Wording`.
"""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve, frozen

from gdl import limits
from gdl import model as m
from gdl.constants import evaluate
from gdl.diagnostics import UsageError
from gdl.model.types import TEXT, Piece
from gdl.source import printable

from ..lowering.notices import GroupKind
from .compiled import CompiledGame
from .events import TESTER, Datum, Group, Node, Wording, data
from .state import Option, State


@frozen
class Blank:
    """The piece that a person may write on."""

    sort: m.Sort
    code: int

    @property
    def fields(self) -> list[str]:
        """Return the names of the piece's texts."""
        return [trait.name for trait in self.sort.member(self.code)[0].traits if trait.type is TEXT]

    @property
    def printed(self) -> list[str]:
        """Return the words that are printed on the piece, for each of its texts."""
        member, code = self.sort.member(self.code)
        return [printable(str(member.trait(code, at))) for at, trait in enumerate(member.traits) if trait.type is TEXT]

    def sentence(self, wording: Wording) -> list[str | int]:
        """Return what the piece is called, in parts, with the place in `fields` of each text where that text comes."""
        member, code = self.sort.member(self.code)
        if not member.called:
            return []
        values = [
            ((TEXT, self.fields.index(trait.name)),) if trait.type is TEXT else member.trait(code, at)
            for at, trait in enumerate(member.traits)
        ]
        bits = evaluate(member.called.body, dict(zip(member.called.params, values, strict=True)))
        return [bit[1] if isinstance(bit, tuple) and bit[0] is TEXT else wording.constant([bit]) for bit in bits]

    def fill_in(self, wording: Wording, texts: Sequence[str]) -> None:
        """Write the texts on the piece. Where a text is empty or missing, the printed words stay."""
        wording.write_on(self.sort, self.code, dict(zip(self.fields, map(tidied, texts), strict=False)))


def blank_of(state: State, option: Option) -> Blank | None:
    """Return the piece that an option writes on, or None if the option is not from a `write on` line."""
    if not any(action.is_writing for action in state.decision(option.seat).actions):
        return None
    piece = next(data(option.nodes, TESTER))
    return Blank(piece.type.sort, piece.code) if isinstance(piece.type, Piece) and piece.code >= 0 else None


def tidied(text: str) -> str:
    """Return typed text as one printable line, cut to the limit on its length."""
    return " ".join(printable(" ".join(text.split())).split())[: limits.TYPED_TEXT]


def check_length(text: str) -> None:
    if len(text) > limits.TYPED_TEXT:
        raise UsageError(f"That has {len(text):,} characters, and there is room for {limits.TYPED_TEXT}.")


def with_names_fixed(node: Node, sorts: frozenset[m.Sort], wording: Wording) -> Node:
    """Return the message with its pieces' current names fixed, so that later writing does not change the story."""
    if isinstance(node, Datum) and isinstance(node.type, Piece) and node.type.sort in sorts:
        return evolve(node, words=wording.name(node.type, node.code))
    if isinstance(node, Group) and node.kind is not GroupKind.GLIMPSE:
        return evolve(node, parts=tuple(with_names_fixed(part, sorts, wording) for part in node.parts))
    return node


def writable_sorts(game: CompiledGame) -> frozenset[m.Sort]:
    actions = (action for decision in game.lowered.decisions.values() for action in decision.actions)
    types = (action.params[0].type for action in actions if action.is_writing)
    return frozenset(each.sort for each in types if isinstance(each, Piece))
