import re
import shlex

import pytest
import typer
from support import gdl

from gdl.cli.main import application

COMMANDS = typer.main.get_command(application()).commands


def test_version(run):
    assert re.fullmatch(r"gdl \d+\.\d+\.\d+\n", run("--version"))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_with_real_flags(run, name):
    assert "Example: gdl" in run(name, "--help")
    words = shlex.split(re.search("Example: (.*)", COMMANDS[name].help)[1])
    known = {flag for each in COMMANDS[name].params for flag in each.opts}
    assert words[:2] == ["gdl", name] and {word for word in words if word.startswith("--")} <= known


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("gdl sim", "simulate"), ("gdl play race_to", "race_to_the_top"), ("gdl serve --la", "--lan")],
)
def test_the_shell_is_offered_commands_games_and_flags(typed, offered):
    env = {"_GDL_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert gdl(env=env).stdout.split() == [offered]
