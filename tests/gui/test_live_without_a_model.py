from PySide6.QtCore import Qt

from navdiag_gui.theme import THEME
from navdiag_gui.widgets.machine_dialog import MachineDialog


def test_a_task_goes_live_with_no_model_and_follows_the_users_limits(user, simulated, qtbot):
    task_tab = user.drop("vessel", simulated("vessel") / "recordings/test-oak-1.wav")
    task_tab.controller.set_limits({"rms": (None, None, 50)})
    user.wait()
    user.press("Go live")
    tab = user.window.current_tab
    assert (tab.trial.model, tab.trial.controls.task.currentData()) == (None, "vessel")
    user.press("Start")
    banner = tab.trial.readout.banner
    qtbot.waitUntil(lambda: "GOOD" in banner.state.text(), timeout=10_000)
    assert str(tab.trial.instruments.measurements.table.cells.cell(0, 2)) == "– / – / 50"

    task_tab.controller.set_limits({"rms": (None, None, 1e-6)})
    qtbot.waitUntil(lambda: "Danger: RMS" in user.window.alarm_bar.text, timeout=15_000)
    qtbot.waitUntil(lambda: "DANGER" in banner.state.text())
    assert user.pixels(banner.state, THEME.colours.danger) > 100
    user.press("Stop")
    assert (banner.state.text(), tab.trial.instruments.measurements.table.cells.rows) == ("", 0)


def test_choosing_a_task_puts_the_model_away(user, trained, qtbot):
    tab = user.drop("live")
    tab.trial.attach(trained("transmitter"))
    user.wait()
    qtbot.keyClick(tab.trial.controls.task, Qt.Key.Key_Home)
    user.wait()
    assert (tab.trial.monitor.watch.model, tab.trial.monitor.watch.task) == (
        None,
        tab.trial.controls.task.currentData(),
    )
    user.press("Stop")


def test_the_machine_can_be_described_with_no_model(user):
    tab = user.drop("live")
    user.press("Start")
    user.press("Machine…")
    dialog = tab.findChild(MachineDialog)
    dialog.form.fields["rpm"].setText("1500")
    user.press("OK", within=dialog)
    assert tab.trial.context.rpm == 1500
    user.press("Stop")
