"""What the language server answers, without the protocol."""

import random
import re

import openpyxl
import pytest
from editing import GAME, VARIANT, edited, offset_of
from lsprotocol import types as lsp

from gdl.cli.editor import completion, hover, outline, problems, renaming
from gdl.cli.editor.workspace import Workspace
from gdl.loading.files import BUNDLED, bundled
from gdl.references import SymbolRole
from gdl.syntax import tree as t

EVERYWHERE = lsp.Range(lsp.Position(0, 0), lsp.Position(9999, 0))
LINES = {}


class Desk:
    """A folder with a game and a variant of it on the disk."""

    def __init__(self, folder):
        self.folder, self.workspace = folder.resolve(), Workspace()
        self.workspace.folders, self.workspace.lines = [self.folder], LINES
        self.save(game=GAME, dear=VARIANT)

    def save(self, **texts):
        for name, text in texts.items():
            (self.folder / f"{name}.gdl").write_bytes(text.encode())

    def open(self, text, name="game"):
        path = self.folder / f"{name}.gdl"
        self.workspace.put(path, path.as_uri(), text)
        return self.workspace.document(path)

    def at(self, marked, text=GAME, name="game"):
        document = self.open(text, name)
        return document, offset_of(document.source.text, marked)

    def complete(self, text, name="game"):
        return [item.label for item in completion.completions(self.open(text.replace("|", ""), name), text.index("|"))]

    def rename(self, new, *where):
        changes = renaming.rename(*self.at(*where), new).changes
        paths = {path.as_uri(): path for path in (*self.folder.glob("*.gdl"), *self.workspace.texts)}
        return {paths[uri].stem: edited(self.workspace.text(paths[uri]), edits) for uri, edits in changes.items()}

    def problems(self, text, name="game"):
        document = self.open(text, name)
        return [
            (each.range.start.line + 1, each.message)
            for each in problems.published(document, problems.found_in(document))
        ]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


# Errors and fixes


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("my gold > 9", "my glod > 9"),
        ("must sell(", "must sel("),
        ("  draw from", "  drwa from"),
        ("is red then", "is redd then"),
        ("{me} has", "{you} has"),
        ("hand of Card", "hand of card"),
    ],
)
def test_did_you_mean_is_a_fix(desk, right, wrong):
    text = GAME.replace(right, wrong)
    [fix] = problems.fixes(desk.open(text), EVERYWHERE)
    assert edited(text, *fix.edit.changes.values()) == GAME


def test_a_fix_keeps_its_quotes(desk):
    text = VARIANT.replace("game.gdl", "gmae.gdl")
    [fix] = problems.fixes(desk.open(text, "dear"), EVERYWHERE)
    assert edited(text, *fix.edit.changes.values()) == VARIANT


def test_an_error_in_another_file_is_shown_at_its_cause_here(desk):
    assert desk.problems(VARIANT, "dear") == []
    [(line, message)] = desk.problems('variant "V" of "game.gdl"\n\nremove worth\n', "dear")
    assert line == 3 and message.startswith("game.gdl, line 27: `worth` has been removed")
    desk.open(GAME.replace("> 9", ">"))
    assert [line for line, _ in desk.problems(VARIANT, "dear")] == [1]


def test_a_part_is_checked_in_a_game_that_uses_it(desk):
    part = "rule bonus = my gold + 1\n"
    assert "does not say which game" in desk.problems(part, "extra")[0][1]
    desk.save(game=GAME.replace("my gold > 9", "bonus > 9") + 'use "extra.gdl"\n')
    assert desk.problems(part, "extra") == []
    assert desk.problems(part.replace("gold", "glod"), "extra") == [(1, "a player has no `glod`\nDid you mean `gold`?")]
    for path in (*bundled("parts").values(), *bundled("any_game").values()):
        assert problems.found_in(desk.workspace.document(path)) == []


# Completion


