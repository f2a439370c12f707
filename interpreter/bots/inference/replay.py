"""Makes moves in an imagined game, and checks them against a seat's history."""

from __future__ import annotations

import copy
import functools
import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gdl import limits
from gdl import model as m
from gdl.model.types import Piece

from ...core.reference import Failure
from ...runtime.compiled import CompiledGame
from ...runtime.faults import PlayError
from ...runtime.history import Heard, Listener, Observation, is_moment
from ...runtime.layout import differences, pieces_in
from ...runtime.state import State, begin, choose, resume
from .legs import Budget, ImaginedMove, Leg, Move, Script, Target, by_odds
from .probing import Recording, Remembering, stores

_MOST_REMEMBERED = 5_000  # how many runs of events are cached, each with what the seat hears of it
_STEP_COST = 1_500  # the cost of masking and comparing a state, to which 1 is added for each slot
_CORE_COST = 0.2  # the cost of each unit of work that `core/costs.py` counts
_LEAST_WORK = 1_000_000  # a move may take this many of the core's units, however little budget is left


class Reached(NamedTuple):
    """A state part of the way along a leg."""

    state: State
    heard: int  # how many of the things that the seat heard on this leg have been matched
    step: ImaginedMove | None = None  # the move that led here
    is_moment: bool = False


