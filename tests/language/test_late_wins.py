"""A win that a step can make true is looked at only after the next action, so the author is warned."""

import pytest
from support import load

from gdl.analysis.game import analyze

NIGHT = """
game "Night and day"
players 3
use knockout
play:
  repeat:
    as first(remaining): must vote_out
    do night
step night: do eliminate(first(remaining))
action vote_out(rival in remaining): do eliminate(rival)
"""


def test_a_step_before_a_choice_is_warned_of(write):
    warning, _everyone_out = analyze(load(write(NIGHT)).model).diagnostics
    assert "if this makes `last_one_in` true" in warning.message
    assert "after night when last_one_in" in warning.hint


@pytest.mark.parametrize(
    "line", ["win last_one_in_now after night when last_one_in", 'intended eliminate because "day comes first"']
)
def test_either_advice_ends_the_warning(line, run, write):
    assert "warning" not in run("check", write(NIGHT + line))


def test_a_stored_part_file_still_means_the_games_own_rule_by_a_name_that_is_now_built_in(run, write):
    write("rule is_far = distance(3) > 2\n", "far.gdl")
    rules = 'game "Far"\nplayers 1\nuse "far.gdl"\nrule distance(steps) = steps\nturn: say "{distance(1)}"\nend gone when is_far'
    assert "error" not in run("check", write(rules))


def test_an_ending_is_warned_of_too(write):
    rules = NIGHT.replace("use knockout\n", "use knockout\nvalue nights = 0\nend dawn when nights is 1\n")
    rules = rules.replace("do eliminate(first(remaining))", "set nights = nights + 1")
    [warning] = analyze(load(write(rules)).model).diagnostics
    assert "add `end dawn_now after night when dawn`" in warning.hint
