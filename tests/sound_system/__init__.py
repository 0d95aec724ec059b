"""Sound devices with no hardware, for tests (the `sound_system` fixture) and for benchmarks.

sound = SoundSystem(folder)
os.environ.update(sound.environment)  # every process started from now on has the stand-in sounddevice
cable = sound.plug("Interface", inputs=32, rates_hz=[48_000], signal=samples)
cable.unplug()
cable.replug()
"""

import json
import os
from pathlib import Path

import numpy as np

STAND_IN = Path(__file__).parent / "stand_in"


class Cable:
    """One device. A stream ends within a block of its being unplugged."""

    def __init__(self, folder, description):
        self._folder, self._description = folder, description

    def _file(self, suffix):
        return self._folder / f"{self._description['key']}.{suffix}"

    def replug(self, name=None):
        """ALSA may give it another number, and so another `name`."""
        self._description["name"] = name or self._description["name"]
        self._file("part").write_text(json.dumps(self._description))
        self._file("part").replace(self._file("device"))

    def unplug(self):
        self._file("device").unlink()

    def overflow(self):
        """The driver reports, once, that it has dropped samples."""
        self._file("overflow").touch()

    @property
    def opened_by(self):
        """The id of each process that has recorded from it, in order."""
        log = self._file("opened")
        return [int(line) for line in log.read_text().split()] if log.exists() else []


class SoundSystem:
    def __init__(self, folder):
        self.folder, self._count = Path(folder), 0
        self.folder.mkdir(parents=True, exist_ok=True)

    @property
    def environment(self):
        folders = filter(None, [str(STAND_IN), os.environ.get("PYTHONPATH")])
        return {"STAND_IN_SOUND_SYSTEM": str(self.folder), "PYTHONPATH": os.pathsep.join(folders)}

    def plug(
        self, name, inputs=2, rates_hz=(48_000,), *, signal=None, mark=0, speed=1, host_api="ALSA", outputs=0
    ):
        """Add a device, whose default is the first of its rates. A name like "X (hw:1,0)" has one user at a time.

        Each stream plays `signal` (frames, inputs), or the .npy file of it, from its start and in a loop, at `speed`
        times real time. With no signal, input 1 counts the frames, and each other input holds its number plus `mark`.
        """
        self._count += 1
        key = f"{self._count:03}"
        if isinstance(signal, Path):
            (self.folder / f"{key}.npy").symlink_to(signal.resolve())
        elif signal is not None:
            np.save(self.folder / f"{key}.npy", np.asarray(signal, np.float32).reshape(len(signal), inputs))
        description = {"key": key, "name": name, "host_api": host_api, "inputs": inputs, "outputs": outputs}
        cable = Cable(self.folder, description | {"rates_hz": list(rates_hz), "mark": mark, "speed": speed})
        cable.replug()
        return cable

    def plug_loudspeaker(self):
        return self.plug("Loudspeaker", inputs=0, outputs=2)

    def remove_portaudio(self):
        (self.folder / "no-portaudio").touch()

    @property
    def played(self):
        """The samples and the rate of each sound that was played, in order."""
        sounds = [dict(np.load(path)) for path in sorted(self.folder.glob("played-*.npz"))]
        return [(sound["samples"], float(sound["rate_hz"])) for sound in sounds]
