from __future__ import annotations

import json
from typing import Annotated

import typer

from gdl.diagnostics import UsageError
from gdl.source import printable

from ..shell.arguments import load_game, short_seed
from . import flags

_LEAST_SHARE = 0.02  # of the time, for a line to be listed


def profile(
    file: flags.File,
    seconds: Annotated[float, typer.Option(metavar="N", min=0.1, max=3600, help="How long to play.")] = 2,
    as_json: flags.Json = False,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
) -> None:
    """Find the lines of a rule file that random play spends its time on.

    Example: gdl profile chess
    """
    from gdl.interpreter.engines.engine import native_problem

    from ..terminal.progress import heartbeat

    game = load_game(file, players, settings, variants)
    if problem := native_problem():
        raise UsageError(f"Only compiled games can be profiled, and {problem}.")
    from gdl.interpreter.engines.native import profiling

    with heartbeat("Playing"):
        found = profiling.profile(game, short_seed(seed), seconds)
    shares = [(span, samples / found.total) for span, samples in found.samples.most_common()]
    if as_json:
        lines = [{"file": span.source.name, "line": span.line, "share": share} for span, share in shares]
        print(json.dumps({"samples": found.total, "lines": lines}, indent=1))
        return
    for span, share in shares:
        if share >= _LEAST_SHARE:
            print(printable(f"{share:4.0%} of the time goes to line {span.line} of {span.source.name}"))
            print(printable(f"       {span.whole_line.strip()}"))
    print(f"From {found.total:,} samples of random play. A rule's time is given to its own line, wherever it is used.")
