"""A report before it is written, and what every report holds. Its messages are rendered by the writers."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.condition.state import State
from engine.core.files import files_of
from engine.data.examples import Example
from engine.figures.types import Figure, Grid
from engine.messages import Message, printable
from engine.model.model import Model, model_grid
from engine.pipelines.pipeline import Source
from engine.pipelines.recordings.trends import short_name
from engine.progress import Progress

LISTED_ROWS = 500  # of one table; the export has them all
SIMULATED = Message("SIMULATED: the data, or the model's training data, is not a measurement.")


@dataclass(frozen=True)
class Passage:
    """Text under a heading, among a report's figures."""

    title: str
    paragraphs: Sequence[str]
    state: State | None = None  # it gives the heading its colour


@dataclass(frozen=True)
class Facts:
    """Sentences, each beside a word or two that says what it answers."""

    title: str  # it may be empty
    lines: tuple[tuple[str, str], ...]


Block = Figure | Passage | Facts


@dataclass(frozen=True)
class Report:
    title: str
    verdict: str  # the headline
    paragraphs: tuple[str, ...]
    figures: tuple[Block, ...]
    model: Model | None = None  # whose classes have their colours in the figures
    state: State | None = None  # it gives the headline its colour
    is_one_page: bool = False  # then it is set smaller if it must be, so as never to run over
    following: tuple["Report", ...] = ()  # each begins a new page


@dataclass(frozen=True)
class Section:
    """What a report says of its subject, or of one table among several."""

    verdict: str
    paragraphs: Sequence[str]  # empty ones are left out
    figures: Iterable[Figure | Passage]
    state: State | None = None
    incident_count: int = 0  # of a log


def assemble(
    title: str, body: Section, model: Model | None, sources: Sequence[Source], progress: Progress
) -> Report:
    """The `body`, after a caution if anything is simulated, and before the model and the hashes of the `sources`."""
    paragraphs = [paragraph for paragraph in body.paragraphs if paragraph]
    if (model and model.simulated) or any(source.simulated for source in sources):
        paragraphs.insert(0, SIMULATED)
    figures = [*map(shortened, body.figures)]
    if model:
        figures.append(model_grid(model))
    if sources:
        figures.append(_inputs_grid(sources, progress))
    return Report(title, body.verdict, tuple(paragraphs), tuple(figures), model, body.state)


def shortened(figure: Block) -> Block:
    """A long table is cut, and its title says so."""
    if not isinstance(figure, Grid) or len(figure.rows) <= LISTED_ROWS:
        return figure
    title = Message(
        "{title}: the first {listed} of {total:,}",
        title=figure.title,
        listed=LISTED_ROWS,
        total=len(figure.rows),
    )
    return replace(
        figure, title=title, rows=figure.rows[:LISTED_ROWS], row_states=figure.row_states[:LISTED_ROWS]
    )


def _inputs_grid(sources: Sequence[Source], progress: Progress) -> Grid:
    names = {
        path: short_name(source, path.name) if isinstance(source, Example) else printable(path.name)
        for source in sources
        for file in source.files
        for path in files_of(file)
    }
    rows = tuple((names[path], sha256(path)) for path, _ in progress.each(list(names)))
    return Grid(Message("Input files"), (Message("File"), "SHA-256"), rows)


def sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return Message("not read: {cause}", cause=error.strerror)
