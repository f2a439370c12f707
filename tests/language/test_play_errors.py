"""An error during play names the rule's line and the values, keeps secrets, and keeps the record."""

import pytest
from support import load, random_match

from gdl.interpreter.runtime.restoring import restore

GAME = """game "Fragile"
players 2
piece Coin
deck coins of Coin = 2 * Coin
pile purse of Coin
board path = track 0 to 10
die dice = 7, 7
token pawn on path = 0
hidden token ghost on path = 0
win never when count(purse) > 5
turn:
  roll dice
"""


@pytest.mark.parametrize(
    ("line", "told", "untold"),
    [
        ("draw from coins to purse", ["coins"], None),
        ("move pawn to pawn + dice", ["path", "14"], None),
        ("move ghost to ghost + dice", ["path", "(hidden)"], "14"),
        ("repeat until dice is not 7: roll dice", ["this turn does not end", "10,000"], None),
    ],
)
def test_a_fault_points_at_its_line_and_replays(write, line, told, untold):
    match = random_match(load(write(f"{GAME}  {line}\n")), seed=0)
    (diagnostic,) = match.fault.diagnostics
    assert diagnostic.span.line == 13
    assert [words for words in told if words not in diagnostic.message] == []
    assert not untold or untold not in diagnostic.message
    assert str(restore(match.record).fault) == str(match.fault)
