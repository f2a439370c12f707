from __future__ import annotations

import sys

import typer

from gdl import keywords
from gdl.analysis.game import analyze
from gdl.diagnostics import Diagnostic, RulesError, Severity, UsageError, listed
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.model import Model
from gdl.source import printable

from ..display.wording import counted
from ..shell.arguments import parse_settings
from ..shell.status import ExitStatus
from . import flags


def check(
    files: flags.ManyFiles,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
) -> None:
    """Say what is wrong with rule files, without playing them.

    Example: gdl check our_race.gdl
    """
    status = ExitStatus.OK
    for file in files:
        try:
            found = problems(file, players, parse_settings(settings), variants or [])
        except UsageError as problem:
            print(printable(str(problem)), file=sys.stderr)
            status = ExitStatus.WRONG_CALL
            continue
        for diagnostic in found:
            print(diagnostic, end="\n\n", file=sys.stderr)
        counts = {kind: sum(each.severity == kind for each in found) for kind in (Severity.ERROR, Severity.WARNING)}
        summary = ", ".join(counted(count, kind) for kind, count in counts.items() if count)
        print(f"{printable(file)}: {summary or 'no faults found'}", flush=True)
        if counts[Severity.ERROR]:
            status = max(status, ExitStatus.FAILED)
        else:
            _tell_of_lost_words(Files.open(file, variants or []).model(players, parse_settings(settings)))
    raise typer.Exit(status)


def _tell_of_lost_words(model: Model) -> None:
    """Tell a variant's author which of the base's `about` lines have left the rulebook, and how to keep them."""
    if not model.rules.variants:
        return
    from ..rulebook.advice import lost_words

    if names := [printable(keywords.as_written(key)) for key in lost_words(model)]:
        print(f"  The rulebook no longer uses the base's words for {listed(f'`{name}`' for name in names)}.")
        print(f'  Write your own, or add to words that are still true: about {names[0]} "{{base}} ..."')


def problems(file: str, players: int | None, settings: dict[str, str], variants: list[str]) -> list[Diagnostic]:
    """Return a file's errors or warnings, for the fewest players, the most, and whatever each example asks for."""
    try:
        files = Files.open(file, variants)
        game = CompiledGame(files, files.model(players, settings), testing=True)
        model = game.model
        if players is None and len(model.player_counts) > 1:
            CompiledGame(files, files.model(model.player_counts[-1], settings))
        warnings = game.warnings
        for example in model.examples.values():
            try:
                own = model if example.checked else files.model(example.players, example.settings)
            except UsageError as problem:
                return [Diagnostic(str(problem), example.span)]
            warnings += own.warnings
            if example.name not in own.broken_tests:  # lowering the game again for each would take most of the time
                analyze(own, example=own.examples[example.name]).raise_errors()
        game.start()
    except RulesError as failure:
        return list(failure.diagnostics)
    return list({str(warning): warning for warning in warnings}.values())
