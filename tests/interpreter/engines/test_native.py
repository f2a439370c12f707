"""Holds the native engine to the reference interpreter, on every bundled file and every small program."""

import contextlib
import math
import random
import re
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support import ROOT, gdl, load, moves

from gdl import limits
from gdl.interpreter import PlayError, warming
from gdl.interpreter.engines.engine import Engine, Walker
from gdl.interpreter.engines.native.states import PackedSnapshot
from gdl.interpreter.engines.protocol import NO_ANSWER, SCORES, STATUS, Habit, Job, Policy, Status, row_slots
from gdl.interpreter.engines.traces import apply_answer
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.runtime.events import TURN
from gdl.interpreter.runtime.faults import Unending
from gdl.interpreter.runtime.state import begin, step
from gdl.loading.files import bundled

PROGRAMS = ROOT / "tests" / "interpreter" / "engines" / "programs"
FILES = [*bundled().values(), *sorted((ROOT / "tests").glob("cli/games/*.gdl")), *sorted(PROGRAMS.glob("*.gdl"))]
FILES += sorted((ROOT / "docs" / "examples").glob("*.gdl"))
MANUAL = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("cookbook.md", "sheets.md"))
RECIPES = re.findall(r'(?m)^```gdl.*\n(game "(.*)"\n(?:.*\n)*?)```$', MANUAL)
SHEETS = re.findall(r"(?m)^```csv (.*)\n((?:.*\n)*?)```$", MANUAL)
MOVES = 250
RESTARTS = 12


QUICK = {"switch_house", "race_to_the_top", "hearts", "tic_tac_toe", "kuhn_poker"}


def case(source):
    """The small programs and a few games are always run, and the rest by `make slow`."""
    if isinstance(source, tuple):
        return pytest.param(source, id=source[1], marks=pytest.mark.slow)
    is_quick = source.stem in QUICK or ROOT / "tests" in source.parents
    return pytest.param(source, id=source.stem, marks=() if is_quick else pytest.mark.slow)


@pytest.fixture(params=[case(each) for each in (*FILES, *RECIPES)])
def game(request, write):
    for name, text in SHEETS:
        write(text, name)
    files = Files.open(write(request.param[0]) if isinstance(request.param, tuple) else request.param)
    return CompiledGame(files, files.model(), testing=True)


def compare_steps(game):
    """One random move after another; at some positions, every other move too."""
    plain, native, rng = Walker(game, reference=True), Walker(game), random.Random(1)
    assert native.is_native
    start = np.array([game.program.start], np.int32)
    states, answers, setbacks = start, np.array([NO_ANSWER]), 0
    for number in range(MOVES):
        if setbacks > RESTARTS:
            break
        expected, found = (walker.advance(states, answers) for walker in (plain, native))
        assert found.status.tolist() == expected.status.tolist()
        sound, paused = np.isin(found.status, [Status.PAUSED, Status.FINISHED]), found.status == Status.PAUSED
        for name, rows in (
            ("states", sound),
            ("turns", sound),
            ("first", sound),
            ("answers", paused),
            ("seat", paused),
        ):
            assert getattr(found, name)[rows].tolist() == getattr(expected, name)[rows].tolist(), name
        if states is not start:
            assert (found.weight / found.total)[sound].tolist() == (expected.weight / expected.total)[sound].tolist()
        setbacks += not paused.any() or Status.FAULT in found.status
        if not paused.any():
            states, answers = start, np.array([NO_ANSWER])
            continue
        at = rng.choice(paused.nonzero()[0].tolist())
        if found.seat[at] >= 0:
            for walker in (plain, native):
                walker.advance(found.states[at : at + 1], np.array([NO_ANSWER]))
            assert native.options().tolist() == plain.options().tolist()
        many = int(found.answers[at])
        answers = np.array(rng.sample(range(many), min(many, 60 if found.seat[at] < 0 and number % 4 == 0 else 4)))
        states = np.repeat(found.states[at : at + 1], len(answers), axis=0)


