"""One evening: a lobby, and the table of the game in play. All changes happen on the event loop, one at a time."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import itertools
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import evolve, frozen

from gdl.diagnostics import GdlError
from gdl.interpreter import PlayError
from gdl.interpreter.runtime import records, writing
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.state import Option, Outcome

from ..display.wording import winners_line
from ..shell.arguments import secret_seed
from ..shell.status import mention_record
from ..table import saves
from ..table.table import Table
from . import lobby_files
from .lobby import Lobby
from .presence import Presence
from .proposals import Proposal
from .refused import Refused, refusing
from .seat_tokens import SeatTokens


@frozen
class Notice:
    """News of the table itself, such as an undo or a change of seats."""

    text: str
    place: int  # how many entries the match had


class Room:
    """While it has no table, people are in the lobby."""

    def __init__(self, lobby: Lobby, tokens: SeatTokens, pace: float) -> None:
        self.lobby, self.tokens, self.pace = lobby, tokens, pace
        self.presence = Presence(tokens, self.changed)
        self.table: Table | None = None
        self.trouble = ""  # why play has stopped, if not because of the rules
        self.notices: list[Notice] = []
        self.proposal: Proposal | None = None
        self.undos = 0
        self.listeners: set[asyncio.Event] = set()
        self._proposal_numbers = itertools.count(1)
        self._saving = contextlib.ExitStack()  # holds the table's record open

    @property
    def names(self) -> list[str]:
        return list(self.table.game.names) if self.table else self.lobby.names

    @property
    def people(self) -> list[int]:
        return self.table.people if self.table else list(range(len(self.lobby.names)))

    @property
    def is_over(self) -> bool:
        return bool(self.table and (self.table.is_over or self.trouble))

    def in_play(self) -> Table:
        if not self.table or self.is_over:
            raise Refused("The game is over." if self.table else "The game has not begun.")
        return self.table

    def announce(self, text: str) -> None:
        if text and self.table:
            self.notices.append(Notice(text, len(self.table.match.entries)))
            self.changed()

    def seats_changed(self) -> None:
        if self.table:
            self.tokens.save(self.table.path, self.table.match.seed)
        else:
            lobby_files.keep(self.lobby, self.tokens)
        self.changed()

    def changed(self) -> None:
        if proposal := self.proposal:
            if self.is_over or not proposal.stands():
                self.proposal = None
            elif not proposal.awaited:
                self.proposal = None
                proposal.carry_out()
        for listener in self.listeners:
            listener.set()

    # From one game to the next

    def begin(self, match: Match, path: Path) -> None:
        self.close()
        self.table = self._saving.enter_context(Table(match, path))
        self.trouble, self.notices, self.proposal = "", [], None
        if self.is_over:
            self.close()
        lobby_files.discard(self.tokens.port)
        self.seats_changed()

    def replace_rules(self, match: Match, path: Path) -> None:
        """Goes on with the same people in a match that has been played again. If that fails, nothing changes."""
        old, kept = self.table, len(match.entries)
        assert old
        stand_ins = [seat for seat in old.people if seat in old.bots]
        try:
            self.begin(match, path)
        except GdlError:
            self.begin(old.match, old.path)
            raise
        finally:
            assert self.table
            for seat in stand_ins:
                self.table.hand_to_bot(seat)
        self.undos += 1  # so that no ticket from before is good
        self.tokens.veils = {seat: min(place, kept - 1) for seat, place in self.tokens.veils.items()}

    def close(self) -> None:
        """Leaves the record as one file, for any gdl to open."""
        self._saving.close()

    @contextlib.contextmanager
    def changing_lobby(self) -> Iterator[Lobby]:
        if self.table:
            raise Refused("The game has begun. That can be changed between games.")
        yield self.lobby
        self.seats_changed()

    def start(self, seat: int | None) -> None:
        """The game that the lobby has ready, or another with the same people."""
        if seat is None and (self.people or not self.table):
            raise Refused("Take a seat first.", 403)
        if self.table and not self.is_over:
            raise Refused("A game is under way.")
        self.tokens.veils.clear()
        try:
            if last := self.table:
                path = saves.place_for(last.game.files.roots[0], saves.following(last.path))
                match = Match(last.game, last.match.seats, secret_seed())
            else:
                match, path = self.lobby.start()
            self.begin(match, path)
        except GdlError as problem:
            print(problem, file=sys.stderr)
            raise Refused("The game could not be started. The computer that serves it says why.", 500) from None
        mention_record(path)

    def may_open_lobby(self, seat: int | None) -> bool:
        """The players decide when they have seen enough of the result, if any of them is still there."""
        return self.is_over and (seat is not None or not self.presence.seats)

    def open_lobby(self, seat: int | None) -> None:
        if not (table := self.table):
            return
        if not self.may_open_lobby(seat):
            raise Refused("One of the players opens the lobby." if self.is_over else "A game is under way.")
        state, names = table.match.state, self.names
        self.close()
        self.lobby.names = [names[each] for each in table.people]
        self.lobby.last_result = winners_line([names[each] for each in state.result.winners]) if state.is_over else ""
        self.lobby.setup = evolve(self.lobby.setup, seed=secret_seed(), save=saves.following(table.path))
        self.tokens.keep_only(table.people)
        self.table = None
        self.seats_changed()

    # Moves

    def moves(self, seat: int) -> list[Option] | list[Outcome]:
        """What a person can do now. One whose seat a bot is playing can do nothing."""
        if not self.table or self.is_over or (seat in self.table.bots and not self.table.match.question):
            return []
        return self.table.moves(seat)

    def ticket(self, seat: int) -> str:
        """Names the choice that a seat has before it. Others' sealed answers do not change it, and nor does a restart."""
        assert self.table
        match, labels = self.table.match, list(map(str, self.table.moves(seat)))
        known = [self.table.path.name, seat, match.choices_made(seat), self.undos, match.question, labels]
        return hashlib.sha256(json.dumps(known).encode()).hexdigest()[:16]

    def choosing(self, seat: int) -> list[Option] | list[Outcome]:
        """As `moves`, but refuses if there are none."""
        if not (moves := self.moves(seat)):
            raise Refused("The game is over." if self.is_over else "You have no choice to make now.")
        return moves

    def move(self, seat: int, ticket: str, option: int, texts: Sequence[str] = ()) -> None:
        moves = self.choosing(seat)
        if ticket != self.ticket(seat):
            raise Refused("That was for an earlier choice: the game has moved on.")
        if not 0 <= option < len(moves):
            raise Refused(f"That is not one of your {len(moves)} options.", 422)
        with refusing():
            for text in texts:
                writing.check_length(text)
        self.play(moves[option], texts)

    def play(self, move: Option | Outcome, texts: Sequence[str] = ()) -> None:
        try:
            self.in_play().play(move, texts)
        except records.RecordError as problem:
            print(problem, file=sys.stderr)
            raise Refused("The game could not be saved, so the move was not made.", 500) from None
        if self.is_over:
            self.close()
        self.changed()

    def stop(self, fault: PlayError) -> None:
        assert self.table
        self.table.match.fault = self.table.match.fault or fault
        self.changed()

    # What the others must agree to

    def propose(self, proposal: Proposal) -> None:
        """It is carried out at once if there is nobody to ask."""
        if not proposal.awaited:
            return proposal.carry_out()
        if self.proposal:
            raise Refused(f"{self.names[self.proposal.asker]} has already asked the table something.")
        proposal.number = next(self._proposal_numbers)
        self.proposal = proposal
        self.changed()

    def vote(self, seat: int, number: int, agrees: bool) -> None:
        """One voice against ends a proposal. That is also how it is withdrawn."""
        proposal = self.proposal
        if not proposal or proposal.number != number:
            raise Refused("That has been settled already.")
        if agrees:
            proposal.agree(seat)
        else:
            self.proposal = None
            if seat != proposal.asker:
                self.announce(f"{self.names[seat]} said no to {self.names[proposal.asker]}.")
        self.changed()

    def ask_to_undo(self, seat: int) -> None:
        table = self.in_play()
        with refusing(409):
            table.plan_undo(seat)
        made = table.match.choices_made(seat)
        self.propose(
            Proposal(
                asker=seat,
                wish="take back their last choice",
                caution=lambda: table.plan_undo(seat).caution,
                voters=lambda: table.plan_undo(seat).must_agree,
                carry_out=lambda: self._undo(table, seat),
                stands=lambda: seat not in table.bots and table.match.choices_made(seat) == made,
            )
        )

    def _undo(self, table: Table, seat: int) -> None:
        plan = table.plan_undo(seat)
        self.undos += 1
        self.proposal = None
        self.notices = [each for each in self.notices if each.place < plan.place]
        self.tokens.veils = {each: min(place, plan.place - 1) for each, place in self.tokens.veils.items()}
        try:
            self.announce(table.undo(plan))
        except records.RecordError as problem:
            print(problem, file=sys.stderr)
            self.announce("A choice is taken back, but that could not be saved yet.")
