"""`--html`, `--csv` and `--out` replace only what they could have written."""

import pytest

from gdl.cli.shell.outputs import REPORT, written
from gdl.diagnostics import UsageError
from gdl.interpreter.studies import simulating
from gdl.interpreter.studies.playtest import running

GAME = 'game "Café"\nplayers 2\nturn: must wait\naction wait: say "Hm."\nend over when turn_number is 3\n'
FEW = ["--games", 8, "--jobs", 1]
CALLS = {
    "simulate --html": ["simulate", *FEW, "--html"],
    "compare --html": ["compare", "tic_tac_toe", *FEW, "--html"],
    "playtest --html": ["playtest", *FEW, "--think", 2, "--html"],
    "simulate --csv": ["simulate", *FEW, "--csv"],
    "compare --csv": ["compare", "tic_tac_toe", *FEW, "--csv"],
    "print --out": ["print", "--out"],
}


@pytest.fixture
def call(run, write):
    game = write(GAME, "café.gdl")  # a table of games that has such a name begins with a byte order mark

    def call(name, path, status=0):
        command, *arguments = CALLS[name]
        return run(command, game, *arguments, path, status=status)

    return call


@pytest.mark.parametrize("name", CALLS)
def test_somebodys_file_is_refused_before_any_game_is_played(call, run, write, tmp_path, monkeypatch, name):
    run("play", "tic_tac_toe", "--humans", 2, "--save", record := tmp_path / "evening.json", answers=["a1"])
    cards, page = write("rules,game\nChess,1\n", "cards.csv"), write("<!doctype html>\n<p>Mine", "mine.html")
    (picture := tmp_path / "picture.png").write_bytes(b"\x89PNG\xff\x00")
    for module, function in ((simulating, "simulate"), (running, "playtest")):
        monkeypatch.setattr(module, function, lambda *_, **__: pytest.fail("games were played"))
    for path in (record, cards, page, picture):
        before = path.read_bytes()
        assert f"that {CALLS[name][-1]} wrote, so it is left alone" in call(name, path, status=2)
        assert path.read_bytes() == before


@pytest.mark.parametrize("first", CALLS)
def test_an_option_replaces_its_own_file_and_no_other_options(call, write, first):
    path = write("", "out")
    call(first, path)
    earlier = path.read_bytes()
    for second in ("simulate --html", "simulate --csv", "print --out"):
        path.write_bytes(earlier + b"earlier")
        is_own = CALLS[first][-1] == CALLS[second][-1]
        call(second, path, status=0 if is_own else 2)
        assert path.read_bytes().endswith(b"earlier") != is_own


def test_a_file_that_appears_during_the_work_is_left_alone(tmp_path):
    path = tmp_path / "report.html"
    with pytest.raises(UsageError, match="left alone"), written(path, REPORT):
        path.write_text("mine")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_two_options_cannot_name_one_file(run, tmp_path):
    assert "both name" in run("simulate", "pig", "--html", tmp_path / "out", "--csv", tmp_path / "out", status=2)
