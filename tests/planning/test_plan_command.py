import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import lloc_opt
from lloc_opt.cli.main import main
from lloc_opt.planning import forecast

ORDER = ["matte", "satin", "silk", "gloss", "mirror", "chrome"]
PLACE = dict(zip(ORDER, np.linspace(0, 1, 6) ** 0.6, strict=True))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan(*arguments):
    return CliRunner().invoke(main, ["plan", *map(str, arguments)], catch_exceptions=False)


def answered(frame, noise=0.0):
    x = frame.drop(columns="block").filter(regex="^(?!.*_rank)").map(PLACE.get).to_numpy().T
    left, right = (abs(x[0] - x[1]), abs(x[0] - x[2])) if len(x) == 3 else abs(x[::2] - x[1::2])
    return frame.assign(
        answer=np.where(left < right + np.random.default_rng(0).normal(0, noise, len(frame)), "left", "right")
    )


@pytest.mark.parametrize("kind", ["triplets", "triads", "quadruples"])
@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_a_list_with_its_answers_is_read_with_no_options_and_gives_the_next_block(kind, suffix):
    plan("--order", ",".join(ORDER), "--kind", kind, "--trials", 40, "-o", f"first.{suffix}")
    frame = getattr(pd, f"read_{suffix}")(f"first.{suffix}")
    assert all(map(str.isidentifier, frame.columns))
    is_lower_first = frame.iloc[:, -3 if kind == "quadruples" else -2] < frame.iloc[:, -1]
    assert is_lower_first.groupby(frame.block).sum().to_dict() == {1: 10, 2: 10}
    answered(frame).to_csv("done.csv", index=False)
    result = lloc_opt.solve("done.csv")
    assert (result.violated, result.order, list(result.positions)) == (0, "fixed", ORDER)
    assert lloc_opt.read("done.csv").swapped.any()
    assert plan("done.csv", "-o", "next.csv").exit_code == 0
    following = pd.read_csv("next.csv")
    assert (list(following.columns), following.block.tolist()) == (list(frame.columns), [3] * 20)


def test_ranks_that_contradict_each_other_give_no_order():
    plan("--order", ",".join(ORDER), "-o", "first.csv")
    frame = answered(pd.read_csv("first.csv"))
    with pytest.raises(lloc_opt.InputError, match="one rank of its own"):
        lloc_opt.solve(frame.assign(left_rank=frame.right_rank))


@pytest.mark.parametrize("has_pilot", [False, True])
def test_a_forecast_has_its_table_its_figure_and_the_trials_for_a_width(has_pilot, monkeypatch):
    monkeypatch.setattr(forecast, "_TRIALS_PER_ITEM", np.array([20, 80]))
    monkeypatch.setattr(forecast, "_SIMULATIONS", 3)
    plan("--order", ",".join(ORDER), "--trials", 300, "-o", "first.csv")
    answered(pd.read_csv("first.csv"), 0.1).to_csv("pilot.csv", index=False)
    source = ["pilot.csv"] if has_pilot else ["--stimuli", 6, "--order", "natural", "--d-prime", 10]
    assert (
        "A width of 0.05 takes about"
        in plan(*source, "--width", 0.05, "--table", "a.csv", "--plot", "a.svg").stdout
    )
    few, many = pd.read_csv("a.csv").itertuples()
    assert (few.trials, many.trials) == (120, 480)
    assert many.planned < few.planned < few.usual
    assert few.usual / many.usual == pytest.approx(2.2, rel=0.3)


def test_the_trials_for_a_width_follow_the_table_and_then_the_root():
    found = forecast.Forecast(np.array([100, 400]), np.array([0.2, 0.1]), np.array([0.1, 0.05]), 1)
    assert found.trials_for(0.05) == pytest.approx((1600, 400), abs=1)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--stimuli", 5],
        ["--stimuli", 5, "--trials", 9],
        ["--stimuli", 200, "--d-prime", 9],
        ["--stimuli", 2, "-o", "a.csv"],
    ],
)
def test_what_cannot_be_planned_gets_one_line(arguments):
    outcome = plan(*arguments)
    assert (outcome.exit_code, len(outcome.stderr.splitlines())) == (2, 1)
