"""Checks the one-line statements that change the state or tell of it."""

from __future__ import annotations

from typing import assert_never

from attrs import evolve

from .. import model as m
from ..builtins import lists
from ..diagnostics import Note, error
from ..model.types import (
    NOTHING,
    NUMBER,
    PLAYER,
    TEXT,
    List,
    Piece,
    Square,
    Type,
    Word,
    common,
    container_of,
    item_type,
)
from ..source import Span
from ..syntax import tree as t
from . import formulas, groups
from .context import Scope
from .conversions import (
    as_list,
    convert,
    fixed,
    heap_of,
    items,
    keepable,
    mismatch,
    numbered,
    piece_held,
    piece_type,
    stack_of,
    stand_in,
)


def given_names(scope: Scope, line: t.Stmt) -> list[str]:
    """Returns the names that a line introduces for the lines below it."""
    written: tuple[t.Expr | None, ...] = ()
    if isinstance(line, t.Let | t.Draw):
        written = (line.name,)
    elif isinstance(line, t.Pick | t.BadLine):
        written = line.names
    return [name.text for name in written if isinstance(name, t.Name) and _is_new(scope, name)]


def _is_new(scope: Scope, name: t.Name) -> bool:
    return name.text not in scope.names and name.text not in scope.context.rules.entries


def check(scope: Scope, line: t.Effect, narrated: bool) -> tuple[Scope, m.Block]:
    """Checks a one-line statement. Returns the scope below it, and its statements in the model."""
    span = line.span
    statement: m.Stmt
    match line:
        case t.Let():
            scope, statement = let(scope, line)
        case t.Pick():
            return _pick(scope, line)
        case t.Draw():
            return _draw(scope, line, narrated)
        case t.Set():
            subject, value = _subject(scope, line.target), formulas.check(scope, line.value)
            if isinstance(value.type, List) and (target := _as_target(subject)) and target.owners:
                return scope, _set_each(scope, span, target, value)
            statement = _alter(scope, span, subject, value) or _set(scope, span, subject, value)
        case t.Roll():
            dice = [formulas.check(scope, die) for die in line.dice]
            statement = m.Roll(span, tuple(_dice(scope, each) for each in dice), narrated)
        case t.Deal():
            statement = _deal(scope, span, formulas.check(scope, line.source), formulas.check(scope, line.targets))
        case t.Shuffle():
            statement = _shuffle(scope, line)
        case t.Pass():
            each = evolve(scope, has_me=True)
            pieces, place = formulas.check(each, line.pieces), formulas.check(each, line.destination)
            statement = m.Pass(span, pieces, _destination(scope, place, False, piece_type(scope, pieces)))
        case t.Move():
            statement = _move(scope, line, narrated)
        case t.Add():
            pieces, place = formulas.check(scope, line.pieces), formulas.check(scope, line.destination)
            statement = m.Add(span, pieces, _destination(scope, place, line.under, piece_type(scope, pieces)))
        case t.Remove():
            pieces, source = formulas.check(scope, line.pieces), formulas.optional(scope, line.source)
            _check_source(scope, pieces, source)
            statement = m.Remove(span, pieces, source)
        case t.Show():
            statement = m.Show(span, formulas.check(scope, line.subject), _audience(scope, line.audience), narrated)
        case t.Say():
            statement = m.Say(span, formulas.check(scope, line.text, TEXT), _audience(scope, line.audience))
        case _:
            assert_never(line)
    return scope, (statement,)


def let(scope: Scope, line: t.Let) -> tuple[Scope, m.Let]:
    value = keepable(formulas.check(scope, line.value))
    scope, var = scope.define(line.name, widened(scope, value.type))
    return scope, m.Let(line.span, var, value)


def widened(scope: Scope, type: Type) -> Type:
    """Returns the type that a `let` name needs. A pile becomes a plain list, and a word can be any word of its kind."""
    if isinstance(type, List):
        return List(widened(scope, type.item))
    if isinstance(type, Word):
        kinds = (kind for kind in scope.context.vocabulary.kinds.values() if type.codes.intersection(kind))
        return Word(type.codes.union(*kinds))
    return type


def _pick(scope: Scope, line: t.Pick) -> tuple[Scope, m.Block]:
    source = formulas.check(scope, line.source)
    type = items(scope, source)
    keepable(source)
    picks = []
    for name in line.names:
        scope, var = scope.define(name, type)
        picks.append(m.Pick(line.span, var, source, line.question.plain if line.question else ""))
    return scope, tuple(picks)


def _audience(scope: Scope, written: t.Expr | None) -> m.Expr | None:
    return convert(scope, as_list(formulas.check(scope, written)), List(PLAYER)) if written else None


