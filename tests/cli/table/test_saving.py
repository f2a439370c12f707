"""The journal and the lock beside a record in play, and what a move costs in a long game."""

import contextlib
import errno
import gc
import json
import os
import random
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from support import GDL, bundled, gdl, load, random_move

from gdl.cli.browser.app import LoopExecutor
from gdl.cli.browser.lobby import Lobby
from gdl.cli.browser.pages import Pages
from gdl.cli.browser.room import Room
from gdl.cli.browser.seats import SeatTokens
from gdl.cli.browser.sharing import Reader
from gdl.cli.browser.storage import DiskStore
from gdl.cli.table.saves import Saver
from gdl.cli.table.seating import Setup
from gdl.diagnostics import UsageError
from gdl.interpreter.runtime import journal, locks, records
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import RecordError, Seat
from gdl.interpreter.runtime.restoring import restore
from gdl.interpreter.runtime.state import State

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs Unix's modes and links")
PEOPLE = [Seat("Ann"), Seat("Bo")]
COUNTING = """game "Counting"
players 2
value count = 0
turn: must go
action go(pace in 1 to 2):
  set count = count + pace
  say "{me} counts."
end over when count >= 100000
"""


@pytest.fixture
def save(tmp_path):
    (tmp_path / "saves").mkdir()
    return tmp_path / "saves" / "game.json"


@pytest.fixture
def match():
    return Match(bundled("tic_tac_toe"), PEOPLE, seed=1)


def mark(match, *squares):
    for square in squares:
        (seat,) = match.state.to_move
        match.play(next(option for option in match.state.options(seat) if str(option) == f"Mark {square}"))


def squares(path):
    return [move.label.removeprefix("Mark ") for move in records.read(path).moves]


def folder(path):
    return {each.name: each.read_bytes() for each in path.parent.iterdir()}


@pytest.fixture
def killed(match, save, tmp_path):
    """The files as a kill would leave them after three moves."""
    with Saver(match, live := tmp_path / "live.json") as saver:
        for square in ("a1", "b2", "c3"):
            mark(match, square)
            saver.save()
        shutil.copy(live, save)
        shutil.copy(journal.path_of(live), journal.path_of(save))
    locks.path_of(save).touch()
    return save


