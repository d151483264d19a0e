"""An attempt under a margin. Netting, splitting into groups and centring would each change that question."""

from contextlib import suppress

import numpy as np

from lloc_opt.engines.base import Engine
from lloc_opt.engines.milp import Milp
from lloc_opt.engines.milp.big_m import Found, search_big_m
from lloc_opt.engines.milp.widen import violated_by_margin, widened
from lloc_opt.models.margin import holds_by
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.problem.placement import break_ties
from lloc_opt.problem.result import format_weight
from lloc_opt.runtime.errors import InputError
from lloc_opt.runtime.run import Run, Stopped

# For the question without a margin, which gives the start and the bound.
_SHARE_OF_TIME = 1 / 3


class MarginPlacing:
    """`violated` is counted with the margin and `lower_bound` is proved without, so both hold either way."""

    def __init__(self, net: Net, engine: Engine, _earlier: object) -> None:
        assert isinstance(engine, Milp)
        assert engine.margin is not None
        if reason := engine.refusal(net):
            raise InputError(f"engine milp cannot take this instance with a margin: {reason}")
        self._net, self._engine, self._margin = net, engine, engine.margin
        self._plain = Incumbent(Net.from_rows(net.num_items, net.rows, net.weights, net.ordered))
        self._found = Found(self._plain.positions, "stopped")
        self.engine = engine.name

    @property
    def violated(self) -> int:
        return violated_by_margin(self._net, self._margin, self._found.positions)

    @property
    def lower_bound(self) -> int:
        return self._plain.net.forced + self._plain.lower_bound

    def violated_rows(self) -> Bools:
        return ~holds_by(self._margin, self._net.rows, self._found.positions)

    def guess(self, run: Run) -> None:
        pass

    def solve(self, run: Run, tolerance: int) -> None:
        net, margin, engine = self._net, self._margin, self._engine
        with suppress(Stopped):
            Milp().solve(self._plain, run.share(_SHARE_OF_TIME * run.remaining))
        self._found = Found(break_ties(self._plain.positions), "stopped")
        with suppress(Stopped):
            self._found = Found(widened(net, margin, self._found.positions, run), "stopped")
            if self.violated - self.lower_bound > tolerance:
                start = self._found.positions
                self._found = search_big_m(net, margin, start, engine.formulation, engine.solver, run)

    @property
    def was_cut_short(self) -> bool:
        return self._found.ending == "stopped"

    def finish(self, instance: Instance, order: Ints | None, run: Run) -> tuple[Positions, Bools]:
        positions = self._found.positions if order is None else self._found.positions[np.argsort(order)]
        return positions, ~holds_by(self._margin, instance.rows, positions)

    def notes(self, instance: Instance, positions: Positions, order: Ints | None, run: Run) -> list[str]:
        without = format_weight(instance.weigh(violated_rows(instance.rows, positions)))
        notes = [
            *instance.notes,
            f"With margin {self._margin}, a comparison counts as violated unless it holds by that much on "
            f"[0, 1]. Without the margin this placement violates {without}.",
        ]
        if self.violated > self.lower_bound:
            notes.append("The lower bound is the one proved without the margin.")
            if self._found.ending == "solved":
                notes.append(
                    f"Solver {self._engine.solver} finds that no placement does better with this margin. "
                    "It works in floating point, so that is not a proof."
                )
        return notes
