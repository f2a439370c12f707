"""Sheets as designers keep them: cards in any columns, boards and arrows."""

import csv
import io

import openpyxl
import pytest
from support import load, random_match

from gdl.constants import piece_name
from gdl.diagnostics import RulesError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore

GRID = 'kind Size = s, m, l\nboard b = grid 3 by 2\neach square in b:\n  value size in Size from "s.csv"'
SPARSE = GRID.replace("Size from", "Size = none from")
OWN = GRID.replace("board b", "each player:\n  board b")
MAP = 'board b = map "Harbor" at "a1", "Mill" at "b1"\neach square in b:\n  value toll in 0 to 9 from "s.csv"'
TRACK = 'each player:\n  board b = track 1 to 2\neach square in b:\n  value toll in 0 to 9 from "s.csv"'
ARROWS = 'board b = track 1 to 9\narrows up on b from "s.csv"'
PLACED = 'piece C(name from 1, cost in 0 to 9 from 2) from "s.csv"'
COPIED = 'piece C(name from "Title") from "s.csv" copies from "Qty"'


@pytest.fixture
def game(write):
    def game(rules, sheet, players=2, variant=None):
        """A dictionary of sheets is saved as a workbook."""
        rules = rules.replace("s.csv", "s.xlsx") if isinstance(sheet, dict) else rules
        path = write(f'game "G"\nplayers {players}\n{rules}\nplay: say "Hello."\n')
        if isinstance(sheet, dict):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for name, rows in sheet.items():
                page = book.create_sheet(name)
                for row in rows:
                    page.append(row)
            book.save(path.with_name("s.xlsx"))
        else:
            write(sheet, "s.csv")
        return load(write(f'variant "V" of "game.gdl"\n{variant}\n', "v.gdl") if variant else path)

    return game


def cards(game):
    catalog = game.model.sorts[0].catalog
    return [catalog.rows[code] for code in catalog.full_set]


def warnings(game):
    return [warning.message for warning in game.warnings if "never used" not in warning.message]


def sizes(game):
    """From a1, row by row."""
    return "".join(game.model.words[code] if code >= 0 else "." for code in game.model.components[-1].initial)


@pytest.mark.parametrize(
    ("sheet", "warned"),
    [
        ("Inn,3\nMill,1\n", None),
        ("Inn;3;Rest, eat, drink\nMill;1;Grind, sift, bake\n", None),
        ("sep=|\nInn|3\n\nMill|1\n", None),
        ("Our cards\nName,Cost\nInn,3\nMill,1\n", None),
        ("Name,Price\nInn,3\nMill,1\n", None),
        ("Title,Price\nInn,3\nMill,1\n", "taken for a header"),
        ("Farm,three\nInn,3\nMill,1\n", "taken for a header"),
        ({"Notes": [["x"]], "C": [["Inn", 3], ["Mill", 1]]}, None),
        ({"One": [["Inn", 3], ["Mill", 1]], "Two": [["x"]]}, "only this first one"),
    ],
)
def test_by_position_a_row_that_may_be_a_card_is_never_dropped_in_silence(game, sheet, warned):
    found = game(PLACED, sheet)
    assert cards(found) == [("Inn", 3), ("Mill", 1)]
    assert [warned in message for message in warnings(found)] == ([True] if warned else [])


def test_by_position_a_first_row_of_text_alone_is_a_card_with_a_warning(game):
    found = game('piece C(this from 1, that from 2) from "s.csv"', "option_1,option_2\nrow,ski\n")
    assert len(cards(found)) == 2 and warnings(found) == ["this first row is read as a card"]
    assert any('`this from "option_1"`' in warning.hint for warning in found.warnings)


def test_a_total_of_the_copies_is_no_card_but_a_card_called_total_is(game):
    assert cards(game(COPIED, "Title,Qty\nInn,2\nMill,1\nTotal,3\n")) == [("Inn",), ("Inn",), ("Mill",)]
    assert cards(game(COPIED, "Title,Qty\nInn,2\nTotal,1\n")) == [("Inn",), ("Inn",), ("Total",)]


def test_a_variants_file_may_use_the_parts_names_and_have_no_copies(game, write):
    write("name\nFarm\n", "ours.csv")
    found = game(COPIED, "Title,Qty\nInn,2\n", variant='change C from "ours.csv"')
    assert cards(found) == [("Farm",)]
    assert warnings(found) == ["this file has no column `Qty`, so each row is one card"]
    assert cards(game(COPIED, "", variant='change C from ["Barn"]')) == [("Barn",)]


