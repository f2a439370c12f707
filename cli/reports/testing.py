"""The report of a test run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import frozen

from gdl.diagnostics import Diagnostic, listed
from gdl.interpreter.lowering.notices import LandmarkKind
from gdl.interpreter.runtime import views
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.runtime.events import TESTER
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.testing.configurations import changed_settings, described
from gdl.interpreter.testing.exploring import Exploration
from gdl.interpreter.testing.findings import Finding, FindingKind
from gdl.interpreter.testing.shortening import Outcome
from gdl.interpreter.testing.verdicts import Trial
from gdl.interpreter.testing.watching import Run
from gdl.model import Model
from gdl.source import printable
from gdl.syntax import tree as t

from ..display.looks import Looks
from ..display.wording import counted, noun_for
from ..terminal.drawing import draw
from ..terminal.screen import Screen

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
        """A broken property stops the game in the middle of a move, so that is played again without properties."""
        assert run.finding
        if run.finding.kind != FindingKind.PROPERTY:
            return cls(run.finding, run.story())
        return cls(run.finding, run.story(), run.story(CompiledGame(run.game.files, run.game.model)))


def show_failure(screen: Screen, model: Model, failure: Failure) -> None:
    """The fault and its values, then the game that shows it, with nothing hidden."""
    show_fault(screen, failure.finding)
    show_evidence(screen, model, failure)


def show_fault(screen: Screen, finding: Finding) -> None:
    _print(screen, str(finding.diagnostic).split("\n"))


def show_evidence(screen: Screen, model: Model, failure: Failure) -> None:
    finding = failure.finding
    _print(screen, [*(f"  {detail}" for detail in finding.details), *_inherited(model, finding.claim)])
    show_game(screen, failure)


def _print(screen: Screen, lines: Sequence[str]) -> None:
    for line in lines:
        screen.console.print(printable(line), soft_wrap=True)


def cut_short(outcome: Outcome, seconds: float, flag: str) -> str:
    """A line for a story that the seed alone does not fix; nothing for any other."""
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
    if failure.match:
        _story(screen, failure.match)
        _last_position(screen, failure.played_out or failure.match)
    else:
        screen.say()


def _story(screen: Screen, match: Match) -> None:
    game = match.game
    length = f"in {counted(match.turns, 'turn')}" if match.turns else "before the first turn"
    screen.say(f"\nWith {described(game.players, changed_settings(game.model))}, {length}:", "bold")
    lines = [line for entry in match.entries for line in game.wording.story(entry.events, TESTER)]
    left_out = len(lines) - _STORY_HEAD - _STORY_TAIL
    if left_out > 1:
        lines[_STORY_HEAD:-_STORY_TAIL] = [f"... ({left_out} more lines; `gdl replay` tells them all)"]
    for line in lines:
        screen.say(f"  {line}")


def _last_position(screen: Screen, match: Match) -> None:
    if match.fault:
        screen.say("The table before the last move:")
    draw(screen, Looks(match.game), views.view(match.state, None, TESTER))


def _inherited(model: Model, name: str) -> Iterator[str]:
    entry = model.rules.entries.get(name)
    if entry and model.rules.is_inherited(entry):
        is_example = isinstance(entry.declaration, t.Example)
        other = f"`replace example {name}: ...`" if is_example else f"`change {name} = ...`"
        yield f"  This test is inherited. If the variant breaks it on purpose, add `remove {name}`, or {other}."


def show_inherited(screen: Screen, trial: Trial) -> None:
    """A line for each inherited test that the variant breaks, and one to paste."""
    broken = list(trial.inherited.values())
    screen.say(f"This variant breaks {counted(len(broken), 'inherited test')}:", "bold")
    for finding in broken:
        values = f" ({'; '.join(finding.details[:_VALUES_IN_A_LINE])})" if finding.details else ""
        _print(screen, [str(finding.diagnostic).split("\n")[0] + values])
    left = len(trial.tests) - len(broken)
    screen.say(f"If that is on purpose, add this line, which leaves {left} of its {counted(len(trial.tests), 'test')}:")
    _print(screen, [f"  remove {', '.join(trial.inherited)}"])


def show_warnings(screen: Screen, warnings: Sequence[Diagnostic]) -> None:
    for warning in warnings:
        _print(screen, [*str(warning).split("\n"), ""])
    if warnings:
        screen.say('If a doubt is as you meant it, say so in the file: intended NAME because "..."', "dim")


def coverage(exploration: Exploration, has_doubts: bool) -> list[str]:
    """Lines that list the branches that no game took. An action or a win that never happened is a warning."""
    missed = [mark for mark in exploration.unreached if mark.kind is LandmarkKind.BRANCH]
    if missed:
        lines = [f"  {mark.span.source.name}:{mark.span.line}: {mark.kind} `{mark.name[:70]}`" for mark in missed]
        return ["Never happened:", *map(printable, lines)]
    happenings = (LandmarkKind.ACTION, LandmarkKind.WIN)
    is_whole = not has_doubts and not any(mark.kind in happenings for mark in exploration.unreached)
    return ["Every action, branch and win happened."] if is_whole else []


def proof(trial: Trial) -> str:
    """'holds in all 5,478 positions', if they were all checked."""
    others = f", and at {counted(trial.tables_proved - 1, 'other table')}" if trial.tables_proved > 1 else ""
    return f"holds in all {counted(trial.positions, 'position')}{others}" if trial.positions else ""


def played(exploration: Exploration) -> str:
    """'200 games with 2 and 3 players, under 4 sets of settings'."""
    counts = sorted({each.players for each in exploration.played})
    players = noun_for(max(counts, default=0), "player")
    text = f"{counted(exploration.games, 'game')} with {listed(map(str, counts))} {players}"
    varied = len({tuple(each.settings.items()) for each in exploration.played})
    if varied > 1:
        text += f", under {varied} sets of settings"
    return text
