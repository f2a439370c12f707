"""The full screen, key by key, without a terminal."""

import contextlib
import re

import pytest
from seating import squeezed, table_of
from support import ROOT

from gdl.cli.terminal.full.controls import Controls
from gdl.cli.terminal.full.layout import Layout

FOLDERS = ["rules/classics", "docs/examples", "tests/cli/games"]
GAMES = [path for folder in FOLDERS for path in (ROOT / folder).glob("*.gdl")]
FIELD = """game "Field"
players 2
piece Stone(owner in players)
board field of Stone = grid 40 by 40
turn: must put
action put(square in field):
  label "Put on {square}"
  needs square is empty and square's row > 30
  add Stone(me) to square
end full "Full." when field["a1"] is not empty
"""
HANDS = """game "Hands"
players 10
use playing_cards
deck cards of Card = all
each player:
  private pile hand of Card
  pile played of Card
setup:
  as players: draw 5 from cards to my hand
turn: must lay
action lay(card in my hand):
  label "Take the {card} out of your hand, look long and hard at everybody round the table, and lay it down 慢慢地"
  move card to my played
end out "Out." when cards is empty
"""


class Player:
    def __init__(self, table, width, height, has_unicode):
        self.table, self.controls = table, Controls(table, Layout(width, height, has_unicode))
        self.session = self.controls.session
        self.press()

    def press(self, *keys):
        """Then the bots move."""
        for key in keys:
            self.controls.press(key)
        while job := self.session.job:
            job.finish(job.think())
        return self.text

    def type(self, words):
        return self.press(*words, "enter")

    @property
    def text(self):
        layout, (lines, cursor) = self.controls.layout, self.controls.screen()
        assert len(lines) == layout.height
        assert max(cursor + 1, *(line.cell_len for line in lines)) <= layout.width
        return "\n".join(line.plain.rstrip() for line in lines)


@pytest.fixture
def sit(write):
    with contextlib.ExitStack() as stack:

        def sit(game, people=("Ann",), size=(80, 24), has_unicode=True, **options):
            game = write(game) if "\n" in str(game) else game
            return Player(stack.enter_context(table_of(game, people, **options)), *size, has_unicode)

        yield sit


@pytest.mark.slow
@pytest.mark.parametrize("game", sorted(GAMES), ids=lambda path: path.stem)
def test_any_game_fits_any_screen_in_ascii(sit, game):
    player = sit(game, has_unicode=False)
    for width, height in [(80, 24), (200, 60), (40, 12), (9, 3), (80, 24)]:
        player.controls.layout.width, player.controls.layout.height = width, height
        text = player.press("down")
        assert text.isascii()
        if width >= 80 and player.session.menu:
            frame = player.controls.frame
            page = player.controls.layout.grid(frame).page_of(frame.selected)
            assert len(page) >= min(len(frame.labels), 9)
            assert all(squeezed(frame.labels[at]) in squeezed(text) for at in page)
        player.press("enter")
    assert all(player.press("tab").isascii() for _ in range(5))


def test_the_arrows_cross_the_board_and_light_the_square(sit):
    player = sit("tic_tac_toe", ["Ann", "Bo"])
    assert "2 ·  ·< ·" in player.press("down", "right", "up")
    assert "Ann marks b2" in player.press("enter")
    assert "2 ·  X+ ·" in player.text


def test_a_move_along_a_track_lights_where_it_ends_and_a_lone_one_costs_one_key(sit):
    player = sit("race_to_the_top", ["Ann", "Bo", "Cy"])
    for answer in "121":
        player.type(answer)
    assert ">1. Go 4 forward" in player.text
    assert " 12<" in player.text  # the arrow on 4 leads there
    assert "Ann's pawn follows the arrow to 12" in player.press("enter")


def test_enter_alone_does_not_choose_among_several(sit):
    player = sit("tic_tac_toe")
    assert "Type a number from 1 to 9" in player.press("enter")
    assert len(player.table.match.entries) == 1


def test_an_answer_typed_while_a_bot_thinks_does_not_count(sit):
    player = sit("tic_tac_toe")
    player.press("1", "enter", "2", "enter")
    assert player.table.match.choices_made(0) == 1


def test_a_board_larger_than_the_screen_follows_the_option_and_options_come_in_pages(sit):
    player = sit(FIELD, ["Ann", "Bo"])
    assert " of 400." in player.text
    assert "Put on an40" not in player.text
    lit = player.press("end")
    assert re.search(r"(?m)^40 .*·<$", lit)
    assert re.search(r"(?m) am +an$", lit)
    assert ">400. Put on an40" in lit
    assert re.search(r"(?m)^40 .*●A\+$", player.press("enter"))
    assert "Left and Right for more" in player.press("f2")


