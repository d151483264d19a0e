"""Figure 2 of Ellenberg and Jain: which points of one set the embeddings misplace."""

import numpy as np

from lloc_opt.problem.arrays import Floats
from lloc_opt.runtime.run import Run
from lloc_opt.studies.sampling import MAX_POINTS, Sampler, uniform_points
from lloc_opt.studies.study import DEFAULT_BATCH, Batch, Study, require_count


def spread(size: int = 25, embeddings: int = 50, batch: Batch = DEFAULT_BATCH) -> Study:
    """Embed one set in the plane many times. Tables: "points", "runs", and every point's "placements"."""
    require_count(size, "the number of points", 3, MAX_POINTS)
    points = uniform_points(size, 2, np.random.default_rng(Run(seed=batch.seed).seed))

    def trial(_: int, rng: np.random.Generator, run: Run) -> Floats:
        sampler = Sampler(points)
        return np.append(sampler.draw(rng, run), sampler.failures)

    results, stopped_by = batch.repeat(trial, [(size,)], embeddings)
    placements, failures = results[size,][:, :-1].reshape(-1, size, 2), results[size,][:, -1]
    moves = np.linalg.norm(placements - points, axis=2)
    worst = moves.argmax(axis=1).tolist()
    tables = {
        "points": [
            {"point": i, "x": x, "y": y, "times_worst": worst.count(i)}
            | {"mean_displacement": float(moves[:, i].mean()), "max_displacement": float(moves[:, i].max())}
            for i, (x, y) in enumerate(points.tolist())
        ],
        "runs": [
            {"run": k, "failed_starts": int(failures[k]), "worst_point": i, "max": float(moves[k, i])}
            for k, i in enumerate(worst)
        ],
        "placements": [
            {"run": k, "point": i, "x": x, "y": y, "displacement": float(moves[k, i])}
            for k, placement in enumerate(placements.tolist())
            for i, (x, y) in enumerate(placement)
        ],
    }
    return Study("spread", tables, stopped_by)
