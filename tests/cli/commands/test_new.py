import re

import pytest
from support import gdl, random_match

from gdl.cli.commands.check import problems
from gdl.cli.commands.listing import list_games
from gdl.cli.commands.new import new
from gdl.diagnostics import UsageError
from gdl.interpreter import Game
from gdl.loading.files import FOR_ANY_GAME, bundled


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_new_game_plays_at_once():
    assert "gdl play my_game.gdl" in gdl("new").stdout
    assert problems("my_game.gdl", None, {}, []) == []
    assert random_match(Game.load("my_game.gdl").compiled, seed=0).state.result.winners


def test_nothing_is_overwritten(write):
    path = write("precious", "my_game.gdl")
    with pytest.raises(UsageError, match="exists already"):
        new(path)
    new()
    assert path.read_text() == "precious"
    assert Game.load("my_game_2.gdl").title == "My game 2"


def test_the_title_comes_from_any_file_name(tmp_path):
    new(tmp_path / "zoë's {big} race")
    assert Game.load("zoë's {big} race.gdl").title == "Zoë's {big} race"


def test_a_variant_finds_its_base_from_another_folder(tmp_path):
    new(tmp_path / "our game.gdl")
    (tmp_path / "house rules").mkdir()
    new(path := tmp_path / "house rules" / "fast.gdl", "our game.gdl")
    assert path.read_text().startswith('variant "Fast" of "../our game.gdl"\n')
    assert Game.load(path).title == "Our game + Fast"


def test_a_new_variant_inherits_every_test_and_offers_no_helper_of_theirs(tmp_path):
    new(path := tmp_path / "ours.gdl", "switch_house")
    ours, base = (Game.load(each).compiled.model for each in (path, "switch_house"))
    assert set(ours.examples) == set(base.examples)
    assert "full_row" in path.read_text() and "has_met_a_goal" not in path.read_text()


@pytest.mark.parametrize("base", ["switch_house", "race_to_the_top"])
def test_what_a_variant_lists_can_be_uncommented(tmp_path, base):
    new(path := tmp_path / "ours.gdl", base)
    assert problems(str(path), None, {}, []) == []
    head, _, offered = path.read_text().partition("edit it.\n")
    edits = re.sub(r"(?m)^# ", "", offered)
    assert len(offered.splitlines()) < 45
    path.write_text(head + edits)
    assert {"change", "before", "needs", "after"} <= set(edits.split())
    assert [str(each) for each in problems(str(path), None, {}, []) if each.severity == "error"] == []


def test_the_list_has_every_bundled_file_with_variants_under_their_game(capsys):
    list_games()
    listing = capsys.readouterr().out.partition("\n\n")[0]
    names = [line.split()[0] for line in listing.splitlines() if line != "any game"]
    assert sorted(names) == sorted([*bundled(), *bundled(FOR_ANY_GAME)])
    assert re.search(r"(?m)^race_to_the_top +Race to the Top, for 3 to 10 players\n  race_bump +A pawn", listing)
