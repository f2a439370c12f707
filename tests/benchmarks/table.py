"""Times the terminal table with ten players: the wait for the first prompt, and each move. Then a long game."""

import gc
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

from gdl.cli.__main__ import GC_THRESHOLDS
from gdl.cli.table.seating import Setup
from gdl.cli.terminal.keyboard import Keyboard
from gdl.cli.terminal.table import Table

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


def first_prompt(game):
    """Seconds from starting the command to its first question about the game."""
    command = [sys.executable, "-P", "-m", "gdl.cli", "play", game, "--players", "10", "--humans", "Ann", "--seed", "1"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        seen = b""
        while not seen.endswith(b"> "):
            if not (more := process.stdout.read1()):
                raise RuntimeError(f"{game} ended before its first prompt")
            seen += more
        elapsed = time.perf_counter() - began
        process.communicate()
    return elapsed


class TimedTable(Table):
    """Notes when each move has been made, saved and told. Drawing the table and its options counts too."""

    def _tell(self):
        super()._tell()
        self.ticks.append(time.perf_counter())


def move_times(game, seed):
    """Seconds for each choice, roll and draw of a game in which one person always takes the first option."""
    with mock.patch("sys.stdin", io.StringIO("1\n" * 10_000)), redirect_stdout(io.StringIO()):
        table = TimedTable(*Setup.of(game, "random", 10, seed=seed).start(["Ann"]), Keyboard())
        table.ticks = [time.perf_counter()]
        with redirect_stderr(io.StringIO()):
            table.run()
    return [after - before for before, after in zip(table.ticks, table.ticks[1:], strict=False)]


def long_game(folder, length):
    """CPU seconds for each move of a game between bots, saving included."""
    (rules := Path(folder, "counting.gdl")).write_text(COUNTING.format(length=length))
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        table = Table(*Setup.of(str(rules), "random", seed=1).start([]), Keyboard())
        began = time.process_time()
        table.run()
    return (time.process_time() - began) / length


def main():
    gc.set_threshold(*GC_THRESHOLDS)
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, GDL_HOME=home):
        for game in GAMES:
            first_prompt(game)  # fills the caches
            start = statistics.median(first_prompt(game) for _ in range(STARTS))
            moves = sorted(each * 1000 for seed in range(MATCHES) for each in move_times(game, seed))
            print(f"{game}, 10 players: first prompt {start:.2f} s (target 0.5)")
            print(
                f"  {len(moves)} moves: median {statistics.median(moves):.1f} ms,"
                f" 99th percentile {moves[len(moves) * 99 // 100]:.1f} ms, slowest {moves[-1]:.1f} ms (target 50)"
            )
        costs = (f"{long_game(home, length) * 1000:.2f} ms in {length:,}" for length in LENGTHS)
        print(f"CPU time for a move, by the moves in the game: {', '.join(costs)} (target: no growth)")


if __name__ == "__main__":
    main()
