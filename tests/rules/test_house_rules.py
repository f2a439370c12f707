"""The bundled variants that use teams, series, families of pieces and questions to the table."""

import itertools
import re

import pytest
from support import bundled, follow, load, moves, random_match, random_states

from gdl.cli.display.looks import Looks
from gdl.cli.display.scene import arrange
from gdl.diagnostics import RulesError
from gdl.interpreter import Game
from gdl.interpreter.engines.protocol import Policy
from gdl.interpreter.engines.reference import PolicyPlayer
from gdl.interpreter.runtime.match import stream
from gdl.interpreter.testing.checked_run import checked_run, ignoring_turn
from gdl.interpreter.testing.examples import run_example
from gdl.loading.files import bundled as bundled_files

NEW = [
    *(f"switch_house_{name}" for name in ("partners", "best_of_three", "trading", "six_by_six", "own_boards")),
    *(f"race_{name}" for name in ("jokers", "head_start", "high_hill", "typed_questions")),
]


def story(match):
    return [line for entry in match.entries for line in match.game.wording.story(entry.events, match.game.everyone)]


def code(path):
    without_words = re.sub(r'(?m)^about [^"]*"[^"]*"', "", path.read_text("utf-8"))
    lines = [line.strip() for line in without_words.splitlines()]
    return [line for line in lines if line and not line.startswith(("#", "variant"))]


@pytest.mark.parametrize("name", NEW)
def test_it_is_short_and_retypes_no_line_of_its_base(name):
    base = "switch_house" if name.startswith("switch") else "race_to_the_top"
    own = code(bundled_files()[name])
    assert len(own) <= 12
    assert {line for line in own if not line.startswith("each ")}.isdisjoint(code(bundled_files()[base]))


@pytest.mark.parametrize(("game", "players"), [("switch_house", 6), ("race_to_the_top", 4), ("pig", 4), ("hearts", 4)])
def test_partners_sit_opposite_and_win_together_in_any_game(game, players):
    winners = set(random_match(bundled(game, players, "partners"), seed=1).state.result.winners)
    assert winners and winners == {(seat + players // 2) % players for seat in winners}


@pytest.mark.parametrize("game", ["race_to_the_top", "connect_four", "kuhn_poker"])
def test_best_of_three_goes_to_the_first_with_two_games(game):
    state = random_match(bundled(game, None, "best_of_three"), seed=1).state
    won = [state.view().look("games_won", seat) for seat in range(state.game.players)]
    assert max(won) == 2 and state.result.winners == tuple(seat for seat, games in enumerate(won) if games == 2)


@pytest.mark.parametrize("formula", ["my pawn", "count(hill)"])
def test_a_variant_for_any_game_is_told_why_it_cannot_use_one_game_s_names(write, formula):
    with pytest.raises(RulesError, match="this variant is for any game"):
        Game.load("race_to_the_top", variants=[write(f'variant "Mine"\nbot score = {formula}')])


def test_a_trade_needs_consent():
    state = next(each for each in random_states(bundled("switch_house_trading"), 1) if "Offer" in str(moves(each)[0]))
    [trader], supply = state.to_move, lambda state, seat: sorted(map(str, state.view().look("supply", seat)))
    for _ in range(3):
        state = state.apply(moves(state)[0])
    [rival] = state.to_move
    assert rival != trader
    assert supply(follow(state, "Decline"), trader) == supply(state, trader) != supply(follow(state, "Accept"), trader)


def test_six_by_six_has_a_sixth_color_and_four_middle_squares(write):
    filled = ["a1", "f1", "a6", "f6", "c3", "c4", "d3"]
    text = 'variant "Position" of switch_house_six_by_six\nexample last_middle_square:\n'
    text += "".join(f'  add Pyramid(small, my house["{at}"]\'s color) to my house["{at}"]\n' for at in filled)
    text += '  set my house["d4"]\'s size = small\n  chance small, blue\n  expect not over\n'
    text += '  choose place(Pyramid(small, blue), my house["d4"])\n  expect me is in winners\n'
    text += '  expect my house["f1"]\'s color is purple\nremove none_lost, sizes_match, every_size_dealt\n'
    game = load(write(text))
    assert run_example(game.files, game.model, "last_middle_square")[0] is None


def test_a_joker_has_no_suit_and_trades_places():
    lines = [line for seed in range(3) for line in story(random_match(bundled("race_jokers", 10), seed))]
    assert any(line.endswith("draws the joker.") for line in lines)
    assert any(
        move.label.startswith("Trade places") for move in random_match(bundled("race_jokers", 10), 0).record.moves
    )


def test_the_table_names_the_youngest():
    state = bundled("race_head_start").start()
    assert state.chance.question == "Who is the youngest?"
    assert [follow(state, "Player 2").view().look("pawn", seat) for seat in range(3)] == [0, 20, 0]


@pytest.mark.parametrize("others", [(), ("race_exact_finish",), ("race_finish_the_round",), ("race_honest_primary",)])
def test_the_high_hill_is_won_at_150(others):
    state = random_match(bundled("race_high_hill", None, *others), seed=1).state
    assert state.view().look("pawn", state.result.winners[0]) == 150


def test_square_100_is_no_refuge_from_a_bump_on_the_high_hill(write):
    text = 'variant "Position" of race_high_hill\nexample bumped:\n  set my pawn = 100\n  set my right\'s pawn = 97\n'
    text += "  choose answer(first), answer(first), answer(second)\n  chance Card(three, clubs)\n"
    game = load(write(text + "  choose advance(3)\n  expect sum(players' pawn) is 100\n"), variants=["race_bump"])
    assert run_example(game.files, game.model, "bumped")[0] is None


REFUSED_PAIRS = {
    ("switch_house_own_boards", "switch_house_shared_layout"): "two changes compete for `size`",
    ("switch_house_own_boards", "switch_house_six_by_six"): "5 rows have values here, but the board has 6 rows",
}


@pytest.mark.slow
@pytest.mark.parametrize(("base", "prefix"), [("switch_house", "switch_house_"), ("race_to_the_top", "race_")])
def test_every_pair_of_variants_plays_or_is_refused_with_the_reason(base, prefix):
    for pair in itertools.combinations(
        [name for name in bundled_files() if name.startswith(prefix) and name != base], 2
    ):
        if pair in REFUSED_PAIRS:
            with pytest.raises(RulesError, match=REFUSED_PAIRS[pair]):
                Game.load(base, variants=pair)
            continue
        game = Game.load(base, variants=pair).compiled
        run = checked_run(
            game, ignoring_turn(PolicyPlayer(Policy(), stream(*pair))), game.model.turn_limit, inspect=False
        )
        assert not run.finding and run.states[-1].is_over, pair


def test_a_mark_is_on_the_table_only_while_it_is_true(write):
    text = 'variant "Marks" of pig\nvalue held = false\nvalue rolls = 0 during turn\nafter hold: set held = true\n'
    game = Game.load(write(text)).compiled

    def shown(state):
        return {each.name for each in arrange(Looks(game), state.view()).middle.values}

    assert shown(game.start()) == {"turn total"}
    assert "held" in shown(follow(game.start(), "Hold, and bank 0"))
