"""One table: its people, its match and its bots. All changes happen on the event loop, one at a time."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import json
import sys
from pathlib import Path

from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter import PlayError
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import checked_names
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.state import Option, Outcome

from ..shell.arguments import secret_seed
from ..shell.notes import mention_record
from ..table import saves
from ..table.saver import Saver
from ..table.seating import Setup
from .seat_tokens import SeatTokens


class Refused(Exception):
    """A request that changes nothing, and why."""

    def __init__(self, reason: str, status: int = 409) -> None:
        super().__init__(reason)
        self.status = status


class Room:
    """With a `setup` and no match yet, people join by name until one of them starts the game."""

    def __init__(self, tokens: SeatTokens, pace: float, setup: Setup | None = None) -> None:
        self.tokens = tokens
        self.setup = setup
        self._pace = pace
        self.names: list[str] = []
        self.match: Match | None = None
        self.path = Path()
        self._saver: Saver | None = None
        self._saving = contextlib.ExitStack()  # holds the saver open
        self.trouble = ""  # why play has stopped, if not because of the rules
        self.listeners: set[asyncio.Event] = set()
        self._wake = asyncio.Event()

    def begin(self, match: Match, path: Path) -> None:
        self.close()
        self._saver = self._saving.enter_context(Saver(match, path))
        _play_chance(match)
        self._saver.save()
        self.match = match
        self.path = path
        self.names = list(match.game.names)
        self.trouble = ""
        saves.remember(path, finished=self.is_over)
        if self.is_over:
            self.close()
        self._seats_changed()

    def close(self) -> None:
        """Leaves the record as one file, for any gdl to open."""
        self._saving.close()

    @property
    def people(self) -> list[int]:
        if not self.match:
            return list(range(len(self.names)))
        return [number for number, seat in enumerate(self.match.seats) if not seat.bot]

    @property
    def is_over(self) -> bool:
        return bool(self.match and (self.match.fault or self.match.state.is_over or self.trouble))

    # Seats

    def sit(self, seat: int | None, name: str | None) -> str:
        """Gives the token that holds the seat."""
        if not self.match:
            seat = self._join(name or "")
        elif seat is None or seat not in self.people:
            raise Refused("The game has begun, and that is not one of the people's seats.")
        elif self.tokens.is_taken(seat):
            raise Refused(f"Somebody has already taken {self.names[seat]}'s seat.")
        token = self.tokens.take(seat)
        self._seats_changed()
        return token

    def _join(self, name: str) -> int:
        assert self.setup
        try:
            names = checked_names([*self.names, name])
            self.setup.players_for(len(names))
        except UsageError as problem:
            raise Refused(str(problem), 422) from None
        self.names = list(names)
        return len(names) - 1

    def leave(self, seat: int) -> None:
        self.tokens.free(seat, close_up=not self.match)
        if not self.match:
            del self.names[seat]
        self._seats_changed()

    def _seats_changed(self) -> None:
        if self.match:
            self.tokens.save(self.path, self.match.seed)
        self._changed()

    def start(self, seat: int | None) -> None:
        """The first game, or another with the same people."""
        if seat is None and (self.people or not self.match):
            raise Refused("Take a seat first.", 403)
        if self.match and not self.is_over:
            raise Refused("A game is under way.")
        try:
            if self.match:
                match = Match(self.match.game, self.match.seats, secret_seed())
                self.begin(match, saves.place_for(match.game.files.roots[0], None))
            else:
                assert self.setup
                self.begin(*self.setup.start(self.names))
        except GdlError as problem:
            print(problem, file=sys.stderr)
            raise Refused("The game could not be started. The computer that serves it says why.", 500) from None
        mention_record(self.path)

    # Moves

    def moves(self, seat: int) -> list[Option] | list[Outcome]:
        """What a person can do now. Anyone can answer a question to the whole table."""
        if not self.match or self.is_over:
            return []
        state = self.match.state
        return [outcome for outcome, _ in state.outcomes()] if self.match.question else state.options(seat)

    def ticket(self, seat: int) -> str:
        """Names the choice that a seat has before it. Others' sealed answers do not change it, and nor does a restart."""
        assert self.match
        made = self.match.choices_made(seat)
        known = [self.path.name, seat, made, self.match.question, list(map(str, self.moves(seat)))]
        return hashlib.sha256(json.dumps(known).encode()).hexdigest()[:16]

    def move(self, seat: int, ticket: str, option: int) -> None:
        if not (moves := self.moves(seat)):
            raise Refused("The game is over." if self.is_over else "You have no choice to make now.")
        if ticket != self.ticket(seat):
            raise Refused("That was for an earlier choice: the game has moved on.")
        if not 0 <= option < len(moves):
            raise Refused(f"That is not one of your {len(moves)} options.", 422)
        self._play(moves[option])

    def _play(self, move: Option | Outcome) -> None:
        match = self.match
        assert match and self._saver
        before = len(match.entries)
        match.play(move)
        _play_chance(match)
        if not self.people:
            match.check_length()
        try:
            self._saver.save()
        except records.RecordError as problem:
            match.rewind(before)
            print(problem, file=sys.stderr)
            raise Refused("The game could not be saved, so the move was not made.", 500) from None
        if self.is_over:
            saves.remember(self.path, finished=True)
            self.close()
        self._changed()

    def stop(self, fault: PlayError) -> None:
        assert self.match
        self.match.fault = self.match.fault or fault
        self._changed()

    def _changed(self) -> None:
        for listener in (*self.listeners, self._wake):
            listener.set()

    # Bots

    async def run_bots(self) -> None:
        match, players = None, {}
        while True:
            await self._wake.wait()
            self._wake.clear()
            if self.match and self.match is not match:
                match, players = self.match, registry.seated(self.match.seats)
            try:
                while match and match is self.match and not self.is_over:
                    due = players.keys() & match.state.to_move
                    if not due:
                        break
                    await self._bot_moves(match, players, min(due))
            except PlayError as fault:
                self.stop(fault)
            except (GdlError, Refused) as problem:
                print(problem, file=sys.stderr)
                self.trouble = "A bot could not move. The computer that serves the game says why."
                self._changed()

    async def _bot_moves(self, match: Match, players: dict[int, registry.Player], seat: int) -> None:
        """It takes long enough for people to follow, unless all are choosing at once."""
        state = match.state
        thinking = asyncio.to_thread(players[seat].decide, state, seat, match.bot_stream(seat), registry.PATIENCE)
        option, _ = await asyncio.gather(thinking, asyncio.sleep(0 if state.branches else self._pace))
        if match is self.match and not self.is_over:
            self._play(option)


def _play_chance(match: Match) -> None:
    """Rolls and draws, up to the next thing that somebody must decide."""
    began = match.turns
    while match.state.is_chance and not (match.fault or match.question):
        match.roll()
        match.check_length(since=began)
