"""Holds gdl to a separate evaluator, on random formulas. Where one has no value, the other must have none.

Each formula is worked out before play, played with its inputs as constants, and played with inputs that `setup` sets,
on both engines. For a longer search, set GDL_FORMULA_BATCHES to a number of batches, or to a range such as `100-200`.
"""

import os
import random

import pytest
from language.oracle import evaluator
from language.oracle.evaluator import Disc, Square, Undefined, evaluate
from language.oracle.generator import DOMAINS, INPUTS, ITEMS, WHOLE_LISTS, formula, literal, random_inputs, written
from support import load

from gdl import constants
from gdl import model as m
from gdl.diagnostics import RulesError
from gdl.interpreter.engines.engine import Engine
from gdl.interpreter.engines.protocol import SCORES, STATUS, Job, Status
from gdl.interpreter.engines.traces import apply_answer

_FIRST, _, _LAST = os.environ.get("GDL_FORMULA_BATCHES", "2").rpartition("-")
BATCHES = range(int(_FIRST or 0), int(_LAST))
FORMULAS = 80  # in a batch
WORLDS = 8  # sets of inputs for each batch
NATIVE_EVERY = 3  # batches, since compiling one takes longer than all its other checks
MODULUS = 99_991
TYPES = ["number"] * 8 + ["truth"] * 6 + ITEMS + [f"{item} list" for item in ITEMS]
NO_VALUE = "no value"

TABLE = """game "Formulas"
players 3
kind Size = small, medium, large
kind Color = red, green
piece Disc(color in Color, pips in 1 to 3) called "{color}{pips}"
board field = grid 4 by 3 without s where s's column * 10 + s's row is in [22, 43]
board comb = hex 3 by 4 without s where s's column is 2 and s's row is 3
board path = track 2 to 9 without s where s's number is 5
arrows jumps on path = 3 -> 7, 8 -> 4
rule twice(n) = 2 * n
rule even(n) = remainder(n, 2) is 0
value which = 0
value world = 0
value digest = 0
figure the_formula = which
figure the_world = world
figure the_digest = digest
"""


def spelled(value):
    """As the table says it."""
    match value:
        case None | bool():
            return str(value).lower()
        case Disc():
            return f"{value.color}{value.pips}"
        case Square(board="path"):
            return str(value.column)
        case Square():
            return f"{'abcd'[value.column - 1]}{value.row}"
        case [*most, last]:
            return f"{', '.join(map(spelled, most))} and {spelled(last)}" if most else spelled(last)
        case []:
            return "nothing"
    return str(value)


def expected(node, inputs):
    try:
        return evaluate(node, inputs)
    except Undefined:
        return NO_VALUE


def source_of(value):
    if isinstance(value, list):
        return f"[{', '.join(map(source_of, value))}]" if value else "0 * Disc"
    return written(literal(value))


def as_constants(inputs):
    """`none` is written so that it keeps its type."""
    lines = []
    for name, value in inputs.items():
        text = (
            source_of(value) if value is not None else f"if true then none else {source_of(DOMAINS[INPUTS[name]][0])}"
        )
        lines.append(f"rule {name} = {text}")
    return lines


def as_values(worlds):
    lines = ["stack tower of Disc", "pile bag of Disc", "value a_truth = false", "value wide = 0"]
    for name, type in INPUTS.items():
        if name not in ("tower", "bag", "a_truth", "wide"):
            lines.append(f"value {name} in {WHOLE_LISTS.get(type, '-7 to 9')}")
    lines += ["setup:", f"  pick picked in 0 to {len(worlds) - 1}", "  set world = picked"]
    for number, inputs in enumerate(worlds):
        lines.append(f"  if world is {number}:")
        for name, value in inputs.items():
            if isinstance(value, list):
                lines += [f"    add {source_of(disc)} to {name}" for disc in value]
            elif value is not None:
                lines.append(f"    set {name} = {source_of(value)}")
    return lines


def saying(number, type):
    return f'say "{{f{number}}}"'


def digesting(number, type):
    """Native code says nothing, so it folds the value into a figure."""
    item = type.removesuffix(" list")
    code = f"remainder(v, {MODULUS})" if item == "number" else f"position(v, {WHOLE_LISTS.get(item)})"
    code = "if v then 1 else 2" if item == "truth" else f"if v is none then -1 else {code}"
    step = f"set digest = remainder(31 * digest + 2 + ({code}), {MODULUS})"
    return f"let v = f{number}\n    {step}" if item == type else f"for v in f{number}: {step}"


def digest_of(value, type):
    item, digest = type.removesuffix(" list"), 0
    for each in [value] if item == type else value:
        if each is None:
            code = -1
        elif item == "number":
            code = each % MODULUS
        else:
            code = DOMAINS[item].index(each) + 1
        digest = (31 * digest + 2 + code) % MODULUS
    return digest


def loaded(write, declarations, formulas, use):
    """A game in which chance picks a formula to use, and the errors of those that had to be left out."""
    refused = {}
    while True:
        kept = [number for number in range(len(formulas)) if number not in refused]
        lines = [*TABLE.splitlines(), *declarations]
        first = len(lines) + 1
        lines += [f"rule f{number} = {written(formulas[number][1])}" for number in kept]
        lines += ["play:", f"  pick chosen in 0 to {len(formulas) - 1}", "  set which = chosen"]
        lines += [f"  if which is {number}:\n    {use(number, formulas[number][0])}" for number in kept]
        try:
            return load(write("\n".join(lines) + "\n")), refused
        except RulesError as problem:
            places = {each.span.line - first: each.message for each in problem.diagnostics}
            found = {kept[place]: message for place, message in places.items() if 0 <= place < len(kept)}
            if not found:
                raise
            refused |= found


