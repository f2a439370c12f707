"""Runs mypy on the source. Mypy cannot follow the folder mapping, so it gets a copy nested as the wheel is."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

with tempfile.TemporaryDirectory() as scratch:
    package = Path(scratch) / "gdl"
    shutil.copytree(ROOT / "gdl", package)
    for folder in ("interpreter", "cli", "rules"):
        shutil.copytree(ROOT / folder, package / folder)
    options = ["--config-file", str(ROOT / "pyproject.toml"), "--cache-dir", str(ROOT / ".mypy_cache")]
    sys.exit(subprocess.run([sys.executable, "-m", "mypy", *options, "gdl"], cwd=scratch).returncode)
