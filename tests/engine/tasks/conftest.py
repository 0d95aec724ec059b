import pytest

from engine.tasks.registry import TITLES, get_task


def pytest_generate_tests(metafunc):
    """A module that names its `KINDS` is a conformance suite: it runs for every method of those kinds of task."""
    if kinds := getattr(metafunc.module, "KINDS", None):
        tasks = [task for task in map(get_task, TITLES) if task.kind in kinds]
        metafunc.parametrize(
            ("task", "method"), [(task.name, own.name) for task in tasks for own in task.methods]
        )


@pytest.fixture
def model(trained, task, method):
    return trained(task, method)
