"""Pins what each word of the language means, with a folder of tiny rule files for each: `<feature>/<case>.gdl`.

The two engines share the compiler, so their agreement says nothing about it. Here the expected values are worked out
from the manual, and stand in the files as `###` comments. Seats count from 1, and `|` separates the items of a list.

On the line that they speak of:

    figure x = ...  ### 2              Its value in every game. `### 1 | 2` is all the values that it takes.
    rule x = ...    ### or in LIST     The file is played a second time, with `x` as a value in LIST that `setup` sets.
                                       So its formulas are both worked out ahead and in play.
    ### error: TEXT                    The file does not load. These are all of its errors.
    ### fault: TEXT                    It loads, and every game stops here.
    ### test fails: TEXT               `gdl test` reports this.

Anywhere:

    ### with: 3 | goal=5 | x.gdl       The player count, settings and variants.
    ### winners: 1 2                   Or `nobody`. Like a figure, each of these three can list several results.
    ### scores: 4 0
    ### turns: 3
    ### test passes                    `gdl test` finds nothing.
    ### all hear: LINE                 One for each line of the whole story, which must not depend on luck.
    ### 1 hears: LINE                  The same for the first seat. Only sentences and labels count as story.

A script, followed from the start of a game:

    ### then: MOVE | MOVE              Makes these moves. `2> MOVE` names the seat, where several are due.
    ### odds: heads 1/3 | tails 2/3    All the outcomes of the chance that is due.
    ### to move: 1 2
    ### 1 is offered: LABEL | LABEL    In any order.
    ### 1 is asked: TEXT
    ### 2 sees hand of 1: ? | ace      Or `all see`. `?` is hidden, and `scores` can be seen too. What is hidden in a
                                       pile comes last. A board lists its pieces, as in `a1 ace`.

Every file that loads is played on both engines, and must finish unless it has a `fault`. Stories and scripts use
the reference interpreter. A file whose name starts with `_` is only there for others to build on.
"""

import contextlib
import io
import random
import re
from collections.abc import Mapping
from pathlib import Path

import pytest

from gdl.interpreter import HIDDEN, Game, Piece, PlayError, RulesError
from gdl.interpreter.engines.engine import Engine
from gdl.interpreter.engines.protocol import SCORES, STATUS, TURNS, WINNERS, Job, Status

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ENGINES = ["reference", "native"]
RESULTS = "winners|scores|turns"
SCRIPT = r"then|odds|to move|\d is offered|\d is asked|(\d sees|all see) .+"
KEYS = f"figure .+|or in|error|fault|test fails|test passes|with|all hear|1 hears|{RESULTS}|{SCRIPT}"


def items(text):
    return [item.strip() for item in text.split("|") if item.strip()]


class Case:
    def __init__(self, path):
        self.path, self.text = path, path.read_text(encoding="utf-8")
        self.id = f"{path.parent.name}/{path.stem}"
        self.notes = []
        for number, line in enumerate(self.text.splitlines(), 1):
            code, marked, note = (part.strip() for part in line.partition("###"))
            if not marked:
                continue
            if note.startswith("or in "):
                key, text = "or in", note.removeprefix("or in ")
            elif code.startswith("figure ") and ":" not in note:
                key, text = f"figure {code.split()[1]}", note
            else:
                key, _, text = note.partition(":")
            self.notes.append((number, key, text.strip()))

    def find(self, keys):
        return [(line, key, text) for line, key, text in self.notes if re.fullmatch(keys, key)]

    def table(self):
        given = [item for _, _, text in self.find("with") for item in items(text)]
        players = next((int(item) for item in given if item.isdigit()), None)
        settings = dict(item.split("=") for item in given if "=" in item)
        return players, settings, [str(self.path.parent / item) for item in given if item.endswith(".gdl")]

    def load(self, path=None):
        return Game.load(str(path or self.path), *self.table())

    def flags(self):
        players, settings, variants = self.table()
        flags = [f"--players={players}"] if players else []
        return flags + [f"--set={name}={to}" for name, to in settings.items()] + [f"--with={v}" for v in variants]

    def with_values(self):
        """The text, with each `or in` rule turned into a value."""
        marked = re.compile(r"^rule (\w+) = (.*?) +### or in (.*)$", re.MULTILINE)
        setup = "".join(f"  set {name} = {formula}\n" for name, formula, _ in marked.findall(self.text))
        return marked.sub(r"value \1 in \3", self.text) + f"setup:\n{setup}"


