"""Plays one game under two sets of rules at once, on the reference interpreter, until they diverge."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from attrs import Factory, define

from gdl import limits

from ...core import program as c
from ...core.reference import Answer, Events
from ...engines.traces import apply_answer
from ...lowering.notices import Landmark
from ...runtime.compiled import CompiledGame
from ...runtime.events import TurnBegins
from ...runtime.faults import PlayError
from ...runtime.match import by_chance, stream
from ...runtime.state import Option, Outcome, State, answer_of, begin
from ..checked_run import MoveSource, PlayedMove, Run
from ..timing import check_time
from . import differences
from .differences import Aspect, Difference, Line, MoveName, Sight, named_moves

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
            return {} if self.fault or self.state.is_over else named_moves(self.state)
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
    Without `bookkeeping`, neither is a value that only one of them has.
    """

    def __init__(self, first: CompiledGame, second: CompiledGame, bookkeeping: bool = True) -> None:
        self.first, self.second = first, second
        self._sight = Sight(first, second, bookkeeping)
        ours, theirs = ({each.name for each in game.lowered.chances.values()} for game in (first, second))
        self._shared_chance = ours & theirs
        self._coded_alike: dict[tuple[c.Pause, c.Pause], bool] = {}

    def play(self, source: MoveSource, turn_limit: int) -> PairedRun:
        """Play one game. `source` answers under the first rules, and the second make the move of the same name."""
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
            same_move = None if is_alone else self._compare(run, first, second)
            if not (is_alone or same_move):
                break
            if first.turns > run.turns:
                run.turns, moves_in_turn = first.turns, 0
            answer = source(first.state, run.turns) if run.turns <= turn_limit else None
            if answer is None:
                break
            run.moves.append(PlayedMove(run.turns, answer))
            if same_move:
                second.play(same_move(answer))
            first.play(answer)
        if run.difference and run.difference.aspect in (Aspect.OFFERED, Aspect.CHANCE):  # it is in what comes next
            run.turns = first.turns
        return run

    def _compare(self, run: PairedRun, first: _Side, second: _Side) -> Callable[[Answer], Answer] | None:
        """Record any difference in the run. If play can go on, return a map from the first's answers to the second's."""
        is_same_chance = not (first.fault or second.fault) and self._is_same_chance(first.state, second.state)
        ours, theirs = ({} if is_same_chance else side.moves() for side in (first, second))
        if first.fault or second.fault:
            run.second_fault = second.fault
            if not (first.fault and second.fault):
                run.difference = Difference(Aspect.ERROR, _fate(first), _fate(second))
            return None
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
            or (None if is_same_chance else differences.in_moves(first.state, second.state, ours, theirs))
        )
        first.lines, second.lines = [], []
        if run.difference or first.state.is_over:
            return None
        if is_same_chance:
            return lambda answer: answer
        return lambda answer: answer_of(theirs[_name_of(first.state, answer, ours)])

    def _is_same_chance(self, first: State, second: State) -> bool:
        """Return whether two chance nodes have the same codes and weights, which spares naming every card of a deck."""
        if not (first.is_chance and second.is_chance):
            return False
        if (pauses := (first.pause, second.pause)) not in self._coded_alike:
            types = first.chance.type, second.chance.type
            self._coded_alike[pauses] = differences.is_coded_alike(self.first, types[0], self.second, types[1])
        return self._coded_alike[pauses] and _lots(first) == _lots(second)


def _lots(state: State) -> Sequence[object]:
    machine, slots = state.game.machine, state.snapshot.slots
    return machine.draw_weights(slots, state.pause) if isinstance(state.pause, c.Draw) else machine.picks(slots)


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
