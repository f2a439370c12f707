"""Finds the variants that the lobby can offer: those that are bundled, and those that lie beside the game."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

from gdl.diagnostics import GdlError
from gdl.loading.files import Disk, bundled
from gdl.source import printable
from gdl.syntax import tree as t
from gdl.syntax.parser import parse

from ..table.seating import Setup


@frozen
class Variant:
    path: Path
    title: str
    about: str
    base: str  # the stem of the file that it builds on


def path_of(file: str) -> Path:
    """Of a file as the command line names it."""
    return (Path(file) if Path(file).is_file() else bundled().get(file, Path(file))).resolve()


def on_offer(setup: Setup) -> list[Variant]:
    """Those that fit the game, and any that it was started with."""
    game, chosen = path_of(setup.file), [path_of(each) for each in setup.variants]
    nearby = [*sorted(game.parent.glob("*.gdl")), *sorted(game.parent.glob("variants/*.gdl"))]
    found = list(_variants_among(list(dict.fromkeys([*chosen, *nearby, *map(Path.resolve, bundled().values())]))))
    bases = {each.path.stem: each.base for each in found}
    family = [game.stem]  # the game, what it is a variant of, and so on
    while (base := bases.get(family[-1])) and base not in family:
        family.append(base)
    fitting = [each for each in found if each.path in chosen or (each.base in family and each.path.stem not in family)]
    return sorted(fitting, key=lambda each: each.title.casefold())


def _variants_among(paths: list[Path]) -> Iterator[Variant]:
    for path in paths:
        with contextlib.suppress(GdlError):  # a file that is still being written is not offered
            source = Disk().open(path)
            items = parse(source).items if re.search(r"(?m)^variant\b", source.text) else ()
            for title in items:
                if isinstance(title, t.Title) and title.base:
                    about = next((item.text for item in items if isinstance(item, t.About)), "")
                    yield Variant(path, printable(title.text), printable(about), Path(title.base.text).stem)
