"""Lays one console's changes over what the workspace holds, so that another console's changes survive.

Each function takes what is `stored` now, and what this console had `before` and `after` its own changes.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

from engine.workspace.store import Json

Record = dict[str, Json]


def merged(stored: Mapping[str, Json], before: Mapping[str, Json], after: Mapping[str, Json]) -> Record:
    """`stored`, with each field that changed from `before` to `after`. Nested records merge field by field."""
    result = {name: value for name, value in stored.items() if name in after or name not in before}
    for name, value in after.items():
        if isinstance(value, dict):
            result[name] = merged(stored.get(name) or {}, before.get(name) or {}, value)
        elif value != before.get(name):
            result[name] = value
        elif value is None:
            result.setdefault(name, None)
    return result


def merged_names(stored: Iterable[str], before: Iterable[str], after: Iterable[str]) -> list[str]:
    """`stored`, less the names that were taken out of `before`, and with those that were added to it."""
    old, new = list(before), list(after)
    kept = [name for name in stored if name in new or name not in old]
    return list(dict.fromkeys([*kept, *(name for name in new if name not in old)]))


def by_identity(records: Iterable[Record]) -> dict[str, Record]:
    """A list's records in order, under keys that a new label, speed or channel does not change."""
    seen: Counter[str] = Counter()
    keyed = {}
    for record in sorted(records, key=lambda record: record["position"]):
        source = record["source"]
        span = f"{source['path']}|{source.get('start_s')}|{source.get('end_s')}"
        seen[span] += 1  # one span may be listed once for each of its channels
        keyed[f"{span}|{seen[span]}"] = record
    return keyed


def merged_list(
    stored: Mapping[str, Record], before: Mapping[str, Record], after: Mapping[str, Record]
) -> dict[str, Record]:
    """As `merged`, for lists `by_identity`. What another console removed comes back only if it was edited here."""
    result = {key: record for key, record in stored.items() if key in after or key not in before}
    for key, record in after.items():
        if key in stored:
            result[key] = merged(stored[key], before.get(key, {}), record)
        elif key not in before or record["source"] != before[key]["source"]:
            result[key] = record
    return result
