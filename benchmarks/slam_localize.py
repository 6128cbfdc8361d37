"""Localization from nowhere, on a log's second half against a map of its first.

Usage: slam_localize.py [NAME...]

Each trial runs for 25 m from a random scan. It passes if the robot is found, within 0.5 m of the
SLAM path, in under 10 m of travel, and from then on is within 0.1 m at the median. The trials
named "carried" are found first, then jump to that random scan with no sign in the odometry.
"""

import sys
from dataclasses import replace

import numpy as np
from harness import data_folder

from lastknown.formats.laser_logs import read_log
from lastknown.formats.ros_map import read_map
from lastknown.slam import Localizer, Start, map_scans
from lastknown.slam.occupancy import FREE, draw_map
from lastknown.slam.poses import between, compose

TRAVEL = 25.0
STRANGERS = 20  # starts on the map of another building


def trial(localizer, scans, truth, travel):
    """Whether it passed, metres to be found, median error; scans found, wrongly, and in region."""
    poses, covariances, states = map(np.array, zip(*map(localizer.add, scans), strict=True))
    misses, found = (poses - truth)[:, :2], states == "found"
    errors = np.hypot(*misses.T)
    right = found & (errors < 0.5)
    first = right.argmax()
    needed = travel[first] - travel[0] if right.any() else np.inf
    error = np.median(errors[first:])
    squares = np.einsum("ni,nij,nj->n", misses, np.linalg.inv(covariances[:, :2, :2]), misses)
    counts = found.sum(), (found & (errors > 1)).sum(), (found & (squares < 5.99)).sum()
    return needed < 10 and error < 0.1, needed, error, *counts


def carried(grid, scans, poses, later):
    """A localizer that has followed the log's first scans, and `later` made to follow on."""
    localizer = Localizer(grid, Start(*poses[0]))
    for scan in scans[:300]:
        localizer.add(scan)
    wheels = (compose(scan.odometry, between(later[0].odometry, s.odometry)) for s in later)
    return localizer, [replace(s, odometry=w) for s, w in zip(later, wheels, strict=True)]


def false_finds(scans, travel):
    grid, count = read_map(data_folder() / "robots/ros/mac_1st_floor_9_23.yaml"), 0
    for start in np.random.default_rng(0).uniform(0, travel[-1] - TRAVEL, STRANGERS):
        localizer = Localizer(grid)
        stretch = scans[slice(*np.searchsorted(travel, [start, start + TRAVEL]))]
        count += any(localizer.add(scan).state == "found" for scan in stretch)
    return count


def summarise(label, results):
    passed, needed, error, *counts = np.array(results, float).T
    found, wrong, covered = np.sum(counts, axis=1)
    print(
        f"{label}: {passed.sum():.0f} of {len(passed)} pass; median {np.median(needed):.1f} m to "
        f"find, then {np.median(error[needed < np.inf]):.3f} m off; of scans called found, "
        f"{wrong / found:.2%} are 1 m off and {covered / found:.0%} in their 95% region",
        flush=True,
    )


def main(name, trials=50):
    scans = read_log(next((data_folder() / "robots/logs").glob(f"{name}*.clf.bz2"))).scans
    mapping, half = map_scans(scans), len(scans) // 2
    poses, keys = mapping.poses, [key for key in mapping.key_scans if key < half]
    grid = draw_map([scans[key] for key in keys], poses[keys])
    travel = np.r_[0, np.cumsum(np.hypot(*np.diff(poses[:, :2], axis=0).T))]
    cells = ((poses[:, 1::-1] - grid.origin[1::-1]) / grid.resolution).astype(int)
    mapped = grid.cells[*np.clip(cells, 0, np.array(grid.cells.shape) - 1).T] == FREE
    last = np.searchsorted(travel, travel[-1] - TRAVEL)
    results = {"anywhere": [], "with 10 m of mapped floor ahead": [], "carried": []}
    for number, first in enumerate(np.random.default_rng(0).integers(half, last, trials)):
        ahead, end = np.searchsorted(travel, travel[first] + [10, TRAVEL])
        truth = poses[first:end], travel[first:end]
        results["anywhere"].append(trial(Localizer(grid, seed=number), scans[first:end], *truth))
        if mapped[first:ahead].mean() > 0.9:
            results["with 10 m of mapped floor ahead"].append(results["anywhere"][-1])
            results["carried"].append(trial(*carried(grid, scans, poses, scans[first:end]), *truth))
    for label, rows in results.items():
        summarise(f"{name}, {label}", rows)
    print(f"{name}, on another building's map: {false_finds(scans, travel)} of {STRANGERS} found")


if __name__ == "__main__":
    for log in sys.argv[1:] or ["intel", "fr079", "mit-csail", "mit-killian"]:
        main(log)
