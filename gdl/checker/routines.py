"""Checks steps and actions, with the layers and additions that variants put around them."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from attrs import evolve

from .. import model as m
from ..diagnostics import Note, error, suggest
from ..loading.variants import Entry
from ..source import Span
from ..syntax import tree as t
from ..things import TEXT, TRUTH, Type
from . import effects, formulas, names, statements
from .context import Context, Scope
from .typing import convert, items, keepable


def moment(context: Context, name: t.Name) -> str:
    """The step, action or phase that a name after `after`, `during` or `end` means."""
    key = context.book.key_of(name.text, flow=True)
    entry = context.book.entries.get(key)
    if key in ("the setup", "the play", "the turn") or entry and entry.declaration.keyword in ("step", "action"):
        return key
    raise names.unknown(Scope(context), name, ("step", "action"))


def split_call(call: t.Expr) -> tuple[t.Name, tuple[t.Expr, ...]]:
    if isinstance(call, t.Name):
        return call, ()
    if isinstance(call, t.Call):
        return call.name, call.arguments
    raise error("the name of a step or action is needed here", call.span)


def _entry(scope: Scope, name: t.Name, keyword: str) -> Entry | None:
    """None for one that a variant removed: it is skipped wherever it was done or offered."""
    entry = scope.context.entry(name.text)
    if entry and entry.declaration.keyword == keyword or not entry and name.text in scope.context.book.removed:
        return entry
    if entry and entry.declaration.keyword in ("step", "action"):
        hint = f"Write `do {name.text}`." if keyword == "action" else f"Write `must {name.text}` or `may {name.text}`."
        raise error(f"`{name.text}` is not {'an action' if keyword == 'action' else 'a step'}", name.span, hint)
    raise names.unknown(scope, name, (keyword,))


def _arguments(scope: Scope, written: tuple[t.Expr, ...]) -> tuple[m.Expr, ...]:
    return tuple(keepable(formulas.check(scope, arg)) for arg in written)


def called(scope: Scope, call: t.Expr) -> m.Block:
    name, written = split_call(call)
    args = _arguments(scope, written)
    if name.text == "base" and scope.base:
        return (scope.base(call.span, args if written else None),)
    if not (entry := _entry(scope, name, "step")):
        return ()
    names.check_count(call.span, name.text, [param.name.text for param in entry.declaration.params], len(args))
    return (m.Do(call.span, routine(scope, entry, tuple(arg.type for arg in args), call.span), args),)


def routine(scope: Scope, entry: Entry, types: tuple[Type, ...], span: Span) -> m.Routine:
    blank = Scope(scope.context, has_me=scope.has_me)
    variety = (types, scope.has_me) if types or not scope.has_me and entry.declaration.keyword == "step" else ()
    return scope.context.once(entry.declaration.key, variety, span, lambda: _routine(blank, entry, types))


def _routine(scope: Scope, entry: Entry, types: tuple[Type, ...]) -> m.Routine:
    key, span = entry.declaration.key, entry.declaration.name.span
    if entry.declaration.keyword == "step" and (typed := [param for param in entry.declaration.params if param.domain]):
        raise error("a step's parts take whatever it is given", typed[0].span, "For a choice, declare an `action`.")
    layers = [layer for layer in entry.layers if layer is entry.layers[0] or _effects(entry, layer)]
    params = tuple(m.Var("", type) for type in types)
    body = m.Do(span, _layer(scope, entry, layers, types), tuple(m.Local(span, var.type, var) for var in params))
    before, after = (
        tuple(_layer(scope, entry, [edit], types) for edit in entry.additions if edit.verb == side)
        for side in ("before", "after")
    )
    return m.Routine(key, span, params, (body,), True, before, after, claims(scope, key, types))


def _is_term(line: t.Stmt) -> bool:
    return isinstance(line, t.Command) and line.verb in ("needs", "label")


def _effects(entry: Entry, layer: t.Decl | t.Edit) -> t.Block:
    """An action's `label` and `needs` lines are its terms, and the rest is what it does."""
    terms = entry.declaration.keyword == "action" and getattr(layer, "verb", "") != "after"
    return tuple(line for line in layer.body if not (terms and _is_term(line)))


def _layer(scope: Scope, entry: Entry, layers: list[t.Decl | t.Edit], types: tuple[Type, ...]) -> m.Routine:
    inner, params = names.parameters(scope, layers[-1], types)

    def base(span: Span, args: tuple[m.Expr, ...] | None) -> m.Stmt:
        args = tuple(m.Local(span, var.type, var) for var in params) if args is None else args
        names.check_count(span, "base", [var.name or "..." for var in params], len(args))
        return m.Do(span, _layer(scope, entry, layers[:-1], tuple(arg.type for arg in args)), args)

    body = statements.block(evolve(inner, base=base if layers[:-1] else None), _effects(entry, layers[-1]))
    return m.Routine(entry.declaration.key, layers[-1].span, params, body)


