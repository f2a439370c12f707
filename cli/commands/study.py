"""Runs the simulations that `simulate` and `compare` ask for, and hands their results to the reports."""

from __future__ import annotations

import contextlib
import functools
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from attrs import frozen

from gdl.diagnostics import UsageError
from gdl.interpreter.bots import registry
from gdl.interpreter.engines.playouts import native_problem
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.studies import batches, simulating
from gdl.interpreter.studies.batches import Order
from gdl.interpreter.studies.simulating import Simulation, Workers

from ..reports import balance, comparison, text
from ..reports.sheet import Sheet
from ..shell import outputs
from ..shell.arguments import short_seed
from ..shell.exits import ExitStatus
from ..shell.notes import mention_slow_engine
from ..table import saves
from ..terminal.progress import progress
from ..terminal.screen import Screen

_GAMES = {"bulk": 100_000, "slow": 200}  # by default


@frozen
class Study:
    """The flags that both commands take."""

    games: int | None
    bots: str
    think: int | None
    jobs: int | None
    cluster: str | None
    seed: int | None
    as_json: bool
    html: Path | None
    csv: Path | None

    @property
    def kinds(self) -> list[str]:
        return [registry.check_kind(kind.strip()) for kind in self.bots.split(",")]

    def game(self, files: Files, players: int | None, settings: Mapping[str, str]) -> CompiledGame:
        """Unless a number is asked for, it has the fewest players that seat all the bots."""
        model = files.model(players, settings)
        if players is None and model.players < len(self.kinds) <= model.player_counts[-1]:
            model = files.model(next(count for count in model.player_counts if count >= len(self.kinds)), settings)
        return CompiledGame(files, model)

    def order(self, game: CompiledGame, seed: int) -> Order:
        kinds = self.kinds
        if len(kinds) > game.players:
            raise UsageError(f"--bots names {len(kinds)} bots, but {game.title} has seats for {game.players} here.")
        return Order.of(game, (*kinds, *kinds[-1:] * (game.players - len(kinds))), self.think, seed)

    def run(self, games: Mapping[str, CompiledGame]) -> int:
        """Gives the exit status."""
        seed = short_seed(self.seed)
        orders = {name: self.order(game, seed) for name, game in games.items()}
        mention_slow_engine()
        with contextlib.ExitStack() as stack:
            page, rows = (
                stack.enter_context(outputs.written(path, *games.values())) if path else None
                for path in (self.html, self.csv)
            )
            results = self._play(orders, Sheet(rows, orders) if rows else None)
            if page:
                from ..reports.charts import report

                page.write(report(results))
        self._show(results, side_by_side=len(games) > 1)
        for each in results.values():
            _keep_failure(each)
        return (
            ExitStatus.INTERRUPTED
            if any(each.interrupted for each in results.values())
            else int(any(each.tally.failed for each in results.values()))
        )

    def _workers(self, in_bulk: bool) -> contextlib.AbstractContextManager[Workers]:
        if self.cluster and self.jobs:
            raise UsageError("--jobs is for this machine and --cluster for others. Give only one.")
        return (
            simulating.cluster(self.cluster)
            if self.cluster
            else simulating.local(self.jobs or simulating.cores(), in_bulk)
        )

    def _play(self, orders: Mapping[str, Order], sheet: Sheet | None) -> dict[str, Simulation]:
        in_bulk, results = set(self.kinds) == {"random"}, {}
        games = self.games or _GAMES["bulk" if in_bulk and not native_problem() else "slow"]
        with self._workers(in_bulk) as workers, progress() as shown:
            for name, order in orders.items():
                keep = functools.partial(sheet.add, name, order) if sheet else None
                results[name] = simulating.simulate(order, games, workers, _counter(shown, name, games), keep)
                if results[name].interrupted:
                    break
        return results

    def _show(self, results: Mapping[str, Simulation], side_by_side: bool) -> None:
        first = next(iter(results.values()))
        if self.as_json:
            print(json.dumps(comparison.as_json(results) if side_by_side else balance.as_json(first), indent=1))
        elif side_by_side:
            text.show_comparison(Screen(), results)
        else:
            text.show_simulation(Screen(), first)


def _counter(shown: Callable[[str, int, int], None], name: str, games: int) -> Callable[[int], None]:
    return lambda done: shown(f"Playing {name}", done, games)


def _keep_failure(simulation: Simulation) -> None:
    if simulation.failure is None:
        return
    match = batches.replayed(simulation.order, simulation.failure)
    records.write(match.record, path := saves.place_for(simulation.order.files.roots[0], None))
    sys.stdout.flush()
    cause = match.fault.unmasked if match.fault else "It did not fail again: a bot draws on chance of its own."
    print(f"\nGame {simulation.failure + 1:,} was the first to fail:\n{cause}", file=sys.stderr)
    print(f"To see it: gdl replay {saves.quoted(path)}", file=sys.stderr)
