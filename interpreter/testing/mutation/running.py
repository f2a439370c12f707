"""Judges all the mutants of a game, on every core."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, as_completed

from attrs import field, frozen

from gdl.diagnostics import GdlError, UsageError

from ...runtime.compiled import Files
from ...studies.simulating import cores, local
from .judging import Fate, Judge, Verdict
from .mutants import Mutant, candidates

_BATCH = 4  # neighbors go to one process, since the example that catches one is likely to catch the next
_WORTH_A_PROCESS = 12  # mutants


@frozen
class _Task:
    """Everything that a worker process needs to make its judge."""

    files: Files = field(eq=False)
    identity: tuple[str, ...]  # the files' text, which is compared in their place
    players: int | None
    settings: tuple[tuple[str, str], ...]
    seed: int


def judge_all(
    files: Files,
    players: int | None,
    settings: Mapping[str, str],
    seed: int,
    progress: Callable[[int, int], None] = lambda *_: None,
    jobs: int | None = None,
) -> list[Verdict]:
    """Return a verdict for each mutant that loads, in order. Raises UsageError if the rules fail their own tests."""
    waiting = candidates(files, players, settings)
    texts = (*files.roots, *files.copies.texts.values())
    task = _Task(files.detached(), texts, players, tuple(settings.items()), seed)
    if failure := _judge(task).failure():
        raise UsageError(f"Changes can be tried only on rules that pass their tests. These fail by: {failure}.")
    jobs = jobs or max(1, min(cores(), len(waiting) // _WORTH_A_PROCESS))
    verdicts: dict[Mutant, Verdict] = {}

    def note(found: Iterable[Verdict]) -> None:
        verdicts.update((each.mutant, each) for each in found)
        progress(len(verdicts), len(waiting))

    note(())
    if jobs == 1:
        for mutant in waiting:
            note(_verdicts(task, [mutant]))
    else:
        try:
            with local(jobs, in_bulk=False) as workers:
                futures = [workers.executor.submit(_verdicts, task, batch) for batch in _batches(waiting)]
                for future in as_completed(futures):
                    note(future.result())
        except BrokenExecutor:
            raise GdlError("A worker process was killed, perhaps for want of memory. Try again.") from None
    return [verdicts[each] for each in waiting if verdicts[each].fate is not Fate.UNLOADABLE]


def _batches(waiting: Sequence[Mutant]) -> Iterable[list[Mutant]]:
    for _, group in itertools.groupby(waiting, key=lambda each: each.declaration):
        neighbors = list(group)
        yield from (neighbors[at : at + _BATCH] for at in range(0, len(neighbors), _BATCH))


@functools.lru_cache(maxsize=1)
def _judge(task: _Task) -> Judge:
    return Judge(task.files, task.players, dict(task.settings), task.seed)


def _verdicts(task: _Task, batch: Sequence[Mutant]) -> list[Verdict]:
    return [_judge(task).verdict(mutant) for mutant in batch]
