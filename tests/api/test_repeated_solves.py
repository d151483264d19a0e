"""One process may solve many times, in threads and after a fork."""

import gc
import multiprocessing
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from lloc_opt import generate, solve

INSTANCE = generate("flip", 8, noise=0.2)[0]


def answer(_=None):
    result = solve(INSTANCE)
    return result.status, result.violated, tuple(result.exact_positions.items())


@pytest.mark.campaign
def test_a_hundred_solves_agree_and_keep_no_memory():
    first = answer()
    assert all(answer() == first for _ in range(80))
    tracemalloc.start()
    try:
        assert all(answer() == first for _ in range(20))
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()


def test_solves_in_threads_agree():
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(answer, range(6))) == {answer()}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_solve_after_a_fork_agrees():
    before = answer()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(answer).get(timeout=60) == before
