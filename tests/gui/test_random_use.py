"""Seeded clicks and keys that wait for no job. The `user` fixture fails on an error in a slot or a leaked thread.

`./run test -m long` takes 2,000 steps, or as many as `NAVDIAG_RANDOM_STEPS` says.
"""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QGraphicsView,
    QSlider,
    QTabBar,
)

from engine import api
from engine.controllers import controller
from engine.tasks.registry import TITLES

QUICK_STEPS = 200
LONG_STEPS = int(os.environ.get("NAVDIAG_RANDOM_STEPS", 2000))
NAMED = "0 1 2 3 Space R S Plus Minus Down Up Left Home End Escape Return Delete F2 Tab"
KEYS = [getattr(Qt.Key, f"Key_{name}") for name in NAMED.split()]
CONTROL_KEYS = [getattr(Qt.Key, f"Key_{name}") for name in "TDZYERSKA"]
CONTROLS = (QAbstractButton, QAbstractItemView, QComboBox, QGraphicsView, QSlider, QTabBar)


def act(user, qtbot, rng):
    dialogs = [dialog for dialog in user.window.findChildren(QDialog) if dialog.isVisible()]
    root = dialogs[-1] if dialogs else user.window.current_tab
    controls = [
        own for kind in CONTROLS for own in root.findChildren(kind) if own.isVisible() and own.isEnabled()
    ]
    widget = rng.choice(controls or [root])
    if menu := getattr(widget, "menu", bool)():
        menu.aboutToShow.emit()  # some are filled as they open
        rng.choice(menu.actions()).trigger()
    elif isinstance(widget, QComboBox):
        qtbot.keyClick(widget, rng.choice([Qt.Key.Key_Down, Qt.Key.Key_Up]))
    elif (chance := rng.random()) < 0.2:
        qtbot.keyClick(widget, rng.choice(KEYS))
    elif chance < 0.27:
        qtbot.keyClick(widget, rng.choice(CONTROL_KEYS), Qt.KeyboardModifier.ControlModifier)
    else:
        widget = getattr(widget, "viewport", lambda: widget)()
        place = QPoint(int(rng.random() * widget.width()), int(rng.random() * min(widget.height(), 200)))
        click = qtbot.mouseDClick if chance > 0.93 else qtbot.mouseClick
        click(widget, Qt.MouseButton.LeftButton, pos=place)
    return bool(dialogs)


@pytest.mark.parametrize("steps", [QUICK_STEPS, pytest.param(LONG_STEPS, marks=pytest.mark.long)])
def test_random_use_raises_no_error_and_the_window_still_works(
    user, qtbot, simulated, trained, tmp_path, monkeypatch, steps, make_history
):
    monkeypatch.setattr(controller, "example_folder", lambda task, _: simulated(task.name))
    rng, recording, files = random.Random(steps), next(simulated("bearing").rglob("*.wav")), {}
    for task in TITLES:
        api.save_model(trained(task), model := tmp_path / f"{task}.h5")
        files[task] = [simulated(task) / "train.csv", simulated(task) / "test.csv", model]
        user.drop(task, files[task][0])
        user.drop(task, model, files[task][1])
        user.hurried(task)
    user.drop("signals", recording)
    pump, fan = (make_history(tmp_path / name, count=4) for name in ("pump", "fan"))
    api.add_assets(api.propose_assets("bearing", pump))
    monkeypatch.setattr(api, "simulate_ship", lambda **_: ())  # which has tests of its own, and takes a while
    user.window.overview.watcher.refresh()
    files["overview"] = [pump, fan, recording]
    user.window.show_tab(name := "overview")
    user.wait()
    user.destination = tmp_path / "saved.html"
    for _ in range(steps):
        own = files.get(name) if rng.random() < 0.9 else None
        user.paths = [rng.choice(own or [recording, tmp_path, *files[rng.choice(list(TITLES))]])]
        in_dialog = act(user, qtbot, rng)
        name = user.window.current_name  # a tile leads to its task's tab
        if not in_dialog and rng.random() < 0.03:
            user.window.show_tab(name := rng.choice(["overview", "overview", *user.window.tab_names]))
        QApplication.processEvents()
    user.restart()
    assert user.drop("signals", recording).recording_view.waveform.trace is not None
    assert user.drop("bearing", *files["bearing"][::-1][:2]).controller.results.diagnoses
