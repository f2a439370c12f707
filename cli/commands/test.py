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

from ..display.wording import counted
from ..shell.arguments import parse_settings, short_seed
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
    raise typer.Exit(0 if passed else 1)


def _test(
    name: str,
    files: Files,
    players: int | None,
    settings: dict[str, str],
    games: int | None,
    seed: int,
    save: Path | None,
) -> bool:
    from gdl.interpreter.testing.examples import run_example
    from gdl.interpreter.testing.exploring import explore

    from ..reports import testing as report
    from ..terminal.progress import progress
    from ..terminal.screen import Screen

    screen, model, memory = Screen(), files.model(players, settings), _memory(files)
    examples = [run_example(files, model, example) for example in model.examples]
    with progress() as shown:
        result = explore(files, players, settings, games, seed, _recall(memory), progress=shown)
    finding, match = (result.failure.finding, result.failure.match()) if result.failure else (None, None)
    unplayed = [*report.unfit(model), *([] if finding else report.never_reached(model, result))]
    failures = report.distinct([*((each, None) for each in unplayed), *examples, (finding, match)])
    for failure in failures:
        report.failure(screen, model, *failure)
    if match:
        _keep(match.record, memory, save, name)
    if not finding:
        print("\n".join(report.coverage(result)))
        if result.retried:
            memory.unlink(missing_ok=True)
    properties = sum(entry.declaration.keyword in ("always", "sometimes") for entry in model.book.entries.values())
    tests = f"{properties} propert{'y' if properties == 1 else 'ies'} and {counted(len(model.examples), 'example')}"
    run = "the game that failed last time" if result.remembered else f"{report.played(result)} (--seed {seed})"
    print(f"{printable(name)}: {'FAILED' if failures else 'passed'}: {run}; {tests}", flush=True)
    return not failures


def _memory(files: Files) -> Path:
    """Where the last failure of these files is kept."""
    key = hashlib.sha256(repr([str(Path(root).resolve()) for root in files.roots]).encode()).hexdigest()[:8]
    return saves.home() / "failures" / f"{Path(files.roots[0]).stem}-{key}.json"


def _recall(memory: Path) -> records.Record | None:
    try:
        return records.read(memory)
    except GdlError:
        return None


def _keep(record: records.Record, memory: Path, save: Path | None, name: str) -> None:
    paths = [saves.place_for(name, save)] if save else []
    try:
        memory.parent.mkdir(parents=True, exist_ok=True)
        paths.append(memory)
    except OSError as cause:
        print(f"The failure cannot be kept for the next run in {memory.parent}: {cause.strerror}.", file=sys.stderr)
    for path in paths:
        records.write(record, path)
    for shown in [saves.quoted(path) for path in paths[:1]]:
        print(f"To see it all: gdl replay {shown}\nTo step into it: gdl play --resume {shown}")
