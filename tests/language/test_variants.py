"""How variants edit their base, and each other."""

from fractions import Fraction

import pytest
from support import ROOT, follow, load, moves

from gdl.diagnostics import GdlError, RulesError
from gdl.interpreter import Game

BASE = """game "Base"
players 2
kind Face = low, high, skip
setting goal in 1 to 50 = 20
die dice = low, low, high, skip
piece Coin
piece Chance(text) from "base.csv" called "{text}"
deck chances of Chance = all
pile purse of Coin = 3 * Coin
board path = track 0 to 30
arrows up on path = 1 -> 5, 2 -> 6
value trail = 0
each player:
  token pawn on path = 0

rule stride(extra) = extra + 1

turn:
  may walk, gamble
  do note(1)

step note(digit):
  set trail = remainder(trail, 100000) * 10 + digit

action walk(extra in 0 to 2):
  label "Walk {extra}"
  needs extra < 2 else "too far"
  move my pawn to my pawn + stride(extra)

action gamble:
  label "Gamble"
  roll dice
  if dice is skip: draw from chances to chances

win home when my pawn >= goal
"""


@pytest.fixture
def variant(write):
    write(BASE, "base.gdl")
    write("text\nRain\nShine\n", "base.csv")

    def variant(text, name="ours", of="base"):
        return write(f'variant "{name}" of "{of}.gdl"\n{text}\n', f"{name}.gdl")

    return variant


@pytest.fixture
def start(variant):
    """The first text is the game, and the others are added as by `--with`."""

    def start(*texts):
        first, *others = (variant(text, f"v{number}") for number, text in enumerate(texts, 1))
        return load(first, variants=others).start()

    return start


def labels(state):
    return [str(move) for move in moves(state)]


def after(state, label, name="pawn"):
    return follow(state, label).view().look(name, *[0] * (name == "pawn"))


def faces(state):
    return {str(face): chance for face, chance in follow(state, "Gamble").outcomes()}


def refusal(load, *arguments, **named):
    """The first error's message, and the file and line of each place that it shows."""
    with pytest.raises(RulesError) as failure:
        load(*arguments, **named)
    first = failure.value.diagnostics[0]
    spans = [first.span, *(note.span for note in first.notes)]
    return first.message, {(span.source.name.rsplit("/", 1)[-1], span.whole_line.strip()) for span in spans}


def test_a_variant_that_says_nothing_is_its_base(start):
    state = start("")
    assert labels(state) == ["Walk 0", "Walk 1", "Gamble", "Decline"]
    assert (after(state, "Walk 0"), after(state, "Walk 0", "trail")) == (5, 1)


def test_change_a_setting_which_the_table_can_still_set(variant):
    path = variant("change goal = 5")
    assert follow(load(path).start(), "Walk 0").result.winners == (0,)
    assert not follow(load(path, settings={"goal": 6}).start(), "Walk 0").is_over


@pytest.mark.parametrize(
    ("edit", "square"),
    [
        ("change stride(extra) = 9", 9),
        ("change stride(extra) = base * 4", 8),
        ("change stride(extra) = base(extra + 5)", 7),
        ("replace rule stride(more) = more * 3", 3),
        ("change up = base, 2 -> 11", 11),
        ("change up = 1 -> 9", 2),
        ("remove 2 from up", 2),
        ("remove up", 2),
        ("arrows down on path = 6 -> 3", 3),
        ("change pawn = 10", 12),
        ("change walk(extra): move my pawn to 15 + extra", 16),
        ("change walk:\n  do base\n  do base", 8),
        ("before walk: set my pawn = 10", 12),
        ("after walk(extra): move my pawn to my pawn + extra", 7),
        ("after setup: set players' pawn = 7", 9),
    ],
)
def test_edits_that_change_where_a_walk_ends(start, edit, square):
    assert after(start(edit), "Walk 1") == square


@pytest.mark.parametrize(
    ("edit", "offered"),
    [
        ("remove gamble", ["Walk 0", "Walk 1", "Decline"]),
        ('remove "too far" from walk', ["Walk 0", "Walk 1", "Walk 2", "Gamble", "Decline"]),
        ("before walk(extra): needs extra > 0", ["Walk 1", "Gamble", "Decline"]),
        ('before walk(extra): label "Run {extra}"', ["Run 0", "Run 1", "Gamble", "Decline"]),
        ('change walk: say "Still."', ["Walk 0", "Walk 1", "Gamble", "Decline"]),
        ('replace action walk(far in 7 to 7):\n  label "Leap {far}"\n  say "Whee"', ["Leap 7", "Gamble", "Decline"]),
        ("change turn: must gamble", ["Gamble"]),
    ],
)
def test_edits_that_change_the_options(start, edit, offered):
    assert labels(start(edit)) == offered


