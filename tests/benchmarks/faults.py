"""Runs `gdl test` on each planted fault and each sound file, over several seeds.

A fault counts as caught if an error matches the pattern in its `Reported as` comment.

Usage: faults.py [--seeds N] [NAME...], where a NAME is a file's stem, `faults` or `sound`.
"""

import argparse
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FAULTS = sorted((ROOT / "tests" / "interpreter" / "testing" / "faults").glob("*.gdl"))
SOUND = [path for path in sorted((ROOT / "rules").rglob("*.gdl")) if path.parent.name not in ("parts", "any_game")]
SEEDS = 10


def run(path, seed):
    """The finished process, with its seconds by the clock and of processor time. No earlier failure is remembered."""
    with tempfile.TemporaryDirectory() as home:
        clock, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [sys.executable, "-P", "-m", "gdl.cli", "test", str(path), "--seed", str(seed)],
            env={**os.environ, "GDL_HOME": home, "PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
        )
    return done, time.perf_counter() - clock, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def spread(numbers, digits=0):
    return f"{statistics.median(numbers):.{digits}f} / {max(numbers):.{digits}f}" if numbers else "-"


def times(runs):
    return " | ".join(spread([each[column] for each in runs], 1) for column in (1, 2))


def fault_row(path, runs):
    text = path.read_text(encoding="utf-8")
    expected, least = re.search("# Reported as: (.*)", text)[1], re.search(r"# Can show in: (\d+)", text)
    told = [re.search(f"error: .*(?:{expected})(?s:.*)", done.stdout + done.stderr) for done, *_ in runs]
    caught = [found[0] for found, (done, *_) in zip(told, runs, strict=True) if found and done.returncode == 1]
    stories = [re.search(r"^With .*, (?:in (\d+) turn|before the first)", each, re.MULTILINE) for each in caught]
    turns = [int(story[1] or 0) for story in stories if story]
    return f"| {path.stem} | {len(caught)} | {least[1] if least else '-'} | {spread(turns)} | {times(runs)} |"


def sound_row(path, runs):
    return f"| {path.stem} | {sum(done.returncode == 0 for done, *_ in runs)} | {times(runs)} |"


def main(seeds=SEEDS, names=()):
    for group, paths, columns, row in (
        ("faults", FAULTS, f"Fault | Caught, of {seeds} | Can show in | Turns told", fault_row),
        ("sound", SOUND, f"File | Passed, of {seeds}", sound_row),
    ):
        if chosen := [path for path in paths if not names or group in names or path.stem in names]:
            print(f"\n| {columns} | Seconds | Processor seconds |  (median / most)")
        for path in chosen:
            print(row(path, [run(path, seed) for seed in range(1, seeds + 1)]), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("names", nargs="*")
    main(**vars(parser.parse_args()))
