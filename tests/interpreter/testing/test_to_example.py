"""A game that was played becomes an example, which passes when it is pasted."""

import itertools

import pytest
from support import bundled, load, random_match

from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Seat
from gdl.interpreter.testing.examples import run_example
from gdl.interpreter.testing.to_example.matches import as_example
from gdl.loading import files as bundle

ODDMENTS = """\
game "Oddments"
players 2 to 3
kind Color = red, sky_blue
setting colors in some of Color = red
piece Chip(color in Color, owner in players)
piece Motto(text) from ["say \\"hi\\" \\{twice\\}"], ["it’s fine"]
deck mottos of Motto = all
pile heard of Motto
die dice[1 to 2] = 1 to 3
each player:
  pile bag of Chip = Chip(red, me), Chip(sky_blue, me)
  board mat of Chip = grid 2 by 1
  private value bid in 0 to 1
  value kept[Color] = 0
setup: draw from mottos to heard
first player at random
turn:
  roll dice
  as players at once: must offer
  must keep
  may lay, shift
action offer(amount in 0 to 1): set my bid = amount
action keep(some_colors in some of colors):
  for color in some_colors: set my kept[color] = my kept[color] + 1
action lay(chip in my bag, square in my mat) part by part:
  needs square is empty
  move chip to square
action shift(chip in my mat's pieces): move chip to my bag
after turn: say "{heard}"
end enough when turn_number >= 6
"""


def pasted(match):
    """The example, and its match when it is run from the end of the rule file."""
    text, files = as_example(match), match.game.files
    name = files.roots[-1]
    files = files.with_text(name, f"{files.copies.sources[name].text}\n{text}\n")
    finding, replayed = run_example(files, files.model(), "as_played")
    assert finding is None, text
    return text, replayed


@pytest.mark.slow
@pytest.mark.parametrize(("name", "moves"), list(zip(bundle.bundled(), itertools.cycle([3000, 9, 130]))))
def test_a_random_game_of_each_bundled_file_passes(name, moves):
    pasted(random_match(bundled(name), 1, moves))


@pytest.mark.parametrize("moves", [0, 5, 9, 23, 31, None])
def test_every_sort_of_move_can_be_written(write, moves):
    game = load(write(ODDMENTS), 3, {"colors": "red,sky_blue"})
    match = random_match(game, 4, moves)
    text, replayed = pasted(match)
    assert "with players = 3, colors = [red, sky_blue]" in text
    assert replayed.state.is_over == match.state.is_over


def test_a_short_game_is_given_whole():
    match = random_match(bundled("tic_tac_toe"), 1)
    text, replayed = pasted(match)
    assert text.startswith("example as_played from the start:")
    assert replayed.state.result == match.state.result and len(replayed.entries) == len(match.entries)


def test_a_long_game_becomes_a_position_and_one_turn():
    match = random_match(bundled("race_to_the_top"), 1)
    text, replayed = pasted(match)
    assert match.turns > 10 and replayed.turns == 1 and replayed.state.result.winners
    assert len(text.splitlines()) < 18


def test_sealed_choices_can_have_been_made_in_any_order():
    match = Match(bundled("race_to_the_top"), [Seat(f"Player {seat}") for seat in (1, 2, 3)], 1)
    while match.state.is_chance:
        match.roll()
    active = match.state.view().active
    for seat in ((active + 2) % 3, active, (active + 1) % 3):
        match.play(match.state.options(seat)[seat == active])
    assert "choose answer(second), answer(first), answer(first)" in pasted(match)[0]


def test_a_game_that_breaks_a_property_says_so(write):
    game = load(write(ODDMENTS + "always nothing_heard = heard is empty\n"))
    assert as_example(random_match(game, 1, 8)).startswith("# This game breaks `nothing_heard`")


def test_replay_prints_an_example_under_a_name_that_is_free(run, write, tmp_path):
    game = load(write(ODDMENTS + "example as_played: expect true\n"))
    records.write(random_match(game, 1, 8).record, tmp_path / "game.json")
    assert run("replay", tmp_path / "game.json", "--as-example").startswith("example as_played_2 from the start:\n")