@pytest.mark.parametrize(
    ("edit", "weights"),
    [
        ("change dice = high, skip", {"high": 1, "skip": 1}),
        ("change dice = base, high", {"low": 2, "high": 2, "skip": 1}),
        ("remove low from dice", {"high": 1, "skip": 1}),
        ("change Face = base, wild\nchange dice = base, wild", {"low": 2, "high": 1, "skip": 1, "wild": 1}),
    ],
)
def test_edits_of_a_die(start, edit, weights):
    assert faces(start(edit)) == {face: Fraction(weight, sum(weights.values())) for face, weight in weights.items()}


@pytest.mark.parametrize(
    ("edit", "coins"), [("change purse = 5 * Coin", 5), ("change purse = base, Coin", 4), ("remove Coin from purse", 0)]
)
def test_edits_of_a_pile(start, edit, coins):
    assert len(start(edit).view().look("purse")) == coins


def test_change_a_card_file(start, write):
    write("text\nSnow\nHail\n", "ours.csv")
    assert labels(follow(start('change Chance from "ours.csv"'), "Gamble", "skip")) == ["Snow", "Hail"]


def test_a_removed_step_is_skipped(start):
    assert after(start("remove note"), "Decline", "trail") == 0


def test_change_and_add_wins(start):
    assert follow(start("change home = base or my pawn is 6"), "Walk 1").result.winners == (0,)
    assert follow(start("remove home\nwin lazy when my left's pawn is 5"), "Walk 0").result.winners == (1,)


def test_replace_the_players_and_the_order_of_play(start):
    state = start("replace players 4\nfirst player = players[2]\nnext player = my right")
    assert (state.to_move, follow(state, "Decline", "Decline").to_move) == ((1,), (3,))


def test_a_replacement_may_have_another_type(start):
    state = start("replace value trail = false\nchange note: set trail = true")
    assert after(state, "Decline", "trail") is True


def test_a_variant_of_a_variant_builds_on_it_and_may_overrule_it(variant):
    variant("change stride(extra) = 3\nchange goal = 30\nafter turn: do note(2)", "middle")
    game = load(variant("change stride(extra) = base + 4\nchange goal = 9\nafter turn: do note(3)", of="middle"))
    assert (after(game.start(), "Walk 0"), after(game.start(), "Walk 0", "trail")) == (7, 123)
    assert game.settings == {"goal": "9"}


def test_a_base_that_two_variants_share_is_applied_once(variant):
    variant("after turn: do note(2)", "middle")
    left, right = (variant(f"after turn: do note({digit})", f"v{digit}", of="middle") for digit in (3, 4))
    assert after(load(left, variants=[right]).start(), "Decline", "trail") == 1234


@pytest.mark.parametrize(("digits", "trail"), [((2, 3), 23123), ((3, 2), 32132)])
def test_additions_run_in_the_order_given(start, digits, trail):
    state = start(*(f"before turn: if active is players[1]: do note({n})\nafter turn: do note({n})" for n in digits))
    assert after(state, "Decline", "trail") == trail


@pytest.mark.parametrize("step", [1, -1])
def test_a_replacement_comes_before_a_change_that_uses_base_in_either_order(start, step):
    edits = ["change stride(extra) = base * 3", "change stride(extra) = 4"]
    assert after(start(*edits[::step]), "Walk 0") == 12


