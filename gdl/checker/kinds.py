"""Gives a code to each word of the game's kinds."""

from __future__ import annotations

from .. import limits
from ..diagnostics import Note, error
from ..loading.ruleset import Entry
from ..syntax import tree as t
from .context import Context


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
