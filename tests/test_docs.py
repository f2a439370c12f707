"""Runs every example in README.md and docs/*.md.

The blocks of a page are run in order in one empty folder, so a later block can name an earlier one.

    ```gdl                 A game or variant. It has no error and no warning, and random play reaches its end.
    ```gdl NAME.gdl        The same, saved under that name. A later block of the same name takes its place.
    ```gdl NAME.gdl part   Only saved: a file for `use`.
    ```gdl in BASE         Lines of a variant of BASE, a bundled game or an earlier NAME.gdl, without their title.
    ```gdl fails           It must have an error. This can follow any of the above.
    ```gdl faulty          It has no error, but is not played: it is there for `gdl test` to catch.
    ```csv NAME.csv        Saved under that name.
    ```console             Each `$ gdl ...` line is run, and must print the lines shown below it, among others.
                           Bots take the people's seats in `gdl play`. It must succeed, unless a failure is shown.
    ```python              It is run, and so are the tests in it. A bot in it plays some games.

A rule file that is played and has `always`, `sometimes` or `example` lines must also pass a short `gdl test`, as must
those in docs/examples.

Any other block, such as ```sh or ```text, is not run.
"""

import contextlib
import io
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from support import ROOT, gdl, random_match

from gdl.cli.commands.check import problems
from gdl.cli.main import main
from gdl.interpreter import Bot, Game

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SLOW_PAGES = {"balance.md", "house_rules.md", "cookbook.md", "testing.md", "tutorial.md"}
BLOCK = re.compile(r"^```(gdl|csv|console|python)\b(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
OWN_TESTS = re.compile(r"^(always|sometimes|example) ", re.MULTILINE)
WHOLE_GAMES = sorted((ROOT / "docs" / "examples").glob("*.gdl"))


def run_own_tests(name):
    """A few games take less time to interpret than to compile."""
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as printed:
        patch.setenv("GDL_ENGINE", "reference")
        patch.setattr(sys, "argv", ["gdl", "test", str(name), "--games", "10", "--seed", "1"])
        with contextlib.redirect_stderr(printed), pytest.raises(SystemExit) as leaving:
            main()
    assert leaving.value.code == 0, printed.getvalue()


def run_file(words, text):
    if "in" in words:
        base = words.pop(words.index("in") + 1)
        reference = f'"{base}"' if base.endswith(".gdl") else base
        text = f'variant "Example" of {reference}\n{text}'
    name = next((word for word in words if "." in word), "example.gdl")
    Path(name).write_text(text, encoding="utf-8")
    if "part" in words or not name.endswith(".gdl"):
        return
    found = problems(name, None, {}, [])
    if "fails" in words:
        assert "error" in [each.severity for each in found]
        return
    assert list(map(str, found)) == []
    if "faulty" in words:
        return
    match = random_match(Game.load(name).compiled, seed=0, most_moves=20_000)
    assert match.fault is None
    assert match.state.is_over
    if OWN_TESTS.search(text):
        run_own_tests(name)


def run_commands(text, monkeypatch, capsys):
    for command, shown in re.findall(r"^\$ (gdl .*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        words = shlex.split(command, comments=True)
        monkeypatch.setattr(sys, "argv", words + ["--humans", "0", "--seed", "1"] * (words[1] == "play"))
        with pytest.raises(SystemExit) as leaving:
            main()
        status, printed = leaving.value.code or 0, "".join(capsys.readouterr())
        assert status == ("error:" in shown or ": FAILED:" in shown), printed
        assert [line for line in shown.splitlines() if line not in printed.splitlines()] == [], printed


def run_python(text):
    Path("example.py").write_text(text, encoding="utf-8")
    for name, value in runpy.run_path("example.py").items():
        if name.startswith("test_"):
            value()
        elif name.startswith("Test"):
            value.settings = settings(value.settings, max_examples=5, derandomize=True, database=None)
            value().runTest()
        elif isinstance(value, type) and issubclass(value, Bot) and value is not Bot:
            result = gdl(
                "simulate", "switch_house", "--bots", f"example:{name},random,random", "--games", 3, "--jobs", 1
            )
            assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=(pytest.mark.slow, pytest.mark.in_ci) if page.name in SLOW_PAGES else ())
        for page in PAGES
        if BLOCK.search(page.read_text(encoding="utf-8"))
    ],
)
def test_every_example_works(page, tmp_path, monkeypatch, capsys):
    text = page.read_text(encoding="utf-8")
    if "from open_spiel" in text:
        pytest.importorskip("pyspiel")
    with contextlib.chdir(tmp_path):
        for block in BLOCK.finditer(text):
            try:
                if block[1] == "console":
                    run_commands(block[3], monkeypatch, capsys)
                elif block[1] == "python":
                    run_python(block[3])
                else:
                    run_file(block[2].split(), block[3])
            except Exception as failure:
                failure.add_note(f"in the block on line {text.count(chr(10), 0, block.start()) + 1} of {page.name}")
                raise


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", [path for path in WHOLE_GAMES if OWN_TESTS.search(path.read_text("utf-8"))], ids=lambda path: path.name
)
def test_a_whole_game_passes_its_own_tests(path):
    run_own_tests(path)


@pytest.mark.parametrize(
    ("page", "true", "false", "complaint"),
    [
        ("cookbook.md", "is 3 * count(players)", "is 4 * count(players)", "`gold_is_kept` does not hold"),
        ("cookbook.md", "max(players' score) <= 7", "max(players' score) <= 3", "`never_over` does not hold"),
        ("testing.md", "expect my place is 2", "expect my place is 3", "slow_start"),
    ],
)
def test_a_false_promise_is_caught(page, true, false, complaint, tmp_path):
    block = next(block for block in BLOCK.finditer((ROOT / "docs" / page).read_text("utf-8")) if true in block[3])
    with contextlib.chdir(tmp_path), pytest.raises(AssertionError, match=complaint):
        run_file(block[2].split(), block[3].replace(true, false))
