"""One attempt at a placement, with integer weights."""

from contextlib import suppress

from lloc_opt.api.finish import final_positions
from lloc_opt.api.notes import notes_on
from lloc_opt.engines.anneal.engine import anneal
from lloc_opt.engines.base import Engine
from lloc_opt.engines.proving import Proving
from lloc_opt.engines.registry import require_accepted
from lloc_opt.engines.schedule import solve_groups
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.groups import side_by_side, split
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.net import Net
from lloc_opt.runtime.run import Run, Stopped


class Placing:
    """An incumbent for each connected group. `earlier` had the same rows, and its answer is the start."""

    was_cut_short = False  # The groups are given all the time that the run has.

    def __init__(self, net: Net, solver: Engine, earlier: "Placing | None") -> None:
        self._net, self._solver = net, solver
        self.groups = [(items, Incumbent(part)) for items, part in split(net)]
        self.incumbents = [best for _, best in self.groups]
        for place, best in enumerate(self.incumbents):
            require_accepted(solver, best.net)
            if isinstance(solver, Proving):
                solver.require_provable(best.net)
            if earlier:
                best.offer(earlier.incumbents[place].positions)

    @property
    def violated(self) -> int:
        return sum(best.violated for best in self.incumbents)

    @property
    def lower_bound(self) -> int:
        return sum(best.lower_bound for best in self.incumbents)

    def violated_rows(self) -> Bools:
        return violated_rows(self._net.rows, side_by_side([(i, best.positions) for i, best in self.groups]))

    def guess(self, run: Run) -> None:
        with suppress(Stopped):
            for best in self.incumbents:
                anneal(best, run)

    def solve(self, run: Run, tolerance: int) -> None:
        if tolerance and (total := self.violated):
            for best in self.incumbents:
                best.tolerance = tolerance * best.violated // total
        solve_groups(self._solver, self.incumbents, run)

    @property
    def engine(self) -> str:
        return self.incumbents[-1].engine or self._solver.name

    def finish(self, instance: Instance, order: Ints | None, run: Run) -> tuple[Positions, Bools]:
        """The positions that the user sees, and which of the instance's rows they violate."""
        positions = final_positions(instance, self.groups, order, run)
        return positions, violated_rows(instance.rows, positions)

    def notes(self, instance: Instance, positions: Positions, order: Ints | None, run: Run) -> list[str]:
        of_engines = [note for best in self.incumbents for note in best.notes]
        return notes_on(instance, positions, order, len(self.groups), run) + of_engines
