"""Sends batches to a Dask cluster, and says plainly when the cluster cannot play them.

A scheduler unpickles the tasks that it is given. So gdl's own objects travel as bytes, and only workers need gdl.
"""

from __future__ import annotations

import contextlib
import functools
import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from typing import TYPE_CHECKING, Any, TypeVar

from gdl.diagnostics import GdlError, UsageError

from ..engines.engine import native_problem
from .simulating import Workers, WorkersLost

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
SCHEDULER_SECONDS = 10  # that a scheduler has in which to answer
WORKER_SECONDS = 30  # that a cluster may go without any worker
_POLL_SECONDS = 1.0
_BATCH_SECONDS = 0.5


@contextlib.contextmanager
def connected(address: str, note: Callable[[str], None] = lambda _: None) -> Iterator[Workers]:
    """`note` is told whenever there is a wait for workers."""
    try:
        from distributed import Client
    except ImportError:
        raise UsageError('--cluster needs Dask. In the folder that gdl came from: pip install ".[cluster]"') from None
    with _without_dask_logs():
        try:
            client = Client(address, timeout=SCHEDULER_SECONDS, set_as_default=False)
        except (OSError, ValueError) as cause:
            raise UsageError(f"No Dask scheduler answers at {address}: {cause}") from None
        try:
            cluster = _Cluster(client, address, note)
            cluster.check_workers()
            yield Workers(cluster, max(2, sum(cluster.threads().values())), _BATCH_SECONDS)
        finally:
            with contextlib.suppress(OSError):  # a scheduler that is lost cannot be told
                client.close(timeout=2)


@contextlib.contextmanager
def _without_dask_logs() -> Iterator[None]:
    """Dask logs a traceback for each failure that is put into words here, through many loggers with their own levels."""
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


class _Pending(Future[T]):
    """A future that keeps watch on the cluster while it is waited for."""

    def __init__(self, wait: Callable[[], T]) -> None:
        super().__init__()
        self._wait = wait

    def result(self, timeout: float | None = None) -> T:
        return self._wait()


class _Cluster(Executor):
    """Every task checks its worker first, since workers may join at any time."""

    def __init__(self, client: Client, address: str, note: Callable[[str], None]) -> None:
        self._client, self._address, self._note = client, address, note

    def submit(self, function: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        task = self._send(functools.partial(function, *arguments, **named))
        return _Pending(functools.partial(self._result, task))

    def check_workers(self) -> None:
        """Gives each an empty task. If there are none, one task waits, which makes an adaptive cluster start some."""
        tasks = [self._send(tuple, worker) for worker in self.threads()] or [self._send(tuple)]
        for task in tasks:
            self._result(task)

    def threads(self) -> dict[str, int]:
        """Of each worker, by its address."""
        with self._reaching_scheduler():
            threads: dict[str, int] = self._client.nthreads(callback_timeout=SCHEDULER_SECONDS)
        return threads

    def _send(self, call: Callable[[], object], worker: str | None = None) -> Any:
        pickled = pickle.dumps(functools.partial(_on_same_engine, native_problem(), call))
        placement = {"workers": [worker], "allow_other_workers": True} if worker else {}
        with self._reaching_scheduler():
            return self._client.submit(_task_function(), pickled, pure=False, **placement)

    def _result(self, task: Any) -> Any:
        from distributed import KilledWorker

        self._wait_for(task)
        try:
            with self._reaching_scheduler():
                worker, problem, pickled = task.result()
        except KilledWorker:
            raise WorkersLost(
                f"Each worker of the cluster at {self._address} that took a batch died. Their logs may say why."
            ) from None
        if problem:
            raise WorkersLost(
                f"The worker at {worker} cannot load gdl ({problem}). Install this version of gdl on every worker."
            )
        outcome = pickle.loads(pickled)
        if isinstance(outcome, _WorkerFault):
            raise WorkersLost(f"The worker at {worker} {outcome}")
        if isinstance(outcome, GdlError):
            raise outcome
        return outcome

    def _wait_for(self, task: Any) -> None:
        deadline = None  # set while there are no workers
        while not self._is_done_soon(task):
            if self.threads():
                deadline = None
            elif deadline is None:
                deadline = time.monotonic() + WORKER_SECONDS
                self._note(f"The cluster at {self._address} has no workers. Waiting up to {WORKER_SECONDS} s for one.")
            elif time.monotonic() > deadline:
                raise WorkersLost(
                    f"No worker joined the cluster at {self._address}. Start one with: dask worker {self._address}"
                )

    def _is_done_soon(self, task: Any) -> bool:
        with self._reaching_scheduler():
            try:
                task.exception(timeout=_POLL_SECONDS)
            except TimeoutError:
                return False
        return True

    @contextlib.contextmanager
    def _reaching_scheduler(self) -> Iterator[None]:
        lost = WorkersLost(f"The Dask scheduler at {self._address} no longer answers.")
        try:
            yield
        except (OSError, CancelledError):
            raise lost from None
        except Exception:
            if self._client.status != "running":  # a closed client raises errors of many classes
                raise lost from None
            raise


def _task_function() -> Callable[[bytes], tuple[str, str, bytes]]:
    """The function is a local one so that Dask sends its code, not its name. Then it runs where gdl is missing."""

    def gdl_batch(pickled: bytes) -> tuple[str, str, bytes]:
        """Gives the worker's address, why it cannot load the call if it cannot, and the pickled outcome."""
        from distributed import get_worker

        try:
            call = pickle.loads(pickled)
        except Exception as cause:
            return get_worker().address, f"{type(cause).__name__}: {cause}", b""
        return get_worker().address, "", pickle.dumps(call())

    return gdl_batch


class _WorkerFault(Exception):
    """Its text follows the worker's name."""


def _on_same_engine(problem_at_home: str, call: Callable[[], T]) -> T | Exception:
    """Runs on a worker. An error is returned and not raised, so that it too passes the scheduler as bytes."""
    problem = native_problem()
    if bool(problem) != bool(problem_at_home):
        there, here = (
            f"interprets games ({each})" if each else "compiles games" for each in (problem, problem_at_home)
        )
        return _WorkerFault(
            f"{there}, but this machine {here}. The two engines draw on a seed differently, so the figures would"
            " depend on who played. Use one engine everywhere: GDL_ENGINE=reference works on any machine."
        )
    try:
        return call()
    except UsageError as cause:  # such as a bot that only the caller has
        return _WorkerFault(f"cannot play: {cause}")
    except GdlError as cause:
        return cause
    except Exception as cause:
        return _WorkerFault(f"failed: {type(cause).__name__}: {cause}")
