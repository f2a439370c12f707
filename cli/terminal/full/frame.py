"""Lays out the main screen: the title, the table, the news, the question and its options, and the prompt."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from attrs import Factory, define

from gdl.diagnostics import listed

from ...display.wording import heading, spoken
from ...table import news
from ...table.briefing import Briefing, Glimpse
from ...table.changes import SquareKey
from ...table.news import Item, Weight
from ..boards import Renderer
from ..text import Text, flowed, padded, wrapped
from .options import OptionGrid
from .tabletop import Tabletop

_LEAST_NEWS = 3  # rows, if there is so much
_LEAST_TABLE = 9  # rows, where the screen has them, however much weighty news there is
_USUAL_TABLE = 11  # rows, before the rest of the news gets any more
_GLIMPSE_ROWS = 2
_EARLIER_ROWS = 12


@define
class Frame:
    """What the main screen is to show."""

    briefing: Briefing
    seat: int | None  # whose news it is
    turn: int
    news_title: str
    question: str = ""
    labels: Sequence[str] = ()
    selected: int | None = None
    lit: Collection[SquareKey] = ()
    offered: Collection[SquareKey] = ()
    earlier: Sequence[str] = ()  # the last of the story before the news
    message: list[str] = Factory(list)


class Layout:
    def __init__(self, width: int, height: int, has_unicode: bool) -> None:
        self.width, self.height, self.has_unicode = width, height, has_unicode

    def lines(self, frame: Frame) -> list[Text]:
        """All the rows above the prompt. The choice gets its room first, then weighty news, the table and other news."""
        briefing, width = frame.briefing, self.width
        choice = self._choice(frame)
        glimpses = flowed(_glimpses(briefing, self.has_unicode), width)[:_GLIMPSE_ROWS]
        room = max(0, self.height - len(choice) - len(glimpses) - 3)  # less the title, the news' rule and the prompt
        tabletop = Tabletop(briefing, frame.seat, self.has_unicode, frame.lit, frame.offered)
        table, is_whole = tabletop.fitted(width, max(0, room - self._news_rows(briefing.news, room)))
        room -= len(table)

        items, left_out = news.fitted(briefing.news, room, self._rows_of)
        told = [line for item in items for line in self._item(item)][:room]
        touching = sum(len(self._item(item)) for item in items if item.weight is Weight.MINE)
        table += tabletop.legend(width)[: room - len(told)]
        room = self.height - len(table) - len(told) - len(glimpses) - len(choice) - 3
        earlier = [line for said in frame.earlier for line in wrapped(Text(said, "dim"), width)]
        earlier = earlier[max(0, len(earlier) - min(room - 1, _EARLIER_ROWS)) :] if room > 2 else []
        status = f"Turn {frame.turn}" if frame.turn else ""
        more = Text(f"{left_out} more in the story", "dim") if left_out else Text()
        lines = [
            self.bar(heading(briefing.view.game.model), status if is_whole else f"More on Tab   {status}".rstrip()),
            *table,
            *[Text()] * (room - len(earlier)),
            *earlier,
            self._rule(Text(frame.news_title, "dim"), more) if told or glimpses else Text(),
            *told[:touching],
            *glimpses,
            *told[touching:],
            *choice,
        ]
        return lines[max(0, len(lines) - self.height + 1) :]

    def _news_rows(self, items: Sequence[Item], room: int) -> int:
        """How many of the rows that the table and the news share are kept for the news."""

        def rows_down_to(least: Weight) -> int:
            return self._rows(news.paragraphs([item for item in items if item.weight >= least]))

        return max(
            min(rows_down_to(Weight.OUTCOME), max(room - _LEAST_TABLE, room // 2)),
            min(rows_down_to(Weight.OTHER), max(_LEAST_NEWS, min(room - _USUAL_TABLE, room // 2))),
        )

    def bar(self, left: str, right: str) -> Text:
        """The top row. What is on the right gives way."""
        title, status = Text(f" {left}", "bold"), Text(f"  {right} ")
        if title.cell_len + status.cell_len > self.width:
            status = Text()
        return (padded(title.clipped(self.width), self.width - status.cell_len) + status).styled("reverse")

    def prompt(self, name: str, typed: str, keys: str) -> tuple[Text, int]:
        """The bottom row, and the cursor's column in it."""
        line = Text.assemble(Text(name, "bold").clipped(self.width // 2), ("> ", "bold"), typed)
        line = line.cut(max(0, line.cell_len - self.width + 1))
        hints = keys.split("   ")
        while hints and line.cell_len + len("   ".join(hints)) + 3 > self.width:
            hints.pop(0)
        help_text = Text("   ".join(hints), "dim")
        return padded(line, self.width - 1 - help_text.cell_len) + help_text, line.cell_len

    def _rule(self, left: Text, right: Text) -> Text:
        dash = "─" if self.has_unicode else "-"
        start = Text.assemble((f"{dash * 2} ", "dim"), left, " ") if left else Text()
        end = Text.assemble(" ", right, (f" {dash * 2}", "dim")) if right else Text()
        return Text.assemble(start, (dash * (self.width - start.cell_len - end.cell_len), "dim"), end)

    def grid(self, frame: Frame) -> OptionGrid:
        boards = (board for board in frame.briefing.scene.boards if not board.geometry.is_winding)
        rows = max((len(board.geometry.rows) + 1 + board.component.per_player for board in boards), default=0)
        return OptionGrid(frame.labels, self.width, self.height, rows)

    def _choice(self, frame: Frame) -> list[Text]:
        """The roll shares a row with the question if both are short."""
        question, rolls, width = Text(frame.question, "bold"), _rolls(frame), self.width
        if question.cell_len + rolls.cell_len + 9 <= width:
            lines = [self._rule(question, rolls)]
        elif rolls.cell_len + 5 <= width:
            lines = [self._rule(Text(), rolls), *question.wrap(width)[: self.height // 5 + 1]]
        else:
            lines = [self._rule(Text(), Text()), *rolls.wrap(width)[:3], *question.wrap(width)[: self.height // 5 + 1]]
        if frame.labels:
            lines += self.grid(frame).lines(frame.selected)
        message = [part for line in frame.message for part in wrapped(Text(line, "bold yellow"), width)]
        return lines + message[: self.height // 3]

    def _item(self, item: Item) -> list[Text]:
        if item.weight is Weight.MINE:
            return wrapped(Text.assemble(("! ", "bold yellow"), (item.text, "bold")), self.width)
        return wrapped(Text(item.text), self.width)

    def _rows_of(self, text: str) -> int:
        return len(wrapped(Text(f"! {text}"), self.width))

    def _rows(self, items: Sequence[Item]) -> int:
        return sum(self._rows_of(item.text) for item in items)


def _rolls(frame: Frame) -> Text:
    """The dice of the latest turn in which any were rolled since the player's last move."""
    briefing = frame.briefing
    recent = [roll for roll in briefing.rolls if roll.place >= briefing.since or _is_in_play(briefing, roll.die)]
    if not recent:
        return Text()
    latest = max(recent, key=lambda roll: roll.place)
    shown = [roll for roll in recent if roll.turn == latest.turn or _is_in_play(briefing, roll.die)]
    faces = [Text.assemble(f"{spoken(roll.die.name)} ", (f"[{roll.face}]", "bold")) for roll in shown]
    is_mine_now = latest.seat == frame.seat and latest.turn == frame.turn
    return Text("" if is_mine_now else f"{briefing.view.game.names[latest.seat]} rolled: ") + Text("  ").join(faces)


def _is_in_play(briefing: Briefing, die: object) -> bool:
    return any(value.component is die for value in briefing.scene.middle.values)


def _glimpses(briefing: Briefing, has_unicode: bool) -> list[Text]:
    """What was on the table a moment ago. Players who held the same are named together."""
    names, renderer = briefing.view.game.names, Renderer(has_unicode)
    alike: dict[tuple[str, str], list[Glimpse]] = {}
    for each in briefing.glimpses:
        alike.setdefault((spoken(each.component.name), each.text), []).append(each)
    by_name: dict[str, list[Text]] = {}
    for (name, words), group in alike.items():
        pieces = group[0].pieces
        shown = Text(" ").join(map(renderer.piece, pieces)) if pieces and pieces[0].suit else Text(words, "bold")
        owners = [names[each.seat] for each in group if each.seat is not None]
        whose = listed(owners) if len(owners) <= 3 else f"{len(owners)} players"
        by_name.setdefault(name, []).append(shown + f" ({whose})" if owners else shown)
    return [Text(f"Last {name}: ", "dim") + Text(", ").join(shown) for name, shown in by_name.items()]
