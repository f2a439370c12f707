"""One evening: a lobby, and the table of the game in play. All changes happen on one thread, one at a time."""

from __future__ import annotations

import contextlib
import copy
import hashlib
import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from attrs import Factory, define, evolve, frozen

from gdl.diagnostics import GdlError, listed
from gdl.interpreter import PlayError
from gdl.interpreter.runtime import records, writing
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.state import Option, Outcome

from ..display.wording import winners_line
from ..shell.arguments import secret_seed
from ..shell.status import mention_record
from ..table.table import Store, Table
from .lobby import Lobby
from .protocol import Executor, Refused, refusing
from .seats import Presence, SeatTokens

_PATIENCE = 15  # seconds in which a person can keep a bot out of their seat


class RoomStore(Protocol):
    """Keeps what a restarted room needs: records, seats and the lobby. `storage.DiskStore` keeps them on disk."""

    def place_for(self, game: str, asked: Path | None) -> Path:
        """Return a free path for a new record: the one asked for, if any. Raises UsageError."""

    def following(self, record: Path) -> Path | None:
        """Return the path to ask for when saving the game after this one."""

    def record(self, match: Match, path: Path) -> Store: ...

    def save_seats(self, tokens: SeatTokens, table: Table) -> None: ...

    def save_lobby(self, lobby: Lobby, tokens: SeatTokens) -> None: ...

    def discard_lobby(self, tokens: SeatTokens) -> None: ...


@define(eq=False)
class Proposal:
    """Something that one person asks for, and the others must agree to."""

    asker: int
    subject: object  # the table is asked only one thing at a time about each subject
    wish: str  # as in "Ann asks to ..."
    caution: Callable[[], str]  # what the others should know before they agree; it can change as play goes on
    voters: Callable[[], Iterable[int]]  # asked afresh, as people come and go
    carry_out: Callable[[], None]
    stands: Callable[[], bool]  # whether it still makes sense
    number: int = 0
    _agreed: dict[int, str] = Factory(dict)  # for each seat that has agreed, the caution that it was shown

    def agree(self, seat: int) -> None:
        self._agreed[seat] = self.caution()

    @property
    def awaited(self) -> list[int]:
        """The seats that have yet to agree. A seat that agreed before the caution changed is asked again."""
        caution = self.caution()
        return sorted({seat for seat in self.voters() if self._agreed.get(seat) != caution} - {self.asker})


@frozen
class Notice:
    """News of the table itself, such as an undo or a change of seats."""

    text: str
    place: int  # how many entries the match had


