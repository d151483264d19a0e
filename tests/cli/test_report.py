import base64
import csv
import json
import os
import re
import signal
from collections import Counter
from fractions import Fraction
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from observers import answers_about, shape

import lloc_opt
from lloc_opt.analysis.figures.plots import scale_figure
from lloc_opt.analysis.page.reporting import report
from lloc_opt.cli.main import main

ODD_LABELS = ["<b>x</b>", "$x$", "=1+1", r"$\frac{$", "茶 & {{ 1 }}"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.texts, self.links = [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_data(self, text):
        self.texts.append(" ".join(text.split()))

    def handle_starttag(self, tag, attributes):
        self.links += [value for name, value in attributes if name in ("src", "href")]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(rows, *options):
    with open("in.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["anchor", "near", "far", "weight"][: len(rows[0])], *rows])
    return CliRunner().invoke(
        main, ["report", "in.csv", "--replicates", "50", *options], catch_exceptions=False
    )


def test_labels_stay_text_in_every_output():
    rows = [[ODD_LABELS[item] for item in row] for row in lloc_opt.generate("flip", 5)[0].label_rows()]
    outcome = run(rows, "--plot", "a.png", "--plot", "a.pdf", "--plot", "a.svg", "--table", "a.csv")
    assert outcome.exit_code == 0
    page = Page("in-report.html")
    assert set(ODD_LABELS) <= set(page.texts)
    assert str(lloc_opt.solve(rows)) in page.texts
    assert [link[:5] for link in page.links] == ["data:"] * 2
    for drawing in (base64.b64decode(page.links[0].split(",")[1]), Path("a.svg").read_bytes()):
        assert set(ODD_LABELS) <= set(ElementTree.fromstring(drawing).itertext())
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    table = list(csv.DictReader(Path("a.csv").read_text(encoding="utf-8").splitlines()))
    assert "'=1+1" in [row["item"] for row in table]
    for row in table:
        assert float(row["optima_low"]) <= float(row["position"]) <= float(row["optima_high"])
        assert float(row["low"]) <= float(row["mean"]) <= float(row["high"])
        assert (
            float(row["low"]) <= float(row["optima_low"]) <= float(row["optima_high"]) <= float(row["high"])
        )
        assert float(row["scale_low"]) <= float(row["scale"]) <= float(row["scale_high"])


@pytest.mark.parametrize(
    "rows",
    [
        [("a", "a", "a")],
        [("a", "b", "c", 0)],
        [("a", "b", "c", 0.5), ("x", "y", "z", 0.25)],
        [(1, 2, 3), (1, 3, 2)],
    ],
)
def test_degenerate_files_get_a_page(rows):
    assert run(rows, "--table", "a.csv").exit_code == 0
    assert not re.search(r"\b(nan|None|inf)\b", " ".join(Page("in-report.html").texts))


def test_violated_rows_are_named_by_their_line():
    run([("a", "b", "c"), ("a", "b", "c"), ("a", "c", "b")])
    texts = [text for text in Page("in-report.html").texts if text]
    assert texts[texts.index("Misses by") + 1 :][:4] == ["4", "a", "c", "b"]


def test_without_time_the_page_says_what_is_missing():
    outcome = run(lloc_opt.generate("flip", 12)[0].label_rows(), "--time-limit", "0")
    text = " ".join(Page("in-report.html").texts)
    assert outcome.exit_code == 0
    assert all(words in text for words in ("Not proved", "Only 0 of 50", "No ranges", "fit are missing"))


def test_ctrl_c_keeps_the_replicates_so_far():
    def press_at_45(status):
        if status.startswith("replicate 45 "):
            os.kill(os.getpid(), signal.SIGINT)

    found = report(lloc_opt.generate("flip", 6)[0], replicates=1000, on_status=press_at_45)
    assert found.interrupted
    assert len(found.bootstrap.replicates) == 45
    found.write_html("page.html")
    assert "Only 45 of 1,000 replicates were fitted: interrupted." in Page("page.html").texts


@pytest.mark.parametrize(
    "options",
    [
        ("--plot", "a.jpg"),
        ("-o", "in.csv"),
        ("--table", "no/a.csv"),
        ("--level", "95"),
        ("--observer", "who"),
        ("--by", "who"),
        ("--leave-out", "nobody"),
        ("--lapse", "1"),
        ("--stimuli", "absent.csv"),
        ("--order", "value"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_written(options):
    outcome = run([("a", "b", "c")], *options)
    assert (outcome.exit_code, len(outcome.stderr.splitlines())) == (2, 1)
    assert os.listdir() == ["in.csv"]


def test_the_default_name_replaces_only_a_report():
    assert run([("a", "b", "c")]).exit_code == run([("a", "b", "c")]).exit_code == 0
    Path("in-report.html").write_text("my own page")
    assert run([("a", "b", "c")]).exit_code == 2
    assert Path("in-report.html").read_text() == "my own page"


def test_numeric_labels_are_drawn_at_their_values():
    values = [1, 10, 100, 1000]
    result = lloc_opt.solve([(10, 1, 100), (100, 10, 1000)], order="natural")
    (axes,) = scale_figure(result).axes
    assert axes.lines[0].get_xydata().tolist() == [[value, result.positions[value]] for value in values]
    assert axes.get_xscale() == "log"


def test_solve_draws_the_scale_too():
    Path("in.csv").write_text("anchor,near,far\na,b,$x$\n")
    assert CliRunner().invoke(main, ["solve", "in.csv", "--plot", "a.svg"]).exit_code == 0
    assert {"a", "b", "$x$"} <= set(ElementTree.parse("a.svg").getroot().itertext())
    assert CliRunner().invoke(main, ["solve", "in.csv", "--plot", "a.gif"]).exit_code == 2


def write_observers(noises, names=("ann", "bo", "<cy>")):
    rng = np.random.default_rng(0)
    with open("in.csv", "w", newline="", encoding="utf-8") as file:
        rows = [
            [*row, name]
            for name, noise in zip(names, noises, strict=False)
            for row in answers_about(shape("line", 5), 100, noise, rng).tolist()
        ]
        csv.writer(file).writerows([["anchor", "near", "far", "observer"], *rows])


def lloc(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_twelve_hues_on_a_circle_are_said_to_need_two_dimensions():
    rows = answers_about(shape("circle", 12), 660, 0.05, np.random.default_rng(0))
    assert "One dimension is not enough." in run(rows.tolist(), "--time-limit", "10").stdout
    texts = Page("in-report.html").texts
    assert texts.index("One dimension is not enough.") < texts.index("The scale")


def test_each_subset_has_a_page_of_its_own_that_names_it():
    names = ["ann", "a/b", "a?b"]
    write_observers([0.1] * 3, names)
    for name in names:
        assert lloc("report", "in.csv", "--where", f"observer={name}").exit_code == 0
    titles = {path.name: next(filter(None, Page(path).texts)) for path in Path().glob("*.html")}
    assert sorted(titles.values()) == sorted(f"in.csv, observer={name}" for name in names)
    assert titles["in-observer=ann-report.html"].endswith("ann")


def test_groups_go_to_one_page_figure_and_table_and_a_guesser_can_be_left_out():
    write_observers([0.05, 99, 0.05])
    outcome = lloc("report", "in.csv", "--by", "observer", "--table", "a.csv", "--plot", "a.svg")
    assert "--leave-out bo" in outcome.stdout
    assert {"ann", "bo", "<cy>"} <= set(Page("in-by_observer-report.html").texts)
    assert {"ann", "bo", "<cy>"} <= set(ElementTree.parse("a.svg").getroot().itertext())
    table = list(csv.DictReader(Path("a.csv").read_text(encoding="utf-8").splitlines()))
    assert Counter(row["group"] for row in table) == dict.fromkeys(["ann", "bo", "<cy>", ""], 5)
    assert "--leave-out bo" in lloc("report", "in.csv").stdout
    assert "No observer stands out" in lloc("report", "in.csv", "--leave-out", "bo").stdout
    text = " ".join(Page("in-without_bo-report.html").texts)
    assert all(words in text for words in ("200 answers", "Left out: bo."))


@pytest.mark.parametrize("time_limit", ["0", "60"])
@pytest.mark.parametrize("body", ["a,a,a,x", "a,b,c,x\nd,e,f,y", "1,2,3,x\n1,3,2,x\n1,2,3,y"])
def test_degenerate_groups_get_a_page(body, time_limit):
    Path("in.csv").write_text(f"anchor,near,far,who\n{body}\n")
    options = ("--by", "who", "-o", "a.html", "--table", "a.csv", "--time-limit", time_limit)
    assert lloc("report", "in.csv", *options).exit_code == 0
    assert not re.search(r"\b(nan|None|inf)\b", " ".join(Page("a.html").texts))


def test_time_that_is_left_over_goes_back_to_the_solve(monkeypatch):
    monkeypatch.setattr(
        "lloc_opt.analysis.data.solved.SHARE_FOR_THE_SOLVE", 0
    )  # As on a machine that stalls.
    instance = lloc_opt.generate("gauss", 7)[0]
    found = report(instance)
    assert (found.result.status, found.result.violated) == ("optimal", lloc_opt.solve(instance).violated)
    assert found.scale.positions == pytest.approx(found.result.positions, abs=0.1)
    assert report(instance, proof_limit=0).result.status == "feasible"


def test_score_says_how_many_violations_are_ties():
    Path("in.csv").write_text("anchor,near,far\n2,1,3\n2,3,1\n1,3,2\n1,2,3\n")
    Path("even.csv").write_text("item,position\n1,0.1\n2,0.2\n3,0.3\n")
    lines = lloc("score", "in.csv", "even.csv").stdout.splitlines()
    assert lines == ["3 of 4 violated (75.0%).", "2 of those are ties, where the two distances are equal."]
    assert json.loads(lloc("score", "in.csv", "even.csv", "--json").stdout)["ties"] == 2


def test_score_is_exact_under_weights_of_many_digits():
    weights, rows = [Fraction(10**20 + 1, 10**20), Fraction(1, 3)], [(2, 1, 3), (1, 2, 3)]
    evenly = {1: 1, 2: 2, 3: 3}
    assert lloc_opt.score(rows, evenly, weights) == lloc_opt.ties(rows, evenly, weights) == weights[0]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_page_that_does_not_fit_on_the_disk_loses_nothing_else():
    outcome = run([("a", "b", "c")], "-o", "/dev/full", "--table", "a.csv")
    assert (outcome.exit_code, len(outcome.stderr.splitlines())) == (2, 1)
    assert "Proved optimal" in outcome.stdout
    assert outcome.stdout.endswith("Wrote a.csv.\n")
