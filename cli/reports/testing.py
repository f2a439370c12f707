"""The report of a test run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import evolve

from gdl.diagnostics import Diagnostic, listed
from gdl.interpreter.lowering.notices import LandmarkKind
from gdl.interpreter.runtime import views
from gdl.interpreter.runtime.events import TESTER
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.testing.configurations import changed_settings, described
from gdl.interpreter.testing.exploring import Exploration
from gdl.interpreter.testing.findings import Finding, FindingKind
from gdl.model import Model
from gdl.source import printable

from ..display.looks import Looks
from ..display.wording import counted
from ..terminal.drawing import draw
from ..terminal.screen import Screen

_STORY = 40  # lines; a longer story loses its middle


def distinct(results: Sequence[tuple[Finding | None, Match | None]]) -> list[tuple[Finding, Match | None]]:
    """The failures among the results. A fault that shows in several games is told by the last of them."""
    return [
        (finding, match)
        for place, (finding, match) in enumerate(results, 1)
        if finding and not any(finding.same(later) for later, _ in results[place:])
    ]


def failure(screen: Screen, model: Model, finding: Finding, match: Match | None) -> None:
    """The fault and its values, then the game that shows it, with nothing hidden."""
    for line in [
        *str(finding.diagnostic).split("\n"),
        *(f"  {detail}" for detail in finding.details),
        *_inherited(model, finding.claim),
    ]:
        screen.console.print(printable(line), soft_wrap=True)
    if match:
        _story(screen, match)
        _table(screen, match, finding)
    else:
        screen.say()


def _story(screen: Screen, match: Match) -> None:
    game = match.game
    length = f"in {counted(match.turns, 'turn')}" if match.turns else "before the first turn"
    screen.say(f"\nWith {described(game.players, changed_settings(game.model))}, {length}:", "bold")
    lines = [line for entry in match.entries for line in game.wording.story(entry.events, TESTER)]
    left_out = [f"... ({len(lines) - _STORY} more lines; `gdl replay` tells them all)"]
    for line in lines if len(lines) <= _STORY + 1 else [*lines[:8], *left_out, *lines[8 - _STORY :]]:
        screen.say(f"  {line}")


def _table(screen: Screen, match: Match, finding: Finding) -> None:
    """A broken property stops the game in the middle of a move, so that is played again without properties."""
    if finding.kind == FindingKind.PROPERTY and not match.game.lowered.cues:
        match = Match.restore(match.record)
    if match.fault:
        screen.say("The table before the last move:")
    draw(screen, Looks(match.game), views.view(match.state, None, TESTER))


def _inherited(model: Model, name: str) -> Iterator[str]:
    entry = model.book.entries.get(name)
    if entry and model.book.is_inherited(entry):
        keyword = entry.declaration.keyword
        other = f"`replace example {name}: ...`" if keyword == "example" else f"`change {name} = ...`"
        yield f"  This test is inherited. If the variant breaks it on purpose, add `remove {name}`, or {other}."


def unfit(model: Model) -> list[Finding]:
    """The inherited tests that cannot be run, since they speak of something that a variant has changed."""
    return [
        Finding(
            FindingKind.UNFIT,
            evolve(first, message=f"`{name}` no longer fits the rules: {first.message}", hint=""),
            claim=name,
        )
        for name, (first, *_) in model.broken_tests.items()
    ]


def never_reached(model: Model, exploration: Exploration) -> list[Finding]:
    """The `sometimes` properties that no game met."""
    met = {mark.name for mark in exploration.reached if mark.kind == LandmarkKind.SOMETIMES}
    hint = "If it is only rare, play more with --games."
    return [
        Finding(
            FindingKind.SOMETIMES,
            Diagnostic(
                f"`{name}` never held, in {counted(exploration.games, 'game')}", entry.declaration.name.span, hint
            ),
            claim=name,
        )
        for name, entry in model.book.entries.items()
        if entry.declaration.keyword == "sometimes" and name not in met and name not in model.broken_tests
    ]


def coverage(exploration: Exploration) -> list[str]:
    missed = [mark for mark in exploration.unreached if mark.kind != LandmarkKind.SOMETIMES]
    lines = [f"  {mark.span.source.name}:{mark.span.line}: {mark.kind} `{mark.name[:70]}`" for mark in missed]
    return (
        [printable(line) for line in ["Never happened:", *lines]]
        if lines
        else ["Every action, branch and win happened."]
    )


def played(exploration: Exploration) -> str:
    tables = exploration.played
    counts = sorted({table.players for table in tables})
    varied = len({tuple(table.settings.items()) for table in tables})
    return (
        f"{counted(exploration.games, 'game')} with {listed(map(str, counts))} player{'s' * (counts != [1])}"
        + f", under {varied} sets of settings" * (varied > 1)
    )
