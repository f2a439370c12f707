"""Plays a rule file many times over, until something fails."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence

import hypothesis
from attrs import Factory, define, frozen
from hypothesis import configuration
from hypothesis import strategies as st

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
from .tables import MOST, Table, tables
from .watching import Run, following, heedless, watch

GAMES = {True: 20_000, False: 300}  # by whether the engine is native
_ROUNDS = 120  # each is one closely watched game, and a share of the rest
_WATCHED_MOVES = 15_000  # in a run of the default length; the reference interpreter is slow
_LEAST_EFFORT = 0.05  # of that, however few games are asked for
_PATIENCE = 400  # turns that stubborn players get, since they may stall for ever
_GAMES_A_TABLE = 250  # at least, since a table takes as long to compile as many games do to play
_BULK_TURNS = 6_000_000  # likewise, so that a game of many turns plays fewer games


@frozen
class Plan:
    table: Table
    policy: int
    opening: Sequence[int]
    seed: int


@define
class Exploration:
    tables: list[Table]
    played: set[Table] = Factory(set)
    games: int = 0
    reached: set[Landmark] = Factory(set)
    failure: Run | None = None
    retried: bool = False  # the game that failed last time was played again
    remembered: bool = False  # and it is the failure

    @property
    def unreached(self) -> list[Landmark]:
        """What some table's program could have done, and no game did."""
        tokens = (token for table in self.played for token in table.game.lowered.tokens)
        possible = {token for token in tokens if isinstance(token, Landmark)}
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
    most = min(MOST, max(2, games // _GAMES_A_TABLE)) if games else MOST
    result = Exploration(tables(files, players, settings or {}, seed, unchecked, most))
    explorer = _Explorer(result, games, seed, progress)
    if earlier and (players in (None, len(earlier.seats))) and (settings or {}).items() <= earlier.settings.items():
        result.retried = True
        if (table := Table(files, len(earlier.seats), earlier.settings, unchecked)).is_allowed:
            explorer.retry(table, earlier)
    if not result.failure:
        explorer.run()
    return result


class _Explorer:
    def __init__(self, result: Exploration, games: int | None, seed: int, progress: Progress) -> None:
        self.result, self.seed, self.progress, self.asked = result, seed, progress, games
        self.watched = self.turns = 0

    @property
    def wanted(self) -> int:
        return self.asked or GAMES[self.result.tables[0].engine.is_native]

    def retry(self, table: Table, record: Record) -> None:
        """Plays a saved failure under the rules as they are now, as far as its moves can still be made."""
        moves = iter(record.moves)

        def recorded(state: State, _: int) -> Answer | None:
            move = next(moves, None)
            found = find(state, move) if move else None
            return None if found is None else found.encoding if isinstance(found, Option) else found.answer

        run = watch(table.game, recorded, table.game.model.turn_limit)
        if answers := endless.played_on(table, run, self.seed):
            run = endless.confirmed(table, endless.earliest(table, answers, self.seed), self.seed)
        if run.finding:
            self.result.failure, self.result.remembered, self.result.games = run, True, 1

    def run(self) -> None:
        found, rounds = self.result.tables, min(_ROUNDS, self.wanted)
        # The defaults come up most. The first round at each table is plain random play.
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
        plain = [Plan(table, 0, (), 0) for table in found]
        for number, plan in enumerate([*plain, *drawn * rounds][:rounds]):
            done = self.wanted * (number + 1) // rounds
            self.round(plan, number, done - self.wanted * number // rounds, (number + 1) / rounds)
            if self.result.failure:
                return
            self.progress("Playing", done, self.wanted)

    def round(self, plan: Plan, number: int, games: int, share: float) -> None:
        """`share` is how much of the run is done when this round is."""
        self.result.played.add(plan.table)
        table, ways = plan.table, shrinking.policies(plan.table.players)
        effort = share * max(self.asked / GAMES[True], _LEAST_EFFORT) if self.asked else share
        policy = Policy() if number < len(self.result.tables) else ways[(plan.policy + number) % len(ways)]
        limit = table.game.model.turn_limit if policy.is_random else min(_PATIENCE, table.game.model.turn_limit)
        seed = stream(self.seed, number, plan.seed).getrandbits(48)
        if self.watched <= _WATCHED_MOVES * effort or number < len(self.result.tables):
            games -= 1
            self.closely(plan, policy, min(limit, _PATIENCE), seed)
        if games and not self.result.failure and (self.asked or self.turns <= _BULK_TURNS * effort):
            until = tuple(Status)[1:] if policy.is_random else (Status.FAULT,)
            self.bulk(table, Job(seed, range(games), limit, policy, until=until))

    def closely(self, plan: Plan, policy: Policy, limit: int, seed: int) -> None:
        """One game on the reference interpreter. If it is random and long, the table's engine finishes it."""
        player = heedless(strategies.opened(plan.opening, Chooser(policy, stream(seed))))
        run = watch(plan.table.game, player, limit, stalling=not policy.is_random)
        self.watched += sum(map(_cost, run.states)) or 1
        self.result.games += 1
        self.result.reached |= run.landmarks
        if run.finding:
            self.fail(run)
        elif policy.is_random and (answers := endless.played_on(plan.table, run, seed)):
            self.fail_to_end(plan.table, answers)

    def bulk(self, table: Table, job: Job) -> None:
        batch = table.engine.play(job)
        self.result.games += len(batch.rows)
        self.result.reached |= set(batch.landmarks)
        self.turns += int(batch.rows[:, TURNS].sum())
        if (status := batch.rows[-1, STATUS]) not in job.until:
            return
        answers = table.engine.trace(job, len(batch.rows) - 1)
        if status == Status.TOO_LONG:
            return self.fail_to_end(table, answers)
        run = watch(table.game, following(answers), job.turn_limit, inspect=False)
        assert run.finding, "the engines disagree about this game"
        self.fail(run)

    def fail(self, run: Run) -> None:
        self.progress("Shrinking", 0, 0)
        self.result.failure = shrinking.shrink(run, self.result.tables, self.seed)

    def fail_to_end(self, table: Table, answers: Sequence[Answer]) -> None:
        self.progress("Shrinking", 0, 0)
        self.result.failure = endless.dead_end(table, self.result.tables, answers, self.seed)


def _cost(state: State) -> int:
    """In moves. Every option's label is worded, more than once if secrets are dealt again."""
    return 1 + sum(len(state.encodings(seat)) // 8 for seat in state.to_move[:1])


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
    before = vars(configuration).get("__hypothesis_home_directory")
    with tempfile.TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(before)
