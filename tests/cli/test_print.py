import html
import itertools
import re
from collections import Counter

import pytest

from gdl.cli.printing.dice import roll_ranges
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import Match
from gdl.loading.files import bundled


@pytest.fixture
def kit(run, tmp_path):
    def kit(*arguments):
        run("print", *arguments, "--out", tmp_path / "kit.html")
        return (tmp_path / "kit.html").read_text(encoding="utf-8")

    return kit


def headings(page):
    return list(map(html.unescape, re.findall(r'class="(?:sheet|cutouts)"><h2>(.*?)</h2>', page)))


@pytest.mark.parametrize("name", bundled())
def test_every_bundled_file_gives_a_page_that_stands_alone(kit, name):
    page = kit(name)
    assert "<h2>About " in page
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
    assert page.index("What Bump changes") < page.index("About Race to the Top")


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
