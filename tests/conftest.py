import csv
import gc
import gettext
import os
import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from engine import api, cli
from engine.messages import use_translations
from engine.tasks.registry import get_task
from tests.sound_system import STAND_IN, SoundSystem

os.environ["NAVDIAG_LANGUAGE"] = "en"  # for the processes that tests start
use_translations(None)
os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # or torch's idle threads spin on the other worker's core
settings.register_profile(
    "quick",
    max_examples=30,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

SHARED = Path(__file__).parents[2] / "shared" / "data"
SMALLER_STILL = {"bearing": 2, "vessel": 1}
LIBRARY_MODULES = 50  # so many new modules mean that a library was imported


@pytest.fixture(scope="session")
def frozen_modules():
    return set()


@pytest.fixture(autouse=True)
def libraries_frozen(frozen_modules):
    """Spares every later garbage collection a search through the libraries' objects, which stay for good."""
    if len(sys.modules) > len(frozen_modules) + LIBRARY_MODULES:
        frozen_modules.update(sys.modules)
        gc.collect()
        gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees, or changes, the user's own profiles and preferences."""
    monkeypatch.setenv("NAVDIAG_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def sound_system(tmp_path, monkeypatch):
    """Stand-in sound devices, for this process and all that it starts. None is plugged in at first."""
    system = SoundSystem(tmp_path / "sound")
    for name, value in system.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(STAND_IN)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.setattr("engine.live.audio.routes.SOUND_CARDS", system.folder / "cards")
    monkeypatch.setattr("engine.live.audio.streams._slots", {})
    yield system
    sys.modules.pop("sounddevice", None)


class MarkedEnglish(gettext.NullTranslations):
    """A language that puts every message «in these marks», so that a test can see what was not translated."""

    def gettext(self, message):
        return f"«{message}»"

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


@pytest.fixture
def marked_language():
    use_translations(MarkedEnglish())
    yield
    use_translations(None)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real data in ../shared/data is absent")
    return SHARED


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives the folder of this name, which `make` fills for whichever worker of the run asks first."""
    base = tmp_path_factory.getbasetemp()
    root = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def folder(name, make):
        path, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                path.mkdir(exist_ok=True)
                make(path)
                done.touch()
        return path

    return folder


@pytest.fixture(scope="session")
def simulated(made_once):
    """A small simulated data set for a task."""

    @cache
    def folder(task):
        size = SMALLER_STILL.get(task, get_task(task).simulation.smallest_size)
        return made_once(f"simulated-{task}", lambda path: api.simulate(task, path, size=size))

    return folder


@pytest.fixture(scope="session")
def quick():
    """Settings that make a method train in a moment."""

    def values(task, method):
        fields = get_task(task).method(method).settings.model_fields
        return {name: 25 for name in fields if name.endswith(("steps", "trees"))}

    return values


@pytest.fixture(scope="session")
def trained(made_once, simulated, quick):
    """A validated model of the simulated data. It is pickled, so that it is not one that was opened from a file."""

    @cache
    def model(task, method):
        def train(folder):
            fresh = api.train(task, simulated(task) / "train.csv", method, quick(task, method))
            (folder / "model.pickle").write_bytes(pickle.dumps(fresh))

        return pickle.loads((made_once(f"trained-{task}-{method}", train) / "model.pickle").read_bytes())

    return lambda task, method="auto": model(task, method)


@pytest.fixture
def navdiag(capsys):
    """Runs the command line, and returns its exit status, stdout and stderr."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            cli.main([str(argument) for argument in arguments])
        return (stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def read_rows():
    def read(path):
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read


class Disk:
    """A real file system of one megabyte."""

    def __init__(self, folder):
        self.folder = folder

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            (self.folder / "filler").write_bytes(bytes(2 << 20))

    def lock(self):
        subprocess.run(["mount", "-o", "remount,ro", self.folder], check=True)


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root")
    yield Disk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)
