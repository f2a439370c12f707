"""The games in `planted/` each have one thing wrong, or nothing. A playtest has to find that, and nothing else."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import load

from gdl.interpreter.engines.protocol import SCORES, WINNERS
from gdl.interpreter.studies.batches import Experiment
from gdl.interpreter.studies.playtest.leads import STAGES, Course, Leads, leads_in
from gdl.interpreter.studies.playtest.observations import watch
from gdl.interpreter.studies.playtest.things import things_of
from gdl.interpreter.studies.playtest.yardstick import Yardstick

PLANTED = Path(__file__).with_name("planted")
SMALL = ["--think", 2, "--jobs", 1]
TOLD_TO_LOSE = """game "Modesty"
players 2
each player:
  value gold = 0
turn: must work, rest
action work: set my gold = my gold + 1
action rest: say "{me} rests."
shared win richest after turn when turn_number is 30 and my gold is max(players' gold)
bot score = 0 - my gold
"""
PLACES = """game "<b>Places</b>"
players 2
piece Mark(owner in players)
piece Gem(worth in 1 to 2) called "<i>{worth}"
board field of Mark = grid 2 by 1
board road = track 0 to 3
stack bag of Gem = Gem(1), Gem(2)
each player:
  pile purse of Gem
  token pawn on road = 0
turn:
  draw from bag to my purse as gem
  move my pawn to gem's worth
  must mark
action mark(square in field):
  needs square is empty and square's column is count(field's pieces) + 1
  add Mark(me) to square
