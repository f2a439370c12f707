"""Runs the simulations that `simulate` and `compare` ask for, and hands their results to the reports."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from attrs import frozen

from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter.bots import registry
from gdl.interpreter.engines.engine import native_problem
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.studies import batches, cluster, simulating
from gdl.interpreter.studies.batches import Experiment
from gdl.interpreter.studies.simulating import Simulation, Workers
from gdl.source import printable

from ..reports import comparison, simulation
from ..reports.files import CsvWriter, ReportFile
from ..reports.page import as_html
from ..reports.terminal import show_document
from ..shell.arguments import short_seed
from ..shell.outputs import REPORT, ROWS
from ..shell.status import ExitStatus, mention_slow_engine, mention_warnings
from ..table import saves
from ..terminal.progress import heartbeat
from ..terminal.screen import Screen

# How many games to play, unless --games says.
_FAST_GAMES = 100_000  # of random bots, in native code
_SENSIBLE_GAMES = 5_000
_SLOW_GAMES = 200


@frozen(kw_only=True)
class Study:
    """The flags that `simulate`, `compare` and `tune` take."""

    games: int | None
    bots: str
    think: int | None
    jobs: int | None
    cluster: str | None
    seed: int | None
    as_json: bool
    html: Path | None = None
    csv: Path | None = None

    @property
    def kinds(self) -> list[str]:
        return [registry.check_kind(kind.strip()) for kind in self.bots.split(",")]

    def game(self, files: Files, players: int | None, settings: Mapping[str, str]) -> CompiledGame:
        """Loads the game. Unless `players` is given, it has the fewest seats that take all the bots."""
        model = files.model(players, settings)
        if players is None and model.players < len(self.kinds) <= model.player_counts[-1]:
            model = files.model(next(count for count in model.player_counts if count >= len(self.kinds)), settings)
        game = CompiledGame(files, model)
        mention_warnings(game.warnings)
        return game

    def experiment(self, game: CompiledGame, seed: int) -> Experiment:
        kinds = self.kinds
        if len(kinds) > game.players:
            raise UsageError(f"--bots names {len(kinds)} bots, but {game.title} has seats for {game.players} here.")
        others = [kinds[-1]] * (game.players - len(kinds))
        return Experiment.of(game, (*kinds, *others), self.think, seed)

    def run(self, games: Mapping[str, CompiledGame]) -> ExitStatus:
        """Simulates each of the named games, and reports on them."""
        if self.html and self.csv and os.path.realpath(self.html) == os.path.realpath(self.csv):
            raise UsageError(f"--html and --csv both name {self.csv}. Give each a file of its own.")
        seed = short_seed(self.seed)
        experiments = {name: self.experiment(game, seed) for name, game in games.items()}
        mention_slow_engine()
        with contextlib.ExitStack() as stack:
            # Both files are opened first, so that a bad path is refused before the long wait.
            page = stack.enter_context(ReportFile(self.html, REPORT, *games.values())) if self.html else None
            sheet = stack.enter_context(ReportFile(self.csv, ROWS, *games.values())) if self.csv else None
            results = self._play(experiments, CsvWriter(sheet, experiments) if sheet else None)
            first = next(iter(results.values()))
            document = comparison.report(results) if len(games) > 1 else simulation.report(first)
            if page:
                page.write(as_html(document))
        if self.as_json:
            print(json.dumps(comparison.as_json(results) if len(games) > 1 else simulation.as_json(first), indent=1))
        else:
            show_document(Screen(), document)
        sys.stdout.flush()
        problems = [each.problem for each in (*results.values(), page, sheet) if each and each.problem]
        for problem in problems:
            note(problem)
        for each in results.values():
            keep_failure(each)
        if problems:
            return ExitStatus.FAILED
        if any(each.interrupted for each in results.values()):
            return ExitStatus.INTERRUPTED
        if any(each.tally.failed for each in results.values()):
            return ExitStatus.FAILED
        return ExitStatus.OK

    def _play(self, experiments: Mapping[str, Experiment], csv_writer: CsvWriter | None) -> dict[str, Simulation]:
        in_bulk = set(self.kinds) <= registry.IN_BULK
        games = self.games
        if games is None:
            games = _SLOW_GAMES
            if in_bulk and not native_problem():
                games = _SENSIBLE_GAMES if "sensible" in self.kinds else _FAST_GAMES
        results: dict[str, Simulation] = {}
        with workers_for(self.jobs, self.cluster, in_bulk) as workers, heartbeat("Starting") as shown:
            for name, experiment in experiments.items():
                shown("Compiling" if experiment.is_random else "Letting the bots learn the game", 0, 0)
                keep = functools.partial(csv_writer.add, name, experiment) if csv_writer else None
                counter = _counter(shown, name, games)
                result = simulating.simulate(experiment, games, workers, counter, keep, paired=len(experiments) > 1)
                if result.problem and not result.tally.games and not results:  # there is nothing to report
                    raise GdlError(result.problem)
                results[name] = result
                if result.interrupted:
                    break
        return results


def workers_for(jobs: int | None, address: str | None, in_bulk: bool) -> contextlib.AbstractContextManager[Workers]:
    """Return the workers that --jobs and --cluster ask for."""
    if address and jobs:
        raise UsageError("--jobs is for this machine and --cluster for others. Give only one.")
    if address:
        return cluster.connected(address, note)
    return simulating.local(jobs or simulating.cores(), in_bulk)


def note(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def _counter(shown: Callable[[str, int, int], None], name: str, games: int) -> Callable[[int], None]:
    return lambda done: shown(f"Playing {name}", done, games)


def keep_failure(played: Simulation) -> None:
    """Print the error of the first game that failed, if any did, and save that game's record."""
    if played.failure is None:
        return
    match = batches.replayed(played.experiment, played.failure)
    cause = match.fault.unmasked if match.fault else "It did not fail again: a bot draws on chance of its own."
    print(f"\nGame {played.failure + 1:,} was the first to fail:\n{cause}", file=sys.stderr)
    path = saves.place_for(played.experiment.files.roots[0], None)
    records.write(match.record, path)
    print(f"To see it: gdl replay {records.quoted(path)}", file=sys.stderr)
