"""Reads answers, from a person or a pipe."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator

from gdl.source import printable

from .screen import Screen


class Quit(Exception):
    """Raised for `quit`, or at the end of the input."""


class Keyboard:
    def __init__(self) -> None:
        self.screen = Screen()
        self.live = bool(sys.stdin and sys.stdin.isatty())  # a person is typing

    def read(self, prompt: str, secret: bool = False) -> str:
        """Read a line, or raise Quit.

        Piped answers are echoed, so that the output reads like a screen; secret ones never are.
        """
        if secret and self.live:
            with unechoed():
                self.screen.say(prompt, "bold", end="")
                line = _secret_line()
        else:
            self.screen.say(prompt, "bold", end="")
            line = _line()
        answer = printable(line.replace("\ufeff", "").strip())
        if secret or not self.live or not line:
            self.screen.say("" if secret else answer)
        if not line or answer.casefold() == "quit":
            raise Quit
        return answer


def _line() -> str:
    return sys.stdin.readline() if sys.stdin else ""


if sys.platform == "win32":
    import getpass

    unechoed = contextlib.nullcontext

    def _secret_line() -> str:
        return getpass.getpass("") + "\n"

else:
    import termios

    _LOCAL_MODES = 3  # their index among a terminal's attributes

    @contextlib.contextmanager
    def unechoed() -> Iterator[None]:
        before = termios.tcgetattr(sys.stdin)
        quiet = list(before)
        quiet[_LOCAL_MODES] &= ~termios.ECHO
        termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
        try:
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)

    def _secret_line() -> str:
        return sys.stdin.readline()
