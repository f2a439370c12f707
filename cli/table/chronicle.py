"""Follows a match move by move, and keeps what a table must remember beyond the state."""

from __future__ import annotations

import bisect
import math
from collections.abc import Mapping

from attrs import evolve, frozen

from gdl import model as m
from gdl.interpreter.core.reference import Encoding, declines
from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import Datum, Group, Node, TurnBegins, data, groups, may_read
from gdl.interpreter.runtime.match import Entry, Match, as_turn_began
from gdl.interpreter.runtime.state import State
from gdl.interpreter.runtime.views import View, components_view
from gdl.model.types import NONE, PLAYER, Word

from ..display.naming import with_pieces_named
from . import changes


@frozen
class Answer:
    """The word that a seat last chose for a value of its own, and the label of that option.

    With `set my choice = side`, the value is only `first`, but the label said more. So a table shows the label.
    """

    variable: m.Variable
    seat: int
    code: int
    label: Node


Answers = Mapping[tuple[m.Component | None, int | None], Answer]  # by the value that was set, and its seat


@frozen
class Said:
    """A line of the story, not yet worded for any reader."""

    line: Group
    place: int  # of its entry in the match
    turn: int
    active: int  # whose turn that is
    touched: int  # the seats that had something of theirs changed by another's move, as a mask
    named: int  # the seats that any line of that move names, likewise
    touched_openly: int = 0  # those of the touched whose change everyone could see
    is_idle: bool = False  # it tells of a roll that changed nothing but the dice


@frozen
class Roll:
    """The latest face of a die in the middle of the table. It stays in view when the rules have no more use for it."""

    die: m.Die
    code: int
    seat: int  # whose turn it was
    place: int
    turn: int = 0


@frozen
class Moment:
    """A choice that was made."""

    place: int
    before: State


@frozen
class Glimpsed:
    """An event of kind GLIMPSE, and the answers that stood when it came."""

    event: Group
    place: int
    answers: Answers


@frozen
class _Belongings:
    """The codes in each of a seat's components."""

    open: list[list[int]]
    private: list[list[int]]  # as the seat itself sees them


class Chronicle:
    def __init__(self, match: Match) -> None:
        self.match = match
        components = match.game.model.components
        self._dice = {each.name: each for each in components if isinstance(each, m.Die) and each.copies == 1}
        self._start_over()

    def _start_over(self) -> None:
        self.said: list[Said] = []
        self.glimpses: list[Glimpsed] = []
        self.reveals: set[int] = set()  # the places of the entries that unsealed answers, or had a glimpse
        self.sealed_since = 0  # the place of the entry that began the latest sealed block
        self.private_changes: dict[int, int] = {}  # by seat, the place of the latest change to its private things
        self.rolls: dict[m.Component, Roll] = {}
        self.answers: Answers = {}  # replaced, never changed
        self.last_choices: dict[int, Moment] = {}
        self.before_last_choice: State | None = None  # anybody's
        self.first_turn: State | None = None  # kept for the seats that have yet to make a choice
        self._followed: list[Entry] = []
        self._state = next(self.match.states())
        self._belongings = _belongings(self._state)
        self._turn = self._active = 0

    def catch_up(self) -> None:
        """Follow the entries that are new. After an undo, follow the match again from the start."""
        entries, count = self.match.entries, len(self._followed)
        if count > len(entries) or (count and entries[count - 1] is not self._followed[-1]):
            self._start_over()
        if (start := len(self._followed)) < len(entries):
            for place, state in enumerate(self.match.states(start), start):
                self._follow(place, entries[place], state)
                self._followed.append(entries[place])
                self._state = state

    def story(self, reader: int, start: int = 0, stop: float = math.inf) -> list[str]:
        """Return what has been said to the reader between two entries, with chosen answers in their own words."""
        self.catch_up()
        first, last = (bisect.bisect_left(self.said, at, key=lambda said: said.place) for at in (start, stop))
        wording = self.match.game.wording
        return [wording.words(said.line, reader) for said in self.said[first:last] if may_read(reader, said.line)]

    def _follow(self, place: int, entry: Entry, state: State) -> None:
        before, seat = self._state, entry.move.seat if entry.move else None
        is_idle = False
        if seat is not None:
            self.last_choices[seat], self.before_last_choice = Moment(place, before), before
            if len(self.last_choices) == self.match.game.players:
                self.first_turn = None
            if isinstance(entry.answer, tuple) and (answer := _answer_in(before, seat, entry.answer)):
                self.answers = {**self.answers, (answer.variable, seat): answer}
        elif entry.answer is not None and (die := self._dice.get(entry.source)) and die.is_open:
            code = next(each.code for each, _ in before.weighted_outcomes() if each.answer == entry.answer)
            self.rolls[die] = Roll(die, code, self._active, place, self._turn)
            is_idle = bool(groups(entry.events, GroupKind.SAY)) and _only_dice_differ(before, state)
        if before.branches and not state.branches:
            self.reveals.add(place)
        if state.branches and (not before.branches or set(state.to_move) - set(before.to_move)):
            self.sealed_since = place
        touched, openly = self._touched(place, before, state, mover=self._active if seat is None else seat)
        said = data(groups(entry.events, GroupKind.SAY), self.match.game.everyone)
        named = sum({1 << each.code for each in said if each.type is PLAYER and each.code != NONE})
        shown = self._shown_answers(entry, before, state)
        for event in entry.events:
            if isinstance(event, TurnBegins):
                self._turn, self._active, touched = self._turn + 1, event.seat, 0
                if self._turn == 1:
                    self.first_turn = as_turn_began(entry, before, state)
            elif isinstance(event, Group) and event.kind is GroupKind.SAY:
                own = [answer for answer in self.answers.values() if event.value == 1 << answer.seat]
                line = _in_own_words(event, [*shown, *own], self.match.game.everyone)
                line = with_pieces_named(line, self.match.game.wording)
                self.said.append(Said(line, place, self._turn, self._active, touched, named, openly & touched, is_idle))
            elif isinstance(event, Group) and event.kind is GroupKind.GLIMPSE:
                self.glimpses.append(Glimpsed(event, place, self.answers))
                self.reveals.add(place)

    def _touched(self, place: int, before: State, after: State, mover: int) -> tuple[int, int]:
        """Return two masks: the other seats whose things a move has changed, and those where all could see that."""
        old, self._belongings = self._belongings, _belongings(after)
        self.private_changes |= {
            seat: place for seat, new in enumerate(self._belongings) if new.private != old[seat].private
        }
        if before.branches or not self._turn:  # everyone has moved, or the game is still being set up
            return 0, 0
        changed = [seat for seat, new in enumerate(self._belongings) if seat != mover and new != old[seat]]
        openly = [seat for seat in changed if self._belongings[seat].open != old[seat].open]
        return sum(1 << seat for seat in changed), sum(1 << seat for seat in openly)

    def _shown_answers(self, entry: Entry, before: State, after: State) -> list[Answer]:
        """Return the answers that everyone knows by the end of this move.

        To reword a line with any other answer would give that answer away.
        """
        game = self.match.game
        if not self.answers or not groups(entry.events, GroupKind.SAY):
            return []
        glimpses = (each for each in groups(entry.events, GroupKind.GLIMPSE) if may_read(game.everyone, each))
        glimpsed = {tuple(datum.code for datum in data([each], game.everyone)) for each in glimpses}
        views = before.view(), after.view()

        def is_shown(answer: Answer) -> bool:
            number = game.model.components.index(answer.variable)
            in_view = any(view.codes(answer.variable, answer.seat) == [answer.code] for view in views)
            return in_view or (number, answer.seat, answer.code) in glimpsed

        return list(filter(is_shown, self.answers.values()))


