"""Card files in old encodings, and with values as people type them."""

import subprocess
import sys

import pytest
from support import load, random_match

from gdl.diagnostics import RulesError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore


@pytest.fixture
def game(write):
    def game(data, parts="text"):
        path = write(f'game "G"\nplayers 1\npiece C({parts}) from "c.csv"\npile p of C = all\nplay: say "{{p}}"\n')
        path.with_name("c.csv").write_bytes(data.encode() if isinstance(data, str) else data)
        return load(path)

    return game


def column(game, at=0):
    return [row[at] for row in game.model.sorts[0].catalog.rows]


def saved(cards, encoding):
    return "\r\n".join(["text", *cards]).encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "card"),
    [
        ("cp1252", "Zurück zur großen Brücke"),
        ("cp1251", "Пропустите один ход"),
        ("cp1250", "Zapłać złotą monetę"),
        ("cp1253", "Πήγαινε πίσω δύο θέσεις"),
        ("cp1254", "Bir kart çekin ve bağırın"),
        ("mac_roman", "Zurück zur großen Brücke"),
        ("gbk", "后退两步"),
    ],
)
def test_a_file_that_is_not_unicode_gets_a_warning_that_names_the_encoding(game, encoding, card):
    (warning,) = game(saved([card], encoding)).warnings
    assert "it is read as Windows-1252" in warning.message
    assert "UTF-8" in warning.hint and warning.span.line == 2


