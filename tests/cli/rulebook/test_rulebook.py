"""The player's rulebook. After changing it on purpose, run this with GDL_UPDATE_SNAPSHOTS=1 and read the difference."""

import itertools
import os
import re
from pathlib import Path

import pytest
from support import load

from gdl.cli.display.looks import Looks
from gdl.cli.display.naming import option_words
from gdl.cli.printing.kit import kit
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
CODE = r"\w_\w|[{}=<>`]|\w\(|\bNone\b|\bmy |\bthe the\b|\b[Yy]ou is\b|:\n\n"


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
        assert f"To {action.replace('_', ' ')}" in text


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("set my gold = my gold + 2", "Add 2 to your gold."),
        ("set my gold = 10 - (my gold - 1)", "Your gold becomes 10 minus (your gold minus 1)."),
        ("set my gold = max(my gold - 1, 0)", "Your gold becomes your gold minus 1, but at least 0."),
        ("set my gold = count(players)", "Your gold becomes the number of players."),
        ("if my gold is not in [1, 2]: end turn", "If your gold is not 1 or 2, the turn ends."),
        ("if not my gold > 3: end turn", "If your gold is at most 3, the turn ends."),
        ("as others: set my gold = my gold - 1", "Each of the other players, in turn, takes 1 from their gold."),
        ("as my right: set my gold = my gold + 1", "The player on your right adds 1 to their gold."),
        ("as my left: set my gold = my gold + 1", "The player on your left adds 1 to their gold."),
        ("if every rival in others has rival's gold > 2: end turn", "If every rival's gold is more than 2, the turn"),
        ('if my gold is 7: say "{me} must sing a song."', "If your gold is 7, you must sing a song."),
        ('set my gold = 1\n  say "{me} hops {my gold} times."', 'Announce: "[your name] hops [your gold] times."'),
        ('set my gold = 1\n  say "{me} gives {my left} a hug."', "You give the player on your left a hug."),
        ('set my gold = 1\n  say "{my left} takes a drink."', "The player on your left takes a drink."),
        ('set my gold = 1\n  say "Sing a song." to me', 'You are told: "Sing a song."'),
        ("if remainder(my gold, 2) is not 1: end turn", "If your gold is even, the turn ends."),
        ('set my gold = 1\n  say "{me} hops on one leg."', "You hop on one leg."),
    ],
)
def test_a_statement_reads_as_a_sentence(write, lines, words):
    assert f"\n{words}" in written(write(f"{SMALL}turn:\n  {lines}\n"))


def test_narration_and_bookkeeping_are_left_out(write):
    turn = 'turn:\n  set my gold = my gold + 1\n  say "{me} now has {my gold}."\n  set tally = tally + 1\n'
    text = written(write(f"{SMALL}value tally = 0\nfigure turns_taken = tally\n{turn}"))
    assert "Add 1 to your gold." in text
    assert "now has" not in text and "tally" not in text


def test_what_happens_to_one_who_cannot_move_is_told(write):
    turn = 'turn:\n  must dig\n  otherwise: say "{me} cannot dig, and passes."\n'
    action = 'action dig:\n  needs my gold < 5 else "your bag is full"\n  set my gold = my gold + 6\n'
    text = written(write(SMALL + turn + action))
    assert "If you cannot dig, you pass." in text
    assert "only if your gold is less than 5 (otherwise your bag is full)" in text


def test_what_a_step_is_given_keeps_its_value_though_the_step_changes_things(write):
    step = "step refund(amount):\n  set my gold = 0\n  set my left's gold = amount\n"
    text = written(write(f"{SMALL}turn: do refund(my gold)\n{step}"))
    assert "The amount here is your gold." in text and "left becomes the amount." in text


def test_brackets_are_not_blurred(write):
    conditions = (
        "(no p in others has p's gold > 5) and my gold < 3",
        "no p in others has (p's gold > 5 and my gold < 3)",
    )
    assert len({written(write(f"{SMALL}turn:\n  if {each}: set my gold = 1\n")) for each in conditions}) == 2


