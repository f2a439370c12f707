from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gdl.source import printable

from .. import flags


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
    from ..outputs import written
    from ..printing.kit import kit

    game = flags.load(file, players, settings, variants)
    with written(out, game) as page:
        page.write(kit(game, flags.seed_or_new(seed, digits=6)))
    print(f"Wrote {printable(str(out))}. Open it in a browser, and print it at full size.")
