"""Checks an example: a position, then a script of chance, choices and expectations."""

from __future__ import annotations

from typing import assert_never

from .. import model as m
from ..constants import evaluate
from ..diagnostics import error
from ..loading.ruleset import Entry
from ..model.types import TEXT, TRUTH
from ..source import Source
from ..syntax import tree as t
from . import formulas, functions, names, routines, statements
from .context import Context, Scope
from .conversions import as_list, keepable, single


def example(context: Context, declaration: t.Example) -> m.Example:
    name, span, lines = declaration.key, declaration.name.span, declaration.body
    players, settings = _table(context, declaration)
    if not _is_this_table(context, players, settings):
        return m.Example(name, span, players, settings, checked=False)
    start = next((at for at, line in enumerate(lines) if isinstance(line, t.Cue)), len(lines))
    scope = Scope(context, has_me=True)
    if declaration.from_the_start and start:
        raise error(
            "an example from the start has no position of its own", lines[0].span, "Leave out `from the start`."
        )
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
    return m.Example(name, span, players, settings, position, tuple(script), declaration.from_the_start)


def _table(context: Context, declaration: t.Example) -> tuple[int, dict[str, str]]:
    """Returns the player count and the settings that follow `with`."""
    known = context.rules.known_to(declaration.span.source)
    players, settings = _usual_players(context, known), _usual_settings(context, known)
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


def _as_known(context: Context, key: str, known: set[Source]) -> Entry | None:
    """Returns an entry as an example's author knew it, or None if no variant has changed it since."""
    entry = context.rules.entries.get(key)
    if not entry or all(edit.span.source in known for edit in entry.history):
        return None
    items = (
        item for source in context.rules.ancestors if source in known for item in context.rules.files[source].items
    )
    layers = [item.declaration if isinstance(item, t.Replace) else item for item in items]
    declared = [each for each in layers if isinstance(each, t.Decl) and each.key == key]
    changes = [edit for edit in entry.history if isinstance(edit, t.Change) and edit.span.source in known]
    return Entry(declared[-1], wrappers=[*changes]) if declared else None


def _usual_players(context: Context, known: set[Source]) -> int:
    """Returns an example's default number of players: the fewest that its own game allowed, if that many can still
    play.
    """
    if entry := _as_known(context, "players", known):
        fewest: int = min(evaluate(as_list(names.layered(Scope(context), entry).body)), default=0)
        if fewest in context.player_counts:
            return fewest
    return context.player_counts[0]


def _usual_settings(context: Context, known: set[Source]) -> dict[str, str]:
    """Returns the earlier defaults of settings that a variant has changed, if they are plain values that are still
    allowed.
    """
    found = {}
    for name, setting in context.settings.items():
        entry = _as_known(context, name, known)
        if entry and (formula := entry.layers[-1].formula):
            written = [item.span.text for item in t.items_of(formula)]
            if isinstance(setting.choices, range):
                is_allowed = written[0].isdecimal() and int(written[0]) in setting.choices
            else:
                is_allowed = set(written) <= set(setting.choices) or (setting.several and written == ["all"])
            if is_allowed:
                found[name] = ",".join(written)
    return found


def _is_this_table(context: Context, players: int, settings: dict[str, str]) -> bool:
    def agrees(setting: m.Setting) -> bool:
        return set(settings.get(setting.name, setting.default).split(",")) == set(setting.value.split(","))

    has_settings = settings == context.asked_settings or all(map(agrees, context.settings.values()))
    return players == context.players and has_settings


def _cues(scope: Scope, line: t.Cue) -> list[m.Cue]:
    match line:
        case t.Expect() if said := _said(scope, line):
            return [said]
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


def _said(scope: Scope, line: t.Expect) -> m.Cue | None:
    call = line.condition.operand if isinstance(line.condition, t.Not) else line.condition
    if not isinstance(call, t.Call) or call.name.text != functions.SAID or scope.context.meant(call.name):
        return None
    names.check_count(call.span, functions.SAID, ["text"], len(call.arguments))
    return m.SaidCue(line.span, (formulas.check(scope, call.arguments[0], TEXT),), is_wanted=call is line.condition)


def _choices(scope: Scope, call: t.Expr) -> list[m.Cue]:
    """Returns the cues for a `choose` line. An action that is chosen part by part takes one cue for each part."""
    parts, name = _move(scope, call)
    if parts and routines.is_part_by_part(scope, name):
        return [m.ChooseCue(call.span, (part,), name) for part in parts]
    return [m.ChooseCue(call.span, parts, name)]


def _move(scope: Scope, call: t.Expr) -> tuple[tuple[m.Expr, ...], str]:
    """Returns the parts and the name of an action, or of `decline`."""
    name, written = routines.split_call(call)
    declaration = scope.context.rules.declaration(name.text)
    if not (isinstance(declaration, t.Action) if declaration else name.text in ("decline", "write")):
        raise names.unknown(scope, name, ("action",))
    if written and not routines.is_part_by_part(scope, name.text):
        chosen = [param.name.text for param in declaration.params if param.domain] if declaration else []
        if len(written) > len(chosen):  # later parts can be left out
            names.check_count(call.span, name.text, chosen, len(written))
    for arg in written:
        if isinstance(arg, t.Text):
            hint = 'Name the thing itself, like field["a1"] or Card(ace, clubs).'
            raise error("a part of a choice is never text", arg.span, hint)
    return tuple(keepable(formulas.check(scope, arg)) for arg in written), name.text
