"""Decides of one mutant whether the tests catch it, and if not, whether it shows in play.

The cheapest checks come first. Each example takes a lowering, so only the likeliest come before native code.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from attrs import frozen

from gdl.diagnostics import GdlError, UsageError
from gdl.model import Model
from gdl.syntax import tree as t

from ...engines.engine import native_problem
from ...engines.protocol import STATUS, TURNS, Job, Policy, Status
from ...engines.reference import PolicyPlayer
from ...lowering.notices import Landmark, LandmarkKind
from ...runtime.compiled import Files
from ...runtime.match import stream
from ..added_needs import is_only_refused
from ..checked_run import checked_run, ignoring_turn, inspection_cost, within
from ..configurations import MOST, Configuration, configurations
from ..divergence.accounts import Account, account_of
from ..divergence.lockstep import Pair
from ..divergence.search import find_divergence
from ..examples import run_example
from ..shrinking import STUBBORN_TURNS, policies
from ..timing import OutOfTime, time_limit
from ..to_example.drafts import Draft
from ..varying import setting_values
from .catching import catching_example
from .mutants import Mutant

_USUAL_CONFIGURATIONS = 3  # the defaults, the most players and the smallest settings
_WATCHED = 450  # moves on the reference interpreter, at the first configuration
_LIKELY_EXAMPLES = 4
_BATCHES = 18  # at each configuration: one for each policy
_BATCH_NATIVE, _BATCH_REFERENCE = 100, 2
_BULK_TURNS = 600_000  # at each configuration, over its number of players, since each adds to the work of a turn
_PATIENCE = 10  # times as many games are played before a `sometimes` is taken never to hold
_SECONDS = 120  # for any one stage; all else that bounds the work is counted in moves


class Fate(enum.Enum):
    UNLOADABLE = enum.auto()
    CAUGHT = enum.auto()
    SURVIVED = enum.auto()
    UNSHOWN = enum.auto()  # no test caught it, and no game showed it


@frozen
class Verdict:
    mutant: Mutant
    fate: Fate
    caught_by: str = ""  # a test's name, or what else went wrong
    account: Account | None = None  # of the game that shows a survivor
    example: Draft | None = None  # that would catch it


class Judge:
    """Judges the mutants of one game. It keeps the compiled original, so one judge should serve for all of them."""

    def __init__(self, files: Files, players: int | None, settings: Mapping[str, str], seed: int) -> None:
        self.files, self.players, self.settings, self.seed = files, players, dict(settings), seed
        self.configurations = configurations(files, players, settings, seed, frozenset(), MOST)
        self._own = _Configurations(files, known=self.configurations)
        self._catches = Counter[tuple[str, str]]()  # by declaration and example

    def failure(self) -> str:
        """Return the first test that the unchanged rules fail, or "" if they pass."""
        model = self.configurations[0].game.model
        in_play = _in_watched_games(self.configurations[0], self.seed, set())
        return in_play or self._in_examples(self.files, model, self._examples)

    @functools.cached_property
    def _examples(self) -> list[str]:
        """The examples, less the inherited ones that no longer apply."""
        model = self.configurations[0].game.model
        return [
            name
            for name in model.examples
            if not (is_only_refused(self.files, model, name, self.settings) and run_example(self.files, model, name)[0])
        ]

    def verdict(self, mutant: Mutant) -> Verdict:
        changed = _Configurations(mutant.applied_to(self.files))
        try:
            model = changed.at(self.configurations[0]).game.model
        except GdlError:
            return Verdict(mutant, Fate.UNLOADABLE)
        try:
            with time_limit(_SECONDS, halt_native_code=not native_problem()):
                caught_by = self._first_failure(mutant, changed, model)
        except OutOfTime:
            caught_by = "play that takes too long"
        if caught_by:
            return Verdict(mutant, Fate.CAUGHT, caught_by)
        if not (
            divergence := find_divergence(_pairs(self._configurations_to_show(mutant), self._own, changed), self.seed)
        ):
            return Verdict(mutant, Fate.UNSHOWN)
        if fault := divergence.run.second_fault:
            return Verdict(mutant, Fate.CAUGHT, fault.claim or "an error in play")
        return Verdict(
            mutant, Fate.SURVIVED, "", account_of(divergence), catching_example(divergence.run, changed.files)
        )

    def _first_failure(self, mutant: Mutant, changed: _Configurations, model: Model) -> str:
        first, examples = changed.at(self.configurations[0]), self._likeliest_first(mutant)
        reached: set[Landmark] = set()
        found = (
            min(model.broken_tests.keys() - self.configurations[0].game.model.broken_tests.keys(), default="")
            or _in_watched_games(first, self.seed, reached)
            or self._if_nobody_acts(first, reached)
            or self._in_examples(changed.files, model, examples[:_LIKELY_EXAMPLES])
            or _in_many_games(first, self.seed, reached)
            or self._in_examples(changed.files, model, examples[_LIKELY_EXAMPLES:])
            or self._at_other_configurations(mutant, changed, reached)
        )
        self._catches[mutant.declaration, found] += 1
        return found

    def _if_nobody_acts(self, configuration: Configuration, reached: set[Landmark]) -> str:
        """Play in bulk now if no action has been taken, since an example would wait thousands of moves for its choice."""
        has_acted = any(mark.kind is LandmarkKind.ACTION for mark in reached)
        return "" if has_acted else _in_many_games(configuration, self.seed, reached)

    def _likeliest_first(self, mutant: Mutant) -> list[str]:
        """Sort the examples, with those first that share rare words with the changed line or caught changes near it."""
        span = mutant.span(self.files)
        wanted = _words(f"{mutant.declaration} {span.whole_line}")
        frequency = Counter(word for words in self._example_words.values() for word in words)

        def promise(name: str) -> float:
            shared = sum(1 / frequency[word] for word in sorted(wanted & self._example_words[name]))
            return shared + min(self._catches[mutant.declaration, name], 2)

        return sorted(self._example_words, key=promise, reverse=True)

    @functools.cached_property
    def _example_words(self) -> dict[str, set[str]]:
        model = self.configurations[0].game.model
        declarations = {name: model.rules.entries[name].declaration for name in self._examples}
        return {
            name: _words(" ".join(node.span.text for node in t.children(each))) for name, each in declarations.items()
        }

    def _in_examples(self, files: Files, model: Model, names: Iterable[str]) -> str:
        for name in names:
            try:
                if run_example(files, model, name)[0]:
                    return name
            except GdlError:  # at the example's own configuration
                return name
        return ""

    def _reads_settings(self, mutant: Mutant) -> bool:
        return bool(mutant.mentions & self.configurations[0].game.model.settings.keys())

    def _configurations_to_test(self, mutant: Mutant) -> Sequence[Configuration]:
        """Return the configurations to test: all of them if the mutant's declaration reads a setting, or else a few."""
        if self._reads_settings(mutant):
            return self.configurations
        return [
            self.configurations[0],
            *(
                each
                for each in self.configurations[1:_USUAL_CONFIGURATIONS]
                if each.settings or each is self.configurations[1]
            ),
        ]

    @functools.cached_property
    def _one_setting_each(self) -> list[Configuration]:
        first, model = self.configurations[0], self.configurations[0].game.model
        free = [each for name, each in model.settings.items() if name not in self.settings]
        changes = [{each.name: value} for each in free for value in setting_values(each)[1:]]
        return [Configuration(self.files, first.players, {**each, **self.settings}, frozenset()) for each in changes]

    def _configurations_to_show(self, mutant: Mutant) -> Iterator[Configuration]:
        usual = self._configurations_to_test(mutant)
        yield usual[0]
        yield from (each for each in self._one_setting_each if (each.settings.keys() - self.settings) & mutant.mentions)
        yield from usual[1:_USUAL_CONFIGURATIONS]

    def _at_other_configurations(self, mutant: Mutant, changed: _Configurations, reached: set[Landmark]) -> str:
        """Test the other configurations, and then that each `sometimes` property held somewhere. Return what failed."""
        configurations = [changed.at(configuration) for configuration in self._configurations_to_test(mutant)]
        for configuration in sorted(configurations[1:], key=lambda each: each.players):  # the cheapest first
            try:
                if found := _in_many_games(configuration, self.seed, reached):
                    return found
            except UsageError:  # the mutant does not allow these settings
                configurations = [each for each in configurations if each is not configuration]
            except GdlError:
                return "an error at another table"
        for attempt in range(1, _PATIENCE + 1):
            if not self._sometimes - _met(reached):
                return ""
            for configuration in configurations:
                if found := _in_many_games(configuration, self.seed + attempt, reached):
                    return found
        return min(self._sometimes - _met(reached), default="")

    @functools.cached_property
    def _sometimes(self) -> set[str]:
        """The `sometimes` properties that the rules themselves meet with no more effort than a mutant gets at first."""
        reached: set[Landmark] = set()
        for configuration in self.configurations[:2]:
            _in_many_games(configuration, self.seed, reached)
        return _met(reached)


