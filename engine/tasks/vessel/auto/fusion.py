"""How `auto` matches a window with stored passages, and how it sets its threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from engine.core.parts import part
from engine.learners.geometry import unit_rows
from engine.model.interfaces import HEALTHY, TrainingSet
from engine.tasks.vessel.auto.passage import Passage
from engine.tasks.vessel.auto.rules import LEAST_ROUGHNESS, Rules
from engine.tasks.vessel.auto.site import roughness, site_lines_of
from engine.tasks.vessel.features import PAST_WINDOWS, Features, line_frequencies_hz
from engine.tasks.vessel.matcher import Matcher

MOST_PASSAGES = 4  # stored for each class
LEAST_TIMBRE_VARIANCE = 1e-3  # in dB²; keeps the whitening finite for a passage of one window
MAD_TO_DEVIATION = 1.4826  # a Gaussian's standard deviation over its median absolute deviation


@dataclass(frozen=True, eq=False)
class MatchedLines:
    """The stored lines of a class that best fit a window."""

    lines_db: np.ndarray  # moved to the window's speed
    speed_change: float  # as a share


@part("vessel.fusion", version=4)
class Fusion(Matcher):
    """A class is as similar to a window as the best of its passages, at the best of the speeds."""

    passages: tuple[Passage, ...]
    background: tuple[bool, ...]  # of each class, whether it is background and not a vessel
    rules: Rules = Rules()  # stored since version 3
    # A mask of the lines that were always there where contacts were enrolled from. Stored since version 4.
    noted_site_lines: np.ndarray | None = None

    @property
    def sharpness(self) -> float:
        return self.rules.sharpness

    def similarities(self, features: np.ndarray) -> np.ndarray:
        by_class = np.full((len(features), len(self.background)), -1, np.float32)
        for passage, similarity in zip(self._vessels, self._by_speed(features).max(1).T, strict=True):
            by_class[:, passage.label] = np.maximum(by_class[:, passage.label], similarity)
        is_smooth = roughness(Features.of(features), self.site_lines, self.rules) < self.rules.least_roughness
        by_class[is_smooth] -= self.rules.smooth_penalty * by_class[is_smooth].clip(0)
        for passage in self.passages:
            if self.background[passage.label]:
                # Background has no lines to match, so it is placed just above or below the threshold.
                unlike = passage.unlike_background(Features.of(features), self.rules)
                similarity = 1 - self.threshold + self.rules.background_margin * (1 - unlike)
                by_class[:, passage.label] = np.maximum(by_class[:, passage.label], similarity)
        return by_class

    def embed(self, features: np.ndarray) -> np.ndarray:
        columns = Features.of(features)
        return self._embed(columns.lines_db, self.rules.peaks(columns.lines_db), columns.timbre_db)

    def landmarks(self) -> tuple[np.ndarray, np.ndarray]:
        return self._embed(*_stacked(self.passages)), np.array([passage.label for passage in self.passages])

    def enrolled(self, examples: TrainingSet) -> Self:
        """Each group of each class becomes one passage."""
        added = []
        for label, group in dict.fromkeys(
            zip(examples.labels.tolist(), examples.groups.tolist(), strict=True)
        ):
            rows = examples.features[(examples.labels == label) & (examples.groups == group)]
            added.append(Passage.of(label, rows, self.rules))
        return self.with_passages(added, [role == HEALTHY for role in examples.roles])

    def with_passages(self, added: Sequence[Passage], background: Sequence[bool]) -> Self:
        """With more passages. In a class that is full, a new one is merged with the one most like it.

        `background` lists the present classes and then the new ones.
        """
        passages = list(self.passages)
        for new in added:
            of_class = [index for index, passage in enumerate(passages) if passage.label == new.label]
            if len(of_class) < MOST_PASSAGES:
                passages.append(new)
            else:
                nearest = max(of_class, key=lambda index: unit_rows(passages[index].lines) @ new.lines)
                passages[nearest] = passages[nearest].merged(new)
        return replace(self, passages=tuple(passages), background=tuple(background))._calibrated()

    def without(self, label: int) -> Self:
        passages = tuple(
            replace(passage, label=passage.label - 1) if passage.label > label else passage
            for passage in self.passages
            if passage.label != label
        )
        background = self.background[:label] + self.background[label + 1 :]
        return replace(self, passages=passages, background=background)._calibrated()

    def closest_lines(self, row: np.ndarray, label: int) -> MatchedLines:
        """Those of the class `label` for one row of features."""
        if self.background[label]:
            return MatchedLines(
                next(passage.lines for passage in self.passages if passage.label == label), 0.0
            )
        is_of_class = [passage.label == label for passage in self._vessels]
        similarities = np.where(is_of_class, self._by_speed(row[None])[0], -np.inf)
        speed_index, passage_index = np.unravel_index(similarities.argmax(), similarities.shape)
        speed = self.rules.speeds[speed_index]
        return MatchedLines(_at_speed(self._vessels[passage_index].lines[None], speed)[0], float(speed))

    @cached_property
    def site_lines(self) -> np.ndarray:
        """A mask over the lines, of those that the background shows, or that most vessels have in common."""
        shown = site_lines_of(self.passages, self.background, self.rules)
        return shown if self.noted_site_lines is None else shown | self.noted_site_lines

    def with_site_lines(self, lines: np.ndarray) -> Self:
        """`lines` is a mask of some that are known to be a site's, and that a passage may have been enrolled with."""
        count = len(self.site_lines)
        noted = np.pad(lines[:count], (0, max(0, count - len(lines))))
        if not noted.any():
            return self
        if self.noted_site_lines is not None:
            noted |= self.noted_site_lines
        rules = replace(self.rules, discounts_site=True, least_roughness=LEAST_ROUGHNESS)
        return replace(self, noted_site_lines=noted, rules=rules)._calibrated()

    @property
    def added_strictness(self) -> float:
        """How much more similarity a user has asked for, by moving the threshold, than calibration would."""
        return 1 - self.threshold - self._similarity_needed

    @cached_property
    def _counted_lines(self) -> np.ndarray:
        """A mask."""
        return ~(self.site_lines & self.rules.discounts_site)

    def _calibrated(self) -> Self:
        return replace(self, threshold=float(1 - self._similarity_needed))

    @cached_property
    def _similarity_needed(self) -> float:
        """What a window needs to be named: more than strangers reach.

        Each vessel in turn plays the stranger against the others. What that shows is trusted more the more
        vessels there are, and it can only raise the figure that the rules expect.
        """
        rules, labels = self.rules, np.array([passage.label for passage in self._vessels])
        expected = rules.stranger_mean + rules.stranger_deviations * rules.stranger_spread
        vessel_count = len(set(labels))
        if vessel_count < 2:
            return expected
        to_others, to_itself = [], []
        for passage in self._vessels:
            similarities = self._by_speed(passage.probes).max(1)
            to_others.append(np.median(similarities[:, labels != passage.label].max(1)))
            to_itself.append(np.median(similarities[:, labels == passage.label].max(1)))
        # Medians, because one ship enrolled under two names is no stranger to itself.
        centre = np.median(to_others)
        spread = max(MAD_TO_DEVIATION * np.median(np.abs(to_others - centre)), rules.stranger_spread)
        halfway_to_itself = (centre + np.median(to_itself)) / 2
        observed = min(centre + rules.stranger_deviations * spread, halfway_to_itself)
        trust = vessel_count / (vessel_count + rules.prior_vessels)
        return max(expected, trust * observed + (1 - trust) * expected)

    @cached_property
    def _vessels(self) -> list[Passage]:
        """The passages that are not background."""
        return [passage for passage in self.passages if not self.background[passage.label]]

    @cached_property
    def _timbre_space(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean timbre, and the matrix that whitens its scatter within a passage."""
        scatter = np.mean([passage.scatter for passage in self.passages], axis=0, dtype=float)
        added_variance = self.rules.timbre_shrinkage * scatter.diagonal().mean() + LEAST_TIMBRE_VARIANCE
        variances, axes = np.linalg.eigh(scatter + added_variance * np.eye(len(scatter)))
        total = np.sum([passage.timbre for passage in self.passages], axis=0)
        centre = total / (len(self.passages) + self.rules.flat_timbre_weight)
        return centre, (axes / np.sqrt(variances)).astype(np.float32)

    @cached_property
    def _templates(self) -> np.ndarray:
        """The embedding of every vessel's passage at every speed, one speed after another."""
        lines, peaks, timbre = _stacked(self._vessels)
        lines, peaks = lines * self._counted_lines, peaks * self._counted_lines
        return np.vstack(
            [
                self._embed(_at_speed(lines, speed), _at_speed(peaks, speed), timbre)
                for speed in self.rules.speeds
            ]
        )

    @cached_property
    def _common(self) -> np.ndarray:
        """The part of the embedding that all vessels share. A few vessels show it only in part."""
        rules, count = self.rules, len({passage.label for passage in self._vessels})
        if count < rules.site_vessels:
            return np.zeros(1, np.float32)
        trust = count / (count + rules.prior_vessels)
        return np.float32(rules.common_share * trust) * self._views(*_stacked(self._vessels)).mean(0)

    def _embed(self, lines: np.ndarray, peaks: np.ndarray, timbre: np.ndarray) -> np.ndarray:
        """Rows whose dot product is their similarity."""
        views = self._views(lines, peaks, timbre)
        return unit_rows(views - self._common) if self._common.any() else views

    def _views(self, lines: np.ndarray, peaks: np.ndarray, timbre: np.ndarray) -> np.ndarray:
        """Rows whose dot product is the weighted mean of three cosine similarities."""
        rules, counted, (centre, whitening) = self.rules, self._counted_lines, self._timbre_space
        root_peaks = np.sqrt(peaks)  # so that one tall peak does not outweigh many others
        weighted_views = (
            (rules.lines_weight, (lines * counted)[:, : rules.fine_lines]),
            (rules.peaks_weight, (root_peaks - root_peaks[:, counted].mean(1, keepdims=True)) * counted),
            (rules.timbre_weight, (timbre - centre) @ whitening),
        )
        total = sum(weight for weight, _ in weighted_views)
        return np.hstack(
            [unit_rows(view) * np.float32((weight / total) ** 0.5) for weight, view in weighted_views]
        )

    def _by_speed(self, features: np.ndarray) -> np.ndarray:
        """Similarities (rows, speeds, vessels' passages)."""
        speeds = self.rules.speeds
        if not self._vessels:
            return np.empty((len(features), len(speeds), 0), np.float32)
        similarities = (self.embed(features) @ self._templates.T).reshape(len(features), len(speeds), -1)
        similarities -= self.rules.speed_cost * np.abs(speeds, dtype=np.float32)[:, None]
        gain = (PAST_WINDOWS / Features.of(features).averaged) ** self.rules.averaging_power
        return np.minimum(similarities * gain[:, None, None], 1)


def _stacked(passages: Sequence[Passage]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their lines, peaks and timbre, with a row for each passage."""
    return (
        np.array([passage.lines for passage in passages]),
        np.array([passage.peaks for passage in passages]),
        np.array([passage.timbre for passage in passages]),
    )


def _at_speed(lines: np.ndarray, speed: float) -> np.ndarray:
    """Rows of lines as they would lie with the engine faster by the share `speed`, by linear interpolation."""
    frequency_hz = line_frequencies_hz(lines.shape[1])
    last_position = len(frequency_hz) - 1.001  # just short of the last bin, so that one lies above it
    position = np.clip(frequency_hz / (1 + speed) - frequency_hz[0], 0, last_position)
    below, share = position.astype(int), (position % 1).astype(np.float32)
    return lines[:, below] * (1 - share) + lines[:, below + 1] * share