def test_line_breaks_are_kept_only_for_printing(game):
    rules = 'piece A(n in 1 to 2)\npiece C(name, text) of A from "s.csv" called "{name}: {text}"'
    (sort,) = game(rules, 'name,text\nKeep," 4  walls\n\n2 gold\n"\n').model.sorts
    assert (sort.trait(2, 2), sort.printed_trait(2, 2)) == ("4 walls 2 gold", "4 walls\n\n2 gold")
    assert "".join(piece_name(sort, 2)) == "Keep: 4 walls 2 gold"


@pytest.mark.parametrize(
    ("rules", "sheet", "expected"),
    [
        (GRID, "s,m,l\nl,l,s\n", "llssml"),
        (GRID, "Our board, second try\n\n;S;M;L\n;L;L;S\n", "llssml"),
        (GRID, ",a,b,c\n2,s,m,l\n1,l,l,s\n", "llssml"),
        (GRID, {"Notes": [["x"]], "Sizes": [[], [None, "s", "m", "l"], [None, "l", "l", "s"]]}, "llssml"),
        (GRID.replace("by 2", "by 2 without x where x's column is 1"), "#,m,l\n,l,s\n", ".ls.ml"),
        (SPARSE, ",,\n,m,\n", ".m...."),
        (SPARSE, ",m\n", "....m."),
        (SPARSE, "Title\n\n2\n1,,m\n", ".m...."),
        (OWN, "s,m,l\nl,l,s\n", "llssml" * 2),
        (OWN, "s,m,l\nl,l,s\nm,m,m\ns,s,s\nl,l,l\nl,l,l\n", "llssml" + "sssmmm"),
    ],
)
def test_a_grid_is_read_as_it_looks(game, rules, sheet, expected):
    found = game(rules, sheet)
    assert (sizes(found), warnings(found)) == (expected, [])


def test_too_few_boards_repeat_with_a_warning(game):
    found = game(OWN, "s,s,s\ns,s,s\n\nm,m,m\nm,m,m\n", players=3)
    assert sizes(found) == "s" * 6 + "m" * 6 + "s" * 6
    assert warnings(found) == ["this file has 2 boards for 3 players, so they repeat from the first"]


@pytest.mark.parametrize(
    ("rules", "sheet", "expected"),
    [
        (MAP, "mill,2\nHarbor,1\n", [1, 2]),
        (MAP, "Tolls\nNote,Toll,Square\nwet,1,Harbor\n,2,Mill\n", [1, 2]),
        (TRACK, "Ann\nspace,fee\n1,3\n2,4\n\nBob\nspace,fee\n1,5\n2,6\n", [3, 4, 5, 6]),
    ],
)
def test_a_track_or_map_has_a_row_for_each_square(game, rules, sheet, expected):
    assert list(game(rules, sheet).model.components[-1].initial) == expected


