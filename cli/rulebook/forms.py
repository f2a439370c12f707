"""A rulebook's sections as plain text, or as HTML."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator

from markupsafe import Markup

from gdl.source import printable

from ..display.markup import Content, joined, tag
from .sections import Section
from .steps import Paragraph


def as_text(sections: Iterable[Section], width: int) -> str:
    def lines(paragraph: Paragraph, depth: int) -> Iterator[str]:
        indent = "  " * depth + "- " * bool(depth)
        yield from textwrap.wrap(
            printable(paragraph.text),
            max(width, len(indent) + 20),
            initial_indent=indent,
            subsequent_indent=" " * len(indent),
        )
        for inner in paragraph.under:
            yield from lines(inner, depth + 1)

    blocks = []
    for index, section in enumerate(sections):
        title = printable(section.title)
        blocks.append(f"{title}\n{('-' if index else '=') * min(len(title), width)}")
        blocks += ("\n".join(lines(paragraph, 0)) for paragraph in section.paragraphs)
    return "\n\n".join(blocks)


def as_html(sections: Iterable[Section]) -> Markup:
    def points(paragraph: Paragraph) -> Content:
        return tag("ul", (tag("li", each.text, points(each)) for each in paragraph.under)) if paragraph.under else None

    return joined(
        [tag("h2", section.title), ([tag("p", each.text), points(each)] for each in section.paragraphs)]
        for section in sections
    )
