from dataclasses import replace

import numpy as np
import pytest
from observers import GROWING, USUAL, Design, answers_about, experiment, probit_mlds, shape, simulate, triads
from oracles import SHARED_DATA, needs_public_data
from scipy.optimize import approx_fprime
from scipy.stats import norm

import lloc_opt
from lloc_opt.analysis.model.fitting import Fit, climb
from lloc_opt.analysis.model.laws import fit_laws
from lloc_opt.analysis.model.likelihood import Model, Traits
from lloc_opt.runtime.run import Run


@pytest.mark.parametrize("name", ["1,200 triads, 10 stimuli", "420 quadruples, 10 stimuli"])
def test_without_lapses_it_is_a_probit_regression(name):
    instance = experiment(USUAL[name], np.random.default_rng(0))[1]
    found, (expected, widths) = lloc_opt.probit(instance, "natural", lapse=0), probit_mlds(instance.rows, 10)
    assert found.in_d_prime() == pytest.approx(expected, abs=0.02)
    assert (found.d_prime, 1 / found.sigma) == pytest.approx((expected[-1],) * 2, rel=0.005)
    assert np.ptp(list(found.intervals.values()), axis=1) == pytest.approx(1.05 * widths, rel=0.1)


@pytest.mark.parametrize("dimensions", [1, 2])
def test_the_fit_is_a_peak_of_the_stated_likelihood(dimensions):
    rng = np.random.default_rng(1)
    points = shape("line" if dimensions == 1 else "circle", 6)
    rows = answers_about(points, 500, 0.1, rng)
    same = rng.random(500) < 0.1
    swapped = (rng.random(500) < 0.4) & ~same
    model = Model.of(6, rows[:, [0, 1, 0, 2]], np.ones(500), False, swapped, same, np.arange(500) % 2)
    model = replace(model.with_extents(points), gains=0.5 + model.observers)
    fit = climb(model, Fit(6 * points, Traits(0.03, 0, 0.5, 0.1), Traits._fields), Run())

    def loss(values):
        x, lapse, (bias, band, growth) = values[:-4].reshape(6, -1), np.exp(values[-4]), values[-3:]
        near, far = (np.hypot(np.linalg.norm(x[rows[:, 0]] - x[rows[:, k]], axis=1), 0.05) for k in (1, 2))
        noise = 1 + growth * (model.extents[model.of_row] - 1)
        z = (0.5 + np.arange(500) % 2) * (far - near) / noise + np.where(swapped, -bias, bias)
        chance = np.where(same, norm.cdf(band - z) - norm.cdf(-band - z), norm.cdf(z - band))
        prior = x.size / 2 * np.log1p(x.var(axis=0).mean()) - 0.1 * np.log(lapse) - 15 * np.log1p(-lapse)
        prior += ((bias / 0.7) ** 2 + (band / 3) ** 2 + growth**2) / 2
        return prior - np.log(lapse / 3 + (1 - lapse) * chance).sum()

    peak = np.r_[fit.points.ravel(), np.log(fit.traits.lapse), fit.traits[1:]]
    slopes = approx_fprime(peak, loss)
    assert loss(peak) == pytest.approx(fit.loss)
    assert abs(slopes[:-1]).max() < 0.01
    assert abs(slopes[-1]) < 0.01 or (slopes[-1] > 0 and fit.traits.growth == pytest.approx(0))


def test_noise_and_lapses_are_told_apart():
    instance = experiment(Design(triads(10, 50), 0.08, lapses=0.2), np.random.default_rng(2))[1]
    found = lloc_opt.probit(instance, "natural")
    assert (found.sigma, found.lapse) == pytest.approx((0.08, 0.2), rel=0.15)
    assert found.d_prime_interval[0] < 1 / 0.08 < found.d_prime_interval[1]
    assert "prove" not in str(found).lower()


@pytest.mark.campaign
def test_the_interval_of_d_prime_allows_for_the_prior():
    design, rng = USUAL["120 triplets, free order"], np.random.default_rng(5)
    intervals = [lloc_opt.probit(experiment(design, rng)[1]).d_prime_interval for _ in range(30)]
    assert sum(low > 1 / design.noise or high < 1 / design.noise for low, high in intervals) <= 3


