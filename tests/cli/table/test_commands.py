"""`undo` and `why`, as both tables have them, and what is said on resuming."""

import pytest
from seating import choose, let_bots_move, squeezed, table_of

from gdl.cli.table import why
from gdl.cli.table.saves import saved_match
from gdl.diagnostics import UsageError
from gdl.interpreter.runtime import records

RED_ROLL = """variant "Red" of switch_house
change size_die = [large]
change color_die = [red]
after setup:
  as players:
    set my house["e3"]'s size = small
    set my house["e2"]'s size = large
"""


def faces(table):
    return [entry.move.label for entry in table.match.entries if entry.source.endswith("_die")]


def test_undo_goes_back_past_a_roll_and_the_same_rolls_come_again():
    with table_of("switch_house") as table:
        choose(table, "Ann")
        before, first, *_, last = table.match.state, *table.moves(0)
        table.play(first)
        let_bots_move(table)
        rolled = faces(table)
        plan = table.plan_undo(0)
        assert (plan.passes_chance, plan.must_agree) == (True, ())
        assert "past a roll" in table.undo(plan)
        assert table.match.state == before
        assert records.read(table.path).moves == table.match.record.moves
        assert table.briefing(0).news[-1].text == "Ann rolls any and yellow."
        table.play(last)
        let_bots_move(table)
        shorter = min(len(rolled), len(faces(table)))
        assert shorter >= 8
        assert faces(table)[:shorter] == rolled[:shorter]


def test_an_undo_past_both_a_reveal_and_a_roll_says_that_secrets_have_been_seen(run):
    answers = ["1", "1", "call", "undo", "yes"]
    output = squeezed(run("play", "liars_dice", "--humans", "Ann,Bo", "--set", "dice_each=2", answers=answers))
    caution = (
        "That goes back past a roll or a draw, and the same will come again. Secrets have been seen since that choice."
    )
    assert squeezed(f"{caution} Does Ann agree?") in output
    assert squeezed(f"Bo's last choice is taken back. {caution}") in output


def test_others_must_agree_only_if_it_passes_a_roll_or_their_move():
    with table_of("switch_house", ["Ann", "Bo", "Cy"]) as table:
        choose(table, "Ann", "Decline")
        assert table.plan_undo(0).must_agree == (1, 2)
    with table_of("tic_tac_toe", ["Ann", "Bo"]) as table:
        with pytest.raises(UsageError, match="no choice to take back"):
            table.plan_undo(None)
        choose(table, "Mark a1", "Mark b2")
        assert [table.plan_undo(seat).must_agree for seat in (0, 1, None)] == [(1,), (), ()]


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("large red e3", "Not allowed: a pyramid only fits an empty square of its own color and size."),
        ("large red e2", "That is on offer: Place your large red on e2."),
        ("small red e3", "Not allowed: that is not the size you rolled."),
        ("large blue e3", "Not allowed: that is not the color you rolled."),
    ],
)
def test_why_uses_all_its_words(write, typed, answer):
    with table_of(write(RED_ROLL)) as table:
        choose(table, "Ann")
        assert {each.move.sentence for each in why.candidates(table.match.state, 0, typed)} == {answer}


def test_why_answers_for_a_move_that_is_refused_whatever_its_parts(write):
    rules = """game "Shop"
players 1
piece Ware(worth in 1 to 3) called "fish {worth}"
pile hold of Ware = all
value is_open = false
turn: must sell, wait
action sell(ware in hold):
  needs is_open else "the shop is shut"
  remove ware
action wait: set is_open = true
end sold when hold is empty
"""
    with table_of(write(rules)) as table:
        found = why.candidates(table.match.state, 0, "sell fish 3")
    assert {each.move.sentence for each in found} == {"Not allowed: the shop is shut."}


def test_resuming_says_so_only_if_the_rule_files_have_changed(write, capsys):
    rules = write(RED_ROLL, "red.gdl")
    with table_of(rules) as table:
        choose(table, "Ann")
    saved_match(str(table.path), None, None)
    assert capsys.readouterr().err == ""
    rules.write_text(RED_ROLL.replace("[red]", "[blue]"))
    match, _ = saved_match(str(table.path), None, None)
    assert "The rules have changed since this game began, in red.gdl." in capsys.readouterr().err
    assert match.state.view().look("color_die") == "red"


def test_the_game_so_far_becomes_an_example_unless_that_tells_a_rivals_secret():
    with table_of("tic_tac_toe", people=("Ann", "Bo")) as table:
        table.play(table.moves(0)[4])
        assert 'choose mark(sheet["b2"])' in table.as_example()
    with table_of("kuhn_poker", people=("Ann", "Bo")) as table:
        with pytest.raises(UsageError, match="tells every secret"):
            table.as_example()
        while not table.is_over:
            table.play(table.moves(table.match.state.to_move[0])[0])
        assert table.as_example().startswith("example as_played")
