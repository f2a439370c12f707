"""The report of `gdl test --mutate`: the changes to the rules that no test noticed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import frozen

from gdl.diagnostics import excerpt
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.mutation.judging import Fate
from gdl.interpreter.testing.mutation.running import judge_all
from gdl.interpreter.testing.parting.accounts import Account
from gdl.interpreter.testing.parting.differences import Aspect
from gdl.interpreter.testing.transcribing.drafts import unused_name
from gdl.keywords import as_written
from gdl.source import Span, printable

from ..display.wording import counted
from ..terminal.progress import heartbeat
from ..terminal.screen import Screen
from . import parting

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
    """For rules that pass their tests. It prints the report, unless there is no screen."""
    with heartbeat("Finding what to change") as shown:
        verdicts = judge_all(files, players, settings, seed, lambda done, total: shown("Trying changes", done, total))
        rules = files.model(players, settings).rules
    names: list[str] = []
    survivors, unshown = [], []
    for verdict in verdicts:
        mutant, example = verdict.mutant, None
        if verdict.example:
            names.append(unused_name(rules, f"{as_written(mutant.declaration).replace(' ', '_')}_holds", names))
            example = verdict.example.text(names[-1])
        if verdict.fate is Fate.SURVIVED:
            survivors.append(Unnoticed(mutant.span(files), mutant.summary, verdict.account, example))
        elif verdict.fate is Fate.UNSHOWN:
            unshown.append(Unnoticed(mutant.span(files), mutant.summary))
    report = Report(len(verdicts) - len(survivors) - len(unshown), survivors, unshown)
    if screen:
        for line in _lines(report):
            screen.console.print(printable(line), soft_wrap=True)
    return report


def _lines(report: Report) -> Iterator[str]:
    printed: set[str] = set()  # examples, without their names
    for each in report.survivors:
        assert each.account
        yield f"{each.span}: no test notices this change: {each.change}"
        yield from excerpt(each.span)
        yield f"It shows {parting.moment(each.account)}:"
        yield from parting.story(each.account, "As written", "Changed")
        if each.example and (nameless := re.sub(r"^example \w+", "", each.example)) in printed:
            yield "An example above would catch this too."
        elif each.example:
            printed.add(nameless)
            yield from ("This would catch it:", "", *each.example.split("\n"))
        else:
            yield _BEYOND_EXAMPLES.get(each.account.aspect, "No example was found that catches it.")
        yield ""
    if report.unshown:
        yield "No game showed these changes. Each may make no difference, or be to a rule that is never needed:"
        yield from (f"  {each.span}: {each.change}" for each in report.unshown)
        yield ""
    if report.mutants:
        share = report.caught * 100 // report.mutants
        yield f"The tests caught {report.caught} of the {counted(report.mutants, 'change')} that show ({share}%)."
    else:
        yield "No change to these rules showed in play, so there was nothing for the tests to catch."
