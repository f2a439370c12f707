from __future__ import annotations

import hashlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from gdl.diagnostics import GdlError, RulesError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import Files
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import counted, noun_for
from ..shell.arguments import parse_settings, short_seed
from ..shell.exits import ExitStatus
from ..shell.notes import mention_slow_engine
from ..table import saves
from . import flags


def test(
    files: flags.ManyFiles,
    games: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many games to play.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="RECORD", help="Where to save a failing game.")] = None,
    players: Annotated[int | None, typer.Option(metavar="N", help="Test only this player count.")] = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
) -> None:
    """Run a file's examples and properties, and play it thousands of times looking for faults.

    Example: gdl test our_race.gdl
    """
    mention_slow_engine()
    passed = True
    for file in files:
        try:
            opened = Files.open(file, variants or ())
            passed &= _test(file, opened, players, parse_settings(settings), games, short_seed(seed), save)
        except RulesError as problem:
            print(f"{problem}\n", file=sys.stderr)
            print(f"{printable(file)}: FAILED: the rules have errors")
            passed = False
    raise typer.Exit(ExitStatus.OK if passed else ExitStatus.FAILED)


def _test(
    name: str,
    files: Files,
    players: int | None,
    settings: dict[str, str],
    games: int | None,
    seed: int,
    save: Path | None,
) -> bool:
    """Tests one game and reports on it. Gives whether it passed."""
    from gdl.interpreter.testing.examples import run_example
    from gdl.interpreter.testing.exploring import explore

    from ..reports import testing as report
    from ..terminal.progress import progress
    from ..terminal.screen import Screen

    screen = Screen()
    model = files.model(players, settings)
    last_failure = _last_failure_path(files)
    examples = [run_example(files, model, example) for example in model.examples]
    with progress() as shown:
        result = explore(files, players, settings, games, seed, _read_failure(last_failure), progress=shown)
    finding = result.failure.finding if result.failure else None
    match = result.failure.match() if result.failure else None

    without_a_game = report.unfit(model)
    if not finding:
        without_a_game += report.never_reached(model, result)
    failures = [report.Failure(each) for each in without_a_game]
    failures += [report.Failure(found, played) for found, played in examples if found]
    if finding:
        failures.append(report.Failure(finding, match))
    for failure in report.distinct(failures):
        report.show_failure(screen, model, failure)

    if match:
        _save_failure(match.record, last_failure, save, name)
    if not finding:
        print("\n".join(report.coverage(result)))
        if result.retried:
            last_failure.unlink(missing_ok=True)
    declarations = [entry.declaration for entry in model.rules.entries.values()]
    properties = sum(isinstance(each, t.Claim) and each.kind.is_property for each in declarations)
    tests = f"{properties} {noun_for(properties, 'property')} and {counted(len(model.examples), 'example')}"
    run = "the game that failed last time" if result.remembered else f"{report.played(result)} (--seed {seed})"
    print(f"{printable(name)}: {'FAILED' if failures else 'passed'}: {run}; {tests}", flush=True)
    return not failures


def _last_failure_path(files: Files) -> Path:
    """Where the last failure of these files is kept."""
    key = hashlib.sha256(repr([str(Path(root).resolve()) for root in files.roots]).encode()).hexdigest()[:8]
    return saves.home() / "failures" / f"{Path(files.roots[0]).stem}-{key}.json"


def _read_failure(last_failure: Path) -> records.Record | None:
    try:
        return records.read(last_failure)
    except GdlError:
        return None


def _save_failure(record: records.Record, last_failure: Path, save: Path | None, name: str) -> None:
    paths = [saves.place_for(name, save)] if save else []
    try:
        last_failure.parent.mkdir(parents=True, exist_ok=True)
        paths.append(last_failure)
    except OSError as cause:
        print(
            f"The failure cannot be kept for the next run in {last_failure.parent}: {cause.strerror}.", file=sys.stderr
        )
    for path in paths:
        records.write(record, path)
    if paths:
        shown = saves.quoted(paths[0])
        print(f"To see it all: gdl replay {shown}\nTo step into it: gdl play --resume {shown}")
