"""Checks `effect` declarations: which pieces each belongs to, `do effect(card)`, and the triggers on other routines.

An effect is a step. `do effect(card)` is written as a step too, which does each effect that the card has.
"""

from __future__ import annotations

from collections.abc import Iterator

from attrs import evolve

from .. import keywords
from .. import model as m
from ..builtins import lists
from ..constants import evaluate
from ..diagnostics import error, listed, suggest, warning
from ..loading.ruleset import Entry
from ..model.types import PLAYER, TEXT, List, Piece, Type, container_of
from ..source import Span
from ..syntax import tree as t
from . import formulas, groups, named_pieces, pieces, routines
from .context import Context, Scope
from .conversions import as_list, convert, mismatch, piece_type

_MOST_NAMED = 6  # cards in one warning


def declared(context: Context) -> Iterator[tuple[Entry, t.PieceEffect]]:
    for entry in context.rules.entries.values():
        if isinstance(entry.declaration, t.PieceEffect):
            yield entry, entry.declaration


def owners(context: Context, entry: Entry) -> m.Const:
    """Returns the list of the pieces that have an effect. It is empty if a variant has taken its piece away."""
    effect = entry.declaration
    return context.once(f"pieces of {effect.key}", (), effect.name.span, lambda: _owners(context, entry))


def _owners(context: Context, entry: Entry) -> m.Const:
    effect, scope = entry.declaration, Scope(context)
    if domain := effect.params[0].domain:
        listing = as_list(formulas.check(scope, domain))
        return m.Const(domain.span, List(piece_type(scope, listing)), tuple(dict.fromkeys(evaluate(listing))))
    span, wanted = effect.name.span, effect.name.text.partition("'s ")[0]
    heads = [each for each in context.rules.entries.values() if isinstance(each.declaration, t.Piece)]
    sorts = list(dict.fromkeys(pieces.sort(context, each, span) for each in heads))
    found = {sort: codes for sort in sorts if (codes := named_pieces.spelled_like(context, sort, wanted, span))}
    hint = f"Say which pieces have it, like `effect {effect.name.text}(card in LIST):`."
    if len(found) > 1:
        raise error(f"{listed(f'a {sort.name}' for sort in found)} are both called `{wanted}`", span, hint)
    if not found and not (sorts and context.rules.is_inherited(entry)):
        known = [name for sort in sorts for name in named_pieces.identifiers(context, sort, span)]
        whole = named_pieces.identifier(effect.name.text)  # the `'s` may be part of the piece's own name
        hint = f"Write `{whole}`, with no apostrophe." if whole in known else suggest(wanted, known, hint)
        raise error(f"no piece is called `{wanted}`", span, hint)
    sort, codes = next(iter(found.items()), (sorts[0], ()))
    return m.Const(span, List(Piece(sort)), codes)


def dispatcher(scope: Scope, piece: m.Expr, use: Span) -> m.Routine:
    """Returns the routine for `do effect(piece)`."""
    if not isinstance(piece.type, Piece):
        raise mismatch(scope, piece, "a piece")
    blank, type = Scope(scope.context, has_me=scope.has_me), piece.type
    return scope.context.once(keywords.EFFECT, (type, scope.has_me), use, lambda: _dispatcher(blank, type, use))


def _dispatcher(scope: Scope, type: Piece, use: Span) -> m.Routine:
    context, var, lines = scope.context, m.Var("piece", type), list[m.Stmt]()
    for entry, effect in declared(context):
        with context.recovering():
            if not effect.trigger and (having := owners(context, entry)).type == List(type):
                span, piece = effect.name.span, m.local(effect.name.span, var)
                run = m.Do(span, routines.routine(scope, entry, (type,), span), (piece,))
                lines.append(m.If(span, (m.Branch(span, m.call(span, lists.CONTAINS, piece, having), (run,)),), ()))
    if not lines and not context.errors and not context.rules.removed:
        raise error(f"no {type.sort.name} has an effect", use, "Declare one, like `effect Forge:` with its steps.")
    runs_again = keywords.EFFECT in context.done_later
    return m.Routine(keywords.EFFECT, use, (), m.Layer((var,), tuple(lines)), (), (), runs_again)


