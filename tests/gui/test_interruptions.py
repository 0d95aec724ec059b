"""Every job, interrupted at its start, in its middle and at its end, in every way that a user can."""

import threading
from itertools import count, product

import pytest

from engine import api
from navdiag_gui.interpreter import Pulse


class Gate:
    """Holds a lane's job at its n-th check for cancellation, and counts the results that land."""

    def __init__(self, lane, number=None):
        self.checks, self.reached, self.opened = count(), threading.Event(), threading.Event()
        self.lane, self.jobs, self.landed = lane, count(), []

        def check():
            if next(self.checks) == number:
                self.reached.set()
                assert self.opened.wait(30)

        def run(work, done, *more, **keywords):
            job = next(self.jobs)
            lane.findChild(Pulse).give_way = check if job == 0 else lambda: None
            type(lane).run(
                lane, work, lambda result: (self.landed.append(job), done(result)), *more, **keywords
            )

        lane.run = run

    def open_on_closing(self):
        """Closing cancels the job, and then waits for it: let it go on between the two."""
        close = self.lane.close
        self.lane.close = lambda: (self.lane.cancel(), self.opened.set(), close())


QUICK_CASES = [("transmitter", "train"), ("network", "diagnose")]


@pytest.mark.parametrize(
    ("task", "job"),
    [
        pytest.param(*case, marks=() if case in QUICK_CASES else pytest.mark.long)
        for case in product(["transmitter", "network"], ["open", "train", "compare", "diagnose"])
    ],
)
def test_nothing_of_an_interrupted_job_lands(user, qtbot, simulated, trained, tmp_path, task, job):
    train, test = simulated(task) / "train.csv", simulated(task) / "test.csv"
    api.save_model(trained(task), tmp_path / "model.h5")
    user.drop(task, train)
    user.drop(task, tmp_path / "model.h5", test)

    def start(number=None):
        tab = user.hurried(task)
        tab.controller.store.put(
            f"results/{task}", dict.fromkeys(tab.controller.store.section(f"results/{task}"))
        )
        gate = Gate(tab.lane, number)
        tab.commands.add_data([train], "train") if job == "open" else tab.buttons[job].click()
        return tab, gate

    gate = start()[1]
    user.wait()
    assert 0 in gate.landed
    checks = next(gate.checks)
    # A job that is interrupted early costs little, so the late phases share out the ways between them.
    ways = ["cancel", "switch", "close"]
    for number, way in [
        *((0, way) for way in ways),
        (checks // 2, "close"),
        (checks // 2, "switch"),
        (checks - 1, "cancel"),
    ]:
        tab, gate = start(number)
        qtbot.waitUntil(gate.reached.is_set, timeout=30_000)
        model = tab.controller.model
        if way == "cancel":
            user.press("Cancel", wait=False)
        elif way == "switch":
            tab.commands.add_data([test], "diagnose")
        else:
            gate.open_on_closing()
            user.restart()
        gate.opened.set()
        tab = user.drop(task)
        assert 0 not in gate.landed
        assert tab.controller.model.settings == model.settings
        assert tab.buttons["train"].isEnabled()
        assert not tab.messages.text
