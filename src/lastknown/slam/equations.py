"""The normal equations of a pose graph.

An edge from a to b that measures z has the error e = z⁻¹ a⁻¹ b, as in g2o, and costs eᵀ Ω e. A
landmark is a pose about whose heading the edges say nothing, so one kind of edge serves both.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lastknown.arrays import Bools, Floats, Ints
from lastknown.jit import helper, kernel
from lastknown.slam import cholesky
from lastknown.slam.blocks import Block, Vector, add, apply, load, times_transpose

# A doubtful edge has its full weight up to this chi², the 99th percentile for three degrees of
# freedom, and then fades (dynamic covariance scaling: Agarwal et al. 2013).
TRUSTED_CHI2 = 11.3


@dataclass(frozen=True)
class Edges:
    pairs: Ints  # (edges, 2): from and to
    measured: Floats  # (edges, 3): the second as seen from the first
    information: Floats  # (edges, 3, 3)
    doubtful: Bools  # those that may be wrong altogether

    @classmethod
    def of(
        cls, pairs: ArrayLike, measured: ArrayLike, information: ArrayLike, doubtful: bool = False
    ) -> "Edges":
        """`information` is one matrix for each edge, or one for all."""
        pairs = np.asarray(pairs, np.int64).reshape(-1, 2)
        return cls(
            pairs,
            np.asarray(measured, float).reshape(len(pairs), 3),
            np.broadcast_to(np.asarray(information, float), (len(pairs), 3, 3)).copy(),
            np.full(len(pairs), doubtful),
        )

    def __getitem__(self, chosen: Bools) -> "Edges":
        return Edges(*(column[chosen] for column in vars(self).values()))

    def __add__(self, other: "Edges") -> "Edges":
        return Edges.joined([self, other])

    @classmethod
    def joined(cls, parts: list["Edges"]) -> "Edges":
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))


class Equations:
    """The linear system of some edges, which can be formed and solved at any estimate."""

    def __init__(self, count: int, edges: Edges) -> None:
        self.pattern = cholesky.analyse(count, edges.pairs)
        self.blocks, self.gradient = self.pattern.zeros(), np.zeros((count, 3))
        self.chi2 = np.zeros(len(edges.pairs))  # of each edge, at the last estimate
        turn = edges.measured[:, 2]
        self._edges = (
            np.ascontiguousarray(edges.pairs, np.int64),
            np.column_stack([edges.measured, np.cos(turn), np.sin(turn)]),
            np.ascontiguousarray(edges.doubtful, bool),
        )
        self._stated = self._information = np.require(edges.information.reshape(-1, 9), float, "C")

    def weigh(self, trust: Floats) -> None:
        """Scale each edge's stated information."""
        self._information = self._stated * trust[:, None]

    def form(self, nodes: Floats, free: Floats, chordal: bool = False) -> float:
        """Linearise at `nodes`, and return the cost. `free` is 0 for a value that is held, else 1.

        With `chordal`, each node is instead the cosine and sine of its heading, and only the
        measured turns count. That problem is linear.
        """
        self.blocks.fill(0)
        self.gradient.fill(0)
        rank, _, _, slots = self.pattern
        edges, results = (*self._edges, self._information), (self.blocks, self.gradient, self.chi2)
        return _form(nodes, free, *edges, rank, slots, chordal, *results)

    def step(self) -> tuple[Floats, float]:
        """The Gauss-Newton step, and the fall in cost that it promises."""
        rank, starts, rows, _ = self.pattern
        step, diagonal = -self.gradient, self.blocks[len(rows) :, ::4]
        before = diagonal.copy()
        cholesky.factorise(starts, rows, self.blocks)
        self._pivots = before, diagonal.copy()
        cholesky.solve(starts, rows, self.blocks, step)
        return step.take(rank, axis=0), -float(np.einsum("ij,ij", step, self.gradient))

    def loose_node(self) -> int | None:
        """The first node whose pivot vanished in the last step, if the system was singular."""
        with np.errstate(invalid="ignore"):
            growth = np.multiply(*self._pivots)
        loose = np.flatnonzero(~((growth > 0) & (growth < 1e14)))
        return int(np.argmax(self.pattern.rank == loose[0] // 3)) if len(loose) else None

    def covariances(self) -> Floats:
        rank, _, rows, _ = self.pattern
        return self._inverse()[len(rows) + rank]

    def falls_without(self, nodes: Floats, free: Floats) -> Floats:
        """How far chi² would fall from its least, at `nodes`, if each edge were left out.

        To first order that is eᵀ Ω (I − J P Jᵀ Ω)⁻¹ e, with P the covariance of the edge's ends.
        """
        self.form(nodes, free)
        (rank, _, rows, slots), inverse = self.pattern, self._inverse()
        errors, jacobians = _errors_and_jacobians(nodes, free, *self._edges[:2])
        ranks, each = rank[self._edges[0]], np.arange(len(errors))
        later = ranks.argmax(axis=1)  # only the lower triangle is kept
        cross = jacobians[each, later] @ inverse[slots] @ jacobians[each, 1 - later].swapaxes(1, 2)
        own = jacobians @ inverse[len(rows) + ranks] @ jacobians.swapaxes(2, 3)
        information = self._information.reshape(-1, 3, 3)
        explained = (own.sum(axis=1) + cross + cross.swapaxes(1, 2)) @ information
        # Nothing checks an edge that is in no loop, which would leave this singular.
        left_out = np.linalg.solve(1.0001 * np.eye(3) - explained, errors[..., None])
        falls: Floats = (errors[:, None] @ information @ left_out).ravel()
        return falls

    def _inverse(self) -> Floats:
        _, starts, rows, _ = self.pattern
        inverse = self.pattern.zeros()
        cholesky.factorise(starts, rows, self.blocks)
        cholesky.invert_on_pattern(starts, rows, self.blocks, inverse)
        return inverse.reshape(-1, 3, 3)


@helper
def _linearise(
    nodes: Floats, facing: Floats, a: int, b: int, measured: Floats, edge: int, chordal: bool
) -> tuple[Vector, Block, Block]:
    """The error, and its transposed Jacobians for the two ends."""
    cos_z, sin_z = measured[edge, 3], measured[edge, 4]
    if chordal:
        cos, sin, x, y = 1.0, 0.0, 0.0, 0.0
        error = (
            nodes[b, 0] - cos_z * nodes[a, 0] + sin_z * nodes[a, 1],
            nodes[b, 1] - sin_z * nodes[a, 0] - cos_z * nodes[a, 1],
            0.0,
        )
        first = -cos_z, -sin_z, 0.0, sin_z, -cos_z, 0.0, 0.0, 0.0, 0.0
    else:
        cos = facing[a, 0] * cos_z - facing[a, 1] * sin_z
        sin = facing[a, 1] * cos_z + facing[a, 0] * sin_z
        east, north = nodes[b, 0] - nodes[a, 0], nodes[b, 1] - nodes[a, 1]
        x, y = cos * east + sin * north, cos * north - sin * east
        turn = nodes[b, 2] - nodes[a, 2] - measured[edge, 2]
        error = (
            x - cos_z * measured[edge, 0] - sin_z * measured[edge, 1],
            y - cos_z * measured[edge, 1] + sin_z * measured[edge, 0],
            turn - 2 * np.pi * np.floor(turn / (2 * np.pi) + 0.5),
        )
        first = -cos, sin, 0.0, -sin, -cos, 0.0, y, -x, -1.0
    return error, first, (cos, -sin, 0.0, sin, cos, 0.0, 0.0, 0.0, 1.0)


@helper
def _hold(j: Block, free: Floats, node: int) -> Block:
    x, y, h = free[node, 0], free[node, 1], free[node, 2]
    return x * j[0], x * j[1], x * j[2], y * j[3], y * j[4], y * j[5], h * j[6], h * j[7], h * j[8]


@kernel
def _errors_and_jacobians(
    nodes: Floats, free: Floats, pairs: Ints, measured: Floats
) -> tuple[Floats, Floats]:
    errors, jacobians = np.empty((len(pairs), 3)), np.empty((len(pairs), 2, 3, 3))
    facing = np.empty((len(nodes), 2))
    for node in range(len(nodes)):
        facing[node, 0], facing[node, 1] = np.cos(nodes[node, 2]), np.sin(nodes[node, 2])
    for edge in range(len(pairs)):
        a, b = pairs[edge, 0], pairs[edge, 1]
        error, first, second = _linearise(nodes, facing, a, b, measured, edge, False)
        first, second = _hold(first, free, a), _hold(second, free, b)
        errors[edge, 0], errors[edge, 1], errors[edge, 2] = error
        for i in range(9):
            jacobians[edge, 0, i % 3, i // 3] = first[i]
            jacobians[edge, 1, i % 3, i // 3] = second[i]
    return errors, jacobians


@kernel
def _form(
    nodes: Floats,
    free: Floats,
    pairs: Ints,
    measured: Floats,
    doubtful: Bools,
    information: Floats,
    rank: Ints,
    slots: Ints,
    chordal: bool,
    blocks: Floats,
    gradient: Floats,
    chi2: Floats,
) -> float:
    diagonal, cost = len(blocks) - len(nodes), 0.0
    facing = np.empty((len(nodes), 2))
    for node in range(len(nodes)):
        facing[node, 0], facing[node, 1] = np.cos(nodes[node, 2]), np.sin(nodes[node, 2])
        for i in range(3):
            blocks[diagonal + rank[node], 4 * i] = 1 - free[node, i]
    for edge in range(len(pairs)):
        a, b = pairs[edge, 0], pairs[edge, 1]
        error, first, second = _linearise(nodes, facing, a, b, measured, edge, chordal)
        first, second = _hold(first, free, a), _hold(second, free, b)
        omega = load(information, edge)
        if chordal:
            omega = omega[8], 0.0, 0.0, 0.0, omega[8], 0.0, 0.0, 0.0, 0.0
        pull = apply(omega, error)
        chi2[edge] = misfit = pull[0] * error[0] + pull[1] * error[1] + pull[2] * error[2]
        weight = 1.0
        if doubtful[edge] and misfit > TRUSTED_CHI2:
            scale = 2 * TRUSTED_CHI2 / (TRUSTED_CHI2 + misfit)
            weight, misfit = scale * scale, TRUSTED_CHI2 * (3 - 2 * scale)
        cost += misfit
        a, b = rank[a], rank[b]
        if a < b:  # only the lower triangle is kept
            a, b, first, second = b, a, second, first
        weighted = times_transpose(first, omega)
        add(blocks, diagonal + a, times_transpose(weighted, first), weight)
        add(blocks, slots[edge], times_transpose(weighted, second), weight)
        add(blocks, diagonal + b, times_transpose(times_transpose(second, omega), second), weight)
        add(gradient, a, apply(first, pull), weight)
        add(gradient, b, apply(second, pull), weight)
    return cost
