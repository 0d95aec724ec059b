"""What the log keeps when recordings are analysed again in other ways, and when names are corrected."""

import soundfile

from engine import api
from tests.simulated_sea import RATE_HZ, watch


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
