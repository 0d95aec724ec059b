"""The log knows a file by its digest, which changes while the file is still being recorded."""

from collections.abc import Mapping
from pathlib import Path

from engine.core.files import input_size, tail_digest
from engine.workspace.assets.database import changing
from engine.workspace.store import Store, write_entries

LISTENED_FILES = "files listened to"  # the section of their digests, sizes and tails, each under its path


def follow_grown_files(store: Store, digests: Mapping[Path, str]) -> None:
    """The contacts of a file that has only grown since it was last listened to pass to its new digest."""
    for path, digest in digests.items():
        key = store.reference(path)
        before = store.get(LISTENED_FILES, key)
        if before and before["digest"] == digest:
            continue
        size = input_size(path)
        now = {"digest": digest, "size": size, "tail": tail_digest(path, size)}
        with changing(store) as database:
            if before and size > before["size"] and tail_digest(path, before["size"]) == before["tail"]:
                database.sql.execute(
                    """UPDATE contacts SET source = replace(source, :old, :new), record = replace(record, :old, :new)
                    WHERE instr(source, :old) OR instr(record, :old)""",
                    {"old": before["digest"], "new": digest},
                )
            write_entries(database.sql, LISTENED_FILES, {key: now})
