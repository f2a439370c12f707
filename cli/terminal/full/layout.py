"""Lays out the full screen: the title, the table, the news, the question and options, the prompt, and the pages."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from attrs import Factory, define
from rich.cells import cell_len
from rich.text import Text

from gdl.diagnostics import listed

from ...display.looks import Look
from ...display.scene import BoardView
from ...display.wording import heading, spoken
from ...table import news
from ...table.briefing import Briefing, Glimpse
from ...table.changes import SquareKey
from ...table.news import Item, Weight
from .. import sides
from ..boards import Renderer, least_lines
from ..text import clipped, cut, flowed, in_columns, padded, stripped, styled, widest, wrapped
from .tabletop import Tabletop

_LEAST_NEWS = 3  # rows, if there is so much
_LEAST_TABLE = 11  # rows, where the screen has them, however much weighty news there is
_USUAL_TABLE = 12  # rows, before the rest of the news gets any more
_GLIMPSE_ROWS = 2
_EARLIER_ROWS = 12
_SHORT = 30  # rows; on a screen with no more, the turnings of a tile are drawn small
_GAP = 2  # between columns
_LEAST_PAGE = 3  # rows
_FIXED_ROWS = 3  # the title, the rule above the news, and the prompt
_BELOW_BOARD = 2  # rows, for the player's own things and the key
_OWN_BOARD_EXTRA = 4  # rows; a player's board has a name and headings, and often things and a key of its own
_BESIDE_BOARD = 14  # rows, at least, that an enlarged board leaves for everything else
_OTHER_ROWS = 10  # for those, the key, the news and the question
PAGES = ("table", "story", "rules", "help")  # in the order in which Tab goes through them
_SIDEWAYS = 8  # columns to a key
HELP = """To choose, type a number, a square such as b5, or some words, and press Enter. Words that fit several moves shorten the list. Or pick with the arrow keys, which light the squares, and press Enter. Enter alone takes a lone option.

Tab        the whole table, the story, the rules, this help, and back
F2 F3 F4   the same, straight there; or type board, story or rules
Esc        close a page, clear what is typed, or go back one part of a move
NAME?      read a card: type its name and a question mark; it makes no move
why        ask why a move is not on offer; add its words, as in `why b2`
hint       ask what the search bot would do
undo       take back the last choice, even past a roll; it comes again
example    write the game so far as a test, which tells its secrets
quit       stop; the game is saved

After a square:  + just came   - just left   ! won   < in the option picked
Before a name:   > is to choose   {answered} has answered
Before news:     ! touched you

