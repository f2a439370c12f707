from __future__ import annotations

import itertools
import os
import re
from pathlib import Path
from typing import Annotated

import typer

from gdl.diagnostics import UsageError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import Files
from gdl.loading.files import bundled
from gdl.source import printable

from ..editor.suggestions import first_variant
from . import flags

_STARTER = Path(__file__).with_name("starter.gdl")


def new(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="The file to write.")] = None,
    base: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="GAME", help="Write a variant of this game.", autocompletion=flags.complete_file
        ),
    ] = None,
) -> None:
    """Write a small game to start from, or a variant with the usual edits to choose from. Nothing is overwritten.

    Example: gdl new our_race.gdl --from race_to_the_top
    """
    path = file or _free_name(f"my_{Path(base).stem}" if base else "my_game")
    path = path if path.suffix == ".gdl" else Path(f"{path}.gdl")
    title = re.sub(r'[\\"{}]', r"\\\g<0>", printable(path.stem.replace("_", " ").capitalize()))
    text = _variant(title, base, path) if base else _STARTER.read_text(encoding="utf-8").replace("My game", title, 1)
    try:
        with path.open("x", encoding="utf-8") as out:
            out.write(text)
    except FileExistsError:
        raise UsageError(f"{path} exists already, and is left as it is. Give another name.") from None
    except OSError as cause:
        raise UsageError(f"{path} cannot be written: {cause.strerror}.") from None
    print(f"Wrote {path}. Edit it, then try: gdl play {records.quoted(path)}")


def _free_name(stem: str) -> Path:
    stems = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(path for each in stems if not os.path.lexists(path := Path(f"{each}.gdl")))


def _variant(title: str, base: str, path: Path) -> str:
    advice = "`gdl test` shows your rule at work, and finds its faults."
    return first_variant(title, _reference(base, path), Files.open(base).model(), advice)


def _reference(base: str, path: Path) -> str:
    """Return the name or the quoted path by which the file at `path` refers to its base."""
    if not os.path.isfile(base) or bundled().get(Path(base).stem) == Path(base).resolve():
        return Path(base).stem
    return f'"{Path(os.path.relpath(Path(base).resolve(), path.resolve().parent)).as_posix()}"'