class Replay:
    def __init__(self, game: CompiledGame, seat: int) -> None:
        self.sight, self.listener = game.layout.sight(1 << seat), Listener(game, seat)
        self._value_slots = {at for place in game.layout.all_places() if not place.sort for at in place.cells}
        self._has_unseen_values = any(not place.sort for place in self.sight.unseen)
        self._machine = Remembering(game.program, seat, self.sight.place_of)
        self.game, self.seat = copy.copy(game), seat  # states that leave the search must be given the real game back
        self.game.machine = self._machine
        self.targets: list[Target] = []
        self.budget = Budget(math.inf)
        self.is_learning = True  # if false, nothing that the search finds out is kept
        self._stored: dict[tuple[object, ...], list[int]] = {}
        self.start, opening = begin(self.game)
        self._opening = len(self.listener.heard(self.listener.nodes(opening)))
        self._heard = functools.lru_cache(_MOST_REMEMBERED)(lambda run: self.listener.heard(self.listener.nodes(run)))
        self.step_cost = _STEP_COST + len(game.program.start)

    def begin(self, budget: Budget, is_learning: bool) -> None:
        """Start a spell of work with a new budget."""
        self.budget, self.is_learning, self._machine.is_learning = budget, is_learning, is_learning

    def add(self, observation: Observation) -> None:
        """Add the next moment of the history to the targets."""
        now, before = observation.moment.view.slots, self.view_slots(len(self.targets) - 1)
        in_sight = pieces_in(self.sight.seen, before)
        pieces = pieces_in(self.sight.seen, now) - in_sight
        for place in self.sight.unseen:
            pieces |= pieces_in([place], now) - pieces_in([place], before) - in_sight
        named = [(each.type.sort, each.code) for each in observation.mentioned if isinstance(each.type, Piece)]
        pieces |= Counter(dict.fromkeys([piece for piece in named if piece[1] >= 0], 1)) - in_sight
        self.targets.append(Target(observation, pieces))

    def view_slots(self, moment: int) -> tuple[int, ...]:
        """Return the seat's masked slots at a moment. A negative moment stands for the start of the game."""
        if moment < 0:
            return self.sight.masked(self.game.program.start)
        return self.targets[moment].observation.moment.view.slots

    # Moves

    def mover(self, state: State) -> int | None:
        """Return the seat to move, or None for chance. In a sealed block, the replay's own seat goes first."""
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
        """Return the sort of piece that chance draws or picks at this pause, or None if it brings no piece."""
        chance = self.game.lowered.chances.get(self.game.program.pauses[pause])
        return chance.type.sort if chance and isinstance(chance.type, Piece) else None

    def hides_a_piece(self, step: ImaginedMove) -> bool:
        """Whether a draw put its piece in a pile or a cell that the seat cannot see."""
        for at, value in step.writes.items():
            place = self.sight.place_of[at]
            if (value > 0 and place in self.sight.piles) or (at in place.cells and value == step.value[0]):
                return True
        return False

    def setting_out(self, state: State, moment: int) -> Reached:
        return Reached(state, 0 if moment else self._opening)

    def play(self, state: State, mover: int | None, move: Move) -> tuple[State, tuple[Heard, ...]] | None:
        """Return the state after the move and what the seat hears on the way, or None if the rules raise an error."""
        self.budget.spend(self.step_cost)
        allowed = int(min(limits.WORK, self.budget.work / _CORE_COST + _LEAST_WORK))
        meter = [allowed]
        try:
            if mover is None:
                after, events = resume(self.game, state.snapshot.slots, move.answer, meter)
            else:
                after, events = choose(state, mover, move.value, meter)
        except PlayError:
            return None
        finally:
            self.budget.work -= (allowed - meter[0]) * _CORE_COST
        return after, self._heard(tuple(events))

    def advance(self, here: Reached, mover: int | None, move: Move, total: int, target: Target) -> Reached | None:
        """Make the move and return where it leads, or None if it faults or the seat would have heard something else.

        `total` is the sum of the weights of all the moves that were possible.
        """
        state = here.state
        if not (played := self.play(state, mover, move)):
            return None
        after, heard = played
        if heard != target.observation.heard[here.heard : here.heard + len(heard)]:
            return None
        old, new = state.snapshot_for(mover).slots, after.snapshot_for(mover if state.branches else None).slots
        writes = {at: new[at] for at in differences(old, new, self.sight.secret_runs)}
        if self._has_unseen_values and mover != self.seat and not writes:
            writes = {at: new[at] for at in self.values_set(old, move) if at in self.sight.place_of}
        step = ImaginedMove(old[0], mover, move.value, move.weight / total, writes)
        return Reached(after, here.heard + len(heard), step, is_moment(state, mover, after, self.seat))

    def follow(self, state: State, moment: int, rng: random.Random, script: Script) -> Leg | None:
        """Return the leg that the script's moves make, with no search, or None if that leg does not fit.

        Where the script has no move for a pause, one is drawn by its odds.
        """
        target, steps, here = self.targets[moment], list[ImaginedMove](), self.setting_out(state, moment)
        while not here.is_moment:
            mover = self.mover(here.state)
            moves = self.moves(here.state, mover, target)
            total, pause = sum(move.weight for move in moves), here.state.snapshot_for(mover).slots[0]
            given = script[len(steps)] if len(steps) < len(script) else None
            if given and given.value and mover != self.seat and (given.pause, given.mover) == (pause, mover):
                is_forced = given.probability == 1 and len(moves) == 1  # as with the last card of a deal
                moves = [move for move in moves if is_forced or move.value == given.value]
            if not (moves and (after := self.advance(here, mover, by_odds(moves, rng)[0], total, target))):
                return None
            assert after.step
            steps.append(after.step)
            here = after
        return Leg(tuple(steps), here.state) if self.fits(here, target) else None

    def values_set(self, slots: Sequence[int], move: Move) -> list[int]:
        """Return the slots of the values that a move sets, even to what they were, as when a die repeats its face."""
        key = slots[: 1 + self.game.program.frame], slots[self.game.layout.active], move.value
        if (found := self._stored.get(key)) is None:
            found = [at for at in stores(self.game.program, slots, move.answer) if at in self._value_slots]
            if self.is_learning:
                self._stored[key] = found
        return found

    # Whether a leg fits

    def fits(self, here: Reached, target: Target, loosely: bool = False) -> bool:
        """Whether the state and all that was heard match the target. With `loosely`, the options may differ."""
        state, view = here.state, target.observation.moment.view
        if here.heard != len(target.observation.heard) or state.is_over != view.is_over:
            return False
        own = state.snapshot_for(self.seat)
        if own.answers:  # the others answer in their own time
            if self.seat not in view.to_move:
                return False
        elif state.to_move != view.to_move:
            return False
        if self.sight.masked(own.slots) != view.slots:
            return False
        return loosely or not target.observation.asked or self._is_asked_alike(state, target)

    def _is_asked_alike(self, state: State, target: Target) -> bool:
        """Whether the seat gets the same prompt and labels as it did in the true game.

        Wording options is slow, so it is skipped when the slots that the words read have matched before.
        """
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
