from __future__ import annotations

import json
import sys
from typing import Annotated

import typer

from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter.runtime.compiled import Files

from ..shell.arguments import parse_settings, short_seed
from ..shell.exits import ExitStatus
from ..shell.notes import mention_slow_engine
from . import flags

_VARY = "A setting, or `players`: NAME=LOW..HIGH, NAME=A,B, or only NAME for all its values. Repeatable."
_WANT = "turns=40, choices, fairness=1, wins.1=50%, draws, scores.1, endings.NAME, or a figure of the file. Repeatable."
_TRIALS = "How many combinations to try. By default 12 for each thing that is varied, and 4 more."
_GAMES = "For each trial. By default 4,000 of sensible or random bots; else 100."
_BULK_GAMES, _SLOW_GAMES = 4_000, 100


def tune(
    file: flags.File,
    vary: Annotated[list[str], typer.Option(metavar="NAME=LOW..HIGH", help=_VARY)],
    want: Annotated[list[str], typer.Option(metavar="FIGURE=VALUE", help=_WANT)],
    trials: Annotated[int | None, typer.Option(metavar="N", min=1, max=100_000, help=_TRIALS)] = None,
    games: Annotated[int | None, typer.Option(metavar="N", min=1, help=_GAMES)] = None,
    bots: flags.Bots = "sensible",
    think: flags.Think = None,
    jobs: flags.Jobs = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
) -> None:
    """Search the settings for a wanted length, fairness or figure, and print the best as a variant.

    Example: gdl tune pig --vary goal=20..200 --want turns=12 > short_pig.gdl
    """
    from gdl.interpreter.engines.engine import native_problem
    from gdl.interpreter.studies.tune import searching, space, wants
    from gdl.interpreter.studies.tune.proposing import Proposer

    from ..reports import tuning
    from ..terminal.progress import progress
    from .study import Study, note, workers_for

    study = Study(games=games, bots=bots, think=think, jobs=jobs, cluster=cluster, seed=seed, as_json=as_json)
    fixed = parse_settings(settings)
    game = study.game(Files.open(file, variants or ()), players, fixed)
    experiment, varied = study.experiment(game, short_seed(seed)), space.parse(vary, game.model)
    for axis in varied.axes:
        if axis.name in fixed or (axis.name == space.PLAYERS and players is not None):
            raise UsageError(f"`{axis.name}` cannot be both varied and fixed.")
    games = games or (_BULK_GAMES if experiment.in_bulk and not native_problem() else _SLOW_GAMES)
    request = searching.Request(experiment, varied, wants.parse(want, game), trials or 12 * len(vary) + 4, games)
    proposer = Proposer(varied, request.trials, experiment.seed)
    mention_slow_engine()
    with workers_for(jobs, cluster, in_bulk=False) as workers, progress() as shown:
        tuned = searching.tune(request, proposer, workers, shown)
    if tuned.best:
        origin = tuning.Origin(game, [file, *(variants or ())], fixed)
        print(json.dumps(tuning.as_json(tuned, origin), indent=1) if as_json else tuning.report(tuned, origin).rstrip())
        sys.stdout.flush()
    if tuned.problem:
        raise GdlError(tuned.problem)
    if tuned.interrupted:
        raise typer.Exit(ExitStatus.INTERRUPTED)
    if not tuned.best or tuned.best.problem:
        first = tuned.best or tuned.tries[0]
        spelled = " ".join(f"{name}={value}" for name, value in varied.settings(first.point).items())
        note(f"No settings were found that can be used. With {spelled}, {first.problem}.")
        raise typer.Exit(ExitStatus.FAILED)
