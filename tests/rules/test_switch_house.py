"""Switch House!, ruling by ruling. A position is set up by a variant that deals every board alike."""

import random
import statistics
from collections import Counter
from fractions import Fraction

import pytest
from support import bundled, follow, load, random_move, random_states

from gdl.diagnostics import UsageError
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Seat

COLORS = dict(zip("abcde", ["black", "green", "yellow", "blue", "red"], strict=True))
SIZES = dict(zip("12345", ["small", "medium", "large", "small", "medium"], strict=True))
POSITION = """variant "Position" of switch_house
change deal_board:
  for square in my house: set square's size = [small, medium, large, small, medium][square's row]
replace first player = players[1]
after setup:
  say "Ready."
"""


@pytest.fixture
def position(write):
    """Each argument names one player's filled squares. A pyramid comes from their supply while it has one."""

    def position(*houses, **settings):
        text = POSITION
        for seat, squares in enumerate(houses, 1):
            used = set()
            for square in squares.split():
                pyramid = f"Pyramid({SIZES[square[1]]}, {COLORS[square[0]]})"
                verb = f"add {pyramid}" if pyramid in used else f"move {pyramid} from my supply"
                text += f'  as players[{seat}]: {verb} to my house["{square}"]\n'
                used.add(pyramid)
        return load(write(text), settings=settings, names=["Ann", "Bo", "Cy"]).start()

    return position


def offered(state):
    return {str(option) for option in state.options(0)}


def filled(state, seat):
    return {square: str(piece) for square, piece in state.view().look("house", seat).items() if piece}


def supply(state, seat):
    return Counter(map(str, state.view().look("supply", seat)))


def passed_to_bo(state):
    return state.is_chance and state.view().active == 1


def dealt(seed):
    return next(state for state in random_states(bundled("switch_house"), seed) if state.to_move)


@pytest.mark.parametrize("players", [2, 11])
def test_takes_three_to_ten_players(players):
    assert bundled("switch_house").model.player_counts == tuple(range(3, 11))
    with pytest.raises(UsageError):
        load("switch_house", players)


def test_a_supply_starts_with_each_size_in_each_color():
    every = Counter(f"{size} {color}" for size in set(SIZES.values()) for color in COLORS.values())
    assert [supply(bundled("switch_house").start(), seat) for seat in range(3)] == [every] * 3


def test_boards_are_open_and_each_column_has_every_size_and_two_even_extras_in_any_order():
    columns = []
    for seed in range(20):
        view = dealt(seed).view()
        for seat in range(3):
            sizes = view.look("house's size", seat)
            columns += [[sizes[column + row] for row in SIZES] for column in COLORS]
    assert all(set(column) == {"small", "medium", "large"} for column in columns)
    alike_extras = statistics.mean(max(Counter(column).values()) == 3 for column in columns)
    assert alike_extras == pytest.approx(1 / 3, abs=0.11)
    for row in range(5):
        for count in Counter(column[row] for column in columns).values():
            assert count / len(columns) == pytest.approx(1 / 3, abs=0.11)


@pytest.mark.parametrize(("first_seat", "question"), [(None, "Who has the curliest hair?"), ("random", "")])
def test_people_say_who_starts_and_bots_leave_it_to_chance(first_seat, question):
    game = bundled("switch_house")
    match = Match(game, [Seat("a", first_seat), Seat("b", "random"), Seat("c", "random")], seed=1)
    while str(match.state.outcomes()[0][0]) != game.names[0]:
        match.roll()
    assert match.question == question
    assert [chance for _, chance in match.state.outcomes()] == [Fraction(1, 3)] * 3
    assert follow(match.state, game.names[2]).view().active == 2


def test_play_passes_to_the_left(position):
    state, order = position(), []
    for _ in range(4):
        order.append(state.view().active)
        state = follow(state, "small", "red", "Decline")
    assert (order, bundled("switch_house").model.going) == ([0, 1, 2, 0], "left")


def test_the_dice(position):
    def sixths(state):
        return {str(outcome): chance * 6 for outcome, chance in state.outcomes()}

    state = position()
    assert sixths(state) == {"any": 1, "switch": 2, "small": 1, "medium": 1, "large": 1}
    assert sixths(follow(state, "any")) == dict.fromkeys(["any", *COLORS.values()], 1)


def test_rulebook_example_of_placing_a_small_yellow(position):
    state = follow(position(), "small", "yellow")
    assert offered(state) == {"Place your small yellow on c1", "Place your small yellow on c4", "Decline"}
    state = follow(state, "Place your small yellow on c4")
    assert filled(state, 0) == {"c4": "small yellow"}
    assert supply(state, 0)["small yellow"] == 0
    assert passed_to_bo(state)


@pytest.mark.parametrize(
    ("size", "color", "squares"),
    [
        ("any", "red", {"e1", "e2", "e3", "e4", "e5"}),
        ("large", "any", {"a3", "b3", "c3", "d3", "e3"}),
        ("any", "any", {column + row for column in COLORS for row in SIZES}),
    ],
)
def test_any_matches_everything_on_its_die(position, size, color, squares):
    labels = {f"Place your {SIZES[square[1]]} {COLORS[square[0]]} on {square}" for square in squares}
    assert offered(follow(position(), size, color)) == labels | {"Decline"}


