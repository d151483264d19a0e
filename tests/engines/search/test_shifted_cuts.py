"""Farkas cuts that are moved to other ranks."""

import numpy as np
import pytest
from oracles import awkward_instance

import lloc_opt
from lloc_opt.cutting.rows import Rows
from lloc_opt.engines.search import gaps
from lloc_opt.engines.search.gap_variables import GapVariables
from lloc_opt.engines.search.optima import optimal_cells
from lloc_opt.engines.search.shifted_cuts import shapes, shifted_cuts
from lloc_opt.geometry.forms import negated
from lloc_opt.geometry.short_rays import new_finder
from lloc_opt.geometry.sign_cuts import hold_likelier_signs, sign_cuts
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run

COLD = lloc_opt.Search(warm_start=False)


def split(rows, by_entry):
    return np.split(by_entry[: rows.starts[-1]], rows.starts[1:-1])


def shift_everywhere(monkeypatch):
    """Returns a list that gains the number of cuts from each call."""
    found = []

    def counted(*given):
        found.append(len(cuts := shifted_cuts(*given)))
        return cuts

    monkeypatch.setattr(gaps, "_DENSE_ROWS_PER_TRIPLE", 0)
    monkeypatch.setattr(gaps, "shifted_cuts", counted)
    return found


@pytest.mark.parametrize("num_items", [7, 12, 62])
def test_a_shifted_cut_is_violated_and_has_the_multipliers_of_its_shape(num_items):
    rng, variables = np.random.default_rng(num_items), GapVariables.of_all_triples(num_items)
    finder, reasons = new_finder(num_items, len(variables), True, 0), np.empty((len(variables), 1), np.int64)
    rays, multipliers_of = Rows.of_lists([]), {}
    for _ in range(60):
        hold_likelier_signs(finder, variables.forms, rng.integers(2, size=len(variables)) * 1.0, reasons)
        more, multipliers = sign_cuts(finder, reasons, 20, 10**6)
        multipliers_of |= zip(shapes(variables, more), split(more, multipliers), strict=True)
        rays += more
    values = rng.beta(0.2, 0.2, len(variables))
    cuts = shifted_cuts(variables, rays, values)
    assert len(cuts)
    assert (cuts.slack(values) < 0).all()
    for clause, shape in zip(split(cuts, cuts.literals), shapes(variables, cuts), strict=True):
        forms, total = variables.forms[abs(clause) - 1], np.zeros(num_items, np.int64)
        held = np.where(clause[:, None] < 0, forms, negated(forms))
        np.add.at(total, held, multipliers_of[shape][:, None] * [1, 1, -1, -1])
        # Positive forms cannot add up to one in which no gap counts positively.
        assert (total[::-1].cumsum() <= 0).all()


def test_agrees_with_cells_from_a_poor_incumbent(monkeypatch):
    found = shift_everywhere(monkeypatch)
    for seed in range(150):
        rows, weights = awkward_instance(seed, max_rows=60)
        expected = lloc_opt.solve(rows, weights, "cells", range(6)).violated
        assert lloc_opt.solve(rows, weights, COLD, range(6)).violated == expected
    assert found


@pytest.mark.parametrize("is_too_strong", [False, True])
def test_the_checker_accepts_them_unless_they_are_too_strong(is_too_strong, monkeypatch, tmp_path):
    instance, points = lloc_opt.generate("flip", 14, noise=0.42, seed=1)
    found, sound = shift_everywhere(monkeypatch), gaps.shifted_cuts

    def without_a_literal(*given):
        cuts = sound(*given)
        return Rows.of_lists([clause[1:] for clause in split(cuts, cuts.literals)]) if len(cuts) else cuts

    if is_too_strong:
        monkeypatch.setattr(gaps, "shifted_cuts", without_a_literal)
    try:
        lloc_opt.solve(instance, None, COLD, np.argsort(points).tolist(), certificate=tmp_path / "proof")
        is_proved = lloc_opt.verify(instance, tmp_path / "proof").kind == "optimum"
    except lloc_opt.SolverError:
        is_proved = False
    assert sum(found)
    assert is_proved != is_too_strong


def test_the_rows_that_cut_off_a_listed_optimum_are_not_shifted(monkeypatch):
    instance = lloc_opt.generate("flip", 9, noise=0.5, seed=3)[0]
    net = Net.from_rows(9, instance.rows, instance.weights, ordered=True)
    optimum = lloc_opt.solve(instance, order=range(9)).violated - net.forced
    found = shift_everywhere(monkeypatch)
    assert len(optimal_cells(net, np.arange(9), optimum, 1000, Run())) > 1
    assert not found
