"""Checks a `piece` declaration, and its family."""

from __future__ import annotations

import math

from attrs import evolve

from .. import limits
from .. import model as m
from ..constants import evaluate, piece_name
from ..diagnostics import error, listed, suggest
from ..loading.ruleset import Entry
from ..model.types import NONE, TEXT, TRUTH, Piece, common
from ..source import Span
from ..syntax import tree as t
from . import cards, formulas, names, settings
from .context import Context, Scope
from .conversions import convert, single_items

SHAPES = ("pyramid", "disc", "pawn", "card", "tile", "letter")


def sort(context: Context, entry: Entry, use: Span) -> m.Sort:
    """Returns the sort that piles and boards of this piece hold: its own, or its family's."""
    assert isinstance(declaration := entry.declaration, t.Piece)
    if family := declaration.family:
        head = context.entry(family.text)
        if not head or not isinstance(head.declaration, t.Piece):
            raise names.unknown(Scope(context), family, ("piece",))
        if head.declaration.family:
            hint = f"Write `of {head.declaration.family.text}`."
            raise error(f"`{family.text}` is itself one of another sort", family.span, hint)
        entry = head
    return context.once(f"family of {entry.declaration.key}", (), use, lambda: _family(context, entry, use))


def member(context: Context, entry: Entry, use: Span) -> tuple[m.Sort, m.Const]:
    """Returns the sort of just this declaration's pieces, and the first of those pieces as a member of its family."""
    whole, own = sort(context, entry, use), _own_sort(context, entry, use)
    return own, m.Const(use, Piece(whole), whole.catalog.first_code(own) if isinstance(whole.catalog, m.Family) else 0)


def where_declared(context: Context, whole: m.Sort, trait: str) -> Span:
    declarations = (entry.declaration for entry in _members(context, context.rules.entries[whole.name]))
    return next(param.name.span for each in declarations for param in each.params if param.name.text == trait)


def _members(context: Context, head: Entry) -> list[Entry]:
    def is_member(declaration: t.Decl) -> bool:
        family = declaration.family if isinstance(declaration, t.Piece) else None
        return family is not None and family.text == head.declaration.key

    return [head, *(entry for entry in context.rules.entries.values() if is_member(entry.declaration))]


def _own_sort(context: Context, entry: Entry, use: Span) -> m.Sort:
    assert isinstance(declaration := entry.declaration, t.Piece)
    return context.once(declaration.key, (), use, lambda: _sort(Scope(context), declaration))


def _family(context: Context, head: Entry, use: Span) -> m.Sort:
    result, *others = members = [_own_sort(context, entry, use) for entry in _members(context, head)]
    if others:
        traits: dict[str, m.Trait] = {}
        for each in members:
            for trait in each.traits:
                earlier = traits.get(trait.name, trait)
                if not (type := common(earlier.type, trait.type)):
                    raise error(f"`{trait.name}` is of another type in the other pieces of {result.name}", each.span)
                traits[trait.name] = m.Trait(trait.name, type, tuple(dict.fromkeys([*earlier.domain, *trait.domain])))
        catalog = m.Family(tuple(members), tuple(traits.values()))
        if catalog.count > limits.PIECES:
            raise error(f"there are more kinds of {result.name} than the limit of {limits.PIECES:,}", result.span)
        marks = {mark.name: mark for each in reversed(members) for mark in each.marks}
        result = _marked(evolve(result, traits=catalog.traits, catalog=catalog), tuple(marks.values()))
    context.sorts.append(result)
    return result


def _sort(scope: Scope, declaration: t.Piece) -> m.Sort:
    name, span = declaration.key, declaration.name.span
    marks = tuple(_mark(scope, param, declaration) for param in declaration.params if param.start)
    declaration = evolve(declaration, params=tuple(param for param in declaration.params if not param.start))
    cards.require_file(scope.context, declaration)
    catalog: m.Catalog
    if _has_dependent_parts(scope.context, declaration):
        traits, catalog = _dependent_rows(scope, declaration)
    else:
        traits = _traits(scope, declaration)
        catalog = _catalog(scope, declaration, traits)
    if catalog.count > limits.PIECES:
        raise error(f"there are more kinds of {name} than the limit of {limits.PIECES:,}", span)
    scope.context.budget.spend(catalog.count * (1 + len(traits)), span)
    shape = declaration.shape
    if shape and shape.text not in SHAPES:
        hint = suggest(shape.text, SHAPES, f"A piece is drawn as {listed(SHAPES, 'or')}.")
        raise error(f"there is no shape `{shape.text}`", shape.span, hint)
    result = m.Sort(name, span, traits, catalog, _called(scope, declaration, traits), shape.text if shape else "")
    if result.called:
        for code in range(result.count):  # so that a name with no value is an error now, and not in play
            piece_name(result, code)
    return _marked(result, marks)


