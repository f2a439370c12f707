"""The parts of a test run's report, which `gdl test` and the pytest plugin both print."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import frozen

from gdl.diagnostics import Diagnostic, listed
from gdl.interpreter.lowering.notices import LandmarkKind
from gdl.interpreter.runtime import views
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.runtime.events import TESTER, Wording
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.testing.checked_run import Run
from gdl.interpreter.testing.configurations import changed_settings, described
from gdl.interpreter.testing.exploring import Exploration, Outcome
from gdl.interpreter.testing.findings import Finding, FindingKind
from gdl.interpreter.testing.suite import Suite
from gdl.model import Model
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.looks import Looks
from ..display.scene import arrange
from ..display.wording import counted, noun_for, spoken
from ..terminal.drawing import draw
from ..terminal.screen import Screen
from .accepting import removal_line
from .document import BLANK_LINE, Block, Lines, Paragraph, Section, Tone, Verbatim, paragraphs
from .terminal import show

if TYPE_CHECKING:  # it loads NumPy
    from gdl.interpreter.testing.suggesting.ranking import Suggestion

# A long story loses its middle: these many lines are kept at each end.
_STORY_HEAD = 8
_STORY_TAIL = 32
_VALUES_IN_A_LINE = 3


@frozen
class Failure:
    finding: Finding
    match: Match | None = None  # the game that shows it, if there is one
    played_out: Match | None = None  # the same game with its last move finished, if a property cut that short

    @classmethod
    def of(cls, run: Run) -> Failure:
        """Return the failure of a run. A broken property cuts a move short, so that game is also played out unchecked."""
        assert run.finding
        if run.finding.kind != FindingKind.PROPERTY:
            return cls(run.finding, run.story())
        return cls(run.finding, run.story(), run.story(CompiledGame(run.game.files, run.game.model)))


def show_failure(screen: Screen, model: Model, failure: Failure) -> None:
    """Print a fault and its values, and then the game that shows it, with nothing hidden."""
    show(screen, fault(failure.finding), evidence(model, failure.finding))
    show_game(screen, failure)


def fault(finding: Finding) -> Block:
    return Verbatim(str(finding.diagnostic).split("\n"))


def evidence(model: Model, finding: Finding) -> Block:
    """Return the values behind a fault, and advice if the test that found it is inherited."""
    lines = [f"  {detail}" for detail in finding.details]
    name, entry = finding.claim, model.rules.entries.get(finding.claim)
    if entry and model.rules.is_inherited(entry):
        is_example = isinstance(entry.declaration, t.Example)
        other = f"`replace example {name}: ...`" if is_example else f"`change {name} = ...`"
        lines.append(f"  This test is inherited. If the variant breaks it on purpose, add `remove {name}`, or {other}.")
    return Verbatim(lines)


def cut_short(outcome: Outcome, seconds: float, flag: str) -> str:
    """Say why shortening stopped before it was done, or return "" if it was done."""
    if outcome is Outcome.DONE:
        return ""
    if outcome is Outcome.INTERRUPTED:
        return "Shortening was interrupted, so there may be a shorter game."
    if not seconds:
        return "This game was not shortened."
    return (
        f"Shortening was stopped after {seconds:g} s, so this story depends on the clock: the same seed finds the same "
        f"failure, but may tell another game. {flag} gives it longer."
    )


def show_game(screen: Screen, failure: Failure) -> None:
    """Print the story of a failure's game, and draw its last position."""
    if not failure.match:
        show(screen, BLANK_LINE)
        return
    last = failure.played_out or failure.match
    show(screen, _story(failure.match), *paragraphs("The table before the last move:" if last.fault else ""))
    view = views.view(last.state, None, TESTER)
    draw(screen, arrange(Looks(last.game), view), view)


def _story(match: Match) -> Block:
    game = match.game
    length = f"in {counted(match.turns, 'turn')}" if match.turns else "before the first turn"
    lines = match.story()
    left_out = len(lines) - _STORY_HEAD - _STORY_TAIL
    if left_out > 1:
        lines[_STORY_HEAD:-_STORY_TAIL] = [f"... ({left_out} more lines; `gdl replay` tells them all)"]
    return Section(f"With {described(game.players, changed_settings(game.model))}, {length}:", [Lines(lines)])


