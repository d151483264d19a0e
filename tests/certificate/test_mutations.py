"""Tamper with the stored certificates. They must verify in every later release: never regenerate them."""

import json
import random
from fractions import Fraction
from pathlib import Path

import pytest
from tampering import mutate

import lloc_opt
from lloc_opt.certificate.subject import digest, subject_of
from lloc_opt.formats.graphs import read_graph

STORED = Path(__file__).parent / "version_1"
CLAIMS = {
    "free": ("optimum", "free", Fraction(21, 2)),
    "ordered": ("optimum", "fixed", 20),
    "conflict": ("conflict", "free", 9),
    "ordered_conflict": ("conflict", "fixed", 4),
    "arcs": ("arc set", "free", 45),
}


def stored(name):
    path = STORED / f"{name}.csv"
    records = [json.loads(line) for line in (STORED / f"{name}.jsonl").read_text().splitlines()]
    return read_graph(path) if name == "arcs" else lloc_opt.read(path), records


@pytest.mark.parametrize("name", CLAIMS)
def test_certificates_of_version_1_verify_for_ever(name):
    verdict = lloc_opt.verify(STORED / f"{name}.csv", STORED / f"{name}.jsonl")
    assert (verdict.kind, verdict.order, verdict.value) == CLAIMS[name]


@pytest.mark.parametrize("name", CLAIMS)
@pytest.mark.parametrize("change", [-1, 1])
def test_a_lowered_or_raised_value_is_rejected(name, change, file):
    data, (header, *proof) = stored(name)
    assert "claimed" in file.verdict(data, [header | {"value": header["value"] + change}, *proof]).reason


@pytest.mark.parametrize("name", ["free", "ordered", "arcs"])
def test_any_dropped_line_is_missed(name, file):
    data, records = stored(name)
    assert name == "free" or any("branch" in record for record in records)
    for line in range(len(records)):
        assert not file.verdict(data, records[:line] + records[line + 1 :])


def test_a_tree_for_the_mirror_image_closes_an_order(file):
    data, (header, *proof) = stored("free")
    assert file.verdict(
        data, [header | {"positions": [-position for position in header["positions"]]}, *proof]
    )


def test_a_dropped_order_is_named(file):
    data, (header, table, first_tree, *rest) = stored("free")
    assert "branch" not in first_tree
    dropped = [header["items"][item] for item in table["orders"].pop(0)]
    reason = file.verdict(data, [header, table, *rest]).reason
    assert ", ".join(dropped) in reason or ", ".join(dropped[::-1]) in reason


@pytest.mark.parametrize("name", ["free", "ordered"])
def test_a_changed_position_multiplier_or_literal_is_rejected(name, file):
    data, (header, table, *rest) = stored(name)
    moved = [
        2 * max(header["positions"]) if p == min(header["positions"]) else p for p in header["positions"]
    ]
    assert "positions" in file.verdict(data, [header | {"positions": moved}, table, *rest]).reason
    for place in range(0, len(table["literals"]), 7):
        for field, factor in (("multipliers", 1000), ("literals", -1)):
            changed = table | {field: table[field].copy()}
            changed[field][place] *= factor
            assert "cut" in file.verdict(data, [header, changed, *rest]).reason


@pytest.mark.parametrize("name", ["free", "ordered", "conflict"])
def test_other_data_is_rejected_even_under_its_own_digest(name, file):
    data, (header, *proof) = stored(name)
    order = header["order"] and [header["items"][item] for item in header["order"]]
    # Without the rows that the optimum violates, nothing need be violated.
    positions = lloc_opt.solve(data, order=order).exact_positions
    holds = [
        abs(a - b) < abs(c - d)
        for a, b, c, d in ([positions[data.labels[item]] for item in row] for row in data.rows)
    ]
    other = data.select(holds)
    assert "other data" in file.verdict(other, [header, *proof]).reason
    assert not file.verdict(other, [header | {"digest": digest(subject_of(other), 1)}, *proof])
    assert "other data" in file.verdict([("x", "y", "z")], [header, *proof]).reason


@pytest.mark.parametrize("name", CLAIMS)
def test_a_truncated_or_garbled_file_proves_nothing_new(name, file):
    data, _ = stored(name)
    text, rng = (STORED / f"{name}.jsonl").read_bytes(), random.Random(0)
    for _ in range(40):
        place = rng.randrange(len(text) - 1)
        file.path.write_bytes(text[:place])
        verdict = lloc_opt.verify(data, file.path)
        # The last steps of a conflict may only confirm a contradiction that propagation has found.
        assert not verdict or ("conflict" in name and b"lemma" not in text[place:])
        file.path.write_bytes(text[:place] + rng.randbytes(1) + text[place + 1 :])
        assert lloc_opt.verify(data, file.path).value in (None, CLAIMS[name][2])


@pytest.mark.parametrize("name", CLAIMS)
def test_no_mutation_crashes_the_checker_or_proves_another_value(name, file):
    data, records = stored(name)
    rng, rejected = random.Random(1), 0
    for turn in range(200):
        changed = json.loads(json.dumps(records))
        mutate(changed if turn % 3 else changed[:1], rng)
        verdict = file.verdict(data, changed)
        assert verdict.value in (None, CLAIMS[name][2])
        rejected += not verdict
    assert rejected > 100


@pytest.mark.parametrize("text", [b"", b"\xff\xfe\x00", b"[" * 100_000, b"9" * 5000, b"anchor,near,far\n"])
def test_other_files_are_no_certificates(text, file):
    file.path.write_bytes(text)
    assert "certificate" in lloc_opt.verify([(0, 1, 2)], file.path).reason


def test_a_later_version_is_not_guessed_at(file):
    data, (header, *proof) = stored("free")
    assert "up to version 2" in file.verdict(data, [header | {"version": 3}, *proof]).reason


def test_line_ends_and_a_byte_order_mark_make_no_difference(file):
    text = (STORED / "free.jsonl").read_bytes()
    file.path.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b"\r\n")
    assert lloc_opt.verify(STORED / "free.csv", file.path)
