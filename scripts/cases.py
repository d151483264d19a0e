"""The instances of a comparison: files or a generated family, shuffled so that no label is a hint."""

import csv
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

import lloc_opt
from lloc_opt.problem.instance import Instance
from lloc_opt.problem.sorting import natural_order


class Case(NamedTuple):
    """Comparisons or a graph. `optimum` is known from elsewhere, and some placement reaches `best_known`."""

    name: str
    instance: Instance | csr_array
    order: Literal["free"] | list[Hashable] = "free"
    optimum: Fraction | None = None
    best_known: Fraction | None = None

    def without_known_values(self) -> "Case":
        return Case(self.name, self.instance, self.order)


def from_files(
    paths: Iterable[Path], ordered: bool, reference: Path | None = None, sets: Iterable[str] = ()
) -> Iterator[Case]:
    """The files, those in the folders, or with no paths those that the reference lists."""
    known = read_reference(reference) if reference else {}
    files = [file for path in paths for file in (instances_in(path) if path.is_dir() else [path])]
    for file in files if paths else known:
        entry = known.get(file.resolve(), {})
        if sets and entry.get("set") not in sets:
            continue
        instance = lloc_opt.read(file)
        order = [instance.labels[item] for item in natural_order(instance.labels)] if ordered else "free"
        optimum = entry.get("optimum_in_natural_order" if ordered else "optimum")
        best_known = None if ordered else entry.get("best_known")
        values = [Fraction(value) if value else None for value in (optimum, best_known)]
        yield Case(file.stem, instance, order, *values)


def generated(
    family: str, size: int, seed: int, ordered: bool = False, heaviest: int = 1, **shape: Any
) -> Case:
    """`shape` goes to `generate`. The known order of a generated instance is the planted one."""
    instance, points = lloc_opt.generate(family, size, seed=seed, **shape)
    instance = instance.reweighted(np.random.default_rng(seed).integers(1, heaviest + 1, len(instance)))
    order = np.argsort(points).tolist() if ordered else "free"
    reached = lloc_opt.score(instance, dict(enumerate(points)))
    return Case(f"{family}-{size}-s{seed}", instance, order, best_known=reached)


def words(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def numbers(text: str) -> list[int]:
    return [int(word) for word in words(text)]


def shuffled(case: Case, seed: int) -> Case:
    """The same problem with its items renumbered and its rows reordered."""
    rng = np.random.default_rng(seed)
    instance = case.instance.select(rng.permutation(len(case.instance)))
    new_index = rng.permutation(instance.num_items)
    new_label = dict(zip(instance.labels, new_index.tolist(), strict=True))
    return case._replace(
        instance=replace(instance, labels=tuple(range(instance.num_items)), rows=new_index[instance.rows]),
        order="free" if case.order == "free" else [new_label[label] for label in case.order],
    )


def instances_in(folder: Path, pattern: str = "*.csv") -> list[Path]:
    """Without the tables of known values."""
    files = (file for file in folder.iterdir() if file.is_file() and file.match(pattern))
    return sorted(file for file in files if file.name not in ("optima.csv", "reference.csv"))


def read_reference(path: Path) -> dict[Path, dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return {(path.parent / entry["file"]).resolve(): entry for entry in csv.DictReader(file)}
