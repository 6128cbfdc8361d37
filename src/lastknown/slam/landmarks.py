"""Landmark SLAM from odometry, ranges and bearings, with the landmarks known apart."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lastknown.errors import InputError
from lastknown.slam.equations import Edges
from lastknown.slam.graph import PoseGraph
from lastknown.slam.poses import ORIGIN, Pose, compose
from lastknown.track.checks import numbers


def landmark_graph(
    steps: ArrayLike,
    step_sigma: ArrayLike,
    sightings: ArrayLike,
    range_sigma: float,
    bearing_sigma: float,
    mount: Pose = ORIGIN,
    start: Pose = ORIGIN,
) -> PoseGraph:
    """A graph for `optimise`: the poses in order, then the landmarks by rising id.

    Args:
        steps: Rows of forward, left and turn, from each pose to the next.
        step_sigma: Their standard deviations: three numbers, or three for each step.
        sightings: Rows of pose number, landmark id, range and bearing from the sensor. Ids are
            numbers, or names, which rise alphabetically.
        mount: The sensor's pose on the robot.
        start: The first pose, which is held fixed.
    """
    steps = numbers(steps, "steps", missing=True)
    sightings = numbers(_numbered(sightings), "sightings", missing=True)
    if steps.shape[1:] != (3,) or sightings.shape[1:] != (4,):
        raise InputError("steps need three columns, and sightings four")
    if not (np.isfinite(steps).all() and np.isfinite(sightings).all()):
        raise InputError("steps and sightings must be finite; leave out what was not seen")
    if (sigmas := numbers(step_sigma, "step_sigma")).shape not in ((), (3,), (1, 3), steps.shape):
        raise InputError("step_sigma needs three numbers, or three for each step")
    sigmas = np.broadcast_to(sigmas, steps.shape)
    count, (pose, landmark, distance, bearing) = len(steps) + 1, sightings.T
    if not (np.r_[sigmas.ravel(), range_sigma, bearing_sigma, distance] > 0).all():
        raise InputError("every range and standard deviation must be more than zero")
    if not np.isin(pose, np.arange(count)).all():
        raise InputError(f"a sighting's pose must be a whole number from 0 to {count - 1}")
    ids, which = np.unique(landmark, return_inverse=True)
    x, y, _ = compose(mount, (distance * np.cos(bearing), distance * np.sin(bearing), 0))
    cos, sin, zero = np.cos(bearing + mount[2]), np.sin(bearing + mount[2]), np.zeros(len(x))
    along = np.column_stack([cos, sin, zero]) / range_sigma
    across = np.column_stack([-sin, cos, zero]) / (distance * bearing_sigma)[:, None]
    information = along[:, None] * along[..., None] + across[:, None] * across[..., None]
    chain = np.column_stack([np.arange(count - 1), np.arange(1, count)])
    edges = Edges.of(chain, steps, np.eye(3) / sigmas[:, None] ** 2) + Edges.of(
        np.column_stack([pose, count + which]), np.column_stack([x, y, zero]), information
    )
    nodes, names = np.full((count + len(ids), 3), np.nan), np.arange(count + len(ids))
    nodes[0] = start
    return PoseGraph(nodes, edges, names >= count, names == 0, names)


def _numbered(sightings: Any) -> Any:
    """With each landmark's name replaced by its place in alphabetical order."""
    if isinstance(sightings, np.ndarray) and sightings.dtype.kind in "fiu":
        return sightings
    rows = np.array(sightings, object)
    if rows.shape[1:] == (4,) and any(isinstance(name, str) for name in rows[:, 1]):
        if not all(isinstance(name, str) for name in rows[:, 1]):
            raise InputError("landmark ids must be all numbers or all names")
        with suppress(ValueError):  # numbers read from a file as text keep their own order
            return rows.astype(float)
        rows[:, 1] = np.unique(rows[:, 1], return_inverse=True)[1]
    return rows
