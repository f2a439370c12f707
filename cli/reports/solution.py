"""The report of `gdl solve`."""

from __future__ import annotations

from typing import Any

from gdl.diagnostics import listed
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.studies.chains import TOLERANCE
from gdl.interpreter.studies.solving import Solution

from ..display.wording import counted, ordinals
from ..shell.arguments import Policy
from ..terminal.screen import Screen


def as_json(game: CompiledGame, solution: Solution, policy: Policy) -> dict[str, Any]:
    return {
        "game": game.title,
        "players": game.players,
        "settings": game.settings,
        "policy": policy,
        "states": solution.states,
        "tolerance": TOLERANCE,
        "turns": {"mean": solution.turns},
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
    if solution.turns is not None:
        screen.say(f"\nMean length: {solution.turns:,.6f} turns")
    _show_openings(screen, solution)


def _show_openings(screen: Screen, solution: Solution) -> None:
    """A line for each set of best moves, with the rolls or deals after which it is best."""
    chances_by_moves: dict[tuple[str, ...], list[str]] = {}
    for opening in solution.openings:
        chances_by_moves.setdefault(opening.moves, []).append(listed(opening.after) if opening.after else "")
    if chances_by_moves:
        screen.say("\nBest opening moves", "bold")
    for moves, chances in chances_by_moves.items():
        lead = f"After {', or '.join(chances)}: " if len(chances_by_moves) > 1 else ""
        remark = " (equally good)" if len(moves) > 1 else ""
        screen.say(f"  {lead}{'; '.join(moves)}{remark}")
