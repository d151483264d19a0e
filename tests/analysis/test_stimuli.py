import numpy as np
import pandas as pd
import pytest
from observers import Design, experiment, triads

import lloc_opt
from lloc_opt.analysis.data.stimuli import Stimuli


def read(tmp_path, text):
    (tmp_path / "s.csv").write_text(text, encoding="utf-8")
    return Stimuli.read(tmp_path / "s.csv", ["1", "2"])


@pytest.mark.parametrize(
    "text",
    [
        "item,name,value\n2,two,2.5\n1,one,0.5\n3,unused,?\n",
        "\ufeffID;Value;Name\r\n1.0;0,5;one\r\n2.0;2,5;two\r\n",
        "1,one,0.5\n2,two,2.5\n",
        "id,file,size,value\n1,one,7,0.5\n2,two,8,2.5\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    found = read(tmp_path, text)
    assert (found.names, found.values) == ({"1": "one", "2": "two"}, {"1": 0.5, "2": 2.5})
    assert found.value_label == "Stimulus value"


def test_the_heading_of_the_values_labels_the_axis():
    found = Stimuli.read(pd.DataFrame({"id": [1, 2], "Contrast (%)": [5, 10]}), ["1", "2"])
    assert (found.value_label, found.values) == ("Contrast (%)", {"1": 5, "2": 10})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("item,value\n1,5\n", "lacks item '2'"),
        ("item,value\n1,5\n2,6\n1,7\n", "item '1' twice"),
        ("item,value\n1,5\n2,\n", "item '2' the value ''"),
        ("item,size\n1,5\n2,6o\n", "item '2' the value '6o'"),
        ("item,size,mass\n1,5,1\n2,6,2\n", "several columns"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(lloc_opt.InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("order", ["value", "free"])
def test_the_scale_rises_with_the_values_and_gets_their_power_law(order):
    values = dict(zip("fbdaec", [0, 1, 2, 4, 7, 10], strict=True))
    design = Design(triads(6, 30), 0.1, scale=tuple(np.sqrt(np.array(list(values.values())) / 10)))
    rows = np.array(list(values))[experiment(design, np.random.default_rng(0))[1].rows]
    found = lloc_opt.report(rows, order=order, stimuli=values, value_label="Size", scale_label="Seen")
    assert list(found.scale.positions) == list(found.result.positions) == list(values)
    assert lloc_opt.score(rows, found.result.exact_positions) == found.result.violated
    assert found.laws["power"].interval[0] < 0.5 < found.laws["power"].interval[1]
    (axes,) = found.figure().axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Size", "Seen")
    assert axes.lines[0].get_xdata().tolist() == list(values.values())


def test_numbers_that_only_count_the_stimuli_get_no_law():
    assert (
        lloc_opt.report(experiment(Design(triads(6), 0.1), np.random.default_rng(0))[1], order="natural").laws
        == {}
    )


@pytest.mark.parametrize(
    "text",
    [
        "name,size,item\nsmall,2.5,1\nlarge,5,2\n",
        "item,name,size\n1,small,2.5 cm\n2,large,5 cm\n",
        "item,name,size\n1,small\tone,2.5\n2,large,5\n",
    ],
)
def test_the_values_are_found_however_the_table_is_typed(text, tmp_path):
    (tmp_path / "stimuli.csv").write_text(text)
    assert Stimuli.read(tmp_path / "stimuli.csv", ["1", "2"]).values == {"1": 2.5, "2": 5}
