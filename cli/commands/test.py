from __future__ import annotations

import hashlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gdl.diagnostics import GdlError, RulesError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import Files
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import counted, noun_for
from ..shell.arguments import parse_settings, short_seed
from ..shell.defaults import SHORTEN_SECONDS
from ..shell.exits import ExitStatus
from ..shell.notes import mention_slow_engine
from ..table import saves
from . import flags

if TYPE_CHECKING:  # these load NumPy
    from gdl.interpreter.testing.exploring import Exploration
    from gdl.interpreter.testing.findings import Finding
    from gdl.interpreter.testing.shortening import Outcome
    from gdl.model import Model

    from ..terminal.screen import Screen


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
) -> None:
    """Run a file's examples and properties, and play it thousands of times looking for faults.

    Example: gdl test our_race.gdl
    """
    mention_slow_engine()
    passed = True
    for file in files:
        try:
            opened = Files.open(file, variants or ())
            passed &= _test(file, opened, players, parse_settings(settings), games, short_seed(seed), save, shorten)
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
    seconds: int,
) -> bool:
    """Tests one game, and tells each failure as soon as it is found. Gives whether it passed."""
    from gdl.interpreter.testing.exploring import explore
    from gdl.interpreter.testing.shortening import Outcome

    from ..reports import testing as report
    from ..terminal.heartbeat import heartbeat
    from ..terminal.screen import Screen

    screen = Screen()
    with heartbeat("Loading"):
        model = files.model(players, settings)
    failures = _test_examples(screen, files, model)
    last_failure = _last_failure_path(files)
    with heartbeat("Loading") as shown:
        result = explore(files, players, settings, games, seed, _read_failure(last_failure), progress=shown)

    outcome = Outcome.DONE
    if result.failure:
        record, outcome = _tell_failure(screen, model, result, seconds, failures)
        if record:
            _save_failure(record, last_failure, save, name)
    else:
        for finding in report.never_reached(model, result):
            report.show_failure(screen, model, report.Failure(finding))
            failures.append(finding)
        print("\n".join(report.coverage(result)))
        if result.retried:
            last_failure.unlink(missing_ok=True)
    passed = not failures and not result.failure
    declarations = [entry.declaration for entry in model.rules.entries.values()]
    properties = sum(isinstance(each, t.Claim) and each.kind.is_property for each in declarations)
    tests = f"{properties} {noun_for(properties, 'property')} and {counted(len(model.examples), 'example')}"
    run = "the game that failed last time" if result.remembered else f"{report.played(result)} (--seed {seed})"
    print(f"{printable(name)}: {'passed' if passed else 'FAILED'}: {run}; {tests}", flush=True)
    if outcome is Outcome.INTERRUPTED:
        raise KeyboardInterrupt
    return passed


def _test_examples(screen: Screen, files: Files, model: Model) -> list[Finding]:
    """Tells of the tests that no longer fit, and of the examples that fail. A fault that several show is told once."""
    from gdl.interpreter.testing.examples import run_example

    from ..reports import testing as report
    from ..terminal.heartbeat import heartbeat

    told = report.unfit(model)
    for unfit in told:
        report.show_failure(screen, model, report.Failure(unfit))
    waiting = list(model.examples)
    while waiting:
        finding = match = None
        with heartbeat("Running examples") as shown:
            while waiting and not finding:
                shown("Running examples", len(model.examples) - len(waiting), len(model.examples))
                finding, match = run_example(files, model, waiting.pop(0))
        if finding and not any(map(finding.same, told)):
            report.show_failure(screen, model, report.Failure(finding, match))
            told.append(finding)
    return told


def _tell_failure(
    screen: Screen, model: Model, result: Exploration, seconds: int, told: list[Finding]
) -> tuple[records.Record | None, Outcome]:
    """Tells the fault at once, and its game when that has been shortened."""
    from gdl.interpreter.testing.shortening import shorten

    from ..reports import testing as report
    from ..terminal.heartbeat import heartbeat

    assert result.failure and result.failure.finding
    first = result.failure.finding
    if any(map(first.same, told)) and (span := first.diagnostic.span):
        screen.say(printable(f"\nPlay finds the fault at {span.source.name}:{span.line} too."))
    else:
        report.show_fault(screen, first)
    if seconds and (result.overlong or (result.failure.steps and not result.remembered)):
        print(f"Shortening the game, for at most {seconds} s. Ctrl-C tells the shortest so far.", file=sys.stderr)
    with heartbeat("Shortening") as shown:
        outcome = shorten(result, seconds)
        shown("Writing the story", 0, 0)
        failure = report.Failure.of(result.failure)
    finding = failure.finding
    if finding.diagnostic != first.diagnostic:
        screen.say("\nOn a closer look:")
        report.show_fault(screen, finding)
    report.show_evidence(screen, model, failure)
    if note := report.cut_short(outcome, seconds, "--shorten SECONDS"):
        screen.say(note)
    with heartbeat("Saving the game"):
        match = result.failure.match()
    return match.record if match else None, outcome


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
