"""A card whose text promises something that no rule does gets a warning."""

import pytest
from support import load

CARDS = """
game "Cards"
format 3
players 1
piece Card(name, text) from ["Forge", "Gain 2."], ["Mill", "Gain 1."], ["Penny", ""]
value gold = 0
effect Forge: set gold = gold + 2
turn:
  for card in Card: do effect(card)
  end game
"""


@pytest.mark.parametrize(
    ("line", "warnings"),
    [
        ("", ['"Mill" has text but no effect']),
        ('example named: expect Card["Mill"] is in Card', ['"Mill" has text but no effect']),
        ("effect Mill: set gold = gold + 1", []),
        ('intended "Mill" because "it is only for show"', []),
    ],
)
def test_text_with_no_effect(line, warnings, write):
    assert [each.message for each in load(write(CARDS + line)).model.warnings] == warnings
