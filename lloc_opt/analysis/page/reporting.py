"""`report`: every analysis under one time limit."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from lloc_opt.analysis.data.observed import Observed, Observer
from lloc_opt.analysis.data.solved import BRIEF_SOLVE_SECONDS, Solved
from lloc_opt.analysis.data.stimuli import Stimuli
from lloc_opt.analysis.model.fitted import Assumptions
from lloc_opt.analysis.page.grouped import GroupReport, report_on_groups
from lloc_opt.analysis.page.settings import Settings
from lloc_opt.analysis.page.single import Report, report_on
from lloc_opt.analysis.violations.resampling import require_replicates
from lloc_opt.problem.orders import Order
from lloc_opt.problem.result import format_weight
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Progress, Run


def report(
    data: Any,
    weights: Iterable[Any] | None = None,
    *,
    order: Order = None,
    observer: Observer = None,
    by: Observer = None,
    leave_out: Iterable[Hashable] = (),
    stimuli: Any = None,
    value_label: str | None = None,
    scale_label: str | None = None,
    lapse: float | None = None,
    bias: float | None = None,
    replicates: int | None = None,
    level: float = 0.95,
    time_limit: float | None = 60,
    proof_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    dask: str | None = None,
    on_status: Callable[[str], object] = lambda _: None,
) -> Report | GroupReport:
    """Do what `probit`, `diagnose` and `ranges` do; or, with `by`, compare the groups that this column names.

    `stimuli` is a table, or a mapping, with the items' names or physical values. With them `order` may be
    "value". Time that is left over goes to the proof, up to `proof_limit` seconds: by default 10, or none
    if no proof is in sight. At the time limit, or at Ctrl-C,
    the report holds what is finished and its notes say what is not.
    """
    (given := Assumptions(lapse, bias, level)).require_valid()
    require_replicates(replicates)
    if not (proof_limit is None or (isinstance(proof_limit, int | float) and proof_limit >= 0)):
        raise InputError(f"proof_limit must be a number of seconds, 0 or more, not {proof_limit!r}")
    if replicates and by is not None:
        raise InputError("a report on groups draws no replicates; leave out replicates or by")
    stage = "solving"

    def show(text: str) -> None:
        nonlocal stage
        run.call_back(on_status, stage := text)

    def on_progress(now: Progress) -> None:
        standing = f"   best {format_weight(now.best)}   bound {format_weight(now.bound)}"
        on_status(stage + standing * (stage == "solving"))

    with Run(time_limit, seed, on_progress, threads, dask) as run:
        left_out = tuple(dict.fromkeys([leave_out] if isinstance(leave_out, str) else leave_out))
        observed = Observed.of(data, weights, observer, by).without(left_out)
        table = Stimuli() if stimuli is None else Stimuli.read(stimuli, observed.instance.labels)
        table = replace(
            table, value_label=value_label or table.value_label, scale_label=scale_label or table.scale_label
        )
        settings = Settings(given, left_out, table)
        solved = Solved.of(observed, _order_of(order, table), run, BRIEF_SOLVE_SECONDS)
        run.standing = lambda: (solved.result.violated, solved.result.lower_bound)
        if observed.groups:
            return report_on_groups(solved, observed.groups, settings, run, show)
        return report_on(solved, settings, replicates, proof_limit, run, show)


def _order_of(order: Order, stimuli: Stimuli) -> Order:
    if not (isinstance(order, str) and order == "value"):
        return order
    if len(set(stimuli.values.values())) < max(len(stimuli.values), 1):
        raise InputError("order 'value' needs a stimulus table that gives each item a different value")
    return sorted(stimuli.values, key=stimuli.values.__getitem__)
