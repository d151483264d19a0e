"""False claims, each with a proof that one check of the checker alone stands against."""

import pytest

import lloc_opt
from lloc_opt.arc_set.inputs import as_graph
from lloc_opt.certificate.subject import digest, subject_of

# In the order 0, 1, 2 this can hold, but the positions below violate it.
ROW = [(1, 0, 2)]
TABLE = {"orders": [[0, 1, 2]], "forms": [0, 1, 1, 2], "lengths": [], "literals": [], "multipliers": []}
NO_DUALS = {"scale": 1, "clauses": [], "duals": []}
ONE_DUAL = {"scale": 1, "clauses": [0], "duals": [1]}


def header(data, kind, **fields):
    data = as_graph(data) if kind == "arc set" else lloc_opt.Instance.from_rows(data)
    items = sorted(map(str, data.labels), key=int)
    shared = {"format": "lloc-opt certificate", "version": 1, "kind": kind, "value": 1, "unit": [1, 1]}
    return shared | {"digest": digest(subject_of(data), 1), "items": items} | fields


def with_clause(literals, multipliers, **fields):
    return TABLE | {"lengths": [len(literals)], "literals": literals, "multipliers": multipliers} | fields


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        ([], "no tree"),
        ([TABLE], "ends inside a tree"),
        ([TABLE, NO_DUALS], "do not prove its bound"),
        ([TABLE, NO_DUALS | {"scale": -1}], "negative"),
        ([TABLE | {"forms": []}, NO_DUALS], "do not prove its bound"),
        ([with_clause([-1], [1]), ONE_DUAL], "do not prove it"),
        ([with_clause([-1], [0]), ONE_DUAL], "out of range"),
        ([with_clause([-1], [2**64]), ONE_DUAL], "do not prove it"),
        ([with_clause([-1] * 4, [2**62] * 4), ONE_DUAL], "do not prove it"),
        ([with_clause([], []), ONE_DUAL], "out of range"),
        ([with_clause([2], [1], forms=[0, 1, 1, 2, 1, 1, 1, 1]), ONE_DUAL], "a form is not"),
        ([with_clause([1, -1, 1], [1, 2, 1]), ONE_DUAL | {"duals": [-1]}], "out of range"),
        ([with_clause([1, -1, 1], [1, 2, 1]), ONE_DUAL | {"duals": [2**63 - 1]}], "do not prove its bound"),
        ([TABLE, NO_DUALS | {"scale": 2**63}], "do not prove its bound"),
        ([TABLE, NO_DUALS | {"fixed": [], "branch": -1}, NO_DUALS], "ends inside a tree"),
        ([TABLE, NO_DUALS | {"fixed": [], "branch": -1}, NO_DUALS, NO_DUALS], "do not prove its bound"),
        ([TABLE | {"forms": [0, 1, 1, 2] * 2}, NO_DUALS | {"fixed": [-1], "branch": 2}], "do not force"),
        ([TABLE | {"orders": [[1, 0, 2]]}, NO_DUALS], "do not prove its bound"),
        ([TABLE | {"orders": [[0, 2, 1]]}, NO_DUALS | {"scale": 0}], "do not prove its bound"),
        ([TABLE | {"orders": [[0, 0, 2]]}, NO_DUALS], "not of one whole group"),
    ],
)
def test_a_poor_placement_is_not_optimal(proof, reason, file):
    claim = header(ROW, "optimum", positions=[0, 5, 6], order=[0, 1, 2])
    assert reason in file.verdict(ROW, [claim, *proof]).reason


def test_a_proof_for_one_order_says_so_and_covers_no_other(file):
    claim = header(ROW, "optimum", positions=[0, 2, 1], order=[0, 2, 1])
    proof = [TABLE | {"orders": [[0, 2, 1]]}, NO_DUALS]
    verdict = file.verdict(ROW, [claim, *proof])
    assert (verdict.value, verdict.order, verdict.given_order) == (1, "fixed", [0, 2, 1])
    assert "one given order only" in str(verdict)
    assert not file.verdict(ROW, [claim, *proof], order="free")
    assert not file.verdict(ROW, [claim, *proof], order="natural")
    assert "nothing rules out" in file.verdict(ROW, [claim | {"order": None}, *proof]).reason
    assert (
        "no tree" in file.verdict(ROW, [claim | {"order": [0, 1, 2], "positions": [0, 5, 6]}, *proof]).reason
    )
    assert "keep the order" in file.verdict(ROW, [claim | {"value": 0, "positions": [0, 1, 5]}]).reason


