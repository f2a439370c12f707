from __future__ import annotations

import itertools
import os
import re
from pathlib import Path
from typing import Annotated

import typer

from gdl import keywords, limits
from gdl.diagnostics import UsageError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import Files
from gdl.loading.files import bundled
from gdl.source import printable
from gdl.syntax import tree as t

from . import flags

_STARTER = Path(__file__).with_name("starter.gdl")
_VERBS = """
# A variant states only its difference. For anything named below:
#   change NAME = ...       a new value or formula; `base` in it stands for the old one
#   change NAME:            new steps; `do base` among them runs the old ones
#   before NAME:            steps, or for an action more `needs`, that come first
#   after NAME:             steps that follow
#   replace ...             a whole new declaration
#   remove NAME             or: remove ENTRY from NAME
# Anything new is declared just as in a game.
"""


def new(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="The file to write.")] = None,
    base: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="GAME", help="Write a variant of this game.", autocompletion=flags.complete_file
        ),
    ] = None,
) -> None:
    """Write a small game to start from, or a variant that lists what can be changed. Nothing is overwritten.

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
    rules = Files.open(base).model().rules
    in_play = rules.in_play()
    lines = [f'variant "{title}" of {_reference(base, path)}', f"format {limits.FORMAT}", _VERBS]
    lines += ["# To change one of these, take away its # and edit it.", ""]
    tests = [key for key, entry in rules.entries.items() if t.is_test(entry.declaration)]
    for key, entry in rules.entries.items():
        serves_tests = isinstance(entry.declaration, t.Rule) and key not in in_play
        if key not in tests and not serves_tests:
            suggested = _suggestions(keywords.as_written(key), entry.declaration, entry.layers[0])
            lines += (f"# {printable(line)}" for each in suggested for line in each.split("\n"))
    if tests:
        lines += ["", "# Its tests hold for this variant too. Remove those that it breaks on purpose."]
        lines += (f"# remove {key}" for key in tests)
    return "\n".join(lines) + "\n"


def _reference(base: str, path: Path) -> str:
    """Return the name or the quoted path by which the file at `path` refers to its base."""
    if not os.path.isfile(base) or bundled().get(Path(base).stem) == Path(base).resolve():
        return Path(base).stem
    return f'"{Path(os.path.relpath(Path(base).resolve(), path.resolve().parent)).as_posix()}"'


def _suggestions(name: str, declaration: t.Decl, layer: t.Decl | t.Edit) -> list[str]:
    params = [param.name.text for param in layer.params or declaration.params]
    if declaration.each and declaration.each.square:
        params = [declaration.each.square.text]
    call = f"{name}({', '.join(params)})" if params else name
    if isinstance(declaration, t.Routine):
        needs = [line.reason for line in declaration.body if isinstance(line, t.Needs)]
        return [f'after {call}: say "..."', *(f"remove {reason.span.text} from {name}" for reason in needs if reason)]
    if isinstance(declaration, t.Piece) and isinstance(declaration.rows, t.Text):
        return [f"change {name} from {declaration.rows.span.text}"]
    if layer.formula and not isinstance(declaration, t.FirstPlayer):
        return [f"change {call} = {_as_written(layer.formula)}"]
    return [f"replace {_as_written(declaration)}"]


def _as_written(node: t.Node) -> str:
    """Return a node's source text, with its line breaks and the lines nested under it."""
    span = node.span
    return span.source.text[span.start : max(part.span.end for part in t.walk(node) if part.span.source is span.source)]