def _as_target(formula: m.Expr) -> m.Target | None:
    """Returns the die, value or token that a formula names as a target to write to, or None if it names none."""
    if isinstance(formula, m.Ref) and isinstance(formula.component, m.Scalar):
        return m.Target(formula)
    if isinstance(formula, m.Map) and isinstance(formula.body, m.Ref) and isinstance(formula.body.component, m.Scalar):
        return m.Target(formula.body, formula.var, formula.source)
    return _all_groups(formula) if isinstance(formula, m.FlatMap) else None


def _all_groups(formula: m.FlatMap) -> m.Target | None:
    """Returns the target for a formula such as `players' dice`, where each player has a group, as one list
    of copies.
    """
    each = _as_target(formula.body)
    if not (each and each.var and each.owners and each.ref.owner):
        return None
    span, copy = formula.span, m.Var("copy", each.ref.owner.type)
    own = m.Map(span, List(copy.type), each.var, each.owners, each.ref.owner)
    copies = m.FlatMap(span, own.type, formula.var, formula.source, own)
    return m.Target(evolve(each.ref, owner=m.local(span, copy)), copy, copies)


def _dice(scope: Scope, formula: m.Expr) -> m.Target:
    target = _as_target(formula)
    if not target or not isinstance(target.component, m.Die):
        raise mismatch(scope, formula, "a die")
    return target


def _set(scope: Scope, span: Span, subject: m.Expr, value: m.Expr) -> m.Stmt:
    if isinstance(subject, m.Local) and subject.var is not m.ME and subject.type is not TEXT:
        return m.SetLocal(span, subject.var, _for_local(scope, subject, value))
    target = _settable(subject)
    return m.Set(span, target, _for_target(scope, target, value))


def _subject(scope: Scope, written: t.Expr) -> m.Expr:
    """Types what a `set` changes. In `others' camp[2]`, the index picks one member from each player's group."""
    if isinstance(written, t.Index) and isinstance(written.subject, t.Attribute) and len(written.keys) == 1:
        whole = formulas.check(scope, written.subject)
        if isinstance(whole, m.FlatMap) and groups.is_whole(whole.body):
            each = groups.index(scope, written.span, whole.body, formulas.check(scope, written.keys[0]))
            if isinstance(each, m.Map):
                return evolve(whole, body=each)
            return m.Map(written.span, List(each.type), whole.var, whole.source, each)
    return formulas.check(scope, written)


def _set_each(scope: Scope, span: Span, target: m.Target, values: m.Expr) -> m.Block:
    """Checks `set dice = [1, 2, 3]`, which gives each of several values the item in the same place of a list."""
    assert target.var and target.owners
    items, owners = m.Var("values", List(item_type(values.type)), span), target.owners
    if (many := fixed(owners)) is not None and (given := fixed(values)) is not None and len(many) != len(given):
        raise error(f"this sets {len(many)} things, but gives {len(given)} values", values.span)
    place = m.call(span, lists.POSITION, m.local(span, target.var), owners)
    value = _for_target(scope, target, m.call(values.span, lists.AT, m.local(values.span, items), place))
    return m.Let(span, items, keepable(values)), m.For(
        span, target.var, owners, (m.Set(span, m.Target(target.ref), value),)
    )


def _alter(scope: Scope, span: Span, subject: m.Expr, value: m.Expr) -> m.Stmt | None:
    """Checks `set PIECE's PART` or `set PIECES' PART`. Returns None if the subject is no part of a piece."""
    match subject:
        case m.TraitOf(piece=pieces, index=index) | m.Map(source=pieces, body=m.TraitOf(piece=m.Local(), index=index)):
            sort = piece_type(scope, pieces).sort
        case _:
            return None
    trait = sort.parts[index]
    if isinstance(trait.type, List) or (index < len(sort.traits) and any(each.type is TEXT for each in sort.traits)):
        hint = "That part is printed on it. A part that changes in play has a start, like `damage in 0 to 5 = 0`."
        raise error(f"`{subject.span.text}` cannot be set", subject.span, hint)
    return m.Alter(span, pieces, index, convert(scope, value, trait.type))


def _for_local(scope: Scope, local: m.Local, value: m.Expr) -> m.Expr:
    if item_type(local.type) is NOTHING or container_of(local.type):
        hint = "Start it with a value of the right sort, or declare a `value ... in ...`."
        raise error(f"`{local.span.text}` cannot be set: it has no type to hold this", local.span, hint)
    value = convert(scope, keepable(value), local.type)
    if isinstance(item_type(local.type), Word) and common(local.type, value.type) != local.type:
        raise mismatch(scope, value, scope.describe(local.type))
    return value


