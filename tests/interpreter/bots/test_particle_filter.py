"""Samples against a seat's history: with every game enumerated where that can be done, and in the bundled games."""

import itertools
import random
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import pytest
from support import bundled, follow, load, random_match, random_move

from gdl.interpreter import HIDDEN
from gdl.interpreter.bots.inference import particle_filter
from gdl.interpreter.bots.inference.particle_filter import Memory
from gdl.interpreter.bots.registry import Player
from gdl.interpreter.bots.sampling import sample
from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import groups, may_read
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Seat
from gdl.interpreter.runtime.restoring import restore
from gdl.interpreter.runtime.state import begin, step

FOLDER = Path(__file__).parent / "secrets"
# Each game, and the seat whose last choice in it is looked at.
SMALL = {"burnt": 1, "told": 0, "spies": 1, "starters": 0, "tricks": 0, "boat": 1, "bids": 1, "rerolls": 0}


def small(name):
    return load(FOLDER / f"{name}.gdl")


def played(game, moves, seed=0):
    """A match of these moves, or of those with these labels."""
    match = Match(game, [Seat(name) for name in game.names], seed)
    for move in moves:
        state = match.state
        offered = [each for each, _ in state.outcomes()] or [each for at in state.to_move for each in state.options(at)]
        match.play(next(each for each in offered if move in (each, str(each))))
    return match


def samples(match, seat, count, remembering=None, seed=0):
    remembering = remembering or Memory(match.game, seat)
    deal = remembering.sampler(match.history(seat), match.state, random.Random(seed))
    return [deal() for _ in range(count)]


def information_sets(game, seat):
    """By brute force: all the ways to each of the seat's choices, grouped by what it has seen, heard and done."""
    found = defaultdict(list)

    def visit(state, events, moves, chance, noticed):
        nodes = game.gather(events)
        glimpses = [each.parts for each in groups(nodes, GroupKind.GLIMPSE) if may_read(1 << seat, each)]
        noticed = (*noticed, *game.wording.story(nodes, 1 << seat), *glimpses)
        if state.to_move:
            noticed = (*noticed, state.view(seat))
        if seat in state.to_move:
            found[noticed].append((moves, state, chance))
        options = state.options(state.to_move[0]) if state.to_move else []
        for move, odds in state.outcomes() or [(each, Fraction(1, len(options))) for each in options]:
            own = [str(move)] if options and move.seat == seat else []
            visit(*step(state, move), [*moves, move], chance * odds, (*noticed, *own))

    visit(*begin(game), [], Fraction(1), ())
    return sorted(found.values(), key=lambda ways: -len(ways[0][0]))


@pytest.mark.parametrize("name", SMALL)
def test_samples_are_the_states_that_could_have_come_about_in_their_true_proportions(name):
    game, seat, count = small(name), SMALL[name], 150
    everything = information_sets(game, seat)
    latest = [ways for ways in everything if len(ways[0][0]) == len(everything[0][0][0])]
    widest = max(latest, key=lambda ways: len({state for _, state, _ in ways}))
    for ways in [widest, *random.Random(1).sample(everything, 1)]:
        odds = Counter()
        for _, state, chance in ways:
            odds[state] += chance / sum(chance for *_, chance in ways)
        drawn = Counter(samples(played(game, ways[0][0]), seat, count))
        assert set(drawn) == set(odds)
        assert sum(abs(drawn[state] / count - odds[state]) for state in odds) / 2 < 0.17


@pytest.mark.parametrize("name", SMALL)
def test_matches_that_differ_only_in_secrets_give_the_same_history_and_samples(name):
    game, seat = small(name), SMALL[name]
    ways = max(
        information_sets(game, seat), key=lambda ways: (len({state for _, state, _ in ways}) > 1, len(ways[0][0]))
    )
    one, other = (played(game, moves) for moves in (ways[0][0], next(w[0] for w in ways if w[1] != ways[0][1])))
    assert one.state != other.state
    assert one.history(seat) == other.history(seat)
    assert samples(one, seat, 20) == samples(other, seat, 20)


@pytest.fixture
def no_work(monkeypatch):
    """So that no world can be replayed from now on."""

    def stop():
        monkeypatch.setattr(particle_filter, "_WORK", 0)
        monkeypatch.setattr(particle_filter, "_WORK_FOR_EACH", 0)

    return stop


def roles(state):
    return sorted(state.view(seat).look("role") for seat in range(4))


def test_the_fallback_keeps_the_view_and_the_roles_in_their_numbers(no_work):
    game = small("spies")
    one, other = (
        played(game, [*dealt, "Unmask Player 3"])
        for dealt in (["spy", "agent", "spy", "agent"], ["agent", "agent", "spy", "spy"])
    )
    no_work()
    guesses = samples(one, 1, 20)
    assert guesses == samples(other, 1, 20)
    assert len(set(guesses)) == 2
    for guess in [*guesses, *(sample(one.state, 1, random.Random(seed)) for seed in range(20))]:
        assert guess.view(1) == one.state.view(1)
        assert roles(guess) == ["agent", "agent", "spy", "spy"]


