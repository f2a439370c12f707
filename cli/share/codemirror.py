"""CodeMirror, the page's editor. Like Pyodide, it is pinned by version and checksum, and is no part of gdl itself."""

from __future__ import annotations

import json
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from attrs import frozen

from gdl import caching
from gdl.diagnostics import GdlError

from .third_party import checksum

PUBLISHED = "https://cdn.jsdelivr.net/npm/"


@frozen
class Module:
    package: str
    version: str
    file: str
    checksum: str

    @property
    def release(self) -> str:
        return f"{self.package}@{self.version}"

    @property
    def path(self) -> str:
        return f"{self.release}/{self.file}"


MODULES = (
    Module("@codemirror/commands", "6.11.2", "dist/index.js", "sha256-XjvvopEErtBDSpGFKNG4saYtw1I0PAq/zd0PpH75zGw="),
    Module("@codemirror/language", "6.13.1", "dist/index.js", "sha256-Pugll2htl5BLHA30CWYcLmOG4ga5EirDCWIuIloAdf8="),
    Module("@codemirror/lint", "6.9.8", "dist/index.js", "sha256-k8KjCGHbTqNdY6liGxttogSp966bh5IZbHLESA5lObI="),
    Module("@codemirror/state", "6.7.6", "dist/index.js", "sha256-z0/+fRd78sfF2mbEm+CBHMeaKeEstlgjiHa73O8Sk5w="),
    Module("@codemirror/streamparser", "6.0.0", "dist/index.js", "sha256-A7EQm8CRwfcONKu9YWHNFnUoChCsXSb//e3kRgduS7Y="),
    Module("@codemirror/view", "6.44.5", "dist/index.js", "sha256-4BCmQ6E1Yh2IYgkiyskQYKDucYshlpjl2mXAF7Hqg0g="),
    Module("@lezer/common", "1.5.7", "dist/index.js", "sha256-SrtdTYVXTfG0+MLlCcXWf+5Kp7D/Rma2QUgeel/g9A8="),
    Module("@lezer/highlight", "1.2.5", "dist/index.js", "sha256-iYS7KIemNU0+Wseb3X5SKUjxzuHdoWqsd9lHPxBpbXw="),
    Module(
        "@marijn/find-cluster-break", "1.0.4", "src/index.js", "sha256-Tp5EH6ydtU4J5OOxywsDk9ogfr6UPy/578V3gh/AN1E="
    ),
    Module("crelt", "1.0.7", "index.js", "sha256-kkgA3vor+VoL/Rbd5Yns67zZ42sDY1J02oSWjHejch4="),
    Module("style-mod", "4.1.5", "src/style-mod.js", "sha256-nvTx8kLUOKK7m6i31YDMSqfqAHNCI0aPzt7Ky9lhqjs="),
    Module("w3c-keyname", "2.2.8", "index.js", "sha256-tknexPAcfF6wW+RkG1tpjGk4Ix7lCzjhei8Pgiyj3y4="),
)


def import_map(base: str) -> dict[str, dict[str, str]]:
    """Return a page's import map for the modules at this address. The browser refuses one whose checksum is wrong."""
    return {
        "imports": {each.package: base + each.path for each in MODULES},
        "integrity": {base + each.path: each.checksum for each in MODULES},
    }


def files() -> dict[str, str]:
    """Return the text of each module and of its license, by path. npm fetches them the first time."""
    path = caching.path_for("editor", repr(MODULES))
    if not (kept := caching.read(path)):
        caching.write(path, kept := json.dumps(_fetched()).encode())
    return dict(json.loads(kept))


def _fetched() -> dict[str, str]:
    problem, found = "--runtime also copies in the editor, CodeMirror, which npm has to fetch once", dict[str, str]()
    if not (npm := shutil.which("npm")):
        raise GdlError(f"{problem}. Install npm, or leave out --runtime.")
    with tempfile.TemporaryDirectory() as folder:
        command = [npm, "pack", "--json", "--ignore-scripts", *(each.release for each in MODULES)]
        packed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if packed.returncode:
            raise GdlError(f"{problem}, and that failed:\n{packed.stderr.strip()}")
        archives = {each["id"]: Path(folder, each["filename"]) for each in json.loads(packed.stdout)}
        for module in MODULES:
            with tarfile.open(archives[module.release]) as archive:
                code, license = _member(archive, module.file), _member(archive, "LICENSE")
            if checksum(code) != module.checksum:
                raise GdlError(f"{problem}, but its copy of {module.release} has another checksum.")
            found |= {module.path: code.decode(), f"{module.release}/LICENSE": license.decode()}
    return found


def _member(archive: tarfile.TarFile, name: str) -> bytes:
    file = archive.extractfile(f"package/{name}")
    assert file
    return file.read()
