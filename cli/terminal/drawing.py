"""Draws a whole view: the middle of the table, then each player's things."""

from __future__ import annotations

import itertools
import math
import sys
from collections import Counter
from collections.abc import Sequence

from attrs import evolve, frozen
from rich.text import Text

from gdl import model as m
from gdl.interpreter.runtime.views import View
from gdl.model.looks import PileStyle

from ..display.colors import Color
from ..display.looks import FACE_DOWN, Look, PieceShape
from ..display.scene import BoardView, GroupView, PileView, Scene, ValueView, Zone
from . import boards, sides
from .boards import Renderer
from .screen import Screen
from .text import GAP, clipped, cut, flowed, packed, padded, shelved, shelves, side_by_side, styled, widest

_SPELLED_OUT = 110  # characters; a longer open pile is only counted
_LONG_NAME = 40  # characters; nor is an open pile of such pieces listed
_CARDS_NAMED = 4  # a larger hand of playing cards is shown by their signs
_PANEL = 20  # columns, at least
_LONGEST_NAME = 9  # columns, over a player's column


def draw(screen: Screen, scene: Scene, view: View) -> None:
    screen.lines([Text(), *picture(screen, scene, view), Text()])


def picture(screen: Screen, scene: Scene, view: View) -> list[Text]:
    renderer = Renderer(screen.has_unicode)
    titles = [
        title(name, scene.seats[seat].color, ">" if seat in view.to_move else " ")
        for seat, name in enumerate(view.game.names)
    ]
    nearest = view.to_move[0] if view.seat is None and view.to_move else view.seat
    enlarged = Enlarged.of(scene, nearest, screen.has_unicode, screen.width, sys.maxsize)
    enlarged = evolve(enlarged, scale=min(enlarged.scale, 1))  # blank lines would only push the story away
    lines = whole(renderer, scene, titles, screen.width, enlarged, nearest)
    return lines + legend(renderer, screen.width)


@frozen
class Enlarged:
    """The one board that is drawn large, if there is room for that: a player's own, or else the only one in the middle."""

    board: BoardView | None = None
    scale: int = 0

    @classmethod
    def of(cls, scene: Scene, seat: int | None, has_unicode: bool, width: int, height: int) -> Enlarged:
        """A player's board leaves room for a small one beside it."""
        if len(scene.boards) == len(scene.middle.boards) == 1:
            board = scene.boards[0]
        elif seat is not None and not scene.middle.boards and len(scene.seats[seat].boards) == 1:
            board = scene.seats[seat].boards[0]
            width -= widest(boards.draw(Renderer(has_unicode), board, width)) + GAP
        else:
            return cls()
        return cls(board, boards.largest_scale(board, has_unicode, width, height))

    def scale_of(self, board: BoardView) -> int:
        return self.scale if board is self.board else 0


def whole(
    renderer: Renderer, scene: Scene, titles: Sequence[Text], width: int, enlarged: Enlarged, last: int | None = None
) -> list[Text]:
    """Draw the whole scene, however many lines it takes.

    If players' boards take several rows, seat `last` ends them.
    """
    middle, seats = scene.middle, scene.seats
    shared = [boards.draw(renderer, board, width, scale=enlarged.scale_of(board)) for board in middle.boards]
    lines = side_by_side(shared, width) + flowed(items(renderer, middle), width)
    sheets = _score_sheets(renderer, seats, [cut(name, 2) for name in titles], width)
    lines += (line for table in sheets.values() for line in table)
    seats = [evolve(zone, groups=[each for each in zone.groups if each.component not in sheets]) for zone in seats]
    if not any(zone.boards for zone in seats):
        return lines + rows(titles, [items(renderer, zone) for zone in seats], width)
    panels = [_panel(renderer, name, zone, width, enlarged) for name, zone in zip(titles, seats, strict=True)]
    if last is not None and len(shelves(panels, width)) > 1:
        others = shelved([*panels[last + 1 :], *panels[:last]], width)
        drawn = [*others, Text(), *panels[last]]
    else:
        drawn = shelved(panels, width)
    return [*lines, Text(), *drawn] if lines else drawn


def legend(renderer: Renderer, width: int) -> list[Text]:
    """List the signs that have been used: shapes, then capitals, then small letters, with sizes from the smallest."""

    def order(sign: str) -> tuple[bool, bool, float, str]:
        return sign.isalnum(), sign.islower(), renderer.sizes.get(sign, math.inf), renderer.legend[sign]

    signs = sorted((sign for sign, meaning in renderer.legend.items() if meaning), key=order)
    return packed([Text.styled(f"{sign} {renderer.legend[sign]}", "dim") for sign in signs], width, "  ")


