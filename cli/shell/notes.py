"""Notes on standard error that several commands give."""

import sys
from pathlib import Path

from gdl.source import printable


def mention_slow_engine() -> None:
    from gdl.interpreter.engines.selection import native_problem  # loads NumPy

    if problem := native_problem():
        print(f"Note: {problem}, so games are interpreted, not compiled. That is far slower.", file=sys.stderr)


def mention_record(path: Path) -> None:
    print(f"The record is saved as {printable(str(path))}", file=sys.stderr)
