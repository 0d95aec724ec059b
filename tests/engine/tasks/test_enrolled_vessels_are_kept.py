import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import h5py
import pytest

from engine import api
from engine.cli import models
from engine.errors import InputError
from engine.progress import Progress
from engine.tasks.vessel import enrolment
from engine.tasks.vessel.retraining import refuse_losing_vessels
from engine.tasks.vessel.roster import Roster


@pytest.fixture
def rowan(simulated, tmp_path):
    return Path(shutil.copy(simulated("vessel") / "recordings/test-rowan-1.wav", tmp_path / "rowan.wav"))


@pytest.fixture
def two_vessels(simulated):
    return [
        example
        for example in api.examples("vessel", simulated("vessel") / "train.csv")
        if example.label in ("Alder", "Oak")
    ]


@pytest.fixture
def model_file(trained, tmp_path):
    api.save_model(trained("vessel"), tmp_path / "m.h5")
    return tmp_path / "m.h5"


def best_match(model, path):
    return api.predict(model, path).table("recording")["best_match"][0]


@pytest.mark.parametrize(("method", "is_moved"), [("auto", False), ("auto", True), ("dnn-kmeans", False)])
def test_an_enrolled_vessel_survives_training_again_and_again(
    trained, quick, rowan, two_vessels, method, is_moved
):
    model = api.enrol(trained("vessel"), rowan, label="Rowan")
    heard = rowan.rename(rowan.with_name("moved.wav")) if is_moved else rowan
    for name in (method, "auto"):
        model = api.train("vessel", two_vessels, name, quick("vessel", name), validate=False, keep=model)
        assert (model.classes, best_match(model, heard)) == (("Alder", "Oak", "Rowan"), "Rowan")
    model = api.train("vessel", two_vessels, validate=False, keep=api.enrol(model, remove=["Rowan"]))
    assert model.classes == ("Alder", "Oak")


def test_training_over_a_model_file_keeps_its_vessels_or_is_refused_at_once(
    navdiag, model_file, rowan, simulated, monkeypatch
):
    train = ("train", "vessel", simulated("vessel") / "train.csv", "--out", model_file)
    navdiag("enrol", model_file, rowan, "--label", "Rowan", "--out", model_file)
    status, _, notes = navdiag(*train)
    assert (status, "Rowan" in notes, best_match(api.load_model(model_file), rowan)) == (0, True, "Rowan")
    rowan.unlink()
    before = model_file.read_bytes()
    monkeypatch.setattr(Progress, "update", lambda *_: pytest.fail("the work has begun"))
    status, _, message = navdiag(*train, "--method", "cnn")
    assert (status, "enrolled as Rowan" in message, model_file.read_bytes()) == (2, True, before)


def test_a_vessel_that_the_first_release_enrolled_survives_too(trained, rowan, two_vessels):
    model = api.enrol(trained("vessel"), rowan, label="Rowan", remove=["Oak"])
    released = replace(model, predictor=replace(model.predictor, roster=None))
    assert enrolment.roster_of(released).removed == ("Oak",)
    assert best_match(api.train("vessel", two_vessels, validate=False, keep=released), rowan) == "Rowan"


def test_simulated_vessels_stay_out_of_a_model_of_real_data(trained, rowan):
    imported = enrolment.as_imported(trained("vessel"))
    model = api.train("vessel", rowan, label="Rowan", validate=False, keep=imported)
    assert (model.classes, model.simulated, enrolment.roster_of(model)) == (("Rowan",), False, Roster())


@pytest.mark.parametrize(("method", "is_alone"), [("auto", False), ("auto", True), ("dnn-kmeans", False)])
def test_removing_and_enrolling_one_name_leaves_the_new_vessel_alone(
    navdiag, trained, rowan, two_vessels, tmp_path, method, is_alone
):
    old = api.train("vessel", two_vessels[:1], validate=False) if is_alone else trained("vessel", method)
    api.save_model(old, path := tmp_path / "m.h5")
    assert navdiag("enrol", path, rowan, "--label", "Alder", "--remove", "Alder", "--out", path)[0] == 0
    model = api.load_model(path)
    assert (sorted(model.classes), best_match(model, rowan)) == (sorted(old.classes), "Alder")
    assert list(model.classifier.landmarks()[1]).count(model.classes.index("Alder")) == 1


