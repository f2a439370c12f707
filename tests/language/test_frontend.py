"""The front end for tools: a lossless tree, and types, definitions and diagnostics even for a half-typed file."""

import random

import pytest
from support import ROOT

from gdl.frontend import innermost, inspect
from gdl.loading.files import Disk, bundled
from gdl.model.types import NUMBER, PLAYER, TRUTH, Piece
from gdl.source import Source
from gdl.syntax import tree as t
from gdl.syntax.parser import parse

GAME = """game "Small"
players 2
kind Color = red, blue
piece Card(color in Color)
deck cards of Card = 5 * all
each player:
  value gold = 0  # coins
  pile hand of Card
rule worth(card) = if card's color is red then (1 + (2)) else 1
turn:
  draw from cards to my hand as drawn
  must sell(drawn)
action sell(card, rival in others):
  needs rival's gold >= 0
  set my gold = my gold + worth(card)
win rich when my gold > 9
"""


class Looked:
    """What the front end makes of a text that an editor has not saved."""

    def __init__(self, folder, text):
        disk = Disk({folder / "game.gdl": text})
        self.text, self.source = text, disk.open(folder / "game.gdl")
        self.found = inspect([self.source], disk)
        self.messages = [(each.span.line, each.message) for each in self.found.diagnostics]

    def offset(self, marked):
        """`marked` is a piece of the text, with | before the character that is meant."""
        return self.text.index(marked.replace("|", "")) + marked.index("|")

    def type(self, marked):
        return self.found.types.get(innermost(self.found.types, self.source, self.offset(marked)))

    def defining_span(self, marked):
        return self.found.definitions.get(innermost(self.found.definitions, self.source, self.offset(marked)))

    def definition(self, marked):
        span = self.defining_span(marked)
        return span and (span.line, span.text)


@pytest.mark.parametrize("path", bundled().values(), ids=lambda path: path.stem)
def test_nothing_but_white_space_is_lost(path):
    source = Source(path.name, path.read_text("utf-8"))
    file, end = parse(source), 0
    for lexeme in file.lexemes:
        assert not source.text[end : lexeme.span.start].strip()
        end = lexeme.span.end
    assert not source.text[end:].strip()


def test_brackets_and_comments_are_kept():
    file = parse(Source("game", GAME))
    nodes = [node for item in file.items for node in t.walk(item) if isinstance(node, t.Expr) and node.brackets]
    assert sorted(span.text for node in nodes for span in node.brackets) == ["(1 + (2))", "(2)"]
    assert "# coins" in [lexeme.text for lexeme in file.lexemes]


def test_a_bad_line_is_a_node_and_the_rest_is_read():
    file = parse(Source("game", GAME.replace("to my hand as", "to as").replace("rich when", "rich")))
    bad = [node.span.line for item in file.items for node in t.walk(item) if isinstance(node, t.BadLine)]
    assert sorted(bad) == [each.span.line for each in file.errors] == [11, 16]
    assert [item.key for item in file.items if isinstance(item, t.Routine)] == ["the turn", "sell"]


def test_a_sound_file_gives_types_definitions_a_model_and_its_analysis(tmp_path):
    looked = Looked(tmp_path, GAME)
    assert looked.messages == []
    assert looked.found.model.players == 2 and looked.found.analysis.summaries
    assert looked.type("+ |worth(card)") is NUMBER
    assert looked.type("needs |rival") is PLAYER
    assert looked.type("gold |>= 0") is TRUTH
    assert isinstance(looked.type("as |drawn"), Piece)
    assert looked.definition("+ |worth(card)") == (9, "worth")
    assert looked.definition("+ worth(|card)") == (13, "card")
    assert looked.definition("if |card") == (9, "card")
    assert looked.definition("card's |color") == (4, "color")
    assert looked.definition("is |red") == (3, "red")
    assert looked.definition("rival's |gold") == (7, "gold")
    assert looked.definition("must |sell") == (13, "sell")
    assert looked.definition("sell(|drawn") == (11, "drawn")
    assert looked.definition("hand of |Card") == (4, "Card")
    assert looked.definition("in |others") is None


def test_a_half_typed_file_still_gives_them_and_its_other_errors(tmp_path):
    looked = Looked(tmp_path, GAME.replace(">= 0", ">=").replace("gold > 9", "glod > 9"))
    assert looked.found.model is None
    assert looked.messages == [
        (14, "this line stops early: a value should follow"),
        (16, "a player has no `glod`"),
    ]
    assert looked.type("+ |worth(card)") is NUMBER
    assert looked.definition("+ |worth(card)") == (9, "worth")


@pytest.mark.parametrize(
    ("whole", "half"),
    [
        ("value gold = 0  # coins", "value gold ="),
        ("kind Color = red, blue", "kind Color = red,"),
        ("to my hand as drawn", "to as drawn"),
        ("action sell(card, rival in others):", "action sell(card, rival in:"),
        ("players 2", "players"),
        ("win rich when my gold > 9", "win rich when"),
    ],
)
def test_what_a_bad_line_would_have_given_raises_no_more_errors(tmp_path, whole, half):
    lines = [line for line, _ in Looked(tmp_path, GAME.replace(whole, half)).messages]
    assert lines == [GAME[: GAME.index(whole)].count("\n") + 1]


def test_a_variant_leads_into_its_base(tmp_path):
    looked = Looked(tmp_path, 'variant "V" of tic_tac_toe\nbefore mark(square):\n  needs square is not sheet["b2"]\n')
    for marked in ("of |tic_tac_toe", "before |mark", "not |sheet"):
        assert looked.defining_span(marked).source.name.endswith("tic_tac_toe.gdl")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["switch_house", "race_to_the_top", "classics/hearts"])
def test_it_never_raises_wherever_the_typing_stops(tmp_path, name):
    text, rng = (ROOT / "rules" / f"{name}.gdl").read_text("utf-8"), random.Random(1)
    for _ in range(12):
        cut = rng.randrange(len(text))
        for half in (text[:cut], text[:cut] + text[text.index("\n", cut) :]):
            found = Looked(tmp_path, half).found
            assert found.model or any(each.severity == "error" for each in found.diagnostics)
