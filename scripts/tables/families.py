"""Families of cases. Called with the settings, each gives its cases, with labels shuffled."""

from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatch
from itertools import product
from typing import Any

from cases import Case, from_files, generated, read_reference, shuffled, words

from tables.settings import Settings, require

Family = Callable[[Settings], list[Case]]


def files(pattern: str, ordered: bool = False, shuffles: int = 1) -> Family:
    """Public files, by their set in the reference or by a pattern for their names."""

    def family(settings: Settings) -> list[Case]:
        reference = settings.path("data") / "reference.csv"
        sets = {path: entry["set"] for path, entry in read_reference(reference).items()}
        paths = [path for path in sets if pattern == sets[path] or fnmatch(path.stem, pattern)]
        require(paths, f"{reference} lists no {pattern}")
        return [shuffled(*pair) for pair in product(from_files(paths, ordered, reference), range(shuffles))]

    return family


def planted(names: str, size: int, num_seeds: int = 3, num_reversed: int = 0, **shape: Any) -> Family:
    def case(name: str, seed: int) -> Case:
        made = generated(name, size, seed, **shape)
        rows = made.instance.rows.copy()
        rows[:num_reversed] = rows[:num_reversed, [2, 3, 0, 1]]
        return shuffled(
            made.without_known_values()._replace(instance=replace(made.instance, rows=rows)), seed
        )

    return lambda settings: [case(*pair) for pair in product(words(names), settings.seeds_or(num_seeds))]


# Dense and sparse, clean and noisy: no engine is the best on all of these.
MIXED = {
    "flip and gauss 12": planted("flip,gauss", 12, 5),
    "gauss 14, weights to 100": planted("gauss", 14, 5, heaviest=100),
    "flip 9, noise 0.5": planted("flip", 9, 5, noise=0.5),
    "flip 18, 150 rows": planted("flip", 18, 5, num_rows=150),
    "flip 25, 200 rows, noise 0.03": planted("flip", 25, 5, num_rows=200, noise=0.03),
    "flip 25, the same with weights to 100": planted("flip", 25, 5, num_rows=200, noise=0.03, heaviest=100),
    "flip 40, 1,200 rows, noise 0.005": planted("flip", 40, 5, num_rows=1200, noise=0.005),
    "gauss 9, quadruples": planted("gauss", 9, 5, quadruples=True),
    "flip 14, 100 quadruples, noise 0.03": planted("flip", 14, 5, num_rows=100, noise=0.03, quadruples=True),
    "gauss 20, known order": planted("gauss", 20, 5, ordered=True),
}

NEARLY_CONSISTENT = {
    f"{size} items, {rows:,} rows, {count} reversed": planted("flip", size, 3, count, num_rows=rows, noise=0)
    for (size, rows), count in product([(50, 1000), (100, 2000)], [0, 3])
}
