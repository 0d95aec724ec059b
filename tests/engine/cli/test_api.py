"""Whatever the command line does, a script can do through `engine.api`."""

import inspect
import re
import subprocess
import sys

import pytest

from engine import api
from engine.errors import InputError

FUNCTIONS = [
    function
    for _, function in inspect.getmembers(api, inspect.isfunction)
    if function.__module__.startswith("engine.api.")
]


def test_every_function_is_offered_and_documents_each_parameter():
    assert {api.train, api.predict, api.monitor} <= set(FUNCTIONS)
    for function in FUNCTIONS:
        documented = re.findall(r"^    (\w+): ", inspect.getdoc(function), re.MULTILINE)
        assert documented == list(inspect.signature(function).parameters), function.__name__
        assert function.__name__ in api.__all__


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("engine.cli", ("numpy", "pydantic", "engine.api")),
        ("engine.api", ("h5py", "polars", "scipy", "torch", "engine.live", "engine.tasks.vessel.task")),
    ],
)
def test_nothing_heavy_loads_before_it_is_used(module, unwanted):
    script = f"import sys, {module}; print([name for name in {unwanted} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_script_can_watch_a_file_and_its_alarms_are_logged(trained, simulated):
    recording, readings, alarms = simulated("bearing") / "recordings/train-outer-1.wav", [], []
    api.monitor(trained("bearing"), recording, fast=True, on_reading=readings.append, on_alarm=alarms.append)
    predicted = api.predict(trained("bearing"), recording).table()["prediction"].to_list()
    assert [reading.prediction for reading in readings] == predicted
    assert [logged.alarm.text for logged in api.alarms()] == [alarm.text for alarm in alarms] != []


def test_a_profile_is_saved_changed_and_removed():
    api.save_profile("Pump 3", {"rpm": "1780"})
    api.save_profile("pump 3", {"bpfo": 3.58})
    assert api.profiles() == {"Pump 3": {"rpm": 1780, "bpfo": 3.58}}
    api.remove_profile("PUMP 3")
    assert api.profiles() == {}
    with pytest.raises(InputError, match="no machine profile"):
        api.remove_profile("Pump 3")


def test_only_a_task_that_keeps_enrolments_can_enrol(trained):
    assert api.enrolled_names(trained("bearing")) == []
    with pytest.raises(InputError, match="Only vessel models can enrol"):
        api.enrol(trained("bearing"), remove=["outer"])
