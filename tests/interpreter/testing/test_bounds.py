"""`gdl test` is never silent or unbounded, and its seed alone fixes a run."""

import importlib
import re
import sys
import threading

import pytest

from gdl.cli.terminal import progress
from gdl.interpreter.engines.protocol import Job
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing import checked_run, delta_debugging
from gdl.interpreter.testing.configurations import Configuration
from gdl.interpreter.testing.exploring import explore
from gdl.interpreter.testing.timing import OutOfTime, time_limit

COUNT = """game "Count"
players 2
value total = 0
turn: must add_up
action add_up(number in 1 to 9): set total = total + number
end done when total >= 200
"""
BROKEN = COUNT + "always small = total < 90\n"


def turns_told(printed):
    return int(re.search(r"^With 2 players, in (\d+) turns:$", printed, re.MULTILINE)[1])


def test_the_fault_is_printed_before_any_shortening_and_ctrl_c_keeps_the_game(tested, monkeypatch, capsys, tmp_path):
    earlier = []

    def interrupted(*_):
        earlier.append(capsys.readouterr())
        raise KeyboardInterrupt

    monkeypatch.setattr(delta_debugging, "minimize", interrupted)
    status, printed = tested(BROKEN, "--save", path := tmp_path / "failure.json")
    assert "game.gdl:7:8: error: `small` does not hold" in earlier[0].out
    assert "for at most 30 s" in earlier[0].err
    assert (status, "Shortening was interrupted" in printed) == (130, True)
    assert len(records.read(path).moves) == turns_told(printed)


@pytest.mark.native
def test_shortening_that_ends_by_itself_says_nothing_of_the_clock(tested):
    status, printed = tested(BROKEN, engine="native")
    assert (status, turns_told(printed), "clock" in printed) == (1, 10, False)


def test_with_no_time_the_game_is_told_as_it_was_found(tested):
    status, printed = tested(BROKEN, "--shorten", 0)
    assert (status, turns_told(printed) > 10, "This game was not shortened." in printed) == (1, True, True)


def test_running_out_of_time_keeps_the_shortest_so_far_and_says_so(tested, monkeypatch):
    def out_of_time(*_):
        raise OutOfTime

    whole = turns_told(tested(BROKEN, "--shorten", 0, "--players", 2)[1])
    monkeypatch.setattr("gdl.cli.reports.verdict._read_failure", lambda _: None)
    monkeypatch.setattr("gdl.interpreter.testing.shrinking.FaultShrinker._try_in", out_of_time)
    status, printed = tested(BROKEN, "--shorten", 70)
    assert (status, turns_told(printed) < whole) == (1, True)
    assert "stopped after 70 s, so this story depends on the clock" in printed


def test_a_game_that_does_not_end_fails_even_with_no_time_to_look_into_it(tested):
    status, printed = tested(COUNT + "limit 5 turns\n", "--shorten", 0)
    assert (status, "a random game passed the limit of 5 turns" in printed) == (1, True)


@pytest.mark.parametrize("engine", ["reference", "native"])
def test_the_time_limit_stops_an_engine_in_the_middle_of_a_game(write, monkeypatch, engine):
    """Left alone, this job would take days."""
    monkeypatch.setenv("GDL_ENGINE", engine)
    endless = Configuration(Files.open(write(COUNT.replace("total + number", "number"))), 2, {}, frozenset()).engine
    with pytest.raises(OutOfTime), time_limit(0.01, halt_native_code=endless.is_native):
        endless.play(Job(0, range(100_000), 1_000_000_000))
    assert endless.play(Job(0, range(3), 5)).rows.shape[0] == 3


def test_a_game_of_large_choices_is_watched_only_in_part_but_played_to_its_fault(write, monkeypatch):
    inspected = []
    monkeypatch.setattr(checked_run, "inspect_choice", lambda state, *_: inspected.append(state))
    text = COUNT.replace("1 to 9", "1 to 4000").replace("+ number", "+ 1") + "always small = total < 15\n"
    result = explore(Files.open(write(text)), games=1)
    assert (result.failure.finding.claim, result.failure.turns, len(inspected)) == ("small", 15, 6)


def test_progress_is_repeated_while_one_step_lasts(monkeypatch):
    lines, twice = [], threading.Event()

    def write(text):
        lines.append(text)
        if "".join(lines).count("Compiling...") >= 2:
            twice.set()

    monkeypatch.setattr("gdl.cli.terminal.progress._PIPED", 0)
    monkeypatch.setattr(progress, "_BEAT", 0.001)
    monkeypatch.setattr(sys.stderr, "write", write)
    with progress.heartbeat("Compiling"):
        assert twice.wait(60)


def test_the_seed_alone_fixes_a_run_whatever_modules_are_loaded(write, tmp_path, monkeypatch):
    """Hypothesis would draw the constants of a module like this one."""
    monkeypatch.setenv("GDL_ENGINE", "reference")
    files = Files.open(write(COUNT.replace("200", "30")))

    def moves(seed):
        made = []
        apply = checked_run.apply_answer
        with monkeypatch.context() as patch:
            patch.setattr(
                checked_run, "apply_answer", lambda state, answer: made.append(answer) or apply(state, answer)
            )
            explore(files, games=60, seed=seed)
        return made

    before = moves(5)
    write(f"NUMBERS = {[*range(101, 1000, 7), *range(10**6, 10**9, 10**7)]}\n", "many_constants.py")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("many_constants")
    try:
        assert moves(5) == before != moves(6)
    finally:
        del sys.modules["many_constants"]
