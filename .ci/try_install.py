"""Installs the last commit into a clean environment, from a wheel and from a git URL, and uses it from elsewhere.

The environment has the Python that runs this.
"""

import os
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from uses import run, try_commands

ROOT = Path(__file__).resolve().parent.parent

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    os.environ.update(GDL_HOME=str(folder / "home"), XDG_CACHE_HOME=str(folder / "cache"), PYTHONIOENCODING="utf-8")
    venv.create(folder / "environment", with_pip=True)
    tools = folder / "environment" / ("Scripts" if sys.platform == "win32" else "bin")
    pip, url = (tools / "python", "-m", "pip", "--quiet"), f"git+{ROOT.as_uri()}"
    run(*pip, "wheel", "--no-deps", url, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"gdl"}, "more than gdl is installed"
    assert "gdl/py.typed" in names
    for name, source in (("the wheel", wheel), ("a git URL", url)):
        run(*pip, "uninstall", "--yes", "tabletop-gdl", cwd=folder)
        run(*pip, "install", source, cwd=folder)
        try_commands(tools, folder / name)
        print(f"It works when installed from {name}.")
