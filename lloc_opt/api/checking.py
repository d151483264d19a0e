"""`check`."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from lloc_opt.api.certifying import CertificateFile
from lloc_opt.api.finish import by_label
from lloc_opt.api.inputs import as_instance
from lloc_opt.engines.sat.deciding import decide
from lloc_opt.engines.sat.formula import TooLarge
from lloc_opt.engines.sat.questions import distinct_rows, impossible_and_open
from lloc_opt.engines.sat.shrinking import shrink
from lloc_opt.formats.text import FilePath
from lloc_opt.problem.arrays import Ints, Positions
from lloc_opt.problem.check_result import CheckResult
from lloc_opt.problem.evaluate import violated_weight
from lloc_opt.problem.groups import group_of_items
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.orders import Order, resolve_order
from lloc_opt.problem.placement import break_ties
from lloc_opt.runtime.errors import SolverError
from lloc_opt.runtime.run import Progress, Run, Stopped, StopReason

_SECONDS_FOR_THE_MARGIN = 1.0


def check(
    data: Any,
    weights: Iterable[Any] | None = None,
    order: Order = None,
    time_limit: float | None = 60,
    seed: int = 0,
    on_progress: Callable[[Progress], object] | None = None,
    certificate: FilePath | None = None,
    widest_margin: bool = False,
) -> CheckResult:
    """Find positions that satisfy every comparison, or an irreducible set of comparisons that conflict.

    `data` and `order` are as for `solve`. Rows of weight zero do not count; other weights make no difference.
    The proof of either answer is written to the file `certificate`, for `verify`. With `widest_margin`, up to
    a second more goes to finding the most by which consistent comparisons can all hold on [0, 1].

    >>> check([("a", "b", "c"), ("x", "y", "z"), ("b", "c", "a"), ("c", "a", "b")]).conflict
    [0, 2, 3]
    """
    with Run(time_limit, seed, on_progress) as run:
        instance = as_instance(data, weights)
        fixed_order = resolve_order(instance, order)
        file = None if certificate is None else CertificateFile(certificate, data, instance, run)
        # Shrinking can use up any limit, and the proof of a conflict takes time too.
        positions, conflict, stopped_by = _answer(instance, fixed_order, 0.7 if file else 1, run)
        unwritten = file.write_check(instance, positions, conflict, fixed_order) if file else []
        floats, exact = (None, None) if positions is None else by_label(instance, positions)
        widest, is_proved = None, False
        if widest_margin and positions is not None:
            widest, is_proved = _widest(instance, positions, fixed_order, run.share(_SECONDS_FOR_THE_MARGIN))
        result = CheckResult(
            status="satisfiable" if exact else "conflict" if conflict else "undecided",
            stopped_by=stopped_by,
            conflict=conflict,
            irreducible=bool(conflict) and not stopped_by,
            positions=floats,
            exact_positions=exact,
            order="free" if fixed_order is None else "fixed",
            notes=(*_notes(instance, positions, fixed_order), *unwritten),
            seconds=run.elapsed,
            widest_margin=widest,
            widest_margin_proved=is_proved,
        )
    return file.hand_over(result) if file else result


def _answer(
    instance: Instance, order: Ints | None, shrinking_share: float, run: Run
) -> tuple[Positions | None, list[int] | None, StopReason | None]:
    """The positions or the conflict, if either was found, and what cut the work short, if anything."""
    never, open_rows = impossible_and_open(instance.rows, instance.weights)
    if len(never):
        return None, [int(never[0])], None
    ranks = np.arange(instance.num_items) if order is None else np.argsort(order)
    rows = ranks[instance.rows[open_rows]]
    try:
        net, sources = distinct_rows(instance.num_items, rows, order is not None, run)
        best = Incumbent(net)
        run.standing = lambda: (best.violated, best.lower_bound)
        positions, conflict = decide(best, run)
    except (Stopped, TooLarge):
        return None, None, run.stopped_by or "out_of_reach"
    if positions is None:
        assert conflict is not None
        best.raise_bound(1)
        conflict, stopped_by = shrink(net, conflict, run.share(shrinking_share * run.remaining))
        return None, sorted(open_rows[sources[conflict]].tolist()), stopped_by
    if len(set(positions.tolist())) < len(positions):
        positions = break_ties(positions)
    if violated_weight(instance.rows, instance.weights, positions[ranks]):
        raise SolverError("a placement that should satisfy every comparison does not")
    return positions[ranks], None, None


def _widest(
    instance: Instance, positions: Positions, order: Ints | None, run: Run
) -> tuple[Fraction | None, bool]:
    from lloc_opt.engines.margin.widest import widest_margin

    return widest_margin(instance, positions, order, run)


def _notes(instance: Instance, positions: Positions | None, order: Ints | None) -> tuple[str, ...]:
    notes = list(instance.notes)
    counted = instance.weights > 0
    if not counted.all():
        notes.append(f"Rows of weight zero, which do not count: {int((~counted).sum()):,}.")
    if positions is None:
        return tuple(notes)
    if order is None and group_of_items(instance.num_items, instance.rows[counted]).any():
        notes.append(
            "The items fall into groups that no comparison connects: "
            "their relative place, scale and direction are arbitrary."
        )
    if positions.max() - positions.min() > 2**53:
        notes.append("The positions have more digits than floats hold: rely on the exact positions.")
    return tuple(notes)
