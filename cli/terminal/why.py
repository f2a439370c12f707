"""Answers `why`: the person names a move, and hears the rule's own reason against it."""

from __future__ import annotations

from gdl.interpreter.refusals import refusals
from gdl.interpreter.state import State
from gdl.syntax import tree as t

from ..narrowing import Candidate, candidate, spoken
from ..rulebook import when_offered
from .asking import Asker


def explain(asker: Asker, state: State, seat: int, typed: str) -> None:
    game, say = state._game, asker.keyboard.screen.say
    here = game._program.pauses[state._seat_rest(seat).slots[0]].about.actions
    refused = refusals(state, seat)
    moves = [
        candidate(game._wording, seat, each.action, here, each.parts, f"Not allowed: {each.reason}.")
        for each in refused
    ]
    for option in state.options(seat):
        moves.append(candidate(game._wording, seat, option.action, here, option._parts, f"That is on offer: {option}."))
    present = {move.parts[0] for move in moves}
    for name in game._model.book.entries:
        declaration = game._model.book.entries[name].declaration
        if declaration.keyword == "action" and spoken(name).capitalize() not in present:
            offered = any(action.name == name for action in here)
            moves.append(Candidate((spoken(name).capitalize(),), ("action",), _absent(state, declaration, offered)))
    if "Decline" not in present:
        moves.append(Candidate(("Decline",), ("action",), "Not allowed: here the rules say must, not may."))
    named = [move for move in moves if typed and str(move.parts[0]).casefold() == spoken(typed)] or moves
    if len({move.move for move in named}) == 1:
        return say(named[0].move)
    say(asker.narrow("Which move do you mean?", named)[0])


def _absent(state: State, action: t.Decl, offered: bool) -> str:
    if offered:
        return "Not possible: there is nothing to do that with."
    conditions = when_offered(state._game._model, action.key)
    return (
        f"Not now: the rules offer that only {conditions}."
        if conditions
        else "Not now: that belongs to another part of the game."
    )
