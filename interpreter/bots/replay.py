"""Plays an imagined game from one moment of a seat's history to the next, so that the seat would notice no difference.

That stretch is a *leg*: a choice, and the chance that follows it. The seat's own answer is known. The other moves are
found by a depth-first search, which tries first what a *script* says: the steps of an earlier try at the same leg.
"""

from __future__ import annotations

import copy
import functools
import math
import operator
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import Factory, define, frozen

from gdl import limits
from gdl import model as m
from gdl.model.types import Piece

from ..core.program import Pick
from ..core.reference import Answer, Events, Failure
from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from ..runtime.history import Heard, Listener, Observation, is_moment
from ..runtime.state import State, begin, choose, resume
from .probing import Recording, Remembering, stores
from .sight import Sight, differences, pieces_in

Value = tuple[int, ...]  # an option's encoding, or what tells an outcome from the others
_DEAD_ENDS = 5  # after which the search of a leg gives up
_SEALED_TRIES = 12  # for each answer in a sealed block
_MANY_OPTIONS = 40  # of more, those with the pieces that the seat saw are tried first
_MOST_REMEMBERED = 5_000  # runs of events, with what the seat hears of them
_STEP_COST = 1_500  # of masking and comparing a state, beside `_SLOT_COST` for each slot
_SLOT_COST = 1
_CORE_COST = 0.2  # for each unit of the core's own count
_LEAST_WORK = 1_000_000  # of those units, that a step may take however little is left


class Spent(Exception):
    """The budget has run out."""


@define
class Budget:
    """Work is counted, so that results follow from the seed. A unit is about 40 nanoseconds."""

    work: float
    deadline: float = math.inf

    def spend(self, work: float) -> None:
        self.work -= work
        if self.work < 0 or time.monotonic() > self.deadline:
            raise Spent


class Move(NamedTuple):
    value: Value
    answer: Answer
    weight: int


class Step(NamedTuple):
    """A move that was made in an imagined game."""

    pause: int
    mover: int | None  # None for chance
    value: Value
    probability: float  # if the other seats choose at random
    writes: Mapping[int, int]  # the slots that it changed and the seat cannot see, with their new values


@frozen(eq=False)
class Leg:
    steps: tuple[Step, ...]
    state: State  # at its end


Script = Sequence[Step]
Ranking = Callable[[Script, State, int | None, Move], float]  # of a move after these steps; the highest goes first


@define
class Target:
    """A moment that a leg must arrive at, and what has been learned of how to get there."""

    observation: Observation
    pieces: Counter[tuple[m.Sort, int]]  # those that were named or came into sight on the way
    solved: Script | None = None  # in the first world that got there
    fitted: dict[int, set[Value]] = Factory(lambda: defaultdict(set))  # moves, by their place in the leg
    failed: dict[int, set[Value]] = Factory(lambda: defaultdict(set))  # those that did not fit where another did
    least_stray: dict[int, int] = Factory(dict)  # for a place where every outcome seems to lead away from the view
    label_slots: dict[int, tuple[int, ...]] = Factory(dict)  # by pause: the slots that its words were seen to read
    labelled: set[object] = Factory(set)  # what those slots held, and the options, where the words were right

    @property
    def piece_codes(self) -> set[int]:
        return {code for _, code in self.pieces}

    def may_vary(self, place: int) -> bool:
        """Whether the step at that place may have been unseen: two moves have fitted there, or none has failed."""
        return len(self.fitted[place]) > 1 or not self.failed[place]


@define
class _Node:
    """A state on the search's path, and the moves from it that are left to try."""

    state: State
    heard: int  # how much of what the seat heard on this leg has been heard
    step: Step | None  # that led here
    mover: int | None = None
    total: int = 1  # weight of its moves
    left: Iterator[Move] = Factory(lambda: iter(()))
    tried: list[Value] = Factory(list)


