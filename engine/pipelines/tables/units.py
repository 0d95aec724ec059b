"""Giving a model each column in the unit that it was trained in."""

from collections.abc import Sequence

from engine.data.cell_units import are_convertible, bare_factor, unit_of_bare_numbers
from engine.data.columns import split_unit
from engine.data.table import Log
from engine.errors import InputError
from engine.messages import Message


def units_of_columns(table: Log, names: Sequence[str]) -> tuple[str, ...]:
    """The unit that each column's numbers are in. It is empty where the cells name none."""
    return tuple(next(iter(table.units(name)), "") for name in names)


def in_trained_units(table: Log, names: Sequence[str], trained_units: Sequence[str]) -> Log:
    """`trained_units` are the `units_of_columns` in training, or none at all if the model did not store them."""
    wanted = {}
    for name, stored in zip(names, trained_units or [""] * len(names), strict=True):
        written, title_unit, trained = table.units(name), split_unit(name)[1].strip(), stored
        if written and trained_units and not trained:  # it was trained on bare numbers
            trained = unit_of_bare_numbers(title_unit, written[0])
        if trained and not written and bare_factor(title_unit, trained) != 1:
            wanted[name] = trained
        if not written or written == [trained]:
            continue
        if trained and not are_convertible(written[0], trained):
            reason = Message(
                "Column '{column}' is in {unit}, but the model was trained on it in {trained}.",
                column=name,
                unit=written[0],
                trained=trained,
            )
            raise InputError(reason, table.path)
        if trained:
            wanted[name] = trained
        elif len(written) > 1:
            reason = Message(
                "Column '{column}' mixes units ({units}), and the model does not say which it was trained in. "
                "Write the column in that unit, or train again on a log whose cells name their units.",
                column=name,
                units=written,
            )
            raise InputError(reason, table.path)
    return table.in_units(wanted) if wanted else table
