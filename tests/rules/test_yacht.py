"""Yacht: the best chance of five alike, and every box against a plain count."""

import itertools
import re
from collections import Counter
from fractions import Fraction

import pytest
from support import bundled, follow

ROLLS = list(itertools.combinations_with_replacement(range(1, 7), 5))


def worths(dice):
    counts = Counter(dice)
    (commonest, most), *_ = counts.most_common()
    numbers = ("ones", "twos", "threes", "fours", "fives", "sixes")
    return {name: face * counts[face] for face, name in enumerate(numbers, 1)} | {
        "full house": sum(dice) if sorted(counts.values()) == [2, 3] else 0,
        "four of a kind": 4 * commonest if most >= 4 else 0,
        "little straight": 30 if sorted(dice) == [1, 2, 3, 4, 5] else 0,
        "big straight": 30 if sorted(dice) == [2, 3, 4, 5, 6] else 0,
        "choice": sum(dice),
        "yacht": 50 if most == 5 else 0,
    }


def test_every_roll_in_every_box():
    for dice in ROLLS:
        options = follow(bundled("yacht").start(), *map(str, dice)).options(0)
        offered = [str(option) for option in options if option.action == "fill"]
        assert offered == [f"Score {points} for {box}" for box, points in worths(dice).items()]
        assert len(options) - len(offered) == 2**5 - 1


@pytest.mark.slow
def test_the_best_chance_of_five_alike_in_three_rolls():
    known = {}

    def best(state, faces, rolls):
        """`faces` are those kept or rolled so far. States that differ only in the order of the dice count as one."""
        key = (tuple(sorted(faces)), rolls)
        if key not in known:
            known[key] = by_chance(state, faces, rolls) if state.is_chance else by_choice(state, rolls)
        return known[key]

    def by_chance(state, faces, rolls):
        return sum(chance * best(state.apply(face), [*faces, str(face)], rolls) for face, chance in state.outcomes())

    def by_choice(state, rolls):
        options = state.options(0)
        if "Score 50 for yacht" in map(str, options):
            return Fraction(1)
        kept = {each: re.findall(r"\d", str(each).partition(";")[0]) for each in options if each.action == "roll_again"}
        return max((best(state.apply(option), faces, rolls + 1) for option, faces in kept.items()), default=0)

    assert f"{float(best(bundled('yacht').start(), [], 1)):.6%}" == "4.602864%"
