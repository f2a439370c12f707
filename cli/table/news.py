"""What has happened since a player's last move, in words, and cut to fit a small screen."""

from __future__ import annotations

import bisect
import enum
import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from attrs import evolve, field, frozen

from gdl import model as m
from gdl.diagnostics import listed
from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import Group, data, groups, may_read
from gdl.interpreter.runtime.layout import UNSEEN
from gdl.interpreter.runtime.views import View
from gdl.model.types import NONE, PLAYER, Piece

from ..display.naming import shown_name
from ..display.scene import ValueView
from ..display.wording import spoken
from .chronicle import Chronicle, Said

_MOST_LINES = 200  # of the story that count as news, however long ago the last move was
_MOST_NAMED = 8  # new pieces in one line

PieceKey = tuple[m.Sort, int]  # a piece's own declaration and its code there, so the same in any family


class Weight(enum.IntEnum):
    """How much an item of news matters. What matters least is left out first."""

    DETAIL = 0  # such as another player's roll, when what they did with it follows
    OTHER = 1
    OUTCOME = 2  # what came straight after the player's last move, such as who guessed right
    MINE = 3  # another's move that touched the player
    NOW = 4  # what led up to this choice, such as the player's own roll or the question to answer


@frozen
class Item:
    text: str
    weight: Weight
    turn: int = 0  # items of one turn can be run together as a paragraph
    pieces: tuple[PieceKey, ...] = field(default=(), eq=False)  # that it names
    is_personal: bool = False  # it names the seat, or is not said to everyone
    touches: bool = False  # it tells of another's move that touched the seat, and so is highlighted
    place: int = 0  # of its entry in the match


def pieces_in(line: Group, reader: int) -> tuple[PieceKey, ...]:
    """Return the pieces that a line of the story names to the reader."""
    values = (each for each in data([line], reader) if each.code != NONE)
    return tuple(each.type.sort.member(each.code) for each in values if isinstance(each.type, Piece))


def reads_out(pieces: Collection[PieceKey], value: ValueView, view: View) -> bool:
    """Return whether naming these pieces says all that a value shows. It does not if its card has more than a name."""
    if not (value.component and isinstance(value.component.holds, Piece) and value.piece) or value.piece.text:
        return False
    return value.component.holds.sort.member(view.codes(value.component, value.copy)[0]) in pieces


def news(chronicle: Chronicle, seat: int | None, since: int, reader: int) -> list[Item]:
    """Return the story from entry `since` on, in order. What led up to a sealed choice stays until all have answered."""
    match, asked = chronicle.match, _asked_at(chronicle)
    start = bisect.bisect_left(chronicle.said, min(since, asked), key=lambda said: said.place)
    recent = chronicle.said[max(start, len(chronicle.said) - _MOST_LINES) :]
    heard = [
        said
        for said in recent
        if (said.place >= since or said.turn == match.turns)
        and may_read(reader, said.line)
        and not _is_for_others(said, reader)
    ]
    items = []
    for said, following in itertools.zip_longest(heard, heard[1:]):
        named = _players_in(said.line, reader)
        move = match.entries[said.place].move
        is_by_me = move is not None and (said.active if move.seat is None else move.seat) == seat
        touches = seat is not None and not is_by_me and _touches(said, seat, named, reader)
        is_old_and_own = (is_by_me or said.active == seat) and said.place < asked
        if following is None or (said.turn == match.turns and said.place >= asked):
            weight = Weight.NOW
        elif touches:
            weight = Weight.MINE
        elif said.place in chronicle.reveals or ((said.place == since or seat in named) and not is_old_and_own):
            weight = Weight.OUTCOME
        elif said.is_idle or (move is not None and move.seat is None and following.turn == said.turn):
            weight = Weight.DETAIL
        else:
            weight = Weight.OTHER
        is_personal = seat in named or not may_read(match.game.everyone, said.line)
        text, pieces = match.game.wording.words(said.line, reader), pieces_in(said.line, reader)
        items.append(Item(text, weight, said.turn, pieces, is_personal, touches, said.place))
    return items


