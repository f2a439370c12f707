"""Installs the last commit into a clean environment, from a wheel and from a git URL, and uses it from elsewhere."""

import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
USES = [
    ("--version", "gdl "),
    ("play switch_house --humans 0 --bot random", "Winner: "),
    ("test tic_tac_toe --games 200", "passed"),
    ("simulate race_bump --games 500 --html report.html", "Wins by turn order"),
    ("simulate kuhn_poker --games 4 --bots search,random --think 20 --jobs 2", "Wins by bot"),
    ("solve kuhn_poker", "+0.125000"),
    ("print race_own_questions --out kit.html", "Wrote"),
    ("new", "Wrote"),
]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", errors="replace").stdout


def try_serving(gdl: Path) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([gdl, "serve", "switch_house", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().split()[-1]
            page = opener.open(address, timeout=60).read().decode()
            for name in ["choosing.js", *re.findall(r'"/(\w+\.\w+)"', page)]:
                assert opener.open(address + name, timeout=60).read(), name
        finally:
            server.terminate()


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    os.chdir(folder)
    os.environ["GDL_HOME"] = str(folder / "home")
    venv.create(folder / "environment", with_pip=True)
    tools = folder / "environment" / ("Scripts" if sys.platform == "win32" else "bin")
    pip, url = (tools / "python", "-m", "pip", "--quiet"), f"git+{ROOT.as_uri()}"
    run(*pip, "wheel", "--no-deps", url)
    (wheel,) = folder.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"gdl"}, "more than gdl is installed"
    assert "gdl/py.typed" in names
    for source in (wheel, url):
        run(*pip, "uninstall", "--yes", "tabletop-gdl")
        run(*pip, "install", source)
        for arguments, expected in USES:
            assert expected in run(tools / "gdl", *arguments.split()), arguments
        try_serving(tools / "gdl")
        print(f"It works when installed from {'the wheel' if source is wheel else 'a git URL'}.")
    os.chdir(ROOT)
