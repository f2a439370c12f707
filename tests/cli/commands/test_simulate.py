import csv
import json
import os
import random
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import GDL, ROOT, gdl, load

from gdl.interpreter.engines.engine import Engine
from gdl.interpreter.studies import simulating
from gdl.interpreter.studies.batches import Experiment
from gdl.interpreter.studies.cluster import connected
from gdl.interpreter.studies.estimates import Sample

DICE = """game "<b>High</b> roll"
players 3
die dice = 1 to 6
each player:
  value pips = 0
first player at random
play: take turns until 0 is not in players' pips
turn:
  roll dice
  set my pips = dice
  if dice is 1: may sigh
action sigh: say "Oh."
score = my pips
shared win highest after play when my pips is max(players' pips) and my pips > 1
figure all_alike = min(players' pips) is max(players' pips)
figure total = sum(players' pips)
"""


def figures(run, *arguments):
    return json.loads(run("simulate", *arguments, "--seed", 1, "--json"))


def without_time(found):
    return {name: value for name, value in found.items() if name != "seconds"}


def near(estimate, exact):
    low, high = estimate["interval"]
    return low - (high - low) / 2 <= exact <= high + (high - low) / 2 and high - low < 0.1 * max(exact, 1)


@pytest.mark.native
def test_the_figures_of_a_game_that_can_be_worked_out(run, write):
    found = figures(run, write(DICE), "--games", 100_000)
    assert found["wins"] == pytest.approx([215 / 648] * 3, abs=0.006)
    assert sum(found["wins"]) + found["draws"] == pytest.approx(1)
    assert found["draws"] == pytest.approx(1 / 216, abs=0.001)
    assert found["scores"] == pytest.approx([3.5] * 3, abs=0.03)
    assert found["turns"] == {"mean": 3, "sd": 0, "histogram": {"3": 100_000}}
    assert near(found["figures"]["all_alike"], 1 / 36) and near(found["figures"]["total"], 10.5)
    assert near(found["endings"]["highest"], 215 / 216)
    choices = found["choices"]
    assert near(choices["offered"]["sigh"], 1 / 2) and near(choices["taken"]["sigh"], 1 / 4)
    assert near(choices["turns_with_no_choice"], 5 / 2)


@pytest.mark.native
def test_plain_words_say_whether_an_edge_is_real(run, write):
    assert "No seat has an edge" in run("simulate", write(DICE), "--seed", 1)
    assert re.search(
        r"The edge is real.*1st wins 1[45]\.\d\d points more",
        " ".join(run("simulate", "tic_tac_toe", "--seed", 1).split()),
    )
    assert "too few games" in run("simulate", "tic_tac_toe", "--games", 1)


def test_intervals_hold_the_truth_95_times_in_100():
    rng = random.Random(1)
    means = [Sample.of((rng.randint(1, 6), 1) for _ in range(12)).mean() for _ in range(2000)]
    shares = [Sample.of((rng.random() < 0.1, 1) for _ in range(150)).share() for _ in range(2000)]
    assert sum(each.low <= 3.5 <= each.high for each in means) / 2000 == pytest.approx(0.95, abs=0.02)
    assert sum(each.low <= 0.1 <= each.high for each in shares) / 2000 == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(
    "arguments", [["hearts", "--games", 3000], ["kuhn_poker", "--games", 20, "--bots", "search,random", "--think", 20]]
)
@pytest.mark.native
def test_the_split_changes_no_figure(run, arguments):
    assert without_time(figures(run, *arguments, "--jobs", 1)) == without_time(figures(run, *arguments, "--jobs", 3))


