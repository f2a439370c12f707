"""Draws a group of dice, values or tokens, and the players' score sheets as one table."""

from __future__ import annotations

import math
from collections.abc import Sequence

from gdl import model as m

from ..display.scene import GroupView, ValueView, Zone
from .boards import Renderer
from .text import GAP, Text, padded, side_by_side, widest

_LONGEST_NAME = 9  # columns, over a player's column


def face(renderer: Renderer, value: ValueView) -> Text:
    """Its symbol if it has one, and else its words."""
    words = value.symbol if renderer.can_show(value.symbol) else value.text
    return Text(words, value.color.terminal if value.color else "")


def item(renderer: Renderer, group: GroupView) -> Text:
    """On one line, which may be wrapped."""
    if group.is_sheet:
        entries = (Text(f"{each.name} ", "dim") + (face(renderer, each) or "-") for each in group.members)
        return Text(f"{group.name}: ") + Text(", ").join(entries)
    faces = [face(renderer, each) for each in group.members if each.text]
    if isinstance(group.component, m.Die):
        faces = [Text.assemble("[", each.styled("bold"), "]") for each in faces]
    return Text(f"{group.name}: ") + Text(" ").join(faces)


def sheets(renderer: Renderer, zones: Sequence[Zone], names: Sequence[Text], width: int) -> dict[m.Scalar, list[Text]]:
    """For each sheet that every player is seen to have, a column to each, in as many strips as fit side by side."""
    tables = {}
    for first in zones[0].groups:
        groups = [each for zone in zones for each in zone.groups if each.component is first.component]
        if not first.is_sheet or len(groups) < len(zones):
            continue
        columns = [[Text(first.name, "dim"), *(Text(each.name) for each in first.members)]]
        for name, group in zip(names, groups, strict=True):
            entries = (face(renderer, each).styled("bold") or Text("-", "dim") for each in group.members)
            columns.append([name.clipped(_LONGEST_NAME), *entries])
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
