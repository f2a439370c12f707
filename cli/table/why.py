"""Answers `why`: the person names a move, and hears the rule's own reason against it."""

from __future__ import annotations

import enum
from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from gdl.interpreter.runtime.events import Group
from gdl.interpreter.runtime.refusals import refusals
from gdl.interpreter.runtime.state import State
from gdl.model import Action, Board, Model
from gdl.syntax import tree as t

from ..display.naming import option_words
from .moves import Candidate, candidate, has_words, spellings, words


class Kind(enum.Enum):
    OFFERED = "offered"
    FORBIDDEN = "forbidden"  # a rule refuses this very move
    UNAVAILABLE = "unavailable"  # its action has no move here at all


@frozen
class Verdict:
    """What the rules say of one move."""

    kind: Kind
    sentence: str

    @property
    def is_offered(self) -> bool:
        return self.kind is Kind.OFFERED


_MUST = Verdict(Kind.FORBIDDEN, "Not allowed: here the rules say must, not may.")


def candidates(state: State, seat: int, typed: str) -> list[Candidate[Verdict]]:
    """Return the moves that the words after `why` could mean, or else all moves, each with its verdict.

    If the verdicts differ, a table asks which move is meant, part by part.
    """
    verdicts = _verdicts(state, seat)
    return _named(state.game.model, verdicts, typed) or [each for each in verdicts if each.move != _MUST]


def objection(state: State, seat: int, typed: str) -> str:
    """Return why a typed move is not on offer, if there is just one reason."""
    if typed.isdecimal():
        return ""
    reasons = {each.move.sentence for each in _named(state.game.model, _verdicts(state, seat), typed)}
    return reasons.pop() if len(reasons) == 1 else ""


def _words_of(verdict: Candidate[Verdict]) -> list[str]:
    return words(" ".join(part if isinstance(part, str) else " ".join(part) for part in verdict.parts))


def _named(model: Model, verdicts: list[Candidate[Verdict]], typed: str) -> list[Candidate[Verdict]]:
    """Return the moves that the typed words name.

    A move may be refused before all its parts are settled. Then words for the later parts cannot count against it.
    """
    wanted, *others = map(words, spellings(model, typed))
    if found := [
        each for each in verdicts if any(some and has_words(_words_of(each), some) for some in (wanted, *others))
    ]:
        return found
    boards = (each.topology for each in model.components if isinstance(each, Board))
    known = {board.name(at) for board in boards for at in board.squares}
    settled: dict[tuple[object, int], set[str]] = defaultdict(set)  # the words that so many parts of an action can have
    most_parts = max(len(each.parts) for each in verdicts)
    for each in verdicts:
        known.update(_words_of(each))
        for count in range(2, most_parts + 1):
            settled[each.parts[0], count].update(_words_of(evolve(each, parts=each.parts[:count])))

    def fits(verdict: Candidate[Verdict]) -> bool:
        early = [word for word in wanted if word in settled[verdict.parts[0], len(verdict.parts)]]
        return bool(early) and has_words(_words_of(verdict), early)

    forbidden = [each for each in verdicts if each.move.kind is Kind.FORBIDDEN]
    if whatever_follows := [each for each in forbidden if wanted[: len(start := _words_of(each))] == start]:
        return whatever_follows
    return list(filter(fits, forbidden)) if known.issuperset(wanted) else []


def _verdicts(state: State, seat: int) -> list[Candidate[Verdict]]:
    """Return every move that could be asked about, each with its verdict."""
    wording, actions = state.game.wording, state.decision(seat).actions
    judged: list[tuple[str, Sequence[Group], Verdict]] = [
        (each.action, each.parts, Verdict(Kind.FORBIDDEN, f"Not allowed: {each.reason}."))
        for each in refusals(state, seat)
    ]
    for option in state.options(seat):
        judged.append(
            (option.action, option.parts, Verdict(Kind.OFFERED, f"That is on offer: {option_words(option)}."))
        )
    present = {action for action, _, _ in judged}
    judged += [
        (action, (), verdict) for action, verdict in _absences(state.game.model, actions) if action not in present
    ]
    return [candidate(wording, seat, action, actions, parts, verdict) for action, parts, verdict in judged]


def _absences(model: Model, actions: Sequence[Action]) -> Iterator[tuple[str, Verdict]]:
    """Yield each action of the game, with the verdict to give if it has no move here, allowed or not."""
    from ..rulebook.formulas import Reader  # the rulebook is slow to load
    from ..rulebook.statements import when_offered
    from ..rulebook.survey import Survey

    reader = Reader(Survey(model))
    for name, entry in model.rules.entries.items():
        if not isinstance(entry.declaration, t.Action):
            continue
        if any(action.name == name for action in actions):
            yield name, Verdict(Kind.UNAVAILABLE, "Not possible: there is nothing to do that with.")
        elif conditions := when_offered(reader, entry.declaration.key):
            yield name, Verdict(Kind.UNAVAILABLE, f"Not now: the rules offer that only {conditions}.")
        else:
            yield name, Verdict(Kind.UNAVAILABLE, "Not now: that belongs to another part of the game.")
    yield "decline", _MUST
