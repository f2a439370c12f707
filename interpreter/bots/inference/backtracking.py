"""Finds a leg: moves that lead from an imagined state to the next moment, and match what the seat saw and heard.

The seat's own answer is known. The other moves are found by a depth-first search, which tries a script's moves first.
"""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Iterator
from typing import NamedTuple

from attrs import Factory, define

from ...core.program import Pick
from ...runtime.history import is_moment
from ...runtime.layout import differences
from ...runtime.state import State
from .legs import ImaginedMove, Leg, Move, Ranking, Script, Value, by_odds
from .replay import Reached, Replay

_DEAD_ENDS = 5  # a search gives up after this many dead ends
_SEALED_TRIES = 12  # the most moves that are tried for each answer in a sealed block
_FEW_MOVES = 12  # among more moves than this, those that the seat heard named are tried early
_MANY_OPTIONS = 40  # among more options than this, those with the pieces that the seat saw are tried first


@define
class _Node:
    """A state on the search's current path, with the moves that can be made from it."""

    here: Reached
    mover: int | None
    moves: list[Move]
    left: Iterator[Move]  # the moves that have not been tried yet
    is_scripted: bool  # whether the first move to try is the script's
    tried: list[Value] = Factory(list)
    has_settled: bool = False  # whether it has already accepted a move that strays from the view

    @property
    def total(self) -> int:
        return sum(move.weight for move in self.moves)


class _Unsealing(NamedTuple):
    """One try at the answers in a sealed block."""

    steps: list[ImaginedMove]
    choices: list[list[Move]]  # the moves that were possible at each step, in the order to try them
    misfits: float


