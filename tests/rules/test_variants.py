"""What each bundled variant changes. A further variant sets up the position, and Ann goes first."""

from fractions import Fraction

import pytest
from support import ROOT, bundled, follow, load, moves

from gdl.interpreter.runtime.views import HIDDEN

NAMES = ["Ann", "Bo", "Cy"]
COLORS = dict(zip("abcde", ["black", "green", "yellow", "blue", "red"], strict=True))
SIZES = dict(zip("12345", ["small", "medium", "large", "small", "medium"], strict=True))
SAME_BOARDS = """change deal_board:
  for square in my house: set square's size = [small, medium, large, small, medium][square's row]
"""


@pytest.fixture
def house(write):
    """Each further argument names one player's filled squares, with pyramids from outside the supplies."""

    def house(variant, *houses, setup='say "Ready."'):
        text = f'variant "Position" of switch_house_{variant}\nreplace first player = players[1]\n'
        text += SAME_BOARDS * (variant != "shared_layout") + f"after setup:\n  {setup}\n"
        for seat, squares in enumerate(houses, 1):
            for square in squares.split():
                text += (
                    f'  add Pyramid({SIZES[square[1]]}, {COLORS[square[0]]}) to players[{seat}]\'s house["{square}"]\n'
                )
        return load(write(text), names=NAMES).start()

    return house


@pytest.fixture
def race(write):
    def race(variants, *squares):
        text = 'variant "Position" of race_to_the_top\nreplace first player = players[1]\nchange play: take turns\n'
        text += 'after setup:\n  say "Ready."\n'
        text += "".join(f"  set players[{seat}]'s pawn = {square}\n" for seat, square in enumerate(squares, 1))
        return load(write(text), variants=[f"race_{name}" for name in variants.split()], names=NAMES).start()

    return race


def offered(state, seat=0):
    return {str(option) for option in state.options(seat)}


def is_turn_of(state, seat):
    return state.is_chance and state.view().active == seat


def pawns(state):
    return [state.view().look("pawn", seat) for seat in range(3)]


def answered(state, *matching, predicting=None):
    """Turns up a question. Ann and these seats pick its first answer, and the rest its second."""
    state = state.apply(moves(state)[0])
    for seat in range(3):
        state = state.apply(state.options(seat)[0 if seat in (0, *matching) else 1])
    return state if predicting is None else follow(state, f"{predicting} will match")


def moved(state, rank, distance):
    return follow(state, f"{rank} of clubs", f"Go {abs(distance)} {'forward' if distance > 0 else 'back'}")


PLACE_C3 = ("large", "yellow", "Place your large yellow on c3")


@pytest.mark.parametrize(
    ("squares", "wins"),
    [("c1 c2 c4 c5", True), ("a3 b3 d3 e3", False), ("a1 b2 d4 e5", False), ("a1 a5 e1 e5", False)],
)
def test_in_the_long_game_only_a_column_wins(house, squares, wins):
    assert follow(house("long", squares), *PLACE_C3).is_over == wins


def test_the_free_center_takes_no_pyramid(house):
    squares = {label[-2:] for label in offered(follow(house("free_center"), "large", "any")) - {"Decline"}}
    assert squares == {"a3", "b3", "d3", "e3"}
    assert is_turn_of(follow(house("free_center", "", "c3"), "switch", "yellow"), 1)


@pytest.mark.parametrize("squares", ["a3 b3 d3 e3", "c1 c2 c4 c5", "a1 b2 d4 e5", "a1 a5 e1 e5"])
def test_the_free_center_counts_as_filled(house, squares):
    others, last = squares.rsplit(" ", 1)
    size, color = SIZES[last[1]], COLORS[last[0]]
    state = follow(house("free_center", others), size, color, f"Place your {size} {color} on {last}")
    assert state.result.winners == (0,)


def test_boards_with_a_free_center_are_dealt_as_usual():
    def deal(state):
        while not state.to_move:
            yield [(str(outcome), chance) for outcome, chance in state.outcomes()]
            if "Player 1" in map(str, moves(state)):
                return
            state = state.apply(moves(state)[-1])

    usual = list(deal(bundled("switch_house").start()))
    assert len(usual) > 15
    assert list(deal(bundled("switch_house_free_center").start())) == usual


