"""Notes on standard error that several commands give."""

import sys
from collections.abc import Iterable
from pathlib import Path

from gdl.diagnostics import Diagnostic
from gdl.source import printable


def mention_slow_engine() -> None:
    from gdl.interpreter.engines.engine import native_problem  # loads NumPy

    if problem := native_problem():
        print(f"Note: {problem}, so games are interpreted, not compiled. That is far slower.", file=sys.stderr)


def mention_warnings(warnings: Iterable[Diagnostic]) -> None:
    """Each once, since a result may rest on what it doubts, such as a card file's encoding."""
    for warning in dict.fromkeys(map(str, warnings)):
        print(warning, end="\n\n", file=sys.stderr)


def mention_record(path: Path) -> None:
    print(f"The record is saved as {printable(str(path))}", file=sys.stderr)
