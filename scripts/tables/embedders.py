"""What runs in cblearn's environment, which pins an old numpy. Only plain lists go there and back."""

import time
from itertools import product

import numpy as np

_MAX_STARTS = 3


def peer_fit(peer: str, rows: list[list[int]], size: int, seed: int) -> tuple[dict[int, float], float]:
    """The positions and the seconds of SOE or STE in one dimension, with its defaults."""
    from cblearn import embedding

    estimator, triplets = getattr(embedding, peer), np.array(rows)
    estimator(1, random_state=seed).fit(triplets[:50], n_objects=size)
    start = time.perf_counter()
    points = estimator(1, random_state=seed).fit(triplets, n_objects=size).embedding_
    return dict(enumerate(points.ravel().tolist())), time.perf_counter() - start


def seconds_to_embed(margin: float | None, shape: tuple[int, int], seeds: list[int]) -> float:
    """For one embedding that satisfies every triplet, with failed starts paid for. Ours has no margin."""
    seconds, solved = 0.0, set()
    for seed, attempt in product(seeds, range(_MAX_STARTS)):
        if seed not in solved:
            squares = _squared_distances(np.random.default_rng([seed, shape[0]]).random(shape))
            triplets = np.argwhere(squares[:, :, None] < squares[:, None, :])
            triplets = triplets[triplets[:, 0] != triplets[:, 1]]
            start = time.perf_counter()
            points = _embed(triplets, margin, shape, seed * _MAX_STARTS + attempt)
            seconds += time.perf_counter() - start
            solved |= {seed} if _satisfies(points, triplets) else set()
    return seconds / len(solved) if solved else np.inf


def _embed(triplets: np.ndarray, margin: float | None, shape: tuple[int, int], seed: int) -> np.ndarray:
    """SOE's loss and optimiser run with no tolerance, and stop as ours does: once every triplet holds."""
    if margin is None:
        from lloc_opt.studies import embed

        return embed(triplets, shape[1], seed).points
    from cblearn.embedding._soe import _soe_loss
    from scipy.optimize import minimize

    def stop_if_satisfied(points: np.ndarray) -> None:
        if _satisfies(points.reshape(shape), triplets):
            raise StopIteration

    start = np.random.default_rng(seed).standard_normal(shape).ravel()
    problem, options = (shape, triplets[:, [0, 1, 0, 2]], margin), {"ftol": 0, "gtol": 0, "maxiter": 1000}
    found = minimize(_soe_loss, start, problem, "L-BFGS-B", True, callback=stop_if_satisfied, options=options)
    return found.x.reshape(shape)


def _squared_distances(points: np.ndarray) -> np.ndarray:
    return ((points[:, None] - points) ** 2).sum(axis=2)


def _satisfies(points: np.ndarray, triplets: np.ndarray) -> bool:
    squares, (anchor, near, far) = _squared_distances(points), triplets.T
    return bool((squares[anchor, near] < squares[anchor, far]).all())
