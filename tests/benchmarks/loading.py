"""How the time to load a game grows with its cards and squares. Ten times as many should take about ten times as long."""

import tempfile
import time
from pathlib import Path

from gdl.interpreter import Game

CARDS = """game "Cards"
players 2
piece Card(text, points in 1 to 9) from "cards.csv" called "{text} ({points})"
deck cards of Card = all
each player:
  pile hand of Card
turn: draw from cards to my hand
score = sum(my hand's points)
end drawn_out when cards is empty
"""
SQUARES = """game "Squares"
players 2
piece Stone(owner in players)
board field of Stone = grid {columns} by 100 without square where square's row is square's column
turn: must place
action place(square in field):
  needs square is empty and every near in square's neighbors is empty
  add Stone(me) to square
end crowded when some line in lines(field, 4) has every square in line is not empty
"""


def with_cards(folder, count):
    rows = "".join(f"Card number {number},{number % 9 + 1}\n" for number in range(count))
    (folder / "cards.csv").write_text(f"text,points\n{rows}", encoding="utf-8")
    return CARDS


def with_squares(folder, count):
    return SQUARES.format(columns=count // 100)


def seconds_to_load(rules, count):
    """The best of five, in processor time."""
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch) / "game.gdl").write_text(rules(Path(scratch), count), encoding="utf-8")
        times = []
        for _ in range(5):
            start = time.process_time()
            Game.load(path).compiled.start()
            times.append(time.process_time() - start)
    return min(times)


def main():
    for name, rules, count in (("cards", with_cards, 2_000), ("squares", with_squares, 1_000)):
        few, many = seconds_to_load(rules, count), seconds_to_load(rules, 10 * count)
        print(
            f"{count:,} {name} load in {few:.3f} s and {10 * count:,} in {many:.3f} s: {many / few:.1f} times as long"
        )


if __name__ == "__main__":
    main()
