from __future__ import annotations

from typing import Annotated

import typer

from gdl.source import printable

from ..shell.arguments import load_game
from . import flags


def explain(
    file: flags.File,
    source: Annotated[bool, typer.Option("--source", help="Show the rule files themselves, highlighted.")] = False,
    core: Annotated[bool, typer.Option("--core", help="Show the code that the rules are compiled to.")] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Read out every line literally, to check a file.")] = False,
    brief: Annotated[bool, typer.Option("--summary", help="Show only the one-page player's aid.")] = False,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
) -> None:
    """Print the rules in force as a rulebook. For a variant, what differs comes first.

    Example: gdl explain race_to_the_top --with race_bump
    """
    from gdl.interpreter.core.listing import listing
    from gdl.interpreter.lowering.notices import described

    from ..rulebook.exact.sections import exact_reading
    from ..rulebook.forms import as_text
    from ..rulebook.sections import rulebook, summary
    from ..terminal.screen import Screen
    from ..terminal.source import show_source

    game = load_game(file, players, settings, variants)
    model, screen = game.model, Screen()
    if core:
        for line in listing(game.program, [described(each) for each in game.lowered.meanings]):
            print(printable(line))
    elif source:
        show_source(screen, list(reversed(model.rules.ancestors)))
    elif exact:
        print(as_text(exact_reading(model), screen.width))
    elif brief:
        print(as_text(summary(model), screen.width))
    else:
        print(as_text(rulebook(model, game.files), screen.width))
