"""Looks for what no game ever uses: squares, cards, secrets, seats and needs.

The list of suspects comes from the default configuration. The other configurations can only strike items off it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import Factory, define

from gdl import model as m
from gdl.analysis.walking import container_at, reachable
from gdl.model.types import NONE, Square

from ..core import costs
from ..core import program as c
from ..engines.engine import Engine, Walker
from ..engines.protocol import NO_ANSWER, TURNS, Job, Matrix, Status, Vector
from ..lowering.areas import Area
from ..lowering.notices import Landmark, LandmarkKind, need_landmark
from ..runtime import views
from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from ..runtime.state import State
from .checked_run import possible

_MOVES_AT_FIRST_TABLE, _MOVES_AT_OTHERS = 3_000, 1_000
_MASKINGS = 400  # different values of one secret that are looked at
_REFUSALS_READ = 200_000  # events, on the reference interpreter
_PROBED_GAMES, _PROBED_TURNS = (200, 2_000, 10_000), 300_000  # in ever larger batches, up to so many turns
_SLOTS_AT_ONCE = 100_000
_WORK_AT_ONCE = 2_000_000  # in listing options, as the reference interpreter counts it
_CHOICES_WEIGHED = 6
_GAMES_NATIVE = range(8, 257)  # side by side
_GAMES_REFERENCE = 2


@define
class Unused:
    """What no game has used. Components are given by name, since each configuration has a model of its own."""

    squares: dict[str, set[str]] = Factory(dict)
    cards: dict[str, set[str]] = Factory(dict)
    secrets: set[str] = Factory(set)  # that no game has kept from anybody
    seats: list[tuple[int, int]] = Factory(list)  # that never had a turn or a choice, each with its player count

    def __bool__(self) -> bool:
        return any([*self.squares.values(), *self.cards.values(), self.secrets])


def work_of_listing(game: CompiledGame, choices: Sequence[State]) -> int:
    """Return the most work that it takes to list the options at some of the game's choices."""
    own = [each.snapshot_for(each.to_move[0]) for each in choices if each.game is game][:_CHOICES_WEIGHED]
    meters = [costs.meter() for _ in own]
    for snapshot, meter in zip(own, meters, strict=True):
        game.machine.options(snapshot.index, snapshot.slots, meter)
    return 1 + max((costs.meter()[0] - meter[0] for meter in meters), default=0)


def unused(games: Sequence[CompiledGame], choices: Sequence[State], seed: int) -> Unused:
    first = games[0]
    found = Unused(
        squares={board.name: _resting_places(board) for board in _boards_in_use(first.model)},
        cards={heap.key: _cards_in(first, heap) for heap in _drawn_from(first.model)},
        secrets={each.key for each in first.model.components if not each.is_open and not _is_deck(each)},
    )
    changed: set[str] = set()
    for game in games:
        idle, seen_secrets = set(range(game.players)), set[bytes]()
        moves = _MOVES_AT_FIRST_TABLE if game is first else _MOVES_AT_OTHERS
        for states, seats in _sampled_states(game, seed, moves, work_of_listing(game, choices)):
            idle -= set(seats.tolist())
            if len(states):
                _strike_off(found, game, states, seen_secrets)
                areas = game.lowered.areas.items()
                changed |= {
                    each.key for each, area in areas if each.key not in changed and _has_changed(game, area, states)
                }
            if not found and not idle:
                break
        if len(idle) < game.players:  # or else it is a game of no turns and no choices
            found.seats += [(seat, game.players) for seat in sorted(idle)]
    # A place that the rules fill and empty again between two choices is never seen in use, so nothing is known of it.
    written = {each.key for summary in first.lowered.analysis.summaries.values() for each in summary.writes}
    found.secrets -= written - changed
    return found


def _has_changed(game: CompiledGame, area: Area, states: Matrix) -> bool:
    return any((states[:, each.slots] != game.program.start[each.slots]).any() for each in (area.cells, area.counts))


def _is_deck(component: m.Component) -> bool:
    return isinstance(component, m.Stack) and component.starts_shuffled


