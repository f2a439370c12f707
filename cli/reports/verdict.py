"""Tests one game for `gdl test`, telling each failure as soon as it is found, and then the verdict."""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path
from typing import Any

from attrs import Factory, define, frozen

from gdl.diagnostics import Diagnostic, GdlError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.exploring import Exploration
from gdl.interpreter.testing.findings import Finding
from gdl.interpreter.testing.shortening import Outcome, shorten
from gdl.interpreter.testing.verdicts import Trial
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import counted
from ..table import saves
from ..terminal.progress import heartbeat
from ..terminal.screen import Screen
from . import mutation, parting
from . import testing as report


@frozen
class Request:
    name: str  # of the file, as it was given
    players: int | None
    settings: dict[str, str]
    games: int | None
    seed: int
    save: Path | None
    seconds: int  # for shortening
    strict: bool
    mutate: bool


@define
class Verdict:
    request: Request
    failures: list[Diagnostic] = Factory(list)
    inherited: list[str] = Factory(list)  # the names of the inherited tests among those
    warnings: list[Diagnostic] = Factory(list)
    games: int = 0
    positions: int = 0
    mutation: dict[str, Any] = Factory(dict)

    @property
    def passed(self) -> bool:
        return not self.failures and not (self.request.strict and self.warnings)

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.request.name,
            "passed": self.passed,
            "seed": self.request.seed,
            "games": self.games,
            "positions": self.positions or None,
            "failures": list(map(_as_json, self.failures)),
            "inherited": self.inherited,
            "warnings": list(map(_as_json, self.warnings)),
            **self.mutation,
        }


def _as_json(problem: Diagnostic) -> dict[str, Any]:
    span = problem.span
    where = {"file": span.source.name, "line": span.line, "column": span.column} if span else {}
    return {"message": problem.message, **where, "hint": problem.hint}


def judge(files: Files, request: Request) -> Verdict:
    screen, last_failure = Screen(), _last_failure_path(files)
    with heartbeat("Loading"):
        model = files.model(request.players, request.settings)
    trial = Trial(files, model, request.players, request.settings, request.seed)
    own = _tell_examples(screen, trial)
    with heartbeat("Loading") as shown:
        result = trial.play(request.games, _read_failure(last_failure), shown)
    outcome, shown_game = Outcome.DONE, result if result.failure else None
    if result.failure:
        outcome = _tell_failure(screen, trial, result, request.seconds, own)
    else:
        for finding in trial.unmet(result):
            report.show_failure(screen, model, report.Failure(finding))
            own.append(finding)
    if trial.inherited:
        report.show_inherited(screen, trial)
        if not own and (shown_game := trial.first_inherited):
            outcome = _tell_inherited_game(screen, shown_game, request.seconds)
    if shown_game:
        _save_failure(shown_game, last_failure, request)
    elif result.retried:
        last_failure.unlink(missing_ok=True)
    failures = [finding.diagnostic for finding in (*own, *trial.inherited.values())]
    verdict = Verdict(request, failures, list(trial.inherited), games=result.games, positions=trial.positions)
    if outcome is not Outcome.INTERRUPTED:
        _tell_doubts(screen, trial, result, verdict)
    if request.mutate and outcome is not Outcome.INTERRUPTED:
        _mutate(screen, trial.files, verdict)
    print(_last_line(trial, shown_game if shown_game and shown_game.remembered else result, verdict), flush=True)
    if outcome is Outcome.INTERRUPTED:
        raise KeyboardInterrupt
    return verdict


def _tell_doubts(screen: Screen, trial: Trial, result: Exploration, verdict: Verdict) -> None:
    """A game that has failed has had too little play to be doubted."""
    if verdict.failures:
        return
    with heartbeat("Looking for what never happens"):
        verdict.warnings = trial.warnings(result)
    request = verdict.request
    if no_change := parting.tell(screen, trial.files, request.players, request.settings, request.seed):
        verdict.warnings.insert(0, no_change)
    for line in report.coverage(result, bool(verdict.warnings)):
        print(line)
    report.show_warnings(screen, verdict.warnings)