@pytest.mark.parametrize(
    ("rules", "sheet", "place", "words"),
    [
        (PLACED, "Farm,12\nInn,3\n", "1:6", "`12` cannot be a card's cost"),
        (PLACED, "Inn,3\nMill,\n", "2:6", "`cost in 0 to 9 from 2 else 0`"),
        (PLACED, "Inn,3\nMill,1\nFarm,2,4\n", "3:1", "this row has 3 cells, but most have 2"),
        (PLACED.replace("from 2", "from 7"), "Inn,3\n", "1:1", "no column 7"),
        (COPIED, "Titel,Qty\nInn,2\n", "1:1", '`name from 1`, or by heading: `from "Titel"`'),
        (COPIED, 'Title,Qty\n"Inn, ""old""",-1\n', "2:16", "`-1` cannot be a number of copies"),
        (COPIED, "Title,Qty\nInn,\n", "2:5", "no number of copies"),
        (COPIED, "Title,Qty\nInn,999999999999\n", "2:1", "limit of 20,000 cards"),
        (f'{COPIED}\npile p of C = C["Inne"]', "Title,Qty\nInn,1\n", "4:17", "Did you mean `Inn`?"),
        (GRID, "s,m,l\nl,x,s\n", "2:3", "`x` cannot be a square's size"),
        (GRID, "s,m,l\nl,,s\n", "2:3", "square b1 has no size"),
        (GRID, "s,m,l,s\nl,l,s\n", "1:7", "more cells than the board's 3 columns"),
        (GRID, "s,m,l\n", "1:1", "1 row has values here, but the board has 2 rows"),
        (GRID, "s,m,l\n" * 4, "3:1", "a second board starts here"),
        (GRID, "\n", "1:1", "this file is empty"),
        (GRID, {"S": [["s", "m", "l"], ["l", "x", "s"]]}, "2:5", "`x` in cell B2"),
        (SPARSE, "mm,,\n,m,\n", "1:1", "`mm` cannot be a square's size"),
        (SPARSE, "Title\n,,\n,m,\n", "3:1", "number all the rows"),
        (MAP, "Harbr,x\nMill,2\n", "1:1", "Did you mean `Harbor`?"),
        (MAP, "Mill,1\nMill,2\n", "2:1", "listed twice"),
        (MAP, "square,fee,rent\nMill,1,2\n", "1:1", "no column is headed `toll`"),
        (ARROWS, "1,4\n2,12\n", "2:3", "b has no square `12`"),
        (ARROWS, "1,4\n1,5\n", "2:1", "two arrows start on square 1"),
        (ARROWS, "1,4\n4,1\n", "1:1", "go round for ever"),
        (ARROWS, "1,4\n2\n", "2:1", "a square is missing"),
        (ARROWS, "1,2,4\n", "1:5", "more than two cells"),
    ],
)
def test_an_error_points_at_the_cell(game, rules, sheet, place, words):
    with pytest.raises(RulesError) as refusal:
        game(rules, sheet)
    assert f":{place}: error" in str(refusal.value) and words in str(refusal.value)


def test_boards_and_arrows_travel_in_a_record(game, tmp_path):
    sheets = {"size": [["s", "m", "l"], ["l", "l", "s"]], "up": [["a1", "c2"]]}
    path = tmp_path / "saved.json"
    records.write(random_match(game(f'{GRID}\narrows up on b from "s.csv"', sheets), 1).record, path)
    (tmp_path / "s.xlsx").unlink()
    opened = restore(records.read(path)).game
    assert (sizes(opened), opened.model.components[0].arrows) == ("llssml", {0: 5})


def test_the_rulebook_gives_what_the_sheets_say(game, run, tmp_path, write):
    write("a1,c2\n", "a.csv")
    write("Title,Cost,Qty\nInn,,3\n", "c.csv")
    piece = 'piece C(name from "Title", cost in 0 to 9 else 1) from "c.csv" copies from 3\npile p of C = C["Inn"]'
    game(f'{OWN}\narrows up on b from "a.csv"\n{piece}', "s,m,l\nl,l,s\n", variant='change size from "s.csv"')
    text = " ".join(run("explain", tmp_path / "v.gdl", "--exact").split())
    for words in (
        'It changes "size".',
        "Size Squares",
        "follows it to its head",
        "Inn",
    ):
        assert words in text


# Cards as designers write them


@pytest.fixture(params=["csv", "xlsx"])
def either(game, request):
    """Loads a game whose sheet is given as CSV, and is saved as that or as a workbook."""

    def either(rules, sheet):
        rows = [
            [int(cell) if cell.isdecimal() else cell or None for cell in row] for row in csv.reader(io.StringIO(sheet))
        ]
        return game(rules, sheet if request.param == "csv" else {"Sheet": rows})

    return either


def parts(game, at=1):
    """One part of every card, in words."""
    (sort,) = game.model.sorts
    return [game.wording.name(sort.traits[at].type, row[at]) for row in cards(game)]


def piece(part, more=""):
    kinds = "kind Sort = beast, tool, sea_beast\nkind Special_cost = X"
    return f'{kinds}\nboard land = map "Ash" at "a1", "Elm" at "b1"\npiece C(name, {part}) from "s.csv" {more}'


