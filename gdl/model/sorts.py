"""The sorts of piece. A piece is a code: its place among the different pieces of its sort."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from attrs import Factory, frozen

from ..source import Span
from .types import NONE, TEXT, List, Type

if TYPE_CHECKING:
    from .expressions import Rule

TraitValue = int | str | tuple[int, ...]  # a tuple is a list of tags


@frozen
class Trait:
    """A property that tells the pieces of a sort apart, such as a card's suit."""

    name: str
    type: Type
    domain: Sequence[int] = ()  # empty for text; for tags, the words that the list can hold
    may_be_blank: bool = False  # text that is left out of the piece's name when there is none


@frozen(eq=False)
class Combinations:
    """A catalog with a piece for each combination of values.

    Codes count like a number's digits, the last trait fastest.
    """

    domains: tuple[Sequence[int], ...]

    @property
    def count(self) -> int:
        return math.prod(map(len, self.domains))

    @property
    def full_set(self) -> tuple[int, ...]:
        return tuple(range(self.count))

    def stride(self, index: int) -> int:
        """How far apart the codes of two pieces are that differ by one step in this trait."""
        return math.prod(map(len, self.domains[index + 1 :]))

    def trait(self, code: int, index: int) -> TraitValue:
        domain = self.domains[index]
        return domain[code // self.stride(index) % len(domain)]

    def code(self, values: Sequence[TraitValue]) -> int:
        return sum(domain.index(values[at]) * self.stride(at) for at, domain in enumerate(self.domains))


@frozen(eq=False)
class Rows:
    """A catalog with a piece for each different row of a card file, or of a list in the declaration."""

    rows: tuple[tuple[TraitValue, ...], ...]
    full_set: tuple[int, ...]  # a code for each copy of each row, as they were written
    broken_texts: Mapping[tuple[int, int], str] = Factory(dict)  # cells that have line breaks, by code and trait

    @property
    def count(self) -> int:
        return len(self.rows)

    @functools.cached_property
    def places(self) -> Mapping[int, int]:
        """Where each piece first stands in the full set, from 1. A piece with no copies is not there."""
        return {code: place for place, code in reversed(list(enumerate(self.full_set, 1)))}

    def trait(self, code: int, index: int) -> TraitValue:
        return self.rows[code][index]

    def code(self, values: Sequence[TraitValue]) -> int:
        return self.rows.index(tuple(values))


@frozen(eq=False)
class Family:
    """The pieces of several declarations, which share piles and boards, as jokers share a deck with cards.

    The first member is the one that the others are `of`. A piece has `none`, no text or no tags for a trait that it
    lacks.
    """

    members: tuple[Sort, ...]
    traits: tuple[Trait, ...]

    @property
    def count(self) -> int:
        return sum(member.count for member in self.members)

    @property
    def full_set(self) -> tuple[int, ...]:
        return self.members[0].catalog.full_set

    def first_code(self, member: Sort) -> int:
        return sum(each.count for each in self.members[: self.members.index(member)])

    def locate(self, code: int) -> tuple[Sort, int]:
        for member in self.members:
            if code < member.count:
                return member, code
            code -= member.count
        raise ValueError(code)

    def trait(self, code: int, index: int) -> TraitValue:
        (member, own_code), wanted = self.locate(code), self.traits[index]
        for place, trait in enumerate(member.traits):
            if trait.name == wanted.name:
                return member.trait(own_code, place)
        return "" if wanted.type is TEXT else () if isinstance(wanted.type, List) else NONE

    def code(self, values: Sequence[TraitValue]) -> int:
        return self.members[0].catalog.code(values)


# Which pieces there are. `full_set` is what `all` gives, and `code` raises ValueError if there is no such piece.
Catalog = Combinations | Rows | Family


@frozen(eq=False)
class Sort:
    """A `piece` declaration."""

    name: str
    span: Span
    traits: tuple[Trait, ...]
    catalog: Catalog
    called: Rule | None  # its name, from its traits
    shape: str  # how it is drawn, if the rules say
    # A copy that is written on gets a code of its own, from `count` up. For each of those, this has the printed piece.
    written: list[int] = Factory(list)
    # The parts that change in play, each with its starting value first. A piece whose marks are not all as they started
    # has a code in `written` too: its printed code, plus `count` times the number of its marks in `Sort.marking`.
    marks: tuple[Trait, ...] = ()

    @property
    def parts(self) -> tuple[Trait, ...]:
        """The traits and then the marks. A trait's index is its place among these."""
        return *self.traits, *self.marks

    @property
    def marking(self) -> Combinations:
        return Combinations(tuple(mark.domain for mark in self.marks))

    def changed_marks(self, code: int) -> list[tuple[Trait, int]]:
        """Returns each mark of a piece that is not as it started, with its value."""
        values = [self.single_trait(code, at) for at in range(len(self.traits), len(self.parts))]
        return [(mark, value) for mark, value in zip(self.marks, values, strict=True) if value != mark.domain[0]]

    @property
    def count(self) -> int:
        """How many different pieces there are."""
        return self.catalog.count

    @property
    def codes(self) -> int:
        """How many codes a piece can have in play."""
        return self.count + len(self.written)

    @property
    def has_text_or_tags(self) -> bool:
        """Whether a piece must be picked out by its row or its name, since `Card(...)` takes only single values."""
        return any(trait.type is TEXT or isinstance(trait.type, List) for trait in self.traits)

    def printed(self, code: int) -> int:
        return self.written[code - self.count] if self.written and code >= self.count else code

    def trait(self, code: int, index: int) -> TraitValue:
        if index >= len(self.traits):
            return self.marking.trait(code // self.count, index - len(self.traits))
        return self.catalog.trait(self.printed(code), index)

    def single_trait(self, code: int, index: int) -> int:
        """Returns a trait that is known to be neither text nor tags."""
        assert isinstance(value := self.trait(code, index), int)
        return value

    def printed_trait(self, code: int, index: int) -> TraitValue:
        """Returns a trait as `trait` does, but a text keeps its cell's line breaks.

        Only a card's face should show those.
        """
        member, own_code = self.member(code)
        names = [trait.name for trait in member.traits]
        if isinstance(member.catalog, Rows) and self.traits[index].name in names:
            place = own_code, names.index(self.traits[index].name)
            return member.catalog.broken_texts.get(place, self.trait(code, index))
        return self.trait(code, index)

    def member(self, code: int) -> tuple[Sort, int]:
        """Returns the member of the family that a piece is from, and its code there.

        That member names and draws the piece.
        """
        code = self.printed(code)
        return self.catalog.locate(code) if isinstance(self.catalog, Family) else (self, code)

    def __repr__(self) -> str:
        return f"<Sort {self.name}>"
