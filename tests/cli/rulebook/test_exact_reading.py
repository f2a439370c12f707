"""`gdl explain --exact` leaves nothing out, and gives no two rules the same words."""

import contextlib

import pytest
from support import load

from gdl.cli.rulebook.forms import as_text
from gdl.cli.rulebook.sections import rulebook
from gdl.cli.rulebook.survey import Survey
from gdl.diagnostics import GdlError
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.mutation.mutants import candidates
from gdl.syntax import tree as t

SMALL = 'game "Small"\nplayers 2\nvalue awake = true\neach player:\n  value gold = 0\nend over when my gold > 9\n'


def exact(model):
    return as_text(rulebook(model, is_exact=True), 1000)


def test_what_differs_comes_first(run):
    text = run("explain", "switch_house", "--exact", "--with", "switch_house_long", "--with", "switch_house_fair_trade")
    assert text.index("What Long game changes") < text.index("What Fair trade changes") < text.index("Objective")
    assert "Goal: columns." in text


def test_it_has_every_text_and_no_tests():
    text = exact(load("switch_house", settings={"goal": "rows,corners"}).model)
    for words in (
        "Goal: rows and corners.",
        'If not, the reason is "that is not the size you rolled"',
        'The option reads "Place your [pyramid] on [square]"',
        'Announce: "[your name] rolls [the face of the size die] and [the face of the color die]."',
        'It is told as "filled a row"',
        'In the author\'s words: "The middle is square c3."',
    ):
        assert words in text
    assert "none lost" not in text


def test_a_removed_action_is_no_longer_offered(write):
    text = exact(load(write('variant "Peace" of switch_house\nremove steal')).model)
    assert 'It takes out "steal".' in text
    assert 'action "steal"' not in text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(no p in others has p's gold > 5) and awake", "no p in others has (p's gold > 5 and awake)"),
        ("(awake or my gold > 1) and my gold < 5", "awake or (my gold > 1 and my gold < 5)"),
        ("not (awake and my gold > 1)", "(not awake) and my gold > 1"),
        ("(if awake then awake else false) or my gold > 1", "if awake then awake else (false or my gold > 1)"),
    ],
)
def test_brackets_change_the_words(write, one, other):
    texts = {exact(load(write(f"{SMALL}turn:\n  if {each}: set my gold = 1\n")).model) for each in (one, other)}
    assert len(texts) == 2


@pytest.mark.parametrize(
    "name",
    [
        "tic_tac_toe",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("pig", "race_jokers", "switch_house", "race_to_the_top", "kuhn_poker")
        ),
    ],
)
def test_every_mutant_that_loads_changes_the_text(name):
    files = Files.open(name)
    usual, texts = exact(files.model()), {}
    in_play = Survey(model := files.model()).topics
    for_examples = [
        key
        for key, entry in model.rules.entries.items()
        if isinstance(entry.declaration, t.Step) and key not in in_play
    ]
    for mutant in (each for each in candidates(files) if each.declaration not in for_examples):
        with contextlib.suppress(GdlError):
            texts[mutant] = exact(mutant.applied_to(files).model())
    assert len(texts) > 10
    assert [mutant for mutant, text in texts.items() if text == usual] == []
