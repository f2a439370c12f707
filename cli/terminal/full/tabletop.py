"""Fits the boards and the players' things into so many rows and columns, leaving out what matters least."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from attrs import evolve
from rich.text import Text

from ...display.scene import BoardView, Scene, Zone
from ...table.briefing import Briefing, Standing
from ...table.changes import SquareKey
from ...table.news import reads_out
from .. import boards, drawing
from ..boards import Renderer
from ..text import GAP, across, clipped, flowed, packed, padded, side_by_side, stripped, widest

_SHORT_NAME = 10  # columns, where names must be cut
_LONG_VALUE = 20  # characters; a longer one is left out of a tight table if the news has it

_Account = Callable[[Zone], list[Text]]  # gives the things of a player that a roster lists


class Tabletop:
    """Draws a briefing's table.

    `seat` is the player whose things matter most. `lit` are the squares of one option, and `offered` those of all.
    """

    def __init__(
        self,
        briefing: Briefing,
        seat: int | None,
        has_unicode: bool,
        lit: Collection[SquareKey] = (),
        offered: Collection[SquareKey] = (),
    ) -> None:
        self._briefing, self._seat, self._has_unicode = briefing, seat, has_unicode
        self._lit, self._offered = lit, offered
        self._renderer = Renderer(has_unicode, briefing.changes.squares, lit)
        self._names = briefing.view.game.names
        rolled = {roll.die for roll in briefing.rolls if roll.place >= briefing.since}  # those stand by the question
        middle = briefing.scene.middle
        values = [value for value in middle.values if value.component not in rolled]
        self._scene = Scene(evolve(middle, values=values), briefing.scene.seats)

    def whole(self, width: int) -> list[Text]:
        lines = self._everything(width)
        return lines + drawing.legend(self._renderer, width)

    def fitted(self, width: int, height: int) -> tuple[list[Text], bool]:
        """Return the lines that fit, without their `legend`, and whether they show everything."""
        # A board that would fit now, but not as it fills, is drawn tightly from the start, so that it keeps its shape.
        if all(boards.most_lines(board) <= height for board in self._scene.boards):
            lines = self._everything(width)
            if len(lines) <= height and widest(stripped(line) for line in lines) <= width:
                return lines, True
            self._renderer.legend.clear()
        return self._tight(width, height)[:height], False

    def legend(self, width: int) -> list[Text]:
        return drawing.legend(self._renderer, width)

    def _everything(self, width: int) -> list[Text]:
        seats = self._scene.seats
        titles = [self._title(seat) for seat in range(len(seats))]
        lines = drawing.whole(self._renderer, self._scene, titles, width)
        if not any(zone.boards for zone in seats):
            unlisted = (name for name, zone in zip(titles, seats, strict=True) if not self._items(zone))
            lines += flowed(unlisted, width)
        return lines

    def _title(self, seat: int, is_short: bool = False) -> Text:
        standing, name = self._briefing.standings[seat], Text(self._names[seat])
        answered, winner = "✓★" if self._has_unicode else "=!"
        signs = {Standing.IDLE: " ", Standing.CHOOSING: ">", Standing.ANSWERED: answered, Standing.WINNER: winner}
        if standing is Standing.ANSWERED:
            self._renderer.legend[answered] = "has answered"
        return drawing.title(
            (clipped(name, _SHORT_NAME) if is_short else name).plain, self._scene.seats[seat].color, signs[standing]
        )

    def _items(self, zone: Zone) -> list[Text]:
        return drawing.items(self._renderer, zone)

    # When there is not room for everything

    def _tight(self, width: int, height: int) -> list[Text]:
        """Draw the boards that matter, the player's own things, what is in the middle, and a word on everyone else."""
        seats, middle = self._scene.seats, self._scene.middle
        mine = [] if self._seat is None else self._items(seats[self._seat])
        own = drawing.rows([self._title(self._seat, is_short=True)], [mine], width) if self._seat is not None else []
        told, view = {piece for item in self._briefing.news for piece in item.pieces}, self._briefing.view
        untold = [
            value for value in middle.values if len(value.text) <= _LONG_VALUE or not reads_out(told, value, view)
        ]
        shared = flowed(self._items(evolve(middle, values=untold)), width)

        lines, drawn = self._boards(width, height, wanted_below=len(own) + len(shared))
        others = [seat for seat in range(len(seats)) if seat not in drawn]
        left = widest(lines) + GAP - 1
        beside, account = self._roster(others, width - left, len(lines))
        if beside:
            if self._seat in others and {each.plain for each in mine} <= {
                each.plain for each in account(seats[self._seat])
            }:
                own = []
            beside += [Text()] * (len(lines) - len(beside))
            lines, others = [padded(line, left) + more for line, more in zip(lines, beside, strict=True)], []
        others = [seat for seat in others if seat != self._seat or not own]
        room = height - len(lines)
        own = own[: max(1, room - len(shared), room // 2)]
        shared = shared[: max(0, room - len(own))]
        room -= len(own) + len(shared)
        roster = self._roster(others, width, room)[0] or packed(self._bare(others), width, " ")[: max(0, room)]
        return [*lines, *shared, *own, *roster]

    def _boards(self, width: int, height: int, wanted_below: int) -> tuple[list[Text], set[int | None]]:
        """Draw as many boards as fit, and return whose they are.

        The first is cut down only if it would leave no row.
        """
        ranked = sorted(self._scene.boards, key=self._rank)
        if not ranked or height < 3:
            return [], set()
        room = height - min(wanted_below, 1)
        if len(self._panel(ranked[0], width, height + 1)) > room:
            room = height - min(wanted_below, height // 4)
        panels: dict[int, list[Text]] = {}  # by each board's place on the table, so that they keep their order
        shown: list[Text] = []
        for board in ranked:
            place = next(at for at, each in enumerate(self._scene.boards) if each is board)
            more = panels | {place: self._panel(board, width, room)}
            lines = side_by_side([more[at] for at in sorted(more)], width, spaced=False)
            is_one_row = across(list(more.values()), width) >= len(more)
            if panels and not is_one_row and len(lines) > height - wanted_below - 1:
                break
            panels, shown = more, lines
        return shown, {board.copy for board in ranked[: len(panels)] if board.component.per_player}

    def _panel(self, board: BoardView, width: int, height: int) -> list[Text]:
        if not board.component.per_player:
            return boards.draw(self._renderer, board, width, height)
        lines = boards.draw(self._renderer, board, width, height - 1)
        return [clipped(self._title(board.copy), max(widest(lines), _SHORT_NAME + 2)), *lines]

    def _rank(self, board: BoardView) -> tuple[bool, ...]:
        """Return a board's sort key: what is lit or has won, then what is not a rival's, then what is in play."""

        def lacks(keys: Collection[SquareKey]) -> bool:
            return all(key[:2] != (board.component, board.copy) for key in keys)

        is_players = board.component.per_player
        is_winners = is_players and self._briefing.standings[board.copy] is Standing.WINNER
        is_rivals = is_players and board.copy != self._seat
        return lacks(self._lit), not is_winners, is_rivals, lacks(self._offered), lacks(self._briefing.changes.squares)

    def _roster(self, seats: Sequence[int], width: int, height: int) -> tuple[list[Text], _Account]:
        """Return the lines of the fullest account of these players that fits, if any does, and which account it is."""
        if seats and width >= _SHORT_NAME:
            for lines, account in self._rosters(seats, width):
                if len(lines) <= height and widest(lines) <= width:
                    return lines, account
        return [], lambda _: []

    def _rosters(self, seats: Sequence[int], width: int) -> Iterator[tuple[list[Text], _Account]]:
        zones = [self._scene.seats[seat] for seat in seats]
        titles = [self._title(seat, is_short=True) for seat in seats]
        if not any(zone.boards for zone in zones) and width > 3 * _SHORT_NAME:
            yield drawing.rows(titles, [self._items(zone) or [Text(" ")] for zone in zones], width), self._items
        for account in (self._counts, self._values, self._figure, partial(self._figure, is_bare=True)):
            entries = [Text(" ").join([name, *account(zone)]) for name, zone in zip(titles, zones, strict=True)]
            yield side_by_side([[entry] for entry in entries], width, spaced=False), account
            yield packed(entries, width, "  "), account

    def _counts(self, zone: Zone) -> list[Text]:
        piles = (pile for pile in zone.piles if pile.is_worth_showing)
        counts = [Text(f"{pile.name}: {len(pile.pieces)}") for pile in piles]
        return [*self._values(zone), *counts]

    def _values(self, zone: Zone) -> list[Text]:
        return [drawing.value_item(self._renderer, value) for value in zone.values]

    def _figure(self, zone: Zone, is_bare: bool = False) -> list[Text]:
        """Draw where a player's token is, or else their score."""
        for value in zone.values:
            if value.token:
                return (
                    [Text(value.text)]
                    if is_bare
                    else [Renderer(self._has_unicode).piece(value.token), Text(value.text)]
                )
        return [Text(value.text) for value in zone.values if value.name == "score"]

    def _bare(self, seats: Sequence[int]) -> list[Text]:
        return [self._title(seat, is_short=True) for seat in seats]
