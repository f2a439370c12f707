"""Tells each fault that a test run finds, as soon as it is found, and then the shortest game that shows it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager

from attrs import Factory, define

from gdl.interpreter.testing.exploring import Exploration, Outcome, Progress, shorten
from gdl.interpreter.testing.findings import Finding
from gdl.interpreter.testing.suite import Suite

from ..terminal.screen import Screen
from . import testing as report
from .document import BLANK_LINE, Paragraph, Tone, Verbatim
from .terminal import show


@define
class Faults:
    screen: Screen
    suite: Suite
    seconds: int  # for shortening a game
    heartbeat: Callable[[str], AbstractContextManager[Progress]]
    own: list[Finding] = Factory(list)  # those that have been told, other than of inherited tests

    def tell(self, failure: report.Failure) -> None:
        self._begin()
        report.show_failure(self.screen, self.suite.model, failure)
        self.own.append(failure.finding)

    def tell_examples(self) -> None:
        """Run the examples, and print their failures. A fault that several of them show is told once."""
        with self.heartbeat("Running examples") as shown:
            failed = list(self.suite.examples(shown))
        for finding, match in failed:
            if not any(map(finding.same, self.own)):
                self.tell(report.Failure(finding, match))

    def tell_failure(self, result: Exploration) -> Outcome:
        """Print a fault at once, and its game when that has been shortened."""
        assert result.failure and result.failure.finding
        screen, first = self.screen, result.failure.finding
        is_known = any(map(first.same, self.own))
        self._begin()
        if is_known and (span := first.diagnostic.span):
            show(screen, BLANK_LINE, Paragraph(f"Play finds the fault at {span.source.name}:{span.line} too."))
        else:
            show(screen, report.fault(first))
        failure, outcome = self._shortened(result)
        if failure.finding.diagnostic != first.diagnostic:
            show(screen, BLANK_LINE, Paragraph("On a closer look:"), report.fault(failure.finding))
        show(screen, report.evidence(self.suite.model, failure.finding))
        report.show_game(screen, failure)
        if not is_known:
            self.own.append(failure.finding)
        return outcome

    def tell_inherited_game(self, result: Exploration) -> Outcome:
        """Print a game that breaks an inherited property, in case the variant did not mean to break it."""
        failure, outcome = self._shortened(result)
        show(self.screen, Paragraph(f"If you do not, here is a game that breaks `{failure.finding.claim}`."))
        show(self.screen, Verbatim([f"  {detail}" for detail in failure.finding.details]))
        report.show_game(self.screen, failure)
        return outcome

    def _begin(self) -> None:
        """Before a variant's first fault, say that it is one, and not a promise of the base that is overturned."""
        if self.suite.model.rules.variants and not self.own:
            show(self.screen, Paragraph("Your file has a fault.", Tone.CAUTION))

    def _shortened(self, result: Exploration) -> tuple[report.Failure, Outcome]:
        assert result.failure
        if (seconds := self.seconds) and (result.overlong or (result.failure.moves and not result.remembered)):
            print(f"Shortening the game, for at most {seconds} s. Ctrl-C tells the shortest so far.", file=sys.stderr)
        with self.heartbeat("Shortening") as shown:
            outcome = shorten(result, seconds)
            shown("Writing the story", 0, 0)
            return report.Failure.of(result.failure), outcome
