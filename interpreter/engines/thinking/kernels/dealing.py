"""Deals again all that a seat does not know, quickly, so that a bot can look ahead without seeing a secret.

Each secret is first blotted out, and only then guessed. Unseen pieces are shuffled among the unseen places. A value is
drawn from those that were seen in its place in self-play. Nothing is remembered of the game so far.
"""

from __future__ import annotations

from attrs import define

from gdl.model.types import NONE

from ....runtime.views import UNSEEN
from .basics import Ints, Random

POOL = 128  # values that are kept for each secret
CONTEXTS = 3  # a square's value has a pool for each number of neighbors that are known to have one: 0, 1, or more
MOST_SIDES = 6


@define
class Pool:
    """An even sample of the rows of values that it has been offered. Until it has been offered any, it is full of guesses."""

    rows: Ints
    width: int
    offered: int = 0

    def draw(self, random: Random) -> Ints:
        start = random.below(min(self.offered, POOL) if self.offered else POOL) * self.width
        return self.rows[start : start + self.width]

    def offer(self, row: Ints, random: Random) -> None:
        place = self.offered if self.offered < POOL else random.below(self.offered + 1)
        self.offered += 1
        if place < POOL:
            self.rows[place * self.width : (place + 1) * self.width] = row


@define
class Place:
    """Where a component is in the state. A region that it lacks has a length of 0."""

    copies: int
    is_open: bool
    private_copies: int  # that each seat has, and can always see; or 0
    cells: int
    room: int
    counts: int
    kinds: int
    counted: int
    shown: int
    shown_size: int  # in each copy

    def is_seen(self, copy: int, seat: int) -> bool:
        return self.is_open or seat * self.private_copies <= copy < (seat + 1) * self.private_copies

    def blot(self, slots: Ints, seat: int, has_pieces: bool) -> None:
        """Leaves what the seat knows, and nothing of what others know. Which places have a piece is no secret."""
        for copy in range(self.copies):
            shown, counts = self.shown + copy * self.shown_size, self.counts + copy * self.kinds
            if self.is_seen(copy, seat):
                for at in range(shown, shown + self.shown_size):
                    slots[at] = 0
                continue
            for kind in range(self.kinds):
                slots[counts + kind] = 0 if self.room else slots[shown + seat * self.kinds + kind]
            if not self.room:  # a pile has a run of `shown` for each seat
                for at in range(self.shown_size):
                    if not seat * self.kinds <= at < (seat + 1) * self.kinds:
                        slots[shown + at] = 0
            for at in range(self.room):
                cell = self.cells + copy * self.room + at
                slots[shown + at] &= 1 << seat
                if has_pieces and slots[cell] < 0:
                    slots[shown + at] = 0
                elif not slots[shown + at]:
                    slots[cell] = UNSEEN


@define
class Pieces:
    """One sort, and all the places that can hold it."""

    places: tuple[Place, ...]
    population: Ints
    unseen: Ints  # for each kind
    bag: Ints
    left: int = 0  # in the bag

    def deal(self, slots: Ints, seat: int, random: Random) -> None:
        self.unseen[:] = self.population
        for place in self.places:
            place.blot(slots, seat, True)
            for at in range(place.cells, place.cells + place.copies * place.room):
                if 0 <= slots[at] < len(self.unseen):
                    self.unseen[slots[at]] -= 1
            for copy in range(place.copies):
                for kind in range(place.kinds):
                    self.unseen[kind] -= slots[place.counts + copy * place.kinds + kind]
        self.left = 0
        for kind in range(len(self.unseen)):
            for _ in range(min(self.unseen[kind], len(self.bag) - self.left)):
                self.bag[self.left] = kind
                self.left += 1
        for place in self.places:
            for copy in range(place.copies):
                if not place.is_seen(copy, seat):
                    self._fill(place, copy, slots, random)

    def _fill(self, place: Place, copy: int, slots: Ints, random: Random) -> None:
        if place.kinds:
            counts, missing = place.counts + copy * place.kinds, slots[place.counted + copy]
            for kind in range(place.kinds):
                missing -= slots[counts + kind]
            for _ in range(min(missing, len(self.bag))):
                slots[counts + self._draw(random)] += 1
        for at in range(place.cells + copy * place.room, place.cells + (copy + 1) * place.room):
            if slots[at] == UNSEEN:
                slots[at] = self._draw(random)

    def _draw(self, random: Random) -> int:
        if not self.left:  # the rules have added some
            return random.below(len(self.unseen))
        at = random.below(self.left)
        kind = self.bag[at]
        self.left -= 1
        self.bag[at] = self.bag[self.left]
        return kind


