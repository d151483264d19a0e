import pickle
import subprocess
import sys
from itertools import pairwise

import pytest
from matplotlib.figure import Figure

import lloc_opt

NAMES = ["<b>", "$x$", "c", "d", "e"]
ROWS = [[NAMES[item] for item in row] for row in lloc_opt.generate("gauss", 5, 80)[0].label_rows()]
CALLS = {
    "solve": lambda: lloc_opt.solve(ROWS),
    "check": lambda: lloc_opt.check([NAMES[:3], NAMES[2:]]),
    "arcs": lambda: lloc_opt.feedback_arc_set(list(pairwise(NAMES))),
    "probit": lambda: lloc_opt.probit(ROWS),
    "bootstrap": lambda: lloc_opt.bootstrap(ROWS, replicates=40),
    "ranges": lambda: lloc_opt.ranges(ROWS),
    "diagnose": lambda: lloc_opt.diagnose(ROWS),
    "report": lambda: lloc_opt.report(ROWS, replicates=40),
}


@pytest.mark.parametrize("name", CALLS)
def test_each_result_has_a_frame_and_a_display_in_which_labels_stay_text(name):
    found = CALLS[name]()
    assert sorted(found.to_frame().index) == sorted(NAMES)
    assert "<td>&lt;b&gt;</td>" in found._repr_html_()


def test_a_conflict_lists_its_rows():
    assert lloc_opt.check([("a", "b", "c"), ("x", "y", "z"), ("a", "c", "b")]).to_frame().index.tolist() == [
        0,
        2,
    ]


@pytest.mark.parametrize("name", ["probit", "bootstrap"])
def test_replicates_are_labelled(name):
    found = CALLS[name]()
    assert found.replicates_frame().mean().to_dict() == pytest.approx(found.scale, abs=0.02)


@pytest.mark.parametrize("name", ["probit", "bootstrap", "report"])
def test_a_figure_can_be_drawn_on_given_axes(name):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert CALLS[name]().figure(ax=right) is figure
    assert (len(left.lines), len(right.lines), len(right.collections)) == (0, 1, 1)


def test_a_report_resamples_when_asked_even_after_pickling():
    found = pickle.loads(pickle.dumps(lloc_opt.report(ROWS)))
    assert found.bootstrap.replicates.shape == (1000, 5)


def test_a_fit_loads_neither_pandas_nor_matplotlib():
    code = "import sys, lloc_opt; lloc_opt.probit([(1, 2, 3)]); "
    code += "print({'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
