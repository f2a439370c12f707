"""What a table tells one player: the news, the marks, and no secret."""

import re

import pytest
from attrs import evolve
from seating import choose, let_bots_move, table_of

from gdl.cli.table.briefing import Standing
from gdl.cli.table.changes import Mark
from gdl.cli.table.news import Item, Weight, fitted

THREE = ["Ann", "Bo", "Cy"]
GUESSING = """game "Guessing"
players 2
kind Side = first, second
value round in 0 to 9 = 0
each player:
  private value choice in Side
turn:
  set round = round + 1
  must answer
  say "{me} could have said {first}."
  must tell
action answer(side in Side):
  label if side is second then "by sea" else if round is 1 then "by land" else "in first class"
  set my choice = side
action tell:
  show my choice
  say "{me} goes {my choice}."
end over "Over." when round is 9
"""
CURSING = """game "Cursing"
players 3
each player:
  private value curses in 0 to 9 = 0
turn: must curse
action curse(rival in others):
  set rival's curses = 1
  say "{me} mutters."
value calm in 0 to 1 = 0
end over "Over." when calm is 1
"""


def marks(briefing):
    return {(copy, board.topology.name(at)): mark for (board, copy, at), mark in briefing.changes.squares.items()}


def texts(briefing):
    return [item.text for item in briefing.news]


def test_the_news_runs_from_my_last_move_and_what_moved_is_marked():
    with table_of("breakthrough", ["Ann", "Bo"]) as table:
        choose(table, "a2 to a3", "h7 to h6", "b2 to b3", "g7 to g6")
        briefing = table.briefing(0)
    assert texts(briefing) == ["Ann moves from b2 to b3.", "Bo moves from g7 to g6."]
    assert marks(briefing) == {
        (0, "b2"): Mark.LEFT,
        (0, "b3"): Mark.ARRIVED,
        (0, "g7"): Mark.LEFT,
        (0, "g6"): Mark.ARRIVED,
    }


def test_the_line_that_won_is_marked_and_nothing_else():
    with table_of("tic_tac_toe", ["Ann", "Bo"]) as table:
        choose(table, *(f"Mark {square}" for square in ["a1", "a2", "c1", "b1", "b2", "c2", "c3"]))
        briefing = table.briefing(1)
    assert {square for (_, square), mark in marks(briefing).items() if mark is Mark.WON} == {"a1", "b2", "c3"}
    assert briefing.standings == [Standing.WINNER, Standing.IDLE]


def test_every_robbery_is_highlighted_in_its_place_and_outlasts_the_cutting():
    robberies = 0
    with table_of("switch_house", players=5, seed=3) as table:
        while not table.is_over:
            news = table.briefing(0).news
            robbed = [item for item in news if "steals Ann's" in item.text]
            assert all(item.touches for item in robbed)
            assert [item.text for item in news] == table.chronicle.story(1)[len(table.chronicle.story(1)) - len(news) :]
            kept = " ".join(item.text for item in fitted(news, len(robbed) + 1, lambda _: 1)[0])
            assert all(item.text in kept for item in robbed)
            robberies += len(robbed)
            table.play(table.moves(0)[0])
            let_bots_move(table)
    assert robberies


def test_my_own_old_lines_are_left_out_before_the_moves_of_others():
    with table_of("switch_house", players=8) as table:
        choose(table, "Ann")
        let_bots_move(table)
        table.play(table.moves(0)[0])
        let_bots_move(table)
        news = table.briefing(0).news
    moves = [
        item.text for item in news if item.text.startswith("Bot") and re.search("places|steals|declines", item.text)
    ]
    shown, _ = fitted(news, len(moves) + 1, lambda text: text.count("."))
    assert news[0].text.startswith("Ann places") and len(moves) > 1
    assert " ".join(item.text for item in shown) == " ".join([*moves, news[-1].text])


def test_a_card_that_came_untold_is_told_where_it_came(write):
    rules = """game "Draws"
players 2
piece Card(number in 1 to 2)
each player:
  private pile hand of Card
turn: must go
action go:
  add Card(1) to my hand
  say "{me} goes."
end full "Full." when count(my hand) is 9
"""
    with table_of(write(rules), ["Ann", "Bo"]) as table:
        choose(table, "Go", "Go")
        assert texts(table.briefing(0)) == ["Ann goes.", "New in your hand: card 1.", "Bo goes."]


