"""Tests one game for `gdl test`, telling each failure as soon as it is found, and then the verdict."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from attrs import Factory, define, frozen

from gdl.diagnostics import Diagnostic, GdlError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.exploring import Exploration, Outcome
from gdl.interpreter.testing.suggesting.ranking import suggest
from gdl.interpreter.testing.suite import Suite
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.wording import counted
from ..table import saves
from ..terminal.progress import heartbeat
from ..terminal.screen import Screen
from . import accepting, divergence, mutation
from . import testing as report
from .document import Paragraph, Verbatim, paragraphs
from .faults import Faults
from .terminal import show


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
    accept: bool = False
    suggest: bool = False
    variants: Sequence[str] = ()


@define
class Verdict:
    request: Request
    failures: list[Diagnostic] = Factory(list)
    inherited: list[str] = Factory(list)  # the names of the inherited tests that failed
    inapplicable: list[str] = Factory(list)  # the names of the inherited examples that no longer apply
    accepted: list[str] = Factory(list)  # the names of the tests that `--accept` removed
    warnings: list[Diagnostic] = Factory(list)
    games: int = 0
    positions: int = 0
    mutated: mutation.Report | None = None
    suggestions: list[str] | None = None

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
            "inapplicable": self.inapplicable,
            "accepted": self.accepted,
            "warnings": list(map(_as_json, self.warnings)),
            **({} if self.suggestions is None else {"suggestions": self.suggestions}),
            **(self.mutated.as_json() if self.mutated else {}),
        }


def _as_json(problem: Diagnostic) -> dict[str, Any]:
    span = problem.span
    where = {"file": span.source.name, "line": span.line, "column": span.column} if span else {}
    return {"message": problem.message, **where, "hint": problem.hint}


def judge(request: Request) -> Verdict:
    files = Files.open(request.name, request.variants)
    screen, last_failure = Screen(), _last_failure_path(files)
    with heartbeat("Loading"):
        model = files.model(request.players, request.settings)
    suite = Suite(files, model, request.players, request.settings, request.seed)
    faults = Faults(screen, suite, request.seconds, heartbeat)
    faults.tell_examples()
    own = faults.own
    with heartbeat("Loading") as shown:
        result = suite.play(request.games, _read_failure(last_failure), shown)
    outcome, shown_game = Outcome.DONE, result if result.failure else None
    if result.failure:
        outcome = faults.tell_failure(result)
        _tell_if_cut_short(screen, outcome, request)
    else:
        for finding in suite.unmet(result):
            faults.tell(report.Failure(finding))
    suite.excuse_examples(result)
    if suite.inherited and request.accept and not own:
        return _accepted(screen, suite, request)
    if suite.inherited:
        _tell_overturned(screen, suite, request, has_faults=bool(own))
        if not own and (shown_game := suite.first_inherited):
            outcome = faults.tell_inherited_game(shown_game)
            _tell_if_cut_short(screen, outcome, request)
    show(screen, *report.inapplicable(suite))
    if shown_game:
        _save_failure(shown_game, last_failure, request)
    elif result.retried:
        last_failure.unlink(missing_ok=True)
    failures = [finding.diagnostic for finding in (*own, *suite.inherited.values())]
    verdict = Verdict(
        request, failures, list(suite.inherited), suite.inapplicable, games=result.games, positions=suite.positions
    )
    if outcome is not Outcome.INTERRUPTED:
        _tell_doubts(screen, suite, result, verdict)
    if request.suggest and outcome is not Outcome.INTERRUPTED:
        _suggest(screen, suite.files, verdict)
    if request.mutate and outcome is not Outcome.INTERRUPTED:
        _mutate(screen, suite.files, verdict)
    print(_last_line(suite, shown_game if shown_game and shown_game.remembered else result, verdict), flush=True)
    if outcome is Outcome.INTERRUPTED:
        raise KeyboardInterrupt
    return verdict


def _tell_if_cut_short(screen: Screen, outcome: Outcome, request: Request) -> None:
    show(screen, *paragraphs(report.cut_short(outcome, request.seconds, "--shorten SECONDS")))


def _tell_overturned(screen: Screen, suite: Suite, request: Request, has_faults: bool) -> None:
    words = [
        "gdl test",
        records.quoted(Path(request.name)),
        *(f"--with {records.quoted(Path(each))}" for each in request.variants),
    ]
    can_accept = not request.accept and accepting.file_to_edit(suite.files, suite.model, list(suite.inherited))
    show(screen, *report.overturned(suite, printable(" ".join([*words, "--accept"])) if can_accept else ""))
    if request.accept and has_faults:
        show(screen, Paragraph("Nothing was written, since the fault has to be mended first."))


def _accepted(screen: Screen, suite: Suite, request: Request) -> Verdict:
    """Write the `remove` line, and test the file again as it then is."""
    tests = list(suite.inherited)
    path = accepting.accept(suite.files, suite.model, tests)
    show(screen, Verbatim([f"Added to {printable(str(path))}: {accepting.removal_line(tests)}"]))
    verdict = judge(request)
    verdict.accepted[:0] = tests
    return verdict


def _tell_doubts(screen: Screen, suite: Suite, result: Exploration, verdict: Verdict) -> None:
    """Print the warnings, unless a test failed: play then stopped too early to say what never happens."""
    if verdict.failures:
        return
    with heartbeat("Looking for what never happens"):
        verdict.warnings = suite.warnings(result)
    request, has_doubts = verdict.request, bool(verdict.warnings)
    if no_change := divergence.tell(screen, suite.files, request.players, request.settings, request.seed):
        verdict.warnings.insert(0, no_change)
    show(screen, *report.coverage(result, bool(verdict.warnings)), *report.warnings(verdict.warnings, has_doubts))


def _suggest(screen: Screen, files: Files, verdict: Verdict) -> None:
    request, verdict.suggestions = verdict.request, []
    if verdict.failures:
        show(screen, Paragraph("Nothing is suggested, since the rules must pass their tests first."))
        return
    with heartbeat("Watching games") as shown:
        found = suggest(files, request.players, request.settings, request.seed, shown)
    verdict.suggestions = [each.line for each in found]
    show(screen, *report.suggestions(found))


def _mutate(screen: Screen, files: Files, verdict: Verdict) -> None:
    request = verdict.request
    if verdict.failures:
        show(screen, Paragraph("No change was tried, since the rules must pass their tests first."))
    else:
        verdict.mutated = mutation.run(screen, files, request.players, request.settings, request.seed)


def _last_line(suite: Suite, result: Exploration, verdict: Verdict) -> str:
    request, examples = verdict.request, sum(isinstance(each, t.Example) for each in suite.tests)
    applied = examples - len(suite.inapplicable)
    word = "passed" if verdict.passed else "FAILED"
    run = "the game that failed last time" if result.remembered else f"{report.played(result)} (--seed {request.seed})"
    parts = [run, f"{counted(len(suite.tests) - examples, 'property')} and {counted(applied, 'example')}"]
    if not verdict.failures:
        parts += filter(
            None, [report.proof(suite), counted(len(verdict.warnings), "warning") if verdict.warnings else ""]
        )
    return f"{printable(request.name)}: {word}: {'; '.join(parts)}"


def _last_failure_path(files: Files) -> Path:
    """Return where the last failing game of these files is kept."""
    key = hashlib.sha256(repr([str(Path(root).resolve()) for root in files.roots]).encode()).hexdigest()[:8]
    return records.home() / "failures" / f"{Path(files.roots[0]).stem}-{key}.json"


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
        shown = records.quoted(paths[0])
        print(f"To see it all: gdl replay {shown}\nTo step into it: gdl play --resume {shown}")
