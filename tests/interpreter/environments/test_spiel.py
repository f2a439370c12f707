"""OpenSpiel's own tests and algorithms, on our games."""

import copy
import pickle
import random
import warnings
from collections import Counter

import numpy as np
import pytest
from stepping import game

from gdl.interpreter import Game, UsageError
from gdl.interpreter.environments import open_spiel_game

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python.algorithms import cfr, expected_game_score, exploitability, get_all_states, ismcts, mcts, minimax  # noqa: E402


@pytest.mark.parametrize(
    ("name", "players"), [("kuhn_poker", 2), ("oddments", 2), ("bids", 1), ("bids", 3), ("shut_the_box", 1)]
)
def test_open_spiels_random_simulation(name, players):
    pyspiel.random_sim_test(open_spiel_game(game(name, players)), num_sims=2, serialize=False, verbose=False)


@pytest.mark.parametrize("solver", [cfr.CFRPlusSolver, pytest.param(cfr.CFRSolver, marks=pytest.mark.slow)])
def test_cfr_finds_that_the_first_player_of_kuhn_poker_loses_an_eighteenth(solver):
    kuhn = open_spiel_game(game("kuhn_poker"))
    solving = solver(kuhn)
    for _ in range(100 if solver is cfr.CFRPlusSolver else 300):
        solving.evaluate_and_update_policy()
    policy = solving.average_policy()
    assert len(policy.state_lookup) == 12
    value = expected_game_score.policy_value(kuhn.new_initial_state(), [policy] * 2)
    assert value == pytest.approx([-1 / 18, 1 / 18], abs=0.001)
    assert exploitability.exploitability(kuhn, policy) < 0.005


def test_a_solver_in_cpp_runs_too():
    kuhn = open_spiel_game(game("kuhn_poker"))
    solver = pyspiel.CFRPlusSolver(kuhn)
    for _ in range(25):
        solver.evaluate_and_update_policy()
    assert pyspiel.nash_conv(kuhn, solver.average_policy()) < 0.02


def test_searches_find_the_winning_move():
    noughts = open_spiel_game(game("tic_tac_toe"))
    state = noughts.new_initial_state()
    for action in (0, 3, 1, 4):
        state.apply_action(action)
    assert minimax.alpha_beta_search(noughts, state) == (1, 2)
    rng = np.random.RandomState(0)
    assert mcts.MCTSBot(noughts, 2, 40, mcts.RandomRolloutEvaluator(1, rng), random_state=rng).step(state) == 2
    twin = pickle.loads(pickle.dumps(state))
    assert (twin.history(), twin.child(2).returns(), copy.deepcopy(state).history()) == (
        [0, 3, 1, 4],
        [1, -1],
        [0, 3, 1, 4],
    )
    with pytest.raises(UsageError, match="a1.* `legal_actions"):
        state.apply_action(0)


FORGETFUL = """game "Forgetful"
players 2
hidden value key in 1 to 2 = 1
value lamp in 1 to 2 = 1
play:
  pick x in [1, 2]
  set key = x
  as players[1]:
    show key to me
    set key = 1
    must turn_on
  as players[2]: must wait
  set lamp = 1
  as players: must wait
action turn_on(level in 1 to 2):
  set lamp = level
  say "It is done."
action wait: say "Waits."
"""


def test_an_information_state_recalls_what_the_view_has_lost(write):
    states = get_all_states.get_all_states(
        open_spiel_game(Game.load(write(FORGETFUL))), include_terminals=False
    ).values()
    for seat, recalled in [(0, 4), (1, 2)]:
        last = [state for state in states if len(state.history()) == 3 + seat]
        assert len(last) == 4 and len({state.observation_string(seat) for state in last}) == 1
        assert len({state.information_state_string(seat) for state in last}) == recalled


def test_a_broken_promise_of_zero_sum_is_an_error():
    assert open_spiel_game(game("bids", 3), "score").get_type().utility == pyspiel.GameType.Utility.GENERAL_SUM
    state = open_spiel_game(game("bids", 3), "score", zero_sum=True).new_initial_state()
    while not state.is_terminal():
        state.apply_action(state.legal_actions()[0])
    with pytest.raises(UsageError, match="zero_sum"):
        state.returns()


