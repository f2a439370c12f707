"""Deals again all that a seat does not know, so that a bot can look ahead without seeing a secret.

Each secret is first blotted out, by the rules of the seat's `Sight`, and only then guessed. Unseen pieces are shuffled
among the unseen places. An unseen value is drawn from the values that it had in self-play.
"""

from __future__ import annotations

from attrs import define

from ...engines.arrays import Ints
from ...runtime.layout import UNSEEN, Hiding
from .basics import Random

POOL = 128  # how many values are kept for each secret
CONTEXTS = 3  # a square's value has a pool for each number of neighbors that are known to have one: 0, 1, or more
MOST_SIDES = 6
ANYONE = -1  # as the owner to deal to, this stands for all the places


@define
class Pool:
    """A uniform sample of the rows of values that were offered to it. Until the first offer, it holds guesses."""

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
class Blotter:
    """Erases from a state all that one seat does not know, including the record of what the other seats know."""

    rules: Ints  # the rules of the seat's `Sight`, as five numbers each
    shown: Ints  # pairs of a start and a length: the runs that say which seats have been shown a cell
    wiped: Ints  # the same for the runs that say only what other seats know
    bit: int

    def blot(self, slots: Ints) -> None:
        for row in range(len(self.rules) // 5):
            self._apply(self.rules[5 * row : 5 * row + 5], slots)
        for pair in range(len(self.shown) // 2):
            for at in range(self.shown[2 * pair], self.shown[2 * pair] + self.shown[2 * pair + 1]):
                slots[at] &= self.bit
        for pair in range(len(self.wiped) // 2):
            for at in range(self.wiped[2 * pair], self.wiped[2 * pair] + self.wiped[2 * pair + 1]):
                slots[at] = 0

    def _apply(self, rule: Ints, slots: Ints) -> None:
        hiding, start, length, source = rule[0], rule[1], rule[2], rule[3]
        if hiding == Hiding.KNOWN_COUNTS:
            slots[start : start + length] = slots[source : source + length]
            return
        for at in range(length):
            if hiding == Hiding.NOTHING:
                slots[start + at] = 0
            elif hiding == Hiding.SHOWN_PIECES and slots[start + at] < 0:
                slots[source + at] = 0
            elif not slots[source + at] & self.bit:
                slots[start + at] = UNSEEN


@define
class Container:
    """Where the copies of a pile, stack or board are in the state. A run of slots that it lacks has a length of 0."""

    copies: int
    copies_per_seat: int
    cells: int
    room: int
    counts: int
    kinds: int
    counted: int

    def missing(self, slots: Ints, copy: int) -> int:
        """Return how many of this copy's unordered pieces have been blotted out."""
        missing = slots[self.counted + copy] if self.kinds else 0
        for at in range(self.counts + copy * self.kinds, self.counts + (copy + 1) * self.kinds):
            missing -= slots[at]
        return missing

    def any_piece(self, slots: Ints, copy: int, index: int, random: Random) -> int:
        """Return the piece in that cell, or else a random one of the unordered pieces, or -1 if there is neither."""
        if not 0 <= copy < self.copies:
            return -1
        if 0 <= index < self.room and slots[self.cells + copy * self.room + index] >= 0:
            return slots[self.cells + copy * self.room + index]
        place = random.below(slots[self.counted + copy]) if self.kinds else 0
        for kind in range(self.kinds):
            place -= slots[self.counts + copy * self.kinds + kind]
            if place < 0:
                return kind
        return -1


@define
class Pieces:
    """One sort of piece, and all the places that can hold it."""

    containers: tuple[Container, ...]
    population: Ints
    unseen: Ints  # how many pieces of each kind are unseen
    bag: Ints
    left: int = 0  # how many pieces are in the bag

    def fill_bag(self, slots: Ints) -> None:
        """Fill the bag with the pieces that the game started with, less those that the blotted slots still show."""
        self.unseen[:] = self.population
        for container in self.containers:
            for at in range(container.cells, container.cells + container.copies * container.room):
                if 0 <= slots[at] < len(self.unseen):
                    self.unseen[slots[at]] -= 1
            for copy in range(container.copies):
                for kind in range(container.kinds):
                    self.unseen[kind] -= slots[container.counts + copy * container.kinds + kind]
        self.left = 0
        for kind in range(len(self.unseen)):
            for _ in range(min(self.unseen[kind], len(self.bag) - self.left)):
                self.bag[self.left] = kind
                self.left += 1

    def deal(self, slots: Ints, owner: int, random: Random) -> None:
        """Deal the bag to one seat's blotted places while it lasts. For ANYONE, fill every place regardless."""
        for container in self.containers:
            for copy in range(container.copies):
                if (
                    owner == ANYONE
                    or owner * container.copies_per_seat <= copy < (owner + 1) * container.copies_per_seat
                ):
                    self._fill(container, copy, slots, owner == ANYONE, random)

    def _fill(self, container: Container, copy: int, slots: Ints, must: bool, random: Random) -> None:
        for _ in range(min(container.missing(slots, copy), len(self.bag) if must else self.left)):
            slots[container.counts + copy * container.kinds + self._draw(random)] += 1
        for at in range(container.cells + copy * container.room, container.cells + (copy + 1) * container.room):
            if slots[at] == UNSEEN and (must or self.left > 0):
                slots[at] = self._draw(random)

    def _draw(self, random: Random) -> int:
        if not self.left:  # the bag is empty, so the rules must have added pieces
            return random.below(len(self.unseen))
        at = random.below(self.left)
        kind = self.bag[at]
        self.left -= 1
        self.bag[at] = self.bag[self.left]
        return kind


@define
class Secret:
    """A die, value or token that is not open."""

    cells: int
    known: Ints  # for each copy, what the seat knows of it: its value, or UNSEEN
    sides: Ints  # for a value that squares have: each square's neighbors, padded to MOST_SIDES with -1
    pools: tuple[Pool, ...]  # a pool for each context

    def deal(self, slots: Ints, random: Random) -> None:
        self.known[:] = slots[self.cells : self.cells + len(self.known)]
        for copy in range(len(self.known)):
            if self.known[copy] == UNSEEN:
                slots[self.cells + copy] = self._pool(copy).draw(random)[0]

    def learn(self, slots: Ints, blotted: Ints, random: Random) -> None:
        self.known[:] = blotted[self.cells : self.cells + len(self.known)]
        for copy in range(len(self.known)):
            if self.known[copy] == UNSEEN:
                self._pool(copy).offer(slots[self.cells + copy : self.cells + copy + 1], random)

    def _pool(self, copy: int) -> Pool:
        context = 0
        if len(self.sides):
            square = copy % (len(self.sides) // MOST_SIDES)
            for side in self.sides[square * MOST_SIDES : (square + 1) * MOST_SIDES]:
                if side >= 0 and self.known[copy - square + side] > UNSEEN:
                    context += 1
        return self.pools[min(context, len(self.pools) - 1)]


@define
class Local:
    """A local of the rules that may hold a secret, at one pause."""

    seen: int  # the slot with the mask of the seats that know the local
    places: Ints  # its slots: the values of all its items, and then for pieces their copies, containers and indexes
    items: int
    is_piece: bool
    pool: Pool
    row: Ints

    def deal(self, slots: Ints, seat: int, everyone: int, random: Random) -> bool:
        """Guess the local if the seat does not know it, and return whether it was guessed.

        A piece's location is guessed only once self-play has filled the pool. Until then it is left as it is.
        """
        if slots[self.seen] >> seat & 1:
            slots[self.seen] = everyone
            return False
        slots[self.seen] = everyone - (1 << seat)
        row = self.pool.draw(random)
        for at in range(self.items if self.is_piece and not self.pool.offered else len(self.places)):
            slots[self.places[at]] = row[at]
        return True

    def match_pieces(self, slots: Ints, containers: tuple[Container, ...], random: Random) -> None:
        """Replace each piece in the local with one that was dealt to the place where the local says it lies."""
        for item in range(self.items):
            copy, number = slots[self.places[self.items + item]], slots[self.places[2 * self.items + item]]
            if 0 <= number < len(containers):
                code = containers[number].any_piece(slots, copy, slots[self.places[3 * self.items + item]], random)
                if code >= 0:
                    slots[self.places[item]] = code

    def learn(self, slots: Ints, seat: int, random: Random) -> None:
        if not slots[self.seen] >> seat & 1:
            for at in range(len(self.places)):
                self.row[at] = slots[self.places[at]]
            self.pool.offer(self.row, random)


@define
class Choice:
    """What the bots know of one pause. Only `lookalikes` and `locals` have a meaning at a pause that is no choice."""

    width: int  # how many slots an option has
    kind: int  # choices among the same actions are of one kind
    pending: int  # in a sealed block, the slot with the seats that have yet to act; elsewhere 0
    has_secret_options: bool  # if so, the same options may be encoded differently in another deal
    lookalikes: Ints  # the pauses that a seat cannot tell from this one, including this one
    locals: tuple[Local, ...]


@define
class Dealer:
    players: int
    choices: tuple[Choice, ...]  # by pause
    blotters: tuple[Blotter, ...]  # by seat
    containers: tuple[Container, ...]  # by the number of their component
    pieces: tuple[Pieces, ...]
    secrets: tuple[Secret, ...]
    owned: Ints  # pairs: the start of a region of the players' own things, and each seat's length in it
    spare: Ints  # room for a state

    def unseal(self, slots: Ints, seat: int, before: Ints, sealed: int) -> None:
        """Undo what the other seats did in this sealed block. They will act after this seat, as order cannot matter."""
        slots[self.choices[slots[0]].pending] = sealed & ~(1 << seat)
        for pair in range(len(self.owned) // 2):
            length = self.owned[2 * pair + 1]
            for other in range(self.players):
                if other != seat:
                    start = self.owned[2 * pair] + other * length
                    slots[start : start + length] = before[start : start + length]

    def deal(self, slots: Ints, seat: int, random: Random) -> None:
        self.guess_pause(slots, random)
        self.blotters[seat].blot(slots)
        for pieces in self.pieces:
            pieces.fill_bag(slots)
            pieces.deal(slots, ANYONE, random)
        self.deal_values(slots, seat, random)

    def guess_pause(self, slots: Ints, random: Random) -> None:
        """Move the state to a random lookalike of its pause, since a secret may have decided the branch."""
        lookalikes = self.choices[slots[0]].lookalikes
        slots[0] = lookalikes[random.below(len(lookalikes))]

    def deal_values(self, slots: Ints, seat: int, random: Random) -> None:
        """Guess the blotted values and the secret locals. The pieces must have been dealt already."""
        for secret in self.secrets:
            secret.deal(slots, random)
        for local in self.choices[slots[0]].locals:
            if local.deal(slots, seat, (1 << self.players) - 1, random) and local.is_piece:
                local.match_pieces(slots, self.containers, random)

    def learn(self, slots: Ints, seat: int, random: Random) -> None:
        """Add to the pools the true values of what the seat does not know. Only self-play calls this."""
        if len(self.secrets):
            self.spare[:] = slots
            self.blotters[seat].blot(self.spare)
        for secret in self.secrets:
            secret.learn(slots, self.spare, random)
        for local in self.choices[slots[0]].locals:
            local.learn(slots, seat, random)
