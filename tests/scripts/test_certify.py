import csv
import shutil
from pathlib import Path

import certify
from click.testing import CliRunner

CYCLE = "anchor,near,far\n13,7,0\n13,0,16\n13,16,7\n"


def test_a_folder_is_certified_and_a_second_run_redoes_only_what_changed(tmp_path):
    data, output = tmp_path / "data", tmp_path / "output"
    data.mkdir()

    def run(*options):
        result = CliRunner().invoke(certify.main, [str(data), str(output), "--jobs", "1", *options])
        with (output / "summary.csv").open() as table:
            lines = [(line["status"], line["violated"], line["remark"]) for line in csv.DictReader(table)]
        return result.exit_code, lines

    (data / "a.csv").write_text(CYCLE)
    (data / "b.csv").write_text(CYCLE)
    assert run() == (0, [("verified", "1", "")] * 2)
    (data / "b.csv").write_text(CYCLE + "13,13,13\n")
    assert run() == (0, [("verified", "1", "from an earlier run"), ("verified", "2", "")])
    (data / "c.csv").write_text("anchor,near,far\n")
    status, lines = run("--order", "natural", "--time-limit", "0")
    assert (status, [line[0] for line in lines]) == (1, ["not certified", "not certified", "refused"])


def test_its_own_example_works(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("drinks.csv", "optima.csv"):
        shutil.copy(Path(__file__).parents[2] / "instances" / name, tmp_path / "data")
    assert (
        CliRunner()
        .invoke(certify.main, [str(tmp_path / "data"), str(tmp_path / "out"), "--jobs", "1"])
        .exit_code
        == 0
    )
