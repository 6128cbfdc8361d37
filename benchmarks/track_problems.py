"""The filtering jobs that track_speed.py times. Only NumPy is needed, so peers can share it."""

import json
import sys
import time
from types import SimpleNamespace

import numpy as np

DT, PARTICLES = 0.1, 100_000
NOISES, SWITCHING = (1, 100), np.array([[0.98, 0.02], [0.1, 0.9]])  # of the 2 models
WANDER = 0.1  # on a grid, the thing only wanders: by this variance a step
# Name: what is asked for, states, readings, series, steps, share of readings missing.
JOBS = {
    "filter": ("filter", 4, 2, 1, 20_000, 0),
    "smoother": ("smoother", 4, 2, 1, 20_000, 0),
    "filter, 10% missing": ("filter", 4, 2, 1, 20_000, 0.1),
    "smoother, 10% missing": ("smoother", 4, 2, 1, 20_000, 0.1),
    "1,000 series, 10% missing": ("many", 4, 2, 1000, 200, 0.1),
    "a step at a time": ("step", 4, 2, 1, 20_000, 0),
    "extended": ("extended", 5, 2, 1, 10_000, 0),
    "unscented": ("unscented", 5, 2, 1, 10_000, 0),
    "100,000 particles": ("particles", 4, 2, 1, 25, 0),
    "2 models": ("models", 4, 2, 1, 1000, 0),
    "500 cells": ("grid 500", 1, 1, 1, 1000, 0),
    "5,000 cells": ("grid 5000", 1, 1, 1, 100, 0),
}
for states, readings, steps in ((4, 2, 100), (1, 1, 20_000), (15, 5, 2000), (50, 10, 500)):
    for kind in ("filter", "smoother"):
        for missing in (0, 0.1):
            name = f"{kind}, {states} states, {steps} steps" + ", 10% missing" * bool(missing)
            JOBS[name] = kind, states, readings, 1, steps, missing


def problem(states, readings, series, steps, missing):
    """Constant velocity with 4 states, a coordinated turn with 5, and otherwise dense matrices."""
    random = np.random.default_rng(0)
    if states in (4, 5):
        F, Q, H = np.eye(states), 1e-4 * np.eye(states), np.eye(2, states)
        F[:4, :4] = np.kron([[1, DT], [0, 1]], np.eye(2))
        Q[:4, :4] = np.kron([[DT**3 / 3, DT**2 / 2], [DT**2 / 2, DT]], np.eye(2))
    else:
        F = 0.95 * np.linalg.qr(random.normal(size=(states, states)))[0]
        Q = np.atleast_2d(np.cov(random.normal(size=(states, 3 * states))))
        H = random.normal(size=(readings, states))
    x = random.multivariate_normal(np.zeros(states), Q, (series, steps))
    for t in range(1, steps):
        x[:, t] += x[:, t - 1] @ F.T
    mean = np.zeros(states)
    if states == 5:
        angle, mean = 0.2 * DT * np.arange(steps), np.array([0, 0, 10, 0, 0.2])
        x[0, :, :2] = 50 * np.c_[np.sin(angle), 1 - np.cos(angle)]
    z = x @ H.T + random.normal(size=(series, steps, readings))
    z[random.random((series, steps)) < missing] = np.nan  # whole rows, which every peer can skip
    z, R, P = z if series > 1 else z[0], np.eye(readings), 0.1 * np.eye(states)
    return SimpleNamespace(F=F, Q=Q, H=H, R=R, mean=mean, P=P, z=z, missing=missing)


def cells(kind):
    return np.linspace(-50, 50, int(kind.split()[1]))


def serve(libraries, names):
    """Print, for each job that a library can do, its least time a step and one of its beliefs."""
    results = {}
    for name in names or JOBS:
        kind, *sizes = JOBS[name]
        for library, prepare in libraries.items():
            if work := prepare(kind, problem(*sizes)):
                answer, times, end = work(), [], time.perf_counter() + 0.1
                while len(times) < 3 or time.perf_counter() < end:
                    began = time.perf_counter()
                    work()
                    times.append(time.perf_counter() - began)
                belief = np.concatenate([np.ravel(part) for part in answer]).tolist()
                microseconds = 1e6 * min(times) / sizes[2] / sizes[3]
                results.setdefault(name, {})[library] = microseconds, belief
    json.dump(results, sys.stdout)
