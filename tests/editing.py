"""Rule files for the language server's tests, and ways to point into them."""

import re

GAME = """game "Market"
players 2 to 3

# Goods

kind Color = red, blue
piece Card(color in Color, price in 1 to 3) called "{color} {price}"
deck cards of Card = 5 * all
board stalls of Card = grid 2 by 2
each player:
  value gold = 0
  pile hand of Card
each square in stalls:
  value price = 1

# What a card sells for.
rule worth(card) = if card's color is red then card's price else 1

# Trade

turn:
  draw from cards to my hand as drawn
  say "{me} has {my gold}."
  must sell(drawn)
action sell(card, rival in others):
  needs rival's gold >= 0 else "they are in debt"
  do earn(worth(card) + stalls["a1"]'s price)
step earn(amount):
  set my gold = my gold + amount
win rich when my gold > 9

example three with players = 3:
  expect my gold is 0 and cards is not empty and stalls["a1"]'s price is 1
"""
VARIANT = """variant "Dear" of "game.gdl"
change worth(item) = base + item's price
change stalls's price = 2
before sell(card, buyer):
  needs buyer's gold < 50
"""


def offset_of(text, marked):
    """`marked` is a piece of the text, with | at the cursor."""
    return text.index(marked.replace("|", "")) + marked.index("|")


def edited(text, edits, codec="utf-16-le", unit=2):
    """As an editor would apply them."""
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)

    def offset(position):
        before = lines[position.line].encode(codec)[: position.character * unit].decode(codec)
        return sum(map(len, lines[: position.line])) + len(before)

    for start, end, new in sorted(
        ((offset(e.range.start), offset(e.range.end), e.new_text) for e in edits), reverse=True
    ):
        text = text[:start] + new + text[end:]
    return text
