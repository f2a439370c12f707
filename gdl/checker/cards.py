"""Reads the parts and the rows of a `piece` declaration, from a card file or from its own list."""

from __future__ import annotations

import functools
import itertools

from .. import limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import RulesError, error, listed, warning
from ..loading import typed_values
from ..loading.cardfile import Card, Column, Request, read_cards
from ..loading.sheets import Cell, heading
from ..model.types import NONE, NUMBER, TEXT, TRUTH, List, Square, Word, item_type
from ..syntax import tree as t
from . import cells, formulas, settings
from .context import Context, Scope
from .conversions import as_list, convert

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


def trait(scope: Scope, declaration: t.Piece, name: str, written: t.Expr) -> m.Trait:
    """Checks what follows a part's `in`: single values, or `some of` a kind for tags."""
    if isinstance(written, t.Subsets) and not written.size:
        allowed = settings.domain(scope, written.source)
        if not isinstance(allowed.type, Word):
            raise error("tags are words", written.source.span, "Name a `kind` here, like `kind Sort = beast, tool`.")
        if not declaration.rows:
            hint = 'Add `from "cards.csv"`, or list the rows, with each piece\'s tags in square brackets.'
            raise error("only pieces that come from rows can have tags", written.span, hint)
        return m.Trait(name, List(allowed.type), allowed.values)
    _refuse_own_board(scope.context, declaration, written)
    allowed = settings.domain(scope, written)
    if isinstance(allowed.type, Square) and allowed.type.board.per_player:
        raise _not_shared(allowed.type.board.name, written)
    return m.Trait(name, allowed.type, allowed.values)


def _refuse_own_board(context: Context, declaration: t.Piece, written: t.Expr) -> None:
    """Refuses a board that holds the piece, which cannot be checked before the piece is, and a player's own board."""
    for name in sorted(t.names_in(written)):
        if not isinstance(board := context.rules.declaration(name), t.Board):
            continue
        held = context.rules.declaration(board.piece.text) if board.piece else None
        if (
            isinstance(held, t.Piece)
            and (held.family or held.name).text == (declaration.family or declaration.name).text
        ):
            hint = f"{name} holds these pieces, so leave this part out, and ask for a piece's `square`."
            raise error("a piece's square is where it stands, not a part of it", written.span, hint)
        if board.each and isinstance(written, t.Name):
            raise _not_shared(name, written)


