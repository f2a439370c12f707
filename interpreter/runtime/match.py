"""A match is one playing of a game. It keeps the moves so far, rolls for chance, and gives the record."""

from __future__ import annotations

import operator
import random
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from gdl import limits
from gdl.diagnostics import Diagnostic

from ..core import costs
from ..core.program import Turn
from ..core.reference import Answer, Events, ignore_event
from ..lowering.notices import GO_ON
from . import writing
from .clock import Clock
from .compiled import CompiledGame
from .events import TESTER, Node, TurnBegins
from .faults import PlayError
from .history import History, Witness
from .records import Move, Record, Seat
from .spelling import Speller
from .state import Option, Outcome, Snapshot, State, answer_of, begin, choose, resume, step


@frozen
class Entry:
    """A move, its events, and the running counts after it. A match's first entry is the start, and has no move."""

    move: Move | None
    events: Sequence[Node]
    answer: Answer | None = None  # the move as the core has it, for replaying; None if it led to no new state
    source: str = ""  # for a roll or a draw, the name of what was rolled or drawn from
    blank: writing.Blank | None = None  # the piece that the move wrote on
    clock: Clock = Clock()
    chances: int = 0

    @property
    def turns(self) -> int:
        return self.clock.turns


def stream(seed: int, *purpose: object) -> random.Random:
    """Return a separate random generator for each seed and purpose. Its numbers are the same on any machine."""
    return random.Random("/".join(map(str, (seed, *purpose))))


def by_chance(state: State, rng: random.Random) -> Outcome:
    outcomes, weights = zip(*state.weighted_outcomes(), strict=True)
    total = sum(weights)
    chosen: Outcome = rng.choices(outcomes, [weight / total for weight in weights])[0]
    return chosen


def moves_at(state: State, seat: int | None) -> Sequence[Option | Outcome]:
    """Return a seat's options, or the outcomes of chance if the seat is None."""
    if seat is None:
        return [outcome for outcome, _ in state.weighted_outcomes()]
    return state.options(seat) if seat in state.to_move else []


def spelled(state: State, move: Option | Outcome) -> tuple[str, ...]:
    """Return a move's parts as a record stores them, which is how its chooser would write them in a rule file."""
    if isinstance(move, Outcome):
        return (Speller(state.game).value(state.chance.type, move.code),)
    return Speller(state.game, move.seat).parts(move.parts, 1 << move.seat)


def _spelled_alike(state: State, seat: int | None, action: str, parts: tuple[str, ...]) -> Iterator[Option | Outcome]:
    moves = (move for move in moves_at(state, seat) if isinstance(move, Outcome) or move.action == action)
    return (move for move in moves if spelled(state, move) == parts)


def name_of(state: State, move: Option | Outcome) -> Move:
    seat, action = (move.seat, move.action) if isinstance(move, Option) else (None, "")
    parts = spelled(state, move)
    which = operator.indexOf(_spelled_alike(state, seat, action, parts), move)
    return Move(seat, str(move), which, action=action, parts=parts)


def find(state: State, move: Move) -> Option | Outcome | None:
    """Return the option or outcome that a record's move names, or None if it cannot be made in this state."""
    alike = enumerate(_spelled_alike(state, move.seat, move.action, move.parts))
    return next((found for which, found in alike if which == move.which), None)


def waiting_option(state: State) -> Option | None:
    seats = (seat for seat in state.to_move if [action.name for action in state.decision(seat).actions] == [GO_ON])
    return next((state.options(seat)[0] for seat in seats), None)


def _replayed(state: State, entry: Entry) -> State:
    if entry.answer is None:
        return state
    if isinstance(entry.answer, int):
        return resume(state.game, state.snapshot.slots, entry.answer)[0]
    assert entry.move and entry.move.seat is not None
    return choose(state, entry.move.seat, entry.answer)[0]


class _Checkpoints:
    """A few of a match's states, by the index of their entry. About one is kept for each power of two of age.

    So going back by some moves replays only a few times as many, and a million moves keep 21 states.
    """

    def __init__(self) -> None:
        self._states: dict[int, State] = {}

    def add(self, latest: int, state: State) -> None:
        """Keep the state at the index `latest`, and drop later states and those that have grown too old.

        A state is kept for twice as many moves as the highest power of two that divides its index.
        """
        self._states = {
            place: kept
            for place, kept in self._states.items()
            if place == 0 or 0 < latest - place < 2 * (place & -place)
        }
        self._states[latest] = state

    def at_or_before(self, wanted: int) -> tuple[int, State]:
        place = max(place for place in self._states if place <= wanted)
        return place, self._states[place]


