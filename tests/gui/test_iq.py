"""I/Q is one channel in the window."""

import numpy as np
import pytest

RATE_HZ = 48_000


@pytest.fixture
def capture(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.003, 2 * 3 * RATE_HZ).view(complex)
    samples = 0.3 * np.exp(-2j * np.pi * 2000 * np.arange(len(noise)) / RATE_HZ) + noise
    np.savez(path := tmp_path / "capture.npz", I=samples.real, Q=samples.imag, fs=RATE_HZ, fc=145e6)
    return path


def test_signals_shows_the_magnitude_and_then_i_and_q(user, capture):
    view = user.drop("signals", capture).recording_view
    offered = [view.channels.itemText(index) for index in range(view.channels.count())]
    assert (offered, view.waveform.figure().y.name) == (["I/Q", "I", "Q"], "Magnitude")
    view.waveform.show_span(1, 1.002)
    user.wait()
    assert [series.name for series in view.waveform.figure().series] == ["I", "Q"]


def test_the_transmitter_tab_and_live_take_it_whole(user, capture, qtbot):
    tab = user.drop("transmitter", capture)
    assert tab.page("signal").waveform.source.channel.name == "I/Q"
    live = user.drop("live")
    live.trial.controls.task.setCurrentIndex(live.trial.controls.task.findData("transmitter"))
    live.trial.controls.task.activated.emit(live.trial.controls.task.currentIndex())
    user.drop("live", capture)
    qtbot.waitUntil(lambda: bool(live.trial.monitor and live.trial.monitor.condition), timeout=10_000)
    assert live.trial.monitor.condition.columns["channel"] == "I/Q"