CASES = [Case(path) for path in sorted(HERE.glob("*/[!_]*.gdl"))]


def cases_with(keys):
    return pytest.mark.parametrize("case", [case for case in CASES if case.find(keys)], ids=lambda case: case.id)


@pytest.fixture
def engine(request, monkeypatch):
    monkeypatch.delenv("GDL_ENGINE", raising=False)
    if request.param == "reference":
        monkeypatch.setenv("GDL_ENGINE", "reference")
    return request.param


def play_games(game, engine, games):
    """Status, turns, winning seats, scores and figures, for each game.

    This alone goes behind the public interface, because `gdl simulate` takes three times as long.
    """

    player, figures = Engine(game.compiled), SCORES + game.players
    assert player.is_native == (engine == "native")
    for row in player.play(Job(seed=1, games=range(games), turn_limit=200)).rows.tolist():
        winners = [seat for seat in range(game.players) if row[WINNERS] >> seat & 1]
        yield Status(row[STATUS]).name.lower(), row[TURNS], winners, row[SCORES:figures], row[figures:]


def seats(numbers):
    return " ".join(str(seat + 1) for seat in numbers) or "nobody"


def reported(text):
    """The line and message of each error."""
    return [(int(line), message) for line, message in re.findall(r"^\S.*?:(\d+):\d+: error: (.*)", text, re.MULTILINE)]


def assert_reports(text, notes):
    found = sorted(reported(text))
    assert [line for line, _ in found] == [line for line, _, _ in notes], text
    for (_, message), (_, _, expected) in zip(found, notes, strict=True):
        assert expected in message


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
@pytest.mark.parametrize(
    ("case", "as_values"),
    [
        pytest.param(case, as_values, id=case.id + "-in_play" * as_values)
        for case in CASES
        if not case.find("error|test fails")
        for as_values in ([False, True] if case.find("or in") else [False])
    ],
)
def test_results(case, as_values, engine, write):
    game = case.load(write(case.with_values()) if as_values else None)
    expected = {"status": {"fault" if case.find("fault") else "finished"}}
    for _, key, text in case.find(f"figure .+|{RESULTS}"):
        expected[key] = {{"true": "1", "false": "0"}.get(item, item) for item in items(text)}
    names = re.findall(r"^figure \w+", case.text, re.MULTILINE)
    games = 80 if any(len(values) > 1 for values in expected.values()) else 6
    found = {key: set() for key in expected}
    for status, turns, winners, scores, figures in play_games(game, engine, games):
        row = {"status": status, "turns": turns, "winners": seats(winners), "scores": " ".join(map(str, scores))}
        row.update(zip(names, figures, strict=True))
        for key in found:
            found[key].add(str(row[key]))
    assert found == expected


@cases_with("error")
def test_errors(case):
    with pytest.raises(RulesError) as refusal:
        case.load()
    assert_reports(str(refusal.value), case.find("error"))


def moves(state):
    if state.is_chance:
        return [outcome for outcome, _ in state.outcomes()]
    return [option for seat in state.to_move for option in state.options(seat)]


@cases_with("fault")
def test_faults(case):
    game, rng = case.load(), random.Random(1)
    with pytest.raises(PlayError) as fault:
        state = game.start()
        while not state.is_over:
            state = state.apply(rng.choice(moves(state)))
    assert_reports(str(fault.value), case.find("fault"))


