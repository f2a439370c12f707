"""Determinization: deals again everything that a seat does not know, giving a state that looks the same to it.

The dealer blots the secrets out before it guesses them, and a `Census` says which pieces and values there are to deal.
A sample from here ignores what the seat could have worked out, such as a suit that a rival has run out of. So this is
only the fallback of `inference/particle_filter.py`, and the sampler for callers that have a state but no history.
"""

from __future__ import annotations

import contextlib
import functools
import random
import threading
from collections.abc import Sequence

from attrs import evolve

from gdl.diagnostics import GdlError

from ..core import program as c
from ..engines.arrays import ints
from ..runtime.faults import PlayError
from ..runtime.match import by_chance
from ..runtime.state import Snapshot, State, choose, guarded, open_branches
from .dealers import dealer_for, secret_sorts
from .inference.census import NOTHING, Census, Recollection, after_setup
from .kernels.basics import Random

_TRIES = 40
TRIAL_MOVES = 12  # a sample counts as playable if this many random moves from it raise no error
_LOCK = threading.Lock()  # a dealer has scratch room of its own, and a table works out hints in other threads
_dealer = functools.lru_cache(maxsize=8)(dealer_for)


def has_secrets(state: State) -> bool:
    return bool(state.branches) or state.game.has_secret_parts


def sample(
    state: State, seat: int, rng: random.Random, trial: int = TRIAL_MOVES, recollection: Recollection = NOTHING
) -> State:
    """Return a playable state that gives the seat the same view, or failing that, any state with the same view.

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
    """Play some random moves from the state, to see whether they raise a PlayError."""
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
    """Make one try at a sample. The seat's options in it may differ. Return None if it leaves no choice to make.

    With `anywhere`, if a secret decided which branch of the rules play is in, the branch is guessed again too.
    """
    game, slots, random = state.game, ints(state.snapshot.slots), Random(rng.getrandbits(32))
    with _LOCK:
        dealer = _dealer(game.original)
        if anywhere:
            dealer.guess_pause(slots, random)
        dealer.blotters[seat].blot(slots)
        census = Census(game, slots.tolist(), recollection, rng)
        for sort, pieces in zip(secret_sorts(game), dealer.pieces, strict=True):
            for owner, bag in census.bags(sort):
                pieces.left = min(len(bag), len(pieces.bag))
                pieces.bag[: pieces.left] = ints(bag[: pieces.left])
                pieces.deal(slots, owner, random)
        for at, value in census.values().items():
            slots[at] = value
        dealer.deal_values(slots, seat, random)
    pause = game.program.pauses[slots[0]]
    dealt = tuple(slots)
    if isinstance(pause, c.Choice):
        options = guarded(game, lambda: game.machine.options(pause.index, dealt))
        return State(game, Snapshot(dealt, options)) if options else None
    return _reseal(state, dealt, seat, rng) if state.branches else State(game, Snapshot(dealt))


def _reseal(state: State, slots: tuple[int, ...], seat: int, rng: random.Random) -> State | None:
    """Rebuild a sealed block on newly dealt slots, or return None if it does not fit.

    The seat repeats its own answers. The seats that had finished answer at random, and the rest have yet to begin.
    """
    guess = State(state.game, Snapshot(slots), open_branches(state.game, slots))
    if not set(state.to_move) <= set(guess.to_move):
        return None
    for answer in state.snapshot_for(seat).answers:
        if answer not in guess.encodings(seat):
            return None
        guess = choose(guess, seat, answer)[0]
    return answered(guess, state.to_move, rng) if guess.snapshot.slots is slots else None


def answered(guess: State, to_move: Sequence[int], rng: random.Random) -> State | None:
    """Return the guess after every seat that is not in `to_move` has made its sealed choices at random.

    Return None if a seat in `to_move` has no choice to make in the guess, or if the rules raise an error.
    """
    if not set(to_move) <= set(guess.to_move):
        return None
    try:
        while done := [other for other in guess.to_move if other not in to_move]:
            guess = choose(guess, done[0], rng.choice(guess.encodings(done[0])))[0]
    except PlayError:
        return None
    return guess
