import itertools
import re

import pytest
from hypothesis import Phase, find, given, settings
from support import ROOT, bundled, moves

from gdl.interpreter import Game
from gdl.interpreter.runtime.faults import PlayError
from gdl.interpreter.strategies import games, playthroughs, states

SEARCH = settings(max_examples=200, derandomize=True, database=None, phases=[Phase.generate, Phase.shrink])


@given(playthroughs(games("tic_tac_toe")))
def test_a_playthrough_goes_by_legal_moves_from_the_start_to_the_end(whole):
    assert whole[0] == bundled("tic_tac_toe").start()
    assert whole[-1].is_over
    for state, following in itertools.pairwise(whole):
        assert following in [state.apply(move) for move in moves(state)]


@settings(max_examples=5)
@given(playthroughs(games("race_to_the_top", players=4, variants=["race_exact_finish"])))
def test_long_games_with_chance_and_sealed_choices_are_played_out(whole):
    (winner,) = whole[-1].result.winners
    assert whole[-1].view().look("pawn", winner) == 100


def test_games_vary_in_players_and_settings_and_shrink_to_the_defaults():
    game = find(games("pig"), lambda game: game.players > 3, settings=SEARCH)
    assert (game.players, game.settings) == (4, {"goal": "100"})
    game = find(games("pig"), lambda game: game.settings["goal"] != "100", settings=SEARCH)
    assert (game.players, game.settings) == (2, {"goal": "1"})


@given(games("connect_four", settings={"rows": 3}))
def test_what_is_given_stays(game):
    assert game.settings["rows"] == "3"


def test_a_state_shrinks_toward_the_start():
    def marks(state):
        return sum(piece is not None for piece in state.view().look("sheet").values())

    assert marks(find(states(Game.load("tic_tac_toe")), lambda state: marks(state) >= 3, settings=SEARCH)) == 3


@pytest.mark.parametrize("turn", ["turn: roll dice", "turn:\n  repeat: roll dice"])
def test_a_game_that_does_not_end_is_an_error_and_is_not_dropped(write, turn):
    game = Game.load(write(f'game "On"\nplayers 1\nlimit 20 turns\ndie dice = 1 to 2\nwin w when false\n{turn}\n'))
    with pytest.raises(PlayError, match="has not ended"):
        find(playthroughs(game), lambda _: False, settings=settings(SEARCH, phases=[Phase.generate]))


def test_the_guides_own_tests_pass():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "testing.md").read_text(encoding="utf-8"), re.DOTALL)
    exec(code, names := {})
    assert [test() for name, test in names.items() if name.startswith("test_")] == [None, None]
