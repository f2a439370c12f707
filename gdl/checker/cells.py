"""Opens the sheets that a rule file names, and reads a cell as a number, a word, a truth, a square or tags."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator

from attrs import frozen

from .. import model as m
from ..diagnostics import RulesError, error, listed, suggest
from ..loading import typed_values
from ..loading.decoding import encoding_warnings
from ..loading.files import Purpose
from ..loading.sheets import Cell, heading
from ..model.types import NONE, NUMBER, TRUTH, Square
from ..source import Source
from ..syntax import tree as t
from . import settings
from .context import Context

ONCE = "A piece has each tag once. For how many it has of something, give it a part that is a number."


@contextlib.contextmanager
def opened(context: Context, path: t.Text) -> Iterator[Source]:
    source = context.loader.follow(path.as_path, Purpose.CARDS)
    context.warnings += [doubt for doubt in encoding_warnings(source) if doubt not in context.warnings]
    try:
        yield source
    except RulesError as failure:  # a wrong encoding may be the cause, so its warning is added
        raise RulesError(*failure.diagnostics, *encoding_warnings(source)) from None


def where(cell: Cell) -> str:
    return f" in cell {cell.address}" if cell.address else ""


def quoted(cell: Cell) -> str:
    return f"`{cell.text[:40]}`{where(cell)}"


def refuse_fault(cell: Cell) -> None:
    if cell.content.fault:
        hint = "Mend it in a spreadsheet program, and save the file from there."
        raise error(f"the formula{where(cell)} {cell.content.fault}", cell.span, hint)


@frozen
class Reader:
    """Reads the cells that hold one part of the cards, or one value of the squares."""

    allowed: settings.Domain
    role: str  # names the value in an error, as in "a card's cost"
    thousands: str | None
    with_unit: Cell | None  # the first cell whose number has a unit, as in `2 Silver`
    without_unit: Cell | None  # the first cell whose number has none, and is not 0

    @classmethod
    def of(cls, cells: Iterable[Cell], allowed: settings.Domain, role: str, thousands: str | None) -> Reader:
        numeric = list(cells) if allowed.type is NUMBER else []
        with_unit = next((cell for cell in numeric if typed_values.amount(cell.plain)), None)
        without_unit = next((cell for cell in numeric if any(typed_values.numbers(cell.plain, thousands))), None)
        return cls(allowed, role, thousands, with_unit, without_unit)

    def is_meant(self, cell: Cell) -> bool:
        """Returns whether a cell holds this reader's type of value, even if it is out of range."""
        return bool(
            meanings(cell, self.allowed, self.thousands) or (self.with_unit and typed_values.amount(cell.plain))
        )

    def without_its_unit(self, cell: Cell) -> str:
        """Returns a cell's text with no unit. Numbers can be compared only if they all have the same unit."""
        if not (self.with_unit and (amount := typed_values.amount(cell.plain))):
            return cell.plain
        usual = typed_values.amount(self.with_unit.plain)
        if other := self.without_unit or (None if usual and amount.has_unit_of(usual) else self.with_unit):
            hint = (
                f"Write `{amount.number}` alone, or give every number the same unit. Another unit needs its own column."
            )
            raise error(
                f"{quoted(cell)} cannot be {self.role}: it has another unit than {quoted(other)}", cell.span, hint
            )
        return amount.number

    def value(self, cell: Cell, advice: str = "") -> int:
        """Reads a cell as one of the allowed values. `advice` is added to the hint if the cell is none of them."""
        refuse_fault(cell)
        allowed, text = self.allowed, self.without_its_unit(cell)
        if isinstance(allowed.type, Square):
            found = [square(allowed.type.board, cell, advice)]
        else:
            found = typed_values.numbers(text, self.thousands) if allowed.type is NUMBER else meanings(cell, allowed)
        fitting = [each for each in found if each in allowed.values]
        if len(fitting) == 1:
            return fitting[0]
        if allowed.type is NUMBER and typed_values.is_ambiguous(text) and (fitting or not found):
            hint = "Write a whole number, with no mark between its thousands."
            raise error(f"{quoted(cell)} could have either decimals or thousands", cell.span, hint)
        raise error(f"{quoted(cell)} cannot be {self.role}", cell.span, f"Give {allowed.choices}. {advice}".strip())

    def tags(self, cell: Cell) -> tuple[int, ...]:
        """Reads a cell as a list of different words, in the order in which they are written."""
        found: list[int] = []
        for word in _words(cell, self.allowed):
            if (tag := _tag(word, self.allowed)) is None:
                hint = f"Give any of {self.allowed.choices}, with commas between them."
                hint = suggest(word, map(self.allowed.spell, self.allowed.values), hint)
                raise error(f"`{word[:40]}`{where(cell)} cannot be in {self.role}", cell.span, hint)
            if tag in found:
                raise error(f"{quoted(cell)} has `{word}` twice", cell.span, ONCE)
            found.append(tag)
        return tuple(found)

    def is_nothing(self, cell: Cell, blank: m.TraitValue | None) -> bool:
        """Returns whether a cell such as `none` or a dash stands for a blank. It does if a blank means nothing too."""
        is_empty = blank in (NONE, ()) or (blank == 0 and self.allowed.type is NUMBER)
        return is_empty and typed_values.is_nothing(cell.text) and not self.is_meant(cell)


