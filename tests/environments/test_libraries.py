"""PettingZoo's and OpenSpiel's own tests and algorithms, on our games."""

import copy
import pickle
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability, get_all_states, mcts, minimax
from pettingzoo.test import api_test, seed_test
from stepping import allowed, game, random_actions

from gdl.interpreter import Game, UsageError
from gdl.interpreter.engines.selection import stepper_for
from gdl.interpreter.environments import open_spiel_game, pettingzoo_env
from gdl.interpreter.runtime.positions import Position
from gdl.interpreter.runtime.state import Snapshot, State
from gdl.loading.files import bundled

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning:pettingzoo.test"
)  # it warns of every masked game but its own
SMALL = [("kuhn_poker", 2), ("oddments", 2), ("bids", 1), ("bids", 10)]
EVERY = [(name, None) for name in bundled()] + [("switch_house", 10), ("race_to_the_top", 10)]
GAMES = [*SMALL, *(pytest.param(*each, marks=pytest.mark.slow) for each in EVERY if each[0] != "kuhn_poker")]


def check_native_code(loaded):
    """At each choice outside a sealed block, it gives what a state with the same slots does."""
    compiled, rng = loaded.compiled, np.random.default_rng(0)
    stepper = stepper_for(compiled, 1, restarts=True)
    stepper.seed(0)
    report, chosen, expected = stepper.reset(), (), None
    for _ in range(80):
        slots = tuple(stepper.slots(0, report.seats[0]))
        assert expected in (None, slots)
        [action], expected = random_actions(report.masks, rng).tolist(), None
        if compiled.decision(slots[0]).sealed:
            chosen = ()
        else:
            position = Position(State(compiled, Snapshot(slots, compiled.machine.options(slots[0], slots))), [], chosen)
            assert (report.seats[0], allowed(report.masks[0])) == (position.seat, sorted(position.following))
            assert np.array_equal(report.observations[0], position.observation(position.seat))
            after = position.after(action)
            chosen = after.chosen
            expected = after.state.snapshot.slots if after.seat is not None and not after.state.branches else None
        report = stepper.step(np.array([action]))


@pytest.mark.parametrize(("name", "players"), GAMES)
def test_a_game_passes_both_libraries_tests(name, players):
    loaded = game(name, players)
    api_test(pettingzoo_env(loaded), num_cycles=60)
    seed_test(lambda: pettingzoo_env(loaded), num_cycles=30)
    check_native_code(loaded)
    state, rng = open_spiel_game(loaded).new_initial_state(), np.random.default_rng(0)
    while not state.is_terminal() and state.current_player() < 0:
        state.apply_action(rng.choice(state.legal_actions()))
    assert state.information_state_string().startswith(f"seat {state.current_player()}")
    assert allowed(state.legal_actions_mask()) == allowed(state.position.state.mask(state.current_player()))


@pytest.mark.parametrize(("name", "players"), [*SMALL[:3], ("bids", 3), ("shut_the_box", 1)])
def test_open_spiels_random_simulation(name, players):
    pyspiel.random_sim_test(open_spiel_game(game(name, players)), num_sims=2, serialize=False, verbose=False)


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_every_agent_observes_its_own_view_up_to_the_end(monkeypatch, engine):
    monkeypatch.setenv("GDL_ENGINE", engine)
    bids = game("bids", 3)
    env, state = pettingzoo_env(bids, "score", render_mode="ansi"), bids.start()
    env.reset()
    while not state.is_over:
        seat = state.to_move[0]
        assert env.agent_selection == f"player_{seat}"
        assert ("bid[0]: 3" in env.render()) == (state.view().look("bid", 0) == 3)
        for other in range(seat + 1):
            observed = env.observe(f"player_{other}")
            assert np.array_equal(observed["observation"], state.view(other).array())
            assert np.array_equal(observed["action_mask"], state.mask(other))
        option = state.options(seat)[-1 - seat % 2]
        env.step(option.number)
        state = state.apply(option)
    for agent in env.agent_iter():
        observed, reward, terminated, truncated, _ = env.last()
        seat = int(agent[-1])
        assert (reward, terminated, truncated) == (state.result.scores[seat], True, False)
        assert np.array_equal(observed["observation"], state.view(seat).array())
        env.step(None)


def test_an_environment_refuses_what_is_not_on_offer_and_can_be_copied():
    env = pettingzoo_env(game("tic_tac_toe"))
    with pytest.raises(UsageError, match="reset"):
        env.step(0)
    env.reset()
    env.step(4)
    for action, complaint in [(4, "b2.* `action_mask` of player_1"), (None, "None is not one"), (0.5, "not one")]:
        with pytest.raises(UsageError, match=complaint):
            env.step(action)
    twin = copy.deepcopy(env)
    twin.step(0)
    env.step(1)
    assert [allowed(each.last()[0]["action_mask"])[0] for each in (twin, env)] == [1, 0]


def test_an_environment_cuts_an_endless_game_short(write):
    endless = Game.load(
        write(
            'game "On"\nplayers 2\nlimit 3 turns\nturn: must wait\naction wait: say "Waits."\nend never when count(players) is 3\n'
        )
    )
    env, state = pettingzoo_env(endless), open_spiel_game(endless).new_initial_state()
    env.reset()
    for _ in range(3):
        env.step(0)
        state.apply_action(0)
    assert env.last()[1:4] == (0, False, True)
    assert (state.is_terminal(), state.returns()) == (True, [0, 0])


@pytest.mark.parametrize(
    ("make", "module", "extra"),
    [(pettingzoo_env, "pettingzoo", "pettingzoo"), (open_spiel_game, "pyspiel", "open-spiel")],
)
def test_a_missing_extra_says_what_to_install(monkeypatch, make, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UsageError, match=rf'pip install "\.\[{extra}\]"'):
        make(game("tic_tac_toe"))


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
