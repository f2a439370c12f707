"""Liar's Dice: a round with one die each in step with OpenSpiel, and the secrecy of the cups."""

import itertools
import random

import pytest
from support import follow, load, moves, random_states


def label(theirs, action):
    text = theirs.action_to_string(action)
    if text == "Liar":
        return f"Call Player {2 - theirs.current_player()} a liar"
    number, face = text.split("-")
    return f"Bid {number} {'die' if number == '1' else 'dice'} showing {face}"


def test_one_die_each_in_step():
    """Their wild face is the 6."""
    their_game = pytest.importorskip("pyspiel").load_game("liars_dice")
    game, rng, winners = load("liars_dice", 2, {"dice_each": 1, "wild": 6}), random.Random(0), set()
    for faces in 8 * list(itertools.product(range(1, 7), repeat=2)):
        ours, theirs = follow(game.start(), *map(str, faces)), their_game.new_initial_state()
        for face in faces:
            theirs.apply_action(face - 1)
        while not theirs.is_terminal():
            assert ours.to_move == (theirs.current_player(),), theirs
            assert sorted(map(str, moves(ours))) == sorted(label(theirs, each) for each in theirs.legal_actions())
            action = rng.choice(theirs.legal_actions())
            ours = follow(ours, label(theirs, action))
            theirs.apply_action(action)
        assert ours.result.winners == (theirs.returns().index(1),), theirs
        winners.add(ours.result.winners)
    assert winners == {(0,), (1,)}


def test_a_rivals_dice_make_no_difference_to_a_view_after_a_challenge_has_shown_the_last():
    game = load("liars_dice", 2, {"dice_each": 2})
    shown = follow(game.start(), "2", "3", "4", "5", "Bid 4 dice showing 6", "Call Player 1 a liar")
    one, other = follow(shown, "2", "4", "5"), follow(shown, "2", "6", "6")
    assert one.view(0) == other.view(0)
    assert one.view(1) != other.view(1)


def test_players_drop_out_one_by_one():
    states = [state for state in random_states(load("liars_dice", 4, {"dice_each": 2}), 1) if not state.is_chance]
    left = [[seat for seat in range(4) if state.view().look("dice_left", seat)] for state in states]
    assert [size for size, _ in itertools.groupby(map(len, left))] == [4, 3, 2, 1]
    assert all(set(state.to_move) <= set(seats) for state, seats in zip(states, left, strict=True))
    assert list(states[-1].result.winners) == left[-1]
