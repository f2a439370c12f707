"""`gdl test`: what it finds, and how it tells it."""

import re
from pathlib import Path

import pytest
from support import ROOT, gdl

from gdl.interpreter.engines.engine import Engine
from gdl.interpreter.engines.protocol import STATUS, Job, Status
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore

RACE = """game "Race"
players 2 to 5
setting goal in 4 to 30 = 12
die dice = 1 to 3
each player:
  value place = 0
turn:
  roll dice
  may walk
action walk:
  label "Walk {dice}"
  needs dice > 0 else "never"
  set my place = my place + dice
  say "{me} walks to {my place}."
win home when my place >= goal
"""
ENGINES = pytest.mark.parametrize("engine", ["reference", "native"])


def story(printed):
    """The players and the turns."""
    found = re.search(r"^With (\d+) players?.*, in (\d+) turns?:$", printed, re.MULTILINE)
    assert found, printed
    return int(found[1]), int(found[2])


def record_of(printed):
    return Path(re.search("gdl replay (.*json)", printed)[1])


def test_a_pass_counts_the_games_and_names_what_never_happened(tested):
    text = RACE.replace("may walk", 'may walk, fly\n  if my place < 0: say "Oops"')
    status, printed = tested(text + 'action fly:\n  needs dice > my place + 3\n  say "Up"\nwin odd when my place < 0\n')
    assert status == 0
    assert "passed: 40 games with 2 and 5 players" in printed
    assert re.findall(r"game.gdl:(\d+): (.*)", printed) == [("10", 'branch `say "Oops"`')]
    assert "`fly` never happened" in printed
    assert "no game ended by `odd`" in printed


@ENGINES
def test_a_broken_property_is_told_with_its_line_its_values_and_the_shortest_game(tested, engine):
    status, printed = tested(RACE + "always near = my place < 6\n", engine=engine)
    assert (status, story(printed)) == (1, (2, 3))
    assert "game.gdl:16:8: error: `near` does not hold" in printed
    assert "  me = Player 1\n  my place = 6\n" in printed
    assert re.search(r"Player 1 walks to 6\.\n(?s:.*)Player 1 +place: 6", printed)


@pytest.mark.parametrize(
    ("claim", "passes"),
    [
        ("always moves after walk = my place is earlier(my place) + dice", True),
        ("always moves after walk = my place is earlier(my place) + 1", False),
        ("always moves after turn = my place >= earlier(my place)", True),
        ("always moves after turn = my place > earlier(my place)", False),
        ("always not_over = winners is empty", False),
        ("always one_winner after play = count(winners) is 1", True),
        ("sometimes tied = my place > 5 and my place is my left's place", True),
    ],
)
def test_properties_are_looked_at_in_their_moments(tested, claim, passes):
    status, printed = tested(f"{RACE}{claim}\n")
    assert (status, "does not hold" in printed) == (not passes, not passes)


def test_a_sometimes_that_never_holds_fails_with_no_record(tested, tmp_path):
    status, printed = tested(RACE + "sometimes far = my place > goal + 2\n", "--save", tmp_path / "failure.json")
    assert (status, "`far` never held, in 40 games" in printed) == (1, True)
    assert not list(tmp_path.rglob("*.json"))


def test_other_player_counts_are_played_and_the_fewest_that_fail_are_told(tested):
    text = RACE + "always few = count(each player in players where player's place > 0) < 4\n"
    assert story(tested(text)[1]) == (4, 4)
    assert tested(text, "--players", 3)[0] == 0


def test_small_settings_are_played_unless_one_is_given(tested):
    text = RACE + "always no_quick_win after play = sum(players' place) > 6\n"
    assert "goal = 4" in tested(text, "--players", 2)[1]
    assert tested(text, "--set", "goal=7")[0] == 0


def test_a_setting_may_depend_on_the_player_count(tested):
    text = RACE.replace("in 4 to 30 = 12", "in 2 * count(players) to 3 * count(players) = 3 * count(players)")
    assert tested(text, games=1500, engine="native")[0] == 0


def test_an_error_in_the_rules_for_other_settings_says_which(tested):
    status, printed = tested(RACE + "board path = track 0 to goal\narrows up on path = 1 -> 9\n", "--players", 2)
    assert (status, "note: this is with 2 players and goal = 4" in printed) == (1, True)


@ENGINES
def test_stubborn_players_reach_what_random_ones_do_not(tested, engine):
    text = RACE.replace("may walk", "set idle = idle + 1\n  may walk") + "value idle = 0\nafter walk: set idle = 0\n"
    status, printed = tested(text + "always keen = idle < 40\n", engine=engine)
    assert (status, story(printed)) == (1, (2, 40))


def test_streaky_dice_reach_what_fair_ones_do_not(tested):
    text = """game "Streak"
players 1
die dice = 1 to 20
value last_roll = 0
value run = 0
play:
  repeat 30 times:
    roll dice
    set run = if dice is last_roll then run + 1 else 1
    set last_roll = dice
    as players: may wait
action wait: say "Well."
always short = run < 8
"""
    assert "`short` does not hold" in tested(text, games=100)[1]


