"""Writes HTML and SVG. Whatever is not already markup is escaped, so users' text stays text."""

from __future__ import annotations

from collections.abc import Iterable

from markupsafe import Markup, escape

from gdl.source import printable

Content = str | int | None | Iterable["Content"]
_VOID = {"meta", "link", "input", "br"}


def joined(*contents: Content) -> Markup:
    return Markup("").join(map(_written, contents))


def _written(content: Content) -> Markup:
    if content is None or isinstance(content, Markup):
        return content or Markup("")
    return escape(printable(str(content))) if isinstance(content, str | int) else joined(*content)


def tag(element: str, /, *contents: Content, **attributes: str | float | bool | None) -> Markup:
    """`class_` is `class`, and `data_seat` is `data-seat`. An attribute that is None or False is left out."""
    opening = element + "".join(
        f' {name.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for name, value in attributes.items()
        if value is not None and value is not False
    )
    return Markup(f"<{opening}>" if element in _VOID else f"<{opening}>{joined(*contents)}</{element}>")


def _attribute(value: str | float | bool) -> str:
    return "" if value is True else f"{round(value, 2):g}" if isinstance(value, float) else _written(str(value))


def page(title: str, style: str, *body: Content) -> str:
    """A page that needs nothing else, and may fetch and run nothing."""
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content="default-src 'none'; style-src 'unsafe-inline'"),
        tag("title", title),
        tag("style", Markup(style)),
    ]
    return f"<!doctype html>\n{tag('html', tag('head', head), tag('body', body), lang='en')}\n"
