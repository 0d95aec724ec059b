from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from engine import api
from engine.core.formatting import percent
from engine.tasks.vessel.contacts.finder import ContactFinder
from engine.tasks.vessel.contacts.site import Site
from engine.tasks.vessel.contacts.slices import Slices
from engine.tasks.vessel.propeller import propeller_in
from engine.tasks.vessel.simulator import BOATS, VesselSimulator
from engine.workspace.label_files import read_track
from tests import sea_watches
from tests.simulated_sea import RATE_HZ, hum, sound_of, watch, write_watch

PASSAGES = [("Alder", 60), ("Rowan", 170), ("Birch", 280), ("Rowan", 390)]


@pytest.fixture(scope="module")
def long_file(made_once):
    def make(folder):
        write_watch(folder / "quay_2027-01-04_120000.wav", PASSAGES, 450, hum_hz=137.3)

    return next(made_once("long watch", make).glob("*.wav"))


def write(path, samples, rate_hz=RATE_HZ):
    soundfile.write(path, samples, rate_hz, "FLOAT")
    return path


def rows_of(data, model=None, **choices):
    return api.events("vessel", data, model, **choices).table().to_dicts()


def names_in(data, model=None):
    return [row["name"] for row in rows_of(data, model)]


def test_each_passage_is_one_contact_with_its_times_and_a_returning_stranger_keeps_its_number(long_file):
    found = api.events("vessel", long_file)
    rows = found.table().to_dicts()
    assert [row["name"] for row in rows] == ["U1", "U2", "U3", "U2"]
    for row, (_, closest_s) in zip(rows, PASSAGES, strict=True):
        assert row["peak_s"] == pytest.approx(closest_s, abs=4)
        assert (row["start_s"], row["end_s"]) == pytest.approx((closest_s - 20, closest_s + 20), abs=7)
    assert rows[0]["peak"].startswith(("2027-01-04 12:00:5", "2027-01-04 12:01:0"))
    assert "137, 275" in found.notes[0]


def test_a_model_names_its_vessels_and_leaves_the_stranger_a_number(long_file, trained):
    assert names_in(long_file, trained("vessel")) == ["Alder", "U1", "Birch", "U1"]


def test_a_papers_method_names_each_contact_that_it_names_by_windows_and_none_wrongly(trained, simulated):
    model = trained("vessel", "dnn-kmeans")
    boats = [
        each
        for each in api.examples("vessel", simulated("vessel") / "test.csv")
        if each.label in model.classes[1:]
    ]
    by_windows = {each.prediction for each in api.predict(model, boats).diagnoses} - {"unknown"}
    named = [(name, boat.label) for name, boat in zip(names_in(boats, model), boats, strict=True)]
    assert all(name == label for name, label in named if name in model.classes)
    assert (by_windows <= {name for name, _ in named}, len(by_windows) > 3) == (True, True)


def test_the_command_writes_csv_xlsx_raven_and_a_report(navdiag, read_rows, long_file, tmp_path):
    out = tmp_path / "log.csv"
    status, printed, _ = navdiag(
        "events", "vessel", long_file, "--out", out, "--report", tmp_path / "log.html"
    )
    assert (status, "4 contacts: U2 × 2, U1, U3" in printed) == (0, True)
    assert list(read_rows(out)[0])[:7] == ["file", "channel", "start_s", "end_s", "peak_s", "name", "score"]
    assert "LOFAR of U3" in (tmp_path / "log.html").read_text()
    for name in ("log.csv", "log.xlsx", "log.txt", "log.txt"):
        assert navdiag("events", "vessel", long_file, "--out", tmp_path / name)[0] == 0
    (example,) = api.examples("vessel", long_file)

    assert [span.label for span in read_track(tmp_path / "log.txt", example)] == ["U1", "U2", "U3", "U2"]
    assert len(api.contacts().contacts) == 4  # analysing a file again adds nothing


