"""A beginner's mistakes, and what `gdl check` says of them.

Each file in `mistakes/` holds small rule files, with `---` between them. An offending line ends in
`### MESSAGE | HINT`, and no other line may be reported. A case is added to the game below, whose turn it may
replace, except in `whole_files.txt`.
"""

import re
from pathlib import Path

import pytest

from gdl.cli.commands.check import problems

GAME = """game "Small"
players 2
kind Color = red, blue
piece Card(color in Color)
die dice = 1 to 6
deck cards of Card = 5 * all
board path = track 0 to 30
board field of Card = grid 3 by 3
each player:
  value gold = 0
  pile hand of Card
  token pawn on path = 0
action rest: say "{me} rests."
win rich when my gold > 9
"""
TURN = "turn: roll dice\n"


def cases():
    for file in sorted(Path(__file__).with_name("mistakes").glob("*.txt")):
        for number, case in enumerate(file.read_text(encoding="utf-8").split("---\n"), 1):
            game = "" if file.stem == "whole_files" else GAME + TURN * (not re.search(r"(?im)^turn\b", case))
            yield pytest.param(game, case, id=f"{file.stem}-{number}")


def reported(write, game, case):
    """Each diagnostic by its line in the case. The game around the case has things that the case never uses."""
    found = problems(str(write(game + re.sub(" +### .*", "", case))), None, {}, [])
    placed = [(each.span.line - game.count("\n"), each) for each in found]
    return [
        (line, " | ".join(filter(None, ["warning: " * (each.severity == "warning") + each.message, each.hint])))
        for line, each in placed
        if line > 0 or each.severity == "error"
    ]


@pytest.mark.parametrize(("game", "case"), list(cases()))
def test_the_offending_line_gets_its_message(write, game, case):
    expected = [(number, line.split("### ")[1]) for number, line in enumerate(case.split("\n"), 1) if "### " in line]
    assert expected
    assert reported(write, game, case) == expected
