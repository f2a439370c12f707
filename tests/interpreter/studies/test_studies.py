"""Chance apart from choices, paired comparisons, how games stopped, openings, and what can fail around a simulation."""

import csv
import json
import os
import statistics
import subprocess
import sys

import pytest
from support import GDL, gdl, load

from gdl.cli.reports import comparison
from gdl.interpreter.engines.engine import Engine
from gdl.interpreter.engines.protocol import SCORES, Habit, Job, Policy
from gdl.interpreter.studies import batches, simulating
from gdl.interpreter.studies.batches import Experiment
from gdl.interpreter.studies.simulating import Simulation

# The choices decide how many turns a round has, and nothing about the deck or the die.
ROUNDS = """game "Rounds"
players 2
setting chats in 0 to 2 = 0
piece Tile(n in 1 to 9)
deck bag of Tile = all
pile rack of Tile
die dice = 1 to 6
value history = 0
value rounds = 0
turn:
  repeat chats times: must hum, whistle
  if chats is 0: do deal_round
  else: must wait, go
step deal_round:
  draw from bag to rack as tile
  roll dice
  set history = history * 100 + tile's n * 10 + dice
  set rounds = rounds + 1
action hum: say "Hm."
action whistle: say "Whee."
action go: do deal_round
action wait: say "Wait."
end done when rounds is 4
figure seen = history
"""


@pytest.mark.parametrize(
    "engine", [lambda game: Engine(game, reference=True), pytest.param(Engine, marks=pytest.mark.native)]
)
def test_choices_never_change_the_deals(write, engine):
    def deals(chats, policy):
        rows = engine(load(write(ROUNDS), settings={"chats": chats})).play(Job(5, range(20), 500, policy)).rows
        return rows[:, SCORES + 2].tolist()

    plain = deals(0, Policy())
    assert len(set(plain)) == 20
    assert deals(2, Policy()) == deals(1, Policy(Habit.LAST, stubborn=1)) == plain


def test_the_bots_never_change_the_deals(write):
    def deals(chats, *bots):
        experiment = Experiment.of(load(write(ROUNDS), settings={"chats": chats}), bots, 4, 5)
        return batches.play(experiment, range(4), keep_rows=True, paired=False).rows[:, SCORES + 2].tolist()

    assert deals(0, "search", "random") == deals(1, "random", "search") == deals(2, "search", "search")


COIN = """game "Coin"
players 2
setting lucky in 0 to 1 = 0
die coin = 0, 1
die dice = 1 to 6
value toss = 0
value pips = 0
play:
  roll coin
  set toss = coin
  roll dice
  set pips = dice
  if lucky is 1:
    roll coin
    set pips = pips + coin
  take turns until true
turn: say "Well."
win called after play when (me is active) is (toss is lucky)
figure thrown = pips
"""


def test_mirrored_fair_games_seldom_earn_a_star(write):
    sides = [load(write(COIN), settings={"lucky": lucky}) for lucky in (0, 1)]
    experiments = [Experiment.of(game, ("random", "random"), None, 1) for game in sides]
    trials, games, stars = 200, 100, 0
    for trial in range(trials):
        numbers = range(trial * games, (trial + 1) * games)
        columns = {
            str(at): Simulation(each, batches.play(each, numbers, keep_rows=False, paired=True).tally)
            for at, each in enumerate(experiments)
        }
        first, second = comparison.compared(columns)["Wins by turn order"]["1st"]
        assert first.statistic.estimate.value + second.statistic.estimate.value == pytest.approx(1)
        stars += second.is_significant
    assert stars / trials < 0.08  # taken as independent, they earn about 1 in 5


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("games", "t", "within"), [(30, 2.04523, 1e-5), (5000, 1.96, 0.08)])
def test_a_difference_of_means_has_the_paired_interval(run, write, tmp_path, games, t, within):
    flags = ["--vary", "lucky=0,1", "--games", games, "--seed", 1, "--json", "--csv", tmp_path / "games.csv"]
    found = json.loads(run("compare", write(COIN), *flags))["columns"][1]["differences"]["Figures"]["thrown"]
    thrown = [int(row["figure_thrown"]) for row in rows_of(tmp_path / "games.csv")]
    gains = [after - before for before, after in zip(thrown[:games], thrown[games:], strict=True)]
    assert set(gains) == {0, 1} and found["value"] == pytest.approx(statistics.mean(gains))
    margin = found["interval"][1] - found["value"]
    assert margin == pytest.approx(t * statistics.stdev(gains) / games**0.5, rel=within)


def test_the_split_changes_no_difference(run):
    flags = ["pig", "--vary", "goal=10,12", "--games", 3000, "--seed", 1, "--json"]
    one, three = (json.loads(run("compare", *flags, "--jobs", jobs))["columns"][1] for jobs in (1, 3))
    assert one["differences"] == three["differences"]


