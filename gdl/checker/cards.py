"""Reads the rows of a `piece` declaration, from a card file or from its own list."""

from __future__ import annotations

import functools

from .. import limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import error
from ..loading import typed_values
from ..loading.cardfile import Card, Column, Request, read_cards
from ..loading.sheets import Cell, heading
from ..model.types import NONE, NUMBER, TEXT, TRUTH
from ..syntax import tree as t
from . import cells, formulas, settings
from .context import Context, Scope

Row = tuple[m.TraitValue, ...]


def require_file(context: Context, declaration: t.Piece) -> None:
    """Refuses columns, blanks and copies on a piece that has no card file, unless a variant has listed rows in its
    place.
    """
    if isinstance(declaration.rows, t.Text) or _is_inherited(context, declaration):
        return
    hint = 'Name one after the parts: `from "cards.csv"`.'
    if declaration.copies:
        hint += " Without one, write `2 * all` where the pile is declared."
        raise error("`copies from` names a column, but there is no card file", declaration.copies.span, hint)
    for param in declaration.params:
        if param.column:
            raise error("this names a column, but there is no card file", param.column.span, hint)
        if param.blank:
            raise error("`else` says what a blank cell means, but there is no card file", param.blank.span, hint)


def _is_inherited(context: Context, declaration: t.Piece) -> bool:
    """Returns whether a variant has given the piece new rows, while keeping the parts that the base declared."""
    history = context.rules.entries[declaration.key].history
    return bool(history) and isinstance(history[-1], t.ChangeSource)


def catalog(scope: Scope, declaration: t.Piece, written: t.Expr, traits: tuple[m.Trait, ...]) -> m.Rows:
    if isinstance(written, t.Text):
        return _CardReader(scope, declaration, traits).read(written)
    rows = _listed_rows(scope, declaration, written, traits)
    codes = {row: code for code, row in enumerate(dict.fromkeys(rows))}
    return m.Rows(tuple(codes), tuple(codes[row] for row in rows))


