"""One long proof in parts: killed and resumed, and on Dask clusters of this machine."""

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import lloc_opt
from lloc_opt.formats.output import write_table
from tables.calls import LLOC
from tables.families import files
from tables.settings import Rows, Settings, figure, require

_FILE = "eggs30__RandomSampling"
_SECONDS_BEFORE_A_KILL = 35


def long_proofs(settings: Settings) -> Rows:
    """The whole command, with its certificate."""
    yield "Run", "Optimum", "Seconds", "Parts", "Longest wait for a part", "Certificate", "Seconds to verify"
    runs = {
        "two threads, killed three times": _killed,
        "one worker": partial(_on_cluster, 1, False),
        "two workers": partial(_on_cluster, 2, False),
        "two workers, one of them killed": partial(_on_cluster, 2, True),
    }
    for name, run in settings.chosen(runs):
        with tempfile.TemporaryDirectory() as folder:
            data, parts, proof = (Path(folder, name) for name in ("data.csv", "parts", "proof"))
            instance = files(_FILE)(settings)[0].instance
            write_table(data, ["anchor", "near", "far"], instance.label_rows())
            options = "--json", "--time-limit", "inf", "--parts", parts, "--certificate", proof
            answer, seconds = run([LLOC, "solve", data, *options])
            began, verdict = time.perf_counter(), lloc_opt.verify(data, proof)
            checking = time.perf_counter() - began
            require((verdict.kind, verdict.value) == ("optimum", answer["violated"]), str(verdict))
            times = sorted(path.stat().st_mtime for path in parts.glob("*.zip"))
            wait = max(later - earlier for earlier, later in pairwise(times))
            size = f"{proof.stat().st_size / 1e6:,.0f} MB"
            yield (
                name,
                verdict.value,
                figure(seconds),
                len(times),
                f"{figure(wait)} s",
                size,
                figure(checking),
            )


def _killed(command: list) -> tuple[dict, float]:
    command = [*command, "--threads", "2"]
    for _ in range(3):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            time.sleep(_SECONDS_BEFORE_A_KILL)
            require(process.poll() is None, "the proof ended before it could be killed")
            process.kill()
    answer, seconds = _timed(command)
    return answer, seconds + 3 * _SECONDS_BEFORE_A_KILL


def _on_cluster(workers: int, kills: bool, command: list) -> tuple[dict, float]:
    """Dask starts a new worker in place of the one that is killed."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=workers, **options) as cluster:
        if kills:
            threading.Timer(_SECONDS_BEFORE_A_KILL, os.kill, (cluster.workers[0].pid, signal.SIGKILL)).start()
        answer, seconds = _timed([*command, "--dask", cluster.scheduler_address])
    require(not any("without the cluster" in note for note in answer["notes"]), str(answer["notes"]))
    return answer, seconds


def _timed(command: list) -> tuple[dict, float]:
    began = time.perf_counter()
    return json.loads(subprocess.check_output(command)), time.perf_counter() - began
