"""One attempt at a placement, with integer weights."""

from fractions import Fraction

from lloc_opt.api.finish import final_positions, widest_positions
from lloc_opt.api.notes import notes_on, notes_on_margin
from lloc_opt.api.reversal import is_looked_at
from lloc_opt.engines.anneal.quick import ROWS_FOR_A_ROUND, place_quickly
from lloc_opt.engines.base import Engine
from lloc_opt.engines.registry import require_accepted
from lloc_opt.engines.time_sharing import solve_groups
from lloc_opt.problem.arrays import Bools, Ints, Positions
from lloc_opt.problem.evaluate import violated_rows
from lloc_opt.problem.groups import side_by_side, split
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.margins import overlaid
from lloc_opt.problem.net import Net
from lloc_opt.problem.solver_claim import SolverClaim, added_up
from lloc_opt.runtime.run import Run


class Placing:
    """An incumbent for each connected group. `earlier` had the same rows, and its answer is the start."""

    def __init__(self, net: Net, solver: Engine, earlier: "Placing | None") -> None:
        self._net, self._solver, self._has_guess = net, solver, earlier is not None
        self.groups = [(items, Incumbent(part)) for items, part in split(net)]
        self.incumbents = [best for _, best in self.groups]
        for place, best in enumerate(self.incumbents):
            require_accepted(solver, best.net)
            if earlier:
                best.offer(earlier.incumbents[place].positions)

    @property
    def violated(self) -> int:
        return sum(best.violated for best in self.incumbents)

    @property
    def lower_bound(self) -> int:
        return sum(best.lower_bound for best in self.incumbents)

    def violated_rows(self) -> Bools:
        join = side_by_side if self._net.margin is None else overlaid
        positions = join([(items, best.positions) for items, best in self.groups])
        return violated_rows(self._net.rows, positions, self._net.margin)

    def offer(self, positions: Positions) -> None:
        """A placement of all items."""
        for items, best in self.groups:
            best.offer(positions[items])

    def guess(self, run: Run) -> None:
        place_quickly(self.incumbents, run)
        self._has_guess = True

    def solve(self, run: Run, tolerance: int) -> None:
        """A small problem is often proved sooner than guessed, so its guess waits until it is needed."""
        for best in self.incumbents:
            self._solver.resume(best)
        if not self._has_guess and len(self._net) > ROWS_FOR_A_ROUND and self._solver.starts_from_a_guess:
            self.guess(run)
        if tolerance and (total := self.violated):
            for best in self.incumbents:
                best.tolerance = tolerance * best.violated // total
        solve_groups(self._solver, self.incumbents, run)
        if not (self._has_guess or run.remaining):
            place_quickly([best for best in self.incumbents if not best.is_annealed], run)

    @property
    def engine(self) -> str:
        return self.incumbents[-1].engine or self._solver.name

    def claim(self, unit: Fraction, forced: Fraction) -> SolverClaim | None:
        """In the user's weights. A group that no solver saw counts with its own answer and bound."""
        claims = [best.claim for best in self.incumbents if best.claim]
        if not claims:
            return None
        rest = [best for best in self.incumbents if not best.claim]
        value, bound = sum(best.violated for best in rest), sum(best.lower_bound for best in rest)
        return added_up(claims, unit, forced + unit * value, forced + unit * bound)

    def finish(self, instance: Instance, order: Ints | None, run: Run) -> Positions:
        """The positions that the user sees."""
        if self._net.margin is None:
            return final_positions(instance, self.groups, order, run)
        return widest_positions(instance, self.groups, order, run)

    def notes(self, instance: Instance, positions: Positions, order: Ints | None, run: Run) -> list[str]:
        of_engines = [note for best in self.incumbents for note in best.notes]
        if self._net.margin is not None:
            return notes_on_margin(instance, positions, self._net.margin, len(self.groups)) + of_engines
        net = self._net
        if instance.exact and is_looked_at(instance):  # This attempt had the weights on a scale of its own.
            net = Net.from_rows(instance.num_items, instance.rows, instance.weights)
            net = net if order is None else net.in_order(order)
        return notes_on(instance, net, positions, order, len(self.groups), run) + of_engines
