"""What `--cluster` says when a cluster cannot play. Each test starts its own, on this machine."""

import contextlib
import json
import logging
import os
import subprocess
import sys

import pytest
from support import load

from gdl.interpreter.studies import cluster, simulating
from gdl.interpreter.studies.batches import Experiment

distributed = pytest.importorskip("distributed")

WITHOUT_GDL = "import sys; sys.modules['gdl'] = None\n"
SCHEDULER = """import asyncio, distributed
async def serve():
    async with distributed.Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(serve())
"""
WORKER = """import asyncio, distributed, sys
async def serve():
    async with distributed.Worker(sys.argv[1], nthreads=1, host="127.0.0.1") as worker:
        print(worker.address, flush=True)
        await worker.finished()
asyncio.run(serve())
"""


@contextlib.contextmanager
def started(program, *arguments, **environment):
    """Gives the process and its address."""
    command = [sys.executable, "-P", "-c", program, *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "env": os.environ | environment}
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.fixture
def scheduler():
    with distributed.LocalCluster(
        n_workers=0, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as local:
        yield local.scheduler_address


def test_no_workers(run, scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0)
    complaint = run("simulate", "pig", "--cluster", scheduler, status=1)
    assert "has no workers. Waiting" in complaint and f"dask worker {scheduler}" in complaint


def test_a_worker_without_gdl(run, scheduler):
    with started(WITHOUT_GDL + WORKER, scheduler) as (_, worker):
        assert f"{worker} cannot load gdl" in run("simulate", "pig", "--cluster", scheduler, status=1)


def test_a_worker_on_the_other_engine(run, scheduler):
    with started(WORKER, scheduler, GDL_ENGINE="reference") as (_, worker):
        complaint = run("simulate", "pig", "--cluster", scheduler, status=1)
    assert f"{worker} interprets games (GDL_ENGINE is `reference`), but this machine compiles" in complaint


def test_a_scheduler_needs_no_gdl_and_its_loss_keeps_the_games_so_far(run, monkeypatch, caplog):
    monkeypatch.setattr(cluster, "SCHEDULER_SECONDS", 3)
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)
    experiment = Experiment.of(load("pig"), ("random", "random"), None, 1)
    with started(WITHOUT_GDL + SCHEDULER) as (process, address), started(WORKER, address):
        assert json.loads(run("simulate", "pig", "--games", 50, "--json", "--cluster", address))["games"] == 50
        with cluster.connected(address) as workers:
            result = simulating.simulate(experiment, 10**9, workers, lambda _: process.kill())
    assert result.problem == f"The Dask scheduler at {address} no longer answers."
    assert not [record for record in caplog.records if record.exc_info]  # no traceback is logged
    assert result.interrupted and 0 < result.tally.games == result.tally.finished
