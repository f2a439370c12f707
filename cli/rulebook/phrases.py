"""The pieces that sentences are built from. A phrase is never edited: it is only put inside a longer one."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from gdl import keywords
from gdl import model as m
from gdl.model.types import NUMBER, PLAYER, List, Piece, Square, Type, item_type

from ..display.wording import is_plural, plural, sentence, spoken
from .document import Paragraph, Table

_ADJECTIVES = {"old", "new", "other", "first", "second", "third", "last", "next", "chosen", "given", "wanted", "extra"}
_PARTICIPLE = re.compile(r"kept|won|held|drawn|taken|spent|.{3,}(ed|ing)")  # such a name wants a noun after it
_LONGEST_JOINED = 160  # letters of an opening and a single step that share a sentence


class Grip(enum.IntEnum):
    """How tightly a phrase holds together. One that is looser than its place allows is bracketed, or set apart."""

    LIST = 0  # it ends by introducing a list of points
    LOOSE = 1  # it would run on into any words after it: "the cards for which ...", "A, and B"
    CLAUSE = 2  # "A is B"
    SERIES = 3  # "A and B", "1 to 6"
    SUM = 4  # "A plus B"
    TIGHT = 5


@frozen
class Phrase:
    text: str
    grip: Grip = Grip.TIGHT
    points: tuple[Phrase, ...] = ()  # the list that the text introduces
    notes: tuple[Phrase, ...] = ()  # what the parts that were set apart stand for
    is_plural: bool = False  # a verb agrees with it as with "they"
    possessive: str = ""  # such as "your", if it is short enough to have one
    has_brackets: bool = False
    is_authors: bool = False  # it is whole sentences that the author wrote
    table: Table = ()

    @property
    def be(self) -> str:
        return "are" if self.is_plural else "is"

    def owning(self, noun: str, is_several: bool | None = None) -> Phrase:
        """Return the phrase for something that this owns: 'your hand', 'the hand of the player on your left'."""
        made = phrase(f"{self.possessive} {noun}") if self.possessive else phrase(f"the {noun} of ", self)
        return evolve(made, is_plural=is_plural(noun) if is_several is None else is_several)


Bit = str | Phrase
YOU = Phrase("you", is_plural=True, possessive="your")


def phrase(*bits: Bit, grip: Grip = Grip.TIGHT, is_plural: bool = False) -> Phrase:
    """Join some words and phrases. Only the last may introduce a list."""
    parts = [bit for bit in bits if isinstance(bit, Phrase)]
    points = parts[-1].points if parts and parts[-1] is bits[-1] else ()
    return Phrase(
        "".join(bit if isinstance(bit, str) else bit.text for bit in bits),
        Grip.LIST if points else grip,
        points,
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        is_plural,
        has_brackets=any(part.has_brackets for part in parts),
    )


def series(items: Sequence[Bit], last: str = "and") -> Phrase:
    """Return 'A, B and C'."""
    if len(items) == 1 and isinstance(items[0], Phrase):
        return items[0]
    bits: list[Bit] = []
    for at, item in enumerate(items):
        bits += [item] if not at else [f" {last} " if at == len(items) - 1 else ", ", item]
    return phrase(*bits, grip=Grip.SERIES if len(items) > 1 else Grip.TIGHT, is_plural=len(items) > 1 and last == "and")


def listing(opening: Bit, points: Iterable[Phrase]) -> Phrase:
    """Return an opening with a list of points under it."""
    return evolve(phrase(opening), grip=Grip.LIST, points=tuple(points))


def headed(opening: Bit, steps: Sequence[Phrase]) -> Phrase:
    """Put steps under an opening, or 'do nothing' if there are none. One short step joins the opening's sentence."""
    [first, *others] = steps or [Phrase("do nothing")]
    joined = phrase(opening, ", ", first, grip=Grip.LOOSE)
    is_simple = first.grip > Grip.LOOSE and not (others or first.is_authors or first.table)
    return joined if is_simple and len(joined.text) <= _LONGEST_JOINED else listing(opening, [first, *others])


def authors(text: str) -> Phrase:
    return Phrase(text, Grip.LOOSE, is_authors=True)


def quoted(name: str) -> str:
    """Return a name from the rule file in quotes, which shows that the rulebook says somewhere what it means."""
    return f'"{noun_of(name)}"'


def noun_of(name: str) -> str:
    """Return a name as a noun. A name of nothing but underscores stays as it is."""
    name = keywords.as_written(name).rpartition("'s ")[2]
    return " ".join(spoken(name).split()) or name


def type_noun(type: Type) -> str:
    """Return the noun for one value of a type."""
    if isinstance(type, List):
        return "line" if isinstance(type.item, Square) else "group"
    if isinstance(type, Piece):
        return noun_of(type.sort.name).lower()
    if isinstance(type, Square):
        return "square"
    return "player" if type is PLAYER else "number" if type is NUMBER else "item"


def variable_noun(var: m.Var) -> str:
    """Return the noun for a local name: 'rival', or 'old pyramid' for `old`."""
    name, noun = noun_of(var.name), type_noun(item_type(var.type))
    if not var.span:
        return type_noun(var.type)
    if name in _ADJECTIVES:
        name = "second" if name == "other" else name  # it may well be the same one
        return f"{name} {plural(noun) if isinstance(var.type, List) else noun}"
    return name if len(name) > 1 and name.strip("_") else f"{noun} {name}"


def component_noun(component: m.Component) -> str:
    """Return a component's name, with what it is if the name alone would be taken for something else."""
    name = noun_of(component.name)
    if isinstance(component, m.Die) and not component.group:
        return "die" if name == "dice" else name
    if isinstance(component, m.Heap):
        held = type_noun(component.holds)
        if name == plural(held):
            is_deck = isinstance(component, m.Stack) and component.starts_shuffled
            return f"{held} {'deck' if is_deck else type(component).__name__.lower()}"
        if _PARTICIPLE.fullmatch(name):
            return f"{name} {plural(held)}"
    return name


def paragraph(words: Phrase) -> Paragraph:
    """Return a phrase as a sentence, with its points and notes under it."""
    under = tuple(map(paragraph, (*words.points, *words.notes)))
    if words.is_authors:
        return Paragraph(words.text, under, words.table)
    mark = ":" if words.points or words.table else "" if words.text.endswith(('."', '!"', '?"')) else "."
    return Paragraph(sentence(words.text) + mark, under, words.table)
