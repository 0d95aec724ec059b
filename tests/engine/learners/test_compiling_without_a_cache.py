"""numba keeps machine code beside the source, or else in the home folder. Neither may be writable."""

import runpy

import numba
import pytest

SOURCE = "from engine.learners.compiled import kernel\n@kernel\ndef doubled(x):\n    return 2 * x\n"


@pytest.fixture
def install(monkeypatch):
    """Puts a module in a folder that is the home folder too."""

    def write(folder):
        monkeypatch.setattr(numba.config, "CACHE_DIR", "")
        for name in ("HOME", "XDG_CACHE_HOME"):
            monkeypatch.setenv(name, str(folder))
        (folder / "module.py").write_text(SOURCE)
        return lambda: runpy.run_path(str(folder / "module.py"))["doubled"]

    return write


@pytest.mark.parametrize("spoil", ["lock", "fill"])
def test_a_kernel_runs_although_it_cannot_be_cached(disk, install, spoil):
    load = install(disk.folder)
    getattr(disk, spoil)()
    assert load()(21) == 42


def test_a_kernel_is_cached_where_it_can_be(install, tmp_path):
    assert install(tmp_path)()(21) == 42
    assert list(tmp_path.glob("__pycache__/*.nbc"))