def said(game, state, number):
    try:
        _, events = apply_answer(state, number)
    except RulesError:
        return NO_VALUE
    return game.wording.story(game.gather(events), game.everyone)[0]


def worked_out(game):
    """Each formula's value before play, by its number."""
    values = {}
    for statement in game.model.play.main.body:
        if isinstance(statement, m.If):
            (branch,) = statement.branches
            number, (say,) = branch.condition.args[1].value, branch.body
            try:
                values[number] = game.wording.constant(constants.evaluate(say.text))
            except RulesError:
                values[number] = NO_VALUE
    return values


def is_plainly_wrong(node, inputs):
    """Whether it names an item, a square or a piece that there is not. Loading refuses that, even where it is idle."""

    def known(part):
        try:
            return expected(part, inputs)
        except KeyError:  # it depends on the item of a list, or on play
            return 1

    if node.form == "{}[{}, {}]":
        board = evaluator.BOARDS[node.parts[0].form]
        if known(node.parts[1]) not in {s.column for s in board} or known(node.parts[2]) not in {s.row for s in board}:
            return True
    if node.form in ("{}[{}]", "path[{}]", "Disc({}, {})") and known(node) == NO_VALUE:
        return True
    return any(is_plainly_wrong(part, inputs) for part in node.parts)


def read_by(node):
    return {node.form} & INPUTS.keys() | {name for part in node.parts for name in read_by(part)}


class Batch:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.worlds = [random_inputs(rng) for _ in range(WORLDS)]
        self.formulas = []
        while len(self.formulas) < FORMULAS:
            type = rng.choice(TYPES)
            node = formula(rng, type, rng.choice([1, 2, 2, 3, 3, 4]))
            # A formula tells most if its outermost form is new to the batch, and if its value varies.
            seen = sum(other.form == node.form for _, other in self.formulas)
            if not node.parts or rng.random() > 0.1**seen or len(written(node)) > 400:
                continue
            if len({spelled(expected(node, inputs)) for inputs in self.worlds}) > 1 or rng.random() < 0.1:
                self.formulas.append((type, node))
        self.disagreements = {}

    def compare(self, way, number, world, found, spell=spelled):
        node, inputs = self.formulas[number][1], self.worlds[world]
        wanted = expected(node, inputs)
        if found != (NO_VALUE if wanted == NO_VALUE else spell(wanted)):
            given = ", ".join(f"{name} = {spelled(inputs[name])}" for name in sorted(read_by(node)))
            report = f"{way}: {written(node)} [{given}] gives {found}, not {spelled(wanted)}"
            self.disagreements.setdefault(number, report)

    def compare_refusals(self, refused, worlds, known):
        for number, message in refused.items():
            if not is_plainly_wrong(self.formulas[number][1], known):
                for world in worlds:
                    self.compare(f"refused ({message})", number, world, NO_VALUE)

    def check_constants(self, write):
        game, refused = loaded(write, as_constants(self.worlds[0]), self.formulas, saying)
        self.compare_refusals(refused, [0], self.worlds[0])
        start = game.start()
        for number, value in worked_out(game).items():
            self.compare("before play", number, 0, value)
            self.compare("in play, with constants", number, 0, said(game, start, number))

    def check_play(self, write):
        game, refused = loaded(write, as_values(self.worlds), self.formulas, saying)
        self.compare_refusals(refused, range(WORLDS), {})
        for world in range(WORLDS):
            state, _ = apply_answer(game.start(), world)
            for number in set(range(FORMULAS)) - set(refused):
                self.compare("in play", number, world, said(game, state, number))

    def check_native(self, write):
        """Random games reach every pair of formula and world. Those that finish leave their digest."""
        game, refused = loaded(write, as_values(self.worlds), self.formulas, digesting)
        engine = Engine(game)
        assert engine.is_native
        rows = engine.play(Job(0, range(30 * FORMULAS * WORLDS), 10)).rows
        finished = rows[rows[:, STATUS] == Status.FINISHED, SCORES + game.players :].tolist()
        digests = {(number, world): digest for number, world, digest in finished}
        for number in set(range(FORMULAS)) - set(refused):
            type = self.formulas[number][0]
            for world in range(WORLDS):
                found = digests.get((number, world), NO_VALUE)
                self.compare("native digest", number, world, found, lambda value, type=type: digest_of(value, type))


@pytest.mark.parametrize("seed", BATCHES)
def test_gdl_agrees_with_the_plain_evaluator(seed, write, monkeypatch):
    monkeypatch.delenv("GDL_ENGINE", raising=False)
    batch = Batch(seed)
    batch.check_constants(write)
    batch.check_play(write)
    if seed % NATIVE_EVERY == 0:
        pytest.importorskip("llvmlite")
        batch.check_native(write)
    if batch.disagreements:
        pytest.fail("\n".join(batch.disagreements.values()), pytrace=False)