def test_seat_shares_are_not_compared_between_player_counts(run, write, tmp_path):
    call = ["compare", write(STOPS.replace("players 2", "players 2 to 3")), "--vary", "players=2,3", "--games", 50]
    found = json.loads(run(*call, "--json"))
    differences = found["columns"][1]["differences"]
    assert list(differences["Wins by turn order"]) == ["nobody"] and "time up" in differences["How games stopped"]
    (note,) = found["notes"]
    assert note in " ".join(run(*call, "--html", tmp_path / "page.html").split())
    assert note in (tmp_path / "page.html").read_text(encoding="utf-8")


STOPS = """game "Stops"
players 2
die dice = 1 to 4
value face = 0
play: take turns until face > 0
turn:
  roll dice
  set face = dice
  if face is 3: end game
end time_up when face is 1
win sudden when face is 2 and me is active
shared win rest after play when face > 0
"""


@pytest.mark.parametrize("flags", [["--games", 4000], ["--games", 200, "--bots", "search", "--jobs", 1]])
def test_how_games_stopped(run, write, tmp_path, flags):
    call = ["simulate", write(STOPS), "--seed", 1, *flags]
    found = json.loads(run(*call, "--json", "--csv", tmp_path / "games.csv"))
    stops = {name: each["value"] for name, each in found["stops"].items()}
    ways = ["time_up", "sudden", "end game", "play ran its course"]
    assert stops == pytest.approx(dict.fromkeys(ways, 1 / 4), abs=2 / found["games"] ** 0.5)
    assert found["endings"]["rest"]["value"] == pytest.approx(1 - stops["sudden"])
    rows = rows_of(tmp_path / "games.csv")
    assert list(rows[0])[-1] == "stopped_by"
    assert {way: sum(row["stopped_by"] == way for row in rows) / len(rows) for way in ways} == pytest.approx(stops)
    assert "How games stopped\n  " in run(*call)


def test_a_line_for_each_opening_position(run, write):
    rules = """game "Sixes"
players 1
die dice = 1 to 3
value aim = 0
play:
  repeat until aim > 1:
    roll dice
    set aim = dice
  take turns until aim is 0
turn: must hit
action hit:
  label "Hit {aim}"
  set aim = 0
win done after hit when me is active
"""
    lines = run("solve", write(rules), "--policy", "best").partition("Best opening moves\n")[2].splitlines()
    assert lines == ["  After 2: Hit 2", "  After 3: Hit 3"]
    many = run("solve", write(rules.replace("1 to 3", "1 to 150")), "--policy", "best")
    assert many.count("After") == 100 and "too many ways" in many


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_a_full_disk_loses_neither_the_report_nor_the_other_file(write, tmp_path):
    flags = ["--games", "3000", "--json", "--csv", "/dev/full", "--html", tmp_path / "page.html"]
    done = subprocess.run(
        [*GDL, "simulate", write(STOPS), *flags], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    *_, after = done.stdout.rpartition("}\n")
    assert '"games": 3000' in done.stdout and done.returncode == 1
    assert after == "/dev/full cannot be written: No space left on device.\n"
    assert "3,000 games" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("flag", ["--csv", "--html"])
def test_a_held_file_is_left_as_it_was(run, write, tmp_path, monkeypatch, flag):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    held, rules = tmp_path / "held.txt", write(STOPS)
    run("simulate", rules, "--games", 3, flag, held)
    old = held.read_bytes()
    monkeypatch.setattr(os, "replace", refuse)
    assert "held.txt cannot be written: Access is denied" in run("simulate", rules, "--games", 9, flag, held, status=1)
    assert held.read_bytes() == old and not list(tmp_path.glob(".held*"))


def test_without_executable_memory_games_are_interpreted(write):
    write(
        "import llvmlite.binding\n"
        "def refuse(): raise OSError(13, 'cannot allocate executable memory')\n"
        "llvmlite.binding.check_jit_execution = refuse\n",
        "sitecustomize.py",
    )
    rules = write(STOPS)
    done = gdl("simulate", rules, "--jobs", 1, "--json", env={"PYTHONPATH": str(rules.parent)})
    assert "forbids executable memory, so games are interpreted" in done.stderr
    assert json.loads(done.stdout)["games"] == 200


def test_windows_gets_at_most_61_processes(monkeypatch):
    sizes = []

    def pool(size, *_):
        sizes.append(size)
        return simulating.ThreadPoolExecutor(1)

    monkeypatch.setattr(simulating, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(sys, "platform", "win32")
    with simulating.local(128, in_bulk=False) as workers:
        assert sizes == [workers.count] == [61]
