"""Tells the dealer's kernels where a game keeps its secrets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gdl import model as m
from gdl.model.types import NONE

from ...core import program as c
from ...lowering.memory import Area, bounds
from ...runtime.compiled import CompiledGame
from .kernels.basics import blank_ints, ints
from .kernels.dealing import CONTEXTS, MOST_SIDES, POOL, Choice, Dealer, Local, Pieces, Place, Pool, Secret

_GUESSES = 10  # for a number with a wide range


def dealer_for(game: CompiledGame) -> Dealer:
    """One that has learned nothing yet."""
    areas = game.lowered.areas
    secrets = [
        _secret(game, area, each) for each, area in areas.items() if isinstance(each, m.Scalar) and not each.is_open
    ]
    owned = [
        (region.base, region.size // game.players)
        for component, area in areas.items()
        for region in area.regions
        if component.owner.copies_per_seat and region.size and region.base is not None
    ]
    return Dealer(game.players, tuple(_choices(game)), tuple(_pieces(game)), tuple(secrets), ints(owned))


def pools_of(dealer: Dealer) -> list[Pool]:
    """In a fixed order."""
    of_locals = [local.pool for choice in dealer.choices for local in choice.locals]
    return [*(pool for secret in dealer.secrets for pool in secret.pools), *of_locals]


def kinds_of_choice(game: CompiledGame) -> list[tuple[str, ...]]:
    """The names of the actions of each."""
    return sorted({_actions(game, pause) for pause in game.lowered.decisions})


def _actions(game: CompiledGame, pause: c.Pause) -> tuple[str, ...]:
    return tuple(action.name for action in game.lowered.decisions[pause].actions)


def _pool(guesses: Sequence[Sequence[int]]) -> Pool:
    """`guesses` has the likely values for each slot of a row."""
    return Pool(ints([[each[row * len(each) // POOL] for each in guesses] for row in range(POOL)]), len(guesses))


def _likely(low: int, high: int, usual: int) -> range:
    """All of a narrow range, and of a wide one those near the usual value."""
    if high - low < POOL:
        return range(low, max(low, high) + 1)
    usual = min(max(usual, low), high)
    return range(usual, min(usual + _GUESSES, high + 1))


def _place(area: Area) -> Place:
    component, copies = area.component, area.component.copies
    return Place(
        copies=copies,
        is_open=component.is_open,
        private_copies=component.owner.copies_per_seat if component.is_private else 0,
        cells=area.cells.base or 0,
        room=area.cells.size // copies,
        counts=area.counts.base or 0,
        kinds=area.counts.size // copies,
        counted=area.counted.base or 0,
        shown=area.shown.base or 0,
        shown_size=area.shown.size // copies,
    )


def _secret(game: CompiledGame, area: Area, scalar: m.Scalar) -> Secret:
    sides = scalar.on_board.topology.sides if scalar.on_board else ()
    padded = [[*each, *[-1] * MOST_SIDES][:MOST_SIDES] for each in sides]
    usual = 0 if scalar.initial[0] == NONE else scalar.initial[0]
    guesses = scalar.domain or _likely(*bounds(game.model, scalar.holds), usual)
    return Secret(_place(area), ints(padded), tuple(_pool([guesses]) for _ in range(CONTEXTS if sides else 1)))


def _pieces(game: CompiledGame) -> Iterator[Pieces]:
    for sort in game.model.sorts:
        areas = [
            area for each, area in game.lowered.areas.items() if isinstance(each, m.Container) and each.sort is sort
        ]
        if not all(area.component.is_open for area in areas):
            counts = game.model.population(sort)
            room = max(counts.total(), *(area.room for area in areas))
            at_first = ints([counts[kind] for kind in range(sort.count)])
            yield Pieces(tuple(map(_place, areas)), at_first, blank_ints(sort.count), blank_ints(room))


def _choices(game: CompiledGame) -> Iterator[Choice]:
    kinds, seal = kinds_of_choice(game), None
    no_choice = Choice(1, 0, 0, ints([0]), False, ())
    for pause in game.program.pauses:
        seal = pause if isinstance(pause, c.Seal) else seal
        if not isinstance(pause, c.Choice):
            yield no_choice
            continue
        decision, pending = game.decision(pause.index), 0
        if decision.sealed:
            assert seal and isinstance(seal.pending, c.Var)
            pending = 1 + pause.saved.index(seal.pending)
        lookalikes = _lookalikes(game, pause)
        yield Choice(
            width=pause.answer.size,
            kind=kinds.index(_actions(game, pause)),
            pending=pending,
            lookalikes=ints(lookalikes),
            has_secret_options=decision.reads_secrets or len(lookalikes) > 1,
            locals=tuple(_locals(game, pause)),
        )


def _lookalikes(game: CompiledGame, pause: c.Choice) -> list[int]:
    def looks(choice: c.Choice) -> object:
        return game.decision(choice.index).in_secret_branch, choice.saved, choice.answer.size, _actions(game, choice)

    if not game.decision(pause.index).in_secret_branch:
        return [pause.index]
    return [each.index for each in game.program.pauses if isinstance(each, c.Choice) and looks(each) == looks(pause)]


def _locals(game: CompiledGame, pause: c.Pause) -> Iterator[Local]:
    for local in game.lowered.hidden_locals:
        if local.seen not in pause.saved:
            continue
        guesses: dict[int, range] = {}  # for each of its slots
        for field in local.value.fields:
            places: range | list[int] = []
            if isinstance(field.expr, c.Load):
                region = field.expr.region
                if region.base is not None and region not in pause.stale:
                    places = range(region.base, region.base + region.size)
            elif field.expr in pause.saved:
                places = [1 + pause.saved.index(field.expr)]
            guesses |= dict.fromkeys(places, _likely(field.low, field.high, 0))
        seen = 1 + pause.saved.index(local.seen)
        yield Local(seen, ints(list(guesses)), _pool(list(guesses.values())), blank_ints(len(guesses)))
