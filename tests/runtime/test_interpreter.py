"""A kernel that runs as plain Python gives what its machine code gives, or nothing."""

import time

import numpy as np
import pytest

from lloc_opt.problem.bits import count_bits, wrapped
from lloc_opt.runtime import clock, interpreter, jit
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.jit import kernel, running_as


@kernel
def arithmetic(narrow, flags, matrix):
    row, made = matrix[1], np.zeros(2, np.int64)
    row[0] = row[1] ** 3 + np.log(row[1]) + min(np.rint(2.5), np.floor(matrix[0, 1:][0]))
    made[0] = count_bits(wrapped(narrow[0] * 0x2545F4914F6CDD1D))
    return narrow[0] * narrow[1], flags[0] + flags[1], 1 << narrow[2], made


@kernel
def square(numbers):
    numbers[0] = numbers[0] * numbers[0]


@kernel
def count_up(counts, times):
    while times:
        counts[0] += 1
        times -= 1


@kernel
def add_inverse(numbers):
    numbers[0] += 1
    numbers[1] = 1 / numbers[1]


@kernel
def add_total(numbers):
    numbers[0] += 1
    numbers[1] = np.sum(numbers == 0)


@pytest.fixture(autouse=True)
def fresh_kernels(monkeypatch):
    monkeypatch.setattr(jit, "_SECONDS_BEFORE_COMPILING", 1e6)
    for each in (square, count_up, add_inverse, add_total):
        vars(each).update(is_cached=False, is_compiled=False)


def test_narrow_types_booleans_and_rows_behave_as_in_machine_code():
    outcomes = []
    for way in ("python", "compiled"):
        matrix = np.array([[0.0, 7.5], [0.0, 1.1]])
        with running_as(way):
            *numbers, made = arithmetic(np.array([100, 100, 40], np.int8), np.ones(2, bool), matrix)
        outcomes.append((numbers, made.dtype, made.tolist(), matrix.tolist()))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][0] == [10_000, 2, 2**40]


@pytest.mark.parametrize("way", ["python", "auto"])
@pytest.mark.parametrize(("number", "kind"), [(12, np.int8), (2**16, np.int32), (2**32, np.int64)])
def test_an_overflow_that_is_not_meant_raises(way, number, kind):
    with running_as(way), pytest.raises(SolverError, match="overflows in square"):
        square(np.array([number], kind))


def test_a_call_that_is_too_long_is_undone_and_done_by_machine_code(monkeypatch):
    monkeypatch.setattr(jit, "_SECONDS_BEFORE_COMPILING", 1e-5)
    counts = np.zeros(1, np.int64)
    with running_as("auto"):
        count_up(counts, 10**9)
    assert (counts[0], count_up.is_compiled) == (10**9, True)


def test_large_arguments_go_straight_to_machine_code():
    with running_as("auto"):
        count_up(np.zeros(10**6, np.int64), 1)
    assert count_up.is_compiled


@pytest.mark.parametrize(("function", "expected"), [(add_inverse, np.inf), (add_total, 1)])
def test_what_only_machine_code_can_do_is_left_to_it(function, expected):
    with running_as("auto"):
        function(numbers := np.zeros(2))
    assert numbers.tolist() == [1, expected]


def test_interpreting_is_not_charged_to_the_limit(monkeypatch):
    true_time, readings = time.monotonic, []

    def slowly(*arguments):
        readings.append(clock.now())
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic", lambda: true_time() + 3600)
            readings.append(clock.now())
        return interpreter.interpret(*arguments)

    monkeypatch.setattr(jit, "interpret", slowly)
    with running_as("auto"):
        count_up(np.zeros(1, np.int64), 3)
    assert readings[0] == readings[1]
