"""Holds both highlighters to the real grammar."""

import json
import re
import runpy

import pytest
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Name, String
from support import ROOT, gdl

from gdl.cli.plugins import highlighting
from gdl.loading.files import Disk, bundled
from gdl.syntax import parser

KEYWORDS = {word for word in parser.terminals() if word.isalpha()}
PATTERNS = json.loads((ROOT / "docs/vscode/gdl.tmLanguage.json").read_text("utf-8"))["patterns"]
TEXTMATE = [each["match"] for each in PATTERNS if each["name"] == "keyword.control.gdl"]


def test_both_know_just_the_grammars_keywords():
    assert set(re.findall("[a-z]+", f"{highlighting.OPENING} {highlighting.JOINING} {highlighting.PAIRED}")) == KEYWORDS
    assert set(re.findall("[a-z]+", re.sub(r"\\.", "", " ".join(TEXTMATE)))) == KEYWORDS


@pytest.mark.parametrize("name", bundled())
def test_both_mark_every_word_that_the_parser_takes_for_a_keyword(name, monkeypatch):
    source, taken, feed = Disk().open(name), set(), parser._feed

    def noting(lark, word):
        if word and word.text in KEYWORDS and parser.terminals()[word.text] in lark.choices():
            taken.add(word.span.start)
        return feed(lark, word)

    monkeypatch.setattr(parser, "_feed", noting)
    parser.parse(source)
    tokens = list(get_lexer_for_filename("any.gdl").get_tokens_unprocessed(source.text))
    assert not [text for _, kind, text in tokens if kind is Error]
    taken -= {at + offset for at, kind, text in tokens if kind is String.Interpol for offset in range(len(text))}
    by_lexer = {at + offset for at, kind, text in tokens if kind is Keyword for offset in range(len(text))}
    by_textmate = {
        at for each in TEXTMATE for found in re.finditer(each, source.text, re.MULTILINE) for at in range(*found.span())
    }
    assert taken and taken <= by_lexer and taken <= by_textmate


def test_a_keyword_that_is_used_as_a_name_is_not_marked():
    tokens = highlighting.GdlLexer().get_tokens('  set my score = draw  # if\n  say "if {me}"')
    marked = [(text.strip(), kind) for kind, text in tokens if re.search(r"\w", text)]
    assert marked[:5] == [("set", Keyword), ("my", Keyword), ("score", Name), ("draw", Name), ("# if", Comment.Single)]
    assert marked[5:] == [("say", Keyword), ("if", String), ("{me}", String.Interpol)]


def test_the_terminal_shows_a_file_in_color_and_a_pipe_gets_it_plain():
    text = bundled()["pig"].read_text("utf-8")
    assert gdl("explain", "pig", "--source").stdout == text
    assert re.search(
        r"\x1b\[\d+mgame\x1b\[0m",
        gdl("explain", "pig", "--source", env={"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}).stdout,
    )


def test_the_manual_is_highlighted_and_its_links_lead_somewhere(tmp_path):
    runpy.run_path(str(ROOT / "docs/build.py"))["build"](tmp_path)
    assert '<span class="k">game</span>' in (tmp_path / "docs/tutorial.html").read_text("utf-8")
    for page in tmp_path.rglob("*.html"):
        for target, anchor in re.findall(r'(?:href|src)="([^":#]*)(?:#([^"]*))?"', page.read_text("utf-8")):
            path = (page.parent / target).resolve() if target else page
            assert path.exists() or (ROOT / path.relative_to(tmp_path.resolve())).exists(), f"{page.name}: {target}"
            assert not anchor or f'id="{anchor}"' in path.read_text("utf-8"), f"{page.name}: {target}#{anchor}"
