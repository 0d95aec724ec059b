"""The story of `benchmarks.day` in 72 minutes: faults among unplugging, a full disk, rotated logs and kills."""

import pytest

from benchmarks.day.run import live_through
from benchmarks.day.story import SHORT_STEP_S, story_of


def test_every_fault_alarms_once_and_the_workspace_is_whole_after_each_kill(trained, tmp_path):
    outcome = live_through(story_of(0, SHORT_STEP_S), trained("network"), tmp_path)
    assert (outcome.score.flaws, outcome.flaws, [str(each) for each in outcome.score.others]) == ([], [], [])
    assert outcome.kills == 10
    if not outcome.has_filled_the_disk:
        pytest.skip("all but the full disk has passed: mounting a small disk needs root")
