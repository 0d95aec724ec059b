import shutil

import numpy as np
import pytest
import soundfile

from engine import api


@pytest.fixture
def recordings(simulated):
    return {example.label: example for example in api.examples("bearing", simulated("bearing") / "train.csv")}


@pytest.fixture
def stereo(recordings, tmp_path):
    """Healthy on its first channel, and with an outer-race fault on its second."""
    channels = [soundfile.read(recordings[label].path)[0] for label in ("normal", "outer")]
    soundfile.write(tmp_path / "stereo.wav", np.column_stack(channels), 12_000, "FLOAT")
    return tmp_path / "stereo.wav"


@pytest.fixture
def model_file(trained, tmp_path):
    api.save_model(trained("bearing"), tmp_path / "model.h5")
    return tmp_path / "model.h5"


def test_the_banner_of_a_batch_shows_its_worst_recording(user, model_file, recordings, tmp_path):
    (batch := tmp_path / "batch").mkdir()
    for name, label in (("a", "normal"), ("b", "normal"), ("c", "outer")):
        shutil.copy(recordings[label].path, batch / f"{name}.wav")
    tab = user.drop("bearing", model_file, batch)
    assert ("OUTER" in tab.banner.verdict.text().upper(), tab.page("signal").inspected.name) == (
        True,
        "c.wav",
    )


def test_the_worst_channel_is_shown_named_and_taught(user, model_file, stereo):
    tab = user.drop("bearing", model_file, stereo)
    assert "OUTER" in tab.banner.verdict.text().upper()
    assert ("channel 2" in tab.banner.subject.text(), tab.page("signal").waveform.source.channel.name) == (
        True,
        "2",
    )
    user.press("Correct and retrain")
    assert [example.options.channel for example in tab.controller.sources("train")] == ["2"]


def test_a_live_watch_alarms_on_the_second_channel(user, model_file, stereo, qtbot):
    tab = user.drop("live", model_file)
    user.drop("live", stereo)
    qtbot.waitUntil(lambda: "outer on channel 2" in user.window.alarm_bar.text, timeout=15_000)
    assert (tab.trial.controls.channel.currentText(), tab.trial.instruments.displays.scope.channel) == (
        "All channels",
        1,
    )


def test_labelled_faults_are_not_learnt_as_normal(user, simulated):
    tab = user.drop("bearing", simulated("bearing") / "train.csv")
    tab.data.lists["train"].selectAll()
    user.press("Learn this as normal")
    assert (tab.controller.model, "not healthy" in tab.messages.text) == (None, True)


def test_a_replaced_file_is_diagnosed_anew_when_it_is_selected(user, model_file, recordings, tmp_path):
    paths = [shutil.copy(recordings["normal"].path, tmp_path / f"{name}.wav") for name in "ab"]
    tab = user.drop("bearing", model_file, *paths)
    shutil.copy(recordings["outer"].path, paths[1])
    user.click_cell(tab.data.lists["diagnose"], 1)
    assert "OUTER" in tab.banner.verdict.text().upper()
    assert user.column(tab.page("results").listing, "Verdict") == ["outer", "normal"]
    assert "b.wav has changed on disk" in tab.messages.text


def test_the_results_file_and_state_are_not_cut_on_a_small_screen(user, model_file, recordings, tmp_path):
    paths = [tmp_path / f"harbour-north-{number}-hydrophone.wav" for number in range(3)]
    for path in paths:
        shutil.copy(recordings["outer"].path, path)
    table = user.drop("bearing", model_file, *paths).page("results").listing.table
    for place in (0, 1):
        assert table.columnWidth(place) > table.fontMetrics().horizontalAdvance(
            table.cells.index(0, place).data()
        )
