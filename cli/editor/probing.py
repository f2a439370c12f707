"""Finds out what belongs at the cursor, by putting a made-up name there and finishing the line so that it parses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from attrs import frozen

from gdl.diagnostics import RulesError
from gdl.source import Source, Span
from gdl.syntax.layout import PLAIN, Lexeme, LexemeKind, Line, nested_lines, physical_lines, scan
from gdl.syntax.parser import expected_after

PROBE, FILLER = "gdl_probe", "gdl_filler"  # the name at the cursor, and any other that the line needs
# The words to finish a line with. The first one that the grammar allows is taken.
_CLOSERS = (")", "]", ":", "then", "has", "=", "when", "to", "from", "else", "NUMBER", "in", "NAME", "TEXT")
_LINKS = ("by", "of", "on", "because", "times", "player", "where")
_SAMPLES = {"NUMBER": "1", "NAME": FILLER, "TEXT": '""'}
_MOST_CLOSERS = 100
_OPEN_BRACE = re.compile(r'(?<!\\)\{[^{}"]*$')


@frozen
class Probe:
    word: Span  # the word being typed, up to the cursor
    keywords: list[str]  # the keywords that can stand at the cursor
    text: str | None  # the whole file, with PROBE there on a line that parses; None if no name can stand there


def probe(source: Source, offset: int) -> Probe | None:
    """Returns what can stand at the cursor, or None if the cursor is in a comment or in quoted words."""
    start = offset - _name_length(source.text[max(0, offset - 200) : offset][::-1])
    end = offset + _name_length(source.text[offset : offset + 200])
    probed = Source(source.name, source.text[:start] + PROBE + source.text[end:])
    try:
        lines = nested_lines(physical_lines(probed)[0])[0]
    except RulesError:
        return None
    for line, rule in _with_start_rules(lines, "top"):
        for index, lexeme in enumerate(line.lexemes if line.span.start <= start < line.span.end else ()):
            if lexeme.span.start <= start < lexeme.span.end:
                found = _at(line, index, rule, start) if lexeme.text == PROBE else _in_text(line, index, rule, start)
                return found and Probe(Span(source, start, offset), sorted(filter(str.islower, found[0])), found[1])
    return None


def _name_length(text: str) -> int:
    return next((index for index, char in enumerate(text) if not f"a{char}".isidentifier()), len(text))


def _with_start_rules(lines: Sequence[Line], rule: str) -> Iterator[tuple[Line, str]]:
    for line in lines:
        yield line, rule
        yield from _with_start_rules(line.children, "top" if _holds_declarations(line, rule) else "statement")


def _holds_declarations(line: Line, rule: str) -> bool:
    return rule == "top" and line.lexemes[0].text == "each"


def _at(line: Line, index: int, rule: str, start: int) -> tuple[set[str], str | None]:
    expected = expected_after(line.lexemes[:index], rule)
    if "NAME" not in expected:
        return expected, None
    if _is_whole(line, rule):
        return expected, line.span.source.text
    return expected, _cut(line, rule, start + len(PROBE), "", line.lexemes[: index + 1])


def _in_text(line: Line, index: int, rule: str, start: int) -> tuple[set[str], str | None] | None:
    """Probes a cursor that is inside a text. Returns None unless it is between braces, where a formula belongs."""
    span = line.lexemes[index].span
    source, text = span.source, span.source.text.translate(PLAIN)
    is_text = line.lexemes[index].kind in (LexemeKind.TEXT, LexemeKind.UNCLOSED_TEXT)
    if not is_text or not (brace := _OPEN_BRACE.search(text, span.start + 1, start)):
        return None
    *before, _ = formula = list(scan(source, text, brace.start() + 1, start + len(PROBE)))
    expected = expected_after(before, "expr")
    if "NAME" not in expected:
        return expected, None
    lexemes = [*line.lexemes[:index], Lexeme(LexemeKind.TEXT, '""', span)]
    return expected, _cut(line, rule, start + len(PROBE), f'{_ending(formula, "expr")}}}"', lexemes)


def _is_whole(line: Line, rule: str) -> bool:
    return "$END" in expected_after(line.lexemes, rule) and (bool(line.children) or not line.opens_block)


def _cut(line: Line, rule: str, at: int, addition: str, lexemes: Sequence[Lexeme]) -> str:
    """Returns the file's text with the line cut short at `at` and then finished, and the lines under it left out.

    `lexemes` are those of the shortened line.
    """
    text, last = line.span.source.text, line
    while last.children:
        last = last.children[-1]
    ending = _ending(lexemes, rule)
    if ending.endswith(":"):
        body = f"value {FILLER} = 1" if _holds_declarations(line, rule) else "say 1"
        ending += f"\n{line.indent}  {body}"
    return f"{text[:at]}{addition}{ending}{text[last.span.end :]}"


def _ending(lexemes: Sequence[Lexeme], rule: str) -> str:
    """Returns a few words that finish a line so that it parses."""
    whole, words = list(lexemes), []
    for _ in range(_MOST_CLOSERS):
        expected = expected_after(whole, rule)
        closer = next((each for each in (*_CLOSERS, *_LINKS) if each in expected), None)
        if "$END" in expected or not closer:
            break
        words.append(_SAMPLES.get(closer, closer))
        whole.append(Lexeme(LexemeKind(closer) if closer in _SAMPLES else LexemeKind.SIGN, words[-1], whole[-1].span))
    return "".join(f" {word}" for word in words)