@pytest.mark.native
def test_any_executor_will_do():
    order = Experiment.of(load("pig"), ("random", "random"), None, 1)
    with simulating.local(1, in_bulk=True) as here, ThreadPoolExecutor(5) as threads:
        tallies = [
            simulating.simulate(order, 3000, each).tally for each in (here, simulating.Workers(threads, 5, 1e-4))
        ]
    assert tallies[0] == tallies[1]


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_figures_although_a_worker_is_killed(run):
    distributed = pytest.importorskip("distributed")
    order = Experiment.of(load("switch_house"), ("random",) * 3, None, 1)
    sensible = "switch_house", "--games", 300, "--bots", "sensible,random"
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        victim, killed = next(iter(cluster.workers.values())).pid, threading.Event()

        def kill_one(done):
            if done > 500 and not killed.is_set():
                killed.set()
                os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))

        with connected(cluster.scheduler_address) as workers:
            there = simulating.simulate(order, 60_000, workers, kill_one)
        by_flag = figures(run, *sensible, "--cluster", cluster.scheduler_address)
    with simulating.local(1, in_bulk=True) as here:
        assert killed.is_set() and there.tally == simulating.simulate(order, 60_000, here).tally
    assert without_time(by_flag) == without_time(figures(run, *sensible, "--jobs", 2))


@pytest.mark.native
def test_sensible_bots_change_seats_too_and_their_choices_are_counted(run):
    found = figures(run, "switch_house", "--bots", "random,sensible,random", "--games", 600)
    assert found["wins_by_bot"][1] > 0.8 and max(found["wins"]) < 0.45
    assert re.search(r"place taken +[1-9]", run("simulate", "switch_house", "--bots", "sensible", "--games", 40))


def test_bots_change_seats_and_wins_go_by_bot(run, write, tmp_path, monkeypatch):
    write("class Timid:\n    def choose(self, view, options, sample):\n        return options[-1]\n", "timid.py")
    monkeypatch.chdir(tmp_path)
    found = figures(run, "pig", "--set", "goal=10", "--bots", "timid:Timid,random", "--games", 20, "--jobs", 1)
    assert (found["wins_by_bot"], found["wins"]) == ([0, 1], [0.5, 0.5])


@pytest.mark.parametrize(("listed", "seated"), [(2, 3), (5, 5)])
def test_there_are_seats_for_all_the_bots_and_the_last_fills_the_rest(run, listed, seated):
    assert (
        figures(run, "switch_house", "--bots", ",".join(["random"] * listed), "--games", 5)["bots"]
        == ["random"] * seated
    )


@pytest.mark.native
def test_unfinished_games_are_counted_and_left_out(run):
    found = figures(run, ROOT / "docs/examples/no_stealing.gdl", "--players", 4, "--games", 5000)
    assert found["unfinished"] / found["games"] == pytest.approx(0.017, abs=0.008)
    assert sum(found["wins"]) == pytest.approx(1)


