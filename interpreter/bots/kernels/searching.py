"""The simulations of information-set Monte Carlo tree search.

The tree has a node for each situation that a seat can tell apart, so no simulated player acts on another's secret. A
new node's values start from the sensible bot's glance at each option, and each visit takes the option with the highest
upper bound. Beyond the tree the sensible bot plays on, and at the horizon the judge values the position.
"""

from __future__ import annotations

import math

from attrs import define

from ...engines.arrays import Floats, Ints
from ...engines.protocol import Runner, Status, Stop
from .basics import mixed
from .choosing import MOST_TRIALS, Chooser

DEEPEST = 60  # the most choices that one simulation makes in the tree
_GLANCE_VISITS = 1.0  # how many visits a glance is worth
_LONGEST = 2_000  # after this many choices, a simulation goes on at random
_NEW = -1


@define
class Tree:
    """A hash table of nodes. At its second visit, a node is given a run of edges, one for each option."""

    keys: Ints  # two words for each node
    visits: Ints
    edges: Ints  # for each node, where its run of edges starts, plus 1; or 0 if it has none
    edge_visits: Ints
    edge_totals: Floats
    exploration: float  # the scale of the upper bounds, where a win is 1
    nodes_used: int = 0
    edges_used: int = 0

    def find(self, key: int, check: int) -> int:
        """Return the node with this key and check. If there is none, add it if there is room, and return _NEW."""
        node = key % len(self.visits)
        while self.visits[node]:
            if self.keys[2 * node] == key and self.keys[2 * node + 1] == check:
                return node
            node = (node + 1) % len(self.visits)
        if 2 * self.nodes_used < len(self.visits):
            self.keys[2 * node], self.keys[2 * node + 1], self.visits[node] = key, check, 1
            self.nodes_used += 1
        return _NEW

    def select(self, node: int, count: int) -> int:
        """Return the option with the highest upper bound, and count a visit to it."""
        first, best, highest = self.edges[node] - 1, 0, -1e9
        reach = self.exploration * math.sqrt(math.sqrt(self.visits[node] - 1))
        for option in range(count):
            visits = self.edge_visits[first + option] + _GLANCE_VISITS
            bound = self.edge_totals[first + option] / visits + reach / math.sqrt(visits)
            if bound > highest:
                best, highest = option, bound
        self.visits[node] += 1
        self.edge_visits[first + best] += 1
        return best


@define
class Search:
    game: Runner
    chooser: Chooser
    tree: Tree
    seat: int
    visible: Ints  # for each seat, a flag for each slot that it can see; then the same within sealed blocks
    horizon: int  # how many turns a simulation plays
    glances: bool  # whether the sensible bot plays beyond the tree; if not, play is random there
    path: Ints  # pairs: an edge that the simulation took, and whose choice it was
    depth: int = 0
    turns: int = 0  # how many turns all the simulations have played

    def try_each(self, deal: Ints, number: int, options: Ints, results: Floats) -> None:
        """Simulate each of the options once, in the same deal and with the same rolls and draws.

        `deal` holds a state, then the state as its sealed block began, and then the rows of its options.
        """
        size = len(self.game.slots)
        width = self.chooser.dealer.choices[deal[0]].width
        for at in range(len(options)):
            row = 2 * size + options[at] * width
            self._simulate(deal[:size], deal[size : 2 * size], number, deal[row : row + width])
            results[at] = self.chooser.judge.values[self.seat]

    def _simulate(self, start: Ints, before_seal: Ints, number: int, option: Ints) -> None:
        game, judge = self.game, self.chooser.judge
        game.restart(start, number)
        game.limit_turns(self.horizon)
        if self.chooser.dealer.choices[start[0]].pending:
            game.before_seal[:] = before_seal
            game.set_sealed(start[self.chooser.dealer.choices[start[0]].pending] | 1 << self.seat)
        self.depth = 0
        status, is_in_tree = game.take(option, Stop.CHOICES), True
        for _ in range(_LONGEST):
            if status != Status.PAUSED or not (is_in_tree or self.glances):
                break
            answer = 0
            if game.count() > 1:
                self.chooser.random.seed(mixed(number) + game.turns() * _LONGEST + self.depth + game.seat())
                self.chooser.allow_all(game.count())
                answer = self._by_tree() if is_in_tree else _NEW
                if answer == _NEW:
                    answer, is_in_tree = self.chooser.choose(game), False
            width = self.chooser.dealer.choices[game.slots[0]].width
            status = game.take(game.rows[answer * width : (answer + 1) * width], Stop.CHOICES)
        if status == Status.PAUSED:
            status = game.walk(Stop.NEVER)
        judge.appraise(game.slots, status)
        self.turns += max(game.turns(), 1)
        for step in range(self.depth):
            self.tree.edge_totals[self.path[2 * step]] += judge.values[self.path[2 * step + 1]]

    def _by_tree(self) -> int:
        tree, count = self.tree, self.game.count()
        if self.depth == DEEPEST or count > MOST_TRIALS:
            return _NEW
        node = self._node()
        if node == _NEW or not (tree.edges[node] or self._expand(node)):
            return _NEW
        answer = tree.select(node, count)
        self.path[2 * self.depth], self.path[2 * self.depth + 1] = tree.edges[node] - 1 + answer, self.game.seat()
        self.depth += 1
        return answer

    def _node(self) -> int:
        game, size = self.game, len(self.game.slots)
        choice, row = self.chooser.dealer.choices[game.slots[0]], game.seat()
        if choice.pending:
            row += self.chooser.dealer.players
        visible, key, check = self.visible[row * size : (row + 1) * size], game.seat(), game.count()
        for at in range(size):
            if visible[at]:
                key = mixed(key + game.slots[at])
                check += key
        for at in range(game.count() * choice.width):
            key = mixed(key + game.rows[at])
        return self.tree.find(key >> 1, mixed(check) >> 1)

    def _expand(self, node: int) -> bool:
        """Give the node its edges, valued by a glance at each option. Return False if there is no room."""
        tree, chooser, game = self.tree, self.chooser, self.game
        if tree.edges_used + game.count() > len(tree.edge_visits):
            return False
        tree.edges[node] = tree.edges_used + 1
        chooser.begin()
        chooser.deal(game)
        if not chooser.dealer.choices[game.slots[0]].has_secret_options:
            chooser.weigh(game.rows, game.seat())
        elif chooser.list_options() == game.count():
            chooser.weigh(chooser.rows, game.seat())
        for option in range(game.count()):
            tree.edge_totals[tree.edges_used + option] = _GLANCE_VISITS * chooser.totals[option]
        tree.edges_used += game.count()
        return True
