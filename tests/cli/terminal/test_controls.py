"""The full screen, key by key, without a terminal."""

import contextlib
import random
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
            assert len(page) >= min(len(frame.labels), 3)
            assert all(squeezed(frame.labels[at]) in squeezed(text) for at in page)
        player.press("enter")
    assert all(player.press("tab").isascii() for _ in range(5))


def test_the_arrows_cross_the_board_and_light_the_square(sit):
    player = sit("tic_tac_toe", ["Ann", "Bo"])
    assert "2··<·" in squeezed(player.press("down", "right", "up"))
    assert "Ann marks b2" in player.press("enter")
    assert "2·X+·" in squeezed(player.text)


def test_a_move_along_a_track_lights_where_it_ends_and_a_lone_one_costs_one_key(sit):
    player = sit("race_to_the_top", ["Ann", "Bo", "Cy"])
    for answer in "121":
        player.type(answer)
    assert ">1. Go 4 forward" in player.text
    assert " 12<" in player.text  # the arrow on 4 leads there
    assert squeezed("Ann's pawn follows the arrow to 12") in squeezed(player.press("enter"))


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
    assert "1X!X!X!" in squeezed(player.text)
    assert "Winner: Ann" in player.text
    assert not player.controls.has_left
    player.press("enter")
    assert player.controls.has_left


def played_at_random(player, moves):
    """Yields the screen at each question."""
    rng = random.Random(1)
    while player.session.menu and player.table.match.choices_made(0) < moves:
        yield player.text
        player.type(str(rng.randrange(len(player.session.labels)) + 1))


def test_the_goal_and_a_turn_stay_until_the_first_move(sit):
    player = sit("switch_house")
    for text in (player.text, player.type("Ann")):
        assert squeezed("Be the first to fill one of the winning patterns: rows, columns") in squeezed(text)
        assert squeezed("A turn: Roll both dice.") in squeezed(text)
    assert "Goal:" not in player.type("1")


def test_a_game_with_no_words_of_its_own_has_an_opening_too(sit):
    text = sit(ROOT / "tests/cli/games/noughts.gdl").text
    assert "Goal: The winner is the player who made three in a row.\nA turn: You must" in text


@pytest.mark.parametrize("players", [3, 8])
def test_my_board_and_the_key_are_whole_and_moves_are_listed_whole_at_every_choice(sit, players):
    player = sit("switch_house", players=players)
    player.type("Ann")
    for text in played_at_random(player, 12):
        assert "black   green   yellow   blue    red" in text
        assert re.findall(r"(?m)^([1-5]) ", text) == list("54321"), text
        assert all(f"Bot {number}" in text for number in range(1, players))
        assert all(entry in text for entry in ("▴ small", "◢◣ large", "K black", "Y yellow"))
        assert ("+ just came" in text) == bool(re.search(r"[KGYBR1-5]\+", text))
        assert player.session.menu.is_whole


@pytest.mark.parametrize("game", ["switch_house", "race_to_the_top", "connect_four", "ludo"])
@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
def test_a_mark_never_touches_the_next_square(sit, game, size):
    screens = "".join(played_at_random(sit(game, size=size), 8))
    assert re.search(r"\S\+\s", screens)
    assert not re.search(r"\S[+<]\S", screens)


def test_a_move_across_a_shared_board_is_asked_in_parts_however_few_there_are(sit):
    player = sit("chess", ["Ann", "Bo"])
    for move in ("e4", "f7 f5", "d1 h5"):
        player.type(move)
    assert player.session.labels == ["g7"]
    assert "Which start?" in player.text


def test_a_square_makes_the_one_move_that_it_can_mean_or_else_shortens_the_list(sit):
    player = sit("chess", ["Ann", "Bo"])
    assert re.search(r"> ?\d+\. b2", player.press(*"b4"))
    assert "from b2 to b4" in player.press("enter")
    player.type("c6")
    assert player.session.labels == ["Move the pawn from c7 to c6", "Move the knight from b8 to c6"]
    assert "Bo moves the knight" in player.type("knight")


def test_a_square_that_the_label_leaves_out_can_be_typed(sit):
    player = sit(FIELD.replace("Put on {square}", "Put a stone"), ["Ann", "Bo"])
    player.type("b35")
    assert player.table.match.entries[-1].move.parts[0].endswith('"b35"]')


def test_words_that_fit_several_secret_answers_do_not_shorten_the_list(sit):
    rules = """game "Guess"
players 2
kind Pick = red_cat, red_dog, blue_dog
each player:
  private value pick in Pick
turn:
  as players at once: must pick_one
action pick_one(one in Pick): set my pick = one
end done "Done." after turn when true
"""
    player = sit(rules, ["Ann", "Bo"])
    assert "That fits several options." in player.type("red")
    assert len(player.session.labels) == 3


def test_a_message_does_not_take_the_question_off_the_screen(sit):
    player = sit("race_to_the_top", players=8)
    player.type("1")
    while "Which would" not in player.session.question:
        player.type("1")
    player.session.message = ["A notice."] * 5
    assert squeezed("asks: Would you rather") in squeezed(player.text)


def test_the_opening_gives_way_to_the_board(sit):
    player = sit("switch_house", seed=3)
    text = player.type("Ann")
    assert re.findall(r"(?m)^([1-5]) ", text) == list("54321"), text
    assert "Goal:" in text and "A turn:" not in text
