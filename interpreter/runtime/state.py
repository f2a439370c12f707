"""States, and the moves between them."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from attrs import frozen

from gdl.diagnostics import Diagnostic, UsageError
from gdl.source import Span

from ..core import costs
from ..core import program as c
from ..core.costs import Meter
from ..core.program import ChoiceText
from ..core.reference import (
    Answer,
    Encoding,
    Events,
    Failure,
    Overworked,
    declines,
    ignore_event,
    merged,
)
from ..lowering.choosing import face_down
from ..lowering.notices import FACE_DOWN_PICK, Chance, Decision, GroupKind
from . import views
from .events import TURN, Group, Node, groups
from .faults import Unending, explained, overworked

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt

    from .compiled import CompiledGame

T = TypeVar("T")
Slots = tuple[int, ...]
DECLINE = "decline"  # the action name of an option that takes no action
DECLINE_LABEL = "Decline"
UNKNOWN_SEAT = -1  # in place of a snapshot's seat
_MOST_OUTCOMES = 4096
_CHANCE = (c.Pick, c.Draw)
_NO_BRANCHES: Mapping[int, Snapshot] = {}
_odds = functools.lru_cache(4096)(Fraction)


@frozen
class Result:
    winners: tuple[int, ...]
    scores: tuple[int, ...]  # by seat; all 0 if the rules declare no score


class Snapshot:
    """The slots of a state that rests at a pause. A snapshot never changes."""

    __slots__ = ("__weakref__", "answers", "count", "index", "options", "seat", "slots")

    def __init__(self, slots: Slots, options: list[Encoding] | None = None, answers: tuple[Encoding, ...] = ()) -> None:
        self.slots = slots
        self.index = slots[0]  # of the pause
        self.options = options  # if the pause is a choice
        self.count = len(options or ())
        self.seat = UNKNOWN_SEAT  # who chooses
        self.answers = answers  # in a sealed block, the seat's answers that led here from its start

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.slots, self.options, self.answers)

    @property
    def cells(self) -> Sequence[int]:
        """Return the slots, in whatever form is quickest to get."""
        return self.slots

    def encoding(self, at: int) -> Encoding:
        assert self.options
        return self.options[at]


class Option:
    """Something that a seat can choose. `str` gives its label.

    A choice can have thousands of options, so each holds only its place among them. `State.options` sets the fields
    itself, which is twice as fast as calling an `__init__`.
    """

    __slots__ = ("_nodes", "choice", "place")
    _nodes: list[Node]
    choice: tuple[CompiledGame, Snapshot, int]  # the game, the chooser's snapshot, and the chooser
    place: int

    @property
    def game(self) -> CompiledGame:
        return self.choice[0]

    @property
    def _snapshot(self) -> Snapshot:
        return self.choice[1]

    @property
    def seat(self) -> int:
        return self.choice[2]

    @property
    def encoding(self) -> Encoding:
        return self.choice[1].encoding(self.place)

    @property
    def action(self) -> str:
        """Return the action's name in the rule file, or "decline"."""
        return action_name(self.game.decision(self._snapshot.index), self.encoding[0])

    @property
    def nodes(self) -> list[Node]:
        """Return the option's label and then its parts, as message trees."""
        if declines(self.encoding):
            return [Group(GroupKind.LABEL, 0, (DECLINE_LABEL,))]
        if not hasattr(self, "_nodes"):
            self._nodes = _text(self.game, self._snapshot, ChoiceText.LABEL, self.encoding)
        return self._nodes

    @property
    def parts(self) -> list[Group]:
        return groups(self.nodes, GroupKind.PART)

    @property
    def has_default_label(self) -> bool:
        """Return whether the label is only the action's name and its parts, because the rule file gives no label."""
        if declines(self.encoding):
            return False
        return self.game.decision(self._snapshot.index).actions[self.encoding[0]].has_default_label

    @property
    def parts_by_name(self) -> dict[str, Any]:
        """Return each chosen part by its name, as the kind of value that `View.look` returns."""
        if declines(self.encoding):
            return {}
        action = self.game.decision(self._snapshot.index).actions[self.encoding[0]]
        pairs = zip(action.chosen, self.parts, strict=True)
        return {var.name: views.plain_part(self.game, part, 1 << self.seat) for var, part in pairs}

    @property
    def numbers(self) -> tuple[int, ...]:
        """Return the option's fixed numbers. There is one, or several if the option is chosen part by part."""
        return self.game.numbering.of(self._snapshot)[self.encoding]

    @property
    def number(self) -> int:
        if len(self.numbers) > 1:
            raise UsageError(f"{self!r} is chosen part by part, so it has several `numbers`.")
        return self.numbers[0]

    def __str__(self) -> str:
        return self.game.wording.words(self.nodes[0], 1 << self.seat)

    def __repr__(self) -> str:
        return f"<Option {str(self)!r} for seat {self.seat}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Option) and _option_key(self) == _option_key(other)

    def __hash__(self) -> int:
        return hash(_option_key(self))


