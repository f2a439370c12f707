"""The syntax tree: what a rule file says, before any name is looked up. Import it whole, as `tree as t`.

It is lossless. Every node keeps its span, a formula keeps its brackets, a line that does not parse is a `BadLine`, and
a file keeps all its lexemes, comments included.
"""

from __future__ import annotations

from attrs import frozen

from ..diagnostics import Diagnostic
from ..source import Source
from .declarations import *  # noqa: F403
from .declarations import Decl as Decl
from .declarations import Edit as Edit
from .declarations import Format as Format
from .declarations import Heading as Heading
from .declarations import Title as Title
from .formulas import *  # noqa: F403
from .layout import Lexeme
from .nodes import *  # noqa: F403
from .statements import *  # noqa: F403
from .statements import BadLine as BadLine

Item = Heading | Decl | Edit | BadLine


@frozen(eq=False)
class File:
    source: Source
    items: tuple[Item, ...]
    lexemes: tuple[Lexeme, ...]  # in order, with only white space between them
    errors: tuple[Diagnostic, ...]

    def __repr__(self) -> str:
        return f"<File {self.source.name}>"

    def is_part_before(self, version: int) -> bool:
        """Whether this file has no title, and does not ask for this version of the language or a later one."""
        return not any(
            isinstance(item, Title) or (isinstance(item, Format) and item.version >= version) for item in self.items
        )

    @property
    def added_names(self) -> set[str]:
        return {name.text for item in self.items if isinstance(item, Format) for name in item.added}
