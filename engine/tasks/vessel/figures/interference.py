"""How a model's accuracy falls as another recording is mixed into those that it judges."""

from collections.abc import Sequence

import numpy as np

from engine.data.channel import Channel
from engine.data.examples import Example, Excerpt
from engine.errors import InputError
from engine.evaluation.metrics import Scores
from engine.evaluation.open_set import OpenSet
from engine.figures.types import Axis, Chart, Series
from engine.messages import Message
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.diagnosing import diagnose
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.scoring import require_labels, score_levels
from engine.progress import Progress

SNRS_DB = (20, 10, 5, 0, -5, -10)
MIXED_S = 120  # of each recording
LEAST_RMS = 1e-30  # keeps the gain finite where the interferer is silent


def under_interference(
    task: Task,
    model: Model,
    examples: Sequence[Example],
    interferer: Example,
    snrs_db: Sequence[float],
    progress: Progress,
) -> list[Scores]:
    """The scores by window on the labelled `examples` with `interferer` mixed in, one for each of `snrs_db`.

    Each of those is a recording's power over the interferer's. A shorter interferer is repeated.
    """
    require_labels(examples)
    noise = interferer.open()
    noise_by_rate: dict[float, np.ndarray] = {}
    diagnoses_by_snr: list[list[Diagnosis]] = [[] for _ in snrs_db]
    for example, step in progress.each([example for example in examples if example.label]):
        signal = example.open()
        rate_hz, samples = signal.sample_rate_hz, _first_samples(signal)
        if rate_hz not in noise_by_rate:
            noise_by_rate[rate_hz] = _resampled(noise, rate_hz, interferer)
        added = np.resize(noise_by_rate[rate_hz], len(samples))
        equal_power_gain = samples.std() / max(added.std(), LEAST_RMS)
        for diagnoses, snr_db in zip(diagnoses_by_snr, snrs_db, strict=True):
            mixed = samples + added * (equal_power_gain / 10 ** (snr_db / 20))
            excerpt = Excerpt(Channel.of("", mixed), rate_hz, 0, len(mixed))
            diagnoses.append(diagnose(task, model, example, step.silent(), excerpt))
    return [score_levels(diagnoses, range(len(diagnoses)))[-1] for diagnoses in diagnoses_by_snr]


def interference_chart(
    task: Task, model: Model, examples: Sequence[Example], interferer: Example, progress: Progress
) -> Chart:
    """The accuracies of `under_interference`, against the signal-to-noise ratio."""
    scores = under_interference(task, model, examples, interferer, SNRS_DB, progress)

    def curve(name: Message, accuracies: Sequence[float]) -> Series:
        return Series(name, np.array(SNRS_DB), 100 * np.array(accuracies))

    series = [
        curve(Message("windows right, at the threshold"), [level.accuracy for level in scores]),
        curve(Message("best match right"), [level.best_match_accuracy for level in scores]),
    ]
    at_equal_error = [rates.accuracy_at_equal_error for level in scores if (rates := OpenSet.of(level))]
    if len(at_equal_error) == len(scores):
        series.append(curve(Message("at FAR = FRR"), at_equal_error))
    return Chart(
        Message("With {name} mixed in", name=interferer.name),
        Axis(Message("SNR"), "dB"),
        Axis(Message("Accuracy"), "%", (0, 100)),
        tuple(series),
        legend="bottom right",
    )


def _first_samples(signal: Excerpt) -> np.ndarray:
    """Up to `MIXED_S` of them, less their mean."""
    stop = min(signal.stop, signal.start + round(MIXED_S * signal.sample_rate_hz))
    samples = signal.channel.read(signal.start, stop)
    return samples - samples.mean()


def _resampled(noise: Excerpt, rate_hz: float, interferer: Example) -> np.ndarray:
    import soxr

    samples = _first_samples(noise)
    if not samples.std() > 0:
        raise InputError(
            Message("This recording is flat or has blanks, so it cannot interfere."), interferer.path
        )
    return soxr.resample(samples, noise.sample_rate_hz, rate_hz)
