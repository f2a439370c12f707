"""Checks that two files say the same, so that no fault of the formatter can reach a user's file."""

from __future__ import annotations

from itertools import zip_longest

from attrs import fields

from ..diagnostics import error
from ..source import Span
from ..syntax import tree as t
from ..syntax.layout import LexemeKind


def require_same(old: t.File, new: t.File) -> None:
    """The same tree, but for its positions, and the same comments. Raises RulesError at the first that differs."""
    for before, after in zip_longest(old.items, new.items):
        if _shape(before) != _shape(after):
            raise _changed(before.span if before else Span(old.source, 0, 0))
    if new.errors or _comments(old) != _comments(new):
        raise _changed(Span(old.source, 0, 0))


def _changed(span: Span) -> Exception:
    hint = "That is a fault in gdl, not in the file. Breaking the long lines here yourself may get round it."
    return error("formatting would change what this says", span, hint)


def _shape(value: object) -> object:
    if isinstance(value, t.Node):
        return type(value), *(_shape(getattr(value, each.name)) for each in fields(type(value)))
    if isinstance(value, tuple):
        return tuple(map(_shape, value))
    return Span if isinstance(value, Span) else value


def _comments(file: t.File) -> list[str]:
    return [lexeme.text.rstrip() for lexeme in file.lexemes if lexeme.kind is LexemeKind.COMMENT]
