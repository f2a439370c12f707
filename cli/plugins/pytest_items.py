"""A rule file's tests, as pytest items."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path

import pytest

from gdl.diagnostics import GdlError
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.testing.examples import run_example
from gdl.interpreter.testing.exploring import Exploration, explore
from gdl.interpreter.testing.findings import Finding, FindingKind
from gdl.loading.files import Disk
from gdl.syntax.parser import parse

from ..reports import testing as report
from ..terminal.screen import Screen

PLAY = "plays soundly"  # the item for what must hold of any game


class RuleFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            if not any(
                getattr(item, "keyword", "") in ("game", "variant") for item in parse(Disk().open(self.path)).items
            ):
                return  # a part, which the games that use it test
            self.files = Files.open(self.path)
            self.model = self.files.model()
        except GdlError as problem:
            raise self.CollectError(str(problem)) from None
        self.explorations: list[Exploration] = []
        tests = [
            key
            for key, entry in self.model.book.entries.items()
            if entry.declaration.keyword in ("always", "sometimes", "example")
        ]
        for name in (PLAY, *tests):
            yield RuleTest.from_parent(self, name=name)

    def explored(self) -> list[Exploration]:
        """A broken property stops a run, so the file is run again without it, to give the others their turn."""
        broken = frozenset[str]()
        games, seed = self.config.getoption("gdl_games"), self.config.getoption("gdl_seed")
        while not self.explorations or (last := _finding(self.explorations[-1])) and last.kind == FindingKind.PROPERTY:
            broken |= {found.claim for each in self.explorations if (found := _finding(each))}
            self.explorations.append(explore(self.files, games=games, seed=seed, unchecked=broken))
        return self.explorations


def _finding(exploration: Exploration) -> Finding | None:
    return exploration.failure.finding if exploration.failure else None


class RuleTest(pytest.Item):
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
        for finding in report.unfit(file.model):
            self._judge(finding if finding.claim == self.name else None, None)
        if self.name in file.model.examples:
            return self._judge(*run_example(file.files, file.model, self.name))
        explorations = file.explored()
        for run in (each.failure for each in explorations):
            if (
                run
                and run.finding
                and self.name == (run.finding.claim if run.finding.kind == FindingKind.PROPERTY else PLAY)
            ):
                self._judge(run.finding, run.match())
        if explorations[-1].failure:
            pytest.skip(f"the games stopped early: see `{PLAY}`")
        for finding in report.never_reached(file.model, explorations[-1]):
            self._judge(finding if finding.claim == self.name else None, None)

    def _judge(self, finding: Finding | None, match: Match | None) -> None:
        if finding:
            report.failure(Screen(text := io.StringIO(), 100), self.file.model, finding, match)
            pytest.fail(text.getvalue(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int | None, str]:
        entry = self.file.model.book.entries.get(self.name)
        own = entry and entry.declaration.span.source.name == self.file.files.roots[0]
        return self.path, entry.declaration.span.line - 1 if entry and own else 0, f"{self.path.name}: {self.name}"