class Match:
    """A game as it is being played, with all its moves so far.

    After a fault, `state` is the last sound state, and the record still holds the move that led to the fault.

    Only `play` and `rewind` may change `entries`. Nothing that runs for every move should go through all the entries,
    or long games would slow down.
    """

    def __init__(self, game: CompiledGame, seats: Sequence[Seat], seed: int) -> None:
        self._writable = writing.writable_sorts(game)
        self.game = game.to_write_on() if self._writable else game
        self.seats, self.seed = tuple(seats), seed
        self.fault: PlayError | None = None
        self.state, events = begin(self.game)
        self.entries: list[Entry] = []
        self._checkpoints = _Checkpoints()
        self._choices_made = [0] * game.players
        self._witnesses: dict[int, Witness] = {}
        self._add_entry(Entry(None, self._told(events)), self.state)

    @property
    def turns(self) -> int:
        return self.entries[-1].turns

    @property
    def first(self) -> int:
        """Return the seat that took the first turn."""
        marks = (event for entry in self.entries for event in entry.events if isinstance(event, TurnBegins))
        return next((mark.seat for mark in marks), 0)

    @property
    def has_heard_a_person(self) -> bool:
        return any(made and not seat.bot for seat, made in zip(self.seats, self._choices_made, strict=False))

    def choices_made(self, seat: int) -> int:
        return self._choices_made[seat]

    def _is_by_a_person(self, entry: Entry) -> bool:
        return bool(entry.move and entry.move.seat is not None and not self.seats[entry.move.seat].bot)

    @property
    def record(self) -> Record:
        """Return the match as a record. This reads every entry, so a table saves each move to a journal instead."""
        moves = tuple(entry.move for entry in self.entries if entry.move)
        return Record(self.game.files, self.game.settings, self.seats, self.seed, moves)

    def play(self, move: Option | Outcome, named: Move | None = None, texts: Sequence[str] = ()) -> None:
        """Make a move, and set `fault` if the rules break down.

        `named` is the move as a record has it, if that is known. `texts` are what was typed at a `write on` line.
        """
        source = self.state.chance.name if self.state.is_chance else ""
        try:
            named = named or name_of(self.state, move)
            blank = writing.blank_of(self.state, move) if self._writable and isinstance(move, Option) else None
            if blank:
                named = evolve(named, texts=named.texts or tuple(map(writing.tidied, texts[: len(blank.fields)])))
                blank.fill_in(self.game.wording, named.texts)
            state, events = step(self.state, move)
        except PlayError as fault:
            self.fault = fault
            self._add_entry(Entry(named, fault.events, source=source), self.state)
            return
        self._add_entry(Entry(named, self._told(events), answer_of(move), source, blank), state)
        if self.entries[-1].clock.is_stuck and not state.is_over:
            message = (
                f"this turn does not end: it has passed the limit of {limits.MOVES_IN_TURN:,} choices, rolls and draws"
            )
            self.fault = PlayError(Diagnostic(message, state.span, "Check that the loop around this line can finish."))

    def play_as_named(self, option: Option, texts: Sequence[str] = ()) -> None:
        """Play an option so that it takes exactly the pieces in its parts, even if they lie face down.

        Chance would otherwise pick again among the options that look the same to the chooser.
        """
        outcome = self.state.lookalikes(option).index(option.encoding)
        self.play(option, texts=texts)
        if self.state.is_face_down_pick and not self.fault:
            self.play(self.state.weighted_outcomes()[outcome][0])

    def go_on(self) -> None:
        """Answer the filler choices, which exist only so that every secret action takes the same number of moves."""
        while not self.fault and (option := waiting_option(self.state)):
            self.play(option)

    def _told(self, events: Events) -> list[Node]:
        nodes = self.game.gather(events)
        if self._writable:
            return [writing.with_names_fixed(node, self._writable, self.game.wording) for node in nodes]
        return nodes

    def check_length(self, since: int = 0) -> None:
        """Set `fault` if too many turns have passed after turn `since`. Use this when no person has a say in play."""
        model = self.game.model
        if self.turns - since > model.turn_limit and not (self.fault or self.state.is_over):
            message = f"{model.turn_limit:,} turns have been played, and the game has not ended"
            self.fault = PlayError(
                Diagnostic(message, (model.turn or model.play).span, "`gdl test` looks for the cause.")
            )

    def _add_entry(self, entry: Entry, state: State) -> None:
        """Append the entry with its running counts filled in, and make `state` the current state."""
        last = self.entries[-1] if self.entries else entry
        turns_begun = sum(isinstance(event, TurnBegins) for event in entry.events)
        is_chance = entry.move is not None and entry.move.seat is None
        counted = evolve(entry, clock=last.clock.after_move(turns_begun), chances=last.chances + is_chance)
        self._checkpoints.add(len(self.entries), state)
        self.entries.append(counted)
        self.state = state
        if entry.move and entry.move.seat is not None:
            self._choices_made[entry.move.seat] += 1

    def states(self, start: int = 0) -> Iterator[State]:
        """Yield the state after each entry from the index `start` on. States that were not kept are replayed."""
        first, state = self._checkpoints.at_or_before(start)
        for place in range(first, len(self.entries)):
            kept_at, kept = self._checkpoints.at_or_before(place)
            state = kept if kept_at == place else _replayed(state, self.entries[place])
            if place >= start:
                yield state

    def story(self, since: int = 0) -> list[str]:
        """Return every line that has been told from that entry on, with nothing hidden. It is for tests, not players."""
        return [line for entry in self.entries[since:] for line in self.game.wording.story(entry.events, TESTER)]

    def history(self, seat: int) -> History:
        """Return what the seat has seen and done so far. Later moves do not change the result."""
        if seat not in self._witnesses:
            self._witnesses[seat] = Witness(self.game, seat, self.seed)
        return self._witnesses[seat].history(self.entries)

    def rewind(self, length: int) -> None:
        """Go back to when the match had this many entries, and clear any fault."""
        for entry in self.entries[length:]:
            if entry.move and entry.move.seat is not None:
                self._choices_made[entry.move.seat] -= 1
        del self.entries[length:]
        self.game.wording.erase()
        for entry in self.entries if self._writable else ():
            if entry.blank and entry.move:
                entry.blank.fill_in(self.game.wording, entry.move.texts)
        start, state = self._checkpoints.at_or_before(length - 1)
        self._checkpoints.add(start, state)
        for place in range(start + 1, length):
            state = _replayed(state, self.entries[place])
            self._checkpoints.add(place, state)
        self.state, self.fault = state, None

    @property
    def question(self) -> str:
        """Return the question for the table if people settle this chance node themselves, or else an empty string."""
        asks = self.state.is_chance and any(not seat.bot for seat in self.seats)
        return self.state.chance.question if asks else ""

    def roll(self) -> None:
        """Play a random outcome of the chance node.

        The roll depends on the seed and the number of earlier chance moves, so a resumed game rolls the same.
        """
        self.play(by_chance(self.state, stream(self.seed, "chance", self.entries[-1].chances)))

    def bot_stream(self, seat: int) -> random.Random:
        return stream(self.seed, "bot", seat, self.choices_made(seat))

    def step_back(self) -> bool:
        """Go back to just before the last choice that a person made, as after a fault. Return whether there was one."""
        for place in reversed(range(len(self.entries))):
            if self._is_by_a_person(self.entries[place]):
                self.rewind(place)
                return True
        return False


def as_turn_began(entry: Entry, before: State, after: State) -> State:
    """Return the state at the start of a turn that began during the entry.

    A match passes that point without resting, so by `after` the player may have drawn a card. If a sealed block lies on
    the way, return `after` instead.
    """
    game, answer = after.game, entry.answer if entry.move else 0
    if answer is None or (entry.move and before.branches):  # with no answer, the move stopped at a fault
        return after
    slots = list(before.snapshot.slots if entry.move else game.program.start)
    game.machine.resume(slots, answer, ignore_event, costs.meter())
    return State(game, Snapshot(tuple(slots))) if isinstance(game.program.pauses[slots[0]], Turn) else after
