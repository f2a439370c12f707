"""Tables for tests, and a terminal emulator to sit at."""

import os
import re
import time

import pyte
from support import GDL

from gdl.cli.table import saves
from gdl.cli.table.seating import Setup
from gdl.cli.table.table import Table

OTHER_SCREEN, MAIN_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


def table_of(game, people=("Ann",), players=None, seed=1, variants=None, settings=None):
    """Not yet entered. Random bots take the other seats."""
    match = Setup.of(str(game), "random", players, settings, variants, seed).start(people)
    return Table(match, saves.Saver(match, saves.place_for(str(game), None)))


def choose(table, *labels):
    """Makes the moves with these labels, for whoever can."""
    for label in labels:
        seats = table.match.state.to_move or table.people
        table.play(next(move for seat in seats for move in table.moves(seat) if str(move) == label))


def let_bots_move(table):
    while table.bots_due:
        table.play(table.think(table.bots_due[0]))


def squeezed(text):
    """Without any space, so that it does not matter where lines are broken."""
    return "".join(text.split())


class Emulator:
    """`gdl play` in a pseudo-terminal."""

    def __init__(self, arguments, rows=24, columns=80, **env):
        import pexpect

        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS", "LINES")}
        self.child = pexpect.spawn(
            GDL[0],
            [*GDL[1:], "play", *map(str, arguments)],
            env=inherited | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"} | env,
            encoding="utf-8",
            dimensions=(rows, columns),
            timeout=60,
        )
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(columns, rows)
        self.written = ""
        self._stream = pyte.Stream(self.screen)
        self._silence = pexpect.TIMEOUT

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def wait_until(self, condition, patience=60):
        """`condition` is given the text on the screen."""
        deadline = time.monotonic() + patience
        while not condition(self.text):
            assert time.monotonic() < deadline, f"The screen stayed as:\n{self.text}"
            try:
                self._take(self.child.read_nonblocking(100_000, timeout=1))
            except self._silence:
                continue

    def wait_for(self, *words):
        self.wait_until(lambda text: all(squeezed(each) in squeezed(text) for each in words))

    def press(self, keys):
        self.child.send(keys)

    def resize(self, rows, columns):
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def finish(self):
        """Gives the exit status."""
        self._take(self.child.read())
        self.echoes = self.child.getecho()
        return self.child.wait()

    def _take(self, characters):
        self.written += characters
        self._stream.feed(characters)

    @property
    def kept(self):
        """What went to the main screen, and so to its scrollback."""
        assert self.written.count(OTHER_SCREEN) == self.written.count(MAIN_SCREEN)
        main = re.sub(f"(?s){re.escape(OTHER_SCREEN)}.*?{re.escape(MAIN_SCREEN)}", "", self.written)
        return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", main).replace("\r", "")
