import re

import pytest
from support import bundled as game
from support import gdl, load

from gdl.cli.rulebook.forms import as_text
from gdl.cli.rulebook.sections import rulebook
from gdl.loading.files import bundled


def explained(game):
    return as_text(rulebook(game.model), 1000)


@pytest.mark.parametrize("name", bundled())
def test_no_code_shows_through(name):
    text = re.sub(r'"[^"\n]*\.csv"|\n=+', "a file", explained(game(name)))
    assert re.findall(r"\w_\w|[{}=<>`]|\w\(|\bNone\b|\b[Mm]y |\bthe the\b|\byou is\b|\S  +\S|:\n\n", text) == []


def test_what_differs_comes_first():
    result = gdl("explain", "switch_house", "--with", "switch_house_long", "--with", "switch_house_fair_trade")
    titles = re.findall(r"(?m)^(.+)\n-+$", result.stdout)
    assert titles[:3] == ["What Long game changes", "What Fair trade changes", "About Switch House!"]
    assert "The goal is now columns." in result.stdout


def test_it_gives_the_rules_in_force_and_no_tests():
    text = explained(load("switch_house", settings={"goal": "rows,corners"}))
    assert "Here it is rows and corners." in text
    assert "  - Only if the size die is any or the pyramid's size.\n" in text
    assert "Tests" not in text


def test_a_removed_action_is_no_longer_offered(write):
    text = explained(load(write('variant "Peace" of switch_house\nremove steal')))
    assert 'Removed: "steal".' in text
    assert "may steal" not in text
    assert "If the size die is switch, you may swap." in text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("set my gold = my gold + 2", "Add 2 to your gold."),
        ("set my gold = 10 - (my gold - 1)", "Set your gold to 10 minus (your gold minus 1)."),
        ("set my gold = max(my gold - 1, 0)", "Set your gold to the highest of (your gold minus 1) and 0."),
        ("set awake = not awake", 'Reverse whether "awake" holds.'),
        ("if my gold is not in [1, 2]: end turn", "If your gold is not 1 or 2, end the turn."),
        ("repeat 3 times: set my left's gold = 0", "3 times, set the gold of the player on your left to 0."),
        (
            'if me is active: say "Hello."\n  else: end game',
            "Unless you are the player whose turn it is, end the game.",
        ),
    ],
)
def test_a_statement_reads_as_a_sentence(write, line, words):
    rules = 'game "Small"\nplayers 2\nvalue awake = true\neach player:\n  value gold = 0\nend over when my gold > 9\n'
    assert f"  - {words}" in explained(load(write(f"{rules}turn:\n  {line}\n"))).splitlines()
