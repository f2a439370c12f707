"""Holds gdl to a separate evaluator, on random formulas. Where one has no value, the other must have none.

Each formula is worked out before play, in play with its inputs as constants, and on both engines with inputs that
`setup` sets. A failure shrinks to a small rule file, which its message shows.

For a longer search, set GDL_FORMULA_SEEDS to a number of seeds, or to a range such as `100-120`. Each seed then gets
six batches in place of one. Pytest's `-s` shows how many formulas agreed.
"""

import functools
import os

import pytest
from hypothesis import Phase, assume, given, seed, settings
from language.oracle import words
from language.oracle.checks import Checker, Way, can_run, load
from language.oracle.forms import FORMS
from language.oracle.generator import batches
from language.oracle.writer import rule_file

IS_LONG = "GDL_FORMULA_SEEDS" in os.environ
_FIRST, _, _LAST = os.environ.get("GDL_FORMULA_SEEDS", "1").rpartition("-")
SEEDS = range(int(_FIRST or 0), int(_LAST))
BATCHES = 6 if IS_LONG else 1
INTERPRETED = [way for way in Way if way is not Way.NATIVE]  # Compiling takes longer than all the other ways.
SHARES = 7  # The forms are shared out among so many tests. A batch has one formula for each form of its share.

EXCUSED = {
    "the built-in `knows`": "It asks what a player has been shown, which only a test can do. See tests/features/knows.",
    "the name `knows`": "It is the name of that built-in.",
    "the name `said`": "It stands by itself in an example's `expect` line, and is no part of a formula.",
    "the name `base`": "It stands for an older formula, and only in a variant's `change` line.",
}

# Loading a game raises Python's limit on recursion, and Hypothesis warns of any such change.
pytestmark = pytest.mark.filterwarnings("ignore:The recursion limit will not be reset")


def forms_of(share):
    return FORMS[share * len(FORMS) // SHARES : (share + 1) * len(FORMS) // SHARES]


@functools.cache
def simplest_batch(share):
    """Return the batch in which every choice is the first. No seed and no constant of a loaded module can change it."""
    found = []

    @settings(max_examples=1, phases=[Phase.generate])
    @given(batches(forms_of(share), has_gaps=False))
    def keep(batch):
        found.append(batch)

    keep()
    return found[0]


@pytest.mark.parametrize("share", range(SHARES))
def test_gdl_agrees_on_the_simplest_formula_of_each_form(share, tmp_path):
    checker = Checker(tmp_path)
    checker.check(simplest_batch(share), INTERPRETED)
    assert checker.counts["values"]


@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize("number", SEEDS)
def test_gdl_agrees_on_random_formulas(number, share, tmp_path, monkeypatch):
    pytest.importorskip("llvmlite")
    monkeypatch.delenv("GDL_ENGINE", raising=False)
    checker, checked = Checker(tmp_path), []

    @seed(number * SHARES + share)
    @settings(max_examples=BATCHES, phases=[Phase.generate, Phase.shrink], report_multiple_bugs=False, print_blob=False)
    @given(batches(forms_of(share)))
    def search(batch):
        assume(checker.failure or all(batch.formulas + batch.worlds))  # Only shrinking may leave a form out.
        checker.check(batch, Way)
        checked.append(batch)

    search()
    counts = checker.counts
    print(f"\n{len(checker.agreed)} formulas agreed: {dict(counts)}")
    assert len(checked) == BATCHES
    assert counts["values"] > counts["errors"] + counts["unspecified"], "Most formulas should have a value to compare."


def test_the_formulas_use_every_word_of_the_language(tmp_path):
    """Every batch has the outermost forms of the simplest one, so these words reach both engines with any seed."""

    def words_of(way):
        found = set()
        for formulas, worlds in map(simplest_batch, range(SHARES)):
            if runnable := [node for node in formulas if can_run(way, node, worlds)]:
                file = rule_file(runnable, worlds[:1])
                found |= words.in_file(file, load(file.text, tmp_path).model)
        return found

    unused = words.in_language() - words_of(Way.REFERENCE)
    missing, needless = unused - EXCUSED.keys(), EXCUSED.keys() - unused
    unfolded = words.foldable() - words_of(Way.FOLDED)
    assert not missing, f"No formula uses {', '.join(sorted(missing))}. Add a form to oracle/forms.py."
    assert not needless, f"No excuse is needed for {', '.join(sorted(needless))}."
    assert not unfolded, f"No formula that is worked out before play uses {', '.join(sorted(unfolded))}."
