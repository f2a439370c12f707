"""What a release promised. Nothing in a `format` folder is ever edited: a later release adds a folder of its own.

A folder is named for the format of its rule files, and may leave out a file that an earlier folder has unchanged. The
records in `format1` and `format2` are of record format 1, and those in `format3` are of record format 2.
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from support import moves

import gdl.interpreter
from gdl.cli.commands.check import problems
from gdl.cli.main import application
from gdl.interpreter import Game, environments, strategies
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.runtime.restoring import restore
from gdl.loading.files import bundled

HERE = Path(__file__).parent
PROGRAMS = sorted(HERE.glob("*/program*.py"))
RULES = [path for path in sorted(HERE.glob("*/rules/**/*.gdl")) if path.parent.name not in ("parts", "any_game")]


def fingerprint(game):
    """Of all that is offered along one fixed way through a game, and of how it ends."""
    state, digest = game.start(), hashlib.sha256()
    for number in range(1500):
        if state.is_over:
            break
        offered = sorted(moves(state), key=str)
        digest.update(
            repr([state.to_move, *map(str, offered), sorted(str(chance) for _, chance in state.outcomes())]).encode()
        )
        state = state.apply(offered[hashlib.sha256(str(number).encode()).digest()[0] % len(offered)])
    return [
        digest.hexdigest()[:16],
        *([list(state.result.winners), list(state.result.scores)] if state.is_over else []),
    ]


def is_as_bundled(game, name):
    """Returns whether a game's files, its base and its cards among them, all have the texts of today's bundled game."""
    if name not in bundled():
        return False
    (today := Files.open(name)).model()
    return list(game.compiled.files.copies.texts.values()) == list(today.copies.texts.values())


def described(path):
    state = (match := restore(records.read(path))).state
    views = [state.view(seat) for seat in range(match.game.players)]
    return {
        "moves": len(match.entries) - 1,
        "options": [list(view.options) for view in views],
        "winners": list(state.result.winners) if state.is_over else None,
    }


def expected(path):
    release = HERE / path.relative_to(HERE).parts[0]
    return json.loads((release / "expected.json").read_text("utf-8"))[path.relative_to(release).as_posix()]


def case(path):
    """The first release's files are quick to check."""
    name = path.relative_to(HERE).as_posix()
    return pytest.param(
        path, id=name, marks=() if name.startswith("format1") else (pytest.mark.slow, pytest.mark.in_ci)
    )


@pytest.mark.parametrize("path", [case(path) for path in RULES])
def test_a_rule_file_and_its_cards_give_the_same_game(path):
    game = Game.load(path)
    if not is_as_bundled(game, path.stem):  # test_check.py checks the bundled files
        assert [str(each) for each in problems(str(path), None, {}, []) if each.severity == "error"] == []
    assert fingerprint(game) == expected(path)


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*/records/*.json")), ids=lambda path: f"{path.parts[-3]}-{path.stem}"
)
def test_a_record_opens_whole_and_can_be_played_on(run, path, tmp_path):
    copy = shutil.copytree(path.parent, tmp_path / "records") / path.name  # opening one folds its journal in
    assert described(copy) == expected(path)
    assert "Winner: " in run("play", "--resume", copy, answers=["1"] * 2000)


@pytest.mark.parametrize("release", ["format2", "format3"])
def test_typed_words_are_still_told(run, release):
    assert "Would you rather bake a cake, or eat «cake»?" in run("replay", HERE / release / "records/typed.json")


def test_a_sealed_answer_is_still_sealed(run):
    state = restore(records.read(path := HERE / "format1/records/sealed.json")).state
    (seat,) = set(range(3)) - set(state.to_move)
    assert state.view(seat).look("choice") == "second" != state.view().look("choice", seat)
    assert "would rather" not in run("replay", path)


def test_a_rule_file_that_is_too_new_says_so(run, write):
    assert "Upgrade gdl" in run("check", write('format 4\ngame "Later" with new words\n'), status=1)


@pytest.mark.slow
@pytest.mark.in_ci
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.parent.name)
def test_a_users_program_still_works(program, tmp_path):
    folder = shutil.copytree(program.parent, tmp_path / "copy")
    done = subprocess.run([sys.executable, program.name], cwd=folder, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr


def test_the_programs_use_every_public_name_command_and_flag():
    commands = typer.main.get_command(application()).commands
    flags = {flag for command in commands.values() for each in command.params for flag in each.opts if flag[0] == "-"}
    used = set(re.findall(r"[\w-]+", " ".join(path.read_text("utf-8") for path in PROGRAMS)))
    assert {*gdl.interpreter.__all__, *strategies.__all__, *environments.__all__, *commands, *flags} - used == set()
