"""The default vessel method: similarity of tonal lines and of timbre to stored passages."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings, setting
from engine.data.examples import Excerpt
from engine.evaluation.verdicts import Verdicts
from engine.learners.geometry import squared_distances, unit_rows
from engine.model.interfaces import HEALTHY, TrainingSet
from engine.pipelines.recordings.method import RecordingMethod
from engine.progress import Progress
from engine.tasks.vessel.features import AVERAGED, LINES, TIMBRE, LinesAndTimbre, line_frequencies_hz
from engine.tasks.vessel.roster import Roster
from engine.tasks.vessel.similarity import Matcher, as_stranger

FINE_LINES = 1210  # the whole residual is compared up to 1220 Hz, where machinery lines are densest
PEAK_FLOOR_DB = 2.0
# Timbre says as much of the hydrophone and the range as of the vessel, so it counts less.
WEIGHTS = np.array([1.0, 1.0, 0.6]) / 2.6
# Lines move with the engine's speed. A match at another speed costs as much similarity as the share it moved.
SPEEDS = np.linspace(-0.01, 0.01, 21)
TIMBRE_SHRINKAGE = 0.3
MOST_PASSAGES, PROBES = 4, 8  # stored for each class, and windows kept of each passage
# Strangers' best similarity, as seen on the vessels in docs/vessel.md. A few enrolled vessels cannot show it.
STRANGER_MEAN, STRANGER_SPREAD, PRIOR_VESSELS, DEVIATIONS = 0.18, 0.045, 4, 2.5
# Background must keep its timbre within so many dB, and show no lines much stronger than it had.
BACKGROUND_DB, BACKGROUND_GROWTH, BACKGROUND_MARGIN = 4.0, 1.5, 0.2
NOISE_LINES = 6.5  # what noise alone scores for new lines


class AutoSettings(Settings):
    band_hz: float = setting(
        4000,
        "Band",
        "The highest frequency heard, or half the lowest sample rate.",
        unit="Hz",
        low=200,
        high=48_000,
    )


@part("vessel.passage")
class Passage:
    """What is kept of one passage, which is all that a later enrolment needs of it."""

    label: int
    windows: int
    lines: np.ndarray
    peaks: np.ndarray
    timbre: np.ndarray
    scatter: np.ndarray  # the covariance of the timbre
    probes: np.ndarray  # a few whole rows of features

    @classmethod
    def of(cls, label: int, rows: np.ndarray) -> "Passage":
        probes = rows[np.unique(np.linspace(0, len(rows) - 1, PROBES).astype(int))]
        scatter = np.cov(rows[:, TIMBRE].T, bias=True).astype(np.float32)
        means = rows[:, LINES].mean(0), _peaks(rows[:, LINES]).mean(0), rows[:, TIMBRE].mean(0)
        return cls(label, len(rows), *means, scatter, probes)

    def merged(self, other: "Passage") -> "Passage":
        share = other.windows / (self.windows + other.windows)
        names = ("lines", "peaks", "timbre", "scatter")
        means = {name: (1 - share) * getattr(self, name) + share * getattr(other, name) for name in names}
        probes = np.vstack([self.probes[::2], other.probes[::2]])
        return replace(self, windows=self.windows + other.windows, probes=probes, **means)


@part("vessel.fusion", version=2)
class Fusion(Matcher):
    passages: tuple[Passage, ...]
    background: tuple[bool, ...]  # of each class
    threshold: float = 1.0
    roster: Roster | None = None

    def similarities(self, features: np.ndarray) -> np.ndarray:
        found = np.full((len(features), len(self.background)), -1, np.float32)
        for index, own in enumerate(self._by_speed(features).max(1).T):
            label = self._vessels[index].label
            found[:, label] = np.maximum(found[:, label], own)
        for passage in self.passages:
            if self.background[passage.label]:
                own = 1 - self.threshold + BACKGROUND_MARGIN * (1 - _background_gap(features, passage))
                found[:, passage.label] = np.maximum(found[:, passage.label], own)
        return found

    def embed(self, features: np.ndarray) -> np.ndarray:
        return self._embed(features[:, LINES], _peaks(features[:, LINES]), features[:, TIMBRE])

    def landmarks(self) -> tuple[np.ndarray, np.ndarray]:
        return self._embed(*_stacked(self.passages)), np.array([passage.label for passage in self.passages])

    def enrolled(self, examples: TrainingSet) -> "Fusion":
        added = [
            Passage.of(label, examples.features[(examples.labels == label) & (examples.groups == group)])
            for label, group in dict.fromkeys(
                zip(examples.labels.tolist(), examples.groups.tolist(), strict=True)
            )
        ]
        return self.with_passages(added, [role == HEALTHY for role in examples.roles])

    def with_passages(self, added: Sequence[Passage], background: Sequence[bool]) -> "Fusion":
        """`background` lists the present classes and then the new ones. A full class merges its nearest."""
        passages = list(self.passages)
        for new in added:
            own = [index for index, passage in enumerate(passages) if passage.label == new.label]
            if len(own) < MOST_PASSAGES:
                passages.append(new)
            else:
                nearest = max(own, key=lambda index: unit_rows(passages[index].lines) @ new.lines)
                passages[nearest] = passages[nearest].merged(new)
        return Fusion(tuple(passages), tuple(background))._calibrated()

    def without(self, label: int) -> "Fusion":
        kept = (
            replace(own, label=own.label - (own.label > label)) for own in self.passages if own.label != label
        )
        return Fusion(tuple(kept), self.background[:label] + self.background[label + 1 :])._calibrated()

    def closest_lines(self, row: np.ndarray, label: int) -> tuple[np.ndarray, float]:
        """The stored lines of a class that best fit one row, moved to its speed; and that change of speed."""
        if self.background[label]:
            return next(passage.lines for passage in self.passages if passage.label == label), 0.0
        fits = np.where(
            [passage.label == label for passage in self._vessels], self._by_speed(row[None])[0], -np.inf
        )
        speed, passage = np.unravel_index(fits.argmax(), fits.shape)
        return _at_speed(self._vessels[passage].lines[None], SPEEDS[speed])[0], float(SPEEDS[speed])

    def _calibrated(self) -> "Fusion":
        """Each vessel in turn is left out, and plays the stranger against the others."""
        labels = np.array([passage.label for passage in self._vessels])
        strangers, own = [], []
        for passage in self._vessels if len(set(labels)) > 1 else ():
            found = self._by_speed(passage.probes).max(1)
            strangers.append(np.median(found[:, labels != passage.label].max(1)))
            own.append(np.median(found[:, labels == passage.label].max(1)))
        needed = STRANGER_MEAN + DEVIATIONS * STRANGER_SPREAD
        if strangers:
            # Medians, because one ship enrolled under two names is no stranger to itself.
            centre, trust = np.median(strangers), len(set(labels)) / (len(set(labels)) + PRIOR_VESSELS)
            spread = max(1.4826 * np.median(np.abs(strangers - centre)), STRANGER_SPREAD)
            needed = max(
                needed,
                trust * min(centre + DEVIATIONS * spread, (centre + np.median(own)) / 2)
                + (1 - trust) * needed,
            )
        return replace(self, threshold=float(1 - needed))

    @cached_property
    def _vessels(self) -> list[Passage]:
        return [passage for passage in self.passages if not self.background[passage.label]]

    @cached_property
    def _timbre_space(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean timbre, and the map that whitens its scatter within a passage."""
        scatter = np.mean([passage.scatter for passage in self.passages], axis=0, dtype=float)
        sizes, axes = np.linalg.eigh(
            scatter + (TIMBRE_SHRINKAGE * scatter.diagonal().mean() + 1e-3) * np.eye(len(scatter))
        )
        # A flat spectrum joins the mean, so that a lone vessel's timbre still has a direction.
        centre = np.sum([passage.timbre for passage in self.passages], axis=0) / (len(self.passages) + 0.1)
        return centre, (axes / np.sqrt(sizes)).astype(np.float32)

    @cached_property
    def _templates(self) -> np.ndarray:
        lines, peaks, timbre = _stacked(self._vessels)
        return np.vstack(
            [self._embed(_at_speed(lines, speed), _at_speed(peaks, speed), timbre) for speed in SPEEDS]
        )

    def _embed(self, lines: np.ndarray, peaks: np.ndarray, timbre: np.ndarray) -> np.ndarray:
        """Rows whose dot product is the weighted sum of three cosine similarities."""
        centre, whitening = self._timbre_space
        views = (
            lines[:, :FINE_LINES],
            np.sqrt(peaks) - np.sqrt(peaks).mean(1, keepdims=True),
            (timbre - centre) @ whitening,
        )
        return np.hstack(
            [unit_rows(view) * np.float32(weight**0.5) for view, weight in zip(views, WEIGHTS, strict=True)]
        )

    def _by_speed(self, features: np.ndarray) -> np.ndarray:
        """Similarities (rows, speeds, vessels' passages)."""
        if not self._vessels:
            return np.empty((len(features), len(SPEEDS), 0), np.float32)
        found = (self.embed(features) @ self._templates.T).reshape(len(features), len(SPEEDS), -1)
        return found - np.abs(SPEEDS, dtype=np.float32)[:, None]


