"""Particles, grids and multiple models, on what a single Gaussian cannot do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lastknown import track
from lastknown.errors import InputError
from lastknown.track import Gaussian, LinearModel, Model
from lastknown.track.gaussian import wrap

WALK = LinearModel(1, 1, 1, 1)


def test_particles_and_cells_keep_both_places_that_two_ranges_allow():
    model = Model(track.random_walk(0.1), *(track.range_from([x, 0], 0.2) for x in (-3, 3)))
    cloud = track.ParticleFilter(model, Gaussian([0, 0], 16), particles=200_000)
    grid = track.GridFilter(model, None, axes=[np.linspace(-8, 8, 161)] * 2)
    for one in (cloud, grid):
        one.step([5, 5])
        one.step([5, 5])
        assert_allclose(one.belief.sigma, [0.2, 4], atol=0.1)
    assert grid.probabilities[:, 70:90].sum() < 1e-9
    assert np.abs(cloud.particles.resample(np.random.default_rng(0)).states[:, 1]).min() > 3


def test_particles_follow_their_seed():
    runs = [track.particle_filter(WALK, Gaussian(0, 1), [1, 2], seed=s).means for s in (1, 1, 2)]
    assert (runs[0] == runs[1]).all()
    assert (runs[0] != runs[2]).all()


def test_a_collapsed_cloud_says_so(caplog):
    run = track.particle_filter(WALK, Gaussian(0, 1), [100])
    assert run.effective_sizes[0] < 2
    assert "Almost no particle" in caplog.text


def test_many_series_on_a_grid():
    observations = np.random.default_rng(0).normal(size=(3, 6, 1))
    run = track.grid_filter(WALK, Gaussian(0, 1), observations, axes=np.linspace(-9, 9, 181))
    exact = track.kalman_filter(WALK, Gaussian(0, 1), observations)
    assert run.probabilities.shape == (3, 6, 181)
    assert_allclose(run.means, exact.means, atol=1e-9)
    assert_allclose(run.log_likelihood, exact.log_likelihood)


def test_noise_smaller_than_a_cell_still_adds_up():
    model, nothing = LinearModel(1, 0.01, 1, 1), np.full(101, np.nan)
    run = track.grid_filter(model, Gaussian(0, 0), nothing, axes=np.arange(-20, 21))
    assert run.covariances[-1, 0, 0] == pytest.approx(1)


def test_a_belief_that_leaves_the_grid_is_refused():
    with pytest.raises(InputError, match=r"step 1: .* off the grid"):
        track.grid_filter(LinearModel(5, 1, 1, 1), Gaussian(4, 1), [4, 20], axes=np.arange(10))


def test_multiple_models_match_the_textbook_recursion():
    switching, noises = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([0.01, 9])
    readings = [0.1, -0.2, 5, 5.5, 5.2, 5.3]
    chances, x, P, means = np.full(2, 0.5), np.zeros(2), np.ones(2), []
    for t, z in enumerate(readings):
        if t:
            mixing, chances = (
                switching * chances[:, None] / (chances @ switching),
                chances @ switching,
            )
            mixed = x @ mixing
            x, P = mixed, (mixing * (P[:, None] + (x[:, None] - mixed) ** 2)).sum(axis=0) + noises
        chances = chances * np.exp(-((z - x) ** 2) / (2 * P + 2)) / np.sqrt(P + 1)
        chances, x, P = chances / chances.sum(), x + P / (P + 1) * (z - x), P / (P + 1)
        means.append(chances @ x)
    models = [LinearModel(1, q, 1, 1) for q in noises]
    run = track.multiple_model_filter(models, Gaussian(0, 1), readings, switching=switching)
    assert_allclose(run.means[:, 0], means)
    assert_allclose(run.probabilities[-1], chances)


def test_multiple_models_beat_any_one_on_a_manoeuvre():
    rates = np.repeat([0, 0.15, 0, -0.15, 0], [60, 15, 60, 15, 60])
    path = np.cumsum(10 * np.exp(1j * np.cumsum(rates)))
    truth, prior = np.c_[path.real, path.imag], Gaussian([0, 0, 10, 0], 100)
    readings, sensor = np.random.default_rng(0).normal(truth, 5), track.position(5)
    models = [Model(track.known_turn(rate, 0.05), sensor) for rate in (0, 0.15, -0.15)]
    run = track.multiple_model_filter(models, prior, readings, dwell=40)
    singles = [
        track.kalman_filter(Model(track.constant_velocity(noise), sensor), prior, readings)
        for noise in (0.3, 0.6, 1, 2)
    ]
    errors = [np.linalg.norm(one.means[:, :2] - truth) for one in (run, *singles)]
    assert errors[0] < 0.85 * min(errors[1:])
    assert run.probabilities[[50, 72, 147]].argmax(axis=1).tolist() == [0, 1, 2]


def test_multiple_models_mix_headings_round_the_circle():
    def run(start):
        sensor = track.Sensor(1, 0.01, angles=(0,))
        models = [Model(track.Motion(1, noise, angles=(0,)), sensor) for noise in (1e-4, 0.1)]
        readings = wrap(start + np.array([-0.1, 0.1, -0.15, 0.2, 0.1]))
        return track.multiple_model_filter(models, Gaussian(start, 0.1), readings, dwell=5)

    plain, across = run(0), run(np.pi)
    assert_allclose(wrap(across.means - np.pi), plain.means, atol=1e-12)
    assert_allclose(across.covariances, plain.covariances)


def test_a_sheared_plane_with_correlated_and_missing_readings_matches_kalman():
    noise = [[0.5, -0.3], [-0.3, 0.4]]
    correlated = [[1, 0.6, 0.2], [0.6, 1, 0.4], [0.2, 0.4, 1]]
    model = LinearModel([[1, 0.3], [0, 0.9]], noise, [[1, 0], [0, 1], [1, 1]], correlated)
    readings = [[0.5, -1, 0], [1, np.nan, 0.5], [np.nan, 0, 2], [np.nan] * 3, [2, 1, np.nan]]
    problem = model, Gaussian([0, 0], 1), readings
    run = track.grid_filter(*problem, axes=[np.linspace(-9, 9, 241), np.linspace(-7, 7, 201)])
    exact = track.kalman_filter(*problem)
    assert_allclose(run.means, exact.means, atol=0.005)
    assert_allclose(run.covariances, exact.covariances, atol=0.005)
    assert run.log_likelihood == pytest.approx(exact.log_likelihood, abs=0.01)
