"""What `gdl share` writes, and what it refuses."""

import json
import zipfile

import pytest
from publishing import BIDS
from support import ROOT

from gdl.cli.share import codemirror, third_party
from gdl.diagnostics import GdlError


@pytest.fixture(autouse=True)
def quick_tuning(monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")


def test_the_folder_has_the_game_and_its_variants_and_nothing_else_of_the_author(run, write, tmp_path):
    game, out = write(BIDS, "bids.gdl"), tmp_path / "site"
    write('variant "Long" of "bids.gdl"\nchange rounds = 9\n', "long.gdl")
    write('variant "Half done" of "bids.gdl"\nchange nothing = 1\n', "unfinished.gdl")
    write(BIDS.replace("Bids", "My secret draft"), "draft.gdl")
    run("share", game, "--out", out)
    setup = json.loads((out / "game.json").read_bytes())
    assert [name for name in setup["game"]["texts"] if not name.startswith("(bundled)/")] == ["bids.gdl", "long.gdl"]
    assert [each["title"] for each in setup["game"]["offers"]] == ["Long"]
    assert [each["players"] for each in setup["game"]["tunings"]][:2] == [2, 3]
    assert setup["game"]["suggestions"].startswith('variant "Our house rule" of "bids.gdl"')
    assert setup["runtime"].startswith("https://") and f"@{third_party.PYODIDE}/" in setup["runtime"]
    with zipfile.ZipFile(out / "python.zip") as archive:
        assert not [name for name in archive.namelist() if name.endswith((".gdl", ".csv", ".so"))]
        assert "licenses/lark/LICENSE" in archive.namelist()
        contents = [*map(archive.read, archive.namelist()), *(each.read_bytes() for each in out.glob("*.*"))]
    for private in ("My secret draft", "Half done", str(tmp_path), str(ROOT)):
        assert not any(private.encode() in each for each in contents), private
    page = (out / "index.html").read_text("utf-8")
    assert "<title>Bids &lt;i&gt;</title>" in page and "Objective" in page and "<i>" not in page


def test_it_writes_over_its_own_folder_and_no_other(run, write, tmp_path):
    game, out = write(BIDS), tmp_path / "site"
    assert "left alone" in run("share", game, "--out", tmp_path, status=2)
    assert "is a file" in run("share", game, "--out", game, status=2)
    run("share", game, "--out", out, "--players", 2)
    (out / "CNAME").write_text("mine")
    run("share", game, "--out", out, "--players", 2, "--set", "rounds=5")
    assert json.loads((out / "game.json").read_bytes())["game"]["picks"]["settings"] == {"rounds": "5"}
    assert (out / "CNAME").read_text() == "mine"


def test_nothing_is_written_for_another_runtime_or_for_rules_with_errors(run, write, tmp_path):
    out, runtime = tmp_path / "site", tmp_path / "pyodide"
    assert "it has no pyodide.mjs" in run("share", "pig", "--out", out, "--runtime", runtime, status=2)
    runtime.mkdir()
    (runtime / "pyodide.mjs").write_text("export {}")
    assert "another checksum" in run("share", "pig", "--out", out, "--runtime", runtime, status=2)
    assert "error" in run("share", write(BIDS + "turn: must nothing\n"), "--out", out, status=1)
    assert not out.exists()


def test_copying_in_the_editor_says_that_it_needs_npm(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(GdlError, match="Install npm, or leave out --runtime"):
        codemirror.files()
