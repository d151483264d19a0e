import math
import signal
from itertools import combinations, product

import numpy as np
import pytest

from lloc_opt import InputError, SolverError, studies
from lloc_opt.runtime.run import Run
from lloc_opt.studies import Batch, sampling


def small_rates(**options):
    return studies.rates(**{"dimensions": [1, 2], "sizes": [6, 9, 14], "sets": 6, "embeddings": 3} | options)


def test_slopes_fit_the_tabulated_means_and_the_radius_covers_the_samples():
    tables = small_rates().tables
    assert len(tables["slopes"]) == 6
    for fit in tables["slopes"]:
        rows = [row for row in tables["displacements"] if row["d"] == fit["d"]]
        means = [row[fit["measure"]] for row in (rows if fit["measure"] in rows[0] else tables["radius"])]
        across, up = np.log([6, 9, 14]), np.log(means)
        assert fit["slope"] == pytest.approx(np.cov(across, up)[0, 1] / across.var(ddof=1))
        assert fit["slope_low"] < fit["slope"] < fit["slope_high"] < 0
    assert all(row["average"] < row["max"] for row in tables["displacements"])
    assert all(1 <= row["least_ratio"] <= row["ratio"] for row in tables["radius"])


def test_results_depend_on_the_seed_alone():
    whole = small_rates(batch=Batch(seed=1, jobs=1))
    assert small_rates(batch=Batch(seed=1, jobs=3)) == whole != small_rates(batch=Batch(seed=2))
    assert small_rates(dimensions=[2], batch=Batch(seed=1)).tables["slopes"] == whole.tables["slopes"][4:]


def test_ctrl_c_keeps_the_finished_sets():
    def interrupt_in_third_round(done, _):
        if done == 14:
            signal.raise_signal(signal.SIGINT)

    stopped = small_rates(sets=1000, batch=Batch(jobs=1, on_progress=interrupt_in_third_round))
    assert stopped.stopped_by == "interrupt"
    assert stopped.tables == small_rates(sets=2).tables


def test_failed_starts_are_counted_and_replaced(monkeypatch):
    points, rng = np.random.default_rng(0).random((6, 2)), np.random.default_rng(1)
    real, verdicts = sampling.minimise, iter([False, False, True])
    monkeypatch.setattr(sampling, "minimise", lambda *problem: next(verdicts, False) and real(*problem))
    sampler = sampling.Sampler(points)
    assert studies.is_weakly_isotonic(points, sampler.draw(rng, Run()))
    assert sampler.failures == 2
    with pytest.raises(SolverError):
        sampler.draw(rng, Run())


def test_the_corner_alone_is_empty():
    points = sampling.uniform_points(3000, 2, np.random.default_rng(0), corner=0.5)
    quarters = np.bincount((points >= 0.5) @ [1, 2])
    assert quarters[0] == 0
    assert quarters[1:].min() > 900


def test_spread_lists_isotonic_placements_and_their_worst_points():
    tables = studies.spread(size=8, embeddings=5).tables
    x = np.array([[row["x"], row["y"]] for row in tables["points"]])
    for run in tables["runs"]:
        y = [[row["x"], row["y"]] for row in tables["placements"] if row["run"] == run["run"]]
        assert studies.is_weakly_isotonic(x, y)
        moves = np.linalg.norm(y - x, axis=1)
        assert (run["worst_point"], run["max"]) == (moves.argmax(), pytest.approx(moves.max()))
    assert sum(row["times_worst"] for row in tables["points"]) == 5


def test_the_upper_bound_holds_and_clusters_stay_loose():
    assert studies.displacement_bound(1 / 8) == 9 / 8
    few, many = studies.upper_bound([4, 30], sets=8).tables["sizes"]
    assert few["over_bound"] == many["over_bound"] == 0
    assert many["aligned"] <= many["radius"] < few["radius"] / 4
    assert all(row["aligned"] > 0.15 for row in studies.clusters([6, 30], sets=3).tables["sizes"])


def test_the_chance_for_three_points_matches_a_direct_simulation():
    rng = np.random.default_rng(5)
    x = rng.random((2000, 3))
    direct = np.mean([studies.is_weakly_isotonic(row, row + rng.uniform(-1, 1, 3) / 3) for row in x])
    three, six = studies.perturbation([3, 6], draws=20_000).tables["chances"]
    assert three["chance"] == pytest.approx(direct, abs=0.04)
    assert 0 < six["chance_low"] < six["chance"] < six["chance_high"] < three["chance"] / 10


def test_the_longest_sets_match_a_plain_search_and_let_every_point_move():
    for row in studies.lower_bound(4).tables["sets"]:
        level, longest = [[1]], 1
        while level:
            longest = max(longest, *(members[-1] for members in level))
            grown = ([*members, members[-1] + step] for members in level for step in range(1, row["k"] + 1))
            level = [s for s in grown if all(a + s[-1] != 2 * b for a, b in combinations(s[:-1], 2))]
        members = np.array(row["members"].split(), int)
        assert (row["M"], members[-1], row["status"]) == (longest, longest, "optimal")
        assert np.diff(members).max() <= row["k"]
        for signs in np.random.default_rng(0).choice([-1, 1], (20, len(members))):
            assert studies.is_weakly_isotonic(members, members / longest + 0.999 * row["safe_move"] * signs)


def test_a_move_over_a_quarter_step_is_not_safe():
    x = np.array([1, 2, 4])
    assert not all(studies.is_weakly_isotonic(x, x + 0.3 * np.array(s)) for s in product((-1, 1), repeat=3))


def test_a_stopped_search_for_long_sets_claims_no_proof():
    stopped = studies.lower_bound(9, time_limit=0)
    assert (stopped.stopped_by, stopped.tables["sets"][-1]["status"]) == ("time_limit", "feasible")


@pytest.mark.parametrize(
    "options",
    [{"sizes": [10, 10]}, {"sizes": [2, 5]}, {"dimensions": []}, {"sets": math.inf}, {"embeddings": 0}],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        small_rates(**options)