def _option_key(option: Option) -> tuple[int, str, Encoding]:
    return option.seat, option.action, option.encoding


@frozen(repr=False)
class Outcome:
    """Something that chance can bring. `str` gives its name."""

    _label: str
    answer: int
    code: int  # the value that it brings

    def __str__(self) -> str:
        return self._label

    def __repr__(self) -> str:
        return f"<Outcome {self._label!r}>"


class Accelerator(Protocol):
    """Offers a quicker way to make moves, once it has been told of enough time spent on the slow one."""

    # Given a snapshot and an answer, this returns the next snapshot, or None if it cannot make that move.
    after: Callable[[Snapshot, int], Snapshot | None] | None

    def note(self, seconds: float) -> None: ...


class Chances:
    """Lists the outcomes of a game's chance nodes. The same ones come up again and again, so each is made only once."""

    def __init__(self, game: CompiledGame) -> None:
        self._game = game
        # Players can write on the cards of a match's copy of a game, which changes their names.
        remembered = functools.lru_cache(_MOST_OUTCOMES if game.original is game else 0)
        self._outcome = remembered(self._named)
        self._picked = remembered(self._merged)

    def at(self, snapshot: Snapshot) -> list[tuple[Outcome, int]]:
        machine, index, outcome = self._game.machine, snapshot.index, self._outcome
        if isinstance(pause := machine.program.pauses[index], c.Draw):
            weights = machine.draw_weights(snapshot.cells, pause)
            return [(outcome(index, kind, kind), weight) for kind, weight in enumerate(weights) if weight]
        return self._picked(index, tuple(machine.picks(snapshot.cells)))

    def _merged(self, index: int, picks: Sequence[tuple[int, ...]]) -> list[tuple[Outcome, int]]:
        return [(self._outcome(index, each.answer, each.values[0]), each.weight) for each in merged(picks)]

    def _named(self, index: int, answer: int, code: int) -> Outcome:
        return Outcome(self._game.wording.name(self._game.chance(index).type, code), answer, code)


def answer_of(move: Option | Outcome) -> Answer:
    """Return the move in the form that core code takes as an answer."""
    return move.encoding if isinstance(move, Option) else move.answer


