import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import lloc_opt
from lloc_opt.cli.main import main

STORED = Path(__file__).parents[1] / "certificate" / "version_1"


def lloc(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("command", "name", "sentence"),
    [
        (["solve"], "free", "Verified for every order of the items: the positions violate"),
        (["solve", "--order", "natural"], "ordered", "The order: 0, 1, 2, 3, 4, 5, 6, 7"),
        (["check"], "conflict", "no placement satisfies all"),
        (["fas"], "arcs", "the lightest feedback arc set weighs"),
    ],
)
def test_what_a_command_writes_verifies(command, name, sentence, tmp_path):
    lloc(*command, STORED / f"{name}.csv", "--certificate", tmp_path / "proof")
    result = lloc("verify", STORED / f"{name}.csv", tmp_path / "proof")
    assert result.exit_code == 0
    assert sentence in result.stdout


@pytest.mark.parametrize(("command", "name"), [("solve", "free"), ("check", "free"), ("fas", "arcs")])
def test_a_certificate_never_replaces_the_data(command, name, tmp_path):
    data = tmp_path / "data.csv"
    data.write_bytes((STORED / f"{name}.csv").read_bytes())
    assert lloc(command, data, "--certificate", data).exit_code == 2
    assert data.read_bytes() == (STORED / f"{name}.csv").read_bytes()


def test_exit_statuses_and_json():
    data, proof = STORED / "ordered.csv", STORED / "ordered.jsonl"
    verdict = json.loads(lloc("verify", data, proof, "--json").stdout)
    assert (verdict["status"], verdict["kind"], verdict["order"]) == ("verified", "optimum", "fixed")
    assert lloc("verify", data, proof, "--order", ",".join(verdict["given_order"])).exit_code == 0
    assert lloc("verify", data, proof, "--order", "free").exit_code == 1
    rejected = lloc("verify", STORED / "free.csv", proof, "--json")
    assert (rejected.exit_code, json.loads(rejected.stdout)["status"]) == (1, "rejected")
    assert "no record of a certificate" in lloc("verify", proof, data).stdout
    assert lloc("verify", data, STORED / "absent").exit_code == 2
    assert lloc("verify", STORED / "absent", proof).exit_code == 2


def test_the_checker_loads_no_solver():
    program = f"""
import sys
import lloc_opt
from lloc_opt.cli.main import main
for name in ("free", "ordered", "conflict", "arcs"):
    main(["verify", f"{STORED}/{{name}}.csv", f"{STORED}/{{name}}.jsonl"], standalone_mode=False)
print(*sys.modules)
"""
    output = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert output.count("Verified") == 4
    solvers = ["highspy", "pysat", "pyomo", "scipy.optimize"]
    solvers += [f"lloc_opt.{part}" for part in ("engines", "backends", "geometry", "cutting", "problem.net")]
    assert not set(solvers) & set(output.split())


def test_a_long_check_shows_its_progress():
    told = []
    assert lloc_opt.verify(STORED / "free.csv", STORED / "free.jsonl", on_progress=told.append)
    assert "% read" in told[0]


def test_a_run_that_stops_early_certifies_a_bound(tmp_path):
    solved = lloc("solve", STORED / "free.csv", "--time-limit", 0, "--certificate", tmp_path / "proof")
    assert "proves the lower bound" in " ".join(solved.output.split())
    run = lloc("verify", STORED / "free.csv", tmp_path / "proof")
    assert (run.exit_code, run.stdout[:40]) == (0, "Verified as a bound, not as an optimum, ")


def test_each_group_gets_a_certificate_whatever_its_name(tmp_path):
    names, data = ["a", "A", "../b", "x" * 300, "x" * 301], tmp_path / "data.csv"
    rows = [f"{name},{row},{k + 1}" for k, name in enumerate(names) for row in ("a,b,c", "b,c,a", "c,a,b")]
    data.write_text("\n".join(["who,anchor,near,far,weight", *rows]))
    run = lloc("solve", data, "--by", "who", "--certificate", tmp_path / "proofs", "--json")
    paths = json.loads(run.stdout)["certificates"]
    assert len({path.name.lower() for path in (tmp_path / "proofs").iterdir()}) == len(names)
    for k, name in enumerate(names):
        verdict = json.loads(lloc("verify", data, paths[name], "--where", f"who={name}", "--json").stdout)
        assert (verdict["kind"], verdict["value"]) == ("optimum", k + 1)
