"""`write on`: what a person types is told, kept in the record, and is never more than text."""

import json

from seating import table_of

from gdl.cli.table.moves import Form
from gdl.interpreter.runtime.match import Match

GAME = """game "Riddles"
players 2
piece Riddle(question, answer) from ["Printed?", "Yes"] called "{question}"
pile riddles of Riddle = all
turn:
  let riddle = first(riddles)
  write on riddle
  say "{me} asks: {riddle} ({riddle's answer})"
end done after turn when turn_number is 3
"""
TYPED = "{me} <b>\x1b[31m=1+1"


def test_typed_words_are_told_as_text_and_a_bot_keeps_the_card(run, write, tmp_path):
    record, answers = tmp_path / "game.json", ["x" * 201, TYPED, "No", ""]
    played = run("play", write(GAME), "--humans", "Ann", "--bot", "random", "--save", record, answers=answers)
    assert "there is room for 200" in played and "\x1b[31m" not in played
    for text in (played, run("replay", record)):
        first, second, third = (
            line for line in text.splitlines() if " asks: " in line and not line.startswith("A turn:")
        )
        assert first.startswith("Ann asks: {me} <b>") and first.endswith("=1+1 (No)")
        assert (second, third) == ("Bot 1 asks: Printed? (Yes)", "Ann asks: Printed? (Yes)")
    assert json.loads(record.read_text("utf-8"))["moves"][0]["texts"][1] == "No"


def test_undo_rubs_it_out(write):
    with table_of(write(GAME), ["Ann", "Bo"]) as table:
        table.play(Form.due(table.match.state, 0).option, ["Mine?", ""])
        assert "Mine?" in str(table.moves(1)[0])
        table.undo(table.plan_undo(0))
        assert "Printed?" in str(table.moves(0)[0])


def test_two_matches_of_one_game_keep_their_own_words(write):
    with table_of(write(GAME), ["Ann", "Bo"]) as table:
        table.play(Form.due(table.match.state, 0).option, ["Mine?", ""])
        other = Match(table.game, table.match.seats, 1)
        assert "Mine?" in str(table.moves(1)[0])
        assert "Printed?" in str(other.state.options(0)[0])
