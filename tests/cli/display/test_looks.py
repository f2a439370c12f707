"""Declared looks, and the default ones of groups, maps, families and teams: in the terminal, the page and the kit."""

import io
import itertools
import re

import pytest
from support import follow, load

from gdl.cli.browser import choices, zones
from gdl.cli.display.looks import Looks
from gdl.cli.display.pictures.layouts import layout
from gdl.cli.display.scene import arrange
from gdl.cli.printing.kit import kit
from gdl.cli.terminal import boards
from gdl.cli.terminal.drawing import picture
from gdl.cli.terminal.screen import Screen

WAIT = 'turn: must wait\naction wait: end game "Done."\n'
MEN = """kind Color = white, black
piece Man(color in Color) called "{color} man" drawn as disc
board field of Man = grid 3 by 3
setup:
  add Man(white) to field["a1"]
  add Man(black) to field["b3"]
"""
MAP = """board land = map "Harbor" at "a1", "Old Mill" at "a2", "Farm" at "c2"
links roads on land = ["Harbor", "Old Mill", "Farm"]
each square in land:
  value sheep = 0
token cart on land = land["Harbor"]
setup: set land["Farm"]'s sheep = 3
"""
DICE = """kind Box = pairs, full_house
die dice[1 to 3] = 1 to 6
each player:
  value sheet[Box] in 0 to 50
setup:
  for number in [1 to 3]: set dice[number] = number + 1
  set players[2]'s sheet[pairs] = 0
turn: must again, fill
action again(chosen in 2 of [1 to 3]): roll dice[chosen]
action fill(box in Box): set my sheet[box] = sum(dice)
end full "Full." when my sheet[full_house] is not none
"""


@pytest.fixture
def start(write):
    def start(rules, names=("Ann", "Bo")):
        text = f'game "Test"\nplayers {len(names)}\n{rules}\n{"" if "turn:" in rules else WAIT}'
        return load(write(text), names=list(names)).start()

    return start


def drawn(state, seat=0, encoding="utf-8", width=80):
    screen = Screen(io.TextIOWrapper(io.BytesIO(), encoding), width)
    return [line.plain.rstrip() for line in picture(screen, scene(state, seat), state.view(seat))]


def scene(state, seat=0):
    return arrange(Looks(state.game), state.view(seat))


def page(state, seat=0):
    arranged = scene(state, seat)
    return zones.middle(arranged.middle, []) + zones.seat(Looks(state.game), arranged.seats[seat], "", [])


def words(markup):
    return re.findall(r">([^<>]+)</(?:text|div|th|b|small|figcaption)>", markup)


def taps(state):
    return {option["label"]: option["taps"] for option in choices.described(state, 0, Looks(state.game))}


def test_points_and_lines(start):
    state = start(MEN + "look field = points")
    assert drawn(state)[:4] == ["3 ┌──●──┐", "2 ├──┼──┤", "1 ○──┴──┘", "  a  b  c"]
    assert drawn(state, encoding="ascii")[:3] == ["3 +--X--+", "2 +--+--+", "1 O--+--+"]
    assert re.search(r'd="([^"]*)"[^>]*class="links"', page(state))[1].count("M") == 12


def test_each_player_sees_a_checkered_board_from_their_own_side(start):
    state = start(MEN + 'look field = checkered, own_side\nlook Man = symbol("♚")')
    assert drawn(state, 0)[:4] == ["3  ·  ♚  ·", "2     ·", "1  ♔     ·", "   a  b  c"]
    assert drawn(state, 1)[:4] == ["1  ·     ♔", "2     ·", "3  ·  ♚  ·", "   c  b  a"]
    near, far = (layout(scene(state, seat).boards[0].geometry).centers for seat in (0, 1))
    assert (near[0], near[8]) == (far[8], far[0])
    shared = arrange(Looks(state.game), state.view(1), scene(state, None).boards)
    assert shared.boards[0].geometry.is_turned


def test_a_symbol_that_two_colors_share_gets_a_letter(start):
    rules = 'piece Man(owner in players)\nboard field of Man = grid 2 by 1\nlook Man = symbol("♞")\n'
    state = start(rules + "setup: as players: add Man(me) to field[my seat, 1]")
    assert drawn(state)[0] == "1  ♞A  ♞B"
    assert drawn(state, encoding="ascii")[0].split() == ["1", "A", "B"]


def test_a_cropped_board_follows_what_is_on_it(start):
    rules = "piece Tile\nboard table of Tile = grid 21 by 21\nlook table = cropped\n"
    assert drawn(start(rules))[-1].split() == ["j", "k", "l"]
    state = start(rules + "setup:\n  add Tile to table[1, 5]\n  add Tile to table[2, 5]")
    assert [line.split() for line in drawn(state)[:4]] == [list("6···"), list("5●●·"), list("4···"), list("abc")]
    assert page(state).count('data-key="square:') == 9


