"""Plays one game on the reference interpreter, checking for every kind of fault."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from attrs import Factory, define, evolve, frozen

from gdl import limits
from gdl.diagnostics import Diagnostic

from ..core import program as c
from ..core.reference import Answer, Events, declines
from ..engines.traces import apply_answer, play_answer
from ..lowering.notices import Landmark
from ..runtime.clock import Clock
from ..runtime.compiled import CompiledGame
from ..runtime.events import TURN, TurnBegins, turns_begun
from ..runtime.faults import PlayError
from ..runtime.match import Match
from ..runtime.records import Move, Seat
from ..runtime.state import State, begin
from .configurations import changed_settings, described
from .findings import Finding, FindingKind, finding_of
from .inspection import inspect_choice
from .timing import check_time

# So many options cost as much as one move: to list them, and to word their labels too.
_LISTED_PER_MOVE = 50
_WORDED_PER_MOVE = 8


@frozen
class PlayedMove:
    turn: int
    answer: Answer

    @property
    def is_chance(self) -> bool:
        return isinstance(self.answer, int)

    @property
    def is_action(self) -> bool:
        """Whether a player took an action, as opposed to declining or a move of chance."""
        return not isinstance(self.answer, int) and not declines(self.answer)


@define
class Run:
    """A game as far as it was played. `states[i]` is the state before `moves[i]`."""

    game: CompiledGame
    moves: list[PlayedMove] = Factory(list)
    states: list[State] = Factory(list)
    turns: int = 0
    finding: Finding | None = None
    landmarks: set[Landmark] = Factory(set)
    whole_game: Sequence[Answer] = ()  # the answers of a longer game, if this run is only its start
    options: int = 0  # in all its choices

    @property
    def cost(self) -> int:
        """The work of playing it again, in plain moves."""
        return len(self.moves) + self.options // _LISTED_PER_MOVE

    @property
    def size(self) -> tuple[int, int, int]:
        """The players, turns and moves. Of two runs, the one with the smaller size makes the better story."""
        return self.game.players, self.turns, len(self.moves) + sum(move.is_action for move in self.moves)

    @property
    def answers(self) -> list[Answer]:
        return [move.answer for move in self.moves]

    def match(self) -> Match | None:
        """Return a match to save, with a person in every seat so that it can be resumed. None if it cannot start."""
        if not self.states:
            return None
        match = Match(self.game, [Seat(name) for name in self.game.names], 0)
        for move in self.moves:
            play_answer(match, move.answer)
        return match

    def story(self, game: CompiledGame | None = None) -> Match | None:
        """Return a match to tell but never to save. It is quicker than `match`, as it does not look for alike labels."""
        if not self.states:
            return None
        match = Match(game or self.game, [Seat(name) for name in self.game.names], 0)
        for move in self.moves:
            if move.is_chance:
                play_answer(match, move.answer)
                continue
            options = match.state.options(match.state.to_move[0])
            option = next(each for each in options if each.encoding == move.answer)
            match.play(option, Move(option.seat, str(option), 0))
        return match


MoveSource = Callable[[State, int], Answer | None]  # given the turn too; None stops the game


def replaying(answers: Iterable[Answer]) -> MoveSource:
    left = iter(answers)
    return lambda state, turn: next(left, None)


def ignoring_turn(chooser: Callable[[State], Answer]) -> MoveSource:
    return lambda state, turn: chooser(state)


def _option_count(state: State) -> int:
    return len(state.encodings(state.to_move[0])) if state.to_move else 0


def inspection_cost(state: State) -> int:
    """Return the work of inspecting a state, in plain moves. It is mostly that of wording every option's label."""
    return 1 + _option_count(state) // _WORDED_PER_MOVE


def within(effort: int, source: MoveSource) -> MoveSource:
    """Stops an inspected game once it has cost so many plain moves."""

    def bounded(state: State, turn: int) -> Answer | None:
        nonlocal effort
        effort -= inspection_cost(state)
        return source(state, turn) if effort > 0 else None

    return bounded


def has_sealed_answers(state: State) -> bool:
    """Return whether a sealed block is partly answered. No engine can start there, as the slots lack the answers."""
    return any(branch.answers for branch in state.branches.values())


def checked_run(
    game: CompiledGame, source: MoveSource, turn_limit: int, inspect: bool = True, stalling: bool = False
) -> Run:
    """Play a game. `inspect` also checks labels and secrets, which is slow. `stalling` excuses an endless turn."""
    run = Run(game)
    forced: set[State] = set()
    clock = Clock()
    try:
        state, events = begin(game)
        while True:
            check_time()
            clock = clock.after_move(_take_in(run, events))
            run.states.append(state)
            has_stalled = stalling and clock.moves_in_turn > limits.MOVES_IN_TURN // 10
            if state.is_over or run.turns > turn_limit or has_stalled:
                break
            run.options += _option_count(state)
            run.finding = _looping(state, forced, clock)
            if inspect and not run.finding and not state.is_chance:
                run.finding = inspect_choice(state, len(run.moves), run.story)
            if run.finding:
                break
            given = source(state, run.turns)
            if given is None:
                break
            run.moves.append(PlayedMove(run.turns, given))
            state, events = apply_answer(state, given)
    except PlayError as fault:
        run.finding = finding_of(fault)
        if not run.states:  # so there is no story to say who is playing
            where = f"at the start, with {described(game.players, changed_settings(game.model))}"
            run.finding = evolve(run.finding, details=(*run.finding.details, where))
        run.turns += sum(isinstance(event, TurnBegins) for event in fault.events)
    return run


def _take_in(run: Run, events: Events) -> int:
    """Adds the turns and landmarks among the events to the run. Gives how many turns began."""
    started = turns_begun(events)
    run.turns += started
    meanings = [run.game.lowered.meanings[index] for index, _ in events if index != TURN]
    run.landmarks.update(meaning for meaning in meanings if isinstance(meaning, Landmark))
    return started


def _looping(state: State, forced: set[State], clock: Clock) -> Finding | None:
    """Return a finding if play is stuck. `forced` holds the states since the last with more than one way on."""
    if clock.is_stuck:
        message = f"this turn does not end: it has passed {limits.MOVES_IN_TURN:,} choices, rolls and draws"
        return Finding(FindingKind.STUCK, Diagnostic(message, state.span))
    if state.is_chance:
        ways_on = len(state.game.machine.outcomes(state.snapshot.slots))
    else:
        ways_on = len(state.encodings(state.to_move[0]))
    if ways_on > 1:
        forced.clear()
    elif state in forced:
        message = "this game never ends: a position has come round again, with no choice or chance in between"
        return Finding(FindingKind.REPETITION, Diagnostic(message, state.span))
    else:
        forced.add(state)
    return None


def possible(game: CompiledGame) -> set[Landmark]:
    """Return the landmarks that are in a game's code, which leaves out what its settings turn off."""
    program = game.program
    bodies = [program.body, *(procedure.body for procedure in program.procedures)]
    bodies += [each.texts[c.ChoiceText.REFUSALS] for each in program.pauses if isinstance(each, c.Choice)]
    meanings = (game.lowered.meanings[s.meaning] for body in bodies for s in c.walk(body) if isinstance(s, c.Emit))
    return {meaning for meaning in meanings if isinstance(meaning, Landmark)}
