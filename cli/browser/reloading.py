"""Puts changed rules into a room, replays the game so far under them, and says how that went."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from attrs import asdict, evolve, frozen

from gdl.diagnostics import Diagnostic, GdlError, RulesError, Severity
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.restoring import Stop, replay
from gdl.source import printable

from ..display.wording import counted
from ..shell.status import mention_record
from ..table.seating import Setup
from ..table.table import Table
from .protocol import Json
from .room import Room


@frozen
class Loaded:
    setup: Setup
    warnings: list[Diagnostic]
    match: Match | None  # at its start, if a game is in play


@frozen
class _Remainder:
    """A game that a save has cut short or replaced. A later save can bring it back, until a person plays on."""

    match: Match  # the whole game, by the rules that it was played under
    table: Table  # the table that has taken its place
    choices: tuple[int, ...]


class Reloader:
    def __init__(self, room: Room, outcome: str) -> None:
        """`outcome` is what the page says until the first change."""
        self._room, self._outcome = room, outcome
        self.errors: Sequence[Diagnostic] = ()
        self.warnings: Sequence[Diagnostic] = ()
        self._stop: tuple[Table, Stop] | None = None
        self._remainder: _Remainder | None = None

    def page(self, seat: int | None) -> Json:
        outcome = self._outcome
        if self.errors:
            outcome = f"The rules have {counted(len(self.errors), 'error')}, so the table keeps the last that worked."
        elif self._stop and self._stop[0] is self._room.table:
            outcome += f" {_why(self._stop[1], self._room.names, seat)}"
        return {
            "outcome": printable(outcome),
            "errors": _as_lines(self.errors),
            "warnings": _as_lines(self.warnings),
        }

    def fail(self, problem: GdlError) -> None:
        found = problem.diagnostics if isinstance(problem, RulesError) else (Diagnostic(str(problem)),)
        errors = [each for each in found if each.severity is Severity.ERROR]
        if list(map(str, errors)) != list(map(str, self.errors)):
            print(*errors, sep="\n\n", end="\n\n", file=sys.stderr)
        self.errors, self.warnings = errors, ()

    def take_up(self, loaded: Loaded) -> None:
        """Switch to new rules. Raises GdlError, and changes nothing, if they break down in the game so far."""
        room = self._room
        if room.table and loaded.match:
            self._resume(room.table, loaded.match)
        else:
            self._outcome, self._stop = "The rules are reloaded.", None
        room.lobby.setup, self.errors, self.warnings = loaded.setup, (), loaded.warnings

    def played(self, table: Table) -> Match:
        """Return the game to replay: one that an earlier save cut short, or else the table's own."""
        kept = self._remainder
        return kept.match if kept and kept.table is table and kept.choices == self._choices(table) else table.match

    def _choices(self, table: Table) -> tuple[int, ...]:
        return *map(table.match.choices_made, table.people), self._room.undos

    def _resume(self, old: Table, match: Match) -> None:
        """Replay the old table's moves in a new match.

        Unless they come out just the same, the match gets a new record.
        """
        room, path, played = self._room, old.path, self.played(old)
        is_new = match.seats != played.seats
        stop = None if is_new else replay(match, played.record.moves)
        if match.fault:
            raise match.fault
        if is_new or (match.seats, match.record.moves) != (old.match.seats, old.match.record.moves):
            path = room.store.place_for(room.lobby.setup.file, room.store.following(old.path))
        outcome, has_ended = _replayed(played, match, stop), match.state.is_over
        room.replace_rules(match, path)
        assert room.table
        self._outcome = f"The rules are reloaded. {outcome}".strip()
        self._stop = (room.table, stop) if stop and not has_ended else None
        self._remainder = _Remainder(played, room.table, self._choices(room.table)) if stop or is_new else None
        room.announce(self._outcome)
        print(self._outcome, file=sys.stderr)
        if path != old.path:
            mention_record(path)


def load(setup: Setup, files: Files, old: Match | None) -> Loaded:
    """Load the rules, or raise GdlError. This changes nothing that is in play, so it can run in a thread."""
    setup = evolve(setup, files=files, model=files.model(setup.players, setup.settings))
    if not old:
        return Loaded(setup, setup.check(), None)
    seats = list(old.seats)
    if len(seats) not in setup.model.player_counts:
        seats = setup.seats_for([seat.name for seat in seats if not seat.bot])
    model = setup.model if len(seats) == setup.model.players else files.model(len(seats), setup.settings)
    match = Match(CompiledGame(files, model, [seat.name for seat in seats]), seats, old.seed)
    return Loaded(setup, match.game.warnings, match)


def _replayed(played: Match, match: Match, stop: Stop | None) -> str:
    """Say how much of a game the new match has. It counts turns, since most moves may be draws that nobody sees."""
    if match.seats != played.seats:
        return f"They are not for {counted(played.game.players, 'player')}, so this is a new game."
    reached = f"turn {match.turns}" if match.turns else "the setup"
    out_of = f" of {played.turns}" if 0 < match.turns < played.turns else ""
    if match.state.is_over and (stop or not played.state.is_over):
        return f"They end the game sooner, in {reached}{out_of}."
    if stop:
        return f"Replayed as far as {reached}{out_of}."
    has_begun = any(map(match.choices_made, range(match.game.players)))
    return f"Replayed the whole game so far, to {reached}." if has_begun else ""


def _as_lines(problems: Sequence[Diagnostic]) -> list[list[Json]]:
    return [list(map(asdict, lines)) for lines in dict.fromkeys(tuple(each.lines) for each in problems)]


def _why(stop: Stop, names: Sequence[str], reader: int | None) -> str:
    """Say why a replay stopped. A move may be a secret, so only the player who made a choice is told what it was."""
    seat, opening = stop.move.seat, "It stopped at"
    if seat is None:
        cause = "cannot come out that way now" if stop.is_due else "no longer comes there"
        return f"{opening} a roll or a draw that {cause}."
    choice = f'your choice "{stop.move.label}"' if seat == reader else f"a choice of {names[seat]}'s"
    if not stop.is_due:
        return f"{opening} {choice}: the game no longer asks for one there."
    reason = f": {stop.reason}" if stop.reason and seat == reader else ""
    return f"{opening} {choice}, which is no longer allowed{reason}."
