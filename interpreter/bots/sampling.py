"""Determinization: deals again everything that a seat does not know, giving a state that looks the same to it.

A sample is built from the seat's masked slots and the locals that it knows, never from the secrets themselves.
It forgets what the seat could have worked out, such as a suit that a rival has run out of.
"""

from __future__ import annotations

import contextlib
import random
from collections import Counter
from collections.abc import Sequence

from gdl import model as m
from gdl.diagnostics import GdlError
from gdl.model.types import NONE, NUMBER, Piece, Square, Type

from ..core import program as c
from ..lowering.knowledge import HiddenLocal
from ..lowering.memory import SHUFFLED, Area, bounds, population
from ..runtime import views
from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from ..runtime.match import by_chance
from ..runtime.state import Snapshot, State, choose, guarded, open_branches
from ..runtime.views import UNSEEN

_TRIES = 40
_TRIAL_MOVES = 12  # a sample counts as playable if this many random moves from it raise no error
_STILL_UNSET = 0.2  # the chance that a secret value which starts unset is guessed to be so still
_WIDEST_RANGE = 1000  # a secret local with a wider range is guessed near 0
_GUESSED = 10  # a secret number with no declared range is guessed within this much of where it starts


def has_secrets(state: State) -> bool:
    game = state.game
    if state.branches or game.lowered.hidden_locals:
        return True
    return any(not component.is_open for component in game.model.components)


def sample(state: State, seat: int, rng: random.Random, trial: int = _TRIAL_MOVES) -> State:
    """A playable state with the same view. If the tries find none that is playable, one that only fits."""
    if not has_secrets(state):
        return state
    view, fitting = state.view(seat), None
    for _ in range(_TRIES):
        with contextlib.suppress(PlayError):
            guess = redeal(state, seat, rng)
            if guess and guess.view(seat) == view:
                fitting = guess
                _play_on(guess, trial, rng)
                return guess
    if fitting is None:
        raise NoSample("No other deal fits this view: the options depend on what the seat cannot see. Run `gdl test`.")
    return fitting


def _play_on(state: State, moves: int, rng: random.Random) -> None:
    """At random, to see whether that raises a PlayError."""
    for _ in range(moves):
        if state.is_over:
            return
        move = by_chance(state, rng) if state.is_chance else rng.choice(state.options(state.to_move[0]))
        state = state.apply(move)


class NoSample(GdlError):
    """The rules let a seat's options depend on a secret."""


def redeal(state: State, seat: int, rng: random.Random, anywhere: bool = True) -> State | None:
    """One try at a sample, in which the seat's options may differ. None if the deal leaves it with no choice to make.

    With `anywhere`, if a secret decided which branch of the rules play is in, that is dealt again too.
    """
    game, true = state.game, state.snapshot.slots
    slots = list(views.masked(game, true, 1 << seat))
    pause = rng.choice(_lookalikes(game, state.pause)) if anywhere else state.pause
    slots[: 1 + game.program.frame] = pause.index, *true[1 : 1 + game.program.frame]
    for region in game.program.regions:
        if region.lifetime is c.Lifetime.LOCAL and region.base is not None:
            slots[region.base : region.base + region.size] = true[region.base : region.base + region.size]
    if state.is_over:
        lowered = game.lowered
        end = lowered.figures + len(game.model.figures)
        slots[lowered.scores : end] = true[lowered.scores : end]
    _deal_pieces(game, slots, seat, rng)
    for local in game.lowered.hidden_locals:
        if local.seen in pause.saved:
            _deal_local(game, slots, pause, local, seat, rng)
    dealt = tuple(slots)
    if isinstance(pause, c.Choice):
        options = guarded(game, lambda: game.machine.options(pause.index, dealt))
        return State(game, Snapshot(dealt, options)) if options else None
    return _reseal(state, dealt, seat, rng) if state.branches else State(game, Snapshot(dealt))


def _lookalikes(game: CompiledGame, pause: c.Pause) -> list[c.Pause]:
    """The pauses that an onlooker might take this one for, and whose locals are laid out alike."""
    if not (isinstance(pause, c.Choice) and game.decision(pause.index).in_secret_branch):
        return [pause]
    choices = (
        other
        for other in game.program.pauses
        if isinstance(other, c.Choice) and game.decision(other.index).in_secret_branch
    )
    return [other for other in choices if (other.saved, other.stale) == (pause.saved, pause.stale)]


def _reseal(state: State, slots: tuple[int, ...], seat: int, rng: random.Random) -> State | None:
    """The seat's own answers stand; those who are done answer anew, and the rest have yet to begin."""
    guess = State(state.game, Snapshot(slots), open_branches(state.game, slots))
    if not set(state.to_move) <= set(guess.to_move):
        return None
    for answer in state.snapshot_for(seat).answers:
        if answer not in guess.encodings(seat):
            return None
        guess = choose(guess, seat, answer)[0]
    if not set(state.to_move) <= set(guess.to_move) or guess.snapshot.slots is not slots:
        return None
    while done := [other for other in guess.to_move if other not in state.to_move]:
        guess = choose(guess, done[0], rng.choice(guess.encodings(done[0])))[0]
    return guess


def _indexes(region: c.Region, copy: int, length: int) -> range:
    """Where one copy's part of a region is in the state."""
    start = (region.base or 0) + copy * length
    return range(start, start + length) if region.size else range(0)


