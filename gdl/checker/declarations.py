"""Checks what a game is made of: its settings, pieces, dice, values, piles and boards."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from attrs import evolve

from .. import limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import Diagnostic, UsageError, error, listed, suggest
from ..loading.cardfile import read_cards
from ..loading.variants import Entry
from ..source import Span
from ..syntax import tree as t
from ..things import NONE, NOTHING, NUMBER, PLAYER, TEXT, TRUTH, List, Piece, Sort, Square, Store, Trait, Type, Word
from . import boards, formulas, names
from .context import Context, Scope
from .typing import as_list, convert, item_type, items, mismatch, single

SHAPES = ("pyramid", "disc", "pawn", "card", "tile", "letter")


def domain(scope: Scope, formula: t.Expr) -> tuple[Type, Sequence[int]]:
    """What follows `in`: the values that something may take."""
    checked = formulas.check(scope, formula)
    if isinstance(checked, m.Op) and checked.name == "range":
        low, high = (evaluate(convert(scope, bound, NUMBER)) for bound in checked.args)
        type, values = NUMBER, range(low, high + 1) if NONE not in (low, high) else ()
        return _not_empty(formula, type, values)
    single(scope, m.Const(formula.span, item := items(scope, checked), 0))
    if isinstance(checked, m.Place) and isinstance(item, Square):
        return item, checked.store.geometry.squares
    return _not_empty(formula, item, tuple(dict.fromkeys(each for each in evaluate(checked) if each != NONE)))


def _not_empty(formula: t.Expr | m.Expr, type: Type, values: Sequence[int]) -> tuple[Type, Sequence[int]]:
    if not values:
        raise error(f"`{formula.span.text}` is empty", formula.span, "A range runs upward, like `1 to 6`.")
    return type, values


def spelled(context: Context, type: Type, value: int) -> str:
    """A value as it is typed on the command line or in a card file."""
    if isinstance(type, Word):
        return context.model.words[value]
    return ("false", "true")[value] if type is TRUTH else str(value)


def _read(context: Context, type: Type, values: Sequence[int], text: str) -> int | None:
    if type is NUMBER:
        number = re.fullmatch(r"([-+]?[0-9]{1,10})(?:[.,]0{1,2})?", text.replace("−", "-"))
        return int(number[1]) if number and int(number[1]) in values else None
    wanted = text.casefold().replace(" ", "_")
    return next((value for value in values if spelled(context, type, value).casefold() == wanted), None)


def _choices(context: Context, type: Type, values: Sequence[int]) -> str:
    if isinstance(values, range):
        return f"a whole number from {values[0]} to {values[-1]}"
    return listed((spelled(context, type, value) for value in values[:20]), "or")


def setting(context: Context, entry: Entry, span: Span) -> m.Expr:
    return context.once(entry.declaration.key, (), span, lambda: _setting(context, entry))


def _setting(context: Context, entry: Entry) -> m.Expr:
    declaration, scope = entry.declaration, Scope(context)
    assert isinstance(declaration, t.Setting)
    name, written = declaration.key, declaration.domain
    several = isinstance(written, t.Operation) and written.operator == "some of"
    type, values = domain(scope, written.operands[0] if several and isinstance(written, t.Operation) else written)
    if not (type in (NUMBER, TRUTH) or isinstance(type, Word)) or several and len(values) > limits.LIST_ITEMS:
        raise error("a setting is a number, a word, some words, or true or false", written.span)
    everything = m.Const(written.span, List(type), tuple(values)) if several else None
    formula = names.layered(evolve(scope, everything=everything), entry).body
    default = evaluate(convert(scope, as_list(formula if several else single(scope, formula)), List(type)))
    if not default or any(value not in values for value in default):
        raise error(
            f"`{formula.span.text}` is not among the choices for {name}",
            formula.span,
            f"Give {_choices(context, type, values)}.",
        )
    chosen = list(default)
    if (given := context.settings.get(name)) is not None:
        parts = [part.strip() for part in given.split(",")] if several else [given.strip()]
        chosen = (
            list(values) if several and parts == ["all"] else [_read(context, type, values, part) for part in parts]
        )
        if None in chosen:
            more = ", several with commas between them, or all" * several
            raise UsageError(
                f"{name} cannot be `{parts[chosen.index(None)]}`. Give {_choices(context, type, values)}{more}."
            )
    chosen = sorted(set(chosen))
    texts = [",".join(spelled(context, type, value) for value in each) for each in (sorted(set(default)), chosen)]
    choices = values if isinstance(values, range) else tuple(spelled(context, type, value) for value in values)
    context.model.settings[name] = m.Setting(name, choices, several, *texts)
    return m.Const(written.span, List(type), tuple(chosen)) if several else m.Const(written.span, type, chosen[0])


def sort(context: Context, entry: Entry, span: Span) -> Sort:
    return context.once(entry.declaration.key, (), span, lambda: _sort(context, entry))


def _sort(context: Context, entry: Entry) -> Sort:
    declaration, scope = entry.declaration, Scope(context)
    assert isinstance(declaration, t.Piece)
    traits: list[Trait] = []
    for param in declaration.params:
        if any(trait.name == param.name.text for trait in traits):
            raise error(f"`{param.name.text}` is named twice", param.span)
        if not param.domain and not declaration.rows:
            hint = f'Write `{param.name.text} in ...`, or read the pieces from a card file: from "cards.csv".'
            raise error(f"nothing says what `{param.name.text}` can be", param.span, hint)
        traits.append(Trait(param.name.text, *(domain(scope, param.domain) if param.domain else (TEXT,))))
        if isinstance(traits[-1].type, Square):
            raise error("a piece's square is where it stands, not a part of it", param.span)
    result = Sort(declaration.key, declaration.name.span, tuple(traits))
    if declaration.rows:
        rows = _rows(scope, declaration, declaration.rows, traits)
        codes = {row: code for code, row in enumerate(dict.fromkeys(rows))}
        result.rows, result.copies = tuple(codes), tuple(codes[row] for row in rows)
    if result.count > limits.PIECES:
        raise error(f"there are more kinds of {result.name} than the limit of {limits.PIECES:,}", declaration.name.span)
    context.budget.spend(result.count * (1 + len(traits)), result.span)
    result.copies = result.copies or tuple(range(result.count))
    if declaration.shape and declaration.shape.text not in SHAPES:
        hint = suggest(declaration.shape.text, SHAPES, f"A piece is drawn as {listed(SHAPES, 'or')}.")
        raise error(f"there is no shape `{declaration.shape.text}`", declaration.shape.span, hint)
    result.shape = declaration.shape.text if declaration.shape else ""
    if declaration.called:
        params = tuple(m.Var(trait.name, trait.type) for trait in traits)
        inner = evolve(scope, names={var.name: var for var in params})
        result.called = m.Rule(params, formulas.check(inner, declaration.called, TEXT))
        for code in range(result.count):
            called(result, code)
    context.model.sorts.append(result)
    return result


def called(sort: Sort, code: int) -> tuple[Any, ...]:
    """A piece's name, as text that `evaluate` gives."""
    values = [sort.trait(code, index) for index in range(len(sort.traits))]
    if sort.called:
        given = [(value,) if isinstance(value, str) else value for value in values]
        return tuple(evaluate(sort.called.body, dict(zip(sort.called.params, given, strict=True))))
    noun = sort.name.lower().replace("_", " ")
    if [trait.type for trait in sort.traits] == [PLAYER]:
        return (PLAYER, values[0]), f"'s {noun}"
    if texts := [value for value in values if isinstance(value, str)]:
        return (" / ".join(texts),)
    if values and all(trait.type is NUMBER for trait in sort.traits):
        return (f"{noun} {'-'.join(map(str, values))}",)
    bits = [(trait.type, value) for trait, value in zip(sort.traits, values, strict=True)]
    return tuple(each for bit in bits for each in (" ", bit))[1:] or (noun,)


