"""The arithmetic of a graph of positions: value iteration for best play, and Markov chains for the chances.

Positions that can all reach each other form a loop (a strongly connected component), and a position that cannot come
round again is one by itself. A loop's height is the longest way from it to an end, and a layer is all the loops of one
height. Working a layer at a time, each draws only on those that are done, and only the real loops are iterated.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

import numpy as np
import numpy.typing as npt
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from ..engines.protocol import Vector
from .state_graph import StateGraph, Unsolvable

Floats = npt.NDArray[np.float64]
Progress = Callable[[int, int], None]

TOLERANCE = 1e-9  # the most by which any figure may be wrong
_SETTLED = 1e-13  # a sweep that changes nothing by more than this is the last
_MOST_SWEEPS = 200_000
_MOST_FACTORED = 2_000  # positions in one loop; a larger one is iterated, since its factors can fill the memory


class Layers:
    """The positions, renumbered so that every move stays in its layer or goes to an earlier one."""

    def __init__(self, graph: StateGraph) -> None:
        self.graph, self.size = graph, len(graph.seats)
        links = self._matrix(graph.chances, graph.origins, graph.targets)
        count, loops = csgraph.connected_components(links, connection="strong")
        heights = _heights(count, loops[graph.origins], loops[graph.targets])[loops]
        self.order = np.lexsort((graph.seats >= 0, heights))  # in each layer, chance comes before choice
        self.places = np.argsort(self.order).astype(np.int32)
        self._bounds = np.searchsorted(heights[self.order], np.arange(heights.max() + 2)).tolist()
        self._loop_sizes = np.bincount(loops)[loops][self.order]
        self._origins, self._targets = self.places[graph.origins], self.places[graph.targets]

    def _matrix(self, weights: Floats, origins: Vector, targets: Vector) -> sparse.csr_array:
        matrix = sparse.csr_array((weights, (origins, targets)), shape=(self.size, self.size))
        matrix.eliminate_zeros()
        return matrix

    def _each(self, progress: Progress, reverse: bool = False) -> Iterator[slice]:
        layers = [slice(*pair) for pair in itertools.pairwise(self._bounds)]
        for done, layer in enumerate(layers[::-1] if reverse else layers):
            progress(done, len(layers))
            yield layer

    def best_values(self, payoffs: Floats, progress: Progress) -> Floats:
        """Return each position's value to the first seat, whom a second seat opposes. Endless play is worth 0."""
        moves = self._matrix(self.graph.chances, self._origins, self._targets)
        values, seats = payoffs[self.order], self.graph.seats[self.order]
        for layer in self._each(progress):
            middle = layer.start + int((seats[layer] < 0).sum())
            rolls, choices = moves[layer.start : middle], moves[middle : layer.stop]
            fixed = values[layer.start : middle].copy()
            best = _best_of(choices, signs=np.where(seats[middle : layer.stop] == 0, 1.0, -1.0))
            has_loops = moves[layer, layer].nnz > 0
            for _ in range(_MOST_SWEEPS):
                before = values[layer].copy()
                values[layer.start : middle] = fixed + rolls @ values
                values[middle : layer.stop] = best(values)
                if not has_loops or np.abs(values[layer] - before).max() <= _SETTLED * max(1, np.abs(before).max()):
                    break
            else:
                raise _unsettled()
        return values[self.places]

    def flows(self, chances: Floats, progress: Progress) -> tuple[Floats, Floats]:
        """Return how often each position is reached, and its chance of ever ending, if moves have these chances."""
        moves, ends = self._matrix(chances, self._origins, self._targets), self.places[self.graph.endings]
        can_end = np.zeros(self.size, bool)
        if len(ends):
            can_end = np.isfinite(csgraph.dijkstra(moves.T, indices=ends, unweighted=True, min_only=True))
        # Play that can no longer end is followed no further, or its visits would add up without limit.
        moves = self._matrix(chances * can_end[self._origins], self._origins, self._targets)
        visits, arrivals = np.zeros(self.size), sparse.csr_array(moves.T)
        visits[self.places[0]] = 1
        for layer in self._each(progress, reverse=True):
            visits[layer] = self._settle(arrivals, layer, visits)
        ending = can_end.astype(np.float64)
        if visits[~can_end].any():
            ending = np.isin(np.arange(self.size), ends).astype(np.float64)
            for layer in self._each(progress):
                ending[layer] = self._settle(moves, layer, ending)
        return visits[self.places], ending[self.places]

    def _settle(self, matrix: sparse.csr_array, layer: slice, values: Floats) -> Floats:
        """Solves x = values + matrix x within a layer. The other layers that it draws on are done."""
        rows, given = matrix[layer], values[layer].copy()
        values[layer] = 0
        total: Floats = given + rows @ values
        inner = rows[:, layer]
        if not inner.nnz or not total.any():
            return total
        if self._loop_sizes[layer].max() <= _MOST_FACTORED:
            total = splu(sparse.csc_array(sparse.identity(len(total)) - inner)).solve(total)
            return total
        term, scale = total, total.sum()
        for _ in range(_MOST_SWEEPS):
            term = inner @ term
            total = total + term
            if term.sum() <= _SETTLED * min(scale, 1):
                return total
        raise _unsettled()


def _best_of(choices: sparse.csr_array, signs: Floats) -> Callable[[Floats], Floats]:
    """Return a function from the values of all positions to each choice's best option: the highest, times its sign."""
    widths = np.diff(choices.indptr)
    if widths.max(initial=1) * len(widths) > 4 * choices.nnz:
        each_sign = np.repeat(signs, widths)
        return lambda values: np.maximum.reduceat(values[choices.indices] * each_sign, choices.indptr[:-1]) * signs
    # As a full matrix, with a short row's last option repeated, it is several times quicker.
    columns = np.minimum(np.arange(widths.max(initial=1))[:, None], widths - 1)
    targets = choices.indices[choices.indptr[:-1] + columns].astype(np.intp)
    return lambda values: (values.take(targets) * signs).max(axis=0) * signs


def _unsettled() -> Unsolvable:
    return Unsolvable(f"The figures have not settled after {_MOST_SWEEPS:,} sweeps of a loop. Use `gdl simulate`.")


def _heights(count: int, origins: Vector, targets: Vector) -> Vector:
    """Return the longest path from each node to a sink. The graph's only cycles are edges from a node to itself."""
    apart = origins != targets
    before = sparse.csr_array((np.ones(apart.sum(), bool), (targets[apart], origins[apart])), shape=(count, count))
    left, heights = np.bincount(before.indices, minlength=count), np.zeros(count, np.int32)
    ready, height = (left == 0).nonzero()[0], 0
    while len(ready):
        heights[ready] = height
        height += 1
        nodes, many = np.unique(before[ready].indices, return_counts=True)
        left[nodes] -= many
        ready = nodes[left[nodes] == 0]
    return heights
