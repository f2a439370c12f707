"""`Batch` on both engines. Native code is held to what states and views say."""

import json
import pickle
import runpy
import sys

import numpy as np
import pytest
from attrs import astuple
from stepping import allowed, game, random_actions
from support import ROOT, random_states

from gdl.interpreter import Game, PlayError, UsageError
from gdl.interpreter.environments import Agent, Batch


@pytest.fixture(params=["native", "reference"])
def engine(request, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", request.param)
    return request.param


def played(batch, steps, seed=0):
    rng, found = np.random.default_rng(seed), [batch.reset()]
    for _ in range(steps):
        found.append(batch.step(random_actions(found[-1].masks, rng)))
    return found


def are_equal(steps, others):
    return all(all(map(np.array_equal, astuple(one), astuple(other))) for one, other in zip(steps, others, strict=True))


@pytest.mark.parametrize(("name", "players"), [("oddments", 2), ("bids", 1), ("bids", 3), ("bids", 10)])
@pytest.mark.native
def test_the_engines_agree_on_games_with_no_chance(monkeypatch, write, name, players):
    """Taking a face-down card from a pile is chance, so that action is taken out."""
    rules = game(name, players)
    if name == "oddments":
        rules = Game.load(
            write(
                (ROOT / "tests/interpreter/environments/games/oddments.gdl").read_text().replace("may grab, ", "may ")
            )
        )
    native = Batch(rules, 4)
    monkeypatch.setenv("GDL_ENGINE", "reference")
    reference = Batch(rules, 4)
    assert (native.is_native, reference.is_native) == (True, False)
    steps = played(native, 60)
    assert sum(step.terminated.sum() for step in steps) >= 4
    assert are_equal(steps, played(reference, 60))


def test_a_game_that_ends_pays_and_starts_again(engine):
    batch = Batch(game("tic_tac_toe"), 2)
    first = batch.reset()
    for actions in ([0, 0], [3, 3], [1, 1], [4, 4], [2, 8]):
        step = batch.step(actions)
    assert (step.terminated.tolist(), step.rewards.tolist(), step.seats.tolist()) == (
        [True, False],
        [[1, -1], [0, 0]],
        [0, 1],
    )
    assert np.array_equal(step.observations[0], first.observations[0]) and first.masks.all()
    assert allowed(step.masks[1]) == [2, 5, 6, 7]


@pytest.mark.parametrize(("reward", "paid"), [(None, [0.25, 0.25, -0.5]), ("win", [1, 1, 0]), ("score", [3, 3, 1])])
def test_the_rewards_for_a_shared_win(reward, paid):
    bids = game("bids", 3)
    number = {bids.option_name(each): each for each in range(bids.option_count)}
    batch = Batch(bids, 1, reward=reward)
    batch.reset()
    for amount in (3, 3, 1) * 2:
        batch.step([number[f"offer amount={amount}"]])
        step = batch.step([number["decline"]])
    assert step.rewards.tolist() == [paid]


def test_the_usual_reward(monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    usual = {"kuhn_poker": "score", "bids": "score", "tic_tac_toe": "share", "shut_the_box": "win"}
    assert {name: Batch(game(name), 1).reward for name in usual} == usual
    assert Batch(game("bids", 3), 1).reward == "share"


def test_chance_is_fair_and_follows_the_seed_and_the_place(engine):
    kuhn, size = game("kuhn_poker"), 3000 if engine == "native" else 300
    dealt = Batch(kuhn, size, seed=1).reset().observations
    assert kuhn.planes["hand"].of(dealt)[:, 0].mean(axis=0) == pytest.approx([1 / 3] * 3, abs=2 / size**0.5)
    batch = Batch(kuhn, 30, seed=2)
    assert not np.array_equal(batch.reset().observations, dealt[:30])
    assert np.array_equal(batch.reset(seed=1).observations, dealt[:30])
    assert not np.array_equal(batch.reset().observations, dealt[:30])


def test_a_pickled_batch_goes_on_alike(engine):
    batch = Batch(game("kuhn_poker"), 20, seed=0)
    batch.reset()
    twin = pickle.loads(pickle.dumps(batch))
    assert are_equal([twin.step([0] * 20), twin.step([1] * 20)], [batch.step([0] * 20), batch.step([1] * 20)])


@pytest.mark.parametrize(
    ("actions", "complaint"),
    [
        ([1, 4], r"Option 4 \(mark square=b2\) is not in the mask of game 1"),
        ([-1, 1], "Option -1 is not in the mask of game 0"),
        ([1, 2**40], "not in the mask of game 1"),
        ([1], "each of the 2 games"),
        ([1.0, 2.0], "not float64"),
    ],
)
def test_a_bad_step_changes_nothing(engine, actions, complaint):
    batch = Batch(game("tic_tac_toe"), 2)
    batch.reset()
    batch.step([4, 4]).masks[:] = True
    with pytest.raises(UsageError, match=complaint):
        batch.step(actions)
    assert batch.step(np.array([1, 1], np.uint8)).masks.sum() == 14


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: Batch("pig", 1), "Game.load"),
        (lambda: Batch(game("tic_tac_toe"), 0), "one game or more"),
        (lambda: Batch(game("tic_tac_toe"), 1).step([0]), "reset"),
        (lambda: Batch(game("tic_tac_toe"), 1, reward="score"), "has no `score`"),
        (lambda: Batch(game("tic_tac_toe"), 1, reward="wins"), "'share', 'win' or 'score'"),
        (lambda: Batch(game("bids", 1), 1, reward="share"), "nobody to share with"),
    ],
)
def test_a_wrong_call_is_named(call, complaint):
    with pytest.raises(UsageError, match=complaint):
        call()


