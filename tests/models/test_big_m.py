import subprocess
import sys
from pathlib import Path

import numpy as np
import pyomo.environ as pyo
import pytest
from oracles import awkward_instance, count_violated, z3_optimum

import lloc_opt
from lloc_opt.models import lloc_model
from lloc_opt.models.big_m import FORMULATIONS, big_m_model
from lloc_opt.models.margin import rows_to_model

ROOT = Path(__file__).parents[2]


def optimum(model):
    pyo.SolverFactory("highs").solve(model, options={"mip_rel_gap": 0})
    return model.violated_weight()


@pytest.mark.parametrize("formulation", FORMULATIONS)
@pytest.mark.parametrize("width", [3, 4])
@pytest.mark.parametrize("order", [None, [4, 0, 2, 1, 3]])
def test_the_model_has_the_true_optimum_on_small_instances(formulation, width, order):
    for seed in range(5):
        rows, weights = awkward_instance(seed, max_items=5, width=width, max_rows=12)
        model = lloc_model(rows, weights, formulation, order=order, break_mirror=bool(seed % 2))
        assert optimum(model) == pytest.approx(z3_optimum(rows, weights, order), abs=0.01), seed


@pytest.mark.parametrize("labels", ["abc", [("a", 1), ("a", 2), ("b", 1)], [0.5, -1, "0.5"]])
def test_a_user_can_put_either_end_on_the_left(labels):
    a, b, c = labels
    rows = [(a, b, c), (c, b, a)]
    for left, right in ((a, c), (c, a)):
        model = lloc_model(rows, [0.3, 0.2])
        model.ends = pyo.Constraint(expr=model.x[right] - model.x[left] == 1)
        assert optimum(model) == pytest.approx(0, abs=1e-6)
        assert count_violated(rows, {label: model.x[label].value for label in labels}) == 0


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("width", [3, 4])
def test_the_start_satisfies_every_row_even_with_ties(ordered, width):
    for seed in range(6):
        instance = lloc_opt.Instance.from_rows(*awkward_instance(seed, width=width))
        net = rows_to_model(instance, np.arange(instance.num_items) if ordered else None, 0.1)
        start = np.random.default_rng(seed).integers(5, size=net.num_items)
        model = big_m_model(net, "strengthened", 0.1, start=np.sort(start) if ordered else start)
        assert min(row.slack() for row in model.component_data_objects(pyo.Constraint)) > -1e-9, seed


def test_every_placement_obeys_the_rows_on_four_items_and_they_raise_the_bound():
    instance, _ = lloc_opt.generate("gauss", 8, noise=0.3, seed=2)
    net = rows_to_model(instance, None, None)
    for start in np.random.default_rng(0).integers(30, size=(5, 8)):
        model = big_m_model(net, "strengthened", 0.01, start=start)
        assert min(row.slack() for row in [*model.four_items.values(), *model.one_between.values()]) >= 0
    pyo.TransformationFactory("core.relax_integer_vars").apply_to(model)
    with_them = optimum(model)
    model.four_items.deactivate()
    assert optimum(model) + 0.1 < with_them <= lloc_opt.solve(instance).violated + 1e-6


def test_the_clause_encoding_loads_no_pyomo():
    code = "import sys, lloc_opt.models.cnf, lloc_opt.engines.milp; sys.exit('pyomo' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("entry", "data", "answer"),
    [
        ("textbook", "anchor,near,far\na,b,c\nb,c,a\nc,a,b\n", "violated_weight: 1 "),
        ("strengthened", "anchor,near,far\na,b,c\nb,c,a\nc,a,b\n", "violated_weight: 1 "),
        ("feedback_arc_set", "a b 3\nb c 2\nc a 1\n", "order: a, b, c"),
    ],
)
def test_pyomo_solve_runs_the_entry_files(tmp_path, entry, data, answer):
    (tmp_path / "data.txt").write_text(data)
    pyomo = [sys.executable, "-c", "from pyomo.scripting.pyomo_main import main; main()"]
    command = [*pyomo, "solve", "--solver=highs", ROOT / "models" / f"{entry}.py", "data.txt"]
    assert answer in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
