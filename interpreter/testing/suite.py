"""Runs all of a file's tests, and sorts what they find into its own failures, broken inherited tests, and doubts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from attrs import Factory, define, evolve

from gdl import model as m
from gdl.diagnostics import Diagnostic
from gdl.keywords import ClaimKind
from gdl.syntax import tree as t

from ..lowering.notices import LandmarkKind
from ..runtime.compiled import Files
from ..runtime.match import Match
from ..runtime.records import Record
from .added_needs import is_only_refused
from .checked_run import Run
from .examples import run_example, unfit
from .exploring import Exploration, Progress, explore
from .findings import Finding, FindingKind


@define
class Suite:
    """The tests of one game. Its methods are the stages of `gdl test`, in order."""

    files: Files
    model: m.Model
    players: int | None
    settings: Mapping[str, str]
    seed: int
    inherited: dict[str, Finding] = Factory(dict)  # the inherited tests that the variant breaks, by name
    inapplicable: list[str] = Factory(list)  # the inherited examples that only use a move which the variant refuses
    first_inherited: Exploration | None = None  # the run that broke the first of those that are properties
    positions: int = 0  # in the default configuration, if all of them were checked
    configurations_proved: int = 0
    _broken_in_examples: list[tuple[str, Finding]] = Factory(list)  # inherited properties, each with its example

    def _is_inherited(self, finding: Finding) -> bool:
        entry = self.model.rules.entries.get(finding.claim)
        return entry is not None and self.model.rules.is_inherited(entry)

    def _set_aside(self, finding: Finding) -> bool:
        if is_inherited := self._is_inherited(finding):
            self.inherited.setdefault(finding.claim, finding)
        return is_inherited

    def examples(self, progress: Progress) -> Iterator[tuple[Finding, Match | None]]:
        """Yield the failures of the file's own examples. One that breaks an inherited property is run again without it."""
        for unfitting in unfit(self.model):
            self._set_aside(unfitting)
        for done, name in enumerate(self.model.examples):
            unchecked = frozenset[str]()
            progress("Running examples", done, len(self.model.examples))
            finding, match = run_example(self.files, self.model, name, unchecked)
            while finding and finding.kind is FindingKind.PROPERTY and self._is_inherited(finding):
                self._broken_in_examples.append((name, finding))
                unchecked |= {finding.claim}
                finding, match = run_example(self.files, self.model, name, unchecked)
            if finding and not self._set_aside(finding):
                yield finding, match

    def play(
        self, games: int | None, earlier: Record | None, progress: Progress, deadline: float | None = None
    ) -> Exploration:
        """Explore the game. A broken inherited property stops a run, so the run is begun again without that property.

        With a deadline, all the time goes to play, and none to checking every position.
        """
        unchecked = frozenset[str]()
        while True:
            result = explore(
                self.files, self.players, self.settings, games, self.seed, earlier, unchecked, progress, deadline
            )
            if not (result.failure or deadline):
                self._prove(result, progress)
            finding = result.failure.finding if result.failure else None
            if not (finding and self._set_aside(finding)):
                return result
            self.first_inherited = self.first_inherited or result
            unchecked, earlier = unchecked | {finding.claim}, None

    def _prove(self, result: Exploration, progress: Progress) -> None:
        """Check every position of each configuration in turn, until one has too many."""
        from .proving import proved  # loads NumPy

        self.positions = self.configurations_proved = 0
        for configuration in (each for each in result.configurations if each in result.played):
            outcome = proved(
                configuration.game, result.choices, lambda listed: progress("Listing every position", listed, 0)
            )
            if isinstance(outcome, Run):
                result.failure = outcome
            if not isinstance(outcome, int):
                return
            self.positions, self.configurations_proved = self.positions or outcome, self.configurations_proved + 1

    def unmet(self, result: Exploration) -> list[Finding]:
        """Return the file's own `sometimes` properties that never held."""
        return [finding for finding in never_reached(self.model, result) if not self._set_aside(finding)]

    def excuse_examples(self, result: Exploration) -> None:
        """Decide, now that play is over, which inherited tests the variant's failing examples count against.

        If only an inherited example breaks a property, the example's position is to blame, and the property stays.
        """
        broken_in_play = set(self.inherited)
        for name, finding in self._broken_in_examples:
            if finding.claim in broken_in_play:
                continue
            if not result.failure and self.model.rules.is_inherited(self.model.rules.entries[name]):
                message = f"in the example `{name}`, though never in play, {finding.diagnostic.message}"
                finding = evolve(finding, diagnostic=evolve(finding.diagnostic, message=message), claim=name)
            self._set_aside(finding)
        reached = None if result.failure else result.reached  # play that stopped early cannot say what never happens
        for name, finding in list(self.inherited.items()):
            is_example = finding.kind is FindingKind.EXAMPLE
            if is_example and is_only_refused(self.files, self.model, name, self.settings, reached):
                del self.inherited[name]
                self.inapplicable.append(name)
        self.inherited = {name: self.inherited[name] for name in self.model.rules.entries if name in self.inherited}

    def warnings(self, result: Exploration) -> list[Diagnostic]:
        """Return the warnings of `gdl check`, and then those about what never happened in play."""
        from .doubts import doubts  # loads NumPy

        game = result.configurations[0].game
        unfitting = {problems[0].span for problems in game.model.broken_tests.values()}
        checked = [each for each in game.warnings if each.span not in unfitting]
        in_doubt = [] if result.failure else doubts(result)
        return checked + [each for each in in_doubt if all(each.span != other.span for other in checked)]

    @property
    def tests(self) -> list[t.Decl]:
        return [entry.declaration for entry in self.model.rules.entries.values() if t.is_test(entry.declaration)]


def never_reached(model: m.Model, exploration: Exploration) -> list[Finding]:
    """Return a finding for each `sometimes` property that no game met."""
    met = {mark.name for mark in exploration.reached if mark.kind == LandmarkKind.SOMETIMES}
    games = "1 game" if exploration.games == 1 else f"{exploration.games:,} games"
    hint = "If it is only rare, play more with --games."
    return [
        Finding(
            FindingKind.SOMETIMES,
            Diagnostic(f"`{name}` never held, in {games}", entry.declaration.name.span, hint),
            claim=name,
        )
        for name, entry in model.rules.entries.items()
        if isinstance(entry.declaration, t.Claim)
        and entry.declaration.kind is ClaimKind.SOMETIMES
        and name not in met
        and name not in model.broken_tests
    ]
