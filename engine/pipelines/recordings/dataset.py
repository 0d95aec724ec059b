"""Labelled examples made ready for training: classes, groups, and features computed once."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.core.files import quick_digest
from engine.core.threads import in_parallel
from engine.data.discovery import with_one_spelling
from engine.data.examples import Example, Excerpt
from engine.data.names import match_key
from engine.errors import InputError
from engine.evaluation.verdicts import UNKNOWN
from engine.messages import Message
from engine.model.interfaces import FrontEnd, TrainingSet
from engine.model.roles import ordered_classes
from engine.model.task import Task
from engine.pipelines.recordings.likeness import end_spectra, same_recordings
from engine.pipelines.recordings.stream import Windows, windows_of
from engine.progress import Progress


class Dataset:
    """The examples that have a label to learn. `labels`, `signals`, `digests` and `groups` have an entry for each.

    `roles` maps labels to the roles that the user gave them.
    """

    def __init__(
        self, task: Task, examples: Sequence[Example], roles: Mapping[str, str], progress: Progress
    ) -> None:
        self.task = task
        self.examples = with_one_spelling(learnable(examples))
        self.skipped = len(examples) - len(self.examples)  # for having no label to learn
        if not self.examples:
            _refuse_unlabelled(examples)
        self.examples = _of_one_kind(task, self.examples)
        self.classes, self.roles = ordered_classes(
            task,
            list({str(example.label) for example in self.examples}),
            roles,
            unlabelled=sum(not example.label for example in examples),
        )
        self.labels = np.array([self.classes.index(str(example.label)) for example in self.examples])
        self.signals: list[Excerpt] = []
        self._end_spectra: dict[int, np.ndarray] = {}  # of the examples that could be pieces of another
        for index, (example, _) in enumerate(progress.each(self.examples)):
            signal = example.open()
            self.signals.append(_reopening(example, signal))
            if not (example.group or example.simulated) and (spectra := end_spectra(signal)) is not None:
                self._end_spectra[index] = spectra
        self.digests = [quick_digest(example.path) for example in self.examples]
        self.groups = _group_numbers(self.examples, self.digests)
        self._windows: dict[tuple[FrontEnd, Example], Windows] = {}

    @property
    def simulated(self) -> bool:
        return any(example.simulated for example in self.examples)

    @cached_property
    def validation_groups(self) -> np.ndarray:
        """The groups, with those joined whose files seem to be pieces of one recording."""
        comparable: dict[tuple[int, float, int], list[int]] = defaultdict(list)
        for index, spectra in self._end_spectra.items():
            comparable[self.labels[index], self.signals[index].sample_rate_hz, spectra.size].append(index)
        groups = self.groups.copy()
        for members in (indices for indices in comparable.values() if len(indices) > 1):
            firsts = same_recordings([self._end_spectra[index] for index in members])
            for index, first in zip(members, firsts, strict=True):
                groups[groups == groups[index]] = groups[members[first]]
        return groups

    @property
    def grouping_notes(self) -> list[str]:
        """What a score must say if the files' groups were not stated."""
        notes: list[str] = []
        before, after = (len(np.unique(groups)) for groups in (self.groups, self.validation_groups))
        if after < before:
            notes.append(
                Message(
                    "Some files cannot be told apart, like pieces of one recording, so {files} count as {groups}.",
                    files=before,
                    groups=after,
                )
            )
        unstated = {
            digest
            for digest, example in zip(self.digests, self.examples, strict=True)
            if not (example.group or example.simulated)
        }
        if len(unstated) > len(self.classes):
            notes.append(
                Message(
                    "No groups were given. If files come from the same recording or machine, this score is too "
                    "high: give them one group."
                )
            )
        return notes

    @property
    def channel_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(signal.channel.name for signal in self.signals))

    @property
    def is_complex(self) -> bool:
        """Either all the signals are, or none is."""
        return self.signals[0].channel.is_complex

    @property
    def group_counts(self) -> tuple[int, ...]:
        """How many groups each class has."""
        return tuple(len(np.unique(self.groups[self.labels == code])) for code in range(len(self.classes)))

    @property
    def fingerprint(self) -> str:
        """A digest of the files, channels, spans, labels and contexts, which is the same for the same data."""
        entries = [
            (digest, signal.channel.name, signal.start, signal.stop, example.label, signal.context.given())
            for digest, signal, example in zip(self.digests, self.signals, self.examples, strict=True)
        ]
        return hashlib.sha256(repr(entries).encode()).hexdigest()

    def windows(self, front_end: FrontEnd, examples: Sequence[Example], progress: Progress) -> list[Windows]:
        """Each example's windows. They are computed on all cores, and only once for each front end."""
        missing = [
            example for example in dict.fromkeys(examples) if (front_end, example) not in self._windows
        ]
        results = in_parallel(lambda example: windows_of(front_end, example, progress.silent()), missing)
        for done, (example, windows) in enumerate(zip(missing, results, strict=True), 1):
            if not np.isfinite(windows.features).any(1).all():
                raise InputError(
                    Message("The samples are too large to analyse. Check the file."), example.path
                )
            self._windows[front_end, example] = windows
            progress.update(done / len(missing))
        return [self._windows[front_end, example] for example in examples]

    def live_windows(self, front_end: FrontEnd, progress: Progress) -> list[Windows]:
        """Of every example, each of which must hold some signal."""
        all_windows = self.windows(front_end, self.examples, progress)
        for example, windows in zip(self.examples, all_windows, strict=True):
            if not windows.with_signal.any():
                reason = Message("There is no signal to learn from: it is flat, silent or blank.")
                raise InputError(reason, example.path)
        return all_windows

    def training_set(self, windows: Sequence[Windows], sources: Sequence[int]) -> TrainingSet:
        """From the windows of examples, or of blocks of them, and the index of each one's example."""
        rows = np.repeat(sources, [len(block.features) for block in windows])
        return TrainingSet(
            Windows.joined(windows).features, self.labels[rows], self.groups[rows], rows, self.roles
        )


