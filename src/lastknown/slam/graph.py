"""Pose graphs and landmark SLAM: the poses that best fit measurements between them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lastknown.arrays import Bools, Floats, Ints
from lastknown.errors import InputError
from lastknown.slam.equations import TRUSTED_CHI2, Edges, Equations
from lastknown.track.gaussian import wrap

MOST_STEPS = 100
STAGES = 30  # in which sightings are let in


@dataclass(frozen=True)
class PoseGraph:
    nodes: Floats  # (nodes, 3): x, y, heading; NaN where there is no guess
    edges: Edges
    landmarks: Bools  # the nodes that are points, with no heading
    fixed: Bools  # the nodes that stay put. If there are none, the first pose does.
    names: Ints  # what messages and files call each node

    @classmethod
    def of_poses(cls, nodes: Floats, edges: Edges) -> "PoseGraph":
        none = np.zeros(len(nodes), bool)
        return cls(nodes, edges, none, none, np.arange(len(nodes)))

    def steps(self) -> Bools:
        """The edges that join each pose to the next."""
        order = np.cumsum(~self.landmarks)[self.edges.pairs]
        steps: Bools = (np.ptp(order, axis=1) == 1) & ~self.landmarks[self.edges.pairs[:, 1]]
        return steps

    def doubting(self) -> "PoseGraph":
        """The same graph, in which any edge but the steps may be wrong."""
        return replace(self, edges=replace(self.edges, doubtful=~self.steps()))

    def without(self, edges: Bools) -> "PoseGraph":
        return replace(self, edges=self.edges[~edges])

    def free(self) -> Floats:
        """1 for each value that may change, else 0."""
        free = np.ones(self.nodes.shape)
        free[self.fixed if self.fixed.any() else np.argmin(self.landmarks)] = 0
        free[self.landmarks, 2] = 0
        return free


@dataclass(frozen=True)
class Solution:
    graph: PoseGraph  # with its nodes at their best places
    misfits: Floats  # each edge's chi²
    cost: float  # their sum, with a ceiling on each doubtful one
    steps: int
    converged: bool

    @property
    def poses(self) -> Floats:
        return self.graph.nodes[~self.graph.landmarks]

    @property
    def landmarks(self) -> Floats:
        return self.graph.nodes[self.graph.landmarks, :2]

    @property
    def rejected(self) -> Bools:
        """The doubtful edges that have lost nine tenths of their weight."""
        return self.graph.edges.doubtful & (self.misfits > 5.3 * TRUSTED_CHI2)

    @property
    def chi2(self) -> float:
        return float(self.misfits[~self.rejected].sum())

    @cached_property
    def covariances(self) -> Floats:
        """Each node's (3, 3), on the map's axes, given the fixed nodes."""
        graph, free = self.graph, self.graph.free()
        equations = Equations(len(free), graph.edges)
        equations.form(graph.nodes, free)
        return equations.covariances() * free[:, None] * free[:, :, None]


def optimise(graph: PoseGraph, *, restart: bool = True, tolerance: float = 1e-6) -> Solution:
    """Least squares. With `restart`, the start is worked out afresh unless the guess is better."""
    free, equations = graph.free(), Equations(len(graph.nodes), graph.edges)
    _check_connected(graph, equations)
    nodes = np.ascontiguousarray(np.where(np.isnan(graph.nodes), 0.0, graph.nodes), float)
    guesses = [nodes] if not restart or np.isfinite(graph.nodes).all() else []
    *others, nodes = guesses + (_fresh_starts(graph, equations, nodes) if restart else [])
    costs = [equations.form(start, free) for start in (*others, nodes)]
    if (best := int(np.argmin(np.nan_to_num(costs, nan=np.inf)))) < len(others):
        nodes = others[best]
        equations.form(nodes, free)
    nodes, cost, steps, converged = _descend(equations, nodes, free, costs[best], tolerance)
    if (loose := equations.loose_node()) is not None:
        raise InputError(
            f"the edges do not pin down vertex {graph.names[loose]}: it, and any vertices that "
            "hang on it, can slide or turn freely. Add edges, or information to those there."
        )
    nodes[:, 2] = wrap(nodes[:, 2])
    return Solution(replace(graph, nodes=nodes), equations.chi2, cost, steps, converged)


def _descend(
    equations: Equations, nodes: Floats, free: Floats, cost: float, tolerance: float
) -> tuple[Floats, float, int, bool]:
    """Gauss-Newton, with a step halved until it helps. `equations` are those at `nodes`."""
    last = 0.0
    for steps in range(1, MOST_STEPS + 1):
        step, promised = equations.step()
        for _ in range(20):
            if (reached := equations.form(nodes + step, free)) <= cost:
                break
            step /= 2
        else:
            equations.form(nodes, free)
            return nodes, cost, steps, promised <= tolerance * cost + 1e-9
        # Gains fall geometrically, so the last two foretell the next.
        next_gain = promised * promised / last if promised < min(last, 0.01 * cost) else promised
        nodes, cost, last = nodes + step, reached, promised
        if next_gain <= tolerance * cost + 1e-12:
            return nodes, cost, steps, True
    return nodes, cost, MOST_STEPS, False


def _fresh_starts(graph: PoseGraph, equations: Equations, nodes: Floats) -> list[Floats]:
    """Starts that owe nothing to the guess, and so to none of its local minima."""
    edges = graph.edges
    if edges.doubtful.any():
        trusting = replace(graph, edges=replace(edges, doubtful=np.zeros_like(edges.doubtful)))
        return [optimise(trusting, tolerance=1e-2).graph.nodes, _by_stages(graph, equations, nodes)]
    if graph.landmarks.any():
        return [_by_stages(graph, equations, nodes)]
    return [_chordal(equations, nodes, graph.free())]


def _by_stages(graph: PoseGraph, equations: Equations, nodes: Floats) -> Floats:
    """Sightings say nothing of headings, and doubtful edges may lie. So begin from the rest, and
    let those in by stages, as the robot met them: each stage then starts near its answer."""
    edges, free = graph.edges, graph.free()
    seen = graph.landmarks[edges.pairs[:, 1]]
    late = np.flatnonzero(seen | edges.doubtful)
    late = late[np.argsort(np.where(seen, edges.pairs[:, 0], edges.pairs.max(axis=1))[late])]
    trust = np.ones(len(seen))
    trust[late] = 1e-9  # just enough to place a landmark
    equations.weigh(trust)
    nodes = _chordal(equations, nodes, free)
    for stage in np.array_split(late, min(STAGES, len(late)) or 1):
        trust[stage] = 1
        equations.weigh(trust)
        nodes = _descend(equations, nodes, free, equations.form(nodes, free), 0.05)[0]
    return nodes


def _chordal(equations: Equations, nodes: Floats, free: Floats) -> Floats:
    """Headings from the measured turns alone, as unit vectors; then positions. Both are linear."""
    facing = np.column_stack([np.cos(nodes[:, 2]), np.sin(nodes[:, 2]), np.zeros(len(nodes))])
    equations.form(facing, free[:, 2:] * [1, 1, 0], chordal=True)
    facing += equations.step()[0]
    # Poses that only sightings join to the rest get no heading from this, and keep their guess.
    headings = np.arctan2(facing[:, 1], facing[:, 0])
    nodes = np.column_stack([nodes[:, :2], np.where(np.isnan(headings), nodes[:, 2], headings)])
    equations.form(nodes, free * [1, 1, 0])
    placed: Floats = nodes + equations.step()[0]
    return placed


def _check_connected(graph: PoseGraph, equations: Equations) -> None:
    if np.count_nonzero(np.diff(equations.pattern.starts) == 0) == 1:  # one root, so one piece
        return
    from scipy.sparse import coo_matrix, csgraph

    count, pairs = len(graph.nodes), graph.edges.pairs
    joins = coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    pieces, piece = csgraph.connected_components(joins, directed=False)
    held = graph.free()[:, 0] == 0
    if (adrift := ~np.isin(piece, piece[held])).any():
        raise InputError(
            f"the graph is in {pieces} pieces: no edges lead from vertex {graph.names[held][0]} to "
            f"vertex {graph.names[adrift][0]}. Join them, or FIX a vertex in each piece."
        )
