"""Plays a rule file many times over, until something fails.

All chance comes from streams of the run's seed, and effort is counted in moves and turns, unless the run has a
deadline. Hypothesis is not used here: what it draws depends on its version, and on the constants in whatever modules are
loaded.
"""

from __future__ import annotations

import enum
import itertools
import time
from collections.abc import Callable, Mapping, Sequence

from attrs import Factory, define, evolve, frozen

from ..core.reference import Answer
from ..engines.engine import native_problem
from ..engines.protocol import STATUS, TURNS, Job, Policy, Results, Status
from ..engines.reference import PolicyPlayer
from ..lowering.notices import Landmark
from ..runtime.compiled import Files
from ..runtime.faults import PlayError
from ..runtime.match import find, stream
from ..runtime.records import Record
from ..runtime.state import State, answer_of
from . import endless, shrinking
from .checked_run import MoveSource, Run, checked_run, ignoring_turn, inspection_cost, possible, within
from .configurations import MOST, Configuration, configurations
from .findings import Finding, finding_of
from .inspection import inspect_choice
from .timing import OutOfTime, time_limit
from .varying import LAST_PLACE, LONGEST_OPENING, with_opening

_GAMES_NATIVE = 20_000  # in a run of the default length
_GAMES_REFERENCE = 300
_ROUNDS = 120  # each is one closely watched game, and a share of the rest
_WATCHED_MOVES = 15_000  # in a run of the default length; the reference interpreter is slow
_WATCHED_IN_ONE_GAME = 3_000  # moves; the engine plays the rest of the game
_SAMPLED_CHOICES = 6  # of each watched game
_LEAST_EFFORT = 0.05  # of a default run, however few games are asked for
_GAMES_EACH = 250  # for a configuration, at least, since it takes as long to compile as many games do to play
_MOST_IN_A_HURRY = 3  # configurations, in a run with a deadline
_BULK_TURNS = 6_000_000  # in a run of the default length, so that a game of many turns plays fewer games
_UNFINISHED = tuple(status for status in Status if status is not Status.FINISHED)


@frozen
class Plan:
    """The random choices for one round of exploring."""

    configuration: Configuration
    policy: Policy
    opening: Sequence[int]


@define
class Exploration:
    configurations: list[Configuration]
    seed: int
    played: set[Configuration] = Factory(set)
    games: int = 0
    reached: set[Landmark] = Factory(set)
    choices: list[State] = Factory(list)  # a sample of the states at which somebody chose
    failure: Run | None = None  # as it was found, until `shorten` is called
    overlong: endless.Overlong | None = None  # if the failure is that a game did not end
    retried: bool = False  # the game that failed last time was played again
    remembered: bool = False  # that game failed again, and is the `failure`

    @property
    def unreached(self) -> list[Landmark]:
        """The landmarks that are in the code of some configuration that was played, but that no game reached."""
        in_code = {mark for configuration in self.played for mark in possible(configuration.game)}
        return sorted(in_code - self.reached, key=lambda mark: (mark.span.source.name, mark.span.start))


Progress = Callable[[str, int, int], None]  # what is being done, how much of it is, and of how much