win rich when bag is empty and count(field's pieces) is 2 and my pawn is 2
"""


def playtest(run, name, games, *flags, seed=1):
    return json.loads(run("playtest", PLANTED / name, "--games", games, "--seed", seed, "--json", *SMALL, *flags))


def found_in(report):
    return {(finding["kind"], *finding["subjects"]) for finding in report["findings"]}


@pytest.mark.slow
def test_it_finds_an_overpowered_card_and_a_useless_action(run):
    report = playtest(run, "overpowered.gdl", 1200, "--with", PLANTED / "useless.gdl")
    assert found_in(report) == {("too_strong", "amber"), ("goes_with_winning", "amber"), ("useless", "whistle")}
    assert report["skill"]["matters"] is True
    assert report["actions"]["work"]["forbidden"]["effect"] == "worse"
    assert (
        report["actions"]["whistle"]["per_game"] + report["actions"].get("decline", {"per_game": 0})["per_game"] == 10
    )


def test_a_game_of_luck_is_called_so_although_winners_open_more_doors(run):
    report = playtest(run, "luck.gdl", 1200)
    assert found_in(report) == {("luck",), ("unfair", "1st")}
    assert report["skill"]["matters"] is False
    assert report["turns"]["mean"] == pytest.approx(report["random"]["turns"]["mean"], abs=0.3)
    assert report["actions"]["open"]["result"]["value"] > 1 / 3


@pytest.mark.slow
def test_it_stays_quiet_about_a_sound_game(run):
    assert sum(bool(playtest(run, "fair.gdl", 2000, seed=seed)["findings"]) for seed in range(20)) <= 2


@pytest.mark.slow
def test_it_finds_a_card_that_is_never_worth_it_and_an_action_that_always_is(run):
    found = found_in(playtest(run, "lopsided.gdl", 2000))
    assert {("never_worth_it", "salt"), ("too_strong", "gamble"), ("never_offered", "retire")} <= found


@pytest.mark.slow
def test_the_split_changes_nothing(run):
    one, two = (playtest(run, "luck.gdl", 600, "--jobs", jobs) for jobs in (1, 2))
    for report in (one, two):
        del report["seconds"], report["random"]["seconds"]
    assert one == two


@pytest.mark.slow
def test_a_cluster_gives_the_same_findings_and_settings(run):
    distributed = pytest.importorskip("distributed")
    playing = ["playtest", PLANTED / "luck.gdl", "--games", 400, "--think", 2]
    tuning = ["tune", "pig", "--vary", "goal=10..12", "--want", "turns=7", "--bots", "random", "--games", 200]
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as there:
        for call, key in ((playing, "things"), (tuning, "best")):
            places = (["--jobs", 1], ["--cluster", there.scheduler_address])
            local, remote = (json.loads(run(*call, "--seed", 1, "--json", *place))[key] for place in places)
            assert local == remote


def test_cards_and_squares_are_read_off_choices_and_states(write, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    experiment = Experiment.of(load(write(PLACES)), ("sensible",) * 2, None, 1)
    seen = watch(experiment, Yardstick(2, False, True, False, True), False, range(3)).observations
    things = things_of(experiment.game)
    found = {
        (things.families[at[0]].name, things.name(at)): (uses.times, uses.mean / 2) for at, uses in seen.uses.items()
    }
    won, lost = (3, 1), (3, 0)
    assert found == {
        ("", "mark"): (6, 0.5),
        **{("mark", "a1"): won, ("mark", "b1"): lost, ("field", "a1"): won},
        **{("purse", "<i>2"): won, ("purse", "<i>1"): lost, ("pawn", "2"): won, ("pawn", "1"): lost},
    }


def test_users_text_stays_text_and_few_games_bring_no_verdict(run, write, tmp_path, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    said = run("playtest", write(PLACES), "--games", 8, *SMALL, "--html", tmp_path / "page.html")
    assert "too few games" in said and "Nothing stands out" in said
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "&lt;b&gt;Places" in page and "&lt;i&gt;2" in page and "<b>" not in page and "<i>" not in page


def test_a_game_that_never_ends_is_reported(run, write, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    endless = write(
        'game "G"\nplayers 2\nlimit 5 turns\nvalue n = 0\nturn: may wait\naction wait: set n = 0\nwin w when n is 1'
    )
    assert "No game among sensible players came to an end" in run("playtest", endless, "--games", 4, *SMALL)


def test_bots_that_are_told_to_lose_bring_no_other_finding(run, write):
    report = playtest(run, write(TOLD_TO_LOSE), 200)
    assert found_in(report) == {("bots_cannot_play",)}
    assert "bot score" in report["findings"][0]["text"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("draft.gdl", ["pear=9", "plum=-4"], {("too_strong", "pear"), ("never_worth_it", "plum")}),
        ("draft.gdl", [], set()),
        ("workshop.gdl", ["loom=4"], {("too_strong", "loom")}),  # beside it, every other card loses the game alike
        ("workshop.gdl", ["kiln=-3"], {("never_worth_it", "kiln")}),
        ("workshop.gdl", [], set()),
        ("duel.gdl", ["frost=7", "spark=-3"], {("too_strong", "ice"), ("never_worth_it", "bolt")}),
        ("duel.gdl", [], set()),
        ("garden.gdl", [], {("too_strong", "turnip")}),
    ],
)
def test_each_card_is_tried_beside_its_like(run, name, settings, expected):
    report = playtest(run, name, 480, *(f"--set={each}" for each in settings))
    cards = {card["name"] for card in report["cards"]}
    found = {each for each in found_in(report) if cards.intersection(each[1:])}
    assert {each for each in found if not (expected and each[0].startswith("goes_with"))} == expected


def test_where_everyone_always_wins_the_score_is_the_yardstick():
    rows = np.zeros((2, SCORES + 1), np.int32)
    rows[:, WINNERS] = 1
    assert not Yardstick.of(rows, 1).varies
    rows[:, SCORES] = 5, 9
    assert Yardstick.of(rows, 1).outcomes(rows).tolist() == [[5], [9]]


@pytest.mark.parametrize(
    ("rounds", "winners", "sides", "changes"),
    [([1, 1], 1, None, 0), ([1, 2, 1], 2, None, 3), ([1, 3, 1], 1, None, 0), ([1, 4, 2], 5, (5, 10), 2)],
)
def test_changes_of_lead_are_counted(rounds, winners, sides, changes):
    leads = Leads()
    leads.add_game([1] * len(STAGES) + rounds, winners, sides)
    assert leads.changes == {changes: 1}


@pytest.mark.parametrize(("tells", "expected"), [(True, 1), (False, 0.5)])
def test_the_forecast_finds_a_feature_that_tells_and_learns_nothing_from_noise(tells, expected):
    rng, courses = np.random.default_rng(1), []
    for winner in rng.integers(2, size=300).tolist():
        features = rng.normal(size=(2, 40)).astype(np.float32)
        features[winner, -1] += 10 * tells
        courses.append(Course.of([features] * 10, 1 << winner, [1, 40]))
    assert leads_in(courses, 2, False).leader_wins(5).share().value == pytest.approx(expected, abs=0.08)
