"""Mean error on the reference relations of four public logs, by Cartographer's convention."""

import numpy as np
from harness import data_folder

from lastknown.formats.laser_logs import read_log
from lastknown.slam import map_scans
from lastknown.slam.poses import ORIGIN, between, compose

LOGS = data_folder() / "robots/logs"
LONG = 30  # seconds


def errors(name, relations, odometry):
    """Metres and degrees, for each relation."""
    mapping = map_scans(read_log(next(LOGS.glob(f"{name}*.bz2")), odometry=odometry).scans)
    order = np.argsort(mapping.times)
    ends = order[np.searchsorted(mapping.times[order], relations[:, :2].T - 1e-4)]
    moves = between(mapping.poses[ends[0]].T, mapping.poses[ends[1]].T)
    x, y, turn = compose(moves, between(relations[:, [2, 3, 7]].T, ORIGIN))
    return np.array([np.hypot(x, y), np.degrees(np.abs(turn))])


print("| log | all | long | with no odometry |")
for name in ("intel", "fr079", "mit-csail", "mit-killian"):
    relations = np.loadtxt(LOGS / f"{name}.relations")
    each, long = errors(name, relations, True), np.ptp(relations[:, :2], axis=1) > LONG
    cells = ["{:.4f} m, {:.2f}°".format(*part.mean(axis=1)) for part in (each, each[:, long])]
    print(f"| {name} | {' | '.join(cells)} | {errors(name, relations, False)[0].mean():.4f} m |")
