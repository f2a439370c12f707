"""The simulations of information-set Monte Carlo tree search.

The tree has a node for each situation that a seat can tell apart, so no simulated player acts on another's secret. A
node's edges start from a glance at each option, and each visit takes the option with the highest upper bound. Beyond
the tree a playout goes on, either to the end of the game, or among sensible bots until the judge values the position.

In a *certain* game, which has no secrets and no dice, an option always leads to the same node. So values and proofs
can be backed up by minimax, and `Hindsight` guides both the tree and the playouts.
"""

from __future__ import annotations

import math

from attrs import define

from ...engines.arrays import Floats, Ints
from ...engines.protocol import NO_SEAT, Runner, Status, Stop
from .basics import mixed
from .choosing import MOST_TRIALS, Chooser
from .hindsight import Hindsight
from .tree import NO_NODE, UNPROVEN, Tree

DEEPEST = 60  # the most choices that one simulation makes in the tree
LONGEST = 2_000  # after this many choices, a simulation goes on at random
STEP = 4  # the numbers in a step of `Search.path`
_NODE, _EDGE, _SEAT, _COUNT = range(STEP)
_BEYOND = -1  # stands for an answer when a simulation has left the tree
_GLANCE_VISITS = 1.0  # amid chance or secrets, how many visits a glance is worth
# In a certain game:
_HINDSIGHT_VISITS = 60.0  # how many visits a move's gain is worth
_GAIN = 1.5  # scales a move's gain, which is diluted by all the times that the move did not matter
_JUDGE = 6.0  # the weight of a fully trusted judge, where the simulations have 1
_AVERAGED = 0.6  # the share of the judge's say that is its average over the simulations; the rest is by minimax
_VISITS_TO_EXPAND = 0.7  # for each option, since each costs a glance; fewer, the more the judge is trusted
_CAUTION = 0.2  # the scale of the lower bounds by which the root's option is chosen, as for `Search.exploration`
_PROVEN = 100.0  # puts a proven win above every bound, and a proven loss below


