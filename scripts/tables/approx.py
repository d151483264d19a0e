"""What engine `approx` violates, against the noise and the number of buckets."""

import numpy as np

import lloc_opt
from tables.settings import Rows, Settings

_NOISES = {str(noise): noise for noise in (0, 0.01, 0.05, 0.1, 0.2)}
_BUCKETS = (3, 4, 6, 8, 12)
_STYLES = {f"{count} buckets": ".-" for count in _BUCKETS} | {"default": "ko", "planted": "k:"}


def approx(settings: Settings) -> Rows:
    """The share that `approx` violates on flip 60."""
    from matplotlib.figure import Figure

    yield "Noise", *_STYLES
    means = {}
    for name, noise in settings.chosen(_NOISES):
        means[noise] = np.mean([_percentages(noise, seed) for seed in settings.seeds_or(3)], axis=0)
        yield name, *(f"{share:.2f}%" for share in means[noise])
    if settings.figure and means:
        axes = Figure(figsize=(6, 4), layout="constrained").subplots()
        for (name, style), curve in zip(_STYLES.items(), np.transpose(list(means.values())), strict=True):
            axes.plot(list(means), curve, style, label=name, markersize=4)
        axes.set(title="60 items", xlabel="ε, the share of answers reversed", ylabel="violated, %")
        axes.figure.legend(loc="outside right center")
        axes.figure.savefig(settings.figure)


def _percentages(noise: float, seed: int) -> list[float]:
    instance, points = lloc_opt.generate("flip", 60, noise=noise, seed=seed)
    violated = [lloc_opt.Approx(count).place_buckets(instance).violated for count in _BUCKETS]
    violated += [
        lloc_opt.solve(instance, engine="approx").violated,
        lloc_opt.score(instance, dict(enumerate(points))),
    ]
    return [100 * value / len(instance) for value in violated]
