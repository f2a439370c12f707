"""The arguments and flags that several commands share, as Typer declares them."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gdl.loading.files import bundled


def complete_file(incomplete: str) -> list[str]:
    """Return the bundled games, rule files and folders whose names begin with what has been typed."""
    folder = Path(incomplete) if incomplete.endswith("/") else Path(incomplete).parent
    names = list(bundled())
    for path in folder.glob("*"):
        if path.is_dir():
            names.append(f"{path.as_posix()}/")
        elif path.suffix == ".gdl":
            names.append(path.as_posix())
    return [name for name in names if name.startswith(incomplete)]


_FILE = "A rule file, or the name of a bundled one."
File = Annotated[str, typer.Argument(metavar="FILE", help=_FILE, autocompletion=complete_file)]
ManyFiles = Annotated[list[str], typer.Argument(metavar="FILE...", help=_FILE, autocompletion=complete_file)]
Players = Annotated[int | None, typer.Option(metavar="N", help="How many play. By default the fewest.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting. Repeatable.")]
Variants = Annotated[
    list[str] | None,
    typer.Option("--with", metavar="VARIANT", help="A variant to add. Repeatable.", autocompletion=complete_file),
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The same seed brings the same chance.")]
Humans = Annotated[str | None, typer.Option(metavar="N|NAMES", help="How many people play, or their names: Ann,Bo.")]
Bot = Annotated[
    str | None,
    typer.Option(
        metavar="KIND",
        help="Who takes the other seats: easy, normal (the default), hard, random, search:N or module:Class.",
    ),
]
Save = Annotated[Path | None, typer.Option(metavar="RECORD", help="Where to save the record.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with the last game, or the one that FILE names.")]
GameOrRecord = Annotated[
    str | None,
    typer.Argument(metavar="FILE", help=f"{_FILE} With --resume, it can be a record.", autocompletion=complete_file),
]
Games = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="How many to play. By default 100,000; 5,000 with sensible bots; else 200."),
]
Bots = Annotated[
    str,
    typer.Option(
        metavar="KIND,...", help="random, sensible, search, search:N or module:Class. The last fills the other seats."
    ),
]
Think = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Simulations for a decision of a search with no :N.")
]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, max=1024, help="How many cores to use. By default all.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on the Dask cluster with this scheduler.")]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
Html = Annotated[Path | None, typer.Option(metavar="OUT", help="Also write a page with charts.")]
Csv = Annotated[Path | None, typer.Option(metavar="OUT", help="Also write a row for each game.")]
