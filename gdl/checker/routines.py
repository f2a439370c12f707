"""Checks steps and actions, with the layers and additions that variants put around them."""

from __future__ import annotations

from attrs import evolve, frozen

from .. import keywords
from .. import model as m
from ..analysis.walking import may_cancel
from ..diagnostics import Note, error, suggest
from ..loading.ruleset import Entry
from ..model.types import TEXT, TRUTH, Type
from ..source import Span
from ..syntax import tree as t
from . import effects, formulas, lookahead, names, statements
from .context import OFFERING, Context, Reported, Scope
from .conversions import convert, items, keepable


def moment(context: Context, name: t.Name) -> str:
    """Returns the key of the step, action or phase that a name after `after`, `during` or `end` means."""
    key = context.rules.key_of(name.text, flow=True)
    if key in keywords.PHASES or isinstance(context.rules.declaration(key), t.Step | t.Action):
        return key
    raise names.unknown(Scope(context), name, ("step", "action"))


def split_call(call: t.Expr) -> tuple[t.Name, tuple[t.Expr, ...]]:
    if isinstance(call, t.Name):
        return call, ()
    if isinstance(call, t.Call):
        return call.name, call.arguments
    raise error("the name of a step or action is needed here", call.span)


def _entry(scope: Scope, name: t.Name, wanted: type[t.Step | t.Action]) -> Entry | None:
    """Looks up a step or action.

    Returns None if a variant removed it, since it is then skipped wherever it was used.
    """
    entry = scope.context.entry(name.text)
    if not entry and name.text in scope.context.rules.removed:
        return None
    if entry and isinstance(entry.declaration, wanted):
        return entry
    if entry and isinstance(entry.declaration, t.Step):
        raise error(f"`{name.text}` is not an action", name.span, f"Write `do {name.text}`.")
    if entry and isinstance(entry.declaration, t.Action):
        raise error(f"`{name.text}` is not a step", name.span, f"Write `must {name.text}` or `may {name.text}`.")
    raise names.unknown(scope, name, (wanted.KEYWORD,))


def _arguments(scope: Scope, written: tuple[t.Expr, ...]) -> tuple[m.Expr, ...]:
    return tuple(keepable(formulas.check(scope, arg)) for arg in written)


def called(scope: Scope, call: t.Expr) -> m.Block:
    name, written = split_call(call)
    args = _arguments(scope, written)
    if name.text == "base" and scope.base_steps:
        return (scope.base_steps(call.span, args or None),)
    if not (entry := _entry(scope, name, t.Step)):
        return ()
    names.check_count(call.span, name.text, [param.name.text for param in entry.declaration.params], len(args))
    return (m.Do(call.span, routine(scope, entry, tuple(arg.type for arg in args), call.span), args),)


def routine(scope: Scope, entry: Entry, types: tuple[Type, ...], use: Span) -> m.Routine:
    blank = Scope(scope.context, has_me=scope.has_me)
    is_usual = not types and (scope.has_me or not isinstance(entry.declaration, t.Step))
    variety = () if is_usual else (types, scope.has_me)
    return scope.context.once(entry.declaration.key, variety, use, lambda: _routine(blank, entry, types))


def _routine(scope: Scope, entry: Entry, types: tuple[Type, ...]) -> m.Routine:
    declaration = entry.declaration
    if isinstance(declaration, t.Step) and (typed := [param for param in declaration.params if param.domain]):
        raise error("a step's parts take whatever it is given", typed[0].span, "For a choice, declare an `action`.")
    innermost, *wrappers = entry.layers
    main = _layer(scope, entry, [innermost, *(layer for layer in wrappers if _steps(entry, layer))], types)
    before = tuple(_layer(scope, entry, [edit], types) for edit in entry.additions if isinstance(edit, t.Before))
    # Whatever the order of the variants, none of them has acted yet when another cancels.
    before = tuple(sorted(before, key=lambda layer: not may_cancel(layer, declaration.key)))
    after = tuple(_layer(scope, entry, [edit], types) for edit in entry.additions if isinstance(edit, t.After))
    return m.Routine(declaration.key, declaration.name.span, before, main, after, claims(scope, declaration.key, types))


