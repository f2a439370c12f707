"""Plays one game under two sets of rules at once, on the reference interpreter, until they part."""

from __future__ import annotations

from attrs import Factory, define

from gdl import limits

from ...core.reference import Answer, Events
from ...engines.traces import apply_answer
from ...lowering.notices import Landmark
from ...runtime.compiled import CompiledGame
from ...runtime.events import TurnBegins
from ...runtime.faults import PlayError
from ...runtime.match import by_chance, stream
from ...runtime.state import Option, Outcome, State, begin
from ..timing import check_time
from ..watching import MoveSource, Run, Step
from . import differences
from .differences import Aspect, Difference, Line, MoveName, Sight, answer_of, named_moves

_LONGEST_TURN = limits.MOVES_IN_TURN // 10  # moves; stubborn players may stall


@define
class PairedRun(Run):
    """A game under the first rules, as far as the second kept step with it. It holds no states."""

    difference: Difference | None = None
    second_fault: PlayError | None = None
    said: list[str] = Factory(list)  # what was said under both


class _Side:
    """The game under one set of rules. `lines` are those that have not yet been compared."""

    def __init__(self, game: CompiledGame) -> None:
        self.game, self.turns = game, 0
        self.lines: list[Line] = []
        self.landmarks: set[Landmark] = set()
        self.fault: PlayError | None = None
        try:
            self.state, events = begin(game)
            self._take_in(events)
        except PlayError as fault:
            self.fault = fault

    def play(self, answer: Answer) -> None:
        try:
            self.state, events = apply_answer(self.state, answer)
            self._take_in(events)
        except PlayError as fault:
            self.fault = fault

    def moves(self) -> dict[MoveName, Option | Outcome]:
        try:
            return named_moves(self.state)
        except PlayError as fault:  # in a label
            self.fault = fault
            return {}

    def _take_in(self, events: Events) -> None:
        nodes = self.game.gather(events)
        self.lines += differences.lines_of(self.game, nodes)
        self.turns += sum(isinstance(node, TurnBegins) for node in nodes)
        self.landmarks.update(node for node in nodes if isinstance(node, Landmark))

    def is_at_chance_other_than(self, names: set[str]) -> bool:
        return not self.fault and self.state.is_chance and self.state.chance.name not in names


class Pair:
    """Two sets of rules, for the same number of players.

    Chance that only one of them has is no difference until something comes of it, so that side goes through it alone.
    """

    def __init__(self, first: CompiledGame, second: CompiledGame) -> None:
        self.first, self.second = first, second
        self._sight = Sight(first, second)
        ours, theirs = ({each.name for each in game.lowered.chances.values()} for game in (first, second))
        self._shared_chance = ours & theirs

    def play(self, source: MoveSource, turn_limit: int) -> PairedRun:
        """`source` answers for the first rules. The same move, by its name, is made under the second."""
        run, first, second = PairedRun(self.first), _Side(self.first), _Side(self.second)
        run.landmarks = first.landmarks
        moves_in_turn, own_chance = 0, stream(0, "the second's own chance")
        while moves_in_turn < _LONGEST_TURN:
            check_time()
            moves_in_turn += 1
            if second.is_at_chance_other_than(self._shared_chance):
                second.play(by_chance(second.state, own_chance).answer)
                continue
            is_alone = first.is_at_chance_other_than(self._shared_chance)
            ours, theirs = ({}, {}) if is_alone else self._compare(run, first, second)
            if run.difference or not (is_alone or ours):
                break
            if first.turns > run.turns:
                run.turns, moves_in_turn = first.turns, 0
            answer = source(first.state, run.turns) if run.turns <= turn_limit else None
            if answer is None:
                break
            run.steps.append(Step(run.turns, answer))
            if not is_alone:
                second.play(answer_of(theirs[_name_of(first.state, answer, ours)]))
            first.play(answer)
        if run.difference and run.difference.aspect in (Aspect.OFFERED, Aspect.CHANCE):
            run.turns = first.turns
        return run

    def _compare(
        self, run: PairedRun, first: _Side, second: _Side
    ) -> tuple[dict[MoveName, Option | Outcome], dict[MoveName, Option | Outcome]]:
        """Notes the first difference in the run. Gives the moves of each side, if play can go on."""
        ours, theirs = ({} if side.fault or side.state.is_over else side.moves() for side in (first, second))
        if first.fault or second.fault:
            run.second_fault = second.fault
            if not (first.fault and second.fault):
                run.difference = Difference(Aspect.ERROR, _fate(first), _fate(second))
            return {}, {}
        for one, other in zip(first.lines, second.lines, strict=False):
            if one != other:
                break
            if one.audience is not None:
                run.said.append(one.text)
        run.options += len(ours)
        is_on_show = not first.state.is_chance or first.turns > run.turns
        run.difference = (
            differences.in_story(first.state, first.lines, second.state, second.lines)
            or differences.in_what_is_due(first.state, second.state)
            or (self._sight.compare(first.state, second.state) if is_on_show else None)
            or differences.in_moves(first.state, second.state, ours, theirs)
        )
        first.lines, second.lines = [], []
        return ours, theirs


def _fate(side: _Side) -> str:
    return f"play stops with an error: {side.fault.unmasked.message}" if side.fault else "play goes on"


def _name_of(state: State, answer: Answer, moves: dict[MoveName, Option | Outcome]) -> MoveName:
    for name, move in moves.items():
        if answer_of(move) == answer:
            return name
    # Several answers can stand for one outcome, which is listed under the first of them.
    assert isinstance(answer, int)
    picks = state.game.machine.picks(state.snapshot.slots)
    return _name_of(state, picks.index(picks[answer]), moves)
