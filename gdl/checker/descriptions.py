"""Checks the `about NAME "text"` lines, and finds those that still describe the rules in force."""

from __future__ import annotations

from collections.abc import Container, Mapping

from .. import keywords
from .. import model as m
from ..constants import NotConstant, evaluate
from ..diagnostics import Note, error
from ..loading.ruleset import RuleSet
from ..source import Source
from ..syntax import tree as t
from . import formulas, names
from .context import Context, Scope


def in_force(context: Context) -> dict[str, m.Description]:
    """Returns the latest description of each thing, unless a variant has since changed what it describes."""
    rules = context.rules
    lines = [item for source in rules.ancestors for item in rules.files[source].items]
    latest: dict[str, t.Description] = {}
    earlier: dict[t.Description, t.Description | None] = {}  # for each line, the line whose place it takes
    for line in (each for each in lines if isinstance(each, t.Description)):
        with context.recovering():
            key = _key(context, line.target)
            if key in latest and latest[key].span.source is line.span.source:
                note = Note("first here", latest[key].target.span)
                raise error(f"`{line.target.span.text}` is described twice", line.target.span, "Join the two.", note)
            earlier[line], latest[key] = latest.get(key), line
    found: dict[str, m.Description] = {}
    outdated = _outdated(rules, latest)
    for key, line in latest.items():
        if key in rules.removed or key in outdated:
            continue
        known = rules.known_to(line.span.source)
        is_inherited = any(variant.span.source not in known for variant in rules.variants)
        with context.apart() if is_inherited else context.recovering():
            found[key] = _filled_in(context, line, earlier)
    return found


def _key(context: Context, name: t.Name) -> str:
    rules = context.rules
    key = rules.key_of(name.text)
    if rules.can_name(key):
        return key
    if name.text == "game":
        return keywords.GAME
    raise names.unknown(Scope(context), name, fallback="Name a rule, a step, an action, a win, a component or `game`.")


def _text(context: Context, line: t.Description, earlier: Mapping[t.Description, t.Description | None]) -> m.Expr:
    """Types a description's text, in which `{base}` stands for the words that it takes the place of."""
    before = earlier[line]
    base = (lambda *_: _text(context, before, earlier)) if before else None
    return formulas.check(Scope(context, has_me=True, base_formula=base), line.text)


def _filled_in(
    context: Context, line: t.Description, earlier: Mapping[t.Description, t.Description | None]
) -> m.Description:
    text = _text(context, line, earlier)
    try:
        return m.Description(line.span, evaluate(text))
    except NotConstant as cause:
        hint = "Braces here can hold settings, and rules that do not depend on play."
        raise error(
            "a rulebook is written before play, so this is not known", cause.diagnostics[0].span, hint
        ) from None


def _outdated(rules: RuleSet, described: Mapping[str, t.Description]) -> set[str]:
    """Returns the keys of the descriptions that cover something changed, and of the descriptions that restate those."""
    restated_by: dict[str, list[str]] = {key: [] for key in described}
    pending = [key for key in described if _covers_a_change(rules, key, described, restated_by)]
    found = set(pending)
    while pending:
        reached = set(restated_by[pending.pop()]) - found
        found |= reached
        pending += reached
    return found


def _covers_a_change(
    rules: RuleSet, key: str, described: Mapping[str, t.Description], restated_by: dict[str, list[str]]
) -> bool:
    """Returns whether a variant has changed anything that a description covers.

    A description covers its subject and all under it, except a term that has its own description and is referred to
    by name.

    What the words name in braces keeps itself up to date. For other words that these restate, it adds the key to `restated_by`.
    """
    line = described[key]
    known = rules.known_to(line.span.source)
    live = t.names_in(line.text)
    if key in live:
        return False
    if _is_done_by_others(rules, key, known):
        return True
    if key == keywords.GAME:
        removals = [edit for name, edit in rules.removed.items() if _is_outcome(rules.former[name])]
        if any(edit.span.source not in known for edit in removals):
            return True
        pending = [entry for entry in rules.entries.values() if _is_outcome(entry.declaration)]
    else:
        pending = [rules.entries[key]] if key in rules.entries else []
    seen = {key}
    while pending:
        entry = pending.pop()
        if any(layer.span.source not in known for layer in (entry.declaration, *entry.history)):
            return True
        for name in {rules.key_of(each) for each in t.names_in(*entry.layers) - live} - seen:
            seen.add(name)
            if name in rules.removed and rules.removed[name].span.source not in known:
                return True
            if not _is_covered(declaration := rules.declaration(name)):
                continue
            is_referred_to = not isinstance(declaration, t.Step) and _mentions(line, name)
            if name not in described:
                pending.append(rules.entries[name])
            elif not is_referred_to:
                restated_by[name].append(key)
    return False


def _is_done_by_others(rules: RuleSet, key: str, known: Container[Source]) -> bool:
    """Returns whether a variant has a step done where its words, which may say who does it, could be wrong."""
    if not isinstance(rules.declaration(key), t.Step):
        return False
    nodes = [node for file in rules.files.values() for item in file.items for node in t.walk(item)]
    is_done_anew = any(
        isinstance(each, t.Do) and each.span.source not in known and key in t.names_in(each) for each in nodes
    )
    return is_done_anew and any(isinstance(each, t.As) and key in t.names_in(*each.body) for each in nodes)


def _is_covered(declaration: t.Decl | None) -> bool:
    """Returns whether a declaration is likely to be explained by the description of whatever uses it.

    A value that is printed on a board seldom is.
    """
    if isinstance(declaration, t.Value):
        return not (declaration.each and declaration.each.board)
    return isinstance(declaration, t.Rule | t.Step | t.Score)


def _mentions(line: t.Description, key: str) -> bool:
    term = keywords.as_written(key).replace("_", " ")
    return term.casefold() in line.text.span.text.casefold()


def _is_outcome(declaration: t.Decl) -> bool:
    return names.is_outcome(declaration) or isinstance(declaration, t.Team)
