"""Finds a variant's base, and pairs the two for comparison."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gdl import model as m
from gdl.diagnostics import GdlError
from gdl.syntax import tree as t

from ...runtime.compiled import CompiledGame, Files
from ..varying import setting_values
from .lockstep import Pair

_MOST_CONFIGURATIONS = 6


def base_of(files: Files, model: m.Model) -> Files | None:
    """Return the game without its added variants. If none was added, return what the file is a variant of."""
    if len(files.roots) > 1:
        return Files(files.copies, files.roots[:1])
    title = own_title(files, model)
    if not title or not title.base:
        return None
    return Files(files.copies, (model.rules.links[title.base.span].name,))


def own_title(files: Files, model: m.Model) -> t.Title | None:
    """Return the `variant` line of the last file that was named, if it has one."""
    return next((title for title in model.rules.variants if title.span.source.name == files.roots[-1]), None)


def pairs(files: Files, base: Files, players: int | None, settings: Mapping[str, str]) -> Iterator[Pair]:
    """Yield the variant and its base in configurations that both allow. The variant's own settings are varied first."""
    model, inherited = files.model(players, settings), base.model()
    counts = [count for count in ((players,) if players else model.player_counts) if count in inherited.player_counts]
    if not counts:
        return
    free = sorted(model.settings.keys() - settings.keys(), key=lambda name: (name in inherited.settings, name))
    values = [[(name, value) for value in setting_values(model.settings[name])[1:]] for name in free]
    varied = [each[at] for at in range(_MOST_CONFIGURATIONS) for each in values if at < len(each)]
    configurations: list[tuple[int, dict[str, str]]] = [(count, {}) for count in dict.fromkeys([counts[0], counts[-1]])]
    configurations += [(counts[0], {name: value}) for name, value in varied]
    configurations[3:3] = [(count, {}) for count in counts[1:-1][:1]]
    for count, changed in configurations[:_MOST_CONFIGURATIONS]:
        asked = {**changed, **settings}
        try:
            known = {name: value for name, value in asked.items() if name in inherited.settings}
            pair = Pair(_compiled(files, count, asked), _compiled(base, count, known), bookkeeping=False)
        except GdlError:  # one of the two does not allow this configuration
            continue
        yield pair


def _compiled(files: Files, players: int, settings: Mapping[str, str]) -> CompiledGame:
    """Compile a game so that it notes the branches that it takes, but checks no property."""
    model = files.model(players, settings)
    return CompiledGame(files, model, testing=True, unchecked=frozenset(model.rules.entries))
