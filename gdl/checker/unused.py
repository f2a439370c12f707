"""Warns of what a game never uses, and checks as much of it as can be checked."""

from __future__ import annotations

from .. import keywords
from ..diagnostics import Diagnostic, listed, warning
from ..loading.ruleset import Entry, RuleSet
from ..model.topology import DIRECTIONS
from ..syntax import tree as t
from . import effects, functions, names, routines
from .context import Context, Scope


def check_unused(context: Context) -> None:
    rules, vocabulary = context.rules, context.vocabulary
    mentioned = {name.text for entry in rules.entries.values() for name in _names_used_by(entry)} | context.doubtful
    for key, entry in rules.entries.items():
        declaration = entry.declaration
        if isinstance(declaration, t.Claim | t.Example | t.Figure | t.Players | t.Phase | t.Look):
            continue
        words = [vocabulary.words[code] for code in vocabulary.kinds.get(key, ())]
        if key not in context.used:
            context.warnings += _bypassed(rules, entry)
        if key in context.used or mentioned.intersection(words) or rules.is_inherited(entry):
            continue  # what a variant leaves idle in its base does no harm, even if it no longer fits
        is_named = declaration.name.text in mentioned or declaration.span.source in rules.parts
        if not is_named and not rules.syntax_errors:
            context.warnings.append(warning(f"`{key}` is never used", declaration.name.span, _how_to_use(declaration)))
        with context.recovering():
            _check(Scope(context, has_me=True), declaration)


def _bypassed(rules: RuleSet, entry: Entry) -> list[Diagnostic]:
    """Warns where one variant leaves unused a step or action that another has changed, and neither knows
    of the other.
    """
    if not isinstance(entry.declaration, t.Step | t.Action):
        return []
    found = []
    for edit in entry.history:
        source = edit.span.source
        others = (each for each in rules.variants if each.span.source not in rules.known_to(source))
        if strangers := [each.text for each in others if source not in rules.known_to(each.span.source)]:
            message = f"with {listed(strangers)}, `{edit.target.span.text}` is never used, so this does nothing"
            found.append(warning(message, edit.target.span, "Write a variant that says what they do together."))
    return found


def _how_to_use(declaration: t.Decl) -> str:
    if isinstance(declaration, t.PieceEffect):
        return (
            "Its trigger never happens."
            if declaration.trigger
            else "Where the card is played, write `do effect(card)`."
        )
    if isinstance(declaration, t.Step):
        return f"Run it with `do {declaration.key}`."
    if isinstance(declaration, t.Action):
        return f"Offer it with `may {declaration.key}` or `must {declaration.key}`."
    return "Use it, or delete it."


def _names_used_by(entry: Entry) -> list[t.Name]:
    if isinstance(entry.declaration, t.Kind):
        return []
    nodes = [node for layer in (*entry.layers, *entry.additions) for node in t.walk(layer)]
    own = [entry.declaration.name, *(edit.target for edit in entry.history)]
    return [node for node in nodes if isinstance(node, t.Name) and node not in own]


def _check(scope: Scope, declaration: t.Decl) -> None:
    """Checks an unused declaration.

    Nothing gives types to an unused rule's or step's parts, so if it has any, only its names are checked.
    """
    if isinstance(declaration, t.Action) and all(param.domain for param in declaration.params):
        routines.offered(scope, declaration.name)
    elif isinstance(declaration, t.Step) and not declaration.params:
        routines.called(scope, declaration.name)
    elif isinstance(declaration, t.Rule) and not declaration.params:
        names.look_up(scope, declaration.name)
    elif isinstance(declaration, t.Rule | t.Step | t.Action):
        _check_spelling(scope, declaration)


def _check_spelling(scope: Scope, declaration: t.Decl) -> None:
    """Finds the names in a declaration that mean nothing anywhere, without typing it."""
    context, nodes = scope.context, list(t.walk(declaration))
    local = {node.name.text for node in nodes if isinstance(node, t.Param | t.Comprehension | t.For | t.Attribute)}
    local |= {name for node in nodes if isinstance(node, t.Stmt) for name in effects.given_names(scope, node)}
    local |= {"game", "repeat", "effect", "neighbors", "sides", *map(keywords.as_written, keywords.PHASES)}
    declared = {*context.rules.entries, *context.rules.removed, *context.vocabulary.codes}
    known = local | declared | {*names.BUILT_IN, *DIRECTIONS, *functions.NAMES}
    for node in nodes:
        if isinstance(node, t.Name) and node.text not in known:
            context.report(names.unknown(scope.with_broken(list(local)), node))
