"""An example in the making: its text, and ways to try it out."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from attrs import evolve, frozen

from gdl import limits
from gdl import model as m
from gdl.diagnostics import GdlError
from gdl.loading.ruleset import RuleSet

from ...core.reference import Answer
from ...engines.traces import apply_answer
from ...lowering.choosing.face_down import lookalikes
from ...lowering.notices import PositionSet
from ...runtime.compiled import CompiledGame, Files
from ...runtime.events import Node
from ...runtime.match import waiting_option
from ...runtime.spelling import Speller, quoted
from ...runtime.state import State, begin, choose, resume
from ..examples import due, run_example
from ..findings import Finding

_WIDTH = 110
_TRIAL = "example_on_trial"
_FLAG = "keep_line_"


@frozen
class Cue:
    """A move, as an example names it."""

    seat: int | None  # None for chance
    text: str


@frozen
class Draft:
    """An example that is being written. With no `position`, it plays from the start of the game."""

    players: int
    settings: tuple[m.Setting, ...]  # those that are not at their defaults
    fewest_players: int
    position: tuple[str, ...] | None = None
    script: tuple[Cue, ...] = ()
    checks: tuple[str, ...] = ("expect true",)

    @classmethod
    def for_table(cls, model: m.Model) -> Draft:
        changed = tuple(each for each in model.settings.values() if each.value != each.default)
        return cls(model.players, changed, model.player_counts[0])

    def text(self, name: str, title: str = "") -> str:
        table = [f"{setting.name} = {_written(setting)}" for setting in self.settings]
        if self.players != self.fewest_players:
            table.insert(0, f"players = {self.players}")
        heading = ["example", name]
        if title:
            heading.append(quoted(title))
        if table:
            heading.append(f"with {', '.join(table)}")
        if self.position is None:
            heading.append("from the start")
        body = [*(self.position or ()), *_script_lines(self.script), *self.checks]
        return "\n".join([f"{' '.join(heading)}:", *(f"  {line}" for line in body)])

    def pasted_into(self, files: Files) -> tuple[Files, m.Model]:
        """Return the files with this example added to the last, and their model for its players and settings."""
        name = files.roots[-1]
        pasted = files.with_text(name, f"{files.copies.sources[name].text}\n\n{self.text(_TRIAL)}\n")
        settings = {setting.name: setting.value for setting in self.settings}
        return pasted, pasted.model(self.players, settings)

    def failure(self, files: Files, unchecked: frozenset[str] = frozenset()) -> Finding | None:
        """Run the example as `gdl test` would, and return what fails. Raises GdlError if it does not load."""
        return run_example(*self.pasted_into(files), _TRIAL, unchecked)[0]

    def passes(self, files: Files) -> bool:
        try:
            return not self.failure(files)
        except GdlError:
            return False


def _written(setting: m.Setting) -> str:
    return f"[{setting.value.replace(',', ', ')}]" if setting.several and "," in setting.value else setting.value


def _script_lines(script: Sequence[Cue]) -> Iterator[str]:
    for is_chance, cues in itertools.groupby(script, key=lambda cue: cue.seat is None):
        keyword, line = "chance" if is_chance else "choose", ""
        for cue in cues:
            if line and len(line) + len(cue.text) > _WIDTH:
                yield line
                line = ""
            line = f"{line}, {cue.text}" if line else f"{keyword} {cue.text}"
        yield line


def unused_name(rules: RuleSet, wanted: str, taken: Sequence[str] = ()) -> str:
    in_use = {lexeme.text for file in rules.files.values() for lexeme in file.lexemes} | set(taken)
    names = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in in_use)


@frozen
class Moment:
    """A state, and what happened since the move before."""

    state: State
    nodes: Sequence[Node]


class Stage:
    """A draft's game, compiled once, in which any of the lines of its position can be left out.

    Each line is put under a `pick`, which is then answered as wanted. Raises GdlError if the lines do not load.
    """

    def __init__(self, files: Files, draft: Draft) -> None:
        if draft.position is not None:
            flagged = (
                each
                for at, line in enumerate(draft.position)
                for each in (f"pick {_FLAG}{at} in 0 to 1", f"if {_FLAG}{at} is 1: {line}")
            )
            draft = evolve(draft, position=(f"pick {_FLAG} in 0 to 1", *flagged))
        pasted, model = evolve(draft, script=(), checks=("expect true",)).pasted_into(files)
        self.game = CompiledGame(pasted, model, testing=True, example=model.examples[_TRIAL])
        state, events = begin(self.game)
        self.after_setup = self._play_until(Moment(state, self.game.gather(events)), _is_flag, ())

    def start(self, kept: Sequence[int] = ()) -> Moment:
        """Return the moment at which the script begins, with only these lines of the position. Raises PlayError."""
        return self._play_until(self.after_setup, lambda _: False, kept)

    def _play_until(self, moment: Moment, stop: Callable[[State], bool], kept: Sequence[int]) -> Moment:
        """Play the set-up until `stop` holds. As in any example, each choice or chance goes the first way that it can."""
        wanted = {f"{_FLAG}{at}" for at in kept}
        for _ in range(limits.MOVES_IN_TURN):
            state = moment.state
            if PositionSet() in moment.nodes or state.is_over or stop(state):
                break
            if _is_flag(state):
                state, events = resume(self.game, state.snapshot.slots, int(state.chance.name in wanted))
            elif state.is_chance:
                state, events = apply_answer(state, state.weighted_outcomes()[0][0].answer)
            else:
                state, events = choose(state, due(state), state.encodings(due(state))[0])
            moment = Moment(state, self.game.gather(events))
        return moment


def _is_flag(state: State) -> bool:
    return state.is_chance and state.chance.name.startswith(_FLAG)


def cues_at(state: State) -> dict[Cue, Answer]:
    """Return the moves that a script can make next, with the answer for each."""
    speller = Speller(state.game)
    if state.is_chance:
        return {Cue(None, text): answer for answer, text in reversed(speller.outcomes(state).items())}
    if state.is_over:
        return {}
    options = reversed(state.options(due(state)))  # of several that are written alike, a script takes the first
    return {Cue(option.seat, speller.move(state, option)): option.encoding for option in options}


def play_cue(state: State, cue: Cue) -> Moment | None:
    """Return the moment after a cue, or None if the cue cannot be played here. Raises PlayError."""
    answer = cues_at(state).get(cue)
    if answer is None:
        return None
    if isinstance(answer, int):
        state, events = resume(state.game, state.snapshot.slots, answer)
    else:
        outcome = lookalikes(state.encodings(due(state)), answer).index(answer)
        state, events = choose(state, due(state), answer)
        if state.is_face_down_pick:
            state, more = resume(state.game, state.snapshot.slots, outcome)
            events += more
        while option := waiting_option(state):
            state, more = choose(state, option.seat, option.encoding)
            events += more
    return Moment(state, state.game.gather(events))


def follow(start: Moment, cues: Sequence[Cue]) -> Iterator[tuple[Cue, Moment]]:
    """Plays the cues as far as they go. Sealed choices may have been made in any order, and come in a script's."""
    waiting: dict[int | None, deque[Cue]] = {}
    for cue in cues:
        waiting.setdefault(cue.seat, deque()).append(cue)
    state = start.state
    while not state.is_over and (own := waiting.get(None if state.is_chance else due(state))):
        cue = own.popleft()
        if not (moment := play_cue(state, cue)):
            return
        yield cue, moment
        state = moment.state
