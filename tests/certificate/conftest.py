import base64
import json
import zlib
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import lloc_opt
from lloc_opt.engines.anneal.engine import anneal
from lloc_opt.engines.bounds.cycle_packing import CyclePacking
from lloc_opt.engines.sat.cores import CoreSearch
from lloc_opt.engines.scheduler import take_turns
from lloc_opt.engines.search.all_orders.method import TreeOverAllOrders
from lloc_opt.engines.search.order_by_order import OrderByOrder

METHODS = {
    "orders": partial(OrderByOrder, guesses=False),
    "tree": TreeOverAllOrders,
    "cores": CoreSearch,
    "cycles": CyclePacking,
}


@dataclass(frozen=True)
class Alone(lloc_opt.Search):
    """One method with no other beside it, perhaps stopped after some steps."""

    method: str = "orders"
    most_steps: int = 10**9

    def refusal(self, net):
        return None

    def steps(self, best, run):
        if self.warm_start:
            anneal(best, run)
        turns = take_turns([METHODS[self.method](best, run)], best, run)
        for _ in zip(range(self.most_steps), turns, strict=False):
            yield


def unpacked(value):
    if isinstance(value, str) and value[1:3] == "eA":
        return np.frombuffer(zlib.decompress(base64.b64decode(value[1:])), f"<i{value[0]}").tolist()
    return value


class File:
    """A certificate's path, and ways to tamper with it."""

    def __init__(self, path):
        self.path = path

    def records(self, path=None):
        lines = (path or self.path).read_text().splitlines()
        return [{name: unpacked(value) for name, value in json.loads(line).items()} for line in lines]

    def verdict(self, data, records, **options):
        self.path.write_text("\n".join(map(json.dumps, records)))
        return lloc_opt.verify(data, self.path, **options)


@pytest.fixture
def file(tmp_path):
    return File(tmp_path / "proof.jsonl")


@pytest.fixture
def alone():
    return lambda method, most_steps=10**9, warm_start=False: Alone(warm_start, method, most_steps)
