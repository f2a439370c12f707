"""The player's rulebook. After changing it on purpose, run this with GDL_UPDATE_SNAPSHOTS=1 and read the difference."""

import os
import re
from pathlib import Path

import pytest
from support import load

from gdl.cli.display.looks import Looks
from gdl.cli.display.naming import option_words
from gdl.cli.printing.kit import kit
from gdl.cli.rulebook.advice import lost_words, places_for_words
from gdl.cli.rulebook.forms import as_html, as_text
from gdl.cli.rulebook.sections import rulebook, summary
from gdl.diagnostics import RulesError
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.loading.files import bundled

SNAPSHOTS = Path(__file__).with_name("rulebooks")
SMALL = 'game "Small"\nplayers 2 to 4\neach player:\n  value gold = 0\nwin rich "got rich" when my gold > 9\n'
FLAGS = """game "Flags"
players 2
piece Flag
board field of Flag = grid 2 by 1
each square in field:
  value size in 1 to 2
setup: deal [1, 2] to field's size
turn: must plant
action plant(square in field):
  needs square's size is 1 else "it is too big"
  add Flag to square
win planted when me is active and field's pieces is not empty
example small "Small ones only.":
  set field["a1"]'s size = 2
  set field["b1"]'s size = 1
  refuse plant(field["a1"]) because "it is too big"
  choose plant(field["b1"])
  expect field["b1"] is not empty
"""
CODE = r"\w_\w|[{}=<>`]|\w\(|\bNone\b|\bmy |\bthe the\b|(?<!owner is )\b[Yy]ou is\b|:\n\n"


def quick_or_slow(names):
    quick = {"yacht", "kalah"}
    return [pytest.param(name, marks=() if name in quick else pytest.mark.slow) for name in names]


def written(file, examples=False, **settings):
    files = Files.open(file)
    return as_text(rulebook(files.model(None, settings), files if examples else None), 1000)


def without_words(name):
    """A bundled game with its comments and its `about` lines taken out."""
    return re.sub(r'(?m)^ *#.*\n|^about [^"]*"(?:\\.|[^"\\])*"\n', "", bundled()[name].read_text("utf-8"))


@pytest.mark.parametrize("name", ["switch_house", "race_to_the_top"])
@pytest.mark.parametrize("has_words", [True, False])
def test_the_main_games_read_as_they_did(write, name, has_words):
    files = Files.open(name if has_words else write(without_words(name)))
    text = as_text(rulebook(files.model(), files if has_words else None), 100) + "\n"
    snapshot = SNAPSHOTS / f"{name}{'' if has_words else '_generated'}.txt"
    if os.environ.get("GDL_UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, "utf-8")
    assert text == snapshot.read_text("utf-8")


@pytest.mark.parametrize("name", quick_or_slow(bundled()))
def test_every_bundled_game_has_its_parts_in_order_and_a_summary_of_one_page(name):
    model = Files.open(name).model()
    sections = rulebook(model)
    order = ["Objective", "What is in the box", "Set-up", "On your turn", "How to win"]
    assert [each.title for each in sections if each.title in order] == order
    assert re.findall(CODE, re.sub(r"\n=+", "", as_text(sections, 1000))) == []
    assert len(as_text(summary(model), 80).splitlines()) <= 66


@pytest.mark.parametrize(
    "name", quick_or_slow(["chess", "backgammon", "gin_rummy", "hearts", "ludo", "yacht", "go", "kalah"])
)
def test_a_game_with_no_words_still_explains_every_action(write, name):
    source = without_words(name)
    text = written(write(source))
    assert re.findall(CODE, re.sub(r"\n=+", "", text)) == []
    for action in re.findall(r"(?m)^action (\w+)", source):
        assert f'To take the action "{action.replace("_", " ")}"' in text


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("set my gold = my gold + 2", "Add 2 to your gold."),
        ("set my gold = 10 - (my gold - 1)", "Change your gold to 10 minus (your gold minus 1)."),
        ("set my gold = max(my gold - 1, 0)", "Change your gold to the highest of (your gold minus 1) and 0."),
        ("set my gold = count(players)", "Change your gold to the number of the players."),
        ("if my gold is not in [1, 2]: end turn", "If your gold is not 1 or 2, the turn ends here."),
        ("if not my gold > 3: end turn", "If your gold is at most 3, the turn ends here."),
        ("if not 3 <= my gold: end turn", "If 3 is more than your gold, the turn ends here."),
        ("set my right's gold = 1", "Change the gold of the player on your right to 1."),
        ("set my left's gold = 1", "Change the gold of the player on your left to 1."),
        ("as others: set my gold = 1", 'Each of the other players does the following in turn, where "you" means that'),
        ("if every rival in others has rival's gold > 2: end turn", "If for every rival among the other players, the"),
        (
            'say "{me} must ask the others for their birthdays."',
            'Announce: "[your name] must ask the others for their b',
        ),
        ('say "{me} must sing, and others listen."', 'Announce: "[your name] must sing, and others listen."'),
        ('say "Sing a song." to me', 'Announce only to you: "Sing a song."'),
        ("pick __ in 1 to 9\n  set my gold = __", "Change your gold to the number __."),
    ],
)
def test_a_statement_reads_as_a_sentence(write, lines, words):
    assert f"\n{words}" in written(write(f"{SMALL}turn:\n  {lines}\n"))