def test_changes_that_use_base_wrap_in_the_order_given(start):
    edits = ["change stride(extra) = base * 3", "change stride(extra) = base + 6"]
    assert [after(start(*order), "Walk 0") for order in (edits, edits[::-1])] == [9, 21]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("change goal = 5", "change goal = 6"),
        ("change stride(extra) = 2", "replace rule stride(extra) = 3"),
        ("change turn: must walk", "change turn: must gamble"),
        ("after gamble: do note(2)", "remove gamble"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_two_that_compete_for_one_thing_are_an_error_that_shows_both(start, one, other, step):
    first, second = [one, other][::step]
    assert refusal(start, first, second)[1] == {("v1.gdl", first), ("v2.gdl", second)}


def test_two_that_declare_the_same_thing_are_told_how_to_let_one_win(start):
    with pytest.raises(RulesError, match="start its line with `replace`, and name it last"):
        start("replace score = 1", "score = 2")
    assert start("score = 2", "replace score = 1")


def test_two_that_declare_the_next_player_are_told_how_to_combine_them(start):
    with pytest.raises(RulesError, match="let one build on the other: `change next player"):
        start("replace next player = me", "next player = my left")
    assert start("next player = my left", "replace next player = me")


def test_using_a_variant_is_an_error_at_the_line_that_uses_it(variant):
    variant("", "other")
    message, places = refusal(Game.load, variant('use "other.gdl"', "ours"))
    assert "not a variant of a game" in message and places == {("ours.gdl", 'use "other.gdl"')}


def test_a_change_that_another_variant_bypasses_is_warned_of():
    [warning] = load("race_jokers", variants=["race_pocket_card"]).warnings
    assert warning.message == "with Pocket card, `follow_card` is never used, so this does nothing"
    assert not load("race_jokers", variants=["race_bump"]).warnings


def test_a_tie_is_reported_at_the_win_that_held(start):
    with pytest.raises(GdlError, match="win at the same moment") as failure:
        start("win lucky when trail is 0")
    assert "win lucky" in str(failure.value)


def test_two_may_remove_the_same_thing(start):
    assert "Gamble" not in labels(start("remove gamble", "remove gamble"))


@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_cycle_of_bases_is_an_error_that_shows_each_link(variant, length):
    paths = [variant("", f"v{number}", of=f"v{(number + 1) % length}") for number in range(length)]
    message, places = refusal(Game.load, paths[0])
    assert "in a circle" in message
    assert {file for file, _ in places} == {path.name for path in paths}


def test_a_variant_of_another_game_is_refused(variant):
    assert refusal(Game.load, variant(""), variants=["race_bump"])[0] == "these files are not variants of one game"


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        ("remove stride", "move my pawn to my pawn + stride(extra)"),
        ("remove dice", "roll dice"),
        ("replace value trail = false", "set trail = remainder(trail, 100000) * 10 + digit"),
        ("change stride(extra) = true", "move my pawn to my pawn + stride(extra)"),
        ("replace rule stride = 2", "move my pawn to my pawn + stride(extra)"),
        ("replace board path = track 0 to 5", "arrows up on path = 1 -> 5, 2 -> 6"),
        ("remove skip from Face", "die dice = low, low, high, skip"),
    ],
)
def test_an_error_that_a_variant_causes_in_its_base_shows_both_places(start, edit, line):
    assert refusal(start, edit)[1] >= {("base.gdl", line), ("v1.gdl", edit)}


def test_a_base_may_ask_about_a_face_that_a_variant_removed(start):
    state = start("remove skip from dice")
    assert (set(faces(state)), follow(state, "Gamble", "high").to_move) == ({"low", "high"}, (1,))


def test_a_variant_may_not_ask_about_a_face_that_it_removed(start):
    message, places = refusal(start, "remove skip from dice\nafter gamble: if dice is skip: do note(2)")
    assert "skip" in message
    assert ("v1.gdl", "after gamble: if dice is skip: do note(2)") in places


def test_a_name_that_a_variant_declares_again_and_uses_is_its_own_with_a_warning(variant):
    game = load(variant("value trail = 7\nbefore turn: set trail = trail + 1"))
    [warning] = game.warnings
    assert "`trail` is also a name in another file" in warning.message and "`replace`" in warning.hint
    assert (game.start().view().look("trail"), game.start().view().look("other trail")) == (8, 0)


def test_a_name_that_a_variant_declares_again_and_never_uses_is_an_error_that_suggests_replace(variant):
    with pytest.raises(RulesError, match="(?s)declared twice.*start the line with `replace`"):
        load(variant("value trail = 7"))


def test_a_variants_test_does_not_hide_an_inherited_one_of_the_same_name(write):
    write('game "Base"\nplayers 1\nplay: say "Hi."\nalways sound = true\n', "base.gdl")
    model = load(write('variant "Ours" of "base.gdl"\nalways sound = 1 < 2\n')).model
    assert [claim.name for claim in model.claims] == ["other sound", "sound"]


def test_a_bundled_variant_goes_with_a_copy_of_its_game_that_lacks_a_test_which_it_removes():
    copy = ROOT / "tests" / "released" / "format1" / "rules" / "switch_house.gdl"
    assert load(copy, variants=["switch_house_second_chance"]).title == "Switch House! + Second chance"
