"""Tamper with the stored certificates. They must verify in every later release: never regenerate them."""

import copy
import random
from pathlib import Path

import pytest
from oracles import count_violated
from tampering import mutate

import lloc_opt
from lloc_opt.certificate.subject import digest, subject_of

STORED = Path(__file__).parent / "version_2"

# The kind, the order and the value. Z3 gives the same optima.
CLAIMS = {
    "merge": ("optimum", "free", 21),
    "ends": ("optimum", "free", 5),
    "blocks": ("optimum", "fixed", 40),
    "margin": ("optimum", "free", 7),
    "cores": ("optimum", "free", 5),
    "tree": ("optimum", "free", 7),
    "apart": ("optimum", "free", 146),
    "cycles": ("bound", "free", 7),
    "ordered_cycles": ("bound", "fixed", 15),
}


@pytest.fixture
def stored(file):
    return lambda name: (lloc_opt.read(STORED / f"{name}.csv"), file.records(STORED / f"{name}.jsonl"))


@pytest.mark.parametrize(("name", "claim"), [*CLAIMS.items(), ("whole_arcs", ("arc set", "free", 45))])
def test_certificates_of_version_2_verify_for_ever(name, claim):
    verdict = lloc_opt.verify(STORED / f"{name}.csv", STORED / f"{name}.jsonl")
    assert (verdict.kind, verdict.order, verdict.value) == claim


@pytest.mark.parametrize(("name", "value"), [("free", 2.57621555205781), ("arcs", 5.9306488097488534)])
def test_so_do_those_for_rounded_weights(name, value):
    verdict = lloc_opt.verify(STORED / f"{name}.csv", STORED / f"{name}.jsonl")
    assert (float(verdict.value), verdict.digits) == (value, 9)


def overstated(data, records, file):
    """The claim that no placement is as good as the certificate's own, with a bound raised to match."""
    header, section, *rest = records
    excess = file.verdict(data, records).violated + 1 - header["value"]
    header = header | {"kind": "bound", "value": header["value"] + excess}
    return [header, section | {"bound": section["bound"] + excess}, *rest]


@pytest.mark.parametrize("name", CLAIMS)
@pytest.mark.campaign
def test_no_mutation_makes_a_false_claim_verify_or_crashes_the_checker(name, stored, file):
    data, records = stored(name)
    forged, rng = overstated(data, records, file), random.Random(1)
    assert not file.verdict(data, forged)
    for _ in range(200):
        header, *proof = copy.deepcopy(forged)
        for _ in range(rng.choice([1, 1, 3])):
            mutate(proof, rng)
        assert not file.verdict(data, [header, *proof])


@pytest.mark.parametrize("name", CLAIMS)
@pytest.mark.campaign
def test_no_mutation_of_a_true_certificate_proves_more(name, stored, file):
    data, records = stored(name)
    rng, rejected = random.Random(2), 0
    for turn in range(150):
        changed = copy.deepcopy(records)
        mutate(changed if turn % 4 else changed[:1], rng)
        verdict = file.verdict(data, changed)
        assert not verdict or verdict.value <= CLAIMS[name][2]
        rejected += not verdict
    assert rejected > 50


@pytest.mark.parametrize("name", CLAIMS)
@pytest.mark.campaign
def test_a_truncated_or_garbled_file_proves_nothing_new(name, stored, file):
    data, text, rng = stored(name)[0], (STORED / f"{name}.jsonl").read_bytes(), random.Random(0)
    for _ in range(30):
        place = rng.randrange(len(text) - 1)
        file.path.write_bytes(text[:place])
        assert not lloc_opt.verify(data, file.path)
        file.path.write_bytes(text[:place] + bytes([rng.randrange(32, 127)]) + text[place + 1 :])
        assert (lloc_opt.verify(data, file.path).value or 0) <= CLAIMS[name][2]


@pytest.mark.parametrize("name", CLAIMS)
@pytest.mark.campaign
def test_the_proof_does_not_carry_over_to_easier_data(name, stored, file):
    """Rows that the positions violate are left out or turned round, until they beat the bound."""
    data, (header, *proof) = stored(name)
    positions, rows = dict(zip(header["items"], header["positions"], strict=True)), data.label_rows()
    failing = [k for k, row in enumerate(rows) if count_violated([row], positions)]
    excess = file.verdict(data, [header, *proof]).violated + 1 - header["value"]
    for seed in range(10):
        gone = random.Random(seed).sample(failing, excess)
        easier = data.select([k not in gone for k in range(len(rows))])
        claim = header | {"kind": "bound", "digest": digest(subject_of(easier), 2)}
        assert "digest" not in file.verdict(easier, [claim, *proof]).reason


def test_a_bound_is_not_passed_off_as_an_optimum(stored, file):
    data, (header, *proof) = stored("cycles")
    assert "the positions violate 14" in file.verdict(data, [header | {"kind": "optimum"}, *proof]).reason
    assert "do not add up" in file.verdict(data, [header | {"kind": "optimum", "value": 14}, *proof]).reason
    assert "version 1 has no" in file.verdict(data, [header | {"version": 1}, *proof]).reason


def test_a_proof_under_a_margin_holds_for_no_smaller_one_and_not_without(stored, file):
    data, (header, *proof) = stored("margin")
    header["kind"] = "bound"
    assert file.verdict(data, [header, *proof])
    assert "do not prove it" in file.verdict(data, [header | {"margin": [1, 100]}, *proof]).reason
    assert "cannot have" in file.verdict(data, [header | {"margin": [10**400, 1]}, *proof]).reason
    del header["margin"]
    assert "the claim has none" in file.verdict(data, [header, *proof]).reason


@pytest.mark.parametrize("name", ["blocks", "ordered_cycles"])
def test_a_proof_for_a_known_order_covers_no_other(name, stored, file):
    data, (header, section, *rest) = stored(name)
    assert not file.verdict(data, [header | {"order": None}, section, *rest])
    turned = section | {"items": [*section["items"][1::-1], *section["items"][2:]]}
    assert "must keep the order" in file.verdict(data, [header, turned, *rest]).reason


def test_subtrees_join_by_concatenation_and_none_may_be_missing(stored, file):
    data, (header, section, tree, root, first, second) = stored("tree")
    top = [header, section, tree, root, {"open": True}, {"open": True}]
    given = tree["given"] + root["fixed"]
    parts = [
        [tree | {"given": [*given, sign * root["branch"]]}, leaf] for sign, leaf in ((1, first), (-1, second))
    ]
    assert file.verdict(data, top + parts[1] + parts[0]).value == CLAIMS["tree"][2]
    assert "leave some placements open" in file.verdict(data, top + parts[0]).reason
    assert "not those of an open leaf" in file.verdict(data, top + parts[0] + parts[0]).reason
    assert "leave some" in file.verdict(data, [*top, *parts[0], parts[1][0], {"open": True}]).reason
    assert "does not cover all" in file.verdict(data, [header, section, *parts[0]]).reason
    renamed = parts[1][0] | {"variables": [-number for number in tree["variables"]]}
    assert "not those of an open leaf" in file.verdict(data, [*top, *parts[0], renamed, second]).reason


def test_an_order_that_is_set_apart_needs_a_proof_of_its_own(stored, file):
    data, records = stored("apart")
    table = next(place for place, record in enumerate(records) if "forms" in record)
    assert "set apart has no proof" in file.verdict(data, records[:table]).reason
    for record in records[:table]:
        if "apart" in record:
            record["apart"] = record["apart"][::-1]
    assert not file.verdict(data, records)