def test_a_tally_that_only_figures_read_is_left_out(write):
    turn = "turn:\n  set my gold = my gold + 1\n  set tally = tally + 1\n"
    text = written(write(f"{SMALL}value tally = 0\nfigure turns_taken = tally\n{turn}"))
    assert "Add 1 to your gold." in text and "tally" not in text


def test_a_nested_formula_is_a_nested_list(write):
    condition = (
        "my gold > 1 and my gold < 8 and (some rival in others has rival's gold is 1 or rival's gold is 3 or over)"
    )
    assert (
        "Check whether all of these are true:\n"
        "  - Your gold is more than 1.\n"
        "  - Your gold is less than 8.\n"
        "  - For at least one rival among the other players, at least one of these is true:\n"
        "    - The rival's gold is 1.\n"
        "    - The rival's gold is 3.\n"
        "    - Play has stopped.\n\n"
        "If so, the turn ends here."
    ) in written(write(f"{SMALL}turn:\n  if {condition}: end turn\n"))


def test_a_changed_part_is_not_read_as_a_piece_leaving_play(write):
    tiles = "piece Tile(number in 1 to 2)\nboard field of Tile = grid 2 by 1\nsetup: add Tile(1) to field[1, 1]\n"
    text = written(write(f"{SMALL}{tiles}turn: set field[1, 1]'s piece's number = 2\n"))
    assert "Change the number of the piece on square a1 to 2." in text and "out of play" not in text


def test_setting_a_token_is_told_apart_from_moving_it(write):
    text = written(write('variant "V" of race_to_the_top\nchange advance: set my pawn = 4\n'))
    assert "Put your pawn on square 4, and do not follow any arrow from there." in text


def test_the_box_is_counted_as_a_player_would(write):
    cards = 'kind Dish = pie, bun\npiece Card(dish in Dish) called "{dish}"\n'
    deck = "deck cards of Card = 14 * Card(pie) + 4 * Card(bun)\nturn: shuffle cards\n"
    assert "What is in the box\n------------------\n\n14 pies and 4 buns." in written(write(SMALL + cards + deck))


def test_the_author_is_told_where_words_would_help_most(write):
    assert "advance" in places_for_words(Files.open(write(without_words("chess"))).model())
    assert places_for_words(Files.open("switch_house").model()) == []


def test_brackets_are_not_blurred(write):
    conditions = (
        "(no p in others has p's gold > 5) and my gold < 3",
        "no p in others has (p's gold > 5 and my gold < 3)",
    )
    assert len({written(write(f"{SMALL}turn:\n  if {each}: set my gold = 1\n")) for each in conditions}) == 2


def test_what_a_setting_turns_off_is_left_out(write):
    path = write(f"{SMALL}setting tax in [true, false] = true\nturn:\n  if tax and my gold > 2: set my gold = 0\n")
    assert "If your gold is more than 2, change your gold to 0." in written(path)
    assert "change your" not in written(path, tax=False)
    long_game = written("switch_house_long")
    assert "whole column" in long_game and "whole row" not in long_game and "corners" not in long_game


def test_a_rule_over_a_small_kind_is_a_table(write):
    path = write(without_words("race_to_the_top"))
    assert re.search(r"ace +1 and 11\n.*five +-5\n", written(path), re.DOTALL)
    assert "<tr><td>five</td><td>-5</td></tr>" in as_html(rulebook(Files.open(path).model()))


def test_the_authors_words_have_live_values():
    assert "banked 50 or more" in written("pig", goal=50)
    assert "your pawn reaches 150" in written("race_high_hill")


