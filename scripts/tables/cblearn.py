"""Our placements and embeddings beside those of cblearn."""

from functools import partial
from itertools import product

from timing import warm_runs

import lloc_opt
from tables.embedders import peer_fit, seconds_to_embed
from tables.families import files
from tables.remote import remote
from tables.settings import Rows, Settings, figure

_FILES = ["kernels__sizecolor_s01", "eggs30__RandomSampling", "eggs30__STE", "material__test_pooled"]
_FILES += ["eggs300__Random", "eggs300__Test"]


def fit(settings: Settings) -> Rows:
    """The rows that SOE and STE violate, and that we do in SOE's time."""
    yield "File", "SOE", "STE", "SOE's seconds", "Ours", "Our seconds", "Best known"
    with remote(settings.path("cblearn")) as call:
        for name, family in settings.chosen({name: files(name) for name in _FILES}):
            (case,) = family(settings)
            data, seed = case.instance, settings.seeds_or(1)[0]
            task = data.label_rows(), data.num_items, seed
            (soe, allowed), (ste, _) = (call(peer_fit, peer, *task) for peer in ("SOE", "STE"))
            ((result, seconds),) = warm_runs(partial(lloc_opt.solve, data, time_limit=allowed, threads=1), 1)
            peers = lloc_opt.score(data, soe), lloc_opt.score(data, ste)
            yield name, *peers, figure(allowed), result.violated, figure(seconds), case.best_known


def embed(settings: Settings) -> Rows:
    """`studies.embed` against SOE, in milliseconds for an embedding that satisfies every triplet."""
    shapes = {f"{size} in {dimension}": (size, dimension) for dimension, size in product((1, 5), (10, 45))}
    yield "Points and dimensions", "embed", "SOE, margin 0.1", "SOE, margin 0.001", "Ratio to the faster"
    with remote() as here, remote(settings.path("cblearn")) as there:
        sides = [(here, None), (there, 0.1), (there, 0.001)]
        for call, margin in sides:
            call(seconds_to_embed, margin, (6, 2), [0])  # Imports and compiling are not timed.
        for name, shape in settings.chosen(shapes):
            seeds = list(settings.seeds_or(20))
            times = [1000 * call(seconds_to_embed, margin, shape, seeds) for call, margin in sides]
            yield name, *map(figure, times), f"{figure(min(times[1:]) / times[0])}x"