@pytest.mark.parametrize(
    ("line", "wanted", "unwanted"),
    [
        ("  set my |", "gold hand left seat", "cards worth"),
        ("  set rival's go|", "gold hand", "price"),
        ("  if card's |", "color price", "gold row"),
        ("  say \"{rival's |", "gold", "price"),
        ('  say "a {count(|} b"', "cards card rival", "sell"),
        ('  let x = stalls["a1"]\'s |', "price piece row", "gold"),
        ("  let x = [a| for apple in cards]", "apple", "amount"),
        ("  needs (some other in others has |", "other rival card worth count red my", "amount drawn sell"),
        ("  do |", "earn", "sell worth"),
        ("  may sell(card), |", "sell", "earn"),
        ("  end |", "turn earn game", "worth"),
        ("  |", "set draw needs if", "gold piece"),
        ("  move card |", "to from", "gold"),
        ("  let |", "", "gold cards"),
        ('  say "go|', "", "gold cards if"),
        ("  # my |", "", "gold if"),
        ("pile spare of |", "Card", "Color cards"),
        ("token pawn on |", "stalls", "cards"),
        ("always fair after |", "sell earn turn play", "worth"),
        ("look stalls = plain, |", "checkered symbol", "gold"),
        ("about |", "sell worth", "red"),
        ("use |", "playing_cards knockout", "pig"),
        ("ru|", "rule win each", "set gold"),
    ],
)
def test_completion_on_a_half_typed_line(desk, line, wanted, unwanted):
    labels = set(desk.complete(GAME.replace("step earn", f"{line}\nstep earn")))
    assert set(wanted.split()) - labels == set() == set(unwanted.split()) & labels


@pytest.mark.parametrize(
    ("line", "wanted", "unwanted"),
    [
        (
            "change |",
            ["worth", "gold", "turn", "sell", "stalls's price", "Color", "players", "rich"],
            ["stalls", "red"],
        ),
        ("change stalls's |", ["price"], ["gold"]),
        ("before |", ["sell", "earn", "turn", "setup"], ["worth", "gold"]),
        ("replace rule |", ["worth"], ["sell"]),
        ("remove |", ["three", "sell", "red", '"they are in debt" from sell'], ["count"]),
        ("remove three, |", ["sell"], ["count"]),
        ("remove red from |", ["Color"], ["worth"]),
        ("change rich = |", ["base", "worth", "my gold"], ["sell"]),
    ],
)
def test_completion_of_what_a_variant_can_change(desk, line, wanted, unwanted):
    labels = set(desk.complete(f"{VARIANT}{line}", "dear"))
    assert set(wanted) - labels == set() == set(unwanted) & labels


def test_completion_needs_no_sound_title(desk):
    assert "switch_house" in desk.complete('variant "V" of |')
    assert "earn" in desk.complete(GAME.replace('game "Market"', 'game "Mar').replace("do earn", "do e|arn"))


# Hover, definitions and the outline


def test_hover_gives_the_type_and_the_rules_words(desk):
    def told(*where):
        return hover.hover(*desk.at(*where)).contents.value

    for text in (GAME, GAME.replace("> 9", ">")):
        about = told("earn(wor|th", text)
        assert "rule worth(card) = if" in about and "**Type:** a number" in about
        assert "What a card sells for." in about
    assert "is red: the card's price.\n- Otherwise: 1." in told("earn(wor|th")
    assert "**Type:** a player" in told("needs |rival")
    assert "**Type:** a Card" in told("as drawn|")
    assert "change worth(item) = base" in told("change |worth", VARIANT, "dear")
    assert "The number of" in told("|count", GAME.replace("my gold > 9", "count(cards) > 9"))
    assert r"!\[a\](b) \<i\>" in told("rule |worth", GAME.replace("What a", "![a](b) <i>"))
    assert hover.hover(*desk.at("# Go|ods")) is None


def test_definitions_need_no_types(desk):
    def line(marked, text, name="game"):
        document, offset = desk.at(marked, text, name)
        definitions = document.inspection.definitions
        return definitions[document.around(definitions, offset)].line

    assert line("needs |buyer", VARIANT, "dear") == 4
    assert line("stalls's |price", VARIANT, "dear") == 14
    assert line("item's |price", VARIANT, "dear") == 7
    assert line("x's |gold", GAME + "rule idle(x) = x's gold\n") == 11
    assert line("= |x's", GAME + "rule idle(x) = x's gold\n") == 34


