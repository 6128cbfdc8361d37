"""Poses in the plane: (x, y, heading), in metres and radians anticlockwise.

Each function takes three numbers, or three arrays of them (an array of poses, transposed).
"""

from typing import Any

import numpy as np

from lastknown.track.gaussian import wrap

Pose = tuple[float, float, float]
ORIGIN: Pose = (0.0, 0.0, 0.0)


def compose(frame: Any, local: Any) -> tuple[Any, Any, Any]:
    """Where `local`, given in `frame`, lies in the frame that `frame` is given in."""
    cos, sin = np.cos(frame[2]), np.sin(frame[2])
    x, y = cos * local[0] - sin * local[1], sin * local[0] + cos * local[1]
    return frame[0] + x, frame[1] + y, wrap(frame[2] + local[2])


def between(frame: Any, pose: Any) -> tuple[Any, Any, Any]:
    """`pose` as seen from `frame`."""
    cos, sin = np.cos(frame[2]), np.sin(frame[2])
    x, y = pose[0] - frame[0], pose[1] - frame[1]
    return cos * x + sin * y, cos * y - sin * x, wrap(pose[2] - frame[2])


def as_pose(values: Any) -> Pose:
    """Kernels are compiled for a tuple of floats."""
    return float(values[0]), float(values[1]), float(values[2])