def test_two_enrolments_at_once_are_both_kept(model_file, rowan):
    together = threading.Barrier(2)

    def enrol(name):
        together.wait()
        models.enrol.__wrapped__(model_file, {"label": name}, model_file, str(rowan))

    with ThreadPoolExecutor() as threads:
        list(threads.map(enrol, ("Rowan", "Teak")))
    assert {"Rowan", "Teak"} <= set(api.load_model(model_file).classes)


def test_a_revision_is_not_saved_over_somebody_elses(model_file, rowan):
    first, second = (api.enrol(api.load_model(model_file), rowan, label=name) for name in ("Rowan", "Teak"))
    api.save_model(first, model_file)
    with pytest.raises(InputError, match="changed after it was opened"):
        api.save_model(second, model_file)
    api.save_model(api.enrol(first, remove=["Oak"]), model_file)
    assert {"Rowan", "Teak", "Oak"} & set(api.load_model(model_file).classes) == {"Rowan"}


@pytest.mark.parametrize("cause", ["newer release", "damaged"])
def test_training_over_a_model_that_cannot_be_read_is_refused_at_once(
    navdiag, trained, model_file, rowan, simulated, monkeypatch, cause
):
    model = api.enrol(trained("vessel"), rowan, label="Rowan")
    api.save_model(model, model_file)
    with h5py.File(model_file, "r+") as file:
        if cause == "damaged":
            file["checksum"][0] ^= 1
        else:
            file.attrs.modify("format_version", 99)
    before, data = model_file.read_bytes(), simulated("vessel") / "train.csv"
    monkeypatch.setattr(Progress, "update", lambda *_: pytest.fail("the work has begun"))
    status, _, message = navdiag("train", "vessel", data, "--out", model_file)
    assert (status, cause in message, model_file.read_bytes()) == (2, True, before)
    with pytest.raises(InputError, match="may hold enrolled vessels"):
        refuse_losing_vessels(model, model_file)


def test_saving_loses_neither_a_further_passage_nor_a_vessel_that_was_enrolled_again(
    trained, model_file, rowan
):
    first = trained("vessel")
    api.save_model(api.enrol(first, rowan, label="Oak"), model_file)
    with pytest.raises(InputError, match=r"enrolled in it as Oak\."):
        refuse_losing_vessels(first, model_file)
    model_file.unlink()
    removed = api.enrol(api.enrol(first, rowan, label="Rowan"), remove=["Rowan"])
    api.save_model(api.enrol(removed, rowan, label="Rowan"), model_file)
    with pytest.raises(InputError, match=r"enrolled in it as Rowan\."):
        refuse_losing_vessels(removed, model_file)


def test_a_model_may_replace_another_file_only_if_no_vessel_is_lost(trained, model_file, rowan, two_vessels):
    with_rowan = api.enrol(trained("vessel"), rowan, label="Rowan")
    with_teak = api.enrol(trained("vessel"), rowan, label="Teak")
    refuse_losing_vessels(with_teak, model_file)  # nothing is enrolled there yet
    refuse_losing_vessels(with_teak, model_file.with_name("new.h5"))
    api.save_model(with_rowan, model_file)
    refuse_losing_vessels(api.enrol(with_teak, rowan, label="ROWAN"), model_file)
    refuse_losing_vessels(api.enrol(with_rowan, remove=["Rowan"]), model_file)
    with pytest.raises(InputError, match=r"enrolled in it as Rowan\."):
        refuse_losing_vessels(with_teak, model_file)
    with pytest.raises(InputError, match=r"enrolled in it as Rowan\."):
        api.train("vessel", two_vessels, validate=False, keep=with_teak, out=model_file)
    assert "Rowan" in api.load_model(model_file).classes
