"""The report of `gdl test --mutate`: the changes to the rules that no test noticed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import frozen

from gdl.diagnostics import excerpt
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.divergence.accounts import Account
from gdl.interpreter.testing.divergence.differences import Aspect
from gdl.interpreter.testing.mutation.judging import Fate
from gdl.interpreter.testing.mutation.running import judge_all
from gdl.interpreter.testing.to_example.drafts import Draft, unused_name
from gdl.keywords import as_written
from gdl.source import Span

from ..display.wording import counted
from ..terminal.progress import heartbeat
from ..terminal.screen import Screen
from . import divergence
from .document import BLANK_LINE, Block, Paragraph, Verbatim
from .terminal import show

_BEYOND_EXAMPLES = {
    Aspect.CHANCE: "No example was found that catches it: an example cannot see odds.",
    Aspect.SEEN: "No example was found that catches it. A property can say who knows what, with `knows`.",
    Aspect.SAID: "No example was found that catches it: `said` does not ask who was told, or in what order.",
    Aspect.OFFERED: "No example was found that catches it: an example cannot read a label or a prompt.",
}


@frozen
class Unnoticed:
    """A change that no test noticed."""

    span: Span
    change: str
    account: Account | None = None  # of the game in which it shows
    example: str | None = None  # that would catch it
    is_repeat: bool = False  # an earlier change has the same example, under another name

    def as_json(self) -> dict[str, Any]:
        span, account = self.span, self.account
        place = {"file": span.source.name, "line": span.line, "column": span.column, "change": self.change}
        if not account:
            return place
        game = {
            "players": account.players,
            "settings": account.settings,
            "turns": account.turns,
            "story": list(account.story),
            "as_written": account.first,
            "changed": account.second,
        }
        return {**place, "game": game, "example": self.example}


@frozen
class Report:
    caught: int
    survivors: list[Unnoticed]
    unshown: list[Unnoticed]  # no game showed these, so they are not counted

    @property
    def mutants(self) -> int:
        return self.caught + len(self.survivors)

    def as_json(self) -> dict[str, Any]:
        return {
            "mutants": self.mutants,
            "caught": self.caught,
            "survivors": [each.as_json() for each in self.survivors],
            "unshown": [each.as_json() for each in self.unshown],
        }


def run(screen: Screen | None, files: Files, players: int | None, settings: Mapping[str, str], seed: int) -> Report:
    """Try every change to rules that pass their tests, and print the report if there is a screen."""
    with heartbeat("Finding what to change") as shown:
        verdicts = judge_all(files, players, settings, seed, lambda done, total: shown("Trying changes", done, total))
        rules = files.model(players, settings).rules
    names: list[str] = []
    survivors, unshown, drafts = list[Unnoticed](), list[Unnoticed](), set[Draft]()
    for verdict in verdicts:
        mutant, example, is_repeat = verdict.mutant, None, verdict.example in drafts
        if verdict.example:
            names.append(unused_name(rules, f"{as_written(mutant.declaration).replace(' ', '_')}_holds", names))
            example = verdict.example.text(names[-1])
            drafts.add(verdict.example)
        if verdict.fate is Fate.SURVIVED:
            survivors.append(Unnoticed(mutant.span(files), mutant.summary, verdict.account, example, is_repeat))
        elif verdict.fate is Fate.UNSHOWN:
            unshown.append(Unnoticed(mutant.span(files), mutant.summary))
    report = Report(len(verdicts) - len(survivors) - len(unshown), survivors, unshown)
    if screen:
        show(screen, *_blocks(report))
    return report


def _survivor(survivor: Unnoticed) -> Iterator[Block]:
    assert survivor.account
    yield Verbatim([f"{survivor.span}: no test notices this change: {survivor.change}", *excerpt(survivor.span)])
    yield Paragraph(f"It shows {divergence.moment(survivor.account)}:")
    yield divergence.story(survivor.account, "As written", "Changed")
    if survivor.is_repeat:
        yield Paragraph("An example above would catch this too.")
    elif survivor.example:
        yield Verbatim(["This would catch it:", "", *survivor.example.split("\n")])
    else:
        yield Paragraph(_BEYOND_EXAMPLES.get(survivor.account.aspect, "No example was found that catches it."))


def _blocks(report: Report) -> Iterator[Block]:
    for survivor in report.survivors:
        yield from (*_survivor(survivor), BLANK_LINE)
    if report.unshown:
        yield Paragraph(
            "No game showed these changes. Each may make no difference, or be to a rule that is never needed:"
        )
        yield Verbatim([*(f"  {each.span}: {each.change}" for each in report.unshown), ""])
    if report.mutants:
        share = report.caught * 100 // report.mutants
        yield Paragraph(
            f"The tests caught {report.caught} of the {counted(report.mutants, 'change')} that show ({share}%)."
        )
    else:
        yield Paragraph("No change to these rules showed in play, so there was nothing for the tests to catch.")