def title(name: str, color: Color | None, mark: str) -> Text:
    return Text.assemble(f"{mark} ", (name, f"bold {color.terminal}" if color else "bold"))


def _panel(renderer: Renderer, name: Text, zone: Zone, width: int, enlarged: Enlarged) -> list[Text]:
    """Draw a player who has boards of their own."""
    drawn = [
        line for board in zone.boards for line in boards.draw(renderer, board, width, scale=enlarged.scale_of(board))
    ]
    return [name, *drawn, *flowed(items(renderer, zone), max(_PANEL, widest(drawn)))]


def rows(titles: Sequence[Text], things: Sequence[list[Text]], width: int, gap: str = " " * GAP) -> list[Text]:
    """Draw players who have no board of their own, with a line for each who has anything."""
    indent = widest(titles) + 2
    lines = []
    for name, theirs in zip(titles, things, strict=True):
        for number, line in enumerate(flowed(theirs, width - indent, gap)):
            lines.append(padded(Text() if number else name, indent) + line)
    return lines


def items(renderer: Renderer, zone: Zone) -> list[Text]:
    piles = [item for pile in zone.piles if pile.is_worth_showing for item in _pile_items(renderer, pile)]
    grouped = (_group_item(renderer, group) for group in zone.groups)
    return [*(value_item(renderer, value) for value in zone.values), *grouped, *piles]


def value_item(renderer: Renderer, value: ValueView) -> Text:
    if value.piece and value.piece.text:
        return Text(f"{value.name}: {value.text}: {_on_one_line(value.piece.text)}")
    if value.piece and value.piece.sides:
        return Text(f"{value.name}: ") + sides.in_a_line(value.piece, renderer.has_unicode)
    if not value.token:
        return Text(f"{value.name}: ") + _face(renderer, value)
    sign = renderer.piece(value.token)
    renderer.legend.pop(sign.plain, None)  # this line says whose it is
    return Text.assemble(sign, f" {value.name}: {value.text}")


def _pile_items(renderer: Renderer, pile: PileView) -> list[Text]:
    """Draw a pile as one item, or as an item for each card if its cards have text and are spread out."""
    if pile.style is not PileStyle.SPREAD or not any(look.text for look in pile.pieces):
        return [pile_item(renderer, pile)]
    cards = [
        styled(_named(look, copies), "bold") + (f": {_on_one_line(look.text)}" if look.text else "")
        for look, copies in Counter(pile.pieces).items()
    ]
    return [Text(f"{pile.name}: ") + cards[0], *cards[1:]]


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def pile_item(renderer: Renderer, pile: PileView) -> Text:
    """Draw a pile on one line. A stack is listed from the top, and a bulky open pile with no marks is counted."""
    is_deck = isinstance(pile.component, m.Stack) and pile.component.starts_shuffled
    name, count = pile.name, len(pile.pieces)
    is_stack, is_open = isinstance(pile.component, m.Stack), pile.component.is_open
    known = [look for look in pile.pieces if look is not FACE_DOWN]
    if not known:
        return Text(f"{name}: {count}" if is_deck or pile.style is PileStyle.TOP else f"{name}: {count} hidden")
    if is_stack:
        known.reverse()
    else:
        known.sort(key=lambda look: look.suit)

    if known[0].shape is PieceShape.PYRAMID and not is_stack:
        items, gap = _pyramids(renderer, known), " "
    elif all(look.is_stone for look in known) and not is_stack:
        items, gap = [renderer.piece(look) + f" x {copies}" for look, copies in Counter(known).items()], ", "
    elif all(look.sides and not look.notes for look in known):
        items, gap = [sides.in_a_line(look, renderer.has_unicode, is_brief=count > 2) for look in known], ", "
    elif any(look.suit for look in known) and (is_open or count > _CARDS_NAMED):
        items, gap = [renderer.piece(look) for look in known], " "
    elif is_stack:
        items, gap = [_named(look, 1) for look in known], ", "
    else:
        items, gap = [_named(look, copies) for look, copies in Counter(known).items()], ", "
    if is_stack:
        items = _with_hidden_between(items, pile.pieces[::-1])
    elif len(known) < count:
        items.append(Text(f"{count - len(known)} hidden"))

    listing = Text(gap).join(items)
    is_bulky = is_open and (len(listing.plain) > _SPELLED_OUT or len(known[0].name) > _LONG_NAME)
    is_bulky = is_bulky and not any(look.notes for look in known)
    if pile.style is PileStyle.TOP and pile.pieces[-1] is FACE_DOWN:
        return Text(f"{name}: {count}")
    if (pile.style is PileStyle.TOP and count > 1) or (is_bulky and pile.style is not PileStyle.SPREAD):
        return Text.assemble(f"{name}: {count}, ", items[0], " on top") if is_stack else Text(f"{name}: {count}")
    return Text.assemble(f"{name} (top first): " if is_stack and count > 1 else f"{name}: ", listing)


