"""Small changes to the rules, and which of them the tests notice."""

import io
import json

import pytest

from gdl.cli.reports import mutation
from gdl.cli.terminal.screen import Screen
from gdl.diagnostics import UsageError
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.examples import run_example
from gdl.interpreter.testing.mutation.judging import Fate, Judge
from gdl.interpreter.testing.mutation.mutants import candidates
from gdl.interpreter.testing.mutation.running import judge_all

STICKS = """\
game "Sticks"
players 2
value sticks in 0 to 9 = 5
turn: must take
action take(number in [1, 2]):
  needs number <= sticks
  set sticks = sticks - number
win last when sticks is 0 and me is active
"""


@pytest.fixture(autouse=True)
def reference_engine(monkeypatch):
    """These games take less time to interpret than to compile."""
    monkeypatch.setenv("GDL_ENGINE", "reference")


def changed_lines(files):
    return {
        " ".join(each.applied_to(files).copies.sources[each.file].text.splitlines()[each.span(files).line - 1].split())
        for each in candidates(files)
    }


def named(files, summary, line):
    return next(each for each in candidates(files) if each.summary == summary and line in each.span(files).whole_line)


@pytest.mark.parametrize(
    ("line", "changed"),
    [
        ("set gold = if gold < 3 then 1 else gold", "set gold = if gold <= 3 then 1 else gold"),
        ("set gold = (gold + 1) * (2)", "set gold = (gold + 1) + (2)"),
        ("set gold = max(gold, -1)", "set gold = max(gold, 1)"),
        ("set gold = my place", "set gold = my left's place"),
        ("for rival in others: set gold = rival's place", "for rival in others: set gold = my place"),
        ("if (gold is 1 or gold is 2) and gold > 0: end game", "if gold > 0: end game"),
        ("if gold is 1 and (gold is 2 or gold > 0): end game", "if gold is 1: end game"),
        ("if some rival in others is me: end game", "if every rival in others is me: end game"),
        ("if some rival in others is me: end game", "if some rival in others is not me: end game"),
        ('say "{gold + 1} in all"', 'say "{gold - 1} in all"'),
        ('say "Psst." to me', 'say "Psst." to players'),
        ("may rest", "must rest"),
        ("set gold = sum([1, 2, 3, 4, 5])", "set gold = sum([1, 2, 4, 4, 5])"),
    ],
)
def test_a_line_is_changed(write, line, changed):
    rules = 'game "G"\nplayers 2\nvalue gold = 0\neach player:\n  value place = 0\naction rest: end game\nturn:\n'
    assert changed in changed_lines(Files.open(write(f"{rules}  {line}\n  must rest\n")))


SPELLS = """\
game "Spells"
format 3
players 1
piece Card(name, wear in 0 to 5 = 2) from ["Spark"], ["Ward"]
deck cards of Card = all
board hills = hexagon 2
value power = 0
rule bonus = 4
turn:
  for card in cards: do effect(card)
  end game
effect Spark:
  set power = power + bonus
  do effect(Card["Ward"]) later
effect Ward:
  shuffle cards' top onto cards
  set power = power * count(distinct(cards)) + distance(hills["b1"], hills["b3"], neighbors)
effect Ward's glow before turn from cards: set power = 7
"""


def test_effects_marks_and_searches_are_changed(write):
    assert changed_lines(Files.open(write(SPELLS))) >= {
        'piece Card(name, wear in 0 to 5 = 3) from ["Spark"], ["Ward"]',
        "board hills = hexagon 3",
        "rule bonus = 5",
        "set power = power - bonus",
        'do effect(Card["Ward"])',
        "shuffle cards' top into cards",
        'set power = power * count((cards)) + distance(hills["b1"], hills["b3"], neighbors)',
        'set power = power * count(distinct(cards)) + distance(hills["b1"], hills["b3"], sides)',
        "effect Ward's glow after turn from cards: set power = 7",
        "effect Ward's glow before turn from cards: set power = 8",
    }


def test_an_example_catches_a_slip_inside_an_effect():
    files = Files.open("harbor_fair")
    verdict = Judge(files, None, {}, 1).verdict(named(files, "`2` for `1`", "effect Toll_Keeper"))
    assert verdict.caught_by == "toll_keeper_pays"


def test_a_table_counts_once_and_tests_are_left_alone(write):
    extra = "die dice = 1, 1, 2, 3\nrule most = 5\nalways few = sticks <= most\nfigure left_over = sticks + 1\n"
    files = Files.open(write(STICKS + extra))
    assert [each.declaration for each in candidates(files) if each.span(files).line > 8] == ["dice"]


def test_only_a_variants_own_lines_are_changed(write):
    write(STICKS, "sticks.gdl")
    files = Files.open(write('variant "More" of "sticks.gdl"\nchange sticks = 9\n'))
    assert [each.summary for each in candidates(files)] == ["`10` for `9`", "`8` for `9`"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "summary", "line"),
    [
        ("switch_house", "`every` for `some`", "win full_diagonal"),
        ("race_to_the_top", "`highest` for `lowest`", "first player"),
    ],
)
def test_the_main_games_catch_these_slips(game, summary, line):
    files = Files.open(game)
    assert Judge(files, None, {}, 1).verdict(named(files, summary, line)).fate is Fate.CAUGHT


@pytest.mark.slow
def test_switch_house_catches_a_steal_that_ignores_the_color_die():
    files = Files.open("switch_house")
    [mutant] = [each for each in candidates(files) if each.declaration == "steal" and "needs color_die" in each.summary]
    assert Judge(files, None, {}, 1).verdict(mutant).caught_by == "steal_by_color"


@pytest.mark.slow
def test_pasting_the_examples_leaves_no_survivor(write):
    printed = io.StringIO()
    report = mutation.run(Screen(printed), Files.open(write(STICKS)), None, {}, 1)
    assert report.caught and report.mutants == report.caught + len(report.survivors)
    assert "no test notices this change: `6` for `5`" in printed.getvalue()
    assert f"The tests caught {report.caught} of the {report.mutants} changes" in printed.getvalue()
    first = json.loads(json.dumps(report.as_json()))["survivors"][0]
    assert (first["line"], first["game"]["as_written"], first["game"]["changed"]) == (3, "sticks: 5", "sticks: 6")

    files = Files.open(write("\n".join([STICKS, *(each.example for each in report.survivors)])))
    model = files.model()
    assert not any(run_example(files, model, name)[0] for name in model.examples)
    verdicts = judge_all(files, None, {}, 1, jobs=1)
    assert [each.fate for each in verdicts].count(Fate.CAUGHT) == report.mutants


def test_a_change_that_makes_no_difference_is_set_apart(write):
    files = Files.open(write(STICKS.replace("  needs", "  needs number > 0\n  needs")))
    judge, idle = Judge(files, None, {}, 1), named(files, "`>=` for `>`", "needs")
    assert judge.verdict(idle).fate is Fate.UNSHOWN
    assert judge.verdict(named(files, "`6` for `5`", "value")).fate is not Fate.UNSHOWN


def test_a_mutant_that_never_ends_is_caught(write):
    files = Files.open(write(STICKS + "limit 50 turns\n"))
    mutant = named(files, "without `set sticks = sticks - number`", "set")
    assert Judge(files, None, {}, 1).verdict(mutant).caught_by == "a game that does not end"


def test_rules_that_fail_their_tests_are_refused(write):
    with pytest.raises(UsageError, match="These fail by: plenty"):
        mutation.run(None, Files.open(write(STICKS + "always plenty = sticks > 2\n")), None, {}, 1)
