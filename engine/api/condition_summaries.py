"""Assessments as `navdiag assess` prints them: the worst first, and briefly however many there are."""

from collections import Counter
from collections.abc import Iterator, Sequence

from engine.api.summaries import Summary
from engine.condition import wording
from engine.condition.assessment import Assessment
from engine.condition.trend.wording import onset_text, time_left_text
from engine.messages import Message, sentences
from engine.pipelines.assessments import Assessments
from engine.pipelines.histories import history_notes, present_rows

MOST_EXPLAINED_ROWS = 3  # whose findings are given in full
MOST_LISTED_ROWS = 20
MOST_REMARKS = 8  # on checks that were not made, and on how files were read
BLANK_LINE = ""


def assessments_summary(assessments: Assessments) -> Summary:
    """The worst findings with their evidence and what to do, the other rows, and what is still to be given.

    Args:
        assessments: What `assess` returned.
    """
    assessments.require_any()
    present = present_rows(assessments.rows)
    rows = sorted(present, key=lambda row: row.condition.rank, reverse=True)
    summary: Summary = []
    if assessments.is_simulated:
        summary.append(Message("SIMULATED: the data, or the model's training data, is not a measurement."))
    for row in _rows_to_explain(rows):
        summary += [*_explained(row), BLANK_LINE]
    if len(rows) < len(assessments.rows):
        summary += [
            Message("Each history as it stands at its latest recording:"),
            assessments.grid(rows[:MOST_LISTED_ROWS]),
        ]
    elif len(rows) > 1:
        summary += [wording.tally_text(assessments.tally), assessments.grid(rows[:MOST_LISTED_ROWS])]
    elif rows[0].measurements:
        summary.append(wording.measurements_grid(rows[0]))
        if assessments.task.has_pass_or_fail and wording.tested_limits(rows[0]):
            summary.append(wording.pass_or_fail_grid(rows[0]))
    if unlisted := len(rows[MOST_LISTED_ROWS:]):
        summary.append(
            Message.counted("{count:,} more is no worse.", "{count:,} more are no worse.", unlisted)
        )
    if unchecked := list(assessments.unchecked.items())[:MOST_REMARKS]:
        summary += [BLANK_LINE, Message("Not checked:")]
        summary += [
            _item(wording.in_some(sentence, count, len(assessments.rows))) for sentence, count in unchecked
        ]
    return [*summary, BLANK_LINE]


def assessments_notes(assessments: Assessments) -> list[str]:
    """How the files were read, and which channels were not judged. A note that many files share is given once.

    Args:
        assessments: What `assess` returned.
    """
    counts: Counter[str] = Counter()
    first_files: dict[str, str] = {}
    for result in assessments.assessed:
        for note in result.notes:
            counts[note] += 1
            first_files.setdefault(note, result.rows[0].file)
    notes: list[str] = [
        Message("{file}: {note}", file=first_files[note], note=note)
        if count == 1
        else Message(
            "{file} and {others:,} more: {note}", file=first_files[note], others=count - 1, note=note
        )
        for note, count in counts.most_common(MOST_REMARKS)
    ]
    if left_out := len(counts) - len(notes):
        notes.append(
            Message.counted("There is {count:,} more note.", "There are {count:,} more notes.", left_out)
        )
    return [*history_notes(assessments.rows), *notes]


def _rows_to_explain(worst_first: Sequence[Assessment]) -> list[Assessment]:
    """The worst that have findings, without other channels of a file that only repeat them; or else the first."""
    different: dict[tuple[str, str | None, tuple[str, ...]], Assessment] = {}
    for row in worst_first:
        if row.condition.findings:
            different.setdefault((row.file, row.asset, row.condition.keys), row)
    return list(different.values())[:MOST_EXPLAINED_ROWS] or [worst_first[0]]


def _explained(row: Assessment) -> Iterator[str]:
    condition = row.condition
    yield Message("{state}  {subject}", state=wording.state_text(row.state), subject=wording.subject(row))
    for finding in condition.findings:
        opening = Message("{finding} ({state}).", finding=finding.title, state=wording.TITLES[finding.state])
        yield _item(sentences(opening, finding.evidence, finding.action))
    if not condition.findings:
        opening = Message("{headline}.", headline=wording.headline(condition))
        yield _item(sentences(opening, wording.sentence(condition), wording.action(condition)))
    if row.onset_at:
        yield _item(sentences(onset_text(row), time_left_text(row)))
    yield from (_item(wording.proposal_text(proposal)) for proposal in row.proposals)


def _item(text: str) -> str:
    return Message("  - {item}", item=text)
