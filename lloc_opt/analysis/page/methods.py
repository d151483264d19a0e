"""A paragraph for the methods section of a paper."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version

from lloc_opt.analysis.data.solved import Solved
from lloc_opt.analysis.model.laws import Law
from lloc_opt.analysis.model.probit import Probit
from lloc_opt.analysis.page.findings import listed
from lloc_opt.analysis.page.settings import Settings
from lloc_opt.problem.result import format_weight


def describe_data(solved: Solved) -> str:
    instance, observers = solved.instance, solved.observed.num_observers
    kind = "triplet" if instance.is_triplets else "quadruple"
    answers = f"{int(solved.trials.repeats.sum()):,} answers"
    if len(solved.trials.repeats) < len(instance):
        answers += f" ({int(solved.trials.counts.sum()):,} {kind} comparisons)"
    else:
        answers += f" to {kind} questions"
    by = f" from {observers:,} observers" if observers > 1 else ""
    return f"{answers} about {instance.num_items:,} stimuli{by}"


def fitting_sentences(solved: Solved, settings: Settings, scales: Sequence[Probit]) -> Iterator[str]:
    if count := len(settings.leave_out):
        yield f"We left out {count} further observer{'s' * (count > 1)}."
    (lapse, bias, level), by_observer = settings.given, any(scale.unit == "observer" for scale in scales)
    terms = {
        "a fitted lapse rate" if lapse is None else f"a lapse rate fixed at {lapse:g}": True,
        "a fitted bias for one side": any("bias" in scale.basis.fitted.fit.free for scale in scales),
        f"a bias fixed at {bias or 0:g}": bias,
        'a band of evidence within which the answer was "same"': any(scale.band for scale in scales),
        "a sensitivity for each observer": any(scale.observers for scale in scales),
        "noise that grew with distance where a likelihood-ratio test showed it": any(
            scale.growth for scale in scales
        ),
    }
    yield (
        f"We used lloc-opt {version('lloc-opt')} to fit a probit model, in which Gaussian noise is added to "
        "the difference between two perceived distances, with "
        f"{listed([*(term for term, is_used in terms.items() if is_used), 'weak priors'])}."
    )
    if solved.ordered:
        yield "The order of the stimuli was given, and scales were normalised to 0 and 1 at its two ends."
    else:
        yield "The order was fitted too, as the likeliest of several peaks of the likelihood."
    units = "differences between observers" if by_observer else "weighted or dependent comparisons"
    is_plain = replace(solved.trials, observers=None).are_plain and not by_observer
    correction = "" if is_plain else f", with a sandwich correction for {units}"
    yield (
        f"The {100 * level:g}% intervals come from a normal approximation to the likelihood"
        f"{correction}. They were widened for the size of the sample, and wherever a likelihood-ratio "
        "test allowed a stimulus or a gap to move further, or a part of the scale to fold."
    )


def law_sentences(laws: Mapping[str, Law]) -> Iterator[str]:
    if law := laws.get("power"):
        interval = " (interval {:z.2f} to {:z.2f})".format(*law.interval) if law.interval else ""
        yield f"A power law, fitted by least squares, had exponent {law.exponent:z.2f}{interval}."


def optimum_sentence(solved: Solved) -> str:
    result = solved.result
    scope = " in the given order" if solved.ordered else ""
    unit = "comparisons" if solved.trials.importance.max() == 1 == solved.instance.unit else "units of weight"
    count = f"{format_weight(result.violated)} of the {format_weight(result.total_weight)} {unit}"
    if result.status == "optimal":
        return f"An exact search proved that every scale{scope} contradicts at least {count}."
    return f"The best scale{scope} that a search found contradicted {count}."
