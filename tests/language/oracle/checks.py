"""Runs rule files in gdl, and compares each result with the evaluator's. This is where the oracle meets the product."""

import enum
import re
import traceback
from collections import Counter
from typing import NamedTuple

import numpy as np

from gdl import constants
from gdl import model as m
from gdl.diagnostics import RulesError
from gdl.interpreter.engines.protocol import SCORES, STATUS, Job, Status
from gdl.interpreter.engines.selection import engine_for
from gdl.interpreter.engines.traces import apply_answer
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.runtime.state import begin, step

from . import table
from .evaluator import Items, seat
from .forms import NO_VALUE, UNSPECIFIED, expected, may_be_refused
from .writer import digests, rule_file


class Way(enum.Enum):
    FOLDED = "before play"
    CONSTANTS = "in play, with constant inputs"
    REFERENCE = "on the reference engine"
    NATIVE = "on the native engine"

    @property
    def has_constants(self):
        return self in (Way.FOLDED, Way.CONSTANTS)


class Disagreement(NamedTuple):
    formula: int | None  # These two are places in the batch. Both are None if the whole file fails.
    world: int | None
    report: str


def can_run(way, node, worlds):
    """Return whether a formula can be worked out in this way. Native code has no text."""
    if way.has_constants:
        known = {name: value for name, value in table.before_play(worlds[0]).items() if name != "me"}
        return all(part.form.is_foldable for part in node.walk()) and not may_be_refused(node, known)
    return way is not Way.NATIVE or node.form.type != "text"


def load(text, folder):
    (path := folder / "formulas.gdl").write_text(text, encoding="utf-8")
    files = Files.open(path)
    return CompiledGame(files, files.model(), testing="\nalways " in text)


def _said(value):
    """Write a value as the table says it. The items of a list with no known order are sorted."""
    if not isinstance(value, Items):
        return table.spelled(value)
    words = [table.spelled(item) for item in value]
    *most, last = (words if value.ordered else sorted(words)) or ["nothing"]
    return f"{', '.join(most)} and {last}" if most else last


def _in_any_order(text):
    return _said(Items(tuple(re.split(", | and ", text)), ordered=False))


def _compare_words(node, wanted, found):
    """Return what should have been said and what was said, in a form that can be compared."""
    if wanted == NO_VALUE or found == NO_VALUE:
        return _said(wanted) if not node.form.type.startswith("offer") or wanted == NO_VALUE else "some options", found
    if node.form.type.startswith("offer"):
        options = {_in_any_order(_said(option)) for option in wanted} or {"No option"}
        return sorted(options), sorted(set(map(_in_any_order, found)))
    return _said(wanted), _in_any_order(found[0]) if isinstance(wanted, Items) and not wanted.ordered else found[0]


def _compare_figures(node, wanted, found):
    """Return the figures that the games should have left and those that they left. A fault leaves none."""
    type = node.form.type.removeprefix("offer ")
    is_offer = type != node.form.type
    if wanted == NO_VALUE and is_offer:  # Random play tests only the options that it draws.
        return UNSPECIFIED, UNSPECIFIED
    if wanted == NO_VALUE or (type == "property" and not wanted):
        return [], sorted(found)
    values = wanted.values if is_offer else [wanted]
    item = "truth" if type == "property" else type.split()[0]
    figures = {digests(value if isinstance(value, Items) else [value], item) for value in values} or {(-1, 0)}
    if values and any(isinstance(value, Items) and not value.ordered for value in values):
        return sorted({tally for _, tally in figures}), sorted({tally for _, tally in found})
    return sorted(figures), sorted(found)


def _folded(game, formulas, worlds):
    """Return the value before play of each formula that the game says."""
    (acting, _) = game.model.turn.main.body
    says = [each.branches[0].body[0] for each in acting.body if isinstance(each, m.If)] or acting.body
    found = {}
    for number, say in enumerate(says):
        try:
            found[number, 0] = [
                game.wording.constant(constants.evaluate(say.text, {m.ME: seat(worlds[0]["actor"]) - 1}))
            ]
        except constants.NotConstant:
            found[number, 0] = ["no value before play"]
        except RulesError:
            found[number, 0] = NO_VALUE
    return found


def _played(game, formulas, worlds):
    """Return what the reference engine says for each formula in each world. An action says it once for each option."""

    def story(events):
        return game.wording.story(game.gather(events), game.everyone)[:1]

    def play(number, world):
        state, events = starts.get(world) or begin(game)
        if world not in starts and len(worlds) > 1:
            state, events = apply_answer(state, world)
        if len(formulas) > 1:
            starts[world] = state, events
            state, events = apply_answer(state, number)
        if state.is_over:
            return story(events)
        return [line for option in state.options(state.to_move[0]) for line in story(step(state, option)[1])]

    starts, found = {}, {}
    for number in range(len(formulas)):
        for world in range(len(worlds)):
            try:
                found[number, world] = play(number, world)
            except RulesError as fault:
                found[number, world] = ["false"] if "does not hold" in str(fault) else NO_VALUE
    return found


