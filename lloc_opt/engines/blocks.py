"""In a known order, stretches of items that no comparison spans are problems of their own."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from lloc_opt.engines.base import Engine
from lloc_opt.engines.time_sharing import in_turns
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.groups import side_by_side
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.problem.proofs import Proof
from lloc_opt.runtime.run import Run

_SECONDS_BETWEEN_JOINS = 0.5


def blocks_of(net: Net) -> list[Ints]:
    """The items of each block, from left to right. An item that no row spans joins the block before it."""
    opened, closed = (
        np.bincount(end, minlength=net.num_items) for end in (net.rows.min(axis=1), net.rows.max(axis=1))
    )
    is_spanned = (opened - closed).cumsum()[:-1] > 0
    starts = np.flatnonzero((opened > 0) & ~np.append(False, is_spanned))
    return np.split(np.arange(net.num_items), starts[1:])


def block_by_block(engine: Engine, best: Incumbent, blocks: list[Ints], run: Run) -> Iterator[None]:
    net = best.net
    by_left = np.argsort(net.rows[:, 0], kind="stable")
    ends = np.searchsorted(net.rows[by_left, 0], [items[0] for items in blocks] + [net.num_items])
    parts = [
        Incumbent(Net(len(items), net.rows[own] - items[0], net.weights[own], ordered=True))
        for items, own in zip(blocks, (by_left[start:end] for start, end in pairwise(ends)), strict=True)
    ]

    def join() -> None:
        best.offer(side_by_side([(items, part.positions) for items, part in zip(blocks, parts, strict=True)]))
        best.raise_bound(sum(part.lower_bound for part in parts))
        best.raise_bound(sum(part.proof.bound for part in parts if part.proof), argument)

    def argument(items: Ints, _: int) -> Iterator[bytes]:
        for block, part in zip(blocks, parts, strict=True):
            yield from part.proof.lines(items[block]) if part.proof else ()

    for part in parts:
        part.tolerance = best.tolerance // len(parts)
        part.proof = best.proof and Proof(spool=best.proof.spool)
    next_join = run.elapsed + _SECONDS_BETWEEN_JOINS
    try:
        for _ in in_turns(engine, parts, run):
            if run.elapsed > next_join:
                join()
                next_join = run.elapsed + _SECONDS_BETWEEN_JOINS
            yield
    finally:
        join()
