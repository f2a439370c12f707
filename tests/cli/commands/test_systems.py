"""What the system can do to a command: full disks, closed outputs, files that are held, and Windows' ways."""

import contextlib
import errno
import io
import os
import re
import socket
import subprocess
import sys

import ifaddr
import pytest
from support import GDL, gdl

from gdl import atomic
from gdl.cli.browser import server
from gdl.cli.display.markup import opening
from gdl.cli.main import main
from gdl.cli.shell.outputs import REPORT, ROWS, written
from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter.runtime import records

has_full_disk = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
FULL = "cannot be written: No space left on device.\n"


def status_of(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["gdl", *map(str, arguments)])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


@has_full_disk
@pytest.mark.parametrize(
    "line",
    ["--help", "--version", "list", "check pig", "explain pig", "explain pig --source", "play pig --humans 1"],
)
def test_a_full_standard_output(monkeypatch, capsys, line):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    with open("/dev/full", "w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert status_of(patch, *line.split()) == 1
    assert capsys.readouterr().err == f"The output {FULL}"


@has_full_disk
@pytest.mark.parametrize(
    ("redirection", "status", "complaint"),
    [
        ("pig >/dev/full", 1, f"The output {FULL}"),
        ("pig >&-", 1, "The output cannot be written: it is closed.\n"),
        ("no_such_game 2>/dev/full", 2, ""),
        ("no_such_game 2>&-", 2, ""),
    ],
)
def test_python_adds_nothing_as_it_exits(redirection, status, complaint):
    done = subprocess.run(["sh", "-c", f'"$@" check {redirection}', "sh", *GDL], capture_output=True, text=True)
    assert (done.returncode, done.stderr, done.stdout) == (status, complaint, "")


@pytest.mark.skipif(os.name != "posix", reason="needs Unix's pipes")
def test_a_closed_pipe_is_named_and_the_game_is_kept(monkeypatch, capsys, tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert status_of(patch, "play", "pig", "--humans", 0, "--seed", 7, "--save", tmp_path / "game.json") == 1
    assert capsys.readouterr().err == "The output cannot be written: the program that was reading it has closed it.\n"
    assert records.read(tmp_path / "game.json").seed == 7


@has_full_disk
def test_a_kit_on_a_full_disk(run):
    assert run("print", "pig", "--out", "/dev/full", status=1) == f"/dev/full {FULL}"


@has_full_disk
@pytest.mark.parametrize("size", [1, 100_000], ids=["on closing", "on writing"])
def test_of_two_open_files_the_one_that_failed_is_named(tmp_path, size):
    (link := tmp_path / "full.csv").symlink_to("/dev/full")
    complaint = r"full\.csv cannot be written: No space"
    with (
        pytest.raises(GdlError, match=complaint),
        written(link, ROWS) as full,
        written(tmp_path / "sound.html", REPORT),
    ):
        full.write("x" * size)


@pytest.mark.parametrize(("refusals", "status"), [(2, 0), (99, 1)], ids=["for a moment", "for good"])
def test_a_file_that_is_held_on_windows(run, monkeypatch, write, refusals, status):
    old = f"{opening('kit')}old"
    page, replace, waits = write(old, "kit.html"), os.replace, []

    def held(source, target):
        if target.name == page.name and len(waits) < refusals:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(atomic, "_is_windows", lambda: True)
    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr("time.sleep", waits.append)
    told = run("print", "pig", "--out", page, status=status)
    assert ("another program may have it open" in told, page.read_text("utf-8") == old) == (bool(status), bool(status))
    assert not list(page.parent.glob("*.part"))


def test_any_other_refusal_of_the_system_names_its_file(run, monkeypatch):
    def unreadable(*_):
        raise OSError(errno.EIO, "Input/output error", "kit.css")

    monkeypatch.setattr("gdl.cli.commands.explain.load_game", unreadable)
    assert run("explain", "pig", status=1) == "kit.css cannot be used: Input/output error.\n"


@pytest.fixture
def console(monkeypatch, capsys):
    """Returns what a Windows console is sent while Ann looks at her card and moves, and Bo then presses Ctrl-C."""

    class Typing(io.StringIO):
        def isatty(self):
            return True

        def readline(self):
            if line := super().readline():
                return line
            raise KeyboardInterrupt

    def play(is_legacy, term, *flags):
        monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: is_legacy)
        monkeypatch.setattr("prompt_toolkit.shortcuts.clear", lambda: print(end="<cleared>"))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        monkeypatch.setenv("TERM", term)
        monkeypatch.setattr(sys, "stdin", typing := Typing("\n1\n\n"))
        monkeypatch.setattr("gdl.cli.terminal.keyboard.unechoed", contextlib.nullcontext)
        monkeypatch.setattr("gdl.cli.terminal.keyboard._secret_line", typing.readline)
        assert status_of(monkeypatch, "play", "kuhn_poker", "--humans", "Ann,Bo", "--seed", 1, *flags) == 130
        return capsys.readouterr().out

    return play


def test_the_legacy_console_is_cleared_after_each_hand_even_on_ctrl_c(console):
    anns, bos, left = console(True, "xterm").split("<cleared>")
    assert [len(re.findall(r"hand: (?!1 hidden)", each)) for each in (anns, bos, left)] == [1, 1, 0]
    assert "hand: 1 hidden" in bos.partition("Only Bo should see")[0]
    assert "cannot be wiped" not in anns + bos
    assert "The game is saved." in left


@pytest.mark.parametrize(("term", "is_warned"), [("dumb", True), ("xterm", False)])
def test_only_a_terminal_that_cannot_be_wiped_warns_before_it_shows_a_hand(console, term, is_warned):
    told = console(False, term, "--plain")
    assert ("Only Ann should see" in told, "cannot be wiped" in told, "<cleared>" in told) == (True, is_warned, False)


@pytest.mark.parametrize(
    ("virtual", "real"),
    [
        ("Hyper-V Virtual Ethernet Adapter", "Intel(R) Wi-Fi 6 AX201 160MHz"),
        ("VirtualBox Host-Only Ethernet Adapter", "Realtek PCIe GbE Family Controller"),
        ("docker0", "wlan0"),
        ("bridge100", "en0"),
        ("vnic0", "en1"),
        ("wg0", "wlp3s0"),
        ("lxdbr0", "bridge0"),
    ],
)
def test_a_real_adapters_address_comes_before_a_virtual_ones(monkeypatch, virtual, real):
    adapters = [
        ifaddr.Adapter("{00000000-0000-0000-0000-000000000001}", virtual, [ifaddr.IP("192.168.56.1", 24, virtual)]),
        ifaddr.Adapter("{00000000-0000-0000-0000-000000000002}", real, [ifaddr.IP("10.0.0.7", 24, real)]),
    ]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert server._lan_addresses() == ["10.0.0.7", "192.168.56.1"]


@pytest.mark.parametrize(("taken", "lan"), [("0.0.0.0", False), ("127.0.0.1", True), ("10.0.0.7", True)])
def test_a_port_is_busy_though_macos_would_share_it(monkeypatch, taken, lan):
    class MacSocket(socket.socket):
        """Refuses only the very address that is taken. It binds nothing."""

        def bind(self, address):
            if address == (taken, 8000):
                raise OSError(errno.EADDRINUSE, "Address already in use")
            self.address = address

        def listen(self):
            self.is_listening = True

    monkeypatch.setattr(socket, "socket", MacSocket)
    monkeypatch.setattr(server, "_lan_addresses", lambda: ["10.0.0.7"])
    with server.listen(None, 0, lan) as listener:
        assert (listener.address, listener.is_listening) == (("0.0.0.0" if lan else "127.0.0.1", 8001), True)
    with pytest.raises(UsageError, match="Port 8000 cannot be used: Address already in use"):
        server.listen(8000, 0, lan)


def test_files_and_pipes_are_utf8_whatever_the_code_page(write):
    rules = write(
        'game "围棋"\nplayers 2\nplay:\n  as players: must 落子, wait\naction 落子: say "Łódź."\naction wait: say "No."\n'
    )
    windows = {"PYTHONIOENCODING": "cp1252"}
    assert "Łódź." in gdl("play", rules, "--humans", "Ann,Bo", stdin="落子\n", env=windows).stdout
    assert "`围棋`" in gdl("check", "围棋", env=windows).stderr
