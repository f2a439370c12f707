"""Checks the one-line statements that change the state or tell of it."""

from __future__ import annotations

from attrs import evolve

from .. import model as m
from ..diagnostics import Note, error
from ..syntax import tree as t
from ..things import NOTHING, NUMBER, PLAYER, TEXT, TRUTH, List, Piece, Square, Type, Word, common
from . import belongings, formulas
from .context import Scope
from .typing import as_list, convert, item_type, items, keepable, mismatch, numbered, on_track, piece_type, store_of

_PILES = ("pile", "stack")
_ELSEWHERE = {"label": "an action", "needs": "an action"} | dict.fromkeys(
    ("chance", "choose", "refuse", "expect"), "an example"
)


def given_names(scope: Scope, line: t.Stmt) -> list[str]:
    """The names that a line gives, for those below it."""
    if not isinstance(line, t.Command):
        return []
    written = {"let": line.operands[:1], "pick": line.operands[:-1], "draw": line.operands[-1:]}.get(line.verb, ())
    return [name.text for name in written if isinstance(name, t.Name) and _is_new(scope, name)]


def _is_new(scope: Scope, name: t.Name) -> bool:
    return name.text not in scope.names and name.text not in scope.context.book.entries


def check(scope: Scope, line: t.Command) -> tuple[Scope, list[m.Effect]]:
    span, verb, operands = line.span, line.verb, line.operands
    if verb in _ELSEWHERE:
        hint = "Elsewhere, use `if`. A variant adds a need under `before`." if verb == "needs" else ""
        raise error(f"`{verb}` belongs directly under {_ELSEWHERE[verb]}", span, hint)
    if verb in ("let", "pick"):
        return _naming(scope, line)
    if verb == "draw":
        return _draw(scope, line)
    args = [formulas.check(scope, operand) if operand else None for operand in operands]
    if verb == "roll":
        return scope, [m.Effect(span, verb, tuple(_die(scope, arg) for arg in args if arg))]
    if verb == "take turns":
        start, until = args
        return scope, [
            m.Effect(span, verb, (start and convert(scope, start, PLAYER), until and convert(scope, until, TRUTH)))
        ]
    subject, *rest = args
    assert subject
    last = rest[-1]
    match verb:
        case "set" if last:
            args = [subject, _assigned(scope, subject, last)]
        case "say" | "show":
            subject = convert(scope, subject, TEXT) if verb == "say" else subject
            args = [subject, last and convert(scope, as_list(last), List(PLAYER))]
        case "deal" if last:
            args = _deal(scope, subject, last)
        case "shuffle":
            deck = store_of(scope, last or subject, ("stack",), "a deck or stack")
            deck.shuffles = True
            args = [convert(scope, as_list(subject), List(deck.holds)) if last else None, last or subject]
        case "move" if last and isinstance(subject, m.Place) and subject.store.form == "token":
            return scope, [m.Effect(span, "move token", (subject, _assigned(scope, subject, last)))]
        case _:
            args = _transfer(scope, line, subject, rest)
    return scope, [m.Effect(span, verb, tuple(args), under=line.under)]


def _naming(scope: Scope, line: t.Command) -> tuple[Scope, list[m.Effect]]:
    *given, written = line.operands
    assert written
    formula = formulas.check(scope, written)
    type = formula.type if line.verb == "let" else items(scope, formula)
    keepable(m.Const(formula.span, List(type) if line.verb == "pick" else type, 0))
    result = []
    for name in given:
        assert isinstance(name, t.Name)
        scope, var = scope.define(name, _widened(scope, type) if line.verb == "let" else type)
        result.append(m.Effect(line.span, line.verb, (formula,), var))
    return scope, result


def _widened(scope: Scope, type: Type) -> Type:
    """`let` copies a pile's pieces into a list, and a word may later be set to another of its kind."""
    if isinstance(type, List):
        return List(_widened(scope, type.item))
    if isinstance(type, Word):
        return Word(type.codes.union(*(kind for kind in scope.context.kinds.values() if type.codes.intersection(kind))))
    return type


def _die(scope: Scope, formula: m.Expr) -> m.Expr:
    place = formula.body if isinstance(formula, m.Over) and formula.name == "map" else formula
    if not (isinstance(place, m.Place) and place.store.form == "die"):
        raise mismatch(scope, formula, "a die")
    return formula


