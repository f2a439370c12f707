from __future__ import annotations

import contextlib
import json
import math
import sys
from typing import Annotated

import typer

from gdl.diagnostics import GdlError

from ..shell.arguments import load_game, short_seed
from ..shell.status import ExitStatus, mention_slow_engine
from . import flags

_SECONDS = 55
_GAMES_A_SECOND = 400  # more than 20,000 games in a minute would show little more
_THINK = 200
_GAMES = "For each main figure; slower parts play fewer. With this and no --seconds, the seed decides the whole report."


def playtest(
    file: flags.File,
    seconds: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="About how long to take. By default a minute.")
    ] = None,
    games: Annotated[int | None, typer.Option(metavar="N", min=1, help=_GAMES)] = None,
    think: Annotated[
        int, typer.Option(metavar="N", min=1, max=1_000_000, help="Simulations for a decision of the strongest bot.")
    ] = _THINK,
    jobs: flags.Jobs = None,
    cluster: flags.Cluster = None,
    as_json: flags.Json = False,
    html: flags.Html = None,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
) -> None:
    """Have bots that try to win play the game, and say what a designer would want to know.

    Example: gdl playtest switch_house --players 4 --html playtest.html
    """
    from gdl.interpreter.studies.batches import Experiment
    from gdl.interpreter.studies.playtest import running
    from gdl.interpreter.studies.playtest.verdicts import verdicts

    from ..reports.files import ReportFile
    from ..reports.page import as_html
    from ..reports.playtest.as_json import of_playtest
    from ..reports.playtest.report import report
    from ..reports.terminal import show_document
    from ..shell.outputs import REPORT
    from ..terminal.progress import heartbeat
    from ..terminal.screen import Screen
    from . import study

    game = load_game(file, players, settings, variants)
    experiment = Experiment.of(game, ("sensible",) * game.players, think, short_seed(seed))
    allowed = seconds or (math.inf if games else _SECONDS)
    budget = running.Budget(games or _GAMES_A_SECOND * (seconds or _SECONDS), allowed)
    mention_slow_engine()
    # The page is opened first, so that a bad path is refused before the long wait.
    with ReportFile(html, REPORT, game) if html else contextlib.nullcontext() as out:
        with study.workers_for(jobs, cluster, in_bulk=False) as workers, heartbeat("Starting") as shown:
            played = running.playtest(experiment, budget, workers, shown)
        if played.problem and not played.sensible.tally.games:
            raise GdlError(played.problem)
        found = verdicts(played)
        if out:
            out.write(as_html(report(found)))
    if as_json:
        print(json.dumps(of_playtest(found), indent=1))
    else:
        show_document(Screen(), report(found))
    sys.stdout.flush()
    problems = [each.problem for each in (played, out) if each and each.problem]
    for problem in problems:
        study.note(problem)
    failing = next((each for each in (played.sensible, played.random) if each and each.tally.failed), None)
    if failing:
        study.keep_failure(failing)
    if played.interrupted and not problems:
        raise typer.Exit(ExitStatus.INTERRUPTED)
    raise typer.Exit(ExitStatus.FAILED if problems or failing else ExitStatus.OK)