def inserted(items: Sequence[Item], item: Item) -> list[Item]:
    """Return the news with one more item, after all that had been said by that item's entry."""
    at = bisect.bisect_right(items, item.place, key=lambda each: each.place)
    return [*items[:at], evolve(item, turn=items[at - 1].turn if at else item.turn), *items[at:]]


def _is_for_others(said: Said, reader: int) -> bool:
    """Whether a line only says that the reader made a secret choice. The chooser has been told the choice itself."""
    return any(1 << mark.value == reader for mark in groups(said.line.parts, GroupKind.SECRET_CHOICE))


def _players_in(line: Group, reader: int) -> list[int]:
    return [each.code for each in data([line], reader) if each.type is PLAYER]


def _touches(said: Said, seat: int, named: Sequence[int], reader: int) -> bool:
    touched = said.touched if reader == 1 << seat else said.touched_openly
    return bool(touched >> seat & 1 and (seat in named or not said.named >> seat & 1)) or seat in named[1:]


def _asked_at(chronicle: Chronicle) -> int:
    """Return the place of the first entry that leads up to the choice that is due."""
    latest = max((moment.place for moment in chronicle.last_choices.values()), default=0)
    return min(latest, chronicle.sealed_since) if chronicle.match.state.branches else latest


def new_pieces(before: View, now: View, told: Sequence[Item], place: int) -> Iterator[Item]:
    """Yield news of pieces that have come into the seat's private piles untold, such as a card that it drew.

    A line tells of one piece each time that it names it. A line about another player's like card tells of none.
    """
    mentions = Counter(piece for item in told if item.is_personal for piece in item.pieces)
    for heap in now.game.model.components:
        if isinstance(heap, m.Heap) and heap.is_private and not heap.on_board and now.seat is not None:
            copies = range(now.seat * heap.owner.copies_per_seat, (now.seat + 1) * heap.owner.copies_per_seat)
            held, earlier = (
                Counter(code for copy in copies for code in view.codes(heap, copy)) for view in (now, before)
            )
            untold = []
            for code in (code for code in (held - earlier).elements() if code != UNSEEN):
                if mentions[piece := heap.sort.member(code)]:
                    mentions[piece] -= 1
                else:
                    untold.append(shown_name(now.game.wording, heap.sort, code))
            if 0 < len(untold) <= _MOST_NAMED:
                yield Item(f"New in your {spoken(heap.name)}: {listed(untold)}.", Weight.NOW, place=place)


def paragraphs(items: Sequence[Item], by_turn: bool = True) -> list[Item]:
    """Run items together, so that they take fewer rows: those of each turn, or else all before the present choice.

    What touched the player stays apart.
    """

    def paragraph(item: Item) -> tuple[int, bool]:
        return item.turn if by_turn else item.weight is Weight.NOW, item.touches

    runs = (list(run) for _, run in itertools.groupby(items, paragraph))
    return [evolve(max(run, key=lambda item: item.weight), text=" ".join(map(_stopped, run))) for run in runs]


def _stopped(item: Item) -> str:
    return f"{item.text}." if item.text[-1:].isalnum() else item.text


def fitted(items: Sequence[Item], rows: int, rows_of: Callable[[str], int]) -> tuple[list[Item], int]:
    """Return as much of the news as fits in so many rows, and how many items were left out.

    Each turn's items are run together before any is left out. Then the least weighty go, the oldest first, but turns are
    run together before more than a detail is lost.
    """
    if sum(rows_of(item.text) for item in items) <= rows:
        return list(items), 0
    order = sorted(range(len(items)), key=lambda at: items[at].weight)
    for dropped in range(len(items)):
        kept = [items[at] for at in sorted(order[dropped:])]
        for by_turn in (True,) if items[order[dropped]].weight is Weight.DETAIL else (True, False):
            shown = paragraphs(kept, by_turn)
            if sum(rows_of(item.text) for item in shown) <= rows or len(kept) == 1:
                return shown, dropped
    return [], 0
