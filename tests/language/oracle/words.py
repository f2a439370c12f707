"""Lists the words of the language of formulas, and finds those that a rule file uses.

The list comes from the grammar, the built-ins, the model, the checker and the manual, so it grows with the language.
"""

import functools
import re
import typing

import attrs
import lark
from support import ROOT

from gdl import builtins
from gdl import model as m
from gdl.checker import functions, names
from gdl.source import Source
from gdl.syntax.layout import PLAIN, LexemeKind, scan
from gdl.syntax.parser import GRAMMAR, terminals

_FORMULAS = ("expr", "domain", "values")  # Every form of formula is reached from one of these rules of the grammar.
_TABLE = ("shape", "lattice", "rim", "place", "values", "item")  # The forms of these rules count in any declaration.


@functools.cache
def _parser():
    return lark.Lark(GRAMMAR.read_text(encoding="utf-8"), parser="lalr", lexer="basic", start=["top", "statement"])


def _form(rule):
    written = {name: text for text, name in terminals().items()}
    parts = ("..." if part.name.startswith("__") else written.get(part.name, part.name) for part in rule.expansion)
    return f"the form `{rule.origin.name}: {' '.join(parts)}`"


def _forms():
    """Return each form of the grammar, once for every choice of its optional parts."""
    reached = {*_FORMULAS, *_TABLE}
    while (
        more := {part.name for rule in _parser().rules if rule.origin.name in reached for part in rule.expansion}
        - reached
    ):
        reached |= more
    return {_form(rule) for rule in _parser().rules if rule.origin.name in reached and rule.origin.name[:2] != "__"}


def _attributes():
    """Return the words in the manual's table of what things have. Some, such as `seat`, are not built-in records."""
    manual = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    rows = manual[manual.index("| Of | There is |") :].partition("\n\n")[0]
    return re.findall(r"`(\w+)`", re.sub(r" \(.*?\)", "", rows))  # A remark in brackets lists no attribute.


def _built_in(record):
    return f"the built-in `{record.name}`"


def in_language():
    return {
        *_forms(),
        *map(_built_in, builtins.ALL),
        *(f"the formula `{kind.__name__}`" for kind in typing.get_args(m.Expr)),
        *(f"the name `{name}`" for name in (*names.BUILT_IN, *functions.NAMES, *_attributes())),
    }


def foldable():
    return {_built_in(record) for record in builtins.ALL if record.fold}


def _rules_of(lexemes, start):
    """Return the grammar's rules by which a line is read. A name is a keyword only where that keyword can stand."""
    parser, used = _parser().parse_interactive(start=start), []
    settings = parser.parser_state.parse_conf
    settings.callbacks = {rule: lambda _, rule=rule: used.append(rule) for rule in _parser().rules}
    for lexeme in lexemes:
        keyword = terminals().get(lexeme.text)
        parser.feed_token(lark.Token(keyword if keyword in parser.choices() else lexeme.kind.value, lexeme.text))
    parser.feed_token(lark.Token("$END", ""))
    return used


def _within(thing, seen):
    """Yield every object of a model."""
    if isinstance(thing, int | str) or id(thing) in seen:
        return
    seen[id(thing)] = thing
    yield thing
    if attrs.has(type(thing)):
        parts = [getattr(thing, field.name) for field in attrs.fields(type(thing))]
    else:
        parts = (
            thing.values() if isinstance(thing, typing.Mapping) else thing if isinstance(thing, tuple | list) else ()
        )
    for part in parts:
        yield from _within(part, seen)


def in_file(file, model):
    """Return the words that the formulas of a file use. The lines that only set up and report do not count."""
    source, found = Source("formulas.gdl", file.text), set()
    for line in re.finditer(r"^(?:\w| +needs ).*", file.text, re.MULTILINE):
        lexemes = list(scan(source, file.text.translate(PLAIN), *line.span()))
        is_own = line.start() >= file.start
        rules = _rules_of(lexemes, "statement" if line[0].startswith(" ") else "top")
        found |= {_form(rule) for rule in rules if is_own or rule.origin.name in _TABLE}
        if is_own or line[0].startswith("pile "):  # The name `all` has a meaning only in a pile's contents.
            found |= {f"the name `{lexeme.text}`" for lexeme in lexemes if lexeme.kind is LexemeKind.NAME}
    for part in _within(model, {}):
        if isinstance(part, m.Expr) and part.span.start >= file.start:
            found.add(f"the formula `{type(part).__name__}`")
            found |= {_built_in(part.builtin)} if isinstance(part, m.Call) else set()
    return found