class Room:
    """The people, their seats and their game. While there is no table, they are in the lobby."""

    def __init__(self, lobby: Lobby, tokens: SeatTokens, pace: float, store: RoomStore, executor: Executor) -> None:
        self.lobby, self.tokens, self.pace = lobby, tokens, pace
        self.store, self.executor = store, executor
        self.presence = Presence(tokens, executor, self.changed)
        self.table: Table | None = None
        self.trouble = ""  # why play has stopped, if not because of the rules
        self.notices: list[Notice] = []
        self.proposals: list[Proposal] = []  # those that are open, the oldest first
        self.in_hand = frozenset[int]()  # the seats whose people have said that they hold a shared device
        self.undos = 0
        self.listeners: set[Callable[[], None]] = set()  # each is called after every change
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

    def snapshot(self) -> Room:
        """Return a copy that another thread can read while play goes on here."""
        room = copy.copy(self)
        room.tokens = copy.copy(self.tokens)
        if self.table:
            room.table = table = copy.copy(self.table)
            table.match = copy.copy(table.match)
            table.match.entries = list(table.match.entries)
        return room

    def announce(self, text: str) -> None:
        if text and self.table:
            self.notices.append(Notice(text, len(self.table.match.entries)))
            self.changed()

    def seats_changed(self) -> None:
        if self.table:
            self.store.save_seats(self.tokens, self.table)
        else:
            self.store.save_lobby(self.lobby, self.tokens)
        self.changed()

    def changed(self) -> None:
        for proposal in list(self.proposals):
            if proposal not in self.proposals:  # an earlier one has been carried out, and that has closed it
                continue
            if self.is_over or not proposal.stands():
                self.proposals.remove(proposal)
            elif not proposal.awaited:
                self.proposals.remove(proposal)
                proposal.carry_out()
        for listener in self.listeners:
            listener()

    # From one game to the next

    def begin(self, match: Match, path: Path) -> None:
        self.close()
        self.table = self._saving.enter_context(Table(match, self.store.record(match, path), self.lobby.levels[-1]))
        self.trouble, self.notices, self.proposals, self.in_hand = "", [], [], frozenset()
        if self.is_over:
            self.close()
        self.store.discard_lobby(self.tokens)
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
        """Start the game that the lobby has ready, or another with the same people."""
        if seat is None and (self.people or not self.table):
            raise Refused("Take a seat first.", 403)
        if self.table and not self.is_over:
            raise Refused("A game is under way.")
        self.tokens.veils.clear()
        try:
            if last := self.table:
                path = self.store.place_for(last.game.files.roots[0], self.store.following(last.path))
                match = Match(last.game, last.match.seats, secret_seed())
            else:
                match = self.lobby.start()
                path = self.store.place_for(self.lobby.setup.file, self.lobby.setup.save)
            self.begin(match, path)
        except GdlError as problem:
            raise Refused(f"The game could not be started. {self.lobby.explain(problem)}", 500) from None
        mention_record(path)

    def may_open_lobby(self, seat: int | None) -> bool:
        """Whether this reader may open the lobby.

        While any player is still there, only players may leave the result.
        """
        return self.is_over and (seat is not None or not self.presence.seats)

    def open_lobby(self, seat: int | None) -> None:
        if not (table := self.table):
            return
        if not self.may_open_lobby(seat):
            raise Refused("One of the players opens the lobby." if self.is_over else "A game is under way.")
        state, names = table.match.state, self.names
        self._leave_table(table, winners_line([names[each] for each in state.result.winners]) if state.is_over else "")

    def _leave_table(self, table: Table, result: str) -> None:
        self.close()
        self.lobby.names, self.lobby.last_result = [self.names[each] for each in table.people], result
        self.lobby.setup = evolve(self.lobby.setup, seed=secret_seed(), save=self.store.following(table.path))
        self.tokens.keep_only(table.people)
        self.table, self.proposals = None, []
        self.seats_changed()

    # Moves

    def moves(self, seat: int) -> list[Option] | list[Outcome]:
        """Return what a person can do now. A person whose seat a bot is playing can do nothing."""
        if not self.table or self.is_over or (seat in self.table.bots and not self.table.match.question):
            return []
        return self.table.moves(seat)

    def is_due(self, seat: int) -> bool:
        """Whether a person has a choice of their own to make. A question to the whole table is nobody's own."""
        table = self.table
        return bool(table and not self.is_over and seat in table.match.state.to_move and seat not in table.bots)

    def ticket(self, seat: int) -> str:
        """Return a name for the choice that a seat has before it.

        Others' sealed answers and restarts do not change it.
        """
        assert self.table
        match, labels = self.table.match, list(map(str, self.table.moves(seat)))
        known = [self.table.path.name, seat, match.choices_made(seat), self.undos, match.question, labels]
        return hashlib.sha256(json.dumps(known).encode()).hexdigest()[:16]

    def choosing(self, seat: int) -> list[Option] | list[Outcome]:
        """Return a person's moves, or refuse if there are none."""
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
        if isinstance(move, Option) and not self.is_due(move.seat):
            self.in_hand -= {move.seat}  # the device is about to change hands
        if self.is_over:
            self.close()
        self.changed()

    def stop(self, fault: PlayError) -> None:
        assert self.table
        self.table.match.fault = self.table.match.fault or fault
        self.changed()

    # What the others must agree to

    def propose(self, proposal: Proposal) -> None:
        """Put a proposal to the table, or carry it out at once if there is nobody to ask."""
        if not proposal.awaited:
            return proposal.carry_out()
        for other in self.proposals:
            if other.subject == proposal.subject:
                raise Refused(f"{self.names[other.asker]} has already asked to {other.wish}.")
        proposal.number = next(self._proposal_numbers)
        self.proposals.append(proposal)
        self.changed()

    def vote(self, seats: Sequence[int], number: int, agrees: bool) -> None:
        """Count a device's vote, for all its seats. One vote against ends a proposal, or lets its asker withdraw it."""
        if not (proposal := next((each for each in self.proposals if each.number == number), None)):
            raise Refused("That has been settled already.")
        if agrees:
            for seat in seats:
                proposal.agree(seat)
        else:
            self.proposals.remove(proposal)
            if proposal.asker not in seats:
                self.announce(f"{listed(self.names[seat] for seat in seats)} said no to {self.names[proposal.asker]}.")
        self.changed()

    def _here(self, seats: Iterable[int]) -> set[int]:
        """Return those of the seats that can be asked. The table waits for nobody who is away, or whom a bot plays for."""
        return self.presence.seats.intersection(seats).difference(self.table.bots if self.table else ())

    def ask_to_abandon(self, seat: int) -> None:
        table = self.in_play()

        def carry_out() -> None:
            table.abandon()
            self._leave_table(table, f"It was abandoned, at {self.names[seat]}'s request.")

        self.propose(
            Proposal(
                asker=seat,
                subject="abandon",
                wish="abandon this game",
                caution=lambda: "Nobody wins, and everyone goes back to the lobby.",
                voters=lambda: self._here(table.people),
                carry_out=carry_out,
                stands=lambda: True,
            )
        )

    def ask_to_undo(self, seat: int) -> None:
        table = self.in_play()
        with refusing(409):
            table.plan_undo(seat)
        made = table.match.choices_made(seat)
        self.propose(
            Proposal(
                asker=seat,
                subject="undo",
                wish="take back their last choice",
                caution=lambda: table.plan_undo(seat).caution,
                voters=lambda: self._here(table.plan_undo(seat).must_agree),
                carry_out=lambda: self._undo(table, seat),
                stands=lambda: seat not in table.bots and table.match.choices_made(seat) == made,
            )
        )

    def _undo(self, table: Table, seat: int) -> None:
        plan = table.plan_undo(seat)
        self.undos += 1
        self.proposals = [each for each in self.proposals if each.subject != "undo"]
        self.in_hand &= {seat}
        absent = [self.names[each] for each in plan.must_agree if each not in self.presence.seats]
        unasked = f" {listed(absent)} could not be asked." if absent else ""
        self.notices = [each for each in self.notices if each.place < plan.place]
        self.tokens.veils = {each: min(place, plan.place - 1) for each, place in self.tokens.veils.items()}
        try:
            self.announce(table.undo(plan) + unasked)
        except records.RecordError as problem:
            print(problem, file=sys.stderr)
            self.announce("A choice is taken back, but that could not be saved yet.")

    # Seats

    def why_no_seat(self) -> str:
        """Return what a latecomer is told."""
        if self.is_over:
            return "This game is over. You can join as soon as one of its players opens the lobby."
        if not all(map(self.tokens.is_taken, self.people)):
            return "Take a free seat. The game has begun, so a new name can only join the next one."
        return f"The game has begun, and every seat is taken. You can watch, and join the next one. {self._way_back()}"

    def _way_back(self) -> str:
        """Return how a player who has come on a new device can have their seat again."""
        here = self.presence.seats
        if not self.people:
            return ""
        if not (away := [self.names[seat] for seat in self.people if seat not in here]):
            return "To move your seat to this device, give it up in the menu of the old one."
        if not here:
            return "To get your seat back, stop the server and start it again with --resume --reseat."
        return (
            f"If you are {listed(away, 'or')}, ask another player to free your seat, under “People and seats” in their"
            " menu. It will then be offered here."
        )

    def is_veiled(self, seat: int) -> bool:
        """Whether the seat has an answer that is still sealed, and that its present device did not give."""
        table, place = self.table, self.tokens.veils.get(seat)
        if not table or place is None:
            return False
        first = _first_sealed_choice(table, seat)
        return first is not None and first <= place

    def join(self, name: str, token: str | None = None) -> str:
        """Add a person to the lobby, and return the token that holds their seat."""
        if self.table:
            raise Refused(self.why_no_seat())
        for seat, known in enumerate(self.names):
            if known.casefold() == name.strip().casefold() and seat not in self.presence.seats:
                raise Refused(f"{known} has joined on another device. If that is you, remove the name, then join.", 422)
        return self.take_seat(self.lobby.join(name), token)

    def take_seat(self, seat: int, token: str | None = None) -> str:
        """Give a free seat to a new device, or to the one with this token, and return the token that holds it."""
        if seat not in self.people:
            raise Refused("That is not one of the people's seats.")
        if self.tokens.is_taken(seat):
            raise Refused(f"Somebody has already taken {self.names[seat]}'s seat.")
        others = self.tokens.held_by(token) if token else ()
        token = self.tokens.take(seat, token)
        self.in_hand -= {seat, *others}
        if table := self.table:
            table.take_back(seat)
            self.tokens.veils[seat] = len(table.match.entries) - 1
            if others:
                self.announce(f"{self.names[seat]} plays on {self.names[others[0]]}'s device.")
            elif table.match.choices_made(seat):
                self.announce(f"A new device has taken {self.names[seat]}'s seat.")
        self.presence.expect(token)
        self.seats_changed()
        return token

    def pass_device(self, seats: Sequence[int], to: int | None) -> None:
        """Note which of a shared device's people has it in hand. With None, the device lies where all can see it."""
        if to is not None and to not in seats:
            raise Refused("This device does not hold that seat.", 403)
        self.in_hand = self.in_hand.difference(seats).union(() if to is None else (to,))
        self.changed()

    def leave(self, seat: int) -> None:
        if not self.table:
            return self.remove(self.names[seat])
        self.tokens.free(seat)
        self.seats_changed()

    def remove(self, name: str) -> None:
        with self.changing_lobby() as lobby:
            if name not in lobby.names:
                raise Refused("Nobody in the lobby has that name.")
            self.tokens.keep_only([seat for seat, each in enumerate(lobby.names) if each != name])
            lobby.names.remove(name)

    def hand_to_bot(self, asker: int, seat: int) -> None:
        """Let a bot play a seat. If its page is open, its person is asked first, and silence counts as a yes."""
        table = self._table_with(seat)
        if seat in table.bots:
            return
        name, made = self.names[seat], table.match.choices_made(seat)

        def carry_out() -> None:
            table.hand_to_bot(seat)
            self.announce(f"A bot is playing for {name}.")

        def stop_waiting() -> None:
            proposal.agree(seat)
            self.changed()

        proposal = Proposal(
            asker=asker,
            subject=("bot", seat),
            wish=f"let a bot play for {name}",
            caution=lambda: f"Unless you say no, it will in {_PATIENCE} seconds.",
            voters=lambda: self.presence.seats & {seat},
            carry_out=carry_out,
            stands=lambda: table.match.choices_made(seat) == made,
        )
        self.propose(proposal)
        self.executor.call_later(_PATIENCE, stop_waiting)

    def take_back(self, seat: int) -> None:
        table = self._table_with(seat)
        if seat in table.bots:
            table.take_back(seat)
            self.announce(f"{self.names[seat]} is playing again.")

    def ask_to_free(self, asker: int, seat: int) -> None:
        """Ask to free a seat. Everyone who is there must agree, since the next device will see what the seat holds."""
        table = self._table_with(seat)
        name = self.names[seat]
        if seat in self.presence.seats:
            raise Refused(f"{name} still has the table open, and can give up the seat from there.")

        def carry_out() -> None:
            self.tokens.free(seat)
            self.announce(f"{self.names[asker]} has freed {name}'s seat for a new device.")
            self.seats_changed()

        if self.tokens.is_taken(seat):
            self.propose(
                Proposal(
                    asker=asker,
                    subject=("free", seat),
                    wish=f"free {name}'s seat for a new device",
                    caution=lambda: f"Whoever takes it will see anything that {name} holds, but no sealed answer.",
                    voters=lambda: self._here(table.people),
                    carry_out=carry_out,
                    stands=lambda: seat not in self.presence.seats,
                )
            )

    def _table_with(self, seat: int) -> Table:
        table = self.in_play()
        if seat not in table.people:
            raise Refused("That is not one of the people's seats.")
        return table


def _first_sealed_choice(table: Table, seat: int) -> int | None:
    """Return the place of the seat's earliest choice that is still sealed."""
    if not table.match.state.branches:
        return None
    table.chronicle.catch_up()
    entries, first = table.match.entries, None
    for place in range(len(entries) - 1, table.chronicle.sealed_since, -1):
        if (move := entries[place].move) and move.seat == seat:
            first = place
    return first