def test_what_a_setting_turns_off_is_left_out(write):
    path = write(f"{SMALL}setting tax in [true, false] = true\nturn:\n  if tax and my gold > 2: set my gold = 0\n")
    assert "If your gold is more than 2, your gold becomes 0." in written(path)
    assert "becomes" not in written(path, tax=False)
    long_game = written("switch_house_long")
    assert "whole column" in long_game and "whole row" not in long_game and "corners" not in long_game


def test_a_rule_over_a_small_kind_is_a_table(write):
    path = write(without_words("race_to_the_top"))
    assert re.search(r"ace +1 or 11\n.*five +-5\n", written(path), re.DOTALL)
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
        ("after dig: set my gold = 3", True),
        ('before dig: needs my gold < 8 else "your bag is full"', True),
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
    assert ("gold becomes 3" in text) == edit.endswith("gold = 3")
    assert ("your bag is full" in text) == ("needs" in edit)
    assert "Our own." in written(write(f'variant "V" of "base.gdl"\n{edit}\nabout dig "Our own."\n'))


def test_a_comment_is_printed_until_its_thing_is_changed(write):
    base = write(f"{SMALL}# Dig deep.\nturn: set my gold = my gold + 1\n", "base.gdl")
    assert "Dig deep." in written(base)
    assert "Dig deep." not in written(write('variant "V" of "base.gdl"\nchange turn: set my gold = my gold + 2\n'))


def test_a_variant_says_what_changes_and_then_gives_the_arrows_in_force(write):
    text = written(write('variant "Moved" of race_to_the_top\nremove 49 from down\nchange down = base, 50 -> 32\n'))
    changes, rules = text.split("Objective")
    assert '49 is taken out of "down".' in changes and "the usual and 50 to 32" in changes
    assert "50 to 32" in rules and "49 to 32" not in rules


def test_a_long_variant_with_no_words_names_what_it_changes(write):
    steps = "".join(f"  if my pawn is {square}: move my pawn to 0\n" for square in range(30, 45))
    text = written(write(f'variant "Traps" of race_to_the_top\nafter advance:\n{steps}'))
    assert text.index('It changes "advance".') < text.index("Objective")


def test_an_example_shows_the_position_the_move_and_the_result(write):
    text = written(write(FLAGS, "base.gdl"), examples=True)
    assert "- The size of b1 is 1.\n  - Player 1 may not plant on a1: it is too big." in text
    assert "Now b1 is not empty." in text
    assert re.search(r"1 \.  \. +1 \.  f\n", text)
    assert "Small ones only" not in written(write('variant "V" of "base.gdl"\nchange plant: end turn\n'), examples=True)


def test_how_many_examples_are_shown_depends_on_the_work_and_not_on_the_clock(write, monkeypatch):
    path = write(FLAGS + FLAGS[FLAGS.index("example") :].replace("small", "again").replace("Small", "Again, small"))
    monkeypatch.setattr("time.process_time", itertools.count(step=1000).__next__)
    assert "Again, small" in written(path, examples=True)
    monkeypatch.setattr("gdl.cli.rulebook.examples._MOST_WORK", 1)
    text = written(path, examples=True)
    assert "Small ones only" in text and "Again, small" not in text and "has more examples" in text


def test_examples_for_other_settings_are_shown_only_if_the_usual_ones_have_none(write):
    rules = f'{SMALL}setting gain in 1 to 5 = 1\nturn: must dig\naction dig:\n  say "You dig." to me\n  set my gold = gain\n'
    other = 'example deep "Deep." with gain = 3:\n  choose dig\n  expect my gold is 3\n'
    text = written(path := write(rules + other), examples=True)
    assert 'Here "gain" is set to 3.' in text and 'Player 1 is told: "You dig."' in text
    assert "Deep." not in written(path, examples=True, gain=2)
    assert "Deep." not in written(
        write(f'{rules}{other}example usual "Usual.":\n  choose dig\n  expect my gold is 1\n'), examples=True
    )


