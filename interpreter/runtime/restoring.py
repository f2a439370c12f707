"""Plays a record's moves again, to get its match back. A record of format 1 is migrated on the way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from attrs import frozen

from gdl.diagnostics import UsageError, listed

from ..core.program import NO_OPTION
from .compiled import CompiledGame
from .events import TESTER
from .match import Match, find, moves_at, spelled
from .records import Move, Record, RecordError
from .refusals import refusals
from .spelling import Speller
from .state import Option, Outcome, State

_REASONS_TOLD = 3


@frozen
class Stop:
    """The first move of a record that can no longer be made."""

    number: int  # the move's position in the record, from 1, counting rolls and draws
    move: Move
    is_due: bool  # whether the game does wait for that player here, or for chance if the move is chance's
    reason: str  # the reason that the rules give, if any; only the player may be told it


class Stopped(RecordError):
    """Raised when a record has a move that its rules do not allow. `match` is the game up to that move."""

    def __init__(self, match: Match, stop: Stop) -> None:
        seat = stop.move.seat
        what = "a roll or a draw" if seat is None else f'the choice "{stop.move.label}"'
        if match.state.is_over or match.fault:
            why = "the game has ended by then"
        elif not stop.is_due:
            why = "the game does not ask for it there"
        else:
            why = stop.reason or "it is not one of the moves that can be made there"
        super().__init__(
            f"This record stops at move {stop.number}, {what}, which is not possible under its own rules: {why}."
            " An earlier gdl may have allowed it by mistake. The record has been left as it is."
        )
        self.match = match


def restore(record: Record, testing: bool = False) -> Match:
    """Return the match that a record holds. Raise RecordError if the record does not fit its own rules."""
    try:
        model = record.files.model(len(record.seats), record.settings)
        game = CompiledGame(record.files, model, [seat.name for seat in record.seats], testing)
    except UsageError as cause:
        raise RecordError(f"This record does not fit its own rules. {cause}") from None
    match = Match(game, record.seats, record.seed)
    if stop := (_replay_format_1 if record.format == 1 else replay)(match, record.moves):
        raise Stopped(match, stop)
    return match


def replay(match: Match, moves: Iterable[Move]) -> Stop | None:
    """Play the moves on a new match. Return the first move that cannot be made, or None if all were made."""
    for number, move in enumerate(moves, 1):
        if match.fault or not (found := find(match.state, move)):
            return _stop(match.state, number, move)
        match.play(found, Move(move.seat, str(found), move.which, move.texts, move.action, move.parts))
    return None


def _stop(state: State, number: int, move: Move) -> Stop:
    """Describe a move that cannot be made, with the reasons that the rules give for refusing it.

    A move of format 1 names no action, so any of the seat's refusals may be the reason.
    """
    seat, reasons = move.seat, list[str]()
    is_due = state.is_chance if seat is None else seat in state.to_move
    if is_due and seat is not None:
        for refusal in refusals(state, seat):
            parts = Speller(state.game, seat).parts(refusal.parts, 1 << seat)
            if not move.action or (refusal.action == move.action and parts == move.parts[: len(parts)]):
                reasons.append(refusal.reason)
    return Stop(number, move, is_due, listed(list(dict.fromkeys(reasons))[:_REASONS_TOLD], "or") if reasons else "")


# Format 1 named each move by its label, and the options have been corrected since. Then, face-down pieces were listed
# in their true order, copies of a card shared what was written on them, and there were no filler choices. So each move
# of such a record is found in a second match that has the old options, and is then made in the real match.


def _replay_format_1(match: Match, moves: Iterable[Move]) -> Stop | None:
    game = match.game
    old = Match(CompiledGame(game.files, game.model, game.names, is_as_in_format_1=True), match.seats, match.seed)
    for number, move in enumerate(moves, 1):
        while not (old.fault or _labelled(old.state, move)) and (nothing := _only_declining(old.state)):
            _play_in_both(old, match, nothing, ())
        found = None if old.fault or match.fault else _labelled(old.state, move)
        if not (found and _play_in_both(old, match, found, move.texts)):
            return _stop(match.state, number, move)
    return None


def _labelled(state: State, move: Move) -> Option | Outcome | None:
    """Return the option or outcome that has the move's label, or None if there is none.

    The oldest records named even the pieces that their chooser could not see, so unmasked labels are tried too.
    """
    moves, words = moves_at(state, move.seat), state.game.wording.words
    alike = [each for each in moves if str(each) == move.label]
    alike = alike or [each for each in moves if isinstance(each, Option) and words(each.nodes[0], TESTER) == move.label]
    return alike[move.which] if 0 <= move.which < len(alike) else None


def _only_declining(state: State) -> Option | None:
    """Return the option to decline of a seat that has no other option, or None if there is no such seat.

    Such a seat is still asked if its lack of options is a secret. An older record may lack that move.
    """
    seats = (seat for seat in state.to_move if state.encodings(seat) == [(NO_OPTION,)])
    return next((state.options(seat)[0] for seat in seats), None)


def _play_in_both(old: Match, match: Match, move: Option | Outcome, texts: Sequence[str]) -> bool:
    """Play a move in the old match, and its counterpart in the real one. Return False if it has no counterpart.

    If several real moves are spelled alike, prefer one that has the same effect on the components.
    """
    seat, wanted, start = move.seat if isinstance(move, Option) else None, _in_full(old.state, move), len(match.entries)
    alike = [each for each in moves_at(match.state, seat) if _in_full(match.state, each) == wanted]
    old.play(move, Move(seat, ""), texts)
    for candidate in alike if len(alike) > 1 else ():
        _play(match, candidate, texts)
        if _components(match.state) == _components(old.state):
            return True
        match.rewind(start)
    if alike:
        _play(match, alike[0], texts)
    return bool(alike)


def _in_full(state: State, move: Option | Outcome) -> tuple[str, ...]:
    return (move.action, *Speller(state.game).parts(move.parts)) if isinstance(move, Option) else spelled(state, move)


def _play(match: Match, move: Option | Outcome, texts: Sequence[str]) -> None:
    if isinstance(move, Option):
        match.play_as_named(move, texts)
    else:
        match.play(move)
    match.go_on()


def _components(state: State) -> list[Sequence[int]]:
    areas = state.game.lowered.areas.values()
    return [state.snapshot.slots[region.slots] for area in areas for region in (area.cells, area.counts)]
