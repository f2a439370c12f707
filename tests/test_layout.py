"""Imports run one way and hide no cycle, objects keep their private members, and every folder reaches the wheel."""

import ast
import tomllib

import pytest
from support import ROOT

FOLDERS = ["gdl", "interpreter", "cli"]
# Each of these may import only those before it, and itself. A module is in the longest that its name starts with.
LAYERS = [
    "gdl",  # with syntax, loading, model, builtins, checker and analysis
    "gdl.interpreter.core",
    "gdl.interpreter.lowering",
    "gdl.interpreter.runtime",
    "gdl.interpreter.engines.arrays",
    "gdl.interpreter.engines.protocol",
    "gdl.interpreter.engines",
    "gdl.interpreter.engines.native",
    "gdl.interpreter.engines.engine",
    "gdl.interpreter.bots",
    "gdl.interpreter",
    "gdl.interpreter.studies",
    "gdl.interpreter.testing",
    "gdl.interpreter.strategies",
    "gdl.cli",
    "gdl.cli.commands",
    "gdl.cli.main",
    "gdl.cli.__main__",
]


class Module:
    def __init__(self, file, text):
        """`file` is its path from the root of the repository."""
        *folders, stem = file.removeprefix("gdl/").removesuffix(".py").split("/")
        self.file = file
        self.package = ".".join(["gdl", *folders])
        self.name = self.package if stem == "__init__" else f"{self.package}.{stem}"
        self.tree = ast.parse(text)


PATHS = sorted(path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py"))
MODULES = [Module(path.relative_to(ROOT).as_posix(), path.read_text("utf-8")) for path in PATHS]


def imported_names(module, node):
    """The full dotted name of each thing that a statement imports. It may be a module, or a name in one."""
    if isinstance(node, ast.Import):
        return [each.name for each in node.names]
    if not isinstance(node, ast.ImportFrom):
        return []
    start = []
    if node.level:
        start.append(module.package.rsplit(".", node.level - 1)[0])
    if node.module:
        start.append(node.module)
    return [".".join([*start, each.name]) for each in node.names]


def longest_prefix(name, candidates):
    while name and name not in candidates:
        name = name.rpartition(".")[0]
    return name or None


def in_folder(folder, problems):
    return [problem for problem in problems if problem.startswith(f"{folder}/")]


# Layers


def layer(name):
    found = longest_prefix(name, LAYERS)
    return LAYERS.index(found) if found else -1


def upward_imports(modules):
    return [
        f"{module.file}:{node.lineno}: {name}"
        for module in modules
        for node in ast.walk(module.tree)
        for name in imported_names(module, node)
        if layer(name) > layer(module.name)
    ]


@pytest.mark.parametrize("folder", FOLDERS)
def test_imports_run_one_way(folder):
    assert in_folder(folder, upward_imports(MODULES)) == []


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("interpreter/core/program.py", "from .. import game"),
        ("interpreter/core/program.py", "from ..game import Game"),
        ("interpreter/core/program.py", "import gdl.cli.flags"),
        ("interpreter/core/program.py", "from gdl import cli"),
        ("interpreter/engines/protocol.py", "from .reference import ReferenceEngine"),
        ("interpreter/engines/native/runner.py", "def f():\n    from ..engine import Engine"),
        ("gdl/analysis/__init__.py", "from ..interpreter.core import program"),
    ],
)
def test_an_import_the_wrong_way_is_seen(file, line):
    assert upward_imports([Module(file, line)])


def test_the_packages_of_the_language_are_one_layer():
    packages = ["syntax", "loading", "model", "builtins", "checker", "analysis"]
    assert {layer(f"gdl.{package}.anything") for package in packages} == {layer("gdl")}


# Cycles


def run_time_imports(module, node, in_function=False):
    """Each name that is imported, its line, and whether that is inside a function. `if TYPE_CHECKING:` never runs."""
    for name in imported_names(module, node):
        yield name, node.lineno, in_function
    is_for_typing = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    in_function = in_function or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    for child in node.orelse if is_for_typing else ast.iter_child_nodes(node):
        yield from run_time_imports(module, child, in_function)


def reachable(graph, start):
    found, pending = set(), [start]
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += graph[name]
    return found


def hidden_cycles(modules):
    """The imports inside functions that lead back, however indirectly, to the module that they are in."""
    graph = {module.name: set() for module in modules}
    deferred = []
    for module in modules:
        for name, line, in_function in run_time_imports(module, module.tree):
            if target := longest_prefix(name, graph):
                graph[module.name].add(target)
                if in_function:
                    deferred.append((module, line, target))
    return [
        f"{module.file}:{line}: {target}"
        for module, line, target in deferred
        if module.name in reachable(graph, target)
    ]


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_import_hides_a_cycle_inside_a_function(folder):
    assert in_folder(folder, hidden_cycles(MODULES)) == []


@pytest.mark.parametrize(
    ("second", "third", "is_cycle"),
    [
        ("from .first import f", "", True),
        ("from . import third", "import gdl.cli.first", True),
        ("class C:\n    def g(self):\n        from . import first", "", True),
        ("import numpy", "from . import first", False),
        ("if TYPE_CHECKING:\n    from .first import f", "", False),
    ],
)
def test_a_hidden_cycle_is_seen(second, third, is_cycle):
    first = Module("cli/first.py", "def f():\n    from .second import g")
    found = hidden_cycles([first, Module("cli/second.py", second), Module("cli/third.py", third)])
    assert ("cli/first.py:2: gdl.cli.second" in found) == is_cycle


# Private members


def is_foreign_private(node):
    if not isinstance(node, ast.Attribute):
        return False
    is_private = node.attr.startswith("_") and not node.attr.endswith("__")
    return is_private and ast.unparse(node.value) not in ("self", "cls", "super()")


def private_reaches(modules):
    return [
        f"{module.file}:{node.lineno}: {ast.unparse(node)}"
        for module in modules
        for node in ast.walk(module.tree)
        if is_foreign_private(node)
    ]


@pytest.mark.parametrize("folder", ["interpreter", "cli"])
def test_nothing_touches_another_objects_private_member(folder):
    assert in_folder(folder, private_reaches(MODULES)) == []


@pytest.mark.parametrize(
    ("line", "is_reach"),
    [
        ("game._program", True),
        ("self.game._program = 1", True),
        ("self._game._run()", True),
        ("load().__secret", True),
        ("self._game.program", False),
        ("cls._cache", False),
        ("super()._number(e)", False),
        ("error.__traceback__", False),
    ],
)
def test_a_reach_into_a_private_member_is_seen(line, is_reach):
    assert bool(private_reaches([Module("cli/any.py", line)])) == is_reach


# Packaging


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    assert set(listed) == {"gdl.rules", *(module.package for module in MODULES)}