SMALL = 'game "Small"\nplayers 2\ndie dice = 1 to 6\nhidden value key in 1 to 5 = 1\naction wait: say "Waits."\n'


@pytest.mark.parametrize(
    "lines",
    ["as players: must wait\n  roll dice\n  set key = dice", "roll dice\n  set key = dice\n  as players: must wait"],
)
def test_a_fault_is_told_at_its_line(engine, write, lines):
    batch = Batch(Game.load(write(f"{SMALL}play:\n  {lines}\n")), 3, seed=0)
    with pytest.raises(PlayError, match="set key = dice"):
        played(batch, 100)
    with pytest.raises(UsageError, match="reset"):
        batch.step([0, 0, 0])


def test_a_game_that_goes_on_is_cut_short(engine, write):
    steps = played(Batch(Game.load(write(f"{SMALL}limit 4 turns\nturn: must wait\nend never when key is 2\n")), 1), 9)
    assert [at for at, step in enumerate(steps) if step.truncated[0]] == [4, 8]
    assert not any(step.terminated.any() or step.rewards.any() for step in steps)


def test_a_game_with_no_choice_is_dealt_again(engine, write):
    seldom = Game.load(write(f"{SMALL}play:\n  roll dice\n  if dice is 6:\n    as players: must wait\n"))
    assert [step.seats.tolist() for step in played(Batch(seldom, 3, seed=0), 2)] == [[0] * 3, [1] * 3, [0] * 3]
    with pytest.raises(UsageError, match="nothing for an agent to do"):
        Batch(Game.load(write(f"{SMALL}play: roll dice\n")), 1).reset()


def test_an_agent_is_asked_for_each_part():
    class Last(Agent):
        def act(self, observation, mask):
            given.append(allowed(mask)[-1])
            assert odd.planes["(chosen)"].of(observation).sum() == len(given) - 1
            return given[-1]

    odd, lengths = game("oddments"), set()
    for state in list(random_states(odd, 0))[:-1]:
        given, (seat,) = [], state.to_move
        assert Last().choose(state.view(seat), state.options(seat), None).numbers == tuple(given)
        lengths.add(len(given))
    assert len(lengths) > 2


@pytest.mark.native
def test_the_example_learns_to_beat_random_and_takes_a_seat(run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "docs" / "examples")
    monkeypatch.setattr(sys, "argv", ["learner.py", "tic_tac_toe"])
    runpy.run_module("learner", run_name="__main__")
    bots = ("--bots", "learner:Learner,random", "--games", 200, "--seed", 1, "--jobs", 1)
    assert json.loads(run("simulate", "tic_tac_toe", *bots, "--json"))["wins_by_bot"][0] > 0.7
    assert "Bot 2" in run("play", "tic_tac_toe", "--humans", 0, "--bot", "learner:Learner", "--plain")
