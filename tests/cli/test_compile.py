import importlib
import pkgutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import lloc_opt
from lloc_opt.cli import warming
from lloc_opt.cli.main import main
from lloc_opt.runtime import jit


def all_kernels():
    modules = [importlib.import_module(m.name) for m in pkgutil.walk_packages(lloc_opt.__path__, "lloc_opt.")]
    return {value for module in modules for value in vars(module).values() if isinstance(value, jit.Kernel)}


def unreached():
    with jit.running_as("compiled"):
        for job in warming.JOBS.values():
            job()
    kernels = all_kernels()
    reached = [kernel.reached for kernel in kernels if kernel.entry_point.signatures]
    return sorted(f"{kernel.__module__}.{kernel.__name__}" for kernel in kernels.difference(*reached))


def test_only_the_kernel_with_vector_instructions_has_to_be_compiled():
    assert [kernel.__name__ for kernel in all_kernels() if not kernel.python] == ["match"]


@pytest.mark.campaign
def test_the_jobs_reach_every_kernel():
    """A kernel that is named here needs a job in cli/warming.py. Other tests must not have loaded it."""
    program = f"import runpy; print(*runpy.run_path({__file__!r})['unreached']())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_the_command_does_the_jobs_in_other_processes(monkeypatch):
    monkeypatch.setattr(warming, "JOBS", {"centre": pytest.fail})
    run = CliRunner().invoke(main, ["compile"], catch_exceptions=False)
    assert (run.exit_code, run.stdout) == (0, "Everything is compiled.\n")


def test_the_command_fails_if_it_can_keep_nothing(monkeypatch):
    monkeypatch.setattr(warming, "compile_all", lambda *_: ["no cache folder is writable"])
    run = CliRunner().invoke(main, ["compile"])
    assert run.exit_code == 2
    assert "NUMBA_CACHE_DIR" in run.stderr