def sheet_of(cells):
    return "name,cost\n" + "".join(f'Card {at},"{cell}"\n' for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("part", "cells", "expected"),
    [
        ("0 to 9", ["2 Silver", "5 silver", "0"], ["2", "5", "0"]),
        ("-9 to 9", ["1 ruby", "-2 rubies", "+3 Rubies"], ["1", "-2", "3"]),
        ("0 to 9", ["2★", "3 ★"], ["2", "3"]),
        ("0 to 9", ["2金", "3金"], ["2", "3"]),
        ("0 to 9", ["Level 1", "Level 2"], ["1", "2"]),
        ("0 to 9 else 0", ["1 pt.", "—", "2 pts", "None"], ["1", "0", "2", "0"]),
        ("0 to 9 else none", ["1", "-", "n/a"], ["1", "none", "none"]),
        ("Sort else none", ["BEAST", "NONE", "–"], ["beast", "none", "none"]),
        ("[true, false] else none", ["-", "none"], ["false", "none"]),
        ("land else none", ["elm", "-"], ["Elm", "none"]),
        (
            "some of Sort",
            ["Beast", "", "-", "Sea Beast", "sea-beast"],
            ["beast", "nothing", "nothing", *["sea beast"] * 2],
        ),
        (
            "some of Sort",
            [f"Tool{mark}Beast" for mark in (", ", "/", "; ", " & ", " and ", " ", "\n", " — ", "、")],
            ["tool and beast"] * 9,
        ),
        ("some of Sort else [tool]", ["", "beast,"], ["tool", "beast"]),
    ],
)
def test_a_cell_means_what_its_designer_meant(either, part, cells, expected):
    found = either(piece(f"cost in {part}"), sheet_of(cells))
    assert (parts(found), warnings(found)) == (expected, [])


@pytest.mark.parametrize(
    ("part", "cells", "words"),
    [
        ("0 to 9", ["2 Silver", "3 Gold"], "another unit than `2 Silver`"),
        ("0 to 9", ["2 per player", "3"], "another unit than `3`"),
        ("0 to 9", ["2+", "3+"], "cannot be a card's cost"),
        ("0 to 9", ["1d6"], "cannot be a card's cost"),
        ("0 to 9", ["12 Silver"], "from 0 to 9"),
        ("0 to 9", ["-"], "write `cost in 0 to 9 else none`"),
        ("0 to 9 else 1", ["none"], "write `cost in 0 to 9 else none`"),
        ("Sort", ["Beast, Tool"], "write `cost in some of Sort`"),
        ("some of Sort", ["Beast, Tol"], "Did you mean `tool`?"),
        ("some of Sort", ["Beast, beast"], "has `beast` twice"),
        ("land", ["Alm"], "Give a name such as Ash or Elm."),
        ('[land["Ash"]]', ["Elm"], "Give Ash."),
    ],
)
def test_a_cell_whose_meaning_is_unknown_gets_advice(either, part, cells, words):
    with pytest.raises(RulesError) as refusal:
        either(piece(f"cost in {part}"), sheet_of(cells))
    assert words in str(refusal.value)


def test_the_advice_for_a_word_among_numbers_works(either):
    sheet, advice = (
        sheet_of(["1", "X", "-"]),
        'cost in 0 to 9 else none, special_cost in Special_cost from "cost" else none',
    )
    with pytest.raises(RulesError, match=f"`kind Special_cost = X`.*`{advice}`"):
        either(piece("cost in 0 to 9 else 0"), sheet)
    found = either(piece(advice), sheet)
    assert (parts(found), parts(found, 2)) == (["1", "none", "none"], ["none", "X", "none"])
    for cell in ("Y", "12"):
        with pytest.raises(RulesError, match=f"`{cell}`.* cannot be a card's cost"):
            either(piece(advice), sheet_of([cell]))


@pytest.mark.parametrize(
    ("rules", "sheet"),
    [
        (COPIED, "Title,Text,Qty\nTowns,,\nInn,Rest.,1\nFarms,,\nMill,,1 copy\nBarn,,-\n"),
        (COPIED, "Qty,Title\nTowns,\n1,Inn\nFarms,\n1,Mill\n"),
        (piece("text, cost in 0 to 9"), "name,text,cost\nTowns\nInn,Rest.,1\nFarms,,\nname,text,cost\nMill,Grind.,2\n"),
    ],
)
def test_rows_that_head_a_section_are_passed_over_with_a_warning(either, rules, sheet):
    found = either(rules, sheet)
    (message,) = warnings(found)
    assert [row[0] for row in cards(found)] == ["Inn", "Mill"]
    assert "`Towns`" in message and "`Farms`" in message and "taken for headings" in message


def test_a_lone_name_is_a_card_where_it_can_be_one(either):
    assert len(cards(either(piece('text else "", cost in 0 to 9 else 0'), "name,text,cost\nInn,,\nMill,Go.,1\n"))) == 2
    with pytest.raises(RulesError, match="no number of copies"):
        either(COPIED, "Title,Qty\nInn,\nMill,\nFarm,2\n")


