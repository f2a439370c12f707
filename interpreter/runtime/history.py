"""What one seat has seen, heard and done in a match. Like a view, it holds nothing that the seat may not know.

A seat's history has a moment for each time that play waits for a choice. Chance has none, since a person at the table
cannot count the rolls and draws that are made in secret. Nor have the others' choices in a sealed block.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from attrs import field, frozen

from ..core.program import ChoiceText
from ..core.reference import Events, declines
from ..lowering.notices import GroupKind
from . import views, writing
from .compiled import CompiledGame
from .events import Datum, Group, Node, TurnBegins, Wording, data, gather, may_read
from .state import DECLINE_LABEL, State, begin, choose, resume

if TYPE_CHECKING:
    from .match import Entry

Heard = str | TurnBegins | tuple[int, ...]  # a line, a new turn, or the codes of a glimpse


@frozen
class Moment:
    """What a user's bot is told of a time when play waited for a choice."""

    view: views.View
    chose: str | None  # the label of the seat's own choice since the moment before, if it made one
    said: tuple[str, ...]  # the lines that it has been told since then


@frozen
class Observation:
    """A moment, in the form that a replay is checked against."""

    moment: Moment
    answer: int | None  # the place of the seat's own choice among its options, since an encoding can name a secret
    heard: tuple[Heard, ...]
    mentioned: tuple[Datum, ...]  # the values in what it heard
    asked: tuple[str, ...]  # the prompt and the labels, if it owes a choice


@frozen
class History:
    seat: int
    observations: tuple[Observation, ...]
    seed: int = field(eq=False)  # the match's
    states: tuple[State, ...] = field(eq=False)  # the true ones, which may be read only through the gate for secrets

    @property
    def moments(self) -> tuple[Moment, ...]:
        return tuple(each.moment for each in self.observations)


class Listener:
    """Words things for one seat, as they were before anyone wrote on a piece, so that they never change."""

    def __init__(self, game: CompiledGame, seat: int) -> None:
        self._game, self._seat, self._reader = game, seat, 1 << seat
        self._wording = Wording(game.model, game.names)

    def nodes(self, events: Iterable[tuple[int, int]]) -> list[Node]:
        return gather(self._game.lowered.meanings, events, self._wording)

    def heard(self, nodes: Iterable[Node]) -> tuple[Heard, ...]:
        found: list[Heard] = []
        for node in nodes:
            if isinstance(node, TurnBegins):
                found.append(node)
            elif self._reaches(node, GroupKind.SAY):
                found.append(self._wording.words(node, self._reader))
            elif self._reaches(node, GroupKind.GLIMPSE):
                found.append(tuple(each.code for each in data([node], self._reader)))
        return tuple(found)

    def mentioned(self, nodes: Iterable[Node]) -> tuple[Datum, ...]:
        found: list[Datum] = []
        for node in nodes:
            if self._reaches(node, GroupKind.SAY):
                found += data([node], self._reader)
            elif self._reaches(node, GroupKind.GLIMPSE):
                found += list(data([node], self._reader))[2:]  # after the component's number and copy
        return tuple(found)

    def _reaches(self, node: Node, kind: GroupKind) -> bool:
        return isinstance(node, Group) and node.kind is kind and may_read(self._reader, node)

    def asked(self, slots: Sequence[int], options: Iterable[tuple[int, ...]]) -> tuple[str, ...]:
        """The prompt and the labels of the choice that the slots rest at."""
        machine = self._game.machine
        texts = [self._wording.text(self.nodes(machine.text(slots, ChoiceText.PROMPT)), self._reader)]
        for option in options:
            label = DECLINE_LABEL if declines(option) else self.nodes(machine.text(slots, ChoiceText.LABEL, option))[0]
            texts.append(self._wording.words(label, self._reader))
        return tuple(texts)


def is_moment(before: State, mover: int | None, after: State, seat: int) -> bool:
    """Whether a move, by a seat or with None by chance, leads to a moment of this seat's history."""
    if before.branches and any(branch.answers for branch in after.branches.values()):  # the same sealed block
        return mover == seat and seat in after.to_move
    return not after.is_chance


class Witness:
    """Follows a match for one seat. Each call looks only at the entries that are new, unless some were taken back."""

    def __init__(self, game: CompiledGame, seat: int, seed: int) -> None:
        self._game, self._seat, self._seed = game, seat, seed
        self._listener = Listener(game, seat)
        self._has_writing = bool(writing.writable_sorts(game))
        self._lock = threading.Lock()  # a table works out hints in other threads
        self._start_over()

    def _start_over(self) -> None:
        self._followed: list[Entry] = []
        self._observations: list[Observation] = []
        self._states: list[State] = []
        self._state, self._events = begin(self._game)  # the events, like the next three, are since the last moment
        self._said: list[str] = []
        self._answer: int | None = None
        self._chose: str | None = None

    def history(self, entries: Sequence[Entry]) -> History:
        with self._lock:
            count = len(self._followed)
            if count > len(entries) or (count and entries[count - 1] is not self._followed[-1]):
                self._start_over()
            for entry in entries[len(self._followed) :]:
                self._follow(entry)
                self._followed.append(entry)
            return History(self._seat, tuple(self._observations), self._seed, tuple(self._states))

    def _follow(self, entry: Entry) -> None:
        before, mover = self._state, entry.move.seat if entry.move else None
        events = Events()
        if isinstance(entry.answer, int):
            self._state, events = resume(self._game, before.snapshot.slots, entry.answer)
        elif entry.answer is not None:
            assert entry.move and mover is not None
            self._state, events = choose(before, mover, entry.answer)
            if mover == self._seat:
                self._answer, self._chose = before.encodings(mover).index(entry.answer), entry.move.label
        elif entry.move:  # it led to a fault
            return
        self._events += events
        self._said += self._game.wording.story(entry.events, 1 << self._seat)
        if is_moment(before, mover, self._state, self._seat):
            self._observe(self._state)

    def _observe(self, state: State) -> None:
        listener, seat = self._listener, self._seat
        nodes, view = listener.nodes(self._events), state.view(seat)
        asked = (view.prompt, *view.options) if view.options else ()
        if asked and self._has_writing:
            asked = listener.asked(state.snapshot_for(seat).slots, state.encodings(seat))
        observation = Observation(
            moment=Moment(view, self._chose, tuple(self._said)),
            answer=self._answer,
            heard=listener.heard(nodes),
            mentioned=listener.mentioned(nodes),
            asked=asked,
        )
        self._observations.append(observation)
        self._states.append(state)
        self._events, self._said, self._answer, self._chose = [], [], None, None
