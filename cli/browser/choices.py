"""A seat's options for the page: each with its label, and the pieces and squares that are tapped to make it."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Iterator
from typing import Any

from gdl import model as m
from gdl.diagnostics import GdlError
from gdl.interpreter.events import Datum, Group, Node, gather
from gdl.interpreter.sampling import sample
from gdl.interpreter.state import Option, State, step
from gdl.interpreter.views import View
from gdl.things import NONE, PLAYER, Piece, Square

from ..pictures.boards import square_key
from .spreads import piece_key

_TRIED = 12  # options that are played out, to see which square each leads to


def described(state: State, view: View) -> list[dict[str, Any]]:
    """`free` taps can come in any order."""
    assert view.seat is not None
    game, options = state._game, state.options(view.seat)
    actions = {each.name: each for each in game._program.pauses[state._seat_rest(view.seat).slots[0]].about.actions}
    taps = [_taps(option, actions[option.action], view) if option.action in actions else [] for option in options]
    if (
        not any(taps)
        and len(options) <= _TRIED
        and not state._branches
        and any(store.form == "token" for store in game._model.stores)
    ):
        taps = list(_destinations(state, view.seat)) or taps
    return [
        {"label": label, "taps": keys, "free": any(map(_has_list, option._parts))}
        for option, label, keys in zip(options, view.options, taps, strict=True)
    ]


def _has_list(node: Node) -> bool:
    return isinstance(node, Group) and (node.kind == "list" or any(map(_has_list, node.parts)))


def _data(nodes: Iterable[Node], seat: int) -> Iterator[Datum]:
    """Those that the seat may read."""
    for node in nodes:
        if isinstance(node, Datum) and node.code != NONE:
            yield node
        elif isinstance(node, Group) and (node.kind not in ("hole", "say") or node.value >> seat & 1):
            yield from _data(node.parts, seat)


def _squares(data: Iterable[Datum]) -> list[str]:
    return [square_key(each.type.board.name, each.code) for each in data if isinstance(each.type, Square)]


def _taps(option: Option, action: m.Action, view: View) -> list[str]:
    keys, seats = list[str](), list[int]()
    for part, domain in zip(option._parts, action.domains, strict=True):
        data = list(_data([part], option.seat))
        seats += (each.code for each in data if each.type is PLAYER)
        pieces = (each for each in data if isinstance(each.type, Piece))
        keys += _squares(data) or [
            key for each in pieces for key in _in_pile(each, domain, [*seats, option.seat], view)
        ]
    return keys or _squares(_data(option._nodes[:1], option.seat))[-1:] or [f"seat:{seat}" for seat in seats]


def _in_pile(piece: Datum, domain: m.Expr, owners: list[int], view: View) -> list[str]:
    """Where the seat sees it, among the piles that the choice is from: a named player's first, then its own."""
    for place in m.within(domain):
        if isinstance(place, m.Place) and place.store.form in ("pile", "stack") and place.store.holds == piece.type:
            store = place.store
            for copy in [*owners * store.per_player, *range(store.copies)]:
                if piece.code in view._codes(store, copy):
                    name = view._game._wording.name(piece.type, piece.code)
                    return [square_key(store.board.name, copy) if store.board else piece_key(store.name, copy, name)]
    return []


def _destinations(state: State, seat: int) -> Iterator[list[str]]:
    """The first square that each option's story names. They are tried on a sample, so no secret has a say."""
    found: list[list[str]] = []
    with contextlib.suppress(GdlError):
        guess = sample(state, seat, random.Random(0), trial=0)
        stories = (gather(state._game._program.tokens, step(guess, option)[1]) for option in guess.options(seat))
        found = [_squares(_data(story, seat))[:1] for story in stories]
    yield from found
