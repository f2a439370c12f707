"""The VS Code extension. `make vscode` installs what these need."""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import ROOT

from gdl.formatting.spacing import Speller
from gdl.loading.files import bundled
from gdl.source import Source
from gdl.syntax.layout import LexemeKind
from gdl.syntax.parser import parse

EXTENSION = ROOT / "docs/vscode"
SCOPES = {
    LexemeKind.COMMENT: "comment",
    LexemeKind.NUMBER: "constant.numeric",
    LexemeKind.POSSESSIVE: "keyword.operator",
}


@pytest.fixture(autouse=True)
def node_modules():
    if not (shutil.which("node") and (EXTENSION / "node_modules").is_dir()):
        (pytest.fail if os.environ.get("GDL_NEEDS_NODE") else pytest.skip)("run `make vscode` first, with Node.js 20")


def node(script, argument, given=None):
    command = ["node", Path(__file__).with_name(script), argument]
    return json.loads(subprocess.run(command, input=json.dumps(given).encode(), capture_output=True, check=True).stdout)


def scopes_of(texts):
    """For each text, the scope of each character."""
    found = node("tokenize.js", EXTENSION, texts)
    return [{at: scope for start, end, scope in tokens for at in range(start, end)} for tokens in found]


def test_vs_codes_tokenizer_agrees_with_the_parser():
    texts = [bundled()[name].read_text("utf-8") for name in ("switch_house", "race_to_the_top", "ludo", "race_jokers")]
    for text, scopes in zip(texts, scopes_of(texts), strict=True):
        file = parse(Source("", text))
        for word in Speller(file).words(file.lexemes):
            wanted = "string" if word.kind is LexemeKind.TEXT else SCOPES.get(word.kind, "")
            if word.kind is LexemeKind.NAME and word.keyword:
                wanted = "keyword.control"
            ends = scopes[word.span.start], scopes[word.span.end - 1]
            assert all(scope.startswith(wanted) for scope in ends), (word.span.whole_line, word.text)
            assert word.kind is LexemeKind.TEXT or not ends[0].startswith("string"), word.span.whole_line


def test_names_braces_and_an_open_quote():
    text = 'turn:\n  set my score = draw  # if\n  say "🎲 if {me} \\" open\nwin first_home when 12'
    [scopes] = scopes_of([text])
    wanted = {
        "set": "keyword.control.gdl",
        "score": "source.gdl",
        "draw": "source.gdl",
        "# if": "comment.line.number-sign.gdl",
        "if {": "string.quoted.double.gdl",
        "me}": "variable.other.gdl",
        '\\"': "constant.character.escape.gdl",
        "win": "keyword.control.gdl",
        "first_home": "source.gdl",
        "12": "constant.numeric.gdl",
    }
    assert {piece: scopes[text.index(piece)] for piece in wanted} == wanted


@pytest.mark.skipif(os.name == "nt", reason="the paths are POSIX's")
def test_it_starts_the_gdl_that_is_meant(tmp_path):
    def started(setting="", is_trusted=True):
        case = {"extension": str(EXTENSION / "extension.js"), "folder": str(tmp_path), "setting": setting}
        return node("activate.js", json.dumps(case | {"isTrusted": is_trusted}))

    assert started() == ["gdl", "lsp"]
    (own := tmp_path / ".venv/bin/gdl").parent.mkdir(parents=True)
    own.touch()
    assert started() == [str(own), "lsp"]
    assert started(is_trusted=False) == ["gdl", "lsp"]
    assert started("tools/gdl") == [str(tmp_path / "tools/gdl"), "lsp"]


@pytest.mark.slow
def test_it_builds_to_a_vsix_that_needs_no_other_package(tmp_path):
    command = [shutil.which("npm"), "run", "package", "--", "--out", tmp_path / "gdl.vsix"]
    subprocess.run(command, cwd=EXTENSION, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    with zipfile.ZipFile(tmp_path / "gdl.vsix") as package:
        manifest = json.loads(package.read("extension/package.json"))
        parts = manifest["contributes"]
        named = manifest["main"], parts["grammars"][0]["path"], parts["languages"][0]["configuration"]
        code, *_ = [package.read(f"extension/{name.removeprefix('./')}").decode() for name in named]
    assert "textDocument/publishDiagnostics" in code and 'require("vscode-languageclient' not in code
