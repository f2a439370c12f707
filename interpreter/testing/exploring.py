"""Plays a rule file many times over, until something fails."""

from __future__ import annotations

import contextlib
import itertools
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence

import hypothesis
from attrs import Factory, define, frozen
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from .. import strategies
from ..core.reference import Answer
from ..engines.protocol import STATUS, TURNS, Job, Policy, Status
from ..engines.reference import Chooser
from ..lowering.notices import Landmark
from ..runtime.compiled import Files
from ..runtime.match import find, stream
from ..runtime.records import Record
from ..runtime.state import Option, State
from . import endless, shrinking
from .configurations import MOST, Configuration, configurations
from .watching import Run, ignoring_turn, replaying, watch

_GAMES_NATIVE = 20_000  # in a run of the default length
_GAMES_REFERENCE = 300
_ROUNDS = 120  # each is one closely watched game, and a share of the rest
_WATCHED_MOVES = 15_000  # in a run of the default length; the reference interpreter is slow
_LEAST_EFFORT = 0.05  # of that, however few games are asked for
_STUBBORN_TURNS = 400  # turns that stubborn players get, since they may stall for ever
_GAMES_EACH = 250  # for a configuration, at least, since it takes as long to compile as many games do to play
_BULK_TURNS = 6_000_000  # in a run of the default length, so that a game of many turns plays fewer games
_UNFINISHED = tuple(status for status in Status if status is not Status.FINISHED)


@frozen
class Plan:
    """What Hypothesis draws for one round."""

    configuration: Configuration
    policy: int
    opening: Sequence[int]
    seed: int