def test_a_game_that_fails_is_saved_as_a_record(run, write):
    complaint = run(
        "simulate", write('variant "V" of race_to_the_top\nchange landing(target) = target'), "--games", 50, status=1
    )
    assert "hill has no square" in complaint
    assert "hill has no square" in run("replay", re.search(r"gdl replay (.*)", complaint)[1], status=1)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_ctrl_c_reports_what_has_been_played():
    command = [*GDL, "simulate", "pig", "--games", str(10**12), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any("Playing pig" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, found["interrupted"]) == (130, True)
    assert 0 < found["games"] == sum(found["turns"]["histogram"].values())


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_stops_a_game_that_would_take_hours(write, monkeypatch, jobs):
    rules = """game "Slow"
players 1
limit 1000000000 turns
value total = 1
die dice = 1, 2
turn:
  roll dice
  repeat 900000 times: set total = remainder(total * 7 + 3, 99991)
end never when total < 0
"""
    order = Experiment.of(load(write(rules)), ("random",), None, 1)
    pytest.importorskip("llvmlite")
    play = Engine.play

    def play_and_interrupt(engine, job):
        if 0 in job.games:
            threading.Timer(0.2, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
        return play(engine, job)

    monkeypatch.setattr(Engine, "play", play_and_interrupt)
    with simulating.local(jobs, in_bulk=True) as workers:
        result = simulating.simulate(order, 4, workers)
    assert (result.interrupted, result.tally.games) == (True, 0)


def test_the_sheet_has_a_row_a_game_and_no_formula(run, write, tmp_path):
    found = figures(run, write(DICE, "=SUM(A1).gdl"), "--games", 300, "--csv", tmp_path / "games.csv")
    with (tmp_path / "games.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["game"]) for row in rows] == list(range(1, 301))
    assert {row["rules"] for row in rows} == {"'=SUM(A1)"}
    assert sum(int(row["score_2"]) for row in rows) / 300 == pytest.approx(found["scores"][1])
    assert sum(("3" in row["winners"]) / max(len(row["winners"].split()), 1) for row in rows) / 300 == pytest.approx(
        found["wins"][2]
    )


def test_the_page_stands_alone_and_keeps_text_as_text(run, write, tmp_path):
    run("simulate", write(DICE), "--games", 300, "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;High&lt;/b&gt; roll" in page and "<svg" in page
    assert not re.search(r"<b>|<script|src=|href=|url\(", page)


def test_a_report_never_takes_the_place_of_a_card_file(run, write):
    cards = write("this,that\nrun,walk\n", "ours.csv")
    rules = write('variant "V" of race_to_the_top\nchange Question from "ours.csv"')
    assert "left alone" in run("simulate", rules, "--csv", cards, status=2)
    assert cards.read_text() == "this,that\nrun,walk\n"


@pytest.mark.slow
def test_compare_gives_each_difference_with_its_interval(run):
    arguments = ["compare", "race_to_the_top", "race_bump", "--players", 4, "--games", 50_000, "--seed", 1]
    base, bump = json.loads(run(*arguments, "--json"))["columns"]
    longer = bump["differences"]["Length"]["turns"]
    assert longer["value"] == pytest.approx(bump["turns"]["mean"] - base["turns"]["mean"])
    low, high = longer["interval"]
    if_unpaired = 1.96 * ((8.1**2 + 9.3**2) / 50_000) ** 0.5
    assert 0 < (high - low) / 2 < 0.7 * if_unpaired
    assert re.search(r"turns +23\.\d\d \(±0\.07\) +24\.\d\d \(\+1\.\d\d ±0\.0\d\*\)", gdl(*arguments).stdout)


@pytest.mark.slow
def test_compare_varies_players_and_settings(run):
    arguments = ["switch_house", "--vary", "players=3,4", "--vary", "goal=all,rows+corners", "--games", 50, "--json"]
    columns = json.loads(run("compare", *arguments))["columns"]
    assert [(each["players"], each["settings"]["goal"].count(",")) for each in columns] == [
        (3, 3),
        (3, 1),
        (4, 3),
        (4, 1),
    ]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["compare", "pig"], "nothing to compare"),
        (["compare", "pig", "--vary", "players=2,x"], "takes numbers"),
        (["compare", "pig", "--vary", "gaol=5,6"], "Did you mean `goal`?"),
        (["simulate", "pig", "--bots", "serch"], "Did you mean `search`?"),
        (["simulate", "pig", "--bots", "no_such_module:Bot"], "cannot be loaded"),
        (["simulate", "pig", "--bots", "random,random,random", "--players", 2], "names 3 bots"),
        (["simulate", "pig", "--html", "no/such/folder.html"], "cannot be written"),
    ],
)
def test_a_wrong_call(run, arguments, complaint):
    assert complaint in run(*arguments, status=2)


def test_an_error_in_an_option_that_nobody_picks_is_reported(run, write):
    rules = """game "Rare hole"
players 1
die dice = 1 to 200
board field = grid 9 by 9
play:
  roll dice
  as players: must go
action go(a in field, b in field):
  needs 100 / (a's column + a's row + b's column + b's row + dice - 5) >= 0
  say "Gone."
"""
    assert "nothing can be divided by 0" in run("simulate", write(rules), "--games=2000", "--seed=1", status=1)


def test_a_table_that_wins_together_is_told_how_often(run, write):
    game = 'game "Together"\nplayers 2\ndie dice = 1 to 4\nplay: roll dice\nshared win lucky after play when dice > 1'
    report = " ".join(run("simulate", write(game), "--games", 2000, "--seed", 1, "--jobs", 1).split())
    share = re.search(r"won or lost together, and won ([0-9.]+)% of games", report)
    assert float(share[1]) == pytest.approx(75, abs=4) and "edge" not in report
