from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from gdl.diagnostics import listed
from gdl.source import printable

from ..shell.status import mention_warnings
from . import flags


def share(
    file: flags.File,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="The folder to write.")],
    runtime: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Copy in Pyodide from here, and the editor by npm, so that the page needs no other site.",
        ),
    ] = None,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
) -> None:
    """Write a web page on which anyone can play the game and write house rules for it, with nothing installed.

    Example: gdl share switch_house --out site
    """
    from gdl.interpreter.runtime.records import quoted
    from gdl.loading.files import BUNDLED, path_named

    from ..share import folder, third_party
    from ..share.gathering import gather
    from ..table.seating import Setup
    from ..terminal.progress import heartbeat

    folder.check_place(out)
    pyodide = third_party.pyodide_in(runtime) if runtime else {}
    setup = Setup.of(file, None, players, settings, variants)
    mention_warnings(setup.check())
    with heartbeat("Reading the variants") as progress:
        game = gather(setup, progress)
    folder.write(out, game, setup.model, pyodide)
    if own := [name for name in game.texts if not path_named(name).is_relative_to(BUNDLED)]:
        print(printable(f"Whoever opens the page can read {listed(own)}."), file=sys.stderr)
    print(f"Wrote {printable(str(out))}. Put that folder on any web host. To try it here first:")
    print(f"  python3 -m http.server --bind 127.0.0.1 --directory {quoted(out)}")
