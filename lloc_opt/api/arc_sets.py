"""`feedback_arc_set`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from lloc_opt.api.certifying import CertificateFile
from lloc_opt.api.inputs import graph_from
from lloc_opt.arc_set.graph import Graph
from lloc_opt.arc_set.inputs import Layout
from lloc_opt.arc_set.network import Network
from lloc_opt.arc_set.result import ArcSetResult
from lloc_opt.arc_set.solver import Ordering
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.arrays import Bools
from lloc_opt.problem.groups import group_of_items
from lloc_opt.problem.minimising import minimise
from lloc_opt.problem.weights import ExactWeights
from lloc_opt.runtime.run import Progress, Run


def feedback_arc_set(
    graph: Any,
    time_limit: float | None = 60,
    seed: int = 0,
    on_progress: Callable[[Progress], object] | None = None,
    layout: Layout | None = None,
    certificate: FilePath | None = None,
) -> ArcSetResult:
    """Order the nodes so that the arcs that point backward weigh least.

    `graph` is a square matrix (an array, nested lists or scipy sparse) whose entry `[i][j]` weighs the arc
    from i to j; or tuples `(tail, head)` or `(tail, head, weight)`; or a networkx graph, a DataFrame or a
    path. `layout` says what other rows are. If the optimum is proved, the proof is written to the file
    `certificate`, for `verify`.

    >>> result = feedback_arc_set([("a", "b", 3), ("b", "c", 2), ("c", "a", 1)])
    >>> result.order, result.arcs, result.weight, result.status
    (['a', 'b', 'c'], [('c', 'a')], 1, 'optimal')
    """
    with Run(time_limit, seed, on_progress, threads=None) as run:
        given = graph_from(graph, layout)
        file = None if certificate is None else CertificateFile(certificate, graph, given, run)
        amounts, unit = given.as_given
        network, forced = Network(given.num_nodes, given.tails, given.heads, amounts), 0
        if given.exact:  # Otherwise the solver's own netting will do.
            network, forced = Network.netted(given.num_nodes, given.tails, given.heads, amounts)
        found = minimise(
            ExactWeights(network.weights, unit),
            forced,
            lambda weights, _: _Attempt(replace(network, weights=weights), record=file is not None),
            run,
            for_certificate=file is not None,
        )
        order, stopped_by = found.attempt.ordering.order, run.stopped_by or "out_of_reach"
        ranks = np.argsort(order)
        backward = ranks[given.tails] >= ranks[given.heads]
        weight = given.weigh(backward)
        is_optimal = found.is_optimal(weight)
        unwritten = file.write_arc_set(found, order, found.attempt.ordering.proofs) if file else []
        label_of = given.labels.__getitem__
        tails, heads = (map(label_of, ends[backward].tolist()) for ends in (given.tails, given.heads))
        result = ArcSetResult(
            status="optimal" if is_optimal else "feasible",
            stopped_by=None if is_optimal else stopped_by,
            weight=weight,
            lower_bound=found.lower_bound,
            total_weight=given.total_weight,
            order=list(map(label_of, order.tolist())),
            arcs=list(dict.fromkeys(zip(tails, heads, strict=True))),
            seconds=run.elapsed,
            notes=(*given.notes, *_note_on_groups(given), *found.notes(weight), *unwritten),
            digits=found.digits(weight),
        )
    return file.hand_over(result) if file else result


def _note_on_groups(graph: Graph) -> list[str]:
    num_groups = np.count_nonzero(group_of_items(graph.num_nodes, graph.rows) == np.arange(graph.num_nodes))
    note = f"The nodes fall into {num_groups:,} groups that no arc connects: their order is arbitrary."
    return [note] * bool(num_groups > 1)


class _Attempt:
    def __init__(self, network: Network, record: bool) -> None:
        self._network, self._record = network, record
        self.ordering = Ordering(network.num_nodes, network.tails, network.heads, network.weights)

    @property
    def violated(self) -> int:
        return self.ordering.weight

    @property
    def lower_bound(self) -> int:
        return self.ordering.lower_bound

    def violated_rows(self) -> Bools:
        return self._network.backward(self.ordering.order)

    def guess(self, run: Run) -> None:
        self.ordering.solve(run, max_nodes=0, record=self._record)

    def solve(self, run: Run, tolerance: int) -> None:
        self.ordering.solve(run, record=self._record, tolerance=tolerance)
