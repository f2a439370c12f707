"""Words a line that does not parse in a designer's terms."""

from __future__ import annotations

from ..diagnostics import Diagnostic, listed, suggest
from ..source import Span
from .layout import Line

_KINDS = {"NAME": "a name", "NUMBER": "a number", "TEXT": "text in quotes", "$END": "the end of the line"}
_FORMULA_STARTS = {"NAME", "NUMBER", "TEXT", "my", "(", "[", "-", "not", "if", "some", "every", "no", "each", "the"}
_OPERATORS = {"+", "-", "*", "/", "<", "<=", ">", ">=", "is", "and", "or", "POSSESSIVE", "[", "("}
_RESERVED = {"my", "not", "if", "some", "every", "no", "each", "the"}
_HABITS = {
    "==": "To compare two things, write `is`.",
    "!=": "Write `is not`.",
    "<>": "Write `is not`.",
    "&": "Write `and`.",
    "|": "Write `or`.",
    "!": "Write `not`.",
    "%": "Write `remainder(a, b)`.",
    ".": "For what belongs to something, write `my hand` or `rival's hand`. Numbers are whole.",
    ";": "Write one statement on each line, and commas between items.",
    "'": 'Text goes in double quotes: "like this".',
    "{": "Braces belong inside quoted text. Steps go on indented lines after a colon.",
    "elif": "Write `else if`.",
    "while": "Write `repeat until ...:`.",
    "print": "Write `say`.",
}


def unexpected(line: Line, index: int, start: str, expected: set[str], starts: dict[str, set[str]]) -> Diagnostic:
    """The word at `index`, or the line's end, is not one of `expected`."""
    if index == len(line.words):
        end = line.words[-1].span
        hint = "Add a colon." if ":" in expected else _unclosed(line)
        return Diagnostic(f"this line stops early: {_wanted(expected)} should follow", _after(end), hint)
    word = line.words[index]
    if word.kind == "open":
        return Diagnostic("this text has no closing quote", word.span, 'End it with ".')
    if index == 0 and start != "expr":
        return _bad_start(line, start, starts)
    if index in line.continuations and word.text in starts["statement"] | starts["top"]:
        if ":" in expected:
            return Diagnostic("a colon is missing here", _after(line.words[index - 1].span), "Add a colon.")
        message = "this line is indented further than the one above, so it reads as the rest of that line"
        return Diagnostic(message, word.span, _unclosed(line) or "Line it up with the line above.")
    found = f"`{word.span.text[:40]}`"
    return Diagnostic(
        f"{found} does not fit here: {_wanted(expected)} should come", word.span, _hint(line, index, expected)
    )


def _hint(line: Line, index: int, expected: set[str]) -> str:
    word, before = line.words[index], line.words[index - 1]
    if word.text in _HABITS:
        return _HABITS[word.text]
    if word.text == "=" and "is" in expected:
        return _HABITS["=="]
    if {word.text} | expected >= {":", "="} and word.text in (":", "="):
        return f"Write `{'=' if word.text == ':' else ':'}` instead."
    if before.text in _RESERVED and word.kind != "NAME":
        return f"`{before.text}` is one of the few words that cannot be a name."
    if word.text in _RESERVED and "NUMBER" in expected:
        return "Put the formula that starts here in brackets: ( )."
    spaced = before.kind == word.kind == "NAME"
    fallback = f"A name is one word, like `{before.text}_{word.text}`; items have commas between them." * spaced
    return suggest(word.text, filter(str.islower, expected), fallback or _unclosed(line))


def _bad_start(line: Line, start: str, starts: dict[str, set[str]]) -> Diagnostic:
    word = line.words[0]
    if start == "top" and word.text in starts["statement"]:
        hint = "Indent it under `setup:`, `turn:`, a `step` or an `action`."
        return Diagnostic(f"`{word.text}` is something that happens in play, so it cannot stand alone", word.span, hint)
    if start == "statement" and word.text in starts["top"] and word.text != "turn":
        return Diagnostic(f"`{word.text}` declares something, so it starts at the left margin", word.span)
    assigns = any(later.text == "=" for later in line.words[1:4])
    fallback = f"A line here starts with one of: {', '.join(sorted(starts[start]))}."
    if assigns and start == "statement":
        fallback = "To change a value, start the line with `set`; to name a new one, with `let`."
    hint = _HABITS.get(word.text) or suggest(word.text, starts[start], fallback)
    return Diagnostic(f"a line cannot start with `{word.span.text[:40]}`", word.span, hint)


def _wanted(expected: set[str]) -> str:
    formula = "NUMBER" in expected and "(" in expected
    rest = expected - (_FORMULA_STARTS if formula else set()) - (_OPERATORS if "POSSESSIVE" in expected else set())
    words = ["a value"] * formula + sorted((_KINDS.get(word, f"`{word}`") for word in rest), key=str.casefold)
    return listed(words[:8], "or")


def _unclosed(line: Line) -> str:
    signs = [word.text for word in line.words if word.kind == "sign"]
    return next((f"A `{a}` has no `{b}`." for a, b in ("()", "[]") if signs.count(a) > signs.count(b)), "")


def _after(span: Span) -> Span:
    return Span(span.source, span.end, span.end)
