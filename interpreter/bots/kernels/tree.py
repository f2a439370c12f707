"""The search's tree: a hash table of nodes, so that two ways to one situation share a node."""

from __future__ import annotations

from attrs import define

from ...engines.arrays import Floats, Ints

NO_NODE = -1
UNPROVEN = -1  # stands in place of a mask of winners


@define
class Tree:
    """A node that has had enough visits is *expanded*: it is given a run of edges, one for each option."""

    players: int
    winning_is_enough: bool  # whether a seat that can win alone need not look for a win with a better score
    # For each node
    keys: Ints  # two words
    visits: Ints  # 1 more than its visits since it was added or expanded; or 0 if there is no node here
    totals: Floats  # the sum of the results since it was expanded, for the seat that chooses there
    edges: Ints  # where its run of edges starts, or 0 if it has none
    # For each edge
    edge_visits: Ints
    edge_totals: Floats
    edge_judged: Floats  # as `edge_totals`, but of the judge's values where the simulations left the tree
    edge_values: Floats  # a value for each seat: the judge's at first, and then that of best play in the tree below
    edge_winners: Ints  # the winners with best play, or UNPROVEN; once they are proven, the values are exact
    edge_moves: Ints  # see `Hindsight`
    nodes_used: int = 0
    edges_used: int = 1  # edge 0 leads to the root

    def find(self, key: int, check: int) -> int:
        """Return the node with this key and check, adding it if it is new. Return NO_NODE if there is no room."""
        node = key % len(self.visits)
        while self.visits[node]:
            if self.keys[2 * node] == key and self.keys[2 * node + 1] == check:
                return node
            node = (node + 1) % len(self.visits)
        if 2 * self.nodes_used >= len(self.visits):
            return NO_NODE
        self.keys[2 * node], self.keys[2 * node + 1], self.visits[node] = key, check, 1
        self.nodes_used += 1
        return node

    def expand(self, node: int, count: int) -> bool:
        """Give the node this many edges. Return False if there is no room."""
        if self.edges_used + count > len(self.edge_visits):
            return False
        self.edges[node], self.visits[node] = self.edges_used, 1
        self.edges_used += count
        return True

    def values(self, edge: int) -> Floats:
        return self.edge_values[edge * self.players : (edge + 1) * self.players]

    def set_values(self, edge: int, values: Floats, winners: int) -> None:
        for seat in range(self.players):
            self.edge_values[edge * self.players + seat] = values[seat]
        self.edge_winners[edge] = winners

    def is_won(self, edge: int, seat: int) -> bool:
        return self.winning_is_enough and self.edge_winners[edge] == 1 << seat

    def back_up(self, node: int, count: int, seat: int, parent: int) -> None:
        """Give the edge that led to the node the values of the seat's best option there.

        That edge is proven if the option is a proven win, or if all the node's options are proven.
        """
        best, is_proven = self.edges[node], True
        for edge in range(self.edges[node], self.edges[node] + count):
            if self.is_won(edge, seat):
                best, is_proven = edge, True
                break
            if self.edge_winners[edge] == UNPROVEN:
                is_proven = False
            if self.edge_values[edge * self.players + seat] > self.edge_values[best * self.players + seat]:
                best = edge
        self.set_values(parent, self.values(best), self.edge_winners[best] if is_proven else UNPROVEN)
