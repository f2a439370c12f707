"""A question and its numbered answers. A long list of moves is asked in parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from ..table.moves import Candidate, is_number, matching, split, words

T = TypeVar("T")
_SHORT = 12  # moves; a longer list is asked in parts


class Refused(Exception):
    """What was typed picks no one answer. The message does not repeat it, as it may be a secret."""


class Menu(Generic[T]):
    """A question that may be asked in several parts.

    Until it is `settled`, it has a `question`, `labels`, and for each label the moves that are `left` after it. If
    `label` is given, it words a whole move. Then a short list is offered whole if its labels `fit`, and a whole move
    may be typed at once.
    """

    def __init__(
        self,
        question: str,
        candidates: Sequence[Candidate[T]],
        label: Callable[[T], str] | None = None,
        fit: Callable[[list[str]], bool] = lambda _: True,
    ) -> None:
        self._asked, self._label, self._fit = question, label, fit
        self._trail: list[tuple[Sequence[Candidate[T]], str]] = []  # before each answer so far, and that answer
        self.question = question
        self.labels: list[str] = []
        self.left: list[list[Candidate[T]]] = []
        self.settled: list[T] = []  # the moves that agree with all the answers
        self.is_whole = False  # each label is a whole move
        self._offer(candidates)

    @classmethod
    def of(cls, question: str, answers: Sequence[T], label: Callable[[T], str] = str) -> Menu[T]:
        return cls(question, [Candidate((), (), answer) for answer in answers], label)

    @staticmethod
    def of_reasons(named: Sequence[Candidate[T]]) -> Menu[T]:
        """Return the menu for `why`. It is settled at once if every move that could be meant has the same verdict."""
        menu = Menu("Which move do you mean? (`back` returns to your choice.)", named)
        if len({each.move for each in named}) == 1:
            menu.settled = [named[0].move]
        return menu

    @property
    def has_begun(self) -> bool:
        return bool(self._trail)

    def _offer(self, candidates: Sequence[Candidate[T]]) -> None:
        self._candidates, label = candidates, self._label
        self.is_whole = bool(label) and not _is_long(candidates)
        if label and self.is_whole:
            self.question, self.labels = self._asked, [label(each.move) for each in candidates]
            self.left = [[each] for each in candidates]
            self.is_whole = not _can_be_split(candidates) or self._fit(self.labels)
            if self.is_whole:
                return
        if settled := [each.move for each in candidates if not each.parts]:
            self.settled = settled
            return
        name, answers = split(candidates)
        self.left = list(answers.values())
        if len(self.left) == 1:
            self._offer(self.left[0])
            return
        self.question = _part_question(self._asked, name, [text for _, text in self._trail])
        self.labels = [
            label(left[0].move) if label and len(left) == 1 and name == "action" else text
            for text, left in answers.items()
        ]

    def pick(self, at: int) -> None:
        self._narrow(self.labels[at], self.left[at])

    def _narrow(self, answer: str, left: Sequence[Candidate[T]]) -> None:
        if self._label and len(left) == 1:
            self.settled = [left[0].move]
        else:
            self._trail.append((self._candidates, answer))
            self._offer(left)

    def back(self) -> bool:
        """Go back one part, and return whether there was an earlier one."""
        if not self._trail:
            return False
        self._offer(self._trail.pop()[0])
        return True

    def answer(self, typed: str, objection: Callable[[str], str] | None = None) -> None:
        """Take a typed answer, or raise Refused. `objection` gives the rules' reason against a move typed in words."""
        found = matching(typed, self.labels)
        if len(found) == 1 or (not typed and len(self.labels) == 1):
            self.pick(found[0] if found else 0)
        elif not found and (meant := self._shortcut(typed)):
            self._narrow(*meant)
        else:
            reason = objection(typed) if objection and not found else ""
            raise Refused(reason or _advice(typed, len(found), len(self.labels)))

    def _shortcut(self, typed: str) -> tuple[str, list[Candidate[T]]] | None:
        """Reads several parts at once: a whole move in words, or several numbers where the part is a list of things."""
        numbers, candidates = words(typed), self._candidates
        if self.is_whole:
            return None
        if len(numbers) > 1 and all(map(str.isdecimal, numbers)) and _asks_for_list(candidates):
            return _several_items(candidates, numbers)
        if not self._label or is_number(typed):
            return None
        found = matching(typed, [self._label(each.move) for each in candidates])
        return (typed, [candidates[found[0]]]) if len(found) == 1 else None


def _asks_for_list(candidates: Sequence[Candidate[T]]) -> bool:
    """Whether the next part is a list of things, such as three cards to pass."""
    parts = candidates[0].parts
    return bool(parts) and isinstance(parts[0], tuple)


def _several_items(candidates: Sequence[Candidate[T]], numbers: Sequence[str]) -> tuple[str, list[Candidate[T]]] | None:
    """Pick the items with these numbers in turn. Return None unless some move has them all."""
    _, answers = split(candidates)
    texts = list(answers)
    items = [texts[at] for number in numbers for at in matching(number, texts)]
    if len(items) < len(numbers):
        return None
    left = list(candidates)
    for item in items:
        if not _asks_for_list(left):
            return None
        _, answers = split(left)
        if item not in answers:
            return None
        left = answers[item]
    return ", ".join(items), left


def _part_question(question: str, part: str, answers: Sequence[str]) -> str:
    if answers:
        return f"So far: {', '.join(answers)}. Which {part}?"
    return question if part == "action" else f"{question} Which {part}?"


def _advice(typed: str, fitting: int, options: int) -> str:
    numbers = f"a number from 1 to {options}" if options > 1 else "1"
    advice = f"Type {numbers}, or help, rules, why, undo or quit."
    if not typed:
        return advice
    return f"That fits several options. {advice}" if fitting else f"That is not an option. {advice}"


def _is_long(candidates: Sequence[Candidate[T]]) -> bool:
    return len(candidates) > _SHORT and _can_be_split(candidates)


def _can_be_split(candidates: Sequence[Candidate[T]]) -> bool:
    """Whether asking in parts would not just list them all anyway."""
    if len(candidates) < 2 or not all(each.parts for each in candidates):
        return False
    simple = all(len(each.parts) <= 2 and isinstance(each.parts[-1], str) for each in candidates)
    actions = {each.parts[0] for each in candidates if each.names[0] == "action" and len(each.parts) == 2}
    return not (simple and len(actions) == 1)
