"""A seat's options for the page: each with its label, and the pieces and squares that are tapped to make it."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Iterator
from typing import Any

from gdl import model as m
from gdl.diagnostics import GdlError
from gdl.interpreter.bots.sampling import sample
from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import Datum, Group, Node
from gdl.interpreter.runtime.state import Option, State, step
from gdl.interpreter.runtime.views import View
from gdl.things import NONE, PLAYER, Piece, Square

from ..display.pictures.boards import square_key
from .spreads import piece_key

_TRIED = 12  # options that are played out, to see which square each leads to


def described(state: State, view: View) -> list[dict[str, Any]]:
    """`free` taps can come in any order."""
    assert view.seat is not None
    game, options = state.game, state.options(view.seat)
    actions = {each.name: each for each in state.decision(view.seat).actions}
    taps = [_taps(option, actions[option.action], view) if option.action in actions else [] for option in options]
    if (
        not any(taps)
        and len(options) <= _TRIED
        and not state.branches
        and any(store.form == "token" for store in game.model.stores)
    ):
        taps = list(_destinations(state, view.seat)) or taps
    return [
        {"label": label, "taps": keys, "free": any(map(_has_list, option.parts))}
        for option, label, keys in zip(options, view.options, taps, strict=True)
    ]


def _has_list(node: Node) -> bool:
    return isinstance(node, Group) and (node.kind == GroupKind.LIST or any(map(_has_list, node.parts)))


def _data(nodes: Iterable[Node], seat: int) -> Iterator[Datum]:
    """Those that the seat may read."""
    for node in nodes:
        if isinstance(node, Datum) and node.code != NONE:
            yield node
        elif isinstance(node, Group) and (node.kind not in (GroupKind.HOLE, GroupKind.SAY) or node.value >> seat & 1):
            yield from _data(node.parts, seat)


def _squares(data: Iterable[Datum]) -> list[str]:
    return [square_key(each.type.board.name, each.code) for each in data if isinstance(each.type, Square)]


def _taps(option: Option, action: m.Action, view: View) -> list[str]:
    keys, seats = list[str](), list[int]()
    for part, domain in zip(option.parts, action.domains, strict=True):
        data = list(_data([part], option.seat))
        seats += (each.code for each in data if each.type is PLAYER)
        pieces = (each for each in data if isinstance(each.type, Piece))
        keys += _squares(data) or [
            key for each in pieces for key in _in_pile(each, domain, [*seats, option.seat], view)
        ]
    return keys or _squares(_data(option.nodes[:1], option.seat))[-1:] or [f"seat:{seat}" for seat in seats]


def _in_pile(piece: Datum, domain: m.Expr, owners: list[int], view: View) -> list[str]:
    """Where the seat sees it, among the piles that the choice is from: a named player's first, then its own."""
    for place in m.within(domain):
        if isinstance(place, m.Place) and place.store.form in ("pile", "stack") and place.store.holds == piece.type:
            store = place.store
            for copy in [*owners * store.per_player, *range(store.copies)]:
                if piece.code in view.codes(store, copy):
                    name = view.game.wording.name(piece.type, piece.code)
                    return [square_key(store.board.name, copy) if store.board else piece_key(store.name, copy, name)]
    return []


def _destinations(state: State, seat: int) -> Iterator[list[str]]:
    """The first square that each option's story names. They are tried on a sample, so no secret has a say."""
    found: list[list[str]] = []
    with contextlib.suppress(GdlError):
        guess = sample(state, seat, random.Random(0), trial=0)
        stories = (state.game.gather(step(guess, option)[1]) for option in guess.options(seat))
        found = [_squares(_data(story, seat))[:1] for story in stories]
    yield from found
