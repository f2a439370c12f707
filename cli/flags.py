"""The arguments, and the exit status, that several commands share."""

from __future__ import annotations

import secrets
import sys
from pathlib import Path
from typing import Annotated

import typer

from gdl.diagnostics import UsageError
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.loading.files import bundled


def complete_file(incomplete: str) -> list[str]:
    folder = Path(incomplete) if incomplete.endswith("/") else Path(incomplete).parent
    nearby = [
        path.as_posix() + "/" * path.is_dir() for path in folder.glob("*") if path.is_dir() or path.suffix == ".gdl"
    ]
    return [name for name in (*bundled(), *nearby) if name.startswith(incomplete)]


INTERRUPTED = 130  # the exit status that shells give to Ctrl-C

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
    typer.Option(metavar="KIND", help="Who takes the other seats: search (the default), random or module:Class."),
]
Save = Annotated[Path | None, typer.Option(metavar="RECORD", help="Where to save the record.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with a saved game: the last, or the record named.")]
GameOrRecord = Annotated[
    str | None, typer.Argument(metavar="FILE", help=f"{_FILE} With --resume, a record.", autocompletion=complete_file)
]
Games = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="How many to play. By default 100,000; 200 if bots think.")
]
Bots = Annotated[
    str, typer.Option(metavar="KIND,...", help="random, search or module:Class. The last fills the other seats.")
]
Think = Annotated[int | None, typer.Option(metavar="N", min=1, help="The search bot's simulations for a decision.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, max=1024, help="How many cores to use. By default all.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on the Dask cluster with this scheduler.")]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
Html = Annotated[Path | None, typer.Option(metavar="OUT", help="Also write a page with charts.")]
Csv = Annotated[Path | None, typer.Option(metavar="OUT", help="Also write a row for each game.")]


def settings_of(written: list[str] | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    for each in written or ():
        name, equals, value = (part.strip() for part in each.partition("="))
        if not (name and equals):
            raise UsageError(f"--set takes NAME=VALUE, not `{each}`.")
        if settings.setdefault(name, value) != value:
            raise UsageError(f"`{name}` is set twice. For several values, write {name}={settings[name]},{value}.")
    return settings


def load(file: str, players: int | None, settings: list[str] | None, variants: list[str] | None) -> CompiledGame:
    files = Files.open(file, variants or ())
    return CompiledGame(files, files.model(players, settings_of(settings)))


def seed_or_new(seed: int | None, digits: int = 18) -> int:
    """A seed that guards a game's secrets is long; one that a user may retype is short."""
    return secrets.randbelow(10**digits) if seed is None else seed


def mention_slow_engine() -> None:
    from gdl.interpreter.engines.selection import native_problem

    if problem := native_problem():
        print(f"Note: {problem}, so games are interpreted, not compiled. That is far slower.", file=sys.stderr)
