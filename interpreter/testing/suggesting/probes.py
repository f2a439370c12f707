"""Watches formulas in play, by adding a `sometimes` line for each to the end of the rule file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from attrs import Factory, define, field, frozen

from gdl.diagnostics import Diagnostic, RulesError
from gdl.model import Model
from gdl.model.types import Type

from ...core.reference import Events
from ...engines.protocol import Policy
from ...engines.reference import PolicyPlayer
from ...engines.traces import apply_answer
from ...lowering.notices import Landmark, LandmarkKind, Typed
from ...runtime.compiled import CompiledGame, Files
from ...runtime.faults import PlayError
from ...runtime.match import stream
from ...runtime.state import begin
from .terms import Moment

_PREFIX = "gdl_probe_"
_SHORTEST_CUT = 1_000  # moves, before which no game is cut short
T = TypeVar("T")


@frozen
class Probe:
    moment: Moment
    formula: str
    names_a_rule: bool = field(default=False, eq=False)  # so an error that it causes can be at that rule's line


@define
class Series:
    """The values that a formula had, each time that its moment came."""

    type: Type
    values: list[int] = Factory(list)


@frozen
class Probed:
    """A game's files, with a line added for each of some probes."""

    files: Files
    root: str  # the file that has the lines
    first_line: int
    probes: Sequence[Probe]

    @classmethod
    def of(cls, files: Files, root: str, probes: Sequence[Probe], form: str) -> Probed:
        """`form` is the condition of each line, with {} in place of the probe's formula."""
        text = files.copies.texts[root] + "\n"
        lines = (
            f"sometimes {_PREFIX}{at}{each.moment.words} = {form.replace('{}', each.formula)}\n"
            for at, each in enumerate(probes)
        )
        return cls(files.with_text(root, text + "".join(lines)), root, text.count("\n") + 1, probes)

    def compiled(self, players: int, settings: Mapping[str, str]) -> CompiledGame:
        """Compile the game so that each probe, which must be a list of one value, reports that value."""
        model = self.files.model(players, settings)
        claims = (entry.declaration for key, entry in model.rules.entries.items() if key.startswith(_PREFIX))
        marks = frozenset(Landmark(LandmarkKind.SOMETIMES, each.key, each.name.span) for each in claims)
        return CompiledGame(self.files, model, testing=True, probed=marks)

    def blamed(self, problems: Iterable[Diagnostic]) -> set[Probe]:
        """Return the probes at whose lines these errors are, or failing that, the probes that name a rule."""
        spans = [span for each in problems for span in (each.span, *(note.span for note in each.notes)) if span]
        places = (span.line - self.first_line for span in spans if span.source.name == self.root)
        found = {self.probes[at] for at in places if 0 <= at < len(self.probes)}
        return found or {each for each in self.probes if each.names_a_rule}

    def marked(self, marks: Iterable[object]) -> set[Probe]:
        return {self.probes[at] for mark in marks if (at := _place_of(mark)) is not None}


def _place_of(mark: object) -> int | None:
    if isinstance(mark, Landmark) and mark.kind is LandmarkKind.SOMETIMES and mark.name.startswith(_PREFIX):
        return int(mark.name.removeprefix(_PREFIX))
    return None


def root_for(files: Files, model: Model) -> str:
    """Return the file in which the probes, and so the suggestions, can stand. A variant for any game cannot name much."""
    return next(name for name in reversed(files.roots) if files.copies.sources[name] not in model.rules.for_any_game)


def random_games(game: CompiledGame, seed: int, moves: int) -> Iterator[Events]:
    """Yield the events of random games, until about that many moves have been made. A game may be cut short."""
    number = 0
    while moves > 0:
        chooser, (state, events) = PolicyPlayer(Policy(), stream(seed, "suggest", number)), begin(game)
        whole = list(events)
        for _ in range(max(moves, _SHORTEST_CUT)):
            if state.is_over:
                break
            state, events = apply_answer(state, chooser(state))
            whole += events
            moves -= 1
        yield whole
        number, moves = number + 1, moves - 1


def dropping_unfit(files: Files, root: str, probes: Sequence[Probe], form: str, use: Callable[[Probed], T]) -> T:
    """Call `use` with the probes added to the files, and again without any that do not load or that fail in play."""
    while True:
        probed = Probed.of(files, root, probes, form)
        try:
            return use(probed)
        except PlayError as fault:  # a formula that fails at one moment would soon fail at another
            unfit = {each.formula for each in probed.blamed([fault.unmasked])}
            kept = [each for each in probes if each.formula not in unfit]
            if not unfit:
                raise
        except RulesError as problem:
            if not (blamed := probed.blamed(problem.diagnostics)):
                raise
            kept = [each for each in probes if each not in blamed]
        probes = kept


def watch(
    files: Files, root: str, players: int, settings: Mapping[str, str], probes: Sequence[Probe], seed: int, moves: int
) -> tuple[CompiledGame, dict[Probe, Series]]:
    """Return the game, and the values of each probe that loads, that never fails, and that is not a constant."""

    def values(probed: Probed) -> tuple[CompiledGame, dict[Probe, Series]]:
        game = probed.compiled(players, settings)
        return game, _values(probed, game, random_games(game, seed, moves))

    return dropping_unfit(files, root, probes, "[{}] is empty", values)


def _values(probed: Probed, game: CompiledGame, games: Iterable[Events]) -> dict[Probe, Series]:
    """A probe emits its landmark, and then its value."""
    meanings = game.lowered.meanings
    places = {index: at for index, each in enumerate(meanings) if (at := _place_of(each)) is not None}
    types = {index: each.type for index, each in enumerate(meanings) if isinstance(each, Typed)}
    found: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for events in games:
        due = None
        for event in events:
            if event[0] in places:
                due = places[event[0]]
            elif due is not None and event[0] in types:
                found[due].append(event)
                due = None
    return {
        probed.probes[at]: Series(types[seen[0][0]], [int(value) for _, value in seen]) for at, seen in found.items()
    }
