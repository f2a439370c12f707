"""Keeps what one seat has seen, heard and done in a match. Like a view, it tells nothing that the seat may not know.

A seat's history has a moment for each time that play waits for a choice. Chance nodes have no moments, since a person
at the table cannot count the rolls and draws that are made in secret. Neither do the other seats' choices in a sealed
block.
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

Heard = str | TurnBegins | tuple[int, ...]  # a line of the story, a new turn, or the codes in a glimpse


@frozen
class Moment:
    """What a user's bot is told about one time that play waited for a choice."""

    view: views.View
    chose: str | None  # the label of the seat's own choice since the moment before, if it made one
    said: tuple[str, ...]  # the lines that the seat has been told since the moment before


@frozen
class Observation:
    """A moment, with the details that a bot's imagined replay of the game must match."""

    moment: Moment
    answer: int | None  # the index of the seat's own choice among its options; an encoding could give away a secret
    heard: tuple[Heard, ...]
    mentioned: tuple[Datum, ...]  # the values that were named in what the seat heard
    asked: tuple[str, ...]  # the prompt and the options' labels, if the seat owes a choice


@frozen
class History:
    seat: int
    observations: tuple[Observation, ...]
    seed: int = field(eq=False)  # the seed of the match
    states: tuple[State, ...] = field(eq=False)  # the true states; read them only through `views.py`

    @property
    def moments(self) -> tuple[Moment, ...]:
        return tuple(each.moment for each in self.observations)


class Listener:
    """Words events for one seat. It ignores what people write on pieces, so the same events always read the same."""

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
                found += list(data([node], self._reader))[2:]  # skip the component's number and copy
        return tuple(found)

    def _reaches(self, node: Node, kind: GroupKind) -> bool:
        return isinstance(node, Group) and node.kind is kind and may_read(self._reader, node)

    def asked(self, slots: Sequence[int], options: Iterable[tuple[int, ...]]) -> tuple[str, ...]:
        """Return the prompt and the options' labels for the choice at which the slots rest."""
        machine = self._game.machine
        texts = [self._wording.text(self.nodes(machine.text(slots, ChoiceText.PROMPT)), self._reader)]
        for option in options:
            label = DECLINE_LABEL if declines(option) else self.nodes(machine.text(slots, ChoiceText.LABEL, option))[0]
            texts.append(self._wording.words(label, self._reader))
        return tuple(texts)


def is_moment(before: State, mover: int | None, after: State, seat: int) -> bool:
    """Return whether a move leads to a moment in this seat's history. A `mover` of None is chance."""
    if before.branches and any(branch.answers for branch in after.branches.values()):  # still in one sealed block
        return mover == seat and seat in after.to_move
    return not after.is_chance


class Witness:
    """Follows a match to build one seat's history. Each call reads only new entries, unless moves were taken back."""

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
        self._state, self._events = begin(self._game)  # the events and the next three fields restart at each moment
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
        elif entry.move:  # the move led to a fault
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
