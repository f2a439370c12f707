"""Tests a house rule in a page: the stages of `gdl test` that need neither NumPy nor threads, for a fixed time."""

from __future__ import annotations

import contextlib
import io
import json
import time
from collections.abc import Callable

from gdl.diagnostics import GdlError
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.exploring import Progress
from gdl.interpreter.testing.suite import Suite, never_reached
from gdl.syntax import tree as t

from ..browser.protocol import Json
from ..display.wording import counted
from ..reports import testing as report
from ..reports.document import Paragraph
from ..reports.faults import Faults
from ..reports.terminal import show
from ..shell.arguments import short_seed
from ..terminal.screen import Screen
from .shelf import SharedGame, Shelf

SECONDS = 10  # for playing games
_SHORTEN = 5  # seconds
_WIDTH = 42  # columns, for drawing a table that fits a phone


def verdict(files: Files, settings: dict[str, str], seconds: float, progress: Progress) -> Json:
    """Return whether the rules passed, a sentence on what was tried, and the report."""
    screen = Screen(text := io.StringIO(), _WIDTH)
    suite = Suite(files, files.model(None, settings), None, settings, short_seed(None))

    def stage(doing: str) -> contextlib.nullcontext[Progress]:
        progress(doing, 0, 0)
        return contextlib.nullcontext(progress)

    faults = Faults(screen, suite, _SHORTEN, stage)
    faults.tell_examples()
    result = suite.play(None, None, progress, deadline=time.monotonic() + seconds)
    if result.failure:
        faults.tell_failure(result)
    suite.excuse_examples(result)
    if suite.inherited:
        show(screen, *report.overturned(suite, command=""))
        if suite.first_inherited and not faults.own:
            faults.tell_inherited_game(suite.first_inherited)
    show(screen, *report.inapplicable(suite))
    passed = not (faults.own or suite.inherited)
    if passed:  # so few games cannot show that something never happens, so this is no failure
        unmet = (each.claim for each in never_reached(suite.model, result))
        show(screen, *(Paragraph(f"`{name}` did not happen in these games. It may only be rare.") for name in unmet))
    examples = sum(isinstance(each, t.Example) for each in suite.tests)
    tests = f"{counted(len(suite.tests) - examples, 'property')} and {counted(examples - len(suite.inapplicable), 'example')}"
    summary = f"{'Passed' if passed else 'Failed'}: {report.played(result)}; {tests}."
    return {"passed": passed, "summary": summary, "report": text.getvalue().strip("\n")}


def run(game: str, saved: str, progress: Callable[[str, int, int], None]) -> str:
    """Test the rules that a host has saved. The arguments and the result are JSON."""
    shelf, picks = Shelf(SharedGame.from_json(json.loads(game))), json.loads(saved)
    try:
        files = shelf.open(shelf.game.file, picks["variants"], shelf.house_rule(picks["rule"] or ""))
        return json.dumps(verdict(files, picks["settings"], SECONDS, progress))
    except GdlError as problem:
        return json.dumps({"passed": False, "summary": "Failed: the rules have errors.", "report": str(problem)})
