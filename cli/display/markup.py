"""Writes HTML and SVG. Whatever is not already markup is escaped, so users' text stays text."""

from __future__ import annotations

from collections.abc import Iterable

from markupsafe import Markup, escape

from gdl.source import printable

Content = str | int | None | Iterable["Content"]
_VOID = {"meta", "link", "input", "br"}  # elements with no closing tag


def joined(*contents: Content) -> Markup:
    return Markup("").join(map(_written, contents))


def _written(content: Content) -> Markup:
    if content is None:
        return Markup("")
    if isinstance(content, Markup):
        return content
    if isinstance(content, str | int):
        return escape(printable(str(content)))
    return joined(*content)


def tag(element: str, /, *contents: Content, **attributes: str | float | bool | None) -> Markup:
    """Writes an element. Give `class_` for `class`, and `data_seat` for `data-seat`.

    None or False omits an attribute.
    """
    opening = element + "".join(
        f' {name.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None and value is not False
    )
    return Markup(f"<{opening}>" if element in _VOID else f"<{opening}>{joined(*contents)}</{element}>")


def _attribute(value: str | float | bool) -> str:
    if value is True:
        return ""
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    return _written(str(value))


def opening(kind: str) -> str:
    """Return the text that every page of a kind, such as "report", begins with. It tells them from all other files."""
    return f"<!doctype html>\n<!-- gdl {kind} -->\n"


def page(kind: str, title: str, style: str, *body: Content) -> str:
    """Returns a self-contained page, whose security policy lets it fetch and run nothing."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", title),
        tag("style", Markup(style)),
    ]
    return f"{opening(kind)}{tag('html', tag('head', head), tag('body', body), lang='en')}\n"
