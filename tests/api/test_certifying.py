import numpy as np
import pytest

import lloc_opt
from lloc_opt import InputError
from lloc_opt.api import certifying
from lloc_opt.engines.base import Engine
from lloc_opt.problem import spool

INSTANCE = lloc_opt.generate("flip", 6, noise=0.3, seed=2)[0]
TOURNAMENT = np.random.default_rng(0).integers(0, 9, (20, 20))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.jsonl"


def is_told(result, reason):
    return any(note.startswith("No certificate was written") and reason in note for note in result.notes)


@pytest.mark.parametrize("engine", ["auto", "search", "maxsat", "milp", "cells", "anneal", "approx"])
def test_every_engine_gives_a_certificate(engine, path):
    instance, _ = lloc_opt.generate("flip", 5, noise=0.3, seed=2)
    result = lloc_opt.solve(instance, engine=engine, certificate=path)
    assert result.status == "optimal"
    assert lloc_opt.verify(instance, path).value == result.violated > 0


def test_a_wrong_bound_of_another_engine_is_caught_and_not_certified(path):
    class Boaster(Engine):
        name = "boaster"

        def steps(self, best, run):
            yield best.raise_bound(best.violated)

    with pytest.raises(lloc_opt.SolverError):
        lloc_opt.solve(INSTANCE, engine=Boaster(), certificate=path)
    assert not path.exists()


def test_an_optimum_that_is_not_on_record_is_certified_as_a_bound(path):
    class Interrupted(lloc_opt.Milp):
        def steps(self, best, run):
            yield from super().steps(best, run)
            run.interrupt()

    result = lloc_opt.solve(INSTANCE, engine=Interrupted(), certificate=path)
    assert result.status == "optimal"
    assert "proves the lower bound 0, and not that the placement is optimal" in result.notes[-1]
    verdict = lloc_opt.verify(INSTANCE, path)
    assert (verdict.kind, verdict.value, verdict.violated) == ("bound", 0, result.violated)


@pytest.mark.parametrize(
    ("call", "data"),
    [
        (lloc_opt.check, lloc_opt.generate("flip", 30, 200, 0)[0]),
        (lloc_opt.feedback_arc_set, TOURNAMENT),
    ],
)
def test_a_stopped_run_says_so_and_leaves_an_earlier_file_alone(call, data, path):
    assert is_told(call(data, time_limit=0, certificate=path), "time limit")
    assert not path.exists()
    path.write_text("earlier")
    assert is_told(call(data, time_limit=0, certificate=path), "from before")
    assert path.read_text() == "earlier"
    assert list(path.parent.iterdir()) == [path]


def test_a_proof_goes_to_disk_and_a_full_disk_does_not_cost_the_answer(path, monkeypatch):
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 1)
    result = lloc_opt.solve(INSTANCE, order="natural", certificate=path)
    assert lloc_opt.verify(INSTANCE, path).value == result.violated
    monkeypatch.setattr(spool.tempfile, "tempdir", str(path))
    with pytest.raises(InputError, match="cannot write") as failure:
        lloc_opt.solve(INSTANCE, order="natural", certificate=path)
    assert failure.value.result.status == "optimal"
    assert lloc_opt.verify(INSTANCE, path).value == result.violated


@pytest.mark.parametrize(
    ("module", "limit"),
    [(spool, "MAX_CERTIFICATE_BYTES"), (spool, "MAX_LINE_BYTES"), (certifying, "MAX_CERTIFICATE_BYTES")],
)
def test_a_proof_that_is_too_large_does_not_cost_the_answer(module, limit, path, monkeypatch):
    monkeypatch.setattr(module, limit, 10)
    result = lloc_opt.solve(INSTANCE, order="natural", certificate=path)
    assert result.status == "optimal"
    assert is_told(result, "too large")
    assert not path.exists()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (lloc_opt.generate("flip", 7)[0], {"engine": "cells"}, "at most 6"),
        ([(1, "1", 2)], {}, "as text"),
        (INSTANCE, {"certificate": True}, "path"),
        (INSTANCE, {"certificate": "no/such/folder/proof"}, "cannot write"),
    ],
)
def test_what_cannot_be_certified_is_refused_before_the_solve(data, options, message, path):
    with pytest.raises(InputError, match=message):
        lloc_opt.solve(data, **{"certificate": path, "on_progress": pytest.fail} | options)
    assert not path.exists()


@pytest.mark.parametrize("call", [lloc_opt.solve, lloc_opt.check])
def test_the_data_file_is_not_overwritten(call, path):
    path.write_text("anchor,near,far\na,b,c\n")
    with pytest.raises(InputError, match="overwrite"):
        call(path, certificate=path)


def test_a_conflict_that_needs_a_search_verifies(path):
    for seed in range(6):
        instance, _ = lloc_opt.generate("gauss", 10, 70, 0.15, seed, seed % 2 == 0)
        conflict = lloc_opt.check(instance, certificate=path).conflict
        verdict = lloc_opt.verify(instance, path)
        assert (verdict.kind, verdict.value) == ("conflict", len(conflict))


@pytest.mark.parametrize(
    "graph",
    [
        TOURNAMENT,
        TOURNAMENT * 0.25,
        (np.random.default_rng(1).random((60, 60)) < 0.05).astype(int),
        [("a", "a", 2), ("a", "b", 1), ("a", "b", 1), ("b", "a", 5), ("c", "d", 0)],
        np.zeros((3, 3)),
        [],
    ],
)
def test_feedback_arc_sets_verify(graph, path):
    result = lloc_opt.feedback_arc_set(graph, certificate=path)
    verdict = lloc_opt.verify(graph, path)
    assert (verdict.kind, verdict.value) == ("arc set", result.weight)