def _not_shared(board: str, written: t.Expr) -> RulesError:
    hint = "Give the piece a number, or a column and a row, and look the square up on the player's own board."
    return error(f"every player has a `{board}`, so its squares cannot be a part of a piece", written.span, hint)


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
        self.domains = [settings.Domain(item_type(each.type), each.domain, self.context.vocabulary) for each in traits]
        self.blanks = [_blank(scope, *pair) for pair in zip(declaration.params, traits, strict=True)]
        counts = settings.Domain(NUMBER, range(limits.PIECES + 1), self.context.vocabulary)
        parts = tuple(
            self.column(param.name.text, param.column, allowed, isinstance(each.type, List))
            for param, allowed, each in zip(declaration.params, self.domains, traits, strict=True)
        )
        copies = self.column("copies", declaration.copies, counts) if declaration.copies else None
        self.request = Request(declaration.key, declaration.name.span, parts, copies, self.is_inherited)

    def column(
        self, name: str, written: t.Text | t.Number | None, allowed: settings.Domain, is_list: bool = False
    ) -> Column:
        test = cells.has_tags if is_list else cells.is_value
        is_value = None if allowed.type is TEXT else functools.partial(test, allowed)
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
            cards = self.without_headings(found.cards)
            readers = [
                cells.Reader.of((card.parts[at] for card in cards), allowed, f"a card's {each.name}", found.thousands)
                for at, (allowed, each) in enumerate(zip(self.domains, self.traits, strict=True))
            ]
            for card in cards:
                code = codes.setdefault(self.row(card, readers), len(codes))
                full_set += [code] * _copies(card, found.thousands)
                if len(full_set) > limits.PIECES:
                    raise error(
                        f"with these copies there are more than the limit of {limits.PIECES:,} cards", card.span
                    )
                for index, cell in enumerate(card.parts):
                    if self.traits[index].type is TEXT and cell.broken_text != cell.text:
                        broken.setdefault((code, index), cell.broken_text)
        self.context.warnings += found.warnings
        return m.Rows(tuple(codes), tuple(full_set), broken)

    def without_headings(self, cards: list[Card]) -> list[Card]:
        """Leaves out the rows that head a section, with a warning, since a card may have lost its other cells."""
        headings = {
            at: card.lone_cell
            for at, (card, below) in enumerate(itertools.pairwise(cards))
            if card.lone_cell and not below.lone_cell and self.is_heading(card, card.lone_cell)
        }
        if found := list(headings.values()):
            names = [cells.quoted(cell) for cell in found[:10]] + [f"{len(found) - 10} more"] * (len(found) > 10)
            taken = (
                "is taken for a heading, and is no card"
                if len(found) == 1
                else "are taken for headings, and are no cards"
            )
            hint = "Fill in the row of any that is a card. A heading in a column that is not read gets no warning."
            self.context.warnings.append(warning(f"{listed(names)} {taken}", found[0].span, hint))
        return [card for at, card in enumerate(cards) if at not in headings]

    def is_heading(self, card: Card, lone_cell: Cell) -> bool:
        """Returns whether a row with one cell cannot be a card: it lacks its copies, or several parts that it needs."""
        if lone_cell.content.fault or not any(map(str.isalpha, lone_cell.text)):
            return False
        parts = zip(card.parts, self.traits, self.blanks, strict=True)
        lacking = sum(cell.is_blank and blank is None and each.type is not TRUTH for cell, each, blank in parts)
        return lacking > 1 or bool(card.copies and (card.copies.is_blank or lacking))

    def row(self, card: Card, readers: list[cells.Reader]) -> Row:
        row = tuple(self.part(index, cell, readers) for index, cell in enumerate(card.parts))
        texts = [value for value in row if isinstance(value, str)]
        if texts and not any(texts) and not self.declaration.called:
            hint = "Fill it in, or name the cards by their other parts with `called`."
            raise error("this card has no text, and so no name", card.span, hint)
        return row

    def part(self, index: int, cell: Cell, readers: list[cells.Reader]) -> m.TraitValue:
        trait, blank, reader = self.traits[index], self.blanks[index], readers[index]
        cells.refuse_fault(cell)
        is_blank = cell.is_blank or reader.is_nothing(cell, blank) or self.is_for_another(index, cell, readers)
        if is_blank and blank is not None:
            return blank
        if is_blank and trait.type is not TRUTH:
            hint = f"Fill it in, delete the row, or say what a blank means, like {self.with_else(index)}."
            raise error(f"this card has nothing under `{trait.name}`{cells.where(cell)}", cell.span, hint)
        if trait.type is TEXT:
            return cell.text
        if isinstance(trait.type, List):
            return reader.tags(cell)
        return reader.value(cell, "" if reader.is_meant(cell) else self.advice(index, cell))

    def is_for_another(self, index: int, cell: Cell, readers: list[cells.Reader]) -> bool:
        """Returns whether a cell is the value of another part that reads the same column, as `X` among costs can be."""
        columns = self.request.parts
        sharers = [at for at, column in enumerate(columns) if column.place == columns[index].place and column.is_value]
        if index not in sharers or len(sharers) == 1 or self.blanks[index] is None:
            return False
        takers = [at for at in sharers if readers[at].is_meant(cell) or cells.has_tags(self.domains[at], cell)]
        return bool(takers) and index not in takers

    def with_else(self, index: int, meaning: str = "") -> str:
        """Returns advice on how to declare a part so that its cell can be blank."""
        trait, param = self.traits[index], self.declaration.params[index]
        usual = '""' if trait.type is TEXT else "0" if trait.type is NUMBER and 0 in trait.domain else "none"
        return self.request.advice(f"{self.before_else(param)} else {meaning or usual}")

    def before_else(self, param: t.Param) -> str:
        domain = f" in {param.domain.span.text}" if param.domain else ""
        return param.name.text + domain + (f" from {param.column.span.text}" if param.column else "")

    def advice(self, index: int, cell: Cell) -> str:
        """Says how to declare a part so that it can have a cell which is none of its values."""
        trait, param = self.traits[index], self.declaration.params[index]
        if typed_values.is_nothing(cell.text):
            return f"If it means that the card has none, write {self.with_else(index, 'none')}."
        if trait.type is NUMBER and cell.text.isidentifier():
            column = param.column.span.text if param.column else f'"{trait.name}"'
            kind, special = f"Special_{trait.name}", f"special_{trait.name}"
            parts = f"{self.before_else(param)} else none, {special} in {kind} from {column} else none"
            return (
                f"For a word among the numbers, declare `kind {kind} = {cell.text}`, "
                f"and let two parts read the column: {self.request.advice(parts)}."
            )
        if isinstance(trait.type, Word) and param.domain and cells.has_tags(self.domains[index], cell):
            return f"For several, write {self.request.advice(f'{trait.name} in some of {param.domain.span.text}')}."
        return ""


