"""`navdiag events`, which finds contacts in recordings and incidents in logs; and `navdiag contact`."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options
from engine.cli.asset_options import Workspace
from engine.cli.options import Choices, Report, TaskName, argument, option, with_choices
from engine.cli.terminal import print_summary, progress_bar, say, say_written, tell, tell_error, tell_notes
from engine.errors import InputError
from engine.messages import Message

Contact = Annotated[str, argument(Message("A stranger, such as U3, or a number from the log."), "CONTACT")]
Limit = Annotated[int, option(Message("The most to list."), min=1, max=10**9, metavar="N")]


@with_choices(options.READING, options.COLUMNS)
def events(
    task: TaskName,
    data: Annotated[list[str], argument(Message("Files, folders or manifests."), "DATA...")],
    choices: Choices,
    out: Annotated[
        Path, option(Message("The events to write: CSV, .xlsx, or .txt for Raven."), metavar="OUT.csv")
    ],
    model: Annotated[
        Path | None, option(Message("Name the vessels or the faults that it knows."), metavar="MODEL.h5")
    ] = None,
    report: Report = None,
    names: Annotated[
        list[str] | None,
        option(
            Message("Name all incidents of a kind (network). May be repeated."), "--name", metavar="K1=NAME"
        ),
    ] = None,
    labelled: Annotated[
        Path | None,
        option(
            Message("Also write the log with those names as labels, to train on (network)."),
            metavar="LOG.csv",
        ),
    ] = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    opened = api.load_model(model, task) if model else None
    if task == "network":
        with progress_bar(Message("Searching")) as progress:
            log = api.export_incidents(
                data, out, opened, names=options.pairs(names), labelled_path=labelled, report_path=report,
                progress=progress, **choices,
            )  # fmt: skip
        print_summary(api.incidents_summary(log))
        say_written(len(log.incidents), out)
        tell_notes(log.notes)
        return
    if names or labelled:
        raise InputError(Message("--name and --labelled are for the incidents of a network."))
    with progress_bar(Message("Listening")) as progress:
        found = api.export_events(
            task, data, out, opened, report_path=report, workspace=workspace, progress=progress, **choices
        )
    print_summary(api.events_summary(found.contacts))
    say_written(len(found.contacts), out)
    tell_notes(found.notes)
    for failure in found.failures:
        tell_error(failure.error)
    raise typer.Exit(1 if found.failures else 0)


def list_contacts(
    out: Annotated[
        Path | None, option(Message("Write all of it too: CSV, or .xlsx."), metavar="OUT.csv")
    ] = None,
    limit: Limit = 100,
    workspace: Workspace = None,
) -> None:
    from engine import api

    found = api.contacts(workspace=workspace)
    if out:
        api.write_events(found, out)
    print_summary(api.events_summary(found.contacts, most=limit))


def name(
    contact: Contact,
    vessel: Annotated[str, argument(Message("Its name, or background."), "NAME")],
    model: Annotated[
        Path | None,
        option(Message("Enrol it in this model too, which is made if need be."), metavar="MODEL.h5"),
    ] = None,
    workspace: Workspace = None,
) -> None:
    from engine import api

    if model and not api.enrol_contact_in_file(contact, vessel, model, workspace=workspace):
        tell(Message("Its recordings have gone, so it is not enrolled in the model."))
    count = api.name_contact(contact, vessel, workspace=workspace)
    say(
        Message.counted(
            "{count:,} contact is now {name}.", "{count:,} contacts are now {name}.", count, name=vessel
        )
    )


def forget(
    vessel: Annotated[str, argument(Message("A name that was given."), "NAME")], workspace: Workspace = None
) -> None:
    from engine import api

    if not api.forget_name(vessel, workspace=workspace):
        raise InputError(Message("No stranger was given the name '{name}'.", name=vessel))
    say(Message("The contacts of {name} have their stranger's number again.", name=vessel))


def set_apart(
    contact: Annotated[int, argument(Message("Its number in the log."), "NUMBER")],
    workspace: Workspace = None,
) -> None:
    from engine import api

    say(Message("That contact is now {name}.", name=api.set_apart(contact, workspace=workspace)))


@with_choices(options.READING)
def find(
    sound: Annotated[str, argument(Message("A stranger, a number from the log, or a recording."), "SOUND")],
    choices: Choices,
    limit: Limit = 10,
    workspace: Workspace = None,
) -> None:
    from engine import api

    if Path(sound).is_file():
        found = api.find_sound(data=sound, limit=limit, workspace=workspace, **choices)
    else:
        found = api.find_sound(sound, limit=limit, workspace=workspace)
    print_summary(api.found_sounds_summary(found))


def alarm_on(
    vessels: Annotated[
        list[str] | None, argument(Message("Vessels, or strangers such as U3."), "[NAME]...")
    ] = None,
    off: Annotated[bool, option(Message("Take them off the list."), "--off")] = False,
    workspace: Workspace = None,
) -> None:
    from engine import api

    for vessel in vessels or ():
        api.alarm_on(vessel, not off, workspace=workspace)
    names = api.vessels_to_alarm_on(workspace=workspace)
    say(
        Message("The vessels to alarm on: {names}.", names=names)
        if names
        else Message("No vessel is alarmed on.")
    )


COMMANDS = (
    ("list", list_contacts, Message("List the contacts, the newest first.")),
    ("name", name, Message("Name a stranger. Its earlier contacts are renamed.")),
    ("forget", forget, Message("Take back a name that was given to a stranger.")),
    ("set-apart", set_apart, Message("Make a contact a new stranger, if it was taken for the wrong vessel.")),
    ("find", find, Message("List the contacts that sound most like one.")),
    ("alarm-on", alarm_on, Message("Show or change the list of vessels whose contacts are alerts.")),
)

app = typer.Typer(
    help=str(Message("List, name and search the workspace's contacts with vessels.")),
    no_args_is_help=True,
    rich_markup_mode=None,
)
for command_name, command, summary in COMMANDS:
    app.command(command_name, help=str(summary))(command)
