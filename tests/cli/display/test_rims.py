"""Corners, edges and tiles with sides, in the terminal, the browser and the kit."""

import functools
import io
import math
import re
from pathlib import Path

import pytest
from support import ROOT, random_states

from gdl.cli.browser import choices
from gdl.cli.display.looks import Looks
from gdl.cli.display.naming import option_words
from gdl.cli.display.pictures import boards
from gdl.cli.display.pictures.layouts import layout
from gdl.cli.display.scene import arrange
from gdl.cli.printing.kit import kit
from gdl.cli.table.moves import matching, spellings
from gdl.cli.terminal import sides
from gdl.cli.terminal.boards import Renderer, draw
from gdl.cli.terminal.drawing import picture
from gdl.cli.terminal.screen import Screen
from gdl.interpreter import Game

GAMES = Path(__file__).parents[1] / "games"
WALLS, COMBS, HILLS = GAMES / "walls.gdl", GAMES / "combs.gdl", ROOT / "rules/originals/hill_towns.gdl"


@functools.cache
def loaded(path):
    return Game.load(path, names=["Ann", "Bo"])


def after(path, *labels):
    state = next(state for state in random_states(loaded(path), 1) if state.to_move)
    for label in labels:
        state = state.apply(next(each for each in state.options(state.to_move[0]) if option_words(each) == label))
    return state


def scene(state, seat=0):
    return arrange(Looks(state.game), state.view(seat))


def drawn(state, seat=0, encoding="utf-8", width=80):
    screen = Screen(io.TextIOWrapper(io.BytesIO(), encoding), width)
    return [line.plain.rstrip() for line in picture(screen, scene(state, seat), state.view(seat))]


def test_walls_are_drawn_between_the_squares():
    assert drawn(after(WALLS, "Build a1 north edge", "Build a1 east edge"))[5:10] == [
        "2  │     │     │     │     │",
        "     ━A━   ───   ───   ───",
        "1  │  ♟A ┃B    │     │     │",
        "     ───   ───   ───   ───",
        "      a     b     c     d",
    ]


def test_a_board_that_is_cut_down_keeps_the_lit_edge_and_the_letters():
    [board] = scene(after(WALLS)).boards
    edges = board.rims[0].component
    lines = draw(Renderer(True, lit=[(edges, 0, edges.topology.named("c4 north"))]), board, 80, 4)
    assert len(lines) == 4
    assert "<" in lines[0].plain
    assert lines[-1].plain.split() == list("abcd")


@pytest.mark.parametrize(("encoding", "width", "town"), [("utf-8", 80, "♟A"), ("ascii", 44, "@A")])
def test_a_town_stands_on_its_corner_of_one_board(encoding, width, town):
    state = after(HILLS, "Found a town on c3 north corner")
    lines = drawn(state, encoding=encoding, width=width)
    at = next(at for at, line in enumerate(lines) if "c3" in line)
    assert abs(lines[at - 1].index(town) - lines[at].index("c3")) <= 1
    assert len(scene(state).boards) == 1
    assert max(map(len, lines)) <= width


@pytest.mark.parametrize("path", [WALLS, HILLS])
def test_each_corner_and_edge_is_tapped_where_its_squares_meet(path):
    [board] = scene(after(path)).boards
    svg, centers = boards.board(board, "board"), layout(board.geometry).centers
    for layer in board.rims:
        for index, squares in enumerate(layer.component.topology.touching(board.component.topology)):
            found = re.search(rf'translate\((\S+) (\S+)\)[^>]*data-key="square:{layer.component.name}:{index}"', svg)
            distances = [math.dist(map(float, found.groups()), centers[square]) for square in squares]
            assert distances == pytest.approx([50 if layer.component.topology.is_edges else 57.7] * len(squares), 0.01)


@pytest.mark.parametrize("typed", ["c3 north", "c4 southwest", "town b4 SE corner"])
def test_a_corner_is_typed_from_any_of_its_squares(typed):
    state = after(HILLS)
    labels = list(map(option_words, state.options(state.to_move[0])))
    found = {labels[at] for each in spellings(state.game.model, typed) for at in matching(each, labels)}
    assert found == {"Found a town on c3 north corner"}


def test_turnings_are_drawn_and_can_be_typed():
    state = after(COMBS)
    looks, options = Looks(state.game), state.options(0)
    labels = list(map(option_words, options))
    [at] = matching("b2 blue red red blue blue blue", labels)
    assert labels[at] == "Lay b2 with blue-red-red-blue-blue-blue tile"
    lines = sides.numbered(Renderer(True), [looks.tile_in(options[at])], 80, 2)
    assert [line.plain for line in lines] == [" 1. bb b r", "    bb r r"]
    assert len({each["picture"] for each in choices.described(state, 0, looks)}) == 6


def test_a_tile_turns_with_a_board_that_is_seen_from_the_far_side():
    state = after(COMBS, "Lay b2 with red-red-blue-blue-blue-blue tile")

    def red_sides(seat):
        [tile] = [look for square in scene(state, seat).boards[0].places for look in square.pieces]
        return {side.direction for side in tile.sides if side.color.name == "red"}

    assert (red_sides(0), red_sides(1)) == ({1, 2}, {5, 6})


def test_a_card_with_sides_stays_a_card(write):
    state = after(write(COMBS.read_text("utf-8").replace("in Shade)", "in Shade) drawn as card")))
    assert not any("picture" in each for each in choices.described(state, 0, Looks(state.game)))


def test_a_cropped_board_keeps_the_squares_beside_a_wall(write):
    text = WALLS.read_text("utf-8").replace("4 by 4", "12 by 12") + "look yard = cropped\n"
    geometry = scene(after(write(text), "Build h2 east edge")).boards[0].geometry
    assert (geometry.columns, geometry.rows) == (range(1, 11), range(1, 6))


def test_the_kit_has_one_board_and_only_the_tiles_of_the_deck():
    assert "with 1 board and tiles (6)" in kit(loaded(COMBS).compiled, 1)
    assert "with 1 board, " in kit(loaded(WALLS).compiled, 1)