def test_a_position_made_by_steps_is_given_as_it_stands():
    text = written("kuhn_poker", examples=True)
    assert "- The position:\n    - Player 1's hand: the queen.\n    - Player 2's hand: the jack.\n" in text
    assert "- Now Player 1's score is -2.\n  - Player 2 wins." in text


def test_names_that_are_not_nouns_or_adjectives_still_make_sentences(write):
    text = written(
        write(
            f"{SMALL}use playing_cards\ndeck cards of Card = all\npile books of Card\n"
            "value held[1 to 4] = false\nvalue in_pot = 0\n"
            "rule free = each number in 1 to 4 where not held[number]\n"
            "rule of_suit(pieces, suit) = each card in pieces where card's suit is suit\n"
            "rule all_low(numbers) = every number in numbers has number < count(books)\n"
            "turn: must hold\naction hold(numbers in some of free, suit in Suit):\n  needs numbers is all_low\n"
            "  set held[numbers] = true\n  set in_pot = in_pot + 1\n  set my gold = in_pot\n"
            "  move of_suit(books, suit) to cards\n"
        )
    )
    for words in (
        "Whether each of 1 to 4 is held: no at first.",
        "The free numbers are the numbers from 1 to 4 that are not held.",
        'only if the numbers count as "all low"',
        "From now on, the numbers are held.",
        "Add 1 to the amount in pot.",
        "the cards of that suit among the books",
        "the number of cards in the books",
    ):
        assert words in text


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
    assert "in random order" in written(path) and "in random order" not in page
    assert "ready to use" in page and "<figcaption>The field, after" in page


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


def test_what_is_added_to_a_step_that_others_do_is_put_to_them(write):
    text = written(write('variant "V" of race_to_the_top\nbefore draw_and_move: if my pawn is 0: move my pawn to 1\n'))
    turn = text.split("On your turn\n")[1]
    assert turn.index("Those who matched") < turn.index("Just before a player does that")
    assert "If their pawn is on 0, they move their pawn to 1." in turn and "If your pawn is on 0" not in turn


@pytest.mark.parametrize(
    ("said", "told"),
    [
        ("{me} misses a go.", "you miss a go."),
        ("{me} hops and sings a song.", 'announce: "[your name] hops and sings a song."'),
    ],
)
def test_a_forfeit_keeps_its_grammar(write, said, told):
    assert told in written(write(f'variant "V" of race_to_the_top\nafter advance: if my pawn is 9: say "{said}"\n'))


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
        ("yacht", "change rolls_left = 1", "twice", "Take 1 from the rolls left"),
        ("race_to_the_top", "change pips(card) = ace_low(card)", "king moves 10", "To advance with a card"),
    ],
)
def test_words_that_a_variant_has_made_untrue_give_way(write, game, edit, untrue, true):
    text = written(write(f'variant "V" of {game}\n{edit}\n')).split("About the original game")[0]
    assert untrue not in text and true in text


def test_words_that_only_name_a_changed_term_stay(write):
    text = written(write('variant "V" of switch_house\nchange fits(pyramid, square) = square is empty\n'))
    assert "on a square of your board that it fits" in text and "of its own color and size." not in text


def test_words_that_say_who_does_a_step_are_not_used_for_another_player(write):
    text = written(write('variant "V" of race_to_the_top\nafter turn: if matchers is empty: do draw_and_move\n'))
    assert text.count("Those who matched the primary move") == 1
    assert "If you have no matchers:\n  - Draw a card" in text


@pytest.mark.parametrize("edit", ["change roll:\n  do base\n", "change roll:\n  do base\nafter roll:\n"])
def test_what_follows_an_ending_is_said_to_happen_anyway(write, edit):
    text = written(write(f'variant "V" of pig\n{edit}  set my banked = my banked + 1\n'))
    assert "Then, even if the turn has ended, add 1 to your banked total." in text


def test_a_long_chain_of_described_rules_is_refused_in_words(write):
    chain = "".join(f'about r{at} "Words."\nrule r{at} = r{at + 1}\n' for at in range(1200))
    with pytest.raises(RulesError, match="nested more than"):
        written(write(f'{SMALL}turn: say "{{r0}}"\n{chain}rule r1200 = 1\n'))
