import itertools
import pickle
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis.stateful import invariant, run_state_machine_as_test
from support import bundled, moves

from gdl.diagnostics import UsageError
from gdl.interpreter import Game
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.events import TESTER
from gdl.interpreter.runtime.faults import PlayError
from gdl.interpreter.runtime.restoring import restore
from gdl.interpreter.strategies import GameMachine, games, paired, playthroughs, states
from gdl.interpreter.testing.playthroughs import FollowingPlay, SeededPlay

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


CLIMB = """game "Climb"
players 2
die dice = 1 to 6
each player:
  value height = 0
  value last = 0
turn:
  roll dice
  must climb, rest
action climb:
  set my height = my height + dice
  set my last = dice
action rest: say "{me} rests."
win top when my height >= 60
"""
DEFAULTS = settings(settings.get_profile("default"), derandomize=True, database=None)


def climbs_differ(state):
    """Fails once both players' last climbs are alike. That can be in the second turn, but is mostly far later."""
    view = state.view()
    return not 0 < view.look("last", 0) == view.look("last", 1)


def told_by(test):
    """The turns that a failing test's story has. Its record must tell the same game."""
    with pytest.raises((AssertionError, PlayError)) as failure:
        test()
    notes = "\n".join(failure.value.__notes__)
    assert "lambda" not in notes
    (record,) = re.findall(r"gdl play --resume (.*)", notes)
    match = restore(records.read(Path(*shlex.split(record))))
    replayed = [line for entry in match.entries for line in match.game.wording.story(entry.events, TESTER)]
    story = re.findall(r"(?m)^  (Player \d.*)", notes)
    assert story and all(line in replayed for line in story)
    return int(re.search(r"Climb, with 2 players, in (\d+) turn", notes)[1])


def test_a_failing_playthrough_is_told_in_a_few_turns_and_saved(write):
    @DEFAULTS
    @given(playthroughs(Game.load(write(CLIMB))))
    def test(whole):
        assert all(map(climbs_differ, whole))

    assert told_by(test) in (2, 3)


def test_a_failing_state_is_told_in_a_few_turns_and_saved(write):
    @DEFAULTS
    @given(states(Game.load(write(CLIMB))))
    def test(state):
        assert climbs_differ(state)

    assert told_by(test) in (2, 3)


def test_an_error_in_the_rules_is_told_in_a_few_turns(write):
    @DEFAULTS
    @given(playthroughs(Game.load(write(f'{CLIMB}after climb: say "{{6 / (my last - my left\'s last)}}"\n'))))
    def test(whole):
        assert whole[-1].is_over

    assert told_by(test) in (2, 3)


def test_a_machine_checks_inside_its_steps_and_tells_a_short_game(write):
    class Differing(GameMachine):
        game = Game.load(write(CLIMB))

        @invariant()
        def holds(self):
            assert climbs_differ(self.state)

    # An invariant is next checked at a choice, so the story runs into the turn after the one with the fault.
    assert told_by(lambda: run_state_machine_as_test(Differing, settings=DEFAULTS)) - 1 in (2, 3)


@pytest.mark.parametrize("name", ["switch_house", "race_to_the_top"])
def test_a_machine_reaches_the_end_of_a_main_game_and_sees_every_choice(name):
    ends, seen = [], set()

    class Whole(GameMachine):
        game = Game.load(name)

        @invariant()
        def waits_for_a_player(self):
            seen.add(self.state)
            assert self.state.to_move or self.state.is_over

        def teardown(self):
            ends.append(self.state.is_over)
            assert {each for each in self.playthrough if not each.is_chance} <= seen

    run_state_machine_as_test(Whole, settings=settings(DEFAULTS, max_examples=8))
    assert any(ends)


def test_a_machine_that_never_chooses_fails(write):
    class Idle(GameMachine):
        game = Game.load(write(CLIMB.replace("must climb, rest", "set my height = my height + dice")))

    with pytest.raises(UsageError, match="never made a choice"):
        run_state_machine_as_test(Idle, settings=settings(DEFAULTS, phases=[Phase.generate]))


def test_slow_games_need_no_health_check_turned_off():
    @settings(DEFAULTS, max_examples=10)
    @given(playthroughs(games("switch_house")))
    def test(whole):
        assert whole[-1].is_over

    test()


def test_a_playthrough_is_a_list_that_tells_and_saves_its_game(write, run, tmp_path):
    whole = find(playthroughs(Game.load(write(CLIMB))), lambda _: True, settings=SEARCH)
    assert isinstance(whole, list) and whole[1:] == list(whole)[1:] and pickle.loads(pickle.dumps(whole)) == whole
    whole.save(tmp_path / "game.json")
    replayed = run("replay", tmp_path / "game.json")
    assert len(whole.story) > 20 and all(line in replayed for line in whole.story)


def test_paired_games_agree_until_their_rules_differ(write):
    usual, short = Game.load(write(CLIMB)), Game.load(write(CLIMB.replace("60", "30"), "short.gdl"))

    @given(paired(usual, short))
    def test(pair):
        assert len(pair[1]) < len(pair[0]) and pair[1].story[:-1] == pair[0].story[: len(pair[1].story) - 1]

    test()


def test_a_failure_says_where_paired_games_part(write):
    usual, short = Game.load(write(CLIMB)), Game.load(write(CLIMB.replace("60", "30"), "short.gdl"))
    pairs = []

    @settings(SEARCH, phases=[Phase.generate])
    @given(paired(usual, short))
    def test(pair):
        pairs.append(pair)
        assert len(pair[0]) == len(pair[1])

    with pytest.raises(AssertionError) as failure:
        test()
    one, other = (each.story for each in pairs[-1])
    lines = [f"The games part at line {len(other)}, after:", other[-2], "The first goes on:", one[len(other) - 1]]
    assert " ".join([*lines, "The second goes on:", other[-1]]) in " ".join(" ".join(failure.value.__notes__).split())


def test_the_second_of_a_pair_keeps_its_own_odds(write):
    usual, wider = Game.load(write(CLIMB)), Game.load(write(CLIMB.replace("1 to 6", "1 to 8"), "wider.gdl"))
    rolls = []
    for seed in range(30):  # not from Hypothesis, which likes to give many turns the same seed
        leader = SeededPlay(usual.compiled, seed, itertools.count().__next__)
        leader.finish()
        follower = FollowingPlay(wider.compiled, seed, itertools.count().__next__, leader.whole)
        follower.finish()
        rolled = ([state.view().look("dice") for state in play.whole if state.to_move] for play in (leader, follower))
        rolls.extend(zip(*rolled, strict=False))
    assert all(ours == theirs or theirs > 6 for ours, theirs in rolls)
    assert 0.21 < sum(theirs > 6 for _, theirs in rolls) / len(rolls) < 0.29


def test_paired_games_need_the_same_players():
    with pytest.raises(UsageError, match="same number of players"):
        find(paired(Game.load("pig", 2), Game.load("pig", 3)), bool, settings=SEARCH)
