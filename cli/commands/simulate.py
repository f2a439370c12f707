"""`gdl simulate`, and `gdl compare`, which runs several simulations side by side."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Annotated

import typer

from gdl.diagnostics import UsageError
from gdl.interpreter.runtime.compiled import Files

from ..shell.arguments import parse_settings
from . import flags

_VARY = "A column for each value of a setting, or of `players`. Join several words of one value with +. Repeatable."


def simulate(
    file: flags.File,
    games: flags.Games = None,
    bots: flags.Bots = "random",
    think: flags.Think = None,
    jobs: flags.Jobs = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
) -> None:
    """Have bots play many games, and report who wins, how, and how long it takes.

    Example: gdl simulate race_to_the_top --players 4 --html race.html
    """
    from .study import Study

    study = Study(
        games=games, bots=bots, think=think, jobs=jobs, cluster=cluster, seed=seed, as_json=as_json, html=html, csv=csv
    )
    game = study.game(Files.open(file, variants or ()), players, parse_settings(settings))
    raise typer.Exit(study.run({Path(file).stem: game}))


def compare(
    files: flags.ManyFiles,
    vary: Annotated[list[str] | None, typer.Option(metavar="NAME=A,B", help=_VARY)] = None,
    games: flags.Games = None,
    bots: flags.Bots = "random",
    think: flags.Think = None,
    jobs: flags.Jobs = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
) -> None:
    """Simulate a game and its variants, or several player counts or settings, side by side.

    Example: gdl compare race_to_the_top race_bump --vary players=3,6
    """
    from .study import Study

    study = Study(
        games=games, bots=bots, think=think, jobs=jobs, cluster=cluster, seed=seed, as_json=as_json, html=html, csv=csv
    )
    fixed, varied = parse_settings(settings), _parse_varied(vary or [])
    for name in varied:
        if name in fixed or (name == "players" and players is not None):
            raise UsageError(f"`{name}` cannot be both varied and fixed.")
    stems = [Path(file).stem for file in files]
    columns = {}
    for file, stem in zip(files, stems, strict=True):
        opened = Files.open(file, variants or ())
        for values in itertools.product(*varied.values()):
            chosen = dict(zip(varied, values, strict=True))
            heading = [f"{name}={value}" for name, value in chosen.items()]
            if len(files) > 1:
                heading.insert(0, stem if stems.count(stem) == 1 else file)
            count = int(chosen.pop("players")) if "players" in chosen else players
            column_settings = {name: value.replace("+", ",") for name, value in chosen.items()}
            columns[" ".join(heading)] = study.game(opened, count, fixed | column_settings)
    if len(columns) < 2:
        raise UsageError("There is nothing to compare. Give two different files, or --vary, as in --vary players=3,4.")
    raise typer.Exit(study.run(columns))


def _parse_varied(written: list[str]) -> dict[str, list[str]]:
    """Reads the NAME=A,B of each `--vary`."""
    varied = {}
    for each in written:
        name, _, values = (part.strip() for part in each.partition("="))
        if name in varied:
            raise UsageError(f"`{name}` is varied twice. Give all its values in one --vary.")
        varied[name] = [value.strip() for value in values.split(",")]
        if not name or not all(varied[name]):
            raise UsageError(f"--vary takes NAME=A,B, not `{each}`.")
        if name == "players" and not all(value.isdecimal() and len(value) < 4 for value in varied[name]):
            raise UsageError(f"--vary players takes numbers, not `{values}`.")
    return varied