def test_an_output_never_replaces_another_file_and_other_tasks_say_what_to_use(navdiag, long_file, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    assert navdiag("events", "vessel", long_file, "--out", notes)[0] == 2
    assert notes.read_text() == "mine"
    status, _, error = navdiag("events", "bearing", long_file, "--out", tmp_path / "out.csv")
    assert (status, "navdiag assess" in error) == (2, True)


def test_files_that_follow_one_another_are_one_recording(long_file, tmp_path):
    samples, _ = soundfile.read(long_file)
    for start_s, stop_s, stamp in ((0, 170, "120000"), (170, 275, "120250"), (275, 450, "120435")):
        write(tmp_path / f"quay_20270104_{stamp}.wav", samples[start_s * RATE_HZ : stop_s * RATE_HZ])
    rows = rows_of(sorted(tmp_path.glob("*.wav")))
    assert [row["name"] for row in rows] == ["U1", "U2", "U3", "U2"]
    assert [row["peak"] for row in rows] == [row["peak"] for row in rows_of(long_file)]
    assert (rows[1]["file"][-10:], rows[1]["end_file"][-10:]) == ("120000.wav", "120250.wav")


def test_a_broken_file_and_a_dead_stretch_are_told_of_and_stop_nothing(
    navdiag, read_rows, long_file, tmp_path
):
    samples, _ = soundfile.read(long_file)
    samples[100 * RATE_HZ : 130 * RATE_HZ] = 0
    (broken := tmp_path / "broken.wav").write_bytes(b"RIFF" + bytes(30))
    status, _, error = navdiag(
        "events", "vessel", broken, write(tmp_path / "a.wav", samples), "--out", tmp_path / "o.csv"
    )
    assert (status, len(read_rows(tmp_path / "o.csv"))) == (1, 4)
    assert "30 s of 450 s have no signal" in error
    assert "broken.wav" in error


def test_a_passage_on_two_channels_is_one_contact_and_one_on_the_second_alone_is_found(tmp_path):
    both, second = watch([("Oak", 40)], 160, seed=1), watch([("Elm", 120)], 160, seed=2)
    rows = rows_of(write(tmp_path / "pair.wav", np.column_stack([both, both + second])))
    assert [round(row["peak_s"], -1) for row in rows] == [40, 120]
    assert rows[1]["channel"] == "2"


def test_two_vessels_that_overlap_are_two_contacts_and_are_marked(tmp_path, trained):
    rows = rows_of(write_watch(tmp_path / "a.wav", [("Oak", 60), ("Elm", 88)], 150), trained("vessel"))
    assert [(row["name"], row["overlap"]) for row in rows] == [("Oak", True), ("Elm", True)]


def test_a_vessel_that_is_heard_throughout_is_not_taken_for_the_site(tmp_path, trained):
    samples = VesselSimulator("Fir", 3).read(240 * 32_000)
    (row,) = rows_of(write(tmp_path / "a.wav", samples, 32_000), trained("vessel"))
    assert (row["name"], row["end_s"] - row["start_s"] > 220) == ("Fir", True)


@pytest.mark.parametrize("hum_hz", [49.9, 60, 137.3])
def test_hum_and_a_sea_that_grows_louder_are_no_contact(tmp_path, hum_hz):
    sea = sound_of("background", 400, 5)
    time_s = np.arange(len(sea)) / RATE_HZ
    gain = 1 + 30 * np.exp(-(((time_s - 100) / 15) ** 2)) + 9 * (time_s > 300)
    assert rows_of(write(tmp_path / "a.wav", sea * gain + hum(len(sea), hum_hz, 0.01))) == []


def test_a_vessel_at_another_speed_is_still_known(tmp_path):
    samples = watch([("Larch", 40)], 90)
    paths = [
        write(tmp_path / f"{rate_hz}.wav", samples, rate_hz) for rate_hz in (RATE_HZ, round(1.07 * RATE_HZ))
    ]
    assert names_in(paths) == ["U1", "U1"]


def test_the_sizes_of_the_steps_change_no_contact_and_the_finder_stays_small():
    slices = Slices.of(watch([("Oak", 60), ("Elm", 500), ("Fir", 900)], 1200), RATE_HZ)

    def found(step):
        finder, contacts, most = ContactFinder(Site()), [], 0
        for first in range(0, len(slices), step):
            finder.push(slices[first : first + step])
            contacts += finder.review(is_last=first + step >= len(slices))
            most = max(most, finder.held_slices)
        return [(each.start_s, each.peak_s, each.end_s) for each in contacts], most

    (at_once, _), (in_steps, most_held) = found(600), found(7)
    assert (in_steps, len(at_once), most_held < 180) == (at_once, 3, True)


@pytest.mark.parametrize("boat", BOATS)
def test_the_shaft_rate_and_the_blades_are_the_simulators(boat):
    simulator = VesselSimulator(boat, 1)
    truth, propeller = simulator._boats[boat], propeller_in(simulator.read(15 * 32_000), 32_000)
    assert propeller.blades == truth.blades
    assert propeller.shaft_hz == pytest.approx(truth.shaft_hz * simulator._speed, rel=0.005)


@pytest.mark.parametrize(
    "depths", [{}, {20.5: 0.4}, {6: 0.4, 12: 0.25, 18: 0.15, 24: 0.1}, {4.1: 0.2, 12.3: 0.3, 20.5: 0.3}]
)
def test_no_propeller_is_claimed_from_noise_one_line_a_fading_comb_or_two_rivals(depths):
    time_s = np.arange(30 * 16_000) / 16_000
    beat = 1 + sum(depth * np.cos(2 * np.pi * hertz * time_s) for hertz, depth in depths.items())
    assert propeller_in(beat * np.random.default_rng(0).normal(size=len(time_s)), 16_000) is None


def test_an_assessment_with_no_model_has_the_contact_and_its_propeller(tmp_path):
    time_s = np.arange(20 * 16_000) / 16_000
    beat = 1 + 0.15 * np.cos(2 * np.pi * 4.1 * time_s) + 0.3 * np.cos(2 * np.pi * 20.5 * time_s)
    noise = 0.05 * np.random.default_rng(0).normal(size=len(time_s))
    paths = write(tmp_path / "boat.wav", beat * noise, 16_000), write(tmp_path / "sea.wav", noise, 16_000)
    boat, sea = api.assess("vessel", paths).table().to_dicts()
    assert (boat["state"], boat["findings"], boat["blades"]) == ("watch", "contact", 5)
    assert boat["shaft_hz"] == pytest.approx(4.1, abs=0.02)
    assert (sea["state"], sea["shaft_hz"]) == ("unrated", None)


def test_naming_a_stranger_renames_its_contacts_enrols_it_and_leaves_the_site_unnamed(
    navdiag, long_file, tmp_path
):
    api.events("vessel", long_file)
    api.alarm_on("u2")
    status, printed, _ = navdiag("contact", "name", "U2", "=Rowan", "--model", tmp_path / "m.h5")
    assert (status, printed.strip()) == (0, "2 contacts are now =Rowan.")
    assert Counter((each.name, str(each.state)) for each in api.contacts().contacts)["=Rowan", "alert"] == 2
    later = write_watch(tmp_path / "later.wav", [("Rowan", 200)], 240, seed=9, hum_hz=137.3)
    assert names_in(later) == ["=Rowan"]  # with no model too

    windows = api.predict(api.load_model(tmp_path / "m.h5"), later).table()
    assert set(windows.filter(windows["end_s"] < 178)["prediction"]) == {"unknown"}
    assert "=Rowan" in set(windows["prediction"])

    assert navdiag("contact", "forget", "=rowan")[0] == 0
    assert names_in(long_file) == ["U1", "U2", "U3", "U2"]


@pytest.mark.parametrize("name", ["", "U7", "unknown", "x" * 101])
def test_a_name_that_would_pass_for_something_else_is_refused(long_file, name):
    api.events("vessel", long_file)
    with pytest.raises(api.InputError):
        api.name_contact("U1", name)


def test_a_contact_that_is_set_apart_stays_so_and_background_raises_nothing(long_file):
    contacts = api.events("vessel", long_file).contacts
    assert api.set_apart(contacts[3]) == "U4"
    api.name_contact("U1", "background")
    rows = rows_of(long_file)
    assert [row["name"] for row in rows] == ["background", "U2", "U3", "U4"]
    assert [row["state"] for row in rows] == ["good", "watch", "watch", "watch"]


def test_a_sound_is_found_by_its_contact_or_by_a_recording(navdiag, long_file, tmp_path):
    contacts = api.events("vessel", long_file).contacts
    (best, score), (_, next_score), _ = api.find_sound(contacts[1])
    assert (best.number, score > 0.5 > next_score) == (contacts[3].number, True)
    path = write(tmp_path / "birch.wav", sound_of("Birch", 12, 7))
    assert api.find_sound(data=path)[0][0].name == "U3"
    assert "the same" in navdiag("contact", "find", path)[1]


def test_an_assets_files_bring_their_contacts_to_its_history_and_the_overview(tmp_path):
    (folder := tmp_path / "buoy").mkdir()
    for hour, boats in enumerate(([], [("Oak", 30)], [], [("Oak", 30)])):
        write_watch(folder / f"2027-01-04_{hour:02}00.wav", boats, 60, seed=hour)
    api.alarm_on("U1")
    api.add_assets(api.propose_assets("vessel", folder))
    assert [str(state) for state in api.history("buoy").states] == ["unrated", "alert", "unrated", "alert"]
    assert "Contact U1" in str(api.overview_summary(api.overview()))
    assert [each.located.recording.asset for each in api.contacts().contacts] == ["buoy", "buoy"]


def test_hum_in_every_recording_makes_no_boat_of_the_empty_sea(tmp_path):
    def with_hum(state, seed):
        samples = VesselSimulator(state, seed).read(12 * 32_000)
        return write(tmp_path / f"{state}{seed}.wav", samples + hum(len(samples), 50, 0.006, 32_000), 32_000)

    for boats in (BOATS[:1], BOATS[:5]):
        examples = [each for boat in boats for each in api.examples("vessel", with_hum(boat, 0), label=boat)]
        model = api.train("vessel", examples, validate=False)
        verdicts = {
            state: set(api.predict(model, with_hum(state, 1)).table()["prediction"])
            for state in ("background", "Rowan")
        }
        assert verdicts == {"background": {"unknown"}, "Rowan": {"unknown"}}
        assert api.predict(model, with_hum("Alder", 1)).diagnoses[0].prediction == "Alder"


@pytest.mark.parametrize("change", ["louder", "beat", "whine"])
def test_background_must_keep_its_level_and_gain_no_beat_or_whine(trained, tmp_path, change):
    sea = VesselSimulator("background", 8).read(15 * 32_000)
    turns = np.arange(len(sea)) / 32_000
    changed = {
        "louder": 100 * sea,
        "beat": 10 * sea * (1 + 0.5 * np.cos(2 * np.pi * 12 * turns)),
        "whine": sea + 3 * sea.std() * np.sin(2 * np.pi * 2500 * turns),
    }[change]
    paths = [
        write(tmp_path / f"{name}.wav", each, 32_000) for name, each in (("sea", sea), ("changed", changed))
    ]
    assert [each.prediction for each in api.predict(trained("vessel"), paths).diagnoses] == [
        "background",
        "unknown",
    ]


def test_the_closest_vessels_are_ranked_by_the_figures_shown_and_no_rate_is_minus_zero(trained, simulated):
    for example in api.examples("vessel", simulated("vessel") / "test.csv"):
        values = [detail.value for detail in api.explain("vessel", example, trained("vessel"))[1].details[:3]]
        assert values == sorted(values, reverse=True)
    assert f"{percent(-1e-17):g}" == "0"


def test_real_weather_is_given_no_name_and_is_no_contact(shared):
    vessels, weather = sea_watches.real_sounds(shared / "vessel")
    model = api.train("vessel", vessels, validate=False)
    assert set(api.predict(model, list(weather.values())).table()["prediction"]) == {"unknown"}
    assert rows_of(list(weather.values())) == []
    ship = next(each for each in vessels if each.label == "ds2")
    (row,) = rows_of([replace(ship, label=None)])
    assert (row["blades"], row["shaft_hz"]) == (
        4,
        pytest.approx(2.08, abs=0.01),
    )  # its DEMON has lines at both


def test_a_watch_mixed_from_the_real_passages(shared, tmp_path):
    counts = sea_watches.scored_watch(shared / "vessel", tmp_path, 1000, 12, hum_hz=50.1)
    assert counts["found"] >= 0.95 * counts["passages"]
    assert (counts["false"] <= 1, counts["misnamed"], counts["stranger named"]) == (True, 0, 0)
    assert counts["named"] >= 0.75 * counts["enrolled"]
