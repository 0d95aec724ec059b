"""One log from one file or from several, whichever way they are laid out."""

from functools import lru_cache

from engine.core.files import Revision
from engine.data.options import ImportOptions
from engine.data.table import Log, open_log
from engine.errors import reading_file
from engine.messages import Message
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.exports.joining import joined, without_repeats
from engine.pipelines.tables.exports.pivoting import LongLayout, pivoted


def open_exports(revision: Revision, options: ImportOptions, choices: TableChoices) -> Log:
    """The log of all the revision's files. It comes from memory if they are as they were when it was last opened."""
    given = TableChoices(time=choices.time, asset=choices.asset)
    if len(revision.files) > 1:
        return _of_several(revision, options, given)
    table = open_log(revision.files[0].path, options)
    layout = LongLayout.of(table, given)
    return _pivoted(table, layout) if layout else table


_pivoted = lru_cache(maxsize=2)(pivoted)  # the table to train on and the one to diagnose


@lru_cache(maxsize=2)
def _of_several(revision: Revision, options: ImportOptions, given: TableChoices) -> Log:
    table = joined(revision.path, [Log(file.path, options) for file in revision.files], given)
    with reading_file(revision.path, Message("a table")):
        revision.check()
    layout = LongLayout.of(table, given)
    return pivoted(table, layout) if layout else without_repeats(table, given)
