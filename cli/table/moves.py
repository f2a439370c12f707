"""The ways in which a person gives a move: by typing its words, part by part, or by filling in a form."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from attrs import Factory, define, evolve, frozen

from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime import writing
from gdl.interpreter.runtime.events import Group, Wording
from gdl.interpreter.runtime.state import Option, State
from gdl.model import Action, Board, Model
from gdl.model.topology import DIRECTIONS

from ..display.naming import with_pieces_named
from ..display.wording import spoken

T = TypeVar("T")
DONE = "No more"
_SHORT_DIRECTIONS = dict(zip(("n", "ne", "e", "se", "s", "sw", "w", "nw"), DIRECTIONS, strict=True))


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
    """Return the words for a part, or for each of its items if it is a list that the reader may see."""
    part = with_pieces_named(part, wording)
    match part.parts:
        case (Group(parts=(Group(kind=GroupKind.LIST, parts=items),), value=seen),) if seen & reader:
            return tuple(wording.words(item, reader) for item in items)
    return wording.words(part, reader)


def split(candidates: Sequence[Candidate[T]]) -> tuple[str, dict[str, list[Candidate[T]]]]:
    """Return the name of the next part to ask for, and for each answer to it the candidates that are left."""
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


def words(text: str) -> list[str]:
    """Split a text into words, in lower case and without punctuation. A negative number keeps its sign."""
    return re.findall(r"(?<!\w)-?\w+", text.casefold())


def is_number(typed: str) -> bool:
    """Whether an answer is written as the list numbers its options: `3` or `3.`."""
    return typed.removesuffix(".").isdecimal()


def matching(typed: str, labels: Sequence[str]) -> list[int]:
    """Return the indices of the labels that an answer could mean. A bare number is always a place in the list."""
    if is_number(typed):
        number = typed.removesuffix(".")
        return [int(number) - 1] if len(number) < 9 and 1 <= int(number) <= len(labels) else []
    wanted = words(typed)
    if not wanted:
        return []
    offered = [words(label) for label in labels]
    exact = [index for index, label in enumerate(offered) if label == wanted]
    found = exact or [index for index, label in enumerate(offered) if has_words(label, wanted)]
    if len({tuple(sorted(offered[index])) for index in found}) == 1:  # only order tells them apart, as with turnings
        return [index for index in found if _in_order(offered[index], wanted)] or found
    return found


def spellings(model: Model, typed: str) -> list[str]:
    """Return what was typed, and the same with each corner or edge under the name that moves use.

    A corner or an edge can be named from any square that it touches, and its direction can be short, as in "c4 sw".
    """
    found = [typed]
    for topology in (each.topology for each in model.components if isinstance(each, Board) and each.base):
        spelled: list[str] = []
        for word in words(typed):
            place = topology.named(f"{spelled[-1]} {_SHORT_DIRECTIONS.get(word, word)}") if spelled else None
            if place is not None:
                spelled[-1] = topology.name(place)
            elif not (spelled and words(spelled[-1])[2:] == [word]):  # the name already ends with "corner" or "edge"
                spelled.append(word)
        if spelled != words(typed):
            found.append(" ".join(spelled))
    return found


def has_words(label: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether the words are all in the label. Squares and numbers must be in order too: d2 to d3 is not d3 to d2."""
    return set(wanted) <= set(label) and _in_order(label, [word for word in wanted if not word.isalpha()])


def _in_order(label: Sequence[str], wanted: Sequence[str]) -> bool:
    rest = iter(label)  # `in` uses up an iterator as far as the word, so the next search starts after it
    return all(word in rest for word in wanted)


@define
class Form:
    option: Option
    blank: writing.Blank
    texts: list[str] = Factory(list)

    @classmethod
    def due(cls, state: State, seat: int) -> Form | None:
        """Return an empty form if the seat's choice is at a `write on` line, or else None."""
        options = state.options(seat)
        blank = writing.blank_of(state, options[0]) if options else None
        return cls(options[0], blank) if blank else None

    @property
    def is_done(self) -> bool:
        """Whether every text has been given. An empty first text keeps the whole card, and so ends the form."""
        return len(self.texts) == len(self.blank.fields) or self.texts == [""]

    @property
    def question(self) -> str:
        place = len(self.texts)
        keep = "these words" if self.texts else "the card"
        name, printed = spoken(self.blank.fields[place]), self.blank.printed[place]
        return f'Type your own "{name}" in place of "{printed}". Enter keeps {keep}.'

    def add(self, text: str) -> None:
        """Take the next text. Raises UsageError if it is too long."""
        writing.check_length(text)
        self.texts.append(text)
