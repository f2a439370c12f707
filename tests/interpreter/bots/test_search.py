"""The search in games with no chance and no secrets. `test_bots.py` has the other games."""

import random
import time

import pytest
from attrs import evolve
from support import bundled, load

pytest.importorskip("llvmlite")

from gdl.interpreter.bots import search, sensible
from gdl.interpreter.bots.factory import factory_for
from gdl.interpreter.bots.registry import Player

STICKS = """game "Sticks"
players 2
value sticks in 0 to 30 = 30
turn: must take
action take(number in 1 to 3):
  needs number <= sticks
  set sticks = sticks - number
win last_stick when me is active and sticks is 0
"""


def searched(state, think, seed=0, **options):
    return Player("search", think).decide(state, state.to_move[0], random.Random(seed), **options)


def kernels_of(monkeypatch):
    """Return a list that gets the kernel of each search from now on."""
    kernels, make = [], search._search

    def noting(*arguments):
        kernels.append((made := make(*arguments))[0])
        return made

    monkeypatch.setattr(search, "_search", noting)
    return kernels


def test_it_proves_a_distant_win_and_stops_there(write, monkeypatch):
    kernels, state = kernels_of(monkeypatch), load(write(STICKS)).start()
    assert {str(searched(state, 100_000, seed)) for seed in range(5)} == {"Take 2"}
    assert all(each.hindsight.simulations < 10_000 for each in kernels)


def test_a_lucky_pick_of_a_player_proves_nothing(write):
    rules = """game "Gamble"
players 2
value champion in players = none
value steps in 0 to 3 = 0
play:
  as players[1]:
    must gamble, walk
    if steps > 0: repeat 2 times: must walk, stumble
action gamble:
  pick lucky in players
  set champion = lucky
action walk: set steps = steps + 1
action stumble: set steps = 0
win crowned after play when champion is me or (me is players[1] and steps is 3)
"""
    state = load(write(rules)).start()
    assert {searched(state, 200, seed).action for seed in range(10)} == {"walk"}


def test_a_lone_player_who_is_sure_to_win_still_plays_for_the_score(write):
    rules = """game "Alone"
players 1
value gold in 0 to 9 = 0
play: as players: repeat 3 times: must dig
action dig(amount in 1 to 3): set gold = gold + amount
score = gold
win done after play when gold > 0
"""
    state = load(write(rules)).start()
    while not state.is_over:
        state = state.apply(searched(state, 500))
    assert state.result.scores == (9,)


def test_both_back_ends_search_alike_from_a_seed(monkeypatch):
    game, kernels = bundled("tic_tac_toe"), kernels_of(monkeypatch)
    tuning, choices = evolve(factory_for(game, False).untuned, is_decisive=True), []
    for native in (True, True, False):
        monkeypatch.setattr(search, "prepared", lambda game, brief, native=native: (factory_for(game, native), tuning))
        choices.append(str(searched(game.start(), 150)))
    trees = [(each.hindsight.simulations, each.hindsight.trust, each.tree.edge_totals.tolist()) for each in kernels]
    assert len(set(choices)) == 1 and trees[0] == trees[1] == trees[2] and trees[0][0] == 150


def test_it_stops_when_its_time_is_up():
    state = bundled("connect_four").start()
    searched(state, 2)
    began = time.process_time()
    searched(state, 1_000_000, seconds=0.02)
    assert time.process_time() - began < 0.5


@pytest.mark.slow
def test_a_misleading_judge_does_not_carry_the_search_with_it(monkeypatch):
    """A search whose judge is turned upside down still takes games from one whose judge says nothing."""
    game, score = bundled("kalah"), 0.0
    factory, tuning = sensible.prepared(game, brief=False)

    def scaled(by):
        wins, scores = ([by * weight for weight in each] for each in (tuning.win_weights, tuning.score_weights))
        return evolve(tuning, win_weights=tuple(wins), score_weights=tuple(scores))

    for number in range(60):
        state, misled = game.start(), number % 2
        while not state.is_over:
            its = scaled(-1 if state.to_move[0] == misled else 0)
            monkeypatch.setattr(search, "prepared", lambda game, brief, its=its: (factory, its))
            state = state.apply(searched(state, 1_000, number))
        winners = state.result.winners
        score += (misled in winners) if len(winners) == 1 else 0.5
    assert score > 12