def test_ten_hands_with_long_labels_and_wide_names(sit):
    player = sit(HANDS, ["李雷" * 15])
    for _ in range(2):
        player.type("1")
    assert all(f"Bot {number}" in player.text for number in range(1, 10))
    assert all(squeezed(label) in squeezed(player.text) for label in player.session.menu.labels)


def test_rivals_boards_the_story_and_the_rules_are_a_key_away(sit):
    player = sit("switch_house", players=10, variants=["switch_house_free_center"], settings=["goal=rows"])
    game = player.type("Ann")
    assert re.search(r"Switch House!.*Free center.*goal = rows", game.splitlines()[0], re.IGNORECASE)
    assert player.press("tab").startswith(" Table")
    assert "Bot 9" in player.press("end")
    assert "Ann goes first." in player.press("tab")
    assert "Free center, in brief" in player.press("f4")
    assert player.press("escape") == game


def test_why_hint_and_undo(sit):
    player = sit("tic_tac_toe", ["Ann", "Bo"])
    for square in ["a1", "a2", "b1", "b2"]:
        player.type(square)
    assert "Not allowed: that square is taken." in player.type("why b2")
    assert "Which move do you mean?" in player.type("why")
    assert "Ann to choose." in player.press("escape")
    assert re.search(r"(?s)>\d\. Mark c1.*Hint: Mark c1", player.type("hint"))
    assert "Bo's last choice is taken back." in player.type("undo")
    assert "Bo to choose." in player.text


@pytest.mark.parametrize(("answer", "is_undone"), [("yes", True), ("no", False)])
def test_undo_past_a_roll_asks_the_others(sit, answer, is_undone):
    player = sit("switch_house", ["Ann", "Bo", "Cy"])
    player.type("Ann")
    player.type("1")
    assert squeezed("past a roll or a draw, and the same will come again. Do Bo and Cy agree?") in squeezed(
        player.type("undo")
    )
    player.type(answer)
    assert player.table.match.choices_made(0) == (0 if is_undone else 1)


def test_a_secret_answer_changes_nothing_on_a_shared_screen(sit):
    screens = []
    for answer in ("1", "get ten"):
        player = sit("race_to_the_top", ["Ann", "Bo", "Cy"])
        screens.append([player.press(*answer), player.press("enter"), player.press("f2"), player.press("f3")])
        assert len(player.table.match.state.to_move) == 2
    assert screens[0] == screens[1]
    assert "✓ Bo" in screens[0][1]


@pytest.mark.parametrize("keys", [["down"], [*"hint", "enter"]])
def test_the_others_look_away_before_a_secret_answer_is_picked_out(sit, keys):
    player = sit("race_to_the_top", ["Ann", "Bo", "Cy"])
    assert "Only Bo should see the next screen." in player.press(*keys)
    assert re.search(r"(?m)^>[12]\. get", player.press("enter"))


def test_a_hand_is_on_no_page_until_the_keyboard_has_been_passed(sit):
    player = sit("kuhn_poker", ["Ann", "Bo"])
    cards = [str(player.table.match.state.view(seat).look("hand")[0]) for seat in (0, 1)]

    def seen():
        pages = player.text + player.press("f2") + player.press("f3")
        player.press("escape")
        return [card for card in cards if card in pages]

    for card in cards:
        player.type("1")  # an answer that comes too soon opens nothing
        assert seen() == []
        player.press("enter")
        assert seen() == [card]
        player.type("1")


def test_a_secret_lights_no_square(sit):
    player = sit("""game "Fog"
players 1
board lane = track 0 to 9
token pawn on lane = 0
hidden value wind in 1 to 6
setup:
  pick gust in 1 to 6
  set wind = gust
turn: must sail
action sail: move pawn to min(9, pawn + wind)
end home "Home." when pawn is 9
""")
    assert ">1. Sail" in player.text
    assert "<" not in player.text


def test_the_end_shows_the_winning_line_and_waits_for_enter(sit):
    player = sit("tic_tac_toe", ["Ann", "Bo"])
    for square in ["a1", "a2", "b1", "b2", "c1", "1"]:
        player.type(square)
    assert "1 X! X! X!" in player.text
    assert "Winner: Ann" in player.text
    assert not player.controls.has_left
    player.press("enter")
    assert player.controls.has_left
