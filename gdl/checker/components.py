"""Checks the components of a game: its dice, values, tokens, piles, stacks and boards."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import assert_never

from attrs import evolve, frozen

from .. import limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import error, warning
from ..keywords import Visibility
from ..loading.ruleset import Entry, file_of
from ..model.builtin import Constant
from ..model.types import NONE, NOTHING, NUMBER, PLAYER, TRUTH, List, Piece, Square, Type, Word, item_type
from ..source import Span
from ..syntax import tree as t
from . import boards, names, pieces, routines, settings
from .context import Context, Scope
from .conversions import as_list, convert, mismatch, single


@frozen
class Header:
    """The fields that every component has."""

    name: str
    span: Span
    visibility: Visibility
    owner: m.Owner
    during: tuple[str, ...]

    @property
    def fields(self) -> tuple[str, Span, Visibility, m.Owner, tuple[str, ...]]:
        return self.name, self.span, self.visibility, self.owner, self.during


def component(context: Context, entry: Entry, use: Span) -> m.Component:
    return context.once(entry.declaration.key, (), use, lambda: _component(context, entry))


def _component(context: Context, entry: Entry) -> m.Component:
    declaration = entry.declaration
    assert isinstance(declaration, t.Component)
    header = _header(context, declaration)
    scope = Scope(context, has_me=bool(declaration.each and not declaration.each.board))
    result: m.Component
    match declaration:
        case t.Die():
            result = _die(Scope(context), entry, header)
        case t.Value():
            result = _variable(scope, entry, declaration, header)
        case t.Token():
            holds = Square(boards.named(context, declaration.board))
            result = m.Token(*header.fields, holds, None, _initial(scope, entry, header, holds)[1])
        case t.Heap():
            result = _heap(scope, entry, declaration, header)
        case t.Board():
            sort = _sort_named(scope, declaration.piece) if declaration.piece else None
            result = boards.board(Scope(context), declaration, header, sort)
        case _:
            assert_never(declaration)
    context.components.append(result)
    context.annotations.types[header.span] = result.type
    return result


def _header(context: Context, declaration: t.Component) -> Header:
    name, span, each = declaration.name.text, declaration.name.span, declaration.each
    owner: m.Owner = m.Shared()
    if each:
        owner = m.EachSquare(boards.named(context, each.board)) if each.board else m.EachPlayer(context.players)
    if declaration.keys:
        owner = _group(context, declaration.keys, owner)
    context.slots += owner.copies
    if context.slots > limits.STATE_SLOTS:
        raise error(f"`{name}` takes the game past the limit of {limits.STATE_SLOTS:,} slots of state", span)
    is_deck = isinstance(declaration, t.Heap) and declaration.form is t.HeapForm.DECK
    visibility = declaration.visibility or (Visibility.HIDDEN if is_deck else Visibility.OPEN)
    if visibility is Visibility.PRIVATE and not owner.copies_per_seat:
        hint = "Put it under `each player:`, or make it `hidden` from everyone."
        raise error(f"`{name}` has no owner, so it cannot be private", span, hint)
    during: tuple[str, ...] = ()
    with context.recovering():
        during = tuple(routines.moment(context, moment) for moment in declaration.during)
    return Header(name, span, visibility, owner, during)


def _group(context: Context, written: t.Expr, holder: m.Owner) -> m.EachKey:
    if not isinstance(holder, m.Shared | m.EachPlayer):
        raise error("a square cannot have a group", written.span, "Give each of them a name of its own.")
    keys = settings.domain(Scope(context), written)
    if not (keys.type in (NUMBER, PLAYER) or isinstance(keys.type, Word)) or len(keys.values) > limits.LIST_ITEMS:
        message = f"a group has one for each of up to {limits.LIST_ITEMS:,} numbers, words or players"
        raise error(message, written.span, "Write, for example, `[1 to 5]`, or the name of a `kind`.")
    return m.EachKey(holder, keys.type, tuple(keys.values), evolve(written.span))


def _sort_named(scope: Scope, name: t.Name) -> m.Sort:
    entry = scope.context.entry(name.text)
    if not entry or not isinstance(entry.declaration, t.Piece):
        raise names.unknown(scope, name, ("piece",))
    return pieces.sort(scope.context, entry, name.span)


def _die(scope: Scope, entry: Entry, header: Header) -> m.Die:
    _check_face_names(scope, entry)
    formula = as_list(names.layered(scope, entry).body)
    holds, faces = item_type(formula.type), evaluate(formula)
    settings.require_values(formula.span, faces)
    if isinstance(holds, Word) and entry.history:  # the base may still ask about the faces that it had
        holds = Word(holds.codes | _words_in(scope.context, entry.declaration))
    if re.fullmatch(r"[0-9]+ ?[-–] ?[0-9]+", formula.span.text):
        message = f"this is a subtraction, so `{header.name}` has only one face"
        scope.context.warnings.append(warning(message, formula.span, "Write a range as `1 to 6`."))
    if not (holds is NUMBER or isinstance(holds, Word)) or NONE in faces:
        raise mismatch(scope, formula, "a list of numbers or words", "Write, for example, `1 to 6`.")
    if len(faces) > limits.LIST_ITEMS:
        raise error(f"this die has more than the limit of {limits.LIST_ITEMS:,} faces", formula.span)
    return m.Die(*header.fields, holds, faces, [NONE] * header.owner.copies)


def _check_face_names(scope: Scope, entry: Entry) -> None:
    for face in (item for layer in entry.layers if layer.formula for item in t.items_of(layer.formula)):
        if isinstance(face, t.Name):
            hint = f"A new word is declared in a `kind` line, like `kind Mark = {face.text}`."
            if sides := re.fullmatch("[dD]([0-9]+)", face.text):
                hint = f"Write its faces, like `1 to {sides[1]}`."
            names.check_known(scope, face, hint)


def _words_in(context: Context, declaration: t.Decl) -> set[int]:
    """Returns the words that a declaration names, singly or by their kind."""
    vocabulary, found = context.vocabulary, set[int]()
    for node in t.walk(declaration):
        if isinstance(node, t.Name):
            found.update(vocabulary.kinds.get(node.text, ()))
            if node.text in vocabulary.codes:
                found.add(vocabulary.codes[node.text])
    return found


def _starting_formula(scope: Scope, entry: Entry, header: Header) -> tuple[m.Expr, list[dict[m.Var, Constant]]]:
    """Returns a component's starting formula, and what `me` or `square` is for each copy.

    If the formula uses neither, one copy stands for all.
    """
    owner = header.owner
    rule = names.layered(scope, entry, (Square(owner.board),) if isinstance(owner, m.EachSquare) else ())
    var = rule.params[0] if rule.params else m.ME
    run = len(owner.keys) if isinstance(owner, m.EachKey) else 1
    return rule.body, [{var: copy // run} for copy in range(owner.copies if m.uses(rule.body, var) else 1)]


def _heap(scope: Scope, entry: Entry, declaration: t.Heap, header: Header) -> m.Heap:
    sort = _sort_named(scope, declaration.piece)
    if header.owner.copies * sort.count > limits.STATE_SLOTS:
        raise error(f"`{header.name}` takes more than the limit of {limits.STATE_SLOTS:,} slots of state", header.span)
    contents = _contents(scope, entry, header, sort) if declaration.formula else [()] * header.owner.copies
    is_refilled = declaration.refill is not None
    if declaration.form is t.HeapForm.PILE:
        return m.Pile(*header.fields, sort, contents, is_refilled)
    return m.Stack(*header.fields, sort, contents, is_refilled, starts_shuffled=declaration.form is t.HeapForm.DECK)


def _contents(scope: Scope, entry: Entry, header: Header, sort: m.Sort) -> Sequence[tuple[int, ...]]:
    type = List(Piece(sort))
    everything = m.Const(header.span, type, sort.catalog.full_set)
    formula, copies = _starting_formula(evolve(scope, everything=everything), entry, header)
    formula = convert(scope, as_list(formula), type)
    contents = []
    for copy in copies:
        contents.append(codes := evaluate(formula, copy))
        scope.context.budget.spend(len(codes), formula.span)
        if len(codes) > limits.PIECES or len(codes) * header.owner.copies > limits.STATE_SLOTS:
            raise error(f"`{header.name}` starts with more than the limit of {limits.PIECES:,} pieces", formula.span)
        if NONE in codes:
            raise error("a pile cannot hold `none`", formula.span)
    return contents * (header.owner.copies // len(copies))


def _variable(scope: Scope, entry: Entry, declaration: t.Value, header: Header) -> m.Variable:
    context, written = scope.context, declaration.domain
    if declaration.file and not isinstance(header.owner, m.EachSquare):
        hint = "Put it under `each square in BOARD:`, or give it a start with `=`."
        raise error("only a value of each square can come from a file", declaration.file.span, hint)
    declared: Type | None = None
    domain: Sequence[int] | None = None
    if isinstance(written, t.Name) and isinstance(context.rules.declaration(written.text), t.Board):
        declared = Square(boards.named(context, written))
    elif written:
        allowed = settings.domain(Scope(context), written)
        declared, domain = allowed.type, allowed.values
    formula, initial = _initial(scope, entry, header, declared)
    if formula and written and domain and any(start != NONE and start not in domain for start in set(initial)):
        hint = f"Start it within `{written.span.text}`, or widen that."
        raise error(f"`{header.name}` cannot start at `{formula.span.text}`", formula.span, hint)
    holds = declared or (formula.type if formula else NOTHING)
    if holds is NOTHING or (not declared and holds not in (NUMBER, TRUTH, PLAYER)):
        hint = f"Write `value {header.name} = 0`, or `value {header.name} in SomeKind`."
        raise error(f"nothing says what `{header.name}` can be", header.span, hint)
    return m.Variable(*header.fields, holds, domain, initial)


def _initial(scope: Scope, entry: Entry, header: Header, holds: Type | None) -> tuple[m.Expr | None, Sequence[int]]:
    """Returns the formula that a value or token starts as, if there is one, and its result for each copy."""
    if not entry.declaration.formula and not file_of(entry.declaration):
        return None, [NONE] * header.owner.copies
    formula, copies = _starting_formula(scope, entry, header)
    formula = convert(scope, formula, holds) if holds else single(scope, formula)
    return formula, [evaluate(formula, copy) for copy in copies] * (header.owner.copies // len(copies))
