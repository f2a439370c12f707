"""Mutated rule files get diagnostics: never a traceback, never a hang.

For a longer run: python tests/language/test_fuzz.py FIRST_SEED SECONDS
"""

import contextlib
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import pytest

from gdl.cli.commands import new
from gdl.cli.commands.check import problems
from gdl.loading.files import bundled

PATIENCE = 10  # seconds of processor time, after which a check is taken to hang
SAMPLES = [
    path.read_text(encoding="utf-8") for path in [*bundled().values(), Path(new.__file__).with_name("starter.gdl")]
]
WORD = re.compile(r"\w+|[^\w\s]")
ODD = [
    *("0", "-1", "1000000000", "99999999999", "none", "true", "all", "base", "me", "players", "active", "[]", '""'),
    *("[[1], [2]]", "[none]", "1 to 1000000", '"{me}"', "(", "]", ":", ",", "'s", "\\", "\t", "\n", "é", "\x1b", "“"),
]


def mutated(rng):
    text = rng.choice(SAMPLES)
    for _ in range(rng.choice([1, 1, 2, 3])):
        text = rng.choice([_change_word, _change_name, _change_name, _change_line])(text, rng)
    return text


def _change_word(text, rng):
    word = rng.choice(list(WORD.finditer(text)))
    other = rng.choice(["", rng.choice(ODD), rng.choice(WORD.findall(text))])
    return text[: word.start()] + other + text[word.end() :]


def _change_name(text, rng):
    """Most such files still parse, and so reach the checker."""
    code = re.sub(r'#.*|"[^"{]*"', lambda found: " " * len(found[0]), text)
    names = list(re.finditer(r"(?:(?<=[(\[{])|(?<=[=,+*-] )|(?<=\b(?:is|in|to|of|my|if|do|'s) ))\w+", code))
    if not names:
        return text
    name = rng.choice(names)
    other = rng.choice([rng.choice(ODD[:17]), rng.choice(names)[0], f"{name[0]}'s {rng.choice(names)[0]}"])
    return text[: name.start()] + other + text[name.end() :]


def _change_line(text, rng):
    lines = text.split("\n")
    at = rng.randrange(1, len(lines))
    own, foreign = rng.choice(lines), rng.choice(rng.choice(SAMPLES).split("\n"))
    lines[at : at + rng.randrange(2)] = rng.choice([[""], [own], [foreign], ["  " + lines[at]], [lines[at].strip()]])
    return "\n".join(lines)


@contextlib.contextmanager
def patience():
    def give_up(*_):
        pytest.fail("the check hangs")

    earlier = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def check_mutant(seed, folder):
    (path := folder / "mutant.gdl").write_text(mutated(random.Random(seed)), encoding="utf-8")
    with patience():
        found = problems(str(path), None, {}, [])
    for diagnostic in found:
        assert re.match(r".+:\d+:\d+: (error|warning): ", str(diagnostic))
        assert "\x1b" not in str(diagnostic)
    return any(diagnostic.severity == "error" for diagnostic in found)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_mutants_are_accepted_or_refused_at_a_line(tmp_path):
    refused = [check_mutant(seed, tmp_path) for seed in range(100)]
    assert set(refused) == {True, False}


if __name__ == "__main__":
    first, stop = int(sys.argv[1]), time.monotonic() + float(sys.argv[2])
    seed = first
    with tempfile.TemporaryDirectory() as scratch:
        while time.monotonic() < stop:
            try:
                check_mutant(seed, Path(scratch))
            except (Exception, pytest.fail.Exception):
                print(f"seed {seed}: {traceback.format_exc(limit=-3)}", flush=True)
            seed += 1
    print(f"{seed - first} mutants")