def test_a_real_kill_loses_no_move_or_undo_and_the_next_opening_clears_up(run, save, tmp_path):
    command = [*GDL, "play", "tic_tac_toe", "--humans", "Ann,Bo", "--save", str(save)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as player:
        try:
            player.stdin.write(b"a1\nb2\nundo\nc3\n")
            player.stdin.flush()
            assert any(b"Bo marks c3" in line for line in player.stdout)
            in_play = folder(save)
            assert "Bo marks c3" in run("replay", save)
            rival = gdl("play", "--resume", save, env={"GDL_HOME": str(tmp_path / "another-home")})
            assert (rival.returncode, "being played by another gdl" in rival.stderr) == (2, True)
            assert folder(save) == in_play
        finally:
            player.kill()
    assert set(folder(save)) == {"game.json", "game.json.gdl-journal", "game.json.gdl-lock"}
    run("replay", save)
    assert set(folder(save)) == {"game.json"}
    content = json.loads(save.read_bytes())
    assert (content["format"], [move["choice"] for move in content["moves"]]) == (2, ["Mark a1", "Mark c3"])


def test_a_journal_cut_at_any_byte_gives_the_moves_of_its_whole_lines(killed):
    record, changes = killed.read_bytes(), journal.path_of(killed).read_bytes()
    checksum = json.loads(record)["checksum"]
    for length in range(len(changes) + 1):
        whole_lines = changes[: length + 1].count(b"\n")  # one that lacks only its line end is whole
        assert len(journal.applied(changes[:length], checksum, [])) == max(whole_lines - 1, 0)


def test_play_goes_on_after_a_torn_last_line(run, killed):
    path = journal.path_of(killed)
    path.write_bytes(path.read_bytes()[:-9])
    (killed.parent / ".game.json.0123abcd.part").write_text("half a record")
    run("play", "--resume", killed, answers=["a3"])
    assert (set(folder(killed)), squares(killed)) == ({"game.json"}, ["a1", "b2", "a3"])


def test_damage_within_a_journal_is_refused_and_loses_nothing(run, killed):
    path = journal.path_of(killed)
    path.write_bytes(path.read_bytes().replace(b"b2", b"b3"))
    locks.path_of(killed).unlink()
    before = folder(killed)
    assert "is damaged: line 3" in run("replay", killed, status=1)
    assert folder(killed) == before


def test_a_journal_is_not_applied_to_another_record(killed):
    records.write(Match(bundled("tic_tac_toe"), PEOPLE, seed=2).record, killed)
    assert (squares(killed), set(folder(killed))) == ([], {"game.json"})


def test_a_journal_that_outlived_its_folding_is_not_applied_again(killed):
    changes = journal.path_of(killed).read_bytes()
    match = restore(records.read(killed))
    match.rewind(len(match.entries) - 1)
    records.write(match.record, killed)
    journal.path_of(killed).write_bytes(changes)
    assert squares(killed) == ["a1", "b2"]


def test_a_deleted_records_journal_is_not_applied_to_a_new_game_just_like_it(killed):
    killed.unlink()
    with Saver(Match(bundled("tic_tac_toe"), PEOPLE, seed=1), killed):
        assert squares(killed) == []


def test_a_killed_record_that_is_in_the_way_is_kept_with_its_moves(run, killed):
    run("play", "tic_tac_toe", "--humans", 2, "--save", killed, answers=["b1"])
    assert set(folder(killed)) == {"game.json", "game.1.json"}
    assert (squares(killed.with_stem("game.1")), squares(killed)) == (["a1", "b2", "c3"], ["b1"])


def test_moves_made_between_reading_a_record_and_locking_it_are_not_overwritten(killed):
    late, early = (restore(records.read(killed)) for _ in range(2))
    with Saver(early, killed):
        mark(early, "a3")
    with pytest.raises(UsageError, match="just changed"), Saver(late, killed):
        pass
    assert squares(killed)[-1] == "a3"


@pytest.mark.parametrize("lost", [Path, journal.path_of], ids=["record", "journal"])
def test_a_file_that_is_deleted_in_play_comes_back(match, save, lost):
    with Saver(match, save) as saver:
        for square in ("a1", "b2"):
            lost(save).unlink()
            mark(match, square)
            saver.save()
        assert squares(save) == ["a1", "b2"]


@posix_only
def test_the_journal_is_private_and_the_lock_holds_through_a_link(match, save, tmp_path):
    (link := tmp_path / "link.json").symlink_to(save)
    with Saver(match, link):
        assert [stat.S_IMODE(each.stat().st_mode) for each in save.parent.iterdir()] == [0o600] * 3
        with pytest.raises(locks.InPlay), locks.locked(save, patience=0):
            pass


def fail_with(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


def test_a_move_that_meets_a_full_disk_leaves_the_earlier_ones(match, save, monkeypatch):
    with pytest.raises(RecordError, match=r"(?s)No space left.*gdl play --resume"), Saver(match, save) as saver:
        mark(match, "a1")
        saver.save()
        monkeypatch.setattr(os, "fsync", fail_with(errno.ENOSPC))
        mark(match, "b2")
        saver.save()
    assert squares(save) == ["a1"]  # and it can be read while the disk is still full
    monkeypatch.undo()
    assert (squares(save), set(folder(save))) == (["a1"], {"game.json"})


def test_a_record_that_another_program_holds_keeps_its_journal(match, save, monkeypatch, capsys):
    with Saver(match, save) as saver:
        monkeypatch.setattr(os, "replace", fail_with(errno.EBUSY))
        mark(match, "a1")
        saver.save()
    assert "another program has it open. No move is lost" in capsys.readouterr().err
    assert squares(save) == ["a1"]


def test_on_a_disk_without_locks_a_reader_leaves_the_journal_alone(match, save, monkeypatch):
    monkeypatch.setattr("filelock.lock_descriptor", fail_with(errno.ENOLCK))
    with Saver(match, save) as saver:
        mark(match, "a1")
        saver.save()
        before = folder(save)
        assert (squares(save), folder(save)) == (["a1"], before)
    assert set(folder(save)) == {"game.json"}


@pytest.mark.parametrize("game", ["race_to_the_top", "switch_house"])
def test_going_back_any_distance_gives_the_state_the_streams_and_the_record_of_then(game, save):
    game, rng = bundled(game), random.Random(1)
    match = Match(game, [Seat(name) for name in game.names], seed=1)

    def now():
        return match.state, match.has_heard_a_person, [match.bot_stream(seat).random() for seat in range(game.players)]

    history = [now()]
    with Saver(match, save) as saver:
        for _ in range(12):
            for _ in range(rng.randrange(25)):
                if not match.state.is_over:
                    match.play(random_move(match.state, rng))
                    history.append(now())
            saver.save()
            del history[rng.randint(1, len(history)) :]
            match.rewind(len(history))
            saver.save()
            assert now() == history[-1]
            assert records.read(save).moves == match.record.moves
    assert list(match.states()) == [state for state, *_ in history]


class Watched(list):
    """Counts the items that are read from it."""

    reads = 0

    def __iter__(self):
        for item in super().__iter__():
            Watched.reads += 1
            yield item

    def __getitem__(self, where):
        found = super().__getitem__(where)
        Watched.reads += len(found) if isinstance(where, slice) else 1
        return found


@pytest.fixture
def work(monkeypatch):
    """Has matches count the entries that are read, and lists the length of each record that is written whole."""
    start, write, rewritten = Match.__init__, records.write, []

    def watched_start(match, *arguments, **named):
        start(match, *arguments, **named)
        match.entries = Watched(match.entries)

    def watched_write(record, path):
        rewritten.append(len(record.moves))
        return write(record, path)

    monkeypatch.setattr(Match, "__init__", watched_start)
    monkeypatch.setattr(records, "write", watched_write)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(Watched, "reads", 0)
    return rewritten


def test_the_terminal_does_work_in_step_with_the_length_of_the_game(run, write, work):
    reads = []
    for turns in (50, 200):
        Watched.reads = 0
        run("play", write(COUNTING), "--humans", "Ann", "--bot", "random", "--seed", 1, answers=["1"] * turns)
        reads.append(Watched.reads)
    assert 0 < reads[1] <= 4.1 * reads[0]
    assert work == [0, 100, 0, 400]  # each record is written whole only as play starts and stops


def test_a_late_move_in_the_browser_costs_what_an_early_one_does(write, save, work):
    game = load(write(COUNTING))
    room = Room(Lobby(Setup.like(Match(game, PEOPLE, seed=1), None)), SeatTokens(), 0, DiskStore(), LoopExecutor())
    pages, costs, told = Pages(room), [], None
    with contextlib.closing(room):
        room.begin(Match(game, PEOPLE, seed=1), save)
        for number in range(400):
            reads, size = Watched.reads, journal.path_of(save).stat().st_size
            room.move(number % 2, room.ticket(number % 2), 0)
            story = pages.for_reader(Reader((0,), 0, is_private=True))["story"]
            lines, told = story.news(told)["lines"], story
            costs.append((Watched.reads - reads, journal.path_of(save).stat().st_size - size, len(lines)))
        gc.collect()
        held = sum(type(each) is State and each.game is game for each in gc.get_objects())
        assert work == [0]
    early_reads, *early = costs[101]
    late_reads, *late = costs[399]
    assert late_reads <= early_reads + 2  # a binary search through four times as much takes two more steps
    assert late == early and late[0] < 100
    assert held <= 10