def _with_hidden_between(known: Sequence[Text], pieces: Sequence[Look]) -> list[Text]:
    """Put a count of each run of unknown pieces among the known ones, where the run lies."""
    rest, listing = iter(known), list[Text]()
    for is_hidden, run in itertools.groupby(pieces, lambda look: look is FACE_DOWN):
        count = len(list(run))
        listing += [Text(f"{count} hidden")] if is_hidden else itertools.islice(rest, count)
    return listing


def _named(look: Look, count: int) -> Text:
    color = look.color.terminal if look.color and look.color.name != "black" else ""
    return Text.styled(f"{count} x {look.caption}" if count > 1 else look.caption, color)


def _pyramids(renderer: Renderer, looks: Sequence[Look]) -> list[Text]:
    """Draw each size of pyramid once, followed by a letter for every pyramid of that size."""
    if any(len(look.sign) != 1 for look in looks):
        return [renderer.piece(look) for look in looks]
    sizes: dict[str, Text] = {}
    for look in sorted(looks, key=lambda look: look.size or 0):
        symbol = renderer.symbol(look)
        letter = renderer.piece(look).plain[len(symbol) :]
        sizes.setdefault(symbol, Text(symbol)).append(letter, boards.piece_style(look))
    return list(sizes.values())


def _face(renderer: Renderer, value: ValueView) -> Text:
    """Draw a value by its symbol if it has one, and else in words."""
    words = value.symbol if renderer.can_show(value.symbol) else value.text
    return Text.styled(words, value.color.terminal if value.color else "")


def _group_item(renderer: Renderer, group: GroupView) -> Text:
    """Draw a group of dice, values or tokens on one line, which may be wrapped."""
    if group.is_sheet:
        entries = (Text.styled(f"{each.name} ", "dim") + (_face(renderer, each) or "-") for each in group.members)
        return Text(f"{group.name}: ") + Text(", ").join(entries)
    faces = [_face(renderer, each) for each in group.members if each.text]
    if isinstance(group.component, m.Die):
        faces = [Text.assemble("[", styled(each, "bold"), "]") for each in faces]
    return Text(f"{group.name}: ") + Text(" ").join(faces)


def _score_sheets(
    renderer: Renderer, zones: Sequence[Zone], names: Sequence[Text], width: int
) -> dict[m.Scalar, list[Text]]:
    """Draw each sheet that all players have as one table, with a column for each player, folded to fill the width."""
    tables = {}
    for first in zones[0].groups:
        groups = [each for zone in zones for each in zone.groups if each.component is first.component]
        if not first.is_sheet or len(groups) < len(zones):
            continue
        columns = [[Text.styled(first.name, "dim"), *(Text(each.name) for each in first.members)]]
        for name, group in zip(names, groups, strict=True):
            entries = (styled(_face(renderer, each), "bold") or Text.styled("-", "dim") for each in group.members)
            columns.append([clipped(name, _LONGEST_NAME), *entries])
        widths = [widest(column) for column in columns]
        heading, *rows = (
            Text("  ").join([padded(cells[0], widths[0]), *map(_to_the_right, cells[1:], widths[1:])])
            for cells in zip(*columns, strict=True)
        )
        if strips := (width + GAP) // (heading.cell_len + GAP):
            depth = max(math.ceil(len(rows) / strips), min(len(rows), 4))
            panels = [[heading, *rows[start : start + depth]] for start in range(0, len(rows), depth)]
            tables[first.component] = side_by_side(panels, width)
    return tables


def _to_the_right(text: Text, width: int) -> Text:
    return Text(" " * (width - text.cell_len)) + text
