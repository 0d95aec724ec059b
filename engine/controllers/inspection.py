"""Everything that the window shows of one recording."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from engine import api
from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.condition.finding import Finding
from engine.condition.limit import Levels
from engine.controllers.answer import Answer, condition_answer
from engine.controllers.conditions import AssessedRecording
from engine.controllers.measurements_grid import narrow_measurements_grid
from engine.core.files import quick_digest
from engine.data.examples import Example
from engine.figures.signals import ChannelView
from engine.figures.types import Evidence, Figure, Grid, details_grid
from engine.messages import Message, facts, sentences
from engine.model.model import Model
from engine.model.task import Task
from engine.pipelines.recordings.assessing import measure_channels
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.progress import Progress

ASSESSING_SHARE = 0.8  # of the progress bar


@dataclass(frozen=True)
class HeldOut:
    """A diagnosis from validation, by a model that had not seen this example."""

    diagnosis: Diagnosis
    digests: Sequence[str]  # the file had one of these when the model was trained


@dataclass(frozen=True)
class Inspection:
    assessed: AssessedRecording
    row: Assessment  # of the channel on show
    diagnosis: Diagnosis | None  # the model's, if it is of that channel
    evidence: (
        Evidence  # the task's account of that diagnosis, or of a signal that its instrument does not draw
    )
    answer: Answer
    is_held_out: bool
    was_replaced: bool  # an earlier answer was of other contents, and has been made anew
    has_pass_or_fail: bool = False

    def figures_for(self, finding: Finding | None) -> tuple[Figure, ...]:
        """Its own first, and then the others of the whole channel."""
        by_title: dict[str, Figure] = {}
        for figure in (*(finding.figures if finding else ()), *self.row.figures, *self.evidence.figures):
            by_title.setdefault(figure.title, figure)
        return tuple(by_title.values())

    @property
    def tables(self) -> tuple[Grid, ...]:
        """Any table of pass or fail, the measurements beside their limits, and any details of the evidence."""
        details = details_grid(self.row.account or self.evidence, Message("Details"))
        tables = [narrow_measurements_grid(self.row)]
        if details.rows:  # bare levels say less than these
            tables.insert(1 if self.row.limits or self.row.figures else 0, details)
        if self.has_pass_or_fail and wording.tested_limits(self.row):
            # A table of passes must not stand in front of what a baseline or a model has found.
            tested = {limit.key for limit in wording.tested_limits(self.row)}
            leads = tested.issuperset(self.row.condition.keys[:1])
            tables.insert(0 if leads else 1, wording.pass_or_fail_grid(self.row))
        return tuple(tables)


@dataclass(frozen=True)
class Inspector:
    """What a controller holds that bears on one recording, as it was when the job was made."""

    task: Task
    model: Model | None
    limits: Mapping[str, Levels]
    earlier: AssessedRecording | None  # from the batch, and so without figures
    held_out: HeldOut | None
    judged: Assessment | None = None  # what an asset's history says of this channel

    def inspect(
        self,
        example: Example,
        channel: str | None,
        show_signal: Callable[[ChannelView], None],
        progress: Progress,
    ) -> Inspection:
        """Of this `channel`, or with None of the worst.

        `show_signal` gets a channel as soon as the file is open, and then the worst one if that is another.
        """

        def show(name: str | None) -> str:
            named = example.edited(channel=name) if name else example
            excerpt = named.for_one_channel(joins_iq=self.task.takes_complex).open()
            show_signal(ChannelView(excerpt.channel, excerpt.sample_rate_hz))
            return excerpt.channel.name

        was_replaced = self._was_replaced(example)
        current = replace(self, earlier=None, held_out=None) if was_replaced else self
        shown = show(channel or (current.earlier.worst.channel if current.earlier else None))
        assessed = current._assess(example, progress.portion(0, ASSESSING_SHARE))
        row = next((row for row in assessed.rows if row.channel == channel), assessed.worst)
        if row.channel != shown:
            show(row.channel)
        diagnosis, evidence = current._account_of(assessed, row, progress.portion(ASSESSING_SHARE, 1))
        subject = facts(*current._facts_about(assessed, row, diagnosis))
        answer = current._answer(row, diagnosis, evidence, subject)
        return Inspection(
            assessed,
            row,
            diagnosis,
            evidence,
            answer,
            bool(current.held_out),
            was_replaced,
            self.task.has_pass_or_fail,
        )

    def _was_replaced(self, example: Example) -> bool:
        if self.held_out:
            return quick_digest(example.path) not in self.held_out.digests
        return self.earlier is not None and not self.earlier.revision.is_current()

    def _assess(self, example: Example, progress: Progress) -> AssessedRecording:
        """A model that has judged the recording already is not run again."""
        name, limits = self.task.name, self.limits
        if self.judged:
            anew = api.assess_one(name, example, self.model, limits=limits, progress=progress)
            row = replace(_with_figures(self.judged, anew.worst), episodes=anew.worst.episodes, proposals=())
            return replace(anew, rows=(replace(row, channel=anew.worst.channel),))
        if self.model and self.held_out:
            return api.assess_held_out(self.model, self.held_out.diagnosis, limits=limits, progress=progress)
        if self.model and self.earlier:
            limits_given = api.user_limits(name, limits)
            anew_rows = measure_channels(self.task, self.model, example, limits_given, progress).rows
            measured = {row.channel: row for row in anew_rows}
            rows = tuple(_with_figures(row, measured.get(row.channel, row)) for row in self.earlier.rows)
            return replace(self.earlier, rows=rows)
        return api.assess_one(name, example, self.model, limits=limits, progress=progress)

    def _account_of(
        self, assessed: AssessedRecording, row: Assessment, progress: Progress
    ) -> tuple[Diagnosis | None, Evidence]:
        """The model's diagnosis of the row's channel, and the task's evidence for it."""
        example, diagnosis, name = assessed.source, assessed.diagnosis, self.task.name
        if len(assessed.rows) > 1 or assessed.not_judged:
            example = example.edited(channel=row.channel)
        if diagnosis and diagnosis.channel != row.channel:
            diagnosis = None
        if row.figures and not diagnosis:
            return None, row.account or Evidence("")
        model = self.model if diagnosis and not self.held_out else None
        try:
            return api.explain(name, example, model, diagnosis=diagnosis, progress=progress)
        except api.InputError as error:  # such as a snapshot that is too short, whose levels still hold
            return diagnosis, Evidence(error.reason)

    def _answer(
        self, row: Assessment, diagnosis: Diagnosis | None, evidence: Evidence, subject: str
    ) -> Answer:
        condition, model = row.condition, self.model
        answer = condition_answer(condition, subject)
        # A measurement's finding speaks for itself, and a classifier's account of health would contradict it.
        is_of_a_measurement = any(key in row.values for key in condition.keys[:1])
        has_figures = row.figures or any(finding.figures for finding in condition.findings[:1])
        if (row.account and not is_of_a_measurement) or not has_figures:
            answer = replace(answer, reason=sentences(evidence.summary, answer.reason))
        if not (model and diagnosis and diagnosis.prediction in model.classes):
            return answer
        verdict, confidence = diagnosis.prediction, float(diagnosis.overall.confidence[0])
        if model.is_healthy(verdict) and not condition.findings:
            return replace(answer, headline=verdict, confidence=confidence)
        is_the_finding = condition.keys == (model.roles[model.classes.index(verdict)] or verdict,)
        return replace(answer, confidence=confidence) if is_the_finding else answer

    def _facts_about(
        self, assessed: AssessedRecording, row: Assessment, diagnosis: Diagnosis | None
    ) -> list[str]:
        example, model = assessed.source, self.model
        stated = [example.name]
        if len(assessed.rows) > 1 or assessed.not_judged:
            stated = [Message("{name}, channel {channel}", name=example.name, channel=row.channel)]
        if row.state.severity() < (worst := assessed.worst).state.severity():
            stated.append(
                Message(
                    "channel {channel} is worse: {state}",
                    channel=worst.channel,
                    state=wording.state_text(worst.state),
                )
            )
        if example.simulated:
            stated.append(Message("simulated"))
        elif model and model.simulated:
            stated.append(Message("model trained on simulated data"))
        if example.label:
            stated.append(Message("labelled {label}", label=example.label))
        if self.held_out:
            stated.append(Message("verdict from validation, with this recording held out"))
        elif model and quick_digest(example.path) in model.digests:
            stated.append(Message("the model was trained on this same recording"))
        if diagnosis and len(diagnosis.shares) > 1:
            stated.append(diagnosis.shares_text)
        return stated


def _with_figures(row: Assessment, measured: Assessment) -> Assessment:
    figures = {finding.key: finding.figures for finding in measured.condition.findings}
    findings = tuple(replace(each, figures=figures.get(each.key, ())) for each in row.condition.findings)
    return replace(
        row,
        condition=replace(row.condition, findings=findings),
        figures=measured.figures,
        account=measured.account,
    )