def test_a_file_that_cannot_be_windows_1252_is_refused_with_the_cure(game):
    with pytest.raises(RulesError, match="not readable as Windows-1252 .* save it as UTF-8"):
        game(saved(["カードをもう一枚引く"], "shift_jis"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("card", ["Axe", "é", "£5", "€", "Меч", "剣", "🎲"])
def test_unicode_is_read_rightly_with_no_warning(game, encoding, card):
    found = game(saved([card], encoding))
    assert column(found) == [card] and not found.warnings


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_at_the_end_of_a_long_file_is_read_rightly(game, encoding):
    assert column(game(saved(["a" * 500] * 1000 + ["Café"], encoding)))[-1] == "Café"


@pytest.mark.parametrize(
    "card",
    [
        "„Spaß“",
        "Café",
        "Don’t move…",
        "¿Qué año es?",
        "Gå två steg",
        "£5 – 2×",
        "Þú færð",
        "Å Ä Ö",
        "« café\xa0»",
        "½ m²",
        "Pay £20",
        "€5",
        "Déjà vu",
        "Búho",
        "Dýr",
        "POÇÕES",
        "HYPPÄÄ YLI",
        "SMÖRGÅSBORD",
    ],
)
def test_western_text_stays_windows_1252_whatever_a_detector_thinks(game, card):
    assert column(game(saved([card], "cp1252"))) == [card.replace("\xa0", " ")]


def test_utf_16_needs_no_mark_in_any_script(game):
    cards = ["一回休みですからカードをもう一枚引いてください" * 3]
    assert column(game(saved(cards, "utf-16-le"))) == cards


def test_a_file_that_is_partly_utf_8_is_warned_of_where_it_is_misread(game):
    (warning,) = game("text\nZoë\n".encode() + "Café\n".encode("cp1252")).warnings
    assert (warning.span.line, warning.span.text) == (2, "Ã«")


def test_a_rule_file_in_a_code_page_is_warned_of_and_its_record_opens_alone(tmp_path):
    (path := tmp_path / "g.gdl").write_bytes('game "Große Fahrt"\nplayers 1\nplay: say "Grüß dich"\n'.encode("cp1252"))
    game = load(path)
    assert "Windows-1252" in game.warnings[0].message
    records.write(random_match(game, 1).record, tmp_path / "g.json")
    path.unlink()
    assert restore(records.read(tmp_path / "g.json")).game.title == "Große Fahrt"


def test_csv_loads_no_workbook_library():
    code = "import sys, gdl.interpreter as i; i.Game.load('race_to_the_top'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True).stdout.split()
    assert "gdl.loading.cardfile" in modules and not {"openpyxl", "odfdo"} & set(modules)


@pytest.mark.parametrize(
    ("sheet", "cards"),
    [
        ("sep=;\ntext\nLook, then leap\n", ["Look, then leap"]),
        ('text\nLook, then leap; or not\n"Wait, then go"\n', ["Look, then leap; or not", "Wait, then go"]),
        ("text\nLeap,\n", ["Leap"]),
        ('text,by\n"Leap" ,Al\n"Say ""go"" , then go",Bo\n', ["Leap", 'Say "go" , then go']),
    ],
)
def test_commas_and_quotes_in_text(game, sheet, cards):
    assert column(game(sheet)) == cards


def price(game, separator, typed, domain="-2000000 to 2000000"):
    return column(game(f'text{separator}price\nAxe{separator}"{typed}"\n', f"text, price in {domain}"), 1)[0]


@pytest.mark.parametrize(
    ("separator", "typed", "value"),
    [
        (",", "1,000", 1000),
        (";", "1.500", 1500),
        ("\t", "1,234,567", 1234567),
        ("\t", "1.234,00", 1234),
        (";", "1\u202f500 €", 1500),
        (";", "1’500", 1500),
        (",", "12,34,567", 1234567),
        (",", "$200", 200),
        (",", "-£3.00", -3),
        (",", "($40)", -40),
        (",", "–2", -2),
        (",", "50%", 50),
        (",", "1.20E+03", 1200),
        (",", "'007", 7),
        (",", "１２", 12),
    ],
)
def test_a_number_as_it_is_typed(game, separator, typed, value):
    assert price(game, separator, typed) == value


@pytest.mark.parametrize(("separator", "typed"), [(",", "1.000"), (",", "2.125"), (";", "1,500"), ("\t", "1,000")])
def test_a_number_with_two_meanings_is_refused(game, separator, typed):
    with pytest.raises(RulesError, match="could have either decimals or thousands"):
        price(game, separator, typed)


def test_a_parts_range_can_leave_one_meaning(game):
    assert price(game, ";", "2,000", "0 to 9") == 2


@pytest.mark.parametrize("typed", ["1,5", "1-2", "2²", "½", "1 2", "(2)", "3k", "1,00,0", "1.000.0", "--1", "9" * 5000])
def test_what_is_no_whole_number_is_refused(game, typed):
    with pytest.raises(RulesError, match="cannot be a card's price"):
        price(game, ",", typed)


def test_truths_as_they_are_typed(game):
    typed = {"Yes": True, "no": False, "X": True, "": False, "TRUE": True, "0": False, "✔️": True, "FALSCH": False}
    sheet = "text,rare\n" + "".join(f"Card {at},{each}\n" for at, each in enumerate(typed))
    assert column(game(sheet, "text, rare in [true, false]"), 1) == list(typed.values())
    with pytest.raises(RulesError, match="`maybe` cannot be a card's rare"):
        game("text,rare\nAxe,maybe\n", "text, rare in [true, false]")


@pytest.mark.parametrize("heading", ["Qty.", "copies", "No. of copies", "Card count", "Anzahl"])
def test_a_column_of_copies_that_is_not_read_is_warned_of(game, heading):
    (warning,) = game(f"text,{heading}\nFarm,1\nInn,4\n").warnings
    assert warning.message == f"the column `{heading}` is not read, so each row is one card: 2 in all"


@pytest.mark.parametrize(
    ("sheet", "parts"),
    [("text,qty\nInn,4\n", "text, qty in 1 to 9"), ("text,qty\nInn,1\n", "text"), ("text,No.\nInn,4\n", "text")],
)
def test_other_columns_are_not_warned_of(game, sheet, parts):
    assert not game(sheet, parts).warnings


def test_a_row_of_totals_is_a_card_and_is_warned_of(game):
    found = game("text,price\nAxe,3\nBow,4\nTotal:,7\n")
    assert column(found) == ["Axe", "Bow", "Total:"]
    assert [each.message for each in found.warnings] == ["the last row, `Total:`, is read as a card"]