def triggered(scope: Scope, key: str, types: tuple[Type, ...], is_after: bool) -> Iterator[m.Layer]:
    """Yields a layer for each effect that is set off before or after the routine with this key."""
    for entry, effect in declared(scope.context):
        trigger = effect.trigger
        if trigger and trigger.is_after == is_after and scope.context.rules.key_of(trigger.moment.text, True) == key:
            with scope.context.recovering():
                yield _trigger_layer(scope, entry, trigger, types)


def _trigger_layer(scope: Scope, entry: Entry, trigger: t.Trigger, types: tuple[Type, ...]) -> m.Layer:
    """Returns steps that run the effect for each of its pieces in the trigger's place, as the player who has it."""
    span, having, parts = trigger.span, owners(scope.context, entry), entry.declaration.params[1:]
    if len(parts) > len(types):
        raise error(f"this names {len(parts)} parts, but there are only {len(types)}", parts[len(types)].span)
    named = []
    for param, part_type in zip(parts, types, strict=False):
        scope, var = scope.define(param.name, part_type)
        named.append(var)
    type = piece_type(scope, having)
    place = formulas.check(scope, trigger.place)
    each_player = place if isinstance(place, m.FlatMap) and place.var.type is PLAYER else None
    pile = convert(scope, as_list(each_player.body if each_player else place), having.type)
    holder = (
        groups.player_of(pile)
        if isinstance(pile, m.Ref) and not pile.component.on_board and pile.component.owner.copies_per_seat
        else None
    )
    piece = m.Var(type.sort.name.lower(), type, span)
    args = tuple(m.local(span, var) for var in (piece, *named))
    routine = routines.routine(
        evolve(scope, has_me=scope.has_me or bool(holder)), entry, tuple(arg.type for arg in args), span
    )
    body: m.Block = (m.Do(span, routine, args),)
    if holder and not (isinstance(holder, m.Local) and holder.var is m.ME):
        body = (m.As(span, holder, body),)
    if (container := container_of(pile.type)) and not container.is_open:  # the others would see its effect anyway
        body = (m.Show(span, args[0], None, narrated=False), *body)
    lying_there = m.Filter(span, having.type, piece, pile, m.call(span, lists.CONTAINS, args[0], having))
    body = (m.For(span, piece, lying_there, body),)
    if each_player:
        body = (m.For(span, each_player.var, each_player.source, body),)
    return m.Layer((*named, *(m.Var("", type) for type in types[len(named) :])), body)


def check_all(context: Context) -> dict[str, m.Const]:
    """Returns the pieces of each effect. Warns of cards whose text promises something that no rule does."""
    found = {}
    for entry, effect in declared(context):
        with context.recovering():
            if effect.trigger and effect.trigger.moment.text not in context.rules.removed:
                routines.moment(context, effect.trigger.moment)
            found[effect.key] = owners(context, entry)
    for sort in context.sorts:
        if having := {code for each in found.values() if each.type == List(Piece(sort)) for code in each.value}:
            _warn_of_idle_texts(context, sort, having)
    return found


def _warn_of_idle_texts(context: Context, sort: m.Sort, having: set[int]) -> None:
    """A card's first text is its name. A card that the rules name, as in `Card["Moat"]`, is taken to be dealt with."""
    texts = [at for at, trait in enumerate(sort.traits) if trait.type is TEXT]
    intended = {doubt.plain.casefold() for doubt in context.rules.intended() if isinstance(doubt, t.Text)}
    idle = [
        str(sort.trait(code, texts[0]))
        for code in range(sort.count)
        if code not in having
        and (sort, code) not in context.named_pieces
        and any(sort.trait(code, at) for at in texts[1:])
    ]
    if idle := [name for name in idle if name.casefold() not in intended]:
        shown = [f'"{name}"' for name in idle[:_MOST_NAMED]]
        if len(idle) > _MOST_NAMED:
            shown.append(f"{len(idle) - _MOST_NAMED} more")
        message = f"{listed(shown)} {'has' if len(idle) == 1 else 'have'} text but no effect"
        hint = f'Add `effect {named_pieces.identifier(idle[0])}:`, or write `intended "{idle[0]}" because "..."`.'
        context.warnings.append(warning(message, sort.span, hint))
