"""Six classics, walked in step with OpenSpiel: the same player to move, the same legal moves and the same result."""

import itertools
import random
import re

import pytest
from support import bundled, follow, moves

from gdl.interpreter import Game

pyspiel = pytest.importorskip("pyspiel")

RANKS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"]
CARDS = [f"{rank} of {suit}" for rank in RANKS for suit in ("clubs", "diamonds", "hearts", "spades")]  # by action


def square(column, row):
    """Both count from 0."""
    return f"{chr(ord('a') + column)}{row + 1}"


def walk(ours, theirs, label, rng):
    """Plays both to the end at random. `label` names one of their actions as we do. Returns our result."""
    while not theirs.is_terminal():
        labels = {action: label(theirs, action) for action in theirs.legal_actions()}
        assert sorted(map(str, moves(ours))) == sorted(labels.values()), theirs
        if theirs.is_chance_node():
            chances = {labels[action]: chance for action, chance in theirs.chance_outcomes()}
            assert {str(outcome): float(chance) for outcome, chance in ours.outcomes()} == pytest.approx(chances)
        else:
            assert ours.to_move == (theirs.current_player(),), theirs
        action = rng.choice(theirs.legal_actions())
        ours = follow(ours, labels[action])
        theirs.apply_action(action)
    assert ours.is_over, theirs
    return ours.result


def winners_in_step(game, their_game, label, games):
    """Every different outcome of that many games, each checked against theirs."""
    found = set()
    for seed in range(games):
        theirs = their_game.new_initial_state()
        result = walk(game.start(), theirs, label, random.Random(seed))
        assert result.winners == tuple(seat for seat, gain in enumerate(theirs.returns()) if gain > 0), theirs
        found.add(result.winners)
    return found


def test_tic_tac_toe():
    def label(_, action):
        return f"Mark {square(action % 3, action // 3)}"

    assert winners_in_step(bundled("tic_tac_toe"), pyspiel.load_game("tic_tac_toe"), label, 200) == {(), (0,), (1,)}


@pytest.mark.parametrize(("columns", "rows", "draws"), [(7, 6, False), (4, 4, True), (5, 9, False)])
def test_connect_four(columns, rows, draws):
    def label(theirs, action):
        return f"Drop a disc to {square(action, theirs.history().count(action))}"

    size = {"columns": columns, "rows": rows}
    found = winners_in_step(
        Game.load("connect_four", settings=size), pyspiel.load_game("connect_four", size), label, 60
    )
    assert found >= {(0,), (1,)}
    assert () in found or not draws


@pytest.mark.parametrize(("columns", "rows", "games"), [(8, 8, 15), (2, 6, 100), (5, 7, 15)])
def test_breakthrough(columns, rows, games):
    def label(theirs, action):
        """Their first player starts at the top, and ours at the bottom."""
        move = theirs.action_to_string(action)
        return " to ".join(f"{column}{rows + 1 - int(row)}" for column, row in (move[:2], move[2:4]))

    size = {"columns": columns, "rows": rows}
    game, their_game = Game.load("breakthrough", settings=size), pyspiel.load_game("breakthrough", size)
    assert winners_in_step(game, their_game, label, games) == {(0,), (1,)}


@pytest.mark.parametrize(("players", "goal", "games"), [(2, 100, 20), (2, 10, 100), (3, 20, 50)])
def test_pig(players, goal, games):
    def label(theirs, action):
        if theirs.is_chance_node():
            return str(action + 1)
        total = re.search(r"Turn total: (\d+)", str(theirs))[1]
        return {"roll": "Roll the die", "stop": f"Hold, and bank {total}"}[theirs.action_to_string(action)]

    # They call a game a draw at the horizon, and we have no such rule.
    their_game = pyspiel.load_game("pig", {"players": players, "winscore": goal, "horizon": 100_000})
    found = winners_in_step(Game.load("pig", players, {"goal": goal}), their_game, label, games)
    assert found == {(seat,) for seat in range(players)}


def test_kuhn_poker():
    def label(theirs, action):
        if theirs.is_chance_node():
            return ["jack", "queen", "king"][action]
        facing_a_bet = 1 in theirs.history()[2:]
        return (["Fold", "Call"] if facing_a_bet else ["Check", "Bet 1"])[action]

    histories = set()
    for seed in range(400):
        theirs = pyspiel.load_game("kuhn_poker").new_initial_state()
        result = walk(bundled("kuhn_poker").start(), theirs, label, random.Random(seed))
        assert list(result.scores) == theirs.returns()
        assert result.winners == (result.scores.index(max(result.scores)),)
        histories.add(tuple(theirs.history()))
    assert len(histories) == 6 * 5, "every deal, with every way to bet"


def cards_passed(option):
    return frozenset(re.findall(r"\w+ of \w+", str(option)))


def hearts_in_step(deck, rng):
    """Deals round the table from `deck`, passes left and plays at random. Returns the scores."""
    ours = bundled("hearts").start()
    theirs = pyspiel.load_game("hearts", {"qs_breaks_hearts": False}).new_initial_state()
    for action in (1, *deck):  # the first chance action is the way to pass
        theirs.apply_action(action)
    ours = follow(ours, *(CARDS[card] for seat in range(4) for card in deck[seat::4]))
    # They pass one card at a time and seat by seat. We choose all three, and everyone at once.
    assert ours.to_move == (0, 1, 2, 3)
    for seat in range(4):
        assert theirs.current_player() == seat
        options = {cards_passed(option): option for option in ours.options(seat)}
        hand = theirs.legal_actions()
        assert set(options) == set(map(frozenset, itertools.combinations([CARDS[card] for card in hand], 3)))
        passed = rng.sample(hand, 3)
        for card in passed:
            theirs.apply_action(card)
        ours = ours.apply(options[frozenset(CARDS[card] for card in passed)])
    before = len(theirs.history())

    def label(theirs, action):
        return f"{'Play' if (len(theirs.history()) - before) % 4 else 'Lead'} the {CARDS[action]}"

    scores = walk(ours, theirs, label, rng).scores
    assert [26 - score for score in scores] == theirs.returns()
    return scores


@pytest.mark.parametrize("seed", range(25))
def test_hearts(seed):
    rng = random.Random(seed)
    assert sum(hearts_in_step(rng.sample(range(52), 52), rng)) in (26, 78)


def test_hearts_with_long_suits():
    """With nearly a whole suit each, the rare rules come up: hands with nothing but points, and moons."""
    totals = {sum(hearts_in_step(list(range(52)), random.Random(seed))) for seed in range(15)}
    assert totals == {26, 78}
