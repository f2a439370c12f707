"""Deals again everything that a seat does not know, giving a state that looks the same to it.

A sample is built from the seat's masked slots and the locals that it knows, never from the secrets themselves.
It forgets what the seat could have worked out, such as a suit that a rival has run out of.
"""

from __future__ import annotations

import contextlib
import random
from collections import Counter
from collections.abc import Sequence

from gdl.diagnostics import GdlError
from gdl.things import NONE, NUMBER, Piece, Square, Store, Type

from ..core import program as c
from ..lowering.context import HiddenLocal
from ..lowering.memory import SHUFFLED, Area, bounds, population
from ..runtime import views
from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from ..runtime.match import by_chance
from ..runtime.state import Snapshot, State, choose, guarded, open_branches
from ..runtime.views import UNSEEN

_TRIES = 40
_TRIAL_MOVES = 12  # a sample counts as playable if this many random moves from it raise no error
_GUESSED = 10  # a secret number with no declared range is guessed within this much of where it starts


def has_secrets(state: State) -> bool:
    game = state.game
    return bool(state.branches or game.lowered.hidden_locals) or any(
        store.sight != "open" for store in game.model.stores
    )


def sample(state: State, seat: int, rng: random.Random, trial: int = _TRIAL_MOVES) -> State:
    """A playable state with the same view. If the tries find none that is playable, one that only fits."""
    if not has_secrets(state):
        return state
    view, fitting = state.view(seat), None
    for _ in range(_TRIES):
        with contextlib.suppress(PlayError):
            if (guess := redeal(state, seat, rng)) and guess.view(seat) == view:
                fitting = later = guess
                for _ in range(trial):
                    if not later.is_over:
                        later = later.apply(
                            by_chance(later, rng) if later.is_chance else rng.choice(later.options(later.to_move[0]))
                        )
                return guess
    if fitting is None:
        raise NoSample("No other deal fits this view: the options depend on what the seat cannot see. Run `gdl test`.")
    return fitting


class NoSample(GdlError):
    """The rules let a seat's options depend on a secret."""


def redeal(state: State, seat: int, rng: random.Random, anywhere: bool = True) -> State | None:
    """One try, whose options may differ. With `anywhere`, a place in the flow that depends on a secret is redealt too."""
    game, true = state.game, state.snapshot.slots
    m = list(views.masked(game, true, 1 << seat))
    pause = rng.choice(_lookalikes(game, state.pause)) if anywhere else state.pause
    m[: 1 + game.program.frame] = pause.index, *true[1 : 1 + game.program.frame]
    for region in game.program.regions:
        if region.lifetime is c.Lifetime.LOCAL and region.base is not None:
            m[region.base : region.base + region.size] = true[region.base : region.base + region.size]
    if state.is_over:
        places = game.lowered
        end = places.figures + len(game.model.figures)
        m[places.scores : end] = true[places.scores : end]
    _deal_pieces(game, m, seat, rng)
    for local in game.lowered.hidden_locals:
        if local.seen in pause.saved:
            _deal_local(game, m, pause, local, seat, rng)
    slots = tuple(m)
    if isinstance(pause, c.Choice):
        options = guarded(game, lambda: game.machine.options(pause.index, slots))
        return State(game, Snapshot(slots, options)) if options else None
    return _reseal(state, slots, seat, rng) if state.branches else State(game, Snapshot(slots))


def _lookalikes(game: CompiledGame, pause: c.Pause) -> list[c.Pause]:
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
    for words in state.snapshot_for(seat).answers:
        if words not in (guess.encodings(seat)):
            return None
        guess = choose(guess, seat, words)[0]
    if not set(state.to_move) <= set(guess.to_move) or guess.snapshot.slots is not slots:
        return None
    while done := [other for other in guess.to_move if other not in state.to_move]:
        guess = choose(guess, done[0], rng.choice(guess.encodings(done[0])))[0]
    return guess


def _span(region: c.Region, copy: int, length: int) -> range:
    start = (region.base or 0) + copy * length
    return range(start, start + length) if region.size else range(0)