@pytest.mark.parametrize(
    ("edit", "is_kept"),
    [
        ("change dig: set my gold = 3", False),
        ("change find = 3", False),
        ("remove pay", False),
        ("change pay: set my gold = 0", False),
        ("change bonus = 5", True),
        ("after dig: set my gold = 3", False),
        ('before dig: needs my gold < 8 else "your bag is full"', False),
    ],
)
def test_words_are_dropped_when_a_variant_changes_what_they_describe(write, edit, is_kept):
    rules = "rule find = 2\nrule bonus = 1\nstep pay: set my gold = my gold - 1\nturn: must dig\n"
    dig = (
        'about dig "Gain a little, and {bonus} more."\naction dig:\n  set my gold = my gold + find + bonus\n  do pay\n'
    )
    write(SMALL + rules + dig, "base.gdl")
    text = written(write(f'variant "V" of "base.gdl"\n{edit}\n'))
    assert ("Gain a little" in text) == is_kept
    assert ("your gold to 3" in text) == edit.endswith("gold = 3")
    assert ("your gold is less than 8" in text) == ("needs" in edit)
    assert "Our own." in written(write(f'variant "V" of "base.gdl"\n{edit}\nabout dig "Our own."\n'))


def test_a_comment_is_printed_until_its_thing_is_changed(write):
    base = write(f"{SMALL}# Dig deep.\nturn: set my gold = my gold + 1\n", "base.gdl")
    assert "Dig deep." in written(base)
    assert "Dig deep." not in written(write('variant "V" of "base.gdl"\nchange turn: set my gold = my gold + 2\n'))


def test_a_variant_says_what_changes_and_then_gives_the_arrows_in_force(write):
    text = written(write('variant "Moved" of race_to_the_top\nremove 49 from down\nchange down = base, 50 -> 32\n'))
    changes, rules = text.split("Objective")
    assert 'It changes "down".' in changes
    assert "50 to 32" in rules and "49 to 32" not in rules


def test_a_long_variant_with_no_words_names_what_it_changes(write):
    steps = "".join(f"  if my pawn is {square}: move my pawn to 0\n" for square in range(30, 45))
    text = written(write(f'variant "Traps" of race_to_the_top\nafter advance:\n{steps}'))
    assert text.index('It changes "advance".') < text.index("Objective")


def test_an_example_shows_the_position_the_move_and_the_result(write):
    text = written(write(FLAGS, "base.gdl"), examples=True)
    assert "Plant b1" in text and "Player 1 wins." in text
    assert "may not" not in text
    assert re.search(r"1 \.  \. +1 \.  f\n", text)
    assert "Small ones only" not in written(write('variant "V" of "base.gdl"\nchange plant: end turn\n'), examples=True)


def test_only_the_first_few_examples_are_shown(write):
    example = FLAGS[FLAGS.index("example") :]
    more = "".join(example.replace("example small", f"example again{at}") for at in range(6))
    assert written(write(FLAGS + more), examples=True).count("Small ones only") == 4


def test_examples_for_other_settings_are_shown_only_if_the_usual_ones_have_none(write):
    rules = f'{SMALL}setting gain in 1 to 5 = 1\nturn: must dig\naction dig:\n  say "You dig." to me\n  set my gold = gain\n'
    other = 'example deep "Deep." with gain = 3:\n  choose dig\n  expect my gold is 3\n'
    text = written(path := write(rules + other), examples=True)
    assert 'Here "gain" is 3.' in text and 'Player 1 is told: "You dig."' in text
    assert "Deep." not in written(path, examples=True, gain=2)
    assert "Deep." not in written(
        write(f'{rules}{other}example usual "Usual.":\n  choose dig\n  expect my gold is 1\n'), examples=True
    )


def test_a_position_made_by_steps_is_given_as_it_stands():
    text = written("kuhn_poker", examples=True)
    assert "In Player 1's hand: queen. In Player 2's hand: jack." in text and "Player 2 wins." in text


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled())
def test_the_examples_of_every_bundled_game_can_be_shown(name):
    files = Files.open(name)
    sections = rulebook(model := files.model(), files)
    assert "<h2>Examples of play</h2>" in as_html(sections) or model.rules.variants
    assert re.findall(CODE, re.sub(r"\n=+", "", as_text(sections, 1000))) == []


def test_the_kit_does_not_ask_for_boards_that_it_has_printed(write):
    files = Files.open(path := write(FLAGS))
    page = kit(CompiledGame(files, files.model()), 1)
    assert "ready to use" not in written(path) and '<div class="illustrated">' in page
    assert "ready to use" in page and "<figcaption>The field, after" in page


