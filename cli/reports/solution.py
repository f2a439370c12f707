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
from ..terminal.screen import Screen

_LONGEST_RUN = 3  # of one outcome, that is written out


def _length(solution: Solution) -> tuple[Unit | None, float | None]:
    """Return the unit and the mean of a game's length: in turns if it has any, or else in choices if it has any."""
    if solution.turns:
        return Unit.TURNS, solution.turns
    return (Unit.CHOICES, solution.choices) if solution.choices else (None, None)


def as_json(game: CompiledGame, solution: Solution, policy: Policy) -> dict[str, Any]:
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


def show(screen: Screen, game: CompiledGame, solution: Solution, policy: Policy) -> None:
    screen.say(game.title, "bold")
    players = counted(game.players, "player")
    positions = counted(solution.states, "position")
    screen.say(f"{players}, {policy} play; {positions}, solved to within {TOLERANCE:.0e}.")
    places = ordinals(game.players)
    screen.say("\nWins by turn order", "bold")
    for label, share in [*zip(places, solution.wins, strict=True), ("nobody", solution.draws)]:
        screen.say(f"  {label:<8}{share:>10.4%}")
    if solution.never:
        screen.say(
            f"  The game never ends with a chance of {solution.never * 100:.6g}%. The means below leave that out."
        )
    if game.model.score and solution.turns is not None:
        screen.say("\nMean scores by turn order", "bold")
        for label, score in zip(places, solution.scores, strict=True):
            screen.say(f"  {label:<8}{score:>+z10.6f}")
    unit, mean = _length(solution)
    if unit:
        screen.say(f"\nMean length: {mean:,.6f} {unit}")
    _show_openings(screen, solution)


def _show_openings(screen: Screen, solution: Solution) -> None:
    """A line for each different position, after the shortest way there; or one line, if it is the same for all."""
    by_position: dict[int, Opening] = {}
    for opening in solution.openings:
        by_position.setdefault(opening.position, opening)
    openings = list(by_position.values())
    if openings or not solution.has_all_openings:
        screen.say("\nBest opening moves", "bold")
    if solution.has_all_openings and len({opening.moves for opening in openings}) == 1:
        screen.say(f"  {_moves(openings[0])}")
        return
    for opening in openings:
        screen.say(f"  After {_way(opening)}: {_moves(opening)}")
    if not solution.has_all_openings:
        screen.say("  Chance can open the game in too many ways to list them all.")


def _moves(opening: Opening) -> str:
    remark = " (equally good)" if len(opening.moves) > 1 else ""
    return "; ".join(opening.moves) + remark


def _way(opening: Opening) -> str:
    """What chance brought, with a long run of one outcome counted."""
    parts = []
    for outcome, run in itertools.groupby(opening.after):
        times = len(list(run))
        parts += [f"{outcome} ({times:,} times)"] if times > _LONGEST_RUN else [outcome] * times
    return listed(parts)
