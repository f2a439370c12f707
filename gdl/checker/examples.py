"""Checks an example: a position, then a script of chance, choices and expectations."""

from __future__ import annotations

from typing import assert_never

from .. import model as m
from ..diagnostics import error
from ..model.types import TRUTH
from ..syntax import tree as t
from . import formulas, names, routines, statements
from .context import Context, Scope
from .conversions import keepable, single


def example(context: Context, declaration: t.Example) -> m.Example:
    name, span, lines = declaration.key, declaration.name.span, declaration.body
    players, settings = _table(context, declaration)
    if not _is_this_table(context, players, settings):
        return m.Example(name, span, players, settings, checked=False)
    start = next((at for at, line in enumerate(lines) if isinstance(line, t.Cue)), len(lines))
    scope = Scope(context, has_me=True)
    position = statements.block(scope, lines[:start])
    script: list[m.Cue] = []
    for line in lines[start:]:
        with context.recovering():
            if isinstance(line, t.Cue):
                script += _cues(scope, line)
            elif not isinstance(line, t.BadLine):
                hint = "Move this above the first `chance`, `choose`, `refuse` or `expect`."
                raise error("an example sets up its position first", line.span, hint)
    if not any(isinstance(line, t.Expect | t.Refuse | t.BadLine) for line in lines):
        raise error("this example expects nothing", span, "End it with an `expect` or `refuse` line.")
    return m.Example(name, span, players, settings, position, tuple(script))


def _table(context: Context, declaration: t.Example) -> tuple[int, dict[str, str]]:
    """The player count and the settings that follow `with`."""
    players, settings = context.player_counts[0], {}
    for binding in declaration.bindings:
        name, value = binding.name, binding.value
        if name.text != "players":
            if name.text not in context.settings:
                raise names.unknown(Scope(context), name, ("setting",))
            settings[name.text] = ",".join(item.span.text for item in t.items_of(value))
        elif isinstance(value, t.Number) and value.value in context.player_counts:
            players = value.value
        else:
            raise error(f"{context.rules.full_title} is not for {value.span.text} players", value.span)
    return players, settings


def _is_this_table(context: Context, players: int, settings: dict[str, str]) -> bool:
    def agrees(setting: m.Setting) -> bool:
        return set(settings.get(setting.name, setting.default).split(",")) == set(setting.value.split(","))

    has_settings = settings == context.asked_settings or all(map(agrees, context.settings.values()))
    return players == context.players and has_settings


def _cues(scope: Scope, line: t.Cue) -> list[m.Cue]:
    match line:
        case t.Expect():
            return [m.ExpectCue(line.span, (formulas.check(scope, line.condition, TRUTH),))]
        case t.Chance():
            outcomes = [single(scope, formulas.check(scope, item)) for item in t.items_of(line.outcomes)]
            return [m.ChanceCue(outcome.span, (outcome,)) for outcome in outcomes]
        case t.Choose():
            return [cue for call in line.calls for cue in _choices(scope, call)]
        case t.Refuse():
            return [m.RefuseCue(line.call.span, *_move(scope, line.call), line.reason.plain if line.reason else None)]
        case _:
            assert_never(line)


def _choices(scope: Scope, call: t.Expr) -> list[m.Cue]:
    """An action that is chosen part by part is one choice for each."""
    parts, name = _move(scope, call)
    if parts and _is_part_by_part(scope, name):
        return [m.ChooseCue(call.span, (part,), name) for part in parts]
    return [m.ChooseCue(call.span, parts, name)]


def _is_part_by_part(scope: Scope, name: str) -> bool:
    declaration = scope.context.rules.declaration(name)
    return isinstance(declaration, t.Action) and declaration.part_by_part


def _move(scope: Scope, call: t.Expr) -> tuple[tuple[m.Expr, ...], str]:
    """The parts and the name of an action, or of `decline`."""
    name, written = routines.split_call(call)
    declaration = scope.context.rules.declaration(name.text)
    if not (isinstance(declaration, t.Action) if declaration else name.text == "decline"):
        raise names.unknown(scope, name, ("action",))
    if written and not _is_part_by_part(scope, name.text):
        chosen = [param.name.text for param in declaration.params if param.domain] if declaration else []
        names.check_count(call.span, name.text, chosen, len(written))
    for arg in written:
        if isinstance(arg, t.Text):
            hint = 'Name the thing itself, like field["a1"] or Card(ace, clubs).'
            raise error("a part of a choice is never text", arg.span, hint)
    return tuple(keepable(formulas.check(scope, arg)) for arg in written), name.text
