"""Picture files: where they may come from, what they may be, and that a record keeps them."""

import base64
import struct

import pytest
from support import load, random_match

from gdl import limits
from gdl.interpreter import RulesError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1"/></svg>'
GAME = """game "Gems"
players 1
piece Gem(size in 1 to {count})
pile gems of Gem = all
look Gem(gem) = picture("{name}")
play: say "There are {{count(gems)}}."
"""


def png(width, height):
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height) + b"\x08\x06\0\0\0"


def jpeg(width, height):
    return b"\xff\xd8\xff\xe0\0\x04ab\xff\xff\xc2\0\x0b\x08" + struct.pack(">HH", height, width)


def addresses(game):
    return [picture.address for picture in game.model.looks.pictures.values()]


@pytest.mark.parametrize(("data", "subtype"), [(png(9, 9), "png"), (jpeg(9, 9), "jpeg"), (SVG, "svg+xml")])
def test_the_type_is_that_of_the_contents_and_not_of_the_name(write, tmp_path, data, subtype):
    (tmp_path / "gem.png").write_bytes(data)
    game = load(write(GAME.format(count=2, name="gem.png")))
    assert addresses(game) == [f"data:image/{subtype};base64,{base64.b64encode(data).decode()}"]


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "not a PNG, JPEG or SVG"),
        (b"<html><script>alert(1)</script></html>", "not a PNG, JPEG or SVG"),
        (b"<svg/>", "lacks xmlns"),
        (b'<!DOCTYPE svg [<!ENTITY a "aaaa">]>' + SVG, "declares XML entities"),
        (png(9, 9)[:18], "cut short"),
        (jpeg(9, 9)[:10], "cut short"),
        (png(30_000, 9), "30,000 by 9 pixels"),
        (jpeg(9, 4_001), "9 by 4,001 pixels"),
        (png(9, 9) + bytes(limits.PICTURE_BYTES), "larger than the limit of 500,000 bytes"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_is_no_usable_picture_is_refused(write, tmp_path, data, complaint):
    (tmp_path / "gem.png").write_bytes(data)
    with pytest.raises(RulesError, match=complaint):
        load(write(GAME.format(count=1, name="gem.png")))


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("../gem.svg", "outside this rule file's folder"),
        ("link.svg", "outside this rule file's folder"),
        ("game.gdl", "is not a picture"),
        ("hearts", "is not a picture"),
        ("rubby.svg", "Did you mean `ruby.svg`"),
    ],
)
def test_a_picture_comes_only_from_the_games_folder(write, tmp_path, name, complaint):
    (tmp_path / "own").mkdir()
    for path in (tmp_path / "gem.svg", tmp_path / "own" / "ruby.svg"):
        path.write_bytes(SVG)
    (tmp_path / "own" / "link.svg").symlink_to(tmp_path / "gem.svg")
    with pytest.raises(RulesError, match=complaint):
        load(write(GAME.format(count=1, name=name), "own/game.gdl"))


def test_all_the_pictures_together_are_limited(write, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALL_PICTURE_BYTES", 2 * len(SVG) + 10)
    for size in (1, 2, 3):
        (tmp_path / f"gem{size}.svg").write_bytes(SVG)
    assert len(addresses(load(write(GAME.format(count=2, name="gem{gem's size}.svg"))))) == 2
    with pytest.raises(RulesError, match=r"`gem3.svg` takes the game's pictures past the limit"):
        load(write(GAME.format(count=3, name="gem{gem's size}.svg")))


def test_a_record_keeps_its_pictures_and_they_are_checked_again(write, tmp_path):
    (tmp_path / "gem.svg").write_bytes(SVG)
    game = load(write(GAME.format(count=1, name="gem.svg")))
    records.write(random_match(game, seed=1).record, tmp_path / "game.json")
    (tmp_path / "gem.svg").unlink()
    assert addresses(restore(records.read(tmp_path / "game.json")).game) == addresses(game)

    record = records.read(tmp_path / "game.json")
    sources = record.files.copies.sources
    name = next(name for name in sources if name.endswith(".svg"))
    sources[name] = type(sources[name])(name, "data:text/html;base64," + base64.b64encode(b"<p>Hi</p>").decode())
    with pytest.raises(RulesError, match="not a PNG, JPEG or SVG"):
        restore(record)
