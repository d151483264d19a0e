"""However little time there is, the answer is a fair one."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import lloc_opt
from lloc_opt.cli.main import main
from lloc_opt.formats.output import write_table

DRINKS = Path(__file__).parents[2] / "instances" / "drinks.csv"

# Each library takes an hour to load, by the clock that limits are set by.
SLOW_IMPORTS = """
import sys, time
from lloc_opt.cli.main import main
true_time, hours = time.monotonic, set()
time.monotonic = lambda: true_time() + 3600 * len(hours)
class Finder:
    def find_spec(self, name, *_):
        hours.update({name} & {"numba", "highspy", "pysat", "matplotlib", "jinja2", "joblib"})
sys.meta_path.insert(0, Finder())
main()
"""


def planted(family, size, rows=None, seed=1):
    instance, points = lloc_opt.generate(family, size, rows, seed=seed)
    return instance, lloc_opt.score(instance, dict(enumerate(points)))


@pytest.mark.parametrize("engine", ["auto", "search", "maxsat", "milp", "anneal"])
@pytest.mark.parametrize("shape", [("gauss", 12), ("flip", 30)])
def test_with_no_time_at_all(engine, shape):
    instance, reference = planted(*shape)
    assert lloc_opt.solve(instance, engine=engine, time_limit=0).violated <= 1.1 * reference


@pytest.mark.parametrize("has_weights", [False, True])
def test_on_many_rows(has_weights):
    instance, points = lloc_opt.generate("flip", 400, 40_000)
    instance = instance.reweighted(np.random.default_rng(0).random(40_000)) if has_weights else instance
    reference = lloc_opt.score(instance, dict(enumerate(points)))
    assert lloc_opt.solve(instance, time_limit=0).violated <= 1.1 * reference


def test_on_many_groups():
    groups = [planted("flip", 7, seed=seed) for seed in range(60)]
    rows = np.concatenate([instance.rows + 7 * k for k, (instance, _) in enumerate(groups)])
    assert lloc_opt.solve(rows, time_limit=0).violated <= 1.2 * sum(reference for _, reference in groups)


@pytest.mark.parametrize(("size", "density"), [(10, 1), (60, 1), (500, 0.05)])
def test_of_a_feedback_arc_set(size, density):
    rng = np.random.default_rng(size)
    arcs, wrong = np.triu(rng.random((size, size)) < density, 1), rng.random((size, size)) < 0.1
    matrix, shuffle = (arcs & ~wrong | (arcs & wrong).T) * rng.random((size, size)), rng.permutation(size)
    assert lloc_opt.feedback_arc_set(matrix[shuffle][:, shuffle], 0).weight <= 1.1 * np.tril(matrix).sum()


@pytest.mark.parametrize("size", [12, 30])
def test_from_the_command_line(size, tmp_path):
    instance, reference = planted("gauss", size)
    write_table(path := tmp_path / "data.csv", ["anchor", "near", "far"], instance.label_rows())
    answer = CliRunner().invoke(main, ["solve", str(path), "--time-limit", "0", "--json"])
    assert json.loads(answer.stdout)["violated"] <= 1.1 * reference
    assert lloc_opt.report(path, time_limit=0).result.violated <= 1.1 * reference


def test_the_best_line_of_a_report_is_no_worse_than_its_probit_scale(monkeypatch):
    monkeypatch.setattr("lloc_opt.api.placing.place_quickly", lambda *_: None)
    monkeypatch.setattr("lloc_opt.api.placing.solve_groups", lambda *_: None)
    found = lloc_opt.report(DRINKS)
    assert found.result.violated <= lloc_opt.score(DRINKS, found.scale.positions)


@pytest.mark.parametrize(
    "arguments", [["solve", "--plot", "x.svg"], ["solve", "--engine", "maxsat"], ["report"]], ids=" ".join
)
def test_importing_is_not_charged_to_the_limit(arguments, tmp_path):
    command = [sys.executable, "-c", SLOW_IMPORTS, *arguments, DRINKS]
    assert "Proved optimal: 4 of 168" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_a_placement_is_no_warm_start():
    with pytest.raises(lloc_opt.InputError, match="takes no placement"):
        lloc_opt.Search(warm_start={"a": 0.0})