@cases_with("all hear|1 hears")
def test_stories(case, run, monkeypatch):
    monkeypatch.setenv("GDL_ENGINE", "reference")
    for humans, reader in enumerate(["all hear", "1 hears"]):
        if expected := [text for _, _, text in case.find(reader)]:
            table = [f"--humans={humans}", "--bot=random", "--seed=1", *case.flags()]
            printed = run("play", case.path, *table, answers=["1"] * 20)
            printed = re.sub(r"Bot (\d)", lambda bot, first=humans: f"Player {int(bot[1]) + first}", printed)
            told = re.findall(r"^(?:\w.*[.!]|Player \d: .*)$", printed, re.MULTILINE)
            assert [line for line in told if not re.search(r"^At any prompt|^[a-z ]+: |to choose\.$", line)] == expected


def spelled(seen):
    match seen:
        case Piece():
            return seen.name
        case Mapping():
            return " | ".join(f"{at} {spelled(piece)}" for at, piece in sorted(seen.items()) if piece is not None)
        case list() | tuple():
            return " | ".join(map(spelled, seen))
    return "?" if seen is HIDDEN else str(seen).lower()


def follow(state, move):
    seat, _, label = move.rpartition("> ")
    due = state.options(int(seat) - 1) if seat else moves(state)
    fitting = [each for each in due if str(each) == label]
    assert len(fitting) == 1, f"{label!r} is not one of {list(map(str, due))}"
    return state.apply(fitting[0])


def observe(state, key):
    if key == "odds":
        return [f"{outcome} {odds}" for outcome, odds in state.outcomes()]
    if key == "to move":
        return [seats(state.to_move)]
    seat = int(key[0]) - 1 if key[0].isdigit() else None
    if key.endswith("is offered"):
        return [str(option) for option in state.options(seat)]
    if key.endswith("is asked"):
        return [state.view(seat).prompt]
    name, _, owner = key.split(" ", 2)[2].partition(" of ")
    view = state.view(seat)
    return items(spelled(view.scores if name == "scores" else view.look(name, int(owner) - 1 if owner else None)))


@cases_with(SCRIPT)
def test_scripts(case):
    state = case.load().start()
    for line, key, text in case.find(SCRIPT):
        if key == "then":
            for move in items(text):
                state = follow(state, move)
        else:
            arrange = sorted if key == "odds" or key.endswith("is offered") else list
            assert arrange(observe(state, key)) == arrange(items(text)), f"line {line}: {key}"


@pytest.mark.parametrize("engine", ENGINES, indirect=True)
@cases_with("test fails|test passes")
def test_verdicts(case, engine, run):
    failures = case.find("test fails")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        run("test", case.path, "--games=10", "--seed=1", *case.flags(), status=int(bool(failures)))
    assert_reports(printed.getvalue(), failures)


def test_every_file_expects_something_that_is_understood():
    assert [case.id for case in CASES if not case.find(f"(?!with$|or in$|then$)({KEYS})")] == []
    assert [(case.id, key) for case in CASES for _, key, _ in case.notes if not re.fullmatch(KEYS, key)] == []
    unpinned = re.compile(r"^figure (?!.*###).*", re.MULTILINE)
    assert [(case.id, line) for case in CASES for line in unpinned.findall(case.text)] == []


def test_every_keyword_and_function_is_used():
    grammar = (ROOT / "gdl" / "syntax" / "grammar.lark").read_text(encoding="utf-8")
    keywords = set(re.findall(r'"([a-z]+)"', re.sub("//.*", "", grammar)))
    manual = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    formulas = manual.partition("\n## Formulas\n")[2].partition("\n## ")[0]
    functions = set(re.findall(r"`([a-z_]+)[`(]", formulas)) - {"among", "through", "worths"}  # which name arguments
    assert "otherwise" in keywords and {"sides", "connected"} <= functions
    code = re.sub(r'"(?:\\.|[^"\\])*"|#.*', " ", "".join(case.text for case in CASES))
    assert (keywords | functions) - set(re.findall(r"\w+", code)) == set()
