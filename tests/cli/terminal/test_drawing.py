"""Boards and piles, drawn from their declarations alone."""

import io
import itertools
from pathlib import Path

import pytest
from support import bundled, follow, random_states

from gdl.cli.display.looks import Looks, signs
from gdl.cli.display.scene import arrange
from gdl.cli.terminal.drawing import picture
from gdl.cli.terminal.screen import Screen
from gdl.interpreter import Game

TABLES = Path(__file__).parents[1] / "games"


def drawn(state, seat=None, encoding="utf-8", width=80):
    screen = Screen(io.TextIOWrapper(io.BytesIO(), encoding), width)
    view = state.view(seat)
    return [line.plain.rstrip() for line in picture(screen, arrange(Looks(state.game), view), view)]


def small(name):
    return Game.load(TABLES / f"{name}.gdl", names=["Ann", "Bo"]).start()


def first_choice(game):
    return next(state for state in random_states(game, 1) if state.to_move)


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize("name", ["switch_house", "race_to_the_top"])
def test_ten_players_with_long_names_fit_in_80_columns(name, encoding):
    game = Game.load(name, names=[letter * 30 for letter in "ABCDEFGHIJ"])
    *_, last = states = list(random_states(game, 1))
    for state in [*itertools.islice(states, 0, None, len(states) // 4), last]:
        lines = drawn(state, 0, encoding)
        assert max(map(len, lines)) <= 80
        assert encoding == "utf-8" or "".join(lines).isascii()
        assert all(any(name in line for line in lines) for name in game.names)


@pytest.mark.parametrize(
    ("encoding", "supply"), [("utf-8", "▴KGYBR ▲KGYBR ◢◣KGYBR"), ("ascii", "'KGYBR ^KGYBR /\\KGYBR")]
)
def test_pyramids_are_told_apart_without_color(encoding, supply):
    text = "\n".join(drawn(first_choice(bundled("switch_house")), encoding=encoding))
    assert all(
        part in text for part in (*supply.split(), "K    G    Y    B    R", "K black", "s small square", "medium  ")
    )


def test_of_many_boards_the_viewers_is_nearest_the_prompt():
    lines = drawn(first_choice(bundled("switch_house", 10)), seat=4)
    assert [line for line in lines if "Player" in line][-1].strip("> ") == "Player 5"


def test_a_track_winds_with_its_arrows_and_pawns(write):
    game = write("""game "Lane"
players 3
board lane = track 0 to 11 in rows of 4
arrows slides on lane = 2 -> 7, 10 -> 3
each player:
  token pawn on lane = 0
setup:
  set players[1]'s pawn = lane[6]
  set players[2]'s pawn = lane[6]
turn: must walk
action walk: move my pawn to 11
win home "got home" when my pawn is 11
""")
    assert drawn(Game.load(game, names=["Ann", "Bo", "Cy"]).start()) == [
        "╭ 9      10↓3   11",
        "╰ 8      7      [6]    5      ╮",
        "                ♟A♟B          │",
        "  1      2↑7    3      4      ╯",
        "  start: ♟C",
        "> Ann  ♟A pawn: 6",
        "  Bo   ♟B pawn: 6",
        "  Cy   ♟C pawn: 0",
    ]


def test_a_track_winds_tighter_on_a_narrow_screen():
    assert max(map(len, drawn(first_choice(bundled("race_to_the_top")), width=40))) <= 40


def test_a_grid_of_letters():
    assert drawn(follow(small("noughts"), "Mark b2", "Mark a3")) == [
        "3  O  ·  ·",
        "2  ·  X  ·",
        "1  ·  ·  ·",
        "   a  b  c",
    ]


def test_a_hex_board_slants():
    assert drawn(follow(small("hexes"), "Place a1", "Place e4"))[:5] == [
        "      4  ·   ·   ·   ·   ●B",
        "    3  ·   ·   ·   ·   ·",
        "  2  ·   ·   ·   ·   ·",
        "1  ●A  ·   ·   ·   ·",
        " a   b   c   d   e",
    ]


def test_a_tall_stack_shows_its_top_and_counts_the_rest():
    assert drawn(follow(small("towers"), *["Build a1"] * 5))[1].split() == ["1", "2+●A●B●A", "·", "·"]


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_a_hand_is_drawn_only_for_its_owner(encoding):
    state = first_choice(Game.load(TABLES / "tricks.gdl"))
    assert "".join(drawn(state, encoding=encoding)).count("hand: 13 hidden") == 4
    (own,) = (line for line in drawn(state, 2, encoding) if "hand" in line and "hidden" not in line)
    assert "Player 3" in own
    assert len(set(own.partition("hand:")[2].split())) == 13


def test_cards_that_went_under_a_hand_are_listed_under_it(write):
    states = random_states(Game.load(write('variant "Listed" of beggar_my_neighbour\nlook hand = plain')), 1)
    line = next(line for state in states for line in drawn(state) if "hand (top first)" in line)
    assert line.partition("hand (top first): ")[2].split()[1].startswith("hidden")


def test_players_signs_differ():
    assert signs(["Ann", "Al", "A", "Bot 1", "Bot 2", "李"]) == ["A", "L", "1", "B", "2", "李"]


def test_a_piece_covers_what_is_printed_on_its_square_but_not_what_play_changes(write):
    rules = """game "Locks"
players 1
piece Disc called "disc"
board field of Disc = grid 2 by 1
each square in field:
  value toll = 7
  value locked = false
setup: add Disc to field["a1"]
turn: must lock
action lock: set field["a1"]'s locked = true
end over_now when turn_number is 3
"""
    before = Game.load(write(rules)).start()
    row = drawn(before.apply(before.options(0)[0]))[0].split()
    assert row[1:] == [drawn(before)[0].split()[1] + "*", "7"]
