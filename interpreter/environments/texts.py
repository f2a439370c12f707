"""Writes what a seat knows as text: its present view, or all that it has seen, heard and done.

Only the seat's views and the messages that it may read go into these texts.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Sequence

from gdl import model as m
from gdl.model.types import NONE, Piece, Square, Type

from ..runtime.compiled import CompiledGame
from ..runtime.events import MASKED
from ..runtime.layout import UNSEEN
from ..runtime.positions import Position
from ..runtime.views import bare_view

Facts = dict[str, str]
_LONGEST_OPTIONS = 100  # characters; a longer list of options is replaced by a digest


class Describer:
    def __init__(self, game: CompiledGame) -> None:
        self._game = game
        self._namesakes: dict[m.Sort, Counter[str]] = {}

    def components(self, masked: Sequence[int]) -> Facts:
        """Return the contents of each place, keyed by a name such as "hand[0]" or "rack c1". Omit the empty ones."""
        view = bare_view(self._game, masked)
        facts = {"active": self._game.names[view.active]}
        for component in self._game.model.components:
            for copy in range(component.copies):
                names = [self._name(component.holds, code) for code in view.codes(component, copy)]
                if isinstance(component, m.Board):
                    facts |= {
                        _square(component, component, copy * len(names) + at): name for at, name in enumerate(names)
                    }
                elif component.on_board:
                    facts[_square(component, component.on_board, copy)] = ", ".join(names)
                else:
                    facts[f"{component.name}[{copy}]" if component.copies > 1 else component.name] = ", ".join(names)
        return {place: held for place, held in facts.items() if held}

    def facts(self, position: Position, seat: int) -> Facts:
        """Return everything in the seat's view: the components, who is to move, the scores and the options."""
        view = position.state.view(seat)
        options = " / ".join(view.options)
        if len(options) > _LONGEST_OPTIONS or len(set(view.options)) < len(view.options):
            numbers = [option.numbers for option in position.state.options(seat)]
            digest = hashlib.blake2b(repr((view.options, numbers)).encode(), digest_size=12).hexdigest()
            options = f"{len(view.options)}, {digest}"
        more = {
            "(to move)": ", ".join(map(str, view.to_move)),
            "(scores)": ", ".join(map(str, view.scores)) if self._game.model.score else "",
            "(prompt)": view.prompt,
            "(options)": options,
            "(chosen)": ", ".join(map(str, position.chosen)) if seat == position.seat else "",
        }
        return self.components(view.slots) | {name: text for name, text in more.items() if text}

    def _name(self, type: Type, code: int) -> str:
        """Return the name of a value. Pieces that share a name are told apart by their codes."""
        wording = self._game.wording
        if code in (NONE, UNSEEN):
            return MASKED if code == UNSEEN else ""
        name = wording.name(type, code)
        if isinstance(type, Square) and type.board.copies > 1:
            return f"{type.board.name}[{code // type.board.topology.size}] {name}"
        if not isinstance(type, Piece):
            return name
        if type.sort not in self._namesakes:
            self._namesakes[type.sort] = Counter(wording.name(type, each) for each in range(type.sort.codes))
        return name if name and self._namesakes[type.sort][name] == 1 else f"{name}#{code}"


def _square(component: m.Component, board: m.Board, code: int) -> str:
    copy, square = divmod(code, board.topology.size)
    name = f"{component.name}[{copy}]" if board.copies > 1 else component.name
    return f"{name} {board.topology.name(square) or square}"


def written(facts: Facts) -> str:
    return "\n".join(f"{place}: {held}" for place, held in facts.items())


class Past:
    """A position, and the way to it. It never changes, so games that branch share what came before."""

    def __init__(self, position: Position, earlier: Past | None = None, number: int = 0) -> None:
        self.position, self.earlier = position, earlier
        self.number = number  # the option number or chance action that led here
        self.recalled: dict[int, tuple[str, Facts]] = {}  # by seat: the lines that this step adds, and its latest view

    def chain(self) -> list[Past]:
        """Return every step from the first to this one."""
        links = [self]
        while links[-1].earlier:
            links.append(links[-1].earlier)
        return links[::-1]

    def __deepcopy__(self, memo: object) -> Past:
        return self


def recollection(history: Past, seat: int, describer: Describer) -> str:
    """Return the seat's information state: its own moves, what it was told, and each change in its view, in order.

    A step that the seat cannot notice adds nothing, so the text does not reveal how many such steps there were.
    """
    lines: list[str] = [f"seat {seat}"]
    facts: Facts = {}
    for link in history.chain():
        if seat not in link.recalled:
            link.recalled[seat] = _news(link, seat, facts, describer)
        news, facts = link.recalled[seat]
        lines.append(news)
    return "\n".join(filter(None, lines))


def _news(link: Past, seat: int, before: Facts, describer: Describer) -> tuple[str, Facts]:
    position, game = link.position, link.position.state.game
    lines = []
    if link.earlier and link.earlier.position.seat == seat:
        lines.append(f"> {link.number} {game.numbering.name(link.number)}")
    lines += (f'"{line}"' for line in game.wording.story(game.gather(position.events), 1 << seat))
    if position.state.is_chance:  # a player at a table sees no view at a chance node
        return "\n".join(lines), before
    now = describer.facts(position, seat)
    changes = (f"{place}: {now.get(place, '-')}" for place in before | now if before.get(place) != now.get(place))
    return "\n".join(filter(None, [*lines, "; ".join(changes)])), now
