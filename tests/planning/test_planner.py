from collections import Counter

import numpy as np
import pytest
from scipy.stats import norm
from tables.planning import at_random, fit, observer, planned

import lloc_opt
from lloc_opt import Planner
from lloc_opt.analysis.model.curvature import Curvature
from lloc_opt.analysis.model.fitting import Fit
from lloc_opt.analysis.model.likelihood import Model, Traits
from lloc_opt.planning.choosing import most_telling
from lloc_opt.planning.questions import Questions
from lloc_opt.problem.pairs import question_keys


def error(scale, truth):
    return 1 - abs(np.corrcoef([scale.positions[item] for item in range(len(truth))], truth)[0, 1])


@pytest.mark.campaign
@pytest.mark.parametrize(("size", "ordered", "trials"), [(11, True, 120), (12, False, 200)])
def test_planned_questions_beat_as_many_random_ones(size, ordered, trials):
    rng, errors = np.random.default_rng(0), []
    for _ in range(6):
        truth = np.linspace(0, 1, size) ** rng.uniform(0.5, 0.9)
        answer = observer(truth, 0.05, rng)
        studies = (
            planned(answer, size, ordered, trials, rng),
            next(at_random(answer, size, ordered, trials, rng)),
        )
        errors.append([error(fit(study, ordered), truth) for study in studies])
    ours, random = np.mean(errors, axis=0)
    assert 2 * ours < random


def test_each_choice_is_the_best_by_a_direct_computation():
    rng, x = np.random.default_rng(0), np.array([0, 0.7, 2.1, 2.9, 5.2, 6])
    pool = Questions("triplets", 6, False).pool(rng)
    model, start = Model.of(6, pool[::3], np.ones(20), False), Fit(x[:, None], Traits(0.02), ())
    covariance, along = Curvature(model, start).solved(np.eye(10, 6))[:6], (x - x.mean()) / x.std() / 6**0.5
    of_shape, unit = np.eye(6) - 1 / 6 - np.outer(along, along), np.eye(6)

    def narrowed(row):
        a, b, c, d = row
        form = np.sign(x[d] - x[c]) * (unit[d] - unit[c]) - np.sign(x[b] - x[a]) * (unit[b] - unit[a])
        spread = np.sqrt(1 + form @ covariance @ form)
        chance, slope = 0.01 + 0.98 * norm.cdf(form @ x / spread), 0.98 * norm.pdf(form @ x / spread) / spread
        return covariance - slope**2 / (chance * (1 - chance)) * np.outer(
            covariance @ form, covariance @ form
        )

    for row in most_telling(model, start, pool, 8):
        least = min(np.trace(of_shape @ narrowed(other)) for other in pool)
        covariance = narrowed(row)
        assert np.trace(of_shape @ covariance) == pytest.approx(least)


@pytest.mark.parametrize(("kind", "size"), [("triplets", 6), ("triads", 28), ("quadruples", 7)])
def test_a_deck_has_each_question_once_before_any_twice(kind, size):
    questions = Questions(kind, size, True)
    rows = questions.dealt(questions.count + 5, np.random.default_rng(0))
    assert len(set(question_keys(rows[:-5], size)[0])) == questions.count == len(rows) - 5
    assert len(questions.dealt(0, np.random.default_rng(0))) == 0


def test_the_kinds_of_question_keep_their_form_and_balance_their_sides():
    order = ["low", "mid", "high", "top", "peak"]
    triads = [
        list(map(order.index, row)) for row in Planner(sorted(order), order, kind="triads").questions(40)
    ]
    assert all(min(a, b) < anchor < max(a, b) for anchor, a, b in triads)
    assert Counter(a < b for _, a, b in triads) == {True: 20, False: 20}
    assert {len(set(row)) for row in Planner(order, kind="quadruples").questions(10)} == {4}
    assert {frozenset(row) for row in Planner(order).questions(9, among=[order[:3]])} == {
        frozenset(order[:3])
    }


def test_it_remembers_the_sides_and_is_rebuilt_from_its_answers():
    truth, rng = np.linspace(0, 1, 9) ** 0.7, np.random.default_rng(1)
    first, answer = Planner(range(9)), observer(truth, 0.05, rng)
    for _ in range(150):
        answered = answer(first.next_rows(1))
        first.add(answered.label_rows())
        assert first.answers.swapped[-1] == answered.swapped[0]
    (again := Planner(range(9))).add(first.answers.label_rows())
    a, b, c, d = truth[np.array([again.next_rows(1)[0] for _ in range(32)])].T
    assert np.median(abs(abs(c - d) - abs(a - b))) < 0.08  # At random it is 0.24.
    assert error(lloc_opt.probit(again.answers), truth) < 0.01


def test_chains_of_a_known_order_unfold_what_the_answers_leave_open():
    planner = Planner(range(5), before=[[0, 1, 2], [2, 3, 4]])
    planner.add([(2, 1, 0), (2, 3, 4), (1, 0, 4)] * 4)
    assert planner._tracker.fit.x.argsort().tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Planner("ab"), "at least 3 items"),
        (lambda: Planner("aabc"), "each named once"),
        (lambda: Planner("abc", kind="triads"), "need a known order"),
        (lambda: Planner("abc", before=["ab", "ba"]), "cycle"),
        (lambda: Planner("abc", ["a", "b"]), "leaves out item 'c'"),
        (lambda: Planner("abc").add([("a", "b", "x")]), "'x' is not among"),
        (lambda: Planner("abc").questions(-1), "whole number"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(lloc_opt.InputError, match=message):
        call()