def _rows(scope: Scope, declaration: t.Piece, written: t.Expr, traits: list[Trait]) -> list[tuple[int | str, ...]]:
    """The pieces of a card file, or those listed in the declaration."""
    context = scope.context
    if not traits:
        raise error("name the columns to read", declaration.name.span, f"Write `{declaration.key}(text) from ...`.")
    rows: list[tuple[int | str, ...]] = []
    if isinstance(written, t.Text):
        path = t.Name(
            written.span, written.span.source.text[written.span.start + 1 : written.span.end - 1].replace("\\", "/")
        )
        source = context.shelf.follow(path, "cards")
        for row in read_cards(source, [trait.name for trait in traits], declaration.name.span):
            cells: list[int | str] = []
            for cell, trait in zip(row.cells, traits, strict=True):
                value = cell if trait.type is TEXT else _read(context, trait.type, trait.domain, cell)
                if value is None:
                    hint = f"Give {_choices(context, trait.type, trait.domain)}."
                    raise error(f"`{cell[:40]}` cannot be a card's {trait.name}", row.span, hint)
                cells.append(value)
            rows.append(tuple(cells))
        return rows
    several = isinstance(written, t.Listing) and not written.bracketed
    for line in t.items_of(written) if several else (written,):
        if len(t.items_of(line)) != len(traits):
            hint = f"Write each as [{', '.join(trait.name for trait in traits)}]."
            raise error(f"a {declaration.key} has {len(traits)} parts", line.span, hint)
        rows.append(tuple(_cell(scope, *pair) for pair in zip(t.items_of(line), traits, strict=True)))
    return rows


