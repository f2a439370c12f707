"""Figures for each player or word, and what `simulate` and `compare` say in words."""

import csv
import json
import re

import pytest

from gdl.interpreter import Game, RulesError

GAME = """game "Pips"
players 3
setting rounds in 1 to 9 = 1
kind Size = low, high
die dice = 1 to 6
value taken = 0
each player:
  value pips = 0
  value place = 0
first player at random
play: take turns until taken is 3 * rounds
turn:
  roll dice
  set taken = taken + 1
  set my pips = dice
  set my place = taken
  may boast
action boast: set my pips = my pips + 10
score = my pips
rule rolled(player) = remainder(player's pips, 10)
rule size_of(player) = if rolled(player) > 4 then high else low
figure came(player in players) = player's place
figure rolls(size in Size) = count(each player in players where size_of(player) is size)
figure six(player in players) = rolled(player) is 6 when size_of(player) is high
figure never = 1 / (taken - taken) when taken is 0
"""


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """A few games take less time to interpret than to compile."""
    monkeypatch.setenv("GDL_ENGINE", "reference")


@pytest.mark.parametrize("engine", ["reference", "native"])
def test_figures_go_by_turn_order_and_leave_out_games(run, write, tmp_path, monkeypatch, engine):
    monkeypatch.setenv("GDL_ENGINE", engine)
    flags = ["--games", 900, "--jobs", 1, "--seed", 1, "--json", "--csv", tmp_path / "games.csv"]
    found = json.loads(run("simulate", write(GAME), *flags))["figures"]
    assert [found[f"came.{place}"]["interval"] for place in (1, 2, 3)] == [[1, 1], [2, 2], [3, 3]]
    assert [found["rolls.low"]["value"], found["rolls.high"]["value"]] == pytest.approx([2, 1], abs=0.1)
    assert found["six.2"]["value"] == pytest.approx(1 / 2, abs=0.1)
    assert found["six.2"]["games"] == pytest.approx(300, abs=50)
    assert found["never"] == {"value": None, "interval": [None, None], "games": 0}
    rows = list(csv.DictReader((tmp_path / "games.csv").read_text("utf-8").splitlines()))
    assert {(int(row["score_2"]) % 10, row["figure_six.2"]) for row in rows} == {
        *((pips, "") for pips in range(1, 5)),
        (5, "0"),
        (6, "1"),
    }


def test_a_variant_changes_the_formula_and_keeps_the_condition(run, write):
    write(GAME)
    variant = write('variant "V" of "game.gdl"\nchange six(who) = base or rolled(who) is 5', "variant.gdl")
    found = json.loads(run("simulate", variant, "--games", 60, "--jobs", 1, "--seed", 1, "--json"))["figures"]["six.1"]
    assert found["value"] == 1 and found["games"] < 40


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("figure x(player) = 1", "say what `player` goes through"),
        ("figure x(a in Size, b in Size) = 1", "at most one part"),
        ("figure x(player in [players[1]]) = 1", "for all the players"),
        ("figure x(number in 1 to 1000) = number", "at most 200"),
        ("figure x(number in 1 to taken) = number", "taken"),
        ("figure x(size in Size) = size", "a number"),
        ("figure x = 1 when taken", "true or false"),
    ],
)
def test_a_mistaken_figure_is_named(write, line, complaint):
    with pytest.raises(RulesError, match=complaint):
        Game.load(write(f"{GAME}{line}\n"))


def test_random_play_is_called_so_and_scores_go_by_bot(run, write, tmp_path, monkeypatch):
    write("class Loud:\n    def choose(self, view, options, sample):\n        return options[0]\n", "loud.py")
    monkeypatch.chdir(tmp_path)
    flags = [write(GAME), "--games", 150, "--jobs", 1, "--seed", 1]
    said = " ".join(run("simulate", *flags).split())
    assert "gdl playtest" in said and '0 games counted for "never"' in said
    said = run("simulate", *flags, "--bots", "loud:Loud,random")
    assert "gdl playtest" not in said and "Scores by bot" in said
    found = json.loads(run("simulate", *flags, "--bots", "loud:Loud,random", "--json"))
    assert found["scores_by_bot"] == pytest.approx([13.5, 8.5, 8.5], abs=1.3)


def test_a_comparison_says_what_changed_and_shares_its_bars(run, write, tmp_path):
    flags = ["--games", 60, "--jobs", 1, "--seed", 1]
    said = run("compare", write(GAME), "--vary", "rounds=1,2", *flags, "--html", tmp_path / "page.html")
    assert "With rounds=2, against rounds=1, games last 6.00 turns instead of 3.00" in said
    bars = re.findall(r"^ +(\d+) +([\d.]+)% [█#]* +([\d.]+)%", said, re.MULTILINE)
    assert bars == [("3", "100.0", "0.0"), ("4", "0.0", "0.0"), ("5", "0.0", "0.0"), ("6", "0.0", "100.0")]
    assert "games last 6.00 turns" in (tmp_path / "page.html").read_text("utf-8")
    same = write('variant "V" of "game.gdl"\nafter boast: say "Ha."', "same.gdl")
    [sentence] = json.loads(run("compare", tmp_path / "game.gdl", same, *flags, "--json"))["summary"]
    assert "nothing changed" in sentence
