"""Counts the pieces that a game needs."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from gdl import model as m
from gdl.analysis.walking import blocks_of, container_at, statements
from gdl.builtins.boards import sides_of
from gdl.constants import NotConstant, evaluate
from gdl.diagnostics import RulesError
from gdl.interpreter.runtime import views
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.runtime.events import TESTER
from gdl.interpreter.runtime.match import Match, by_chance, stream
from gdl.interpreter.runtime.records import Seat
from gdl.interpreter.runtime.state import State
from gdl.model.types import Piece, Word, item_type

_SPARES = 6  # copies of each piece that is added during play, where nothing bounds how many
_OPENINGS = 30  # games played to see what the setup adds, since chance or a choice may decide it
_OPENING_MOVES = 2_000  # in all those games together


@frozen
class Supply:
    pieces: Counter[int]
    spares: Counter[int]  # to stand in for a piece that is promoted


def needed(game: CompiledGame) -> dict[m.Sort, Supply]:
    """Counts each piece that a game needs: those that it starts with, those that its setup adds, and more for play."""
    model = game.model
    opening, later = _phases(model)
    added_at_first = {_sort(add) for add in _adds(opening)}
    counts = _most_in_openings(game, [sort for sort in model.sorts if sort in added_at_first])
    added_later = _adds(later)
    alterations = [each for each in statements(later, offers=True) if isinstance(each, m.Alter)]
    found = {}
    for sort in model.sorts:
        at_first = model.population(sort) | counts.get(sort, Counter())
        codes = {code for add in added_later if _sort(add) is sort for code in _codes(add)}
        boards = [each for each in model.components if isinstance(each, m.Board) and each.sort is sort]
        spares = Counter[int]()
        only_changes = not codes
        codes |= {
            code for each in alterations if item_type(each.pieces.type) == Piece(sort) for code in _results(each, sort)
        }
        if sides_of(Piece(sort)) and model.population(sort):  # a tile that is added is one of these, turned
            pieces = at_first
        elif codes and only_changes and not codes >= set(at_first):
            pieces, spares = at_first, _for_promotion(at_first, codes)
        elif squares := sum(board.copies * board.topology.size for board in boards):
            filling = Counter(dict.fromkeys(codes, math.ceil(squares / sort.count)))
            pieces = at_first | (model.population(sort) + filling)
        else:
            pieces = at_first + Counter(dict.fromkeys(codes, _SPARES))
        found[sort] = Supply(pieces, spares)
    return found


def _for_promotion(at_first: Counter[int], codes: set[int]) -> Counter[int]:
    """Counts the spares for promotion.

    A piece that the set already has gets one spare. Any other gets an equal share of the number of pieces that could
    be promoted.
    """
    share = math.ceil(sum(many for code, many in at_first.items() if code not in codes) / len(codes))
    return Counter({code: 1 if at_first[code] else share for code in codes})


def _phases(model: m.Model) -> tuple[list[m.Block], list[m.Block]]:
    """Splits the game's blocks in two: those that run once before any turn or choice of `play`, and all the rest."""

    def is_preparation(statement: m.Stmt) -> bool:
        inner = statements([(statement,)], offers=False)
        return not any(isinstance(each, m.TakeTurns | m.Offer | m.Repeat) for each in inner)

    play = [statement for block in blocks_of(model.play) for statement in block]
    preparation = tuple(itertools.takewhile(is_preparation, play))
    opening = [*blocks_of(model.setup), preparation]
    if isinstance(model.first, m.FirstByContest):
        opening.append(model.first.body)
    return opening, [tuple(play[len(preparation) :]), *(blocks_of(model.turn) if model.turn else ())]


def _adds(blocks: list[m.Block]) -> list[m.Add]:
    """Returns the `add` statements of the blocks. A `let` name that never changes is replaced by its formula."""
    lines = list(statements(blocks, offers=True))
    changed = {each.var for each in lines if isinstance(each, m.SetLocal)}
    lets = {each.var: each.value for each in lines if isinstance(each, m.Let) and each.var not in changed}
    return [
        evolve(each, pieces=lets.get(each.pieces.var, each.pieces)) if isinstance(each.pieces, m.Local) else each
        for each in lines
        if isinstance(each, m.Add)
    ]


def _sort(add: m.Add) -> m.Sort | None:
    return container_at(add.destination.place).sort


def _codes(add: m.Add) -> Iterable[int]:
    """Returns the codes of the pieces that an `add` statement can add."""
    try:
        pieces = evaluate(add.pieces)
    except (NotConstant, RulesError):
        sort = _sort(add)
        return [code for code in range(sort.count) if _may_be(add.pieces, sort, code)] if sort else ()
    return [code for code in ([pieces] if isinstance(pieces, int) else pieces) if code >= 0]


def _results(alteration: m.Alter, sort: m.Sort) -> list[int]:
    """Returns the codes of the pieces that `set PIECE's PART` can make, judging by the words that the part can become."""
    type = alteration.value.type
    return [
        code
        for code in range(sort.count)
        if not isinstance(type, Word) or sort.trait(code, alteration.index) in type.codes
    ]


def _may_be(piece: m.Expr, sort: m.Sort, code: int) -> bool:
    """Returns whether a formula could give this piece, judging by the words that each of its parts can be."""
    parts = piece.traits if isinstance(piece, m.MakePiece) else ()
    return all(sort.trait(code, at) in part.type.codes for at, part in enumerate(parts) if isinstance(part.type, Word))


def _most_in_openings(game: CompiledGame, sorts: list[m.Sort]) -> dict[m.Sort, Counter[int]]:
    most = {sort: Counter[int]() for sort in sorts}
    for state in itertools.islice(_opening_states(game), _OPENING_MOVES if sorts else 0):
        for sort in sorts:
            most[sort] |= _in_play(state, sort)
    return most


def _opening_states(game: CompiledGame) -> Iterator[State]:
    """Yields the states of several random games, each up to its first turn."""
    for seed in range(_OPENINGS):
        match, rng = Match(game, [Seat(name, "random") for name in game.names], seed), stream(seed, "kit")
        yield (state := match.state)
        while not (match.turns or match.fault or state.is_over):
            match.play(by_chance(state, rng) if state.is_chance else rng.choice(state.options(state.to_move[0])))
            yield (state := match.state)
        if len(match.entries) == 1:
            return


def _in_play(state: State, sort: m.Sort) -> Counter[int]:
    view = views.view(state, None, TESTER)
    found = Counter[int]()
    for component, area in state.game.lowered.areas.items():
        if not (isinstance(component, m.Container) and component.sort is sort):
            continue
        for copy in range(component.copies):
            found.update(code for code in view.codes(component, copy) if code >= 0)
        if isinstance(component, m.Stack) and area.counts.base is not None:  # its shuffled pieces have no places
            for at, many in enumerate(view.slots[area.counts.base : area.counts.base + area.counts.size]):
                found[at % area.kinds] += many
    return found