def _assigned(scope: Scope, target: m.Expr, value: m.Expr) -> m.Expr:
    """The value, as what `target` can hold. `set players' gold = 0` sets it for each."""
    place = target.body if isinstance(target, m.Over) and target.name == "map" else target
    if isinstance(target, m.Local) and target.var is not m.ME and target.type is not TEXT:
        target.var.mutable = True
        if item_type(target.type) is NOTHING or isinstance(target.type, List) and target.type.store:
            hint = "Start it with a value of the right sort, or declare a `value ... in ...`."
            raise error(f"`{target.span.text}` cannot be set: it has no type to hold this", target.span, hint)
        value = convert(scope, keepable(value), target.type)
        if common(target.type, value.type) != target.type and isinstance(item_type(target.type), Word):
            raise mismatch(scope, value, scope.context.describe(target.type))
        return value
    if not isinstance(place, m.Place) or place.store.form not in ("value", "token", "die"):
        hint = "Pieces get there by `move`, `draw` or `add`." if isinstance(item_type(target.type), Piece) else ""
        if isinstance(target, m.Op) and target.name == "trait":
            hint = "A piece's parts never change. `remove` it and `add` another, or keep this in a value of its square."
        raise error(f"`{target.span.text}` cannot be set: it is not a `value`", target.span, hint)
    holds = place.store.holds
    if (
        isinstance(holds, Square)
        and on_track(holds)
        and holds.board.per_player
        and value.type is NUMBER
        and place.store.per_player
    ):
        return numbered(m.Place(value.span, holds.board.type, holds.board, place.owner), value, holds.board)
    value = convert(scope, value, holds)
    domain = place.store.domain
    if isinstance(value, m.Const) and value.type is not NOTHING and domain and value.value not in domain:
        declared = Note("it is declared here", place.store.span)
        what = "has no face" if place.store.form == "die" else "cannot be"
        raise error(f"{place.store.name} {what} `{value.span.text}`", value.span, "", declared)
    return value


def _destination(scope: Scope, line: t.Command, target: m.Expr, piece: Piece) -> m.Expr:
    if isinstance(target.type, Square):
        holds = belongings.piece_on(target.span, target, target.type.board).type
    else:
        holds = store_of(scope, target, _PILES, "a pile, a stack or a square").holds
    if holds != piece:
        message = f"`{target.span.text}` holds {scope.context.describe(holds)}, not {scope.context.describe(piece)}"
        raise error(message, target.span)
    if line.under:
        store_of(scope, target, ("stack",), "a stack, which has an underside,")
    return target


def _transfer(scope: Scope, line: t.Command, pieces: m.Expr, rest: list[m.Expr | None]) -> list[m.Expr | None]:
    """`move`, `add` and `remove`, as (pieces, source, destination)."""
    piece = piece_type(scope, pieces)
    source, target = {"move": rest, "add": [None, *rest], "remove": [*rest, None]}[line.verb]
    if source:
        convert(scope, as_list(pieces), List(store_of(scope, source, _PILES, "a pile or stack").holds))
    piece.sort.made |= line.verb == "add"
    if isinstance(pieces, m.Local) and line.verb != "add":
        pieces.var.roams |= pieces.var in scope.outer
    return [pieces, source, target and _destination(scope, line, target, piece)]


def _draw(scope: Scope, line: t.Command) -> tuple[Scope, list[m.Effect]]:
    count, source, target, name = line.operands
    assert source and target
    if isinstance(count, t.Name) and _is_new(scope, count):
        hint = f"To name what is drawn, write `draw from ... to ... as {count.text}`."
        raise error(f"nothing is called `{count.text}`", count.span, hint)
    deck = formulas.check(scope, source)
    piece = Piece(store_of(scope, deck, _PILES, "a deck, stack or pile").sort)
    place = _destination(scope, line, formulas.check(scope, target), piece)
    args = (formulas.check(scope, count, NUMBER) if count else None, deck, place)
    if name and count:
        raise error("only a single draw can be given a name", name.span, "Draw them one by one, with `repeat`.")
    drawn = m.Effect(line.span, "draw", args, m.Var("", piece) if name else None, line.under)
    if isinstance(name, t.Name) and _is_new(scope, name):
        scope, var = scope.define(name, piece)
        return scope, [evolve(drawn, var=var)]
    if name and drawn.var:
        holder = formulas.check(scope, name)
        return scope, [
            drawn,
            m.Effect(line.span, "set", (holder, _assigned(scope, holder, m.Local(name.span, piece, drawn.var)))),
        ]
    return scope, [drawn]


def _deal(scope: Scope, source: m.Expr, targets: m.Expr) -> list[m.Expr | None]:
    """Deals a list, in random order, to a value of each player or square."""
    if not (isinstance(targets, m.Over) and targets.name == "map" and isinstance(targets.body, m.Place)):
        hint = "Write, for example, `deal [spy, agent, agent] to players' role`. Cards are dealt with `draw`."
        raise error("`deal` fills a value of several players or squares", targets.span, hint)
    _assigned(scope, targets, m.Local(source.span, items(scope, source), m.Var("", items(scope, source))))
    return [convert(scope, source, List(targets.body.type)), targets]
