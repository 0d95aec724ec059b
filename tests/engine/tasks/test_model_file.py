import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import api
from engine.core.parts import part
from engine.errors import InputError
from engine.model import file as model_file
from engine.progress import Progress


@pytest.fixture
def path(trained, tmp_path):
    api.save_model(trained("bearing"), tmp_path / "model.h5")
    return tmp_path / "model.h5"


def newer(file):
    file.attrs["format_version"] = 99


def linked(file):
    del file["arrays/0"]
    file["arrays/0"] = h5py.ExternalLink("other.h5", "/data")


def stored_outside(file):
    del file["arrays/0"]
    file.create_dataset("arrays/0", (4,), "u1", external=[("other.bin", 0, 4)])


def huge(file):
    del file["arrays/0"]
    file.create_dataset("arrays/0", (1 << 40,), "f8")


def altered(file):
    file["arrays/0"][0] += 1


CAUSES = {
    newer: "newer release",
    linked: "link",
    stored_outside: "plain arrays",
    huge: "larger than the file",
    altered: "checksum",
}
OPENER = """
import resource, sys
from engine import api
from engine.errors import InputError
import engine.model.file
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + (200 << 20),) * 2)
for path in sys.argv[1:]:
    try:
        api.load_model(path)
    except InputError as error:
        print(error)
"""


def test_a_tampered_model_is_refused_with_its_cause_in_little_memory_and_time(path):
    copies = [shutil.copy(path, path.with_name(f"{number}.h5")) for number in range(len(CAUSES))]
    for copy, tamper in zip(copies, CAUSES, strict=True):
        with h5py.File(copy, "r+") as file:
            tamper(file)
    messages = subprocess.check_output([sys.executable, "-c", OPENER, *copies], text=True, timeout=20)
    for message, cause in zip(messages.splitlines(), CAUSES.values(), strict=True):
        assert cause in message


def test_a_forged_forest_that_would_never_end_is_refused(path):
    model = api.load_model(path)
    object.__setattr__(model.classifier.forest, "depth", 10**15)
    api.save_model(model, path)
    with pytest.raises(InputError, match="deeper"):
        api.load_model(path)


def test_a_model_for_another_task_is_refused(path):
    with pytest.raises(InputError, match="This is a bearing model, and a vessel model is needed"):
        api.load_model(path, "vessel")


@given(seed=st.integers(0, 10**6))
def test_a_garbled_model_is_refused_or_unharmed(path, trained, seed):
    rng = np.random.default_rng(seed)
    content = np.frombuffer(path.read_bytes(), np.uint8).copy()
    content[rng.integers(len(content), size=3)] ^= 0x55
    path.with_name("garbled.h5").write_bytes(
        content[: rng.choice([len(content), rng.integers(len(content))])]
    )
    try:
        opened = api.load_model(path.with_name("garbled.h5"))
    except InputError:
        return
    assert np.array_equal(opened.classifier.prototypes, trained("bearing").classifier.prototypes)


def test_predicting_imports_neither_torch_nor_scikit_learn(trained, simulated, tmp_path):
    for method in ("auto", "sdae-codes"):
        api.save_model(trained("bearing", method), tmp_path / f"{method}.h5")
    script = f"""
import sys
from engine import api
for name in ("auto", "sdae-codes"):
    api.predict(api.load_model(rf"{tmp_path}/{{name}}.h5"), r"{simulated("bearing") / "test.csv"}")
print([name for name in ("torch", "sklearn", "scipy.signal", "numba") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("came_by", ["opening", "saving"])
def test_an_unrevised_model_does_not_undo_a_later_enrolment(trained, simulated, tmp_path, came_by):
    path = tmp_path / "vessels.h5"
    api.save_model(trained("vessel"), path)
    earlier = api.load_model(path) if came_by == "opening" else trained("vessel")
    api.save_model(earlier, path)  # nothing has changed yet
    api.save_model(earlier, tmp_path / "backup.h5")  # which must not make it forget the first file
    rowan = simulated("vessel") / "recordings/test-rowan-1.wav"
    api.save_model(api.enrol(api.load_model(path), rowan, label="Rowan"), path)
    with pytest.raises(InputError, match="would undo that change"):
        api.save_model(earlier, path)
    assert "Rowan" in api.load_model(path).classes


def test_a_model_does_not_undo_its_own_revision(trained, tmp_path):
    api.save_model(trained("vessel"), path := tmp_path / "vessels.h5")
    earlier = api.load_model(path)
    api.save_model(api.enrol(earlier, remove=["Oak"]), path)
    with pytest.raises(InputError, match="would undo that change"):
        api.save_model(earlier, path)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ("other task", "holds a vessel model"),
        ("newer format", "newer release"),
        ("newer part", "newer release"),
    ],
)
def test_training_replaces_no_model_of_another_task_or_a_newer_release(
    navdiag, trained, simulated, tmp_path, monkeypatch, stored, cause
):
    path, flatten = tmp_path / "model.h5", model_file.flatten
    bearing, model = trained("bearing"), trained("vessel" if stored == "other task" else "bearing")
    with monkeypatch.context() as later_release:
        if stored == "newer format":
            later_release.setattr(model_file, "FORMAT_VERSION", 99)
        if stored == "newer part":
            later_release.setattr(model_file, "flatten", lambda *given: flatten(*given) | {"version": 99})
        api.save_model(model, path)
    before = path.read_bytes()
    monkeypatch.setattr(Progress, "update", lambda *_: pytest.fail("the work has begun"))
    status, _, message = navdiag("train", "bearing", simulated("bearing") / "train.csv", "--out", path)
    assert (status, cause in message) == (2, True)
    with pytest.raises(InputError, match=cause):
        api.save_model(bearing, path)
    assert path.read_bytes() == before


def test_a_damaged_model_may_be_replaced_unless_vessels_may_be_enrolled_in_it(path, trained):
    with h5py.File(path, "r+") as file:
        altered(file)
    with pytest.raises(InputError, match="may hold enrolled vessels"):
        api.save_model(trained("vessel"), path)
    api.save_model(trained("transmitter"), path)
    assert api.load_model(path).task == "transmitter"


def test_two_parts_cannot_have_one_name():
    with pytest.raises(ValueError, match="forest"):
        part("forest")(type("Another", (), {}))


def test_another_tasks_model_explains_nothing(trained, simulated):
    with pytest.raises(InputError, match="transmitter model"):
        api.inspect("bearing", simulated("bearing") / "test.csv", trained("transmitter"))


@pytest.mark.parametrize("task", ["bearing", "network"])
@pytest.mark.parametrize("count", [1, 2])
def test_predictions_with_no_answer_say_why_they_have_no_table(trained, tmp_path, task, count):
    paths = [tmp_path / f"{number}.csv" for number in range(count)]
    for path in paths:
        path.write_text("a,b\n1,2\n3,4\n")
    with pytest.raises(InputError, match=r"0\.csv"):
        api.predict(trained(task), paths, strict=False).table()
