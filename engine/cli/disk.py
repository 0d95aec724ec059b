"""`navdiag disk`: the budget for recordings and clips."""

from dataclasses import asdict
from typing import Annotated

from engine.cli.asset_options import Workspace
from engine.cli.options import AsJson, option
from engine.cli.terminal import print_json, print_summary, tell
from engine.errors import InputError
from engine.messages import Message


def disk(
    budget: Annotated[
        float | None,
        option(Message("A new budget. The oldest routine recordings beyond it are deleted."), metavar="GB"),
    ] = None,
    delete_clips_older_than: Annotated[
        float | None,
        option(
            Message("Delete old clips, but not of alarms that are active or unacknowledged."), metavar="DAYS"
        ),
    ] = None,
    yes: Annotated[bool, option(Message("Confirm that the clips are to be deleted."), "--yes")] = False,
    as_json: AsJson = False,
    workspace: Workspace = None,
) -> None:
    from engine import api

    if delete_clips_older_than is not None:
        clips = api.old_clips(delete_clips_older_than, workspace=workspace)
        if clips and not yes:
            reason = Message.counted(
                "This would delete {count:,} clip for good. Confirm it.",
                "This would delete {count:,} clips for good. Confirm it.",
                len(clips),
            )
            raise InputError(reason, option="--yes")
        api.delete_clips(clips, workspace=workspace)
        tell(Message.counted("{count:,} clip was deleted.", "{count:,} clips were deleted.", len(clips)))
    if budget is not None:
        usage = api.set_disk_budget(budget, workspace=workspace)
    else:
        usage = api.disk_usage(workspace=workspace)
    if as_json:
        print_json(asdict(usage) | {"is_over": usage.is_over})
    else:
        print_summary(api.disk_summary(usage))
