"""The embedding with its centres, the band search, and accuracy under interference."""

from collections.abc import Sequence

import numpy as np

from engine.data.channel import Channel
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.evaluation.metrics import Scores
from engine.evaluation.open_set import OpenSet
from engine.figures.types import Axis, Chart, Figure, HeatMap, Series, scatter
from engine.learners.geometry import principal_components, unit_rows
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.diagnosing import diagnose
from engine.pipelines.recordings.scoring import require_labels, score_levels
from engine.pipelines.recordings.stream import sampled_features
from engine.progress import Progress
from engine.tasks.vessel.embedders import STARTS_HZ, WIDTHS_HZ, SpectrumNetwork
from engine.tasks.vessel.paper import Centres
from engine.tasks.vessel.similarity import Matcher

SNRS_DB = (20, 10, 5, 0, -5, -10)
MIXED_S = 120  # of each recording


def research(model: Model, examples: Sequence[Example], progress: Progress) -> tuple[Figure, ...]:
    matcher = model.classifier
    assert isinstance(matcher, Matcher)
    features, labels = sampled_features(model.front_end, examples, progress, 600)
    centres, owners = matcher.landmarks()
    points = principal_components(
        unit_rows(np.vstack([centres, *([matcher.embed(features)] if len(features) else [])])), 2
    )
    centres, points = points[: len(centres)], points[len(centres) :]
    series = [scatter("", points[labels == label], label) for label in dict.fromkeys(labels)]
    series += [
        scatter(name, centres[owners == code], name, "centres") for code, name in enumerate(model.classes)
    ]
    figures: list[Figure] = [
        Chart(
            "The embedding and its centres", Axis("First component"), Axis("Second component"), tuple(series)
        )
    ]
    if (
        isinstance(matcher, Centres)
        and isinstance(matcher.embedder, SpectrumNetwork)
        and matcher.embedder.losses.size
    ):
        axes = (
            Axis("Width", "Hz", ticks=tuple(map(str, WIDTHS_HZ))),
            Axis("Start", "Hz", ticks=tuple(map(str, STARTS_HZ))),
        )
        title = f"Band search: the best starts at {matcher.embedder.start_hz} Hz, {matcher.embedder.width_hz} Hz wide"
        figures.append(HeatMap(title, *axes, Axis("Validation loss"), matcher.embedder.losses))
    return tuple(figures)


def under_interference(
    task: Task,
    model: Model,
    examples: Sequence[Example],
    interferer: Example,
    snrs_db: Sequence[float],
    progress: Progress,
) -> list[Scores]:
    """The scores by window with another recording mixed in, at each ratio of powers."""
    require_labels(examples)
    examples = [example for example in examples if example.label]
    noise = interferer.open()
    noises: dict[float, np.ndarray] = {}
    diagnoses: list[list] = [[] for _ in snrs_db]
    for example, step in progress.each(examples):
        signal = example.open()
        rate_hz, samples = signal.sample_rate_hz, _excerpt(signal)
        if rate_hz not in noises:
            noises[rate_hz] = _resampled(noise, rate_hz, interferer)
        other = np.resize(noises[rate_hz], len(samples))
        for own, snr_db in zip(diagnoses, snrs_db, strict=True):
            mixed = samples + other * (samples.std() / max(other.std(), 1e-30) / 10 ** (snr_db / 20))
            own.append(
                diagnose(
                    task,
                    model,
                    example,
                    step.silent(),
                    Excerpt(Channel.of("", mixed), rate_hz, 0, len(mixed)),
                )
            )
    return [score_levels(own, range(len(own)))[-1] for own in diagnoses]


def interference_chart(
    task: Task, model: Model, examples: Sequence[Example], interferer: Example, progress: Progress
) -> Chart:
    scores = under_interference(task, model, examples, interferer, SNRS_DB, progress)
    curves = {
        "windows right, at the threshold": [level.accuracy for level in scores],
        "best match right": [level.best_match_accuracy for level in scores],
    }
    if all(found := [OpenSet.of(level) for level in scores]):
        curves["at FAR = FRR"] = [own.accuracy_at_equal_error for own in found if own]
    series = tuple(Series(name, np.array(SNRS_DB), 100 * np.array(values)) for name, values in curves.items())
    return Chart(
        f"With {interferer.name} mixed in",
        Axis("SNR", "dB"),
        Axis("Accuracy", "%", (0, 100)),
        series,
        legend="bottom right",
    )


def _excerpt(signal: Excerpt) -> np.ndarray:
    samples = signal.channel.read(
        signal.start, min(signal.stop, signal.start + round(MIXED_S * signal.sample_rate_hz))
    )
    return samples - samples.mean()


def _resampled(noise: Excerpt, rate_hz: float, interferer: Example) -> np.ndarray:
    import soxr

    samples = _excerpt(noise)
    if not samples.std() > 0:
        raise InputError(f"{interferer.path}: this recording is flat or has blanks, so it cannot interfere.")
    return soxr.resample(samples, noise.sample_rate_hz, rate_hz)
