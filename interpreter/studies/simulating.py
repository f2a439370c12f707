"""Plays many games in batches on any executor. Each game has its own seed, so the split changes no figure."""

from __future__ import annotations

import contextlib
import functools
import gc
import math
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

from attrs import define, frozen

from gdl.diagnostics import GdlError

from ..bots.bulk_play import EngineWithBots
from ..engines.engine import native_problem
from .batches import Experiment, Played, play, sampled_choices
from .tallies import Tally

T = TypeVar("T")
_BATCH_SECONDS = 0.05
_LARGEST_BATCH = 50_000
_MOST_WINDOWS_PROCESSES = 61  # `ProcessPoolExecutor` refuses more there
_KILLED = "A worker process was killed. Try again, or with --jobs 1."


class Timed(Protocol):
    """What a worker gives back for a batch."""

    @property
    def games(self) -> range: ...

    @property
    def seconds(self) -> float: ...


B = TypeVar("B", bound=Timed)


class WorkersLost(GdlError):
    """No more games can be played. Those played so far are sound."""


@frozen
class Workers:
    executor: Executor
    count: int
    batch_seconds: float = _BATCH_SECONDS


@define
class Simulation:
    experiment: Experiment
    tally: Tally
    seconds: float = 0.0
    failure: int | None = None  # the first game that raised an error
    interrupted: bool = False  # by Ctrl-C, or by the `problem`
    problem: str = ""  # why the workers could not go on


class _InlineExecutor(Executor):
    """Does each job at once, on the caller's thread."""

    def submit(self, function: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        future = Future[T]()
        future.set_result(function(*arguments, **named))
        return future


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(thresholds: tuple[int, int, int]) -> None:
    """Collect garbage as seldom as the parent does, and leave Ctrl-C to the parent."""
    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextlib.contextmanager
def local(jobs: int, in_bulk: bool) -> Iterator[Workers]:
    """Yield workers on this machine. They are threads for compiled bulk play, which releases Python's lock."""
    if jobs == 1:
        yield Workers(_InlineExecutor(), 1)
    elif in_bulk and not native_problem():
        from ..engines.native.halting import halted

        threads = ThreadPoolExecutor(jobs)
        try:
            yield Workers(threads, jobs)
        finally:
            with halted():  # whatever is still being played will not be counted
                threads.shutdown()
    else:
        if sys.platform == "win32":
            jobs = min(jobs, _MOST_WINDOWS_PROCESSES)
        before = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (gc.get_threshold(),))
        try:
            yield Workers(pool, jobs)
        finally:
            for child in set(multiprocessing.active_children()) - before:
                child.terminate()
            pool.shutdown()


def simulate(
    experiment: Experiment,
    games: int,
    workers: Workers,
    progress: Callable[[int], None] = lambda _: None,
    keep: Callable[[Played], None] | None = None,
    paired: bool = False,
    seconds: float = math.inf,
) -> Simulation:
    """Play and tally the games. Batches are counted in order, so after Ctrl-C the tally is of the first games.

    Only a `paired` simulation keeps what it takes to compare it with another.
    """
    result = Simulation(experiment, Tally(experiment.players))
    experiment.game.start()  # a game that cannot start fails here, and not in every worker
    if experiment.in_bulk:  # compiling and tuning are no part of the playing time
        EngineWithBots(experiment.game).play(experiment.job(range(0)))
    began = time.perf_counter()

    def count(played: Played) -> None:
        result.tally.add(played.tally)
        if result.failure is None:
            result.failure = played.failure
        if keep:
            keep(played)

    try:
        task = functools.partial(play, experiment, keep_rows=keep is not None, paired=paired)
        in_batches(workers, task, games, count, progress, seconds)
    except KeyboardInterrupt:
        result.interrupted = True
    except WorkersLost as cause:
        result.interrupted, result.problem = True, str(cause)
    result.seconds = time.perf_counter() - began
    if experiment.in_bulk and not result.interrupted:
        result.tally.add(sampled_choices(experiment, games, paired))
    return result


def in_batches(
    workers: Workers,
    task: Callable[[range], B],
    games: int,
    count: Callable[[B], None],
    progress: Callable[[int], None],
    seconds: float = math.inf,
) -> None:
    """Shares out the games, and counts each batch, in order. No more are sent once each worker has played `seconds`."""
    pending = deque[Future[B]]()
    most_pending = 3 * workers.count - 2  # enough to keep several busy; a lone one gets a batch at a time
    sent, size, left = 0, 1, seconds * workers.count
    try:
        while pending or (sent < games and left > 0):
            while sent < games and left > 0 and len(pending) < most_pending:
                batch = range(sent, min(games, sent + size))
                sent = batch.stop
                pending.append(workers.executor.submit(task, batch))
            played = pending.popleft().result()
            with _uninterrupted():
                count(played)
            left -= played.seconds
            pace = len(played.games) / max(played.seconds, 1e-6)
            size = max(1, min(int(pace * workers.batch_seconds), 8 * len(played.games), _LARGEST_BATCH))
            progress(played.games.stop)
    except BrokenExecutor:
        raise WorkersLost(_KILLED) from None
    finally:
        for future in pending:
            future.cancel()


def each_of(workers: Workers, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Gives each task whole to one worker, and yields their results in order."""
    try:
        if workers.count == 1:
            yield from (workers.executor.submit(task).result() for task in tasks)
        else:
            yield from (future.result() for future in [workers.executor.submit(task) for task in tasks])
    except BrokenExecutor:
        raise WorkersLost(_KILLED) from None


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends, so that a batch is counted whole or not at all."""
    pressed: list[object] = []
    try:
        before = signal.signal(signal.SIGINT, lambda *signalled: pressed.append(signalled))
    except ValueError:  # this is not the main thread, so Ctrl-C never comes here
        yield
        return
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed:
        raise KeyboardInterrupt
