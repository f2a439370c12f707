"""Answers `why`: the person names a move, and hears the rule's own reason against it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

from gdl.interpreter.runtime.refusals import refusals
from gdl.interpreter.runtime.state import State
from gdl.model import Action, Model
from gdl.syntax import tree as t

from ..display.wording import spoken
from .asking import Asker, Back
from .matching import has_words, words
from .narrowing import Candidate, candidate

_MUST = "Not allowed: here the rules say must, not may."


def explain(asker: Asker, state: State, seat: int, actions: Sequence[Action], typed: str) -> None:
    """Says why a move is not on offer, first asking which move if that makes a difference.

    `actions` are those of the choice at hand, and `typed` is any words that came after `why`.
    """
    verdicts = _verdicts(state, seat, actions)
    named = _named(verdicts, typed) or [each for each in verdicts if each.move != _MUST]
    reasons = [each.move for each in named]
    with contextlib.suppress(Back):
        if len(set(reasons)) != 1:
            reasons = asker.narrow("Which move do you mean? (`back` returns to your choice.)", named)
        asker.keyboard.screen.say(reasons[0])


def objection(state: State, seat: int, actions: Sequence[Action], typed: str) -> str:
    """Why a move that was typed is not on offer, if there is just one reason."""
    if typed.isdecimal():
        return ""
    reasons = {each.move for each in _named(_verdicts(state, seat, actions), typed)}
    return reasons.pop() if len(reasons) == 1 else ""


def _named(verdicts: list[Candidate[str]], typed: str) -> list[Candidate[str]]:
    def words_of(verdict: Candidate[str]) -> list[str]:
        return words(" ".join(part if isinstance(part, str) else " ".join(part) for part in verdict.parts))

    return [each for each in verdicts if words(typed) and has_words(words_of(each), words(typed))]


def _verdicts(state: State, seat: int, actions: Sequence[Action]) -> list[Candidate[str]]:
    """Every move that could be asked about. Each candidate's `move` is the sentence to say about it."""
    wording = state.game.wording
    verdicts = [
        candidate(wording, seat, refusal.action, actions, refusal.parts, f"Not allowed: {refusal.reason}.")
        for refusal in refusals(state, seat)
    ]
    for option in state.options(seat):
        verdicts.append(candidate(wording, seat, option.action, actions, option.parts, f"That is on offer: {option}."))
    present = {each.parts[0] for each in verdicts}
    for name, answer in _absences(state.game.model, actions):
        if (title := spoken(name).capitalize()) not in present:
            verdicts.append(Candidate((title,), ("action",), answer))
    return verdicts


def _absences(model: Model, actions: Sequence[Action]) -> Iterator[tuple[str, str]]:
    """For each action of the game, what to answer if it has no move here, allowed or not."""
    from ..rulebook.steps import when_offered  # slow to load, and the first prompt does not need it

    for name, entry in model.rules.entries.items():
        if not isinstance(entry.declaration, t.Action):
            continue
        if any(action.name == name for action in actions):
            yield name, "Not possible: there is nothing to do that with."
        elif conditions := when_offered(model, entry.declaration.key):
            yield name, f"Not now: the rules offer that only {conditions}."
        else:
            yield name, "Not now: that belongs to another part of the game."
    yield "decline", _MUST
