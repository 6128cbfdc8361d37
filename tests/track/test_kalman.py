"""The Kalman filters against statsmodels, against closed forms and against each other."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from lastknown import track
from lastknown.errors import InputError
from lastknown.track import Gaussian, LinearModel, Model, Motion, Sensor


def reference(F, Q, H, R, prior, observations, pushes=None):
    n = len(prior.mean)
    peer = KalmanSmoother(observations.shape[1], n, tolerance=0)
    peer.bind(np.ascontiguousarray(observations))
    for name, matrix in {"transition": F, "state_cov": Q, "design": H, "obs_cov": R}.items():
        peer[name] = np.moveaxis(matrix, 0, -1) if matrix.ndim == 3 else matrix
    peer["selection"] = np.eye(n)
    if pushes is not None:
        peer["state_intercept"] = pushes.T
    peer.initialize_known(prior.mean, prior.covariance)
    return peer.smooth()


def assert_matches(peer, model, prior, observations, **options):
    filtered = track.kalman_filter(model, prior, observations, **options)
    smoothed = track.kalman_smoother(model, prior, observations, **options)
    assert_allclose(filtered.means, peer.filtered_state.T, atol=1e-9)
    assert_allclose(filtered.covariances, peer.filtered_state_cov.T, atol=1e-9)
    assert_allclose(smoothed.means, peer.smoothed_state.T, atol=1e-9)
    assert_allclose(smoothed.covariances, peer.smoothed_state_cov.T, atol=1e-9)
    assert filtered.log_likelihood == smoothed.log_likelihood == pytest.approx(peer.llf)


def assert_same(one, other, tolerance=1e-9):
    assert_allclose(one.means, other.means, atol=tolerance)
    assert_allclose(one.covariances, other.covariances, atol=tolerance)
    assert_allclose(one.log_likelihood, other.log_likelihood, atol=10 * tolerance)


@pytest.mark.parametrize(
    "sizes",
    [(1, 1, 40, 0.2), (4, 3, 40, 0.3), (2, 7, 40, 0.3), (4, 3, 1, 0), (4, 2, 2500, 0.002),
     (15, 5, 600, 0.001), (27, 9, 20, 0.2)],
)  # fmt: skip
def test_filter_and_smoother_match_statsmodels(problem, sizes):
    matrices, prior, observations = problem(*sizes)
    peer = reference(*matrices, prior, observations)
    assert_matches(peer, LinearModel(*matrices), prior, observations)


def test_irregular_steps_apply_to_the_step_before_each_observation(problem):
    _, prior, observations = problem(2, 1)
    times = np.cumsum(np.random.default_rng(1).choice([0, 0.1, 1, 7], 40))
    dts = np.r_[np.diff(times), 1]
    F = np.array([[[1, dt], [0, 1]] for dt in dts])
    Q = 0.25 * np.array([[[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]] for dt in dts])
    H, R = np.eye(1, 2), np.eye(1)
    peer = reference(F, Q, H, R, prior, observations)
    built_in = Model(track.constant_velocity(0.5, axes=1), track.position(1, axes=1))
    assert_matches(peer, built_in, prior, observations, times=times)
    stamps = np.datetime64("2024-01-01") + np.round(1000 * times).astype("timedelta64[ms]")
    assert_matches(peer, built_in, prior, observations, times=stamps)
    assert_matches(peer, LinearModel(*np.roll([F, Q], 1, axis=1), H, R), prior, observations)
    own = LinearModel(
        lambda dt: [[1, dt], [0, 1]],
        lambda dt: [[dt**3 / 12, dt**2 / 8], [dt**2 / 8, dt / 4]],
        H,
        R,
    )
    assert_matches(peer, own, prior, observations, times=times)


def test_controls_and_their_noise(problem):
    (F, Q, H, R), prior, observations = problem()
    random = np.random.default_rng(2)
    B, controls, doubts = random.normal(size=(4, 2)), random.normal(size=(40, 2)), [0.5, 2]
    pushes = np.roll(controls @ B.T, -1, axis=0)
    peer = reference(F, Q + B * doubts @ B.T, H, R, prior, observations, pushes)
    model = Model(Motion(F, Q, steering=B, control_noise=doubts), Sensor(H, R))
    assert_matches(peer, model, prior, observations, controls=controls)


def test_sensors_at_different_rates_equal_one_wide_sensor(problem):
    _, prior, observations = problem(4, 4, missing=0)
    observations[np.arange(40) % 5 > 0, :2] = np.nan
    motion = track.constant_velocity(1)
    apart = Model(motion, track.position(2), track.velocity(0.5))
    joined = Model(motion, Sensor(np.eye(4), [4, 4, 0.25, 0.25]))
    assert_same(*(track.kalman_smoother(model, prior, observations) for model in (apart, joined)))


def test_many_series_equal_each_alone(problem):
    observations = np.array([problem(4, 2, seed=seed)[2] for seed in range(3)])
    model, random = Model(track.constant_velocity(1), track.position(1)), np.random.default_rng(0)
    priors = Gaussian(random.normal(size=(3, 4)), np.eye(4) * [[[1]], [[2]], [[3]]])
    for times in (np.tile(np.arange(40.0), (3, 1)), random.random((3, 40)).cumsum(axis=1)):
        for shared in (False, True):
            given = times[0] if shared else times
            whole = track.kalman_smoother(model, priors, observations, times=given)
            for k in range(3):
                prior = Gaussian(priors.mean[k], priors.covariance[k])
                one = track.kalman_smoother(
                    model, prior, observations[k], times=times[k * (not shared)]
                )
                assert_allclose(whole.means[k], one.means)
                assert_allclose(whole.covariances[k], one.covariances)
                assert whole.log_likelihood[k] == pytest.approx(one.log_likelihood)


def test_every_filter_agrees_on_a_linear_problem_written_as_functions(problem):
    _, prior, observations = problem(2, 2, steps=12)
    F, B, H = (
        np.array([[0.9, 0.2], [-0.1, 0.8]]),
        np.array([[1], [0.5]]),
        np.array([[1, 0], [1, 1]]),
    )
    Q, R = np.array([[0.5, 0.2], [0.2, 0.4]]), np.array([[1, 0.3], [0.3, 2]])
    options = {"controls": np.sin(np.arange(12))}
    linear = LinearModel(F, Q, H, R, B), prior, observations

    def move(x, dt, u):
        return 0.9 * x[0] + 0.2 * x[1] + u[0], -0.1 * x[0] + 0.8 * x[1] + 0.5 * u[0]

    sensor = Sensor(lambda x: np.array([x[0], x[0] + x[1]]), R)
    curved = Model(Motion(move, Q, controls=1), sensor), prior, observations
    exact, smooth = (
        track.kalman_filter(*linear, **options),
        track.kalman_smoother(*linear, **options),
    )
    axes = [np.linspace(-8, 8, 161)] * 2
    for form in (linear, curved):
        assert_same(track.extended_filter(*form, **options), exact)
        assert_same(track.unscented_filter(*form, **options), exact)
        assert_same(track.extended_smoother(*form, **options), smooth)
        assert_same(track.unscented_smoother(*form, **options), smooth)
        assert_same(track.particle_filter(*form, particles=100_000, **options), exact, 0.02)
        assert_same(track.grid_filter(*form, axes=axes, **options), exact, 0.005)
    assert_same(
        track.multiple_model_filter([linear[0]] * 3, *linear[1:], dwell=4, **options), exact
    )

    noisy = Model(Motion(move, Q, control_noise=0.7), sensor), prior, observations
    exact = track.kalman_smoother(
        LinearModel(F, Q + 0.7 * B @ B.T, H, R, B), *linear[1:], **options
    )
    assert_same(track.extended_smoother(*noisy, **options), exact)
    assert_same(track.unscented_smoother(*noisy, **options), exact)
    assert_allclose(
        track.particle_filter(*noisy, **options).last.covariance, exact.last.covariance, atol=0.04
    )


@pytest.mark.parametrize(
    "form", [list, tuple, np.array, np.ma.masked_invalid, lambda z: z[:, None]]
)
def test_a_step_at_a_time_equals_the_whole_series(problem, form):
    matrices, prior, observations = problem(4, 2)
    model = LinearModel(*matrices)
    whole, online = (
        track.kalman_filter(model, prior, observations),
        track.KalmanFilter(model, prior),
    )
    for t, row in enumerate(observations):
        online.step(form(row))
        assert_allclose(online.mean, whole.means[t])
        assert_allclose(online.covariance, whole.covariances[t])
        assert_allclose(online.innovations, whole.innovations[t])
    assert online.log_likelihood == pytest.approx(whole.log_likelihood)


def test_a_copy_or_a_refused_step_leaves_a_filter_alone(problem):
    matrices, prior, _ = problem(4, 2)
    online = track.KalmanFilter(LinearModel(*matrices), prior)
    online.step([1, 2])
    online.step([1, 2])
    mean = online.mean
    for twin in (copy.copy(online), copy.deepcopy(online)):
        twin.step([5, 5])
        assert (twin.mean != mean).all()
    for bad in ([1], 1.0, [1, 2, 3], np.ones(3), [np.inf, 0], "ab"):
        with pytest.raises(InputError, match="observation"):
            online.step(bad)
    with pytest.raises(InputError, match="plain number"):
        track.KalmanFilter(online.model, prior).predict(None)
    with pytest.raises(InputError, match="steps vary"):
        online.step([1, 2], dt=2)
    assert (online.mean == mean).all()


def test_the_gate_treats_an_outlier_as_missing(simulate):
    model, _, observations = simulate(np.eye(2), np.eye(2), np.eye(2), np.eye(2), 200)
    spoilt, prior = observations.copy(), Gaussian([0, 0], 10)
    spoilt[50], observations[50] = 1e4, np.nan
    gated = track.kalman_smoother(model, prior, spoilt, gate=0.999999)
    assert np.flatnonzero(gated.rejected).tolist() == [50]
    assert_allclose(gated.means, track.kalman_smoother(model, prior, observations).means)


def test_a_forecast_follows_the_closed_form():
    model = Model(track.constant_velocity(2, axes=1), track.position(1, axes=1))
    ahead = track.forecast(model, Gaussian([1, 3], [4, 9]), [2, 10])
    assert_allclose(ahead.means[:, 0], [7, 31])
    assert_allclose(ahead.covariances[:, 0, 0], [4 + 9 * t**2 + 4 * t**3 / 3 for t in (2, 10)])


def test_a_fixed_model_is_forecast_in_whole_steps():
    model, belief = LinearModel(1, 2, 1, 1, B=1), Gaussian(0, 1)
    ahead = track.forecast(model, belief, [1, 5], controls=[1, 10], dt=0.5)
    assert_allclose([ahead.means[:, 0], ahead.covariances[:, 0, 0]], [[2, 82], [5, 21]])
    with pytest.raises(InputError, match="multiples of dt"):
        track.forecast(model, belief, [0.3], controls=[1])


I2, PRIOR, DATA = np.eye(2), Gaussian([0, 0], 1), np.ones((5, 2))
PLAIN = LinearModel(I2, 1, I2, 1)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: LinearModel(np.ones((2, 3)), 1, I2, 1), r"F has shape \(2, 3\)"),
        (lambda: LinearModel(I2, np.eye(3), I2, 1), r"Q has shape \(3, 3\)"),
        (lambda: LinearModel(I2, 1, np.eye(3), 1), "H has 3 columns"),
        (lambda: LinearModel(I2, 1, I2, [[1, 2], [2, 1]]), "R is not a covariance"),
        (lambda: LinearModel(I2, [[1, 0.5], [0, 1]], I2, 1), "Q is not symmetric"),
        (lambda: LinearModel(I2, -1, I2, 1), "Q has a negative"),
        (lambda: LinearModel(I2 * np.nan, 1, I2, 1), "F holds NaN"),
        (lambda: LinearModel(I2, 1, I2, 1, B=np.ones((3, 1))), "B has shape"),
        (lambda: Gaussian([0, 0], np.eye(3)), "covariance has shape"),
        (lambda: track.kalman_filter(PLAIN, Gaussian([0], 1), DATA), "prior's mean"),
        (lambda: track.kalman_filter(PLAIN, PRIOR, DATA.T), r"shape \(2, 5\)"),
        (lambda: track.kalman_filter(PLAIN, PRIOR, DATA[:0]), "nothing to filter"),
        (lambda: track.kalman_filter(PLAIN, PRIOR, DATA * np.inf), "step 0 is infinite"),
        (lambda: track.kalman_filter(PLAIN, PRIOR, DATA, times=[0, 1, 2, 1, 4]), "at step 3"),
        (lambda: track.kalman_filter(PLAIN, PRIOR, DATA, times=[0, 1, 2, 3, 5]), "steps vary"),
        (lambda: track.kalman_filter(PLAIN, PRIOR, DATA, controls=DATA), "takes 0 controls"),
        (lambda: track.kalman_filter(PLAIN, PRIOR, DATA, gate=3), "gate is 3"),
        (lambda: track.kalman_filter(LinearModel([I2] * 4, 1, I2, 1), PRIOR, DATA), "stack of 4"),
        (lambda: track.kalman_filter(LinearModel(I2 * 1e200, 1, I2, 1), PRIOR, DATA), "not finite"),
        (
            lambda: track.KalmanFilter(Model(track.odometry(1, 1), track.position(1)), PRIOR),
            "not linear",
        ),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(InputError, match=words):
        mistake()