def test_declining_changes_nothing(position):
    state = follow(position(), "any", "any", "Decline")
    assert (filled(state, 0), supply(state, 0).total()) == ({}, 15)
    assert passed_to_bo(state)


@pytest.mark.parametrize(("mine", "roll"), [("c1", ("small", "yellow")), ("", ("switch", "any"))])
def test_with_no_option_the_turn_passes(position, mine, roll):
    assert passed_to_bo(follow(position(mine), *roll))


def test_a_steal_takes_any_size_of_the_rolled_color_from_a_board(position):
    state = follow(position("e5", "e1 a3", "e3"), "switch", "red")
    assert offered(state) == {
        "Steal Bo's small red from e1 for your e1",
        "Steal Bo's small red from e1 for your e4",
        "Steal Cy's large red from e3 for your e3",
        "Decline",
    }
    after = follow(state, "Steal Bo's small red from e1 for your e4")
    assert filled(after, 0) == {"e4": "small red", "e5": "medium red"}
    assert filled(after, 1) == {"a3": "large black"}
    assert [supply(after, seat) for seat in range(3)] == [supply(state, seat) for seat in range(3)]


def test_a_switch_with_any_color_steals_any_color(position):
    assert len(offered(follow(position("", "a3", "e3"), "switch", "any"))) == 2 + 1


def test_alike_pyramids_on_a_board_are_separate_options(position):
    assert len(offered(follow(position("", "e1 e4"), "switch", "red"))) == 2 * 2 + 1


def test_declining_a_steal_does_not_open_the_swap(position):
    assert passed_to_bo(follow(position("b1", "e1"), "switch", "red", "Decline"))


def test_rulebook_example_of_swapping_a_small_green_for_a_small_blue(position):
    state = follow(position("b1"), "switch", "red")
    state = follow(state, "Take back your small green from b1 and place your small blue on d4")
    assert filled(state, 0) == {"d4": "small blue"}
    assert (supply(state, 0)["small green"], supply(state, 0)["small blue"]) == (1, 0)


def test_a_swap_keeps_the_size_and_changes_the_color_whatever_the_color_die(position):
    swaps = {
        f"Take back your large green from b3 and place your large {COLORS[column]} on {column}3" for column in "acde"
    }
    assert offered(follow(position("b3"), "switch", "green")) == swaps | {"Decline"}


def test_the_swap_opens_when_what_could_be_stolen_does_not_fit(position):
    state = follow(position("e3", "e3"), "switch", "red")
    assert {option.action for option in state.options(0)} == {"swap", "decline"}


def test_a_stolen_pyramid_goes_to_the_thiefs_supply_where_alike_ones_are_one_option(position):
    others_pass = ["large", "black", "Decline"] * 2
    state = follow(position("", "e1"), "switch", "red", "Steal Bo's small red from e1 for your e1", *others_pass)
    state = follow(state, "switch", "red", "Take back your small red from e1 and place your small blue on d1")
    assert (supply(state, 0)["small red"], supply(state, 1)["small red"]) == (2, 0)
    assert len(follow(state, *others_pass, "small", "red").options(0)) == 2 + 1


def test_a_swap_cannot_move_to_a_square_of_the_same_color(position):
    assert not [label for label in offered(follow(position("e1"), "switch", "red")) if "your small red on" in label]


ALL_BUT_C3 = {
    "row": ("rows", "a3 b3 d3 e3"),
    "column": ("columns", "c1 c2 c4 c5"),
    "rising diagonal": ("diagonals", "a1 b2 d4 e5"),
    "falling diagonal": ("diagonals", "a5 b4 d2 e1"),
    "corners": ("corners", "a1 a5 e1 e5"),
}
PLACE_C3 = ("large", "yellow", "Place your large yellow on c3")


@pytest.mark.parametrize("shape", ALL_BUT_C3)
def test_each_shape_wins_at_once_unless_the_goal_leaves_it_out(position, shape):
    goal, squares = ALL_BUT_C3[shape]
    assert follow(position(squares), *PLACE_C3).result.winners == (0,)
    other_goals = {"rows", "columns", "diagonals", "corners"} - {goal}
    assert passed_to_bo(follow(position(squares, goal=sorted(other_goals)), *PLACE_C3))


@pytest.mark.parametrize("goal", ["rows", "rows,corners"])
def test_rulebook_example_of_playing_for_a_row_and_goals_combine(position, goal):
    assert follow(position("a3 b3 d3 e3", goal=goal), *PLACE_C3).result.winners == (0,)


def test_a_steal_can_win(position):
    state = follow(position("a3 b3 d3 e3", "c3"), "switch", "yellow", "Steal Bo's large yellow from c3 for your c3")
    assert state.result.winners == (0,)


def test_random_play_agrees_with_the_reference_mean():
    game, rng, lengths = bundled("switch_house"), random.Random(1), []
    for _ in range(30):
        state, turns = game.start(), 0
        while not state.is_over:
            turns += any(str(outcome) == "switch" for outcome, _ in state.outcomes())
            state = state.apply(random_move(state, rng))
        lengths.append(turns)
    assert statistics.mean(lengths) == pytest.approx(97.37, abs=4 * 30.1 / len(lengths) ** 0.5 + 0.15)
    assert statistics.stdev(lengths) == pytest.approx(30.1, abs=4 * 30.1 / (2 * len(lengths)) ** 0.5 + 0.15)
