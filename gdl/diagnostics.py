"""What is wrong with a file, and how that is worded."""

from __future__ import annotations

import difflib
import enum
import unicodedata
from collections.abc import Iterable

from attrs import frozen

from .source import Span, printable

_EXCERPT = 110  # characters of a long line that are shown around the mark


class Severity(enum.StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@frozen
class Note:
    """A second place that bears on a diagnostic."""

    message: str
    span: Span


@frozen
class Line:
    """A line of a diagnostic. One that quotes a file must not be wrapped, or its marks would be out of place."""

    text: str
    is_excerpt: bool = False


@frozen
class Diagnostic:
    message: str
    span: Span | None = None
    hint: str = ""
    notes: tuple[Note, ...] = ()
    severity: Severity = Severity.ERROR

    @property
    def headline(self) -> str:
        """The first line: the place, the severity and the message."""
        place = f"{self.span}: " if self.span else ""
        return printable(f"{place}{self.severity}: {self.message}")

    @property
    def lines(self) -> list[Line]:
        lines = [Line(self.headline), *_quoted(self.span)]
        for note in self.notes:
            lines += [Line(printable(f"  {note.span}: {note.message}")), *_quoted(note.span)]
        if self.hint:
            lines.append(Line(printable(f"  {self.hint}")))
        return lines

    def __str__(self) -> str:
        return "\n".join(line.text for line in self.lines)


def _quoted(span: Span | None) -> list[Line]:
    return [Line(printable(text), is_excerpt=True) for text in excerpt(span)] if span else []


class GdlError(Exception):
    """Anything that gdl refuses, with a message for the user."""


class RulesError(GdlError):
    """The rule files are at fault."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class UsageError(GdlError, ValueError):
    """The call is at fault: a file that is not there, a setting or player count that the game does not have."""


def error(message: str, span: Span | None, hint: str = "", *notes: Note) -> RulesError:
    return RulesError(Diagnostic(message, span, hint, notes))


def warning(message: str, span: Span | None, hint: str = "", *notes: Note) -> Diagnostic:
    return Diagnostic(message, span, hint, notes, Severity.WARNING)


def excerpt(span: Span) -> list[str]:
    """Returns the span's line, with the span marked under it."""
    line, start = span.whole_line.replace("\t", " "), span.column - 1
    skipped = max(0, start - _EXCERPT + 20)
    line, start = line[skipped : skipped + _EXCERPT + 20], start - skipped
    marked = line[start : start + span.end - span.start]
    return [f"{span.line:>5} | {line}", f"      | {' ' * _width(line[:start])}{'^' * max(1, _width(marked))}"]


def _width(text: str) -> int:
    """Returns a text's width in a terminal's columns. An accent takes none, and an East Asian character two."""
    spacing = [char for char in text if unicodedata.category(char) != "Mn"]
    return len(spacing) + sum(unicodedata.east_asian_width(char) in "WF" for char in spacing)


def nearest(word: str, candidates: Iterable[str]) -> str | None:
    """Returns the candidate that is most like the word, if any is close."""
    folded = {candidate.casefold(): candidate for candidate in sorted(candidates) if candidate != word}
    close = difflib.get_close_matches(word.casefold()[:80], folded, n=1, cutoff=0.7)
    return folded[close[0]] if close else None


def suggest(word: str, candidates: Iterable[str], otherwise: str = "") -> str:
    """Returns a "did you mean" hint, or `otherwise` if no candidate is close."""
    close = nearest(word, candidates)
    return f"Did you mean `{close}`?" if close else otherwise


def listed(items: Iterable[str], last: str = "and") -> str:
    """Joins items as a sentence does: 'a, b and c'."""
    *most, final = list(items) or ["nothing"]
    return f"{', '.join(most)} {last} {final}" if most else final