@define
class Secret:
    """A die, value or token that is not open."""

    place: Place
    sides: Ints  # if squares have it: for each, the squares beside it, padded to MOST_SIDES with -1
    pools: tuple[Pool, ...]  # for each context

    def deal(self, slots: Ints, seat: int, random: Random) -> None:
        self.place.blot(slots, seat, False)
        for copy in range(self.place.copies):
            if not self._is_known(slots, copy, seat):
                slots[self.place.cells + copy] = self._pool(slots, copy, seat).draw(random)[0]

    def learn(self, slots: Ints, seat: int, random: Random) -> None:
        for copy in range(self.place.copies):
            if not self._is_known(slots, copy, seat):
                cell = self.place.cells + copy
                self._pool(slots, copy, seat).offer(slots[cell : cell + 1], random)

    def _is_known(self, slots: Ints, copy: int, seat: int) -> bool:
        return self.place.is_seen(copy, seat) or slots[self.place.shown + copy] >> seat & 1 == 1

    def _pool(self, slots: Ints, copy: int, seat: int) -> Pool:
        context = 0
        if len(self.sides):
            square = copy % (len(self.sides) // MOST_SIDES)
            for side in self.sides[square * MOST_SIDES : (square + 1) * MOST_SIDES]:
                other = copy - square + side
                if side >= 0 and self._is_known(slots, other, seat) and slots[self.place.cells + other] != NONE:
                    context += 1
        return self.pools[min(context, len(self.pools) - 1)]


@define
class Local:
    """A local of the rules that may hold a secret, at one pause."""

    seen: int  # the slot with the seats that know it
    places: Ints  # its slots
    pool: Pool
    row: Ints

    def deal(self, slots: Ints, seat: int, everyone: int, random: Random) -> None:
        if slots[self.seen] >> seat & 1:
            slots[self.seen] = everyone
            return
        slots[self.seen] = everyone - (1 << seat)
        row = self.pool.draw(random)
        for at in range(len(self.places)):
            slots[self.places[at]] = row[at]

    def learn(self, slots: Ints, seat: int, random: Random) -> None:
        if not slots[self.seen] >> seat & 1:
            for at in range(len(self.places)):
                self.row[at] = slots[self.places[at]]
            self.pool.offer(self.row, random)


@define
class Choice:
    """What the bots know of one pause. Only those that are choices are ever looked at."""

    width: int  # of an option
    kind: int  # choices among the same actions are of one kind
    pending: int  # in a sealed block, the slot with the seats that have yet to act; elsewhere 0
    lookalikes: Ints  # the pauses that the chooser may take it for, with itself
    has_secret_options: bool  # so that in another deal, other rows may stand for them
    locals: tuple[Local, ...]


@define
class Dealer:
    players: int
    choices: tuple[Choice, ...]  # by pause
    pieces: tuple[Pieces, ...]
    secrets: tuple[Secret, ...]
    owned: Ints  # pairs: where a region of the players' own things starts, and how much of it each has

    def unseal(self, slots: Ints, seat: int, before: Ints, sealed: int) -> None:
        """Takes back what others have done in this sealed block. They will act after the seat, which changes nothing."""
        slots[self.choices[slots[0]].pending] = sealed & ~(1 << seat)
        for pair in range(len(self.owned) // 2):
            length = self.owned[2 * pair + 1]
            for other in range(self.players):
                if other != seat:
                    start = self.owned[2 * pair] + other * length
                    slots[start : start + length] = before[start : start + length]

    def deal(self, slots: Ints, seat: int, random: Random) -> None:
        lookalikes = self.choices[slots[0]].lookalikes
        slots[0] = lookalikes[random.below(len(lookalikes))]
        for pieces in self.pieces:
            pieces.deal(slots, seat, random)
        for secret in self.secrets:
            secret.deal(slots, seat, random)
        for local in self.choices[slots[0]].locals:
            local.deal(slots, seat, (1 << self.players) - 1, random)

    def learn(self, slots: Ints, seat: int, random: Random) -> None:
        """In self-play: notes the true values of what the seat does not know."""
        for secret in self.secrets:
            secret.learn(slots, seat, random)
        for local in self.choices[slots[0]].locals:
            local.learn(slots, seat, random)
