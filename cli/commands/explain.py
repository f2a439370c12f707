from __future__ import annotations

import sys
from typing import Annotated

import typer

from gdl.source import printable

from ..shell.arguments import load_game
from . import flags


def explain(
    file: flags.File,
    source: Annotated[bool, typer.Option("--source", help="Show the rule files themselves, highlighted.")] = False,
    core: Annotated[bool, typer.Option("--core", help="Show the code that the rules are compiled to.")] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Read out every rule, with no author's words in its place.")
    ] = False,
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

    from ..rulebook.advice import about_line, places_for_words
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
        print(as_text(rulebook(model, is_exact=True), screen.width))
    elif brief:
        print(as_text(summary(model), screen.width))
    else:
        print(as_text(rulebook(model, game.files), screen.width))
        if places := places_for_words(model):  # this is for the author, so it stays out of a rulebook that is saved
            sys.stdout.flush()
            print("\nYour own words would help most for these. Add the lines to the rule file:", file=sys.stderr)
            print(*(f"  {printable(about_line(key))}" for key in places), sep="\n", file=sys.stderr)