def test_a_ring_with_named_squares(start):
    rules = "board path = track 1 to 8\ntoken pawn on path = 3\n"
    state = start(
        rules + 'look path(square) = ring, named(if square is 3 then "Jail" else if square is 5 then "Inn" else "")'
    )
    assert drawn(state)[:6] == [
        "[3]────4──────5",
        "♟p            Inn",
        "2             6",
        "│             │",
        "1──────8──────7",
        "♟p pawn: 3 (Jail)",
    ]
    assert {"Jail", "Inn"} <= set(words(page(state))) & set(words(kit(state.game, 1)))


@pytest.mark.parametrize("size", [1, 2, 3, 7, 40, 41])
def test_each_square_of_a_ring_touches_the_next(start, size):
    cells = scene(start(f"board path = track 1 to {size}\nlook path = ring")).boards[0].geometry.cells
    assert len(set(cells.values())) == size
    assert all(sum(abs(a - b) for a, b in zip(cells[at], cells[at + 1], strict=True)) == 1 for at in range(size - 1))


def test_pits_and_a_store(start):
    rules = "board bowls = grid 3 by 2 without square where square's column is 3 and square's row is 2\n"
    state = start(rules + "each square in bowls:\n  value seeds = 4\nlook bowls = pits")
    assert drawn(state) == ["2 ( 4)  ( 4)  ╭──╮", "              │ 4│", "1 ( 4)  ( 4)  ╰──╯", "    a     b     c"]
    assert page(state).count("<circle cx") == 20


def test_a_spike_counts_what_it_has_no_room_for(start):
    rules = MEN.partition("board")[0] + "board path = track 1 to 4 in rows of 2\nlook path = spikes\n"
    state = start(rules + "each square in path:\n  pile men of Man\nsetup: add 7 * Man(black) to path[1]'s men")
    lines = boards.draw(boards.Renderer(True), scene(state).boards[0], 80, 7)
    assert [line.plain.rstrip() for line in lines] == ["4   3", "▽   ▽", "", "", "●7", "●   △", "1   2"]
    assert "7" in words(page(state))


def test_a_map_has_its_names_and_links_with_nothing_declared(start):
    state = start(MAP)
    assert drawn(state)[:5] == [
        "    Old Mill ──────────────────── Farm",
        "        │                        sheep 3",
        "        │",
        "     Harbor",
        "       ♟c",
    ]
    assert {"Harbor", "Old Mill", "Farm", "sheep 3"} <= set(words(page(state)))
    assert 'data-name="Old Mill"' in page(state)


def test_a_map_that_does_not_fit_is_a_list(start):
    lines = boards.draw(boards.Renderer(True), scene(start(MAP)).boards[0], 80, 2)
    assert [line.plain.split() for line in lines][0] == ["Harbor", "♟c", "to", "Old", "Mill"]


def test_a_group_of_dice_is_a_row_and_a_group_of_values_a_sheet(start):
    state = start(DICE)
    assert drawn(state) == ["dice: [2] [3] [4]", "sheet       Ann  Bo", "pairs         -   0", "full house    -   -"]
    printed = kit(state.game, 1)
    assert "use 3 dice" in printed
    assert words(printed.partition('class="scores"')[2])[:5] == ["Ann", "Bo", "Pairs", "Full house", "Total"]


def test_members_of_a_group_are_tapped(start):
    state = start(DICE)
    assert taps(state)["Again 1 and 3"] == ["thing:dice:1"]  # the die that is kept
    assert taps(state)["Fill full house"] == ["thing:sheet:1"]
    assert all(f'data-key="{key}"' in page(state) for keys in taps(state).values() for key in keys)


def test_a_private_group_is_drawn_only_for_its_owner(start):
    state = start("each player:\n  private die cup[1 to 2] = 1 to 6\nsetup: as players: set my cup = my seat + 4")
    assert drawn(state, 1) == ["  Bo   cup: [6] [6]"]
    assert drawn(state, None) == []


def test_every_pawn_and_pile_of_a_group_is_drawn(start):
    state = start("""piece Coin
board path = track 1 to 4
each player:
  token pawn[1 to 2] on path = 1
  pile purse[1 to 2] of Coin
setup: add Coin to players[2]'s purse[2]
turn: must walk
action walk(number in 1 to 2): move my pawn[number] to my pawn[number] + 1
win home when 4 is in my pawn""")
    state = follow(state, "Walk 2", "Walk 1")
    assert drawn(state)[-2:] == ["> Ann  pawn: 1 2", "  Bo   pawn: 2 1   purse 2: coin"]
    assert taps(state) == {"Walk 1": ["square:path:0", "square:path:1"], "Walk 2": ["square:path:1", "square:path:2"]}
    assert {"A1", "A2", "B1", "B2"} <= set(words(kit(state.game, 1)))


def test_fixed_teams_are_named_and_secret_ones_are_not(start):
    names = ("Ann", "Bo", "Cy", "Di")
    assert drawn(start("team = remainder(my seat, 2)", names))[0] == "> Ann  partner: Cy"
    assert drawn(start("each player:\n  hidden value side = 1\nteam = my side", names)) == []


