"""Determinization: deals again everything that a seat does not know, giving a state that looks the same to it.

A sample is built from the seat's masked slots and the locals that it knows, never from the secrets themselves.
It forgets what the seat could have worked out, such as a suit that a rival has run out of. So it is the fallback of
`memory.py`, and is for callers that have a state but no history.
"""

from __future__ import annotations

import contextlib
import random
from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from gdl import model as m
from gdl.diagnostics import GdlError
from gdl.model.types import NONE, NUMBER, Piece, Square, Type

from ..core import program as c
from ..lowering.knowledge import HiddenLocal
from ..lowering.memory import SHUFFLED, Area, bounds
from ..runtime import views
from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from ..runtime.match import by_chance
from ..runtime.state import Snapshot, State, choose, guarded, open_branches
from ..runtime.views import UNSEEN
from .census import NOTHING, Census, Recollection, after_setup
from .sight import indexes

_TRIES = 40
TRIAL_MOVES = 12  # a sample counts as playable if this many random moves from it raise no error
_STILL_UNSET = 0.2  # the chance that a secret value which starts unset is guessed to be so still
_WIDEST_RANGE = 1000  # a secret local with a wider range is guessed near 0
_GUESSED = 10  # a secret number with no declared range is guessed within this much of where it starts


def has_secrets(state: State) -> bool:
    return bool(state.branches) or state.game.has_secret_parts


def sample(
    state: State, seat: int, rng: random.Random, trial: int = TRIAL_MOVES, recollection: Recollection = NOTHING
) -> State:
    """A playable state with the same view. If the tries find none that is playable, one that only fits.

    The unseen pieces and roles are those of the recollection's state, or else of a new game.
    """
    if not has_secrets(state):
        return state
    view, fitting = state.view(seat), None
    if not recollection.state:
        recollection = evolve(recollection, state=after_setup(state.game, rng), is_new=True)
    for attempt in range(_TRIES):
        with contextlib.suppress(PlayError):
            guess = redeal(state, seat, rng, recollection=recollection if attempt < _TRIES // 2 else NOTHING)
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


def redeal(
    state: State, seat: int, rng: random.Random, anywhere: bool = True, recollection: Recollection = NOTHING
) -> State | None:
    """One try at a sample, in which the seat's options may differ. None if the deal leaves it with no choice to make.

    With `anywhere`, if a secret decided which branch of the rules play is in, that is dealt again too.
    """
    game, true = state.game, state.snapshot.slots
    slots = list(views.masked(game, true, 1 << seat))
    pause = rng.choice(_lookalikes(game, state.pause)) if anywhere else state.pause
    slots[: 1 + game.program.frame] = pause.index, *true[1 : 1 + game.program.frame]
    for region in game.program.regions:
        if region.lifetime is c.Lifetime.LOCAL:
            slots[region.slots] = true[region.slots]
    if state.is_over:
        lowered = game.lowered
        end = lowered.figures + len(game.model.figures)
        slots[lowered.scores : end] = true[lowered.scores : end]
    census = Census(game, slots, recollection, rng)
    for component, area in game.lowered.areas.items():
        for copy in range(component.copies):
            if not views.sees(component, copy, 1 << seat):
                _deal_copy(game, slots, area, copy, seat, census, rng)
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
    return answered(guess, state.to_move, rng) if guess.snapshot.slots is slots else None


def answered(guess: State, to_move: Sequence[int], rng: random.Random) -> State | None:
    """In a sealed block, the seats that are done make their choices. None if some that are not have none to make, or on a fault."""
    if not set(to_move) <= set(guess.to_move):
        return None
    try:
        while done := [other for other in guess.to_move if other not in to_move]:
            guess = choose(guess, done[0], rng.choice(guess.encodings(done[0])))[0]
    except PlayError:
        return None
    return guess


def _deal_copy(
    game: CompiledGame, slots: list[int], area: Area, copy: int, seat: int, census: Census, rng: random.Random
) -> None:
    """Fills in one copy of a secret component. It is marked as shown to the seat just where it was known before."""
    component = area.component

    def dealt() -> int:
        if isinstance(component, m.Container):
            return census.piece(component, copy)
        unset = component.initial[copy] == NONE and rng.random() < _STILL_UNSET
        return NONE if unset else rng.choice(range_of(game, component.holds, component.domain, component.initial[copy]))

    if area.counts.size:
        counts = indexes(area.counts, copy, area.kinds)
        known = slots[counts.start : counts.stop]
        if isinstance(component, m.Pile):
            shown = indexes(area.shown, copy * game.players + seat, area.kinds)
            slots[shown.start : shown.stop] = known
        for _ in range(slots[indexes(area.counted, copy, 1)[0]] - sum(known)):
            slots[counts[dealt()]] += 1
    for cell, shown_to in zip(indexes(area.cells, copy, area.room), indexes(area.shown, copy, area.room), strict=False):
        if slots[cell] == UNSEEN:
            slots[cell] = census.values[cell] if cell in census.values else dealt()
        elif not isinstance(component, m.Board | m.Stack) or slots[cell] not in (NONE, SHUFFLED):
            slots[shown_to] = 1 << seat


def range_of(game: CompiledGame, type: Type, domain: Sequence[int] | None, start: int = 0) -> Sequence[int]:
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
            return indexes(expr.region, 0, expr.region.size) if kept else ()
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
    cells = [slots[slot] for slot in indexes(area.cells, copy, area.room)]
    loose = [kind for kind, slot in enumerate(indexes(area.counts, copy, area.kinds)) for _ in range(slots[slot])]
    if index >= 0:
        cells = cells[index : index + 1]
    return [code for code in cells if code >= 0] or loose
