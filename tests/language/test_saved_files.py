"""Rule files and card files as editors and spreadsheets save them."""

import re
import unicodedata

import pytest
from support import load, random_match

from gdl.diagnostics import RulesError

RULES = """game "Café race"
about "First to ten,
  by any road."
players 2
die dé = 1 to 3
each player:
  value steps = 0
turn:
  roll dé
  if dé > 1:
    must walk  # or stay
action walk:
  label "Walk {dé} to Zoë's"
  set my steps = my steps + dé - 0
win home when my steps >= 10 and my left's steps < 10
"""


def curly(text):
    return re.sub(r'"([^"]*)"', r"“\1”", text).replace("'", "’").replace(" - ", " – ")


FORMS = {
    "CRLF": RULES.replace("\n", "\r\n").encode(),
    "CR": RULES.replace("\n", "\r").encode(),
    "byte-order mark": RULES.encode("utf-8-sig"),
    "UTF-16": RULES.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian with no mark": RULES.encode("utf-16-be"),
    "Windows-1252": RULES.encode("cp1252"),
    "tabs": RULES.replace("  ", "\t").encode(),
    "trailing spaces": RULES.replace("\n", " \t\n").encode(),
    "blank lines": RULES.replace(":\n", ":\n \n\n").encode(),
    "no last newline": RULES.rstrip().encode(),
    "curly quotes": curly(RULES).encode(),
    "curly quotes in Windows-1252": curly(RULES).encode("cp1252"),
    "no-break spaces": RULES.replace(" ", "\u00a0").encode(),
    "accents as separate marks": unicodedata.normalize("NFD", RULES).encode(),
    "names in other scripts": RULES.replace("steps", "шаги").replace("home", "घर_पहुँचा").encode(),
}


def played(path):
    game = load(path)
    match = random_match(game, 1)
    about = [each.text for each in game.model.rules.about]
    return game.title, about, [move.label for move in match.record.moves], match.state.result.winners


@pytest.mark.parametrize("form", FORMS)
def test_a_rule_file_gives_the_same_game(tmp_path, write, form):
    (tmp_path / "my games").mkdir()
    (path := tmp_path / "my games" / "our race.gdl").write_bytes(FORMS[form])
    assert played(path) == played(write(RULES))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{\\rtf1 game}", "save it as plain text"),
        (b"PK\x03\x04", "save it as plain text"),
        (b'game "A"\nturn:\n    if true:\n\tend game\n', "tabs and spaces are mixed"),
        (b"", "does not say which game it is"),
    ],
)
def test_an_unclear_rule_file_is_refused_with_the_cause(tmp_path, data, cause):
    (path := tmp_path / "game.gdl").write_bytes(data)
    with pytest.raises(RulesError, match=cause):
        load(path)


CARD_GAME = """game "Cards"
players 1
piece Chance(card_text, steps in -3 to 3) from "our cards.csv"
deck cards of Chance = all
turn: end game
"""
CARDS = (("Go back, Zoë", -3), ("Hurry on", 2))
SHEETS = {
    "commas": 'card_text,steps\n"Go back, Zoë",-3\nHurry on,2\n',
    "semicolons": "card_text;steps\r\nGo back, Zoë;-3\r\nHurry on;2\r\n",
    "tabs": "card_text\tsteps\nGo back, Zoë\t-3\nHurry on\t2",
    "header in another case and order": 'STEPS, Card Text\n-3, "Go back, Zoë"\n2, Hurry on\n',
    "title": 'Our cards,\n,\ncard_text,steps\n"Go back, Zoë",-3\nHurry on,2\n',
    "separator line": "sep=;\ncard_text;steps\nGo back, Zoë;-3\nHurry on;2\n",
    "empty rows": '\ncard_text,steps\n\n"Go back, Zoë",-3\n,\nHurry on,2\n,\n\n',
    "extra columns": 'No.,card_text,by,steps,\n1,"Go back, Zoë",Al,-3,\n2,Hurry on,,2,\n3,,,,\n',
    "quoted line breaks": 'card_text,steps\n"Go back,\r\nZoë",-3\n"Hurry\non",2\n',
    "numbers as a spreadsheet shows them": "card_text;steps\nGo back, Zoë;-3,00\nHurry on;+2\n",
}


def cards_of(write, data):
    path = write(CARD_GAME)
    path.with_name("our cards.csv").write_bytes(data)
    return load(path).model.sorts[0].catalog.rows


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("sheet", SHEETS)
def test_a_card_file_gives_the_same_cards(write, sheet, encoding):
    assert cards_of(write, SHEETS[sheet].encode(encoding)) == CARDS


@pytest.mark.parametrize(
    ("sheet", "line", "cause"),
    [
        ("Hurry on,2\n", 1, "no row of this file has the heading `card_text` and `steps`"),
        ("card_text,step\nHurry on,2\n", 1, "The nearest heading is `step`"),
        ("card_text,steps,Steps\nHurry on,2,3\n", 1, "two columns are headed `steps`"),
        ("card_text,steps\n", 1, "no cards under this header"),
        ("card_text,steps\nGo back, Zoë,-3\n", 2, "Put quotes around text that has commas"),
        ('card_text,steps\nWait,0\n"Hurry on,2\nGo back,-3\n', 3, "a quote is not closed"),
        ("card_text,steps\nHurry on,\n", 2, "nothing under `steps`"),
        ("card_text,steps\nHurry on,7\n", 2, "a whole number from -3 to 3"),
        ("card_text,steps\nHurry on,1.5\n", 2, "`1.5` cannot be a card's steps"),
    ],
)
def test_an_unclear_card_file_is_refused_at_its_row(write, sheet, line, cause):
    with pytest.raises(RulesError, match=cause) as refusal:
        cards_of(write, sheet.encode())
    column = len("Hurry on,") + 1 if sheet.startswith("card_text,steps\nHurry on,") else 1  # a bad cell is pointed at
    assert f"our cards.csv:{line}:{column}: error" in str(refusal.value)