def test_the_outline_has_the_files_sections(desk):
    players, goods, trade = outline.outline(desk.open(GAME.replace("> 9", ">")))
    assert [each.name for each in (players, goods, trade)] == ["players", "Goods", "Trade"]
    assert [(each.name, each.range.end.line + 1) for each in trade.children[:2]] == [("turn", 24), ("sell", 27)]
    assert [each.detail for each in outline.outline(desk.open(VARIANT, "dear"))] == ["change", "change", "before"]


@pytest.mark.parametrize(
    "name", ["switch_house", "race_pocket_card", "hearts", "kalah", "battleship", "harbor_fair", "hill_towns"]
)
def test_the_trees_alone_resolve_names_as_the_checker_does(desk, name):
    inspection = desk.workspace.document(bundled()[name]).inspection
    symbols = inspection.references.symbols
    edits = [item for file in inspection.trees.values() for item in file.items if isinstance(item, t.Edit)]
    in_edits = {node.span for edit in edits for node in t.walk(edit)}
    for use, definition in inspection.checked.context.annotations.definitions.items():
        if use.text.isidentifier() and not (use in in_edits and symbols[use].role is SymbolRole.LOCAL):
            assert symbols[use] is symbols[definition], use


# Renaming


@pytest.mark.parametrize("old", ["gold", "worth", "sell", "stalls", "Card", "color", "red", "amount", "drawn"])
def test_renaming_reaches_every_use_in_a_game_and_its_variants(desk, old):
    def expected(text):
        return re.sub(rf"\b{old}\b", "ёж", text)

    offset = re.search(rf"\b{old}\b", GAME).start()
    texts = {"game": GAME, "dear": VARIANT} | desk.rename("ёж", f"{GAME[offset - 9 : offset]}|{old}")
    assert texts == {"game": expected(GAME), "dear": expected(VARIANT)}


def test_renaming_tells_apart_things_with_one_name(desk):
    texts = desk.rename("cost", "item's |price", VARIANT, "dear")
    assert texts["dear"] == VARIANT.replace("item's price", "item's cost")
    assert texts["game"] == re.sub(r"(, |\{|card's )price", r"\1cost", GAME)
    assert desk.rename("rent", "value |price")["game"] == re.sub(r"(value |\]'s )price", r"\1rent", GAME)
    assert desk.rename("who", "|buyer):", VARIANT, "dear") == {"dear": VARIANT.replace("buyer", "who")}
    assert desk.rename("who", "|rival in") == {"game": GAME.replace("rival", "who")}


def test_renaming_reaches_replacements_and_removals_but_no_other_game(desk):
    other = 'variant "O" of "game.gdl"\nreplace rule worth(x) = 2\nrule idle(y) = worth(y)\nintended worth because "so"\nabout worth "Two."\n'
    desk.save(other=other, own=GAME.replace("Market", "Fair use"))
    desk.save(user='variant "U" of "game.gdl"\nuse "part.gdl"\n', part="figure best = worth(first(Card))\n")
    texts = desk.rename("value_of", "rule |worth")
    assert set(texts) == {"game", "dear", "other", "part"} and texts["other"] == other.replace("worth", "value_of")


def test_renaming_leaves_the_words_of_a_look_alone(desk):
    looks = 'look stalls = points\nlook Card(card) = color("{card\'s color}")\n'
    assert desk.rename("hue", "Card(|color", GAME + looks)["game"].endswith(looks.replace("s color", "s hue"))
    text = (GAME + looks).replace("stalls", "points")
    assert "look shops = points\n" in desk.rename("shops", "board |points", text)["game"]


def test_renaming_counts_columns_as_the_editor_does(desk):
    text = "\ufeff" + GAME.replace("{me} has", "🎲 e\u0301 {me} has").replace("\n", "\r\n")
    variant = VARIANT.replace("< 50", '< 50 else "e\u0301🎲{my gold}"')
    desk.save(dear=variant)
    assert desk.rename("coins", "{my |gold}", text) == {
        "game": text.replace("gold", "coins"),
        "dear": variant.replace("gold", "coins"),
    }


