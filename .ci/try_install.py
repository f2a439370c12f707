"""Installs the last commit into a clean environment, from a wheel and from a git URL, and uses it from elsewhere.

The environment has the Python that runs this. Every command is tried once, as both ways must install the same files.
"""

import os
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from uses import run, try_commands

ROOT = Path(__file__).resolve().parent.parent


def installed(environment: Path) -> dict[Path, bytes]:
    """Returns the contents of each file of the installed package."""
    (package,) = environment.glob("**/site-packages/gdl")
    return {path: path.read_bytes() for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc"}


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    os.environ.update(GDL_HOME=str(folder / "home"), XDG_CACHE_HOME=str(folder / "cache"), PYTHONIOENCODING="utf-8")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # modules are compiled as they are used, not as they are installed
    venv.create(folder / "environment", with_pip=True)
    tools = folder / "environment" / ("Scripts" if sys.platform == "win32" else "bin")
    pip, url = (tools / "python", "-m", "pip", "--quiet"), f"git+{ROOT.as_uri()}"
    run(*pip, "wheel", "--no-deps", url, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"gdl"}, "more than gdl is installed"
    assert "gdl/py.typed" in names

    run(*pip, "install", "--no-compile", wheel, cwd=folder)
    from_wheel = installed(tools.parent)
    try_commands(tools, folder / "work")
    print("It works when installed from the wheel.")

    run(*pip, "uninstall", "--yes", "tabletop-gdl", cwd=folder)
    run(*pip, "install", "--no-compile", url, cwd=folder)
    assert installed(tools.parent) == from_wheel, "a git URL installs other files than the wheel does"
    assert "no faults found" in run(tools / "gdl", "check", "pig", cwd=folder)
    print("A git URL installs the same files.")
