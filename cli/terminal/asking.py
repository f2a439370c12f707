"""Puts a numbered question line by line, and a long list of moves in parts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from .keyboard import Keyboard
from .menu import Menu, Refused, command_in
from .text import Text, side_by_side, widest, wrapped

T = TypeVar("T")
Commands = Mapping[str, Callable[[str], None]]  # each gets the rest of its line

_ONE_COLUMN = 9  # options; more stand side by side if they fit
HELP = """Type the number of an option, or enough of its words to single it out. Or:
  back    go back one part of this move
  why     ask why a move is not on offer; add its words to go straight to it
  undo    take back the last choice, even past a roll; the same roll comes again
  hint    ask what the search bot would do
  board   draw the table again
  rules   read the rules in brief; `rules all` gives the whole rulebook
  example write the game so far as a test, which tells its secrets
  quit    stop; the game is saved"""


class Back(Exception):
    """`back`, where there is no earlier part to go back to."""


class Asker:
    """Puts questions to one person, and carries out any commands that they type instead of an answer."""

    def __init__(
        self,
        keyboard: Keyboard,
        name: str,
        commands: Commands,
        secret: bool = False,
        objection: Callable[[str], str] | None = None,
    ) -> None:
        """`objection` gives the rules' reason against a move that was typed in words."""
        self.keyboard, self.name, self.commands, self.secret = keyboard, name, commands, secret
        self.objection = None if secret else objection

    def ask(self, menu: Menu[T]) -> T:
        """Asks until the menu is settled."""
        while not menu.settled:
            try:
                self._ask_part(menu)
            except Back:
                if not menu.back():
                    raise
        return menu.settled[0]

    def _ask_part(self, menu: Menu[T]) -> None:
        self._list(menu)
        while True:
            typed = self._read()
            if self._run_command(typed):
                self._list(menu)
                continue
            try:
                return menu.answer(typed, self.objection)
            except Refused as refusal:
                self.keyboard.screen.say(str(refusal))

    def wait(self, request: str) -> None:
        """Waits for Enter alone. Other words do not count, as they may be the last player's."""
        while True:
            self.keyboard.screen.say(request, "bold")
            if not (typed := self._read()):
                return
            self._run_command(typed)

    def _read(self) -> str:
        return self.keyboard.read(f"{self.name} (secret)> " if self.secret else f"{self.name}> ", self.secret)

    def _run_command(self, typed: str) -> bool:
        """Carries out a command, and gives whether it was one."""
        word, rest = command_in(typed)
        if word == "back":
            raise Back
        if word in ("help", "?"):
            self.keyboard.screen.say(HELP)
        elif word in self.commands:
            self.commands[word](rest)
        else:
            return False
        return True

    def _list(self, menu: Menu[T]) -> None:
        screen = self.keyboard.screen
        screen.say(menu.question, "bold")
        width = len(str(len(menu.labels))) + 2
        lines = [Text.assemble((f"{at:>{width}}. ", "cyan"), label) for at, label in enumerate(menu.labels, 1)]
        if len(lines) > _ONE_COLUMN and widest(lines) < screen.width // 2:
            screen.show(side_by_side([[line] for line in lines], screen.width, spaced=False))
        else:
            screen.show([part for line in lines for part in wrapped(line, screen.width, width + 2)])
