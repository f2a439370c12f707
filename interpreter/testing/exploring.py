"""Plays a rule file many times over, until something fails."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence

import hypothesis
from attrs import Factory, define, frozen
from hypothesis import configuration
from hypothesis import strategies as st

from gdl.diagnostics import RulesError, UsageError

from .. import strategies
from ..game import Files
from ..lowering.notices import Landmark
from ..match import find, stream
from ..playouts import STATUS, TURNS, Answer, Chooser, Job, Policy, Status
from ..records import Record
from ..state import Option, State
from . import shrinking
from .tables import Table, tables
from .watching import Run, following, watch

GAMES = {True: 20_000, False: 300}  # by whether the engine is native
_ROUNDS = 120  # each is one closely watched game, and a share of the rest
_WATCHED_MOVES = 25_000  # in a run of the default length; the reference interpreter is slow
_PATIENCE = 400  # turns that stubborn players get, since they may stall for ever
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
    games: int = 0
    reached: set[Landmark] = Factory(set)
    failure: Run | None = None
    remembered: bool = False  # it is the failure that was saved last time

    @property
    def unreached(self) -> list[Landmark]:
        """What some table's program could have done, and no game did."""
        programs = (table.game._program for table in self.tables if "game" in vars(table))
        possible = {token.detail for program in programs for token in program.tokens if token.kind == "landmark"}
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
    result = Exploration(tables(files, files.model(players, settings), players, settings or {}, seed, unchecked))
    explorer = _Explorer(result, games, seed, progress)
    if earlier and (players in (None, len(earlier.seats))) and (settings or {}).items() <= earlier.settings.items():
        with contextlib.suppress(UsageError, RulesError):  # the rules may no longer have that table
            explorer.retry(Table(files, len(earlier.seats), earlier.settings, unchecked), earlier)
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
            return None if found is None else found._words if isinstance(found, Option) else found._answer

        run = watch(table.game, recorded, table.game._model.turn_limit)
        if not run.finding and not run.states[-1].is_over:
            job = Job(self.seed, range(1), table.game._model.turn_limit, start=run.states[-1])
            if not shrinking.is_sealed(run.states[-1]) and table.engine.play(job).rows[0, STATUS] == Status.TOO_LONG:
                answers = [*(step.answer for step in run.steps), *table.engine.trace(job, 0)]
                run = shrinking.earliest(table, answers, self.seed)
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
            self.round(plan, number, self.wanted * (number + 1) // rounds - self.wanted * number // rounds)
            self.progress("Playing", self.wanted * (number + 1) // rounds, self.wanted)
            if self.result.failure:
                return

    def round(self, plan: Plan, number: int, games: int) -> None:
        table, result, scale = plan.table, self.result, max(1.0, self.wanted / GAMES[True]) * (number + 1) / _ROUNDS
        ways = shrinking.policies(table.players)
        policy = ways[(plan.policy + number) % len(ways)] if plan.policy or plan.seed else Policy()
        limit = table.game._model.turn_limit if policy.is_random else min(_PATIENCE, table.game._model.turn_limit)
        seed = stream(self.seed, number, plan.seed).getrandbits(48)
        if self.watched <= _WATCHED_MOVES * scale or games == 1:
            chooser = strategies.opened(plan.opening, Chooser(policy, stream(seed)))
            run = watch(
                table.game, lambda state, _: chooser(state), min(limit, _PATIENCE), stalling=not policy.is_random
            )
            self.watched, result.games, games = self.watched + len(run.steps) + 1, result.games + 1, games - 1
            result.reached |= run.landmarks
            if run.finding:
                return self.fail(run)
        if games and (self.asked or self.turns <= _BULK_TURNS * scale):
            self.bulk(
                table,
                Job(
                    seed, range(games), limit, policy, until=tuple(Status)[1:] if policy.is_random else (Status.FAULT,)
                ),
            )

    def bulk(self, table: Table, job: Job) -> None:
        batch = table.engine.play(job)
        self.result.games += len(batch.rows)
        self.result.reached |= set(batch.landmarks)
        self.turns += int(batch.rows[:, TURNS].sum())
        if (status := batch.rows[-1, STATUS]) not in job.until:
            return
        answers = table.engine.trace(job, len(batch.rows) - 1)
        if status == Status.TOO_LONG:
            self.progress("Shrinking", 0, 0)
            run = shrinking.dead_end(table, self.result.tables, answers, self.seed)
        else:
            run = watch(table.game, following(answers), job.turn_limit, inspect=False)
        assert run.finding, "the engines disagree about this game"
        self.fail(run)

    def fail(self, run: Run) -> None:
        assert run.finding
        self.progress("Shrinking", 0, 0)
        self.result.failure = (
            run if run.finding.kind == "endless" else shrinking.shrink(run, self.result.tables, self.seed)
        )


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
