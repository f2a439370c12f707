"""The report of `gdl solve`."""

from __future__ import annotations

import itertools
from typing import Any

from gdl.diagnostics import listed
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.studies.chains import TOLERANCE
from gdl.interpreter.studies.solving import Opening, Solution
from gdl.interpreter.studies.tallies import Unit

from ..display.wording import counted, ordinals
from ..shell.arguments import Policy
from .document import Block, Cell, Document, Lines, Paragraph, Row, Section, Table

_LONGEST_RUN = 3  # a longer run of one outcome is counted, not written out


def _length(solution: Solution) -> tuple[Unit | None, float | None]:
    """Return the unit and the mean of a game's length: in turns if it has any, or else in choices if it has any."""
    if solution.turns:
        return Unit.TURNS, solution.turns
    return (Unit.CHOICES, solution.choices) if solution.choices else (None, None)


def solution_json(game: CompiledGame, solution: Solution, policy: Policy) -> dict[str, Any]:
    unit, mean = _length(solution)
    return {
        "game": game.title,
        "players": game.players,
        "settings": game.settings,
        "policy": policy,
        "states": solution.states,
        "tolerance": TOLERANCE,
        "turns": {"mean": solution.turns},
        "length": {"unit": unit, "mean": mean},
        "wins": solution.wins,
        "draws": solution.draws,
        "never_ends": solution.never,
        "scores": solution.scores,
        "openings": [{"after": each.after, "moves": each.moves} for each in solution.openings],
    }


def report(game: CompiledGame, solution: Solution, policy: Policy) -> Document:
    players, positions = counted(game.players, "player"), counted(solution.states, "position")
    places = ordinals(game.players)
    shares = [*zip(places, solution.wins, strict=True), ("nobody", solution.draws)]
    wins: list[Block] = [Table(["", ""], [Row(label, [Cell(f"{share:.4%}")]) for label, share in shares])]
    if solution.never:
        never = f"The game never ends with a chance of {solution.never * 100:.6g}%. The means below leave that out."
        wins.append(Lines([never]))
    blocks: list[Block] = [
        Paragraph(f"{players}, {policy} play; {positions}, solved to within {TOLERANCE:.0e}."),
        Section("Wins by turn order", wins),
    ]
    if game.model.score and solution.turns is not None:
        scores = [Row(label, [Cell(f"{score:+z.6f}")]) for label, score in zip(places, solution.scores, strict=True)]
        blocks.append(Section("Mean scores by turn order", [Table(["", ""], scores)]))
    unit, mean = _length(solution)
    if unit:
        blocks.append(Section(f"Mean length: {mean:,.6f} {unit}", []))
    if openings := _openings(solution):
        blocks.append(Section("Best opening moves", [Lines(openings)]))
    return Document(game.title, blocks)


def _openings(solution: Solution) -> list[str]:
    """Return a line for each position at the first choice, or a single line if the best moves are the same in all."""
    by_position: dict[int, Opening] = {}
    for opening in solution.openings:
        by_position.setdefault(opening.position, opening)
    openings = list(by_position.values())
    if solution.has_all_openings and len({opening.moves for opening in openings}) == 1:
        return [_moves(openings[0])]
    lines = [f"After {_way(opening)}: {_moves(opening)}" for opening in openings]
    return (
        lines if solution.has_all_openings else [*lines, "Chance can open the game in too many ways to list them all."]
    )


def _moves(opening: Opening) -> str:
    remark = " (equally good)" if len(opening.moves) > 1 else ""
    return "; ".join(opening.moves) + remark


def _way(opening: Opening) -> str:
    """List the outcomes of chance that led to an opening. A long run of one outcome is given as a count."""
    parts = []
    for outcome, run in itertools.groupby(opening.after):
        times = len(list(run))
        parts += [f"{outcome} ({times:,} times)"] if times > _LONGEST_RUN else [outcome] * times
    return listed(parts)
