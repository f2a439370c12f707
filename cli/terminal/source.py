"""Shows rule files, highlighted."""

from __future__ import annotations

from collections.abc import Sequence

from rich.syntax import Syntax

from gdl.source import Source, printable

from ..plugins.highlighting import GdlLexer
from .screen import Screen


def show_source(screen: Screen, sources: Sequence[Source]) -> None:
    for number, source in enumerate(sources):
        if number > 0:
            screen.say()
        if len(sources) > 1:
            screen.say(f"# {printable(source.name)}", "bold")
        text = "\n".join(map(printable, source.text.expandtabs().rstrip().split("\n")))
        screen.lines(list(Syntax("", GdlLexer(), theme="ansi_dark").highlight(text).split("\n")))
