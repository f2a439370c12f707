"""Checks the flow of a block: its branches, loops, offers and calls."""

from __future__ import annotations

from typing import assert_never

from attrs import evolve

from .. import keywords
from .. import model as m
from ..diagnostics import error
from ..model.types import NUMBER, PLAYER, TEXT, TRUTH, List
from ..syntax import tree as t
from . import effects, formulas, routines, writing
from .context import Scope
from .conversions import convert, keepable, stand_in


def block(scope: Scope, lines: t.Block) -> m.Block:
    return scoped_block(scope, lines)[1]


def scoped_block(scope: Scope, lines: t.Block) -> tuple[Scope, m.Block]:
    """Checks a block. Returns the scope at its end, and its statements."""
    result: list[m.Stmt] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        below = scope.with_broken(effects.given_names(scope, line))  # unless the line turns out to be sound
        with scope.context.recovering(), scope.context.nested(line.span):
            if isinstance(line, t.Effect):
                below, checked = effects.check(scope, line, _starts_with_say(following))
            elif isinstance(line, t.BadLine):
                checked = block(evolve(below, has_me=True), line.body)
            else:
                checked = _control(scope, line)
            result += checked
        scope = below
    return scope, tuple(result)


def _starts_with_say(line: t.Stmt | None) -> bool:
    if isinstance(line, t.For | t.As) and line.body:
        return _starts_with_say(line.body[0])
    return isinstance(line, t.Say)


def _control(scope: Scope, line: t.Control | t.ActionTerm | t.Cue) -> m.Block:
    """Checks a line that controls the flow.

    Its block is checked first, so that an error in the line does not hide the block's own errors.
    """
    span = line.span
    match line:
        case t.If():
            return (_if(scope, line),)
        case t.For():
            return _for(scope, line)
        case t.As():
            body = block(evolve(scope, has_me=True, in_repeat=scope.in_repeat and not line.at_once), line.body)
            players = formulas.check(scope, line.players)
            players = convert(scope, players, List(PLAYER) if isinstance(players.type, List) else PLAYER)
            return (m.AtOnce(span, players, body) if line.at_once else m.As(span, players, body),)
        case t.Repeat():
            body = block(evolve(scope, in_repeat=True), line.body)
            times, until = formulas.optional(scope, line.times, NUMBER), formulas.optional(scope, line.until, TRUTH)
            return (m.Repeat(span, times, until, body),)
        case t.TakeTurns():
            start, until = formulas.optional(scope, line.start, PLAYER), formulas.optional(scope, line.until, TRUTH)
            return (m.TakeTurns(span, start, until),)
        case t.Attempt():
            blocks = (line.first,), *(fallback.body for fallback in line.fallbacks)
            return (m.Attempt(span, tuple(block(scope, each) for each in blocks)),)
        case t.Offer():
            if not scope.has_me:
                raise error("nobody is acting here, so nobody can choose", span, "Put this under `as players:`.")
            actions = tuple(action for each in line.actions if (action := routines.offered(scope, each)))
            return (m.Offer(span, line.optional, actions, formulas.optional(scope, line.prompt, TEXT)),)
        case t.Do():
            return routines.called(scope, line.call, bool(line.later))
        case t.Write():
            return (writing.statement(scope, line),)
        case t.PlayGame():
            return (m.PlayGame(span),)
        case t.End():
            return _end(scope, line)
        case t.Label():
            raise error("`label` belongs directly under an action", span)
        case t.Needs():
            hint = "Elsewhere, use `if`. A variant adds a need under `before`."
            raise error("`needs` belongs directly under an action", span, hint)
        case t.Chance() | t.Choose() | t.Refuse() | t.Expect():
            raise error(f"`{type(line).__name__.lower()}` belongs directly under an example", span)
        case _:
            assert_never(line)


def _if(scope: Scope, line: t.If) -> m.Stmt:
    bodies, otherwise = [block(scope, branch.body) for branch in line.branches], block(scope, line.otherwise)
    branches = []
    for branch, body in zip(line.branches, bodies, strict=True):
        with scope.context.recovering():
            branches.append(m.Branch(branch.span, formulas.check(scope, branch.condition, TRUTH), body))
    return m.If(line.span, tuple(branches), otherwise)


def _for(scope: Scope, line: t.For) -> m.Block:
    with scope.context.recovering():
        inner, var, source = formulas.filtered(scope, line.span, line.name, line.source, line.condition)
        keepable(stand_in(source.span, var.type))
        return (m.For(line.span, var, source, block(inner, line.body)),)
    return block(scope.with_broken([line.name.text]), line.body)  # for the errors in it


def _end(scope: Scope, line: t.End) -> m.Block:
    context, name = scope.context, line.name
    said = [m.Say(line.span, formulas.check(scope, line.text), None)] if line.text else []
    if line.cancels:
        key = context.rules.key_of(name.text, flow=True)
        if key in keywords.PHASES or (name.text in ("game", "repeat") and key not in context.rules.entries):
            raise error("only an action or a step can be cancelled", name.span, f"Write `end {name.text}`.")
        return *said, m.End(line.span, routines.moment(context, name), cancels=True)
    if name.text == "repeat" and name.text not in context.rules.entries:
        if not scope.in_repeat:
            hint = "To leave a loop from an action or another step, put the loop in a `step` of its own and end that."
            raise error("this line is not under a `repeat`", name.span, hint)
        return *said, m.EndRepeat(line.span)
    context.has_end_game |= name.text in ("game", "play")
    return *said, m.End(line.span, keywords.PLAY if name.text == "game" else routines.moment(context, name))
