"""Forms of the language that no bundled game shows whole."""

import pytest
from support import follow, load, moves, random_match

from gdl.interpreter.runtime.state import step

CARDS = """game "Cards"
players 2
use playing_cards
stack table of Card
each player:
  private pile hand of Card = Card(two, clubs), Card(ace, hearts)
  private pile spare of Card
turn: must lay
end done when my hand is empty
"""


def public_story(game):
    return [line for entry in random_match(game, 1).entries for line in game.wording.story(entry.events, 0b11)]


def test_a_card_that_is_laid_open_is_told_by_name(write):
    game = load(write(CARDS + "action lay(card in my hand): move card to table\n"))
    assert {line.partition(": ")[2] for line in public_story(game)[:3]} == {"Lay two of clubs", "Lay ace of hearts"}


def test_a_card_that_may_stay_hidden_is_not(write):
    game = load(
        write(
            CARDS
            + "action lay(card in my hand):\n  if count(table) > 5: move card to table\n  else: move card to my spare\n"
        )
    )
    assert public_story(game)[0] == "Player 1: Lay (hidden)"


def test_a_part_of_a_card_that_is_laid_open_can_be_told(write):
    steps = 'action lay(card in my hand): do put(card, card\'s suit)\nstep put(card, suit):\n  move card to table\n  say "{suit}"\n'
    assert set(public_story(load(write(CARDS + steps)))[:3]) == {"clubs", "hearts"}


def test_needs_and_labels_can_use_the_lets_above_them(write):
    game = load(
        write("""game "Doubles"
players 1
value total = 0
turn: must take
action take(number in 0 to 4):
  needs number > 0
  let share = 12 / number
  let twice = 2 * share
  label "{twice}"
  needs twice < 20
  set total = twice
score = total
end done when total > 0
""")
    )
    assert list(map(str, game.start().options(0))) == ["12", "8", "6"]
    assert follow(game.start(), "8").result.scores == (8,)


def test_previous_is_whoever_took_the_last_turn(write):
    game = load(
        write("""game "Back and forth"
players 4
turn: must wave
action wave: label "{previous}"
next player = if previous is none then players[3] else previous
end never when false
""")
    )
    assert follow(game.start(), "none", "Player 1", "Player 3").to_move == (2,)


def test_a_list_that_is_set_remembers_whose_pile_each_piece_is_in(write):
    game = load(
        write(
            CARDS + "action lay:\n  let laid = my spare\n  set laid = my hand\n  move laid to table\n"
            "first player = players[2]\n"
        )
    )
    view = follow(game.start(), "Lay").view(0)
    assert (len(view.look("hand")), len(view.look("hand", 1)), len(view.look("table"))) == (2, 0, 2)


def told(game, *labels, seat=None):
    """What a seat, or everyone, hears of the last of these moves."""
    state = follow(game.start(), *labels[:-1])
    (move,) = (each for each in moves(state) if str(each) == labels[-1])
    nodes = game.gather(step(state, move)[1])
    return game.wording.story(nodes, 0b11 if seat is None else 1 << seat)


@pytest.mark.parametrize(
    ("steps", "heard"),
    [
        ('if table is not empty: say "Again!"', ["Player 1: Lay"]),
        ('for card in table: say "{card}"', ["Player 1: Lay"]),
        ('if table is empty: say "First."\n  else: say "Later."', ["First."]),
        ('as my left: say "{me} waits."', ["Player 2 waits."]),
    ],
)
def test_an_action_is_told_by_its_label_unless_it_is_sure_to_say_something(write, steps, heard):
    assert told(load(write(f"{CARDS}action lay:\n  {steps}\n")), "Lay") == heard


def test_what_is_shown_is_told_to_those_who_see_it_and_nobody_else(write):
    game = load(write(CARDS + "action lay: show my left's hand to me\n"))
    assert told(game, "Lay", seat=0) == [
        "Player 1: Lay",
        "Shown, from Player 2's hand: ace of hearts and two of clubs.",
    ]
    assert told(game, "Lay") == told(game, "Lay", seat=1) == ["Player 1: Lay"]


def test_a_part_of_a_hand_can_be_shown(write):
    game = load(write(CARDS + "action lay: show (each card in my hand where card's suit is clubs)\n"))
    assert told(game, "Lay")[-1] == "Shown: two of clubs."


def test_others_hear_only_that_a_secret_choice_was_made(write):
    game = load(
        write(CARDS + "each player:\n  private value bid = 0\naction lay(amount in 1 to 3): set my bid = amount\n")
    )
    assert told(game, "Lay 2", seat=1) == ["Player 1 makes a secret choice."]


SEEN = CARDS + "setup: as players: show my hand\n"


def test_knowing_a_hand_does_not_tell_which_card_is_laid_face_down(write):
    game = load(write(SEEN + "action lay(card in my hand): move card to my spare\n"))
    assert (
        told(game, "Lay two of clubs", seat=1) == told(game, "Lay ace of hearts", seat=1) == ["Player 1: Lay (hidden)"]
    )
    one, other = (follow(game.start(), label).view(1) for label in ("Lay two of clubs", "Lay ace of hearts"))
    assert one == other


def test_a_seat_follows_a_move_that_it_could_work_out(write):
    game = load(write(SEEN + "action lay: move (each card in my hand where card's suit is clubs) to my spare\n"))
    view = follow(game.start(), "Lay").view(1)
    assert [list(map(str, view.look(pile, 0))) for pile in ("hand", "spare")] == [["ace of hearts"], ["two of clubs"]]
