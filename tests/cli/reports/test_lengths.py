"""A game with no turns is measured in choices."""

import csv
import json

import pytest

NO_TURNS = """game "No turns"
players 2
setting rounds in 1 to 9 = 3
die coin = 1 to 2
each player:
  value gold in 0 to 99 = 0
play:
  repeat rounds times:
    roll coin
    as players: must take
    as players at once: must take
    as players: may splurge
action take(number in 1 to 2): set my gold = my gold + number
action splurge:
  needs my gold > 90
  set my gold = 0
win rich after play when my gold > my left's gold
"""
IN_TURNS = """game "In turns"
players 2
turn:
  must wait
  must wait
action wait: say "Hm."
end over after turn when turn_number is 9
"""
FEW = ["--games", 40, "--jobs", 1, "--seed", 1]


@pytest.mark.parametrize("engine", ["native", "reference"])
@pytest.mark.parametrize("bots", ["random", "sensible", "easy"])
def test_every_way_of_playing_counts_the_same_choices(run, write, tmp_path, monkeypatch, bots, engine):
    if engine == "reference":
        monkeypatch.setenv("GDL_ENGINE", engine)
    rows = tmp_path / "rows.csv"
    found = json.loads(run("simulate", write(NO_TURNS), *FEW, "--bots", bots, "--json", "--csv", rows))
    assert found["length"] == {"unit": "choices", "mean": 12, "sd": 0, "histogram": {"12": 40}}
    assert found["turns"] == {"mean": 0, "sd": 0, "histogram": {"0": 40}}
    assert {(row["turns"], row["choices"]) for row in csv.DictReader(rows.read_text().splitlines())} == {("0", "12")}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["simulate"], "The shortest took 12 choices"),
        (["compare", "--vary", "rounds=3,5"], "games last 20.00 choices instead of 12.00"),
        (["playtest", "--think", 2], "Sensible players always took 12 choices."),
    ],
)
def test_the_text_and_the_page_speak_of_choices(run, write, tmp_path, arguments, words):
    page = tmp_path / "page.html"
    text = " ".join(run(arguments[0], write(NO_TURNS), *arguments[1:], *FEW, "--html", page).split())
    assert "Games by their number of choices" in page.read_text("utf-8")
    for report in (text, page.read_text("utf-8")):
        assert words in report
        assert not any(each in report for each in ("0 turns", "number of turns", "turns with no choice"))


def test_a_game_with_turns_is_compared_in_choices_with_one_that_has_none(run, write):
    files = write(IN_TURNS, "turns.gdl"), write(NO_TURNS)
    first, second = json.loads(run("compare", *files, *FEW, "--json"))["columns"]
    assert (first["turns"]["mean"], first["length"]["unit"], first["length"]["mean"]) == (9, "choices", 18)
    assert {name: each["value"] for name, each in second["differences"]["Length"].items()} == {"choices": -6}


@pytest.mark.parametrize("name", ["choices", "length", "turns"])
def test_tune_finds_a_length_in_choices(run, write, name):
    output = run("tune", write(NO_TURNS), "--vary", "rounds=4,5", "--want", f"{name}=20", "--bots", "random", *FEW)
    assert "As wanted: rounds = 5." in output and "choices is 20.00" in output


def test_solve_gives_a_length_in_choices(run, write):
    assert "Mean length: 12.000000 choices" in run("solve", write(NO_TURNS))


def test_a_game_with_no_turns_and_no_choices_has_no_length(run, write, tmp_path):
    game = write('game "Toss"\nplayers 1\ndie coin = 1 to 2\nplay: roll coin\nwin heads after play when coin is 1\n')
    text = run("simulate", game, *FEW, "--html", tmp_path / "page.html")
    assert "It has no turns and no choices." in text and "100.0% " not in text
    assert "length" not in run("solve", game)
