import html
import itertools
import re
from collections import Counter

import pytest
from support import gdl, load

from gdl.cli.display.looks import Looks
from gdl.cli.printing.dice import roll_ranges
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore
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
    return list(map(html.unescape, re.findall(r'class="(?:sheet|cutouts|cards faces)"><h2>(.*?)</h2>', page)))


QUICK = {"yacht"}


@pytest.mark.parametrize(
    "name", [pytest.param(each, marks=() if each in QUICK else pytest.mark.slow) for each in bundled()]
)
def test_every_bundled_file_gives_a_page_that_stands_alone(kit, name):
    page = kit(name)
    assert "<h2>Objective</h2>" in page
    assert not re.search(r"<script|src=|href=|url\(|@import", page)


def test_the_boards_are_those_that_the_seed_deals_at_the_table(kit, run, tmp_path):
    run("play", "switch_house", "--humans", 1, "--seed", 7, "--save", tmp_path / "game.json")
    view = restore(records.read(tmp_path / "game.json")).state.view()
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
    rules = write(
        'game "G"\nplayers 1\npiece Q(this, that) from "ours.csv"\ndeck d of Q = all\nturn: shuffle d\nend over when turn_number > 1\n'
    )
    assert "the column `copies` is not read" in gdl("print", rules, "--out", tmp_path / "kit.html").stderr


def drawings(page, kind):
    return re.findall(rf'class="{kind}"><h2>.*?</h2>(<svg.*?)</section>', page)


def millimeters_to_a_unit(svg):
    units, width = re.match(r'<svg viewBox="\S+ \S+ (\S+) .*? width="([\d.]+)mm"', svg).groups()
    return float(width) / float(units)


def test_a_pyramid_is_the_size_of_its_outline_and_has_its_letter(kit):
    page = kit("switch_house")
    triangle = r'scale\(([\d.]+)\)"><path d="M0 -?\d+L(\d+) 40H.*?>([SML])[a-z]?</text>'
    outlines, pyramids = (
        {
            letter: 2 * int(half) * float(scale) * millimeters_to_a_unit(svg)
            for scale, half, letter in re.findall(triangle, svg)
        }
        for svg in (drawings(page, "sheet")[0], drawings(page, "cutouts")[0])
    )
    assert set(pyramids) == set("SML")
    assert pyramids == pytest.approx(outlines, abs=0.1)


def test_cards_are_poker_size_and_each_has_a_back_behind_it(kit):
    page = kit("kuhn_poker")
    (faces,), (backs,) = drawings(page, "cards faces"), drawings(page, "cards backs")
    laid = r"translate\(([\d.]+) ([\d.]+)\) rotate\((-?90)\) scale\(([\d.]+) ([\d.]+)\)"
    front, back = ([tuple(map(float, each)) for each in re.findall(laid, side)] for side in (faces, backs))
    assert len(front) == 3 and millimeters_to_a_unit(faces) == millimeters_to_a_unit(backs) == 1
    assert 'width="98" height="138"' in faces
    assert (98 * front[0][3], 138 * front[0][4]) == pytest.approx((63, 88), abs=0.01)
    assert [(176 - x, y, -angle, *scale) for x, y, angle, *scale in front] == back
    assert "The last 2 pages are cards" in page


PROMOTION = """game "Crowns"
players 1
kind Role = man, king, queen
piece Man(role in Role)
board field of Man = grid 4 by 4
setup:
  for square in field's rows[1]: add Man(man) to square
  add Man(queen) to field["a2"]
turn: must crown
action crown(square in field, role in ROLES):
  needs square is not empty
  set square's piece's role = role
end done when turn_number > 3
"""


@pytest.mark.parametrize(
    ("roles", "contents"),
    [("[queen]", "men (5) and spare men (1)"), ("[king]", "men (5) and spare men (5)"), ("Role", "men (18).")],
)
def test_pieces_that_are_only_changed_into_others_get_spares(kit, write, roles, contents):
    assert contents in kit(write(PROMOTION.replace("ROLES", roles)))


@pytest.mark.slow
def test_chess_has_one_set_of_men(kit):
    assert "men (32) and spare men (8)" in kit("chess")


def test_pits_come_with_their_seeds(kit):
    assert "Seeds: 1 to 36 of 36" in headings(kit("kalah", "--set", "seeds_per_pit=3"))


def test_a_card_that_is_written_on_is_drawn_with_the_new_words(write):
    game = load(
        write(
            'game "Notes"\nplayers 1\npiece Note(title, body) from ["Tea", "At four"] called "{title}"\n'
            "stack notes of Note = all\nturn: write on notes' top\nend done when turn_number > 2\n"
            'look Note(note) = text("Says: {note\'s body}")\n'
        )
    )
    looks, (notes,) = Looks(game), game.model.components
    assert looks.piece(notes, 0).text == "Says: At four"
    game.wording.write_on(notes.sort, 0, {"body": "At five"})
    assert looks.piece(notes, 0).text == "Says: At five"
    game.wording.write_on(notes.sort, 0, {"title": "Lunch"})
    assert (looks.piece(notes, 0).name, looks.piece(notes, 0).text) == ("Lunch", "Says: At four")
