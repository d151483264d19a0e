"""False claims of version 2, each with a proof that one check of the checker alone stands against."""

import base64
import zlib

import pytest

import lloc_opt
from lloc_opt.certificate import records
from lloc_opt.certificate.statements import BETWEEN, CLOSER, LEFT, statement_numbers
from lloc_opt.certificate.subject import digest, subject_of

# It can hold, so the bound of 1 that each proof claims is false.
ROW = [(1, 0, 2)]
SPELT = (CLOSER, 0, 1, 1, 2), (LEFT, 0, 0, 0, 1), (LEFT, 1, 1, 1, 2), (BETWEEN, 2, 2, 0, 1)
TREE = {"variables": [int(statement_numbers(kind, items, 3)) for kind, *items in SPELT] + [0, 0]}
LEAF, ONE_DUAL = {"scale": 1}, {"scale": 1, "duals": [1]}
START = {"placed": 1, "starts": [0, 1, 2], "counts": [1] * 3, "lengths": [1] * 3, "rows": [0] * 3}
START |= {"amounts": [1] * 3, "multipliers": [1] * 3}


def reason_against(file, cover, *proof, rows=ROW, section=None, **fields):
    data = lloc_opt.Instance.from_rows(rows)
    header = {"format": "lloc-opt certificate", "version": 2, "kind": "bound", "value": 1, "unit": [1, 1]}
    header |= {"digest": digest(subject_of(data), 2), "items": ["0", "1", "2"], "positions": [0, 5, 6]}
    opening = {"items": [0, 1, 2], "bound": 1, "cover": cover} | (section or {})
    return file.verdict(data, [header | fields, opening, *proof]).reason


def inequality(*terms, side=1):
    return TREE | {"inequalities": [{"terms": [number for term in terms for number in term], "side": side}]}


def with_steps(counters, *steps):
    return [TREE | {"counters": counters, "steps": 1}, {"lengths": [1] * len(steps), "literals": steps}]


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        ([], "leave some placements open"),
        ([TREE, {"open": True}], "leave some placements open"),
        ([TREE, LEAF], "do not prove its bound"),
        ([TREE, ONE_DUAL | {"apart": [0, 0, 1]}], "no variable"),
        ([{"variables": []}, LEAF], "do not prove its bound"),
        ([TREE | {"given": [-1]}, LEAF], "does not cover all"),
        ([TREE | {"given": [4]}, LEAF], "does not cover all"),
        ([TREE | {"given": [2, -3]}, LEAF], "does not cover all"),
        ([TREE | {"given": [5]}, LEAF], "a spare variable"),
        ([TREE, {"open": True}, TREE | {"given": [-1]}, LEAF], "not those of an open leaf"),
        ([TREE, LEAF | {"branch": 5}, {"open": True}], "a spare variable"),
        ([{"variables": TREE["variables"][:1] * 2}], "two variables"),
        ([{"variables": [2**62]}], "out of range"),
        ([inequality([1, CLOSER, 1, 2, 0, 1])], "violates an inequality"),
        ([inequality([1, CLOSER, 0, 1, 0, 1])], "no statement"),
        ([inequality([1, CLOSER, 0, 0, 1, 2])], "no statement"),
        ([inequality([1, BETWEEN + 1, 0, 0, 0, 1])], "no statement"),
        ([inequality([1, LEFT, 0, 0, 0, 5])], "no statement"),
        ([inequality([1, 4, 0, 0, 1, 2])], "no statement"),
        ([inequality([-1, LEFT, 0, 0, 0, 1])], "out of range"),
        ([inequality([1, LEFT, 0, 0, 0, 1], side=0)], "out of range"),
        ([inequality()], "out of range"),
        (
            [
                inequality([1, LEFT, 0, 0, 0, 1], [1, LEFT, 0, 0, 1, 0]),
                ONE_DUAL | {"uses": [1], "roles": [1, 1]},
            ],
            "two roles",
        ),
        ([TREE, ONE_DUAL | {"uses": [1]}], "unknown inequality"),
        (
            [TREE, ONE_DUAL | {"lemmas": [0, 1, 1, 2, 1, 2], "lengths": [1], "multipliers": [1]}],
            "add up to zero",
        ),
        (
            [TREE, ONE_DUAL | {"lemmas": [0, 1, 0, 1, 0, 1], "lengths": [1], "multipliers": [1]}],
            "no statement",
        ),
        (
            [TREE, ONE_DUAL | {"lemmas": [0, 0, 0, 0, 0, 1], "lengths": [1], "multipliers": [1]}],
            "wrong items",
        ),
        (
            [TREE, ONE_DUAL | {"lemmas": [0, 1, 1, 2, 1, 2] * 4, "lengths": [4], "multipliers": [2**62] * 4}],
            "add up to zero",
        ),
        (
            [
                TREE,
                ONE_DUAL
                | {"lemmas": [0, 0, 0, 2, 0, 2, 2, 2, 2, 0, 2, 0], "lengths": [2], "multipliers": [1, 1]},
            ],
            "no variable",
        ),
        ([*with_steps([], -1), LEAF], "does not prove a step"),
        ([TREE | {"counters": [], "steps": 1}], "ends among the steps"),
        (with_steps([[[2], [-2], [1]]]), "has a meaning already"),
        (with_steps([[[-5], [-5], [5]]]), "has a meaning already"),
        (with_steps([[[-6], [-6], [5]], [[5], [5], [6]]]), "has a meaning already"),
        (with_steps([[[2], [-2], [5]], [[1], [1], [5]]]), "has a meaning already"),
        (with_steps([[[2], [-2], [5, 5]]]), "has a meaning already"),
        (with_steps([[[2], [-2], [-5]]]), "has a meaning already"),
        (with_steps([[[1, 2], [3], [5, 6]]]), "no counter's"),
        (with_steps([[[], [3], [5]]]), "no counter's"),
        ([*with_steps([[[-1], [-1], [5]]]), ONE_DUAL], "do not prove its bound"),
    ],
)
def test_statements(proof, reason, file):
    assert reason in reason_against(file, "statements", *proof)


