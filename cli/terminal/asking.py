"""Puts a numbered question, and a long list of moves in parts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Generic, TypeVar

from attrs import frozen
from rich.text import Text

from ..table.matching import is_number, matching, words
from ..table.narrowing import Candidate, split
from .keyboard import Keyboard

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
class _Answer(Generic[T]):
    """An answer to one part of a move."""

    text: str
    left: list[Candidate[T]]  # the moves that agree with it


@frozen
class Asker:
    """Puts questions to one person, and carries out any commands that they type instead of an answer."""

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
        """Asks until there is an answer.

        Gives `picked` of a label's index. Text that fits no label goes to `other`, which gives None to ask again.
        """
        self._list(question, labels)
        while True:
            typed = self._read()
            if self._run_command(typed):
                self._list(question, labels)
            elif len(found := matching(typed, labels)) == 1:
                return picked(found[0])
            elif not typed and len(labels) == 1:
                return picked(0)
            elif not found and (meant := other(typed)) is not None:
                return meant
            else:
                reason = self.objection(typed) if not found and not self.secret else ""
                self.keyboard.screen.say(reason or _advice(typed, len(found), len(labels)))

    def wait(self, request: str) -> None:
        """Waits for Enter alone. Other words do not count, as they may be the last player's."""
        while True:
            self.keyboard.screen.say(request, "bold")
            if not (typed := self._read()):
                return
            self._run_command(typed)

    def narrow(
        self, question: str, candidates: Sequence[Candidate[T]], label: Callable[[T], str] | None = None
    ) -> list[T]:
        """Asks for a move one part at a time, and gives the moves that agree with all the answers.

        `label` words a whole move. With it, a short list is offered whole, and a whole move may be typed at once.
        """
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
                offered = []
                for text, left in answers.items():
                    if label and len(left) == 1 and name == "action":
                        offered.append(_Answer(label(left[0].move), left))
                    else:
                        offered.append(_Answer(text, left))
                asked = _part_question(question, name, [text for _, text in trail])
                labels = [each.text for each in offered]
                answer = self._answer(asked, labels, offered.__getitem__, partial(_shortcut, candidates, label))
            except Back:
                if not trail:
                    raise
                candidates, _ = trail.pop()
                continue
            trail.append((candidates, answer.text))
            candidates = answer.left
            if label and len(candidates) == 1:
                return [candidates[0].move]

    def _read(self) -> str:
        return self.keyboard.read(f"{self.name} (secret)> " if self.secret else f"{self.name}> ", self.secret)

    def _run_command(self, typed: str) -> bool:
        """Carries out a command, and gives whether it was one.

        Only `why` takes more words, so `back two squares` is an option and not the command `back`.
        """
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


def _shortcut(candidates: Sequence[Candidate[T]], label: Callable[[T], str] | None, typed: str) -> _Answer[T] | None:
    """Reads several parts at once: a whole move in words, or several numbers where the part is a list of things."""
    numbers = words(typed)
    if len(numbers) > 1 and all(map(str.isdecimal, numbers)) and _asks_for_list(candidates):
        return _several_items(candidates, numbers)
    if not label or is_number(typed):
        return None
    found = matching(typed, [label(each.move) for each in candidates])
    return _Answer(typed, [candidates[found[0]]]) if len(found) == 1 else None


def _asks_for_list(candidates: Sequence[Candidate[T]]) -> bool:
    """Whether the next part is a list of things, such as three cards to pass."""
    parts = candidates[0].parts
    return bool(parts) and isinstance(parts[0], tuple)


def _several_items(candidates: Sequence[Candidate[T]], numbers: Sequence[str]) -> _Answer[T] | None:
    """Picks the items with those numbers in turn. Gives None unless some move has them all."""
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
    return _Answer(", ".join(items), left)


def _part_question(question: str, part: str, answers: Sequence[str]) -> str:
    if answers:
        return f"So far: {', '.join(answers)}. Which {part}?"
    return question if part == "action" else f"{question} Which {part}?"


def _advice(typed: str, fitting: int, options: int) -> str:
    """What to say to an answer that picks no one option. It does not repeat the answer, which may be a secret."""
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
