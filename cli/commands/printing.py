from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gdl.source import printable

from ..shell.arguments import load_game, short_seed
from . import flags


def print_kit(
    file: flags.File,
    out: Annotated[Path, typer.Option(metavar="OUT.html", help="The page to write.")],
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
) -> None:
    """Write a page to print: the rulebook, boards, cards, a key for ordinary dice, and answer sheets.

    Example: gdl print switch_house --players 4 --out kit.html
    """
    from ..printing.kit import kit
    from ..shell.outputs import KIT, written

    game = load_game(file, players, settings, variants)
    with written(out, KIT, game) as page:
        page.write(kit(game, short_seed(seed)))
    print(f"Wrote {printable(str(out))}. Open it in a browser, and print it at full size.")