@pytest.mark.campaign
def test_it_beats_mlds_under_lapses_and_is_about_as_narrow_without():
    rng = np.random.default_rng(3)
    lapsing = simulate(USUAL["360 triads with lapses"], "probit", 100, rng)
    assert np.linalg.norm(lapsing.error) < 0.7 * np.linalg.norm(lapsing.mlds_error)
    for design in GROWING.values():
        found = simulate(design, "probit", 15, rng)
        assert np.median(found.width) < 1.3 * np.median(found.mlds_width)


def test_counts_fit_like_repeated_rows():
    instance = lloc_opt.generate("gauss", 6, 60, 0.3)[0]
    counted, repeated = (
        lloc_opt.probit(data).to_frame()
        for data in (instance.repeated(np.full(60, 4)), instance.select(np.tile(np.arange(60), 4)))
    )
    assert counted.to_numpy() == pytest.approx(repeated.to_numpy(), abs=1e-4)


def test_a_length_that_is_open_upwards_does_not_blur_the_shape():
    # On an even scale with little noise, only the questions that are ties are ever answered both ways.
    design = Design(triads(6, 20), 0.02, scale=tuple(np.linspace(0, 1, 6)))
    found = lloc_opt.probit(experiment(design, np.random.default_rng(0))[1], "natural")
    assert np.ptp(list(found.intervals.values()), axis=1).max() < 0.2
    assert np.isnan(found.d_prime_interval).all()
    assert "weak prior" in found.notes[0]


def test_what_cannot_be_measured_is_said():
    perfect = experiment(Design(triads(8), 0), np.random.default_rng(0))[1]
    assert "weak prior" in lloc_opt.probit(perfect, "natural").notes[0]
    opposite = lloc_opt.probit([(a, d, b) for a, b, _, d in perfect.rows.tolist()], "natural")
    assert opposite.d_prime < 0
    assert "falls" in opposite.notes[-1]


@pytest.mark.campaign
@pytest.mark.parametrize("exponent", [0.4, 1.5])
def test_the_exponent_of_a_power_law_is_found_and_covered(exponent):
    values, rng = np.array([5, 10, 15, 20, 25, 33, 40, 50, 60.0]), np.random.default_rng(4)
    truth = (values**exponent - 5**exponent) / (60**exponent - 5**exponent)
    fits = [
        lloc_opt.probit(experiment(Design(triads(9, 4), 0.15, scale=tuple(truth)), rng)[1], "natural")
        for _ in range(20)
    ]
    laws = [fit_laws(fit, dict(enumerate(values))) for fit in fits]
    assert np.mean([law["power"].exponent for law in laws]) == pytest.approx(exponent, abs=0.06)
    assert (
        sum(low < exponent < high < low + 0.8 for low, high in (law["power"].interval for law in laws)) >= 18
    )
    assert laws[0]["power"](values) == pytest.approx(truth, abs=0.08)
    assert laws[0]["logarithm"].error > laws[0]["power"].error


@needs_public_data
@pytest.mark.parametrize(
    ("name", "d_prime", "exponent"), [("rotation", 4.95, 1.02), ("gaussian_noise", 1.85, 0.5)]
)
def test_the_figures_of_r_s_mlds_are_reproduced(name, d_prime, exponent):
    found = lloc_opt.probit(SHARED_DATA / "quadruples" / f"raid__img1_{name}.csv", "natural", lapse=0)
    law = fit_laws(found, {label: step for step, label in enumerate(found.positions)})["power"]
    assert (found.d_prime, law.exponent) == pytest.approx((d_prime, exponent), abs=0.0051)


@pytest.mark.parametrize(
    "options",
    [{"lapse": 1}, {"lapse": "none"}, {"level": 95}, {"bias": "left"}, {"bias": 0.5}, {"observer": [1, 2]}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(lloc_opt.InputError):
        lloc_opt.probit([("a", "b", "c")], **options)
