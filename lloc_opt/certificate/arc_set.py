"""Check that the arcs which point backward in an order of the nodes are a lightest feedback arc set."""

from functools import partial

import numpy as np

from lloc_opt.certificate.records import Record, Records, indices, integer, require
from lloc_opt.certificate.subject import Subject, netted
from lloc_opt.certificate.trees import Rows, check_tree, clauses_in, shared_or_own
from lloc_opt.problem.arrays import Ints


def check_arc_set(subject: Subject, header: Record, value: int, order: Ints | None, records: Records) -> None:
    """Every feedback arc set holds the backward arcs of some order, so the bound need only cover orders."""
    num_nodes = len(subject.labels)
    require(order is None, "a feedback arc set has no given order")
    backward = cost_of_answer(subject, header)
    require(backward == value, f"the backward arcs weigh {backward * subject.unit}, not the value claimed")
    arcs, surpluses, bound = net(subject)
    surplus = dict(zip(map(tuple, arcs.tolist()), surpluses.tolist(), strict=True))
    for record in records:
        # The variable of (u, v) is true where v comes first. A surplus is spent once, so the bounds add up.
        pairs = indices(record, "pairs", num_nodes, width=2)
        require((pairs[:, 0] != pairs[:, 1]).all(), "a node is paired with itself")
        costs = np.array([surplus.pop((u, v), 0) for u, v in pairs.tolist()], np.int64)
        rows_of = shared_or_own(record, partial(_cycles, pairs, num_nodes))
        check_tree(records, rows_of, costs, integer(record, "bound"))
        bound += record["bound"]
    require(bound >= value, "the bounds do not add up to the value claimed")


def cost_of_answer(subject: Subject, header: Record) -> int:
    num_nodes = len(subject.labels)
    ranking = indices(header, "ranking", num_nodes)
    require(sorted(ranking.tolist()) == list(range(num_nodes)), "the ranking must list each node once")
    tails, heads = np.argsort(ranking)[subject.rows.T]
    return int(subject.weights[tails >= heads].sum())


def net(subject: Subject) -> tuple[Ints, Ints, int]:
    """The heavier direction between each two nodes, its surplus, and the weight that every order pays."""
    loops = subject.rows[:, 0] == subject.rows[:, 1]
    tails, heads = subject.rows[~loops].T
    tails, heads, surpluses, lighter = netted(tails, heads, subject.weights[~loops])
    return np.stack([tails, heads], axis=1), surpluses, int(subject.weights[loops].sum()) + lighter


def _cycles(pairs: Ints, num_nodes: int, record: Record) -> Rows:
    """Were all literals of a clause false, each node would come before as many others as it comes after."""
    clauses = clauses_in(record, len(pairs))
    u, v = pairs[abs(clauses.literals) - 1].T
    earlier, later = clauses.row_of * num_nodes + np.where(clauses.literals > 0, [u, v], [v, u])
    require((np.sort(earlier) == np.sort(later)).all(), "a clause is not a cycle")
    return clauses
