from __future__ import annotations

import json
from typing import Annotated

import typer

from ..shell.arguments import Policy, load_game
from ..shell.status import mention_slow_engine
from . import flags


def solve(
    file: flags.File,
    policy: Annotated[Policy, typer.Option(help="How everyone plays.")] = Policy.RANDOM,
    max_positions: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Give up past so many. By default 3,000,000, or fewer large ones."),
    ] = None,
    as_json: flags.Json = False,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
) -> None:
    """Work out exact figures, for a game small enough to list all its positions.

    Example: gdl solve tic_tac_toe --policy best
    """
    from gdl.interpreter.studies import solving

    from ..reports.solution import report, solution_json
    from ..reports.terminal import show_document
    from ..terminal.progress import progress
    from ..terminal.screen import Screen

    game = load_game(file, players, settings, variants)
    mention_slow_engine()
    with progress() as shown:
        solution = solving.solve(game, policy is Policy.BEST, max_positions, shown)
    if as_json:
        print(json.dumps(solution_json(game, solution, policy), indent=1))
    else:
        show_document(Screen(), report(game, solution, policy))