def _occupants(model: m.Model, board: m.Board) -> Iterator[m.Component]:
    """Yield the components that can stand on a board. Values on its squares say nothing of where play goes."""
    for each in model.components:
        is_token = isinstance(each, m.Token) and each.holds == Square(board)
        if is_token or (each is board and board.sort) or (each.on_board is board and isinstance(each, m.Heap)):
            yield each


def _boards_in_use(model: m.Model) -> Iterator[m.Board]:
    return (each for each in model.components if isinstance(each, m.Board) and any(_occupants(model, each)))


def _resting_places(board: m.Board) -> set[str]:
    return {board.topology.name(square) for square in board.topology.squares if square not in board.arrows}


def _drawn_from(model: m.Model) -> set[m.Heap]:
    sources = {container_at(each.source) for each in reachable(model, None) if isinstance(each, m.Draw)}
    return {each for each in model.components if isinstance(each, m.Heap) and (each in sources or _is_deck(each))}


def _cards_in(game: CompiledGame, heap: m.Heap) -> set[str]:
    return {game.wording.name(heap.holds, code) for contents in heap.contents for code in set(contents)}


def _strike_off(found: Unused, game: CompiledGame, states: Matrix, seen_secrets: set[bytes]) -> None:
    for component, area in game.lowered.areas.items():
        if isinstance(component, m.Board) and found.squares.get(component.name):
            found.squares[component.name] -= set(map(component.topology.name, _reached(game, component, states)))
        if isinstance(component, m.Heap) and found.cards.get(component.key):
            found.cards[component.key] -= {game.wording.name(component.holds, code) for code in _drawn(area, states)}
        if component.key in found.secrets and _is_kept(game, area, states, seen_secrets):
            found.secrets.remove(component.key)


def _reached(game: CompiledGame, board: m.Board, states: Matrix) -> set[int]:
    codes: list[int] = []
    for occupant in _occupants(game.model, board):
        area = game.lowered.areas[occupant]
        if isinstance(occupant, m.Token):
            codes += np.unique(states[:, area.cells.slots]).tolist()
        elif isinstance(occupant, m.Board):
            codes += np.flatnonzero((states[:, area.cells.slots] != NONE).any(axis=0)).tolist()
        else:
            codes += np.flatnonzero(states[:, area.sizes.slots].any(axis=0)).tolist()
    return {code % board.topology.size for code in codes if code != NONE}


def _drawn(area: Area, states: Matrix) -> set[int]:
    """Return the pieces that have left a heap. If any has left a heap with no order, all count as having left."""
    heap = area.component
    assert isinstance(heap, m.Heap)
    sizes = states[:, area.sizes.slots].min(axis=0).tolist()
    drawn: set[int] = set()
    for contents, least in zip(heap.contents, sizes, strict=True):
        if isinstance(heap, m.Stack) and not area.shuffles and not heap.is_refilled:
            drawn.update(contents[least:])
            drawn.update(set(contents) if _has_been_cycled(area, states) else ())
        elif least < len(contents) or _has_been_cycled(area, states):
            drawn.update(contents)
    return drawn


def _has_been_cycled(area: Area, states: Matrix) -> bool:
    """Whether something else lies at the bottom now, as when drawn cards go back under a stack."""
    if not area.cells.size:
        return False
    return bool((states[:, area.cells.slots][:, 0] != area.cells.contents[0]).any())


def _is_kept(game: CompiledGame, area: Area, states: Matrix, seen: set[bytes]) -> bool:
    """Whether the table as a whole fails to know some of it, other than what a value starts as."""
    component = area.component
    own = np.hstack([states[:, region.slots] for region in area.regions])
    for state, row in zip(states, own, strict=True):
        key = area.number.to_bytes(4) + row.tobytes()
        if key in seen or len(seen) > _MASKINGS * len(game.model.components):
            continue
        seen.add(key)
        slots = tuple(state.tolist())
        public, whole = (views.masked(game, slots, reader) for reader in (game.everyone, 0))
        if game.players == 1 and component.is_private:
            return True
        for region in (area.cells, area.counts):
            for at in range(region.base or 0, (region.base or 0) + region.size):
                is_as_it_began = isinstance(component, m.Scalar) and slots[at] == game.program.start[at]
                if public[at] != whole[at] and not is_as_it_began:
                    return True
    return False


