"""Battleship keeps its fleets secret, and random shots win as often as they should."""

import json
import math
import random

import pytest
from support import bundled, follow, gdl, random_states

from gdl.interpreter import HIDDEN

LENGTHS = {"carrier": 5, "battleship": 4, "cruiser": 3, "submarine": 3, "destroyer": 2}


def fleet(rows, column="a"):
    return [f"Place the {ship} from {column}{row} across" for ship, row in zip(LENGTHS, rows, strict=True)]


def test_each_ship_fits_wherever_it_can():
    state = bundled("battleship").start()
    assert len(state.options(0)) == 2 * 10 * 6
    # A carrier in the corner takes 5 of the 7 places in its row, and one in each of its 5 columns.
    assert len(follow(state, "Place the carrier from a1 across").options(0)) == 2 * 10 * 7 - 5 - 5


def test_a_view_shows_just_the_squares_that_were_hit():
    for state in random_states(bundled("battleship"), seed=1):
        for owner in (0, 1):
            ships = state.view(owner).look("ocean's ship", owner)
            pegs = state.view().look("ocean's peg", owner)
            known = {square: ship if pegs[square] == "hit" else HIDDEN for square, ship in ships.items()}
            assert state.view(1 - owner).look("ocean's ship", owner) == known
            assert state.view().look("ocean's ship", owner) == known
    for owner in (0, 1):
        ships = list(state.view(owner).look("ocean's ship", owner).values())
        assert {ship: ships.count(ship) for ship in LENGTHS} == LENGTHS


def test_two_fleets_look_alike_until_a_shot_tells_them_apart():
    start = follow(bundled("battleship").start(), *fleet([1, 2, 3, 4, 5]))
    one, other = start, start
    shots = [f"Fire at {square}" for square in random.Random(0).sample([f"j{row}" for row in range(1, 11)], 10)]
    both_hit = ["Fire at a1", "Fire at a1"]
    after = both_hit + [shot for shot in shots for _ in range(2)]
    for first, second in zip(fleet([1, 2, 3, 4, 5]) + after, fleet([1, 10, 8, 6, 4]) + after, strict=True):
        one, other = follow(one, first), follow(other, second)
        assert (one.view(0), one.view()) == (other.view(0), other.view())
    assert one.view(1) != other.view(1)
    assert follow(one, "Fire at a2").view(0) != follow(other, "Fire at a2").view(0)


def test_the_table_tells_nothing_of_where_a_rival_placed():
    played = gdl("play", "battleship", "--humans", 1, "--bot", "random", "--seed", 2, stdin="1\n" * 5)
    told = [line for line in played.stdout.splitlines() if line.startswith("Bot 1 ")]
    assert len(told) == 5
    assert not any(word in line for line in told for word in ("across", "down", " from "))


@pytest.mark.slow
def test_random_shots_win_as_often_as_they_should():
    """A random player is done at the last of 17 places among 100. The first player wins when both need as many."""
    chances = [math.comb(shots - 1, 16) / math.comb(100, 17) for shots in range(17, 101)]
    expected = (1 + sum(chance**2 for chance in chances)) / 2
    report = json.loads(gdl("simulate", "battleship", "--games", 100_000, "--jobs", 1, "--seed", 1, "--json").stdout)
    assert report["wins"][0] == pytest.approx(expected, abs=4 * 0.5 / math.sqrt(100_000))
