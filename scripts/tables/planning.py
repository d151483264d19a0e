"""What choosing the questions saves. Every design gets the same fit, and the planner is not told d'."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from observers import Design, experiment
from scipy.special import ndtr

import lloc_opt
from lloc_opt.analysis.data.alignment import aligned
from lloc_opt.analysis.data.observed import Observed
from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.model.fitted import Assumptions
from lloc_opt.analysis.model.probit import Probit, fit_probit
from lloc_opt.planning.forecast import Expected, forecast
from lloc_opt.planning.questions import Questions
from lloc_opt.problem.pairs import question_keys
from lloc_opt.runtime.run import Run
from tables import salmon_sampler
from tables.remote import remote
from tables.settings import Rows, Settings

_AT_A_TIME = 5
_MULTIPLES = np.array([1, 3, 6])
# Items, d', whether the order is known, trials, and how the observer departs from the plain one.
_STUDIES = {
    "11 stimuli, d' 6": (11, 6, True, 200, {}),
    "11 stimuli, d' 15": (11, 15, True, 200, {}),
    "16 stimuli, d' 25": (16, 25, True, 200, {}),
    "30 items, d' 10, free order": (30, 10, False, 600, {}),
    "11 stimuli, d' 15, 5% lapses": (11, 15, True, 200, {"lapses": 0.05}),
    "11 stimuli, d' 15, bias 0.5": (11, 15, True, 200, {"bias": 0.5}),
    "11 stimuli, d' 15, growing noise": (11, 15, True, 200, {"growth": 0.7}),
}

Answerer = Callable[[np.ndarray], lloc_opt.Instance]


def planning(settings: Settings) -> Rows:
    """The trials that random questions need for the error of planned ones."""
    yield "Study", "Trials", "Error", "At random", "Random needs", "Worst item covered", "Folded", "At random"
    for name, (size, d_prime, ordered, trials, traits) in settings.chosen(_STUDIES):
        rng = np.random.default_rng([*(settings.seeds or [1000]), *name.encode()])
        errors, covered = [], []
        for _ in range(settings.experiments or 100):
            truth = np.linspace(0, 1, size) ** 2 ** rng.uniform(-1, 1)
            answer = observer(truth, 1 / d_prime, rng, **traits)
            studies = [
                planned(answer, size, ordered, trials, rng),
                *at_random(answer, size, ordered, trials, rng),
            ]
            fits = [fit(study, ordered) for study in studies]
            scales = np.array([_by_item(one.positions) for one in fits])
            errors.append(((aligned(scales, truth, False) - truth) ** 2).mean(axis=1))
            low, high = np.transpose(_by_item(fits[0].intervals))
            target = aligned(truth[None], scales[0], ordered)[0]
            covered.append((low - 1e-9 <= target) & (target <= high + 1e-9))
        error, *others = np.sqrt(np.mean(errors, axis=0))
        needed = _multiple_for(error, others)
        folded = (np.array(errors)[:, :2] > 0.1 * truth.var()).mean(axis=0)  # They correlate under 0.95.
        shares = (f"{share:.0%}" for share in (np.mean(covered, axis=0).min(), *folded))
        yield name, trials, f"{error:.4f}", f"{others[0]:.4f}", f"**{needed:.1f}x**", *shares


def salmon(settings: Settings) -> Rows:
    """The same beside salmon's sampler, which knows no order, so all are asked and fitted in a free one."""
    yield "Study", "Trials", "Our error", "salmon's", "Random needs, for ours", "For salmon's"
    with remote(settings.path("salmon")) as call:
        for name, (size, d_prime, _, trials, _) in settings.chosen(dict(list(_STUDIES.items())[1:4:2])):
            rng, errors = np.random.default_rng([*(settings.seeds or [1000]), *name.encode()]), []
            for _ in range(settings.experiments or 10):
                truth = np.linspace(0, 1, size) ** 2 ** rng.uniform(-1, 1)
                answer = observer(truth, 1 / d_prime, rng)
                call(salmon_sampler.start, size, int(rng.integers(2**31)))
                parts = [answer(Questions("triplets", size, False).dealt(size, rng)).rows]
                while sum(map(len, parts)) < trials:
                    asked = np.array(call(salmon_sampler.exchange, parts[-1][:, [0, 1, 3]].tolist()))
                    parts.append(answer(asked[:, [0, 1, 0, 2]]).rows)
                theirs = lloc_opt.Instance.from_indices(range(size), np.concatenate(parts)[:trials])
                studies = [
                    planned(answer, size, False, trials, rng),
                    theirs,
                    *at_random(answer, size, False, trials, rng),
                ]
                scales = np.array([_by_item(fit(study, False).positions) for study in studies])
                errors.append(((aligned(scales, truth, False) - truth) ** 2).mean(axis=1))
            ours, theirs, *others = np.sqrt(np.mean(errors, axis=0))
            yield (
                name,
                trials,
                f"{ours:.4f}",
                f"{theirs:.4f}",
                *(f"{_multiple_for(one, others):.1f}x" for one in (ours, theirs)),
            )


