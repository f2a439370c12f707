"""A rule file's tests, as pytest items."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import pytest

from gdl.diagnostics import GdlError
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.added_needs import is_only_refused
from gdl.interpreter.testing.examples import run_example, unfit
from gdl.interpreter.testing.exploring import Exploration, Outcome, explore, shorten
from gdl.interpreter.testing.findings import Finding, FindingKind
from gdl.interpreter.testing.suite import Suite, never_reached
from gdl.loading.files import Disk
from gdl.syntax import tree as t
from gdl.syntax.parser import parse

from ..reports import testing as report
from ..terminal.screen import Screen

PLAY = "plays soundly"  # the item for what must hold of any game


class RulesWarning(UserWarning):
    """A doubt about a rule file."""


class RuleFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            file = parse(Disk().open(self.path))
            titles = [item for item in file.items if isinstance(item, t.Title)]
            if not file.errors and not any(title.base or not title.is_variant for title in titles):
                return  # a part, or a variant for any game, which the games that use it test
            self.files = Files.open(self.path)
            self.model = self.files.model()
        except GdlError as problem:
            raise self.CollectError(str(problem)) from None
        self.explorations: list[Exploration] = []
        self.notes: dict[str, str] = {}  # by item, for a story that depends on the clock
        tests = [key for key, entry in self.model.rules.entries.items() if t.is_test(entry.declaration)]
        for name in (PLAY, *tests):
            yield RuleTest.from_parent(self, name=name)

    def explored(self) -> list[Exploration]:
        """Explore the file, once for all its tests. A broken property stops a run, so the run is repeated without it."""
        if self.explorations:
            return self.explorations
        games, seed = self.config.getoption("gdl_games"), self.config.getoption("gdl_seed")
        explorations = []
        broken = frozenset[str]()
        while True:
            exploration = explore(self.files, games=games, seed=seed, unchecked=broken)
            explorations.append(exploration)
            finding = self._shortened(exploration)
            if not finding or finding.kind != FindingKind.PROPERTY:
                break
            broken |= {finding.claim}
        self.explorations = explorations
        return explorations

    def _shortened(self, exploration: Exploration) -> Finding | None:
        if not exploration.failure:
            return None
        seconds = self.config.getoption("gdl_shorten")
        outcome = shorten(exploration, seconds)
        if outcome is Outcome.INTERRUPTED:
            raise KeyboardInterrupt
        finding = exploration.failure.finding
        assert finding
        self.notes[_test_name(finding)] = report.cut_short(outcome, seconds, "--gdl-shorten SECONDS")
        return finding


def _test_name(finding: Finding) -> str:
    """Return the name of the item that fails for a fault found in play."""
    return finding.claim if finding.kind == FindingKind.PROPERTY else PLAY


class RuleTest(pytest.Item):
    funcargs: dict[str, object] = {}  # it has no fixtures, but pytest-lsp's plugin fails on any item without this

    @property
    def file(self) -> RuleFile:
        assert isinstance(self.parent, RuleFile)
        return self.parent

    def runtest(self) -> None:
        try:
            self._run(self.file)
        except GdlError as problem:
            raise pytest.fail.Exception(str(problem), pytrace=False) from None

    def _run(self, file: RuleFile) -> None:
        self._fail_if_named(unfit(file.model))
        if self.name in file.model.examples:
            finding, match = run_example(file.files, file.model, self.name)
            if finding and finding.kind is FindingKind.EXAMPLE and self._no_longer_applies(file):
                pytest.skip("this inherited example no longer applies: a variant's need refuses a move that it uses")
            if finding:
                self._fail(report.Failure(finding, match))
            return
        explorations = file.explored()
        for exploration in explorations:
            run = exploration.failure
            if run and run.finding and _test_name(run.finding) == self.name:
                self._fail(report.Failure.of(run))
        if explorations[-1].failure:
            pytest.skip(f"the games stopped early: see `{PLAY}`")
        self._fail_if_named(never_reached(file.model, explorations[-1]))
        if self.name == PLAY:
            self._warn(file, explorations[-1])

    def _no_longer_applies(self, file: RuleFile) -> bool:
        if not is_only_refused(file.files, file.model, self.name, {}):  # this needs no games to be played
            return False
        last = file.explored()[-1]
        return bool(last.failure) or is_only_refused(file.files, file.model, self.name, {}, last.reached)

    def _warn(self, file: RuleFile, exploration: Exploration) -> None:
        for doubt in Suite(file.files, file.model, None, {}, exploration.seed).warnings(exploration):
            name, line = (doubt.span.source.name, doubt.span.line) if doubt.span else (str(self.path), 1)
            warnings.warn_explicit(doubt.message, RulesWarning, name, line)

    def _fail_if_named(self, findings: list[Finding]) -> None:
        for finding in findings:
            if finding.claim == self.name:
                self._fail(report.Failure(finding))

    def _fail(self, failure: report.Failure) -> NoReturn:
        text = io.StringIO()
        report.show_failure(Screen(text, width=100), self.file.model, failure)
        pytest.fail(text.getvalue() + self.file.notes.get(self.name, ""), pytrace=False)

    def reportinfo(self) -> tuple[Path, int | None, str]:
        entry = self.file.model.rules.entries.get(self.name)
        line = 0  # for a test that is inherited from another file
        if entry and entry.declaration.span.source.name == self.file.files.roots[0]:
            line = entry.declaration.span.line - 1
        return self.path, line, f"{self.path.name}: {self.name}"