def overturned(suite: Suite, command: str) -> list[Block]:
    """Tell each inherited test that the variant breaks, and how to record that this is meant.

    `command` would write the `remove` line. It is empty if there is no file to write that in.
    """
    lines = []
    for name, finding in suite.inherited.items():
        values = f" ({'; '.join(finding.details[:_VALUES_IN_A_LINE])})" if finding.details else ""
        lines += [f"  - {_promise(suite.model, name)}", f"    {finding.diagnostic.headline}{values}"]
        if finding.kind is FindingKind.SOMETIMES:
            lines.append(f"    {finding.diagnostic.hint}")
    things, tests = counted(len(suite.inherited), "thing"), counted(len(suite.tests), "test")
    how = f"run `{command}`. It adds this line" if command else "add this line to your variant"
    return [
        Paragraph(f"Your rule overturns {things} that {printable(suite.model.rules.title)} promises:", Tone.CAUTION),
        Verbatim(lines),
        Verbatim([f"If you mean that, {how}, which leaves {len(suite.tests) - len(suite.inherited)} of the {tests}:"]),
        Verbatim([f"  {removal_line(list(suite.inherited))}"]),
    ]


def _promise(model: Model, name: str) -> str:
    """Return what a test promises, in its author's words if it has any, and otherwise by its name."""
    declaration = model.rules.entries[name].declaration
    if description := model.descriptions.get(name):
        return Wording(model, [f"Player {seat + 1}" for seat in range(model.players)]).constant(description.text)
    if isinstance(declaration, t.Example) and declaration.text:
        return printable(declaration.text.plain)
    return f"{spoken(name).capitalize()}."


def inapplicable(suite: Suite) -> list[Block]:
    """Name the inherited examples that no longer apply."""
    names, many = listed(f"`{name}`" for name in suite.inapplicable), len(suite.inapplicable)
    if many == 1:
        words = f"The inherited example {names} no longer applies: your need refuses a move that it happens to use."
    else:
        words = f"The inherited examples {names} no longer apply: your need refuses a move that each happens to use."
    return paragraphs(f"{words} That is no fault." if many else "")


def suggestions(found: Sequence[Suggestion]) -> list[Block]:
    """Return properties to paste, each under a comment that says how much it adds to those before it."""
    if not found:
        return [Paragraph("Nothing held in every game that the file does not say already.")]
    lines = []
    for each in found:
        lines += [f"# This catches {counted(each.catches, 'more change')} to the rules."] * bool(each.catches)
        lines += [each.line]
    advice = (
        "These held in every game that was played. Read each one. If it is what you meant, paste it into the file. "
        "If it is not, you have found a fault."
    )
    return [BLANK_LINE, Paragraph(advice), Verbatim(["", *lines, ""])]


def warnings(found: Sequence[Diagnostic], can_be_intended: bool) -> list[Block]:
    advice = Paragraph('If a doubt is as you meant it, say so in the file: intended NAME because "..."', Tone.ASIDE)
    told = [Verbatim([*str(each).split("\n"), ""]) for each in found]
    return [*told, advice] if found and can_be_intended else [*told]


def coverage(exploration: Exploration, has_doubts: bool) -> list[Block]:
    """List the branches that no game took. An action or a win that never happened is a warning instead."""
    missed = [mark for mark in exploration.unreached if mark.kind is LandmarkKind.BRANCH]
    if missed:
        lines = [f"  {mark.span.source.name}:{mark.span.line}: {mark.kind} `{mark.name[:70]}`" for mark in missed]
        return [Verbatim(["Never happened:", *lines])]
    happenings = (LandmarkKind.ACTION, LandmarkKind.WIN)
    is_whole = not has_doubts and not any(mark.kind in happenings for mark in exploration.unreached)
    return [Paragraph("Every action, branch and win happened.")] if is_whole else []


def proof(suite: Suite) -> str:
    """Return a phrase like "holds in all 5,478 positions", or "" unless every position was checked."""
    others = (
        f", and at {counted(suite.configurations_proved - 1, 'other table')}" if suite.configurations_proved > 1 else ""
    )
    return f"holds in all {counted(suite.positions, 'position')}{others}" if suite.positions else ""


def played(exploration: Exploration) -> str:
    """Return a phrase like "200 games with 2 and 3 players, under 4 sets of settings"."""
    counts = {each.players for each in exploration.played}
    if exploration.failure:  # shortening it may have led to another number of players
        counts.add(exploration.failure.game.players)
    players = noun_for(max(counts, default=0), "player")
    text = f"{counted(exploration.games, 'game')} with {listed(map(str, sorted(counts)))} {players}"
    varied = len({tuple(each.settings.items()) for each in exploration.played})
    if varied > 1:
        text += f", under {varied} sets of settings"
    return text
