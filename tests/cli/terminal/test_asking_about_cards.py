"""Asking about a card, and seeing what play has added to it, in both faces of the terminal."""

import re

import pytest
from seating import table_of
from support import ROOT

from gdl.cli.terminal.full.controls import Controls
from gdl.cli.terminal.full.layout import Layout

SIGNALS = ROOT / "tests/cli/games/signals.gdl"
FORGE = "Forge\n  color red, cost 4\n  Draw <b>three</b> cards.\n"
BOARD = """game "Board"
format 3
players 2
kind Color = red, blue
piece Unit(color in Color, damage in 0 to 2 = 0)
board field of Unit = grid 2 by 2
hidden board mines of Unit = grid 2 by 2
deck bag of Unit = Unit(blue), Unit(blue), Unit(red)
setup:
  add Unit(red) to field["a1"]
  draw 1 from bag to mines["b2"]
turn: must hit
action hit:
  set field["a1"]'s piece's damage = 2
  show mines["b2"]'s piece's color
end never "Never." when field["a1"] is empty
"""


def typed(controls, words):
    for key in (*words, "enter"):
        controls.press(key)
    return "".join(f"{line.plain.rstrip()}\n" for line in controls.screen()[0])


@pytest.mark.parametrize("size", [(80, 24), (40, 8)])
def test_the_full_screen_shows_a_whole_card_and_makes_no_move(size):
    with table_of(SIGNALS, ["Ann"]) as table:
        controls, entries = Controls(table, Layout(*size, True)), len(table.match.entries)
        for question in ("Forge?", "buy forge ?"):
            assert FORGE in typed(controls, question)
        assert "No card or piece" in typed(controls, "1?")
        typed(controls, "")
        assert len(table.match.entries) == entries


def test_line_by_line_a_card_is_read_and_its_marks_and_shown_parts_are_drawn(run):
    answers = ["Forge?", "mill?", "tap forge", "Is it red?", "forge tapped?"]
    before, _, after = run("play", SIGNALS, "--humans", "Ann,Bo", answers=answers).partition("Ann: Tap Forge")
    assert FORGE in before and "Old Mill\n  color red" in before and "New Mill\n  color blue" in before
    assert "yard: Forge (tapped)" in after and "Forge (tapped)\n  color red" in after
    assert "1 hidden, hidden (color red), 1 hidden" in after


def test_a_board_shows_marks_and_shown_parts_with_a_key(run, write):
    output = run("play", write(BOARD), "--humans", "Ann,Bo", answers=["1"])
    assert "R(d2) red (damage 2)" in output and re.search(
        r"\?\((b\) hidden \(color blue|r\) hidden \(color red)", output
    )


def test_the_answer_is_the_same_whatever_is_hidden(write):
    rules = SIGNALS.read_text("utf-8")
    write(SIGNALS.with_suffix(".csv").read_text("utf-8"), "signals.csv")
    screens = set()
    for secret in ("", "setup: set players[2]'s rack[1]'s tapped = true\n"):
        with table_of(write(rules + secret), ["Ann"]) as table:
            controls = Controls(table, Layout(80, 24, True))
            screens.add((typed(controls, "forge tapped?"), typed(controls, "tapped?")))
    assert len(screens) == 1


def test_others_look_away_before_a_card_is_read_at_a_secret_choice():
    with table_of("race_to_the_top", ["Ann", "Bo", "Cy"]) as table:
        controls = Controls(table, Layout(80, 24, True))
        assert "should see the next screen" in typed(controls, "zebra?")
        assert "No card or piece" in typed(controls, "")
