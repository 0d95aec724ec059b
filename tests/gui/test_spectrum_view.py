"""The spectrum view, used by clicks and keys."""

import re

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from engine import api
from engine.dsp.bands import Band
from engine.live import playback
from navdiag_gui.theme import THEME

RATE_HZ, SHAFT_HZ, FAULT_HZ = 12_000, 29.95, 162.2
CARRIER_HZ = 18 * FAULT_HZ  # the harmonic of the impacts that lies on the resonance


def write_machine(path, *, has_fault):
    """An inner race's impacts swell once a turn, which gives each of their lines sidebands at the shaft speed."""
    time_s = np.arange(8 * RATE_HZ) / RATE_HZ
    samples = np.random.default_rng(int(has_fault)).normal(0, 0.01, len(time_s))
    samples += 0.02 * np.sin(2 * np.pi * SHAFT_HZ * time_s)
    since_s = time_s % (1 / FAULT_HZ)
    ringing = np.exp(-600 * since_s) * np.sin(2 * np.pi * CARRIER_HZ * since_s)
    samples += has_fault * 0.3 * ringing * (1 + 0.6 * np.cos(2 * np.pi * SHAFT_HZ * time_s))
    soundfile.write(path, samples, RATE_HZ, "FLOAT")
    return path


@pytest.fixture
def view(user, tmp_path):
    return user.drop("signals", write_machine(tmp_path / "faulty.wav", has_fault=True)).recording_view


def spot(analyser, frequency_hz):
    plot = analyser.canvas
    middle = QPointF(plot.shown.x.position(frequency_hz), np.mean(plot.view.viewRange()[1]))
    return plot.mapFromScene(plot.view.mapViewToScene(middle))