@pytest.mark.parametrize("seat", range(3))
def test_everyone_has_the_shared_layout_and_each_pyramid_that_fits_is_an_option(house, seat):
    rows = {1: ["small"], 2: ["small", "medium"], 3: ["medium"], 4: ["medium", "large"], 5: ["large"]}
    state = follow(house("shared_layout"), *["any", "any", "Decline"] * seat, "any", "any")
    assert offered(state, seat) == {"Decline"} | {
        f"Place your {size} {color} on {column}{row}"
        for column, color in COLORS.items()
        for row, sizes in rows.items()
        for size in sizes
    }


def test_with_the_shared_layout_each_still_has_a_board_of_their_own(house):
    state = follow(house("shared_layout"), "small", "red", "Place your small red on e2", "medium", "red")
    assert "Place your medium red on e2" in offered(state, 1)


@pytest.mark.parametrize("roll", [("switch", "red"), ("large", "red")])
def test_a_roll_with_no_option_gets_a_second_chance(house, roll):
    start = house("second_chance", "e3" * (roll[0] == "large"))
    again = follow(start, *roll)
    assert is_turn_of(again, 0)
    assert "Place your small blue on d1" in offered(follow(again, "small", "blue"))
    assert is_turn_of(follow(again, *roll), 1)


@pytest.mark.parametrize(
    "turn",
    [("small", "red", "Decline"), ("switch", "blue", "Decline"), ("switch", "red", "Decline"), PLACE_C3],
    ids=["place declined", "steal declined", "swap declined", "placed"],
)
def test_there_is_no_second_chance_after_an_option(house, turn):
    assert is_turn_of(follow(house("second_chance", "a1", "d1"), *turn), 1)


def test_about_face_turns_the_order_of_play_round_and_back(house):
    state = house("about_face")
    assert {str(face): chance for face, chance in follow(state, "small").outcomes()}["turnabout"] == Fraction(1, 7)
    order = []
    for turn in [("turnabout",), ("red", "Decline"), ("turnabout",), ("red", "Decline")]:
        state = follow(state, "small", *turn)
        order.append(state.view().active)
    assert order == [2, 1, 2, 0]


STEAL_E3 = ("switch", "red", "Steal Bo's large red from e3 for your e3")


def test_in_a_fair_trade_the_thief_must_give_a_pyramid(house):
    state = follow(house("fair_trade", "", "e3"), *STEAL_E3)
    assert [option.action for option in state.options(0)] == ["repay"] * 15
    view = follow(state, "Give your small blue").view()
    assert [list(map(str, view.look("supply", seat))).count("small blue") for seat in range(3)] == [0, 2, 1]


def test_a_thief_with_no_supply_gives_nothing(house):
    assert is_turn_of(follow(house("fair_trade", "", "e3", setup="remove players[1]'s supply"), *STEAL_E3), 1)


@pytest.mark.parametrize(("start", "end"), [(90, 100), (91, 99), (99, 91), (95, 26), (89, 99)])
def test_an_exact_finish_bounces_back_and_follows_arrows(race, start, end):
    state = moved(answered(race("exact_finish", 0, start), 1), "ten", 10)
    assert (pawns(state)[1], state.is_over) == (end, end == 100)


@pytest.mark.parametrize(
    ("before", "rank", "distance", "after"),
    [
        ((9, 6, 9), "three", 3, [0, 9, 0]),
        ((4, 0, 12), "four", 4, [4, 12, 0]),
        ((7, 6, 8), "three", 3, [7, 9, 8]),
        ((6, 11, 11), "five", -5, [0, 6, 11]),
    ],
    ids=["every other pawn", "after the arrow", "not in passing", "moving back"],
)
def test_a_pawn_bumps_those_on_the_square_where_it_comes_to_rest(race, before, rank, distance, after):
    assert pawns(moved(answered(race("bump", *before), 1), rank, distance)) == after


