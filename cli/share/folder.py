"""Writes the folder of a shared game: the table's own page, with a worker where the server was."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from attrs import asdict
from markupsafe import Markup

from gdl.diagnostics import UsageError
from gdl.model import Model

from ..display.markup import joined, opening, tag
from ..display.wording import heading
from ..plugins.highlighting import GdlLexer
from ..rulebook.forms import as_html
from ..rulebook.sections import rulebook
from . import codemirror, third_party
from .shelf import SharedGame

_STATIC = Path(__file__).with_name("static")
_TABLE = Path(__file__).parents[1] / "browser" / "static"
_OPENING = opening("shared game")
_POLICY = (
    "default-src 'none'; script-src 'self' {scripts}; style-src 'self'; img-src 'self' data:; connect-src 'self';"
    " style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'none'"
)


def check_place(folder: Path) -> None:
    """Raise UsageError unless the folder is new, holds a shared game already, or has nothing but hidden files."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give --out the name of a folder.")
    index = folder / "index.html"
    is_ours = index.is_file() and index.read_bytes().startswith(_OPENING.encode())
    if not is_ours and any(not each.name.startswith(".") for each in folder.glob("*")):
        raise UsageError(f"{folder} has files that `gdl share` did not write, so it is left alone. Give a new folder.")


def write(folder: Path, game: SharedGame, model: Model, runtime: Mapping[str, bytes]) -> None:
    """Write the folder. With no `runtime`, the page fetches Pyodide and the editor from where they are published."""
    files = {path.name: path.read_bytes() for each in (_TABLE, _STATIC) for path in each.iterdir()}
    if runtime:
        files |= {f"editor/{path}": text.encode() for path, text in codemirror.files().items()}
    editor = "./editor/" if runtime else codemirror.PUBLISHED
    files["index.html"] = _page(files["index.html"].decode(), files.pop("panels.html").decode(), model, editor).encode()
    files["python.zip"] = third_party.python_archive()
    setup = {
        "runtime": "runtime/" if runtime else third_party.PYODIDE_URL,
        "checksums": third_party.PYODIDE_CHECKSUMS | {"python.zip": third_party.checksum(files["python.zip"])},
        "highlighting": _highlighting(),
        "game": asdict(game),
    }
    files["game.json"] = json.dumps(setup).encode()
    if runtime:
        files |= {f"runtime/{name}": data for name, data in runtime.items()}
        files["runtime/LICENSE"] = third_party.PYODIDE_NOTICE.encode()
    check_place(folder)
    for name in (*third_party.PYODIDE_CHECKSUMS, "LICENSE"):  # from an earlier time
        (folder / "runtime" / name).unlink(missing_ok=True)
    for name in sorted(files, key=lambda name: name != "index.html"):  # which marks the folder as ours
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(files[name])


def _page(table: str, panels: str, model: Model, editor: str) -> str:
    """Return the table's page with the panels added, and with the title and the rules in it from the start."""
    import_map = json.dumps(codemirror.import_map(editor))
    elsewhere = "" if editor.startswith(".") else " ".join(editor + each.path for each in codemirror.MODULES)
    policy = _POLICY.format(scripts=f"'{third_party.checksum(import_map.encode())}' {elsewhere}".strip())
    head = joined(
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("title", heading(model)),
        tag("script", Markup(import_map), type="importmap"),
    )
    rules = tag("section", as_html(rulebook(model)[1:]), id="about", class_="panel rules", aria_label="The rules")
    for old, new in {
        "<!doctype html>\n": _OPENING,
        "</head>": '<link rel="stylesheet" href="share.css">\n<script type="module" src="share.js"></script>\n</head>',
        "</body>": f"{panels}</body>",
        '<div id="lobby" hidden>': f'<div id="lobby">{rules}',
        '<h1 id="title">gdl</h1>': tag("h1", heading(model), id="title"),
        "<title>gdl</title>": head,
    }.items():
        assert old in table, old
        table = table.replace(old, new, 1)
    return table


def _highlighting() -> dict[str, list[dict[str, str | None]]]:
    """Return the lexer's rules for each of its states, with their patterns as JavaScript writes them."""
    letter = r"[\p{L}\p{N}_]"
    return {
        state: [
            {
                "pattern": pattern.replace(r"\w", letter).replace(r"\b", f"(?!{letter})"),
                "kind": token[0].lower(),
                "next": next(iter(then), None),
            }
            for pattern, token, *then in rules
        ]
        for state, rules in GdlLexer.tokens.items()
    }
