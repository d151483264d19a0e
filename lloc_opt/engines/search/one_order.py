"""What the gap problems with and without a margin have in common."""

from lloc_opt.cutting.tree import Tree
from lloc_opt.geometry.short_rays import Finder
from lloc_opt.problem.incumbent import Incumbent

MAX_COST_FOR_PROXIMAL = 1000

_WORK_PER_Finder_WORK = 2
_WORK_OF_SETTING_UP = 200_000


class OneOrder:
    """A tree for one order of the items. Its cost plus `_constant` is the violated weight."""

    best: Incumbent
    tree: Tree
    _constant: int
    _finder: Finder

    @property
    def cutoff(self) -> int:
        return self.best.cutoff - self._constant

    @property
    def bound(self) -> int:
        return self._constant + self.tree.bound

    @property
    def work(self) -> int:
        return _WORK_OF_SETTING_UP + self.tree.work + _WORK_PER_Finder_WORK * int(self._finder.work[0])