def claims(scope: Scope, key: str | None, types: tuple[Type, ...] = ()) -> tuple[m.Claim, ...]:
    """The wins, endings and properties that are looked at after `key`, or with None those that name no moment."""
    context, found = scope.context, []
    for entry in context.moments.get(key, ()):
        claim = entry.declaration
        assert isinstance(claim, t.Claim)
        with context.checking(entry):
            context.entry(claim.key)
            inner = Scope(context, has_me=True, earlier=bool(key) and claim.keyword in ("always", "sometimes"))
            rule = names.layered(inner, entry, types)
            rule = evolve(rule, body=convert(inner, rule.body, TRUTH))
            text = formulas.check(inner, claim.text) if claim.text else None
            found.append(m.Claim(claim.keyword, claim.key, claim.name.span, rule, text))
    return tuple(claim for claim in found if claim.name not in context.model.broken_tests)


def offered(scope: Scope, call: t.Expr) -> m.Action | None:
    name, written = split_call(call)
    if not (entry := _entry(scope, name, "action")):
        return None
    given = _arguments(scope, written)
    wanted = [param.name.text for param in entry.declaration.params if not param.domain]
    names.check_count(call.span, name.text, wanted, len(given))
    types = tuple(arg.type for arg in given)
    blank = Scope(scope.context, has_me=True)
    action = scope.context.once(f"offering {name.text}", types, call.span, lambda: _action(blank, entry, types))
    return evolve(action, given=given)


def _action(blank: Scope, entry: Entry, given: tuple[Type, ...]) -> m.Action:
    declaration, scope = entry.declaration, blank
    scope.context.entry(declaration.key)
    params, domains = [], []
    for index, param in enumerate(declaration.params):
        if bool(param.domain) != (index >= len(given)):
            raise error("the parts that an action is given come before those that the player chooses", param.span)
        if param.domain:
            domains.append(formulas.check(scope, param.domain))
        scope, var = scope.define(param.name, items(scope, domains[-1]) if param.domain else given[index])
        keepable(m.Local(param.span, var.type, var))
        params.append(var)
    needs: list[m.Need] = []
    span = declaration.name.span
    bits = [bit for var in params[len(given) :] for bit in (", ", m.Local(span, var.type, var))]
    label: m.Expr = m.Text(span, TEXT, (declaration.key.replace("_", " ").capitalize(), *[" "][: len(bits)], *bits[1:]))
    for layer, line in _terms(entry):
        with scope.context.recovering():
            inner = blank
            for named, var in zip(layer.params, params, strict=False):
                inner = inner.bind(named.name, var)
            assert line.operands[0]
            inner, with_lets = _lets_above(inner, layer, line)
            formula = with_lets(formulas.check(inner, line.operands[0], TEXT if line.verb == "label" else TRUTH))
            if line.verb == "label":
                label = formula
                continue
            written = line.operands[1]
            reason = (
                with_lets(formulas.check(inner, written))
                if written
                else m.Text(line.span, TEXT, (f"it needs {formula.span.text}",))
            )
            known = [at + 1 for at, var in enumerate(params) if m.uses(formula, var) or m.uses(reason, var)]
            needs.append(m.Need(formula, reason, max([len(given), *known, *(need.after for need in needs)])))
    deeds = routine(blank, entry, tuple(var.type for var in params), span)
    return m.Action(declaration.key, span, tuple(params), (), tuple(domains), tuple(needs), label, deeds)


def _lets_above(scope: Scope, layer: t.Decl | t.Edit, term: t.Command) -> tuple[Scope, Callable[[m.Expr], m.Expr]]:
    """The names that an action gives before it has done anything, and a way to work out those that a formula uses."""
    lets: list[tuple[m.Var, m.Expr]] = []
    for line in itertools.takewhile(lambda line: line is not term, layer.body):
        if isinstance(line, t.Command) and line.verb == "let":
            scope, (effect,) = effects.check(scope, line)
            assert effect.var and effect.args[0]
            lets.append((effect.var, effect.args[0]))
        elif not _is_term(line):
            break

    def with_lets(formula: m.Expr) -> m.Expr:
        for var, value in reversed(lets):
            if m.uses(formula, var):
                formula = m.Apply(formula.span, formula.type, m.Rule((var,), formula), (value,))
        return formula

    return scope, with_lets


def _terms(entry: Entry) -> list[tuple[t.Decl | t.Edit, t.Command]]:
    """An action's `label` and `needs` lines, less those that a variant removed by their reason."""
    terms: list[tuple[t.Decl | t.Edit, t.Command]] = []
    layers: list[t.Decl | t.Edit] = [entry.declaration, *(edit for edit in entry.history if edit.verb != "after")]
    for layer in layers:
        terms += [(layer, line) for line in layer.body if isinstance(line, t.Command) and _is_term(line)]
        if isinstance(layer, t.Edit) and layer.verb == "remove from" and layer.formula:
            reasons = [
                line.operands[-1].plain if line.verb == "needs" and isinstance(line.operands[-1], t.Text) else None
                for _, line in terms
            ]
            unwanted = layer.formula.plain if isinstance(layer.formula, t.Text) else layer.formula.span.text
            if unwanted not in reasons:
                hint = suggest(unwanted, filter(None, reasons), "Name a `needs` line by the text after its `else`.")
                note = Note("the action is declared here", entry.declaration.name.span)
                raise error(f"`{layer.target.text}` has no such need", layer.formula.span, hint, note)
            terms = [term for term, reason in zip(terms, reasons, strict=True) if reason != unwanted]
    return terms
