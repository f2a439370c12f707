"""Numbers a game's topics, and tells `kernels/leaning.py` where each is found in an option."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from attrs import frozen

from gdl.model.types import Piece, Word

from ..core import program as c
from ..lowering.notices import Encoded
from ..runtime.compiled import CompiledGame
from ..runtime.state import DECLINE
from .kernels.leaning import ENTRY, PARTS

_FEWEST_CODES, _MOST_CODES = 3, 600  # of a part; fewer are sides or colors, and more cannot be learned in time


@frozen
class Topics:
    entries: tuple[int, ...]
    stride: int
    count: int
    cards: tuple[int, ...]  # the topics that are parts, and not actions


def topics_of(game: CompiledGame) -> Topics:
    decisions = game.lowered.decisions
    stride = ENTRY * (1 + max((len(each.actions) for each in decisions.values()), default=0))
    entries, firsts, cards = [0] * (stride * len(game.program.pauses)), dict[tuple[str, str], int](), list[int]()
    count = 0

    def first_topic(action: str, part: str = "", codes: int = 1) -> int:
        nonlocal count
        if (action, part) not in firsts:
            firsts[action, part], count = count, count + codes
            cards.extend(range(count - codes, count) if part else ())
        return firsts[action, part]

    for pause in game.program.pauses:
        if not isinstance(pause, c.Choice):
            continue
        entries[pause.index * stride] = first_topic(DECLINE)
        for place, (action, parts) in enumerate(zip(decisions[pause].actions, decisions[pause].parts, strict=True), 1):
            entry = [first_topic(action.name)]
            for part, field, codes in list(_cards_among(parts))[:PARTS]:
                entry += field, codes.start, len(codes), first_topic(action.name, f"{part} {codes}", len(codes))
            start = pause.index * stride + place * ENTRY
            entries[start : start + len(entry)] = entry
    return Topics(tuple(entries), stride, count, tuple(cards))


def _cards_among(parts: Sequence[Encoded]) -> Iterator[tuple[str, int, range]]:
    """Yield the name, the field and the codes of each part that is a single piece or word."""
    for part in parts:
        match part.type, part.value.value.expr:
            case Piece(sort), c.Load(index=int(field)) if not part.length:
                codes = range(sort.count)
            case Word(codes=words), c.Load(index=int(field)) if words and not part.length:
                codes = range(min(words), max(words) + 1)
            case _:
                continue
        if _FEWEST_CODES <= len(codes) <= _MOST_CODES:
            yield part.name, field, codes