def test_a_known_order_gives_only_its_own_pairs(file):
    assert "does not cover all" in reason_against(
        file, "statements", TREE | {"given": [2, -3]}, order=[0, 1, 2]
    )


@pytest.mark.parametrize(
    ("cover", "proof", "reason"),
    [
        ("ends", [], "nothing rules out"),
        ("ends", [START], "can all hold"),
        ("ends", [START | {"placed": 3}], "not all"),
        ("ends", [START | {"placed": 2, "starts": [0, 0] * 3}], "twice"),
        ("ends", [START | {"counts": [3]}], "do not match"),
        ("ends", [START | {"multipliers": [0] * 3}], "out of range"),
        ("ends", [START | {"multipliers": [2**61] * 3}], "out of range"),
        ("ends", [START | {"rows": [1] * 3}], "out of range"),
        ("cycles", [ONE_DUAL | {"lengths": [1], "literals": [1]}], "can all hold"),
        ("cycles", [ONE_DUAL | {"lengths": [2], "literals": [1, 1]}], "can all hold"),
        ("cycles", [{"open": True}], "must be an integer"),
        ("order", [{"forms": [], "orders": [0, 2, 1]}, LEAF], "no tree proves"),
        ("order", [{"orders": [0, 1, 2]}, LEAF], "no table"),
        ("order", [{"forms": [], "orders": [0, 0, 1]}, LEAF], "whole group"),
        ("order", [{"forms": [], "orders": [0, 1, 2]}, {"open": True}], "must be an integer"),
        ("merge", [], "mirror images"),
        (None, [], "unknown"),
        ("merge", [LEAF], "no place here"),
    ],
)
def test_other_covers(cover, proof, reason, file):
    assert reason in reason_against(file, cover, *proof)


def test_one_order_does_not_stand_for_all(file):
    proof = {"forms": [], "orders": [0, 1, 2]}, LEAF
    assert "no tree proves" in reason_against(file, "order", *proof, rows=[(0, 2, 1)])
    assert "mirror images" in reason_against(file, "merge", section={"mirror": [1, 1]})
    assert "nothing rules out" in reason_against(file, "merge", section={"mirror": [0, 1]})


def test_a_row_gives_its_weight_only_once(file):
    rows = [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
    twice = {"placed": 1, "starts": [0], "counts": [2], "lengths": [3, 3], "rows": [0, 1, 2] * 2}
    twice |= {"multipliers": [1] * 6, "amounts": [1, 1]}
    assert "more than they weigh" in reason_against(file, "ends", twice, rows=rows)
    once = {"scale": 1, "lengths": [3], "literals": [1, 2, 3], "duals": [1]}
    assert reason_against(file, "cycles", once, rows=rows) is None
    assert "do not prove" in reason_against(
        file, "cycles", once | {"duals": [2]}, rows=rows, section={"bound": 2}
    )
    assert "two sections" in reason_against(file, "cycles", once, rows=rows, section={"items": [0, 1, 2, 2]})
    assert "do not add up" in reason_against(file, "cycles", once, rows=rows, value=2)


@pytest.mark.parametrize(
    ("packed", "reason"),
    [
        ("1" + base64.b64encode(zlib.compress(bytes(1000))).decode(), "too large"),
        ("8" + base64.b64encode(zlib.compress(bytes(7) + b"\x80")).decode(), "too large"),
        ("1" + base64.b64encode(zlib.compress(bytes(10))[:-3]).decode(), "cut short"),
        ("2" + base64.b64encode(zlib.compress(bytes(3))).decode(), "list of integers"),
        ("3eA==", "list of integers"),
        ("1é", "list of integers"),
        ("1AAAA", "list of integers"),
        ("", "list of integers"),
    ],
)
def test_packed_lists(packed, reason, file, monkeypatch):
    monkeypatch.setattr(records, "MAX_NUMBERS", 100)
    assert reason in reason_against(file, "statements", {"variables": packed})
