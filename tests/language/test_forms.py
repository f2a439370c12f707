"""Forms of the language that no bundled game shows whole."""

from support import follow, random_match

from gdl.interpreter import Game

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
    return [line for entry in random_match(game, 1).entries for line in game._wording.story(entry.events, 0b11)]


def test_a_card_that_is_laid_open_is_told_by_name(write):
    game = Game.load(write(CARDS + "action lay(card in my hand): move card to table\n"))
    assert {line.partition(": ")[2] for line in public_story(game)[:3]} == {"Lay two of clubs", "Lay ace of hearts"}


def test_a_card_that_may_stay_hidden_is_not(write):
    game = Game.load(
        write(
            CARDS
            + "action lay(card in my hand):\n  if count(table) > 5: move card to table\n  else: move card to my spare\n"
        )
    )
    assert public_story(game)[0] == "Player 1: Lay (hidden)"


def test_a_part_of_a_card_that_is_laid_open_can_be_told(write):
    steps = 'action lay(card in my hand): do put(card, card\'s suit)\nstep put(card, suit):\n  move card to table\n  say "{suit}"\n'
    assert set(public_story(Game.load(write(CARDS + steps)))[:3]) == {"clubs", "hearts"}


def test_needs_and_labels_can_use_the_lets_above_them(write):
    game = Game.load(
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
    game = Game.load(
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
    game = Game.load(
        write(
            CARDS + "action lay:\n  let laid = my spare\n  set laid = my hand\n  move laid to table\n"
            "first player = players[2]\n"
        )
    )
    view = follow(game.start(), "Lay").view(0)
    assert (len(view.look("hand")), len(view.look("hand", 1)), len(view.look("table"))) == (2, 0, 2)