class Backtracking:
    """The search for the leg to one moment. With `loosely`, the seat's options at the leg's end need not match."""

    def __init__(
        self, replay: Replay, moment: int, rng: random.Random, ranking: Ranking | None = None, loosely: bool = False
    ) -> None:
        self._replay, self._sight, self._moment, self._target = replay, replay.sight, moment, replay.targets[moment]
        self._rng, self._ranking, self._loosely = rng, ranking, loosely

    def leg(self, state: State, script: Script = ()) -> Leg | None:
        if not self._moment and not state.is_chance:
            return Leg((), state)
        if state.branches and not (script := self._sealed_answers(state, script)):
            return None
        found, was_thorough = self._search(state, script)
        if found or was_thorough:
            return found
        self._ranking = self._as_mentioned
        return self._search(state, self._target.solved or (script if state.branches else ()))[0]

    def _search(self, state: State, script: Script) -> tuple[Leg | None, bool]:
        """Return a leg or None, and whether the search ran to its end without giving up."""
        path, dead_ends = [self._node(self._replay.setting_out(state, self._moment), [], script)], 0
        while path and dead_ends <= _DEAD_ENDS:
            steps = [node.here.step for node in path if node.here.step]
            if not (after := self._next(path[-1], steps)):
                if path.pop().here.state.branches:
                    dead_ends += _DEAD_ENDS // 2
                dead_ends += 1
                continue
            assert after.step
            steps.append(after.step)
            if after.is_moment:
                self._learn(path, steps)
                return Leg(tuple(steps), after.state), True
            path.append(self._node(after, steps, script))
        return None, not path

    def _node(self, here: Reached, steps: Script, script: Script) -> _Node:
        mover = self._replay.mover(here.state)
        moves = self._replay.moves(here.state, mover, self._target)
        is_scripted = len(steps) < len(script) and any(move.value == script[len(steps)].value for move in moves)
        return _Node(here, mover, moves, self._in_order(moves, steps, here.state, mover, script), is_scripted)

    def _next(self, node: _Node, steps: Script) -> Reached | None:
        """Make the node's next move that fits so far, and return where it leads, or None if there is none.

        At a chance node, prefer the outcome that strays least from the seat's next view.
        """
        replay, target, total = self._replay, self._target, node.total
        best, fewest = None, math.inf
        for move in node.left:
            node.tried.append(move.value)
            if node.here.state.branches and len(node.tried) > _SEALED_TRIES:
                return None
            after = replay.advance(node.here, node.mover, move, total, target)
            if not after or (after.is_moment and not replay.fits(after, target, self._loosely)):
                continue
            if after.is_moment or node.mover is not None or (node.is_scripted and len(node.tried) == 1):
                return after
            strays = self._strays(node, move, after, steps)
            if strays <= target.least_stray.get(len(steps), 0):
                return after
            if strays < fewest:
                best, fewest = after, strays
        # Every outcome strays, as when a card is turned up and then cleared away.
        if best and best.step and not node.has_settled:
            node.has_settled = True
            if replay.is_learning:
                target.least_stray[len(steps)] = int(fewest)
            others = [move for move in node.moves if move.value != best.step.value]
            node.left, node.tried, node.is_scripted = iter(by_odds(others, self._rng)), [], False
        return best

    def _learn(self, path: list[_Node], steps: Script) -> None:
        target = self._target
        if self._replay.is_learning:
            for place, (node, step) in enumerate(zip(path, steps, strict=True)):
                target.fitted[place].add(step.value)
                target.failed[place] = target.failed[place].union(node.tried) - target.fitted[place]
            target.solved = target.solved or tuple(steps)

    # The order in which moves are tried

    def _in_order(
        self, moves: list[Move], steps: Script, state: State, mover: int | None, script: Script
    ) -> Iterator[Move]:
        """Yield the script's move, then the rest by their odds. Moves that failed in other worlds tend to come last."""
        steps, ranking = tuple(steps), self._ranking
        wanted = script[len(steps)].value if len(steps) < len(script) else ()
        first = [move for move in moves if move.value == wanted]
        if wanted and moves and mover is not None and not (first or ranking):
            first = [self._nearest(moves, wanted)]
        yield from first
        rest = by_odds([move for move in moves if move not in first], self._rng)
        rest.sort(key=lambda move: move.value in self._target.failed[len(steps)])
        if ranking:
            rest.sort(key=lambda move: -ranking(steps, state, mover, move))
        elif mover is not None and len(rest) > _MANY_OPTIONS and self._target.pieces:
            rest.sort(key=lambda move: -self._pieces_seen(move.value))
        elif len(rest) > _FEW_MOVES:  # if the first move does not fit, the seat probably saw the true one
            named, fields = self._target.named_codes, slice(1) if mover is None else slice(1, None)
            yield rest.pop(0)
            rest.sort(key=lambda move: -len(named.intersection(move.value[fields])))
        yield from rest

    def _pieces_seen(self, option: Value) -> int:
        return len(self._target.piece_codes.intersection(option[1:]))

    def _nearest(self, moves: list[Move], wanted: Value) -> Move:
        """Return the option most like one that is no longer on offer, such as a pass with one card changed."""
        fields = set(wanted[1:])
        return max(
            by_odds(moves, self._rng),
            key=lambda move: (move.value[0] == wanted[0], len(fields.intersection(move.value[1:]))),
        )

    def _as_mentioned(self, steps: Script, state: State, mover: int | None, move: Move) -> float:
        """Rank a move by how much of it the seat heard named. Chance outcomes rank in the order they were named."""
        mentioned, game = self._target.observation.mentioned, self._replay.game
        if mover is not None:
            return len({each.code for each in mentioned}.intersection(move.value[1:]))
        codes = [each.code for each in mentioned if each.type == state.chance.type]
        for step in steps:
            if step.mover is None and step.value[0] in codes and game.chance(step.pause).type == state.chance.type:
                codes.remove(step.value[0])
        return -codes.index(move.value[0]) if move.value[0] in codes else -math.inf

    def _strays(self, node: _Node, move: Move, after: Reached, steps: Script) -> int:
        """Estimate how many of the things that chance has just done conflict with the seat's view at the leg's end."""
        sight, wanted = self._sight, self._target.observation.moment.view.slots
        old, new = node.here.state.snapshot.slots, after.state.snapshot.slots
        changed = set(differences(old, new, sight.seen_runs))
        if isinstance(node.here.state.pause, Pick):
            changed.update(at for at in self._replay.values_set(old, move) if at not in sight.place_of)
        strays = 0
        for at in changed:
            if at in sight.count_slots:
                strays += not min(old[at], wanted[at]) <= new[at] <= max(old[at], wanted[at])
            else:
                strays += new[at] != wanted[at]
        return strays + self._hides_wrongly(move, after, steps)

    def _hides_wrongly(self, move: Move, after: Reached, steps: Script) -> bool:
        """Whether a draw hid a piece that the seat will see elsewhere, or put it in a pile that is shown without it."""
        replay, sight, step, code = self._replay, self._sight, after.step, move.value[0]
        if not (step and (sort := replay.drawn_sort(step.pause)) and replay.hides_a_piece(step)):
            return False
        now, wanted = after.state.snapshot.slots, self._target.observation.moment.view.slots
        for pile in (sight.place_of[at] for at in step.writes):
            if pile in sight.piles and pile.size(now) and not pile.size(wanted):  # the pile is about to be laid out
                near = [place for place in sight.seen if place.sort is sort and place.owner in (None, pile.owner)]
                room = (place.pieces(wanted).count(code) - place.pieces(now).count(code) for place in near)
                return max(room, default=0) < pile.pieces(now).count(code)
        alike = [each for each in steps if each.value == step.value and replay.drawn_sort(each.pause) is sort]
        already_seen = sum(not replay.hides_a_piece(each) for each in alike)
        return move.weight <= self._target.pieces[sort, code] - already_seen

    # Sealed blocks

    def _sealed_answers(self, state: State, script: Script) -> Script:
        """Return a script whose sealed answers fit the history, or an empty script if none is found.

        The seat hears nothing until all have answered, so whole sets of answers are tried. Each answer in turn is
        exchanged for one that fits better.
        """
        best, place = self._unsealed(state, script), 0
        while best.misfits and place < len(best.steps):
            steps, others = best.steps, best.choices[place][1:_SEALED_TRIES]
            if len(best.choices[place]) > _MANY_OPTIONS and self._target.pieces:
                likeliest = max(others, key=lambda move: self._pieces_seen(move.value))
                is_better = self._pieces_seen(likeliest.value) > self._pieces_seen(steps[place].value)
                others = [likeliest] if is_better else []
            for move in others:
                changed = [*steps[:place], steps[place].with_value(move.value), *steps[place + 1 :]]
                best = min(best, self._unsealed(state, changed), key=lambda tried: tried.misfits)
                if not best.misfits:
                    break
            place += 1
        return () if best.misfits else [*best.steps, *script[len(best.steps) :]]

    def _unsealed(self, state: State, script: Script) -> _Unsealing:
        replay, observation = self._replay, self._target.observation
        steps, choices = list[ImaginedMove](), list[list[Move]]()
        while True:
            mover = replay.mover(state)
            moves = list(self._in_order(replay.moves(state, mover, self._target), steps, state, mover, script))
            if not moves:
                return _Unsealing(steps, choices, math.inf)
            choices.append(moves)
            steps.append(ImaginedMove(state.snapshot_for(mover).slots[0], mover, moves[0].value, 1, {}))
            if not (played := replay.play(state, mover, moves[0])):
                return _Unsealing(steps, choices, math.inf)
            after, heard = played
            misfits = sum(map(operator.ne, heard, observation.heard))
            if is_moment(state, mover, after, replay.seat):
                seen = self._sight.masked(after.snapshot_for(replay.seat).slots)
                wrong = differences(seen, observation.moment.view.slots, self._sight.plain + self._sight.secret_runs)
                return _Unsealing(steps, choices, misfits + len(list(wrong)))
            if after.is_chance:
                return _Unsealing(steps, choices, misfits)
            state = after
