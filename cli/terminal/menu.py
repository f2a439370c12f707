"""A question and its numbered answers. Some kinds of move are always asked in parts, and the rest are listed whole."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from gdl import model as m
from gdl.model.types import Piece, Square

from ..table.moves import Candidate, has_words, is_number, matching, split, words

T = TypeVar("T")
_FEW_LISTS = 12  # ways to pick several things; more are asked for one thing at a time
_MOST_WHOLE = 64  # moves of one action; more are asked in parts, whatever the action


class Refused(Exception):
    """What was typed picks no one answer. The message does not repeat it, as it may be a secret."""


class Menu(Generic[T]):
    """A question that may be asked in several parts.

    Until it is `settled`, it has a `question`, `labels`, and for each label the moves that are `left` after it. If
    `label` is given, it words a whole move. Then moves are listed whole, but for those that are always asked
    `in_parts`, and a whole move may be typed at once. `spellings` gives the ways to read what is typed.
    """

    def __init__(
        self,
        question: str,
        candidates: Sequence[Candidate[T]],
        label: Callable[[T], str] | None = None,
        in_parts: Callable[[T], bool] = lambda _: False,
        spellings: Callable[[str], list[str]] = lambda typed: [typed],
    ) -> None:
        self._asked, self._label, self._in_parts, self._spellings = question, label, in_parts, spellings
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
        self._candidates = candidates
        self._asked_of = candidates  # the same moves, from the part that is being asked for
        answers = [text for _, text in self._trail]
        if not (label := self._label):
            return self._offer_part(candidates, answers)
        by_action: dict[object, list[Candidate[T]]] = {}
        for each in candidates:
            by_action.setdefault(each.parts[0] if each.names[:1] == ("action",) else None, []).append(each)
        grouped = [moves for moves in by_action.values() if self._is_grouped(moves)]
        self.question = f"So far: {', '.join(answers)}. Which move?" if answers else self._asked
        self.labels, self.left, self.is_whole = [], [], not grouped
        for moves in by_action.values():
            if all(moves is not each for each in grouped):
                self.labels += (label(each.move) for each in moves)
                self.left += ([each] for each in moves)
                continue
            name, entries = split(moves)
            # The action itself need not be asked for if its next part stands out from the rest of the list.
            may_skip = len(by_action) == 1 or (len(grouped) == 1 and isinstance(moves[0].parts[1], str))
            while len(entries) == 1 and may_skip and (name == "action" or len(moves) > 1):
                name, entries = split(moves := next(iter(entries.values())))
                may_skip = all(each.parts for left in entries.values() for each in left)
            self.question = _part_question(self._asked, name, answers)
            self._asked_of = moves if len(by_action) == 1 else candidates
            self.labels += entries
            self.left += entries.values()

    def _is_grouped(self, moves: Sequence[Candidate[T]]) -> bool:
        """Whether to ask for these moves of one action by their next part."""
        is_first = moves[0].names[:1] == ("action",)
        rest = [each.parts[is_first:] for each in moves]
        if not all(rest):
            return False
        if any(isinstance(part, tuple) for part in rest[0]):
            return len(moves) > _FEW_LISTS
        return len(rest[0]) > 1 and (len(moves) > _MOST_WHOLE or (not self._trail and self._in_parts(moves[0].move)))

    def _offer_part(self, candidates: Sequence[Candidate[T]], answers: Sequence[str]) -> None:
        if settled := [each.move for each in candidates if not each.parts]:
            self.settled = settled
            return
        name, entries = split(candidates)
        self.labels, self.left = list(entries), list(entries.values())
        self.question = _part_question(self._asked, name, answers)
        if len(self.left) == 1:
            self._offer(self.left[0])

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

    def answer(self, typed: str, objection: Callable[[str], str] | None = None, may_narrow: bool = True) -> None:
        """Take a typed answer, or raise Refused. `objection` gives the rules' reason against a move typed in words.

        Words that fit several moves shorten the list to those, unless that would show a secret and so `may_narrow` is off.
        """
        found, numbers, candidates = self._matching(typed, self.labels), words(typed), self._candidates
        if len(found) == 1 or (not typed and len(self.labels) == 1):
            return self.pick(found[0] if found else 0)
        is_several = len(numbers) > 1 and all(map(str.isdecimal, numbers)) and not (found or self.is_whole)
        if is_several and _asks_for_list(self._asked_of) and (several := _several_items(self._asked_of, numbers)):
            return self._narrow(*several)
        meant = self._moves_meant(typed)
        if len(meant) == 1 or (may_narrow and 1 < len(meant) < len(candidates)):
            return self._narrow(" ".join(numbers), meant)
        reason = objection(typed) if objection and not (found or meant) else ""
        raise Refused(reason or _advice(typed, len(found or meant), len(self.labels)))

    def answers_meant(self, typed: str) -> list[int]:
        """Return the places in the list that some words could lead to."""
        if found := self._matching(typed, self.labels):
            return found
        meant = {id(each.move) for each in self._moves_meant(typed)}
        return [at for at, left in enumerate(self.left) if any(id(each.move) in meant for each in left)]

    def _matching(self, typed: str, labels: Sequence[str]) -> list[int]:
        return sorted({at for each in self._spellings(typed) for at in matching(each, labels)})

    def _moves_meant(self, typed: str) -> list[Candidate[T]]:
        """Return the moves that have these words in their labels, or failing that in their parts."""
        if not self._label or is_number(typed) or not words(typed):
            return []
        wanted = [words(each) for each in self._spellings(typed)]
        found = self._matching(typed, [self._label(each.move) for each in self._candidates])
        by_parts = (each for each in self._candidates if any(has_words(_words_of_parts(each), some) for some in wanted))
        return [self._candidates[at] for at in found] or list(by_parts)


def goes_to_a_square(action: m.Action) -> bool:
    """Whether an action picks a piece or a square, and a square of a shared board. Such moves are usually many."""
    places = [var.type for var in action.chosen if isinstance(var.type, Piece | Square)]
    return len(places) > 1 and any(isinstance(each, Square) and not each.board.per_player for each in places)


def _words_of_parts(candidate: Candidate[T]) -> list[str]:
    return words(" ".join(part if isinstance(part, str) else " ".join(part) for part in candidate.parts))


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