def _cell(scope: Scope, written: t.Expr, trait: Trait) -> int | str:
    if trait.type is TEXT and isinstance(written, t.Text):
        return written.plain
    value: int = evaluate(formulas.check(scope, written, trait.type))
    if value not in trait.domain:
        raise error(f"`{written.span.text}` cannot be a piece's {trait.name}", written.span)
    return value


def store(context: Context, entry: Entry, span: Span) -> Store:
    return context.once(entry.declaration.key, (), span, lambda: _store(context, entry))


def _store(context: Context, entry: Entry) -> Store:
    declaration = entry.declaration
    assert isinstance(declaration, t.Thing)
    each, span, keyword = declaration.each, declaration.name.span, declaration.keyword
    board = boards.named(context, each.board) if each and each.board else None
    per_player = bool(each and not board)
    copies = board.copies * board.geometry.size if board else context.model.players if per_player else 1
    sight = declaration.sight or ("hidden" if keyword == "deck" else "open")
    form = "stack" if keyword == "deck" else keyword
    result = Store(declaration.name.text, span, form, sight, per_player, board, copies, shuffled=keyword == "deck")
    context.slots += copies
    if context.slots > limits.STATE_SLOTS:
        raise error(f"`{result.name}` takes the game past the limit of {limits.STATE_SLOTS:,} slots of state", span)
    result.shuffles = result.shuffled or bool(declaration.refill)
    if sight == "private" and not result.copies_per_seat:
        hint = "Put it under `each player:`, or make it `hidden` from everyone."
        raise error(f"`{result.name}` has no owner, so it cannot be private", span, hint)
    scope = Scope(context, has_me=per_player)
    if form in ("pile", "stack", "board") and isinstance(piece := declaration.domain, t.Name):
        found = context.entry(piece.text)
        if not found or not isinstance(found.declaration, t.Piece):
            raise names.unknown(scope, piece, ("piece",))
        result.holds = Piece(sort(context, found, piece.span))
    if form == "board":
        boards.lay_out(Scope(context), declaration, result)
    elif form == "die":
        _die(Scope(context), entry, result)
    elif form in ("pile", "stack"):
        _contents(scope, entry, result)
    else:
        _value(scope, entry, declaration, result)
    context.model.stores.append(result)
    return result


