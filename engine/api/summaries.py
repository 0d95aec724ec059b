"""Results as the commands print them: lines of text and tables, in the order in which to read them."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.api.inspecting import Inspection
from engine.api.machines import profiles
from engine.api.reporting import Export
from engine.core.settings import Settings
from engine.evaluation.metrics import Evaluation
from engine.evaluation.open_set import OpenSet
from engine.evaluation.trial import Trial
from engine.figures import scores
from engine.figures.types import Grid, details_grid
from engine.messages import Message, sentences
from engine.model.model import Model
from engine.model.task import TaskKind
from engine.pipelines.recordings.results import results_grid
from engine.tasks.registry import get_task

Summary = list[str | Grid]
MOST_LISTED_NUMBERS = 12  # of those that a file states; `--json` has them all
MOST_LISTED_RECORDINGS = 50  # beyond a screenful, the verdicts are only counted


def info_summary(contents: Mapping[str, Any]) -> Summary:
    """A file's size, how it was read, and its channels or columns.

    Args:
        contents: What `info` returned.
    """
    if contents["kind"] == "table":
        headline = Message.counted("A table of {count:,} row", "A table of {count:,} rows", contents["rows"])
        columns = contents["columns"]
        grid = Grid(
            Message.counted("{count:,} column", "{count:,} columns", len(columns)),
            (Message("Column"), Message("Type"), Message("Missing"), Message("Mean")),
            tuple((column["name"], column["type"], column["missing"], column["mean"]) for column in columns),
        )
    else:
        headline = _recording_headline(contents["frames"], contents["sample_rate_hz"])
        channels = contents["channels"]
        grid = Grid(
            Message.counted("{count:,} channel", "{count:,} channels", len(channels)),
            (Message("Channel"), Message("Unit"), Message("Frames"), Message("RMS")),
            tuple(
                (channel["name"], channel["unit"], channel["frames"], channel["rms"]) for channel in channels
            ),
        )
    lines: list[str] = [headline]
    lines += map(_complex_channel_text, contents.get("complex_channels", ()))
    if choices := [f"{key}={value}" for key, value in contents["read_as"].items()]:
        lines.append(Message("Read as: {choices}", choices=choices))
    if started_at := contents.get("started_at"):
        lines.append(Message("The file says that it begins at {time}.", time=started_at))
    if numbers := [f"{name}={value:g}" for name, value in contents.get("stated_numbers", {}).items()]:
        lines.append(Message("It also states: {numbers}", numbers=numbers[:MOST_LISTED_NUMBERS]))
    return [*lines, grid]


def _complex_channel_text(channel: Mapping[str, Any]) -> str:
    in_phase, quadrature = channel["parts"]
    text = Message(
        "Channels {i} and {q} are one complex signal, {name}.", i=in_phase, q=quadrature, name=channel["name"]
    )
    if not channel["centre_hz"]:
        return text
    return sentences(
        text, Message("Its centre frequency is {centre_hz:,.12g} Hz.", centre_hz=channel["centre_hz"])
    )


def _recording_headline(frames: int, rate_hz: float | None) -> Message:
    if not rate_hz:
        return Message.counted(
            "A recording of {count:,} frame with no sample rate",
            "A recording of {count:,} frames with no sample rate",
            frames,
        )
    return Message.counted(
        "A recording of {count:,} frame at {rate_hz:,.10g} Hz, {duration_s:.6g} s",
        "A recording of {count:,} frames at {rate_hz:,.10g} Hz, {duration_s:.6g} s",
        frames,
        rate_hz=rate_hz,
        duration_s=frames / rate_hz,
    )


def roles_summary(model: Model) -> Summary:
    """Which labels raise no alarm, which is the first thing to check after training. Empty for a forecast.

    Args:
        model: What `train` or `load_model` returned.
    """
    task = get_task(model.task)
    if task.kind is TaskKind.FORECAST:
        return []
    titles = {role.name: role.title for role in task.roles}
    rows = tuple(
        (
            label,
            titles[role] if role else Message("None"),
            Message("raises no alarm") if model.is_healthy(label) else Message("raises an alarm"),
        )
        for label, role in zip(model.classes, model.roles, strict=True)
    )
    headings = (Message("Label"), Message("Role"), Message("When it is found"))
    return [Grid(Message("What each label means"), headings, rows)]


def evaluation_summary(evaluation: Evaluation) -> Summary:
    """The scores, the conditions under which they hold, and the confusion matrix or the errors.

    Args:
        evaluation: What `evaluate` returned, or a model's `validation`.
    """
    summary: Summary = [scores.headline(evaluation), scores.conditions(evaluation)]
    if evaluation.measures:
        summary.append(scores.measures_text(evaluation))
    if evaluation.errors:
        summary.append(scores.error_grid(evaluation.errors))
    if evaluation.levels:
        coarsest, finest = evaluation.levels[0], evaluation.levels[-1]
        if finest.unit == "window" and finest.has_strangers and (rates := OpenSet.of(finest)):
            at_threshold = scores.threshold_words(rates, finest.verdicts.threshold)
            summary.append(Message("Against strangers, by window: {rates}", rates=at_threshold))
        summary += scores.grids(coarsest)
    return summary


def comparison_summary(trials: Sequence[Trial]) -> Summary:
    """The folds that all methods shared, and a row of scores for each method.

    Args:
        trials: What `compare` returned.
    """
    from engine.figures.trials import comparison_grid

    first = trials[0].evaluation
    shared = Message(
        "{counts}. {conditions}", counts=scores.counts(first), conditions=scores.conditions(first)
    )
    return [shared, comparison_grid(trials)]


def export_summary(export: Export) -> Summary:
    """What was written, and each recording's verdict or else how often each verdict was given.

    Args:
        export: What `export_predictions` returned.
    """
    model, diagnoses = export.predictions.model, export.predictions.diagnoses
    written: str = Message.counted(
        "Wrote {count:,} row to {path}.",
        "Wrote {count:,} rows to {path}.",
        export.table.height,
        path=export.path,
    )
    if model.simulated:
        written = sentences(written, Message("The model was trained on simulated data."))
    kind = get_task(model.task).kind
    if kind is TaskKind.FORECAST:
        return [written]
    if kind is TaskKind.RECORDINGS and len(diagnoses) <= MOST_LISTED_RECORDINGS:
        return [written, results_grid(diagnoses)]
    counts = tuple(export.table["prediction"].value_counts(sort=True).rows())
    return [written, Grid(Message("Verdicts"), (Message("Verdict"), Message("Rows")), counts)]


def export_notes(export: Export) -> list[str]:
    """What the verdicts leave unsaid, such as channels that were not judged, or rows that were left out.

    Args:
        export: What `export_predictions` returned.
    """
    if get_task(export.predictions.model.task).kind is not TaskKind.RECORDINGS:
        return [
            Message("{file}: {note}", file=diagnosis.source.path.name, note=note)
            for diagnosis in export.predictions.diagnoses
            for note in diagnosis.notes
        ]
    return [
        Message("{file}: {note}", file=diagnosis.example.file, note=note)
        for diagnosis in export.predictions.diagnoses
        for note in diagnosis.notes
    ]


def inspection_summary(inspection: Inspection) -> Summary:
    """One recording's measurements, under its name, its verdict and the gist of the evidence.

    Args:
        inspection: One of those that `inspect` returned.
    """
    example, evidence = inspection.example, inspection.evidence
    file = Message("{file} (simulated)", file=example.file) if example.simulated else example.file
    if inspection.prediction:
        title = Message(
            "{file}: {verdict}. {gist}", file=file, verdict=inspection.prediction, gist=evidence.summary
        )
    else:
        title = Message("{file}: {gist}", file=file, gist=evidence.summary)
    return [details_grid(evidence, title)]


def methods_summary(task: str) -> Summary:
    """The settings of each of a task's methods, and of its simulator.

    Args:
        task: The task's name, such as "bearing".
    """
    definition = get_task(task)
    grids = [
        _settings_grid(
            Message("{method}. {summary}", method=method.name, summary=method.summary), method.settings
        )
        for method in definition.methods
    ]
    grids.append(_settings_grid(Message("The simulator"), definition.simulation.settings))
    return [grid for grid in grids if grid.rows]


def _settings_grid(title: str, settings: type[Settings]) -> Grid:
    rows = tuple(
        (
            setting.name,
            f"{'' if setting.default is None else setting.default} {setting.unit}".strip(),
            setting.help,
        )
        for setting in settings.declarations()
    )
    return Grid(title, (Message("Setting"), Message("Default"), Message("Meaning")), rows)


def profiles_summary() -> Summary:
    """The saved machine profiles."""
    rows = tuple(
        (
            name,
            ", ".join(
                f"{key}={value}" if isinstance(value, str) else f"{key}={value:g}"
                for key, value in values.items()
            ),
        )
        for name, values in profiles().items()
    )
    return [Grid(Message("Machine profiles"), (Message("Name"), Message("Values")), rows)]
