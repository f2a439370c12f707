"""Gin Rummy: deadwood, and so the right to knock, against OpenSpiel's."""

import random

import pytest
from support import follow, load, moves

pyspiel = pytest.importorskip("pyspiel")

RANKS = ["ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king"]
CARDS = [f"{rank} of {suit}" for suit in ("spades", "clubs", "diamonds", "hearts") for rank in RANKS]  # by number
THEIRS = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)

COUNTING = """\
variant "Count the deal" of gin_rummy
change play: say "The cards are counted."
change score = deadwood(my hand)
"""


def shuffled(rng, ranks):
    """A pack of that many neighboring ranks. The fewer they are, the more melds overlap."""
    lowest = rng.randint(0, 13 - ranks)
    pack = [card for card in range(52) if lowest <= card % 13 < lowest + ranks]
    return rng.sample(pack, len(pack))


def dealt(game, pack):
    return follow(game.start(), *(CARDS[card] for card in pack[:21]))


@pytest.mark.parametrize("ranks", [13, 8, 6])
@pytest.mark.parametrize("deals", [20, pytest.param(150, marks=pytest.mark.slow)])
def test_deadwood_of_random_hands(write, ranks, deals):
    game, rng = load(write(COUNTING)), random.Random(deals)
    for _ in range(deals):
        pack = shuffled(rng, ranks)
        assert dealt(game, pack).result.scores == (THEIRS.min_deadwood(pack[:10]), THEIRS.min_deadwood(pack[10:20]))


def test_a_knock_is_offered_with_ten_or_less_and_can_always_be_laid_down():
    game, rng, knocks = load("gin_rummy"), random.Random(1), 0
    for _ in range(25):
        pack = shuffled(rng, 6)
        state = follow(dealt(game, pack), f"Take the {CARDS[pack[20]]}")
        hands = {card: [other for other in [*pack[:10], pack[20]] if other != card] for card in pack[:10]}
        allowed = {f"Knock, discarding the {CARDS[card]}" for card in hands if THEIRS.min_deadwood(hands[card]) <= 10}
        assert {str(option) for option in moves(state) if option.action == "knock"} == allowed
        if allowed:
            knocks += 1
            state = follow(state, min(allowed))
            while not state.is_over:
                state = state.apply(rng.choice(moves(state)))
            left = [RANKS.index(card.traits["rank"]) + 1 for card in state.view().look("hand", 0)]
            assert sum(min(number, 10) for number in left) <= 10
            assert len(state.result.winners) == 1
    assert knocks >= 5
