"""Past each limit, the refusal is quick and names the limit. Every check runs under a cap on memory and time."""

import subprocess
import sys

import pytest
from support import load

from gdl import limits
from gdl.interpreter import GdlError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

GAME = 'game "Big"\nplayers 2\nvalue tally = 0\nend done when tally > 9\n'
TURN = "turn: end game\n"
BOARD = "board field = grid 100 by 100\n"
MEGABYTES, SECONDS = 600, 20

# Checks each file that it is given in a process of its own, and prints what it found in one line.
CAPPED = f"""
import os, resource, sys
from gdl.cli.commands.check import problems
problems("race_bump", 3, {{}}, [])
for file in sys.stdin:
    if not os.fork():
        resource.setrlimit(resource.RLIMIT_AS, ({MEGABYTES} << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, ({SECONDS},) * 2)
        found = problems(file.rstrip("\\n"), None, {{}}, [])
        print([each.message[:200] for each in found if each.severity == "error"], flush=True)
        os._exit(0)
    if status := os.wait()[1]:
        print("died with status", status, flush=True)
"""


def lines(pattern, count):
    return "".join(pattern.format(n=n, next=n + 1) + "\n" for n in range(count))


def turn(formula):
    return f"turn: set tally = {formula}\n"


PAST = {
    "file size": (TURN + "#" * limits.RULE_FILE_BYTES, "limit of 500,000 bytes"),
    "brackets": (turn("[" * 50_000 + "1" + "]" * 50_000), "nested more than 60 deep"),
    "sums in sums": (turn("(1 + " * 20_000 + "1" + ")" * 20_000), "nested more than 60 deep"),
    "blocks": ("turn:\n" + "".join(" " * n + "if true:\n" for n in range(1, 500)), "nested more than 60 deep"),
    "else chain": (
        "turn:\n  if tally > 0: end turn\n" + "  else if tally + tally + tally > 1: end turn\n" * 10_000,
        "limit of 100,000 operations",
    ),
    "rule chain": (turn("r0") + lines("rule r{n} = r{next}", 400) + "rule r400 = 1", "more than 150 deep"),
    "doubling steps": (
        "turn: do s0\n" + lines("step s{n}:\n  do s{next}\n  do s{next}", 30) + 'step s30: say "!"',
        "limit of 100,000 operations",
    ),
    "doubling kind": (TURN + "kind Tone = low\n" + "change Tone = base, base\n" * 60, "limit of 5,000 words"),
    "edits": (TURN + 'after turn: say "!"\n' * 300, "limit of 200 times"),
    "open quotes": ('turn: say "' + '\\"' * 100_000, "no closing quote"),
    "saying": ('turn:\n  repeat 900000 times: say "{tally} {tally}"', "done or said more than the limit"),
    "long text": (f'turn:\n  repeat 9000 times: say "{"a" * 400_000}"', "done or said more than the limit"),
    "busy turns": ("turn:\n  repeat 900000 times: set tally = 1 - tally", "done or said more than the limit"),
    "idle turns": ("limit 1000000000 turns\n" + turn("1 - tally"), "done or said more than the limit"),
    "empty offers": (
        "turn:\n  repeat 900000 times: may go\naction go(n in 1 to 900000):\n  needs n + tally < 0\n  set tally = n",
        "done or said more than the limit",
    ),
    "number": (turn("9" * 10_000), "no higher than 1,000,000,000"),
    "players": (TURN + "change players = 21", "1 to 20 players"),
    "sorts of piece": (TURN + "piece Tile(a in 1 to 1000000, b in 1 to 1000000)", "limit of 20,000"),
    "pieces in a pile": (TURN + "piece Coin\npile bank of Coin = 20001 * Coin", "limit of 20,000 pieces"),
    "huge pile": (TURN + "piece Coin\npile bank of Coin = 1000000000 * Coin", "limit of 3,000,000 steps"),
    "many sorts": (TURN + lines("piece Tile{n}(a in 1 to 20000)", 2000), "limit of 3,000,000 steps"),
    "die": (TURN + "die big = 1 to 1001", "limit of 1,000 faces"),
    "squares": (TURN + "board field = grid 100000 by 100000", "the limit is 10,000"),
    "many boards": (TURN + lines("board b{n} = grid 100 by 100", 2000), "limit of 3,000,000 steps"),
    "work for each square": (
        TURN + "board field = grid 100 by 100 without square where count([1 to 100000]) is square's row",
        "limit of 3,000,000 steps",
    ),
    "state": (TURN + BOARD + "each square in field:\n" + lines("  value v{n} = 0", 2000), "2,000,000 slots"),
    "endless setup": (TURN + "setup:\n  repeat until tally > 0: set tally = 0", "limit of 1,000,000 times"),
    "options": (
        "turn: must name_it\naction name_it(a in 1 to 1000, b in 1 to 1000): set tally = a + b",
        "limit of 50,000 options",
    ),
}


@pytest.fixture(scope="module")
def capped_check():
    command = [sys.executable, "-P", "-c", CAPPED]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as checker:

        def check(path):
            print(path, file=checker.stdin, flush=True)
            return checker.stdout.readline()

        yield check


@pytest.mark.slow
@pytest.mark.parametrize("name", PAST)
def test_a_file_past_a_limit_is_refused(capped_check, write, name):
    text, message = PAST[name]
    assert message in capped_check(write(GAME + text))


@pytest.mark.parametrize(
    ("rows", "message"), [(lines("card {n}", 20_001), "20,000 cards"), ("x" * 5_000_001, "5,000,000 bytes")], ids=len
)
def test_a_card_file_past_a_limit_is_refused(capped_check, write, rows, message):
    write("text\n" + rows, "cards.csv")
    assert message in capped_check(write(GAME + TURN + 'piece Card(text) from "cards.csv"'))


def test_a_chain_of_too_many_files_is_refused(capped_check, write):
    write(GAME + TURN, "0.gdl")
    chain = [write(f'variant "Next" of "{n}.gdl"', f"{n + 1}.gdl") for n in range(limits.FILES)]
    assert capped_check(chain[-2]) == "[]\n"
    assert "limit of 50 files" in capped_check(chain[-1])


def test_a_game_at_the_limits_loads(capped_check, write):
    write("text\n" + lines("card {n}", limits.PIECES), "cards.csv")
    cards = 'piece Card(text) from "cards.csv"\ndeck cards of Card = all\n'
    assert capped_check(write(GAME + TURN + BOARD + cards)) == "[]\n"


def test_a_search_with_too_many_combinations_is_not_blamed_on_a_loop(write):
    search = "some a in [1 to 200] has some b in [1 to 200] has some c in [1 to 200] has a * b * c is gold"
    with pytest.raises(GdlError, match="trying more than the limit of 1,000,000 combinations"):
        load(write(f'game "Search"\nplayers 1\nvalue gold = 211\nplay: if {search}: say "Found."\n')).start()
