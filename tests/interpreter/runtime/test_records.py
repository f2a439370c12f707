import json
import os

import pytest
from attrs import evolve
from support import bundled, load, random_match

from gdl.diagnostics import UsageError
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Move, RecordError, Seat
from gdl.interpreter.runtime.restoring import restore

TWINS = """game "Twins"
players 2
value total = 0
turn: must count_up
action count_up(number in 1 to 2):
  label "Count"
  set total = total + number
win ten "reached ten" when total >= 10 and me is active
"""


@pytest.fixture
def match():
    return random_match(bundled("race_to_the_top"), seed=1, most_moves=20)


@pytest.fixture
def saved(match, tmp_path):
    (folder := tmp_path / "saves").mkdir()
    records.write(match.record, path := folder / "game.json")
    return path


def test_a_record_names_every_move_and_holds_every_file(match, saved):
    content = json.loads(saved.read_bytes())
    assert [move.get("chance") or move["choice"] for move in content["moves"]] == [m.label for m in match.record.moves]
    assert {os.path.basename(name) for name in content["files"]} == {
        "race_to_the_top.gdl",
        "playing_cards.gdl",
        "questions.csv",
    }


def test_replaying_needs_no_seed(match):
    assert restore(evolve(match.record, seed=999)).state == match.state


def test_a_record_outlives_its_variant_and_card_file(write, tmp_path):
    cards = write("this,that\nswim,fly\nsing,dance\n", "ours.csv")
    variant = write('variant "Ours" of race_to_the_top\nchange Question from "ours.csv"\n')
    match = random_match(load(variant), seed=2, most_moves=30)
    records.write(match.record, tmp_path / "game.json")
    cards.unlink()
    variant.write_text("not a game")
    assert restore(records.read(tmp_path / "game.json")).state == match.state


def test_settings_and_names_in_any_script_are_kept(tmp_path):
    game = load("switch_house", settings={"goal": "rows,corners"}, names=["Zoë", "李", 'A "B"'])
    records.write(random_match(game, seed=1, most_moves=3).record, tmp_path / "game.json")
    again = restore(records.read(tmp_path / "game.json")).game
    assert (again.settings, again.names) == (game.settings, game.names)


def test_options_with_one_label_are_told_apart(write, tmp_path):
    match = Match(load(write(TWINS)), [Seat("Ann"), Seat("Bo")], seed=0)
    match.play(match.state.options(0)[1])
    records.write(match.record, tmp_path / "game.json")
    assert restore(records.read(tmp_path / "game.json")).state.view().look("total") == 2


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: text[: len(text) // 2], "not whole JSON"),
        (lambda text: "", "not whole JSON"),
        (lambda text: "[" * 100_000, "not whole JSON"),
        (lambda text: "[1, 2]", "names no format"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "newer gdl"),
        (lambda text: text.replace('"seed": 1', '"seed": 2'), "edited"),
        (lambda text: text.replace("4 -> 12", "4 -> 99"), "edited"),
        (lambda text: text.replace('"seat": 0', '"seat": 1'), "edited"),
        (lambda text: text.replace('"checksum"', '"sum"'), "edited"),
    ],
)
def test_a_damaged_record_is_refused(saved, damage, complaint):
    saved.write_text(damage(saved.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(RecordError, match=complaint):
        records.read(saved)


@pytest.mark.parametrize(
    "change",
    [{"moves": [7]}, {"moves": [{}]}, {"players": None}, {"rules": []}, {"files": {}}, {"seed": "x"}, {"settings": 3}],
)
def test_a_malformed_record_is_refused_even_with_a_right_checksum(saved, change):
    content = json.loads(saved.read_bytes()) | change
    del content["checksum"]
    saved.write_text(json.dumps(content | {"checksum": records._checksum(content)}))
    with pytest.raises(RecordError, match="missing or malformed"):
        records.read(saved)


def test_other_spacing_and_line_ends_are_no_damage(match, saved):
    saved.write_bytes(json.dumps(json.loads(saved.read_bytes()), indent=4).replace("\n", "\r\n").encode())
    assert records.read(saved).moves == match.record.moves


@pytest.mark.parametrize("move", [Move(0, "Fly"), Move(99, "Decline"), Move(None, "no such card")])
def test_an_impossible_move_is_refused(match, move):
    with pytest.raises(RecordError, match="stops at move 21,"):
        restore(evolve(match.record, moves=(*match.record.moves, move)))


def test_a_missing_record_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="no record"):
        records.read(tmp_path / "absent.json")


@pytest.mark.parametrize(
    ("cause", "raised"), [(OSError(28, "Disk full"), RecordError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failed_save_leaves_the_old_record_and_no_litter(match, saved, monkeypatch, cause, raised):
    def fail(handle):
        raise cause

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        records.write(evolve(match.record, seed=5), saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])
