"""Plays one game on the reference interpreter, watching for every kind of fault."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from attrs import Factory, define, evolve, frozen

from gdl import limits
from gdl.diagnostics import Diagnostic, listed

from ..bots.sampling import redeal
from ..core.reference import Answer, Events
from ..engines.traces import apply_answer, play_answer
from ..lowering.notices import Landmark
from ..runtime.compiled import CompiledGame
from ..runtime.events import TURN, TurnBegins
from ..runtime.faults import PlayError
from ..runtime.match import Match, stream
from ..runtime.records import Seat
from ..runtime.state import Option, State, begin
from .tables import changed_settings, described

_REDEALS = 2  # at each choice whose options read a secret


@frozen
class Finding:
    """A fault. Two with the same `kind` and place are the same fault."""

    kind: str  # error, property, repetition, stuck, labels, peeking, endless, too long, example, sometimes or unfit
    diagnostic: Diagnostic
    details: tuple[str, ...] = ()
    claim: str = ""

    def same(self, other: Finding | None) -> bool:
        return bool(other and (self.kind, self.claim, _place(self)) == (other.kind, other.claim, _place(other)))


def _place(finding: Finding) -> tuple[str, int] | None:
    span = finding.diagnostic.span
    return (span.source.name, span.start) if span and finding.kind not in ("repetition", "stuck") else None


def finding_of(fault: PlayError) -> Finding:
    details = tuple(dict.fromkeys(fault.details))
    return Finding("property" if fault.claim else "error", fault.unmasked, details, fault.claim)


@frozen
class Step:
    turn: int
    answer: Answer

    @property
    def is_action(self) -> bool:
        """Neither chance nor declining."""
        return not isinstance(self.answer, int) and self.answer[0] >= 0


@define
class Run:
    """A game as far as it was played. `states[i]` is the state before `steps[i]`."""

    game: CompiledGame
    steps: list[Step] = Factory(list)
    states: list[State] = Factory(list)
    turns: int = 0
    finding: Finding | None = None
    landmarks: set[Landmark] = Factory(set)
    later: Sequence[Answer] = ()  # the whole of a game that this is only the start of

    @property
    def size(self) -> tuple[int, int, int]:
        """Smaller is a better story."""
        return self.game.players, self.turns, len(self.steps) + sum(step.is_action for step in self.steps)

    @property
    def answers(self) -> list[Answer]:
        return [step.answer for step in self.steps]

    def match(self) -> Match | None:
        """For a record, with a person in every seat so that it can be stepped into. None if it cannot even start."""
        if not self.states:
            return None
        match = Match(self.game, [Seat(name) for name in self.game.names], 0)
        for step in self.steps:
            play_answer(match, step.answer)
        return match


Player = Callable[[State, int], Answer | None]  # given the turn too; None stops the game


def following(answers: Iterable[Answer]) -> Player:
    left = iter(answers)
    return lambda state, turn: next(left, None)


def heedless(chooser: Callable[[State], Answer]) -> Player:
    """A player who takes no notice of the turn."""
    return lambda state, turn: chooser(state)


def is_sealed(state: State) -> bool:
    return any(branch.answers for branch in state.branches.values())


def watch(game: CompiledGame, player: Player, turn_limit: int, inspect: bool = True, stalling: bool = False) -> Run:
    """With `inspect`, labels and secrets are examined too, which is slow. `stalling` excuses a turn that never ends."""
    run, forced, moves = Run(game), set[State](), 0
    try:
        state, events = begin(game)
        while True:
            started = _note(run, events)
            moves = 0 if started else moves + 1
            run.states.append(state)
            if state.is_over or run.turns > turn_limit or stalling and moves > limits.MOVES_IN_TURN // 10:
                break
            run.finding = _endless(state, forced, moves) or (_inspect(state, len(run.steps)) if inspect else None)
            if run.finding or (given := player(state, run.turns)) is None:
                break
            run.steps.append(Step(run.turns, given))
            state, events = apply_answer(state, given)
    except PlayError as fault:
        run.finding = finding_of(fault)
        if not run.states:  # so there is no story to say who is playing
            table = f"at the start, with {described(game.players, changed_settings(game.model))}"
            run.finding = evolve(run.finding, details=(*run.finding.details, table))
        run.turns += sum(isinstance(event, TurnBegins) for event in fault.events)
    return run


def _note(run: Run, events: Events) -> int:
    tokens = run.game.lowered.tokens
    started = sum(token == TURN for token, _ in events)
    run.turns += started
    run.landmarks.update(mark for at, _ in events if at != TURN and isinstance(mark := tokens[at], Landmark))
    return started


def _endless(state: State, forced: set[State], moves: int) -> Finding | None:
    """`forced` holds the positions since the last that offered more than one way on."""
    if moves > limits.MOVES_IN_TURN:
        message = f"this turn does not end: it has passed {limits.MOVES_IN_TURN:,} choices, rolls and draws"
        return Finding("stuck", Diagnostic(message, state.span))
    ways = state.game.machine.outcomes(state.snapshot.slots) if state.is_chance else state.encodings(state.to_move[0])
    if len(ways or ()) > 1:
        forced.clear()
    elif state in forced:
        message = "this game never ends: a position has come round again, with no choice or chance in between"
        return Finding("repetition", Diagnostic(message, state.span))
    else:
        forced.add(state)
    return None


def _inspect(state: State, seed: int) -> Finding | None:
    if state.is_chance:
        return None
    options = state.options(state.to_move[0])
    labels = Counter(map(str, options))
    return _peeking(state, labels, seed) or _alike_labels(state, options, labels)


def _peeking(state: State, labels: Counter[str], seed: int) -> Finding | None:
    game, seat = state.game, state.to_move[0]
    about = state.decision(seat)
    for attempt in range(_REDEALS if about.reads_secrets else 0):
        try:
            other = redeal(state, seat, stream(seed, attempt), anywhere=False)
            changed = Counter(map(str, other.options(seat))) if other else None if state.branches else Counter[str]()
        except PlayError:
            continue
        if changed is not None and changed != labels:
            message = f"{game.names[seat]}'s options give away a secret: they depend on what is hidden from them"
            sides = {
                "on offer only as the secrets are": labels - changed,
                "on offer if they were otherwise": changed - labels,
            }
            details = tuple(f"{side}: {_some(only)}" for side, only in sides.items() if only)
            hint = "Offer what the player can see, and let the action find out the rest."
            return Finding("peeking", Diagnostic(message, about.span, hint), details)
    return None


def _alike_labels(state: State, options: list[Option], labels: Counter[str]) -> Finding | None:
    label, many = labels.most_common(1)[0]
    if many == 1:
        return None
    alike = [option for option in options if str(option) == label]
    actions = state.decision(state.to_move[0]).actions
    span = next((action.label.span for action in actions if action.name == alike[0].action), state.span)
    hint = "Name in the label whatever tells them apart."
    return Finding(
        "labels", Diagnostic(f'{many} options have one label: "{label}"', span, hint), tuple(map(_parts, alike[:3]))
    )


def _some(labels: Counter[str]) -> str:
    return listed([f'"{label}"' for label in list(labels.elements())[:4]] + ["more"] * (labels.total() > 4))


def _parts(option: Option) -> str:
    return f"{option.action}({', '.join(option.game.wording.words(part, 0) for part in option.parts)})"
