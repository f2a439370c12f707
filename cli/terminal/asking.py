"""Puts a numbered question, and a long list of moves in parts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from attrs import frozen
from rich.text import Text

from ..narrowing import Candidate, split
from .keyboard import Keyboard

T = TypeVar("T")
_SHORT = 12  # moves; a longer list is asked in parts
HELP = """Type the number of an option, or enough of its words to single it out. Or:
  back    go back one part of this move
  why     ask why a move is not on offer
  undo    take back the last choice, unless something has since been rolled, drawn or shown
  board   draw the table again
  rules   read the rules
  quit    stop; the game is saved"""


class Back(Exception):
    pass


@frozen
class Asker:
    keyboard: Keyboard
    name: str
    commands: Mapping[str, Callable[[str], None]]  # each gets the rest of its line
    secret: bool = False

    def one_of(self, question: str, labels: Sequence[str]) -> int:
        """The index of the answer."""
        screen, shown = self.keyboard.screen, False
        while True:
            if not shown:
                self._list(question, labels)
            typed = self.keyboard.read(f"{self.name}{' (secret)' * self.secret}> ", self.secret)
            word, _, rest = typed.casefold().partition(" ")
            shown = word not in self.commands
            if word in self.commands:
                self.commands[word](rest)
            elif typed.casefold() == "back":
                raise Back
            elif typed.casefold() in ("help", "?"):
                screen.say(HELP)
            elif len(found := matching(typed, labels)) == 1:
                return found[0]
            else:
                problem = "That fits several options" if found and typed else "That is not an option"
                numbers = f"a number from 1 to {len(labels)}" if labels[1:] else "1"
                screen.say(f"{problem}. " * bool(typed) + f"Type {numbers}, or help, rules, why, undo or quit.")

    def _list(self, question: str, labels: Sequence[str]) -> None:
        screen = self.keyboard.screen
        screen.say(question, "bold")
        width = len(str(len(labels))) + 2
        lines = [Text.assemble((f"{number:>{width}}. ", "cyan"), label) for number, label in enumerate(labels, 1)]
        if len(lines) > 9 and max(line.cell_len for line in lines) < screen.width // 2:
            screen.lines(screen.side_by_side([[line] for line in lines], spaced=False))
        else:
            screen.lines([part for line in lines for part in screen.wrapped(line, screen.width, width + 2)])

    def narrow(
        self, question: str, candidates: Sequence[Candidate[T]], label: Callable[[T], str] | None = None
    ) -> list[T]:
        """The moves left when no part is open. With `label`, a short list is offered whole."""
        trail: list[Sequence[Candidate[T]]] = []
        while True:
            try:
                if label and (
                    len(candidates) <= _SHORT or not all(each.parts for each in candidates) or _flat(candidates)
                ):
                    return [candidates[self.one_of(question, [label(each.move) for each in candidates])].move]
                if not all(each.parts for each in candidates):
                    return [each.move for each in candidates if not each.parts]
                name, answers = split(candidates)
                if len(answers) == 1:
                    (candidates,) = answers.values()
                    continue
                labels = [
                    label(left[0].move) if label and len(left) == 1 and name == "action" else text
                    for text, left in answers.items()
                ]
                picked = self.one_of(question if name == "action" else f"{question} Which {name}?", labels)
                trail.append(candidates)
                candidates = list(answers.values())[picked]
                if label and len(candidates) == 1:
                    return [candidates[0].move]
            except Back:
                if not trail:
                    self.keyboard.screen.say("This is the first part of the move. `undo` takes back a whole choice.")
                candidates = trail.pop() if trail else candidates


def _flat(candidates: Sequence[Candidate[T]]) -> bool:
    """Whether asking in parts would only list them all anyway."""
    return (
        all(len(each.parts) <= 2 and all(isinstance(part, str) for part in each.parts) for each in candidates)
        and len({each.parts[0] for each in candidates if each.names[0] == "action" and each.parts[1:]}) == 1
    )


def matching(typed: str, labels: Sequence[str]) -> list[int]:
    number = typed.removesuffix(".")
    if number.isdecimal():
        return [int(number) - 1] if len(number) < 9 and 1 <= int(number) <= len(labels) else []
    wanted, folded = typed.casefold().split(), [label.casefold().split() for label in labels]
    exact = [index for index, words in enumerate(folded) if words == wanted]
    return exact or [index for index, words in enumerate(folded) if all(word in words for word in wanted)]
