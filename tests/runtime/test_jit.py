import errno
import gc
import importlib
import sys
import threading
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from numba.core import caching

from lloc_opt.cli.progress import live_status
from lloc_opt.runtime import file_lock, jit, kernel_cache
from lloc_opt.runtime.run import Run

SOURCE = """
from lloc_opt.runtime.jit import kernel

@kernel
def add(a, b):
    return a + b

@kernel
def outer(a):
    return add(a, 1) * add(a, 2)
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Each call gives the kernels afresh, as another process would have them."""
    monkeypatch.setattr(kernel_cache, "failure", None)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "kernels.py").write_text(SOURCE)

    def load():
        sys.modules.pop("kernels", None)
        return importlib.import_module("kernels")

    with jit.running_as("compiled"):
        yield load
    sys.modules.pop("kernels", None)


def messages(call):
    @click.command()
    def command():
        with live_status():
            assert call() == 20

    return CliRunner().invoke(command, catch_exceptions=False).stderr.splitlines()


def test_a_kernel_is_compiled_once_and_that_is_said_once(load):
    kernels = load()
    assert len(messages(lambda: kernels.outer(3))) == 1
    assert len(kernels.add.subroutine.signatures) == 1
    assert kernels.add(1, 2) == 3
    assert gc.isenabled()
    assert messages(lambda: load().outer(3)) == []


def test_a_full_disk_costs_the_cache_only(load, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "save", no_room)
    last = messages(lambda: load().outer(3))[-1]
    assert "No space left" in last
    assert "NUMBA_CACHE_DIR" in last


def test_with_nowhere_to_write_the_notice_says_so(load, monkeypatch):
    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    [notice] = messages(lambda: load().outer(3))
    assert "every run" in notice
    assert "NUMBA_CACHE_DIR" in notice


@pytest.mark.skipif(not file_lock.CAN_TAKE_TURNS, reason="there are no locks")
def test_waiting_for_another_compiler_is_not_charged_to_the_limit(tmp_path):
    waited = []

    def wait():
        run = Run(0.3)
        with file_lock.turn(tmp_path / "lock"):
            waited.append(run.stopped_by)

    with file_lock.turn(tmp_path / "lock"):
        (thread := threading.Thread(target=wait)).start()
        thread.join(0.5)
        assert not waited
    thread.join()
    assert waited == [None]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("share_left", [0, 0.5])
def test_a_damaged_file_is_compiled_again_and_mended(load, pattern, share_left):
    (kernels := load()).outer(3)
    (file,) = Path(kernels.outer.entry_point.stats.cache_path).glob(pattern)
    file.write_bytes(file.read_bytes()[: int(share_left * file.stat().st_size)])
    assert len(messages(lambda: load().outer(3))) == 1
    assert messages(lambda: load().outer(3)) == []


def test_code_in_a_read_only_folder_is_used(load, monkeypatch):
    def read_only(**_):
        raise OSError(errno.EROFS, "Read-only file system")

    load().outer(3)
    monkeypatch.setattr(caching.tempfile, "TemporaryFile", read_only)
    assert load().outer.entry_point.stats.cache_path is None
    assert messages(lambda: load().outer(3)) == []


def test_a_kernel_is_interpreted_until_compiling_pays(load, monkeypatch):
    with jit.running_as("auto"):
        monkeypatch.setattr(jit, "_SECONDS_BEFORE_COMPILING", 1e6)
        kernels = load()
        assert messages(lambda: kernels.outer(3)) == []
        assert not kernels.outer.is_compiled
        monkeypatch.setattr(jit, "_SECONDS_BEFORE_COMPILING", 0)
        assert len(messages(lambda: kernels.outer(3))) == 1
        assert kernels.outer.is_compiled


def test_cached_code_is_found_and_used_once_numba_is_loaded(load, monkeypatch):
    monkeypatch.setattr(jit, "_SECONDS_BEFORE_COMPILING", 1e6)
    assert not load().outer.is_cached
    load().outer(3)
    with jit.running_as("auto"):
        kernels = load()
        assert messages(lambda: kernels.outer(3)) == []
    assert kernels.outer.is_compiled


def test_a_change_of_the_source_outdates_the_cached_code(load, tmp_path):
    load().outer(3)
    (tmp_path / "kernels.py").write_text(SOURCE.replace("a + b", "a + b + 1"))
    assert not load().outer.is_cached
    assert load().outer(3) == 30
