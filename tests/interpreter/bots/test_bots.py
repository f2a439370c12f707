import functools
import itertools
import random
from collections import defaultdict

import pytest
from support import bundled, follow, load, moves, random_states

from gdl.interpreter import GdlError
from gdl.interpreter.bots import search
from gdl.interpreter.bots.registry import Player, check_kind
from gdl.interpreter.bots.sampling import sample


def searched(state, seat, seed=0, think=None):
    return Player("search", think).decide(state, seat, random.Random(seed))


@pytest.mark.slow
@pytest.mark.parametrize("seat", [0, 1])
def test_no_line_of_play_beats_it_at_tic_tac_toe(seat):
    @functools.cache
    def loses(state):
        if state.is_over:
            return state.result.winners == (1 - seat,)
        options = [searched(state, seat)] if state.to_move == (seat,) else moves(state)
        return any(loses(state.apply(option)) for option in options)

    assert not loses(bundled("tic_tac_toe").start())


def test_states_with_one_view_give_one_choice_in_kuhn_poker():
    choices = defaultdict(list)
    for cards, line in itertools.product(
        itertools.permutations(["jack", "queen", "king"], 2), [[], ["Check"], ["Bet 1"], ["Check", "Bet 1"]]
    ):
        state = follow(bundled("kuhn_poker").start(), *cards, *line)
        (seat,) = state.to_move
        choices[state.view(seat)].append([str(searched(state, seat, seed, 6)) for seed in range(6)])
    assert len(choices) == 12
    assert all(one == other for one, other in choices.values())
    assert {"Call", "Fold"} <= {each for one, _ in choices.values() for each in one}  # so its own card does matter


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hearts", "race_pocket_card"])
def test_a_sample_has_the_same_view_and_gives_the_same_choice(name):
    states = [state for state in random_states(bundled(name), 3) if state.to_move]
    for state in states[4:40:7]:
        seat = state.to_move[-1]
        other = sample(state, seat, random.Random(1))
        assert other.view(seat) == state.view(seat)
        assert other != state
        assert str(searched(other, seat, think=60)) == str(searched(state, seat, think=60))


def test_it_guesses_a_sealed_answer_right_half_the_time():
    state = next(state for state in random_states(bundled("race_to_the_top"), 1) if state.to_move)
    primary, right = state.view().active, 0
    guesser = (primary + 1) % 3
    for seed, answer in itertools.product(range(10), state.options(primary)):
        right += str(searched(state.apply(answer), guesser, seed, 50)) == str(answer)
    assert right == 10


def test_it_plays_for_the_score_too():
    assert str(searched(follow(bundled("kuhn_poker").start(), "king", "jack", "Bet 1"), 1)) == "Fold"


def test_it_searches_among_sealed_choices(write):
    game = load(
        write("""game "Two bids"
players 3
each player:
  private value bid = 0
play:
  as players at once:
    repeat 2 times: must raise_by
action raise_by(amount in 1 to 4): set my bid = my bid + amount
shared win five after play when my bid is 5
""")
    )
    state = game.start()
    for first in range(1, 5):
        assert str(searched(state.apply(state.options(1)[first - 1]), 1, think=200)) == f"Raise by {5 - first}"


@pytest.mark.parametrize(
    ("body", "complaint"),
    [("return 7", "chose 7, but must return an item of `options`"), ("return 1 / 0", "ZeroDivisionError")],
)
def test_a_faulty_bot_is_named(write, tmp_path, monkeypatch, body, complaint):
    name = f"faulty_{len(body)}"
    write(f"class Bad:\n    def choose(self, view, options, sample):\n        {body}\n", f"{name}.py")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GdlError, match=complaint):
        Player(f"{name}:Bad").decide(bundled("tic_tac_toe").start(), 0, random.Random(1))


@pytest.mark.parametrize("players", [3, 10])
def test_with_no_time_to_compile_it_still_places_a_pyramid_when_it_can(players):
    game = bundled("switch_house", players)
    for seed in range(8):
        state = next(state for state in random_states(game, seed) if state.to_move)
        assert Player("search").decide(state, state.to_move[0], random.Random(seed), brief=True).action == "place"


def test_each_level_blocks_a_line_but_an_easy_bot_sometimes_slips():
    state = bundled("tic_tac_toe").start()
    for square in ("a1", "b2", "a2"):
        state = state.apply(next(option for option in moves(state) if square in str(option)))

    def blocks(kind, times):
        return sum("a3" in str(Player(kind).decide(state, 1, random.Random(seed))) for seed in range(times))

    assert blocks("normal", 10) == 10 and blocks("hard", 2) == blocks("search:50", 2) == 2
    assert 20 < blocks("easy", 50) < 45


def test_a_seat_s_own_effort_comes_before_the_general_one(monkeypatch):
    efforts = []
    monkeypatch.setattr(search, "best_option", lambda deal, seat, rng, effort: efforts.append(effort.think) or 0)
    for kind, think in (("search:400", 7), ("search", 7), ("hard", None)):
        Player(kind, think).decide(bundled("tic_tac_toe").start(), 0, random.Random(1))
    assert efforts == [400, 7, search.THINK]


@pytest.mark.parametrize(
    ("kind", "complaint"),
    [
        ("search:0", "effort is from 1 to 1,000,000"),
        ("search:" + "9" * 5000, "effort is from 1 to 1,000,000"),
        ("sensible:400", "Only `search` takes an effort"),
        ("search:Clever", "`search:Clever` cannot be loaded"),
        ("sensibel", "Did you mean `sensible`"),
    ],
    ids=lambda text: text[:16],
)
def test_a_kind_that_is_none_is_refused(kind, complaint):
    with pytest.raises(GdlError, match=complaint):
        check_kind(kind)