def _words(cell: Cell, allowed: settings.Domain) -> Iterator[str]:
    """Splits a cell into tags. Spaces separate tags only where each word between them is one."""
    for phrase in typed_values.phrases(cell.broken_text):
        words = [word for word in phrase.split() if word.casefold() != "and"]
        is_several = words and _tag(phrase, allowed) is None and all(_tag(each, allowed) is not None for each in words)
        yield from words if is_several else [phrase]


def _tag(word: str, allowed: settings.Domain) -> int | None:
    return allowed.read(heading(word))


def has_tags(allowed: settings.Domain, cell: Cell) -> bool:
    return any(_tag(word, allowed) is not None for word in _words(cell, allowed))


def square(board: m.Board, cell: Cell, advice: str = "") -> int:
    """Reads a cell as the name or the number of a square."""
    refuse_fault(cell)
    if (found := _square(board, cell)) is not None:
        return found
    if cell.is_blank:
        raise error(f"a square is missing{where(cell) or ' here'}", cell.span, "Fill it in, or delete the row.")
    raise error(
        f"{board.name} has no square {quoted(cell)}", cell.span, f"{square_hint(board, cell.text)} {advice}".strip()
    )


def square_hint(board: m.Board, wrong_name: str) -> str:
    topology = board.topology
    if not topology.names:
        return f"It runs from {topology.name(0)} to {topology.name(topology.size - 1)}."
    names = [topology.name(each) for each in topology.squares]
    return suggest(wrong_name, names, f"Give a name such as {listed(names[:5], 'or')}.")


def _square(board: m.Board, cell: Cell) -> int | None:
    if board.track and (numbers := typed_values.numbers(cell.plain, None)):
        return board.topology.unless_hole(board.track.numbered(numbers[-1]))
    return board.topology.named(cell.text)


def meanings(cell: Cell, allowed: settings.Domain, thousands: str | None = None) -> list[int]:
    """Returns every value that a cell could mean. Numbers and squares are returned even if they are not allowed."""
    found: int | None
    if allowed.type is NUMBER:
        return typed_values.numbers(cell.plain, thousands)
    if isinstance(allowed.type, Square):
        found = _square(allowed.type.board, cell)
    else:
        found = typed_values.truth(cell.plain) if allowed.type is TRUTH else allowed.read(cell.plain)
    return [] if found is None else [int(found)]


def is_value(allowed: settings.Domain, cell: Cell) -> bool:
    """Whether the cell is meant as a value, even if a wrong one, and not as a title or a heading."""
    is_numeral = allowed.type is NUMBER and any(map(str.isdigit, cell.text)) and not any(map(str.isalpha, cell.text))
    return bool(cell.content.fault or is_numeral or meanings(cell, allowed))