class _Configurations:
    """Some files, and what has been compiled from them for each configuration."""

    def __init__(self, files: Files, known: Iterable[Configuration] = ()) -> None:
        self.files = files
        self._configurations = {(each.players, frozenset(each.settings.items())): each for each in known}

    def at(self, configuration: Configuration) -> Configuration:
        fresh = Configuration(self.files, configuration.players, configuration.settings, frozenset())
        return self._configurations.setdefault(
            (configuration.players, frozenset(configuration.settings.items())), fresh
        )


def _pairs(configurations: Iterable[Configuration], ours: _Configurations, theirs: _Configurations) -> Iterator[Pair]:
    """Yield the original and the mutant in each configuration that both allow."""
    for configuration in configurations:
        with contextlib.suppress(GdlError):
            yield Pair(ours.at(configuration).game, theirs.at(configuration).game)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _met(reached: set[Landmark]) -> set[str]:
    return {mark.name for mark in reached if mark.kind is LandmarkKind.SOMETIMES}


def _in_watched_games(configuration: Configuration, seed: int, reached: set[Landmark]) -> str:
    effort, number = _WATCHED, 0
    while effort > 0:
        chooser = PolicyPlayer(Policy(), stream(seed, "watched", number))
        run = checked_run(
            configuration.game, within(effort, ignoring_turn(chooser)), configuration.game.model.turn_limit
        )
        if run.finding:
            return run.finding.claim or "an error in play"
        reached |= run.landmarks
        effort -= sum(map(inspection_cost, run.states)) + 1
        number += 1
    return ""


def _in_many_games(configuration: Configuration, seed: int, reached: set[Landmark]) -> str:
    """Play in bulk, and return what failed, if anything. The landmarks that are passed are added to `reached`."""
    habits, limit, turns = policies(configuration.players), configuration.game.model.turn_limit, 0
    games = range(_BATCH_NATIVE if configuration.engine.is_native else _BATCH_REFERENCE)
    for number in range(_BATCHES):
        policy, own_seed = habits[number % len(habits)], stream(seed, "mutant", number).getrandbits(48)
        if policy.is_random:
            job = Job(own_seed, games, limit, until=(Status.FAULT, Status.STUCK, Status.TOO_LONG))
        else:
            job = Job(own_seed, games, min(limit, STUBBORN_TURNS), policy, until=(Status.FAULT,))
        batch = configuration.engine.play(job)
        reached.update(batch.landmarks)
        if (status := batch.rows[-1, STATUS]) in job.until:
            return "a property or an error in play" if status == Status.FAULT else "a game that does not end"
        turns += int(batch.rows[:, TURNS].sum())
        if turns * configuration.players > _BULK_TURNS:
            break
    return ""