class Replay:
    def __init__(self, game: CompiledGame, seat: int) -> None:
        self.sight, self.listener = Sight(game, seat), Listener(game, seat)
        self._machine = Remembering(game.program, seat, self.sight.place_of)
        self.game, self.seat = copy.copy(game), seat  # its states have to be given back their own game
        self.game.machine = self._machine
        self.targets: list[Target] = []
        self.budget = Budget(math.inf)
        self.is_learning = True  # if not, what it finds out is not kept
        self._stored: dict[tuple[object, ...], list[int]] = {}
        self.start, opening = begin(self.game)
        self._opening = len(self.listener.heard(self.listener.nodes(opening)))
        self._heard = functools.lru_cache(_MOST_REMEMBERED)(lambda run: self.listener.heard(self.listener.nodes(run)))
        self.step_cost = _STEP_COST + _SLOT_COST * len(game.program.start)

    def begin(self, budget: Budget, is_learning: bool) -> None:
        """A spell of work."""
        self.budget, self.is_learning, self._machine.is_learning = budget, is_learning, is_learning

    def add(self, observation: Observation) -> None:
        """The next moment of the history."""
        now, before = observation.moment.view.slots, self.view_slots(len(self.targets) - 1)
        in_sight = pieces_in(self.sight.seen, before)
        pieces = pieces_in(self.sight.seen, now) - in_sight
        for place in self.sight.unseen:
            pieces |= pieces_in([place], now) - pieces_in([place], before) - in_sight
        named = [(each.type.sort, each.code) for each in observation.mentioned if isinstance(each.type, Piece)]
        pieces |= Counter(dict.fromkeys([piece for piece in named if piece[1] >= 0], 1)) - in_sight
        self.targets.append(Target(observation, pieces))

    def view_slots(self, moment: int) -> tuple[int, ...]:
        """Before the first moment, those of the start."""
        if moment < 0:
            return self.sight.masked(self.game.program.start)
        return self.targets[moment].observation.moment.view.slots

    # Moves

    def mover(self, state: State) -> int | None:
        """In a sealed block the seat answers first, and then the others in order."""
        to_move = state.to_move
        return self.seat if self.seat in to_move else next(iter(to_move), None)

    def moves(self, state: State, mover: int | None, target: Target) -> list[Move]:
        if mover is None:
            outcomes = self.game.machine.outcomes(state.snapshot.slots)
            return [Move(each.values, each.answer, each.weight) for each in outcomes]
        options = state.encodings(mover)
        if mover == self.seat:
            own = target.observation.answer
            options = [] if own is None else options[own : own + 1]
        return [Move(each, each, 1) for each in options]

    def drawn_sort(self, pause: int) -> m.Sort | None:
        """If that pause is a draw or a pick of a piece."""
        chance = self.game.lowered.chances.get(self.game.program.pauses[pause])
        return chance.type.sort if chance and isinstance(chance.type, Piece) else None

    def _play(self, state: State, mover: int | None, move: Move) -> tuple[State, Events] | None:
        """None if the rules break down."""
        self.budget.spend(self.step_cost)
        allowed = int(min(limits.WORK, self.budget.work / _CORE_COST + _LEAST_WORK))
        meter = [allowed]
        try:
            if mover is None:
                return resume(self.game, state.snapshot.slots, move.answer, meter)
            return choose(state, mover, move.value, meter)
        except PlayError:
            return None
        finally:
            self.budget.work -= (allowed - meter[0]) * _CORE_COST

    def _advance(self, node: _Node, move: Move, target: Target) -> _Node | None:
        """None if the seat would have heard something else, or the rules break down."""
        state, mover = node.state, node.mover
        if not (played := self._play(state, mover, move)):
            return None
        after, events = played
        heard: tuple[Heard, ...] = self._heard(tuple(events)) if events else ()
        if heard != target.observation.heard[node.heard : node.heard + len(heard)]:
            return None
        old, new = state.snapshot_for(mover).slots, after.snapshot_for(mover if state.branches else None).slots
        writes = {at: new[at] for at in differences(old, new, self.sight.secret_runs)}
        if self.sight.has_unseen_values and mover != self.seat and not writes:
            writes = {at: new[at] for at in self._values_set(old, move) if at in self.sight.place_of}
        step = Step(old[0], mover, move.value, move.weight / node.total, writes)
        return _Node(after, node.heard + len(heard), step)

    def _values_set(self, slots: Sequence[int], move: Move) -> list[int]:
        """The values that a move sets, though it may be to what they were, as when a die shows the same again."""
        key = slots[: 1 + self.game.program.frame], slots[self.game.lowered.active], move.value
        if (found := self._stored.get(key)) is None:
            found = [at for at in stores(self.game.program, slots, move.answer) if at in self.sight.value_slots]
            if self.is_learning:
                self._stored[key] = found
        return found

    # Whether it fits

    def _arrives(self, node: _Node, target: Target, loosely: bool) -> bool:
        state, view = node.state, target.observation.moment.view
        if node.heard != len(target.observation.heard) or state.is_over != view.is_over:
            return False
        own = state.snapshot_for(self.seat)
        if own.answers:  # the others answer in their own time
            if self.seat not in view.to_move:
                return False
        elif state.to_move != view.to_move:
            return False
        if self.sight.masked(own.slots) != view.slots:
            return False
        return loosely or self.seat not in view.to_move or self._is_asked_alike(state, target)

    def _is_asked_alike(self, state: State, target: Target) -> bool:
        """Wording options is slow, so it is done again only if something that the words read is different."""
        slots, options = state.snapshot_for(self.seat).slots, tuple(state.encodings(self.seat))
        if len(options) != len(target.observation.asked) - 1:
            return False
        read = target.label_slots.get(slots[0], ())
        if (read, tuple(slots[at] for at in read), options) in target.labelled:
            return True
        recording = Recording(slots)
        self.budget.spend(_STEP_COST * len(options))
        try:
            if self.listener.asked(recording, options) != target.observation.asked:
                return False
        except Failure:
            return False
        if self.is_learning:
            read = target.label_slots[slots[0]] = tuple(recording.read)
            target.labelled.add((read, tuple(slots[at] for at in read), options))
        return True

    def _strays(self, path: list[_Node], move: Move, after: _Node, target: Target) -> int:
        """A guess, in the middle of a leg, at how many things a step has done that the view will not bear out."""
        old, new, wanted = path[-1].state.snapshot.slots, after.state.snapshot.slots, target.observation.moment.view.slots
        strays = 0
        changed = set(differences(old, new, self.sight.seen_runs))
        if isinstance(path[-1].state.pause, Pick):
            changed.update(at for at in self._values_set(old, move) if at not in self.sight.place_of)
        for at in changed:
            if at in self.sight.count_slots:
                strays += not min(old[at], wanted[at]) <= new[at] <= max(old[at], wanted[at])
            else:
                strays += new[at] != wanted[at]
        assert after.step
        sort, code = self.drawn_sort(after.step.pause), after.step.value[0]
        piles = [place for at in after.step.writes if (place := self.sight.place_of[at]) in self.sight.piles]
        if sort and (emptied := [pile for pile in piles if pile.size(new) and not pile.size(wanted)]):
            near = [place for place in self.sight.seen if place.sort is sort and place.owner in (None, emptied[0].owner)]  # it will be seen there
            held = emptied[0].pieces(new).count(code)
            strays += all(place.pieces(wanted).count(code) - place.pieces(new).count(code) < held for place in near)
        elif sort and target.pieces[sort, code] and self.hides_a_piece(after.step):  # leave enough for the seat to see
            steps = [node.step for node in path if node.step and node.step.value == after.step.value]
            found = sum(self.drawn_sort(each.pause) is sort and not self.hides_a_piece(each) for each in steps)
            strays += round(after.step.probability * path[-1].total) <= target.pieces[sort, code] - found
        return strays

    def hides_a_piece(self, step: Step) -> bool:
        """Whether a draw put its piece in a pile or a cell that the seat cannot see."""
        for at, value in step.writes.items():
            place = self.sight.place_of[at]
            if (value > 0 and place in self.sight.piles) or (at in place.cells and value == step.value[0]):
                return True
        return False

    # The search

    def leg(
        self,
        state: State,
        moment: int,
        rng: random.Random,
        script: Script = (),
        ranking: Ranking | None = None,
        loosely: bool = False,
    ) -> Leg | None:
        """Any way from the state to that moment. If it is to fit only `loosely`, the seat's options may differ."""
        target = self.targets[moment]
        if not moment and not state.is_chance:
            return Leg((), state)
        if state.branches and not (script := self._sealed_answers(state, target, rng, script, ranking)):
            return None
        found, was_thorough = self._search(state, moment, rng, script, ranking, loosely)
        if found or was_thorough:
            return found
        if target.solved:
            return self._search(state, moment, rng, target.solved, None, loosely)[0]
        return self._search(state, moment, rng, (), functools.partial(self._as_mentioned, target), loosely)[0]

    def _as_mentioned(self, target: Target, steps: Script, state: State, mover: int | None, move: Move) -> float:
        """Ranks first the moves that are made of what the seat heard named; for chance, in the order that it did."""
        mentioned = target.observation.mentioned
        if mover is not None:
            return len({each.code for each in mentioned}.intersection(move.value[1:]))
        codes = [each.code for each in mentioned if each.type == state.chance.type]
        for step in steps:
            if step.mover is None and step.value[0] in codes and self.game.chance(step.pause).type == state.chance.type:
                codes.remove(step.value[0])
        return -codes.index(move.value[0]) if move.value[0] in codes else -math.inf

    def _sealed_answers(
        self, state: State, target: Target, rng: random.Random, script: Script, ranking: Ranking | None
    ) -> Script:
        """Nothing is heard until all have answered. So each answer in turn is changed for one that fits better."""
        steps, choices, least = self._unsealed(state, target, rng, script, ranking)
        place = 0
        while least and place < len(steps):
            others = choices[place][1:_SEALED_TRIES]
            if len(choices[place]) > _MANY_OPTIONS and (pieces := target.piece_codes):
                most = max(len(pieces.intersection(move.value[1:])) for move in others)
                is_better = most > len(pieces.intersection(steps[place].value[1:]))
                others = [move for move in others if is_better and len(pieces.intersection(move.value[1:])) == most][:1]
            for move in others:
                changed = [*steps[:place], steps[place]._replace(value=move.value), *steps[place + 1 :]]
                tried = self._unsealed(state, target, rng, changed, ranking)
                if tried[2] < least:
                    steps, choices, least = tried
                if not least:
                    break
            place += 1
        return () if least else [*steps, *script[len(steps) :]]

    def _unsealed(
        self, state: State, target: Target, rng: random.Random, script: Script, ranking: Ranking | None
    ) -> tuple[list[Step], list[list[Move]], float]:
        """Plays to the end of a sealed block. Gives the steps, the moves that each had, and how much does not fit."""
        steps, choices = list[Step](), list[list[Move]]()
        while True:
            mover = self.mover(state)
            assert mover is not None
            moves = self.moves(state, mover, target)
            choices.append(list(self._in_order(moves, steps, state, mover, target, rng, script, ranking)))
            if not moves:
                return steps, choices, math.inf
            steps.append(Step(state.snapshot_for(mover).slots[0], mover, choices[-1][0].value, 1, {}))
            if not (played := self._play(state, mover, choices[-1][0])):
                return steps, choices, math.inf
            after, events = played
            arrived = is_moment(state, mover, after, self.seat)
            if arrived or after.is_chance:
                break
            state = after
        misfits = sum(map(operator.ne, self._heard(tuple(events)), target.observation.heard))
        if arrived:
            seen = self.sight.masked(after.snapshot_for(self.seat).slots)
            misfits += len(list(differences(seen, target.observation.moment.view.slots, self.sight.runs)))
        return steps, choices, misfits

    def _search(
        self, state: State, moment: int, rng: random.Random, script: Script, ranking: Ranking | None, loosely: bool
    ) -> tuple[Leg | None, bool]:
        """Also gives whether it went on to the end."""
        target, dead_ends = self.targets[moment], 0
        path = [_Node(state, 0 if moment else self._opening, None)]
        scripted = self._open(path, target, rng, script, ranking)
        while path and dead_ends <= _DEAD_ENDS:
            node, place = path[-1], len(path) - 1
            chosen: _Node | None = None
            fewest = math.inf
            for move in node.left:
                node.tried.append(move.value)
                after = self._advance(node, move, target)
                ends = after and is_moment(node.state, node.mover, after.state, self.seat)
                if after and ends and self._arrives(after, target, loosely):
                    return self._finish([*path, after], target), True
                if not after or ends:
                    if node.state.branches and len(node.tried) > _SEALED_TRIES:
                        return None, False
                    continue
                is_scripted = scripted and len(node.tried) == 1
                strays = 0 if is_scripted or node.mover is not None else self._strays(path, move, after, target)
                if strays < fewest:
                    chosen, fewest = after, strays
                if strays <= target.least_stray.get(place, 0):
                    break
            else:
                if chosen:  # it may be that all stray, as a card does that is turned up and then cleared away
                    assert chosen.step
                    if self.is_learning:
                        target.least_stray[place] = int(fewest)
                    others = [each for each in self.moves(node.state, node.mover, target) if each.value != chosen.step.value]
                    node.left, node.tried = iter(_shuffled(others, rng)), []
            if chosen:
                path.append(chosen)
                scripted = self._open(path, target, rng, script, ranking)
            else:
                path.pop()
                dead_ends += 1
        return None, not path

    def _open(
        self, path: list[_Node], target: Target, rng: random.Random, script: Script, ranking: Ranking | None
    ) -> bool:
        """Lists the moves from the last node. Gives whether the first is the script's."""
        node, place = path[-1], len(path) - 1
        node.mover = self.mover(node.state)
        moves = self.moves(node.state, node.mover, target)
        node.total = sum(move.weight for move in moves)
        steps = [each.step for each in path if each.step]
        node.left = self._in_order(moves, steps, node.state, node.mover, target, rng, script, ranking)
        return place < len(script) and any(move.value == script[place].value for move in moves)

    def _in_order(
        self,
        moves: list[Move],
        steps: Script,
        state: State,
        mover: int | None,
        target: Target,
        rng: random.Random,
        script: Script,
        ranking: Ranking | None,
    ) -> Iterator[Move]:
        """The script's move, and then the rest by their odds. Those that have failed in other worlds come last."""
        place = len(steps)
        wanted = script[place].value if place < len(script) else ()
        first = [move for move in moves if move.value == wanted]
        if wanted and not first and mover is not None and not ranking and moves:
            first = [_nearest(moves, wanted, rng)]
        yield from first
        rest = _shuffled([move for move in moves if move not in first], rng)
        rest.sort(key=lambda move: move.value in target.failed[place])
        if ranking:
            rest.sort(key=lambda move: -ranking(steps[:place], state, mover, move))
        elif mover is not None and len(rest) > _MANY_OPTIONS and (pieces := target.piece_codes):
            rest.sort(key=lambda move: -len(pieces.intersection(move.value[1:])))
        yield from rest

    def _finish(self, path: list[_Node], target: Target) -> Leg:
        steps = tuple(node.step for node in path if node.step)
        if not self.is_learning:
            return Leg(steps, path[-1].state)
        for place, (node, step) in enumerate(zip(path, steps, strict=False)):
            target.fitted[place].add(step.value)
            target.failed[place] = target.failed[place].union(node.tried) - target.fitted[place]
        target.solved = target.solved or steps
        return Leg(steps, path[-1].state)

    def follow(self, state: State, moment: int, rng: random.Random, script: Script) -> Leg | None:
        """Makes just the script's moves, with no search. Where it has none for the pause, one is drawn by its odds."""
        target, steps = self.targets[moment], list[Step]()
        node = _Node(state, 0 if moment else self._opening, None)
        while True:
            node.mover = self.mover(node.state)
            moves = self.moves(node.state, node.mover, target)
            node.total = sum(move.weight for move in moves)
            given = script[len(steps)] if len(steps) < len(script) else None
            if given and given.value and node.mover != self.seat and is_at(given, node.state, node.mover):
                moves = [move for move in moves if move.value == given.value]
            if not moves or not (after := self._advance(node, _shuffled(moves, rng)[0], target)):
                return None
            assert after.step
            steps.append(after.step)
            if is_moment(node.state, node.mover, after.state, self.seat):
                return Leg(tuple(steps), after.state) if self._arrives(after, target, loosely=False) else None
            node = after


def is_at(step: Step, state: State, mover: int | None) -> bool:
    return (step.pause, step.mover) == (state.snapshot_for(mover).slots[0], mover)


def _shuffled(moves: list[Move], rng: random.Random) -> list[Move]:
    """In the order of drawing them by weight, without replacement."""
    return sorted(moves, key=lambda move: rng.expovariate(move.weight)) if len(moves) > 1 else moves


def _nearest(moves: list[Move], wanted: Value, rng: random.Random) -> Move:
    """The option most like one that is no longer on offer, such as a pass with one of its cards changed."""
    fields = set(wanted[1:])
    return max(moves, key=lambda move: (move.value[0] == wanted[0], len(fields.intersection(move.value[1:])), rng.random()))
