import threading
from dataclasses import replace

import polars as pl
import pytest

from engine.tasks.registry import get_task
from navdiag_gui import main_window


def test_a_task_with_one_method_has_a_working_tab(user, simulated, monkeypatch):
    task = get_task("transmitter")
    monkeypatch.setattr(main_window, "get_task", lambda _: replace(task, methods=task.methods[:1]))
    tab = user.hurried("transmitter")
    user.drop("transmitter", simulated("transmitter") / "train.csv")
    user.press("Train")
    assert tab.controller.model.method == "auto"


@pytest.mark.parametrize("task", ["network", "sortie"])
def test_every_page_copes_with_names_like_patterns_and_no_worker_sets_the_tabs_state(
    task, user, simulated, tmp_path, monkeypatch
):
    table = pl.read_csv(simulated(task) / "train.csv")
    numbers = [name for name in table.columns if table[name].dtype == pl.Float64]
    names = {numbers[0]: "*", numbers[1]: "^a$"}
    table.columns = [names.get(name, name) for name in table.columns]
    table.write_csv(tmp_path / "train.csv")
    tab, setters = user.hurried(task), set()

    def record(own, name, value):
        setters.add(threading.current_thread())
        super(type(own), own).__setattr__(name, value)

    for kind in (type(tab), type(tab.controller)):
        monkeypatch.setattr(kind, "__setattr__", record, raising=False)
    user.drop(task, tmp_path / "train.csv")
    user.press("Train")
    for page in range(tab.pages.count()):
        tab.pages.setCurrentIndex(page)
        user.wait()
    assert {"*", "^a$"} <= set(tab.controller.model.preprocessing.columns)
    assert not tab.messages.text
    assert setters == {threading.main_thread()}
