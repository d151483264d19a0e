"""The answer reaches the user whatever happens to the files."""

import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import lloc_opt
from lloc_opt.cli.main import main

DRINKS = Path(__file__).parents[2] / "instances" / "drinks.csv"
STORED = Path(__file__).parents[1] / "certificate" / "version_1"

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device acts as a full disk")


def lloc(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def lloc_into(stdout, *arguments):
    command = [sys.executable, "-c", "from lloc_opt.cli.main import main; main()", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.fixture(params=["full disk", "closed pipe"])
def nowhere(request):
    if request.param == "full disk":
        end = os.open("/dev/full", os.O_WRONLY)
    else:
        reader, end = os.pipe()
        os.close(reader)
    yield end
    os.close(end)


def ending(end):
    """A reader that has had enough, as `head` has, is no fault to tell of."""
    is_pipe = stat.S_ISFIFO(os.fstat(end).st_mode)
    return (141, "") if is_pipe else (2, "lloc: cannot write the output: No space left on device\n")


@pytest.mark.parametrize("failing", ["--certificate", "--output", "--plot"])
def test_a_full_disk_costs_one_file_only(failing, tmp_path):
    files = {
        "--certificate": tmp_path / "proof",
        "--output": tmp_path / "x.csv",
        "--plot": tmp_path / "x.svg",
    }
    files[failing].symlink_to("/dev/full")
    run = lloc("solve", DRINKS, *(part for option in files.items() for part in option))
    assert (run.exit_code, run.stdout.splitlines()[0]) == (2, "Proved optimal: 4 of 168 violated.")
    assert (
        run.stderr.splitlines()[-1] == f"lloc: {files.pop(failing)}: cannot write it: No space left on device"
    )
    assert all(path.stat().st_size for path in files.values())


def test_an_output_that_another_program_holds_open_stays_as_it_was(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    (output := tmp_path / "scale.csv").write_text("earlier")
    lloc("solve", DRINKS)  # So that no kernel is saved below.
    monkeypatch.setattr(os, "replace", refuse)
    run = lloc("solve", DRINKS, "--output", output)
    assert (run.exit_code, run.stdout[:14], output.read_text()) == (2, "Proved optimal", "earlier")
    assert list(tmp_path.iterdir()) == [output]


def test_a_conflict_is_printed_without_its_certificate():
    run = lloc("check", DRINKS, "--certificate", "/dev/full")
    assert (run.exit_code, run.stdout[:9]) == (2, "Conflict:")


def test_in_python_the_error_carries_the_answer():
    with pytest.raises(lloc_opt.InputError, match="No space left") as failure:
        lloc_opt.feedback_arc_set([("a", "b"), ("b", "a")], certificate="/dev/full")
    assert failure.value.result.weight == 1


@pytest.mark.parametrize(
    "arguments",
    [["verify", STORED / "free.csv", STORED / "free.jsonl"], ["export", DRINKS, "--format", "smt2"]],
    ids=["verify", "export"],
)
def test_printing_that_fails_gives_no_verdict(arguments, nowhere):
    run = lloc_into(nowhere, *arguments)
    assert (run.returncode, run.stderr) == ending(nowhere)


def test_files_are_written_when_printing_fails(nowhere, tmp_path):
    assert lloc_into(nowhere, "solve", DRINKS, "--plot", tmp_path / "x.svg").returncode == ending(nowhere)[0]
    assert (tmp_path / "x.svg").stat().st_size


def test_export_without_room_for_its_draft_gives_one_line(monkeypatch):
    def no_room(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pyomo.environ.ConcreteModel.write", no_room)
    run = lloc("export", DRINKS, "--format", "lp")
    assert (run.exit_code, run.stderr) == (2, "lloc: cannot write the output: No space left on device\n")