def test_the_question_stays_after_my_sealed_answer():
    with table_of("race_to_the_top", ["Ann", "Bo", "Cy"]) as table:
        table.play(table.moves(0)[0])
        assert any("Would you rather" in item.text and item.weight is Weight.NOW for item in table.briefing(0).news)


def test_news_is_run_together_before_the_least_weighty_is_left_out():
    items = [Item("Rolled.", Weight.DETAIL, 1), Item("Moved", Weight.OTHER, 1), Item("Yours.", Weight.NOW, 2)]

    def fit(rows, width):
        shown, left_out = fitted(items, rows, lambda text: -(-len(text) // width))
        return [item.text for item in shown], left_out

    assert fit(3, 80) == (["Rolled.", "Moved", "Yours."], 0)
    assert fit(2, 80) == (["Rolled. Moved.", "Yours."], 0)
    assert fit(2, 8) == (["Moved.", "Yours."], 1)
    assert fit(1, 80) == (["Yours."], 2)


def test_a_finished_trick_stays_until_my_next_move():
    with table_of("hearts") as table:
        while not any("takes the trick" in text for text in texts(table.briefing(0))):
            table.play(table.moves(0)[0])
            let_bots_move(table)
        (trick,) = (each for each in table.briefing(0).glimpses if each.component.name == "trick")
    assert len(trick.pieces) == 4
    assert trick.pieces[0].name == "two of clubs"


def last_cups(table, seat):
    return {each.seat: each.text for each in table.briefing(seat).glimpses}


@pytest.mark.parametrize(("faces", "cup"), [("1 to 6", None), ("[4]", "4 4 4 4 4")], ids=["some alike", "all alike"])
def test_a_last_cup_has_every_die_whatever_is_rolled_next(write, faces, cup):
    rules = write(f'variant "Faces" of liars_dice\nchange cup = {faces}\n')
    with table_of(rules, ["Ann", "Bo"], seed=2) as table:
        choose(table, "Bid 1 die showing 2", "Call Ann a liar")
        expected = {0: cup or "1 6 4 4 3", 1: cup or "1 4 3 5 4"}
        assert [last_cups(table, seat) for seat in (0, 1)] == [expected, expected]


def test_a_last_cup_has_no_die_from_an_earlier_showing(write):
    rules = write(
        'game "Cups"\nplayers 2\nhidden die cup[1 to 3] = [4]\n'
        "turn:\n  repeat 2 times: must wait, lift\n"
        'action wait: say "{me} waits."\n'
        "action lift(number in 1 to 3):\n  roll cup\n  show cup[[1 to number]]\n  roll cup\n"
        "end over when turn_number is 9\n"
    )
    with table_of(rules, ["Ann", "Bo"]) as table:
        choose(table, "Wait", "Wait", "Lift 3", "Lift 2")
        assert last_cups(table, 0) == {None: "4 4"}


def test_those_who_have_answered_are_told_apart_and_a_reveal_is_in_its_own_words():
    with table_of("race_to_the_top", THREE) as table:
        this, that = map(str, table.moves(0))
        table.play(table.moves(1)[0])
        assert table.briefing(None).standings == [Standing.CHOOSING, Standing.ANSWERED, Standing.CHOOSING]
        table.play(table.moves(0)[1])
        table.play(table.moves(2)[1])
        glimpses = table.briefing(0).glimpses
    assert {each.seat: each.text for each in glimpses if each.seat is not None} == {0: that, 1: this, 2: that}


def test_an_answer_is_told_in_the_words_of_its_own_round(write):
    with table_of(write(GUESSING), ["Ann", "Bo"]) as table:
        choose(table, "by land", "Tell", "by sea", "Tell", "in first class", "Tell")
        told = [line for line in table.chronicle.story(table.game.everyone) if "goes" in line]
    assert told == ["Ann goes by land.", "Bo goes by sea.", "Ann goes in first class."]


def as_seen(table, seat, private):
    """All that a face could draw from, in a form that compares across two loadings of a game."""
    briefing = table.briefing(seat, private)
    zones = [briefing.scene.middle, *briefing.scene.seats]
    return (
        briefing.view.slots,
        briefing.news,
        [[(value.name, value.text) for value in zone.values] + [pile.pieces for pile in zone.piles] for zone in zones],
        marks(briefing),
        sorted((component.name, copy) for component, copy in briefing.changes.components),
        [(roll.code, roll.seat) for roll in briefing.rolls],
        [evolve(each, component=None) for each in briefing.glimpses],
        briefing.standings,
        table.chronicle.story(1 << seat if private and seat is not None else table.game.everyone),
    )


@pytest.mark.parametrize(
    ("rules", "people", "chooser"),
    [("race_to_the_top", THREE, 0), ("hearts", [*THREE, "Di"], 0), (GUESSING, ["Ann", "Bo"], 0)],
    ids=["a sealed answer", "cards passed face down", "a line that has the same word"],
)
def test_a_secret_choice_changes_no_briefing_but_the_choosers_private_one(write, rules, people, chooser):
    game = write(rules) if "\n" in rules else rules
    others = [(seat, True) for seat in range(len(people)) if seat != chooser] + [(None, True), (chooser, False)]
    theirs, own = [], []
    for option in (0, -1):
        with table_of(game, people) as table:
            table.play(table.moves(chooser)[option])
            theirs.append([as_seen(table, *reader) for reader in others])
            own.append(as_seen(table, chooser, True))
    assert theirs[0] == theirs[1]
    assert own[0] != own[1]


def test_a_shared_screen_does_not_show_whom_a_secret_move_touched(write):
    shared, private = [], []
    for option in (0, 1):
        with table_of(write(CURSING), THREE) as table:
            table.play(table.moves(0)[option])
            shared.append(as_seen(table, 1, False))
            private.append([item.touches for item in table.briefing(1).news])
    assert shared[0] == shared[1]
    assert list(map(any, private)) == [True, False]


def test_the_deal_changes_no_public_briefing():
    seen = []
    for seed in (1, 2, 3):
        with table_of("kuhn_poker", ["Ann", "Bo"], seed=seed) as table:
            choose(table, "Check")
            seen.append([as_seen(table, seat, False) for seat in (None, 0, 1)])
    assert seen[0] == seen[1] == seen[2]


DRAWING = """game "Numbers"
players 2
piece Card({traits}){called}
each player:
  private pile hand of Card
hidden stack source of Card = 4 * {card}
turn:
  draw from source to my hand as card
  {line}
  must wait
action wait: say "Done."
end done when source is empty
"""


@pytest.mark.parametrize(
    ("line", "new"),
    [
        ('say "{me} has 10 seconds."', ["New in your hand: 1."]),
        ('say "{me} has {1} second."', ["New in your hand: 1."]),
        ('say "{my left} would like a {Card(1)}."', ["New in your hand: 1."]),
        ('say "You draw {card}." to me', []),
        ('say "{me} draws {Card(1)}."', []),
        ('draw from source to my hand\n  say "You draw {card}, and another." to me', ["New in your hand: 1."]),
    ],
)
def test_a_new_card_is_announced_unless_the_story_told_the_player_of_that_card(write, line, new):
    rules = DRAWING.format(traits="number in 1 to 12", called=' called "{number}"', card="Card(1)", line=line)
    with table_of(write(rules), ["Ann", "Bo"]) as table:
        assert [text for text in texts(table.briefing(0)) if text.startswith("New")] == new


def test_a_piece_that_the_table_words_for_itself_counts_as_told(write):
    line = 'say "You draw {card}." to me'
    rules = DRAWING.format(traits="wild in [false, true]", called="", card="Card(true)", line=line)
    with table_of(write(rules), ["Ann", "Bo"]) as table:
        assert texts(table.briefing(0)) == ["You draw wild card."]


def test_only_the_tables_own_notice_of_a_secret_choice_is_kept_from_the_chooser(write):
    rules = write(GUESSING.replace("could have said {first}", "makes a secret choice"))
    with table_of(rules, ["Ann", "Bo"]) as table:
        choose(table, "by land")
        assert [texts(table.briefing(seat)).count("Ann makes a secret choice.") for seat in (0, 1)] == [1, 2]