@define
class Exploration:
    configurations: list[Configuration]
    played: set[Configuration] = Factory(set)
    games: int = 0
    reached: set[Landmark] = Factory(set)
    failure: Run | None = None
    retried: bool = False  # the game that failed last time was played again
    remembered: bool = False  # and it is the failure

    @property
    def unreached(self) -> list[Landmark]:
        """What some configuration's program could have done, and no game did."""
        meanings = (meaning for configuration in self.played for meaning in configuration.game.lowered.meanings)
        possible = {meaning for meaning in meanings if isinstance(meaning, Landmark)}
        return sorted(possible - self.reached, key=lambda mark: (mark.span.source.name, mark.span.start))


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
) -> Exploration:
    """`earlier` is a game that once failed, which is tried first. Properties in `unchecked` are passed over."""
    most = min(MOST, max(2, games // _GAMES_EACH)) if games else MOST
    result = Exploration(configurations(files, players, settings or {}, seed, unchecked, most))
    explorer = _Explorer(result, games, seed, progress)
    if earlier and (players in (None, len(earlier.seats))) and (settings or {}).items() <= earlier.settings.items():
        result.retried = True
        configuration = Configuration(files, len(earlier.seats), earlier.settings, unchecked)
        if configuration.is_allowed:
            explorer.retry(configuration, earlier)
    if not result.failure:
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
            if found is None:
                return None
            return found.encoding if isinstance(found, Option) else found.answer

        run = watch(configuration.game, recorded, configuration.game.model.turn_limit)
        if answers := endless.played_on(configuration, run, self.seed):
            run = endless.confirmed(configuration, endless.earliest(configuration, answers, self.seed), self.seed)
        if run.finding:
            self.result.failure = run
            self.result.remembered = True
            self.result.games = 1

    def run(self) -> None:
        found, rounds = self.result.configurations, min(_ROUNDS, self.wanted)
        # The defaults come up most. The first round at each configuration is plain random play.
        plans = st.builds(
            Plan,
            st.sampled_from([found[0], *found[:2], *found]),
            st.integers(0, 1000),
            strategies.openings,
            strategies.seeds,
        )
        drawn: list[Plan] = []

        @hypothesis.seed(self.seed)
        @_settings(rounds)
        @hypothesis.given(plans)
        def draw(plan: Plan) -> None:
            drawn.append(plan)

        with _own_folder():
            draw()
        plain = [Plan(configuration, 0, (), 0) for configuration in found]
        schedule = itertools.chain(plain, itertools.cycle(drawn))
        for number, plan in enumerate(itertools.islice(schedule, rounds)):
            before = self.wanted * number // rounds
            done = self.wanted * (number + 1) // rounds
            self.round(plan, number, games=done - before, share=(number + 1) / rounds)
            if self.result.failure:
                return
            self.progress("Playing", done, self.wanted)

    def round(self, plan: Plan, number: int, games: int, share: float) -> None:
        """`share` is how much of the run is done when this round is."""
        self.result.played.add(plan.configuration)
        configuration, policies = plan.configuration, shrinking.policies(plan.configuration.players)
        effort = share * max(self.asked / _GAMES_NATIVE, _LEAST_EFFORT) if self.asked else share
        policy = (
            Policy() if number < len(self.result.configurations) else policies[(plan.policy + number) % len(policies)]
        )
        limit = (
            configuration.game.model.turn_limit
            if policy.is_random
            else min(_STUBBORN_TURNS, configuration.game.model.turn_limit)
        )
        seed = stream(self.seed, number, plan.seed).getrandbits(48)
        if self.watched <= _WATCHED_MOVES * effort or number < len(self.result.configurations):
            games -= 1
            self.watch_one(plan, policy, min(limit, _STUBBORN_TURNS), seed)
        if games and not self.result.failure and (self.asked or self.turns <= _BULK_TURNS * effort):
            # Stubborn players may stall, so with them only an error counts.
            until = _UNFINISHED if policy.is_random else (Status.FAULT,)
            self.play_in_bulk(configuration, Job(seed, range(games), limit, policy, until=until))

    def watch_one(self, plan: Plan, policy: Policy, limit: int, seed: int) -> None:
        """One game on the reference interpreter. If it is random and long, the configuration's engine finishes it."""
        source = ignoring_turn(strategies.with_opening(plan.opening, Chooser(policy, stream(seed))))
        run = watch(plan.configuration.game, source, limit, stalling=not policy.is_random)
        self.watched += sum(map(_cost, run.states)) or 1
        self.result.games += 1
        self.result.reached |= run.landmarks
        if run.finding:
            self.fail(run)
        elif policy.is_random and (answers := endless.played_on(plan.configuration, run, seed)):
            self.fail_to_end(plan.configuration, answers)

    def play_in_bulk(self, configuration: Configuration, job: Job) -> None:
        batch = configuration.engine.play(job)
        self.result.games += len(batch.rows)
        self.result.reached |= set(batch.landmarks)
        self.turns += int(batch.rows[:, TURNS].sum())
        if (status := batch.rows[-1, STATUS]) not in job.until:
            return
        answers = configuration.engine.trace(job, len(batch.rows) - 1)
        if status == Status.TOO_LONG:
            self.fail_to_end(configuration, answers)
            return
        run = watch(configuration.game, replaying(answers), job.turn_limit, inspect=False)
        assert run.finding, "the engines disagree about this game"
        self.fail(run)

    def fail(self, run: Run) -> None:
        self.progress("Shrinking", 0, 0)
        self.result.failure = shrinking.shrink(run, self.result.configurations, self.seed)

    def fail_to_end(self, configuration: Configuration, answers: Sequence[Answer]) -> None:
        self.progress("Shrinking", 0, 0)
        self.result.failure = endless.dead_end(configuration, self.result.configurations, answers, self.seed)


def _cost(state: State) -> int:
    """In moves. Every option's label is worded, more than once if secrets are dealt again."""
    if not state.to_move:
        return 1
    return 1 + len(state.encodings(state.to_move[0])) // 8


def _settings(examples: int) -> hypothesis.settings:
    """Every setting is given, so that no profile of the user's changes a run. Shrinking is done on the record."""
    return hypothesis.settings(
        max_examples=examples,
        derandomize=False,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        verbosity=hypothesis.Verbosity.quiet,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        print_blob=False,
        backend="hypothesis",
    )


@contextlib.contextmanager
def _own_folder() -> Iterator[None]:
    """Keeps Hypothesis's files out of the user's folder."""
    before = vars(hypothesis.configuration).get("__hypothesis_home_directory")
    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(before)
