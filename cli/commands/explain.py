from __future__ import annotations

from typing import Annotated

import typer

from ..shell.arguments import load_game
from . import flags


def explain(
    file: flags.File,
    source: Annotated[bool, typer.Option("--source", help="Show the rule files themselves, highlighted.")] = False,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
) -> None:
    """Print the rules in force as a rulebook. For a variant, what differs comes first.

    Example: gdl explain race_to_the_top --with race_bump
    """
    from ..rulebook.forms import as_text
    from ..rulebook.sections import rulebook
    from ..terminal.screen import Screen
    from ..terminal.source import show_source

    model = load_game(file, players, settings, variants).model
    screen = Screen()
    if source:
        show_source(screen, list(reversed(model.book.ancestors)))
    else:
        print(as_text(rulebook(model), screen.width))
