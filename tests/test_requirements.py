"""Installing gdl, and setting up its tests, asks for a compiled package only where that package has a wheel."""

import tomllib

import pytest
from packaging.requirements import Requirement
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REQUIREMENTS = [Requirement(each) for each in PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]]


@pytest.mark.parametrize(
    ("system", "machine", "python", "llvmlite", "open_spiel"),
    [
        ("linux", "x86_64", "3.11", "0.50.0", "2.0.2"),
        ("linux", "aarch64", "3.14", "0.50.0", "2.0.2"),
        ("linux", "x86_64", "3.15", "0.50.0", None),
        ("linux", "armv7l", "3.11", None, None),
        ("darwin", "arm64", "3.14", "0.50.0", "2.0.2"),
        ("darwin", "x86_64", "3.13", "0.45.1", "1.6.11"),
        ("darwin", "x86_64", "3.14", None, None),
        ("win32", "AMD64", "3.11", "0.50.0", "2.0.2"),
        ("win32", "ARM64", "3.11", None, None),
        ("win32", "ARM64", "3.13", "0.50.0", None),
        ("freebsd14", "amd64", "3.11", None, None),
    ],
)
def test_the_newest_version_that_is_asked_for_has_a_wheel(system, machine, python, llvmlite, open_spiel):
    environment = {"sys_platform": system, "platform_machine": machine, "python_version": python}

    def chosen(name, newest_first):
        asked = [each for each in REQUIREMENTS if each.name == name and each.marker.evaluate(environment)]
        return next((version for version in newest_first for each in asked if version in each.specifier), None)

    assert chosen("llvmlite", ["0.50.0", "0.46.0", "0.45.1"]) == llvmlite
    assert chosen("open-spiel", ["2.0.2", "1.6.12", "1.6.11"]) == open_spiel
