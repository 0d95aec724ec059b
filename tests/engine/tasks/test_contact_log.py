"""What the log keeps when recordings are analysed again in other ways, and when names are corrected."""

import pytest
import soundfile

from engine import api
from tests.simulated_sea import RATE_HZ, watch, write_watch


def write_halves(folder, recorder, boat, seed=0):
    """Two files of a minute that follow one another. The boat is closest where they meet."""
    samples = watch([(boat, 60)], 120, seed)
    paths = [folder / f"{recorder}_20270104_{stamp}.wav" for stamp in ("120000", "120100")]
    for path, half in zip(paths, samples.reshape(2, -1), strict=True):
        soundfile.write(path, half, RATE_HZ)
    return paths


def test_two_recorders_in_one_folder_are_not_spliced_together(tmp_path):
    north, south = write_halves(tmp_path, "H1", "Oak"), write_halves(tmp_path, "H2", "Elm", seed=1)
    rows = api.events("vessel", [*north, *south]).table().to_dicts()
    assert [(row["file"], row["end_file"]) for row in rows] == [
        tuple(map(str, north)),
        tuple(map(str, south)),
    ]


def logged_names():
    return sorted(each.name for each in api.contacts().contacts)


def test_a_name_outlives_the_arrival_of_the_file_in_which_its_passage_began(tmp_path):
    first, second = write_halves(tmp_path, "quay", "Oak")
    api.name_contact(api.events("vessel", second).contacts[0], "Kestrel")
    api.events("vessel", [first, second])
    assert logged_names() == ["Kestrel"]


@pytest.mark.parametrize("half", [0, 1])
def test_one_file_of_a_passage_analysed_again_neither_doubles_nor_shortens_it(tmp_path, half):
    paths = write_halves(tmp_path, "quay", "Oak")
    whole = api.events("vessel", paths).table().select("name", "start", "end")
    (row,) = api.events("vessel", paths[half]).table().to_dicts()
    assert (row["name"], row["file"]) == ("U1", str(paths[half]))
    assert api.contacts().table().select(whole.columns).equals(whole)


def test_analysing_again_with_no_model_keeps_the_models_names_and_their_alerts(tmp_path, trained):
    path = write_watch(tmp_path / "a.wav", [("Oak", 30)], 60)
    api.alarm_on("Oak")
    named = api.events("vessel", path, trained("vessel")).table()
    assert named.select("name", "state").rows() == [("Oak", "alert")]
    assert api.events("vessel", path).table().rows() == named.rows()
