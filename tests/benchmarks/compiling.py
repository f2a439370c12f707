"""Processor time to compile each bundled game with an empty cache, and again; then large boards and long files."""

import os
import tempfile
import time
from pathlib import Path
from unittest import mock

from speed import ours

from gdl.interpreter import Game
from gdl.interpreter.engines.engine import Engine
from gdl.loading.files import bundled

GROUPS = """game "Groups"
players 2
piece Stone(owner in players)
board field of Stone = grid {size} by {size}
value latest in field
rule mine = each square in field where square's piece is Stone(me)
turn: must place
action place(square in field):
  needs square is empty
  add Stone(me) to square
  set latest = square
win twelve when latest is not none and count(connected(latest, my mine)) >= 12
end full when turn_number is {size} * {size}
limit 20000 turns
"""
ACTION = """value count{n} = 0
rule sum{n}(amount) = count{n} + amount * {n}
action add{n}(amount in 1 to 4):
  needs sum{n}(amount) < {most} else "too much"
  set count{n} = count{n} + amount
  set total = total + 1
  say "{{me}} adds to {n}."
"""


def long_file(lines):
    """Each action takes eight lines, with its offer."""
    numbers = range(lines // 8)
    return "".join(
        [
            'game "Long"\nplayers 2\nvalue total = 0\ndie dice = 1 to 6\nend done when total > 300\nturn:\n  roll dice\n',
            *(f"  if dice is {n % 6 + 1}: may add{n}\n" for n in numbers),
            *(ACTION.format(n=n, most=5000 + n) for n in numbers),
        ]
    )


def seconds(name, thorough=False):
    game, began = Game.load(name).compiled, time.process_time()
    Engine(game, thorough)
    return time.process_time() - began


def main():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, XDG_CACHE_HOME=folder):
        seconds("pig", thorough=True)  # loads LLVM
        for name, path in bundled().items():
            if path.parent.name in ("rules", "classics"):
                print(f"{name}: {seconds(name):.2f} s (target 3), and then {seconds(name):.2f} s", flush=True)
        path = Path(folder) / "game.gdl"
        for label, text in [
            *((f"a board of {size} by {size}", GROUPS.format(size=size)) for size in (32, 100)),
            *((f"a file of {lines:,} lines", long_file(lines)) for lines in (500, 2000)),
        ]:
            path.write_text(text, encoding="utf-8")
            print(f"{label}: compiled in {seconds(path):.2f} s; {ours(Game.load(path).compiled):,.0f} games a second")
