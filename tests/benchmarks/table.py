"""Times both terminal tables with ten players: the wait for the first prompt, and each move. Then a long game."""

import io
import itertools
import os
import statistics
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pexpect

from gdl.cli.table import saves
from gdl.cli.table.seating import Setup
from gdl.cli.table.table import Table
from gdl.cli.terminal.full.controls import Controls
from gdl.cli.terminal.full.layout import Layout
from gdl.cli.terminal.keyboard import Keyboard
from gdl.cli.terminal.plain import PlainFace
from gdl.cli.terminal.session import run

GAMES = ("switch_house", "race_to_the_top")
STARTS = 7
MATCHES = 3
LENGTHS = (1000, 4000, 16000)  # moves
COUNTING = """game "Counting"
players 2
value count = 0
turn: must go
action go(pace in 1 to 2): set count = count + 1
end over when count is {length}
limit 20000 turns
"""


def first_prompt(game, *flags):
    """Seconds from starting the command in a terminal to its first question about the game."""
    arguments = ["-P", "-m", "gdl.cli", "play", game, "--players", "10", "--humans", "Ann", "--seed", "1", *flags]
    began = time.perf_counter()
    with pexpect.spawn(sys.executable, arguments, env=os.environ | {"TERM": "xterm-256color"}) as process:
        process.expect(rb"> (\x1b\[0m)?$" if flags else rb"Tab: table")
        shown = time.perf_counter() - began
        process.sendline("quit")
        process.read()
    return shown


class TimedFace(PlainFace):
    """Notes when each move has been made, saved and told. Drawing the table and its options counts too."""

    def __init__(self, table, keyboard, ticks):
        super().__init__(table, keyboard)
        self.ticks = ticks

    def _tell(self):
        super()._tell()
        self.ticks.append(time.perf_counter())


def table_for(game, people, players=None, seed=1):
    match = Setup.of(game, "random", players, seed=seed).start(people)
    return Table(match, saves.Saver(match, saves.place_for(game, None)))


def plain_moves(game, seed):
    """Seconds for each choice, with the chance after it, in a game in which one person always takes the first option."""
    with mock.patch("sys.stdin", io.StringIO("1\n" * 10_000)), redirect_stdout(io.StringIO()):
        table, keyboard, ticks = table_for(game, ["Ann"], 10, seed), Keyboard(), []
        with redirect_stderr(io.StringIO()):
            run(table, keyboard.screen, lambda: TimedFace(table, keyboard, ticks))
    return [after - before for before, after in itertools.pairwise(ticks)]


def full_screen_moves(game, seed):
    """The same, each with a screen of 80 by 24 laid out. That leaves out prompt_toolkit's drawing of it."""
    with table_for(game, ["Ann"], 10, seed) as table:
        controls, ticks = Controls(table, Layout(80, 24, has_unicode=True)), [time.perf_counter()]
        while not table.is_over:
            if job := controls.session.job:
                job.finish(job.think())
            else:
                controls.session.answer("1")
            controls.screen()
            ticks.append(time.perf_counter())
    return [after - before for before, after in itertools.pairwise(ticks)]


def long_game(folder, length):
    """CPU seconds for each move of a game between bots, saving included."""
    (rules := Path(folder, "counting.gdl")).write_text(COUNTING.format(length=length))
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        table, keyboard = table_for(str(rules), []), Keyboard()
        began = time.process_time()
        run(table, keyboard.screen, lambda: PlainFace(table, keyboard))
    return (time.process_time() - began) / length


def report(game, face, flags, move_times):
    first_prompt(game, *flags)  # fills the caches
    shown = statistics.median(first_prompt(game, *flags) for _ in range(STARTS))
    moves = sorted(each * 1000 for seed in range(MATCHES) for each in move_times(game, seed))
    print(f"{game}, 10 players, {face}: first prompt {shown:.2f} s (target 1)")
    print(
        f"  {len(moves)} moves: median {statistics.median(moves):.1f} ms,"
        f" 99th percentile {moves[len(moves) * 99 // 100]:.1f} ms, slowest {moves[-1]:.1f} ms (target 50)"
    )


def main():
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, GDL_HOME=home):
        for game in GAMES:
            report(game, "full screen", [], full_screen_moves)
            report(game, "line by line", ["--plain"], plain_moves)
        costs = (f"{long_game(home, length) * 1000:.2f} ms in {length:,}" for length in LENGTHS)
        print(f"CPU time for a move, by the moves in the game: {', '.join(costs)} (target: no growth)")


if __name__ == "__main__":
    main()
