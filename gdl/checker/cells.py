"""Opens the sheets that a rule file names, and reads a cell as a number, a word or a truth."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ..diagnostics import RulesError, error
from ..loading import typed_values
from ..loading.decoding import encoding_warnings
from ..loading.files import Purpose
from ..loading.sheets import Cell
from ..model.types import NUMBER, TRUTH
from ..source import Source
from ..syntax import tree as t
from . import settings
from .context import Context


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


def value(cell: Cell, allowed: settings.Domain, thousands: str | None, role: str) -> int:
    """Reads a cell as one of the allowed values. `role` names the value in an error, as in "a card's cost"."""
    refuse_fault(cell)
    found = meanings(cell, allowed, thousands)
    fitting = [each for each in found if each in allowed.values]
    if len(fitting) == 1:
        return fitting[0]
    is_ambiguous = allowed.type is NUMBER and typed_values.is_ambiguous(cell.content.value or cell.text)
    if is_ambiguous and (fitting or not found):
        hint = "Write a whole number, with no mark between its thousands."
        raise error(f"{quoted(cell)} could have either decimals or thousands", cell.span, hint)
    raise error(f"{quoted(cell)} cannot be {role}", cell.span, f"Give {allowed.choices}.")


def meanings(cell: Cell, allowed: settings.Domain, thousands: str | None = None) -> list[int]:
    """Returns every value that a cell could mean. Numbers are returned even if they are not among those allowed."""
    text = cell.content.value or cell.text
    if allowed.type is NUMBER:
        return typed_values.numbers(text, thousands)
    found = typed_values.truth(text) if allowed.type is TRUTH else allowed.read(text)
    return [] if found is None else [int(found)]


def is_value(allowed: settings.Domain, cell: Cell) -> bool:
    """Whether the cell is meant as a value, even if a wrong one, and not as a title or a heading."""
    is_numeral = allowed.type is NUMBER and any(map(str.isdigit, cell.text)) and not any(map(str.isalpha, cell.text))
    return bool(cell.content.fault or is_numeral or meanings(cell, allowed))
