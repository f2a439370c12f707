"""Words a piece or an option as a player would say it, where the rule file gives it no name or label.

`str(option)` and a piece's plain name never change, because programs and records of format 1 rely on them. The wording
here is only for showing.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import evolve

from gdl import model as m
from gdl.builtins.boards import sides_of
from gdl.constants import marks_words
from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import Datum, Group, Node, Wording, groups
from gdl.interpreter.runtime.state import Option, Outcome
from gdl.model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, List, Piece, Square, Word

from .wording import spoken


def shown_name(wording: Wording, family: m.Sort, code: int) -> str:
    """Returns what a table calls a piece: its plain name if a player would say that, and otherwise `piece_words`."""
    return piece_words(wording, family, code) if lacks_words(family, code) else wording.name(Piece(family), code)


def lacks_words(family: m.Sort, code: int) -> bool:
    """Returns whether a piece's plain name is one that nobody would say, such as "Ann 2" or "red true"."""
    sort = family.member(code)[0]
    is_unsaid = sides_of(Piece(sort)) or any(trait.type in (PLAYER, TRUTH) for trait in sort.traits)
    return bool(is_unsaid) and not _has_a_name(sort)


def piece_words(wording: Wording, family: m.Sort, code: int) -> str:
    """Returns a name like "small red pyramid" or "Ann's size 2 pyramid", for the plain "small red" or "Ann 2"."""
    if family.marks and code >= family.count:
        return piece_words(wording, family, family.printed(code)) + wording.constant(marks_words(family, code))
    sort, own_code = family.member(code)
    types = [trait.type for trait in sort.traits]
    if _has_a_name(sort):
        return wording.name(Piece(family), code)
    owners, qualities = list[str](), list[str]()
    if sides := sides_of(Piece(sort)).values():
        qualities.append("-".join(wording.name(types[at], sort.trait(own_code, at)) for at in sides))
    for index, trait in enumerate(sort.traits):
        value = sort.trait(own_code, index)
        if index in sides or value in (NONE, ()) or (trait.type is TRUTH and not value):
            continue
        word = wording.name(trait.type, value)
        if trait.type is PLAYER and not owners:
            owners.append(f"{word}'s")
        elif isinstance(trait.type, Word | Square | List):
            qualities.append(word)
        else:
            qualities.append(spoken(trait.name) if trait.type is TRUTH else f"{spoken(trait.name)} {word}")
    is_named_by_a_word = len(types) == 1 and isinstance(types[0], Word | Square)
    return " ".join([*owners, *qualities, *([] if is_named_by_a_word else [spoken(sort.name).lower()])])


def part_words(wording: Wording, part: m.Trait, value: int | tuple[int, ...]) -> str:
    """Returns one part of a piece in words, such as "cost 3", "tapped" or "not tapped"."""
    if part.type is TRUTH:
        return spoken(part.name) if value else f"not {spoken(part.name)}"
    return f"{spoken(part.name)} {wording.name(part.type, value)}"


def parts_line(wording: Wording, family: m.Sort, code: int) -> str:
    """Returns a piece's printed parts, apart from its texts: "type land, cost 3"."""
    sort, own_code = family.member(code)
    values = [(trait, sort.trait(own_code, index)) for index, trait in enumerate(sort.traits)]
    return ", ".join(
        part_words(wording, trait, value)
        for trait, value in values
        if not isinstance(value, str) and value not in (NONE, ())
    )


def _has_a_name(sort: m.Sort) -> bool:
    types = [trait.type for trait in sort.traits]
    return bool(sort.called) or TEXT in types or types == [PLAYER] or set(types) <= {NUMBER}


def option_words(option: Option | Outcome) -> str:
    """Returns an option's words for a table: "Place small red on c3" for the default label "Place small red, c3"."""
    if not isinstance(option, Option) or not isinstance(label := option.nodes[0], Group):
        return str(option)
    wording, parts = option.game.wording, list(label.parts)
    if option.has_default_label:
        for at in range(1, len(parts) - 1):
            before, after = _datum(parts[at - 1]), _datum(parts[at + 1])
            if before and after and isinstance(after.type, Square):
                links = {Piece: " on ", Square: " to "}
                parts[at] = next((link for kind, link in links.items() if isinstance(before.type, kind)), ", ")
            elif before and after and isinstance(before.type, Square) and sides_of(after.type):
                parts[at] = " with "
    return wording.words(with_pieces_named(evolve(label, parts=tuple(parts)), wording), 1 << option.seat)


def with_pieces_named(group: Group, wording: Wording) -> Group:
    """Returns a label or a line of the story, with better words for each piece that has a name like "Ann 2"."""
    parts: list[Node] = []
    for at, part in enumerate(group.parts):
        if _repeats_the_owner(group.parts[max(at - 2, 0) : at + 1]):
            del parts[-2:]
        if isinstance(part, Group):
            parts.append(with_pieces_named(part, wording))
        elif isinstance(part, Datum) and isinstance(part.type, Piece) and _lacks_words(part):
            parts.append(evolve(part, words=piece_words(wording, part.type.sort, part.code)))
        else:
            parts.append(part)
    return evolve(group, parts=tuple(parts))


def story(wording: Wording, events: Iterable[Node], reader: int) -> list[str]:
    """Returns the lines that the events say to a reader."""
    return wording.story([with_pieces_named(line, wording) for line in groups(events, GroupKind.SAY)], reader)


def _datum(node: Node) -> Datum | None:
    """Returns the value that a pair of braces holds, or that it starts with."""
    while isinstance(node, Group) and node.kind is not GroupKind.LIST and node.parts:
        node = node.parts[0]
    return node if isinstance(node, Datum) else None


def _lacks_words(piece: Datum) -> bool:
    is_plain = piece.words is None and piece.code >= 0
    return is_plain and isinstance(piece.type, Piece) and lacks_words(piece.type.sort, piece.code)


def _repeats_the_owner(nodes: Sequence[Node]) -> bool:
    """Returns whether three nodes name an owner twice, as in "Ann, Ann's pyramid".

    The same seats must know both the player and the piece, or leaving one out would give away the other.
    """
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
