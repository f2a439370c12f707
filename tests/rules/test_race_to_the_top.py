"""Race to the Top, ruling by ruling. A position is set up by a variant in which Ann is the first primary."""

import random
import statistics
from collections import Counter

import pytest
from support import bundled, follow, load, moves, random_move

from gdl import model as m
from gdl.interpreter.runtime.views import HIDDEN

NAMES = ["Ann", "Bo", "Cy", "Di"]
ARROWS = {4: 12, 18: 37, 22: 79, 46: 58, 61: 73, 76: 88, 14: 2, 49: 32, 69: 54, 95: 26}
POSITION = """variant "Position" of race_to_the_top
replace first player = players[1]
change play: take turns
after setup:
"""


@pytest.fixture(scope="module")
def position(tmp_path_factory):
    """Everyone's pawn is on the same square."""
    path, games = tmp_path_factory.mktemp("race") / "position.gdl", {}

    def position(square=0, setup=""):
        if (square, setup) not in games:
            path.write_text(f"{POSITION}  set players' pawn = hill[{square}]\n  {setup}\n", encoding="utf-8")
            games[square, setup] = load(path, names=NAMES)
        return games[square, setup].start()

    return position


def asked(state):
    return state.apply(moves(state)[0])


def answered(state, *matching):
    """Turns up a question. The primary and these seats pick its first answer, and the rest its second."""
    state = asked(state)
    primary = state.view().active
    for seat in state.to_move:
        state = state.apply(state.options(seat)[0 if seat in (primary, *matching) else 1])
    return state


def pawns(state):
    return [state.view().look("pawn", seat) for seat in range(len(NAMES))]


def held(state, name, seat=None):
    return len(state.view().look(name, seat))


def is_new_round(state, primary):
    return state.view().active == primary and str(moves(state)[0]).startswith("Would you rather")


def test_takes_three_to_ten_players_going_right():
    model = bundled("race_to_the_top").model
    assert (model.player_counts, model.going) == (tuple(range(3, 11)), "right")


def test_the_board_and_the_pawns_off_it():
    game = bundled("race_to_the_top")
    (hill,) = (component for component in game.model.components if isinstance(component, m.Board))
    assert (dict(hill.arrows), hill.topology.size, hill.row_length) == (ARROWS, 101, 10)
    assert [game.start().view().look("pawn", seat) for seat in range(3)] == [0, 0, 0]


def test_there_are_a_hundred_different_questions(position):
    assert len({str(question) for question in moves(position())}) == 100


@pytest.mark.parametrize(
    ("cards", "primary"),
    [
        (["two of clubs", "ace of hearts", "king of clubs"], 1),
        (["jack of clubs", "ten of clubs", "nine of clubs"], 2),
        (["king of clubs", "ten of clubs", "queen of clubs", "two of clubs", "six of clubs", "nine of clubs"], 0),
        (["two of clubs", "nine of clubs", "two of hearts", "eight of clubs", "seven of clubs"], 2),
    ],
    ids=["an ace is 1", "the lowest starts", "court cards are 10", "only the tied draw again"],
)
def test_who_starts(cards, primary):
    state = follow(bundled("race_to_the_top").start(), *cards)
    assert is_new_round(state, primary)
    assert (held(state, "cards"), held(state, "kept", 0)) == (52, 0)


def test_the_deck_is_reshuffled_if_it_runs_out_before_anyone_starts():
    state = bundled("race_to_the_top", 4).start()
    for rank in "ace two three four five six seven eight nine ten jack queen king".split():  # noqa: SIM905
        state = follow(state, *(f"{rank} of {suit}" for suit in ("clubs", "diamonds", "hearts", "spades")))
    assert len(moves(state)) == 52
    assert is_new_round(follow(state, "six of clubs", "nine of clubs", "ten of clubs", "ace of clubs"), 3)


def test_everyone_picks_one_of_the_two_answers_at_once(position):
    state = asked(position())
    question = state.view().look("question").traits
    assert state.to_move == (0, 1, 2, 3)
    assert {state.view(seat).options for seat in range(4)} == {(question["this"], question["that"])}
    assert [state.view(seat).prompt for seat in (0, 1)] == ["Which would you rather?", "Which would Ann rather?"]


def test_answers_are_secret_until_all_are_in_and_then_shown(position):
    state = asked(position())
    state = state.apply(state.options(0)[0])
    assert state.view(0).look("choice") == "first"
    assert state.view(1).look("choice", 0) in (None, HIDDEN)
    shown = answered(position(), 2).view()
    assert [shown.look("choice", seat) for seat in range(4)] == ["first", "second", "first", "second"]