def test_a_pawn_on_100_is_safe_from_bumping(race):
    state = moved(moved(answered(race("bump finish_the_round", 0, 95, 97), 1, 2), "nine", 9), "ten", 10)
    assert (pawns(state), state.result.winners) == ([0, 100, 100], (1, 2))


@pytest.mark.parametrize("order", ["bump exact_finish", "exact_finish bump"])
def test_bump_and_exact_finish_combine_in_either_order(race, order):
    assert pawns(moved(answered(race(order, 26, 97, 95), 1), "eight", 8)) == [0, 26, 95]


@pytest.mark.parametrize(("rank", "distance", "winners"), [("ten", 10, (1, 2)), ("two", 2, (1,))])
def test_the_round_is_finished_and_all_who_reach_the_top_win(race, rank, distance, winners):
    state = moved(answered(race("finish_the_round", 0, 92, 92), 1, 2), "nine", 9)
    assert not state.is_over
    assert moved(state, rank, distance).result.winners == winners


def test_an_honest_primary_predicts_none_to_all_in_secret_while_the_others_answer(race):
    state = race("honest_primary")
    state = state.apply(moves(state)[0])
    state = state.apply(state.options(0)[0])
    assert (state.to_move, offered(state)) == ((0, 1, 2), {f"{number} will match" for number in range(3)})
    none, both = (follow(state, f"{number} will match") for number in (0, 2))
    assert none.view(1) == both.view(1)
    assert none.view(0) != both.view(0)


def test_a_primary_who_predicts_rightly_moves_last(race):
    state = moved(answered(race("honest_primary"), 2, predicting=1), "two", 2)
    assert pawns(state) == [0, 0, 2]
    state = moved(state, "three", 3)
    assert (pawns(state), is_turn_of(state, 1)) == ([3, 0, 2], True)


def test_a_primary_who_predicts_wrongly_stays(race):
    assert is_turn_of(moved(answered(race("honest_primary"), 2, predicting=2), "two", 2), 1)


@pytest.mark.parametrize("variants", ["honest_primary", "honest_primary finish_the_round"])
def test_a_right_primary_does_not_move_once_someone_has_won(race, variants):
    state = moved(answered(race(variants, 99, 99), 1, predicting=1), "two", 2)
    assert (pawns(state), state.result.winners) == ([99, 100, 0], (1,))


def test_own_questions_come_from_the_other_file(race):
    own, usual = ({str(question) for question in moves(race(variant))} for variant in ("own_questions", ""))
    assert len(own) == 12
    assert "Would you rather choose the film, or choose the snacks?" in own - usual


def test_a_pocket_card_is_secret_is_played_instead_of_drawing_and_is_replaced(race):
    state = follow(race("pocket_card"), "two of clubs", "nine of clubs", "three of clubs")
    assert state.view(0).look("pocket", 1) == [HIDDEN]
    state = answered(state, 1)
    assert offered(state, 1) == {"Draw from the deck", "Play your nine of clubs"}
    assert pawns(moved(follow(state, "Draw from the deck"), "six", 6)) == [0, 6, 0]
    state = follow(state, "Play your nine of clubs", "Go 9 forward", "ten of clubs")
    assert (pawns(state), list(map(str, state.view(1).look("pocket", 1)))) == ([0, 9, 0], ["ten of clubs"])


APART = ("switch_house_six_by_six", "switch_house_own_boards")  # their boards cannot also be the shared layout


@pytest.mark.parametrize("base", ["race_to_the_top", "switch_house"])
def test_the_tests_of_one_variant_never_keep_it_from_being_played_with_another(base):
    names = sorted(path.stem for path in (ROOT / "rules" / "variants").glob(f"{base[:4]}*.gdl"))
    names = [name for name in names if name not in APART]
    for order in (names, names[::-1]):
        titles = [variant.text for variant in bundled(base, None, *order).model.rules.variants]
        assert len(set(titles) - {"Partners", "Best of three"}) == len(names) >= 9