def _die(scope: Scope, entry: Entry, die: Store) -> None:
    for face in (item for layer in entry.layers if layer.formula for item in t.items_of(layer.formula)):
        if isinstance(face, t.Name):
            hint = f"A new word is declared in a `kind` line, like `kind Mark = {face.text}`."
            sides = re.fullmatch("[dD]([0-9]+)", face.text)
            names.check_known(scope, face, f"Write its faces, like `1 to {sides[1]}`." if sides else hint)
    faces = as_list(names.layered(scope, entry).body)
    die.holds, die.domain, die.initial = item_type(faces.type), evaluate(faces), [NONE] * die.copies
    _not_empty(faces, die.holds, die.domain or ())
    if isinstance(die.holds, Word) and entry.history:  # the base may still ask about the faces that it had
        written = [node.text for node in t.walk(entry.declaration) if isinstance(node, t.Name)]
        former = {scope.context.words[name][0] for name in written if name in scope.context.words}
        die.holds = Word(die.holds.codes.union(former, *(scope.context.kinds.get(name, ()) for name in written)))
    if re.fullmatch(r"[0-9]+ ?[-–] ?[0-9]+", faces.span.text):
        message, hint = f"this is a subtraction, so `{die.name}` has only one face", "Write a range as `1 to 6`."
        scope.context.model.warnings.append(Diagnostic(message, faces.span, hint, severity="warning"))
    if not (die.holds is NUMBER or isinstance(die.holds, Word)) or NONE in (die.domain or ()):
        raise mismatch(scope, faces, "a list of numbers or words", "Write, for example, `1 to 6`.")
    if len(die.domain or ()) > limits.LIST_ITEMS:
        raise error(f"this die has more than the limit of {limits.LIST_ITEMS:,} faces", faces.span)


def _for_each_copy(scope: Scope, entry: Entry, thing: Store) -> tuple[m.Expr, list[dict[m.Var, int]]]:
    """A starting formula, and what `me` or `square` is for each copy."""
    rule = names.layered(scope, entry, (Square(thing.board),) if thing.board else ())
    var = rule.params[0] if thing.board else m.ME
    return rule.body, [{var: copy} for copy in range(thing.copies if m.uses(rule.body, var) else 1)]


def _contents(scope: Scope, entry: Entry, pile: Store) -> None:
    if pile.copies * pile.sort.count > limits.STATE_SLOTS:
        raise error(f"`{pile.name}` takes more than the limit of {limits.STATE_SLOTS:,} slots of state", pile.span)
    pile.contents = [()] * pile.copies
    if entry.declaration.formula:
        everything = m.Const(pile.span, List(pile.holds), pile.sort.copies)
        formula, copies = _for_each_copy(evolve(scope, everything=everything), entry, pile)
        formula = convert(scope, as_list(formula), List(pile.holds))
        contents: list[tuple[int, ...]] = []
        for copy in copies:
            contents.append(evaluate(formula, copy))
            scope.context.budget.spend(len(contents[-1]), formula.span)
            if len(contents[-1]) > limits.PIECES or len(contents[-1]) * pile.copies > limits.STATE_SLOTS:
                raise error(f"`{pile.name}` starts with more than the limit of {limits.PIECES:,} pieces", formula.span)
            if NONE in contents[-1]:
                raise error("a pile cannot hold `none`", formula.span)
        pile.contents = contents * (pile.copies // len(copies))


def _value(scope: Scope, entry: Entry, declaration: t.Thing, value: Store) -> None:
    value.initial = [NONE] * value.copies
    written = declaration.domain
    if isinstance(written, t.Name) and (value.form == "token" or boards.is_board(scope.context, written)):
        value.holds = Square(boards.named(scope.context, written))
    elif written:
        value.holds, value.domain = domain(Scope(scope.context), written)
    if declaration.formula:
        formula, copies = _for_each_copy(scope, entry, value)
        formula = convert(scope, formula, value.holds) if written else single(scope, formula)
        value.holds = value.holds if written else formula.type
        value.initial = [boards.starting(formula, copy) for copy in copies] * (value.copies // len(copies))
        if value.domain and any(start != NONE and start not in value.domain for start in set(value.initial)):
            raise error(
                f"`{value.name}` cannot start at `{formula.span.text}`",
                formula.span,
                f"Start it within `{written.span.text if written else ''}`, or widen that.",
            )
    if not written and value.holds not in (NUMBER, TRUTH, PLAYER) or value.holds is NOTHING:
        hint = f"Write `value {value.name} = 0`, or `value {value.name} in SomeKind`."
        raise error(f"nothing says what `{value.name}` can be", value.span, hint)
