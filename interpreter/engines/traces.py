"""Replays a trace: the answers of one game, in order, as either engine reports them."""

from __future__ import annotations

from ..core import program as c
from ..core.reference import Answer, Events
from ..runtime.compiled import CompiledGame
from ..runtime.match import Match
from ..runtime.state import Outcome, State, choose, resume


def apply_answer(state: State, answer: Answer) -> tuple[State, Events]:
    """Return the state after the answer, and the events on the way to it."""
    if isinstance(answer, int):
        return resume(state.game, state.snapshot.slots, answer)
    return choose(state, state.to_move[0], answer)


def play_answer(match: Match, answer: Answer) -> None:
    """Play the answer in the match as an option or an outcome, so that it goes into the record."""
    state = match.state
    if isinstance(answer, int):
        match.play(_outcome_of(state, answer))
    else:
        match.play(next(option for option in state.options(state.to_move[0]) if option.encoding == answer))


def _outcome_of(state: State, answer: int) -> Outcome:
    outcomes = [outcome for outcome, _ in state.outcomes()]
    for outcome in outcomes:
        if outcome.answer == answer:
            return outcome
    # Several answers can stand for one outcome, as two faces of a die can, and it is listed under the first of them.
    machine, slots = state.game.machine, state.snapshot.slots
    listed = [each.values for each in machine.outcomes(slots)]
    return outcomes[listed.index(machine.picks(slots)[answer])]


def answers_in(game: CompiledGame, log: list[int]) -> list[Answer]:
    """Return the answers in a runner's log. The choices of a sealed block are grouped by seat, in seat order."""
    answers: list[Answer] = []
    at = 0
    while at < len(log):
        pause = game.program.pauses[log[at]]
        at += 1
        if isinstance(pause, c.Choice):
            answers.append(game.decision(pause.index).unpadded(log[at : at + pause.answer.size]))
            at += pause.answer.size
        else:
            answers.append(log[at])
            at += 1
    return answers
