"""The gap problem in clones and at fine resolutions, and the orders that the tree hands to it."""

import numpy as np
import pytest
from oracles import awkward_instance, z3_optimum

import lloc_opt
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.engines.search import one_order
from lloc_opt.engines.search.all_orders import geometry, separator
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.geometry.farkas import Ray, find_point
from lloc_opt.geometry.forms import chain, form_values, negated
from lloc_opt.geometry.greedy import greedy_point
from lloc_opt.geometry.sign_cuts import is_near_border
from lloc_opt.runtime.run import Run


def noisy(seed):
    instance, points = lloc_opt.generate("flip", 13, noise=0.42, seed=seed)
    return instance, np.argsort(points).tolist()


def calls_of(name, monkeypatch):
    calls, method = [], getattr(one_order.OneOrder, name)
    monkeypatch.setattr(one_order.OneOrder, name, lambda *given: calls.append(1) or method(*given))
    return calls


@pytest.mark.campaign
def test_clones_prove_the_same_on_any_number_of_threads(monkeypatch, tmp_path):
    cases = [
        (instance, order, lloc_opt.solve(instance, order=order)) for instance, order in map(noisy, range(5))
    ]
    monkeypatch.setattr(one_order, "_NODES_FOR_CLONES", 0)
    monkeypatch.setattr(one_order, "_VARIABLES_FOR_CLONES", 0)
    clones, engine = calls_of("_new_clone", monkeypatch), lloc_opt.Search(warm_start=False)
    for instance, order, expected in cases:
        one, three = (
            lloc_opt.solve(instance, None, engine, order, threads=threads, certificate=tmp_path / "proof")
            for threads in (1, 3)
        )
        assert one.exact_positions == three.exact_positions
        assert three.violated == lloc_opt.verify(instance, tmp_path / "proof").value == expected.violated
    assert clones


def test_the_simplex_method_may_take_over_in_the_middle_of_a_proof(monkeypatch, tmp_path):
    cases = [
        (instance, order, lloc_opt.solve(instance, order=order)) for instance, order in map(noisy, range(5))
    ]
    monkeypatch.setattr(one_order, "_RESOLUTION", 10**6)
    monkeypatch.setattr(one_order, "_NODES_BEFORE_SIMPLEX", 0)
    restarts = calls_of("_simplex", monkeypatch)
    for instance, order, expected in cases:
        lloc_opt.solve(
            instance, None, lloc_opt.Search(warm_start=False), order, certificate=tmp_path / "proof"
        )
        verdict = lloc_opt.verify(instance, tmp_path / "proof")
        assert (verdict.kind, verdict.value) == ("optimum", expected.violated)
    assert restarts


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.campaign
def test_any_orders_may_be_set_apart_and_each_bound_on_the_way_verifies(seed, monkeypatch, tmp_path):
    monkeypatch.setattr(geometry, "_SWAPS_WHEN_SETTLED", 99)
    monkeypatch.setattr(separator, "_MOST_EARLY_ROUNDS", 0)
    monkeypatch.setattr(separator, "_FEWEST_EARLY_ROUNDS", 0)
    rows, weights = awkward_instance(seed, 7, 3, 80)

    class Tree(lloc_opt.Search):
        def steps(self, best, run):
            for _ in zip(range(most), take_turns([TreeOverAllOrders(best, run)], best, run), strict=False):
                yield

    data, optimum = lloc_opt.Instance.from_rows(rows, weights), z3_optimum(rows, weights)
    for most in (2, 3, 4, 6, 10**6):  # noqa: B007
        result = lloc_opt.solve(data, engine=Tree(), certificate=tmp_path / "proof")
        assert lloc_opt.verify(data, tmp_path / "proof").value <= result.lower_bound <= optimum
    assert (result.status, result.violated) == ("optimal", optimum)


@pytest.mark.parametrize("seed", range(5))
def test_the_greedy_point_gives_up_only_forms_that_clash_with_those_before(seed):
    rng = np.random.default_rng(seed)
    forms = rng.permutation(GapVariables.of_all_triples(8).forms)
    forms = np.where(rng.random((len(forms), 1)) < 0.5, forms, negated(forms))
    kept = chain(np.arange(8))
    for form in forms:
        if not isinstance(find_point(np.vstack([kept, form]), 8, Run()), Ray):
            kept = np.vstack([kept, form])
    assert len(kept) < 7 + len(forms)
    assert (form_values(kept, greedy_point(forms, np.ones(len(forms), np.int64), 8)) > 0.5).all()


def test_the_signs_on_the_border_imply_all_others():
    variables, x = GapVariables.of_all_triples(12), np.sort(np.random.default_rng(0).random(12))
    is_true = form_values(variables.forms, x) > 0
    held = np.where(is_true[:, None], variables.forms, negated(variables.forms))
    border = held[is_near_border(variables.steps, is_true.astype(float), 0)]
    assert len(border) < len(held) / 2
    assert (form_values(held, find_point(np.vstack([chain(np.arange(12)), border]), 12, Run())) > 0).all()
