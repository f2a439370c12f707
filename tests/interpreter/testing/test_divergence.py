"""What a variant does, told as the shortest game in which it parts from its base."""

import io

import pytest

from gdl.cli.reports.divergence import tell
from gdl.cli.terminal.screen import Screen
from gdl.interpreter.runtime.compiled import Files

BASE = """\
game "Stroll"
players 2 to 3
die dice = 1 to 3
each player:
  value place = 0
  private value luck = 0
turn:
  roll dice
  may walk
action walk:
  set my place = my place + dice
  say "{me} walks."
win home when my place >= 8
"""


@pytest.fixture
def told(write, monkeypatch):
    """Gives what is printed for a variant with these lines, and the warning."""
    monkeypatch.setenv("GDL_ENGINE", "reference")

    def told(lines, base=BASE):
        write(base, "base.gdl")
        printed = io.StringIO()
        files = Files.open(write(f'variant "Ours" of "base.gdl"\n{lines}\n'))
        warning = tell(Screen(printed), files, None, {}, 1)
        return printed.getvalue(), warning

    return told


@pytest.mark.parametrize(
    ("lines", "turn", "here", "there"),
    [
        ("before walk: needs dice < 3", 1, "Player 2's turn begins", 'Player 1 is offered "Walk"'),
        ('after walk: if my place > 3: say "Far!"', 3, '"Far!"', "Player 2's turn begins"),
        ("change home = my place >= 6", 3, "Player 1 wins: home.", "Player 2's turn begins"),
        ("after walk: set my place = my place + 1", 1, "Player 1's place: ", "Player 1's place: "),
        ("after walk: set my luck = 1", 1, "luck: 1, as Player 1 sees it", "luck: 0, as Player 1 sees it"),
        ("change dice = base, 4", 1, '`dice` can bring "4"', "it cannot"),
        ("change dice = base, 3", 1, "with a chance of 1/4", "with a chance of 1/3"),
        ('after walk: may bow\naction bow: say "{me} bows."', 1, 'Player 1 is offered "Bow"', "Player 2's turn"),
        ("piece Coin\npile tips of Coin\nafter walk: if dice is 2: add Coin to tips", 1, "tips: ", "no such thing"),
        ('after walk:\n  pick omen in 1 to 4\n  if omen is 4: say "Ow!"', 1, '"Ow!"', "Player 2's turn begins"),
        ("after walk: set my place = 1 / (dice - dice)", 1, "play stops with an error", "play goes on"),
    ],
)
def test_the_shortest_game_is_told(told, lines, turn, here, there):
    printed, warning = told(lines)
    assert warning is None
    assert f"It parts from Stroll in turn {turn}, with 2 players:" in printed
    ours, theirs = [line for line in printed.splitlines() if line.startswith("  > ")]
    assert here in ours and there in theirs


def test_an_added_choice_is_played_out(told):
    assert "So it can go on:\n    Player 1 bows." in told('after walk: may bow\naction bow: say "{me} bows."')[0]


def test_other_tables_are_tried(told):
    assert "with 3 players" in told('after walk: if count(players) is 3: say "A crowd."')[0]
    assert "loud = true" in told('setting loud in [true, false] = false\nafter walk: if loud: say "Thud."')[0]


@pytest.mark.parametrize(
    "lines",
    [
        "before walk: needs dice < 4",
        'after walk:\n  pick omen in 1 to 4\n  if omen > 4: say "Ow!"',
        "hidden value steps = 0\nafter walk: set steps = 1",
        "value steps = 0\nafter walk: if dice is 2: set steps = 1",
        "rule unused = 3",
    ],
)
def test_a_variant_that_changes_no_game_gets_a_warning(told, lines):
    printed, warning = told(lines)
    assert not printed
    assert warning.message == "no game was found in which this variant parts from Stroll"
    assert warning.span.line == 1


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("change players = 4 to 5", "It is for 4 or 5 players, and Stroll is for 2 or 3 players."),
        ("always onward = my place >= 0", "it changes only tests, looks or figures"),
    ],
)
def test_a_variant_can_differ_in_more_than_play(told, lines, said):
    printed, warning = told(lines)
    assert said in printed and warning is None


@pytest.mark.native
def test_native_code_finds_a_rare_difference(told, monkeypatch):
    monkeypatch.delenv("GDL_ENGINE")
    lines = 'after walk:\n  pick a, b, c in 1 to 15\n  if a is 7 and b is 3 and c is 9: say "Lucky!"'
    assert '> Here: "Lucky!"' in told(lines, BASE.replace("2 to 3", "2"))[0]


def test_an_added_variant_is_set_beside_the_game_without_it(write, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    game, printed = write(BASE), io.StringIO()
    assert tell(Screen(printed), Files.open(game), None, {}, 1) is None and not printed.getvalue()
    added = write('variant "Loud"\nafter turn: say "Next!"', "loud.gdl")
    tell(Screen(printed), Files.open(game, [added]), None, {}, 1)
    assert '> Here: "Next!"' in printed.getvalue()