`gdl play --plain` writes line by line, for a screen reader."""


@define
class Frame:
    """What the main screen is to show."""

    briefing: Briefing
    seat: int | None  # whose news it is
    turn: int
    news_title: str
    question: str = ""
    labels: Sequence[str] = ()
    turnings: Sequence[Look] = ()  # for each label, the tile that it lays
    selected: int | None = None
    lit: Collection[SquareKey] = ()
    offered: Collection[SquareKey] = ()
    earlier: Sequence[str] = ()  # the last of the story before the news
    message: list[str] = Factory(list)
    opening: Mapping[str, str] = Factory(dict)  # the goal and a turn, by their headings


class Layout:
    def __init__(self, width: int, height: int, has_unicode: bool) -> None:
        self.width, self.height, self.has_unicode = width, height, has_unicode

    @property
    def message_rows(self) -> int:
        return self.height // 3

    def lines(self, frame: Frame) -> list[Text]:
        """Return all the rows above the prompt.

        The choice gets room first, then the opening, weighty news, the table with its key, and other news. But the
        opening gives way if that lets the board be seen whole.
        """
        briefing, width = frame.briefing, self.width
        choice = self._choice(frame)
        glimpses = flowed(_glimpses(briefing, self.has_unicode), width)[:_GLIMPSE_ROWS]
        room = max(0, self.height - len(choice) - len(glimpses) - _FIXED_ROWS)
        board_size = width, min(self.height - _BESIDE_BOARD, self.height // 2)
        tabletop = Tabletop(briefing, frame.seat, self.has_unicode, frame.lit, frame.offered, board_size)
        if (opening := self._opening(frame)) and briefing.scene.boards:
            board, _ = tabletop.fitted(width, _board_rows(briefing) + _BELOW_BOARD)
            if (spare := room - len(board) - bool(briefing.news)) >= 0:
                opening = self._opening(frame, spare)
        room = max(0, room - len(opening))
        table, is_whole = tabletop.fitted(width, max(0, room - self._news_rows(briefing.news, room)))
        if not is_whole:  # the boards and their key may need rows that only the lesser news would have had
            least = Weight.MINE if opening else Weight.OUTCOME
            most_rows = room - self._news_rows([each for each in briefing.news if each.weight >= least], room)
            if len(table) < (needed := min(most_rows, _board_rows(briefing) + _BELOW_BOARD)):
                table, is_whole = tabletop.fitted(width, needed)
        room -= len(table)

        items, left_out = news.fitted(briefing.news, room, self._rows_of)
        told = [line for item in items for line in self._item(item)][:room]
        room -= len(told)
        if opening and room:
            opening, room = [*opening, Text()], room - 1
        earlier = [line for said in frame.earlier for line in wrapped(Text.styled(said, "dim"), width)]
        earlier = earlier[max(0, len(earlier) - min(room - 1, _EARLIER_ROWS)) :] if room > 2 and not left_out else []
        status = f"Turn {frame.turn}" if frame.turn else ""
        more = Text.styled(f"{left_out} more in the story", "dim") if left_out else Text()
        lines = [
            self.bar(heading(briefing.view.game.model), status if is_whole else f"More on Tab   {status}".rstrip()),
            *opening,
            *table,
            *glimpses,
            *[Text()] * (room - len(earlier)),
            *earlier,
            self._rule(Text.styled(frame.news_title, "dim"), more) if told else Text(),
            *told,
            *choice,
        ]
        return lines[max(0, len(lines) - self.height + 1) :]

    def _opening(self, frame: Frame, most_rows: float = math.inf) -> list[Text]:
        """Draw the goal and a turn, or as many of them as fit whole in so many rows and in a quarter of the screen."""
        lines: list[Text] = []
        for title, words in frame.opening.items():
            more = wrapped(Text.assemble((f"{title}: ", "bold"), words), self.width, hanging=0)
            if len(lines) + len(more) > min(most_rows, self.height // 4):
                break
            lines += more
        return lines

    def _news_rows(self, items: Sequence[Item], room: int) -> int:
        """Return how many of the rows that the table and the news share are kept for the news."""

        def rows_down_to(least: Weight) -> int:
            return self._rows(news.paragraphs([item for item in items if item.weight >= least]))

        return max(
            min(rows_down_to(Weight.OUTCOME), max(room - _LEAST_TABLE, room // 3)),
            min(rows_down_to(Weight.OTHER), max(_LEAST_NEWS, min(room - _USUAL_TABLE, room // 2))),
        )

    def bar(self, left: str, right: str) -> Text:
        """Draw the top row. The text on the right is dropped if both do not fit."""
        title, status = Text.styled(f" {left}", "bold"), Text(f"  {right} ")
        if title.cell_len + status.cell_len > self.width:
            status = Text()
        return styled(padded(clipped(title, self.width), self.width - status.cell_len) + status, "reverse")

    def prompt(self, name: str, typed: str, keys: Sequence[str]) -> tuple[Text, int]:
        """Return the bottom row, and the cursor's column in it."""
        line = Text.assemble(clipped(Text.styled(name, "bold"), self.width // 2), ("> ", "bold"), typed)
        line = cut(line, max(0, line.cell_len - self.width + 1))
        hints = list(keys)
        while hints and line.cell_len + len("   ".join(hints)) + 3 > self.width:
            hints.pop(0)
        help_text = Text.styled("   ".join(hints), "dim")
        return padded(line, self.width - 1 - help_text.cell_len) + help_text, line.cell_len

    def _rule(self, left: Text, right: Text) -> Text:
        dash = "─" if self.has_unicode else "-"
        start = Text.assemble((f"{dash * 2} ", "dim"), left, " ") if left else Text()
        end = Text.assemble(" ", right, (f" {dash * 2}", "dim")) if right else Text()
        return Text.assemble(start, (dash * (self.width - start.cell_len - end.cell_len), "dim"), end)

    def grid(self, frame: Frame) -> OptionGrid:
        return OptionGrid(
            frame.labels, self.width, self.height, _board_rows(frame.briefing) + len(self._opening(frame))
        )

    def _choice(self, frame: Frame) -> list[Text]:
        """Draw the question, its options and any message. The roll shares a row with the question if both are short."""
        question, rolls, width = Text.styled(frame.question, "bold"), _rolls(frame), self.width
        if question.cell_len + rolls.cell_len + 9 <= width:
            lines = [self._rule(question, rolls)]
        elif rolls.cell_len + 5 <= width:
            lines = [self._rule(Text(), rolls), *wrapped(question, width, hanging=0)[: self.height // 5 + 1]]
        else:
            lines = [
                self._rule(Text(), Text()),
                *wrapped(rolls, width, hanging=0)[:3],
                *wrapped(question, width, hanging=0)[: self.height // 5 + 1],
            ]
        if frame.labels:
            lines += sides.numbered(Renderer(self.has_unicode), frame.turnings, width, 2 + (self.height > _SHORT))
            lines += self.grid(frame).lines(frame.selected)
        message = [part for line in frame.message for part in wrapped(Text.styled(line, "bold yellow"), width)]
        return lines + message[: self.message_rows]

    def _item(self, item: Item) -> list[Text]:
        if item.touches:
            return wrapped(Text.assemble(("! ", "bold yellow"), (item.text, "bold")), self.width)
        return wrapped(Text(item.text), self.width)

    def _rows_of(self, text: str) -> int:
        return len(wrapped(Text(f"! {text}"), self.width))

    def _rows(self, items: Sequence[Item]) -> int:
        return sum(self._rows_of(item.text) for item in items)


def _board_rows(briefing: Briefing) -> int:
    """Return about how many rows the tallest board takes when it is drawn small."""
    boards = briefing.scene.boards
    return max((_rows_across(board) + _OWN_BOARD_EXTRA * board.component.per_player for board in boards), default=0)


def _rows_across(board: BoardView) -> int:
    geometry = board.geometry
    return (len(geometry.winding_rows(geometry.row_length)[1]) if geometry.is_winding else least_lines(board)) + 1


def _rolls(frame: Frame) -> Text:
    """Draw the dice of the latest turn in which any were rolled since the player's last move."""
    briefing = frame.briefing
    recent = [roll for roll in briefing.rolls if roll.place >= briefing.since or _is_in_play(briefing, roll.die)]
    if not recent:
        return Text()
    latest = max(recent, key=lambda roll: roll.place)
    shown = [roll for roll in recent if roll.turn == latest.turn or _is_in_play(briefing, roll.die)]
    name = briefing.view.game.wording.name
    faces = [
        Text.assemble(f"{spoken(each.die.name)} ", (f"[{name(each.die.holds, each.code)}]", "bold")) for each in shown
    ]
    is_mine_now = latest.seat == frame.seat and latest.turn == frame.turn
    return Text("" if is_mine_now else f"{briefing.view.game.names[latest.seat]} rolled: ") + Text("  ").join(faces)


def _is_in_play(briefing: Briefing, die: object) -> bool:
    return any(value.component is die for value in briefing.scene.middle.values)


def _glimpses(briefing: Briefing, has_unicode: bool) -> list[Text]:
    """Draw what was on the table a moment ago. Players who held the same are named together."""
    names, renderer = briefing.view.game.names, Renderer(has_unicode)
    alike: dict[tuple[str, str], list[Glimpse]] = {}
    for each in briefing.glimpses:
        alike.setdefault((spoken(each.component.name), each.text), []).append(each)
    by_name: dict[str, list[Text]] = {}
    for (name, words), group in alike.items():
        pieces = group[0].pieces
        shown = Text(" ").join(map(renderer.piece, pieces)) if pieces and pieces[0].suit else Text.styled(words, "bold")
        owners = [names[each.seat] for each in group if each.seat is not None]
        whose = listed(owners) if len(owners) <= 3 else f"{len(owners)} players"
        by_name.setdefault(name, []).append(shown + f" ({whose})" if owners else shown)
    return [Text.styled(f"Last {name}: ", "dim") + Text(", ").join(shown) for name, shown in by_name.items()]


class OptionGrid:
    """A menu's answers in numbered columns, a page at a time. Labels too long for two columns are wrapped in one.

    The pages are shorter if that lets a board of `board_rows` be seen whole.
    """

    def __init__(self, labels: Sequence[str], width: int, screen_height: int, board_rows: int = 0) -> None:
        self._labels, self._width = labels, width
        self._most_rows = max(2, min(screen_height // 3, max(_LEAST_PAGE, screen_height - board_rows - _OTHER_ROWS)))
        self._margin = len(str(len(labels))) + 3  # for the pointer and the number
        self._pitch = self._margin + max(map(cell_len, labels), default=0) + _GAP
        usual_rows = max(1, screen_height // 12)
        self.across = max(1, min((width + _GAP) // self._pitch, math.ceil(len(labels) / usual_rows)))
        if math.ceil(len(labels) / self.across) == self._most_rows + 1 <= screen_height // 3:
            self._most_rows += 1  # the row that would tell of a second page
        self.rows = min(math.ceil(len(labels) / self.across), self._most_rows)  # of labels, on a page
        self.pages = self._pages()

    def _pages(self) -> list[range]:
        count = len(self._labels)
        if self._pitch - _GAP <= self._width:
            size = max(1, self.rows * self.across)
            return [range(start, min(start + size, count)) for start in range(0, count, size)]
        starts, used = [0], 0
        for at in range(count):
            rows = len(self._entry(at, None))
            if used and used + rows > self._most_rows:
                starts.append(at)
                used = 0
            used += rows
        return [range(start, stop) for start, stop in zip(starts, [*starts[1:], count], strict=True)]

    def page_of(self, at: int | None) -> range:
        return next(page for page in self.pages if (at or 0) in page)

    def lines(self, selected: int | None) -> list[Text]:
        page = self.page_of(selected)
        entries = [self._entry(at, selected) for at in page]
        if self.across == 1:
            lines = [line for entry in entries for line in entry]
        else:
            rows = (entries[row :: self.rows] for row in range(self.rows))
            lines = [stripped(in_columns((entry[0] for entry in row), self._pitch)) for row in rows]
        if len(self.pages) > 1:
            lines += [Text()] * (self._most_rows - len(lines))  # so that the rest of the screen stays still
            where = f"{page.start + 1} to {page.stop} of {len(self._labels):,}"
            lines.append(Text.styled(f" {where}. PgDn has more, or type a number or some words.", "dim"))
        return lines

    def _entry(self, at: int, selected: int | None) -> list[Text]:
        number = f"{at + 1:>{self._margin - 3}}. "
        if at == selected:
            entry = Text.styled(f">{number}{self._labels[at]}", "bold reverse")
        else:
            entry = Text.assemble(" ", (number, "cyan"), self._labels[at])
        return wrapped(entry, self._width, self._margin)[: self._most_rows]


class Page:
    """Lines that scroll. `content` gives them for a width."""

    def __init__(self, name: str, content: Callable[[int], list[Text]], starts_at_end: bool = False) -> None:
        self.name, self._content = name, content
        self._width = self._rows = 0
        self._lines: list[Text] = []
        self._top, self._left = 10**9 if starts_at_end else 0, 0

    def scroll(self, key: str) -> None:
        everything, screenful = len(self._lines), max(1, self._rows - 1)
        down = {"up": -1, "down": 1, "pageup": -screenful, "pagedown": screenful, " ": screenful}
        self._top += (down | {"home": -everything, "end": everything}).get(key, 0)
        self._left += {"left": -_SIDEWAYS, "right": _SIDEWAYS}.get(key, 0)

    def lines(self, layout: Layout, title: str) -> list[Text]:
        """Return all the rows above the prompt."""
        if layout.width != self._width:
            self._width, self._lines = layout.width, [stripped(line) for line in self._content(layout.width)]
        self._rows, count = max(1, layout.height - 2), len(self._lines)
        overhang = widest(self._lines) - layout.width
        self._top = max(0, min(self._top, count - self._rows))
        self._left = max(0, min(self._left, overhang))
        shown = [cut(line, self._left, self._left + layout.width) for line in self._lines[self._top :][: self._rows]]
        where = [f"Lines {self._top + 1} to {self._top + len(shown)} of {count}"] if count > self._rows else []
        if overhang > 0:
            where.append("Left and Right for more")
        bar = layout.bar(f"{self.name.capitalize()}: {title}", "   ".join(where))
        return [bar, *shown, *[Text()] * (self._rows - len(shown))]


def prose(lines: Iterable[str], width: int) -> list[Text]:
    return [part for line in lines for part in wrapped(Text(line), width)]