def after(spiel, *actions):
    state = spiel.new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


@pytest.mark.parametrize(("cards", "answer"), [((0, 2), "call"), ((2, 0), "fold")])
def test_ismcts_calls_a_bet_with_the_king_and_folds_the_jack(cards, answer):
    kuhn, rng = open_spiel_game(game("kuhn_poker")), np.random.RandomState(0)
    state = after(kuhn, *cards)
    state.apply_action(state.string_to_action("bet"))
    bot = ismcts.ISMCTSBot(kuhn, mcts.RandomRolloutEvaluator(1, rng), 2, 50, random_state=rng)
    assert state.action_to_string(bot.step(state)) == answer


def test_samples_follow_the_odds_and_do_not_depend_on_the_secret():
    def samples(rivals_card):
        state, rng = after(open_spiel_game(game("kuhn_poker")), 1, rivals_card), random.Random(0)
        return [state.resample_from_infostate(0, rng.random).observation_string(1) for _ in range(200)]

    counts = Counter(found := samples(0))
    assert found == samples(2)
    assert len(counts) == 2 and min(counts.values()) > 70


def test_a_sample_fits_what_the_view_has_lost(write):
    rules = FORGETFUL.replace("    set key = 1\n", "    set copy = key\n").replace(
        "play:", "hidden value copy in 1 to 2 = 1\nplay:"
    )
    spiel, rng = open_spiel_game(Game.load(write(rules))), random.Random(0)
    for key in (0, 1):
        state = after(spiel, key)
        assert {state.resample_from_infostate(0, rng.random).position.state for _ in range(20)} == {
            state.position.state
        }


@pytest.mark.parametrize(("name", "players"), [("bids", 3), ("liars_dice", 2), ("gin_rummy", 2), ("oddments", 2)])
def test_a_sample_is_the_same_to_its_player_and_can_be_played_on(name, players):
    state, rng = open_spiel_game(game(name, players)).new_initial_state(), random.Random(1)
    for _ in range(8):
        while state.is_chance_node():
            state.apply_action(rng.choice(state.legal_actions()))
        seat, action = state.current_player(), rng.choice(state.legal_actions())
        guess = state.resample_from_infostate(seat, rng.random)
        assert (guess.current_player(), guess.legal_actions()) == (seat, state.legal_actions())
        assert guess.information_state_string() == state.information_state_string()
        guess.apply_action(action)
        assert pickle.loads(pickle.dumps(guess)).information_state_string(seat) == guess.information_state_string(seat)
        state.apply_action(action)


def test_a_sample_can_be_resampled_but_only_for_the_player_to_move():
    state = after(open_spiel_game(game("kuhn_poker")), 0, 1)
    again = state.resample_from_infostate(0, lambda: 0.1).resample_from_infostate(0, lambda: 0.2)
    assert again.information_state_string() == state.information_state_string()
    with pytest.raises(UsageError, match="only for the player who is to move"):
        state.resample_from_infostate(1, lambda: 0.1)


def test_the_length_of_a_game_is_exact_or_a_fair_estimate():
    assert open_spiel_game(game("kuhn_poker")).max_game_length() == 5  # two cards, a check, a bet and an answer
    assert open_spiel_game(game("connect_four")).max_game_length() == 1_000
    assert 1_000 < open_spiel_game(game("pig")).max_game_length() < 10_000
    with pytest.raises(UsageError, match="max_game_length"):
        open_spiel_game(game("pig"), max_game_length=0)


def test_a_game_that_passes_its_length_goes_on_with_a_warning():
    noughts = pickle.loads(pickle.dumps(open_spiel_game(game("tic_tac_toe"), max_game_length=3)))
    with warnings.catch_warnings(action="error"):
        state = after(noughts, 0, 3, 1)
    with pytest.warns(RuntimeWarning, match="passed its `max_game_length` of 3"):
        state.apply_action(4)
    assert (state.is_terminal(), state.child(2).returns()) == (False, [1, -1])
