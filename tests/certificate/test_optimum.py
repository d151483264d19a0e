import csv
from fractions import Fraction

import numpy as np
import pytest
from oracles import SHARED_DATA, awkward_instance, needs_public_data, z3_optimum

import lloc_opt
from lloc_opt.problem.generate import true_triplets


@pytest.mark.parametrize(("width", "order"), [(3, None), (3, "natural"), (4, "natural")])
def test_certificates_of_awkward_instances_prove_the_true_optimum(width, order, file):
    for seed in range(20):
        rows, weights = awkward_instance(seed, width=width)
        lloc_opt.solve(rows, weights, lloc_opt.Search(seed % 2 == 0), order, certificate=file.path)
        verdict = lloc_opt.verify(rows, file.path, weights)
        assert verdict.value == z3_optimum(rows, weights, order and list(range(6)))
        assert verdict.order == ("fixed" if order else "free")


@pytest.mark.parametrize("family", ["flip", "gauss"])
@pytest.mark.parametrize("size", [15, 18])
def test_complete_instances_verify(family, size, file):
    instance, _ = lloc_opt.generate(family, size, seed=1)
    result = lloc_opt.solve(instance, certificate=file.path)
    assert lloc_opt.verify(instance, file.path).value == result.violated > 0


@needs_public_data
def test_the_small_public_files_verify(file):
    with (SHARED_DATA / "reference.csv").open() as table:
        entries = [entry for entry in csv.DictReader(table) if entry["set"] == "small"]
    assert len(entries) == 32
    for entry in entries:
        lloc_opt.solve(SHARED_DATA / entry["file"], certificate=file.path)
        assert lloc_opt.verify(SHARED_DATA / entry["file"], file.path).value == int(entry["optimum"])


def test_each_group_needs_its_own_proof(file):
    triplets = lloc_opt.generate("flip", 6, 40, 0.3, seed=3)[0].label_rows()
    rows = [tuple(f"{name}{item}" for item in row) for name in "ab" for row in triplets] + [("x", "y", "z")]
    lloc_opt.solve(rows, certificate=file.path)
    header, *proof = file.records()
    assert file.verdict(rows, [header, *proof])
    _, second = (k for k, record in enumerate(proof) if "items" in record)
    assert "do not add up" in file.verdict(rows, [header, *proof[:second]]).reason
    assert "two sections" in file.verdict(rows, [header, *proof[:second], *proof[:second]]).reason


def test_row_order_repeats_and_label_types_make_no_difference(file):
    instance, _ = lloc_opt.generate("gauss", 8, noise=0.3, seed=4)
    rows = instance.label_rows()
    result = lloc_opt.solve(rows, ["0.3"] * len(rows), certificate=file.path)
    assert len(file.records()) > 1
    as_text = [tuple(map(str, row)) for row in rows[::-1]]
    in_parts = lloc_opt.verify(as_text * 2, file.path, [0.1] * len(rows) + [0.2] * len(rows))
    assert in_parts.value == result.violated
    assert isinstance(in_parts.value, Fraction)
    lloc_opt.solve(rows * 2, certificate=file.path)
    as_quadruples = [(near, anchor, anchor, far) for anchor, near, far in rows]
    assert lloc_opt.verify(as_quadruples, file.path, [2] * len(rows)).value == result.violated * 20 / 3


def test_positions_and_weights_beyond_machine_integers(file):
    rows = true_triplets([3**k for k in range(45)])
    assert lloc_opt.check(rows, certificate=file.path).status == "satisfiable"
    assert max(file.records()[0]["positions"]) > 2**40
    assert lloc_opt.verify(rows, file.path).value == 0
    instance, _ = lloc_opt.generate("flip", 7, noise=0.3)
    weights = np.random.default_rng(0).integers(1, 2**39, len(instance))
    result = lloc_opt.solve(instance, weights, certificate=file.path)
    header, *proof = file.records()
    header["positions"] = [position * 10**30 - 10**50 for position in header["positions"]]
    for record in proof:
        if "scale" in record:
            record["scale"] <<= 70
        for name in {"duals", "multipliers"} & record.keys():
            record[name] = [number << 70 for number in record[name]]
    assert file.verdict(instance, [header, *proof], weights=weights).value == result.violated
