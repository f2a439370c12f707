from __future__ import annotations

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from gdl.diagnostics import RulesError
from gdl.source import printable

from ..shell.arguments import parse_settings, short_seed
from ..shell.defaults import SHORTEN_SECONDS
from ..shell.status import ExitStatus, mention_slow_engine
from . import flags


def test(
    files: flags.ManyFiles,
    games: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many games to play.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="RECORD", help="Where to save a failing game.")] = None,
    players: Annotated[int | None, typer.Option(metavar="N", help="Test only this player count.")] = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
    shorten: Annotated[
        int, typer.Option(metavar="SECONDS", min=0, help="The most time to spend on shortening a failing game.")
    ] = SHORTEN_SECONDS,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a warning too.")] = False,
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Test the tests: report each small change to the rules that none notices.")
    ] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Write into a variant that it overturns inherited tests on purpose.")
    ] = False,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Watch many games, and print the properties that always held.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each file.")] = False,
) -> None:
    """Run a file's examples and properties, and play it thousands of times looking for faults.

    Example: gdl test our_race.gdl
    """
    from ..reports.verdict import Request, Verdict, judge

    mention_slow_engine()
    passed = True
    for file in files:
        request = Request(
            file,
            players,
            parse_settings(settings),
            games,
            short_seed(seed),
            save,
            shorten,
            strict,
            mutate,
            accept,
            suggest,
            variants or (),
        )
        with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
            try:
                verdict = judge(request)
            except RulesError as problem:
                print(f"{problem}\n", file=sys.stderr)
                print(f"{printable(file)}: FAILED: the rules have errors")
                verdict = Verdict(request, failures=list(problem.diagnostics))
        if as_json:
            print(json.dumps(verdict.as_json()), flush=True)
        passed &= verdict.passed
    raise typer.Exit(ExitStatus.OK if passed else ExitStatus.FAILED)
