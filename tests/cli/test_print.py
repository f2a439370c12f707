import html
import itertools
import re
from collections import Counter

import pytest
from support import gdl

from gdl.cli.printing.dice import roll_ranges
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import Match
from gdl.loading.files import bundled


@pytest.fixture
def kit(run, tmp_path, monkeypatch):
    """Without the rulebook's examples, which take seconds to play and have tests of their own."""
    monkeypatch.setattr("gdl.cli.rulebook.examples.played", lambda *_: ())

    def kit(*arguments):
        run("print", *arguments, "--out", tmp_path / "kit.html")
        return (tmp_path / "kit.html").read_text(encoding="utf-8")

    return kit


def headings(page):
    return list(map(html.unescape, re.findall(r'class="(?:sheet|cutouts)"><h2>(.*?)</h2>', page)))


@pytest.mark.parametrize("name", bundled())
def test_every_bundled_file_gives_a_page_that_stands_alone(kit, name):
    page = kit(name)
    assert "<h2>Objective</h2>" in page
    assert not re.search(r"<script|src=|href=|url\(|@import", page)


def test_the_boards_are_those_that_the_seed_deals_at_the_table(kit, run, tmp_path):
    run("play", "switch_house", "--humans", 1, "--seed", 7, "--save", tmp_path / "game.json")
    view = Match.restore(records.read(tmp_path / "game.json")).state.view()
    sheets = kit("switch_house", "--seed", 7).split('class="sheet"')[1:]
    dealt = [[size[0].upper() for size in view.look("house's size", seat).values()] for seat in range(3)]
    assert [re.findall(">([SML])<", sheet.partition('class="stock"')[0]) for sheet in sheets] == dealt


def test_the_race_has_its_cards_and_an_answer_sheet_each(kit):
    found = headings(page := kit("race_to_the_top", "--players", 4))
    assert [each for each in found if "answers" in each] == [f"Player {seat}'s answers" for seat in range(1, 5)]
    assert {"The hill", "Cards: 49 to 52 of 52", "Questions: 97 to 100 of 100"} <= set(found)
    assert page.count("cut-marks") == sum(" of " in each for each in found)
    assert not any("answers" in each for each in headings(kit("hearts")))


def test_the_rules_in_force_come_with_what_differs_first(kit):
    page = kit("race_to_the_top", "--with", "race_bump")
    assert page.index("What Bump changes") < page.index("Objective")


def test_a_large_board_is_spread_over_sheets(kit):
    assert (
        len([each for each in headings(kit("breakthrough", "--set", "columns=20")) if each.startswith("The field")])
        == 2
    )


def test_a_cards_text_stays_text(kit, write):
    write("this,that\n<script>,a&b\n", "sly.csv")
    page = kit(write('variant "V" of race_to_the_top\nchange Question from "sly.csv"'))
    assert "&lt;script&gt;" in page and "<script>" not in page


@pytest.mark.parametrize("faces", ["ab", "aabcde", "abcd", "abcdefg", "abcdefghijkl", "x" + "y" * 40])
def test_ordinary_dice_give_each_face_its_own_chance(faces):
    runs = roll_ranges(faces)
    rolls = list(itertools.product(range(1, 7), repeat=len(runs[0].first)))
    meanings = [[run.face for run in runs if run.first <= roll <= run.last] for roll in rolls]
    counts = Counter(face for (face,) in meanings if face)
    assert {face: many / counts.total() for face, many in counts.items()} == pytest.approx(
        {face: faces.count(face) / len(faces) for face in faces}
    )


TOWN = """game "Town"
players 1
piece House(name, copies in 1 to 9) from ["Farm", 5], ["Inn", 2], ["Keep", 1] called "{name}" drawn as card
die luck = 1 to 3
pile seen of House
turn: draw from cards to seen
end done when cards is empty
"""
EMPTY, FULL = "deck cards of House\n", "deck cards of House = all\n"
COPIES = "for house in House: add house's copies * house to cards"


@pytest.mark.parametrize(
    ("lines", "counts"),
    [
        (f"{EMPTY}setup:\n  {COPIES}\n  shuffle cards", [5, 2, 1]),
        (f"{FULL}setup:\n  {COPIES}", [6, 3, 2]),
        (f"{EMPTY}play:\n  {COPIES}\n  take turns", [5, 2, 1]),
        (f"{EMPTY}setup:\n  as players: must build\naction build:\n  {COPIES}", [5, 2, 1]),
        (f"{EMPTY}setup:\n  roll luck\n  for house in House: repeat luck times: add house to cards", [3, 3, 3]),
        (f"{FULL}after turn: add first(House) to seen", [7, 1, 1]),
        (f"{FULL}example more:\n  add first(House) to seen\n  expect count(seen) is 1", [1, 1, 1]),
    ],
)
def test_the_kit_has_the_pieces_that_the_game_has(kit, write, lines, counts):
    cards = kit(write(TOWN + lines)).partition('class="stock"')[2]
    assert [cards.count(f">{name}<") for name in ("Farm", "Inn", "Keep")] == counts


def test_printing_gives_the_warnings_about_a_card_file(write, tmp_path):
    write("this,that,copies\nrun,walk,4\n", "ours.csv")
    rules = write('variant "V" of race_to_the_top\nchange Question from "ours.csv"')
    assert "the column `copies` is not read" in gdl("print", rules, "--out", tmp_path / "kit.html").stderr
