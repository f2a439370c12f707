"""A row for each game of a simulation, as CSV."""

from __future__ import annotations

import csv
from collections.abc import Mapping
from typing import TextIO

from gdl.interpreter.engines.protocol import ENDING, FIRST, SCORES, STATUS, TURNS, WINNERS, Status
from gdl.interpreter.studies.batches import Experiment, Played
from gdl.source import printable

_STATUS = {Status.FINISHED: "finished", Status.FAULT: "error"}


def _inert(text: str) -> str:
    """A spreadsheet takes a cell that starts with one of these signs for a formula."""
    text = printable(text).strip()
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


class Sheet:
    """Seats count from 1. The numbered columns, and the winners, go by turn order."""

    def __init__(self, file: TextIO, named: Mapping[str, Experiment]) -> None:
        orders = named.values()
        self._places = range(1, max(order.players for order in orders) + 1)
        self._figures = list(dict.fromkeys(name for order in orders for name in order.game.model.figures))
        self._writer = csv.writer(file)
        endings = [claim.name for order in orders for claim in order.game.lowered.endings]
        if not "".join([*named, *self._figures, *endings]).isascii():
            file.write("\ufeff")  # or else some spreadsheets misread it
        numbered = [f"{name}_{place}" for name in ("bot", "score") for place in self._places]
        figures = [f"figure_{name}" for name in self._figures]
        self._writer.writerow(
            ["rules", "game", "status", "turns", "first_seat", "winners", "ending", *numbered, *figures]
        )

    def add(self, name: str, order: Experiment, played: Played) -> None:
        assert played.rows is not None
        name, players, blanks = _inert(name), order.players, [""] * (len(self._places) - order.players)
        endings = ["", *(claim.name for claim in order.game.lowered.endings)]
        own = {figure: at for at, figure in enumerate(order.game.model.figures, SCORES + players)}
        for number, row in zip(played.games, played.rows.tolist(), strict=True):
            seats = [(row[FIRST] + place) % players for place in range(players)]
            winners = " ".join(str(place) for place, seat in enumerate(seats, 1) if row[WINNERS] >> seat & 1)
            cells = [name, number + 1, _STATUS.get(row[STATUS], "unfinished"), row[TURNS], row[FIRST] + 1]
            cells += [winners, endings[row[ENDING]], *(_inert(order.bot_at(seat, number)) for seat in seats), *blanks]
            results = [*(row[SCORES + seat] for seat in seats), *blanks]
            results += (row[own[figure]] if figure in own else "" for figure in self._figures)
            self._writer.writerow(cells + (results if row[STATUS] == Status.FINISHED else [""] * len(results)))