def _mutate(screen: Screen, files: Files, verdict: Verdict) -> None:
    request = verdict.request
    if verdict.failures:
        screen.say("No change was tried, since the rules must pass their tests first.")
    else:
        verdict.mutation = mutation.run(screen, files, request.players, request.settings, request.seed).as_json()


def _last_line(trial: Trial, result: Exploration, verdict: Verdict) -> str:
    request, examples = verdict.request, sum(isinstance(each, t.Example) for each in trial.tests)
    word = "passed" if verdict.passed else "FAILED"
    run = "the game that failed last time" if result.remembered else f"{report.played(result)} (--seed {request.seed})"
    parts = [run, f"{counted(len(trial.tests) - examples, 'property')} and {counted(examples, 'example')}"]
    if not verdict.failures:
        parts += filter(
            None, [report.proof(trial), counted(len(verdict.warnings), "warning") if verdict.warnings else ""]
        )
    return f"{printable(request.name)}: {word}: {'; '.join(parts)}"


def _tell_examples(screen: Screen, trial: Trial) -> list[Finding]:
    """A fault that several examples show is told once."""
    with heartbeat("Running examples") as shown:
        failed = list(trial.examples(shown))
    told: list[Finding] = []
    for finding, match in failed:
        if not any(map(finding.same, told)):
            report.show_failure(screen, trial.model, report.Failure(finding, match))
            told.append(finding)
    return told


def _tell_failure(screen: Screen, trial: Trial, result: Exploration, seconds: int, told: list[Finding]) -> Outcome:
    """Tells the fault at once, and its game when that has been shortened. Adds it to those `told`."""
    assert result.failure and result.failure.finding
    first = result.failure.finding
    is_known = any(map(first.same, told))
    if is_known and (span := first.diagnostic.span):
        screen.say(printable(f"\nPlay finds the fault at {span.source.name}:{span.line} too."))
    else:
        report.show_fault(screen, first)
    failure, outcome = _shortened(result, seconds)
    if failure.finding.diagnostic != first.diagnostic:
        screen.say("\nOn a closer look:")
        report.show_fault(screen, failure.finding)
    report.show_evidence(screen, trial.model, failure)
    _mention_clock(screen, outcome, seconds)
    if not is_known:
        told.append(failure.finding)
    return outcome


def _tell_inherited_game(screen: Screen, result: Exploration, seconds: int) -> Outcome:
    """In case it was not on purpose."""
    failure, outcome = _shortened(result, seconds)
    screen.say(printable(f"If it is not, here is a game that breaks `{failure.finding.claim}`."))
    report.show_game(screen, failure)
    _mention_clock(screen, outcome, seconds)
    return outcome


def _shortened(result: Exploration, seconds: int) -> tuple[report.Failure, Outcome]:
    assert result.failure
    if seconds and (result.overlong or (result.failure.steps and not result.remembered)):
        print(f"Shortening the game, for at most {seconds} s. Ctrl-C tells the shortest so far.", file=sys.stderr)
    with heartbeat("Shortening") as shown:
        outcome = shorten(result, seconds)
        shown("Writing the story", 0, 0)
        return report.Failure.of(result.failure), outcome


def _mention_clock(screen: Screen, outcome: Outcome, seconds: int) -> None:
    if note := report.cut_short(outcome, seconds, "--shorten SECONDS"):
        screen.say(note)


def _last_failure_path(files: Files) -> Path:
    """Where the last failure of these files is kept."""
    key = hashlib.sha256(repr([str(Path(root).resolve()) for root in files.roots]).encode()).hexdigest()[:8]
    return saves.home() / "failures" / f"{Path(files.roots[0]).stem}-{key}.json"


def _read_failure(last_failure: Path) -> records.Record | None:
    try:
        return records.read(last_failure)
    except GdlError:
        return None


def _save_failure(result: Exploration, last_failure: Path, request: Request) -> None:
    with heartbeat("Saving the game"):
        match = result.failure.match() if result.failure else None
    if not match:
        return
    record = match.record
    paths = [saves.place_for(request.name, request.save)] if request.save else []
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
