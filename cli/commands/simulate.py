from __future__ import annotations

from pathlib import Path

import typer

from gdl.interpreter.runtime.compiled import Files

from ..shell.arguments import parse_settings
from . import flags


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
