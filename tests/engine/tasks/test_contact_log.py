"""What the log keeps when recordings are analysed again in other ways, and when names are corrected."""

from dataclasses import replace

import pytest
import soundfile

from engine import api
from engine.tasks.vessel import propeller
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


def named(contact, name, model=None):
    """As the window and the command line do it."""
    model = api.enrol_contact(contact, name, model)
    api.name_contact(contact, name)
    return model


@pytest.fixture
def misspelt(tmp_path):
    """A model in which U1 is enrolled as Kestrl, and which has named a later passage."""
    api.events("vessel", write_watch(tmp_path / "a.wav", [("Rowan", 30)], 60))
    api.save_model(named("U1", "Kestrl"), tmp_path / "m.h5")
    model = api.load_model(tmp_path / "m.h5")
    write_watch(tmp_path / "b.wav", [("Rowan", 30)], 60, seed=1)
    api.events("vessel", sorted(tmp_path.glob("*.wav")), model)
    assert logged_names() == ["Kestrl", "Kestrl"]
    return model


def test_a_corrected_name_reaches_the_model_the_later_passages_and_the_list_to_alarm_on(misspelt):
    api.alarm_on("Kestrl")
    model = named("U1", "Kestrel", misspelt)
    assert model.classes == ("Kestrel",)
    assert api.contacts().table().select("name", "state").rows() == [("Kestrel", "alert")] * 2
    assert named("U1", "KESTREL", model).classes == ("KESTREL",)
    assert logged_names() == ["KESTREL", "KESTREL"]


def test_a_forgotten_name_leaves_the_passages_that_the_model_named_too(misspelt):
    api.forget_name("Kestrl")
    assert logged_names() == ["U1", "U1"]


def test_correcting_a_mistake_leaves_the_vessel_whose_name_was_given_alone(tmp_path, trained):
    api.events(
        "vessel", write_watch(tmp_path / "a.wav", [("Rowan", 30), ("Oak", 130)], 160), trained("vessel")
    )
    model = named("U1", "oak", trained("vessel"))
    assert logged_names() == ["Oak", "Oak"]
    assert {"Oak", "Rowan"} <= set(named("U1", "Rowan", model).classes)
    assert logged_names() == ["Oak", "Rowan"]


def test_a_vessel_that_was_called_background_by_mistake_is_taken_out_of_it(tmp_path):
    path = write_watch(tmp_path / "a.wav", [("Rowan", 30)], 60)
    api.events("vessel", path)
    model = named("U1", "background")
    (shorter,) = api.events("vessel", [replace(api.examples("vessel", path)[0], start_s=22)]).contacts
    assert named(shorter, "Rowan", model).classes == ("Rowan",)


def part_of(path, start_s, end_s):
    return [replace(api.examples("vessel", path)[0], start_s=start_s, end_s=end_s)]


@pytest.mark.parametrize("span_s", [(0, 14), (0, 32), (24, 36), (44, 100), (60, 100)])
def test_analysing_part_of_a_file_neither_deletes_nor_shortens_a_contact(tmp_path, span_s):
    path = write_watch(tmp_path / "a.wav", [("Rowan", 30), ("Oak", 130)], 160)
    api.name_contact(api.events("vessel", path).contacts[0], "Kestrel")
    before = api.contacts().table().select("contact", "name", "start_s", "end_s")
    api.events("vessel", part_of(path, *span_s))
    assert api.contacts().table().select(before.columns).equals(before)


def test_a_file_that_has_grown_keeps_its_contacts_and_one_written_anew_adds_its_own(tmp_path):
    samples, path = watch([("Rowan", 30), ("Oak", 130)], 160), tmp_path / "a.wav"
    for seconds in (60, 130, 160):
        soundfile.write(path, samples[: seconds * RATE_HZ], RATE_HZ)
        api.events("vessel", path)
    assert logged_names() == ["U1", "U2"]
    assert all(each.sound_at_hand() for each in api.contacts().contacts)
    assert api.get_contact("U2").contact.end_s > 140
    api.events("vessel", write_watch(path, [("Elm", 30)], 200, seed=1))
    assert logged_names() == ["U1", "U2", "U3"]


def raven_spans(data, path):
    api.export_events("vessel", data, path)
    return [tuple(map(float, row.split("\t")[3:5])) for row in path.read_text().splitlines()[1:]]


def test_ravens_times_run_through_whole_files_and_leave_out_the_gaps(tmp_path):
    first, second = (write_watch(tmp_path / f"{boat}.wav", [(boat, 30)], 100) for boat in ("Oak", "Elm"))
    _, later = raven_spans([*part_of(first, 0, 60), *api.examples("vessel", second)], tmp_path / "a.txt")
    assert later == pytest.approx((110, 150), abs=7)

    first, second = write_halves(tmp_path, "quay", "Oak")
    joined = raven_spans([first, second], tmp_path / "b.txt")
    after_a_gap = second.rename(second.with_name("quay_20270104_120109.wav"))
    assert raven_spans([first, after_a_gap], tmp_path / "c.txt") == joined


def test_the_propeller_is_sought_in_a_bounded_number_of_samples(tmp_path, monkeypatch):
    lengths, envelope_of = [], propeller.cavitation_envelope

    def measured(samples, rate_hz):
        lengths.append(len(samples))
        return envelope_of(samples, rate_hz)

    monkeypatch.setattr(propeller, "MOST_SAMPLES", 10 * RATE_HZ)
    monkeypatch.setattr(propeller, "cavitation_envelope", measured)
    api.events("vessel", write_watch(tmp_path / "a.wav", [("Oak", 30)], 60))
    propeller.propeller_in(watch([("Oak", 30)], 60), RATE_HZ)  # as a watch calls it
    assert lengths == [10 * RATE_HZ] * 2


def test_an_earlier_passage_that_arrives_later_is_known_when_the_folder_is_analysed_again(tmp_path):
    second = write_watch(tmp_path / "b.wav", [("Rowan", 30)], 60)
    api.name_contact(api.events("vessel", second).contacts[0], "Kestrel")
    api.events("vessel", [write_watch(tmp_path / "a.wav", [("Rowan", 30)], 60, seed=1), second])
    assert logged_names() == ["Kestrel", "Kestrel"]


def test_each_recorder_in_a_folder_has_its_own_hum_discounted(tmp_path):
    paths = [
        write_watch(tmp_path / "buoy_20270103_120000.wav", [], 600),
        write_watch(tmp_path / "pier_20270104_120000.wav", [], 200, seed=1, hum_hz=137.3),
    ]
    assert api.events("vessel", paths).contacts == ()


def test_a_file_that_is_analysed_without_its_manifest_keeps_its_asset_and_stays_simulated(tmp_path):
    api.events("vessel", write_watch(tmp_path / "real.wav", [("Elm", 30)], 60, seed=1))
    api.name_contact("U1", "Kestrel")
    path = write_watch(tmp_path / "a.wav", [("Oak", 30)], 60)
    api.events("vessel", [replace(api.examples("vessel", path)[0], asset="Quay", simulated=True)])
    api.events("vessel", path)
    rows = api.contacts().table().select("name", "asset", "simulated").rows()
    assert rows == [("U1", "Quay", True), ("Kestrel", None, False)]