def _steps(entry: Entry, layer: t.Decl | t.Edit) -> t.Block:
    """Returns a layer's statements, without an action's `label` and `needs` lines."""
    if isinstance(entry.declaration, t.Action) and not isinstance(layer, t.After):
        return tuple(line for line in layer.body if not isinstance(line, t.ActionTerm))
    return layer.body


def _layer(scope: Scope, entry: Entry, layers: list[t.Decl | t.Edit], types: tuple[Type, ...]) -> m.Layer:
    """Checks the last of the layers, in which `do base` runs the layers before it."""
    *beneath, own = layers
    inner, params = names.parameters(scope, own, types)

    def base(span: Span, written: tuple[m.Expr, ...] | None) -> m.Stmt:
        args = names.base_arguments(span, params, written)
        return m.DoBase(span, _layer(scope, entry, beneath, tuple(arg.type for arg in args)), args)

    return m.Layer(params, statements.block(evolve(inner, base_steps=base if beneath else None), _steps(entry, own)))


def claims(scope: Scope, key: str | None, types: tuple[Type, ...] = ()) -> tuple[m.Claim, ...]:
    """Checks the wins, endings and properties that are looked at after `key`, or if it is None those that name no
    moment.
    """
    context, found = scope.context, []
    for entry in context.moments.get(key, ()):
        claim = entry.declaration
        assert isinstance(claim, t.Claim)
        with context.checking(entry):
            context.entry(claim.key)
            inner = Scope(context, has_me=True, has_earlier=key is not None and claim.kind.is_property)
            rule = names.layered(inner, entry, types)
            rule = evolve(rule, body=convert(inner, rule.body, TRUTH))
            is_changed = entry.layers != [claim]  # then its words may no longer be true
            text = None if is_changed else formulas.optional(inner, claim.text)
            found.append(m.Claim(claim.kind, claim.key, claim.name.span, rule, text))
    return tuple(claim for claim in found if claim.name not in context.broken_tests)


def offered(scope: Scope, call: t.Expr) -> m.Action | None:
    action = whole_action(scope, call)
    return lookahead.part_by_part(action) if action and is_part_by_part(scope, action.name) else action


def is_part_by_part(scope: Scope, name: str) -> bool:
    declaration = scope.context.rules.declaration(name)
    return isinstance(declaration, t.Action) and declaration.part_by_part


def whole_action(scope: Scope, call: t.Expr) -> m.Action | None:
    name, written = split_call(call)
    if not (entry := _entry(scope, name, t.Action)):
        return None
    given = _arguments(scope, written)
    wanted = [param.name.text for param in entry.declaration.params if not param.domain]
    names.check_count(call.span, name.text, wanted, len(given))
    types = tuple(arg.type for arg in given)
    blank = Scope(scope.context, has_me=True)
    action = scope.context.once(OFFERING + name.text, types, call.span, lambda: _action(blank, entry, types))
    return evolve(action, given=given)


@frozen
class _Term:
    """A `label` or `needs` line, and the declaration or edit that it stands in."""

    layer: t.Decl | t.Edit
    line: t.ActionTerm

    @property
    def reason(self) -> str | None:
        return self.line.reason.plain if isinstance(self.line, t.Needs) and self.line.reason else None


def _action(blank: Scope, entry: Entry, given: tuple[Type, ...]) -> m.Action:
    declaration, span = entry.declaration, entry.declaration.name.span
    blank.context.entry(declaration.key)
    params, domains = _action_params(blank, declaration, given)
    needs: list[m.Need] = []
    label = default_label = _default_label(declaration, params[len(given) :])
    steps: m.Routine | None = None
    with blank.context.recovering():  # so that errors in the needs are found too
        steps = routine(blank, entry, tuple(var.type for var in params), span)
    for term in _terms(entry):
        with blank.context.recovering():
            scope, lets = _term_scope(blank, term, params)
            if isinstance(term.line, t.Label):
                label = _with_lets(formulas.check(scope, term.line.text, TEXT), lets)
            else:
                scope = evolve(scope, action=(steps or _nothing(span), params))
                needs.append(_need(scope, term.line, lets, params, needs[-1].after if needs else len(given)))
    if not steps:
        raise Reported
    return m.Action(
        declaration.key, span, params, (), domains, tuple(needs), label, steps, has_default_label=label is default_label
    )


