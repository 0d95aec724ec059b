"""`navdiag watch`, which runs the workspace's watches with no window, and `navdiag asset watch`, which sets one up."""

import json
import math
import signal
import sys
from typing import TYPE_CHECKING, Annotated

from engine.cli import options
from engine.cli.asset_options import ModelFile, Workspace
from engine.cli.limits import LimitTexts, limits_from
from engine.cli.options import Choices, argument, option, with_choices
from engine.cli.terminal import print_summary, say, tell_alarm, tell_notes
from engine.messages import Message

if TYPE_CHECKING:
    from engine.api import Assessment

SETTINGS_HELP = Message(
    "One of delay_s, clear_after_s, hysteresis_percent, alarm_when_stopped, reading_every_min and record."
)


def watch(
    assets: Annotated[
        list[str] | None, argument(Message("Default: all the assets that have a watch."), "[ASSET]...")
    ] = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it finishes its files, as on Ctrl+C
    api.watch(
        assets or (),
        on_condition=_print_condition,
        on_alarm=tell_alarm,
        on_note=lambda note: tell_notes([note]),
        workspace=workspace,
    )


@with_choices(options.READING, options.MACHINE, options.COLUMNS)
def set_watch(
    choices: Choices,
    name: Annotated[
        str | None, argument(Message("The asset's name. With none, list the watches."), "[ASSET]")
    ] = None,
    source: Annotated[
        str | None,
        option(
            Message("What to watch. Default: its folders."), metavar="device:NAME|FOLDER|LOG.csv|simulator"
        ),
    ] = None,
    task: Annotated[str | None, option(Message("Make a new asset, of this task."), metavar="TASK")] = None,
    inputs: Annotated[
        str | None, option(Message("Those of a device to judge; 1+2 is I and Q."), metavar="1-4,7")
    ] = None,
    tachometer: Annotated[int | None, option(Message("Its input on the device."), min=0, metavar="N")] = None,
    model: ModelFile = None,
    limit: LimitTexts = None,
    settings: Annotated[list[str] | None, option(SETTINGS_HELP, "--set", metavar="KEY=VALUE")] = None,
    pause: Annotated[bool | None, option(Message("Let it rest, or go on."), "--pause/--resume")] = None,
    remove: Annotated[bool, option(Message("Stop watching it. Its history stays."), "--remove")] = False,
    workspace: Workspace = None,
) -> None:
    from engine import api

    if name is None:
        print_summary(api.watches_summary(api.watches(workspace=workspace)))
        return
    if remove:
        api.remove_watch(name, workspace=workspace)
        say(Message("{asset} is no longer watched.", asset=name))
        return
    chosen = (
        api.new_asset(name, task, workspace=workspace) if task else api.get_asset(name, workspace=workspace)
    )
    rate_hz = choices.pop("sample_rate_hz", None)
    opened = api.load_model(model, chosen.task) if model else None
    done = api.set_watch(
        api.change_asset(
            chosen, limits=limits_from(limit), model=opened, choices=choices, workspace=workspace
        ),
        source,
        sample_rate_hz=rate_hz,
        inputs=inputs,
        tachometer=tachometer,
        settings=options.pairs(settings),
        paused=pause,
        workspace=workspace,
    )
    print_summary(api.watches_summary([done]))


def _print_condition(point: str, row: "Assessment") -> None:
    """One write for each line, since several watches print at once."""
    columns = {
        "asset": row.asset,
        "point": point,
        "recorded_at": row.recorded_at and row.recorded_at.isoformat(timespec="seconds"),
        "state": row.state.value,
        "findings": ";".join(row.condition.keys) or None,
    }
    values = {key: value for key, value in row.values.items() if math.isfinite(value) and key not in columns}
    sys.stdout.write(json.dumps(columns | values) + "\n")
    sys.stdout.flush()
