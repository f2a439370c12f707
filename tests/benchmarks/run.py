"""Runs the benchmarks that are named, or all. Nothing else should be running on the machine."""

import importlib
import sys
from pathlib import Path

EVERY = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem not in ("run", "greedy"))

for name in sys.argv[1:] or EVERY:
    print(f"\n== {name}", flush=True)
    importlib.import_module(name).main()
