"""Weights that need more digits than int64 has, through every call."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest
import z3
from click.testing import CliRunner
from digraphs import awkward_arcs, backward_weight, least_weight
from oracles import awkward_instance, count_violated, z3_optimum

import lloc_opt
from lloc_opt import Instance, check, feedback_arc_set, score, solve, verify
from lloc_opt.cli.main import main
from lloc_opt.models import arc_set_model
from lloc_opt.models.export import export
from lloc_opt.problem import scaling

CYCLE = [("a", "b", "c"), ("b", "c", "a"), ("c", "a", "b")]

KINDS = {
    "uniform": lambda rng, size: rng.random(size),
    "reciprocal": lambda rng, size: 1 / rng.uniform(0.2, 3, size),
    "softmax": lambda rng, size: (powers := np.exp(rng.normal(0, 8, size))) / powers.sum(),
    "far apart": lambda rng, size: rng.uniform(1, 2, size) * rng.choice([1e-9, 1e9], size, p=[0.8, 0.2]),
    "shares": lambda rng, size: (counts := rng.integers(0, 4, size)) / (counts.sum() + 10_007),
    "all floats": lambda rng, size: 10 ** rng.uniform(-323, 308, size),
}


def weights_of(seed, size):
    return list(KINDS.values())[seed % len(KINDS)](np.random.default_rng(seed), size).tolist()


def exactly(weights):
    return [Fraction(str(weight)) for weight in weights]


def assert_nine_digits(result, value, least):
    assert result.status == "optimal"
    assert result.lower_bound <= least <= value
    assert (value - result.lower_bound) * 10**9 <= value
    assert result.digits == (None if value == result.lower_bound else 9)


@pytest.mark.parametrize("seed", range(100))
@pytest.mark.campaign
def test_solve_agrees_with_a_rational_oracle(seed, tmp_path):
    rows, _ = awkward_instance(seed, max_items=5, width=4 if seed % 5 == 0 else 3, max_rows=20)
    weights, order = weights_of(seed, len(rows)), "natural" if seed % 5 < 2 else None
    least = z3_optimum(rows, exactly(weights), order and range(5))
    for proof in (None, tmp_path / "proof"):
        result = solve(rows, weights, order=order, certificate=proof)
        assert result.violated == count_violated(rows, result.exact_positions, exactly(weights))
        assert result.violated == score(rows, result.exact_positions, weights)
        assert result.total_weight == sum(exactly(weights))
        assert_nine_digits(result, result.violated, least)
    verdict = verify(rows[::-1], proof, weights[::-1])
    assert (verdict.reason, verdict.value, verdict.digits) == (None, result.violated, result.digits)


@pytest.mark.parametrize("seed", range(100))
@pytest.mark.campaign
def test_feedback_arc_set_agrees_with_a_rational_oracle(seed, tmp_path):
    size, arcs = awkward_arcs(seed, max_nodes=8)
    arcs = [(u, v, w) for (u, v, _), w in zip(arcs, weights_of(seed, len(arcs) + 1), strict=False)]
    exact = [(u, v, Fraction(str(w))) for u, v, w in arcs]
    for proof in (None, tmp_path / "proof"):
        result = feedback_arc_set(arcs, certificate=proof, layout="edges")
        assert result.weight == backward_weight(exact, result.order)
        assert_nine_digits(result, result.weight, least_weight(size, exact))
    assert verify(arcs, proof, layout="edges").value == result.weight


@pytest.mark.parametrize("engine", ["search", "maxsat", "milp", "cells"])
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.campaign
def test_every_exact_engine_takes_them(engine, seed):
    rows = lloc_opt.generate("flip", 5, noise=0.2, seed=seed)[0].label_rows()
    weights = weights_of(seed, len(rows))
    result = solve(rows, weights, engine)
    assert_nine_digits(result, result.violated, z3_optimum(rows, exactly(weights)))


@pytest.mark.parametrize("options", [{"engine": "anneal"}, {"engine": "approx"}, {"time_limit": 0}])
def test_what_is_not_proved_is_still_true(options):
    rows = lloc_opt.generate("flip", 7, noise=0.2, seed=1)[0].label_rows()
    weights, seen = weights_of(0, len(rows)), []
    result, least = solve(rows, weights, on_progress=seen.append, **options), solve(rows, weights)
    assert result.violated == count_violated(rows, result.exact_positions, exactly(weights))
    assert result.lower_bound <= least.violated
    assert all(now.bound <= least.violated and least.lower_bound <= now.best for now in seen)


def test_a_product_of_floats():
    assert solve([("a", "b", "c"), ("a", "c", "b")], [0.1 * 3, 1]).violated == Fraction("0.30000000000000004")


def test_a_random_matrix_of_floats():
    matrix = np.random.default_rng(0).random((9, 9))
    arcs = [(u, v, Fraction(str(weight))) for (u, v), weight in np.ndenumerate(matrix)]
    result = feedback_arc_set(matrix)
    assert_nine_digits(result, result.weight, least_weight(9, arcs))
    assert str(result).startswith("Proved optimal to 9 digits: ")


@pytest.mark.parametrize("heavy", [[(0, 1, 2)], [(0, 1, 2), (0, 2, 1)]])
def test_heavy_rows_do_not_drown_light_ones(heavy):
    light = [row for row in lloc_opt.generate("flip", 5, noise=0.3)[0].label_rows() if row[0]]
    weights = [random.Random(row).uniform(1e-9, 2e-9) for row in range(len(light))]
    result = solve(heavy + light, [1e9] * len(heavy) + weights)
    least = z3_optimum(heavy + light, exactly([1e9] * len(heavy) + weights))
    assert result.violated == least
    assert 0 < least % 10**9 < 1e-7


def test_products_of_weights_do_not_overflow():
    instance = Instance.from_rows([[0, 1, 2], [0, 2, 1], [1, 0, 2]]).repeated(np.array([2**32, 1, 1]))
    for weighted in (instance.scaled([2**32 + 1, 2**33, 1]), instance.reweighted([2**32 + 1, 2**33, 1])):
        assert solve(weighted).violated == 8_589_934_592
        assert weighted.importance / weighted.importance[2] == pytest.approx([2**32 + 1, 2**33, 1])
        assert not (weighted.weights % weighted.counts).any()
        assert weighted.select([1, 2]).total_weight == 2**33 + 1


def test_shares_are_solved_as_their_counts():
    counts = np.array([3, 7, 20_011, 4, 4, 9])
    given = Instance.from_rows([(0, 1, 2)] * 6, counts / counts.sum()).as_given
    assert scaling.scale_for(given, given.amounts[2], 1).weights.tolist() == counts.tolist()


def test_too_few_digits_are_not_called_optimal(monkeypatch, tmp_path):
    monkeypatch.setattr(scaling, "MAX_TOTAL_WEIGHT", 10**6)
    result = solve(CYCLE, [np.pi, np.e, np.sqrt(5)], certificate=tmp_path / "proof")
    assert (result.status, result.stopped_by, result.digits) == ("feasible", "out_of_reach", None)
    assert 2.236 < result.lower_bound < result.violated == Fraction(str(np.sqrt(5)))
    assert "under 9 digits" in " ".join(result.notes)
    verdict = verify(CYCLE, tmp_path / "proof", [np.pi, np.e, np.sqrt(5)])
    assert (verdict.kind, verdict.violated) == ("bound", result.violated)
    assert 2.236 < verdict.value <= result.lower_bound


def test_a_margin():
    result = solve(CYCLE, [1e9, np.pi * 1e-9, np.e * 1e-9], lloc_opt.Milp(margin=0.01))
    assert_nine_digits(result, result.violated, Fraction(str(np.e * 1e-9)))


@pytest.mark.parametrize(("lightest", "status"), [(1e-300, "conflict"), (0, "satisfiable")])
def test_check_counts_every_positive_weight(lightest, status, tmp_path):
    weights = [1e300, 0.1 * 3, lightest]
    assert check(CYCLE, weights, certificate=tmp_path / "proof").status == status
    assert verify(CYCLE, tmp_path / "proof", weights)


@pytest.mark.parametrize(
    "forgery",
    [
        {"cap": 1},
        {"cap": 0},
        {"digits": 3},
        {"unit": [1, 10**30]},
        {"unit": [1, 1], "value": 2},
        {"version": 1},
        {"value": 0},
    ],
)
def test_a_certificate_for_coarser_weights_is_rejected(forgery, tmp_path):
    proof, weights = tmp_path / "proof", [np.pi, np.e, np.sqrt(5)]
    solve(CYCLE, weights, certificate=proof)
    header, *rest = map(json.loads, proof.read_text().splitlines())
    assert (header["version"], header["digits"]) == (2, 9)
    assert str(verify(CYCLE, proof, weights)).startswith("Verified to 9 digits")
    assert not verify(CYCLE, proof, [np.pi, np.e, np.nextafter(np.sqrt(5), 0)])
    proof.write_text("\n".join(map(json.dumps, [header | forgery, *rest])))
    assert not verify(CYCLE, proof, weights)


@pytest.mark.parametrize("true_weights", [[3.5, np.e, np.sqrt(5)], [np.pi / 10, np.e / 10, 2]])
def test_a_sound_proof_for_rounded_weights_must_also_be_close(true_weights, tmp_path):
    """The rounded weights are 3, 2, 2 and 1, 1, 2: too low in the one case and too high in the other."""
    proofs = tmp_path / "rounded", tmp_path / "true"
    solve(CYCLE, [max(1, int(weight)) for weight in true_weights], certificate=proofs[0])
    solve(CYCLE, true_weights, certificate=proofs[1])
    (header, *rest), (true_header, *_) = (map(json.loads, p.read_text().splitlines()) for p in proofs)
    header |= {"version": 2, "digits": 9, "cap": 9, "digest": true_header["digest"]}
    proofs[0].write_text("\n".join(map(json.dumps, [header, *rest])))
    assert "differ within 9 digits" in verify(CYCLE, proofs[0], true_weights).reason


def test_models_keep_the_light_weights():
    weights = [1e9, np.pi * 1e-9, np.e * 1e-9]
    instance = Instance.from_rows(CYCLE, weights)
    assert "2.718281828459045" in "".join(export(instance, "lp")[0])
    arcs = [(*row[:2], weight) for row, weight in zip(CYCLE, weights, strict=True)]
    assert "2.718281828459045" in str(arc_set_model(arcs).backward_weight.expr)

    pieces, note = export(instance, "smt2")
    optimiser = z3.Optimize()
    optimiser.from_string("".join(pieces).replace("(check-sat)", "").partition("(get-objectives)")[0])
    assert optimiser.check() == z3.sat
    cost = optimiser.model().eval(optimiser.objectives()[0]).as_string()
    assert Fraction(cost) * Fraction(note.split()[-6]) == exactly(weights)[2]

    pieces, note = export(instance, "wcnf")
    soft = [int(line.split()[0]) for line in "".join(pieces).splitlines() if line[0].isdigit()]
    assert "rounded down" in note
    assert min(soft) > 0 and sum(soft) < 2**63  # noqa: PT018


def test_each_group_of_a_file_keeps_its_own_weights(tmp_path):
    weights = {"light": [1e-9, np.pi * 1e-9, 0.3], "heavy": [1e9 / 7, 1e9, 2e9]}
    lines = [
        f"{','.join(row)},{w},{who}" for who in weights for row, w in zip(CYCLE, weights[who], strict=True)
    ]
    (file := tmp_path / "answers.csv").write_text("\n".join(["anchor,near,far,weight,who", *lines]))
    groups = json.loads(CliRunner().invoke(main, ["solve", str(file), "--by", "who", "--json"]).stdout)[
        "groups"
    ]
    assert {who: (group["status"], group["violated"]) for who, group in groups.items()} == {
        "light": ("optimal", 1e-9),
        "heavy": ("optimal", 1e9 / 7),
    }