def idle_needs(game: CompiledGame) -> set[Landmark]:
    """Return the needs that the compiler can see always hold, for a reason other than the settings or player count."""
    decisions = (game.lowered.decisions[each] for each in game.program.pauses if isinstance(each, c.Choice))
    needs = (
        need for decision in decisions for action in decision.actions for need in action.needs if not action.is_partial
    )
    adjustable = {*game.model.settings, "players"}
    fixed = (need for need in needs if adjustable.isdisjoint(part.span.text for part in m.within(need.condition)))
    return set(map(need_landmark, fixed)) - possible(game)


def refusing_needs(games: Sequence[CompiledGame], watched: Sequence[State], seed: int) -> set[Landmark]:
    """Return the needs that refuse some move. Most soon do; to look for the rest, the game is compiled again."""
    wanted = {mark for game in games for mark in possible(game) if mark.kind is LandmarkKind.NEED}
    found, budget = set[Landmark](), _REFUSALS_READ
    for state in watched:
        if budget < 0 or wanted <= found:
            break
        nodes = _refusals_at(state)
        found.update(node for node in nodes if isinstance(node, Landmark))
        budget -= 20 * len(nodes) + 20
    for game in games:
        if missing := (wanted - found) & possible(game):
            found |= _probed(game, missing, seed)
    return found


def _refusals_at(state: State) -> Sequence[object]:
    try:
        return state.text(state.to_move[0], c.ChoiceText.REFUSALS)
    except PlayError:  # in the words of a reason
        return ()


def _probed(game: CompiledGame, needs: set[Landmark], seed: int) -> set[Landmark]:
    everything = frozenset(game.model.rules.entries)
    probing = CompiledGame(game.files, game.model, testing=True, unchecked=everything, probed=frozenset(needs))
    engine, found, played, turns = Engine(probing, thorough=True), set[Landmark](), 0, 0
    for games in _PROBED_GAMES if engine.is_native else (20,):
        batch = engine.play(Job(seed, range(played, played + games), game.model.turn_limit))
        found |= needs.intersection(batch.landmarks)
        played, turns = played + games, turns + int(batch.rows[:, TURNS].sum())
        if found == needs or turns * 10 > _PROBED_TURNS:
            break
    return found


def _sampled_states(game: CompiledGame, seed: int, moves: int, work: int) -> Iterator[tuple[Matrix, Vector]]:
    """Play many games side by side. After each move, yield their slots and the seats that began a turn or must choose.

    Every outcome of chance is taken to be as likely as any other, which reaches the rare ones sooner.
    """
    walker, start, rng = Walker(game), np.array(game.program.start, np.int32), np.random.default_rng(seed)
    width = min(max(min(_SLOTS_AT_ONCE // len(start), _WORK_AT_ONCE // work), _GAMES_NATIVE[0]), _GAMES_NATIVE[-1])
    width = width if walker.is_native else _GAMES_REFERENCE
    states, counts = np.tile(start, (width, 1)), np.zeros(width, np.int32)  # a game with no count starts again
    for _ in range(moves):
        states[counts == 0] = start
        answers = np.where(counts > 0, rng.integers(0, np.maximum(counts, 1)), NO_ANSWER)
        steps = walker.advance(states, answers.astype(np.int32))
        moved, is_paused = steps.status != Status.IMPOSSIBLE, steps.status == Status.PAUSED
        states[moved] = steps.states[moved]
        counts = np.where(moved, np.where(is_paused, steps.answers, 0), counts).astype(np.int32)
        sound = is_paused | (steps.status == Status.FINISHED)
        took_turns = moved & (steps.turns > 0)
        seats = [steps.seat[is_paused], steps.first[took_turns], steps.states[took_turns, game.layout.active]]
        yield steps.states[sound], np.concatenate(seats)