def explore(
    files: Files,
    players: int | None = None,
    settings: Mapping[str, str] | None = None,
    games: int | None = None,
    seed: int = 0,
    earlier: Record | None = None,
    unchecked: frozenset[str] = frozenset(),
    progress: Progress = lambda *_: None,
    deadline: float | None = None,
) -> Exploration:
    """Play until something fails. A game that failed `earlier` is tried first. `unchecked` properties are skipped.

    With a `deadline`, which is a reading of `time.monotonic`, play goes on until then, however many games that is.
    """
    most = min(MOST, max(2, games // _GAMES_EACH)) if games else _MOST_IN_A_HURRY if deadline else MOST
    result = Exploration(configurations(files, players, settings or {}, seed, unchecked, most), seed)
    explorer = _Explorer(result, games, seed, progress)
    if earlier and (players in (None, len(earlier.seats))) and (settings or {}).items() <= earlier.settings.items():
        result.retried = True
        configuration = Configuration(files, len(earlier.seats), earlier.settings, unchecked)
        if configuration.is_allowed:
            explorer.retry(configuration, earlier)
    if deadline:
        explorer.run_until(deadline)
    elif not result.failure:
        explorer.run()
    return result


class _Explorer:
    def __init__(self, result: Exploration, games: int | None, seed: int, progress: Progress) -> None:
        self.result, self.seed, self.progress, self.asked = result, seed, progress, games
        self.watched = self.turns = 0

    @property
    def wanted(self) -> int:
        if self.asked:
            return self.asked
        return _GAMES_NATIVE if self.result.configurations[0].engine.is_native else _GAMES_REFERENCE

    def retry(self, configuration: Configuration, record: Record) -> None:
        """Plays a saved failure under the rules as they are now, as far as its moves can still be made."""
        moves = iter(record.moves)

        def recorded(state: State, _: int) -> Answer | None:
            move = next(moves, None)
            found = find(state, move) if move else None
            return None if found is None else answer_of(found)

        self.progress("Replaying the game that failed last time", 0, 0)
        run = checked_run(configuration.game, recorded, configuration.game.model.turn_limit, inspect=False)
        if not run.finding and run.states[-1].to_move:
            run.finding = _inspected(run)
        if run.finding:
            self.result.failure = run
        elif answers := endless.played_on(configuration, run, self.seed):
            self.fail_to_end(configuration, answers)
        if self.result.failure:
            self.result.remembered = True
            self.result.games = 1

    def run(self) -> None:
        self.progress("Compiling", 0, 0)
        rounds = min(_ROUNDS, self.wanted)
        for number in range(rounds):
            before = self.wanted * number // rounds
            done = self.wanted * (number + 1) // rounds
            self.progress("Playing", before, self.wanted)
            self.round(self.plan(number), number, games=done - before, share=(number + 1) / rounds)
            if self.result.failure:
                return

    def run_until(self, deadline: float) -> None:
        """Play ever larger rounds. The last is played out, so that a game that never ends is not taken for a slow one."""
        for number in itertools.count():
            if self.result.failure or (number and time.monotonic() >= deadline):
                return
            self.progress("Playing", self.result.games, 0)
            self.round(self.plan(number), number, games=1 + number // 4, share=(number + 1) / _ROUNDS)

    def plan(self, number: int) -> Plan:
        """Plan a round. Each configuration first gets one of random play; after those, the defaults come up most."""
        found = self.result.configurations
        if number < len(found):
            return Plan(found[number], Policy(), ())
        rng = stream(self.seed, "plan", number)
        configuration = rng.choice([found[0], *found[:2], *found])
        policies = shrinking.policies(configuration.players)
        # Half of an opening's choices are the first or second option.
        opening = [rng.randint(0, rng.choice([1, LAST_PLACE])) for _ in range(rng.randint(0, LONGEST_OPENING))]
        return Plan(configuration, policies[number % len(policies)], opening)

    def round(self, plan: Plan, number: int, games: int, share: float) -> None:
        """Play one checked game and the rest in bulk. `share` is how much of the run will be done after this round."""
        configuration, policy = plan.configuration, plan.policy
        self.result.played.add(configuration)
        effort = share * max(self.asked / _GAMES_NATIVE, _LEAST_EFFORT) if self.asked else share
        limit = configuration.game.model.turn_limit
        if not policy.is_random:
            limit = min(shrinking.STUBBORN_TURNS, limit)
        seed = stream(self.seed, number).getrandbits(48)
        if self.watched <= _WATCHED_MOVES * effort or number < len(self.result.configurations):
            games -= 1
            self.watch_one(plan, limit, seed)
        if games and not self.result.failure and (self.asked or self.turns <= _BULK_TURNS * effort):
            job = Job(seed, range(games), limit, policy, until=_failing(policy))
            turns = self.play(configuration, job).column(TURNS)
            self.result.games += len(turns)
            self.turns += sum(turns)

    def watch_one(self, plan: Plan, limit: int, seed: int) -> None:
        """Play one checked game. If it is long or costly, the configuration's engine finishes it."""
        policy = plan.policy
        source = within(
            _WATCHED_IN_ONE_GAME, ignoring_turn(with_opening(plan.opening, PolicyPlayer(policy, stream(seed))))
        )
        run = checked_run(
            plan.configuration.game, source, min(limit, shrinking.STUBBORN_TURNS), stalling=not policy.is_random
        )
        self.watched += sum(map(inspection_cost, run.states)) or 1
        self.result.games += 1
        self.result.reached |= run.landmarks
        choices = [state for state in run.states if state.to_move]
        self.result.choices += stream(seed, "sample").sample(choices, min(len(choices), _SAMPLED_CHOICES))
        if run.finding:
            self.result.failure = run
            return
        turns_left = limit if policy.is_random else limit - run.turns
        if turns_left > 0 and (rest := endless.rest_of(run, seed, policy, turns_left)):
            self.play(plan.configuration, evolve(rest, until=_failing(policy)), run)

    def play(self, configuration: Configuration, job: Job, before: Run | None = None) -> Results:
        """Plays on the engine, and notes a failure. `before` is the game up to the job's start."""
        batch = configuration.engine.play(job)
        self.result.reached |= set(batch.landmarks)
        statuses = batch.column(STATUS)
        if (status := statuses[-1]) not in job.until:
            return batch
        answers = [*(before.answers if before else ()), *configuration.engine.trace(job, len(statuses) - 1)]
        if status == Status.TOO_LONG:
            self.fail_to_end(configuration, answers)
            return batch
        turns = job.turn_limit + (before.turns if before else 0)
        self.result.failure = checked_run(configuration.game, self.replaying(answers), turns, inspect=False)
        assert self.result.failure.finding, "the engines disagree about this game"
        return batch

    def replaying(self, answers: Sequence[Answer]) -> MoveSource:
        left = enumerate(answers)

        def source(state: State, turn: int) -> Answer | None:
            done, answer = next(left, (len(answers), None))
            self.progress("A game has failed; replaying its moves", done, len(answers))
            return answer

        return source

    def fail_to_end(self, configuration: Configuration, answers: Sequence[Answer]) -> None:
        self.result.overlong = endless.Overlong(configuration, answers)
        self.result.failure = self.result.overlong.as_found()


def _failing(policy: Policy) -> tuple[Status, ...]:
    """Return the statuses that count as failures. Stubborn players may stall, so with them only an error counts."""
    return _UNFINISHED if policy.is_random else (Status.FAULT,)


def _inspected(run: Run) -> Finding | None:
    """Return what is wrong with the choice at which a run stopped, if anything is."""
    try:
        return inspect_choice(run.states[-1], len(run.moves), run.story)
    except PlayError as fault:
        return finding_of(fault)


class Outcome(enum.Enum):
    """How the shortening of a failure ended."""

    DONE = enum.auto()  # only then does the seed alone fix the story
    OUT_OF_TIME = enum.auto()
    INTERRUPTED = enum.auto()


def shorten(exploration: Exploration, seconds: float) -> Outcome:
    """Replace the exploration's failure with the shortest game for it that is found within the time."""
    assert exploration.failure
    shrinker = shrinking.FaultShrinker(exploration.failure, exploration.configurations, exploration.seed)
    try:
        with time_limit(seconds, halt_native_code=not native_problem()):
            if exploration.overlong:
                endless.find_dead_end(shrinker, exploration.overlong, look_further=not exploration.remembered)
            elif not exploration.remembered:
                shrinker.shrink()
    except OutOfTime:
        return Outcome.OUT_OF_TIME
    except KeyboardInterrupt:
        return Outcome.INTERRUPTED
    finally:
        exploration.failure = shrinker.best
    return Outcome.DONE
