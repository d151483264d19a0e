"""Parts, groups and replicates on a Dask cluster of this machine's own."""

import json
import queue
import socket
import threading
import time
from unittest.mock import Mock

import numpy as np
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import lloc_opt
import lloc_opt.runtime.cluster
from lloc_opt.api.batches import solve_each
from lloc_opt.cli.main import main
from lloc_opt.formats.output import write_table
from lloc_opt.parts import folder
from lloc_opt.runtime.run import Run


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def num_tasks(cluster):
    return sum(worker.state.executed_count for worker in cluster.workers.values())


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("lost", ["nothing", "a worker", "the scheduler"])
@pytest.mark.campaign
def test_a_proof_outlives_what_is_lost(lost, cluster, tmp_path, monkeypatch):
    data, keep, kept = lloc_opt.generate("flip", 8, noise=0.35, seed=2)[0], folder.PartFiles.keep, []

    def keep_and_lose(files, finished):
        keep(files, finished)
        kept.append(num_tasks(cluster))
        if len(kept) == 2 and lost != "nothing":
            cluster.close() if lost == "the scheduler" else cluster.sync(cluster.workers[0].close)

    monkeypatch.setattr(folder.PartFiles, "keep", keep_and_lose)
    result = lloc_opt.solve(data, dask=cluster.scheduler_address, certificate=tmp_path / "proof")
    assert (result.status, result.violated) == ("optimal", lloc_opt.solve(data).violated)
    assert lloc_opt.verify(data, tmp_path / "proof").kind == "optimum"
    assert len(kept) > 2
    assert kept[0] > 0
    assert any("without the cluster" in note for note in result.notes) == (lost == "the scheduler")


def test_groups_and_their_certificates_come_back_from_the_workers(cluster, tmp_path):
    groups = {f"p{k}": lloc_opt.generate("gauss", 7, seed=k)[0] for k in range(5)}
    rows = [(row[0], row[-2], row[-1], name) for name, one in groups.items() for row in one.label_rows()]
    write_table(tmp_path / "data.csv", ["anchor", "near", "far", "who"], rows)
    options = ["--by", "who", "--json", "--certificate", str(tmp_path), "--dask", cluster.scheduler_address]
    answer = json.loads(CliRunner().invoke(main, ["solve", str(tmp_path / "data.csv"), *options]).stdout)
    assert num_tasks(cluster) == len(groups)
    for name, group in groups.items():
        verdict = lloc_opt.verify(group, answer["certificates"][name])
        assert answer["groups"][name]["violated"] == verdict.value == lloc_opt.solve(group).violated


def test_resampling_gives_the_same_on_a_cluster(cluster):
    data = lloc_opt.generate("gauss", 6, 120)[0]
    found = lloc_opt.bootstrap(data, replicates=60, dask=cluster.scheduler_address)
    assert num_tasks(cluster) > 2
    assert np.array_equal(found.replicates, lloc_opt.bootstrap(data, replicates=60).replicates)


@pytest.mark.parametrize("job", ["groups", "replicates"])
def test_a_lost_scheduler_costs_no_answer_and_is_told_of(job, cluster, monkeypatch):
    as_finished = lloc_opt.runtime.cluster.as_finished

    def lose_after_one(*arguments):
        for outcome in as_finished(*arguments):
            yield outcome
            cluster.close()

    monkeypatch.setattr("lloc_opt.runtime.cluster.as_finished", lose_after_one)
    if job == "groups":
        groups = {seed: lloc_opt.generate("gauss", 6, seed=seed)[0] for seed in range(12)}
        results = solve_each(groups, "auto", None, Run(60, dask=cluster.scheduler_address))
        assert [one.violated for one in results.values()] == [
            lloc_opt.solve(group).violated for group in groups.values()
        ]
        notes = results[11].notes
    else:
        data = lloc_opt.generate("gauss", 6, 120)[0]
        found = lloc_opt.bootstrap(data, replicates=60, dask=cluster.scheduler_address)
        assert np.array_equal(found.replicates, lloc_opt.bootstrap(data, replicates=60).replicates)
        notes = found.notes
    assert sum("without the cluster" in note for note in notes) == 1


@pytest.mark.parametrize("by", [None, np.arange(200) % 2], ids=["one", "groups"])
def test_so_does_a_report(by, cluster):
    data = lloc_opt.generate("gauss", 5, 200)[0]
    found = lloc_opt.report(data, by=by, dask=cluster.scheduler_address)
    assert num_tasks(cluster) > 2
    assert found.summary == lloc_opt.report(data, by=by).summary


def test_an_address_where_no_scheduler_answers_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("lloc_opt.runtime.connection._SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        for address in f"tcp://127.0.0.1:{ours.getsockname()[1]}", "nonsense://":
            with pytest.raises(lloc_opt.InputError, match="cannot reach a Dask scheduler"):
                lloc_opt.solve([(0, 1, 2)], dask=address)


def wait_until_stopped(_, run):
    STARTED.set()
    while run.remaining:
        time.sleep(0.01)
    STOPPED_BY.put(run.stopped_by)


STARTED, STOPPED_BY = threading.Event(), queue.SimpleQueue()


def test_the_tasks_of_a_stopped_run_end(cluster):
    with Run(None, dask=cluster.scheduler_address) as run:
        threading.Thread(target=lambda: STARTED.wait() and run.interrupt(), daemon=True).start()
        assert list(lloc_opt.runtime.cluster.as_finished(wait_until_stopped, [0], run)) == []
    assert STOPPED_BY.get(timeout=30) == "interrupt"


@pytest.mark.parametrize("limit", [1, None])
def test_a_silent_scheduler_holds_nothing_up(cluster, limit, monkeypatch):
    released = threading.Event()
    for method in ("nthreads", "close"):
        monkeypatch.setattr(Client, method, lambda *_, **__: released.wait())
    monkeypatch.setattr("lloc_opt.runtime.cluster._LONGEST_SILENCE_SECONDS", 60 if limit else 0.1)
    groups = {0: lloc_opt.generate("gauss", 6)[0]}
    (result,) = solve_each(groups, "auto", None, Run(limit, dask=cluster.scheduler_address)).values()
    released.set()
    assert any("the scheduler does not answer" in note for note in result.notes)


def test_connecting_waits_no_longer_than_the_limit():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(lloc_opt.InputError, match=r"0\.[45]\d* s"):
            lloc_opt.solve([(0, 1, 2)], time_limit=0.5, dask=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


@pytest.mark.parametrize(
    ("method", "reply", "message"),
    [
        ("run_on_scheduler", ModuleNotFoundError("No module named 'lloc_opt'"), "scheduler lacks lloc-opt"),
        ("run", {"tcp://old": 1}, "worker at tcp://old has another version"),
    ],
)
def test_another_installation_is_named(cluster, method, reply, message, monkeypatch):
    monkeypatch.setattr(Client, method, Mock(side_effect=[reply]))
    with pytest.raises(lloc_opt.InputError, match=message):
        lloc_opt.solve([(0, 1, 2)], dask=cluster.scheduler_address)
