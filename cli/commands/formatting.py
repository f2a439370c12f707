from __future__ import annotations

import os
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import typer

from gdl import limits
from gdl.atomic import reason
from gdl.diagnostics import RulesError, UsageError
from gdl.formatting.files import formatted_bytes, rewrite
from gdl.loading.files import rule_files_under
from gdl.source import printable

from ..shell.status import ExitStatus
from . import flags

_FILES = "A rule file, a folder of them, or - for standard input."


def format_files(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help=_FILES, autocompletion=flags.complete_file)],
    check: Annotated[bool, typer.Option("--check", help="Change nothing, and fail if a file would change.")] = False,
) -> None:
    """Give rule files the standard layout. Comments are kept, and the meaning never changes.

    Example: gdl format our_race.gdl
    """
    if files == ["-"]:
        raise typer.Exit(_filter(check))
    paths = list(dict.fromkeys(path for name in files for path in _rule_files(name)))
    sound = [_format(path, check) for path in paths]
    raise typer.Exit(ExitStatus.OK if all(sound) else ExitStatus.FAILED)


def _rule_files(name: str) -> list[Path]:
    path = Path(name)
    if os.path.isdir(path):
        if found := sorted(rule_files_under(path)):
            return found
        raise UsageError(f"There are no rule files in `{name}`.")
    if name == "-":
        raise UsageError("Give `-` by itself: it formats standard input.")
    if not os.path.isfile(path):
        raise UsageError(f"There is no file `{name}`.")
    if path.suffix.lower() != ".gdl":
        raise UsageError(f"`{name}` is not a rule file. Its name must end in .gdl.")
    return [path]


def _filter(check: bool) -> ExitStatus:
    old = sys.stdin.buffer.read(limits.RULE_FILE_BYTES + 1)
    new = formatted_bytes("(standard input)", old)
    if not check:
        sys.stdout.buffer.write(new)
    return ExitStatus.FAILED if check and new != old else ExitStatus.OK


def _format(path: Path, check: bool) -> bool:
    """Format or check a file, and print what became of it. Return whether it now has the standard layout."""
    name = printable(str(path))
    try:
        with path.open("rb") as file:
            old = file.read(limits.RULE_FILE_BYTES + 1)
        new = formatted_bytes(str(path), old)
        if new != old and not check:
            rewrite(path, new)
    except RulesError as problem:
        print(f"{problem}\n\n{name}: left as it is", file=sys.stderr)
        return False
    except OSError as cause:
        print(f"{name}: left as it is: {reason(cause)}", file=sys.stderr)
        return False
    if new != old and check:
        pairs = enumerate(zip_longest(old.splitlines(keepends=True), new.splitlines(keepends=True)), 1)
        line = next(number for number, (before, after) in pairs if before != after)
        print(f"{name}:{line}: would be formatted")
    elif new != old:
        print(f"{name}: formatted")
    return new == old or not check
