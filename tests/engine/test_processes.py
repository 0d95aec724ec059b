import json
import subprocess
import sys
from pathlib import Path

import pytest

from engine.core.processes import OWN_PROCESS_OPTION, start_own_process
from engine.live.audio.process import HEADER

DEVICE_PROCESS = "engine.live.audio.process"
ROOT = Path(__file__).parents[2]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def devices_listed_by(process):
    with process:
        _, size, _ = HEADER.unpack(process.stdout.read(HEADER.size))
        return [entry["name"] for entry in json.loads(process.stdout.read(size))]


def test_another_engine_in_the_working_directory_is_not_run(sound_system, tmp_path):
    sound_system.plug("Sea")
    (tmp_path / "engine.py").write_text("raise SystemExit")
    assert devices_listed_by(start_own_process(DEVICE_PROCESS, cwd=tmp_path, **PIPES)) == ["Sea"]


def test_an_installed_program_runs_the_module_through_its_entry_script(sound_system, tmp_path, monkeypatch):
    sound_system.plug("Sea")
    program = tmp_path / "navdiag-gui"
    program.write_text(
        '#!/bin/sh\necho "$@" >"$0.log"\n'
        f'PYTHONPATH="$PYTHONPATH:{ROOT}" exec "{sys.executable}" "{ROOT}/packaging/launch.py" "$@"'
    )
    program.chmod(0o755)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(program))
    assert devices_listed_by(start_own_process(DEVICE_PROCESS, "more", **PIPES)) == ["Sea"]
    assert program.with_suffix(".log").read_text().split() == [OWN_PROCESS_OPTION, DEVICE_PROCESS, "more"]


def test_a_module_that_the_installers_could_not_run_is_refused():
    with pytest.raises(ValueError, match="OWN_PROCESSES"):
        start_own_process("engine.cli")
