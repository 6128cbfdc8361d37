"""Public functions that have no peer's benchmark, on a small input and on a large one.

python benchmarks/functions.py [search] [tracking] [everyday] [robots]

The first call compiles whatever the functions above it have not.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
os.environ["NUMBA_CACHE_DIR"] = SCRATCH.name  # Numba reads this on import

import numpy as np  # noqa: E402
from harness import LASTKNOWN, machine, median_seconds, run  # noqa: E402

import lastknown  # noqa: E402
from lastknown import odds, slam, track  # noqa: E402

rng = np.random.default_rng(0)


def search(particles):
    path = FOLDER / f"{particles}.yaml"
    run([*LASTKNOWN, "new", path])
    path.write_text(path.read_text() + f"particles: {particles}\n")
    load = partial(lastknown.load, path)
    yield "load", load
    yield "case.belief", lambda: load().belief()
    yield "case.origin", lambda: load().origin()
    belief = load().belief()

    def fresh():  # a belief keeps its map
        return replace(belief, snapshot=replace(belief.snapshot))

    yield "belief.region", lambda: fresh().region(0.9)
    yield "belief.to_dict", lambda: fresh().to_dict()
    for kind in ("png", "geojson", "tif", "csv"):
        yield f"belief.save, {kind}", lambda kind=kind: fresh().save(FOLDER / f"map.{kind}")
    yield "case.plan", lambda: load().plan()
    plan = load().plan()
    for kind in ("png", "gpx", "kml", "zip"):
        yield f"plan.save, {kind}", partial(plan.save, FOLDER / f"plan.{kind}")


def tracking(steps):
    path = rng.normal(0, 0.1, (steps, 2)).cumsum(axis=0).cumsum(axis=0)
    seen, prior = path + rng.normal(0, 1, path.shape), track.Gaussian([0, 0, 0, 0], 10)
    model = track.Model(track.constant_velocity(0.1), track.position(1))
    yield "track.kalman_filter", partial(track.kalman_filter, model, prior, seen)
    filtered = track.kalman_filter(model, prior, seen)
    yield "track.consistency", partial(track.consistency, filtered)
    yield "track.forecast", partial(track.forecast, model, prior, np.arange(1, steps))
    yield "track.intercept", partial(track.intercept, model, prior, [90, 0], 1, steps=steps)
    yield "track.fit_noise", partial(track.fit_noise, model, prior, seen)
    scans = [[each, *rng.uniform(0, 1e5, (5, 2))] for each in seen]
    newcomer = track.Gaussian([0, 0, 0, 0], [1e10, 1e10, 100, 100])
    yield "track.follow", partial(track.follow, model, newcomer, scans, area=1e10, clutter=5)


def everyday(count):
    results, totals = rng.random(count) < 0.5, rng.lognormal(4, 1, count)
    yield "odds.diagnose", lambda: odds.diagnose("1%", "45/50", "9%", results=results).interval
    logs = -rng.exponential(size=(count, 3))
    yield "odds.weigh", lambda: odds.weigh(["a", "b", "c"], log_likelihoods=logs).posteriors
    yield "odds.rate", lambda: odds.rate(count // 10, count).interval
    yield "odds.forecast", lambda: odds.forecast(30, totals, seen="at-random").interval
    concepts = {f"{k}": range(k % 50, 50 + k % 97) for k in range(count)}
    yield "odds.generalise", lambda: odds.generalise([49], concepts).predictions


def robots(count):
    steps = rng.normal([1, 0, 0], 0.01, (count, 3))
    pose = np.arange(count)
    ahead = 10 - pose % 10  # a landmark stands beside every tenth pose
    sightings = np.c_[pose, pose // 10, np.hypot(ahead, 3), np.arctan2(3, ahead)]
    graph = partial(slam.landmark_graph, steps, [0.01] * 3, sightings, 0.1, 0.01)
    yield "slam.landmark_graph", graph
    yield "slam.optimise, with covariances", lambda: slam.optimise(graph()).covariances


SIZES = {
    search: (100_000, 1_000_000),
    tracking: (100, 10_000),
    everyday: (100, 100_000),
    robots: (100, 10_000),
}

if __name__ == "__main__":
    print(machine())
    for group, sizes in SIZES.items():
        if sys.argv[1:] and group.__name__ not in sys.argv:
            continue
        print(f"| {group.__name__} | first call, s | {sizes[0]:,}, ms | {sizes[1]:,}, ms |")
        for (name, small), (_, large) in zip(*map(group, sizes), strict=True):
            began = time.perf_counter()
            small()
            first = time.perf_counter() - began
            times = (f"{1000 * median_seconds(work, 3):,.1f}" for work in (small, large))
            print(f"| `{name}` | {first:.1f} | {' | '.join(times)} |", flush=True)
