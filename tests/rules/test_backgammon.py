"""Backgammon in step with OpenSpiel, by the positions that a whole turn can reach."""

import random
import re

import pytest
from support import bundled, follow

pyspiel = pytest.importorskip("pyspiel")

POINTS = range(1, 25)


def our_position(state):
    """For each seat, its checkers on points 1 to 24 and on the bar."""
    view = state.view()
    checkers = view.look("points's checkers")
    owners = [[checker.traits["owner"] for checker in checkers[str(point)]] for point in POINTS]
    return tuple((*(each.count(seat) for each in owners), len(view.look("bar", seat))) for seat in (0, 1))


def their_position(state):
    """Their first player moves up from 0, where ours moves down from 24."""
    bar = re.search(r"Bar:(.*)", str(state))[1]
    return tuple((*(state.board(seat, 24 - point) for point in POINTS), bar.count("xo"[seat])) for seat in (0, 1))


def our_turns(state):
    """The state after each way to play the roll, by position. We move one checker at a time."""
    found, level = {}, {state}
    while level:
        found |= {our_position(each): each for each in level if not each.to_move}
        level = {each.apply(option) for each in level for seat in each.to_move for option in each.options(seat)}
    return found


def their_turns(state):
    """They move two checkers at a time, so a double is two actions."""
    found, level = {}, [state]
    while level:
        children = {str(child): child for each in level for child in map(each.child, each.legal_actions())}.values()
        found |= {their_position(child): child for child in children if child.current_player() < 0}
        level = [child for child in children if child.current_player() >= 0]
    return found


def game_in_step(seed):
    """Plays one random game, and returns what the winner scored."""
    rng, ours = random.Random(seed), bundled("backgammon").start()
    theirs = pyspiel.load_game("backgammon", {"scoring_type": "full_scoring", "max_player_turns": 5000})
    theirs = theirs.new_initial_state()
    while not theirs.is_terminal():
        action = rng.choice(theirs.legal_actions())
        roll = re.search(r"roll: (\d)(\d)", theirs.action_to_string(action)).groups()
        if not theirs.history():
            roll = sorted(roll, reverse="X starts" in theirs.action_to_string(action))
        theirs.apply_action(action)
        ours = follow(ours, *roll)
        assert ours.to_move in ((), (theirs.current_player(),)), theirs
        our_ends, their_ends = our_turns(ours), their_turns(theirs)
        assert set(our_ends) == set(their_ends), theirs
        position = rng.choice(sorted(our_ends))
        ours, theirs = our_ends[position], their_ends[position]
    assert ours.is_over
    assert list(ours.result.scores) == theirs.returns()
    assert ours.result.winners == (theirs.returns().index(max(theirs.returns())),)
    return max(ours.result.scores)


def test_a_game_in_step():
    game_in_step(0)


@pytest.mark.slow
def test_games_in_step_with_every_stake():
    assert {game_in_step(seed) for seed in range(1, 16)} == {1, 2, 3}
