"""A kept syntax tree is the one that the parser would give, for the source that is asked about."""

import attrs
import pytest
from support import ROOT

from gdl.source import Source, Span
from gdl.syntax import cache, parser

TEXT = (ROOT / "rules" / "switch_house.gdl").read_text("utf-8")


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    """The texts that have reached the parser."""
    texts, real = [], parser.parse
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(parser, "parse", lambda source, lines: texts.append(source.text) or real(source, lines))
    return texts


def plain(thing, source):
    if isinstance(thing, Span):
        assert thing.source is source
        return thing.start, thing.end
    if isinstance(thing, tuple | list):
        return [plain(each, source) for each in thing]
    if attrs.has(type(thing)) and thing is not source:
        return type(thing), plain(attrs.astuple(thing, recurse=False), source)
    return None if thing is source else thing


def tree_of(text):
    return plain(cache.parse_cached(source := Source("game.gdl", text)), source)


def test_a_file_is_parsed_once_until_it_changes(parsed):
    edited = TEXT.replace("grid 5 by 5", "grid 5 by 6")
    assert tree_of(TEXT) == tree_of(TEXT) != tree_of(edited)
    assert parsed == [TEXT, edited]


def test_a_damaged_tree_or_one_from_another_release_is_made_anew(parsed, tmp_path, monkeypatch):
    whole = tree_of(TEXT)
    [kept] = (tmp_path / "trees").iterdir()
    kept.write_bytes(kept.read_bytes()[:-9])
    assert tree_of(TEXT) == whole
    monkeypatch.setattr(cache, "_version", lambda: "another")
    assert tree_of(TEXT) == whole and len(parsed) == 3
