"""Words a line that does not parse in a designer's terms."""

from __future__ import annotations

import re

from ..diagnostics import Diagnostic, listed, suggest
from ..source import Span
from .layout import Lexeme, LexemeKind, Line

_KINDS = {"NAME": "a name", "NUMBER": "a number", "TEXT": "text in quotes", "$END": "the end of the line"}
_FORMULA_STARTS = {"NAME", "NUMBER", "TEXT", "my", "(", "[", "-", "not", "if", "some", "every", "no", "each", "the"}
_OPERATORS = {"+", "-", "*", "/", "<", "<=", ">", ">=", "is", "and", "or", "POSSESSIVE", "[", "("}
_RESERVED = {"my", "not", "if", "some", "every", "no", "each", "the"}
# In a block, these keywords are more likely to be meant as a designer's own names, or as verbs.
_LIKELY_NAMES = {"turn", "team", "look", "links", "series", "intended"}
_HABITS = {
    "==": "To compare two things, write `is`.",
    "!=": "Write `is not`.",
    "<>": "Write `is not`.",
    "&": "Write `and`.",
    "|": "Write `or`.",
    "!": "Write `not`.",
    "%": "Write `remainder(a, b)`.",
    ".": "A line needs no full stop. Words for the players go in double quotes.",
    ";": "Write one statement on each line, and commas between items.",
    "'": 'Text goes in double quotes: "like this".',
    "{": "Braces belong inside quoted text. Steps go on indented lines after a colon.",
    "elif": "Write `else if`.",
    "while": "Write `repeat until ...:`.",
    "print": "Write `say`.",
}
# Whole phrases that come naturally, matched against the line's words with a space between them and `"` for any text.
_PHRASES = {
    r"/ /": "A comment starts with `#`.",
    r"\. (gdl|csv)\b": 'A file\'s name goes in double quotes: "our_game.gdl". A bundled name needs no ending.',
    r"\d \. \. \d": "Write a range as `1 to 6`.",
    r"\d \. \d": "Numbers are whole. `/` divides, and rounds down.",
    r"\w \. \w": "For what belongs to something, write `my hand` or `rival's hand`.",
    r"[-+*] =": "Write it in full, like `set my gold = my gold + 1`.",
    r"\b(greater|more|higher|less|fewer|lower) than\b|\bat (least|most)\b": "Compare numbers with `>`, `<`, `>=` or `<=`.",
    r"\b(equals|equal to)\b": _HABITS["=="],
    r"\b(your|their|his|her) \w": "Write `my` for the player who is acting.",
    r"\b(roll|shuffle|show|move|draw|set|end|from|to) (the|a|an) (?!\w+ in\b)\w": "Leave out `the` and `a` before a name.",
    r"(^|: )for (each|every) \w+ in\b": "Leave out `each`: `for rival in others:`.",
    r"(^|: |^else )if (?!.* if )[^:]* then\b": "Write a colon in place of `then`.",
    r"(^|: )(set|let|change) [^=:]* (to|be)\b": "Write `=` before the new value.",
    r"""(^|: )(say|label|about|game|variant) [^"']*$""": "Put the words in double quotes.",
    r"^(shared win|win|end) when\b": "Give it a name first, like `win first_home when ...`.",
    r"^(private |hidden )?(board|pile|stack|deck) \w+ of \w+ (,|and|or) ": "It holds one sort. Make the other one of its family: `piece Joker of Card`.",
    r"\b(grid|hex) \d+ ?[x*](?!\w\w)": "Write its columns and rows like `grid 3 by 3`.",
    r"^change \w+ = (grid|hex|track) \w": "For another shape, write `replace board` and the whole declaration.",
    r'^(always|sometimes) (\w+ )?[:"]': "Write it like `always no_debt = my gold >= 0`.",
    r"^(private |hidden )?value .* asking\b": 'Ask in `setup`, with `pick youngest in players asking "Who is the youngest?"`.',
    r"(^|: )ask\b": 'To ask the table, write `pick x in LIST asking "..."`. To let a player type, draw a card and `write on` it.',
    r"^(private |hidden )?token .* on my \w": "Leave out `my`. Under `each player:`, the board is the player's own.",
    r"(^|: )(take|play|go) (another|an extra|again)\b": "Say who is next, at the left margin: `change next player = if ... then me else base`.",
    r"\w (first|next) player 's": "That names a line, not a player. Write `active` for the player whose turn it is, or `my left`.",
    r"^players [:=]": "Write, for example, `players 2 to 4`.",
    r"(^|: )draw (\w+ )?from\b(?!.* (to|under)\b)": "Say where it goes, like `draw from cards to my hand`.",
    r"(^|: )move (my )?\w+ (forward |by )?\w+$": "Say where it ends up, like `move my pawn to my pawn + 3`.",
}
_LONGEST_PHRASE = 60  # words of a line that are searched