@pytest.mark.parametrize(
    ("marked", "new", "addition", "why"),
    [
        ("in |others", "rest", "", "not one of the language's own"),
        ("|turn:", "go", "", "a word of the language"),
        ("value |gold", "two words", "", "cannot be a name"),
        ("value |gold", "my", "", "a word of the language"),
        ("value |gold", "cards", "", "declared twice"),
        ("value |gold", "buyer", "", "line 4 of dear.gdl: `buyer` is also a name in"),
        ("rule |worth", "abs", "figure f = abs(1)\n", "`worth` cannot become `abs`. At line 17"),
        ("deck |cards", "winners", "figure f = count(winners)\n", "`winners` would mean something else"),
        ("value |gold", "coins", "rule half = my gold +\n", "Mend line 34 of game.gdl first"),
        ("value |price", "rent", "rule idle(x) = x's price\n", "not clear which `price` is meant at line 34"),
    ],
)
def test_a_renaming_that_could_change_the_game_is_refused(desk, marked, new, addition, why):
    with pytest.raises(renaming.Refusal, match=why):
        desk.rename(new, marked, GAME + addition)


def test_a_name_that_a_card_file_has_is_not_renamed(desk):
    (desk.folder / "jokes.csv").write_text("joke\nWhy?\nWho?\n")
    with pytest.raises(renaming.Refusal, match="jokes.csv|card file|joke"):
        desk.rename("gag", "Joke(|joke", GAME + 'piece Joke(joke) from "jokes.csv"\nfigure f = count(Joke)\n')


