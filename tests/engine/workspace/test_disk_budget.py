import json
import shutil
from pathlib import Path

import pytest

from engine import api
from engine.errors import InputError
from engine.live.recorder import stamped
from engine.workspace import disk_budget
from engine.workspace.alarms import log
from engine.workspace.store import DATABASE, Store
from tests.alarms import cleared, kept_file, pump_alarm
from tests.engine.workspace.test_alarm_handling import command


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "workspace")


def test_the_oldest_recordings_go_first_at_any_depth_until_the_budget_is_kept(store):
    assert disk_budget.enforce(store).budget_bytes == 10**10
    files = [
        kept_file(store.folder / "recordings" / folder, days, ending)
        for folder, days, ending in (
            ("a/b", 5, ".h5"),
            ("c", 4, ".wav"),
            ("a/b", 3, ".wav"),
            ("c", 2, ".wav"),
        )
    ]
    kept_file(store.folder / "clips" / "pump", 9, "_alarm.csv")
    disk_budget.set_budget(store, 3000)
    usage = disk_budget.enforce(store)
    assert [file.exists() for file in files] == [False, False, True, True]
    assert (usage.recordings_bytes, usage.clips_bytes, usage.deleted_bytes, usage.is_over) == (
        2000,
        1000,
        2000,
        False,
    )


def test_clips_users_files_links_and_open_recordings_are_never_deleted(store, tmp_path):
    recordings, elsewhere = store.folder / "recordings" / "pump", kept_file(tmp_path / "elsewhere", 9)
    logged, routine = kept_file(recordings, 8), kept_file(recordings, 7)
    log.save(store, [cleared(pump_alarm(clip=logged))])
    (recordings / "folder").symlink_to(elsewhere.parent)
    (link := recordings / elsewhere.name).symlink_to(elsewhere)
    just_written = [stamped(recordings), kept_file(recordings, 6)]
    for path in just_written:
        path.write_bytes(b"samples")
    spared = [
        *(elsewhere, link, logged, *just_written),
        *(kept_file(recordings, 9, ending) for ending in ("_alarm.wav", " (copy).wav", ".flac")),
        kept_file(store.folder / "clips", 9),
        kept_file(recordings / "stalled", 0.1),
    ]
    disk_budget.set_budget(store, 1)
    usage = disk_budget.enforce(store)
    assert (routine.exists(), [path for path in spared if not path.exists()]) == (False, [])
    assert (usage.is_over, usage.clips_bytes, usage.other_bytes, usage.recordings_bytes) == (
        True,
        3000,
        2000,
        1014,
    )


def test_a_recordings_folder_that_is_a_link_is_left_alone(store, tmp_path):
    elsewhere = kept_file(tmp_path / "elsewhere" / "pump", 9)
    disk_budget.set_budget(store, 1)
    (store.folder / "recordings").symlink_to(elsewhere.parents[1])
    assert (disk_budget.enforce(store).used_bytes, elsewhere.exists()) == (0, True)


def test_a_full_disk_gets_back_room_for_the_database(disk):
    store = Store(disk.folder)
    log.save(store, [pump_alarm()])
    files = [kept_file(store.folder / "recordings" / "pump", days, size=61_440) for days in (5, 4, 3, 2)]
    disk.fill()
    with pytest.raises(InputError):
        log.save(store, [pump_alarm()])
    disk_budget.enforce(store)
    assert [file.exists() for file in files] == [False, False, True, True]
    log.save(store, [pump_alarm()])


def test_what_an_earlier_release_recorded_is_never_deleted(tmp_path):
    store = Store(shutil.copytree(Path(__file__).parents[2] / "released" / "workspace-1", tmp_path / "old"))
    earlier = [kept_file(store.folder / "recordings", days) for days in (9, 8)]
    disk_budget.set_budget(store, 1)
    assert (disk_budget.enforce(store).other_bytes, [path.exists() for path in earlier]) == (
        2000,
        [True, True],
    )


def test_a_budget_that_cannot_be_read_is_not_guessed(store, monkeypatch):
    recording = kept_file(store.folder / "recordings" / "pump", 9)
    monkeypatch.setattr(disk_budget, "DEFAULT_BUDGET_BYTES", 1)
    (store.folder / DATABASE).write_bytes(b"damaged" * 100)
    assert (disk_budget.enforce(store).budget_bytes, recording.exists()) == (None, True)


def test_old_clips_are_deleted_only_once_confirmed_and_never_those_of_open_alarms(store, capsys):
    over, unacknowledged, recent = (
        kept_file(store.folder / "clips", days, "_alarm.wav") for days in (40, 35, 5)
    )
    own = kept_file(store.folder / "clips", 50, " notes.txt")
    log.save(store, [cleared(pump_alarm(clip=over)), cleared(pump_alarm(clip=unacknowledged))])
    api.acknowledge(1, workspace=store)
    arguments = ("disk", "--workspace", store.folder, "--delete-clips-older-than", 30)
    status, _, error = command(capsys, *arguments)
    assert (status, "1 clip" in error, over.exists()) == (2, True, True)
    status, output, _ = command(capsys, *arguments, "--yes", "--budget", 2.5, "--json")
    assert (status, json.loads(output)["budget_bytes"]) == (0, 2_500_000_000)
    assert [path.exists() for path in (over, unacknowledged, recent, own)] == [False, True, True, True]
    assert "of 2.5 GB used" in command(capsys, *arguments[:3])[1]


@pytest.mark.parametrize("gigabytes", [0, -1, float("nan"), float("inf")])
def test_a_budget_is_a_size(store, gigabytes):
    with pytest.raises(InputError, match="above zero"):
        api.set_disk_budget(gigabytes, workspace=store)
