"""Imports run one way, and every folder reaches the wheel."""

import ast
import tomllib

import pytest
from support import ROOT

SOURCES = sorted(path for folder in ("gdl", "interpreter", "cli") for path in (ROOT / folder).rglob("*.py"))
# Each of these may import only those before it, and itself.
LAYERS = ["gdl", "gdl.interpreter.core", "gdl.interpreter.lowering", "gdl.interpreter", "gdl.interpreter.testing"]
LAYERS += ["gdl.interpreter.studies", "gdl.cli", "gdl.cli.commands", "gdl.cli.main", "gdl.cli.__main__"]


def package_of(path):
    return ".".join(("gdl", *path.relative_to(ROOT).parent.parts)).replace("gdl.gdl", "gdl")


def layer(module):
    within = [name for name in LAYERS if f"{module}.".startswith(f"{name}.")]
    return LAYERS.index(max(within, key=len)) if within else -1


def upward_imports(package, name, text):
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level = getattr(node, "level", 0)
            start = [package.rsplit(".", level - 1)[0]] * bool(level) + [getattr(node, "module", None)]
            modules = (".".join(filter(None, [*start, each.name])) for each in node.names)
            yield from (module for module in modules if layer(module) > layer(f"{package}.{name}"))


@pytest.mark.parametrize("folder", ["gdl", "interpreter", "cli"])
def test_imports_run_one_way(folder):
    paths = [path for path in SOURCES if path.is_relative_to(ROOT / folder)]
    assert [
        (path.name, each)
        for path in paths
        for each in upward_imports(package_of(path), path.stem, path.read_text("utf-8"))
    ] == []


@pytest.mark.parametrize(
    "line", ["from .. import game", "from ..game import Game", "import gdl.cli.main", "from gdl import cli"]
)
def test_an_import_the_wrong_way_is_seen(line):
    assert list(upward_imports("gdl.interpreter.core", "program", line))


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    assert set(listed) == {"gdl.rules", *map(package_of, SOURCES)}
