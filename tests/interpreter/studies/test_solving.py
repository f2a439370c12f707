import json
from fractions import Fraction

import pytest
from support import load

from gdl.interpreter import PlayError
from gdl.interpreter.studies.solving import solve
from gdl.interpreter.studies.state_graph import Unsolvable

EXACT = {"abs": 1e-9}


@pytest.fixture(params=["native", "reference"])
def either_engine(request, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", request.param)


def test_tic_tac_toe_at_random(either_engine):
    found = solve(load("tic_tac_toe"), best=False)
    assert (*found.wins, found.draws) == pytest.approx((737 / 1260, 121 / 420, 8 / 63), **EXACT)
    assert found.states == 5478


def test_tic_tac_toe_is_a_draw_from_any_opening():
    found = solve(load("tic_tac_toe"), best=True)
    assert (found.draws, found.turns, len(found.openings[0].moves)) == pytest.approx((1, 9, 9), **EXACT)


def test_snakes_and_ladders_alone(either_engine):
    assert solve(load("snakes_and_ladders"), best=False).turns == pytest.approx(39.225122, abs=5e-7)


def test_snakes_and_ladders_for_two():
    assert solve(load("snakes_and_ladders", 2), best=False).wins[0] == pytest.approx(0.507912, abs=5e-7)


def test_shut_the_box():
    found = solve(load("shut_the_box"), best=True)
    assert found.wins[0] == pytest.approx(466473281 / 6530347008, **EXACT)
    assert {opening.after: opening.moves for opening in found.openings}["4", "5"] == ("Shut 9",)


def test_kuhn_poker(either_engine):
    assert solve(load("kuhn_poker"), best=False).scores == pytest.approx((1 / 8, -1 / 8), **EXACT)


def pig_by_hand(goal):
    """The mover's chance of winning, by their score, the other's, and the turn's total."""
    chances = {(me, you, total): 0.5 for me in range(goal) for you in range(goal) for total in range(goal - me)}
    for _ in range(150):
        for me, you, total in chances:
            rolls = [chances.get((me, you, total + face), 1) for face in range(2, 7)]
            chances[me, you, total] = max(1 - chances[you, me + total, 0], (1 - chances[you, me, 0] + sum(rolls)) / 6)
    return chances[0, 0, 0]


def test_pig_to_a_small_goal_agrees_with_a_separate_calculation():
    found = solve(load("pig", settings={"goal": 15}), best=True)
    assert found.wins[0] == pytest.approx(pig_by_hand(15), **EXACT)
    assert found.openings[0].moves == ("Roll the die",)


TRAP = """game "Trap"
players 2
die dice = 1 to 6
value trapped = false
first player at random
turn:
  roll dice
  if dice is 1: set trapped = true
win six after turn when dice is 6 and not trapped and me is active
"""


def test_a_game_that_may_never_end_and_wins_from_whoever_starts(write, either_engine):
    found = solve(load(write(TRAP)), best=False)
    first = Fraction(1, 6) / (1 - Fraction(4, 6) ** 2)
    assert (*found.wins, found.never, found.turns) == pytest.approx((first, first * 4 / 6, 1 / 2, 3), **EXACT)


def test_turns_that_go_on_with_no_chance_never_end(write):
    found = solve(load(write('game "Idle"\nplayers 1\nturn: say "."\nend never when false\n')), best=False)
    assert (found.never, found.turns) == (1, None)


def test_with_no_win_the_best_play_is_for_the_score(write):
    rules = """game "Once more"
players 1
die dice = 1 to 6
play:
  roll dice
  as players: may again
action again: roll dice
score = dice
"""
    found = solve(load(write(rules)), best=True)
    assert found.scores == pytest.approx((4.25,), **EXACT)
    assert [opening.moves for opening in found.openings] == [("Again",)] * 3 + [("Decline",)] * 3


TOGETHER = 'game "Together"\nplayers 2\nvalue done = false\nturn: must finish\naction finish: set done = true\n'
PEEK = """game "Face down"
players 1
use playing_cards
deck cards of Card = Card(two, clubs), Card(two, hearts)
hidden stack table of Card
setup: draw from cards to table
play: as players: must guess
action guess(suit in Suit): say "."
"""


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('variant "V" of kuhn_poker', "`hand` is private"),
        ('variant "V" of pig\nchange players = 3', "With 3 players"),
        (TOGETHER + "shared win both when done", "only ever win together"),
        (
            TOGETHER.replace("turn: must finish", 'play: as players at once: may wave\naction wave: say "Hi."'),
            "at once",
        ),
        (PEEK, "`table` holds pieces that a player has not seen"),
    ],
)
def test_it_says_why_there_is_no_best_play(write, rules, cause):
    with pytest.raises(Unsolvable, match=cause):
        solve(load(write(rules)), best=True)


def test_an_error_in_some_position_is_reported_at_its_line(write):
    with pytest.raises(PlayError, match=r"game.gdl:2:\d+: error: .* nothing can be divided by 0"):
        solve(
            load(write('variant "V" of tic_tac_toe\nafter mark: say "{1 / (count(sheet\'s pieces) - 9)}"')),
            best=False,
        )


def test_the_limit_points_to_simulate_and_a_flag_raises_it(run):
    assert "gdl simulate" in run("solve", "tic_tac_toe", "--max-positions", 5477, status=1)
    figures = json.loads(run("solve", "tic_tac_toe", "--max-positions", 5478, "--json"))
    assert {"turns", "wins", "draws", "scores", "states"} <= set(figures)
    assert "58.4921%" in run("solve", "tic_tac_toe")
