"""Asks for one of many moves in parts: which action, then whose, which one, to where."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from attrs import evolve, frozen

from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import Group, Wording
from gdl.model import Action

from ..display.naming import with_pieces_named
from ..display.wording import spoken

T = TypeVar("T")
DONE = "No more"


@frozen
class Candidate(Generic[T]):
    """A move, with the parts of it that have not been asked for yet.

    At first they are the action's name and then each thing chosen, as in ("Swap", "Bo", "a3"). A part that is a list
    of things is a tuple.
    """

    parts: tuple[str | tuple[str, ...], ...]
    names: tuple[str, ...]  # what the rule file calls each part
    move: T


def candidate(
    wording: Wording, seat: int, action: str, actions: Iterable[Action], parts: Sequence[Group], move: T
) -> Candidate[T]:
    declared = next((each for each in actions if each.name == action), None)
    names = [spoken(var.name) for var in declared.params[len(declared.given) :]] if declared else []
    texts = [_texts(wording, part, 1 << seat) for part in parts]
    return Candidate((spoken(action).capitalize(), *texts), ("action", *names[: len(texts)]), move)


def _texts(wording: Wording, part: Group, reader: int) -> str | tuple[str, ...]:
    """The words for a part, or for each of its items if it is a list that the reader may see."""
    part = with_pieces_named(part, wording)
    match part.parts:
        case (Group(parts=(Group(kind=GroupKind.LIST, parts=items),), value=seen),) if seen & reader:
            return tuple(wording.words(item, reader) for item in items)
    return wording.words(part, reader)


def split(candidates: Sequence[Candidate[T]]) -> tuple[str, dict[str, list[Candidate[T]]]]:
    """The name of the next part to ask for, and for each answer to it the candidates that are left."""
    answers: dict[str, list[Candidate[T]]] = {}
    for each in candidates:
        first = each.parts[0]
        settled = evolve(each, parts=each.parts[1:], names=each.names[1:])
        if isinstance(first, str):
            answers.setdefault(first, []).append(settled)
        elif not first:
            answers.setdefault(DONE, []).append(settled)
        else:  # a list is asked for an item at a time, in any order
            for item in dict.fromkeys(first):
                others = tuple((Counter(first) - Counter([item])).elements())
                answers.setdefault(item, []).append(evolve(each, parts=(others, *each.parts[1:])))
    return candidates[0].names[0], answers
