"""The classics, held to figures that others worked out, by walking each game through the public interface."""

import functools
import itertools
import random
from collections import Counter

import pytest
from support import ROOT, bundled, load, moves, random_move, random_states

from gdl.interpreter.runtime.views import HIDDEN

COURTS = {"J": "jack", "Q": "queen", "K": "king", "A": "ace"}
PLAIN = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
SUITS = ["clubs", "diamonds", "hearts", "spades"]


def paths(game, depth):
    """How many sequences there are of 1, 2, ... moves. Those that meet in one state are carried on together."""
    level, counts = Counter([game.start()]), []
    while True:
        counts.append(sum(ways * len(moves(state)) for state, ways in level.items()))
        if len(counts) == depth:
            return counts
        onward = Counter()
        for state, ways in level.items():
            for move in moves(state):
                onward[state.apply(move)] += ways
        level = onward


def whole_games(game):
    @functools.cache
    def count(state):
        return 1 if state.is_over else sum(count(state.apply(move)) for move in moves(state))

    return count(game.start())


def reachable(state):
    yield state
    for move in moves(state):
        yield from reachable(state.apply(move))


def test_tic_tac_toe_paths():
    assert paths(bundled("tic_tac_toe"), 6) == [9, 72, 504, 3_024, 15_120, 54_720]


def test_tic_tac_toe_whole_games():
    assert whole_games(bundled("tic_tac_toe")) == 255_168


def test_tic_tac_toe_takes_under_sixteen_lines():
    rules = (ROOT / "rules/classics/tic_tac_toe.gdl").read_text(encoding="utf-8").partition("# Tests")[0]
    assert len([line for line in rules.splitlines() if line.strip() and not line.startswith(("#", "about "))]) < 16


@pytest.mark.slow
def test_connect_four_paths():
    assert paths(bundled("connect_four"), 7)[-1] == 823_536


def test_connect_four_whole_games_on_a_small_rack():
    """OEIS A342329."""
    assert whole_games(load("connect_four", settings={"columns": 4, "rows": 3})) == 356_232


def test_breakthrough_paths():
    assert paths(bundled("breakthrough"), 4) == [22, 484, 11_132, 256_036]


def test_kuhn_poker_has_twelve_situations():
    states = [state for state in reachable(bundled("kuhn_poker").start()) if state.to_move]
    situations = Counter(state.view(state.to_move[0]) for state in states)
    assert len(situations) == 12
    assert set(situations.values()) == {2}, "the rival can hold either of the other two cards"


@pytest.fixture
def beggar_deal(write):
    """The start of a game from two hands, top card on the left, in which `-` is any plain card."""

    def beggar_deal(*hands):
        supply = {mark: iter([f"Card({rank}, {suit})" for suit in SUITS]) for mark, rank in COURTS.items()}
        supply["-"] = (f"Card({rank}, {suit})" for rank, suit in itertools.product(PLAIN, SUITS))
        lines = ['variant "One deal" of beggar_my_neighbour', "change setup:"]
        for seat, hand in enumerate(hands, 1):
            cards = ", ".join(next(supply[mark]) for mark in hand)
            lines.append(f"  move [{cards}] from cards under players[{seat}]'s hand")
        return load(write("\n".join(lines))).start()

    return beggar_deal


def tricks(state):
    """After each trick: the state, and how many cards have been played."""
    for cards in itertools.count(1):
        (option,) = moves(state)
        state = state.apply(option)
        if not state.view().look("table"):
            yield state, cards
        if state.is_over:
            return


def test_beggar_my_neighbour_long_deal(beggar_deal):
    """Found by Nessler."""
    played = list(tricks(beggar_deal("---AJ--Q---------QAKQJJ-QK", "-----A----KJ-K--------A---")))
    last, cards = played[-1]
    assert (len(played), cards) == (1_164, 8_344)
    assert len(last.result.winners) == 1


def test_beggar_my_neighbour_endless_deal(beggar_deal):
    """Found by Casella. Plain cards play alike, so the position repeats although they have changed places."""
    start = beggar_deal("---K---Q-KQAJ-----AAJ--J--", "----------Q----KQ-J-----KA")
    marks, seen = {rank: mark for mark, rank in COURTS.items()}, {}
    for number, (state, _) in enumerate(itertools.islice(tricks(start), 500)):
        hands = [state.view().look("hand", seat) for seat in (0, 1)]
        if HIDDEN in hands[0] + hands[1]:
            continue  # some cards have yet to be played for the first time
        position = state.to_move, *("".join(marks.get(card.traits["rank"], "-") for card in hand) for hand in hands)
        if position in seen:
            assert number - seen[position] == 62
            return
        seen[position] = number
    pytest.fail("no position came round again")


@pytest.mark.parametrize("seed", range(10))
def test_hearts_scores_26_a_deal_or_78_after_a_moon(seed):
    *_, state = random_states(bundled("hearts"), seed)
    points = [state.view().look("points", seat) for seat in range(4)]
    assert sum(points) == 26
    assert sum(state.result.scores) == (78 if 26 in points else 26)
    assert state.result.winners == tuple(
        seat for seat, score in enumerate(state.result.scores) if score == min(state.result.scores)
    )


@pytest.mark.parametrize("shooter", range(4))
def test_hearts_moon(write, shooter):
    """Whoever holds every club leads to every trick and takes it, whatever is played."""
    lines = ['variant "One suit each" of hearts', "change setup:"]
    for place, suit in enumerate(SUITS):
        seat = (shooter + place) % 4 + 1
        lines.append(f"  move (each card in Card where card's suit is {suit}) from cards to players[{seat}]'s hand")
    rng, state = random.Random(shooter), load(write("\n".join(lines))).start()
    while not state.is_over:
        state = state.apply(random_move(state, rng))
    assert state.result.scores == tuple(0 if seat == shooter else 26 for seat in range(4))
    assert state.result.winners == (shooter,)