def _deal_pieces(game: CompiledGame, m: list[int], seat: int, rng: random.Random) -> None:
    areas = game.lowered.areas
    holders = [
        area
        for store, area in areas.items()
        if store.form in ("pile", "stack", "board") and isinstance(store.holds, Piece)
    ]
    unseen = {sort: population(game.model, sort) for sort in game.model.sorts}
    for area in holders:
        seen = Counter(m[place] for place in _span(area.cells, 0, area.cells.size))
        for place, slot in enumerate(_span(area.counts, 0, area.counts.size)):
            if m[slot]:
                seen[place % area.kinds] += m[slot]
        unseen[area.store.sort].subtract(seen)
    pools = {sort: sorted(counts.elements()) for sort, counts in unseen.items()}
    for pool in pools.values():
        rng.shuffle(pool)
    for store, area in areas.items():
        pool = pools[store.sort] if area in holders else []
        for copy in range(store.copies):
            if not views.sees(store, copy, 1 << seat):
                _deal_copy(game, m, area, copy, seat, pool, rng)


def _deal_copy(
    game: CompiledGame, m: list[int], area: Area, copy: int, seat: int, pool: list[int], rng: random.Random
) -> None:
    store = area.store

    def dealt() -> int:
        if store.form in ("pile", "stack", "board"):
            return pool.pop() if pool else rng.randrange(area.kinds)
        unset = store.initial[copy] == NONE and rng.random() < 0.2
        return NONE if unset else rng.choice(_range_of(game, store.holds, store.domain, store.initial[copy]))

    if area.counts.size:
        counts = _span(area.counts, copy, area.kinds)
        known = m[counts.start : counts.stop]
        if store.form == "pile":
            shown = _span(area.shown, copy * game.players + seat, area.kinds)
            m[shown.start : shown.stop] = known
        for _ in range(m[_span(area.counted, copy, 1)[0]] - sum(known)):
            m[counts[dealt()]] += 1
    for cell, shown_to in zip(_span(area.cells, copy, area.room), _span(area.shown, copy, area.room), strict=False):
        if m[cell] == UNSEEN:
            m[cell] = dealt()
        elif store.form not in ("stack", "board") or m[cell] not in (NONE, SHUFFLED):
            m[shown_to] = 1 << seat


def _range_of(game: CompiledGame, type: Type, domain: Sequence[int] | None, start: int = 0) -> Sequence[int]:
    if domain:
        return domain
    if type is NUMBER:
        near = 0 if start == NONE else start
        return range(max(near - _GUESSED, min(near, 0)), near + _GUESSED + 1)
    low, high = bounds(game.model, type)
    if isinstance(type, Square) and type.board.copies == 1:
        return type.board.geometry.squares
    return range(low, high + 1)


def _deal_local(
    game: CompiledGame, m: list[int], pause: c.Pause, local: HiddenLocal, seat: int, rng: random.Random
) -> None:
    seen = 1 + pause.saved.index(local.seen)
    knows = m[seen] >> seat & 1
    m[seen] = game.everyone if knows else game.everyone - (1 << seat)

    def slots_of(expr: c.Expr) -> Sequence[int]:
        if isinstance(expr, c.Load):
            kept = expr.region.base is not None and expr.region not in pause.stale
            return _span(expr.region, 0, expr.region.size) if kept else ()
        return [1 + pause.saved.index(expr)] if expr in pause.saved else ()

    value, *place = (slots_of(word.expr) for word in local.value.words)
    low, high = local.value.value.low, local.value.value.high
    guesses = (
        range(max(low, min(high, 0)), min(high, max(low, 0) + _GUESSED) + 1)
        if high - low > 1000
        else range(low, high + 1)
    )
    taken: Counter[tuple[int, ...]] = Counter()
    for at, slot in enumerate(() if knows else value):
        where = tuple(m[word[at]] for word in place if word)
        there = _pieces_at(game, m, *where) if isinstance(local.type, Piece) and len(where) == 3 else []
        there = [code for code in there if taken[(*where, code)] < there.count(code)]
        m[slot] = rng.choice(there or guesses or [NONE])
        taken[(*where, m[slot])] += 1


def _pieces_at(game: CompiledGame, m: list[int], copy: int, number: int, index: int) -> list[int]:
    """What a piece that was found in this place can now be."""
    stores: list[Store] = game.model.stores
    if not 0 <= number < len(stores) or stores[number].form not in ("pile", "stack", "board"):
        return []
    area = game.lowered.areas[stores[number]]
    cells = [m[slot] for slot in _span(area.cells, copy, area.room)]
    loose = [kind for kind, slot in enumerate(_span(area.counts, copy, area.kinds)) for _ in range(m[slot])]
    return [code for code in (cells[index : index + 1] if index >= 0 else cells) if code >= 0] or loose
