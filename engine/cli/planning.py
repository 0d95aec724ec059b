"""`navdiag plan` and `navdiag bounds`, which take a model of the sortie rate."""

from pathlib import Path
from typing import Annotated

from engine.cli import options
from engine.cli.options import Choices, ModelPath, Report, argument, option, with_choices
from engine.cli.terminal import print_summary, progress_bar, say_written, tell_notes
from engine.errors import InputError
from engine.messages import Message


@with_choices(options.READING, options.COLUMNS)
def plan(
    model: ModelPath,
    table: Annotated[str, argument(Message("The days to plan, a row for each."), "TABLE")],
    choices: Choices,
    reach: Annotated[float, option(Message("The rate to reach."), metavar="N")],
    out: Annotated[Path, option(Message("The plans to write: CSV, or .xlsx."), metavar="OUT.csv")],
    levers: Annotated[
        list[str] | None,
        option(
            Message("A column that may be changed, by default within its training range. May be repeated."),
            "--lever",
            metavar="COLUMN[=LOW:HIGH]",
        ),
    ] = None,
    chance: Annotated[
        float, option(Message("How likely the rate must be, in percent."), metavar="PERCENT")
    ] = 50,
    report: Report = None,
) -> None:
    from engine import api

    spans = dict(map(_lever, levers or ()))
    opened = api.load_model(model)
    with progress_bar(Message("Planning")) as progress:
        planned = api.export_plans(
            opened,
            table,
            out,
            reach,
            spans,
            chance=chance / 100,
            report_path=report,
            progress=progress,
            **choices,
        )
    print_summary(api.plans_summary(planned))
    say_written(len(planned.plans), out)
    tell_notes(planned.forecast.diagnosis.notes)


def _lever(text: str) -> tuple[str, tuple[float, float] | None]:
    if "=" not in text:
        return text, None
    name, _, span = text.rpartition("=")
    try:
        low, high = map(float, span.split(":"))
    except ValueError:
        raise InputError(
            Message("Write a lever as COLUMN or COLUMN=LOW:HIGH, and not as '{text}'.", text=text)
        ) from None
    return name, (low, high)


def bounds(
    model: ModelPath,
    at_least: Annotated[
        list[str] | None, option(Message("A floor to add. May be repeated."), metavar="NUMBER|COLUMN")
    ] = None,
    at_most: Annotated[
        list[str] | None, option(Message("A ceiling to add. May be repeated."), metavar="NUMBER|COLUMN")
    ] = None,
    clear: Annotated[
        bool, option(Message("Drop the bounds that it has, the learnt ones too."), "--clear")
    ] = False,
    out: Annotated[
        Path | None, option(Message("Where to save the changed model."), metavar="MODEL.h5")
    ] = None,
) -> None:
    from engine import api

    opened = api.load_model(model, "sortie")
    if at_least or at_most or clear:
        if out is None:
            raise InputError(
                Message("Say where to save the model with these bounds."), option="--out MODEL.h5"
            )
        opened = api.with_bounds(opened, at_least or (), at_most or (), replacing=clear)
        api.save_model(opened, out)
    print_summary(api.bounds_summary(opened))
