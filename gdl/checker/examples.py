"""Checks an example: a position, then a script of chance, choices and expectations."""

from __future__ import annotations

from .. import model as m
from ..diagnostics import error
from ..loading.variants import Entry
from ..syntax import tree as t
from ..things import TRUTH
from . import formulas, names, routines, statements
from .context import Context, Scope
from .typing import keepable, single

_CUES = ("chance", "choose", "refuse", "expect")


def example(context: Context, entry: Entry) -> m.Example:
    declaration, model = entry.declaration, context.model
    assert isinstance(declaration, t.Example)
    settings = {
        name.text: ",".join(item.span.text for item in t.items_of(value)) for name, value in declaration.bindings
    }
    for name, value in declaration.bindings:
        if name.text == "players" and not (isinstance(value, t.Number) and value.value in model.player_counts):
            raise error(f"{model.title} is not for {value.span.text} players", value.span)
        if name.text != "players" and name.text not in model.settings:
            raise names.unknown(Scope(context), name, ("setting",))
    players = int(settings.pop("players", model.player_counts[0]))
    wanted = {name: set(settings.get(name, setting.default).split(",")) for name, setting in model.settings.items()}
    found = {name: set(setting.value.split(",")) for name, setting in model.settings.items()}
    if players != model.players or wanted != found and settings != context.settings:
        return m.Example(declaration.key, declaration.name.span, players, settings, checked=False)
    lines = declaration.body
    start = next((at for at, line in enumerate(lines) if getattr(line, "verb", "") in _CUES), len(lines))
    scope = Scope(context, has_me=True)
    position = statements.block(scope, lines[:start])
    script: list[m.Cue] = []
    for line in lines[start:]:
        with context.recovering():
            script += _cues(scope, line)
    if not any(getattr(line, "verb", "") in ("expect", "refuse") for line in lines):
        raise error("this example expects nothing", declaration.name.span, "End it with an `expect` or `refuse` line.")
    return m.Example(declaration.key, declaration.name.span, players, settings, position, tuple(script))


def _cues(scope: Scope, line: t.Stmt) -> list[m.Cue]:
    if not isinstance(line, t.Command) or line.verb not in _CUES:
        hint = "Move this above the first `chance`, `choose`, `refuse` or `expect`."
        raise error("an example sets up its position first", line.span, hint)
    assert line.operands[0]
    if line.verb == "expect":
        return [m.Cue("expect", line.span, (formulas.check(scope, line.operands[0], TRUTH),))]
    if line.verb == "chance":
        outcomes = [single(scope, formulas.check(scope, item)) for item in t.items_of(line.operands[0])]
        return [m.Cue("chance", outcome.span, (outcome,)) for outcome in outcomes]
    reason = line.operands[1] if line.verb == "refuse" else None
    calls = line.operands[:1] if line.verb == "refuse" else line.operands
    return [
        _choice(scope, line.verb, call, reason.plain if isinstance(reason, t.Text) else None) for call in calls if call
    ]


def _choice(scope: Scope, verb: str, call: t.Expr, reason: str | None) -> m.Cue:
    name, written = routines.split_call(call)
    entry = scope.context.book.entries.get(name.text)
    if not (entry.declaration.keyword == "action" if entry else name.text == "decline"):
        raise names.unknown(scope, name, ("action",))
    if written:
        chosen = [param.name.text for param in entry.declaration.params if param.domain] if entry else []
        names.check_count(call.span, name.text, chosen, len(written))
    for text in (arg for arg in written if isinstance(arg, t.Text)):
        raise error(
            "a part of a choice is never text",
            text.span,
            'Name the thing itself, like field["a1"] or Card(ace, clubs).',
        )
    return m.Cue(verb, call.span, tuple(keepable(formulas.check(scope, arg)) for arg in written), name.text, reason)