def _copies(card: Card, thousands: str | None) -> int:
    if (cell := card.copies) is None:
        return 1
    cells.refuse_fault(cell)
    hint = "Give a whole number; 0 leaves the card out."
    if cell.is_blank:
        raise error(f"this card has no number of copies{cells.where(cell)}", cell.span, hint)
    if (count := 0 if typed_values.is_nothing(cell.text) else typed_values.copies(cell.plain, thousands)) is None:
        raise error(f"{cells.quoted(cell)} cannot be a number of copies", cell.span, hint)
    return min(count, limits.PIECES + 1)


def _blank(scope: Scope, param: t.Param, trait: m.Trait) -> m.TraitValue | None:
    """Returns the value that an empty cell stands for, or None if the rules do not say."""
    if not param.blank:
        return () if isinstance(trait.type, List) else None
    if trait.type is TEXT and not isinstance(param.blank, t.Text):
        hint = f'Write `else ""`, or say what it can be: `{trait.name} in 0 to 9`.'
        raise error(f"`{trait.name}` is text, so a blank must mean some text", param.blank.span, hint)
    if isinstance(param.blank, t.Name) and param.blank.text == "none":
        return () if isinstance(trait.type, List) else NONE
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
    if isinstance(trait.type, List):
        return _listed_tags(scope, written, trait)
    if isinstance(trait.type, Square) and isinstance(written, t.Text):
        value = _named_square(trait.type.board, written)
    else:
        value = evaluate(formulas.check(scope, written, trait.type))
    if value not in trait.domain:
        raise error(f"`{written.span.text}` cannot be a piece's {trait.name}", written.span)
    return value


def _listed_tags(scope: Scope, written: t.Expr, trait: m.Trait) -> tuple[int, ...]:
    tags: tuple[int, ...] = evaluate(convert(scope, as_list(formulas.check(scope, written)), trait.type))
    if not set(tags) <= set(trait.domain):
        choices = settings.Domain(item_type(trait.type), trait.domain, scope.context.vocabulary).choices
        raise error(f"`{written.span.text}` cannot be a piece's {trait.name}", written.span, f"Give any of {choices}.")
    if len(set(tags)) < len(tags):
        raise error(f"`{written.span.text}` has a word twice", written.span, cells.ONCE)
    return tags


def _named_square(board: m.Board, name: t.Text) -> int:
    if (square := board.topology.named(name.plain)) is None:
        raise error(f"{board.name} has no square `{name.plain}`", name.span, cells.square_hint(board, name.plain))
    return square
