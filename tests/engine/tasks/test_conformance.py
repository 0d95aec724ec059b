"""What every method of every recording task must do."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import api
from engine.errors import InputError
from engine.model.model import judge
from engine.model.task import TaskKind
from engine.pipelines.recordings.stream import Windows, WindowStream
from engine.progress import Cancelled, Progress
from engine.tasks.registry import get_pipeline

KINDS = (TaskKind.RECORDINGS,)


@pytest.fixture
def example(simulated, task):
    return api.examples(task, simulated(task) / "test.csv")[0]


def rewritten(example, tmp_path, change, rate_hz=None):
    samples, own_hz = soundfile.read(example.path)
    soundfile.write(tmp_path / "changed.wav", change(samples), rate_hz or own_hz, "FLOAT")
    return [replace(example, path=tmp_path / "changed.wav")]


def test_the_same_seed_gives_the_same_file(model, task, method, simulated, quick, tmp_path):
    api.save_model(model, tmp_path / "a.h5")
    api.save_model(
        api.train(task, simulated(task) / "train.csv", method, quick(task, method)), tmp_path / "b.h5"
    )
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()


def test_a_saved_model_gives_the_same_verdicts(model, example, tmp_path):
    api.save_model(model, tmp_path / "model.h5")
    opened = api.load_model(tmp_path / "model.h5")
    assert api.predict(opened, [example]).table().equals(api.predict(model, [example]).table())
    assert (opened.settings, opened.validation.split) == (model.settings, model.validation.split)


@settings(max_examples=4)
@given(cuts=st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_any_block_sizes_give_the_windows_and_verdicts_of_predict(model, example, cuts):
    signal = example.open()
    samples = signal.channel.read(signal.start, signal.stop)
    stream = WindowStream(model.front_end, signal.sample_rate_hz, example.context)
    blocks = np.split(samples, sorted(int(cut * len(samples)) for cut in cuts))
    windows = Windows.joined([batch for block in blocks for batch in stream.push(block)])
    streamed = judge(model.classifier, model.classes, windows.features, windows.with_signal)
    (whole,) = api.predict(model, [example]).diagnoses
    assert np.array_equal(windows.spans_s, whole.spans_s)
    assert np.array_equal(streamed.codes, whole.windows.codes)
    assert streamed.probabilities == pytest.approx(whole.windows.probabilities, abs=1e-3)


@pytest.mark.parametrize("level", [0.0, 0.3, np.nan, np.inf])
def test_dead_input_is_no_signal(model, example, tmp_path, level):
    (diagnosis,) = api.predict(
        model, rewritten(example, tmp_path, lambda x: np.full_like(x, level))
    ).diagnoses
    assert {*diagnosis.windows.prediction, diagnosis.prediction} == {"no_signal"}


def test_one_bad_sample_costs_only_its_own_windows(model, example, tmp_path):
    (diagnosis,) = api.predict(
        model, rewritten(example, tmp_path, lambda x: np.append(np.nan, x[1:]))
    ).diagnoses
    assert (diagnosis.windows.prediction == "no_signal").tolist() == [True] + [False] * (
        len(diagnosis.windows) - 1
    )


def test_loud_noise_is_never_healthy(model, example, tmp_path):
    noise = rewritten(example, tmp_path, lambda x: np.random.default_rng(0).normal(0, 30, x.shape))
    assert not model.is_healthy(api.predict(model, noise).diagnoses[0].prediction)


def test_a_clipped_signal_keeps_its_verdict_or_is_unknown(model, simulated, task, tmp_path):
    for example in {own.label: own for own in api.examples(task, simulated(task) / "train.csv")}.values():
        clipped = rewritten(example, tmp_path, lambda x: np.clip(30 * x / x.std(), -1, 1))
        whole, cut = api.predict(model, [example, *clipped]).diagnoses
        assert cut.prediction in (example.label, whole.prediction, "unknown")


def test_a_rate_that_lacks_the_band_is_refused(model, example, tmp_path):
    with pytest.raises(InputError, match=r"sample rate.*too low"):
        api.predict(model, rewritten(example, tmp_path, lambda x: x, int(model.front_end.band_hz)))


def test_a_recording_shorter_than_a_window_is_refused(model, example, tmp_path):
    with pytest.raises(InputError, match="too short"):
        api.predict(model, rewritten(example, tmp_path, lambda x: x[:20]))


def test_one_class_gives_a_baseline(model, task, method, simulated, quick):
    examples = api.examples(task, simulated(task) / "train.csv")
    healthy = model.healthy_classes[0]
    own = [example for example in examples if example.label == healthy]
    model = api.train(task, own, method, quick(task, method))
    assert model.classes == (own[0].label,)
    assert api.predict(model, own[:1]).diagnoses[0].prediction == own[0].label


def test_cancel_stops_training_at_its_next_report(task, method, simulated):
    reports, threads = [], threading.active_count()

    def cancel_midway(stage, share):
        if "fold" in stage:
            reports.append(time.monotonic())
            progress.cancel()

    progress = Progress(cancel_midway)
    with pytest.raises(Cancelled):
        api.train(task, simulated(task) / "train.csv", method, progress=progress)
    assert len(reports) == 1
    assert threading.active_count() == threads


def test_evidence_and_research_views_can_be_made(model, task, method, example, simulated):
    diagnosis, evidence = api.explain(task, example, model)
    assert diagnosis.prediction in diagnosis.windows.answers
    assert evidence.summary
    assert evidence.figures
    figures = get_pipeline(task).research(
        model, api.examples(task, simulated(task) / "train.csv")[::3], Progress()
    )
    # These two are forests, which have no inside to draw.
    assert bool(figures) == ((task, method) not in [("bearing", "auto"), ("transmitter", "auto")])
    assert all(figure.title for figure in figures)
