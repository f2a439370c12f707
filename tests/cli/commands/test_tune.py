import json
import subprocess
import sys
import warnings

import optuna
import pytest

from gdl.interpreter import Game
from gdl.interpreter.studies.tune.proposing import Proposer, loss
from gdl.interpreter.studies.tune.space import Axis, Space

RACE = """game "Race"
players 2 to 3
kind Extra = wind, rain
setting goal in 1 to 500 = 10
setting start in 0 to 9 = 0
setting extras in some of Extra = wind
die dice = 1 to 6
each player:
  value steps = 0
setup: set players[2]'s steps = start
turn:
  roll dice
  set my steps = my steps + dice + count(extras) - 1
win home when my steps >= goal
figure spare = 12 / (goal - 7)
"""
QUICK = ["--bots", "random", "--jobs", 1, "--seed", 1]


@pytest.fixture(autouse=True)
def race(write, tmp_path, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")  # a few games take less time to interpret than to compile
    monkeypatch.chdir(tmp_path)
    write(RACE, "race.gdl")


def test_it_finds_a_length_and_confirms_it_on_fresh_games(run):
    found = json.loads(
        run("tune", "race.gdl", "--vary", "goal=8..120", "--want", "turns=20", "--games", 30, *QUICK, "--json")
    )
    best = found["best"]
    assert 36 <= int(best["settings"]["goal"]) <= 40  # ten turns each, at 3.5 a turn, and the quicker of two
    assert best["met"] and best["confirmed"] and best["games"] == 120
    assert len({trial["settings"]["goal"] for trial in found["trials"]}) == 16


def test_it_finds_the_fair_head_start_without_optuna(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    found = json.loads(
        run("tune", "race.gdl", "--vary", "start=0,2,6", "--want", "fairness=1", "--games", 200, *QUICK, "--json")
    )
    assert found["best"]["settings"] == {"start": "2"}  # half a turn
    assert 'pip install ".[tune]"' in run("tune", "race.gdl", "--vary", "goal", "--want", "turns=9", status=2)


def test_what_it_prints_is_a_variant(run, write):
    write(RACE, "a {b}.gdl")
    wanted = ["--vary", "players", "--vary", "extras=wind+rain", "--want", "turns=900", "--set", "goal=20"]
    printed = run("tune", "a {b}.gdl", *wanted, "--games", 20, *QUICK)
    assert "Nothing that was tried is as wanted" in printed
    tuned = Game.load(write(printed, "tuned.gdl"))
    assert (tuned.players, tuned.settings) == (3, {"goal": "20", "start": "0", "extras": "wind,rain"})


def test_settings_that_fail_are_passed_over(run):
    flags = ["--want", "spare=12", "--games", 5, *QUICK]
    found = json.loads(run("tune", "race.gdl", "--vary", "goal=6..9", *flags, "--json"))
    assert found["best"]["settings"] == {"goal": "8"}
    assert [trial["settings"]["goal"] for trial in found["trials"] if trial["problem"]] == ["7"]
    assert "With goal=7" in run("tune", "race.gdl", "--vary", "goal=7", *flags, status=1)


@pytest.mark.parametrize(
    ("vary", "want", "complaint"),
    [
        ("gaol=1..5", "turns=5", "Did you mean `goal`"),
        ("goal=5..1", "turns=5", "goal=1..5"),
        ("goal=1..900", "turns=5", "from 1 to 500"),
        ("goal=1.5..3", "turns=5", "whole numbers"),
        ("extras=snow", "turns=5", "wind or rain"),
        ("goal=1..5", "turn=5", "Did you mean `turns`"),
        ("goal=1..5", "turns", "FIGURE=VALUE"),
        ("goal=1..5", "turns=nan", "Want a number"),
        ("goal=1..5", "wins.1=50", "0.5 or 50%"),
    ],
)
def test_a_wrong_call_is_explained(run, vary, want, complaint):
    assert complaint in run("tune", "race.gdl", "--vary", vary, "--want", want, status=2)


def test_it_closes_in_on_two_wants_among_a_million_combinations():
    proposer, tried = Proposer(Space((Axis("a", range(1000)), Axis("b", range(1000)))), 28, seed=1), {}
    while len(tried) < 28:
        for a, b in proposer.propose(tried, 4):
            tried[a, b] = [(a * b) ** 0.5 - 400, a - b - 600]
    assert min(tried, key=lambda point: loss(tried[point])) == pytest.approx((800, 200), abs=3)


def test_only_tune_imports_optuna():
    program = "import sys, gdl.cli.main, gdl.cli.commands.study; sys.exit('optuna' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", program]).returncode == 0


def test_optunas_warning_of_an_experimental_argument_is_not_shown(monkeypatch, recwarn):
    real = optuna.samplers.TPESampler

    def as_in_optuna_4(**arguments):
        warnings.warn("`constant_liar` is experimental.", optuna.exceptions.ExperimentalWarning, stacklevel=2)
        return real(**arguments)

    monkeypatch.setattr(optuna.samplers, "TPESampler", as_in_optuna_4)
    assert len(Proposer(Space((Axis("a", range(1000)),)), 8, seed=1).propose({}, 4)) == 4
    assert [str(each.message) for each in recwarn] == []