def _deal_pieces(game: CompiledGame, slots: list[int], seat: int, rng: random.Random) -> None:
    """Shuffles together all the pieces that the seat cannot see, and fills every unseen place from them."""
    areas = game.lowered.areas
    sorts = {area: each.sort for each, area in areas.items() if isinstance(each, m.Container) and each.sort}
    unseen = {sort: population(game.model, sort) for sort in game.model.sorts}
    for area, sort in sorts.items():
        seen = Counter(slots[place] for place in _indexes(area.cells, 0, area.cells.size))
        for place, slot in enumerate(_indexes(area.counts, 0, area.counts.size)):
            if slots[slot]:
                seen[place % area.kinds] += slots[slot]
        unseen[sort].subtract(seen)
    pools = {sort: sorted(counts.elements()) for sort, counts in unseen.items()}
    for pool in pools.values():
        rng.shuffle(pool)
    for component, area in areas.items():
        pool = pools[sorts[area]] if area in sorts else []
        for copy in range(component.copies):
            if not views.sees(component, copy, 1 << seat):
                _deal_copy(game, slots, area, copy, seat, pool, rng)


def _deal_copy(
    game: CompiledGame, slots: list[int], area: Area, copy: int, seat: int, pool: list[int], rng: random.Random
) -> None:
    """Fills in one copy of a secret component. It is marked as shown to the seat just where it was known before."""
    component = area.component

    def dealt() -> int:
        if isinstance(component, m.Container):
            return pool.pop() if pool else rng.randrange(area.kinds)
        unset = component.initial[copy] == NONE and rng.random() < _STILL_UNSET
        return (
            NONE if unset else rng.choice(_range_of(game, component.holds, component.domain, component.initial[copy]))
        )

    if area.counts.size:
        counts = _indexes(area.counts, copy, area.kinds)
        known = slots[counts.start : counts.stop]
        if isinstance(component, m.Pile):
            shown = _indexes(area.shown, copy * game.players + seat, area.kinds)
            slots[shown.start : shown.stop] = known
        for _ in range(slots[_indexes(area.counted, copy, 1)[0]] - sum(known)):
            slots[counts[dealt()]] += 1
    for cell, shown_to in zip(
        _indexes(area.cells, copy, area.room), _indexes(area.shown, copy, area.room), strict=False
    ):
        if slots[cell] == UNSEEN:
            slots[cell] = dealt()
        elif not isinstance(component, m.Board | m.Stack) or slots[cell] not in (NONE, SHUFFLED):
            slots[shown_to] = 1 << seat


def _range_of(game: CompiledGame, type: Type, domain: Sequence[int] | None, start: int = 0) -> Sequence[int]:
    if domain:
        return domain
    if type is NUMBER:
        near = 0 if start == NONE else start
        return range(max(near - _GUESSED, min(near, 0)), near + _GUESSED + 1)
    low, high = bounds(game.model, type)
    if isinstance(type, Square) and type.board.copies == 1:
        return type.board.topology.squares
    return range(low, high + 1)


def _deal_local(
    game: CompiledGame, slots: list[int], pause: c.Pause, local: HiddenLocal, seat: int, rng: random.Random
) -> None:
    """Guesses a local that may hold a secret. A piece is guessed among those now in the place that it came from."""
    seen = 1 + pause.saved.index(local.seen)
    knows = slots[seen] >> seat & 1
    slots[seen] = game.everyone if knows else game.everyone - (1 << seat)
    if knows:
        return

    def slots_of(expr: c.Expr) -> Sequence[int]:
        if isinstance(expr, c.Load):
            kept = expr.region.base is not None and expr.region not in pause.stale
            return _indexes(expr.region, 0, expr.region.size) if kept else ()
        return [1 + pause.saved.index(expr)] if expr in pause.saved else ()

    value, *place = (slots_of(field.expr) for field in local.value.fields)
    low, high = local.value.value.low, local.value.value.high
    if high - low > _WIDEST_RANGE:
        guesses = range(max(low, min(high, 0)), min(high, max(low, 0) + _GUESSED) + 1)
    else:
        guesses = range(low, high + 1)
    taken: Counter[tuple[int, ...]] = Counter()
    for at, slot in enumerate(value):
        where = tuple(slots[field[at]] for field in place if field)
        there = _pieces_at(game, slots, *where) if isinstance(local.type, Piece) and len(where) == 3 else []
        there = [code for code in there if taken[(*where, code)] < there.count(code)]
        slots[slot] = rng.choice(there or guesses or [NONE])
        taken[(*where, slots[slot])] += 1


def _pieces_at(game: CompiledGame, slots: list[int], copy: int, number: int, index: int) -> list[int]:
    """What a piece that was found in this place can now be."""
    components = game.model.components
    if not 0 <= number < len(components) or not isinstance(components[number], m.Container):
        return []
    area = game.lowered.areas[components[number]]
    cells = [slots[slot] for slot in _indexes(area.cells, copy, area.room)]
    loose = [kind for kind, slot in enumerate(_indexes(area.counts, copy, area.kinds)) for _ in range(slots[slot])]
    if index >= 0:
        cells = cells[index : index + 1]
    return [code for code in cells if code >= 0] or loose
