"""Checks the flow of a block: its branches, loops, offers and calls."""

from __future__ import annotations

from attrs import evolve

from .. import model as m
from ..diagnostics import error
from ..syntax import tree as t
from ..things import NUMBER, PLAYER, TEXT, TRUTH, List
from . import effects, formulas, routines
from .context import BROKEN, Scope
from .typing import convert, items, keepable


def block(scope: Scope, lines: t.Block) -> m.Block:
    return scoped_block(scope, lines)[1]


def scoped_block(scope: Scope, lines: t.Block) -> tuple[Scope, m.Block]:
    """The block, and the scope at its end."""
    result: list[m.Stmt] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        after = None
        with scope.context.recovering(), scope.context.nested(line.span):
            if isinstance(line, t.Command) and line.verb not in ("do", "end"):
                told = _is_a_say(following)
                after, checked = effects.check(scope, line)
                result += (evolve(effect, told=told) for effect in checked)
            else:
                result += _flow(scope, line)
        broken = dict.fromkeys(() if after else effects.given_names(scope, line), BROKEN)
        scope = after or evolve(scope, names={**scope.names, **broken})
    return scope, tuple(result)


def _is_a_say(line: t.Stmt | None) -> bool:
    if isinstance(line, t.For | t.As):
        return _is_a_say(line.body[0]) if line.body else False
    return isinstance(line, t.Command) and line.verb == "say"


def _for(scope: Scope, line: t.For) -> m.Block:
    with scope.context.recovering():
        source = formulas.check(scope, line.source)
        inner, var = scope.inner().define(line.name, items(scope, source))
        keepable(m.Local(source.span, var.type, var))
        return (m.For(line.span, var, source, block(inner, line.body)),)
    return block(evolve(scope, names={**scope.names, line.name.text: BROKEN}), line.body)  # for the errors in it


def _flow(scope: Scope, line: t.Stmt) -> m.Block:
    span, inner = line.span, scope.inner()
    match line:
        case t.If():
            then, otherwise = block(inner, line.then), block(inner, line.otherwise)
            return (m.If(span, formulas.check(scope, line.condition, TRUTH), then, otherwise),)
        case t.For():
            return _for(scope, line)
        case t.As():
            body, players = block(evolve(inner, has_me=True), line.body), formulas.check(scope, line.players)
            players = convert(scope, players, List(PLAYER) if isinstance(players.type, List) else PLAYER)
            return (m.For(span, m.ME, players, body, line.at_once),)
        case t.Repeat():
            body = block(inner, line.body)
            times = formulas.check(scope, line.times, NUMBER) if line.times else None
            return (m.Repeat(span, times, formulas.check(scope, line.until, TRUTH) if line.until else None, body),)
        case t.Attempt():
            return (m.Attempt(span, block(inner, (line.first,)), block(inner, line.otherwise)),)
        case t.Offer():
            if not scope.has_me:
                raise error("nobody is acting here, so nobody can choose", span, "Put this under `as players:`.")
            actions = tuple(action for each in line.actions if (action := routines.offered(scope, each)))
            return (
                m.Offer(
                    span, line.optional, actions, formulas.check(scope, line.prompt, TEXT) if line.prompt else None
                ),
            )
        case t.Command(verb="do", operands=(t.Expr() as call,)):
            return routines.called(scope, call)
    assert isinstance(line, t.Command) and isinstance(name := line.operands[0], t.Name)
    if name.text == "repeat" and name.text not in scope.context.book.entries:
        hint = "Write `repeat until ...:`, or put the loop in a `step` of its own and end that."
        raise error("a loop has no name, so it cannot be ended", name.span, hint)
    words = (m.Effect(span, "say", (formulas.check(scope, line.operands[1]), None)),) if line.operands[1] else ()
    scope.context.ends |= name.text in ("game", "play")
    return *words, m.Leave(span, "the play" if name.text == "game" else routines.moment(scope.context, name))
