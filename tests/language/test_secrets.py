"""Secrets that need more than a rule file to show. `tests/features/knowing/` has the rest."""

from collections import Counter
from fractions import Fraction

import pytest
from support import load

from gdl.interpreter import PlayError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Seat
from gdl.interpreter.runtime.refusals import refusals
from gdl.interpreter.runtime.restoring import restore

FACE_DOWN = """game "Face down"
players 2
piece Card(n in 1 to 3)
each player:
  private pile hand of Card = {hand}
pile taken of Card
play: as players[1]: must take
action take(cards in {part}my left's hand): move cards to taken
"""


def takings(state, option):
    chance = state.apply(option)
    found = Counter()
    for outcome, odds in chance.outcomes():
        found[tuple(card.traits["n"] for card in chance.apply(outcome).view().look("taken"))] += odds
    return found


@pytest.mark.parametrize(
    ("part", "odds"),
    [("", {(1,): Fraction(2, 3), (3,): Fraction(1, 3)}), ("2 of ", {(1, 1): Fraction(1, 3), (1, 3): Fraction(2, 3)})],
)
def test_no_face_down_option_is_better_than_another(write, part, odds):
    state, other = (
        load(write(FACE_DOWN.format(hand=hand, part=part))).start() for hand in ("Card(1), Card(1), Card(3)", "all")
    )
    assert [takings(state, option) for option in state.options(0)] == [odds] * 3
    assert [(each, each.numbers) for each in state.options(0)] == [(each, each.numbers) for each in other.options(0)]


def test_an_example_takes_the_face_down_card_that_it_names(run, write):
    example = "example named:\n  choose take(Card(3))\n  expect first(taken) is Card(3)\n"
    assert "assed" in run("test", write(FACE_DOWN.format(hand="all", part="") + example), "--games=10")


def test_a_game_with_a_face_down_pick_is_written_as_an_example_that_passes(run, write, tmp_path):
    text = FACE_DOWN.format(hand="all", part="")
    match = Match(load(write(text)), [Seat("Ann"), Seat("Bo")], 0)
    match.play(match.state.options(0)[0])
    match.play(match.state.outcomes()[2][0])
    records.write(match.record, path := tmp_path / "game.json")
    assert "choose take(Card(3))" in (example := run("replay", path, "--as-example"))
    assert "assed" in run("test", write(text + example), "--games=10")


NOTES = """game "Notes"
players 2
piece Note(text) from ["(blank)"], ["(blank)"], ["(blank)"], ["Pass"]
pile box of Note = all
stack table of Note
each player:
  private pile hand of Note
play:
  as players: move Note["(blank)"] from box to my hand
  as players{how}: write on first(my hand)
  as players: must lay
action lay(note in my hand): move note to table
"""


@pytest.mark.parametrize("how", ["", " at once"])
def test_typed_words_belong_to_one_card_and_are_known_to_those_who_have_seen_it(write, how):
    match = Match(load(write(NOTES.format(how=how))), [Seat("Ann"), Seat("Bo")], 0)

    def seen(seat, name, owner=None):
        return [str(each) for each in match.state.view(seat).look(name, owner)]

    for seat, words in enumerate(["A cat", "A dog"]):
        match.play(match.state.options(seat)[0], texts=[words])
    assert (seen(0, "hand"), seen(1, "hand"), seen(0, "box")) == (["A cat"], ["A dog"], ["(blank)", "Pass"])
    assert seen(1, "hand", 0) == seen(0, "hand", 1) == ["Hidden.HIDDEN"]
    for seat in range(2):
        match.play(match.state.options(seat)[0])
    match = restore(match.record)
    assert seen(None, "table") == ["A cat", "A dog"]


PRICE = """game "Sealed price"
players 1
hidden value price = 4
value gold in {low} to 9 = 0
play: as players: must buy, wait
action buy:
  needs afterwards(gold >= 0) else "you would have {{afterwards(gold)}} gold"
  let cost = price
  set gold = cost
  set gold = 0 - gold
action wait: say "Waiting."
"""


def test_afterwards_tells_no_secret_in_a_reason_or_an_error(write):
    state = load(write(PRICE.format(low=-9))).start()
    assert [each.reason for each in refusals(state, 0)] == ["you would have (hidden) gold"]
    with pytest.raises(PlayError, match=r"the gold cannot be \(hidden\)"):
        load(write(PRICE.format(low=0))).start()


def test_a_pile_that_only_carries_hands_is_not_said_to_be_always_known(run, write):
    rules = """game "Pass"
players 3
piece Card(n in 1 to 9)
deck cards of Card = all
each player:
  private pile hand of Card
  private pile passing of Card
  private value shown = 0
play:
  as players: draw 3 from cards to my hand
  as players: move my hand to my passing
  as players: move my passing to my left's hand
  as players: set my shown = 1
  show players' shown
  as players: must wait
action wait: say "Done."
"""
    report = run("test", write(rules), "--games=20", "--seed=1")
    assert "passing is private" not in report and "shown is private, but everyone always knew it" in report
