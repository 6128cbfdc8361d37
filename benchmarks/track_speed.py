"""The filters beside the fastest peers, in microseconds a step. Jobs may be named as arguments.

With none named, it also times the first call and the command.
"""

import json
import sys
import tempfile
from math import cos, sin

import harness
import numpy as np
from track_problems import DT, NOISES, PARTICLES, SWITCHING, WANDER, cells, serve

from lastknown import track

PEERS = "statsmodels turbo-ckf kalman-py[jax] dynamax simdkalman fast-kalman cuthbert filterpy"
FIRST_CALL = """
import time; began = time.perf_counter()
from lastknown.track import *
kalman_filter(LinearModel(1, 1, 1, 1), Gaussian(0, 1), [1, 2])
print(f"{time.perf_counter() - began:.2f} s")
"""


def turn(x, dt):
    """Written as a user would, with no Jacobian."""
    half = x[4] * dt / 2
    sine, cosine = sin(half), cos(half)
    ux, uy, chord = x[2] * cosine - x[3] * sine, x[2] * sine + x[3] * cosine, dt * sine / half
    velocity = ux * cosine - uy * sine, ux * sine + uy * cosine
    return x[0] + chord * ux, x[1] + chord * uy, velocity[0], velocity[1], x[4]


def ours(kind, p):
    motion = track.Motion(turn if len(p.F) == 5 else p.F, p.Q)
    problem = track.Model(motion, track.Sensor(p.H, p.R)), track.Gaussian(p.mean, p.P)
    rows = p.z.tolist()

    def stepped():
        online = track.KalmanFilter(*problem)
        for row in rows:
            online.step(row)
        return online.mean, online.covariance

    def particles():
        run = track.particle_filter(*problem, p.z, particles=PARTICLES)
        return run.means[-1], run.covariances[-1]

    def models():
        each = [track.LinearModel(p.F, scale * p.Q, p.H, p.R) for scale in NOISES]
        run = track.multiple_model_filter(each, problem[1], p.z, switching=SWITCHING)
        return run.means[-1], run.covariances[-1]

    def grid():
        run = track.grid_filter(track.LinearModel(1, WANDER, 1, 1), None, p.z, axes=cells(kind))
        return run.means[-1], run.covariances[-1]

    def whole():
        name = {"smoother": "kalman_smoother", "filter": "kalman_filter", "many": "kalman_filter"}
        run = getattr(track, name.get(kind, f"{kind}_filter"))(*problem, p.z, dt=DT)
        row = (-1, -10) if kind == "many" else -10
        return run.means[row], run.covariances[row]

    special = {"step": stepped, "particles": particles, "models": models, "grid": grid}
    return special.get(kind.split()[0], whole)


def compare(names):
    peers = [harness.peer_python("filters", *PEERS.split()), harness.HERE / "track_peers.py"]
    theirs, mine = (
        json.loads(harness.run([*command, *names], OPENBLAS_NUM_THREADS="1").output)
        for command in (peers, [sys.executable, __file__, "ours"])
    )
    print(harness.machine())
    for name, times in theirs.items():
        ((time, belief),) = mine[name].values()
        ranked = sorted(times.items(), key=lambda item: item[1][0])
        fastest, answer = ranked[0][1]
        others = ", ".join(f"{peer} {result[0]:.3g}" for peer, result in ranked)
        gap = np.abs(np.subtract(belief, answer)).max()
        print(f"{name:46} {time:8.3g} {fastest / time:5.1f}x  differs by {gap:.0e}  {others}")


def first_calls():
    with tempfile.TemporaryDirectory() as cache:
        for state in ("cold", "cached"):
            first = harness.run([sys.executable, "-c", FIRST_CALL], NUMBA_CACHE_DIR=cache)
            print(f"first call, {state}: {first.output.strip()}")
    data = harness.data_folder()
    for name in ("tracks/gpsbabel_track.nmea", "tracking/SolentAIS_20160112_130211.csv"):
        command = [*harness.LASTKNOWN, "track", data / name, "--timezone", "UTC"]
        print(f"lastknown track {name}: {harness.median_run(command).seconds:.1f} s")


if sys.argv[1:2] == ["ours"]:
    serve({"lastknown": ours}, sys.argv[2:])
elif sys.argv[1:]:
    compare(sys.argv[1:])
else:
    compare([])
    first_calls()
