"""A view as HTML: the middle of the table, and each player's things."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping

from markupsafe import Markup

from gdl.things import TRUTH

from ..display.looks import FACE_DOWN, Look, Looks, seat_color
from ..display.markup import Content, joined, tag
from ..display.pictures import boards, pieces
from ..display.scene import Board, Heap, Reading, Spread
from ..display.wording import spoken

_SPREAD_OUT = 30  # different pieces of an open pile; more are only counted
_STACK_SHOWN = 5


def piece_key(store: str, copy: int, name: str) -> str:
    """What a tap on a piece in a pile is called."""
    return f"piece:{store}:{copy}:{name}"


def middle(spread: Spread, rolls: Mapping[str, str]) -> Markup:
    """`rolls` are the open dice as they last fell, which the rules may have no more use for."""
    readings = [each for each in spread.readings if not (each.store and each.store.name in rolls)]
    dice = [_labelled(spoken(name), pieces.die(face, spoken(name))) for name, face in rolls.items()]
    things = [*dice, *map(_reading, readings), *(_heap(heap, 0) for heap in _worth_showing(spread))]
    return joined(
        tag("div", things, class_="things") if things else None, (_board(each, "the") for each in spread.boards)
    )


def seat(looks: Looks, spread: Spread, note: str) -> Markup:
    assert spread.seat is not None
    name = looks.game.names[spread.seat]
    badge = pieces.alone(Look(name, "disc", looks.seat_signs[spread.seat], seat_color(spread.seat)), aria_hidden="true")
    heading = tag(
        "h2",
        badge,
        tag("span", name),
        tag("small", note) if note else None,
        data_key=f"seat:{spread.seat}",
        data_name=name,
    )
    things = [*map(_reading, spread.readings), *(_heap(heap, spread.seat) for heap in _worth_showing(spread))]
    return joined(
        heading,
        (_board(each, f"{name}'s") for each in spread.boards),
        tag("div", things, class_="things") if things else None,
    )


def _worth_showing(spread: Spread) -> list[Heap]:
    return [heap for heap in spread.heaps if heap.pieces or heap.store.refill]


def _board(board: Board, whose: str) -> Markup:
    places = boards.layout(board.geometry)
    size = "large" if places.width > 1250 else "small" if places.width < 450 else "medium"
    drawn = boards.board(
        board,
        f"{whose} {spoken(board.store.name)}",
        class_=f"board {size}",
        width=f"{places.width * (0.3 if size == 'large' else 1):.0f}",
    )
    return tag("div", drawn, class_="scroller")


def _labelled(label: str, *contents: Content, class_: str | None = None) -> Markup:
    return tag("figure", tag("div", contents, class_="row"), tag("figcaption", label), class_=class_)


def _reading(reading: Reading) -> Markup | None:
    if reading.store and reading.store.holds is TRUTH:
        return tag("mark", reading.name) if reading.text == "true" else None
    if reading.piece:
        return _labelled(reading.name, _alone(reading.piece), class_="featured")
    if reading.store and reading.store.form == "die":
        return _labelled(reading.name, pieces.die(reading.text, reading.name))
    return _labelled(reading.name, tag("b", reading.text))


@functools.lru_cache(maxsize=4096)
def _alone(look: Look, key: str | None = None) -> Markup:
    return pieces.alone(look, data_key=key, data_name=key and look.name)


def _heap(heap: Heap, copy: int) -> Markup:
    """A stack has its top on the right. Of a long one, the rest appear only when they can be chosen."""
    store, known = heap.store, [look for look in heap.pieces if look is not FACE_DOWN]
    if store.form == "stack":
        runs, shown = [(look, 1) for look in known], _STACK_SHOWN
    else:
        runs = sorted(Counter(known).items(), key=lambda run: (run[0].suit, run[0].size or 0))
        is_bulky = store.sight == "open" and (
            len(runs) > _SPREAD_OUT or any(look.shape == "card" for look in known) and len(runs) > _STACK_SHOWN
        )
        is_wordy = store.sight == "open" and any(len(look.name) > 40 for look in known)
        shown = 0 if is_bulky or is_wordy else len(runs)
    drawn = [
        tag(
            "span",
            _alone(look, piece_key(store.name, copy, look.name)),
            tag("i", f"×{many}") if many > 1 else None,
            class_="spare" if at < len(runs) - shown else None,
        )
        for at, (look, many) in enumerate(runs)
    ]
    unseen = [tag("span", _alone(FACE_DOWN))] * (len(known) < len(heap.pieces))
    if not unseen and not (shown and runs):
        return _labelled(spoken(store.name), tag("b", len(heap.pieces)), drawn)
    return _labelled(
        f"{spoken(store.name)}: {len(heap.pieces)}",
        unseen,
        drawn,
        class_="hand" if store.sight != "open" and not unseen else None,
    )
