"""A poll that fails leaves a word, such as "timeout", among a counter's numbers. In a log that is a blank."""

from functools import lru_cache

from engine.data.columns import NUMBER_SHARE
from engine.data.table import Log
from engine.messages import Message
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.suggestions import naming_columns

FEWEST_NUMBERS = 16  # different ones. Fewer among words may be the codes of a status.
MOST_NAMED = 5  # columns, in the note


@lru_cache(maxsize=2)  # the table to train on and the one to diagnose
def with_failed_polls_blank(table: Log, choices: TableChoices) -> Log:
    """The same table, if it has no such words."""
    worded = [name for name in table.names if _has_words_among_numbers(table, name)]
    if worded:
        spared = naming_columns(table, choices)
        worded = [name for name in worded if name not in spared]
    if not worded:
        return table
    note = Message.counted(
        "Words among the numbers of {names} were taken as blanks.",
        "In {count:,} columns, such as {names}, words among the numbers were taken as blanks.",
        len(worded),
        names=worded[:MOST_NAMED],
    )
    return table.with_words_as_blanks(worded, note)


def _has_words_among_numbers(table: Log, name: str) -> bool:
    """However many of its polls failed: the numbers are many and different, and the words are few."""
    if table.type_of(name) != "text" or table.units(name):  # a flaw among units may be a number without one
        return False
    if not table.has_stray_words(name) and table.text(name).n_unique() < FEWEST_NUMBERS:
        return False
    numbers, texts = table.numbers_or_blanks(name), table.text(name)
    distinct_numbers = numbers.drop_nulls().n_unique()
    is_mostly_numbers = table.has_stray_words(name) and numbers.count() >= NUMBER_SHARE * texts.count()
    return is_mostly_numbers or distinct_numbers >= max(FEWEST_NUMBERS, NUMBER_SHARE * texts.n_unique())
