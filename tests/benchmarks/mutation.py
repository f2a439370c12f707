"""Prints the report of `--mutate` for each game named, with seed 1, and the time that it took on all cores."""

import os
import sys

from gdl.cli.reports import mutation
from gdl.cli.terminal.screen import Screen
from gdl.interpreter.runtime.compiled import Files

if __name__ == "__main__":
    for name in sys.argv[1:] or ["switch_house", "race_to_the_top"]:
        before = os.times()
        mutation.run(Screen(), Files.open(name), None, {}, 1)
        *cpu, elapsed = (now - then for now, then in zip(os.times(), before, strict=True))
        print(f"{name}: {sum(cpu):.0f} CPU seconds, {elapsed:.0f} s by the clock\n")