def save_workbook(desk, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(desk.folder / "book.xlsx")


TOLLS = GAME + 'each square in stalls:\n  value toll in 0 to 9 from "book.xlsx"\n'
LOW, HIGH = [[1, 2], [3, 4]], [[5, 6], [7, 8]]


@pytest.mark.parametrize(
    ("sheets", "why"),
    [
        ({"Notes": LOW, "Toll": HIGH}, "another sheet of book.xlsx would be read"),
        ({"Toll": LOW, "Fee": HIGH}, "another sheet of book.xlsx would be read"),
        ({"Notes": LOW, "Fees": HIGH}, "another sheet of book.xlsx would be read"),
        ({"Toll": LOW, "Notes": HIGH}, "line 1 of book.xlsx: of the 2 sheets"),
    ],
)
def test_a_name_that_picks_a_workbooks_sheet_is_not_renamed(desk, sheets, why):
    save_workbook(desk, **sheets)
    with pytest.raises(renaming.Refusal, match=why):
        desk.rename("fee", "value |toll", TOLLS)


def test_a_piece_is_not_renamed_if_it_would_get_another_sheets_cards(desk):
    save_workbook(desk, Jokes=[["joke"], ["Why?"]], Gags=[["joke"], ["Who?"]])
    with pytest.raises(renaming.Refusal, match="a card file would be read differently"):
        desk.rename("Gag", "piece |Joke", GAME + 'piece Joke(joke from 1) from "book.xlsx"\n')


def test_a_problem_in_a_workbook_is_shown_and_stops_no_other_renaming(desk):
    save_workbook(desk, Notes=LOW, More=HIGH)
    [(line, message)] = [each for each in desk.problems(TOLLS) if "book.xlsx" in each[1]]
    assert line == TOLLS.count("\n") and message.startswith("book.xlsx, line 1: of the 2 sheets")
    assert desk.rename("fee", "value |toll", TOLLS) == {"game": TOLLS.replace("toll", "fee")}


def test_a_bundled_file_is_never_renamed_from_outside(desk):
    text = 'variant "V" of tic_tac_toe\nbefore mark(square):\n  needs square is not sheet["b2"]\n'
    with pytest.raises(renaming.Refusal, match="tic_tac_toe.gdl, which comes with gdl"):
        desk.rename("paper", "not |sheet", text, "ours")
    assert desk.rename("cell", "(|square", text, "ours") == {"ours": text.replace("square", "cell")}
    desk.workspace.folders = [BUNDLED / "classics"]
    assert len(renaming.rename(*desk.at("not |sheet", text, "ours"), "paper").changes) == 2


# Effects, marks, and boards of corners

SPELLS = """game "Spells"
format 3
players 2
setting fresh in 0 to 2 = 0
piece Card(name, wear in 0 to 5 = fresh) from ["Spark"], ["Ward"]
board hills = hexagon 2
board sites = corners of hills
each player:
  pile table of Card = all
rule onward(site) = site's neighbors
rule shore(hill) = hill's sites
rule idle(spot) = first(spot's hills)'s sites
turn:
  for card in my table: do effect(card)
  do cast(me)
  end game
step cast(rival): let reach = [far for near in shore(hills["b2"]) for far in connected(near, onward)]
effect Spark: say "Bang."
effect Ward's glow(own) after cast(target) from target's table: set own's wear = 1
effect fading(worn in Card) before turn from my table: say "{worn's wear}"
about fading "Cards fade."
"""


@pytest.mark.parametrize(
    "old",
    ["fresh", "wear", "hills", "sites", "table", "onward", "cast", "target", "own", "worn", "fading", "near", "far"],
)
def test_renaming_reaches_into_effects_marks_and_searches(desk, old):
    offset = re.search(rf"\b{old}\b", SPELLS).start()
    texts = desk.rename("ёж", f"{SPELLS[offset - 9 : offset]}|{old}", SPELLS, "spells")
    assert texts == {"spells": re.sub(rf"\b{old}\b", "ёж", SPELLS)}


@pytest.mark.parametrize("marked", ["effect |Spark", "Ward's |glow"])
def test_an_effect_that_is_named_after_its_piece_is_not_renamed(desk, marked):
    with pytest.raises(renaming.Refusal, match="has its name from the piece"):
        desk.rename("Ward", marked, SPELLS, "spells")


def test_a_trigger_names_a_phase_even_if_a_value_has_that_name(desk):
    counter = "value turn = 0\nfigure f = turn\n"
    texts = desk.rename("round", "value |turn", SPELLS + counter, "spells")
    assert texts == {"spells": SPELLS + counter.replace("turn", "round")}


def test_the_outline_lists_effects(desk):
    effects = [each for each in outline.outline(desk.open(SPELLS)) if each.detail == "effect"]
    assert [each.name for each in effects] == ["Spark", "Ward's glow", "fading"]
    assert {each.kind for each in effects} == {lsp.SymbolKind.Method}


@pytest.mark.parametrize(
    ("line", "wanted", "unwanted"),
    [
        ("eff|", ["effect"], ["table"]),
        ("effect Ward |", ["before", "after"], ["table"]),
        ("effect Ward after |", ["cast", "turn"], ["onward"]),
        ("effect Ward(own) after cast(target) from |", ["target", "my table"], ["own", "cast"]),
        ("effect Ward: do |", ["effect", "cast"], ["Spark", "Ward's glow"]),
        ("effect Ward: do cast(me) |", ["later"], ["cast"]),
        ("effect Ward: say |", ["fresh", "distance", "turned"], [""]),
        ("effect Ward(own): say own's |", ["wear", "name"], ["table"]),
        ("piece Die(pips in 0 to 2 = |", ["fresh"], ["cast"]),
        ("board tracks = |", ["hexagon", "corners", "edges"], ["hills"]),
        ("board tracks = edges of |", ["hills"], ["fresh"]),
        ("token pawn on hills during |", ["turn", "cast"], ["fresh"]),
        ("""figure f = hills["b2"]'s |""", ["sites", "neighbors"], ["wear"]),
    ],
)
def test_completion_of_effects_marks_and_corners(desk, line, wanted, unwanted):
    labels = set(desk.complete(f"{SPELLS}{line}\n"))
    assert set(wanted) - labels == set() == set(unwanted) & labels


def test_nothing_raises_wherever_the_typing_stops(desk):
    text, rng = GAME + VARIANT.partition("\n")[2], random.Random(1)
    for cut in rng.sample(range(len(text)), 40):
        document = desk.open(text[:cut] + rng.choice(["", text[text.index("\n", cut) :]]))
        found = problems.published(document, problems.found_in(document))
        assert found or document.inspection.model
        completion.completions(document, cut)
        hover.hover(document, rng.randrange(cut + 1))
        outline.outline(document)
