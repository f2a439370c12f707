import pytest
from support import gdl

from gdl.cli.commands.check import problems
from gdl.loading.files import bundled

GAME = 'game "Small"\nplayers 2 to 4\ndie dice = 1 to 6\nturn: roll dice\nend six when dice is 6\n'


@pytest.mark.slow
def test_bundled_files_have_no_error_and_no_warning():
    assert [str(found) for name in bundled() for found in problems(name, None, {}, [])] == []


def test_every_file_is_reported_and_each_error_marks_its_line(write, tmp_path):
    write(GAME.replace("roll dice", "roll dise").replace("is 6", "is 7"), "bad one.gdl")
    write(GAME, "good.gdl")
    result = gdl("check", "bad one.gdl", "good.gdl", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stdout == "bad one.gdl: 2 errors\ngood.gdl: no faults found\n"
    assert result.stderr == (
        "bad one.gdl:4:12: error: nothing is called `dise`\n"
        "    4 | turn: roll dise\n"
        "      |            ^^^^\n"
        "  Did you mean `dice`?\n\n"
        "bad one.gdl:5:22: error: dice has no face `7`\n"
        "    5 | end six when dice is 7\n"
        "      |                      ^\n"
        "  Its faces are 1, 2, 3, 4, 5 and 6.\n\n"
    )


def test_warnings_alone_are_no_failure(write, tmp_path):
    write(GAME + "value spare = 0")
    result = gdl("check", "game.gdl", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "game.gdl: 1 warning\n")


def test_a_missing_file_or_a_card_file_is_a_wrong_call(write, tmp_path):
    write("text\nHello\n", "cards.csv")
    result = gdl("check", "swich_house", "cards.csv", cwd=tmp_path)
    assert result.returncode == 2
    assert "Did you mean `switch_house`?" in result.stderr
    assert "`cards.csv` is not a rule file" in result.stderr


def test_an_error_that_needs_the_most_players_is_found(write):
    file = str(write(GAME + 'value tally in 0 to 3 = count(players)\nsetup: say "{tally}"'))
    assert [each.message for each in problems(file, None, {}, [])] == ["`tally` cannot start at `count(players)`"]
    assert problems(file, 3, {}, []) == []