def _mark(scope: Scope, param: t.Param, declaration: t.Piece) -> m.Trait:
    """Checks a part that changes in play, such as `damage in 0 to 5 = 0`."""
    assert param.start
    name = param.name.text
    if sum(each.name.text == name for each in declaration.params) > 1:
        raise error(f"`{name}` is named twice", param.span)
    if param.column or param.blank:
        raise error("a part that has a start is not read from a card file", param.span)
    formula = formulas.check(scope, param.start)
    if not param.domain and formula.type is not TRUTH:
        raise error(
            f"nothing says what `{name}` can be", param.span, f"Write `{name} in ... = {param.start.span.text}`."
        )
    allowed = (
        settings.domain(scope, param.domain)
        if param.domain
        else settings.Domain(TRUTH, (0, 1), scope.context.vocabulary)
    )
    start = evaluate(convert(scope, formula, allowed.type))
    if len(allowed.values) > limits.PIECES:
        raise error(f"`{name}` has more values than the limit of {limits.PIECES:,}", param.span)
    if start != NONE and start not in allowed.values:
        raise error(f"`{name}` cannot start at `{param.start.span.text}`", param.start.span)
    return m.Trait(name, allowed.type, tuple(dict.fromkeys([start, *allowed.values])))


def _marked(sort: m.Sort, marks: tuple[m.Trait, ...]) -> m.Sort:
    """Returns the sort with its marks, and with a code for each way in which a piece can be marked."""
    ways = math.prod(len(mark.domain) for mark in marks)
    if sort.count * ways > limits.PIECES:
        raise error(f"with all its changes, {sort.name} has more kinds than the limit of {limits.PIECES:,}", sort.span)
    return evolve(sort, marks=marks, written=[*range(sort.count)] * (ways - 1))


def _traits(scope: Scope, declaration: t.Piece) -> tuple[m.Trait, ...]:
    traits: dict[str, m.Trait] = {}
    for param in declaration.params:
        name = param.name.text
        if name in traits:
            raise error(f"`{name}` is named twice", param.span)
        if param.domain:
            traits[name] = cards.trait(scope, declaration, name, param.domain)
        elif declaration.rows:
            traits[name] = m.Trait(name, TEXT, may_be_blank=param.blank is not None)
        else:
            hint = f'Write `{name} in ...`, or read the pieces from a card file: from "cards.csv".'
            raise error(f"nothing says what `{name}` can be", param.span, hint)
    return tuple(traits.values())


def _has_dependent_parts(context: Context, declaration: t.Piece) -> bool:
    """Returns whether one part's values depend on another part, as in `Bone(low in 0 to 6, high in low to 6)`."""
    parts = [param.name.text for param in declaration.params]
    own = set(parts) - {"players", *context.rules.entries, *context.vocabulary.codes}
    domains = [param.domain for param in declaration.params]
    is_named = bool(t.names_in(*filter(None, domains)) & own)
    return is_named and all(domains) and not declaration.rows


def _dependent_rows(scope: Scope, declaration: t.Piece) -> tuple[tuple[m.Trait, ...], m.Rows]:
    rows: list[tuple[int, ...]] = [()]
    parts: list[m.Var] = []
    for param in declaration.params:
        assert param.domain
        domain = formulas.check(scope, param.domain)
        rows = [
            (*row, value)
            for row in rows
            for value in dict.fromkeys(evaluate(domain, dict(zip(parts, row, strict=True))))
        ]
        settings.require_values(param.domain.span, range(len(rows)))
        scope, var = scope.define(param.name, single_items(scope, domain))
        parts.append(var)
    traits = (m.Trait(var.name, var.type, tuple(sorted({row[at] for row in rows}))) for at, var in enumerate(parts))
    return tuple(traits), m.Rows(tuple(rows), tuple(range(len(rows))))


def _called(scope: Scope, declaration: t.Piece, traits: tuple[m.Trait, ...]) -> m.Rule | None:
    if not declaration.called:
        return None
    pairs = zip(traits, declaration.params, strict=True)
    params = tuple(m.Var(trait.name, trait.type, param.name.span) for trait, param in pairs)
    inner = evolve(scope, names={var.name: var for var in params})
    return m.Rule(params, formulas.check(inner, declaration.called, TEXT))


def _catalog(scope: Scope, declaration: t.Piece, traits: tuple[m.Trait, ...]) -> m.Catalog:
    written = declaration.rows
    if not written:
        return m.Combinations(tuple(trait.domain for trait in traits))
    if not traits:
        raise error("name the columns to read", declaration.name.span, f"Write `{declaration.key}(text) from ...`.")
    return cards.catalog(scope, declaration, written, traits)