def test_a_summary_cuts_its_longest_paragraphs_first(write):
    steps = "".join(f'  say "Step {number}."\n' for number in range(60))
    rules = f'game "Two"\nplayers 1\nturn: must chat, nod\naction chat:\n{steps}action nod: say "Yes."\n'
    rules += "end enough when turn_number is 3\n"
    text = as_text(summary(Files.open(write(rules)).model()), 80)
    assert '"Yes."' in text and "Step 1." not in text


def test_the_table_shows_the_summary_first(run):
    brief = run("play", "pig", "--humans", 1, answers=["rules", "quit"])
    assert "Pig, in brief" in brief and "What is in the box" not in brief
    assert "What is in the box" in run("play", "pig", "--humans", 1, answers=["rules all", "quit"])


def test_pieces_and_options_with_no_name_are_put_into_words(write, run):
    path = write(
        'game "Towers"\nplayers 2\npiece Tower(owner in players, height in 1 to 2)\n'
        "each player:\n  pile row of Tower = Tower(me, 1), Tower(me, 2)\nturn: must topple\n"
        "action topple(rival in others, tower in rival's row): remove tower from rival's row\n"
        "win last when my left's row is empty\n"
    )
    option = load(path).start().options(0)[0]
    assert (str(option), option_words(option)) == ("Topple Player 2, Player 2 1", "Topple Player 2's height 1 tower")
    played = run("play", path, "--humans", 1, "--bot", "random", answers=["hint", "why topple 2", "2", "quit"])
    assert "Hint: Topple Bot 1's height" in played and "That is on offer: Topple Bot 1's height 2 tower." in played
    looks = Looks(load(path))
    assert looks.piece(looks.model.components[0], 0).name == "Player 1's height 1 tower"
    assert "2. Topple Bot 1's height 2 tower" in played and "Player 1: Topple Bot 1's height 2 tower" in played


@pytest.mark.parametrize(
    ("game", "edit", "untrue", "true"),
    [
        (
            "kalah",
            "change most_seeds = my score < my left's score",
            "who has the most seeds",
            "your score is less than",
        ),
        ("ludo", "change score = 2 * base", "all four of your pawns are home", "your score is 4"),
        ("yacht", "change rolls_left = 1", "twice", "Subtract 1 from the rolls left"),
        ("race_to_the_top", "change pips(card) = ace_low(card)", "king moves 10", '"advance" with a card'),
    ],
)
def test_words_that_a_variant_has_made_untrue_give_way(write, game, edit, untrue, true):
    text = written(write(f'variant "V" of {game}\n{edit}\n')).split("About the original game")[0]
    assert untrue not in text and true in text


def test_words_that_only_name_a_changed_term_stay(write):
    text = written(write('variant "V" of switch_house\nchange fits(pyramid, square) = square is empty\n'))
    assert "on a square of your board that it fits" in text and "of its own color and size." not in text


def test_a_variant_that_adds_to_something_loses_its_words_and_is_told_so(write, run):
    path = write('variant "V" of race_to_the_top\nafter turn: if matchers is empty: do draw_and_move\n')
    text = written(path)
    assert "do not move" not in text and "Those who matched the primary move" not in text
    assert 'If your "matchers" are empty, carry out "draw and move".' in text
    assert "no longer uses the base's words for `turn` and `draw_and_move`" in run("check", path)


def test_a_variant_can_add_to_words_that_are_still_true(write):
    path = write('variant "V" of switch_house\nafter turn: say "Bow."\nabout turn "{base} Then bow."\n')
    assert "your turn passes. Then bow." in written(path)
    assert lost_words(Files.open(path).model()) == []


@pytest.mark.parametrize("name", [name for name, path in bundled().items() if path.parent.name == "variants"])
def test_no_bundled_variant_loses_words(name):
    assert lost_words(Files.open(name).model()) == []


@pytest.mark.parametrize("edit", ["change roll:\n  do base\n", "change roll:\n  do base\nafter roll:\n"])
def test_what_follows_an_ending_is_said_to_happen_anyway(write, edit):
    text = written(write(f'variant "V" of pig\n{edit}  set my banked = my banked + 1\n'))
    assert "Then, even if the turn has ended, add 1 to your banked." in text


def test_a_long_chain_of_described_rules_is_refused_in_words(write):
    chain = "".join(f'about r{at} "Words."\nrule r{at} = r{at + 1}\n' for at in range(1200))
    with pytest.raises(RulesError, match="nested more than"):
        written(write(f'{SMALL}turn: say "{{r0}}"\n{chain}rule r1200 = 1\n'))
