"""What must hold of any position, tried on positions that random play reaches."""

import itertools

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import bundled, moves, random_match, random_states

from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore
from gdl.interpreter.runtime.state import step

RACES = [
    ("race_to_the_top", 4),
    ("race_to_the_top", 3, "race_pocket_card"),
    ("race_to_the_top", 3, "race_honest_primary"),
]
races = st.sampled_from(RACES).map(lambda each: bundled(*each))
games = st.sampled_from([("switch_house", 3), *RACES]).map(lambda each: bundled(*each))
seeds = st.integers(0, 2**32)


def views(state, seats):
    return [state.view(seat) for seat in seats]


def sealed_state(game, seed, number):
    """The start of one of the first rounds of answers."""
    rounds = []
    for before, state in itertools.pairwise(random_states(game, seed)):
        if len(state.to_move) == game.players and not before.to_move:
            rounds.append(state)
        if len(rounds) > number:
            break
    return rounds[-1]


@pytest.mark.slow
@given(games, seeds, st.integers(0, 200))
def test_a_record_replays_to_the_same_state(tmp_path_factory, game, seed, length):
    match, path = random_match(game, seed, length), tmp_path_factory.getbasetemp() / "replayed.json"
    records.write(match.record, path)
    again = restore(records.read(path))
    assert again.state == match.state
    assert views(again.state, range(game.players)) == views(match.state, range(game.players))


@given(races, seeds, st.integers(0, 5), st.data())
def test_a_sealed_answer_changes_no_other_view(game, seed, number, data):
    state = sealed_state(game, seed, number)
    while len(state.to_move) > 1:
        seat = data.draw(st.sampled_from(state.to_move))
        others = [None, *(other for other in range(game.players) if other != seat)]
        first, *rest = after = [state.apply(option) for option in state.options(seat)]
        assert all(views(each, others) == views(first, others) for each in rest)
        assert all(each.view(seat) != first.view(seat) for each in rest)
        state = data.draw(st.sampled_from(after))


@given(seeds, st.data())
def test_a_private_card_changes_no_other_view_or_story(seed, data):
    game = bundled("race_to_the_top", 3, "race_pocket_card")

    def pockets(state):
        return [len(state.view().look("pocket", seat)) for seat in range(3)]

    play = itertools.pairwise(itertools.islice(random_states(game, seed), 60))
    deals = [state for state, after in play if sum(pockets(after)) > sum(pockets(state)) and len(moves(state)) > 1]
    assume(deals)
    state = data.draw(st.sampled_from(deals))
    cards = data.draw(st.lists(st.sampled_from(moves(state)), min_size=2, max_size=2, unique=True))
    one, other = (state.apply(card) for card in cards)
    for seat in range(3):
        is_owner = pockets(one)[seat] > pockets(state)[seat]
        assert (one.view(seat) != other.view(seat)) == is_owner
        assert is_owner or story(game, state, cards[0], seat) == story(game, state, cards[1], seat)
    assert one.view() == other.view()


def story(game, state, move, seat):
    return game.wording.story(game.gather(step(state, move)[1]), 1 << seat)


@given(races, seeds, st.integers(0, 5), st.data())
def test_the_order_of_sealed_choices_changes_nothing(game, seed, number, data):
    start = in_order = sealed_state(game, seed, number)
    answers = {seat: [] for seat in start.to_move}
    for seat in start.to_move:
        while in_order.branches and seat in in_order.to_move:
            answers[seat].append(data.draw(st.sampled_from(in_order.options(seat))))
            in_order = in_order.apply(answers[seat][-1])
    shuffled = start
    for seat in data.draw(st.permutations([seat for seat, chosen in answers.items() for _ in chosen])):
        shuffled = shuffled.apply(answers[seat].pop(0))
    assert shuffled == in_order
    assert views(shuffled, range(game.players)) == views(in_order, range(game.players))


@given(games, seeds, st.integers(0, 200))
def test_a_move_leaves_its_state_as_it_was(game, seed, length):
    state = list(itertools.islice(random_states(game, seed), length + 2))[-2]

    def snapshot():
        return hash(state), state.to_move, state.outcomes(), moves(state), views(state, [None, *range(game.players)])

    before = snapshot()
    results = [state.apply(move) for move in moves(state)]
    assert snapshot() == before
    assert [state.apply(move) for move in moves(state)] == results
