from engine.condition.state import State
from engine.tasks.registry import TITLES, get_task


def test_a_named_fault_outranks_unknown_then_silence_then_an_unread_file_then_health():
    for task in TITLES:
        healthy, fault, unknown, silent = get_task(task).severities(["normal", None])
        assert fault > unknown > silent > State.UNRATED.severity() > healthy >= 0, task