class _CardReader:
    def __init__(self, scope: Scope, declaration: t.Piece, traits: tuple[m.Trait, ...]) -> None:
        self.context, self.declaration, self.traits = scope.context, declaration, traits
        self.is_inherited = _is_inherited(self.context, declaration)
        self.domains = [settings.Domain(trait.type, trait.domain, self.context.vocabulary) for trait in traits]
        self.blanks = [_blank(scope, *pair) for pair in zip(declaration.params, traits, strict=True)]
        self.thousands: str | None = None
        parts = tuple(
            self.column(param.name.text, param.column, allowed)
            for param, allowed in zip(declaration.params, self.domains, strict=True)
        )
        counts = settings.Domain(NUMBER, range(limits.PIECES + 1), self.context.vocabulary)
        copies = self.column("copies", declaration.copies, counts) if declaration.copies else None
        self.request = Request(declaration.key, declaration.name.span, parts, copies, self.is_inherited)

    def column(self, name: str, written: t.Text | t.Number | None, allowed: settings.Domain) -> Column:
        is_value = None if allowed.type is TEXT else functools.partial(cells.is_value, allowed)
        if written is None:
            return Column(name, (name,), None, is_value)
        if isinstance(written, t.Number) and written.value >= 1:
            return Column(name, (), written.value - 1, is_value)
        if isinstance(written, t.Text) and heading(written.plain):
            return Column(name, (written.plain, name) if self.is_inherited else (written.plain,), None, is_value)
        raise error("this names no column", written.span, "Give its heading in quotes, or its position, from 1.")

    def read(self, path: t.Text) -> m.Rows:
        codes: dict[Row, int] = {}
        full_set: list[int] = []
        broken: dict[tuple[int, int], str] = {}
        with cells.opened(self.context, path) as source:
            found = read_cards(source, self.request)
            self.thousands = found.thousands
            for card in found.cards:
                code = codes.setdefault(self.row(card), len(codes))
                full_set += [code] * self.copies(card)
                if len(full_set) > limits.PIECES:
                    raise error(
                        f"with these copies there are more than the limit of {limits.PIECES:,} cards", card.span
                    )
                for index, cell in enumerate(card.parts):
                    if self.traits[index].type is TEXT and "\n" in cell.broken_text:
                        broken.setdefault((code, index), cell.broken_text)
        self.context.warnings += found.warnings
        return m.Rows(tuple(codes), tuple(full_set), broken)

    def row(self, card: Card) -> Row:
        row = tuple(self.part(index, cell) for index, cell in enumerate(card.parts))
        texts = [value for value in row if isinstance(value, str)]
        if texts and not any(texts) and not self.declaration.called:
            hint = "Fill it in, or name the cards by their other parts with `called`."
            raise error("this card has no text, and so no name", card.span, hint)
        return row

    def part(self, index: int, cell: Cell) -> m.TraitValue:
        trait, blank = self.traits[index], self.blanks[index]
        cells.refuse_fault(cell)
        if cell.is_blank and blank is not None:
            return blank
        if cell.is_blank and trait.type is not TRUTH:
            meaning = "0" if trait.type is NUMBER and 0 in trait.domain else "none"
            if trait.type is TEXT:
                meaning = '""'
            advice = self.request.advice(f"{self.declaration.params[index].span.text} else {meaning}")
            hint = f"Fill it in, delete the row, or say what a blank means, like {advice}."
            raise error(f"this card has nothing under `{trait.name}`{cells.where(cell)}", cell.span, hint)
        if trait.type is TEXT:
            return cell.text
        return cells.value(cell, self.domains[index], self.thousands, f"a card's {trait.name}")

    def copies(self, card: Card) -> int:
        if (cell := card.copies) is None:
            return 1
        cells.refuse_fault(cell)
        hint = "Give a whole number; 0 leaves the card out."
        if cell.is_blank:
            raise error(f"this card has no number of copies{cells.where(cell)}", cell.span, hint)
        if (count := typed_values.copies(cell.content.value or cell.text, self.thousands)) is None:
            raise error(f"{cells.quoted(cell)} cannot be a number of copies", cell.span, hint)
        return min(count, limits.PIECES + 1)


def _blank(scope: Scope, param: t.Param, trait: m.Trait) -> m.TraitValue | None:
    """Returns the value that an empty cell stands for, or None if the rules do not say."""
    if not param.blank:
        return None
    if trait.type is TEXT and not isinstance(param.blank, t.Text):
        hint = f'Write `else ""`, or say what it can be: `{trait.name} in 0 to 9`.'
        raise error(f"`{trait.name}` is text, so a blank must mean some text", param.blank.span, hint)
    if isinstance(param.blank, t.Name) and param.blank.text == "none":
        return NONE
    return _listed_value(scope, param.blank, trait)


def _listed_rows(scope: Scope, declaration: t.Piece, written: t.Expr, traits: tuple[m.Trait, ...]) -> list[Row]:
    has_several = isinstance(written, t.Listing) and not written.square_brackets
    rows = []
    for row in t.items_of(written) if has_several else (written,):
        cells = t.items_of(row)
        if len(cells) != len(traits):
            hint = f"Write each as [{', '.join(trait.name for trait in traits)}]."
            raise error(f"a {declaration.key} has {len(traits)} parts", row.span, hint)
        rows.append(tuple(_listed_value(scope, cell, trait) for cell, trait in zip(cells, traits, strict=True)))
    return rows


def _listed_value(scope: Scope, written: t.Expr, trait: m.Trait) -> m.TraitValue:
    if trait.type is TEXT and isinstance(written, t.Text):
        return written.plain
    value: int = evaluate(formulas.check(scope, written, trait.type))
    if value not in trait.domain:
        raise error(f"`{written.span.text}` cannot be a piece's {trait.name}", written.span)
    return value