def click(user, analyser, frequency_hz):
    """A few pixels off, as a hand would."""
    place = spot(analyser, frequency_hz) + QPoint(3, 0)
    user.qtbot.mouseClick(analyser.canvas.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.wait()


def choose(user, button, text, *paths):
    user.paths = list(paths)
    button.menu().aboutToShow.emit()
    next(each for each in button.menu().actions() if each.text().split("\t")[0] == text).trigger()
    user.wait()


def turn_wheel(analyser, frequency_hz, notches):
    port, place = analyser.canvas.viewport(), QPointF(spot(analyser, frequency_hz))
    buttons, keys, phase = (
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
    )
    turn = QPoint(0, 120 * notches)
    QApplication.sendEvent(
        port, QWheelEvent(place, port.mapToGlobal(place), QPoint(), turn, buttons, keys, phase, False)
    )


def drag(user, analyser, from_hz, to_hz):
    port, button = analyser.canvas.viewport(), Qt.MouseButton.LeftButton
    user.qtbot.mousePress(port, button, pos=spot(analyser, from_hz))
    for frequency_hz in np.linspace(from_hz, to_hz, 3)[1:]:
        user.qtbot.wait(20)  # pyqtgraph ignores a move that comes within 10 ms of the last
        user.qtbot.mouseMove(port, spot(analyser, frequency_hz))
    user.qtbot.mouseRelease(port, button, pos=spot(analyser, to_hz))
    user.wait()


def assert_labels_are_clear(plot):
    boxes = [box for _, box in plot.annotations.placed if box]
    assert len(boxes) >= 3
    for index, box in enumerate(boxes):
        assert not any(box.touches(other) for other in boxes[:index])
        assert (
            0 <= box.top < plot.annotations.tops[int(box.left) : int(box.left + box.width)].min() - box.height
        )


def test_a_faults_sidebands_are_found_laid_over_the_healthy_recording_and_exported(
    user, view, read_rows, tmp_path
):
    analyser, plot = view.spectrum, view.spectrum.canvas
    turn_wheel(analyser, CARRIER_HZ, 8)
    assert plot.visible.width_hz < 1500
    listed_hz = [float(row[0].removesuffix(" Hz")) for row in analyser.peaks.figure().rows]
    assert all(plot.visible.low_hz < hertz < plot.visible.high_hz for hertz in listed_hz)

    choose(user, analyser.tools.cursors, "Sidebands")
    assert analyser.reading.text() == "Click the peak in the middle."
    click(user, analyser, CARRIER_HZ)
    click(user, analyser, CARRIER_HZ + SHAFT_HZ)
    marks = {mark.name: mark.point for mark in plot.marks}
    assert marks["0"].frequency_hz == pytest.approx(CARRIER_HZ, abs=0.05)
    assert marks["−1"].frequency_hz == pytest.approx(CARRIER_HZ - SHAFT_HZ, abs=0.05)
    spacing_hz = float(re.search(r"sidebands (\S+) Hz apart", analyser.reading.text())[1])
    assert spacing_hz == pytest.approx(SHAFT_HZ, abs=0.1)

    choose(
        user,
        analyser.overlay_tool.button,
        "Another file…",
        write_machine(tmp_path / "healthy.wav", has_fault=False),
    )
    assert marks["0"].level > plot.shown.curves[1].at(CARRIER_HZ).level + 30
    assert {"━ faulty.wav", "━ healthy.wav"} <= {note.text for note, box in plot.annotations.placed if box}
    assert user.pixels(plot, THEME.of_series(3)) > 300
    assert_labels_are_clear(plot)

    choose(user, analyser._export, "Save as image…", tmp_path / "sidebands.png")
    choose(user, analyser._export, "Save as CSV…", tmp_path / "sidebands.csv")
    assert QImage(str(tmp_path / "sidebands.png")).size() == analyser.size()
    rows = read_rows(tmp_path / "sidebands.csv")
    assert {"faulty.wav", "healthy.wav", "cursor 0", "cursor −1", "cursor +1"} <= {
        row["Series"] for row in rows
    }
    assert max(float(row["Frequency (Hz)"]) for row in rows) < plot.visible.high_hz + 2


def test_a_band_is_measured_filtered_heard_and_enveloped(user, view, qtbot, monkeypatch):
    analyser, plot, played = view.spectrum, view.spectrum.canvas, []
    monkeypatch.setattr(playback, "_play", played.append)
    choose(user, analyser.band_tool.button, "Pick by dragging")
    drag(user, analyser, 2000, 4000)
    assert plot.band == pytest.approx((2000, 4000), abs=15)
    assert analyser.reading.text().endswith(" RMS")
    for key in "FLE":
        qtbot.keyClick(analyser, key)
        user.wait()
    assert (
        view.waveform.source.channel.read(0, 8 * RATE_HZ).std()
        < soundfile.read(view._recording.path)[0].std()
    )
    assert len(played) == 1
    qtbot.keyClicks(analyser, "cc")
    qtbot.keyClick(analyser, Qt.Key.Key_Right)
    assert [mark.point.frequency_hz for mark in plot.marks[:2]] == pytest.approx(
        [FAULT_HZ, 2 * FAULT_HZ], abs=0.1
    )
    qtbot.keyClick(analyser, "B")
    user.wait()
    assert (plot.shown.is_envelope, plot.visible.high_hz) == (False, RATE_HZ / 2)


def test_a_unit_says_what_it_needs_and_choices_are_remembered(user, view, qtbot, tmp_path):
    analyser = view.spectrum
    for choice in ("mm/s", "RMS"):
        choose(user, analyser.tools.units, choice)
    user.press("dB")
    assert "mm/s needs the value of 1 g" in analyser.reading.text()
    user.press("More…")
    qtbot.keyClicks(analyser.popup.scales.fields["units_per_g"], "1\r")
    analyser.popup.close()
    user.restart()
    analyser = user.drop("signals", tmp_path / "faulty.wav").recording_view.spectrum
    assert analyser.figure().y.title == "RMS (mm/s)"
    assert analyser.canvas.peaks[0].level == pytest.approx(
        0.02 * 9806.65 / (2 * np.pi * SHAFT_HZ) / 2**0.5, rel=0.02
    )
    other = user.drop(
        "signals", write_machine(tmp_path / "other.wav", has_fault=False)
    ).recording_view.spectrum
    assert "needs the value of 1 g" in other.reading.text()


def test_a_task_shows_its_findings_markers_and_an_asset_its_baseline(user, make_history, tmp_path):
    folder = make_history(tmp_path / "pump", 15, fails_on=13)
    (proposal,) = api.propose_assets("bearing", [folder])
    api.save_asset(proposal.asset)
    api.record("pump", [folder])
    user.restart()
    user.window.show_evidence("pump")
    user.wait()
    user.turn_to("Signal")
    evidence = user.window.current_tab.page("signal").evidence
    position = [figure.title for figure in evidence.figures].index("Spectrum")
    evidence.choice.setCurrentIndex(position)
    user.wait()
    plot = evidence.analyser.canvas
    assert plot.markers == evidence.figures[position].markers
    choose(user, evidence.analyser.overlay_tool.button, "Baseline")
    now, baseline = (curve.power_in(Band(2500, 3500)) for curve in plot.shown.curves)
    assert baseline == pytest.approx(0.02**2 / 6, rel=0.15)
    assert now > 10 * baseline
    assert evidence.figure().series[1].name.startswith("baseline, ")


def test_the_live_spectrum_holds_peaks_and_has_cursors(user, qtbot):
    tab = user.drop("live")
    user.press("Start")
    analyser = tab.trial.instruments.displays.spectrum
    choose(user, analyser.tools.units, "mm/s")
    choose(user, analyser.overlay_tool.button, "Peak hold")
    qtbot.waitUntil(lambda: bool(analyser.canvas.shown and analyser.canvas.shown.holds_peaks))
    qtbot.keyClick(analyser, Qt.Key.Key_Right)
    assert "peak hold: " in analyser.reading.text()
    assert analyser.figure().y.unit == "dB re 1 (mm/s)²/Hz"
    user.press("Stop")
