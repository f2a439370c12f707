"""The line-by-line table on a terminal, as people at one keyboard see it."""

import os
import re
import signal

import pyte
import pytest
from support import GDL, gdl

from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

RACE = ["race_to_the_top", "--humans", "Ann,Bo,Cy", "--seed", "1"]
POCKET = [*RACE, "--with", "race_pocket_card"]
OTHER_SCREEN, MAIN_SCREEN = "\x1b[?1049h", "\x1b[?1049l"


class Terminal:
    """24 lines of 80 columns."""

    def __init__(self, arguments, env):
        inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS", "LINES")}
        self.child = pexpect.spawn(
            GDL[0],
            [*GDL[1:], "play", "--plain", *map(str, arguments)],
            env=inherited | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"} | env,
            encoding="utf-8",
            dimensions=(24, 80),
            timeout=60,
        )
        self.child.delaybeforesend = None
        self.written = ""
        self._await_prompt()

    def type(self, line):
        self.child.sendline(line)
        self._await_prompt()

    def _await_prompt(self):
        self.child.expect(r"(\w|\)|1m)> (\x1b\[0m)?$")
        self.written += self.child.before + self.child.after

    def stop(self, how):
        """Gives the exit status."""
        self.child.kill(how)
        self.written += self.child.read()
        self.echoes = self.child.getecho()
        return self.child.wait()

    @property
    def kept(self):
        """The main screen and its scrollback. The emulator has no other screen, so what went there is cut out."""
        return rendered(re.sub(f"(?s){re.escape(OTHER_SCREEN)}.*?({re.escape(MAIN_SCREEN)}|$)", "", self.written), 2000)

    @property
    def private(self):
        _, opened, last = self.written.rpartition(OTHER_SCREEN)
        return "" if not opened or MAIN_SCREEN in last else rendered(last, 24)


def rendered(written, lines):
    screen = pyte.Screen(80, min(lines, written.count("\n") + 24))
    pyte.Stream(screen).feed(written)
    return "\n".join(line.rstrip() for line in screen.display).rstrip()


@pytest.fixture
def start(tmp_path):
    opened = []

    def start(*arguments, **env):
        opened.append(Terminal([*arguments, "--save", tmp_path / "game.json"], env))
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.child.close(force=True)


@pytest.fixture
def saved(tmp_path):
    return lambda: restore(records.read(tmp_path / "game.json")).state


def pockets(state):
    return [str(state.view(seat).look("pocket")[0]) for seat in range(3)]


def test_a_secret_answer_is_not_echoed(start):
    terminal = start(*RACE)
    terminal.type("mumble")
    terminal.type("2")
    assert "mumble" not in terminal.written
    assert len(re.findall(r"(?m)^\w+ \(secret\)>$", terminal.kept)) == 3


def test_a_hidden_hand_is_shown_to_its_owner_and_then_leaves_no_trace(start, saved):
    terminal = start(*POCKET)
    cards = pockets(saved())
    for _ in range(2):
        seat = ["Ann", "Bo", "Cy"].index(re.findall(r"Only (\w+) should see", terminal.kept)[-1])
        terminal.type("1")  # an answer that comes too soon opens nothing
        assert not terminal.private
        terminal.type("")
        assert [card for card in cards if card in terminal.private] == [cards[seat]]
        terminal.type("1")
        assert not terminal.private
    assert not [card for card in cards if card in terminal.kept.partition("is the primary")[2]]


def test_the_others_are_asked_about_an_undo_only_once_the_hand_is_wiped(start):
    terminal = start("liars_dice", "--humans", "Ann,Bo", "--seed", 1, "--set", "dice_each=2")
    for line in ("", "Bid 1 die showing 1", "", "call", ""):
        terminal.type(line)
    assert terminal.private
    terminal.type("undo")
    assert not terminal.private
    assert "agree?" in terminal.kept


def test_a_hint_for_a_secret_answer_is_given_in_private(start):
    terminal = start(*RACE)
    terminal.type("hint")
    assert "should see the next screen" in terminal.kept
    terminal.type("")
    assert "Hint: " in terminal.private
    terminal.type("1")
    assert not terminal.private
    assert "Hint: " not in terminal.kept


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM"])
def test_an_interrupt_wipes_the_private_screen_and_restores_the_echo(start, how):
    terminal = start(*POCKET)
    terminal.type("")
    assert "pocket: " in terminal.private
    assert terminal.stop(signal.Signals[how]) == 130
    assert not terminal.private
    assert terminal.echoes
    assert "The game is saved." in terminal.kept


def test_a_kill_loses_nothing(start, saved):
    terminal = start(*RACE)
    terminal.type("2")
    terminal.stop(signal.SIGKILL)
    assert len(saved().to_move) == 2
    resumed = gdl("play", "--resume", stdin="2\n2\n")
    assert re.search(r"\w+ and \w+ guessed right", resumed.stdout)


def test_color_is_used_unless_refused_and_changes_no_character(start):
    colored = start(*RACE)
    colored.child.close(force=True)
    plain = start(*RACE, NO_COLOR="1")
    assert re.search(r"\x1b\[(\d+;)?3\dm", colored.written)
    assert "\x1b" not in plain.written
    assert plain.kept.endswith(colored.kept)