def _nothing(span: Span) -> m.Routine:
    return m.Routine("", span, (), m.Layer((), ()), (), ())


def _action_params(
    scope: Scope, declaration: t.Decl, given: tuple[Type, ...]
) -> tuple[tuple[m.Var, ...], tuple[m.Expr, ...]]:
    """Returns an action's parameters, and for each one that the player chooses, the list to choose from."""
    params, domains = [], []
    for index, param in enumerate(declaration.params):
        if bool(param.domain) != (index >= len(given)):
            raise error("the parts that an action is given come before those that the player chooses", param.span)
        if param.domain:
            domains.append(formulas.check(scope, param.domain))
        scope, var = scope.define(param.name, items(scope, domains[-1]) if param.domain else given[index])
        keepable(m.local(param.span, var))
        params.append(var)
    return tuple(params), tuple(domains)


def _default_label(declaration: t.Decl, chosen: tuple[m.Var, ...]) -> m.Expr:
    """Returns a label like "Place small red, c3". Records of format 1 name their moves by this wording."""
    span = declaration.name.span
    parts: list[str | m.Expr] = [declaration.key.replace("_", " ").capitalize()]
    for var in chosen:
        parts += [" " if var is chosen[0] else ", ", m.local(span, var)]
    return m.Text(span, TEXT, tuple(parts))


def _need(scope: Scope, line: t.Needs, lets: list[m.Let], params: tuple[m.Var, ...], not_before: int) -> m.Need:
    """Checks a need.

    It is tested as soon as the parameters that it uses are known, but never before an earlier need.
    """
    condition = _with_lets(formulas.check(scope, line.condition, TRUTH), lets)
    reason: m.Expr = m.Text(line.span, TEXT, (f"it needs {condition.span.text}",))
    if line.reason:
        reason = _with_lets(formulas.check(scope, line.reason), lets)
    used = [count for count, var in enumerate(params, 1) if m.uses(condition, var) or m.uses(reason, var)]
    return m.Need(condition, reason, max([not_before, *used]), has_reason=bool(line.reason))


def _term_scope(scope: Scope, term: _Term, params: tuple[m.Var, ...]) -> tuple[Scope, list[m.Let]]:
    """Returns the scope of a `label` or `needs` line: its layer's parameters, and the `let` lines above all other
    steps.
    """
    for named, var in zip(term.layer.params, params, strict=False):
        scope = scope.bind(named.name, var)
    lets = []
    for line in term.layer.body[: term.layer.body.index(term.line)]:
        if isinstance(line, t.Let):
            scope, let = effects.let(scope, line)
            lets.append(let)
        elif isinstance(line, t.BadLine):
            scope = scope.with_broken(effects.given_names(scope, line))
        elif not isinstance(line, t.ActionTerm):
            break
    return scope, lets


def _with_lets(formula: m.Expr, lets: list[m.Let]) -> m.Expr:
    """Wraps a formula so that the `let` names which it uses are worked out first."""
    for let in reversed(lets):
        if m.uses(formula, let.var):
            formula = m.Apply(formula.span, formula.type, m.Rule((let.var,), formula), (let.value,))
    return formula


def _terms(entry: Entry) -> list[_Term]:
    """Returns an action's `label` and `needs` lines, less those that a variant removed by their reason."""
    terms: list[_Term] = []
    layers: list[t.Decl | t.Edit] = [entry.declaration, *entry.history]
    for layer in layers:
        if isinstance(layer, t.EntryRemoval):
            terms = _without_need(entry, terms, layer)
        elif not isinstance(layer, t.After):
            terms += [_Term(layer, line) for line in layer.body if isinstance(line, t.ActionTerm)]
    return terms


def _without_need(entry: Entry, terms: list[_Term], removal: t.EntryRemoval) -> list[_Term]:
    written = removal.formula
    assert written
    unwanted = written.plain if isinstance(written, t.Text) else written.span.text
    reasons = [term.reason for term in terms if term.reason is not None]
    if unwanted not in reasons:
        hint = suggest(unwanted, reasons, "Name a `needs` line by the text after its `else`.")
        note = Note("the action is declared here", entry.declaration.name.span)
        raise error(f"`{removal.target.text}` has no such need", written.span, hint, note)
    return [term for term in terms if term.reason != unwanted]
