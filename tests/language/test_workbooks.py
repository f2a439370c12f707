"""Card files that are .xlsx or .ods workbooks."""

import datetime
import io
import re
import zipfile

import openpyxl
import pytest
from support import load, random_match

from gdl import limits
from gdl.diagnostics import RulesError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore
from gdl.loading.workbooks.number_formats import shown

SHEET = "xl/worksheets/sheet1.xml"
PRICED = "text, price in -9 to 5000"


def xlsx(**sheets):
    """A cell is a value, or a value and its number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, code = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(number, column, value).number_format = code
    book.save(file := io.BytesIO())
    return file.getvalue()


def packed(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def edited(data, part, old, new):
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in parts[part]
    return packed(parts | {part: parts[part].replace(old, new, 1)})


def ods(*rows, before=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "style")
    )
    content = f"""<office:document-content {spaces}><office:automatic-styles><style:style style:name="hidden">
        <style:table-properties table:display="false"/></style:style></office:automatic-styles>
        <office:body><office:spreadsheet>{before}<table:table table:name="Cards">{"".join(rows)}</table:table>
        </office:spreadsheet></office:body></office:document-content>"""
    return packed({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


def row(*cells, times=1):
    written = "".join(each if each.startswith("<table:") else cell(each) for each in cells)
    return f'<table:table-row table:number-rows-repeated="{times}">{written}</table:table-row>'


def cell(text, attributes="", note=""):
    return f"<table:table-cell {attributes}>{note}<text:p>{text}</text:p></table:table-cell>"


@pytest.fixture
def game(write):
    def game(data, parts="text", name="c.xlsx"):
        path = write(f'game "G"\nplayers 1\npiece C({parts}) from "{name}"\npile p of C = all\nplay: say "{{p}}"\n')
        path.with_name(name).write_bytes(data)
        return load(path)

    return game


def cards(game):
    return list(game.model.sorts[0].catalog.rows)


def test_an_xlsx_gives_what_its_designer_sees_and_travels_in_a_record(game, tmp_path):
    rows = [
        ["Our cards"],
        [],
        [None, "Price", "Text", "Rare"],
        [None, (1200, '#,##0 "gold"'), "Two\nlines", True],
        [None, 3.0, (datetime.date(2024, 3, 9), "d mmm yyyy"), False],
        [None, (0.25, "0%"), (7, "000"), "yes"],
        [None, "=1+1", 1984],
    ]
    data = edited(xlsx(Notes=[["Hello"]], Cards=rows), "xl/worksheets/sheet2.xml", "1+1</f>", "1+1</f><v>2</v>")
    found = game(data, f"{PRICED}, rare in [true, false]")
    expected = [("Two lines", 1200, True), ("9 Mar 2024", 3, False), ("007", 25, True), ("1984", 2, False)]
    assert cards(found) == expected and not found.warnings
    records.write(random_match(found, 1).record, tmp_path / "g.json")
    (tmp_path / "c.xlsx").unlink()
    assert cards(restore(records.read(tmp_path / "g.json")).game) == expected


def test_an_ods_gives_what_its_designer_sees(game):
    hidden = f'<table:table table:name="Old" table:style-name="hidden">{row("text", "price")}</table:table>'
    note = "<office:annotation><text:p>Too strong?</text:p></office:annotation>"
    data = ods(
        f"<table:table-header-rows>{row('Text', 'Price')}</table:table-header-rows>",
        row(
            cell('Big<text:s text:c="9999999999"/><text:a>axe</text:a>', note=note),
            cell("1.000 €", 'office:value-type="currency" office:value="1000"'),
            times=2,
        ),
        row(cell("4", 'table:number-columns-repeated="2"')),
        row('<table:table-cell table:number-columns-repeated="16384"/>', times=1048000),
        before=hidden,
    )
    found = game(data, PRICED, "c.ods")
    assert cards(found) == [("Big axe", 1000), ("4", 4)] and not found.warnings
    assert len(found.start().view().look("p")) == 3


def test_the_first_visible_sheet_with_the_headings_is_read_and_another_is_warned_of(game):
    found = game(xlsx(Hidden=[["text"], ["Old"]], Base=[["text"], ["Axe"]], More=[["text"], ["Bow"]]))
    assert cards(found) == [("Axe",)]
    assert ["[More]:1:1: warning" in str(each) for each in found.warnings] == [True]


@pytest.mark.parametrize(
    ("price", "message"),
    [
        (2.5, "`2.5` in cell B4 cannot be a card's price"),
        ((datetime.date(2024, 1, 2), "d-mmm"), "`2-Jan` in cell B4 cannot be a card's price"),
        ("#DIV/0!", "the formula in cell B4 gives #DIV/0!"),
        ("=1+1", "the formula in cell B4 has never been worked out"),
        (None, "nothing under `price` in cell B4"),
    ],
)
def test_an_error_names_the_sheet_the_row_and_the_cell(game, price, message):
    with pytest.raises(RulesError, match=message) as refusal:
        game(xlsx(Cards=[["text", "price"], ["Two\nlines", 1], [], ["Bow", price]]), PRICED)
    assert "c.xlsx[Cards]:4:" in str(refusal.value)


SMALL = xlsx(Cards=[["text"], ["Axe"]])


def with_rows(rows):
    return edited(SMALL, SHEET, "</sheetData>", f"{rows}</sheetData>")


def strict():
    """Returns the small workbook with the namespaces of Strict Open XML."""
    archive = zipfile.ZipFile(io.BytesIO(SMALL))
    usual = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
    return packed({name: re.sub(usual, rb"purl.oclc.org/ooxml/\1", archive.read(name)) for name in archive.namelist()})


@pytest.mark.parametrize(
    "padding",
    ['<row r="1048576"/>', "".join(f'<row r="{number}"><c r="XFD{number}" s="0"/></row>' for number in range(5, 99))],
    ids=["a last row", "formatted cells"],
)
def test_blanks_after_the_cards_do_not_count_against_the_limit(game, padding):
    bow = '<row r="4"><c r="A4" t="str"><f>"Bow"</f><v>Bow</v></c><c r="XFD4"/></row>'
    assert cards(game(with_rows(bow + padding))) == [("Axe",), ("Bow",)]


def merged(data, *ranges):
    listed = "".join(f'<mergeCell ref="{each}"/>' for each in ranges)
    return edited(data, SHEET, "</sheetData>", f"</sheetData><mergeCells>{listed}</mergeCells>")


def spanning(text, rows, columns=1):
    return cell(text, f'table:number-rows-spanned="{rows}" table:number-columns-spanned="{columns}"')


COVERED = "<table:covered-table-cell/>"
MERGED = {
    "c.xlsx": merged(
        xlsx(Cards=[["Our cards"], [], ["text", "price"], ["Axe", 3], ["Bow"], ["Cap", 4], [None, 5], ["Dart", 6]]),
        *("A1:B2", "B4:B5", "A6:A7", "D4:D9"),
    ),
    "c.ods": ods(
        row(spanning("Our cards", 2, 2), COVERED),
        row(COVERED, COVERED),
        row("text", "price"),
        row("Axe", spanning("3", 2)),
        row("Bow", COVERED),
        row(spanning("Cap", 2), "4"),
        row(COVERED, "5"),
        row("Dart", "6"),
    ),
}


@pytest.mark.parametrize("parts", [PRICED, "text from 1, price in 0 to 9 from 2"])
@pytest.mark.parametrize("name", MERGED)
def test_a_merged_cell_fills_every_row_that_it_covers_and_a_merged_title_is_passed_over(game, name, parts):
    found = game(MERGED[name], parts, name)
    assert cards(found) == [("Axe", 3), ("Bow", 3), ("Cap", 4), ("Cap", 5), ("Dart", 6)] and not found.warnings


@pytest.mark.parametrize(
    "data", [merged(SMALL, "A2:A4"), ods(row("text"), row(spanning("Axe", 3)), row(COVERED, times=2))], ids=MERGED
)
def test_a_merged_cell_fills_rows_below_the_last_stored_value(game, data):
    assert len(game(data).start().view().look("p")) == 3


FAR_CELLS = "".join(f'<row r="{number}"><c r="XFD{number}"><v>1</v></c></row>' for number in range(3, 99))
ALIASES = "".join(f'<sheet name="S{at}" sheetId="{at + 2}" r:id="rId1"/>' for at in range(60))
UNREADABLE = {
    "it is not a workbook; if it is CSV": lambda: b"text\nAxe\n",
    "it has a password": lambda: b"\xd0\xcf\x11\xe0",
    "it is damaged": lambda: SMALL[:-40],
    "bytes when unpacked": lambda: packed({"a.xml": b" " * (limits.WORKBOOK_BYTES + 1)}),
    "XML elements": lambda: packed({"a.xml": f"<a>{'<b/>' * limits.WORKBOOK_ELEMENTS}</a>"}),
    "levels of XML": lambda: packed({"a.xml": "<a>" * 100}),
    "XML entities": lambda: edited(SMALL, SHEET, "<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'),
    "500,000 cells; copy": lambda: with_rows(FAR_CELLS),
    "of 500,000 cells": lambda: with_rows('<row r="1048576"><c r="A1048576"><v>1</v></c></row>'),
    "10,000,000 blank rows and cells": lambda: with_rows(
        "".join(f'<row r="{number}"><c r="XFD{number}"/></row>' for number in range(3, 2000))
    ),
    "of 10,000,000 blank rows": lambda: with_rows('<row r="999999999999"/>'),
    'not as "Strict Open XML"': strict,
    "500,000 cells": lambda: ods(row(cell("a", 'table:number-columns-repeated="9999"'), times=10**9)),
    "5,000,000 characters": lambda: ods(row("a" * 1000, times=10_000)),
    "limit of 500,000 cells": lambda: merged(SMALL, "A2:A1048576"),
    "the limit of 500,000 cells": lambda: merged(SMALL, *["A2:A1000"] * 1000),
    "of 5,000,000 characters": lambda: ods(row(spanning("a" * 1000, 10**9))),
    "its sheets repeat each other": lambda: edited(
        edited(SMALL, SHEET, "<sheetData>", "<sheetData>" + " " * 500_000),
        "xl/workbook.xml",
        "</sheets>",
        ALIASES.replace(
            "<sheet ", '<sheet xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
        )
        + "</sheets>",
    ),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_broken_or_huge_workbook_is_refused_with_the_cause(game, cause):
    with pytest.raises(RulesError, match=cause):
        game(UNREADABLE[cause]())


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (2.5, "0", "3"),
        (1234.5, "[$€-407] #,##0.00", "€ 1,234.50"),
        (-5, '"$"#,##0_);[Red]\\("$"#,##0\\)', "($5)"),
        (2, "+0;-0;0", "+2"),
        (0, '0;-0;"free"', "free"),
        (0.125, "0.0%", "12.5%"),
        (12000, '0,"k"', "12k"),
        (1.5, "# ?/?", "1 1/2"),
        (12345, "0.00E+00", "1.23E+04"),
        (datetime.datetime(2024, 3, 9, 14, 5), "dd/mm/yy h:mm AM/PM", "09/03/24 2:05 PM"),
        (datetime.datetime(2024, 3, 9), "mm-dd-yy", "2024-03-09"),
        (datetime.time(0, 1, 30), "mm:ss", "01:30"),
        (datetime.timedelta(hours=26), "[h]:mm", "26:00"),
    ],
)
def test_a_number_format(value, code, text):
    assert shown(value, code) == text


@pytest.mark.parametrize("code", ["# ?/8", "?/8", "?/?", "00-000", "0-0%;(0-0%)", "##0.0E+0", '[>9]"big";0'])
def test_a_number_format_that_is_not_understood_gives_the_plain_number(code):
    assert [shown(value, code) for value in (1.5, -12345)] == ["1.5", "-12345"]
