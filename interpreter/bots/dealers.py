"""Builds a game's `Dealer`: the tables that tell `kernels/dealing.py` where the game keeps its secrets."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence

from gdl import model as m
from gdl.model.types import NONE, Piece

from ..core import program as c
from ..engines.arrays import blank_ints, flat_ints, ints
from ..lowering.areas import bounds
from ..runtime.compiled import CompiledGame
from ..runtime.layout import Place, joined
from .kernels.dealing import CONTEXTS, MOST_SIDES, POOL, Blotter, Choice, Container, Dealer, Local, Pieces, Pool, Secret

_GUESSES = 10  # how many values are guessed for a number with a wide range
_STILL_UNSET = 5  # for a value that starts unset, one guess in this many is that it is still unset


def dealer_for(game: CompiledGame) -> Dealer:
    """Return a new dealer for the game, which has learned nothing from self-play yet."""
    layout, components = game.layout, game.model.components
    containers = {each: _container(layout.places(each)) for each in components}
    return Dealer(
        players=game.players,
        choices=tuple(_choices(game)),
        blotters=tuple(_blotter(game, seat) for seat in range(game.players)),
        containers=tuple(containers.values()),
        pieces=tuple(_pieces(game, sort, containers) for sort in secret_sorts(game)),
        secrets=tuple(_secret(game, each) for each in components if isinstance(each, m.Scalar) and not each.is_open),
        owned=flat_ints((run.start, run.length) for run in layout.own_runs if run.is_by_seat),
        spare=blank_ints(len(game.program.start)),
    )


def secret_sorts(game: CompiledGame) -> list[m.Sort]:
    """Return the sorts of piece that can be out of sight, in the order of the dealer's `pieces`."""
    secret = {each.sort for each in game.model.components if isinstance(each, m.Container) and not each.is_open}
    return [sort for sort in game.model.sorts if sort in secret]


def pools_of(dealer: Dealer) -> list[Pool]:
    """Return all the dealer's pools, in the order in which `Tuning.pools` stores them."""
    of_locals = [local.pool for choice in dealer.choices for local in choice.locals]
    return [*(pool for secret in dealer.secrets for pool in secret.pools), *of_locals]


def kinds_of_choice(game: CompiledGame) -> list[tuple[str, ...]]:
    """Return the kinds of choice in the game. A kind is the names of the actions that a choice offers."""
    return sorted({_actions(game, pause) for pause in game.lowered.decisions})


def _actions(game: CompiledGame, pause: c.Pause) -> tuple[str, ...]:
    return tuple(action.name for action in game.lowered.decisions[pause].actions)


def _pool(guesses: Sequence[Sequence[int]]) -> Pool:
    """Return a pool filled with guesses. `guesses` has the likely values for each slot of a row."""
    rng = random.Random(0)
    columns = [rng.sample([each[row * len(each) // POOL] for row in range(POOL)], POOL) for each in guesses]
    rows = zip(*columns, strict=True)
    return Pool(flat_ints(rows), len(guesses))


def _likely(low: int, high: int, usual: int) -> range:
    """Return the values worth guessing: all of a narrow range, or a few from the usual value up in a wide one."""
    if high - low < POOL:
        return range(low, max(low, high) + 1)
    usual = min(max(usual, low), high)
    return range(usual, min(usual + _GUESSES, high + 1))


def _blotter(game: CompiledGame, seat: int) -> Blotter:
    sight = game.layout.sight(1 << seat)
    shown = [place.shown for place in sight.unseen if not isinstance(place.component, m.Pile)]
    wiped = [*(place.shown for place in sight.seen), *(place.public for place in game.layout.all_places())]
    for pile in sight.piles:  # a pile has a run of `shown` for each seat
        kinds = len(pile.counts)
        wiped += pile.shown[: seat * kinds], pile.shown[(seat + 1) * kinds :]
    shown_pairs, wiped_pairs = ([(run.start, run.stop - run.start) for run in joined(runs)] for runs in (shown, wiped))
    return Blotter(flat_ints(sight.rules), flat_ints(shown_pairs), flat_ints(wiped_pairs), 1 << seat)


def _container(places: Sequence[Place]) -> Container:
    """Return where a component's copies are. A die, value or token holds no pieces, so it is given no copies."""
    first = places[0]
    cells, counts = first.cells, first.counts
    copies, per_seat = len(places) if first.sort else 0, first.component.owner.copies_per_seat
    return Container(copies, per_seat, cells.start, len(cells), counts.start, len(counts), first.counted.start)


def likely_values(game: CompiledGame, scalar: m.Scalar) -> Sequence[int]:
    """Return the values that are worth guessing for a die, a value or a token that a seat cannot see."""
    usual = 0 if scalar.initial[0] == NONE else scalar.initial[0]
    return scalar.domain or _likely(*bounds(game.model, scalar.holds), usual)


def _secret(game: CompiledGame, scalar: m.Scalar) -> Secret:
    sides = scalar.on_board.topology.sides if scalar.on_board else ()
    padded = [[*each, *[-1] * MOST_SIDES][:MOST_SIDES] for each in sides]
    pools = [_pool([likely_values(game, scalar)]) for _ in range(CONTEXTS if sides else 1)]
    for pool in pools if scalar.initial[0] == NONE else ():
        pool.rows[::_STILL_UNSET] = ints([NONE] * len(range(0, POOL, _STILL_UNSET)))
    return Secret(game.layout.places(scalar)[0].cells.start, blank_ints(scalar.copies), flat_ints(padded), tuple(pools))


def _pieces(game: CompiledGame, sort: m.Sort, containers: Mapping[m.Component, Container]) -> Pieces:
    homes = [each for each in containers if isinstance(each, m.Container) and each.sort is sort]
    counts = game.model.population(sort)
    room = max(counts.total(), *(game.lowered.areas[each].room for each in homes))
    at_first = ints([counts[kind] for kind in range(sort.count)])
    return Pieces(tuple(containers[each] for each in homes), at_first, blank_ints(sort.count), blank_ints(room))


def _choices(game: CompiledGame) -> Iterator[Choice]:
    kinds, seal = kinds_of_choice(game), None
    for pause in game.program.pauses:
        seal = pause if isinstance(pause, c.Seal) else seal
        if not isinstance(pause, c.Choice):
            yield Choice(1, 0, 0, False, ints([pause.index]), tuple(_locals(game, pause)))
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
        guesses: dict[int, range] = {}  # the likely values of each of the local's slots
        lengths = []  # how many slots each of the local's fields has
        for field in local.value.fields:
            places: range | list[int] = []
            if isinstance(field.expr, c.Load):
                region = field.expr.region
                if region.base is not None and region not in pause.stale:
                    places = range(region.base, region.base + region.size)
            elif field.expr in pause.saved:
                places = [1 + pause.saved.index(field.expr)]
            guesses |= dict.fromkeys(places, _likely(field.low, field.high, 0))
            lengths.append(len(places))
        seen = 1 + pause.saved.index(local.seen)
        is_piece = isinstance(local.type, Piece) and len(guesses) == 4 * lengths[0] == sum(lengths)
        yield Local(
            seen, ints(list(guesses)), lengths[0], is_piece, _pool(list(guesses.values())), blank_ints(len(guesses))
        )