def _settable(formula: m.Expr) -> m.Target:
    if target := _as_target(formula):
        return target
    hint = ""
    if isinstance(item_type(formula.type), Piece):
        hint = "Pieces get there by `move`, `draw` or `add`."
    raise error(f"`{formula.span.text}` cannot be set: it is not a `value`", formula.span, hint)


def _for_target(scope: Scope, target: m.Target, value: m.Expr) -> m.Expr:
    """Converts a value to what the target holds. For a player's token, a number is a square of that player's track."""
    component, holds = target.component, target.component.holds
    is_players = component.owner.copies_per_seat and not component.on_board
    board = holds.board if isinstance(holds, Square) else None
    if board and board.track and board.per_player and is_players and value.type is NUMBER:
        return numbered(m.Ref(value.span, board.type, board, groups.player_of(target.ref)), value, board)
    value = convert(scope, value, holds)
    domain = component.domain
    if isinstance(value, m.Const) and value.type is not NOTHING and domain and value.value not in domain:
        what = "has no face" if isinstance(component, m.Die) else "cannot be"
        note = Note("it is declared here", component.span)
        raise error(f"{component.name} {what} `{value.span.text}`", value.span, "", note)
    return value


def _deal(scope: Scope, span: Span, source: m.Expr, targets: m.Expr) -> m.Stmt:
    if not (isinstance(targets, m.Map) and isinstance(targets.body, m.Ref)):
        hint = "Write, for example, `deal [spy, agent, agent] to players' role`. Cards are dealt with `draw`."
        raise error("`deal` fills a value of several players or squares", targets.span, hint)
    item, target = stand_in(source.span, items(scope, source)), _settable(targets)
    _for_target(scope, target, item)
    return m.Deal(span, convert(scope, source, List(target.ref.type)), target)


def _shuffle(scope: Scope, line: t.Shuffle) -> m.Stmt:
    subject, into = formulas.check(scope, line.subject), formulas.optional(scope, line.into)
    stack = stack_of(scope, into or subject, "a deck or stack")
    if into:
        return m.Shuffle(line.span, convert(scope, as_list(subject), List(stack.holds)), into, bool(line.on_top))
    return m.Shuffle(line.span, None, subject)


def _move(scope: Scope, line: t.Move, narrated: bool) -> m.Stmt:
    subject, source = formulas.check(scope, line.subject), formulas.optional(scope, line.source)
    place = formulas.check(scope, line.destination)
    if isinstance(subject, m.Ref) and isinstance(subject.component, m.Token):
        token = m.Target(subject)
        return m.MoveToken(line.span, token, _for_target(scope, token, place), narrated)
    piece = _check_source(scope, subject, source)
    return m.Move(line.span, subject, source, _destination(scope, place, line.under, piece))


def _check_source(scope: Scope, pieces: m.Expr, source: m.Expr | None) -> Piece:
    piece = piece_type(scope, pieces)
    if source:
        convert(scope, as_list(pieces), List(heap_of(scope, source, "a pile or stack").holds))
    return piece


def _destination(scope: Scope, place: m.Expr, under: bool, piece: Piece) -> m.Destination:
    if isinstance(place.type, Square):
        holds = piece_held(place.span, place.type.board)
    else:
        holds = heap_of(scope, place, "a pile, a stack or a square").holds
    if holds != piece:
        raise error(f"`{place.span.text}` holds {scope.describe(holds)}, not {scope.describe(piece)}", place.span)
    if under:
        stack_of(scope, place, "a stack, which has an underside,")
    return m.Destination(place, under)


def _draw(scope: Scope, line: t.Draw, narrated: bool) -> tuple[Scope, m.Block]:
    """Checks a `draw`. Its `as NAME` either introduces a new name or sets an existing value."""
    count, name = line.count, line.name
    if isinstance(count, t.Name) and _is_new(scope, count):
        hint = f"To name what is drawn, write `draw from ... to ... as {count.text}`."
        raise error(f"nothing is called `{count.text}`", count.span, hint)
    source = formulas.check(scope, line.source)
    piece = heap_of(scope, source, "a deck, stack or pile").holds
    destination = _destination(scope, formulas.check(scope, line.destination), line.under, piece)
    draw = m.Draw(line.span, formulas.optional(scope, count, NUMBER), source, destination, None, narrated)
    if not name:
        return scope, (draw,)
    if count:
        raise error("only a single draw can be given a name", name.span, "Draw them one by one, with `repeat`.")
    if isinstance(name, t.Name) and _is_new(scope, name):
        scope, var = scope.define(name, piece)
        return scope, (evolve(draw, var=var),)
    var = m.Var("", piece)
    return scope, (evolve(draw, var=var), _set(scope, line.span, formulas.check(scope, name), m.local(name.span, var)))
