"""The files that --html and --csv write. A failure to write one never stops the simulation."""

from __future__ import annotations

import contextlib
import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import TracebackType

from gdl.diagnostics import GdlError
from gdl.interpreter.engines.protocol import CHOSEN, ENDING, FIRST, SCORES, STATUS, STOPPED_BY, TURNS, WINNERS, Status
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.studies.batches import Experiment, Played
from gdl.model.types import NONE
from gdl.source import printable

from ..shell import outputs

_STATUS_WORDS = {Status.FINISHED: "finished", Status.FAULT: "error"}


class ReportFile:
    """An output file. A bad path is refused at once; after any later failure, writing stops and `problem` says why."""

    def __init__(self, path: Path, output: outputs.Output, *games: CompiledGame) -> None:
        self.path = path
        self.problem = ""
        self._stack = contextlib.ExitStack()
        self._file = self._stack.enter_context(outputs.written(path, output, *games))

    def __enter__(self) -> ReportFile:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with self._noting_failure():
            self._stack.__exit__(kind, error, traceback)

    def write(self, text: str) -> None:
        if self.problem:
            return
        try:
            self._file.write(text)
        except (OSError, GdlError):
            with self._noting_failure(), self._stack:  # leaving it by an error discards what has been written
                raise

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as cause:
            self.problem = f"{self.path} cannot be written: {cause.strerror or cause}."
        except GdlError as cause:
            self.problem = str(cause)


def _escaped(text: str) -> str:
    """Quotes text that a spreadsheet would otherwise run as a formula."""
    text = printable(text).strip()
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


class CsvWriter:
    """Writes a row for each game. Seats count from 1. The numbered columns, and the winners, go by turn order."""

    def __init__(self, file: ReportFile, named: Mapping[str, Experiment]) -> None:
        experiments = named.values()
        self._places = range(1, max(experiment.players for experiment in experiments) + 1)
        self._figures = list(
            dict.fromkeys(name for experiment in experiments for name in experiment.game.model.figures)
        )
        self._writer = csv.writer(file)
        endings = [claim.name for experiment in experiments for claim in experiment.game.lowered.endings]
        stops = [stop for experiment in experiments for stop in experiment.game.lowered.stops]
        if not "".join([*named, *self._figures, *endings, *stops]).isascii():
            file.write("\ufeff")  # or else some spreadsheets misread it
        numbered = [f"{name}_{place}" for name in ("bot", "score") for place in self._places]
        figures = [f"figure_{name}" for name in self._figures]
        course = ["status", "turns", "first_seat", "winners", "ending"]
        self._writer.writerow(["rules", "game", *course, *numbered, *figures, "choices", "stopped_by"])

    def add(self, name: str, experiment: Experiment, played: Played) -> None:
        """Writes a row for each game of a batch."""
        assert played.rows is not None
        name = _escaped(name)
        players = experiment.players
        blanks = [""] * (len(self._places) - players)  # for seats that only another of the compared games has
        endings = ["", *(claim.name for claim in experiment.game.lowered.endings)]
        stops = [_escaped(stop) for stop in experiment.game.lowered.stops]
        figure_columns = {figure: at for at, figure in enumerate(experiment.game.model.figures, SCORES + players)}
        for number, row in zip(played.games, played.rows.tolist(), strict=True):
            seats = [(row[FIRST] + place) % players for place in range(players)]
            winners = " ".join(str(place) for place, seat in enumerate(seats, 1) if row[WINNERS] >> seat & 1)
            status = _STATUS_WORDS.get(row[STATUS], "unfinished")
            bots = [_escaped(experiment.bot_at(seat, number)) for seat in seats]
            scores = [row[SCORES + seat] for seat in seats]
            figures = [row[figure_columns[figure]] if figure in figure_columns else NONE for figure in self._figures]
            results = [*scores, *blanks, *("" if figure == NONE else figure for figure in figures)]
            if row[STATUS] != Status.FINISHED:
                results = [""] * len(results)
            course = [status, row[TURNS], row[FIRST] + 1, winners, endings[row[ENDING]]]
            last = [row[CHOSEN], stops[row[STOPPED_BY]]]
            self._writer.writerow([name, number + 1, *course, *bots, *blanks, *results, *last])