def test_a_joker_is_a_card_among_cards(start):
    state = start("use playing_cards\npiece Joker of Card\npile row of Card = Joker, Card(two, clubs)")
    assert drawn(state) == ["row: joker 2♣"]
    assert page(state).count('class="card"') == 2


def test_what_is_off_the_table_is_nowhere(start):
    rules = "value quiet = 7\nboard field = grid 1 by 1\neach square in field:\n  value worth = 8\nscore = 9\n"
    assert {"7", "8", "9"} <= set(words(page(start(rules))))
    state = start(rules + "look quiet = off_table\nlook field's worth = off_table\nlook score = off_table")
    assert drawn(state) == ["1  ·", "   a"]
    assert not {"7", "8", "9"} & set(words(page(state)))


def test_a_stack_shows_its_top_or_is_spread(start):
    rules = "use playing_cards\nstack heap of Card = all\n"
    assert drawn(start(rules + "look heap = top")) == ["heap: 52, K♠ on top"]
    assert page(start(rules + "look heap = top")).count('class="spare"') == 51
    assert len(" ".join(drawn(start(rules + "look heap = spread"))).partition(":")[2].split()) == 52
    assert 'class="spare"' not in page(start(rules + "look heap = spread"))


def test_a_cards_text_keeps_its_line_breaks_and_stays_text(start, write):
    write('name,text\nRunner,"<b>Run\nHide"\n', "cards.csv")
    rules = 'piece Card(name, text) from "cards.csv"{}\npile market of Card = all\n'
    assert "Hide" in words(kit(start(rules.format("")).game, 1))
    state = start(rules.format(' called "{name}"') + "look Card(card) = text(card's text)\nlook market = spread")
    assert drawn(state) == ["market: Runner: <b>Run Hide"]
    for markup in (page(state), kit(state.game, 1)):
        assert {"Runner", "&lt;b&gt;Run", "Hide"} <= set(words(markup))


def test_a_picture_is_in_the_kit_once_and_the_terminal_has_the_name(start, write):
    write('<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>', "gem.svg")
    state = start('piece Gem\npile gems of Gem = 3 * Gem\nlook Gem = picture("gem.svg")')
    printed = kit(state.game, 1)
    assert (printed.count('<image href="data:image/svg+xml;'), printed.count('<use href="#picture-0"')) == (1, 3)
    assert "<script" not in printed
    assert drawn(state) == ["gems: 3 x gem"]


def test_a_variant_replaces_a_look_and_keeps_what_still_fits(write):
    base = 'game "G"\nplayers 1\nboard path = track 1 to 4\nrule left = 1\n' + WAIT
    write(base + 'look path(square) = at(left, square), color("red")', "base.gdl")

    def board(edit):
        return scene(load(write(f'variant "V" of "base.gdl"\n{edit}')).start()).boards[0]

    assert (board("").geometry.is_winding, board("").squares[0].decor.color.name) == (False, "red")
    assert (board("remove left").geometry.is_winding, board("remove left").squares[0].decor.color.name) == (True, "red")
    assert (board("look path = plain").geometry.is_winding, board("look path = plain").squares[0].decor.color) == (
        True,
        None,
    )


SHAPES = {
    "grid": "grid 3 by 2",
    "one square": "grid 1 by 1",
    "track": "track 0 to 6 in rows of 3 without square where square is 4",
    "hex": "hex 2 by 2",
    "map": 'map "Far" at "a1", "Near" at "b3", "Away" at "f3"\nlinks roads on field = ["Far", "Near", "Away"]',
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_square_can_be_tapped_and_every_piece_seen_in_any_style(start, shape):
    rules = f"""piece Man(owner in players)
board field of Man = {SHAPES[shape]}
token flag on field = last(field)
each square in field:
  value worth = 2
setup: add Man(first(players)) to first(field)
look field(square) = own_side, named("No {{square}}"), color("#336699"), """
    layouts = ["plain", "at(2 * position(square, field), 1)", *(["ring"] if shape == "track" else [])]
    styles = ["", *([] if shape == "hex" else [", checkered", ", points", ", pits", ", spikes"])]
    for look in map("".join, itertools.product(layouts, styles)):
        state = start(rules + look)
        board = scene(state, 1).boards[0]
        assert page(state, 1).count('data-key="square:') == len(board.squares), look
        assert page(state, 1).count("data-piece=") == 2, look
        assert "●A" in "".join(drawn(state, 1)), look
        assert "".join(drawn(state, 1, "ascii")).isascii(), look
        assert len(boards.draw(boards.Renderer(True), board, 20, 4)) <= 4, look


def test_the_kit_has_spares_only_of_what_a_piece_can_become(start):
    state = start("""kind Role = pawn, queen, king
piece Man(role in Role)
board field of Man = grid 3 by 1
look Man(man) = symbol("{man's role}")
setup: add Man(pawn) to field["a1"]
turn: must promote
action promote(role in [queen]): set field["a1"]'s piece's role = role
end done "Done." when field["a1"]'s piece's role is queen""")
    assert words(kit(state.game, 1).partition('class="cutouts"')[2]) == ["pawn", "queen"]
