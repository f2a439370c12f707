"""Files as text, and places in them."""

from __future__ import annotations

import re
import textwrap

from attrs import field, frozen

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@frozen(eq=False)
class Source:
    """A rule file or card file, under the name that messages and records give it."""

    name: str
    text: str = field(repr=False)
    code_page: str = ""  # the name of the file's encoding, if that is not Unicode


@frozen
class Span:
    """A stretch of a source, by character offsets."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        """What is written here, on one line."""
        return " ".join(self.source.text[self.start : self.end].split())

    @property
    def whole_line(self) -> str:
        return self.source.text[self.start - self.column + 1 :].partition("\n")[0]

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def __repr__(self) -> str:
        return f"<Span {self}>"


class BriefRepr:
    """Makes a hand-written `__repr__` hold for subclasses too, where attrs would write one that lists every field."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]  # attrs leaves alone a method of the class itself


@frozen(eq=False)
class Located(BriefRepr):
    """The base class of the nodes of the syntax tree, and of the model's formulas and statements.

    A node's repr is one line, such as `<Set at pig.gdl:9:3: set my score = 0>`, since its children can be a whole game.
    """

    span: Span

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.span}: {textwrap.shorten(self.span.text, 60, placeholder=' ...')}>"


def printable(text: str) -> str:
    """Returns users' text with nothing left in it that a terminal would obey."""
    return _CONTROLS.sub(lambda found: " " if found[0] in "\t\n" else "\ufffd", text)
