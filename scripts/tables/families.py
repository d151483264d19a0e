"""Families of cases. Called with the settings, each gives its cases, with labels shuffled."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from itertools import product
from typing import NamedTuple

from cases import Case, from_files, generated, read_reference, shuffled, weighted, words

from tables.settings import Settings, require

Family = Callable[[Settings], list]


class Files(NamedTuple):
    """Public files, by their set in the reference or by a pattern for their names."""

    pattern: str
    ordered: bool = False
    shuffles: int = 1

    def __call__(self, settings: Settings) -> list[Case]:
        reference = settings.path("data") / "reference.csv"
        entries = read_reference(reference).items()
        paths = [
            path
            for path, entry in entries
            if self.pattern == entry["set"] or fnmatch(path.stem, self.pattern)
        ]
        require(paths, f"{reference} lists no {self.pattern}")
        cases = from_files(paths, self.ordered, reference)
        return [shuffled(case, seed) for case, seed in product(cases, range(self.shuffles))]


class Generated(NamedTuple):
    families: str
    size: int
    rows: int | None = None
    noise: float = 0.1
    quadruples: bool = False
    ordered: bool = False
    heaviest: int = 1
    num_reversed: int = 0
    seeds: Sequence[int] = range(301, 304)

    def __call__(self, settings: Settings) -> list[Case]:
        return [self._case(*pair) for pair in product(words(self.families), settings.seeds or self.seeds)]

    def _case(self, family: str, seed: int) -> Case:
        case = generated(family, self.size, seed, self.ordered, self.rows, self.noise, self.quadruples)
        rows = case.instance.rows.copy()
        rows[: self.num_reversed] = rows[: self.num_reversed, [2, 3, 0, 1]]
        case = case._replace(instance=replace(case.instance, rows=rows))
        return shuffled(weighted(case, self.heaviest, seed), seed)


def seeds(count: int) -> range:
    return range(301, 301 + count)


# Each engine is the best on some of these.
MIXED = {
    "flip and gauss 12": Generated("flip,gauss", 12),
    "gauss 14, weights to 100": Generated("gauss", 14, heaviest=100),
    "flip 9, noise 0.5": Generated("flip", 9, noise=0.5),
    "flip 18, 150 rows": Generated("flip", 18, 150),
    "flip 25, 200 rows, noise 0.03": Generated("flip", 25, 200, 0.03),
    "flip 25, the same with weights to 100": Generated("flip", 25, 200, 0.03, heaviest=100),
    "flip 40, 1,200 rows, noise 0.005": Generated("flip", 40, 1200, 0.005),
    "gauss 9, quadruples": Generated("gauss", 9, quadruples=True),
    "flip 14, 100 quadruples, noise 0.03": Generated("flip", 14, 100, 0.03, quadruples=True),
    "gauss 20, known order": Generated("gauss", 20, ordered=True),
}

NEARLY_CONSISTENT = {
    f"{size} items, {rows:,} rows, {count} reversed": Generated("flip", size, rows, 0, num_reversed=count)
    for (size, rows), count in product([(50, 1000), (100, 2000)], [0, 3])
}
