"""The peers' side of track_speed.py. Each keeps every mean and covariance, in double precision."""

import sys

import jax
import jax.numpy as jnp
import kalman
import kalman_py
import numpy as np
import simdkalman
from cuthbert.smc import particle_filter
from cuthbertlib.resampling import adaptive, systematic
from dynamax import nonlinear_gaussian_ssm as nonlinear
from filterpy import discrete_bayes
from filterpy.kalman import IMMEstimator, KalmanFilter
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother
from track_problems import DT, NOISES, PARTICLES, SWITCHING, WANDER, cells, serve
from turbo_ckf import TurboCKF

jax.config.update("jax_enable_x64", True)
LINEAR, ROW = ("filter", "smoother"), -10


def turn(x, dt=DT):
    half = x[4] * dt / 2
    sine, cosine = jnp.sin(half), jnp.cos(half)
    ux, uy, chord = x[2] * cosine - x[3] * sine, x[2] * sine + x[3] * cosine, dt * sine / half
    velocity = ux * cosine - uy * sine, ux * sine + uy * cosine
    return jnp.array([x[0] + chord * ux, x[1] + chord * uy, *velocity, x[4]])


def see(x):
    return x[:2]


def statsmodels(kind, p):
    def work():
        peer = KalmanSmoother(len(p.R), len(p.F), design=p.H, obs_cov=p.R, transition=p.F)
        peer["selection"], peer["state_cov"] = np.eye(len(p.F)), p.Q
        peer.bind(p.z)
        peer.initialize_known(p.mean, p.P)
        return peer

    def filtered():
        run = peer.filter()
        return run.filtered_state[:, ROW], run.filtered_state_cov[..., ROW]

    def smoothed():
        run = peer.smooth(smoother_output=3)  # the states and their covariances only
        return run.smoothed_state[:, ROW], run.smoothed_state_cov[..., ROW]

    peer = kind in LINEAR and work()
    return {"filter": filtered, "smoother": smoothed}.get(kind)


def turbo(kind, p):
    def work():
        means, covariances, _ = TurboCKF.batch_filter(p.mean, p.P, p.z, p.F, p.H, p.Q, p.R)
        if kind == "smoother":
            means, covariances = TurboCKF.rts_smooth(means, covariances, F, Q)
        return means[ROW], covariances[ROW]

    F, Q = (np.tile(matrix, (len(p.z), 1, 1)) for matrix in (p.F, p.Q))
    return kind in LINEAR and not p.missing and work


def kalmanpy(kind, p):
    if kind in LINEAR and not p.missing and len(p.F) < 15:
        peer, steps = kalman_py.KalmanFilter(p.F, p.H, p.Q, p.R, p.mean, p.P), ()
    elif kind == "extended":
        peer, steps = kalman_py.ExtendedKalmanFilter(turn, see, p.Q, p.R, p.mean, p.P), (DT,)
    elif kind == "unscented":
        peer, steps = kalman_py.UnscentedKalmanFilter(turn, see, p.Q, p.R, p.mean, p.P), (DT,)
    else:
        return None

    def work():
        run = peer.filter(p.z, *steps, backend="jax")
        run = peer.smooth(run) if kind == "smoother" else run
        return np.asarray(run.means)[ROW], np.asarray(run.covs)[ROW]

    return work


def dynamax(kind, p):
    if kind not in ("extended", "unscented"):
        return None
    model = nonlinear.ParamsNLGSSM(*map(jnp.array, (p.mean, p.P)), turn, p.Q, see, p.R)
    if kind == "extended":
        compiled = jax.jit(lambda z: nonlinear.extended_kalman_filter(model, z))
    else:
        spread = nonlinear.UKFHyperParams(alpha=1.0, beta=2, kappa=0)
        compiled = jax.jit(lambda z: nonlinear.unscented_kalman_filter(model, z, spread))

    def work():
        run = compiled(p.z)
        return np.asarray(run.filtered_means)[ROW], np.asarray(run.filtered_covariances)[ROW]

    return work


def simd(kind, p):
    def work():
        peer = simdkalman.KalmanFilter(p.F, p.Q, p.H, p.R)
        run = peer.compute(p.z, 0, p.mean, p.P, smoothed=False, filtered=True, observations=False)
        return run.filtered.states.mean[-1, ROW], run.filtered.states.cov[-1, ROW]

    return kind == "many" and work


def fast(kind, p):
    def work():
        peer = kalman.LinearKalmanFilter(4, 2)
        for name, value in zip("xPFQHR", (p.mean, p.P, p.F, p.Q, p.H, p.R), strict=True):
            setattr(peer, name, value.ravel().tolist())
        for row in rows:
            peer.update(row)
        return peer.x, peer.P

    rows = kind == "step" and p.z.tolist()
    return rows and work


def cuthbert(kind, p):
    if kind != "particles":
        return None
    first, noise = np.linalg.cholesky(p.P), np.linalg.cholesky(p.Q)
    peer = particle_filter.build_filter(
        lambda key: p.mean + first @ jax.random.normal(key, (4,)),
        lambda key, x, z: p.F @ x + noise @ jax.random.normal(key, (4,)),
        lambda before, x, z: -jnp.sum((z - x[:2]) ** 2) / 2,
        PARTICLES,
        adaptive.ess_decorator(systematic.resampling, 0.5),
    )

    def step(state, given):
        state = peer.filter_combine(state, peer.filter_prepare(given[0], key=given[1]))
        weights = jax.nn.softmax(state.log_weights)
        offsets = state.particles - (mean := weights @ state.particles)
        return state, (mean, offsets.T * weights @ offsets)

    @jax.jit
    def compiled(z):
        keys = jax.random.split(jax.random.key(0), len(z) + 1)
        state = peer.init_prepare(key=keys[0])._replace(model_inputs=z[0])
        return jax.lax.scan(step, state, (z, keys[1:]))[1]

    return lambda: [np.asarray(part)[-1] for part in compiled(p.z)]


def filterpy(kind, p):
    def models():
        each = [KalmanFilter(4, 2) for _ in NOISES]
        for one, scale in zip(each, NOISES, strict=True):
            one.x, one.P, one.F, one.Q, one.H, one.R = p.mean, p.P, p.F, scale * p.Q, p.H, p.R
        peer, kept = IMMEstimator(each, [0.5, 0.5], SWITCHING), []
        for row in p.z:
            if kept:
                peer.predict()
            peer.update(row)
            kept.append((peer.x_post, peer.P_post))
        return kept[-1]

    def grid():
        x, kept = cells(kind), []
        sigma = WANDER**0.5 / (x[1] - x[0])
        bell = np.exp(-((np.arange(-np.ceil(8 * sigma), np.ceil(8 * sigma) + 1) / sigma) ** 2) / 2)
        bell, chances = bell / bell.sum(), np.ones(len(x))
        for (z,) in p.z:
            chances = discrete_bayes.predict(chances, 0, bell)
            chances = discrete_bayes.update(np.exp(-((x - z) ** 2) / 2), chances)
            kept.append((mean := chances @ x, chances @ (x - mean) ** 2, chances))
        return kept[-1][:2]

    return {"models": models, "grid": grid}.get(kind.split()[0])


PEERS = {
    "statsmodels": statsmodels,
    "turbo-ckf": turbo,
    "kalman-py": kalmanpy,
    "dynamax": dynamax,
    "simdkalman": simd,
    "fast-kalman": fast,
    "cuthbert": cuthbert,
    "filterpy": filterpy,
}
serve(PEERS, sys.argv[1:])
