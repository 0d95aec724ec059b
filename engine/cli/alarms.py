"""`navdiag alarm`: the alarm log."""

from pathlib import Path
from typing import Annotated, Any

import typer

from engine.cli.asset_options import Workspace, end_from, time_from
from engine.cli.options import AsJson, argument, option
from engine.cli.terminal import print_json, print_summary, say, tell
from engine.errors import InputError
from engine.messages import Message

LISTED = 100  # of the alarms that are cleared and acknowledged

Numbers = Annotated[list[int], argument(Message("From `navdiag alarm list`."), "NUMBER...")]
Asset = Annotated[str | None, option(Message("Only this asset's."), metavar="NAME")]
Priorities = Annotated[
    list[str] | None,
    option(Message("One of: {names}.", names=("danger", "alert", "watch", "no_signal")), metavar="NAME"),
]
Standings = Annotated[
    list[str] | None,
    option(Message("Such as active, unacknowledged, shelved or cleared_acknowledged."), metavar="NAME"),
]
Since = Annotated[str | None, option(Message("Raised then or later, as 2027-01-04T14:30."), metavar="TIME")]
Until = Annotated[str | None, option(Message("Raised then or earlier."), metavar="TIME")]
Text = Annotated[str, option(Message("Words to find in the alarm or its notes."), metavar="WORDS")]
Note = Annotated[str, option(Message("Is kept with each alarm."), metavar="TEXT")]
By = Annotated[str | None, option(Message("Who you are. Default: your login name."), metavar="NAME")]


def list_alarms(
    asset: Asset = None,
    priority: Priorities = None,
    standing: Standings = None,
    since: Since = None,
    until: Until = None,
    text: Text = "",
    limit: Annotated[
        int,
        option(
            Message("The most to list of those that are cleared and acknowledged."),
            min=0,
            max=10**9,
            metavar="N",
        ),
    ] = LISTED,
    as_json: AsJson = False,
    workspace: Workspace = None,
) -> None:
    from engine import api

    filters = _filters(asset, priority, standing, since, until, text)
    alarms = api.alarms(limit=limit + 1, workspace=workspace, **filters)
    if sum(logged.standing is api.Standing.CLEARED_ACKNOWLEDGED for logged in alarms) > limit:
        alarms.pop()
        tell(Message("Older alarms are left out. List more with {option}.", option="--limit N"))
    if as_json:
        print_json(api.alarms_json(alarms))
    else:
        print_summary(api.alarms_summary(alarms))


def acknowledge(
    numbers: Annotated[
        list[int] | None, argument(Message("From `navdiag alarm list`."), "[NUMBER]...")
    ] = None,
    every: Annotated[bool, option(Message("All that are unacknowledged."), "--all")] = False,
    note: Note = "",
    by: By = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    if bool(numbers) == every:
        raise InputError(Message("Give either the alarms' numbers, or {option}.", option="--all"))
    alarms = numbers or api.alarms(standing="unacknowledged", workspace=workspace)
    api.acknowledge(alarms, note=note, by=by, workspace=workspace)
    say(
        Message.counted("{count:,} alarm is acknowledged.", "{count:,} alarms are acknowledged.", len(alarms))
    )


def shelve(
    numbers: Numbers,
    hours: Annotated[float, option(Message("For how long: at most 24."), metavar="H")] = 1,
    note: Note = "",
    by: By = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    api.shelve(numbers, hours, note=note, by=by, workspace=workspace)
    print_summary(api.alarms_summary(api.alarms(standing="shelved", workspace=workspace)))


def unshelve(numbers: Numbers, by: By = None, workspace: Workspace = None) -> None:
    from engine import api

    api.unshelve(numbers, by=by, workspace=workspace)
    say(
        Message.counted(
            "{count:,} alarm is off the shelf.", "{count:,} alarms are off the shelf.", len(numbers)
        )
    )


def export(
    out: Annotated[Path, option(Message("The file to write."), metavar="OUT.csv|OUT.xlsx")],
    asset: Asset = None,
    priority: Priorities = None,
    standing: Standings = None,
    since: Since = None,
    until: Until = None,
    text: Text = "",
    workspace: Workspace = None,
) -> None:
    from engine import api

    count = api.export_alarms(
        out, workspace=workspace, **_filters(asset, priority, standing, since, until, text)
    )
    say(
        Message.counted(
            "Wrote {count:,} alarm to {file}", "Wrote {count:,} alarms to {file}", count, file=out
        )
    )


def _filters(
    asset: str | None,
    priority: list[str] | None,
    standing: list[str] | None,
    since: str | None,
    until: str | None,
    text: str,
) -> dict[str, Any]:
    """As the keywords of `api.alarms`."""
    return {
        "asset": asset,
        "priority": priority or (),
        "standing": standing or (),
        "since": time_from(since) if since else None,
        "until": end_from(until) if until else None,
        "text": text,
    }


COMMANDS = (
    ("list", list_alarms, Message("List the alarms, the most urgent first.")),
    ("acknowledge", acknowledge, Message("Record that you have seen alarms, or add a note to them.")),
    ("shelve", shelve, Message("Keep alarms quiet for a time. They are still logged.")),
    ("unshelve", unshelve, Message("Bring shelved alarms back now.")),
    ("export", export, Message("Write the alarms as a table, the oldest first.")),
)

app = typer.Typer(
    help=str(Message("List, acknowledge, shelve and export alarms.")),
    no_args_is_help=True,
    rich_markup_mode=None,
)
for command_name, command, summary in COMMANDS:
    app.command(command_name, help=str(summary))(command)