def test_a_tie_is_not_passed_off_as_forced(file):
    rows = [(1, 0, 2), (1, 2, 0)]
    assert "tie" in file.verdict(rows, [header(rows, "optimum", value=2, positions=[0, 1, 2])]).reason
    assert "violate 2" in file.verdict(rows, [header(rows, "optimum", positions=[0, 1, 2])]).reason


def test_positions_that_would_wrap_around_are_counted_exactly(file):
    claim = header(ROW, "optimum", value=0, positions=[-(2**62), 2**62, 2**62 - 1])
    assert "violate 1" in file.verdict(ROW, [claim]).reason


def test_a_deep_tree_needs_no_recursion(file):
    depth = 1500
    claim = header(ROW, "optimum", positions=[0, 2, 1], order=[0, 2, 1])
    table = TABLE | {"orders": [[0, 2, 1]], "forms": [0, 1, 1, 2] * depth}
    branches = [NO_DUALS | {"fixed": [], "branch": k + 1} for k in range(depth)]
    assert file.verdict(ROW, [claim, table, *branches, *[NO_DUALS] * (depth + 1)])
    assert "not free" in file.verdict(ROW, [claim, table, branches[0], branches[0]]).reason


def test_a_large_group_is_rejected_before_its_table_is_made(file):
    rows = [(k + 1, k, k + 2) for k in range(61)]
    assert (
        "more than 62" in file.verdict(rows, [header(rows, "optimum", value=61, positions=[0] * 63)]).reason
    )


@pytest.mark.parametrize(
    ("fields", "proof", "reason"),
    [
        ({}, [], "end before"),
        ({}, [{"step": []}], "does not prove"),
        ({}, [{"lemma": []}], "add up"),
        ({}, [{"lemma": [[1, 0, 0]]}], "rests on no"),
        ({}, [{"lemma": [[0, 0, 1]]}], "a term is"),
        ({}, [{"lemma": [[1, 0, 1]]}], "add up"),
        ({}, [{"lemma": [[1, 0, 1, 0, 1]]}], "rests on no"),
        ({"mirror": [0, 0]}, [{"step": []}], "two items"),
        ({"mirror": [1, 0], "order": [0, 1, 2]}, [{"lemma": [[1, 0, 1], [1, 1, 0]]}], "mirror"),
        ({"comparisons": [0, 1, 0, 1]}, [{"lemma": [[1, 0, 1, 0, 1]]}], "not in the data"),
        ({"order": [0, 1, 2]}, [{"lemma": [[1, 0, 1], [1, 1, 0]]}], "end before"),
    ],
)
def test_a_row_that_can_hold_is_no_conflict(fields, proof, reason, file):
    claim = header(ROW, "conflict", comparisons=[1, 0, 1, 2]) | fields
    assert reason in file.verdict(ROW, [claim, *proof]).reason


def test_a_cycle_pays_once_and_a_path_not_at_all(file):
    arcs = [(0, 1), (1, 2), (2, 0)]
    claim = header(arcs, "arc set", value=2, ranking=[2, 1, 0])
    part = [{"bound": 1, "pairs": [0, 1, 1, 2, 2, 0], "lengths": [3], "literals": [1, 2, 3]}, ONE_DUAL]
    assert file.verdict(arcs, [claim | {"value": 1, "ranking": [0, 1, 2]}, *part])
    assert "add up" in file.verdict(arcs, [claim, *part]).reason
    assert "do not prove" in file.verdict(arcs, [claim, *part, *part]).reason
    assert "do not prove" in file.verdict(arcs, [claim, part[0] | {"bound": 2}, ONE_DUAL]).reason
    assert "not a cycle" in file.verdict(arcs, [claim, part[0] | {"lengths": [1, 2]}]).reason
    assert "itself" in file.verdict(arcs, [claim, part[0] | {"pairs": [0, 0] * 3}]).reason
    assert "once" in file.verdict(arcs, [claim | {"ranking": [0, 0, 1]}]).reason
