"""Games that differ only in what the first seat may not know give it the same observations, masks and numbers."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from language.secret_games import loaded, rule_files
from stepping import allowed, game, random_actions

from gdl.interpreter import Game
from gdl.interpreter.environments import Batch, open_spiel_game

TWINS = 6
# The first seat then picks among pieces that lie face down, from heaps that always hold two different ones.
FACE_DOWN = """game "Face down"
players 2
piece Card(n in 1 to 6)
hidden pile box of Card
hidden stack tower of Card
hidden board land of Card = grid 2 by 1
pile bin of Card
each player:
  private pile hand of Card
play:
  as players[2]: must hide
  as players[1]:
    must take
    must look
    must clutch
action hide(low in 1 to 3, high in 4 to 6, twice in [low, high]):
  add [Card(low), Card(high)] to my hand
  add [Card(high), Card(low)] to box
  add [Card(low), Card(twice), Card(high)] to tower
  add Card(high) to land["a1"]
  add Card(low) to land["b1"]
action take(one in my left's hand + box, other in tower, third in land's pieces):
  label "Take a card"
  say "Taken."
action look(card in my left's hand): say "Seen."
action clutch(few in some of my left's hand):
  label "Clutch some cards"
  say "Clutched."
"""


def from_batch(rules):
    """For each of some twins, what the first seat is seen_by in one game. It always takes its first option."""
    batch, rng = Batch(rules, TWINS, seed=0), np.random.default_rng(0)
    step, seen_by, is_over = batch.reset(), [[] for _ in range(TWINS)], np.zeros(TWINS, bool)
    while not is_over.all():
        for twin in np.flatnonzero((step.seats == 0) & ~is_over):
            seen_by[twin].append((step.observations[twin].tolist(), allowed(step.masks[twin])))
        step = batch.step(np.where(step.seats == 0, step.masks.argmax(axis=1), random_actions(step.masks, rng)))
        is_over |= step.terminated
    return seen_by


def from_states(rules):
    pytest.importorskip("pyspiel")
    spiel, seen_by = open_spiel_game(rules), []
    for twin in range(TWINS):
        state, rng, seen = spiel.new_initial_state(), random.Random(twin), []
        while not state.is_terminal():
            if state.current_player() == 0:
                ours = state.position.state
                seen.append((state.information_state_string(), state.observation_string(), state.observation_tensor()))
                seen.append([option.numbers for option in ours.options(0)])
                seen.append((ours.view(0).array().tolist(), allowed(ours.mask(0))))
            state.apply_action(
                state.legal_actions()[0] if state.current_player() == 0 else rng.choice(state.legal_actions())
            )
        seen_by.append(seen)
    return seen_by


def are_alike(seen_by):
    assert seen_by[0]
    return all(each == seen_by[0] for each in seen_by)


@pytest.mark.slow
@settings(max_examples=5)
@given(rule_files(for_agents=True))
def test_generated_games_in_a_batch(text):
    assert are_alike(from_batch(loaded(text)))


@settings(max_examples=10)
@given(rule_files(for_agents=True))
def test_generated_games_state_by_state(text):
    assert are_alike(from_states(loaded(text)))


@pytest.mark.parametrize("seen_by", [from_batch, from_states])
def test_pieces_that_lie_face_down(write, seen_by):
    assert are_alike(seen_by(Game.load(write(FACE_DOWN))))


@pytest.mark.parametrize("seen_by", [from_batch, from_states])
def test_the_comparison_sees_a_pile_that_is_open(monkeypatch, write, seen_by):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    assert not are_alike(seen_by(Game.load(write(FACE_DOWN.replace("hidden pile box", "pile box")))))


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_what_earlier_seats_have_sealed_stays_sealed(monkeypatch, engine):
    monkeypatch.setenv("GDL_ENGINE", engine)
    batch, rng = Batch(game("bids", 3), 20), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(4):
        step = batch.step(random_actions(step.masks, rng))
    assert set(step.seats) == {2} and len(np.unique(step.observations, axis=0)) == 1
    assert game("bids", 3).planes["ready"].of(step.observations[0]).tolist() == [0, 0, 1]
    for _ in range(2):
        step = batch.step(step.masks.argmax(axis=1))
    assert len(np.unique(step.observations, axis=0)) > 1


def test_a_sealed_answer_is_in_no_other_seats_information_state():
    pytest.importorskip("pyspiel")
    spiel, texts = open_spiel_game(game("bids", 3)), set()
    for seed in range(8):
        state, rng = spiel.new_initial_state(), random.Random(seed)
        while state.current_player() != 2:
            state.apply_action(rng.choice(state.legal_actions()))
        texts.add((state.information_state_string(0), state.information_state_string(2)))
    assert [len(set(each)) > 1 for each in zip(*texts, strict=True)] == [True, False]