class State:
    """A position in a game. A state never changes, and two states that play alike are equal."""

    __slots__ = ("_outcomes", "branches", "game", "pause", "snapshot")

    def __init__(self, game: CompiledGame, snapshot: Snapshot, branches: Mapping[int, Snapshot] = _NO_BRANCHES) -> None:
        self.game = game
        self.snapshot = snapshot
        self.pause = game.program.pauses[snapshot.index]
        self.branches = branches  # in a sealed block, where each seat has got to by itself
        self._outcomes: list[tuple[Outcome, int]] | None = None

    @property
    def is_over(self) -> bool:
        return type(self.pause) is c.End

    @property
    def is_chance(self) -> bool:
        return type(self.pause) in _CHANCE

    @property
    def is_face_down_pick(self) -> bool:
        return self.is_chance and self.chance.name == FACE_DOWN_PICK

    @property
    def to_move(self) -> tuple[int, ...]:
        if self.snapshot.seat != UNKNOWN_SEAT:
            return (self.snapshot.seat,)
        if isinstance(self.pause, c.Choice):
            return (self.game.machine.evaluate(self.snapshot.slots, self.pause.seat),)
        return tuple(seat for seat, branch in self.branches.items() if branch.options)

    @property
    def result(self) -> Result:
        if not self.is_over:
            raise UsageError("The game is not over, so it has no result yet.")
        slots, layout = self.snapshot.cells, self.game.layout
        winners = tuple(seat for seat in range(self.game.players) if slots[layout.winners] >> seat & 1)
        return Result(winners, tuple(int(slots[at]) for at in layout.scores))

    def outcomes(self) -> list[tuple[Outcome, Fraction]]:
        """Return each outcome with its probability, or an empty list if this is not a chance node."""
        weighted = self.weighted_outcomes()
        total = sum([weight for _, weight in weighted])
        return [(outcome, _odds(weight, total)) for outcome, weight in weighted]

    def weighted_outcomes(self) -> list[tuple[Outcome, int]]:
        """Return each outcome with a whole number as its weight. This is far cheaper than `outcomes`."""
        if self._outcomes is None:
            self._outcomes = self.game.chances.at(self.snapshot) if self.is_chance else []
        return self._outcomes

    def options(self, seat: int) -> list[Option]:
        """Return the seat's options, or an empty list if the seat owes no choice."""
        snapshot = self.snapshot
        if seat != snapshot.seat or seat == UNKNOWN_SEAT:
            snapshot = self.snapshot_for(seat)
            if seat not in self.to_move:
                return []
        choice, options = (self.game, snapshot, seat), []
        for place in range(snapshot.count):
            option = Option()
            option.choice, option.place = choice, place
            options.append(option)
        return options

    def lookalikes(self, option: Option) -> list[Encoding]:
        """Return the options that look the same as this one to its chooser.

        If the option takes a face-down piece from a pile, chance then picks among these, with an outcome for each.
        """
        return face_down.lookalikes(self.encodings(option.seat), option.encoding)

    def mask(self, seat: int, chosen: Sequence[int] = ()) -> npt.NDArray[np.bool_]:
        """Return a mask of the option numbers that the seat can give next, after any parts that it has `chosen`."""
        snapshot, numbering = self.snapshot_for(seat), self.game.numbering
        return numbering.mask(numbering.following(snapshot, chosen) if seat in self.to_move else ())

    def encodings(self, seat: int) -> list[Encoding]:
        """Return the encoded options of a seat that is to move. This is far cheaper than `options`."""
        return self.snapshot_for(seat).options or []

    def text(self, seat: int, which: ChoiceText) -> list[Node]:
        """Return the prompt or the refusals of the choice that a seat owes."""
        return _text(self.game, self.snapshot_for(seat), which)

    def apply(self, move: Option | Outcome) -> State:
        """Return the state after a move. No events are wanted, so compiled code can make it once that is ready."""
        warming, snapshot = self.game.warming, self.snapshot
        if not warming:
            return step(self, move)[0]
        if warming.after and not self.branches:
            is_own = type(move) is Option and move.choice[1] is snapshot
            answer = move.place if is_own else _short_answer(self, move)  # type: ignore[union-attr]
            if answer is not None and (after := warming.after(snapshot, answer)):
                return State(self.game, after)
        began = time.perf_counter()
        state = step(self, move)[0]
        warming.note(time.perf_counter() - began)
        return state

    def view(self, seat: int | None = None) -> views.View:
        """Return what a seat knows, or what everyone knows if the seat is None."""
        return views.view(self, seat)

    @property
    def chance(self) -> Chance:
        """Return the description of what is rolled or drawn at this chance node."""
        return self.game.chance(self.snapshot.index)

    def decision(self, seat: int) -> Decision:
        """Return the description of the choice that a seat owes."""
        return self.game.decision(self.snapshot_for(seat).index)

    @property
    def span(self) -> Span:
        """Return the place in the rules at which this state rests."""
        if self.is_chance:
            return self.chance.span
        return self.decision(self.to_move[0]).span if self.to_move else self.game.model.play.span

    def snapshot_for(self, seat: int | None) -> Snapshot:
        """Return the seat's own snapshot in a sealed block. Elsewhere, every seat has the same snapshot."""
        if seat is None:
            return self.snapshot
        self.game.check_seat(seat)
        return self.branches.get(seat, self.snapshot)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State) or _state_key(self) != _state_key(other):
            return False
        return self.game is other.game or _identity(self.game) == _identity(other.game)

    def __hash__(self) -> int:
        return hash(_state_key(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self.game, self.snapshot, self.branches)

    def __deepcopy__(self, memo: object) -> State:
        return self

    def __repr__(self) -> str:
        if self.is_over:
            due = "over"
        elif self.is_chance:
            due = "at chance"
        else:
            due = f"with {list(self.to_move)} to move"
        return f"<State of {self.game.title!r}, {due}>"


def _state_key(state: State) -> tuple[Slots, tuple[tuple[Encoding, ...], ...]]:
    return state.snapshot.slots, tuple(branch.answers for branch in state.branches.values())


def _identity(game: CompiledGame) -> object:
    """Return a value that is equal for any two loadings of the same game."""
    return list(game.files.copies.texts.values()), game.settings, game.players


def guarded(game: CompiledGame, run: Callable[[], T], events: Events | None = None) -> T:
    """Call `run`, and turn a failure of core code into a PlayError that gives away no secret."""
    try:
        return run()
    except Failure as failure:
        fault = explained(failure, game.lowered, game.wording, game.everyone)
        if not isinstance(failure, Overworked):  # passing the limit on work leaves too many events to read
            fault.events = game.gather(events or ())
        raise fault from None


def _text(game: CompiledGame, snapshot: Snapshot, which: ChoiceText, option: Encoding = ()) -> list[Node]:
    return game.gather(guarded(game, lambda: game.machine.text(snapshot.slots, which, option)))


def action_name(decision: Decision, index: int) -> str:
    """Return the name of the action with this index, which is the first field of an option's encoding."""
    return decision.actions[index].name if index >= 0 else DECLINE


def begin(game: CompiledGame) -> tuple[State, Events]:
    return resume(game, game.program.start, 0)


def step(state: State, move: Option | Outcome) -> tuple[State, Events]:
    """Check that the move can be made, and return the next state with the events on the way to it."""
    if isinstance(move, Outcome) and _can_come(state, move):
        return resume(state.game, state.snapshot.slots, move.answer)
    if isinstance(move, Option) and _is_offered(state, move):
        return choose(state, move.seat, move.encoding)
    if state.is_over:
        advice = "the game is over"
    elif state.is_chance:
        advice = "use one of its `outcomes()`"
    else:
        advice = "use one of its `options(seat)`"
    raise UsageError(f"{move!r} is not a move from this state: {advice}.")


def _short_answer(state: State, move: Option | Outcome) -> int | None:
    """Return an outcome's answer or an option's place among the state's own, or None if the move cannot be made."""
    if isinstance(move, Outcome):
        return move.answer if _can_come(state, move) else None
    is_offered = isinstance(move, Option) and _is_offered(state, move)
    return state.encodings(move.seat).index(move.encoding) if is_offered else None


def _can_come(state: State, outcome: Outcome) -> bool:
    return any(
        each is outcome or (each.answer == outcome.answer and each == outcome) for each, _ in state.weighted_outcomes()
    )


def _is_offered(state: State, option: Option) -> bool:
    if option.seat not in state.to_move or option.encoding not in state.encodings(option.seat):
        return False
    # At another choice, the same encoding can stand for another action.
    return action_name(state.decision(option.seat), option.encoding[0]) == option.action


def choose(state: State, seat: int, option: Encoding, meter: Meter | None = None) -> tuple[State, Events]:
    """Take one of a seat's options without checking it, and return the next state with the events on the way."""
    game = state.game
    if not state.branches:
        return resume(game, state.snapshot.slots, option, meter)
    branch = state.branches[seat]
    branches = {**state.branches, seat: _branch(game, branch.slots, option, (*branch.answers, option), costs.meter())}
    if any(each.options for each in branches.values()):
        return State(game, state.snapshot, branches), []
    slots, events, work = list(state.snapshot.slots), Events(), meter or costs.meter()

    def run() -> State:
        options = _unseal(game, slots, branches, events, work)
        return _settle(game, slots, options, events, work)

    return guarded(game, run, events), events


def resume(game: CompiledGame, start: Slots, answer: Answer, meter: Meter | None = None) -> tuple[State, Events]:
    """Answer the pause at which `start` rests, and play on to the next choice, chance node or end."""
    slots, events, work = list(start), Events(), meter or costs.meter()

    def run() -> State:
        options = game.machine.resume(slots, answer, events.append, work)
        return _settle(game, slots, options, events, work)

    return guarded(game, run, events), events


def _branch(game: CompiledGame, start: Slots, answer: Answer, answers: tuple[Encoding, ...], work: Meter) -> Snapshot:
    """Play on one seat's part of a sealed block, in a copy of the slots. Its events wait until `_unseal` replays it."""
    slots = list(start)
    work[0] -= len(slots) // costs.SLOTS_PER_UNIT
    options = guarded(game, lambda: game.machine.resume(slots, answer, ignore_event, work))
    return Snapshot(tuple(slots), options, answers)


def open_branches(game: CompiledGame, slots: Slots, work: Meter | None = None) -> dict[int, Snapshot]:
    """Run each seat's part of a sealed block up to its first choice, and return the snapshots by seat."""
    seal = game.program.pauses[slots[0]]
    assert isinstance(seal, c.Seal)
    pending = game.machine.evaluate(slots, seal.pending)
    work = work or costs.meter()
    return {seat: _branch(game, slots, seat, (), work) for seat in range(game.players) if pending >> seat & 1}


def _unseal(
    game: CompiledGame, slots: list[int], branches: Mapping[int, Snapshot], events: Events, work: Meter
) -> list[Encoding] | None:
    """Replay every seat's answers in seat order, and go on past the sealed block. Return the options of any choice."""
    for seat, branch in branches.items():
        game.machine.resume(slots, seat, events.append, work)
        for answer in branch.answers:
            game.machine.resume(slots, answer, events.append, work)
    return game.machine.resume(slots, 0, events.append, work)


def _settle(game: CompiledGame, slots: list[int], options: list[Encoding] | None, events: Events, work: Meter) -> State:
    """Play on through the pauses at which nobody has anything to decide, and return the state that is reached."""
    machine, model = game.machine, game.model
    for _ in range(model.turn_limit + 2):
        work[0] -= costs.TURN
        if work[0] < costs.LAST_TURN:
            raise overworked((model.turn or model.play).span)
        pause = game.program.pauses[slots[0]]
        if isinstance(pause, c.Turn):
            events.append((TURN, slots[game.layout.active]))
            options = machine.resume(slots, 0, events.append, work)
            continue
        reached = tuple(slots)
        if not isinstance(pause, c.Seal):
            return State(game, Snapshot(reached, options))
        branches = open_branches(game, reached, work)
        if any(branch.options for branch in branches.values()):
            return State(game, Snapshot(reached), branches)
        options = _unseal(game, slots, branches, events, work)
    message = f"{model.turn_limit:,} turns have passed with no choice and no chance, so this game does not end"
    raise Unending(
        Diagnostic(message, (model.turn or model.play).span, "If it really is that long, raise its `limit`.")
    )
