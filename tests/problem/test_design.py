"""An MLDS file is solved in the order that its rows state, or refused."""

import random
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from oracles import SHARED_DATA, needs_public_data

import lloc_opt
from lloc_opt.problem.design import design_of

WORDS = ["matte", "eggshell", "satin", "silk", "sheen", "gloss", "lacquer", "mirror", "chrome"]
LABELS = {
    "numbers": lambda size: [str(3 * k) for k in range(size)],
    "ids": lambda size: random.Random(size).sample([str(k) for k in range(size)], size),
    "decimals": lambda size: [f"gloss_{k / 4:g}.png" for k in range(size)],
    "signed": lambda size: [f"slant{20 * k - 40}" for k in range(size)],
    "original": lambda size: ["original.jpg", *(f"{30 * k}.jpg" for k in range(1, size))],
    "words": lambda size: WORDS[:size],
}


def frame_of(rows, labels, rng, noise=0.0):
    x, answers = np.linspace(0, 1, len(labels)) ** 0.6, []
    for a, b, *_, d in rows:
        c = b if not _ else _[0]
        answers.append(int(abs(x[c] - x[d]) - abs(x[a] - x[b]) + rng.gauss(0, noise) > 0))
    frame = pd.DataFrame([[labels[k] for k in row] for row in rows]).rename(columns=lambda k: f"S{k + 1}")
    return frame.assign(resp=answers)


def turned(row, rng):
    row = row[::-1] if rng.random() < 0.5 else row
    return row[2:] + row[:2] if len(row) == 4 and rng.random() < 0.5 else row


@pytest.mark.campaign
def test_seeded_designs_give_the_result_of_their_true_order_or_a_refusal():
    num_refused = 0
    for seed in range(200):
        rng = random.Random(seed)
        labels = list(LABELS.values())[seed % len(LABELS)](rng.randint(5, 9))
        rows = list(combinations(range(len(labels)), rng.choice([3, 4])))
        # A few rows may agree with shuffled numbers by chance, and then nothing could tell.
        is_complete = rng.random() < 0.5 or list(LABELS)[seed % len(LABELS)] == "ids"
        rows = rows if is_complete else rng.sample(rows, max(4, int(len(rows) * rng.uniform(0.15, 0.7))))
        frame = frame_of([turned(row, rng) for row in rows], labels, rng, 0.1)
        expected = lloc_opt.solve(frame, order=labels)
        if refusal := not (design := lloc_opt.read(frame).design).order and design.note:
            with pytest.raises(lloc_opt.InputError, match=r"leave open how .* --order A,B,C"):
                lloc_opt.solve(frame)
            assert not is_complete, refusal
            num_refused += 1
            continue
        result = lloc_opt.solve(frame)
        assert (result.status, result.violated) == ("optimal", expected.violated)
        assert list(result.positions) in (list(expected.positions), list(expected.positions)[::-1])
    assert num_refused < 40


@pytest.mark.parametrize("seed", range(60))
def test_words_get_an_order_exactly_when_only_one_fits(seed):
    rng = random.Random(seed)
    triads = [turned(row, rng) for row in rng.sample(list(combinations(range(6), 3)), rng.randint(5, 9))]
    triads += [tuple(rng.sample(range(6), 3))] * (seed % 3 == 0)
    fitting = [
        order
        for order in permutations(range(6))
        if all((order.index(a) < order.index(b)) == (order.index(b) < order.index(c)) for a, b, c in triads)
    ]
    design = design_of(WORDS[:6], np.array([(b, a, b, c) for a, b, c in triads]))
    if len(fitting) == 2:
        assert tuple(map(WORDS.index, design.order)) in fitting
    else:
        assert design.order is None
        assert ("leave open" if fitting else "no order has S2 between S1 and S3") in design.note


@pytest.mark.parametrize("kind", LABELS)
def test_a_design_without_noise_fits_and_shows_its_order(kind):
    labels = LABELS[kind](5)
    result = lloc_opt.solve(frame_of(list(combinations(range(5), 3)), labels, random.Random(0)))
    order = list(result.positions)
    assert (result.violated, result.total_weight) == (0, 10)
    assert order == labels or (kind == "ids" and order == labels[::-1])
    assert result.notes[0].endswith(f"{', '.join(order)}.")
    assert ("not that of the labels" in result.notes[0]) == (kind != "numbers")


def test_quadruples_that_overlap_keep_the_order_of_their_numbers():
    rows = [(*first, *second) for first, second in combinations(combinations(range(5), 2), 2)]
    frame = frame_of(rows, list("12345"), random.Random(0))
    assert list(lloc_opt.solve(frame).positions) == list("12345")


def test_groups_with_stimuli_of_their_own_have_orders_of_their_own():
    rows, series = list(combinations(range(4), 3)), {"a": WORDS[:4], "b": WORDS[4:8]}
    frames = [frame_of(rows, labels, random.Random(0)).assign(group=name) for name, labels in series.items()]
    groups = lloc_opt.read_answers(pd.concat(frames)).split_by("group")
    assert {name: list(lloc_opt.solve(group).positions) for name, group in groups.items()} == series


@needs_public_data
def test_two_series_that_share_a_reference_get_no_invented_order():
    path = SHARED_DATA / "as-saved" / "mlds_file_names.csv"
    with pytest.raises(lloc_opt.InputError, match="state no single order"):
        lloc_opt.solve(path)
    assert lloc_opt.solve(path, order="free").status == "optimal"