def test_rulebook_example_in_which_three_of_four_match():
    game = bundled("race_to_the_top", 5)
    state = follow(game.start(), *(f"{rank} of clubs" for rank in ("ace", "two", "three", "four", "six")))
    state, movers = answered(state, 1, 2, 4), []
    for suit in ("clubs", "diamonds", "spades"):
        state = follow(state, f"three of {suit}")
        movers += state.to_move
        state = follow(state, "Go 3 forward")
    assert movers == [1, 2, 4]
    assert [state.view().look("pawn", seat) for seat in range(5)] == [0, 3, 3, 0, 3]  # pawns share a square
    assert is_new_round(state, 1)


def test_the_primary_passes_to_the_right_and_movers_start_from_there(position):
    state = answered(answered(position()))
    assert is_new_round(state, 2)
    assert (pawns(state), held(state, "discards")) == ([0, 0, 0, 0], 2)
    state = follow(answered(state, 0, 3), "two of clubs", "Go 2 forward", "three of clubs", "Go 3 forward")
    assert pawns(state) == [3, 0, 0, 2]


@pytest.mark.parametrize(
    ("card", "distances"),
    [
        ("two of clubs", [2]),
        ("ten of spades", [10]),
        ("five of diamonds", [-5]),
        ("jack of clubs", [10]),
        ("queen of spades", [10]),
        ("king of diamonds", [10]),
        ("ace of spades", [1, 11]),
        ("nine of hearts", [9, 18]),  # the rulebook's example
        ("king of hearts", [10, 20]),
        ("ace of hearts", [1, 2, 11, 22]),
        ("five of hearts", [-10, -5]),
    ],
)
def test_each_distance_is_an_option_and_there_is_no_declining(position, card, distances):
    state = follow(answered(position(30), 1), card)
    assert sorted(pawns(state.apply(option))[1] - 30 for option in state.options(1)) == distances


@pytest.mark.parametrize(
    ("start", "card", "label", "end"),
    [
        (0, "three of clubs", "Go 3 forward", 3),
        (0, "four of clubs", "Go 4 forward", 12),
        (7, "seven of clubs", "Go 7 forward", 2),
        (0, "six of clubs", "Go 6 forward", 6),
        (9, "five of clubs", "Go 5 back", 12),
        (7, "five of hearts", "Go 10 back", 0),
        (0, "five of clubs", "Go 5 back", 0),
    ],
    ids=[
        "from off the board",
        "rulebook: a four reaches 4, and goes up to 12",
        "rulebook: 14 goes down to 2",
        "passing a tail does nothing",
        "an arrow after moving back",
        "no lower than 0",
        "back from 0",
    ],
)
def test_where_a_pawn_ends(position, start, card, label, end):
    assert pawns(follow(answered(position(start), 1), card, label))[1] == end


def test_cards_are_kept_until_someone_must_draw_from_an_empty_deck(position):
    state = answered(position(setup="move Card - Card(two, clubs) from cards to players[1]'s kept"), 1, 2)
    state = follow(state, "two of clubs")
    assert (held(state, "cards"), held(state, "kept", 0), held(state, "kept", 1)) == (0, 51, 1)
    state = follow(state, "Go 2 forward")
    assert len(moves(state)) == 52
    state = follow(state, "two of clubs")
    assert [held(state, "kept", seat) for seat in range(4)] == [0, 0, 1, 0]


def test_used_questions_are_shuffled_when_they_run_out(position):
    state = position()
    for left in range(100, 0, -1):
        assert len(state.outcomes()) == left
        state = answered(state)
    assert len(state.outcomes()) == 100


@pytest.mark.parametrize("distance", [10, 20])
def test_reaching_or_passing_the_top_wins_before_the_others_move(position, distance):
    state = follow(answered(position(90), 1, 2), "ten of hearts", f"Go {distance} forward")
    assert (state.result.winners, pawns(state)) == ((1,), [90, 100, 90, 90])


def test_random_play_agrees_with_the_reference_figures():
    game, rng, lengths, wins = bundled("race_to_the_top"), random.Random(1), [], Counter()
    for _ in range(60):
        state, primaries = game.start(), []
        while not state.is_over:
            if len(state.to_move) == 3:
                primaries.append(state.view().active)
            state = state.apply(random_move(state, rng))
        lengths.append(len(primaries))
        wins[(state.result.winners[0] - primaries[0]) % 3] += 1
    root = len(lengths) ** 0.5
    assert statistics.mean(lengths) == pytest.approx(28.61, abs=4 * 10.2 / root + 0.15)
    assert statistics.stdev(lengths) == pytest.approx(10.2, abs=4 * 10.2 / root / 2**0.5 + 0.15)
    shares = [wins[place] / len(lengths) for place in range(3)]
    assert shares == pytest.approx([0.320, 0.334, 0.347], abs=4 * 0.471 / root + 0.002)