def _played_natively(game, formulas, worlds):
    """Return the figures that random games leave. There are enough games to reach every formula, world and option."""
    engine = engine_for(game)
    assert engine.is_native
    each = 4000 if any(node.form.type.startswith("offer") for node in formulas) else 40
    rows = engine.play(Job(0, range(each * len(formulas) * len(worlds)), 10)).rows
    figures = np.ascontiguousarray(rows[rows[:, STATUS] == Status.FINISHED, SCORES + game.players :])
    found = {(number, world): set() for number in range(len(formulas)) for world in range(len(worlds))}
    for digest, tally, *picks in set(map(tuple, figures.tolist())):
        found[picks[-1] if len(formulas) > 1 else 0, picks[0] if len(worlds) > 1 else 0].add((digest, tally))
    return found


_RUNS = {Way.FOLDED: _folded, Way.CONSTANTS: _played, Way.REFERENCE: _played, Way.NATIVE: _played_natively}


class Checker:
    def __init__(self, folder):
        self.folder = folder
        self.counts = Counter()  # These count the results that agreed, and those that the manual leaves open.
        self.agreed = set()  # These are the formulas for which some result was compared.
        self.failure = None  # After a failure, this has its way, and the slices of the batch that show it.
        self._results, self._last = {}, ("", None)

    def _run(self, way, text, formulas, worlds):
        """Return gdl's results, or the text of its failure. Shrinking asks for the same file many times."""
        if (way, text) not in self._results:
            try:
                if self._last[0] != text:
                    self._last = text, load(text, self.folder)
                self._results[way, text] = _RUNS[way](self._last[1], formulas, worlds)
            except RulesError as refusal:
                self._results[way, text] = f"The file does not load: {refusal}"
            except Exception:  # A crash must shrink to a small file too.
                self._results[way, text] = f"gdl crashes: {traceback.format_exc(limit=-3)}"
        return self._results[way, text]

    def check(self, batch, ways):
        """Raise an AssertionError that shows a rule file, if gdl disagrees with the evaluator about some formula.

        After a failure Hypothesis shrinks the batch. Then only the formula that failed is run, in the one world and
        the one way in which it failed. That makes each attempt quick, and the file in the message small.
        """
        if not self.failure:
            found = ((way, each) for way in ways for each in self.disagreements(way, *batch))
            if not (failure := next(found, None)):
                return
            way, (formula, world, _) = failure
            places = [(formula, world)] if world is not None else [(at, 0) for at in range(len(batch.formulas))]
            alone = ((way, slice(at, at + 1), slice(world, world + 1)) for at, world in places)
            together = way, slice(None), slice(None)
            self.failure = next((each for each in alone if self._narrowed(batch, *each)), together)
        if found := self._narrowed(batch, *self.failure):
            raise AssertionError(found[0].report)

    def _narrowed(self, batch, way, formulas, worlds):
        formulas, worlds = list(filter(None, batch.formulas[formulas])), list(filter(None, batch.worlds[worlds]))
        return self.disagreements(way, formulas, worlds) if worlds else []

    def disagreements(self, way, formulas, worlds):
        worlds = worlds[:1] if way.has_constants else worlds
        numbers = [number for number, node in enumerate(formulas) if can_run(way, node, worlds)]
        if not (kept := [formulas[number] for number in numbers]):
            return []
        text = rule_file(kept, worlds, way is Way.NATIVE, way.has_constants).text
        results = self._run(way, text, kept, worlds)
        if isinstance(results, str):
            return [Disagreement(None, None, f"{results}\n\n{text}")]
        names = [table.before_play(world) if way.has_constants else table.during_turn(world) for world in worlds]
        found = []
        for (number, world), result in results.items():
            value = expected(kept[number], names[world])
            compare = _compare_figures if way is Way.NATIVE else _compare_words
            right, given = (value, value) if value == UNSPECIFIED else compare(kept[number], value, result)
            if right != given:
                report = f"Formula {number} in world {world}, {way.value}, gives {given}, but should give {right}."
                if way is Way.NATIVE and not kept[number].form.type.startswith("offer"):
                    report += f" Those are the digests of its value, which is {_said(value)}."
                found.append(Disagreement(numbers[number], world, f"{report}\n\n{text}"))
            elif right == UNSPECIFIED:
                self.counts["unspecified"] += 1
            else:
                self.counts["errors" if value == NO_VALUE else "values"] += 1
                self.agreed.add(kept[number])
        return found
