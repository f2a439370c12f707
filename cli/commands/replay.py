from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer


def replay(record: Annotated[Path, typer.Argument(metavar="RECORD", help="A saved game.")]) -> None:
    """Retell a saved game, as the whole table saw it.

    Example: gdl replay evening.json
    """
    from gdl.interpreter.runtime import records
    from gdl.interpreter.runtime.match import Match

    from ..terminal.screen import Screen
    from ..terminal.story import retell

    retell(Screen(), Match.restore(records.read(record)), record)