def test_by_position_a_unit_makes_a_card_only_if_others_have_one(either):
    assert cards(either(PLACED, "Inn,3 gold\nMill,1 gold\n")) == [("Inn", 3), ("Mill", 1)]
    assert cards(either(PLACED, "Title,2 players\nInn,3\n")) == [("Inn", 3)]


TOLLS = 'board b = grid 2 by 2\neach square in b:\n  value toll in 0 to 9 = 0 from "s.csv"'


@pytest.mark.parametrize(
    "sheet",
    [
        ",a,b\n2.0,3,4\n1.0,1,0\n",
        "Row 2,3,4\nRow 1,1,-\n",
        "2.,3 gold,4 gold\n1.,1 gold,none\n",
        "Tolls\n3 gold,4 gold\n1 gold,\n",
        "2 players\nCol 1,Col 2\n3,4\n1,\n",
    ],
)
def test_a_grid_can_have_units_dashes_and_row_numbers_in_other_forms(either, sheet):
    assert list(either(TOLLS, sheet).model.components[-1].initial) == [1, 0, 3, 4]


def test_numbers_with_a_point_that_fill_a_grid_are_its_values(game):
    assert list(game(TOLLS, "2.0,4\n1.0,3\n").model.components[-1].initial) == [1, 3, 2, 4]


@pytest.mark.parametrize("sheet", ["Ours\nTitle,Price\nFarm,2\n", "Farm,2\n", "name;Price\nFarm;2\n"])
def test_a_variants_file_with_other_headings_is_read_in_order(game, write, sheet):
    write(sheet, "ours.csv")
    found = game(piece("cost in 0 to 9"), sheet_of(["1"]), variant='change C from "ours.csv"')
    assert cards(found) == [("Farm", 2)]
    assert warnings(found) == ["this file has other headings, so its columns are read in order as `name` and `cost`"]


@pytest.mark.parametrize("sheet", ["Price,name\n2,Farm\n", "Id,Title,Price\n1,Farm,2\n"])
def test_a_variants_file_in_another_order_is_refused(game, write, sheet):
    write(sheet, "ours.csv")
    with pytest.raises(RulesError, match="no row of this file has the heading"):
        game(piece("cost in 0 to 9"), sheet_of(["1"]), variant='change C from "ours.csv"')


def test_a_typed_line_break_is_printed_as_one(either):
    (sort,) = either(piece("text"), "name,text\nRain,Skip.\\nThen say yes\\no.\n").model.sorts
    assert (sort.trait(0, 1), sort.printed_trait(0, 1)) == ("Skip.\\nThen say yes\\no.", "Skip.\nThen say yes\\no.")


def test_a_card_shows_its_tags_and_leaves_out_a_part_that_it_lacks(write, run, tmp_path):
    write('name,sort,best\nOx,"Beast, Tool",NONE\n', "s.csv")
    rules = piece("sort in some of Sort, best in Sort else none")
    path = write(f'game "G"\nplayers 1\n{rules}\npile p of C = all\nplay: say "Hello."\n')
    run("print", path, "--out", tmp_path / "kit.html")
    assert ">sort beast and tool<" in (tmp_path / "kit.html").read_text(encoding="utf-8")
    assert "p: Ox" in run("play", path, answers=["1"])


def test_tags_and_squares_reach_views_records_the_rulebook_and_the_kit(write, run, tmp_path):
    write('sort,spot,qty\n"Beast, Tool",Elm,1\n,Ash,1\nTool,Ash,0\n', "s.csv")
    rules = piece("").replace("name, )", "sort in some of Sort, spot in land)")
    path = write(
        f'game "G"\nplayers 1\n{rules} copies from "qty"\npile p of C = all + [C["tool Ash"]]\n'
        "play:\n  repeat 3 times:\n    as players: must take\naction take(card in p): remove card\n"
    )
    match = random_match(game := load(path), 1)
    assert game.start().view(0).look("p")[0].traits == {"sort": ["beast", "tool"], "spot": "Elm"}
    records.write(match.record, tmp_path / "saved.json")
    assert restore(records.read(tmp_path / "saved.json")).state == match.state
    assert "sort beast and tool; spot square Elm" in " ".join(run("explain", path).split())
    run("print", path, "--out", tmp_path / "kit.html")
    assert "beast and tool Elm" in (tmp_path / "kit.html").read_text(encoding="utf-8")
