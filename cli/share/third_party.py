"""The code that a shared page runs on: Pyodide, and gdl's own Python with the libraries that it uses there."""

from __future__ import annotations

import base64
import hashlib
import importlib.util
import io
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from gdl.diagnostics import UsageError
from gdl.syntax import parser

PYODIDE = "314.0.8"
PYODIDE_URL = f"https://cdn.jsdelivr.net/npm/pyodide@{PYODIDE}/"
PYODIDE_CHECKSUMS = {
    "pyodide.mjs": "sha256-G7jMFPlAWqp81OAMEu3QqFOd6cwCZhjW7lqWY/Nn3HA=",
    "pyodide.asm.mjs": "sha256-IlFLi+aYDiigLIsdY4fOjf5mb8Tt+NVHz/Xc4p/02XI=",
    "pyodide.asm.wasm": "sha256-4U1JzsqbSg4nTqkY86iY3i04gLblVzps/hoiZ+zHAyk=",
    "pyodide-lock.json": "sha256-XcL8EZEIvBSMdFfchudnW1yH4cr9QgucNMHq73s2wBA=",
    "python_stdlib.zip": "sha256-K9M5ShRb+75bvJ2darkTaru5hsb+9sFCs6KWIieqXCg=",
}
PYODIDE_NOTICE = f"""This is Pyodide {PYODIDE}, unchanged, under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/
Its source is at https://github.com/pyodide/pyodide. It holds Python, under https://docs.python.org/3/license.html
"""
_LIBRARIES = {  # the packages of each distribution
    "attrs": ("attr", "attrs"),
    "inflex": ("inflex",),
    "lark": ("lark",),
    "markupsafe": ("markupsafe",),
    "platformdirs": ("platformdirs",),
    "rich": ("rich",),
}
_OWN_PACKAGES = ("gdl", "gdl.interpreter", "gdl.cli")
_UNUSED = (  # in a page
    *("gdl/cli/commands/", "gdl/cli/editor/", "gdl/cli/plugins/", "gdl/cli/printing/", "gdl/cli/reports/playtest/"),
    *("gdl/cli/terminal/full/", "gdl/formatting/", "gdl/loading/workbooks/", "gdl/interpreter/bots/native/"),
    *("gdl/interpreter/engines/native/", "gdl/interpreter/environments/", "gdl/interpreter/studies/playtest/"),
    *("gdl/interpreter/studies/tune/", "gdl/cli/browser/app.py", "gdl/cli/browser/server.py"),
    *("gdl/interpreter/testing/mutation/", "gdl/interpreter/testing/suggesting/", "gdl/rules/", "lark/tools/"),
)


def checksum(data: bytes) -> str:
    """Return a checksum in the form that browsers check."""
    return f"sha256-{base64.b64encode(hashlib.sha256(data).digest()).decode()}"


def pyodide_in(folder: Path) -> dict[str, bytes]:
    """Return the runtime's files by name. Raises UsageError unless they are those of the pinned version."""
    advice = f"`npm install pyodide@{PYODIDE}` puts the right files in node_modules/pyodide."
    for name, expected in PYODIDE_CHECKSUMS.items():
        if not (folder / name).is_file():
            raise UsageError(f"{folder} is not Pyodide {PYODIDE}: it has no {name}. {advice}")
        if checksum((folder / name).read_bytes()) != expected:
            raise UsageError(f"{folder} is not Pyodide {PYODIDE}: its {name} has another checksum. {advice}")
    return {name: (folder / name).read_bytes() for name in PYODIDE_CHECKSUMS}


def python_archive() -> bytes:
    """Return a zip file of the Python that runs in the page. The same sources always give the same bytes."""
    packages = [*_OWN_PACKAGES, *(package for each in _LIBRARIES.values() for package in each)]
    files = {name: path.read_bytes() for package in packages for name, path in _sources(package)}
    files["gdl/syntax/tables.pickle"] = parser.tables()
    for library in _LIBRARIES:
        for file in metadata.files(library) or ():
            if file.name.upper().startswith("LICENSE"):
                files[f"licenses/{library}/{file.name}"] = file.read_binary()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _sources(package: str) -> Iterator[tuple[str, Path]]:
    spec = importlib.util.find_spec(package)
    assert spec and spec.origin
    folder = Path(spec.origin).parent
    for path in folder.rglob("*.py"):
        name = f"{package.replace('.', '/')}/{path.relative_to(folder).as_posix()}"
        if not name.startswith(_UNUSED):
            yield name, path
