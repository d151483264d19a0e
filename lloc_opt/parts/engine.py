"""The engine behind `parts=` and `dask=`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import PriorityQueue

from lloc_opt.engines.base import Engine, Wrapper
from lloc_opt.formats.text import FilePath
from lloc_opt.parts.folder import PartFiles, claim_folder
from lloc_opt.parts.ledger import Ledger
from lloc_opt.parts.pieces import Leaf
from lloc_opt.parts.working import PART_SECONDS, SplitProblem, Task, work_on
from lloc_opt.problem.arrays import Ints
from lloc_opt.problem.incumbent import Incumbent
from lloc_opt.problem.instance import Instance
from lloc_opt.runtime.cluster import as_finished, num_workers
from lloc_opt.runtime.errors import InputError, OutputError, SolverError
from lloc_opt.runtime.run import Run, Stopped

# The usual methods go first. They settle what is easy, and find a good placement.
OPENING_SECONDS = 5.0

# While few leaves wait, parts are short, so that they soon leave enough for every worker.
_SECONDS_PER_WAITING_LEAF = 0.5
_SECONDS_BETWEEN_BOUNDS = 1.0


def in_parts(engine: Engine, folder: FilePath, instance: Instance, order: Ints | None) -> Engine:
    if engine.margin is not None:
        raise InputError("a proof under a margin cannot be split; leave out --margin, or --parts and --dask")
    if engine.name not in ("auto", "search"):
        raise InputError(f"a proof in parts needs engine auto or search, not {engine.name}")
    return _InParts(engine, claim_folder(folder, instance, order))


class _InParts(Wrapper):
    def __init__(self, engine: Engine, folder: Path) -> None:
        super().__init__(engine)
        self._folder = folder
        self._resumed: dict[Incumbent, tuple[SplitProblem, Ledger]] = {}

    def resume(self, best: Incumbent) -> None:
        if not SplitProblem.takes(best.net):
            return
        problem = SplitProblem(best.net)
        ledger = Ledger(PartFiles(self._folder, problem.key), problem.root)
        self._resumed[best] = problem, ledger
        _tell_of_damage(ledger, best)
        if num_kept := len(ledger.parts):
            best.notes.append(f"Finished parts taken from {self._folder}: {num_kept:,}.")
            for positions in {tuple(part.positions) for part in ledger.parts.values()}:
                best.offer(positions)
            best.raise_bound(ledger.bound, ledger.argument)
            best.engine = "search"

    def steps(self, best: Incumbent, run: Run) -> Iterator[None]:
        if best not in self._resumed:
            best.notes.append(
                "This proof cannot be split, so it ran here in one piece and no parts were kept. "
                "Parts need triplets or a known order, within the limits of engine search."
            )
            yield from self._engine.steps(best, run)
            return
        problem, ledger = self._resumed.pop(best)
        if not ledger.parts:
            with suppress(Stopped):
                yield from self._engine.steps(best, run.share(OPENING_SECONDS))
        try:
            while not best.proved and run.remaining:
                best.engine = "search"
                with run.outliving_the_cluster():
                    _work_through(ledger, problem, best, run)
        except OutputError as error:
            best.notes.append(f"The proof started again in one piece, without keeping parts: {error}.")
            yield from self._engine.steps(best, run)
        finally:
            _tell_of_damage(ledger, best)


def _tell_of_damage(ledger: Ledger, best: Incumbent) -> None:
    best.notes += [f"The part {name} was damaged, so its work is done again." for name in ledger.damaged]
    ledger.damaged.clear()


def _work_through(ledger: Ledger, problem: SplitProblem, best: Incumbent, run: Run) -> None:
    """Hand out the leaves of least bound, until for a moment none waits or the number of workers changes."""
    waiting: PriorityQueue[tuple[int, float, str, Leaf]] = PriorityQueue()
    workers, has_changed, next_bound = num_workers(run), False, 0.0

    def add(leaves: list[Leaf]) -> None:
        for leaf in leaves:
            waiting.put((leaf.bound, leaf.estimate, leaf.name, leaf))

    def tasks() -> Iterator[Task]:
        while not waiting.empty() and not has_changed:
            seconds = min(PART_SECONDS, _SECONDS_PER_WAITING_LEAF * max(1, waiting.qsize() / workers))
            if (leaf := waiting.get()[-1]).bound < best.violated:
                yield Task(problem, leaf, ledger.start(leaf), best.positions, seconds)

    add(ledger.waiting())
    if waiting.empty():
        raise SolverError("the parts leave nothing open, and yet do not prove the placement")
    try:
        for finished in as_finished(work_on, tasks(), run):
            best.offer(finished.part.positions)
            add(ledger.keep(finished))
            if run.elapsed > next_bound:
                best.raise_bound(ledger.bound, ledger.argument)
                next_bound, has_changed = run.elapsed + _SECONDS_BETWEEN_BOUNDS, num_workers(run) != workers
    finally:
        best.raise_bound(ledger.bound, ledger.argument)