def _peaks(lines: np.ndarray) -> np.ndarray:
    """What stands above the floor, smoothed by about 0.7 Hz."""
    excess = np.pad(np.maximum(lines - PEAK_FLOOR_DB, 0), ((0, 0), (1, 1)))
    return 0.58 * excess[:, 1:-1] + 0.21 * (excess[:, :-2] + excess[:, 2:])


def _stacked(passages: Sequence[Passage]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lines, peaks, timbre = (
        np.array([getattr(own, name) for own in passages]) for name in ("lines", "peaks", "timbre")
    )
    return lines, peaks, timbre


def _at_speed(lines: np.ndarray, speed: float) -> np.ndarray:
    frequency_hz = line_frequencies_hz(lines.shape[1])
    position = np.clip(frequency_hz / (1 + speed) - frequency_hz[0], 0, len(frequency_hz) - 1.001)
    below, share = position.astype(int), (position % 1).astype(np.float32)
    return lines[:, below] * (1 - share) + lines[:, below + 1] * share


def _line_score(features: np.ndarray, known_lines: np.ndarray | float = 0.0) -> np.ndarray:
    """How far each row's strongest lines stand above the known ones."""
    strongest = np.sort(features[:, LINES] - known_lines, axis=1)[:, -8:].mean(1)
    return strongest * np.sqrt(features[:, AVERAGED])  # averaging lowers noise, and leaves a line standing


def _holds_on_any_sensor(features: np.ndarray, verdicts: Verdicts) -> np.ndarray:
    """A named vessel, or machinery lines of twice the score that noise reaches: no hydrophone's timbre makes those."""
    return ~verdicts.is_unknown | (_line_score(features) > 2 * NOISE_LINES)


def _background_gap(features: np.ndarray, passage: Passage) -> np.ndarray:
    """At most 1 where the sound has this background's timbre and no new lines."""

    def new_lines(rows: np.ndarray) -> np.ndarray:
        return _line_score(rows, np.maximum(passage.lines, 0))

    known = np.vstack([passage.timbre, passage.probes[:, TIMBRE]])
    distance_db = np.sqrt(squared_distances(features[:, TIMBRE], known).min(1) / known.shape[1])
    allowed = BACKGROUND_GROWTH * max(float(np.median(new_lines(passage.probes))), NOISE_LINES)
    return np.maximum(distance_db / BACKGROUND_DB, new_lines(features) / allowed)


def _front_end(settings: AutoSettings, signals: Sequence[Excerpt]) -> LinesAndTimbre:
    return LinesAndTimbre(max(200, min(settings.band_hz, *(signal.sample_rate_hz / 2 for signal in signals))))


def _fit(
    examples: TrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> Fusion:
    progress.update(0)
    return Fusion((), ()).enrolled(examples)


METHOD = RecordingMethod(
    "auto",
    "Matches tonal lines and timbre. Six seconds will do.",
    AutoSettings,
    _front_end,
    _fit,
    as_stranger=as_stranger,
    holds_on_any_sensor=_holds_on_any_sensor,
)