def real_planning(settings: Settings) -> Rows:
    """On real answers, the trials that random draws need for the held-out likelihood of chosen ones."""
    yield "Answers", "Trials", "Log loss", "At random", "Random needs"
    files = {"lanlgray__pooled": ("natural", 600), "eggs30__*": ("free", 600)}
    for name, (order, trials) in settings.chosen(files):
        data = lloc_opt.read(sorted((settings.path("data") / "triplets").glob(f"{name}.csv")))
        labels, rng, losses = np.array(data.labels), np.random.default_rng(settings.seeds or 1000), []
        for _ in range(settings.experiments or 20):
            unseen, pool = np.split(rng.permutation(data.rows), [len(data) // 5])
            planner, keys = (
                lloc_opt.Planner(data.labels, order, int(rng.integers(2**31))),
                question_keys(pool, len(labels))[0],
            )
            own, is_left, chosen = (
                np.array(list(map(planner.items.index, data.labels))),
                np.ones(len(pool), bool),
                [],
            )
            while len(chosen) < trials:
                left = np.flatnonzero(is_left)
                distinct = left[np.unique(keys[left], return_index=True)[1]]
                asked = np.argsort(own)[planner.next_rows(2 * _AT_A_TIME, allowed=own[pool[distinct]])]
                for key in question_keys(asked, len(labels))[0]:
                    for row in np.flatnonzero(is_left & (keys == key))[:1]:
                        chosen.append(row)
                        is_left[row] = False
                planner.add(lloc_opt.Instance.from_indices(data.labels, pool[chosen[len(planner) :]]))
            samples = [pool[chosen[:trials]], *(pool[: trials * multiple] for multiple in _MULTIPLES)]
            scales = (
                fit(lloc_opt.Instance.from_indices(data.labels, rows), order == "natural") for rows in samples
            )
            losses.append([_log_loss(scale, labels[unseen]) for scale in scales])
        loss, *others = np.mean(losses, axis=0)
        yield name, trials, f"{loss:.4f}", f"{others[0]:.4f}", f"**{_multiple_for(loss, others):.1f}x**"


def planner_speed(settings: Settings) -> Rows:
    """Taking one answer and giving the next question, in milliseconds, over an experiment."""
    yield "Items", "First", "Median", "99th percentile", "Most"
    shapes = {"30, free": (30, None, 600), "30, known": (30, "natural", 300), "300, free": (300, None, 6000)}
    for name, (size, order, trials) in settings.chosen(shapes):
        rng, times = np.random.default_rng(settings.seeds or 1000), []
        planner, answer = lloc_opt.Planner(range(size), order), observer(np.sort(rng.random(size)), 0.1, rng)
        asked = planner.next_rows(1)
        while len(planner) < trials:
            if size > 100 and len(times) % 10 == 9:  # It skips ahead.
                planner.add(answer(planner.next_rows(500)))
            rows, start = answer(asked).label_rows(), time.perf_counter()
            planner.add(rows)
            asked = planner.next_rows(1)
            times.append(1000 * (time.perf_counter() - start))
        yield name, *(f"{ms:.1f}" for ms in (times[0], *np.quantile(times, [0.5, 0.99, 1])))


def forecasts(settings: Settings) -> Rows:
    """The widths that `lloc plan` predicts, over those of simulated experiments."""
    yield "Study", "Trials", "Usual design", "Planned"
    for name, (size, d_prime, ordered, *_) in settings.chosen(dict(list(_STUDIES.items())[:4])):
        order, rng, widths = "natural" if ordered else None, np.random.default_rng(settings.seeds or 1000), []
        found = forecast(
            partial(lloc_opt.Planner, range(size), order), Expected.of_length(size, d_prime), 20, Run(60)
        )
        for _ in range(settings.experiments or 30):
            answer = observer(np.linspace(0, 1, size) ** 2 ** rng.uniform(-1, 1), 1 / d_prime, rng)
            studies = (
                next(at_random(answer, size, ordered, 20 * size, rng)),
                planned(answer, size, ordered, 20 * size, rng),
            )
            spans = (np.diff(list(fit(study, ordered).intervals.values())) for study in studies)
            widths.append([one[1:-1].mean() if ordered else one.mean() for one in spans])
        ratios = [found.usual[1], found.planned[1]] / np.median(widths, axis=0)
        yield name, found.trials[1], *(f"{ratio:.2f}" for ratio in ratios)


def _multiple_for(error: float, errors: list[float]) -> float:
    """Of the trials, at which random questions reach this error. Their errors are given at `_MULTIPLES`."""
    ends = slice(0, 2) if error > errors[0] else slice(-2, None)
    slope, intercept = np.polyfit(np.log(errors[ends]), np.log(_MULTIPLES[ends]), 1)
    outside = intercept + slope * np.log(error)
    return np.exp(np.interp(-np.log(error), -np.log(errors), np.log(_MULTIPLES), outside, outside))


def _by_item(values: dict) -> list:
    return [values[item] for item in range(len(values))]


def _log_loss(scale: Probit, rows: np.ndarray) -> float:
    x = dict(zip(scale.positions, scale.in_d_prime(), strict=True))
    a, b, c, d = np.vectorize(x.get)(rows).T
    lapse = max(scale.lapse, 0.02)  # So that one slip cannot decide the mean.
    return float(-np.log(lapse / 2 + (1 - lapse) * ndtr(abs(c - d) - abs(a - b))).mean())


def observer(truth: np.ndarray, noise: float, rng: np.random.Generator, **traits: float) -> Answerer:
    return lambda rows: experiment(Design(rows, noise, scale=tuple(truth), sides="fixed", **traits), rng)[1]


def planned(
    answer: Answerer, size: int, ordered: bool, trials: int, rng: np.random.Generator
) -> lloc_opt.Instance:
    planner = lloc_opt.Planner(range(size), "natural" if ordered else None, int(rng.integers(2**31)))
    for _ in range(trials // _AT_A_TIME):
        planner.add(answer(planner.next_rows(_AT_A_TIME)))
    return planner.answers


def at_random(
    answer: Answerer, size: int, ordered: bool, trials: int, rng: np.random.Generator
) -> Iterator[lloc_opt.Instance]:
    """MLDS's triads in a known order, and any triplets in a free one, with their sides at random."""
    rows = Questions("triads" if ordered else "triplets", size, ordered).dealt(trials * _MULTIPLES[-1], rng)
    whole = answer(np.where(rng.random((len(rows), 1)) < 0.5, rows, rows[:, [2, 3, 0, 1]]))
    return (whole.select(slice(trials * multiple)) for multiple in _MULTIPLES)


def fit(instance: lloc_opt.Instance, ordered: bool) -> Probit:
    """As `probit`, with no time spent on a proof."""
    solved = Solved.of(Observed(instance), "natural" if ordered else "free", Run(0))
    return fit_probit(solved, Assumptions(), Run())
