from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gdl.source import printable


def replay(
    record: Annotated[Path, typer.Argument(metavar="RECORD", help="A saved game.")],
    as_example: Annotated[
        bool,
        typer.Option("--as-example", help="Print it as an example to paste into the rules. This tells its secrets."),
    ] = False,
) -> None:
    """Retell a saved game, as the whole table saw it.

    Example: gdl replay evening.json
    """
    from gdl.interpreter.runtime import records
    from gdl.interpreter.runtime.restoring import Stopped, restore

    from ..terminal.screen import Screen
    from ..terminal.story import retell, tell

    try:
        match = restore(records.read(record))
    except Stopped as stopped:
        tell(Screen(), stopped.match)
        raise
    if not as_example:
        retell(Screen(), match, record)
        return
    from gdl.interpreter.testing.to_example import matches

    for line in matches.as_example(match).split("\n"):
        print(printable(line))
