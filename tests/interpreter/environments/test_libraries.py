"""PettingZoo's own tests on our games, and what its environment shares with OpenSpiel's."""

import copy
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from stepping import allowed, game, random_actions

from gdl.interpreter import Game, UsageError
from gdl.interpreter.engines.engine import stepper_for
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
def test_a_game_passes_pettingzoos_tests(name, players):
    loaded = game(name, players)
    api_test(pettingzoo_env(loaded), num_cycles=60)
    seed_test(lambda: pettingzoo_env(loaded), num_cycles=30)
    check_native_code(loaded)


@pytest.mark.parametrize(("name", "players"), GAMES)
def test_a_game_starts_in_open_spiel(name, players):
    pytest.importorskip("pyspiel")
    state, rng = open_spiel_game(game(name, players)).new_initial_state(), np.random.default_rng(0)
    while not state.is_terminal() and state.current_player() < 0:
        state.apply_action(rng.choice(state.legal_actions()))
    assert state.information_state_string().startswith(f"seat {state.current_player()}")
    assert allowed(state.legal_actions_mask()) == allowed(state.position.state.mask(state.current_player()))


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
    with pytest.raises(UsageError, match="reset"):
        env.last()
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
    pytest.importorskip("pyspiel")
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
