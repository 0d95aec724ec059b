"""Naming a whole passage after the vessels that a model has enrolled."""

from contextlib import suppress

import numpy as np

from engine.data.examples import Example
from engine.dsp.spectrum import mel_edges_hz
from engine.errors import InputError
from engine.model.model import Model
from engine.pipelines.recordings.stream import windows_of
from engine.progress import Progress
from engine.tasks.vessel.auto.fusion import Fusion
from engine.tasks.vessel.auto.passage import Passage
from engine.tasks.vessel.contacts.likeness import Library
from engine.tasks.vessel.contacts.naming import Match
from engine.tasks.vessel.contacts.signature import SIGNATURE_HZ, Signature
from engine.tasks.vessel.contacts.slices import BAND_HZ
from engine.tasks.vessel.features import LOWEST_HZ, MEL_BANDS, USABLE_SHARE
from engine.tasks.vessel.hum import is_mains
from engine.tasks.vessel.matcher import Matcher


class Enrolled:
    """A model's vessels, or with None nobody."""

    def __init__(self, model: Model | None) -> None:
        self.model = model
        self.site_lines: np.ndarray | None = None  # a mask, as `Site` takes it
        self._library = Library()
        if model and isinstance(fusion := model.predictor, Fusion):
            self.site_lines = fusion.site_lines
            self._library = Library(
                [_signature_of(each, fusion, model.front_end.band_hz) for each in fusion.passages]
            )

    def matches(self, signature: Signature, sound: Example | None) -> list[Match]:
        """The best first. `auto` compares the whole passage's signature. Other methods listen to its `sound`."""
        if (model := self.model) is None:
            return []
        if isinstance(model.predictor, Fusion):
            margins = self._by_signature(model.predictor, signature)
        else:
            margins = _by_sound(model, sound)
        found = (
            Match(model.classes[code], float(margin), bool(model.healthy[code]))
            for code, margin in margins.items()
        )
        return sorted(found, key=lambda match: -match.margin)

    def _by_signature(self, fusion: Fusion, signature: Signature) -> dict[int, float]:
        margins = self._library.margins(signature, len(fusion.background))
        margins -= fusion.sharpness * fusion.added_strictness
        labels = np.array([passage.label for passage in fusion.passages])
        return {label: margins[labels == label].max() for label in set(labels.tolist())}


def _signature_of(passage: Passage, fusion: Fusion, band_hz: float) -> Signature:
    lines_db = passage.lines * ~fusion.site_lines
    edges_hz = mel_edges_hz(LOWEST_HZ, band_hz, MEL_BANDS)
    return Signature(
        np.pad(lines_db, (0, len(SIGNATURE_HZ) - len(lines_db))) * ~is_mains(SIGNATURE_HZ),
        np.interp(BAND_HZ, (edges_hz[:-1] + edges_hz[1:]) / 2, passage.timbre),
        (USABLE_SHARE * band_hz >= BAND_HZ).astype(np.float32),
    )


def _by_sound(model: Model, sound: Example | None) -> dict[int, float]:
    """Nothing, if the sound has gone or does not suit the model."""
    matcher = model.classifier
    assert isinstance(matcher, Matcher)
    with suppress(InputError):
        if sound and len(features := windows_of(model.front_end, sound, Progress()).features):
            similarities = matcher.similarities(features).mean(axis=0)
            return dict(enumerate(matcher.sharpness * (similarities - (1 - matcher.threshold))))
    return {}
