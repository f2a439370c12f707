"""Checks kinds and settings, and reads values as they are typed on the command line or in a card file."""

from __future__ import annotations

import re
from collections.abc import Sequence

from attrs import evolve, frozen

from .. import limits
from .. import model as m
from ..builtins import lists
from ..constants import evaluate
from ..diagnostics import Note, UsageError, error, listed
from ..loading.ruleset import Entry
from ..model.types import NONE, NUMBER, TRUTH, List, Square, Type, Word
from ..source import Span
from ..syntax import tree as t
from . import formulas, names
from .context import Context, Scope, Vocabulary
from .conversions import as_list, convert, single, single_items


@frozen
class Domain:
    """What follows `in`: the values that something may take."""

    type: Type
    values: Sequence[int]
    vocabulary: Vocabulary

    def spell(self, value: int) -> str:
        if isinstance(self.type, Word):
            return self.vocabulary.words[value]
        if isinstance(self.type, Square):
            return self.type.board.topology.name(value)
        return str(bool(value)).lower() if self.type is TRUTH else str(value)

    def read(self, text: str) -> int | None:
        """Returns the value of the domain that is spelled like this, or None."""
        if self.type is NUMBER:
            number = re.fullmatch(r"([-+]?[0-9]{1,10})(?:[.,]0{1,2})?", text.replace("−", "-"))
            return int(number[1]) if number and int(number[1]) in self.values else None
        wanted = text.casefold().replace(" ", "_")
        return next((value for value in self.values if self.spell(value).casefold() == wanted), None)

    @property
    def choices(self) -> str:
        if isinstance(self.values, range):
            return f"a whole number from {self.values[0]} to {self.values[-1]}"
        return listed(map(self.spell, self.values[:20]), "or")


def domain(scope: Scope, written: t.Expr) -> Domain:
    """Checks what follows `in`. A range is kept as a range, since it may be far too long to list."""
    formula = formulas.check(scope, written)
    type = single_items(scope, formula)
    values: Sequence[int]
    if isinstance(formula, m.Call) and formula.builtin is lists.RANGE:
        low, high = map(evaluate, formula.args)
        values = () if NONE in (low, high) else range(low, high + 1)
    else:
        values = tuple(dict.fromkeys(value for value in evaluate(formula) if value != NONE))
    require_values(written.span, values)
    return Domain(type, values, scope.context.vocabulary)


def require_values(span: Span, values: Sequence[int]) -> None:
    if not values:
        raise error(f"`{span.text}` is empty", span, "A range runs upward, like `1 to 6`.")


def setting(context: Context, entry: Entry, use: Span) -> m.Const:
    return context.once(entry.declaration.key, (), use, lambda: _setting(context, entry))


def _setting(context: Context, entry: Entry) -> m.Const:
    declaration, scope = entry.declaration, Scope(context)
    assert isinstance(declaration, t.Setting)
    name, written = declaration.key, declaration.domain
    some_of = written.source if isinstance(written, t.Subsets) and not written.size else None
    allowed, several = domain(scope, some_of or written), some_of is not None
    is_spellable = allowed.type in (NUMBER, TRUTH) or isinstance(allowed.type, Word)
    if not is_spellable or (several and len(allowed.values) > limits.LIST_ITEMS):
        raise error("a setting is a number, a word, some words, or true or false", written.span)
    everything = m.Const(written.span, List(allowed.type), tuple(allowed.values)) if several else None
    formula = names.layered(evolve(scope, everything=everything), entry).body
    default = evaluate(convert(scope, as_list(formula if several else single(scope, formula)), List(allowed.type)))
    if not default or any(value not in allowed.values for value in default):
        raise error(
            f"`{formula.span.text}` is not among the choices for {name}", formula.span, f"Give {allowed.choices}."
        )
    asked = context.asked_settings.get(name)
    default = sorted(set(default))
    chosen = default if asked is None else _asked_for(name, allowed, several, asked)
    choices = allowed.values if isinstance(allowed.values, range) else tuple(map(allowed.spell, allowed.values))
    spelled = [",".join(map(allowed.spell, values)) for values in (default, chosen)]
    context.settings[name] = m.Setting(name, choices, several, *spelled)
    if several:
        return m.Const(written.span, List(allowed.type), tuple(chosen))
    return m.Const(written.span, allowed.type, chosen[0])


def _asked_for(name: str, allowed: Domain, several: bool, asked: str) -> list[int]:
    parts = [part.strip() for part in (asked.split(",") if several else [asked])]
    if several and parts == ["all"]:
        return sorted(allowed.values)
    chosen = set()
    for part in parts:
        if (value := allowed.read(part)) is None:
            more = ", several with commas between them, or all" if several else ""
            raise UsageError(f"{name} cannot be `{part}`. Give {allowed.choices}{more}.")
        chosen.add(value)
    return sorted(chosen)


# The words of the game's kinds


def declare_words(context: Context) -> None:
    vocabulary = context.vocabulary
    for key, entry in context.rules.entries.items():
        if not isinstance(entry.declaration, t.Kind):
            continue
        first = len(vocabulary.words)
        for word in _words(context, entry):
            rival = context.rules.declaration(word.text)
            if earlier := rival.name if rival else vocabulary.declared.get(word.text):
                note = Note("it is also declared here", earlier.span)
                context.report(error(f"the name `{word.text}` is already in use", word.span, "Choose another.", note))
            vocabulary.codes[word.text], vocabulary.declared[word.text] = len(vocabulary.words), word
            vocabulary.words.append(word.text)
        vocabulary.kinds[key] = tuple(range(first, len(vocabulary.words)))


def _words(context: Context, entry: Entry) -> list[t.Name]:
    words: list[t.Name] = []
    for layer in entry.layers:
        with context.recovering():
            words = _edited(words, layer)
    return words


def _edited(words: list[t.Name], layer: t.Decl | t.Edit) -> list[t.Name]:
    assert layer.formula
    span, items = layer.formula.span, t.items_of(layer.formula)
    written = [item for item in items if isinstance(item, t.Name)]
    if not written or len(written) != len(items):
        raise error("a kind is a list of new words", span, "Write, for example, `red, green, blue`.")
    if len(written) + len(words) * sum(item.text == "base" for item in written) > limits.WORDS:
        raise error(f"this kind has more than the limit of {limits.WORDS:,} words", span)
    if not isinstance(layer, t.EntryRemoval):
        return [word for item in written for word in (words if item.text == "base" else [item])]
    unwanted = written[0]
    if len(words) == 1 or all(word.text != unwanted.text for word in words):
        raise error(f"`{unwanted.text}` cannot be removed: it is not one of several in this kind", unwanted.span)
    return [word for word in words if word.text != unwanted.text]