def test_a_player_who_must_act_and_cannot(tested):
    status, printed = tested(RACE.replace("may walk", "must walk").replace("dice > 0", "dice > 1"))
    assert (status, story(printed), "must walk, but has no option" in printed) == (1, (2, 1), True)


def test_an_error_before_the_first_move(tested):
    status, printed = tested(RACE + "value coins in 0 to 4 = 0\nsetup: set coins = count(players)\n")
    assert (status, "with 5 players" in printed.lower()) == (1, True)
    assert "game.gdl:17:" in printed


def test_random_play_that_passes_the_limit_is_told_to_raise_it(tested):
    status, printed = tested(RACE + "limit 12 turns\n", engine="native")
    assert (status, "`limit 120 turns`" in printed, "never ends" in printed) == (1, True, False)
    assert tested(RACE + "limit 400 turns\n")[0] == 0


@pytest.mark.slow
def test_a_turn_that_never_ends(tested):
    status, printed = tested(
        RACE.replace("may walk", "may walk\n  if my place is 3:\n    repeat: roll dice"), engine="native"
    )
    assert (status, story(printed), "this turn does not end" in printed) == (1, (2, 1), True)


@ENGINES
def test_a_game_that_never_ends_is_told_up_to_where_it_is_lost_and_no_further(tested, engine):
    text = RACE.replace("dice > 0", "my place is not 3").replace("2 to 5", "1") + "limit 200 turns\n"
    status, printed = tested(text, engine=engine)
    match = restore(records.read(record_of(printed)))
    places = [state.view().look("place", 0) for state in match.states()]
    assert (status, "never ends" in printed, places[-1], 3 in places[:-1]) == (1, True, 3, False)


@pytest.mark.slow
def test_no_stealing_is_well_formed_but_never_ends(command):
    path = ROOT / "docs" / "examples" / "no_stealing.gdl"
    status, printed = command("check", path)
    assert (status, printed.splitlines()[0]) == (0, f"{path}: no faults found")
    status, printed = command("test", path, "--seed", 2)
    assert (status, story(printed)[0], "never ends" in printed) == (1, 3, True)
    match = restore(records.read(record_of(printed)))
    ends = Engine(match.game).play(Job(99, range(50), 2000, start=match.state)).rows[:, STATUS]
    assert set(ends) == {Status.TOO_LONG}


def test_options_that_depend_on_ones_own_secret_are_sound_but_not_on_anothers(tested):
    text = RACE + "each player:\n  private die luck = 1 to 2\nsetup:\n  as players: roll my luck\n"
    assert tested(text.replace("dice > 0", "dice >= my luck"))[0] == 0
    assert "give away a secret" in tested(text.replace("dice > 0", "dice >= my left's luck"))[1]


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("chance 2|choose walk|expect my place is 2 and active is my left", None),
        ("set my place = 11|chance 1|choose walk|expect me is in winners", None),
        ("chance 1|choose decline|chance 3|choose walk|expect my left's place is 3", None),
        ('set my place = 5|chance 1|refuse walk because "stuck"', None),
        ("chance 2|choose walk|expect my place is 3", "this is not so(?s:.*)  my place = 2"),
        ("chance 4|expect true", "4 cannot come up here(?s:.*)what can: 1, 2 and 3"),
        ("chance 1, 2|expect true", "no chance is due here"),
        ("chance 1|refuse walk", "this is not refused"),
        ('set my place = 5|chance 1|refuse walk because "tired"', 'not for that reason(?s:.*)"stuck"'),
        ("set my place = 5|chance 1|choose walk|expect true", 'not on offer(?s:.*)"stuck"'),
        ("set my place = 11|chance 1|choose walk|chance 1|expect true", "the game is over before this"),
    ],
)
def test_examples(tested, script, complaint):
    text = RACE.replace('dice > 0 else "never"', 'my place is not 5 or dice > 1 else "stuck"')
    text = text.replace("may walk", "may walk, rest") + 'action rest: say "Zzz"\n'
    status, printed = tested(text + "example ours:\n  " + script.replace("|", "\n  "), games=2)
    assert status == bool(complaint), printed
    assert re.search(f"example `ours`: .*{complaint}" if complaint else "passed: .* 1 example", printed), printed


def test_an_example_may_ask_for_its_own_table(tested):
    text = RACE + "example ours with players = 4, goal = 5:\n  expect count(players) is 4 and goal is 5\n"
    assert tested(text, "--players", 3, games=2)[0] == 0


