import numpy as np
import pytest
from oracles import SHARED_DATA, awkward_instance, count_violated, needs_public_data, z3_optimum

from lloc_opt import Instance, generate, read, score, solve
from lloc_opt.engines.anneal import population
from lloc_opt.engines.anneal.engine import anneal, polish
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped


def incumbent_of(instance):
    return Incumbent(Net.from_rows(instance.num_items, instance.rows, instance.weights))


@pytest.mark.parametrize("order", ["free", "natural"])
@pytest.mark.parametrize("width", [3, 4])
def test_small_instances_reach_the_optimum_and_the_bound_stays_under_it(width, order):
    for seed in range(12):
        rows, weights = awkward_instance(seed, 6, width, 16)
        result = solve(rows, weights, engine="anneal", order=order)
        optimum = z3_optimum(rows, weights, range(6) if order == "natural" else None)
        assert result.lower_bound <= optimum == result.violated
        assert count_violated(rows, result.exact_positions, weights) == optimum


@pytest.mark.parametrize("spread_of_weights", [0, 9])
def test_consistent_sparse_data_reaches_zero(spread_of_weights):
    instance, _ = generate("flip", 200, 300, noise=0)
    weights = 10 ** np.random.default_rng(0).integers(spread_of_weights + 1, size=300)
    result = solve(instance, weights, engine="anneal")
    assert (result.violated, result.status) == (0, "optimal")


@pytest.mark.parametrize(
    ("family", "items", "rows", "quadruples"),
    [("flip", 500, 20_000, False), ("gauss", 30, None, False), ("flip", 100, 5000, True)],
)
def test_the_least_effort_beats_the_planted_placement(family, items, rows, quadruples):
    instance, planted = generate(family, items, rows, quadruples=quadruples)
    best = incumbent_of(instance)
    anneal(best, Run())
    assert best.violated < count_violated(best.net.rows.tolist(), planted, best.net.weights.tolist())


def test_items_compared_only_with_their_neighbours_come_out_unfolded():
    rng = np.random.default_rng(0)
    rows = rng.integers(200, size=(9000, 1)) + rng.integers(-12, 13, size=(9000, 3))
    rows = rows[((rows >= 0) & (rows < 200)).all(axis=1)]
    reversed_rows = abs(rows[:, 0] - rows[:, 1]) > abs(rows[:, 0] - rows[:, 2])
    rows[reversed_rows] = rows[reversed_rows][:, [0, 2, 1]]
    label = rng.permutation(200)
    best = incumbent_of(Instance.from_indices(range(200), label[rows]))
    anneal(best, Run(), 3)
    assert abs(np.corrcoef(best.positions[label].argsort().argsort(), np.arange(200))[0, 1]) > 0.99


def test_the_answer_depends_on_the_seed_and_not_on_the_threads(monkeypatch):
    monkeypatch.setattr(population, "_WORK_WORTH_A_THREAD", 0)
    instance, _ = generate("gauss", 70, 1500)
    found = []
    for seed, count in (0, 1), (0, 2), (0, 3), (1, 1):
        best = incumbent_of(instance)
        anneal(best, Run(seed=seed, threads=count), 2)
        found.append(best.positions.tolist())
    assert found[0] == found[1] == found[2] != found[3]


def test_a_proved_incumbent_is_left_at_once():
    best = incumbent_of(generate("flip", 10)[0])
    best.raise_bound(best.violated)
    anneal(best, Run(time_limit=0), 10**9)
    assert best.positions.tolist() == list(range(10))


@pytest.mark.parametrize("count", [1, 2])
def test_an_interrupt_keeps_what_the_chains_in_flight_had_found(count, monkeypatch):
    monkeypatch.setattr("lloc_opt.runtime.run._SECONDS_BETWEEN_REPORTS", 0)
    best = incumbent_of(generate("flip", 40, 8000)[0])
    before, reports = best.violated, []
    run = Run(
        on_progress=lambda now: reports.append(now) or len(reports) < 5 or run.interrupt(), threads=count
    )
    run.standing = lambda: (best.violated, best.lower_bound)
    with pytest.raises(Stopped):
        anneal(best, run, 10**7)
    assert best.violated < before


def test_polish_separates_tied_items():
    instance, planted = generate("flip", 30)
    best = incumbent_of(instance)
    polish(best, (planted * 4).astype(np.int64), Run())
    assert best.violated <= score(instance, dict(enumerate(planted)))


def test_the_engine_ends_by_itself_with_a_bound_above_the_forced_weight():
    instance, _ = generate("flip", 14)
    result = solve(instance, engine="anneal", time_limit=None)
    assert 0 < result.lower_bound <= solve(instance, engine="search").violated == result.violated
    assert result.stopped_by in (None, "out_of_reach")


@needs_public_data
@pytest.mark.parametrize(("name", "known"), [("eggs30__RandomSampling", 584), ("eggs300__Random", 576)])
def test_real_data_comes_within_a_hundredth_of_the_best_known(name, known):
    best = incumbent_of(read(SHARED_DATA / "triplets" / f"{name}.csv"))
    anneal(best, Run(), 3)
    assert best.net.forced + best.violated <= 1.01 * known