@define
class Search:
    game: Runner
    chooser: Chooser
    tree: Tree
    hindsight: Hindsight
    seat: int
    is_certain: bool
    visible: Ints  # for each seat, a flag for each slot that it can see; then the same within sealed blocks
    horizon: int  # how many turns a simulation plays; in a certain game, how many beyond the tree
    glances: bool  # whether the sensible bot plays beyond the tree
    exploration: float  # the scale of the upper bounds: in wins, or in a certain game in deviations of a result
    path: Ints  # a step for each of the simulation's choices in the tree
    depth: int = 0
    last_chance: int = 0  # the depth of the latest chance in the tree; no value is backed up past it
    turns: int = 0  # the effort of all the simulations, counted in the turns of a playout
    root: int = 0
    root_count: int = 0

    def try_each(self, deal: Ints, number: int, options: Ints, results: Floats) -> None:
        """Simulate each of the options once, in the same deal and with the same rolls and draws.

        `deal` holds a state, then the state as its sealed block began, and then the rows of its options.
        """
        game, size, choice = self.game, len(self.game.slots), self.chooser.dealer.choices[deal[0]]
        for at in range(len(options)):
            self._restart(deal[:size], number)
            if choice.pending:
                game.before_seal[:] = deal[size : 2 * size]
                game.set_sealed(deal[choice.pending] | 1 << self.seat)
            row = 2 * size + options[at] * choice.width
            self._simulate(game.take(deal[row : row + choice.width], Stop.CHOICES), number)
            results[at] = self.chooser.judge.values[self.seat]

    def plant(self, start: Ints) -> None:
        """Make this state of a certain game the tree's root."""
        self._restart(start, 0)
        self.game.walk(Stop.CHOICES)
        self.root, self.root_count = self._node(), self.game.count()
        self._expand(self.root)

    def grow(self, start: Ints, first: int, simulations: int, turns: int) -> bool:
        """Simulate from the root until `turns` is reached. Return False once no more simulations are to come."""
        while self.turns < turns:
            self.tree.back_up(self.root, self.root_count, self.seat, 0)
            if self.tree.edge_winners[0] != UNPROVEN or self.hindsight.simulations >= simulations:
                return False
            number = first + self.hindsight.simulations
            self._restart(start, number)
            self._simulate(self.game.walk(Stop.CHOICES), number)
        return True

    def best(self) -> int:
        """Return the index of the root's option with the highest lower bound."""
        return self._select(self.root, self.root_count, self.seat, -_CAUTION)

    def _restart(self, start: Ints, number: int) -> None:
        self.game.restart(start, number)
        self.game.limit_turns(self.horizon)
        self.chooser.random.seed(number)
        self.depth, self.last_chance = 0, 0

    def _simulate(self, status: int, number: int) -> None:
        """Play on through the tree and beyond it, leave the result in the judge's values, and learn from it."""
        game, judge, tree = self.game, self.chooser.judge, self.tree
        is_in_tree, is_proven, free_turns = True, False, 0
        for _ in range(LONGEST):
            if status != Status.PAUSED or not (is_in_tree or self.glances or self.is_certain):
                break
            if game.seat() == NO_SEAT:  # even a certain game may pick a player at random
                self.last_chance = self.depth if is_in_tree else self.last_chance
                status = game.walk(Stop.CHOICES)
                continue
            answer, width = 0, self.chooser.dealer.choices[game.slots[0]].width
            if game.count() > 1:
                if not self.is_certain:  # the options that share a round's luck also share the bots' whims
                    self.chooser.random.seed(mixed(number) + game.turns() * LONGEST + self.depth + game.seat())
                elif is_in_tree:
                    free_turns = game.turns()
                    game.limit_turns(free_turns + self.horizon)
                answer = self._by_tree() if is_in_tree else _BEYOND
                if answer == _BEYOND:
                    answer, is_in_tree = self._by_playout(width), False
                if self.is_certain:
                    self.hindsight.note(game, answer, width)
                    is_proven = is_in_tree and tree.edge_winners[self._last_step()[_EDGE]] != UNPROVEN
                    if is_proven:
                        break
            stop = Stop.PAUSES if self.is_certain else Stop.CHOICES
            status = game.take(game.rows[answer * width : (answer + 1) * width], stop)
        if is_proven:
            judge.values[:] = tree.values(self._last_step()[_EDGE])
        else:
            status = game.walk(Stop.NEVER) if status == Status.PAUSED else status
            judge.appraise(game.slots, status)
            if self.is_certain and is_in_tree and status == Status.FINISHED and self.depth > self.last_chance:
                tree.set_values(self._last_step()[_EDGE], judge.values, game.slots[judge.winners])
        self.turns += max(game.turns() - free_turns, 1)
        self._learn(judge.values, not is_in_tree)

    def _last_step(self) -> Ints:
        return self.path[STEP * (self.depth - 1) :]

    def _learn(self, results: Floats, had_playout: bool) -> None:
        tree = self.tree
        if self.is_certain:
            self.hindsight.learn(results)
            if had_playout and self.depth:
                self._test_judge(self._last_step(), results)
        judged = tree.values(self._last_step()[_EDGE]) if self.depth else results
        while self.depth:
            step = self._last_step()
            tree.totals[step[_NODE]] += results[step[_SEAT]]
            tree.edge_totals[step[_EDGE]] += results[step[_SEAT]]
            tree.edge_judged[step[_EDGE]] += judged[step[_SEAT]]
            self.depth -= 1
            if self.is_certain and self.depth > self.last_chance:
                tree.back_up(step[_NODE], step[_COUNT], step[_SEAT], self._last_step()[_EDGE])

    def _test_judge(self, step: Ints, results: Floats) -> None:
        """Compare this simulation with the earlier ones from the same node, by the judge and by their results."""
        tree, seat, first = self.tree, step[_SEAT], self.tree.edges[step[_NODE]]
        visits, judged, found = 0, 0.0, 0.0
        for edge in range(first, first + step[_COUNT]):
            if edge != step[_EDGE] and tree.edge_winners[edge] == UNPROVEN:
                visits += tree.edge_visits[edge]
                judged += tree.edge_visits[edge] * tree.values(edge)[seat]
                found += tree.edge_totals[edge]
        if visits:
            self.hindsight.test_judge(tree.values(step[_EDGE])[seat] - judged / visits, results[seat] - found / visits)

    def _by_playout(self, width: int) -> int:
        if self.is_certain and not self.glances:
            return self.hindsight.pick(self.game, width, self.chooser.random)
        self.chooser.allow_all(self.game.count())
        return self.chooser.choose(self.game)

    def _by_tree(self) -> int:
        tree, count, seat = self.tree, self.game.count(), self.game.seat()
        node = self._node() if self.depth < DEEPEST and count <= MOST_TRIALS else NO_NODE
        if node == NO_NODE:
            return _BEYOND
        if not tree.edges[node]:
            earlier = tree.visits[node] - 1
            tree.visits[node] += 1
            wanted = _VISITS_TO_EXPAND * count * (1 - self.hindsight.trust) if self.is_certain else 0.0
            if earlier < max(wanted, 1) or not self._expand(node):
                return _BEYOND
        answer = self._select(node, count, seat, self.exploration)
        self.depth += 1
        step, edge = self._last_step(), tree.edges[node] + answer
        step[_NODE], step[_EDGE], step[_SEAT], step[_COUNT] = node, edge, seat, count
        tree.visits[node] += 1
        tree.edge_visits[edge] += 1
        return answer

    def _select(self, node: int, count: int, seat: int, exploration: float) -> int:
        """Return the index of the option with the highest bound.

        An option's results are averaged with a first guess, which counts as some visits. Amid chance or secrets, that
        guess is the glance. In a certain game it comes from hindsight, and the judge has a say as far as it is trusted.
        """
        tree, hindsight = self.tree, self.hindsight
        reach = exploration * math.sqrt(math.sqrt(tree.visits[node] - 1))
        mean = (tree.totals[node] + hindsight.means[seat]) / tree.visits[node]
        weight, say = _GLANCE_VISITS, 0.0
        if self.is_certain:
            reach, weight, say = reach * hindsight.deviation(), _HINDSIGHT_VISITS, _JUDGE * hindsight.trust
        best, highest = 0, -1e9
        for edge in range(tree.edges[node], tree.edges[node] + count):
            value, visits = tree.edge_values[edge * tree.players + seat], tree.edge_visits[edge]
            if tree.edge_winners[edge] == UNPROVEN:
                guess = mean + _GAIN * hindsight.gains[tree.edge_moves[edge]] if self.is_certain else value
                bound = (tree.edge_totals[edge] + weight * guess) / (visits + weight) + reach / math.sqrt(visits + 1)
                value += _AVERAGED * ((tree.edge_judged[edge] + value) / (visits + 1) - value)
            else:
                bound = value + self._proof_bonus(edge, seat)
            bound += say * value
            if bound > highest:
                best, highest = edge, bound
        return best - tree.edges[node]

    def _proof_bonus(self, edge: int, seat: int) -> float:
        """Return what a proof adds to a bound. Among equal proofs, the longest to find leaves most room for a slip."""
        winners, bonus = self.tree.edge_winners[edge], 1e-9 * self.tree.edge_visits[edge]
        if self.tree.is_won(edge, seat):
            return _PROVEN - bonus
        return bonus - _PROVEN if winners and not winners >> seat & 1 else bonus

    def _node(self) -> int:
        game, size = self.game, len(self.game.slots)
        choice, row = self.chooser.dealer.choices[game.slots[0]], game.seat()
        if choice.pending:
            row += self.chooser.dealer.players
        visible, key, check = self.visible[row * size : (row + 1) * size], game.seat(), game.count()
        for at in range(size):
            if self.is_certain or visible[at]:
                word = mixed(game.slots[at] + at * 0x9E3779B9)
                key, check = key + word, check + (word * (word >> 8) >> 16)
        for at in range(0 if self.is_certain else game.count() * choice.width):
            key = mixed(key + game.rows[at])
        return self.tree.find(mixed(key) >> 1, mixed(check) >> 1)

    def _expand(self, node: int) -> bool:
        """Give the node its edges, valued by a glance at each option. Return False if there is no room."""
        if not self.tree.expand(node, self.game.count()):
            return False
        if self.is_certain:
            self._glance_at_state(self.tree.edges[node])
        else:
            self._glance_at_deal(self.tree.edges[node])
        return True

    def _glance_at_state(self, first: int) -> None:
        """Value the edges from `first` on for every seat. An option that ends the game is proven."""
        game, trial, judge = self.game, self.chooser.trial, self.chooser.judge
        width = self.chooser.dealer.choices[game.slots[0]].width
        for at in range(game.count()):
            trial.restart(game.slots, 0)
            trial.limit_turns(0)
            status = trial.take(game.rows[at * width : (at + 1) * width], Stop.PAUSES)
            judge.appraise(trial.slots, status)
            winners = trial.slots[judge.winners] if status == Status.FINISHED else UNPROVEN
            self.tree.set_values(first + at, judge.values, winners)
            self.tree.edge_moves[first + at] = self.hindsight.move(game, at, width)
        self.turns += 1 if self.glances else game.count()

    def _glance_at_deal(self, first: int) -> None:
        """Value the edges from `first` on for the seat that chooses, with what it cannot see dealt again."""
        game, chooser = self.game, self.chooser
        chooser.allow_all(game.count())
        chooser.begin()
        chooser.deal(game)
        if not chooser.dealer.choices[game.slots[0]].has_secret_options:
            chooser.weigh(game.rows, game.seat())
        elif chooser.list_options() == game.count():
            chooser.weigh(chooser.rows, game.seat())
        for at in range(game.count()):
            self.tree.values(first + at)[game.seat()] = chooser.totals[at]
            self.tree.edge_winners[first + at] = UNPROVEN