def _only_dice_differ(before: State, after: State) -> bool:
    changed = changes.between(components_view(before, None), components_view(after, None))
    return not changed.squares and all(isinstance(component, m.Die) for component, _ in changed.components)


def _belongings(state: State) -> list[_Belongings]:
    """Return what each seat has, as the views give it. A value that lasts only for a phase is left out."""
    owned = [
        each
        for each in state.game.model.components
        if each.owner.copies_per_seat and not (isinstance(each, m.Variable) and each.during)
    ]
    in_the_open, private = [each for each in owned if each.is_open], [each for each in owned if each.is_private]

    def codes(view: View, components: list[m.Component], seat: int) -> list[list[int]]:
        counts = ((each, each.owner.copies_per_seat) for each in components)
        return [view.codes(each, seat * count + at) for each, count in counts for at in range(count)]

    public = components_view(state, None)
    return [
        _Belongings(
            codes(public, in_the_open, seat), codes(components_view(state, seat), private, seat) if private else []
        )
        for seat in range(state.game.players)
    ]


def _answer_in(state: State, seat: int, chosen: Encoding) -> Answer | None:
    """Return the answer that an option gives, if the option only picks a word to keep.

    A label such as "Throw {hand}" contains the word itself, and then the bare word is shown.
    """
    if declines(chosen) or not (variable := _kept_in(state.decision(seat).actions[chosen[0]])):
        return None
    option = next(option for option in state.options(seat) if option.encoding == chosen)
    word = next(data(option.parts, 1 << seat))
    label = option.nodes[0]
    return Answer(variable, seat, word.code, word if word in data([label], 1 << seat) else label)


def _kept_in(action: m.Action) -> m.Variable | None:
    """Return the variable that an action sets to its one chosen part, if that part is a word."""
    if len(action.chosen) != 1 or not isinstance(action.chosen[0].type, Word):
        return None
    layer = action.routine.main
    for statement in layer.body:
        match statement:
            case m.Set(
                target=m.Target(ref=m.Ref(component=m.Variable() as variable, owner=m.Local(var=m.ME))),
                value=m.Local(var=part),
            ) if part is layer.params[-1]:
                return variable
    return None


def _in_own_words(line: Group, answers: list[Answer], reader: int) -> Group:
    """Put an answer's label in place of its word, if the line names only the player who gave that answer."""
    named = {each.code for each in data([line], reader) if each.type is PLAYER}
    labels = {each.code: each.label for each in answers if {each.seat} == named}

    def reworded(node: Node) -> Node:
        if isinstance(node, Datum) and isinstance(node.type, Word):
            return labels.get(node.code, node)
        return evolve(node, parts=tuple(map(reworded, node.parts))) if isinstance(node, Group) else node

    return evolve(line, parts=tuple(map(reworded, line.parts))) if labels else line
