"""The loop by itself, on made-up methods."""

import math
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from lloc_opt.engines.scheduler import Method, Row, methods_of, take_turns
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped

STEP = 1000


@pytest.fixture
def best():
    """The placement 0, 1, 2 violates 1,000."""
    return Incumbent(Net(3, np.array([[0, 2, 0, 1]]), np.array([1000])))


def made_up(name, bound_after, starts=0, applies=True, num_steps=math.inf, **attributes):
    """A row whose method has this bound after so many steps."""

    def steps(self):
        while self.work < num_steps * STEP:
            self.work += STEP
            self.bound = min(bound_after(self.work // STEP), self.best.cutoff)
            self.best.raise_bound(self.bound)
            self.best.notes.append(name)
            yield

    method = type(name, (Method,), {"steps": steps, "engine": name, **attributes})
    return Row(method, lambda _: applies, starts if callable(starts) else lambda _: starts * STEP)


def turns(rows, best, most=10_000, run=None):
    """Who took each step."""
    run = run or Run()
    list(islice(take_turns(methods_of(rows, best, run), best, run), most))
    return best.notes


def test_it_ends_with_the_proof_and_credits_the_method_that_gave_it(best):
    best.engine = "auto"
    taken = turns([made_up("stuck", lambda _: 5), made_up("quick", lambda steps: 100 * steps)], best)
    assert (best.proved, best.engine, taken.count("quick"), taken[-1]) == (True, "quick", 10, "quick")


def test_it_ends_when_every_method_has_ended(best):
    taken = turns([made_up("a", lambda _: 1, num_steps=3), made_up("b", lambda _: 2, num_steps=5)], best)
    assert (Counter(taken), best.lower_bound) == ({"a": 3, "b": 5}, 2)


def test_a_method_that_does_not_apply_gets_no_turn(best):
    assert set(turns([made_up("a", lambda _: 1, applies=False), made_up("b", lambda _: 1)], best, 50)) == {
        "b"
    }


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("offset", [0, -70, 500])
def test_a_start_counts_from_the_earliest_whatever_the_order_of_the_rows(best, step, offset):
    rows = [made_up("early", lambda _: 5, offset), made_up("late", lambda _: 1, offset + 30)]
    assert turns(rows[::step], best, 100).index("late") in (30, 31)


def test_a_late_method_starts_at_once_when_the_others_have_ended(best):
    rows = [made_up("early", lambda _: 5, num_steps=2), made_up("late", lambda _: 1000, 10**9)]
    assert turns(rows, best) == ["early", "early", "late"]


def test_a_start_follows_the_incumbent(best):
    def improve(steps):
        if steps == 10:
            best.violated = 900
        return 5

    late = made_up("late", lambda _: 1, lambda best: 10**12 if best.violated == 1000 else 1)
    assert turns([made_up("early", improve), late], best, 100).index("late") == 10


def test_a_stalled_method_keeps_a_small_share(best):
    taken = Counter(turns([made_up("low", lambda _: 100), made_up("high", lambda _: 500)], best, 1700))
    assert taken["high"] == pytest.approx(16 * taken["low"], rel=0.05)


def test_the_method_nearest_to_a_proof_leads_and_the_best_bound_keeps_a_third(best):
    rows = [made_up("high", lambda _: 990), made_up("rising", lambda steps: 985 + steps / 20)]
    taken = turns(rows, best)
    latest = Counter(taken[-100:])
    assert best.proved
    assert latest["rising"] > 2 * latest["high"]


def test_a_method_that_is_about_to_overtake_gets_twice_the_work(best):
    def aiming(self):
        while True:
            self.work, self.aim = self.work + STEP, 600
            self.best.notes.append("aiming")
            yield

    rows = [made_up("high", lambda _: 500), made_up("aiming", None, steps=aiming)]
    taken = Counter(turns(rows, best, 300))
    assert taken["aiming"] == pytest.approx(2 * taken["high"], rel=0.05)


def test_a_spent_heuristic_runs_only_beside_another_method(best):
    heuristic = made_up("heuristic", lambda _: -1, proves=False, is_spent=True)
    taken = turns([heuristic, made_up("bound", lambda _: 5, num_steps=40)], best)
    assert "heuristic" in taken
    assert taken.count("bound") == 40
    assert len(taken) < 50


def test_no_step_is_taken_after_an_interrupt(best):
    run = Run()
    with pytest.raises(Stopped):
        turns([made_up("a", lambda steps: (steps == 3 and run.interrupt()) or steps)], best, run=run)
    assert (len(best.notes), best.lower_bound) == (3, 3)
