"""`feedback_arc_set`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lloc_opt.api.certifying import CertificateFile
from lloc_opt.arc_set.inputs import Layout, as_graph
from lloc_opt.arc_set.result import ArcSetResult
from lloc_opt.arc_set.solver import Ordering
from lloc_opt.formats.text import FilePath
from lloc_opt.runtime.errors import SolverError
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
    from i to j; or tuples `(tail, head)` or `(tail, head, weight)`; or a networkx graph. `layout` says what
    other rows are. If the optimum is proved, the proof is written to the file `certificate`, for `verify`.

    >>> result = feedback_arc_set([("a", "b", 3), ("b", "c", 2), ("c", "a", 1)])
    >>> result.order, result.arcs, result.weight, result.status
    (['a', 'b', 'c'], [('c', 'a')], 1, 'optimal')
    """
    with Run(time_limit, seed, on_progress, threads=None) as run:
        given = as_graph(graph, layout)
        file = None if certificate is None else CertificateFile(certificate, graph, given, run)
        best = Ordering(given.num_nodes, given.tails, given.heads, given.weights)
        run.standing = lambda: (given.weight_of(best.weight), given.weight_of(best.lower_bound))
        best.solve(run, record=file is not None)
        order, bound = best.order, best.lower_bound
        ranks = np.argsort(order)
        backward = ranks[given.tails] >= ranks[given.heads]
        weight = int(given.weights @ backward)
        if weight < bound:
            raise SolverError(f"the bound is {bound}, but an order reaches {weight}")
        unwritten = file.write_arc_set(weight, order, best.proofs) if file else []
        label_of = given.labels.__getitem__
        tails, heads = (map(label_of, ends[backward].tolist()) for ends in (given.tails, given.heads))
        return ArcSetResult(
            status="optimal" if weight == bound else "feasible",
            stopped_by=None if weight == bound else run.stopped_by,
            weight=given.weight_of(weight),
            lower_bound=given.weight_of(bound),
            total_weight=given.weight_of(int(given.weights.sum())),
            order=list(map(label_of, order.tolist())),
            arcs=list(dict.fromkeys(zip(tails, heads, strict=True))),
            seconds=run.elapsed,
            notes=(*given.notes, *unwritten),
        )