def test_a_property_that_examples_break_too_is_told_once(tested):
    examples = "".join(f"example {name}:\n  chance 3\n  choose walk\n  expect true\n" for name in ("one", "two"))
    status, printed = tested(RACE + "always near = my place < 3\n" + examples)
    assert (status, printed.count("does not hold"), "gdl replay" in printed) == (1, 1, True)


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [("after walk: set my place = my place + 1", "does not hold"), ("remove stride", "no longer fits")],
)
def test_a_variant_that_breaks_an_inherited_test_is_told_how_to_drop_it(tested, write, edit, complaint):
    write(RACE + "rule stride = dice\nalways fair after walk = my place is earlier(my place) + stride\n", "base.gdl")
    text = f'variant "Ours" of "base.gdl"\n{edit}\n'
    status, printed = tested(text)
    assert (status, f"`fair` {complaint}" in printed) == (1, True)
    assert re.search(r"(?m)^ +remove fair$", printed)
    assert tested(text + "remove fair\n")[0] == 0


def test_an_inherited_example_with_its_own_settings_can_stop_fitting(tested, write):
    write(RACE + "rule stride = 2\nexample far with goal = 20:\n  expect stride is 2\n", "base.gdl")
    status, printed = tested('variant "Ours" of "base.gdl"\nremove stride\n')
    assert (status, "`far` no longer fits" in printed) == (1, True), printed


@pytest.mark.parametrize("line", ["format 2", "format 2 adds onward"])
def test_a_variant_inherits_every_test_whatever_its_format_and_whatever_is_added_to_it(tested, write, line):
    write(f"{RACE}{line}\nalways onward = my place >= 0\n", "base.gdl")
    harmless = write('variant "Harmless" of "base.gdl"\nafter walk: say "Done."\n', "harmless.gdl")
    for flags in ([], ["--with", harmless]):
        status, printed = tested(
            'variant "Ours" of "base.gdl"\nafter walk: if my place < 2: set my place = -1\n', *flags
        )
        assert (status, "`onward` does not hold" in printed) == (1, True)


def test_a_failure_is_saved_for_replay_and_resume(tested, command, tmp_path):
    tested(RACE + "always near = my place < 6\n", "--save", path := tmp_path / "failure.json")
    status, printed = command("replay", path)
    assert (status, "Player 1 walks to 6." in printed) == (0, True)
    resumed = gdl("play", "--resume", path, stdin="quit\n")
    assert (resumed.returncode, "place: 6" in resumed.stdout) == (0, True)


def test_a_game_that_ends_in_an_error_replays_it_and_resumes_just_before_it(tested, command, tmp_path):
    tested(RACE.replace("place = 0", "place in 0 to 5 = 0"), "--save", path := tmp_path / "failure.json")
    status, printed = command("replay", path)
    assert (status, "game.gdl:13:" in printed) == (1, True)
    resumed = gdl("play", "--resume", path, stdin="quit\n")
    assert (resumed.returncode, "Walk 3" in resumed.stdout) == (0, True)


def test_a_failure_is_tried_first_until_it_is_mended(tested):
    broken = RACE + "always near = my place < 6\n"
    memory = record_of(tested(broken)[1])
    assert "FAILED: the game that failed last time" in tested(broken)[1]
    assert (tested(RACE, "--players", 3)[0], memory.exists()) == (0, True)
    assert (tested(RACE)[0], memory.exists()) == (0, False)


@pytest.mark.parametrize("change", [("2 to 5", "3 to 5"), ("Walk {dice}", "Go"), ("goal", "target")])
def test_a_saved_failure_that_no_longer_fits_is_passed_over(tested, change):
    tested(RACE + "always near = my place < 6\n")
    assert tested(RACE.replace(*change))[0] == 0


def test_a_seed_gives_the_same_report_and_nothing_is_left_in_the_folder(write, tmp_path):
    write(RACE + "always near = my place + my left's place < 15\n")
    runs = [
        gdl("test", "game.gdl", "--seed", 5, cwd=tmp_path, env={"PYTHONHASHSEED": n, "GDL_HOME": str(tmp_path / n)})
        for n in "12"
    ]
    first, second = (re.sub(r"\S+json", "", run.stdout) for run in runs)
    assert (runs[0].returncode, first) == (1, second)
    assert {path.name for path in tmp_path.iterdir()} == {"game.gdl", "1", "2"}


def test_every_file_is_tested_whatever_becomes_of_the_others(command, write):
    status, printed = command("test", write('game "Empty"\n', "empty.gdl"), write(RACE), "--games", 2)
    assert (status, "empty.gdl: FAILED" in printed, "game.gdl: passed" in printed) == (1, True, True)


@pytest.mark.parametrize("flags", [("--players", 9), ("--set", "goal=1"), ("--set", "gaol=5"), ("--games", 0)])
def test_a_wrong_call(tested, flags):
    assert tested(RACE, *flags)[0] == 2


def test_a_long_run_shows_progress(tested, monkeypatch):
    monkeypatch.setattr("gdl.cli.terminal.progress._PIPED", 0)
    assert "Playing: 20 of 40 (50%)" in tested(RACE)[1]
