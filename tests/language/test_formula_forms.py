"""Forms of formula that each stage must take alike: checking, the rulebook, the table and compiled play."""

import contextlib
import io
import json
import re

import pytest

HEAD = 'game "Forms"\nplayers 1\nvalue total = 69\n'
TAIL = 'turn:\n  do work\n  say "The total is {total}."\n  end game\nfigure result = total\n'


def chain(arms):
    return "".join(f"\n  else if total is {n}: set total = {2 * n}" for n in range(1, arms))


CASES = {
    "`all` in round brackets": (
        "piece Card(rank in 1 to 4)\ndeck cards of Card = (2 * all), 3 * all\nstep work: set total = count(cards)",
        "20 cards",
        20,
    ),
    "starting values that use a board or `the`": (
        "piece Coin\nboard field = grid 3 by 3\npile bank of Coin = count(field) * Coin\nvalue two = the n in [2, 2] where n > 1\n"
        'token pawn on field = toward(field["a1"], north)\n'
        "step work: set total = 100 * count(bank) + 10 * two + pawn's row",
        "the row number of the position of the pawn",
        922,
    ),
    "a flat `else if`": (
        f"step work:\n  if total is 0: set total = 1{chain(100)}",
        "is 99, change the total to 198",
        138,
    ),
    "a flat `if ... then`": (
        "step work: set total = " + "".join(f"if total is {n} then {2 * n} else " for n in range(100)) + "0",
        "is 99: 198",
        138,
    ),
    "a sum of 70 terms": ("step work: set total = " + " + ".join(["total"] * 70), " plus the total" * 69, 4830),
    "a sum of 1,000 terms": (
        "step work: set total = " + " + ".join(["total", "1"] * 500),
        " plus 1 plus the total" * 499,
        35000,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_every_command_takes_it_and_gets_the_right_value(case, write, run):
    lines, words, total = CASES[case]
    path = write(f"{HEAD}{lines}\n{TAIL}")
    assert run("check", path) == f"{path}: no faults found\n"
    assert words in " ".join(run("explain", path, "--exact").split())
    assert "How to win" in run("explain", path)
    assert f"The total is {total}." in run("play", path, "--humans", 0, "--bot", "random")
    figures = json.loads(run("simulate", path, "--games", 2, "--jobs", 1, "--json"))["figures"]
    assert figures["result"]["value"] == total


def test_a_function_with_a_part_missing_in_an_unused_step_still_has_a_rulebook(write, run):
    path = write(f"{HEAD}step work: set total = 1\nstep later(n): set total = remainder(n)\n{TAIL}")
    assert "1 warning" in run("check", path)
    assert 'To carry out "work"' in run("explain", path, "--exact")
    assert "The total is 1." in run("play", path, "--humans", 0, "--bot", "random")
    assert json.loads(run("simulate", path, "--games", 2, "--jobs", 1, "--json"))["figures"]["result"]["value"] == 1


def test_a_broken_property_reports_each_part_with_its_own_value(write, run, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    claim = "piece Coin\npile purse of Coin = 4 * Coin\nalways spent after play = purse is empty or count(purse) is 1\n"
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        run("test", write(f"{HEAD}step work: set total = 1\n{TAIL}{claim}"), "--games", 1, status=1)
    assert "  purse is empty = false\n  count(purse) = 4\n" in printed.getvalue()


def test_each_truth_on_a_board_has_a_sign_of_its_own(write, run):
    text = """game "Marks"
players 1
board field = grid 4 by 1
each square in field:
  rule star = square is in [field["a1"], field["d1"]]
  rule dark = square's column > 2
turn: must stop
action stop: end game
"""
    printed = run("play", write(text), "--humans", 1, answers=["1"])
    assert re.search(r"^1 +\* +[·.] +# +\*# *$", printed, re.MULTILINE)
    assert "* star" in printed and "# dark" in printed
