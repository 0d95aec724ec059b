import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage

from navdiag_gui.theme import THEME


@pytest.fixture
def view(user, tmp_path):
    """Ten seconds: 500 Hz and then 1500 Hz on the left, and 3000 Hz on the right."""
    time_s = np.arange(80_000) / 8000
    left = np.sin(2 * np.pi * np.where(time_s < 6, 500, 1500) * time_s)
    soundfile.write(
        tmp_path / "tones.wav", 0.5 * np.column_stack([left, np.sin(2 * np.pi * 3000 * time_s)]), 8000
    )
    user.window.show_tab("signals")
    user.press("Open…", tmp_path / "tones.wav")
    return user.window.current_tab.recording_view


def peak_hz(view):
    return float(view.peaks.figure().rows[0][0].removesuffix(" Hz"))


def test_the_curves_are_really_drawn_in_both_themes(user, view):
    for name in ("light", "dark"):
        THEME.apply(name)
        assert user.pixels(view.waveform, THEME.colours.accent) > 5000
        assert user.pixels(view.spectrum, THEME.colours.accent) > 300


def test_the_spectrum_follows_the_region_and_the_channel(user, view, qtbot):
    assert peak_hz(view) == pytest.approx(500, abs=0.1)
    user.press("Select region")
    port = view.waveform.canvas.viewport()
    qtbot.mousePress(port, Qt.MouseButton.LeftButton, pos=QPoint(1000, 50))
    for x in (1050, 1100, 1150):
        qtbot.wait(20)  # pyqtgraph ignores a move that comes within 10 ms of the last
        qtbot.mouseMove(port, QPoint(x, 50))
    qtbot.mouseRelease(port, Qt.MouseButton.LeftButton, pos=QPoint(1150, 50))
    user.wait()
    assert peak_hz(view) == pytest.approx(1500, abs=0.1)
    qtbot.keyClick(view.channels, Qt.Key.Key_Down)
    user.wait()
    assert peak_hz(view) == pytest.approx(3000, abs=0.1)


def test_keys_zoom_to_single_samples_and_the_spectrogram_follows(user, view, qtbot):
    for _ in range(20):
        qtbot.keyClick(view.waveform, Qt.Key.Key_Plus)
    user.wait()
    assert view.waveform.trace.low is view.waveform.trace.high
    assert np.diff(view.waveform.visible_s) == pytest.approx(8 / 8000)
    assert view.spectrogram.canvas.view.viewRange()[0] == pytest.approx(view.waveform.visible_s)
    qtbot.mouseMove(view.waveform.canvas.viewport(), QPoint(600, 50))
    qtbot.waitUntil(lambda: " s: " in view.waveform.readout.text())


def test_playing_moves_the_waveform_and_the_spectrum(user, view, qtbot):
    view.waveform.show_span(5.5, 5.9)
    user.press("▶ Play", wait=False)
    qtbot.waitUntil(lambda: view.peaks.figure() is not None and abs(peak_hz(view) - 1500) < 5)
    user.press("❚❚ Pause")
    assert not view.playing
    assert view.waveform.visible_s[1] > 6


def test_every_plot_exports_an_image_and_its_numbers(view, read_rows, tmp_path):
    for panel in (view.waveform, view.spectrogram, view.spectrum, view.peaks):
        panel.save_image(tmp_path / "plot.png")
        panel.save_csv(tmp_path / "plot.csv")
        assert QImage(str(tmp_path / "plot.png")).width() == panel.width()
        assert len(read_rows(tmp_path / "plot.csv")) > 1


def test_the_command_saves_a_screenshot_of_the_example_and_exits(tmp_path):
    command = [sys.executable, "-m", "navdiag_gui", "--demo", "--screenshot", tmp_path / "window.png"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, env=os.environ)
    assert (result.returncode, "Traceback" in result.stderr) == (0, False)
    assert QImage(str(tmp_path / "window.png")).width() > 600


def test_two_files_opened_here_do_not_leave_for_a_task(user, simulated):
    first, second = sorted(simulated("bearing").rglob("test-*"))[:2]
    tab = user.drop("signals", first, second)
    assert (user.window.current_name, tab.opened.path) == ("signals", first)
