"""Pieces and options that have no name of their own, in words that a player would say.

Records hold `str(option)` and a piece's plain name, so those never change. These are only for showing.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import evolve

from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import Datum, Group, Node, Wording, groups
from gdl.interpreter.runtime.state import Option, Outcome
from gdl.model.types import PLAYER, Piece, Square

from ..display.naming import lacks_words, piece_words
from ..display.wording import spoken


def option_words(option: Option | Outcome) -> str:
    """Like "Place small red on c3", where the label is "Place small red, c3"."""
    if not isinstance(option, Option) or not isinstance(label := option.nodes[0], Group):
        return str(option)
    wording, parts = option.game.wording, list(label.parts)
    texts = [part for part in parts if isinstance(part, str)]
    if texts and texts[0].strip() == spoken(option.action).capitalize() and set(texts[1:]) <= {" ", ", "}:
        for at in range(1, len(parts) - 1):
            before, after = _datum(parts[at - 1]), _datum(parts[at + 1])
            if parts[at] == ", " and before and after and isinstance(after.type, Square):
                links = {Piece: " on ", Square: " to "}
                parts[at] = next((link for kind, link in links.items() if isinstance(before.type, kind)), ", ")
    return wording.words(with_pieces_named(evolve(label, parts=tuple(parts)), wording), 1 << option.seat)


def with_pieces_named(group: Group, wording: Wording) -> Group:
    """A label, or a line of the story, with words for each piece whose plain name would not be said, as "Ann 2"."""
    parts: list[Node] = []
    for at, part in enumerate(group.parts):
        if _repeats_the_owner(group.parts[max(at - 2, 0) : at + 1]):
            del parts[-2:]
        if isinstance(part, Group):
            parts.append(with_pieces_named(part, wording))
        elif isinstance(part, Datum) and isinstance(part.type, Piece) and _lacks_words(part):
            parts.append(piece_words(wording, part.type.sort, part.code))
        else:
            parts.append(part)
    return evolve(group, parts=tuple(parts))


def story(wording: Wording, events: Iterable[Node], reader: int) -> list[str]:
    """What is said to a reader."""
    return wording.story([with_pieces_named(line, wording) for line in groups(events, GroupKind.SAY)], reader)


def _datum(node: Node) -> Datum | None:
    """The value that a pair of braces holds, or that it starts with."""
    while isinstance(node, Group) and node.kind is not GroupKind.LIST and node.parts:
        node = node.parts[0]
    return node if isinstance(node, Datum) else None


def _lacks_words(piece: Datum) -> bool:
    return isinstance(piece.type, Piece) and piece.code >= 0 and lacks_words(piece.type.sort, piece.code)


def _repeats_the_owner(nodes: Sequence[Node]) -> bool:
    """As in "Ann, Ann's pyramid". The same seats must know both, or leaving one out would tell of the other."""
    if (
        len(nodes) != 3
        or nodes[1] != ", "
        or len({each.value if isinstance(each, Group) else None for each in nodes[::2]}) > 1
    ):
        return False
    player, piece = _datum(nodes[0]), _datum(nodes[2])
    if not (player and piece and player.type is PLAYER and isinstance(piece.type, Piece) and _lacks_words(piece)):
        return False
    sort = piece.type.sort
    owners = [sort.trait(piece.code, at) for at, trait in enumerate(sort.traits) if trait.type is PLAYER]
    return owners[:1] == [player.code]
