"""Spells each lexeme, and decides where a space goes between two."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from ..source import Span
from ..syntax import tree as t
from ..syntax.layout import Lexeme, LexemeKind

OPENING, CLOSING = ("(", "["), (")", "]")


@frozen
class Spelling:
    """A lexeme as it will be written."""

    text: str
    kind: LexemeKind
    span: Span
    spaced: bool  # from the one before, if they share a row
    keyword: bool  # or a sign


class Speller:
    """Spells and spaces lexemes.

    It needs the tree to tell `of (a)` from `f(a)`, since most keywords can also be names.
    """

    def __init__(self, file: t.File) -> None:
        nodes = [node for item in file.items for node in t.walk(item)]
        keywords = {node.name for node in nodes if isinstance(node, t.Decl) and node.name.span.start == node.span.start}
        self._name_ends = {node.span.end for node in nodes if isinstance(node, t.Name) and node not in keywords}
        self._quoted = _quoted_needs(nodes)

    def words(self, lexemes: Sequence[Lexeme]) -> list[Spelling]:
        """Returns the spellings of the lexemes of one logical line."""
        words: list[Spelling] = []
        after_negation = False
        for lexeme in lexemes:
            before = words[-1] if words else None
            follows_operand = before is not None and _ends_operand(before)
            is_tight = (
                after_negation
                or (before is not None and before.text in OPENING)
                or lexeme.kind is LexemeKind.POSSESSIVE
                or lexeme.text in (",", ":", *CLOSING)
                or (lexeme.text in OPENING and follows_operand)
            )
            is_keyword = lexeme.kind is LexemeKind.SIGN or (
                lexeme.kind is LexemeKind.NAME and lexeme.span.end not in self._name_ends
            )
            text, span = _spelled(lexeme), lexeme.span
            if before and any(each.start < span.start < each.end for each in self._quoted):
                is_tight = before.span.end == span.start
            words.append(Spelling(text, lexeme.kind, span, not is_tight, is_keyword))
            after_negation = text == "-" and not follows_operand
        return words


def _ends_operand(word: Spelling) -> bool:
    return word.text in CLOSING or not word.keyword


def _spelled(lexeme: Lexeme) -> str:
    """Returns a lexeme's text with plain signs and quotes. What stands between the quotes is left as it is."""
    if lexeme.kind is LexemeKind.TEXT:
        return f'"{lexeme.span.source.text[lexeme.span.start + 1 : lexeme.span.end - 1]}"'
    return lexeme.text


def _quoted_needs(nodes: Sequence[t.Node]) -> list[Span]:
    """Returns the needs whose spacing must stay.

    A need with no `else` gives its own formula as its reason, and a text elsewhere in the file may quote that.
    """
    texts = {node.plain for node in nodes if isinstance(node, t.Text)}
    conditions = (node.condition.span for node in nodes if isinstance(node, t.Needs) and not node.reason)
    return [span for span in conditions if f"it needs {span.text}" in texts]
