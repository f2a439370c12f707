"""Fits the boards and the players' things into so many rows and columns, leaving out what matters least."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from attrs import evolve
from rich.text import Text

from gdl.model.types import Piece

from ...display.scene import BoardView, Scene, Zone
from ...table.briefing import Briefing, Standing
from ...table.changes import SquareKey
from ...table.news import reads_out
from .. import boards, drawing
from ..boards import Renderer
from ..drawing import Enlarged
from ..text import GAP, clipped, flowed, packed, padded, shelved, shelves, side_by_side, stripped, widest

_SHORT_NAME = 10  # columns, where names must be cut
_FEW_PIECES = 20  # on a rival's board, which can be listed in place of the board
_LONG_VALUE = 20  # characters; a longer one is left out of a tight table if the news has it

_Account = Callable[[Zone], list[Text]]  # gives the things of a player that a roster lists


class Tabletop:
    """Draws a briefing's table.

    `seat` is the player whose things matter most. `lit` are the squares of one option, and `offered` those of all.
    The main board is enlarged as far as `board_size` allows, which is in columns and lines.
    """

    def __init__(
        self,
        briefing: Briefing,
        seat: int | None,
        has_unicode: bool,
        lit: Collection[SquareKey] = (),
        offered: Collection[SquareKey] = (),
        board_size: tuple[int, int] = (0, 0),
    ) -> None:
        self._briefing, self._seat, self._has_unicode = briefing, seat, has_unicode
        self._lit, self._offered = lit, offered
        self._renderer = Renderer(has_unicode, briefing.changes.squares, lit)
        self._names = briefing.view.game.names
        rolled = {roll.die for roll in briefing.rolls if roll.place >= briefing.since}  # those stand by the question
        middle = briefing.scene.middle
        values = [value for value in middle.values if value.component not in rolled]
        self._scene = Scene(evolve(middle, values=values), briefing.scene.seats)
        self._enlarged = Enlarged.of(self._scene, seat, has_unicode, *board_size)

    def whole(self, width: int) -> list[Text]:
        lines = self._everything(width)
        return lines + drawing.legend(self._renderer, width)

    def fitted(self, width: int, height: int) -> tuple[list[Text], bool]:
        """Return the lines that fit, which end with the key to their signs, and whether they show everything."""
        key_rows = 0
        while True:
            lines, is_whole = self._without_key(width, max(0, height - key_rows))
            key = self._key(lines, width, most_rows=max(2, height // 3))
            if len(lines) + len(key) <= height or len(key) <= key_rows:
                return [*lines, *key][:height], is_whole
            key_rows = len(key)

    def _without_key(self, width: int, height: int) -> tuple[list[Text], bool]:
        # A board that would fit now, but not as it fills, is drawn tightly from the start, so that it keeps its shape.
        self._renderer.legend.clear()
        if all(boards.most_lines(board) <= height for board in self._scene.boards):
            lines = self._everything(width)
            if len(lines) <= height and widest(stripped(line) for line in lines) <= width:
                return lines, True
            self._renderer.legend.clear()
        return self._tight(width, height)[:height], False

    def _key(self, lines: Sequence[Text], width: int, most_rows: int) -> list[Text]:
        """Draw the key. One that would crowd out the table, such as the names of forty squares, says where the rest is."""
        key = drawing.legend(self._renderer, width) if lines else []
        if len(key) > most_rows:
            return [*key[: most_rows - 1], Text.styled("The rest of the key is on Tab.", "dim")]
        return key

    def _everything(self, width: int) -> list[Text]:
        seats = self._scene.seats
        titles = [self._title(seat) for seat in range(len(seats))]
        lines = drawing.whole(self._renderer, self._scene, titles, width, self._enlarged)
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
        first, room = ranked[0], height - min(wanted_below, 1)
        if len(self._panel(first, width, height + 1)) > room:
            room = height - min(wanted_below, height // 4)
        places = {id(board): at for at, board in enumerate(self._scene.boards)}

        def panels(boards: Sequence[BoardView]) -> list[list[Text]]:
            return [self._panel(each, width, room) for each in sorted(boards, key=lambda each: places[id(each)])]

        count, legend, tried = 1, dict(self._renderer.legend), panels(ranked[:1])
        for board in ranked[1:]:
            tried.append(self._panel(board, width, room))
            if len(shelves(tried, width)) > 1 and len(shelved(tried, width, spaced=False)) >= height - wanted_below:
                break
            count += 1
        shown = ranked[:count]
        if count < len(ranked):  # then rivals' boards give way to a list of their pieces, where that says as much
            shown = [each for each in shown if each is first or not self._can_give_way(each)]
        self._renderer.legend = legend
        return shelved(panels(shown), width, spaced=False), {each.copy for each in shown if each.component.per_player}

    def _can_give_way(self, board: BoardView) -> bool:
        is_rivals = board.component.per_player and self._seat not in (None, board.copy)
        is_lit = _has_any(board, self._lit)
        return is_rivals and not is_lit and _is_listable(board)

    def _panel(self, board: BoardView, width: int, height: int) -> list[Text]:
        room, scale = height - board.component.per_player, self._enlarged.scale_of(board)
        while scale > 1 and boards.least_lines(board, scale) + 2 > room:
            scale -= 1
        lines = boards.draw(self._renderer, board, width, room, scale)
        if not board.component.per_player:
            return lines
        return [clipped(self._title(board.copy), max(widest(lines), _SHORT_NAME + 2)), *lines]

    def _rank(self, board: BoardView) -> tuple[bool, ...]:
        """Return a board's sort key: what is lit or has won, then what is not a rival's, then what is in play."""

        def lacks(keys: Collection[SquareKey]) -> bool:
            return not _has_any(board, keys)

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
        if any(zone.boards for zone in zones) and all(_is_listable(each) for zone in zones for each in zone.boards):
            for has_squares in (True, False):
                standing = [self._standing(zone, has_squares) for zone in zones]
                yield drawing.rows(titles, standing, width, gap=" " * (1 + has_squares)), self._values
        for account in (self._counts, self._values, self._figure, partial(self._figure, is_bare=True)):
            entries = [Text(" ").join([name, *account(zone)]) for name, zone in zip(titles, zones, strict=True)]
            yield side_by_side([[entry] for entry in entries], width, spaced=False), account
            yield packed(entries, width, "  "), account

    def _standing(self, zone: Zone, has_squares: bool) -> list[Text]:
        """List a player's values, and the pieces on their boards."""
        pieces = [
            self._renderer.marked(board, at, self._renderer.piece(look) + (f" {square.name}" if has_squares else ""))
            for board in zone.boards
            for at, square in board.squares.items()
            for look in (*square.pieces, *square.tokens)
        ]
        return [*self._values(zone), *(pieces or [Text.styled("empty board", "dim")])]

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


def _has_any(board: BoardView, keys: Collection[SquareKey]) -> bool:
    return any((component.ground, copy) == (board.component, board.copy) for component, copy, _ in keys)


def _is_listable(board: BoardView) -> bool:
    """Whether what matters on a board is a few pieces, which a line or two can list."""
    squares = board.squares.values()
    pieces = sum(len(each.pieces) + len(each.tokens) for each in squares)
    return isinstance(board.component.holds, Piece) and pieces <= _FEW_PIECES and not board.rims