def test_the_fallback_gives_each_seat_its_own_pieces(no_work):
    match = random_match(small("starters"), 1, most_moves=6)
    no_work()
    for guess in [*samples(match, 0, 20), *(sample(match.state, 0, random.Random(seed)) for seed in range(20))]:
        assert guess.view(0) == match.state.view(0)
        rival = guess.view(1)
        held = Counter(piece.traits["metal"] for piece in rival.look("hand") + rival.look("spent"))
        assert held <= Counter(tin=2, lead=1)


def test_the_fallback_does_not_deal_back_what_was_seen_to_leave(no_work):
    match = played(small("burnt"), ["card 1", "card 4", "card 2"])
    no_work()
    assert {guess.view(0).look("hand")[0].traits["n"] for guess in samples(match, 1, 20)} == {2, 3}


def test_the_search_names_the_only_card_that_is_left(write):
    game = load(write((FOLDER / "burnt.gdl").read_text().replace("draw 2", "draw 3")))
    for seed in range(6):
        match = random_match(game, seed, most_moves=4)
        match.play(Player("search").decide(match.state, 1, match.bot_stream(1), brief=True, history=match.history(1)))
        assert match.state.result.winners == (1,)


def test_a_hearts_sample_heeds_the_suits_that_were_not_followed():
    game = bundled("hearts")
    match, rng, remembering = random_match(game, 4, most_moves=56), random.Random(4), Memory(game, 0, size=6)
    lacks, checked = set(), 0
    while not match.state.is_over and checked < 2:
        (seat,), trick = match.state.to_move, match.state.view().look("trick")
        if seat == 0 and any(rival for rival, _ in lacks):
            guesses, checked = samples(match, 0, 24, remembering), checked + 1
            assert len(set(guesses)) > 12
            for guess, (rival, suit) in itertools.product(guesses, lacks):
                assert suit not in [card.traits["suit"] for card in guess.view(rival).look("hand")]
            assert guesses[-1].view(0) == match.state.view(0)
        match.play(move := random_move(match.state, rng))
        if trick and trick[0].traits["suit"] not in str(move):
            lacks.add((seat, trick[0].traits["suit"]))
    assert checked == 2


def test_a_battleship_sample_is_a_whole_fleet_under_the_hits_and_clear_of_the_misses():
    match = random_match(bundled("battleship"), 2, most_moves=40)
    view = match.state.view(0)
    pegs, known = view.look("ocean's peg", owner=1), view.look("ocean's ship", owner=1)
    assert {"hit", "miss"} <= set(pegs.values())
    guesses = samples(match, 0, 4, Memory(match.game, 0, size=4))
    assert len(set(guesses)) > 1
    for guess in guesses:
        fleet = guess.view(1).look("ocean's ship")
        assert sorted(Counter(filter(None, fleet.values())).values()) == [2, 3, 3, 4, 5]
        assert all(fleet[at] == (None if peg == "miss" else known[at]) for at, peg in pegs.items() if peg)


def test_samples_do_not_depend_on_when_others_were_taken_nor_on_moves_taken_back():
    game = bundled("liars_dice")
    match, rng, remembering = random_match(game, 3, most_moves=0), random.Random(3), Memory(game, 0, size=4)
    while match.choices_made(0) < 5 or match.state.to_move != (0,):
        if match.state.to_move == (0,):
            samples(match, 0, rng.randrange(12), remembering)
        match.play(random_move(match.state, rng))
    resumed = restore(match.record)
    expected = samples(resumed, 0, 8, Memory(resumed.game, 0, size=4))
    assert samples(match, 0, 8, remembering) == expected
    length = len(match.entries)
    while match.choices_made(0) < 6 or match.state.to_move != (0,):
        match.play(random_move(match.state, rng))
    samples(match, 0, 1, remembering)
    match.rewind(length)
    assert samples(match, 0, 8, remembering) == expected


def test_in_a_sealed_block_the_history_is_the_same_whoever_has_answered():
    game = small("bids")
    early, late = played(game, []), played(game, ["Offer 2"])
    assert early.history(1) == late.history(1)
    guesses = samples(late, 1, 20)
    assert all(guess.view(1) == late.state.view(1) for guess in guesses)
    assert len(set(guesses)) == 3


def test_a_bot_reads_its_own_history(write, tmp_path, monkeypatch):
    source = """
from gdl.interpreter import Bot
class Diarist(Bot):
    history = "its own"
    def choose(self, view, options, sample):
        assert self.history == "its own"
        Diarist.read = view.history
        return options[-1]
"""
    write(source, "diarist.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    match = played(small("boat"), ["Hide 1", "Fire 2", "Fire 3"])
    Player("diarist:Diarist").move(match, 1)
    read = __import__("diarist").Diarist.read
    assert [(moment.view.to_move, moment.chose, moment.said) for moment in read] == [
        ((0,), None, ()),
        ((1,), None, ("Player 1 makes a secret choice.",)),
        ((1,), "Fire 2", ("A hit.",)),
        ((1,), "Fire 3", ("A miss.",)),
    ]
    assert read[-1].view == match.state.view(1)
    assert set(read[-1].view.look("sea's has_boat").values()) == {HIDDEN}
    assert follow(match.game.start(), "Hide 1").view(1).history == ()