def test_a_state_is_the_same_on_either_engine(game, monkeypatch):
    monkeypatch.setattr(warming, "WORTH_COMPILING", math.inf)
    game.warming = warming.Warming(game)
    game.warming.compile()
    rng, restarts, state, packed = random.Random(1), 0, None, 0
    for _ in range(MOVES // 2):
        try:
            state = state if state and not state.is_over else game.start()
            move = rng.choice(moves(state))
            expected = step(state, move)[0]
        except (PlayError, IndexError):  # the game has a fault, or no move at all
            if state and moves(state):
                with pytest.raises(PlayError):
                    state.apply(move)
            if (restarts := restarts + 1) > 2:
                return
            state = None
            continue
        state = state.apply(move)
        assert (state, hash(state), state.to_move, moves(state)) == (
            expected,
            hash(expected),
            expected.to_move,
            moves(expected),
        )
        packed += isinstance(state.snapshot, PackedSnapshot)
    assert packed or game.has_seals


def replayed(game, answers):
    """The row that the reference interpreter gives for these answers, each of which must be possible."""
    seats, in_turn = [], 0
    try:
        state, events = begin(game)
        for given in [*answers, None]:
            seats += [seat for token, seat in events if token == TURN]
            if given is None:
                break
            assert isinstance(given, int) or given in state.encodings(state.to_move[0])
            state, events = apply_answer(state, given)
            in_turn = 0 if any(token == TURN for token, _ in events) else in_turn + 1
    except PlayError as fault:
        return [Status.TOO_LONG if isinstance(fault, Unending) else Status.FAULT]
    if not state.is_over:
        return [Status.STUCK if in_turn > limits.MOVES_IN_TURN else Status.TOO_LONG]
    return [
        Status.FINISHED,
        len(seats),
        seats[0] if seats else 0,
        sum(not isinstance(given, int) for given in answers),
        *(state.snapshot.slots[at] for at in row_slots(game)),
    ]


def compare_games(game):
    """Bulk play takes a faster road than steered play does, and both must lead where the reference goes."""
    job = Job(5, range(200), 300)
    thorough = Engine(game, thorough=True)
    rows, quick = thorough.play(job).rows, Engine(game).play(job).rows
    comparable = rows[:, STATUS] != Status.FAULT  # bulk play seldom sees an error in an option that it passes over
    assert quick[comparable].tolist() == rows[comparable].tolist()
    assert quick[0].tolist() == rows[0].tolist()
    one_of_each = {status: number for number, status in enumerate(rows[:, STATUS].tolist())}
    for number in {0, 1, *one_of_each.values()}:
        expected = replayed(game, thorough.trace(job, number))
        assert rows[number, : len(expected)].tolist() == expected


def compare_picks(game):
    """At some choices of one game, bulk play picks each of the reference's options equally often."""
    engine, rng, choices = Engine(game), random.Random(2), []
    with contextlib.suppress(PlayError):
        state = begin(game)[0]
        for answer in engine.trace(Job(5, range(1), 300), 0)[:MOVES]:
            if state.to_move and not state.decision(state.to_move[0]).sealed and 1 < len(moves(state)) < 60:
                choices.append(state)
            state = apply_answer(state, answer)[0]
    for state in rng.sample(choices, min(len(choices), 3)):
        options = [option.encoding for option in moves(state)]
        job = Job(7, range(15 * len(options)), 0, start=state)
        picks = Counter(engine.trace(job, number)[0] for number in job.games)
        assert set(picks) <= set(options)
        assert stats.chisquare([picks[each] for each in options]).pvalue > 1e-5


@pytest.mark.native
def test_the_engines_agree(game):
    compare_steps(game)
    compare_games(game)
    compare_picks(game)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "players", "settings"),
    [
        ("connect_four", 2, {"columns": 12, "rows": 12}),
        ("breakthrough", 2, {"columns": 17, "rows": 16}),
        ("switch_house", 10, {}),
    ],
)
@pytest.mark.native
def test_the_engines_agree_on_large_games(name, players, settings):
    test_the_engines_agree(load(name, players, settings))


@pytest.mark.parametrize("contents", ["5 * Chip(1), 2 * Chip(2), 4 * Chip(3)", "40 * Chip(1), Chip(2), 3 * Chip(30)"])
def test_a_draw_goes_by_weight(write, contents):
    highest = re.findall(r"\d+", contents)[-1]
    game = load(
        write(f"""game "Bag"
players 1
piece Chip(worth in 1 to {highest})
pile bag of Chip = {contents}
pile hand of Chip
play: draw from bag to hand
score = sum(hand's worth)
""")
    )
    chances = {game.start().apply(chip).result.scores[0]: chance for chip, chance in game.start().outcomes()}
    counts = Counter(Engine(game).play(Job(1, range(100_000), 10)).rows[:, SCORES].tolist())
    assert (
        stats.chisquare([counts[each] for each in chances], [float(each * 100_000) for each in chances.values()]).pvalue
        > 0.001
    )


@pytest.mark.parametrize(("habit", "label"), [(Habit.FIRST, "Mark a1"), (Habit.LAST, "Mark c3")])
def test_a_stubborn_seat_keeps_its_habit(habit, label):
    game = load("tic_tac_toe")
    (words, *_) = Engine(game).trace(Job(1, range(1), 10, Policy(habit, 1)), 0)
    assert [str(option) for option in game.start().options(0) if option.encoding == words] == [label]


def test_a_game_plays_the_same_in_any_batch():
    engine = Engine(load("race_to_the_top"))
    assert (
        engine.play(Job(3, range(50), 500)).rows[20:].tolist() == engine.play(Job(3, range(20, 50), 500)).rows.tolist()
    )


@pytest.mark.parametrize(
    "command",
    [
        ["simulate", "tic_tac_toe", "--games", 20, "--jobs", 1],
        ["solve", "kuhn_poker"],
        ["play", "kuhn_poker", "--humans", 0],
        ["test", "kuhn_poker", "--games", 200],
    ],
)
def test_without_llvmlite_all_still_works_and_says_so(tmp_path, command):
    (tmp_path / "llvmlite.py").write_text("raise OSError('no such library')")
    result = gdl(*command, env={"PYTHONPATH": str(tmp_path)})
    assert result.returncode == 0, result.stderr
    assert "llvmlite will not load (no such library)" in result.stderr


def test_nothing_is_compiled_before_the_first_prompt(write):
    bot_first = write('variant "Bot first" of tic_tac_toe\nfirst player = players[2]\n')
    result = gdl("play", bot_first, "--humans", "Ann", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Ann>" in result.stdout
    assert "gdl.interpreter.bots.kernels.choosing" in result.stderr
    assert "llvmlite" not in result.stderr
