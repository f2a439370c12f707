"""The report of `gdl tune`. Its text is a variant with the findings in comments, so it can be saved as a rule file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from attrs import frozen

from gdl.diagnostics import listed
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.studies.tallies import Measured
from gdl.interpreter.studies.tune.searching import Try, Tuned
from gdl.interpreter.studies.tune.space import PLAYERS
from gdl.source import printable

from ..display.wording import counted
from .document import Block, Cell, Lines, Paragraph, Row, Section, Table
from .simulation import figure_json
from .terminal import plain_lines

_MOST_ROWS = 8  # in the table of tries


@frozen
class Origin:
    """The game that was tuned, as the command line named it."""

    game: CompiledGame
    files: list[str]  # as they were typed: the game, then its variants
    fixed: dict[str, str]  # the settings that --set gave


def _number(value: float, is_share: bool) -> str:
    return f"{value:.1%}" if is_share else f"{value:z,.2f}"


def _with_interval(found: Measured) -> str:
    value, low, high = (
        _number(each, found.is_share) for each in (found.estimate.value, found.estimate.low, found.estimate.high)
    )
    return f"{value} ({low} to {high})" if found.games > 1 else value


def _settings(tuned: Tuned, each: Try) -> str:
    return ", ".join(f"{name} = {value}" for name, value in tuned.request.space.settings(each.point).items())


def report(tuned: Tuned, origin: Origin) -> str:
    blocks = [*_verdict(tuned), *_tries(tuned)]
    if len(origin.files) > 1:
        blocks.append(Section(f"It was tuned with {listed(origin.files[1:])}, so play it with the same --with.", []))
    comments = "".join(f"# {line}".rstrip() + "\n" for line in plain_lines(blocks))
    return f"{comments}\n{variant(tuned, origin)}"


def _verdict(tuned: Tuned) -> list[Block]:
    best, request = tuned.best, tuned.request
    assert best
    if tuned.confirming:
        opening = "As wanted" if tuned.is_met else "Nothing that was tried is as wanted. The nearest"
        lines = [
            f"{opening}: {_settings(tuned, best)}.",
            f"In {counted(best.games, 'fresh game')}, with 95% intervals:",
        ]
    else:
        lines = [f"Stopped early, so this is not confirmed. The best so far: {_settings(tuned, best)}."]
    for want in request.wants:
        if found := best.figures.get(want.name):
            wanted = f"{100 * want.value:g}%" if found.is_share else f"{want.value:,g}"
            lines.append(f"  {want.name} is {_with_interval(found)}; {wanted} was wanted.")
    if best.problem or best.unfinished:
        lines.append(f"  But {best.problem or f'{best.unfinished:.2%} of games did not end'}.")
    if not tuned.is_met:
        for axis, at in zip(request.space.axes, best.point, strict=True):
            if isinstance(axis.values, range) and len(axis.values) > 1 and at in (0, len(axis.values) - 1):
                lines.append(f"That is at the end of the range for {axis.name}, so a wider one may do better.")
    return [Lines(lines)]


def _tries(tuned: Tuned) -> list[Block]:
    request, rows = tuned.request, []
    bots = listed(dict.fromkeys(request.experiment.bots))
    title = (
        f"{len(tuned.tries):,} of {counted(request.space.size, 'combination')} tried, each in"
        f" {counted(request.games, 'game')} of {bots} bots (--seed {request.experiment.seed}). The nearest first:"
    )
    for each in tuned.ranked[:_MOST_ROWS]:
        figures = [f"{name} {_number(found.estimate.value, found.is_share)}" for name, found in each.figures.items()]
        if each.unfinished:
            figures.append(f"unfinished {each.unfinished:.1%}")
        rows.append(Row(_settings(tuned, each), [Cell(each.problem or ", ".join(figures))]))
    blocks: list[Block] = [Section(title, [Table(["", ""], rows, is_numeric=False)])]
    if failed := [each for each in tuned.ranked[_MOST_ROWS:] if each.problem]:
        first = f"With {_settings(tuned, failed[0])}, {failed[0].problem}."
        blocks.append(Paragraph(f"{len(failed):,} more could not be judged. {first}"))
    return blocks


def variant(tuned: Tuned, origin: Origin) -> str:
    """Write a variant with the best settings. Its base is the last file that names a game, spelled as it was typed."""
    assert tuned.best
    files, model = origin.game.files, origin.game.model
    roots = zip(origin.files, files.roots, strict=True)
    base = [typed for typed, root in roots if files.copies.sources[root] not in model.rules.for_any_game][-1]
    if Path(base).is_file() or not base.isidentifier():
        base = f'"{Path(base).as_posix()}"'
    settings = {name: model.settings[name].value for name in origin.fixed} | tuned.request.space.settings(
        tuned.best.point
    )
    lines = [f'variant "Tuned" of {base}']
    for name, value in settings.items():
        lines.append(f"replace players {value}" if name == PLAYERS else f"change {name} = {value.replace(',', ', ')}")
    return "".join(f"{printable(line)}\n" for line in lines)


def as_json(tuned: Tuned, origin: Origin) -> dict[str, Any]:
    request = tuned.request
    assert tuned.best
    confirmed = {"met": tuned.is_met, "confirmed": tuned.confirming is not None}
    return {
        "game": origin.game.title,
        "bots": request.experiment.bots,
        "seed": request.experiment.seed,
        "wants": {want.name: want.value for want in request.wants},
        "best": {**_of_try(tuned, tuned.best), **confirmed},
        "variant": variant(tuned, origin),
        "trials": [_of_try(tuned, each) for each in tuned.tries],
        "interrupted": tuned.interrupted,
    }


def _of_try(tuned: Tuned, each: Try) -> dict[str, Any]:
    return {
        "settings": tuned.request.space.settings(each.point),
        "games": each.games,
        "unfinished": round(each.unfinished * each.games),
        "figures": {name: figure_json(found) for name, found in each.figures.items()},
        "problem": each.problem or None,
    }
