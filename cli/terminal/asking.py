"""Puts a numbered question, and a long list of moves in parts."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from attrs import frozen
from rich.text import Text

from .keyboard import Keyboard
from .narrowing import Candidate, split

T = TypeVar("T")
Commands = Mapping[str, Callable[[str], None]]  # each gets the rest of its line

_SHORT = 12  # moves; a longer list is asked in parts
_ONE_COLUMN = 9  # options; more stand side by side if they fit
HELP = """Type the number of an option, or enough of its words to single it out. Or:
  back    go back one part of this move
  why     ask why a move is not on offer; add its words to go straight to it
  undo    take back the last choice, if nothing was rolled, drawn or shown since
  hint    ask what the search bot would do
  board   draw the table again
  rules   read the rules
  quit    stop; the game is saved"""


class Back(Exception):
    """`back`, where there is no earlier part to go back to."""


@frozen
class Asker:
    keyboard: Keyboard
    name: str
    commands: Commands
    secret: bool = False
    objection: Callable[[str], str] = lambda _: ""  # the rules' reason against a move that was typed in words

    def one_of(self, question: str, labels: Sequence[str]) -> int:
        """The index of the answer."""
        return self._answer(question, labels, lambda at: at, lambda _: None)

    def _answer(
        self, question: str, labels: Sequence[str], picked: Callable[[int], T], other: Callable[[str], T | None]
    ) -> T:
        """`other` reads what was typed, if it is not one of the labels."""
        self._list(question, labels)
        while True:
            typed = self._read()
            if self._obey(typed):
                self._list(question, labels)
            elif len(found := matching(typed, labels)) == 1:
                return picked(found[0])
            elif not typed and len(labels) == 1:
                return picked(0)
            elif not found and (meant := other(typed)) is not None:
                return meant
            else:
                reason = self.objection(typed) if not found and not self.secret else ""
                self.keyboard.screen.say(reason or _mistake(typed, len(found), len(labels)))

    def wait(self, request: str) -> None:
        """Until Enter. Other words do not count, as they may be the last player's."""
        while True:
            self.keyboard.screen.say(request, "bold")
            if not (typed := self._read()):
                return
            self._obey(typed)

    def narrow(
        self, question: str, candidates: Sequence[Candidate[T]], label: Callable[[T], str] | None = None
    ) -> list[T]:
        """The moves left when no part is open. With `label`, a short list is offered whole."""
        trail: list[tuple[Sequence[Candidate[T]], str]] = []  # before each answer so far, and that answer
        while True:
            try:
                if label and not in_parts(candidates):
                    return [candidates[self.one_of(question, [label(each.move) for each in candidates])].move]
                if settled := [each.move for each in candidates if not each.parts]:
                    return settled
                name, answers = split(candidates)
                groups = list(answers.values())
                if len(groups) == 1:
                    candidates = groups[0]
                    continue
                labels = [
                    label(left[0].move) if label and len(left) == 1 and name == "action" else text
                    for text, left in answers.items()
                ]
                asked = _part_question(question, name, [answer for _, answer in trail])
                steps = list(zip(labels, answers.values(), strict=True))
                answer, left = self._answer(asked, labels, steps.__getitem__, partial(_shortcut, candidates, label))
            except Back:
                if not trail:
                    raise
                candidates, _ = trail.pop()
                continue
            trail.append((candidates, answer))
            candidates = left
            if label and len(candidates) == 1:
                return [candidates[0].move]

    def _read(self) -> str:
        return self.keyboard.read(f"{self.name} (secret)> " if self.secret else f"{self.name}> ", self.secret)

    def _obey(self, typed: str) -> bool:
        """Whether it was a command. Only `why` takes more words, so an option may begin like any other."""
        word, _, rest = typed.casefold().partition(" ")
        if rest and word != "why":
            return False
        if word == "back":
            raise Back
        if word in ("help", "?"):
            self.keyboard.screen.say(HELP)
        elif word in self.commands:
            self.commands[word](rest)
        else:
            return False
        return True

    def _list(self, question: str, labels: Sequence[str]) -> None:
        screen = self.keyboard.screen
        screen.say(question, "bold")
        width = len(str(len(labels))) + 2
        lines = [Text.assemble((f"{number:>{width}}. ", "cyan"), label) for number, label in enumerate(labels, 1)]
        if len(lines) > _ONE_COLUMN and max(line.cell_len for line in lines) < screen.width // 2:
            screen.lines(screen.side_by_side([[line] for line in lines], spaced=False))
        else:
            screen.lines([part for line in lines for part in screen.wrapped(line, screen.width, width + 2)])


def _shortcut(
    candidates: Sequence[Candidate[T]], label: Callable[[T], str] | None, typed: str
) -> tuple[str, list[Candidate[T]]] | None:
    """Several parts at once: a whole move in words, or several numbers where the part is a list of things."""
    numbers, texts = words(typed), list(split(candidates)[1])
    if numbers[1:] and not isinstance(candidates[0].parts[0], str) and all(map(str.isdecimal, numbers)):
        items, left = [texts[at] for number in numbers for at in matching(number, texts)], list(candidates)
        for item in items:
            left = (
                split(left)[1].get(item, []) if left and left[0].parts and not isinstance(left[0].parts[0], str) else []
            )
        return (", ".join(items), left) if left and len(items) == len(numbers) else None
    found = (
        matching(typed, [label(each.move) for each in candidates])
        if label and not typed.removesuffix(".").isdecimal()
        else []
    )
    return (typed, [candidates[found[0]]]) if len(found) == 1 else None


def _part_question(question: str, part: str, answers: Sequence[str]) -> str:
    if answers:
        return f"So far: {', '.join(answers)}. Which {part}?"
    return question if part == "action" else f"{question} Which {part}?"


def _mistake(typed: str, fitting: int, options: int) -> str:
    """It does not repeat what was typed, which may be a secret."""
    numbers = f"a number from 1 to {options}" if options > 1 else "1"
    advice = f"Type {numbers}, or help, rules, why, undo or quit."
    if not typed:
        return advice
    return f"That fits several options. {advice}" if fitting else f"That is not an option. {advice}"


def in_parts(candidates: Sequence[Candidate[T]]) -> bool:
    """Whether the list is long, and asking in parts would not just list it all anyway."""
    if len(candidates) <= _SHORT or not all(each.parts for each in candidates):
        return False
    simple = all(len(each.parts) <= 2 and isinstance(each.parts[-1], str) for each in candidates)
    actions = {each.parts[0] for each in candidates if each.names[0] == "action" and len(each.parts) == 2}
    return not (simple and len(actions) == 1)


def words(text: str) -> list[str]:
    return re.findall(r"(?<!\w)-?\w+", text.casefold())


def matching(typed: str, labels: Sequence[str]) -> list[int]:
    """The options that an answer could mean. A bare number is always a place in the list."""
    number = typed.removesuffix(".")
    if number.isdecimal():
        return [int(number) - 1] if len(number) < 9 and 1 <= int(number) <= len(labels) else []
    wanted, offered = words(typed), [words(label) for label in labels]
    if not wanted:
        return []
    exact = [index for index, label in enumerate(offered) if label == wanted]
    return exact or [index for index, label in enumerate(offered) if says(label, wanted)]


def says(label: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether the words are all in the label. Squares and numbers must be in order too: d2 to d3 is not d3 to d2."""
    rest = iter(label)
    return set(wanted) <= set(label) and all(word in rest for word in wanted if not word.isalpha())