def learnable(examples: Sequence[Example]) -> list[Example]:
    """Those that have a label other than `unknown`."""
    return [
        example for example in examples if example.label and match_key(example.label) not in ("", UNKNOWN)
    ]


def _of_one_kind(task: Task, examples: Sequence[Example]) -> list[Example]:
    """All complex, if the task and every example allow that. Otherwise all real, with I standing for I/Q."""
    wholes = []
    for example in examples if task.takes_complex else ():
        whole = example.for_one_channel(joins_iq=True)
        if not whole.open().channel.is_complex:
            break
        wholes.append(whole)
    if len(wholes) == len(examples):
        return wholes
    return [example.for_one_channel(joins_iq=False) for example in examples]


def _refuse_unlabelled(examples: Sequence[Example]) -> None:
    for example in examples[:1]:
        example.open()  # a file that cannot be read is the first thing to mend
    raise InputError(
        Message(
            "None of the recordings has a label to learn. Give labels (a manifest's label column, or a "
            "subfolder for each), or learn them all as normal."
        ),
        option="--label normal",
    )


def _reopening(example: Example, signal: Excerpt) -> Excerpt:
    """The signal, opened anew for each read, so that thousands of files are not held in memory."""

    def read(start: int, stop: int) -> np.ndarray:
        return example.open().channel.read(start, stop)

    return replace(signal, channel=replace(signal.channel, read=read, parts=()))


def _group_numbers(examples: Sequence[Example], digests: Sequence[str]) -> np.ndarray:
    """Each example's group number. A file with no stated group is a group, together with any copies of it."""
    keys = [example.group or digest for example, digest in zip(examples, digests, strict=True)]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.array([numbers[key] for key in keys])