def unexpected(line: Line, index: int, start: str, expected: set[str], starts: dict[str, set[str]]) -> Diagnostic:
    """Returns the error for a line whose word at `index`, or whose end, is not one of `expected`."""
    if line.lexemes[0].text not in ("arrows", "change"):
        expected = expected - {"->"}
    if index == len(line.lexemes):
        end = line.lexemes[-1].span
        hint = _phrase(line) or _reserved(line.lexemes[-1]) or ("Add a colon." if ":" in expected else _unclosed(line))
        return Diagnostic(f"this line stops early: {_wanted(expected)} should follow", _after(end), hint)
    word = line.lexemes[index]
    if word.kind is LexemeKind.UNCLOSED_TEXT:
        return Diagnostic(
            "this text has no closing quote",
            Span(word.span.source, word.span.start, word.span.start + 1),
            'End it with ".',
        )
    if word.text == "ask" and expected >= starts["statement"]:
        return Diagnostic("a line cannot start with `ask`", word.span, _phrase(line))
    if index == 0 and start != "expr":
        return _bad_start(line.lexemes, start, starts)
    if expected >= starts["statement"]:
        return _bad_start(line.lexemes[index:], "statement", starts)
    if index in line.continuations and word.text in starts["statement"] | starts["top"]:
        if ":" in expected:
            return Diagnostic("a colon is missing here", _after(line.lexemes[index - 1].span), "Add a colon.")
        message = "this line is indented further than the one above, so it reads as the rest of that line"
        return Diagnostic(message, word.span, _unclosed(line) or "Line it up with the line above.")
    found = f"`{word.span.text[:40]}`"
    if word.text == "=" and "is" in expected and "=" not in expected:
        return Diagnostic("`=` gives a value, and cannot compare two", word.span, _hint(line, index, expected))
    return Diagnostic(
        f"{found} does not fit here; {_wanted(expected)} is needed", word.span, _hint(line, index, expected)
    )


def _hint(line: Line, index: int, expected: set[str]) -> str:
    word, before = line.lexemes[index], line.lexemes[index - 1]
    is_escaped_quote = word.span.source.text.startswith('\\"', word.span.start)
    if is_escaped_quote or (before.kind is LexemeKind.TEXT and before.text.count("{") > before.text.count("}")):
        return "Braces cannot hold quoted text. Name that formula with a `rule`, and put its name in the braces."
    if word.text in ("and", "or") and "," in expected:
        return "Put a comma between the items."
    if habit := _phrase(line) or _HABITS.get(word.text):
        return habit
    if word.text == "=" and "is" in expected:
        return _HABITS["=="]
    if word.text == ":" and "=" in expected:
        return "Write `=` instead."
    if word.text == "=" and ":" in expected:
        return "Write `:` instead."
    if word.kind is not LexemeKind.NAME and _reserved(before):
        return _reserved(before)
    if word.text in _RESERVED and "NUMBER" in expected:
        return "Put the formula that starts here in brackets: ( )."
    if word.kind is LexemeKind.STRAY and word.text[0].isdigit():
        return "A name starts with a letter, and a number has only digits."
    fallback = _unclosed(line)
    if before.kind is word.kind is LexemeKind.NAME and index > 1:
        commas = "; items have commas between them" if "," in expected else ""
        fallback = f"A name is one word, like `{before.text}_{word.text}`{commas}."
    return suggest(word.text, filter(str.islower, expected), fallback)


def _phrase(line: Line) -> str:
    words = " ".join('"' if word.kind is LexemeKind.TEXT else word.text[:40] for word in line.lexemes[:_LONGEST_PHRASE])
    return next((hint for pattern, hint in _PHRASES.items() if re.search(pattern, words)), "")


def _reserved(word: Lexeme) -> str:
    return f"`{word.text}` is one of the few words that cannot be a name." if word.text in _RESERVED else ""


def _bad_start(words: list[Lexeme], start: str, starts: dict[str, set[str]]) -> Diagnostic:
    word, rest = words[0], [later.text for later in words[1:4]]
    if start == "top" and word.text in starts["statement"]:
        hint = "Indent it under `setup:`, `turn:`, a `step` or an `action`."
        return Diagnostic(f"`{word.text}` is something that happens in play, so it cannot stand alone", word.span, hint)
    if start == "statement" and word.text in starts["top"] - _LIKELY_NAMES and rest[:1] != ["="]:
        hint = "Move it out of this block. Within one, `let` names a value and `set` changes one."
        return Diagnostic(f"`{word.text}` declares something, so it starts at the left margin", word.span, hint)
    if start == "top" and rest[:1] == ["="]:
        hint = f"To declare it, start with `value` or `rule`. In a variant, write `change {word.text} = ...`."
    elif start == "statement" and "=" in rest and (word.text == "my" or rest[0] in ("=", "'s", "+", "-")):
        hint = "To change a value, start the line with `set`; to name a new one, with `let`."
    elif start == "statement" and word.kind is LexemeKind.NAME and rest[:1] in ([], ["("]):
        hint = suggest(word.text, starts[start], "Run a step with `do`, and offer an action with `may` or `must`.")
    else:
        hint = suggest(word.text, starts[start], f"A line here starts with one of: {', '.join(sorted(starts[start]))}.")
    return Diagnostic(f"a line cannot start with `{word.span.text[:40]}`", word.span, _HABITS.get(word.text, hint))


def _wanted(expected: set[str]) -> str:
    formula = "NUMBER" in expected and "(" in expected
    rest = expected - (_FORMULA_STARTS if formula else set()) - (_OPERATORS if "POSSESSIVE" in expected else set())
    words = sorted((_KINDS.get(word, f"`{word}`") for word in rest), key=str.casefold)
    if formula:
        words.insert(0, "a value")
    return listed(words[:8], "or")


def _unclosed(line: Line) -> str:
    signs = [word.text for word in line.lexemes if word.kind is LexemeKind.SIGN]
    return next((f"A `{a}` has no `{b}`." for a, b in ("()", "[]") if signs.count(a) > signs.count(b)), "")


def _after(span: Span) -> Span:
    return Span(span.source, span.end, span.end)
