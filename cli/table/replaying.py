"""Plays a game's moves again under rules that have changed, for as long as they are legal."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.runtime.match import Match, find
from gdl.interpreter.runtime.records import Move
from gdl.interpreter.runtime.refusals import Refusal, refusals
from gdl.interpreter.runtime.state import Option, Outcome, State


@frozen
class Step:
    """A move as a record has it, and for a choice its action and parts, which outlast a change to its label."""

    move: Move
    action: str = ""
    parts: tuple[str, ...] = ()


@frozen
class Stop:
    """The first move that can no longer be made."""

    number: int  # from 1, counting rolls and draws
    step: Step
    is_due: bool  # whether it is still that player's choice, or still chance's
    reason: str  # the rules' own, if they give one; only the player may be told it


def steps_of(match: Match) -> Iterator[Step]:
    for state, entry in zip(match.states(), match.entries[1:], strict=False):
        assert entry.move
        seat = entry.move.seat
        options = [] if seat is None or entry.answer is None else state.options(seat)
        option = next((each for each in options if each.encoding == entry.answer), None)
        yield Step(entry.move, option.action, _parts(option)) if option else Step(entry.move)


def replay(match: Match, steps: list[Step]) -> Stop | None:
    """Plays them on a new match. Raises PlayError if the rules break down on the way."""
    for number, step in enumerate(steps, 1):
        if not (found := _same_move(match.state, step)):
            return _stop(match.state, number, step)
        match.play(found, texts=step.move.texts)
        if match.fault:
            raise match.fault
    return None


def _parts(option: Option) -> tuple[str, ...]:
    return _worded(option.game, option.seat, option)


def _worded(game: CompiledGame, seat: int, subject: Option | Refusal) -> tuple[str, ...]:
    return tuple(game.wording.words(part, 1 << seat) for part in subject.parts)


def _is_due(state: State, seat: int | None) -> bool:
    return state.is_chance if seat is None else seat in state.to_move


def _same_move(state: State, step: Step) -> Option | Outcome | None:
    seat = step.move.seat
    if not _is_due(state, seat):
        return None
    options = [] if seat is None else [each for each in state.options(seat) if each.action == step.action]
    alike = [each for each in options if _parts(each) == step.parts]
    return alike[0] if len(alike) == 1 else find(state, step.move)


def _stop(state: State, number: int, step: Step) -> Stop:
    seat, is_due, reason = step.move.seat, _is_due(state, step.move.seat), ""
    if is_due and seat is not None:
        for refusal in refusals(state, seat):
            parts = _worded(state.game, seat, refusal)
            if refusal.action == step.action and parts == step.parts[: len(parts)]:
                reason = refusal.reason
                break
    return Stop(number, step, is_due, reason)
